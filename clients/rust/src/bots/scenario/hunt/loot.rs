//! Picking up what lies near.

use fastrand::Rng;
use tessera_proto::client::{PickUp, ResultCode, command::Action};

use super::{Job, Sight, Step, bag, pursuit::Pursuit};
use crate::Entity;

/// How far a bot walks for an item that anyone may take. From farther off, another would get there
/// first.
const DETOUR_CELLS_MAX: u32 = 8;

#[derive(Default)]
pub struct Loot {
    item: Pursuit,
}

impl Job for Loot {
    fn step(&mut self, sight: &Sight<'_>, _: &mut Rng) -> Option<Step> {
        let item = self.item.follow(sight, |entity| is_worth_fetching(sight, entity))?;
        let (there, range_cells) =
            (sight.cell_of(item), sight.content.manifest().pick_up_range_cells);
        Some(match sight.here.reach(there) <= range_cells && sight.has_line_to(there) {
            true => Step::Send(Action::PickUp(PickUp { entity: item.id })),
            false => Step::Approach(there),
        })
    }

    fn handle_refusal(&mut self, code: ResultCode, sight: &Sight<'_>) {
        if !matches!(code, ResultCode::OutOfRange | ResultCode::NoLineOfSight) {
            self.item.give_up(sight);
        }
    }
}

fn is_worth_fetching(sight: &Sight<'_>, entity: &Entity) -> bool {
    let archetype = sight.content.archetype(&entity.archetype);
    let Some(item_key) = archetype.map(|it| &it.item).filter(|key| !key.is_empty()) else {
        return false;
    };
    let is_to_be_had = match entity.reserved_for(sight.time_ms) {
        None => sight.cells_to(entity) <= DETOUR_CELLS_MAX,
        owner => owner == sight.me.character(),
    };
    is_to_be_had && bag::has_room_for(sight, item_key, entity)
}
