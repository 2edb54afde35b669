//! Takes what the other services send: zone nodes' batches, jobs' outcomes, other gateways'
//! broadcasts, and new rosters and editions.

use tessera_proto::{
    client::{ContentChanged, server_message::Body as Message},
    cluster::{
        Broadcast, ChangeFeedPage, ClientOutput, Roster, WhisperId, ZoneBatch, broadcast::Kind,
        notice::Kind as Notice, outcome::Kind as Outcome,
    },
};

use super::GatewayCore;
use crate::core::{
    change_feed,
    content::Edition,
    io::{ConnectionId, NodeId},
    log_in::character_not_found,
    routing::NodeMessage,
    sessions::SessionKey,
    writing::Handled,
};

impl GatewayCore {
    pub(super) fn receive_from_node(&mut self, node: NodeId, batch: ZoneBatch) {
        let ZoneBatch { notices, outputs, mut payload, is_full, unscreened_edition } = batch;
        if !self.nodes.accept_batch(node, is_full, self.cx.now_ms()) {
            return;
        }
        self.nodes.note_unscreened(unscreened_edition);
        for notice in notices {
            let key = SessionKey { character: notice.character, session: notice.session };
            match (self.cx.sessions.connection_of(key), notice.kind) {
                (Some(id), Some(kind)) => self.pass_to_route(id, node, NodeMessage::Notice(kind)),
                // The client left while its character was between nodes.
                (None, Some(Notice::Attached(_))) => self.nodes.detach(node, key),
                _ => {}
            }
        }
        for output in outputs {
            let ClientOutput { character, session, payload_bytes, last_command, open_commands } =
                output;
            let envelope = payload.split_to(payload.len().min(payload_bytes as usize));
            if let Some(id) = self.cx.sessions.connection_of(SessionKey { character, session }) {
                self.pass_to_route(
                    id,
                    node,
                    NodeMessage::Output { envelope, last_command, open_commands },
                );
            }
        }
    }

    fn pass_to_route(&mut self, id: ConnectionId, node: NodeId, message: NodeMessage) {
        self.with_route(id, |route, nodes, cx| route.receive(node, message, nodes, cx));
    }

    /// To be called after a node's batch. Other nodes' players wait for their own node's batch. If
    /// they used their write just before it came, they would be overdue again in every period.
    pub(super) fn schedule_overdue_writes(&mut self, node: NodeId) {
        self.cx.writer.schedule_overdue(|id| {
            self.routes.get(id).is_none_or(|route| route.serving_nodes().all(|it| it == node))
        });
    }

    pub(super) fn lose_node(&mut self, node: NodeId) {
        self.nodes.unlink(node);
        for id in self.cx.sessions.players() {
            self.with_route(id, |route, nodes, cx| route.lose_node(node, nodes, cx));
        }
    }

    pub(super) fn finish_job(&mut self, job: u64, outcome: Option<Outcome>) {
        match (self.cx.jobs.finish(job), outcome) {
            (Some(id), Some(outcome)) => self.serve(id, |core| core.finish_client_job(id, outcome)),
            (None, Some(Outcome::ChangeFeedPage(page))) => self.apply_changes(page),
            (None, Some(outcome)) => {
                if let Some(roster) = self.nodes.take_outcome(job, outcome, self.cx.now_ms()) {
                    self.adopt_roster(roster);
                }
            }
            (_, None) => {}
        }
    }

    fn finish_client_job(&mut self, id: ConnectionId, outcome: Outcome) -> Handled {
        if self.routes.get(id).is_some() {
            let Outcome::Whereabouts(found) = outcome else { return Err(character_not_found()) };
            self.with_route(id, |route, nodes, cx| route.located(&found, nodes, cx));
            return Ok(());
        }
        match self.log_ins.take_outcome(id, outcome, self.nodes.admission(), &mut self.cx)? {
            Some(opened) => self.start_playing(id, opened),
            None => Ok(()),
        }
    }

    fn apply_changes(&mut self, mut page: ChangeFeedPage) {
        self.change_feed.finish_read(page.cursor.take());
        self.log_ins.fill_vacancies(page.vacancies, &mut self.cx);
        if page.standings.is_empty() && page.proclamations.is_empty() {
            return;
        }
        for id in self.cx.sessions.players() {
            self.serve(id, |core| change_feed::apply(&page, id, &mut core.chat, &mut core.cx));
        }
    }

    pub(super) fn receive_broadcast(&mut self, broadcast: Broadcast) {
        if self.cx.has_published(&broadcast) {
            return;
        }
        match broadcast.kind {
            Some(Kind::WorldLine(line)) => self.chat.accept_world_line(line, self.cx.now_ms()),
            Some(Kind::Whisper(whisper)) => {
                if let Some(listener) = self.chat.accept_whisper(&whisper, &mut self.cx) {
                    self.send_encoded(listener, &whisper.envelope);
                }
            }
            Some(Kind::Receipt(WhisperId { character, session, command })) => {
                if let Some(id) = self.cx.sessions.connection_of(SessionKey { character, session })
                {
                    self.serve(id, |core| core.chat.take_receipt(id, command, &mut core.cx));
                }
            }
            Some(Kind::TraceOrder(order)) => self.cx.traces.orders().add(order),
            None => {}
        }
    }

    pub(super) fn adopt_roster(&mut self, roster: Roster) {
        for dead in self.nodes.adopt_roster(roster, self.cx.now_ms()) {
            self.lose_node(dead);
        }
    }

    pub(super) fn adopt_edition(&mut self, edition: Edition) {
        if !self.content.adopt(edition) {
            return;
        }
        let Edition { number, world, .. } = self.content.edition();
        self.nodes.adopt_world(*number, world.clone());
        let changed =
            ContentChanged { content_hash: self.content.hash().to_vec(), edition: *number };
        for id in self.connections.ids() {
            if let Some(connection) = self.connections.get_mut(id) {
                connection.refill_asset_chunks();
            }
            self.send(id, Message::ContentChanged(changed.clone()));
        }
    }
}
