//! A roster, laid out for look-up.

use std::{collections::BTreeMap, mem};

use tessera_proto::{
    cluster::{Instance, Roster},
    stored::{CharacterState, Visit},
};
use tessera_world::{Point, SpaceId, World};

/// Which node holds each zone, and which nodes are dead. The default knows of none.
#[derive(Default)]
pub struct Placement {
    version: u64,
    living: Vec<u64>,
    newest_node: u64,
    draining: Vec<u64>,
    /// By space and zone. Copies are not among them.
    holders: Vec<Vec<Option<u64>>>,
    /// By copy.
    instances: BTreeMap<SpaceId, Instance>,
}

impl Placement {
    pub fn new(roster: &Roster, world: &World) -> Self {
        let mut holders = Vec::from_iter(
            world.declared_spaces().iter().map(|it| vec![None; it.placed_zones() as usize]),
        );
        for holding in &roster.placement {
            for zone in &holding.zones {
                let space = world.space_id(&zone.space);
                if let Some(holder) = space
                    .and_then(|space| holders.get_mut(space.index())?.get_mut(zone.index as usize))
                {
                    *holder = Some(holding.node);
                }
            }
        }
        Self {
            instances: by_copy(roster, world),
            version: roster.version,
            living: roster.living.clone(),
            newest_node: roster.newest_node,
            draining: roster.draining.clone(),
            holders,
        }
    }

    /// For a roster that differs only in its instances.
    pub fn adopt_instances(&mut self, roster: &Roster, world: &World) {
        (self.version, self.instances) = (roster.version, by_copy(roster, world));
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn holder(&self, space: SpaceId, zone: u32) -> Option<u64> {
        match self.holders.get(space.index()) {
            Some(zones) => *zones.get(zone as usize)?,
            None => self.instances.get(&space).map(|instance| instance.node),
        }
    }

    /// The id of the instance that is open in this copy, or 0.
    pub fn instance_in(&self, space: SpaceId) -> u64 {
        self.instances.get(&space).map_or(0, |instance| instance.id)
    }

    /// Each with its copy.
    pub fn instances(&self) -> impl Iterator<Item = (SpaceId, &Instance)> {
        self.instances.iter().map(|(&space, instance)| (space, instance))
    }

    /// Whether the instance has closed, or the character has lost its place there. A visit that is
    /// newer than this roster is not known to be over.
    pub fn is_over(&self, space: SpaceId, character: u64, visit: &Visit) -> bool {
        let has_place = |it: &Instance| it.id == visit.instance && it.visitors.contains(&character);
        visit.instance.max(visit.roster_version) <= self.version
            && !self.instances.get(&space).is_some_and(has_place)
    }

    /// Where a character was saved or, if that was on a visit that is over, its entrance.
    /// None if the world no longer has the place.
    pub fn resting_place(
        &self,
        world: &World,
        character: u64,
        state: &CharacterState,
    ) -> Option<(SpaceId, Point)> {
        let space = world.space_id(&state.space);
        match &state.visit {
            None => Some((space.filter(|&it| world[it].is_shared())?, state.position?.into())),
            Some(visit) if space.is_none_or(|it| self.is_over(it, character, visit)) => {
                entrance(visit, world)
            }
            Some(_) => Some((space?, state.position?.into())),
        }
    }

    /// One per zone of the world's shared spaces.
    pub fn holders(&self) -> impl Iterator<Item = Option<u64>> {
        self.holders.iter().flatten().copied()
    }

    /// The living nodes that are not draining, oldest first.
    pub fn staying(&self) -> impl Iterator<Item = u64> {
        self.living.iter().copied().filter(|&node| !self.is_draining(node))
    }

    pub fn is_draining(&self, node: u64) -> bool {
        self.draining.contains(&node)
    }

    pub fn is_dead(&self, node: u64) -> bool {
        node <= self.newest_node && !self.living.contains(&node)
    }
}

fn by_copy(roster: &Roster, world: &World) -> BTreeMap<SpaceId, Instance> {
    let copy = |it: &Instance| Some((world.space_id(&it.space)?, it.clone()));
    roster.instances.iter().filter_map(copy).collect()
}

/// Replaces `roster` with `newer`. The database leaves an unchanged placement out of `newer`, and
/// then the old one is kept.
pub fn update_roster(roster: &mut Roster, mut newer: Roster) {
    if newer.placement_version <= roster.version {
        newer.placement = mem::take(&mut roster.placement);
    }
    *roster = newer;
}

/// Where the visitor entered its instance from. None if the world no longer has that space.
pub fn entrance(visit: &Visit, world: &World) -> Option<(SpaceId, Point)> {
    let space = world.space_id(&visit.entrance_space).filter(|&it| world[it].is_shared())?;
    Some((space, visit.entrance?.into()))
}
