//! [`GatewayCore`] hands each event to the modules that own the data, and acts on what they return.
//!
//! This file has the entry points and the life of a connection. `requests` takes what clients send,
//! and `cluster` takes what the other services send.

mod cluster;
mod requests;
mod screening;
mod stats;

use std::net::IpAddr;

use tessera_proto::{
    PROTOCOL_VERSION,
    client::{Disconnect, DisconnectReason, Queued, Welcome, server_message::Body as Message},
    cluster::{SigningKey, broadcast},
};

use crate::core::{
    change_feed::ChangeFeed,
    chat::ChatRelay,
    config::Config,
    connections::Connections,
    content::{Content, Edition},
    context::Context,
    io::{ConnectionId, Event, Output, Sockets},
    log_in::{LogIns, Opened},
    nodes::Nodes,
    routing::{Route, Routes},
    writing::{Handled, Stage, disconnect},
};

/// Until it ends, a connection is in `connections`. It is also in `log_ins`, or else it is a player
/// and is in all of `cx.sessions`, `routes` and `chat`. `cx.writer` has it until its socket closes.
pub struct GatewayCore {
    change_feed: ChangeFeed,
    log_ins: LogIns,
    chat: ChatRelay,
    routes: Routes,
    nodes: Nodes,
    connections: Connections,
    content: Content,
    cx: Context,
    commands: stats::CommandCounts,
    is_stopping: bool,
}

impl GatewayCore {
    /// All gateways share `key`. `seed` must differ between them: it makes their jobs' nonces.
    pub fn new(config: Config, edition: Edition, key: &SigningKey, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let origin = rng.u64(..);
        Self {
            change_feed: ChangeFeed::default(),
            log_ins: LogIns::new(&config, rng),
            chat: ChatRelay::new(config.chat_lines),
            routes: Routes::default(),
            nodes: Nodes::new(edition.number, edition.world.clone(), config.tick_ms),
            connections: Connections::default(),
            content: Content::new(edition),
            cx: Context::new(config, key, origin),
            commands: stats::CommandCounts::default(),
            is_stopping: false,
        }
    }

    pub fn handle(&mut self, now_ms: u64, event: Event, sockets: &mut impl Sockets) {
        self.cx.advance_to(now_ms);
        match event {
            Event::Connected(id, address) => self.serve(id, |core| core.greet(id, address)),
            Event::TurnedAway(id, address, detail) => self.serve(id, |core| {
                core.greet(id, address)?;
                Err(disconnect(DisconnectReason::TooManyConnections, detail))
            }),
            Event::Received(id, bytes) => self.serve(id, |core| core.receive(id, bytes)),
            Event::Overhead(id, frames) => self.serve(id, |core| core.count_overhead(id, frames)),
            Event::Disconnected(id) => {
                self.forget(id);
                self.cx.writer.close(id, sockets);
            }
            Event::NodeUp(node) => self.nodes.link_up(node),
            Event::NodeDown(node) => {
                self.nodes.note_link_down(node);
                self.lose_node(node);
            }
            Event::FromNode(node, batch) => {
                self.receive_from_node(node, batch);
                self.schedule_overdue_writes(node);
            }
            Event::Outcomes(outcomes) => {
                outcomes.into_iter().for_each(|(job, outcome)| self.finish_job(job, outcome.kind))
            }
            Event::Checked(id, result) => {
                self.serve(id, |core| core.log_ins.finish_check(id, result, &mut core.cx))
            }
            Event::Broadcasts(all) => all.into_iter().for_each(|one| self.receive_broadcast(one)),
            Event::Roster(roster) => self.adopt_roster(roster),
            Event::Content(edition) => self.adopt_edition(edition),
            Event::Stop => {
                self.is_stopping = true;
                self.connections.ids().into_iter().for_each(|id| self.end(id, stopping()));
            }
        }
        self.cx.writer.write_urgent(self.cx.now_ms(), sockets);
        self.send_jobs();
    }

    /// Sends the nodes their commands, and ends the period in which a client gets one write.
    pub fn tick(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        self.cx.advance_to(now_ms);
        let now_ms = self.cx.now_ms();
        for id in self.nodes.admission_mut().take_due() {
            self.with_route(id, |route, _, _| {
                route.admit(now_ms);
                Ok(())
            });
        }
        for id in self.connections.take_due_alarms(now_ms) {
            self.serve(id, |core| core.check_deadlines(id));
        }
        while let Some((id, disconnect)) = self.log_ins.next_to_drop(&mut self.cx) {
            self.end(id, disconnect);
        }
        for (id, place) in self.log_ins.take_due_places(self.nodes.admission(), now_ms) {
            self.send(id, Message::Queued(Queued { place }));
        }
        self.change_feed.read_if_due(self.log_ins.wants_vacancies(), &mut self.cx);
        self.nodes.ask_about_suspects(&mut self.cx);
        if let Some(lines) = self.chat.take_world_lines(now_ms) {
            self.cx.sessions.players().into_iter().for_each(|id| self.send_encoded(id, &lines));
        }
        for order in self.cx.traces.orders().take_due_repeats(now_ms) {
            self.cx.publish(broadcast::Kind::TraceOrder(order));
        }
        self.cx.writer.end_period(now_ms, sockets);
        self.nodes.send_all(&mut self.cx);
        self.send_jobs();
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        // Urgent batches go only now, so that all events since the last call share one batch.
        self.nodes.send_urgent_if_due(&mut self.cx);
        self.cx.poll_output()
    }

