//! A connection to a gateway, as calls that can be awaited and a stream of events.

mod account;
mod chat;
mod game;
mod party;
mod scripts;

use std::{collections::VecDeque, mem, net::SocketAddr, time::Instant};

use prost::Message;
use tessera_proto::client::{
    DisconnectReason, Language, LogOut, MoveTo, Stop, Texts, client_envelope::Body as Request,
    command::Action,
};
use tessera_world::Point;

use crate::{
    Content, Download, Entity, Error, Event, Mirror, Operation, Outcome, Pose, Reply, Session, Tls,
    connection::{Connection, now},
};

/// Events kept while a call waits for something else. Past it the oldest become an
/// [`Event::Lagged`].
const BACKLOG_EVENTS_MAX: usize = 4096;

/// One player's connection. It has no task of its own: it reads and answers pings only while one
/// of its calls is awaited, so await [`next_event`](Self::next_event) when there is nothing to do.
///
/// A command waits for at most [`RESULT_TIMEOUT`](crate::RESULT_TIMEOUT). A log-in may be queued
/// for long, so the other calls leave the time limit to the caller, who drops the client when it
/// passes. Waiting for an event or a result can be cancelled with nothing lost.
pub struct Client {
    connection: Connection,
    backlog: VecDeque<Event>,
    missed_events: u64,
}

