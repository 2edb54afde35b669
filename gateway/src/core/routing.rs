//! Follows a character from node to node. Whenever the trail is lost, the database is asked.

use std::mem;

use tessera_proto::{
    client::{
        Command, CommandResult, DisconnectReason, ResultCode, command::Action,
        server_message::Body as Message,
    },
    cluster::{
        Attach, Attached, ClientOutput, Detach, GatewayRequest, Locate, Whereabouts, ZoneBatch,
        gateway_request::Kind as Request, job, notice::Kind as Notice,
    },
};
use tessera_world::SpaceId;

use super::{
    ConnectionId, GatewayCore, NodeId,
    connection::Phase,
    session::{Route, Said, Session, SessionKey},
    traces::Work,
};

/// How long to wait for the other half of a hand-off: the marker, or the next owner.
const HAND_OFF_TIMEOUT_MS: u64 = 1000;
const ATTACH_TIMEOUT_MS: u64 = 3000;
const RETRY_MS: u64 = 100;
/// By then a node that is dead, or that no gateway can reach, has given its players up. So the
/// fault is this gateway's, and the client does better on another. Time without the database does
/// not count.
const CUT_OFF_MS: u64 = 15_000;

impl GatewayCore {
    pub(super) fn receive_command(&mut self, id: ConnectionId, mut command: Command) {
        let Some(session) = self.session(id) else {
            return self.answer(id, command.number, ResultCode::NotInWorld);
        };
        if command.number <= mem::replace(&mut session.last_number, command.number) {
            return self.end(id, DisconnectReason::BadFrame, "command numbers must rise");
        }
        let is_full = session.is_full();
        self.tally.commands += 1;
        self.trace_command(id, &command);
        if is_full {
            self.tally.refused_commands += 1;
            return self.answer(id, command.number, ResultCode::TooMany);
        }
        if !self.take_command(id) {
            return self.answer(id, command.number, ResultCode::TooEarly);
        }
        if !self.screen(id, &mut command) {
            return;
        }
        let Some(session) = self.session(id) else { return };
        session.keep(command.clone());
        if let Session { route: Route::Attached(node), key, epoch_min: epoch, .. } = *session {
            if command.action.as_ref().is_some_and(Action::is_valuable) {
                self.hurried.insert(node);
            }
            self.request_in(epoch, node, key, Request::Command(command));
        }
    }

    pub(super) fn receive_from_node(
        &mut self,
        node: NodeId,
        ZoneBatch { notices, outputs, mut payload, is_full, letters }: ZoneBatch,
    ) {
        if !self.nodes.contains_key(&node) {
            return;
        }
        self.anteroom.set_full(node, is_full);
        for notice in notices {
            let key = SessionKey { character: notice.character, session: notice.session };
            match (self.sessions.get(&key), notice.kind) {
                (Some(&id), Some(kind)) => self.hear(id, node, Said::Notice(kind)),
                // The client left while its character was between nodes.
                (None, Some(Notice::Attached(_))) => {
                    self.request(node, key, Request::Detach(Detach {}))
                }
                _ => {}
            }
        }
        for output in outputs {
            let envelope = payload.split_to(payload.len().min(output.payload_bytes as usize));
            if let Some(&id) = self
                .sessions
                .get(&SessionKey { character: output.character, session: output.session })
            {
                let ClientOutput { last_command, open_commands, .. } = output;
                self.hear(id, node, Said::Output { envelope, last_command, open_commands });
            }
        }
        letters.into_iter().for_each(|letter| self.post(letter));
    }

