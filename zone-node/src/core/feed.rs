//! Follows what jobs change in the database. The heartbeat brings each change once, from the change
//! feed. A job's outcome, and mail from the node that ran it, bring the same sooner.

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::{Changes, Cursor, OwnedInventory, PendingTeleport, mail};
use tessera_rules::boundary::CharacterId;

use super::{NodeId, ZoneCore};

#[derive(Default)]
pub struct Feed {
    /// `None` until the first heartbeat.
    pub cursor: Option<Cursor>,
    /// For players that are between nodes, and may yet stay or arrive.
    held_inventories: BTreeMap<CharacterId, OwnedInventory>,
    held_summonses: BTreeMap<CharacterId, PendingTeleport>,
}

impl Feed {
    pub fn hold_summons(&mut self, summons: PendingTeleport) {
        if self.held_summonses.get(&summons.character).is_none_or(|it| it.action < summons.action) {
            self.held_summonses.insert(summons.character, summons);
        }
    }

    fn hold_inventory(&mut self, owned: OwnedInventory) {
        let version = |owned: &OwnedInventory| owned.inventory.as_ref().map(|it| it.version);
        if self.held_inventories.get(&owned.character).and_then(version) < version(&owned) {
            self.held_inventories.insert(owned.character, owned);
        }
    }
}

impl ZoneCore {
    /// Takes in what a job of this node has changed, and mails to others what they show of it.
    pub(super) fn spread_changes(&mut self, mut changes: Changes) {
        let nothing = Changes { commit: changes.commit, ..Changes::default() };
        let mut by_node = BTreeMap::<NodeId, Changes>::new();
        for change in mem::take(&mut changes.ground) {
            let holder = self.ground_holder(&change).unwrap_or(self.node);
            by_node.entry(holder).or_insert_with(|| nothing.clone()).ground.push(change);
        }
        for owned in mem::take(&mut changes.inventories) {
            let is_here = owned.owner == 0 || self.players.contains_key(&owned.character);
            let owner = if is_here { self.node } else { owned.owner };
            by_node.entry(owner).or_insert_with(|| nothing.clone()).inventories.push(owned);
        }
        if changes != nothing {
            self.post_to_all(&mail::Kind::Changes(changes.clone()));
        }
        let own = by_node.remove(&self.node).unwrap_or_default();
        by_node.into_iter().for_each(|(node, theirs)| self.post(node, mail::Kind::Changes(theirs)));
        self.apply_early(Changes { ground: own.ground, inventories: own.inventories, ..changes });
    }

    pub(super) fn apply_early(&mut self, mut changes: Changes) {
        // It is late, not early. What has been removed since is forgotten, and must not come back.
        if self.feed.cursor.as_ref().is_none_or(|cursor| cursor.has_read(changes.commit)) {
            (changes.ground, changes.variables) = Default::default();
        }
        self.apply_changes(changes);
    }

    /// With what a heartbeat has brought.
    pub(super) fn catch_up(&mut self, cursor: Cursor, wholes: Changes, changes: Vec<Changes>) {
        let inventories = mem::take(&mut self.feed.held_inventories).into_values().collect();
        let summonses = mem::take(&mut self.feed.held_summonses).into_values().collect();
        self.apply_changes(Changes { inventories, teleports: summonses, ..wholes });
        changes.into_iter().for_each(|changes| self.apply_changes(changes));
        self.ground.forget_removals(&cursor);
        self.variables.forget_removals(&cursor);
        self.feed.cursor = Some(cursor);
    }

    fn apply_changes(&mut self, changes: Changes) {
        let Changes { inventories, ground, variables, doors, teleports: summonses, commit, .. } =
            changes;
        ground.into_iter().for_each(|change| self.apply_ground_change(change, commit));
        variables.into_iter().for_each(|variable| self.variables.apply(variable, commit));
        doors.into_iter().for_each(|change| self.apply_door_change(change));
        // Whoever claims a character later is given both by the database.
        for owned in inventories {
            let character = owned.character;
            if let Some(owned) =
                self.apply_inventory(owned).filter(|it| self.is_expected(it.character))
            {
                self.feed.hold_inventory(owned);
            } else if self.players.contains_key(&character) {
                self.heed_visit(character);
            }
        }
        for summons in summonses {
            if let Some(summons) = self.obey(summons).filter(|it| self.is_expected(it.character)) {
                self.feed.hold_summons(summons);
            }
        }
    }

    fn is_expected(&self, character: CharacterId) -> bool {
        self.players.contains_key(&character) || self.loading.contains_key(&character)
    }
}
