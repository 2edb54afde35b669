//! No script's spawn is doubled, pets included. One that is to stay is lost only with its node.

use std::collections::{BTreeMap, BTreeSet};

use tessera_client::Mirror;
use tessera_proto::{
    client::{Custom, PropertyKey, ResultCode, command::Action, property::Value, server_message},
    cluster::PassSpawnGroup,
};
use tessera_rules::boundary::Body;
use tessera_world::Cell;

use super::Simulation;
use crate::{Host, Who};

/// Far below any limit on spawns, however long the run.
const PLANTINGS_MAX: usize = 24;
/// A draining node gives up on its spawn groups after 3 s by its own clock, which may be slewing.
const DRAIN_MS_MAX: u64 = 2700;

#[derive(Default)]
pub struct Spawns {
    last_serial: u64,
    /// By serial, the entity that each has become.
    entities: BTreeMap<u64, u64>,
    /// Those that are to stay, by serial.
    planted: BTreeMap<u64, Planting>,
    /// Their serials, by connection and command.
    unanswered: BTreeMap<(Host, u64), u64>,
    /// By node: the newest node that it had heard of before it began to drain, and when it began.
    drains: BTreeMap<u64, (u64, Option<u64>)>,
    /// The nodes that have exited with the time to pass on all they had, and a node to take it.
    drained: BTreeSet<u64>,
}

#[derive(Debug, Default)]
struct Planting {
    /// Its client was told that the hook had run.
    is_confirmed: bool,
    /// The newest epoch, with the node that has it or that the database has given it to.
    holder: Option<(u64, u64)>,
}

impl Spawns {
    pub fn summons(&mut self) -> Action {
        self.last_serial += 1;
        Action::Custom(Custom::new("summon", [("serial", (self.last_serial as f64).into())]))
    }

    pub fn planting(&mut self, space: &str, cell: Cell) -> Option<Action> {
        (self.planted.len() < PLANTINGS_MAX).then(|| {
            self.last_serial += 1;
            self.planted.insert(self.last_serial, Planting::default());
            let numbers = [("serial", self.last_serial as i32), ("x", cell.x), ("y", cell.y)];
            let fields = numbers.map(|(name, number)| (name, f64::from(number).into()));
            Action::Custom(Custom::new(
                "plant",
                fields.into_iter().chain([("space", space.into())]),
            ))
        })
    }

    /// For a command that has just been made and sent.
    pub fn note_command(&mut self, who: Who, number: u64, action: &Action) {
        if matches!(action, Action::Custom(request) if request.name == "plant") {
            self.unanswered.insert((who.host(), number), self.last_serial);
        }
    }

    /// `mirror` has the view as it is after `body`.
    pub fn hear(&mut self, who: Who, mirror: &Mirror, body: &server_message::Body) {
        match body {
            server_message::Body::Enter(enter) => {
                let serial = mirror.entity(enter.entity).and_then(|it| it.scripted("serial"));
                if let Some(serial) = serial.and_then(|it| it.as_number()) {
                    self.identify(serial as u64, enter.entity);
                }
            }
            server_message::Body::Result(result) => {
                let serial = self.unanswered.remove(&(who.host(), result.number));
                if let Some(planting) = serial.and_then(|it| self.planted.get_mut(&it)) {
                    planting.is_confirmed = result.code() == ResultCode::Ok;
                }
            }
            _ => {}
        }
    }

    /// For a hand-off that has committed. Gives how many of its members are to stay.
    pub fn follow(&mut self, pass: &PassSpawnGroup) -> u64 {
        let (next, mut count) = (Some((pass.epoch + 1, pass.target)), 0);
        let members = pass.spawn_group.iter().flat_map(|group| &group.members);
        let members = BTreeSet::from_iter(members.map(|member| member.entity));
        for (serial, planting) in &mut self.planted {
            let is_member = self.entities.get(serial).is_some_and(|it| members.contains(it));
            if is_member && planting.holder < next {
                planting.holder = next;
                count += 1;
            }
        }
        count
    }

    pub fn note_roster(&mut self, node: u64, newest_node: u64) {
        if let (known, None) = self.drains.entry(node).or_insert((node, None)) {
            *known = newest_node.max(*known);
        }
    }

    pub fn note_draining(&mut self, node: u64, now_ms: u64) {
        self.drains.entry(node).or_insert((node, None)).1.get_or_insert(now_ms);
    }

    fn identify(&mut self, serial: u64, entity: u64) {
        let first = *self.entities.entry(serial).or_insert(entity);
        assert_eq!(first, entity, "spawn {serial} is two entities");
    }
}

impl Simulation {
    pub(super) fn watch_spawns(&mut self) {
        for (&node, core) in &self.cluster.zones {
            for (body, epoch) in core.owned() {
                let Some(serial) = public_number(body, "serial") else { continue };
                self.spawns.identify(serial, body.id);
                if let Some(planting) = self.spawns.planted.get_mut(&serial) {
                    planting.holder = planting.holder.max(Some((epoch, node)));
                }
            }
        }
    }

    /// For a node that has ended by itself.
    pub(super) fn judge_exit(&mut self, node: u64) {
        let Some(&(known, Some(since_ms))) = self.spawns.drains.get(&node) else { return };
        let roster = &self.store.roster;
        let is_heir = |it: &u64| *it != node && *it <= known && !roster.draining.contains(it);
        if roster.living.contains(&node)
            && roster.living.iter().any(is_heir)
            && self.cluster.now_ms < since_ms + DRAIN_MS_MAX
        {
            self.spawns.drained.insert(node);
        }
    }

    /// Among faults, few drains have the time to pass on all they have. This one does.
    pub(super) fn drain_in_peace(&mut self) {
        let nodes = Vec::from_iter(self.cluster.zones.keys().copied());
        let Some(&node) = self.rng.choice(&nodes).filter(|_| nodes.len() > 1) else { return };
        self.note(format_args!("Zone({node}) is told to stop"));
        self.cluster.stop_node(node);
        let before = self.tally.passed_spawns;
        self.wait_until("the node has drained", |it| !it.cluster.zones.contains_key(&node));
        self.tally.drained_spawns = self.tally.passed_spawns - before;
    }

    pub(super) fn check_spawns(&mut self) {
        let is_sound =
            |node| self.cluster.zones.contains_key(&node) || self.spawns.drained.contains(&node);
        // A spawn that no node has made yet may have been waiting on any of them.
        let are_all_sound = (1..=self.store.roster.newest_node).all(is_sound);
        let due = self.spawns.planted.iter().filter(|(_, planting)| match planting.holder {
            Some((_, node)) => is_sound(node),
            None => planting.is_confirmed && are_all_sound,
        });
        let due = Vec::from_iter(due.map(|(&serial, it)| (serial, format!("{it:?}"))));
        self.tally.kept_spawns = due.len() as u64;
        for (serial, planting) in due {
            self.wait_until(&format!("spawn {serial} is there: {planting}"), |it| {
                let entity = it.spawns.entities.get(&serial);
                entity.is_some_and(|&entity| it.cluster.owners_of(entity).len() == 1)
            });
        }
    }
}

/// A script's public property.
pub fn public_number(body: &Body, name: &str) -> Option<u64> {
    let Value::Table(table) = body.properties.get(PropertyKey::Scripted)? else { return None };
    Some(table.fields.get(name)?.as_number()? as u64)
}