impl Client {
    /// Connects to `HOST:PORT`, and waits for the gateway's greeting.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::open(address, None).await
    }

    /// The same over TLS, as is every later connection. The certificate must name `HOST`.
    pub async fn connect_tls(address: &str, tls: &Tls) -> Result<Self, Error> {
        Self::open(address, Some(tls)).await
    }

    pub(crate) async fn open(address: &str, tls: Option<&Tls>) -> Result<Self, Error> {
        let connection = Connection::open(address, tls.cloned()).await?;
        let mut client = Self { connection, backlog: VecDeque::new(), missed_events: 0 };
        client.reply(|reply| matches!(reply, Reply::Welcome(_)).then_some(())).await?;
        Ok(client)
    }

    /// Has the client, once it is in the world, resume by itself whenever its connection is lost,
    /// falls silent, or is ended with the advice to retry. It tries these gateways in turn for
    /// [`RESUME_TIMEOUT`](crate::RESUME_TIMEOUT), and tells of it with [`Event::ConnectionLost`]
    /// and [`Event::Resumed`].
    pub fn resume_over(&mut self, gateways: impl IntoIterator<Item = impl Into<String>>) {
        self.connection.resume_over(gateways.into_iter().map(Into::into).collect());
    }

    /// Downloads the manifest and every map, once logged in, to check motions against and to
    /// predict by. From then on the client fetches what each reload changes, and tells of it with
    /// [`Event::ContentChanged`].
    pub async fn fetch_content(&mut self) -> Result<Content, Error> {
        self.connection.session.fetch_content()?;
        let is_first = self.content().is_none();
        loop {
            if let Some(content) = self.session().newest_content()? {
                return Ok(content.clone());
            }
            match self.read_event().await? {
                Event::ContentChanged if is_first => {}
                Event::ContentFailed { .. } => {}
                other => self.keep(other),
            }
        }
    }

    /// As [`Session::use_content`].
    pub fn use_content(&mut self, content: &Content) {
        self.connection.session.use_content(content)
    }

    /// As [`Session::content`].
    pub fn content(&self) -> Option<&Content> {
        self.session().content()
    }

    /// Downloads an image, a scenery or any other file that the manifest names, and checks its hash.
    pub async fn fetch_asset(&mut self, hash: &[u8]) -> Result<Vec<u8>, Error> {
        let mut download = Download::new(hash);
        loop {
            self.connection.session.request(Request::FetchAsset(download.request()))?;
            let pick = |reply| if let Reply::AssetChunk(it) = reply { Some(it) } else { None };
            if let Some(asset) = download.handle_chunk(&self.reply(pick).await?)? {
                return Ok(asset);
            }
        }
    }

    /// Downloads the translations into one of the manifest's languages.
    pub async fn fetch_texts(&mut self, language: &Language) -> Result<Texts, Error> {
        let asset = self.fetch_asset(&language.texts_hash).await?;
        Texts::decode(&asset[..]).map_err(|_| Error::BadAsset("is no translation"))
    }

    /// Returns when the server has taken the command, which is before the player arrives.
    pub async fn move_to(&mut self, destination: Point) -> Result<Outcome, Error> {
        self.perform(Action::MoveTo(MoveTo { destination: Some(destination.into()) }), None).await
    }

    /// `facing` is in degrees from +x toward +y. The outcome has the true position.
    pub async fn stop(&mut self, facing: Option<u16>) -> Result<Outcome, Error> {
        let stop =
            Stop { believed: self.position().map(Into::into), facing: facing.map(u32::from) };
        self.perform(Action::Stop(stop), None).await
    }

    /// Returns once the session is over: as a rule, when the character is saved. Events still
    /// unread stay so.
    pub async fn log_out(&mut self) -> Result<(), Error> {
        let command = self.send(Action::LogOut(LogOut {}))?;
        let mut progress = self.outcome(command).await.map(drop);
        loop {
            progress = match progress {
                Ok(()) => self.read_ahead().await,
                Err(Error::Disconnected { reason: DisconnectReason::LoggedOut, .. }) => {
                    return Ok(());
                }
                Err(error) => return Err(error),
            };
        }
    }

    /// Sends a command without waiting. Give its number to [`Self::outcome`], or look for it in an
    /// [`Event::Outcome`]. A valuable, and what a script answers, gets a random operation.
    pub fn send(&mut self, action: Action) -> Result<u64, Error> {
        let is_scripted = matches!(action, Action::Custom(_) | Action::Interact(_));
        let operation = (is_scripted || action.is_valuable()).then(Operation::random);
        self.send_as(action, operation)
    }

    /// As [`Self::send`], for a caller that may have to send a valuable again.
    pub fn send_as(&mut self, action: Action, operation: Option<Operation>) -> Result<u64, Error> {
        let command = self.connection.session.command_as(now(), action, operation)?;
        self.connection.try_flush();
        Ok(command)
    }

    /// Waits for a command's result, and takes it out of the stream of events. It is an error
    /// unless the command was applied.
    pub async fn outcome(&mut self, command: u64) -> Result<Outcome, Error> {
        while self.session().open_commands().any(|open| open == command) {
            self.read_ahead().await?;
        }
        let is_wanted =
            |event: &Event| matches!(event, Event::Outcome(it) if it.command == command);
        match self.backlog.iter().rposition(is_wanted).and_then(|at| self.backlog.remove(at)) {
            Some(Event::Outcome(outcome)) => outcome.applied(),
            _ => Err(Error::OutcomeUnknown),
        }
    }

    /// Events that came while another call waited are given first, and the view is ahead of
    /// those. With any other, the view is just as the event describes it.
    pub async fn next_event(&mut self) -> Result<Event, Error> {
        match self.pop_backlog() {
            Some(event) => Ok(event),
            None => self.read_event().await,
        }
    }

    /// As [`Self::next_event`], but `None` once the deadline has passed. Calling it over and over
    /// with one deadline costs less than a `timeout` round each call.
    pub async fn next_event_before(&mut self, deadline: Instant) -> Result<Option<Event>, Error> {
        match self.pop_backlog() {
            Some(event) => Ok(Some(event)),
            None => self.connection.next_event(Some(deadline)).await,
        }
    }

    pub fn view(&self) -> &Mirror {
        self.session().view()
    }

    /// The cluster's time, which is what motions go by.
    pub fn time_ms(&self) -> u64 {
        self.session().time_ms(now())
    }

    /// Where the server has the player now.
    pub fn position(&self) -> Option<Point> {
        self.view().player().map(|player| player.position_at(self.time_ms()))
    }

    /// As [`Session::poses`], for a frame that is drawn now.
    pub fn poses(&mut self) -> impl Iterator<Item = (&Entity, Pose)> {
        self.connection.session.poses(now())
    }

    pub fn session(&self) -> &Session {
        &self.connection.session
    }

    pub(crate) fn session_mut(&mut self) -> &mut Session {
        &mut self.connection.session
    }

    /// The gateway's address, resolved.
    pub fn gateway(&self) -> Result<SocketAddr, Error> {
        self.connection.gateway()
    }

    async fn perform(
        &mut self,
        action: Action,
        operation: Option<Operation>,
    ) -> Result<Outcome, Error> {
        let command = self.send_as(action, operation)?;
        self.outcome(command).await
    }

    /// Waits for the reply that `pick` takes, or a refusal.
    async fn reply<T>(&mut self, pick: impl Fn(Reply) -> Option<T>) -> Result<T, Error> {
        loop {
            match self.read_event().await? {
                Event::Reply(Reply::Refused(it)) => {
                    return Err(Error::Refused { reason: it.reason(), detail: it.detail });
                }
                Event::Reply(reply) => {
                    if let Some(picked) = pick(reply) {
                        return Ok(picked);
                    }
                }
                lost @ Event::ConnectionLost { .. } => {
                    self.keep(lost);
                    return Err(Error::Resuming);
                }
                other => self.keep(other),
            }
        }
    }

    async fn read_event(&mut self) -> Result<Event, Error> {
        let event = self.connection.next_event(None).await?;
        Ok(event.expect("only a deadline ends the wait with no event"))
    }

    /// Waits for an event, and keeps it for [`Self::next_event`].
    async fn read_ahead(&mut self) -> Result<(), Error> {
        self.read_event().await.map(|event| self.keep(event))
    }

    fn keep(&mut self, event: Event) {
        if self.backlog.len() == BACKLOG_EVENTS_MAX {
            self.backlog.pop_front();
            self.missed_events += 1;
        }
        self.backlog.push_back(event);
    }

    fn pop_backlog(&mut self) -> Option<Event> {
        if self.missed_events > 0 {
            return Some(Event::Lagged { missed: mem::take(&mut self.missed_events) });
        }
        let event = self.backlog.pop_front()?;
        if self.backlog.is_empty() {
            self.backlog.shrink_to_fit();
        }
        Some(event)
    }
}
