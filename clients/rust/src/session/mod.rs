//! One connection's side of the protocol, with no socket and no clock: `handle_*` takes in,
//! [`Session::poll_event`] and [`Session::outgoing`] give out.

mod clock;
mod commands;
mod drawing;
mod inbox;
mod reloading;
mod resuming;
#[cfg(test)]
mod tests;

use std::{collections::VecDeque, time::Instant};

pub use commands::RESULT_TIMEOUT;
use prost::Message;
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        ClientEnvelope, Command, ContentChanged, Hello, Ping, Pong, ResumeToken,
        client_envelope::Body as Request, command::Action, server_message::Body,
    },
    frame::{self, CLIENT_ENVELOPE_BYTES_MAX},
};

use self::{clock::Clock, commands::Commands, inbox::Inbox, reloading::Reloading};
use crate::{Error, Event, Mirror, Operation, Reply, smoothing::Smoothing};

/// What may wait for the socket. Past it the session ends as [`Error::Stalled`].
const OUTGOING_BYTES_MAX: usize = 16 * CLIENT_ENVELOPE_BYTES_MAX;
/// Room for the events of an ordinary message. The end of a snapshot may need more for a while.
const IDLE_EVENT_CAPACITY: usize = 4;

pub struct Session {
    inbox: Inbox,
    received_at: Instant,
    bytes_received: u64,
    /// Those of one message or one time-out. The next message waits until they are taken, so the
    /// view is always as the event describes it.
    events: VecDeque<Event>,
    outgoing: Vec<u8>,
    resume_token: Option<ResumeToken>,
    clock: Clock,
    commands: Commands,
    view: Mirror,
    reloading: Reloading,
    /// From the first frame that is drawn. A bot never draws one.
    smoothing: Option<Box<Smoothing>>,
    ended: Option<Error>,
    /// From the loss of a connection until the view is whole again on another.
    lost_at: Option<Instant>,
}

impl Session {
    /// Starts with the greeting in [`Self::outgoing`].
    pub fn new(now: Instant) -> Self {
        let mut session = Self {
            inbox: Inbox::default(),
            received_at: now,
            bytes_received: 0,
            events: VecDeque::new(),
            outgoing: Vec::new(),
            resume_token: None,
            clock: Clock::new(now),
            commands: Commands::default(),
            view: Mirror::default(),
            reloading: Reloading::default(),
            smoothing: None,
            ended: None,
            lost_at: None,
        };
        session.put(Request::Hello(Hello { protocol_version: PROTOCOL_VERSION }));
        session.ping_if_due(now);
        session
    }

    /// Takes any piece of the gateway's stream. Take all events before giving it more.
    pub fn handle_bytes(&mut self, now: Instant, bytes: &[u8]) {
        // As a length, this would promise a greeting of over 64 KiB.
        if let (0, [0x15, 3, 1..=4, ..]) = (self.bytes_received, bytes) {
            self.handle_end(Error::BadFrame("the gateway expects TLS".into()));
        }
        self.received_at = now;
        self.bytes_received += bytes.len() as u64;
        self.inbox.push(bytes);
        self.smooth(now, |_, _| {});
        // Pinging only when the gateway speaks needs no timer.
        self.ping_if_due(now);
    }

    /// Notes why the transport ended. Take all events first: a `Disconnect` says more.
    pub fn handle_end(&mut self, cause: Error) {
        self.ended.get_or_insert(cause);
    }

    /// When to call [`Self::handle_timeout`].
    pub fn timeout(&self) -> Option<Instant> {
        self.commands.deadline().into_iter().chain(self.reloading.paused_until()).min()
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some(violation) = self.commands.pop_overdue(now) {
            self.events.push_back(Event::Violation(violation));
        }
        self.end_fetch_pause_if_due(now);
    }

    /// `None` until more is handled; an error once the session has ended.
    pub fn poll_event(&mut self) -> Result<Option<Event>, Error> {
        loop {
            if let Some(event) = self.events.pop_front() {
                self.smooth(self.received_at, |smoothing, view| {
                    smoothing.handle_event(&event, view)
                });
                return Ok(Some(event));
            }
            self.events.shrink_to(IDLE_EVENT_CAPACITY);
            self.check_open()?;
            match self.inbox.pop() {
                Ok(Some(body)) => self.handle_message(body),
                Ok(None) => return Ok(None),
                Err(error) => self.handle_end(error),
            }
        }
    }

    /// The bytes that wait to be written.
    pub fn outgoing(&self) -> &[u8] {
        &self.outgoing
    }

    pub fn handle_written(&mut self, bytes: usize) {
        self.outgoing.drain(..bytes);
    }

    /// Sends a request, which an [`Event::Reply`] will answer.
    pub fn request(&mut self, request: Request) -> Result<(), Error> {
        self.check_open()?;
        if self.lost_at.is_some() {
            return Err(Error::Resuming);
        }
        let envelope = enclose(request)?;
        envelope.body.iter().for_each(|request| self.reloading.note_request(request));
        self.put_envelope(&envelope);
        self.check_open()
    }

    /// Asks a silent gateway for a sign of life.
    pub fn probe(&mut self) {
        // The clock takes no notice of the pong, as it never sends this time.
        self.put(Request::Ping(Ping { sent_ms: u64::MAX }));
    }

