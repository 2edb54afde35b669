//! HTTP/1 on one connection, with bounds on its time and its memory.

use std::{future::poll_fn, pin::Pin, time::Duration};

use axum::Router;
use hyper::{body::Bytes, server::conn::http1};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::timeout,
};

/// A connection accepts requests for this long. That also bounds the time to send a request's head.
const OPEN: Duration = Duration::from_secs(10);
/// After that, the client has this long to read the last answer.
const LAST_ANSWER: Duration = Duration::from_secs(110);
/// The bound on a request's head, and on output held for a slow reader. A longer head gets 431.
const BUFFER_BYTES_MAX: usize = 32 * 1024;

/// Answers requests until the connection is done with HTTP. If that ends well, it leaves the
/// stream open, and gives whatever was read past the last request.
pub async fn converse(
    stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    routes: Router,
) -> Option<Bytes> {
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(OPEN)
        .max_buf_size(BUFFER_BYTES_MAX)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    let result = match timeout(OPEN, poll_fn(|cx| connection.poll_without_shutdown(cx))).await {
        Ok(result) => result,
        Err(_) => {
            Pin::new(&mut connection).graceful_shutdown();
            timeout(LAST_ANSWER, poll_fn(|cx| connection.poll_without_shutdown(cx))).await.ok()?
        }
    };
    result.ok().map(|()| connection.into_parts().read_buf)
}
