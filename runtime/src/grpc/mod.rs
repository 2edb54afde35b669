//! The transport settings that all gRPC inside the cluster shares.

mod health;
mod incoming;
mod services;
mod trust;

use std::{error::Error, iter, sync::Arc, time::Duration};

use tokio::net::TcpListener;
use tonic::{
    Request, Response, Status,
    service::{InterceptorLayer, interceptor::InterceptedService},
};

use self::trust::SecretInterceptor;
pub use self::{services::Services, trust::Trust};

/// Room for one batch to hold the snapshots of a whole crowd: 10,000 full views.
pub const MESSAGE_BYTES_MAX: usize = 256 << 20;
/// Large enough that a tick's output never waits for a window update.
const STREAM_WINDOW_BYTES: u32 = 16 << 20;
/// A stream that is not being read must leave room for the other calls on its connection.
const CONNECTION_WINDOW_BYTES: u32 = 2 * STREAM_WINDOW_BYTES;
/// The most calls that may be cancelled before the server has seen them, as happens while it
/// stalls. Past this the connection is closed, with all its other calls. The library's default is
/// only 20.
const UNSEEN_RESETS_MAX: usize = 1024;
const FRAME_BYTES_MAX: u32 = 1 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// Together these end a connection within 5 s of its other end freezing or being cut off. One that
/// is polled each second is never pinged.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_millis(1200);
const KEEP_ALIVE_TIMEOUT: Duration = Duration::from_millis(3800);

/// A connection whose every call carries the cluster's secret.
pub type Channel = InterceptedService<tonic::transport::Channel, SecretInterceptor>;

/// Connects at first use, and again after a failure.
pub fn channel(address: &str, trust: &Trust) -> Result<Channel, Status> {
    let endpoint = trust
        .endpoint(address)
        .map_err(|_| Status::invalid_argument(format!("{address:?} is not an address")))?;
    let channel = endpoint
        .tcp_nodelay(true)
        .connect_timeout(CONNECT_TIMEOUT)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES_MAX)
        .http2_keep_alive_interval(KEEP_ALIVE_INTERVAL)
        .keep_alive_timeout(KEEP_ALIVE_TIMEOUT)
        .connect_lazy();
    Ok(Channel::new(channel, trust.pass.clone()))
}

/// Serves in the background for as long as the process runs. Every call needs the secret, health
/// and reflection too.
pub fn serve(
    listener: TcpListener,
    services: Services,
    trust: &Trust,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
) {
    let guard = trust.clone();
    let router = trust
        .server()
        .expect("it was tried as it was loaded")
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES_MAX)
        .http2_keepalive_interval(Some(KEEP_ALIVE_INTERVAL))
        .http2_keepalive_timeout(Some(KEEP_ALIVE_TIMEOUT))
        .http2_max_pending_accept_reset_streams(Some(UNSEEN_RESETS_MAX))
        .layer(InterceptorLayer::new(move |request: Request<()>| guard.admit(request)))
        .add_routes(services.into_routes(Arc::new(is_ready)));
    tokio::spawn(router.serve_with_incoming(incoming::connections(listener)));
}

/// The answer to a call, unless it takes longer than `limit`. Then its fate is unknown.
pub async fn within<T>(
    limit: Duration,
    call: impl Future<Output = Result<Response<T>, Status>>,
) -> Result<T, Status> {
    match tokio::time::timeout(limit, call).await {
        Ok(answer) => answer.map(Response::into_inner).map_err(with_root_cause),
        Err(_) => Err(Status::deadline_exceeded(format!("no answer in {limit:?}"))),
    }
}

/// Adds the root cause to a transport failure. The library's own message, such as "tcp connect
/// error", says too little.
pub(crate) fn with_root_cause(status: Status) -> Status {
    let root = iter::successors(status.source(), |&error| error.source()).last();
    match root.map(ToString::to_string).filter(|root| !status.message().contains(root)) {
        Some(root) => Status::new(status.code(), format!("{}: {root}", status.message())),
        None => status,
    }
}