    fn hear(&mut self, id: ConnectionId, node: NodeId, said: Said) {
        let now_ms = self.now_ms;
        let Some(session) = self.session(id) else { return };
        let is_owner = session.route == Route::Attached(node);
        let is_early = matches!(session.route, Route::Attached(_)) && !is_owner;
        match said {
            Said::Output { envelope, last_command, open_commands } if is_owner => {
                let has_answer = session.settle(last_command, open_commands);
                self.forward(id, &envelope, has_answer);
                self.tracer.end(&Work::Entry(id));
            }
            Said::Notice(Notice::Attached(attached)) if attached.epoch < session.epoch_min => {}
            Said::Notice(Notice::Attached(_)) if is_early && session.held.is_empty() => {
                session.held.push((node, said));
                self.wait(id, None, now_ms + HAND_OFF_TIMEOUT_MS);
            }
            _ if is_early && !session.held.is_empty() => session.held.push((node, said)),
            Said::Notice(Notice::Attached(attached)) => self.follow(id, node, attached),
            Said::Notice(Notice::HandedOff(marker)) if is_owner => {
                session.epoch_min = marker.epoch + 1;
                self.trace_entry(id, "follow", marker.trace);
                self.leave_owner(id, now_ms + HAND_OFF_TIMEOUT_MS);
            }
            Said::Notice(Notice::NotHere(_)) if is_owner => self.lose_owner(id),
            Said::Notice(Notice::NotHere(_)) if session.route == Route::Attaching(node) => {
                self.wait(id, Some(Route::Unknown), now_ms + RETRY_MS);
            }
            Said::Notice(Notice::Ended(disconnect)) => {
                if matches!(
                    disconnect.reason(),
                    DisconnectReason::LoggedOut | DisconnectReason::Banished
                ) {
                    self.void_tokens(id);
                }
                self.end_with(id, disconnect);
            }
            Said::Output { .. } | Said::Notice(Notice::HandedOff(_) | Notice::NotHere(_)) => {}
        }
    }

    fn follow(&mut self, id: ConnectionId, node: NodeId, attached: Attached) {
        // They were taken, and had their results come through they would be settled by now.
        // Nor does a node that attaches answer what was open before.
        self.interrupt(id, attached.last_command);
        let Some(session) = self.session(id) else { return };
        (session.route, session.epoch_min, session.deadline_ms) =
            (Route::Attached(node), attached.epoch, u64::MAX);
        let key = session.key;
        for command in session.untaken().cloned().collect::<Vec<_>>() {
            self.request_in(attached.epoch, node, key, Request::Command(command));
        }
    }

    /// Stops listening to the owner, and hears what its successor has said meanwhile.
    fn leave_owner(&mut self, id: ConnectionId, deadline_ms: u64) {
        self.wait(id, Some(Route::Unknown), deadline_ms);
        for (node, said) in
            self.session(id).map(|session| mem::take(&mut session.held)).unwrap_or_default()
        {
            self.hear(id, node, said);
        }
    }

    /// The owner went without a marker. Unless a successor tells, nobody knows what it applied.
    fn lose_owner(&mut self, id: ConnectionId) {
        let Some(session) = self.session(id) else { return };
        if session.held.is_empty() {
            // To follow the character would bring it back into the world.
            if session.log_out.is_some() {
                return self.log_out_without_node(id);
            }
            self.interrupt(id, u64::MAX);
        }
        self.trace_new_entry(id, "re_enter");
        self.leave_owner(id, self.now_ms);
    }

    fn log_out_without_node(&mut self, id: ConnectionId) {
        self.interrupt(id, u64::MAX);
        self.void_tokens(id);
        self.end(id, DisconnectReason::LoggedOut, "its zone node is out of reach");
    }

    pub(super) fn lose_node(&mut self, node: NodeId) {
        self.nodes.remove(&node);
        self.anteroom.set_full(node, false);
        for id in self.players() {
            let Some(session) = self.session(id) else { continue };
            session.held.retain(|(from, _)| *from != node);
            match session.route {
                Route::Attached(owner) if owner == node => self.lose_owner(id),
                Route::Attaching(asked) if asked == node => self.locate_now(id),
                _ => {}
            }
        }
    }

    pub(super) fn locate_now(&mut self, id: ConnectionId) {
        self.wait(id, Some(Route::Unknown), self.now_ms);
    }

    pub(super) fn check_route(&mut self, id: ConnectionId) {
        let now_ms = self.now_ms;
        let Some(session) = self.session(id).filter(|session| session.deadline_ms <= now_ms) else {
            return;
        };
        if matches!(session.route, Route::Attached(_)) {
            return self.leave_owner(id, now_ms);
        }
        session.deadline_ms = u64::MAX;
        if !mem::replace(&mut session.is_locating, true) {
            let character = session.key.character;
            self.start_job(id, job::Kind::Locate(Locate { character }));
        }
    }

