//! Drives a session with a socket and a timer, and finds it another socket when that one is lost.
//! It runs only while it is polled, and keeps all its state, so a wait can be cancelled.

use std::{
    future::poll_fn,
    net::SocketAddr,
    pin::Pin,
    task::{Context, Poll, Waker, ready},
    time::{Duration, Instant},
};

use tokio::time::{self, Sleep};

use crate::{
    Error, Event, Session, Tls,
    gateways::{self, Gateways, Watchdog, WatchdogAction},
    socket::Socket,
};

/// How long a client tries to resume: as long as its body lingers, by default.
pub const RESUME_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Connection {
    pub session: Session,
    /// As it was given to [`Self::open`].
    first_address: String,
    tls: Option<Tls>,
    transport: Transport,
    /// Present if the session is to be resumed.
    fallback: Option<(Gateways, Watchdog)>,
    /// Set again only when the deadline changes, and never for a message.
    timer: Pin<Box<Sleep>>,
}

enum Transport {
    Open(Socket),
    Dialling(Pin<Box<dyn Future<Output = Result<Socket, Error>> + Send + Sync>>),
    /// Resuming has failed, or a dial has and the next is not yet begun.
    Closed,
}

/// By tokio's clock, which a test can move.
pub fn now() -> Instant {
    time::Instant::now().into_std()
}

impl Connection {
    pub async fn open(address: &str, tls: Option<Tls>) -> Result<Self, Error> {
        // The time limit is the caller's.
        let socket = Socket::dial(address, tls.as_ref(), Duration::MAX).await?;
        Ok(Self {
            transport: Transport::Open(socket),
            tls,
            session: Session::new(now()),
            first_address: address.to_owned(),
            fallback: None,
            timer: Box::pin(time::sleep_until(now().into())),
        })
    }

    pub fn resume_over(&mut self, addresses: Vec<String>) {
        let watchdog = Watchdog::new(now(), self.session.bytes_received());
        self.fallback = Gateways::new(addresses, &self.first_address).map(|it| (it, watchdog));
    }

    pub fn gateway(&self) -> Result<SocketAddr, Error> {
        let Transport::Open(socket) = &self.transport else { return Err(Error::Resuming) };
        Ok(socket.peer)
    }

    /// Writes what the socket takes at once. Waiting for an event writes the rest.
    pub fn try_flush(&mut self) {
        if let Transport::Open(socket) = &mut self.transport {
            socket.write(&mut self.session, &mut Context::from_waker(Waker::noop()));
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
            match self.session.poll_event() {
                Ok(Some(event)) => return Poll::Ready(Ok(Some(event))),
                Ok(None) => {}
                Err(cause) => {
                    self.try_next_gateway(cause)?;
                    continue;
                }
            }
            if self.poll_transport(context).is_ready() {
                continue;
            }
            let check_at = self.fallback.as_ref().map(|(_, watchdog)| watchdog.check_at);
            let alarms = [deadline, self.session.timeout(), check_at];
            let Some(wake_at) = alarms.into_iter().flatten().min() else { return Poll::Pending };
            ready!(self.poll_timer(context, wake_at));
            if deadline == Some(wake_at) {
                return Poll::Ready(Ok(None));
            }
            self.session.handle_timeout(wake_at);
            if check_at == Some(wake_at) {
                self.check_for_silence();
            }
        }
    }

    fn try_next_gateway(&mut self, cause: Error) -> Result<(), Error> {
        let Some((gateways, _)) = &mut self.fallback else { return Err(cause) };
        match self.session.time_away(now()) {
            None => gateways.reset_pause(),
            Some(away) if away >= RESUME_TIMEOUT && cause.is_passing() => {
                self.transport = Transport::Closed;
                return Err(Error::NotResumed { waited: RESUME_TIMEOUT, last: cause.into() });
            }
            Some(_) => {}
        }
        self.session.start_resuming(now())?;
        let (address, pause) = gateways.next_attempt();
        self.transport =
            Transport::Dialling(Box::pin(gateways::redial(address, self.tls.clone(), pause)));
        Ok(())
    }

    fn check_for_silence(&mut self) {
        let Some((_, watchdog)) = &mut self.fallback else { return };
        let action = watchdog.check(now(), self.session.bytes_received());
        // A gateway may answer pings and yet never let the player in.
        let is_overdue = self.session.time_away(now()).is_some_and(|away| away >= RESUME_TIMEOUT);
        match action {
            _ if !matches!(self.transport, Transport::Open(_)) => {}
            _ if is_overdue => self.session.handle_end(Error::Silent),
            WatchdogAction::Wait => {}
            WatchdogAction::Probe => self.session.probe(),
            WatchdogAction::GiveUp => self.session.handle_end(Error::Silent),
        }
    }

    /// Ready when the session has been given something.
    fn poll_transport(&mut self, context: &mut Context<'_>) -> Poll<()> {
        match &mut self.transport {
            Transport::Open(socket) => {
                socket.write(&mut self.session, context);
                ready!(socket.poll_read(&mut self.session, context));
            }
            Transport::Dialling(dial) => match ready!(dial.as_mut().poll(context)) {
                Ok(socket) => {
                    self.transport = Transport::Open(socket);
                    if let Some((_, watchdog)) = &mut self.fallback {
                        *watchdog =
                            Watchdog::awaiting_welcome(now(), self.session.bytes_received());
                    }
                }
                Err(cause) => {
                    self.transport = Transport::Closed;
                    self.session.handle_end(cause);
                }
            },
            Transport::Closed => self.session.handle_end(Error::Closed),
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
