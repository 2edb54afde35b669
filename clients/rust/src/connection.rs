//! Drives a session with a socket and a timer. It runs only while it is polled.

use std::{
    future::poll_fn,
    io,
    mem::MaybeUninit,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Instant,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::{self, Sleep},
};

use crate::{Error, Event, Session};

/// On the stack, so that a waiting connection holds none of it.
const READ_BYTES_MAX: usize = 16 * 1024;

pub struct Connection {
    pub session: Session,
    pub socket: TcpStream,
    /// Set again only when the deadline changes, and never for a message.
    timer: Pin<Box<Sleep>>,
}

/// By tokio's clock, which a test can move.
pub fn now() -> Instant {
    time::Instant::now().into_std()
}

impl Connection {
    pub async fn open(address: &str) -> io::Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let timer = Box::pin(time::sleep_until(now().into()));
        Ok(Self { session: Session::new(now()), socket, timer })
    }

    /// Writes what the socket takes at once. Waiting for an event writes the rest.
    pub fn try_flush(&mut self) {
        if let Ok(bytes) = self.socket.try_write(self.session.outgoing()) {
            self.session.handle_written(bytes);
        }
    }

    /// `None` once the deadline has passed and nothing is left to read.
    pub async fn next_event(&mut self, deadline: Option<Instant>) -> Result<Option<Event>, Error> {
        poll_fn(|context| self.poll_event(context, deadline)).await
    }

    fn poll_event(
        &mut self,
        context: &mut Context<'_>,
        deadline: Option<Instant>,
    ) -> Poll<Result<Option<Event>, Error>> {
        loop {
            if let Some(event) = self.session.poll_event()? {
                return Poll::Ready(Ok(Some(event)));
            }
            self.flush(context);
            if self.poll_read(context).is_ready() {
                continue;
            }
            let Some(wake_at) = deadline.into_iter().chain(self.session.timeout()).min() else {
                return Poll::Pending;
            };
            ready!(self.poll_timer(context, wake_at));
            if deadline == Some(wake_at) {
                return Poll::Ready(Ok(None));
            }
            self.session.handle_timeout(wake_at);
        }
    }

    /// A failed write is left for reading to find, as the gateway may have said why it closed.
    fn flush(&mut self, context: &mut Context<'_>) {
        while !self.session.outgoing().is_empty()
            && let Poll::Ready(Ok(bytes @ 1..)) =
                Pin::new(&mut self.socket).poll_write(context, self.session.outgoing())
        {
            self.session.handle_written(bytes);
        }
    }

    /// Unlike `try_read`, tokio's `poll_read` takes a short read to mean that the socket is empty,
    /// which saves a system call per tick.
    fn poll_read(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES_MAX];
        let mut buffer = ReadBuf::uninit(&mut space);
        match ready!(Pin::new(&mut self.socket).poll_read(context, &mut buffer)) {
            Ok(()) if buffer.filled().is_empty() => self.session.handle_end(Error::Closed),
            Ok(()) => self.session.handle_bytes(now(), buffer.filled()),
            Err(cause) => self.session.handle_end(Error::Io(cause.into())),
        }
        Poll::Ready(())
    }

    fn poll_timer(&mut self, context: &mut Context<'_>, wake_at: Instant) -> Poll<()> {
        if self.timer.deadline() != wake_at.into() {
            self.timer.as_mut().reset(wake_at.into());
        }
        self.timer.as_mut().poll(context)
    }
}
