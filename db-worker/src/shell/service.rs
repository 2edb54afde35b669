//! The gRPC face of the lanes.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tessera_proto::cluster::{
    DecideRequest, DecideResponse, FetchContentRequest, FetchContentResponse, Lineage,
    PublishContentRequest, PublishContentResponse, outcome::Kind as Outcome,
    store_service_server::StoreService,
};
use tessera_runtime::{telemetry, trace::Span};
use tokio::{
    sync::{mpsc, watch},
    time::timeout,
};
use tonic::{Request, Response, Status, Streaming};

use super::{
    call::Answer,
    lanes::Lanes,
    membership::Membership,
    publishing::{Publisher, without_art},
};
use crate::{Database, Error};

const CONTENT_PIECE_BYTES: usize = 1 << 20;
/// Well within a caller's patience, so that it asks no other db-worker while this one is at work.
const REASSURANCE: Duration = Duration::from_millis(150);

pub struct Service {
    pub lanes: Arc<Lanes>,
    pub membership: Arc<Membership>,
    pub publisher: Publisher,
    /// Changes with each call of `decide`.
    pub called: watch::Sender<()>,
}

pub fn status(error: Error) -> Status {
    Status::internal(error.to_string())
}

/// The answers to one call.
struct Answers {
    lanes: Arc<Lanes>,
    membership: Arc<Membership>,
    seen: Option<Arc<Lineage>>,
    decided: mpsc::UnboundedReceiver<Answer>,
    /// By the index of their jobs.
    spans: BTreeMap<u32, Span>,
}

impl Answers {
    async fn next(&mut self) -> Option<DecideResponse> {
        let progress = self.lanes.progress();
        loop {
            match timeout(REASSURANCE, self.decided.recv()).await {
                Ok(answer) => return Some(self.finish(answer?).await),
                Err(_) if self.lanes.progress() > progress => {
                    return Some(DecideResponse::default());
                }
                Err(_) => {}
            }
        }
    }

    async fn finish(&mut self, Answer { response, is_contradicted }: Answer) -> DecideResponse {
        self.end_spans(&response);
        let Some(seen) = self.seen.clone().filter(|_| is_contradicted) else { return response };
        let lineage = self.membership.confront(&self.lanes, seen).await;
        DecideResponse { lineage: lineage.or(response.lineage), ..response }
    }

    fn end_spans(&mut self, answer: &DecideResponse) {
        for decided in &answer.decided {
            let Some(mut span) = self.spans.remove(&decided.index) else { continue };
            match decided.outcome.as_ref().and_then(|outcome| outcome.kind.as_ref()) {
                Some(Outcome::Failed(_)) => span.fail("rolled back"),
                Some(Outcome::Fenced(_)) => _ = span.text("tessera.result", "fenced"),
                Some(Outcome::TargetDead(_)) => _ = span.text("tessera.result", "target dead"),
                _ => {}
            }
            telemetry::end_serving(span);
        }
    }
}

#[tonic::async_trait]
impl StoreService for Service {
    type DecideStream = BoxStream<'static, Result<DecideResponse, Status>>;
    type FetchContentStream = BoxStream<'static, Result<FetchContentResponse, Status>>;

    async fn decide(
        &self,
        request: Request<DecideRequest>,
    ) -> Result<Response<Self::DecideStream>, Status> {
        self.called.send_replace(());
        let DecideRequest { jobs, lineage } = request.into_inner();
        let (seen, membership) = (lineage.map(Arc::new), self.membership.clone());
        if seen.as_ref().is_some_and(|seen| seen.database != membership.database) {
            return Err(Status::failed_precondition("this db-worker is on another database"));
        }
        let spans = BTreeMap::from_iter(jobs.iter().zip(0..).filter_map(|(job, index)| {
            let mut span = telemetry::begin_serving("apply_job", job.trace)?;
            span.text("tessera.job", job.name()).number("tessera.batch", jobs.len() as u64);
            Some((index, span))
        }));
        let decided = self.lanes.decide(jobs, seen.clone());
        let mut answers = Answers { lanes: self.lanes.clone(), membership, seen, decided, spans };
        // The first goes out with the headers, which saves the caller a wake-up.
        let first = answers.next().await;
        let rest = stream::unfold(answers, async |mut it| Some((it.next().await?, it)));
        Ok(Response::new(stream::iter(first).chain(rest).map(Ok).boxed()))
    }

    async fn fetch_content(
        &self,
        request: Request<FetchContentRequest>,
    ) -> Result<Response<Self::FetchContentStream>, Status> {
        let current = self.lanes.run(Database::content).await.map_err(status)?;
        let (edition, content) =
            current.ok_or_else(|| Status::not_found("the database holds no world"))?;
        let content =
            if request.get_ref().without_art { without_art(content).await? } else { content };
        let pieces = (0..content.len()).step_by(CONTENT_PIECE_BYTES).map(move |start| {
            let end = content.len().min(start + CONTENT_PIECE_BYTES);
            Ok(FetchContentResponse { data: content[start..end].to_vec(), edition })
        });
        Ok(Response::new(stream::iter(pieces).boxed()))
    }

    async fn publish_content(
        &self,
        request: Request<Streaming<PublishContentRequest>>,
    ) -> Result<Response<PublishContentResponse>, Status> {
        let edition = self.publisher.publish(request.into_inner(), &self.lanes).await?;
        Ok(Response::new(PublishContentResponse { edition }))
    }
}
