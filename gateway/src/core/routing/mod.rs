//! Follows each player from node to node.
//!
//! In a hand-off, the old owner ends its output with a *marker* (`HandedOff`), and the new owner
//! starts its output with `Attached`. They use different links, so either may arrive first. If one
//! does not arrive in time, or a link breaks, the route asks the database who the owner is.

mod commands;

use std::mem;

use bytes::Bytes;
use rustc_hash::FxHashMap;
use tessera_proto::{
    client::{Chat, Command, DisconnectReason},
    cluster::{
        Attach, Attached, GatewayRequest, Locate, TraceContext, Whereabouts,
        gateway_request::Kind as Request, job, notice::Kind as Notice,
    },
};

use self::commands::Commands;
pub use self::commands::is_carried_here;
use crate::core::{
    context::Context,
    io::{ConnectionId, NodeId},
    nodes::Nodes,
    sessions::{self, SessionKey},
    traces::Work,
    writing::{Handled, disconnect},
};

/// How long to wait for the other half of a hand-off: the marker, or the next owner.
const HAND_OFF_TIMEOUT_MS: u64 = 1000;
const ATTACH_TIMEOUT_MS: u64 = 3000;
const RETRY_MS: u64 = 100;
/// How long the database may name an owner that this gateway has no link to. By then, a node that
/// is dead or that no gateway can reach has lost its players. So the fault is this gateway's, and
/// the client does better on another. Time without the database does not count.
const CUT_OFF_MS: u64 = 15_000;

/// One route for each connection that is in the world.
#[derive(Default)]
pub struct Routes(FxHashMap<ConnectionId, Route>);

pub struct Route {
    id: ConnectionId,
    key: SessionKey,
    owner: Owner,
    /// When to stop waiting for a node. `u64::MAX` if there is nothing to wait for.
    deadline_ms: u64,
    /// The last deadline that was set, until [`Self::take_new_deadline`] reports it.
    new_deadline_ms: Option<u64>,
    /// `Attached` is ignored if it names an older epoch than this.
    epoch_min: u64,
    /// What a later owner has sent, while the present owner has yet to send its marker.
    held: Vec<(NodeId, NodeMessage)>,
    /// Whether the player has yet to be admitted to its first node.
    is_newcomer: bool,
    /// Whether a `Locate` job is in flight.
    is_locating: bool,
    /// How many times in a row the database has named an owner to which there is no link.
    misses: u64,
    commands: Commands,
    /// The lines that the owner has passed, by command, until [`Self::take_passed`] gives them.
    passed: Vec<(u64, Chat)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// Commands wait until the next owner sends `Attached`, or the database names it.
    Unknown,
    /// The node has been sent `Attach`, and has not answered.
    Attaching(NodeId),
    Attached(NodeId),
}

/// What a node's batch holds for one session.
pub enum NodeMessage {
    Notice(Notice),
    Output { envelope: Bytes, last_command: u64, open_commands: Vec<u64> },
}

impl Routes {
    pub fn add(&mut self, id: ConnectionId, key: SessionKey) {
        let route = Route {
            id,
            key,
            owner: Owner::Unknown,
            deadline_ms: u64::MAX,
            new_deadline_ms: None,
            epoch_min: 0,
            held: Vec::new(),
            is_newcomer: true,
            is_locating: false,
            misses: 0,
            commands: Commands::default(),
            passed: Vec::new(),
        };
        self.0.insert(id, route);
    }

    /// Also tells the nodes that serve the player. A node that attaches it later is told then.
    pub fn remove(&mut self, id: ConnectionId, nodes: &mut Nodes) {
        let route = self.0.remove(&id).expect("a session has a route");
        if route.is_newcomer {
            nodes.admission_mut().withdraw(id);
        }
        route.serving_nodes().for_each(|node| nodes.detach(node, route.key));
    }

    pub fn get(&self, id: ConnectionId) -> Option<&Route> {
        self.0.get(&id)
    }

    pub fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Route> {
        self.0.get_mut(&id)
    }

    /// How many commands of each player have no answer yet, in no particular order.
    pub fn unanswered(&self) -> impl Iterator<Item = (ConnectionId, usize)> {
        self.0.iter().map(|(&id, route)| (id, route.unanswered()))
    }
}

impl Route {
    /// The nodes that may believe that they serve this player.
    pub fn serving_nodes(&self) -> impl Iterator<Item = NodeId> {
        let owner = match self.owner {
            Owner::Attaching(node) | Owner::Attached(node) => Some(node),
            Owner::Unknown => None,
        };
        let successors = (self.held.iter())
            .filter(|(_, message)| matches!(message, NodeMessage::Notice(Notice::Attached(_))));
        owner.into_iter().chain(successors.map(|(node, _)| *node))
    }

    /// When [`Self::check_deadline`] next has work to do.
    pub fn deadline_ms(&self) -> u64 {
        self.deadline_ms
    }

    /// Returns the deadline if one was set since the last call, so the caller can set an alarm.
    pub fn take_new_deadline(&mut self) -> Option<u64> {
        self.new_deadline_ms.take()
    }

