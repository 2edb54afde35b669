//! An operator's teleport moves its character once. Only a later teleport may take its place, and
//! only the end of the node that obeyed it may make another obey it again.

use std::collections::BTreeMap;

use tessera_proto::cluster::Destination;
use tessera_rules::boundary::Body;
use tessera_world::{Cell, SUBCELLS_PER_CELL};

use super::Simulation;
use crate::Host;

/// Where the operator sends players: far from one another, and from where the script does.
pub const SPOTS: [Cell; 3] = [Cell::new(4, 9), Cell::new(13, 6), Cell::new(27, 6)];
/// A body or a door moves a player aside by no more than this.
const ASIDE_SUBCELLS: u32 = 3 * SUBCELLS_PER_CELL as u32;

/// By character.
#[derive(Default)]
pub struct Teleports(BTreeMap<u64, Traveller>);

#[derive(Default)]
struct Traveller {
    /// In the order in which they were stored.
    teleports: Vec<Teleport>,
    /// It has been at the last one's spot since that was stored.
    has_arrived: bool,
    /// The body as it was last seen, with its node and epoch.
    seen: Option<(Body, u64, u64)>,
}

#[derive(Debug)]
struct Teleport {
    action: u64,
    spot: Cell,
    obeyed_on: Option<u64>,
}

impl Teleports {
    pub fn expect(&mut self, character: u64, action: u64, to: &Destination) {
        let traveller = self.0.entry(character).or_default();
        let spot = to.cell.expect("a teleport has a cell").into();
        traveller.teleports.push(Teleport { action, spot, obeyed_on: None });
        traveller.has_arrived = false;
    }
}

impl Simulation {
    /// To be called after each event on a process, since a player may move on within the tick.
    pub(super) fn watch_teleports(&mut self, host: Host) {
        let Host::Zone(node) = host else { return };
        let Some(core) = self.cluster.zones.get(&node).filter(|_| !self.teleports.0.is_empty())
        else {
            return;
        };
        let is_alive = |node: u64| self.store.roster.living.contains(&node);
        for (body, epoch) in core.owned() {
            let Some(traveller) = body.character().and_then(|it| self.teleports.0.get_mut(&it))
            else {
                continue;
            };
            let is_at = |spot: Cell| {
                body.space == core.world().start.space
                    && body.motion.start.reach(spot.centre()) <= ASIDE_SUBCELLS
            };
            traveller.has_arrived |= traveller.teleports.last().is_some_and(|it| is_at(it.spot));
            if !is_alive(node) || traveller.seen.as_ref().is_some_and(|seen| seen.2 > epoch) {
                continue;
            }
            let before = traveller.seen.replace((body.clone(), node, epoch));
            let has_jumped =
                before.is_some_and(|(before, on, _)| is_alive(on) && is_far_jump(&before, body));
            if has_jumped && SPOTS.into_iter().any(is_at) {
                let mut due = traveller.teleports.iter_mut().filter(|it| is_at(it.spot));
                let Some(teleport) = due.find(|it| !it.obeyed_on.is_some_and(is_alive)) else {
                    panic!("teleported once too often: {body:?}, by {:?}", traveller.teleports);
                };
                teleport.obeyed_on = Some(node);
                self.tally.teleports += 1;
            }
        }
    }

    /// Each character has been where it was last sent, and is saved as having obeyed.
    pub(super) fn teleports_have_landed(&mut self) -> bool {
        let last = self.teleports.0.iter().map(|(&character, traveller)| {
            (character, traveller.has_arrived, traveller.teleports.last().map(|it| it.action))
        });
        Vec::from_iter(last).into_iter().all(|(character, has_arrived, action)| {
            has_arrived && self.locate(character).state.map(|it| it.last_summons) == action
        })
    }
}

fn is_far_jump(before: &Body, after: &Body) -> bool {
    let from = before.motion.position_at(after.motion.start_ms);
    (before.id, before.space) == (after.id, after.space)
        && before.motion.jumps != after.motion.jumps
        && from.reach(after.motion.start) > ASIDE_SUBCELLS
}
