//! One socket to a gateway, plain or under TLS, and the passing of bytes between it and a session.

use std::{
    io,
    mem::MaybeUninit,
    net::SocketAddr,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::timeout,
};

use crate::{Error, Session, Tls, connection::now, race::Race};

/// On the stack, so that a waiting connection holds none of it.
const READ_BYTES_MAX: usize = 16 * 1024;

trait Stream: AsyncRead + AsyncWrite + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Send + Sync> Stream for T {}

pub struct Socket {
    stream: Pin<Box<dyn Stream>>,
    pub peer: SocketAddr,
}

impl Socket {
    /// The look-up, and each address that it gives, get at least `patience`.
    pub async fn dial(name: &str, tls: Option<&Tls>, patience: Duration) -> Result<Self, Error> {
        let failed =
            |cause: io::Error| Error::Connect { address: name.into(), cause: cause.into() };
        let race = timeout(patience, Race::look_up(name)).await.or(Err(Error::Silent))?;
        let race = race.map_err(failed)?;
        let socket = timeout(patience.saturating_add(race.last_start()), race.run(tls)).await;
        socket.or(Err(Error::Silent))?.map_err(failed)
    }

    /// Connects to one address of `name`, and waits until the peer speaks or `enough` ends.
    pub async fn open(
        name: &str,
        peer: SocketAddr,
        tls: Option<&Tls>,
        enough: impl Future<Output = ()>,
    ) -> io::Result<Self> {
        let tcp = TcpStream::connect(peer).await?;
        tcp.set_nodelay(true)?;
        let stream: Pin<Box<dyn Stream>> = match tls {
            Some(tls) => {
                // The handshake is boxed, so that plain connections do not carry room for it.
                let mut stream = Box::pin(Box::pin(tls.secure(name, tcp)).await?);
                greeting(async { Ok(stream.fill_buf().await?.len()) }, enough).await?;
                stream
            }
            None => {
                greeting(tcp.peek(&mut [0]), enough).await?;
                Box::pin(tcp)
            }
        };
        Ok(Self { stream, peer })
    }

    /// A failed write is left for reading to find, as the gateway may have said why it closed.
    pub fn write(&mut self, session: &mut Session, context: &mut Context<'_>) {
        while !session.outgoing().is_empty()
            && let Poll::Ready(Ok(bytes @ 1..)) =
                self.stream.as_mut().poll_write(context, session.outgoing())
        {
            session.handle_written(bytes);
        }
        // TLS takes bytes that the socket has yet to.
        let _ = self.stream.as_mut().poll_flush(context);
    }

    /// Unlike `try_read`, tokio's `poll_read` takes a short read to mean that the socket is empty,
    /// which saves a system call per tick.
    pub fn poll_read(&mut self, session: &mut Session, context: &mut Context<'_>) -> Poll<()> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES_MAX];
        let mut buffer = ReadBuf::uninit(&mut space);
        match ready!(self.stream.as_mut().poll_read(context, &mut buffer)) {
            Ok(()) if buffer.filled().is_empty() => session.handle_end(Error::Closed),
            Ok(()) => session.handle_bytes(now(), buffer.filled()),
            // TLS's word for a socket that was closed without notice.
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                session.handle_end(Error::Closed)
            }
            Err(cause) => session.handle_end(Error::Io(cause.into())),
        }
        Poll::Ready(())
    }
}

/// `peek` gives how many bytes have come, and leaves them for the session.
async fn greeting(
    peek: impl Future<Output = io::Result<usize>>,
    enough: impl Future<Output = ()>,
) -> io::Result<()> {
    tokio::select! {
        biased;
        () = enough => Ok(()),
        bytes = peek => match bytes? {
            0 => Err(io::Error::other("it closed the connection")),
            _ => Ok(()),
        },
    }
}