    /// The caller is to deliver and answer each.
    pub fn take_passed(&mut self) -> Vec<(u64, Chat)> {
        mem::take(&mut self.passed)
    }

    pub fn unanswered(&self) -> usize {
        self.commands.len()
    }

    /// Whether the command has yet to be answered.
    pub fn awaits(&self, number: u64) -> bool {
        self.commands.contains(number)
    }

    /// To be called for every command, even one that no node will get.
    pub fn check_number(&mut self, number: u64) -> Handled {
        match self.commands.note_number(number) {
            true => Ok(()),
            false => Err(disconnect(DisconnectReason::BadFrame, "command numbers must rise")),
        }
    }

    /// Sends the command to the owner, if that is known, and keeps a copy until a node takes it.
    pub fn send(&mut self, command: Command, nodes: &mut Nodes, cx: &Context) {
        self.commands.keep(command.clone());
        if let Owner::Attached(node) = self.owner {
            match &command.action {
                Some(action) if action.is_valuable() => nodes.mark_urgent(node),
                Some(action) if action.may_commit() => nodes.mark_immediate(node),
                _ => {}
            }
            nodes.request(node, self.request(Request::Command(command), self.epoch_min, cx));
        }
    }

    pub fn receive(
        &mut self,
        node: NodeId,
        message: NodeMessage,
        nodes: &mut Nodes,
        cx: &mut Context,
    ) -> Handled {
        let is_owner = self.owner == Owner::Attached(node);
        let is_early = matches!(self.owner, Owner::Attached(_)) && !is_owner;
        match message {
            NodeMessage::Output { envelope, last_command, open_commands } if is_owner => {
                let has_answer = self.commands.settle(last_command, open_commands);
                cx.traces.end(Work::Entry(self.id));
                cx.writer.forward(self.id, &envelope, has_answer)?;
            }
            NodeMessage::Notice(Notice::Attached(attached)) if attached.epoch < self.epoch_min => {}
            // The next owner was quicker than the marker. All that it sends waits for the marker.
            NodeMessage::Notice(Notice::Attached(_)) if is_early && self.held.is_empty() => {
                self.held.push((node, message));
                self.wait(self.owner, cx.now_ms() + HAND_OFF_TIMEOUT_MS);
            }
            _ if is_early && !self.held.is_empty() => self.held.push((node, message)),
            NodeMessage::Notice(Notice::Attached(attached)) => {
                self.follow(node, attached, nodes, cx)?
            }
            NodeMessage::Notice(Notice::HandedOff(marker)) if is_owner => {
                self.epoch_min = marker.epoch + 1;
                self.trace_entry("follow", marker.trace, cx);
                self.leave_owner(cx.now_ms() + HAND_OFF_TIMEOUT_MS, nodes, cx)?;
            }
            NodeMessage::Notice(Notice::Ignoring(ignoring)) if is_owner => {
                cx.writer.ignore(self.id, ignoring.names);
            }
            NodeMessage::Notice(Notice::Passed(number)) if is_owner => {
                self.passed.extend(self.commands.pass(number));
            }
            NodeMessage::Notice(Notice::NotHere(_)) if is_owner => self.lose_owner(nodes, cx)?,
            NodeMessage::Notice(Notice::NotHere(_)) if self.owner == Owner::Attaching(node) => {
                self.wait(Owner::Unknown, cx.now_ms() + RETRY_MS);
            }
            NodeMessage::Notice(Notice::Ended(disconnect)) => {
                if let DisconnectReason::LoggedOut | DisconnectReason::Banished =
                    disconnect.reason()
                {
                    self.revoke_tokens(cx);
                }
                return Err(disconnect);
            }
            // A late message from a node that is no longer the owner.
            NodeMessage::Output { .. }
            | NodeMessage::Notice(
                Notice::HandedOff(_) | Notice::NotHere(_) | Notice::Ignoring(_) | Notice::Passed(_),
            ) => {}
        }
        Ok(())
    }

    /// The node is dead, or its link is down.
    pub fn lose_node(&mut self, node: NodeId, nodes: &mut Nodes, cx: &mut Context) -> Handled {
        self.held.retain(|(from, _)| *from != node);
        if self.owner == Owner::Attached(node) {
            self.lose_owner(nodes, cx)?;
        } else if self.owner == Owner::Attaching(node) {
            self.wait(Owner::Unknown, cx.now_ms());
        }
        Ok(())
    }

    /// The admission queue has let the player through.
    pub fn admit(&mut self, now_ms: u64) {
        self.is_newcomer = false;
        self.wait(Owner::Unknown, now_ms);
    }

    pub fn check_deadline(&mut self, nodes: &mut Nodes, cx: &mut Context) -> Handled {
        if cx.now_ms() < self.deadline_ms {
            return Ok(());
        }
        if matches!(self.owner, Owner::Attached(_)) {
            // The marker has not come in time.
            return self.leave_owner(cx.now_ms(), nodes, cx);
        }
        self.deadline_ms = u64::MAX;
        if !mem::replace(&mut self.is_locating, true) {
            cx.start_job(self.id, job::Kind::Locate(Locate { character: self.key.character }));
        }
        Ok(())
    }