    pub(super) fn located(&mut self, id: ConnectionId, whereabouts: &Whereabouts) {
        let Some(session) = self.session(id) else { return };
        session.is_locating = false;
        let key = session.key;
        if whereabouts.session > key.session {
            return self.end_replaced(id);
        }
        if matches!(session.route, Route::Attached(_)) {
            return;
        }
        let is_miss = whereabouts.owner != 0 && !self.nodes.contains_key(&whereabouts.owner);
        let Some(session) = self.session(id) else { return };
        session.misses = if is_miss { session.misses + 1 } else { 0 };
        let may_wait = session.is_newcomer && whereabouts.owner == 0;
        let is_logging_out = session.log_out.is_some();
        if session.misses * RETRY_MS > CUT_OFF_MS && !is_logging_out {
            return self.end(id, DisconnectReason::Shutdown, "this gateway cannot reach the world");
        }
        let zone = self.zone_for(key.character, whereabouts);
        match self.node_for(whereabouts.owner, zone).filter(|node| self.nodes.contains_key(node)) {
            Some(node) if may_wait && self.anteroom.join(node, id, zone) => {
                self.wait(id, Some(Route::Unknown), u64::MAX)
            }
            Some(node) => {
                self.session(id).into_iter().for_each(|session| session.is_newcomer = false);
                self.request(node, key, Request::Attach(Attach { epoch: whereabouts.epoch }));
                self.wait(id, Some(Route::Attaching(node)), self.now_ms + ATTACH_TIMEOUT_MS);
            }
            None if is_logging_out => self.log_out_without_node(id),
            None => self.wait(id, Some(Route::Unknown), self.now_ms + RETRY_MS),
        }
    }

    /// The zone where it will appear, if it has no body.
    fn zone_for(&self, character: u64, whereabouts: &Whereabouts) -> (SpaceId, u32) {
        let (world, state) = (&self.edition.world, whereabouts.state.as_ref());
        let (space, cell) =
            match state.and_then(|it| self.placement.resting_place(world, character, it)) {
                Some((space, point)) => (space, point.cell()),
                None => world.start_of(character),
            };
        (space, world[space].zones.tile_of(cell))
    }

    /// Its owner, or else the node of that zone, if that can take it.
    fn node_for(&self, owner: NodeId, (space, zone): (SpaceId, u32)) -> Option<NodeId> {
        if owner != 0 {
            return Some(owner);
        }
        let holder = self.placement.holder(space, zone);
        // Any node will do, since it hands the player on when it can.
        let mut candidates = holder.into_iter().chain(self.placement.holders().flatten());
        candidates.find(|node| self.nodes.contains_key(node) && !self.placement.is_draining(*node))
    }

    pub(super) fn request(&mut self, node: NodeId, key: SessionKey, kind: Request) {
        self.request_in(0, node, key, kind);
    }

    fn request_in(&mut self, epoch: u64, node: NodeId, key: SessionKey, kind: Request) {
        let (SessionKey { character, session }, trace) = (key, self.context_of(key, &kind));
        if let Some(batch) = self.nodes.get_mut(&node) {
            batch.requests.push(GatewayRequest {
                character,
                session,
                kind: Some(kind),
                trace,
                epoch,
            });
        }
    }

    fn wait(&mut self, id: ConnectionId, route: Option<Route>, deadline_ms: u64) {
        if let Some(session) = self.session(id) {
            (session.route, session.deadline_ms) = (route.unwrap_or(session.route), deadline_ms);
            self.set_alarm(id);
        }
    }

    fn interrupt(&mut self, id: ConnectionId, last: u64) {
        let Some(session) = self.session(id) else { return };
        let log_out = session.log_out;
        for number in session.abandon(last) {
            let code =
                if log_out == Some(number) { ResultCode::Ok } else { ResultCode::Interrupted };
            self.answer(id, number, code);
        }
    }

    pub(super) fn answer(&mut self, id: ConnectionId, number: u64, code: ResultCode) {
        self.send(id, Message::Result(CommandResult { number, code: code.into(), position: None }));
    }

    pub(super) fn session(&mut self, id: ConnectionId) -> Option<&mut Session> {
        match &mut self.connections.get_mut(&id)?.phase {
            Phase::Playing(session) => Some(session),
            _ => None,
        }
    }
}
