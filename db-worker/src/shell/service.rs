//! The gRPC face of the database's thread.

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tessera_proto::cluster::{
    ApplyRequest, ApplyResponse, FetchContentRequest, FetchContentResponse,
    store_service_server::StoreService,
};
use tessera_runtime::telemetry;
use tokio::sync::watch;
use tonic::{Request, Response, Status};
use tracing::Instrument;

use super::writer::Writer;

const CONTENT_PIECE_BYTES: usize = 1 << 20;

pub struct Service {
    pub writer: Writer,
    /// Changes with each call of `apply`.
    pub called: watch::Sender<()>,
}

#[tonic::async_trait]
impl StoreService for Service {
    type FetchContentStream = BoxStream<'static, Result<FetchContentResponse, Status>>;

    async fn apply(
        &self,
        request: Request<ApplyRequest>,
    ) -> Result<Response<ApplyResponse>, Status> {
        self.called.send_replace(());
        let span = telemetry::continue_trace(&request, || {
            tracing::info_span!(
                "apply_jobs",
                otel.kind = "server",
                jobs = request.get_ref().jobs.len()
            )
        });
        self.writer.apply(request.into_inner().jobs).instrument(span).await.map(Response::new)
    }

    async fn fetch_content(
        &self,
        request: Request<FetchContentRequest>,
    ) -> Result<Response<Self::FetchContentStream>, Status> {
        let span = telemetry::continue_trace(&request, || {
            tracing::info_span!("read_content", otel.kind = "server")
        });
        let content = self.writer.content().instrument(span).await?;
        let pieces = (0..content.len()).step_by(CONTENT_PIECE_BYTES).map(move |start| {
            let end = content.len().min(start + CONTENT_PIECE_BYTES);
            Ok(FetchContentResponse { data: content[start..end].to_vec() })
        });
        Ok(Response::new(stream::iter(pieces).boxed()))
    }
}