    /// The database has said where the character is. Attaches it there, or waits.
    pub fn located(&mut self, found: &Whereabouts, nodes: &mut Nodes, cx: &mut Context) -> Handled {
        self.is_locating = false;
        if found.session > self.key.session {
            return Err(sessions::replaced());
        }
        if matches!(self.owner, Owner::Attached(_)) {
            return Ok(());
        }
        let has_body = found.owner != 0;
        self.misses = if has_body && !nodes.is_linked(found.owner) { self.misses + 1 } else { 0 };
        if self.misses * RETRY_MS > CUT_OFF_MS && !self.commands.is_logging_out() {
            return Err(disconnect(
                DisconnectReason::Shutdown,
                "this gateway cannot reach the world",
            ));
        }
        let may_wait = self.is_newcomer && !has_body;
        let zone = nodes.zone_for(self.key.character, found);
        match nodes.node_for(found.owner, zone) {
            Some(node) if may_wait && nodes.admission_mut().join(node, self.id, zone) => {
                self.wait(Owner::Unknown, u64::MAX);
            }
            Some(node) => {
                self.is_newcomer = false;
                nodes.request(
                    node,
                    self.request(Request::Attach(Attach { epoch: found.epoch }), 0, cx),
                );
                self.wait(Owner::Attaching(node), cx.now_ms() + ATTACH_TIMEOUT_MS);
            }
            None if self.commands.is_logging_out() => return self.log_out_without_node(cx),
            None => self.wait(Owner::Unknown, cx.now_ms() + RETRY_MS),
        }
        Ok(())
    }

    /// Makes `node` the owner, and sends it the commands that no node has taken.
    fn follow(
        &mut self,
        node: NodeId,
        attached: Attached,
        nodes: &mut Nodes,
        cx: &mut Context,
    ) -> Handled {
        // An earlier owner took the commands up to this one. A result that has not come by now is
        // lost, since the new owner answers only the commands that it takes itself.
        self.interrupt(attached.last_command, cx)?;
        (self.owner, self.epoch_min) = (Owner::Attached(node), attached.epoch);
        self.deadline_ms = u64::MAX;
        for command in self.commands.untaken() {
            nodes
                .request(node, self.request(Request::Command(command.clone()), attached.epoch, cx));
        }
        Ok(())
    }

    /// Stops listening to the owner, and takes what the next owner has sent in the meantime.
    fn leave_owner(&mut self, deadline_ms: u64, nodes: &mut Nodes, cx: &mut Context) -> Handled {
        self.wait(Owner::Unknown, deadline_ms);
        let mut held = mem::take(&mut self.held).into_iter();
        held.try_for_each(|(node, message)| self.receive(node, message, nodes, cx))
    }

    /// The owner has gone without a marker.
    fn lose_owner(&mut self, nodes: &mut Nodes, cx: &mut Context) -> Handled {
        // Only a next owner can say which commands were applied. Without one, none is sent again.
        if self.held.is_empty() {
            // To follow a character that is logging out would bring it back into the world.
            if self.commands.is_logging_out() {
                return self.log_out_without_node(cx);
            }
            self.interrupt(u64::MAX, cx)?;
        }
        self.trace_entry("re_enter", cx.traces.sample_entry(), cx);
        self.leave_owner(cx.now_ms(), nodes, cx)
    }

    fn log_out_without_node(&mut self, cx: &mut Context) -> Handled {
        self.interrupt(u64::MAX, cx)?;
        self.revoke_tokens(cx);
        Err(disconnect(DisconnectReason::LoggedOut, "its zone node is out of reach"))
    }

    /// Answers the commands up to `last`, whose results will never come.
    fn interrupt(&mut self, last: u64, cx: &mut Context) -> Handled {
        self.commands.abandon(last).try_for_each(|(number, code)| cx.answer(self.id, number, code))
    }

    fn wait(&mut self, owner: Owner, deadline_ms: u64) {
        (self.owner, self.deadline_ms, self.new_deadline_ms) =
            (owner, deadline_ms, Some(deadline_ms));
    }

    fn request(&self, kind: Request, epoch: u64, cx: &Context) -> GatewayRequest {
        let SessionKey { character, session } = self.key;
        let trace = cx.traces.context_of(self.id, &kind);
        GatewayRequest { character, session, kind: Some(kind), trace, epoch }
    }

    fn revoke_tokens(&self, cx: &mut Context) {
        let session = cx.sessions.get(self.id).expect("a route has a session");
        cx.start_job(self.id, session.closing_job());
    }

    fn trace_entry(&self, name: &'static str, parent: Option<TraceContext>, cx: &mut Context) {
        // With no parent no span begins, and an earlier span has its character already.
        if parent.is_some() {
            cx.traces.begin_entry(self.id, name, parent);
            cx.traces.note_character(self.id, &cx.sessions);
        }
    }
}
