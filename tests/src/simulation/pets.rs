//! A player's hound is always with the player, until the player leaves the world or its node
//! crashes. Nothing kills a hound, and a summons puts one in the place of another.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use tessera_rules::boundary::Body;
use tessera_world::SpaceId;
use tessera_zone_node::core::ZoneCore;

use super::{ACTORS, Simulation, Tally};

/// How near a hound with no fight comes to an owner at rest.
const HEEL_CELLS: u32 = 2;

#[derive(Default)]
pub struct Pets {
    /// By character: those that have had a hound since they logged in, and where they were last seen.
    keepers: BTreeMap<u64, SpaceId>,
    /// By character.
    newest_epochs: BTreeMap<u64, u64>,
    /// Each character's epochs that began with a hand-off. Any other began with a log-in.
    handed_off: BTreeSet<(u64, u64)>,
}

impl Pets {
    pub fn note_hand_off(&mut self, character: u64, new_epoch: u64) {
        self.handed_off.insert((character, new_epoch));
    }

    fn watch(&mut self, owner: &Body, epoch: u64, hound: Option<&Body>, tally: &mut Tally) {
        let character = owner.character().expect("it is a player");
        let newest = self.newest_epochs.entry(character).or_default();
        // The source of a hand-off keeps its copy until it hears of the commit.
        if epoch < *newest {
            return;
        }
        let since = mem::replace(newest, epoch);
        let has_stayed = (since + 1..=epoch).all(|it| self.handed_off.contains(&(character, it)));
        let before = self.keepers.remove(&character).filter(|_| has_stayed);
        if let Some(space) = before {
            assert!(hound.is_some(), "a pet was lost by {owner:?}");
            tally.pet_hand_offs += u64::from(since != epoch);
            tally.pet_journeys += u64::from(space != owner.space);
        }
        assert!(hound.is_none_or(|it| it.space == owner.space), "{hound:?} is not with {owner:?}");
        self.keepers.extend(hound.map(|_| (character, owner.space)));
    }
}

impl Simulation {
    pub(super) fn watch_pets(&mut self) {
        let living =
            self.cluster.zones.iter().filter(|(node, _)| self.store.roster.living.contains(node));
        for (node, core) in living {
            let mut hounds = hounds(core);
            for (owner, epoch) in core.owned().filter(|(it, _)| it.character().is_some()) {
                let own = hounds.iter().position(|hound| hound.owner() == Some(owner.id));
                let hound = own.map(|index| hounds.swap_remove(index));
                match owner.character().filter(|&it| core.is_leaving(it)) {
                    Some(character) => _ = self.pets.keepers.remove(&character),
                    None => self.pets.watch(owner, epoch, hound, &mut self.tally),
                }
            }
            assert!(hounds.is_empty(), "node {node} has a second pet, or a stray: {hounds:?}");
        }
    }

    pub(super) fn await_pets(&mut self) {
        for index in 0..ACTORS {
            let character = self.actors[index].character;
            self.wait_until(&format!("the pet of character {character} is near it"), |it| {
                let (bodies, now_ms) = (it.cluster.bodies(), it.cluster.now_ms);
                let hounds = it.cluster.zones.values().flat_map(hounds);
                hounds.filter(|hound| hound.acts_for() == Some(character)).all(|hound| {
                    let owner = bodies[&hound.owner().expect("it is a pet")];
                    let reach = hound.cell_at(now_ms).reach(owner.cell_at(now_ms));
                    reach <= HEEL_CELLS || hound.target().is_some()
                })
            });
        }
        self.tally.kept_pets = self.pets.keepers.len() as u64;
    }
}

fn hounds(core: &ZoneCore) -> Vec<&Body> {
    let kind = core.world().archetype_id("hound");
    core.owned().map(|(body, _)| body).filter(|body| Some(body.archetype) == kind).collect()
}