    /// While this is true, the driver is to call [`Self::write_share`] whenever it is idle.
    pub fn has_writes(&self) -> bool {
        self.cx.writer.has_turns()
    }

    /// Writes to the next few hundred clients that wait for their turn.
    pub fn write_share(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        self.cx.advance_to(now_ms);
        self.cx.writer.write_share(self.cx.now_ms(), sockets);
    }

    /// Starts the queued log-ins that there is room for, and gives all new jobs to the driver.
    fn send_jobs(&mut self) {
        while let Some(id) = self.log_ins.next_in_queue(&self.cx) {
            self.serve(id, |core| core.log_ins.start(id, &mut core.cx));
        }
        if let Some(jobs) = self.cx.jobs.take_unsent() {
            self.cx.output(Output::Jobs(jobs));
        }
    }

    fn greet(&mut self, id: ConnectionId, address: IpAddr) -> Handled {
        self.cx.writer.open(id);
        self.connections.add(id, &self.cx);
        self.log_ins.add(id, address, self.cx.now_ms());
        let welcome = Welcome {
            protocol_version: PROTOCOL_VERSION,
            content_hash: self.content.hash().to_vec(),
            time_ms: self.cx.now_ms(),
            tick_ms: self.cx.config().tick_ms as u32,
            edition: self.content.edition().number,
        };
        self.cx.writer.send(id, Message::Welcome(welcome))?;
        if self.is_stopping { Err(stopping()) } else { Ok(()) }
    }

    fn start_playing(&mut self, id: ConnectionId, Opened { grant, found }: Opened) -> Handled {
        let (session, entered) = self.cx.sessions.open(id, grant, &found, self.cx.now_ms());
        self.routes.add(id, session.key());
        self.chat.join(id, session, found.muted_until_ms);
        self.change_feed.rewind_to(found.cursor.clone().unwrap_or_default());
        self.cx.traces.note_character(id, &self.cx.sessions);
        self.cx.writer.advance(id, Stage::Playing);
        self.cx.writer.send(id, Message::Entered(entered))?;
        self.with_route(id, |route, nodes, cx| route.located(&found, nodes, cx));
        Ok(())
    }

    /// The connection's alarm is due. Each module checks its own deadline.
    fn check_deadlines(&mut self, id: ConnectionId) -> Handled {
        self.connections.check_silence(id, &mut self.cx)?;
        self.with_route(id, Route::check_deadline);
        if let Some(token) = self.cx.sessions.renew_token(id, self.cx.now_ms()) {
            self.cx.writer.send(id, Message::ResumeToken(token))?;
        }
        self.chat.expire_whispers(id, &mut self.cx)?;
        self.set_alarm(id, self.routes.get(id).map_or(u64::MAX, Route::deadline_ms));
        Ok(())
    }

    /// To be called when one of the connection's deadlines may have come nearer. `route_ms` is the
    /// deadline of its route.
    fn set_alarm(&mut self, id: ConnectionId, route_ms: u64) {
        let renew_ms = self.cx.sessions.get(id).map_or(u64::MAX, |session| session.renew_ms());
        let nearest_ms = route_ms.min(renew_ms).min(self.chat.deadline_ms(id));
        self.connections.set_alarm(id, nearest_ms, &self.cx);
    }

    /// Does some work for one connection, and ends the connection if the work returns `Err`.
    fn serve(&mut self, id: ConnectionId, work: impl FnOnce(&mut Self) -> Handled) {
        if let Err(disconnect) = work(self) {
            self.end(id, disconnect);
        }
    }

    /// Like [`Self::serve`], for work on a player's route. It also sets the alarm for the route,
    /// and delivers the chat that its node has passed.
    fn with_route(
        &mut self,
        id: ConnectionId,
        work: impl FnOnce(&mut Route, &mut Nodes, &mut Context) -> Handled,
    ) {
        let Some(route) = self.routes.get_mut(id) else { return };
        if let Err(disconnect) = work(route, &mut self.nodes, &mut self.cx) {
            return self.end(id, disconnect);
        }
        let passed = route.take_passed();
        if let Some(deadline_ms) = route.take_new_deadline() {
            self.set_alarm(id, deadline_ms);
        }
        for (number, chat) in passed {
            self.serve(id, |core| core.deliver_chat(id, number, &chat));
        }
    }

    /// Sends a message, and ends the connection if the client has stopped reading.
    fn send(&mut self, id: ConnectionId, message: Message) {
        self.serve(id, |core| core.cx.writer.send(id, message));
    }

    /// Like [`Self::send`], for messages that are already encoded.
    fn send_encoded(&mut self, id: ConnectionId, envelope: &[u8]) {
        self.serve(id, |core| core.cx.writer.send_encoded(id, envelope));
    }

    /// Ends the connection, unless it has ended already. `disconnect` is its last message.
    fn end(&mut self, id: ConnectionId, disconnect: Disconnect) {
        if self.forget(id) {
            self.cx.writer.close_with(id, disconnect);
        }
    }

    /// Removes the connection from every module but the writer. Returns false if it was gone.
    fn forget(&mut self, id: ConnectionId) -> bool {
        if !self.connections.remove(id) {
            return false;
        }
        if !self.log_ins.remove(id, self.cx.now_ms()) {
            let session = self.cx.sessions.remove(id).expect("it has left log-in, so it plays");
            self.chat.leave(id, &session);
            self.routes.remove(id, &mut self.nodes);
        }
        true
    }
}

fn stopping() -> Disconnect {
    disconnect(DisconnectReason::Shutdown, "the server is stopping")
}
