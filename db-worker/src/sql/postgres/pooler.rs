//! Tells whether a connection leads to one server process for life, or to a pooler.
//!
//! At the log-in the other end names the process that a cancellation should go to. A pooler makes
//! that number up. The client shows it only in the request to cancel, so that is written to memory.

use std::{
    convert::Infallible,
    future::{Ready, ready},
    io,
    pin::Pin,
    task::{Context, Poll},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::{
    Client,
    tls::{ChannelBinding, TlsConnect, TlsStream},
};

use crate::error::Result;

pub async fn is_direct(client: &Client) -> Result<bool> {
    let process: i32 = client.query_typed_one("SELECT pg_backend_pid()", &[]).await?.try_get(0)?;
    let mut request = Vec::new();
    client.cancel_token().cancel_query_raw(Memory(&mut request), Unencrypted).await?;
    // It ends with the process and its secret, of four bytes each.
    Ok(request.rchunks(4).nth(1) == Some(&process.to_be_bytes()))
}

struct Memory<'a>(&'a mut Vec<u8>);

/// All that is ever read is the consent to TLS.
impl AsyncRead for Memory<'_> {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, out: &mut ReadBuf) -> Poll<io::Result<()>> {
        out.put_slice(b"S");
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Memory<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.0.extend(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl TlsStream for Memory<'_> {
    fn channel_binding(&self) -> ChannelBinding {
        ChannelBinding::none()
    }
}

struct Unencrypted;

impl<'a> TlsConnect<Memory<'a>> for Unencrypted {
    type Stream = Memory<'a>;
    type Error = Infallible;
    type Future = Ready<std::result::Result<Memory<'a>, Infallible>>;

    fn connect(self, memory: Memory<'a>) -> Self::Future {
        ready(Ok(memory))
    }
}
