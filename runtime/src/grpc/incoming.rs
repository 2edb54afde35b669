//! The connections that a server takes. The library's own loop spins when no file is left, and its
//! pings start only after a caller's first bytes, so one that sent none would be kept for ever.

use std::{convert::Infallible, future, time::Duration};

use futures_util::{Stream, StreamExt, stream};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

use super::{KEEP_ALIVE_INTERVAL, KEEP_ALIVE_TIMEOUT};
use crate::net;

/// HTTP/2's preface. A TLS hello is longer.
const GREETING_BYTES: usize = 24;
/// The most connections that have yet to send a greeting. Further ones wait in the listener's
/// backlog.
const SILENT_MAX: usize = 256;
/// A peek returns at once while a part of the greeting waits.
const PEEK_INTERVAL: Duration = Duration::from_millis(50);

pub fn connections(listener: TcpListener) -> impl Stream<Item = Result<TcpStream, Infallible>> {
    stream::unfold(listener, async |listener| Some((net::accept(&listener).await, listener)))
        .map(|stream| timeout(KEEP_ALIVE_INTERVAL + KEEP_ALIVE_TIMEOUT, greeted(stream)))
        .buffer_unordered(SILENT_MAX)
        .filter_map(|stream| future::ready(stream.ok().flatten().map(Ok)))
}

async fn greeted(stream: TcpStream) -> Option<TcpStream> {
    loop {
        match stream.peek(&mut [0; GREETING_BYTES]).await.ok()? {
            0 => return None,
            GREETING_BYTES => return Some(stream),
            _ => sleep(PEEK_INTERVAL).await,
        }
    }
}
