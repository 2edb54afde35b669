//! Finds what nobody can walk to from the start, by any portals and with every door open.

use std::collections::BTreeSet;

use crate::{
    Area, Cell, FileError, Patch, Space, SpaceId, World, content::table::Table, path::Region,
};

/// Somewhere that players are meant to get to.
pub struct Goal {
    patch: Patch,
    purpose: Purpose,
    warning: FileError,
}

pub enum Purpose {
    Fight,
    /// A player need only come near it, as to an NPC behind a counter.
    Talk(Cell),
    Travel(SpaceId, Cell),
}

impl Goal {
    pub fn new(table: &Table, kind: &str, patch: Patch, purpose: Purpose) -> Self {
        let message = format!("nobody can reach the {kind} {:?} from the start", table.key());
        Self { patch, purpose, warning: table.itself.error(message) }
    }

    fn regions(&self, world: &World) -> BTreeSet<(SpaceId, Region)> {
        let (id, range_cells) = (self.patch.space, world.tuning.interact_range_cells);
        let patch = match self.purpose {
            Purpose::Talk(cell) => {
                Patch::new(id, &world[id], Some(Area::around(cell, range_cells).into()))
            }
            _ => None,
        };
        regions(world, patch.as_ref().unwrap_or(&self.patch))
    }
}

/// Tells each space where players come into it.
pub fn mark_entrances(spaces: &mut [Space], start: &Patch) {
    for portal in Vec::from_iter(spaces.iter().flat_map(|space| &space.portals).cloned()) {
        let space = &mut spaces[portal.to_space.index()];
        space.entered_regions.extend(space.terrain.region(portal.to));
    }
    let space = &mut spaces[start.space.index()];
    space.entered_regions.extend(start.regions(space));
}

pub fn warnings(world: &World, goals: Vec<Goal>) -> Vec<FileError> {
    let mut reached = regions(world, &world.start);
    let mut left = Vec::from_iter(goals.into_iter().map(|goal| (goal.regions(world), goal)));
    loop {
        let known = reached.len();
        left.retain(|(regions, goal)| {
            let is_reached = !regions.is_disjoint(&reached);
            if let (true, Purpose::Travel(space, cell)) = (is_reached, &goal.purpose) {
                reached.extend(world[*space].terrain.region(*cell).map(|region| (*space, region)));
            }
            !is_reached
        });
        if reached.len() == known {
            return left.into_iter().map(|(_, goal)| goal.warning).collect();
        }
    }
}

fn regions(world: &World, patch: &Patch) -> BTreeSet<(SpaceId, Region)> {
    patch.regions(&world[patch.space]).into_iter().map(|region| (patch.space, region)).collect()
}