    /// Sends a command, and gives the number that its [`Event::Outcome`] will bear. While the
    /// session is being resumed, the command waits.
    pub fn command(&mut self, now: Instant, action: Action) -> Result<u64, Error> {
        self.command_as(now, action, None)
    }

    /// As [`Self::command`], under the operation that a valuable needs and a script may use.
    pub fn command_as(
        &mut self,
        now: Instant,
        action: Action,
        operation: Option<Operation>,
    ) -> Result<u64, Error> {
        let number = self.commands.next_number()?;
        let operation = operation.map_or(0, |operation| operation.0.get());
        let command = Command { number, action: Some(action), operation };
        let envelope = enclose(Request::Command(command.clone()))?;
        let is_connected = self.lost_at.is_none();
        if is_connected {
            self.put_envelope(&envelope);
        }
        self.check_open()?;
        let movement = self.content().map(|it| it.manifest().movement()).unwrap_or_default();
        self.smooth(now, |smoothing, view| smoothing.predict(&command, movement, view));
        self.commands.record(now, command, is_connected);
        Ok(number)
    }

    /// The numbers of the commands that await their results.
    pub fn open_commands(&self) -> impl Iterator<Item = u64> {
        self.commands.open()
    }

    /// The newest, from entering the world on.
    pub fn resume_token(&self) -> Option<&ResumeToken> {
        self.resume_token.as_ref()
    }

    pub fn view(&self) -> &Mirror {
        &self.view
    }

    /// The cluster's time at an instant, which is what motions go by.
    pub fn time_ms(&self, at: Instant) -> u64 {
        self.clock.cluster_ms(at)
    }

    /// How long a message takes one way: half of the round trip that the clock believes.
    pub fn latency_ms(&self) -> u64 {
        self.clock.latency_ms()
    }

    /// When the latest bytes arrived.
    pub fn received_at(&self) -> Instant {
        self.received_at
    }

    pub fn bytes_received(&self) -> u64 {
        self.bytes_received
    }

    fn handle_message(&mut self, body: Body) {
        let now = self.received_at;
        let event = match body {
            Body::Ping(ping) => {
                let pong = Pong { ping_sent_ms: ping.sent_ms, ..Pong::default() };
                return self.put(Request::Pong(pong));
            }
            Body::Pong(pong) => {
                self.clock.handle_pong(now, pong);
                return self.ping_if_due(now);
            }
            Body::Disconnect(last) => {
                let (reason, detail, retry) = (last.reason(), last.detail, last.retry);
                return self.handle_end(Error::Disconnected { reason, detail, retry });
            }
            Body::Welcome(welcome) if welcome.protocol_version != PROTOCOL_VERSION => {
                return self.handle_end(Error::WrongVersion(welcome.protocol_version));
            }
            Body::Welcome(welcome) => {
                self.clock.guess(now, welcome.time_ms);
                let (content_hash, edition) = (welcome.content_hash.clone(), welcome.edition);
                self.handle_served(ContentChanged { content_hash, edition });
                Event::Reply(Reply::Welcome(welcome))
            }
            Body::ContentChanged(served) => return self.handle_served(served),
            Body::Result(result) => {
                self.commands.close(now, result).map_or_else(Event::Violation, Event::Outcome)
            }
            Body::Custom(custom) => Event::Custom(custom),
            Body::Queued(queued) => Event::Queued { place: queued.place },
            Body::LoggedIn(reply) => Event::Reply(Reply::LoggedIn(reply)),
            Body::CharacterList(reply) => Event::Reply(Reply::CharacterList(reply)),
            Body::Entered(reply) => {
                self.resume_token.clone_from(&reply.resume);
                Event::Reply(Reply::Entered(reply))
            }
            Body::ResumeToken(newer) => return self.resume_token = Some(newer),
            Body::ChatLine(line) => Event::Chat(line),
            Body::AssetChunk(reply) => Event::Reply(Reply::AssetChunk(reply)),
            Body::Refused(reply) => Event::Reply(Reply::Refused(reply)),
            about_view => {
                self.view.apply(about_view, |event| self.events.push_back(event.into()));
                return self.finish_resuming_if_whole(now);
            }
        };
        match event {
            Event::Reply(reply) => match self.take_own_reply(reply) {
                Some(reply) if self.lost_at.is_some() => self.handle_reply_to_resume(reply),
                reply => self.events.extend(reply.map(Event::Reply)),
            },
            event => self.events.push_back(event),
        }
    }

    fn ping_if_due(&mut self, now: Instant) {
        if let Some(ping) = self.clock.poll_ping(now) {
            self.put(Request::Ping(ping));
        }
    }

    fn put(&mut self, body: Request) {
        self.put_envelope(&ClientEnvelope { body: Some(body) });
    }

    fn put_envelope(&mut self, envelope: &ClientEnvelope) {
        if self.outgoing.len() < OUTGOING_BYTES_MAX {
            frame::put(envelope, &mut self.outgoing);
        } else {
            self.handle_end(Error::Stalled);
        }
    }

    fn check_open(&self) -> Result<(), Error> {
        self.ended.as_ref().map_or(Ok(()), |cause| Err(cause.clone()))
    }
}

fn enclose(request: Request) -> Result<ClientEnvelope, Error> {
    let envelope = ClientEnvelope { body: Some(request) };
    match envelope.encoded_len() {
        ..=CLIENT_ENVELOPE_BYTES_MAX => Ok(envelope),
        bytes => Err(Error::TooLong(bytes)),
    }
}
