//! Follows what jobs change in the database. The heartbeat brings each change once, from the change
//! feed. A job's outcome, and mail from the node that ran the job, bring the same change sooner.

use std::{collections::BTreeMap, mem};

use tessera_proto::{
    cluster::{Changes, Cursor, DoorChange, WorldTransacted, mail},
    game::{CallbackResult, ScriptCommand, script_command},
};
use tessera_rules::boundary::{DoorId, Effect};

use super::ZoneCore;
use crate::core::{io::NodeId, ownership::Ground};

impl ZoneCore {
    /// Takes in what a job of this node has changed, and mails each other node the part that it shows.
    pub(super) fn spread_changes(&mut self, mut changes: Changes) {
        let (node, cx) = (self.cx.node(), &mut self.cx);
        let nothing = Changes { commit: changes.commit, ..Changes::default() };
        let mut by_node = BTreeMap::<NodeId, Changes>::new();
        for change in mem::take(&mut changes.ground) {
            let holder = Ground::holder_of(cx, &change).unwrap_or(node);
            by_node.entry(holder).or_insert_with(|| nothing.clone()).ground.push(change);
        }
        for owned in mem::take(&mut changes.inventories) {
            let is_here = owned.owner == 0 || self.players.contains(owned.character);
            let owner = if is_here { node } else { owned.owner };
            by_node.entry(owner).or_insert_with(|| nothing.clone()).inventories.push(owned);
        }
        if changes != nothing {
            cx.peers.post_to_linked(&cx.membership, &mail::Kind::Changes(changes.clone()));
        }
        let own = by_node.remove(&node).unwrap_or_default();
        by_node.into_iter().for_each(|(node, theirs)| cx.post(node, mail::Kind::Changes(theirs)));
        self.apply_early(Changes { ground: own.ground, inventories: own.inventories, ..changes });
    }

    /// For changes that come by an outcome or by mail.
    pub(super) fn apply_early(&mut self, mut changes: Changes) {
        // The change feed got there first. What has been removed since is forgotten, and these changes
        // must not bring it back.
        if self.heartbeats.cursor().is_none_or(|cursor| cursor.has_read(changes.commit)) {
            (changes.ground, changes.variables) = Default::default();
        }
        self.apply_changes(changes);
    }

    /// For what a heartbeat has brought: `wholes` is all of what the node asked for whole.
    pub(super) fn apply_feed(&mut self, cursor: &Cursor, wholes: Changes, changes: Vec<Changes>) {
        let (inventories, teleports) = self.players.take_held_changes();
        self.apply_changes(Changes { inventories, teleports, ..wholes });
        changes.into_iter().for_each(|changes| self.apply_changes(changes));
        self.ground.forget_removals(cursor);
        self.cx.variables.forget_removals(cursor);
        self.cx.doors.note_known();
    }

    pub(super) fn apply_door_change(&mut self, change: DoorChange) {
        let cx = &mut self.cx;
        if let Some(door) = cx.doors.apply(&mut cx.simulation, &cx.membership, change) {
            self.players.tell_of_door(cx, door);
            self.players.handle_events(cx);
        }
    }

    pub(super) fn finish_moving_door(&mut self, door: DoorId, change: DoorChange) {
        self.cx.simulation.set_door_moving(door, false);
        self.spread_changes(Changes { doors: vec![change], ..Changes::default() });
        if let Some(open) = self.cx.doors.take_wanted(door) {
            self.cx.move_door(door, open);
        }
    }

    pub(super) fn finish_world_transaction(&mut self, number: u64, decided: WorldTransacted) {
        let (entity, callback) = self.cx.world_transactions.finish(number);
        self.spread_changes(decided.changes.unwrap_or_default());
        if let (Some(_), [code]) = (&callback, &decided.codes[..]) {
            let kind = Some(script_command::Kind::Done(CallbackResult { callback, code: *code }));
            let command = ScriptCommand { source: entity, source_character: 0, kind };
            self.cx.effects.send(entity, Effect::ScriptCommand(command));
        }
    }

    fn apply_changes(&mut self, changes: Changes) {
        let Changes { inventories, ground, variables, doors, teleports, messages, commit, .. } =
            changes;
        let cx = &mut self.cx;
        ground.into_iter().for_each(|change| self.ground.apply(cx, change, commit));
        variables
            .into_iter()
            .for_each(|variable| cx.variables.apply(&mut cx.simulation, variable, commit));
        doors.into_iter().for_each(|change| self.apply_door_change(change));
        inventories.into_iter().for_each(|owned| self.players.apply_inventory(&mut self.cx, owned));
        teleports
            .into_iter()
            .for_each(|teleport| self.players.apply_teleport(&mut self.cx, teleport));
        messages.into_iter().for_each(|message| self.players.receive_message(message));
    }
}
