//! Doors that are worked by hand.

use tessera_proto::client::{ResultCode, UseDoor};
use tessera_world::{Ability, Area, Cell, Footprint, Point, SUBCELLS_PER_CELL, cells_touched};

use super::Player;
use crate::boundary::{Action, DoorId, Turn};

const REACH_CELLS: u16 = 2;

impl Player {
    pub(super) fn use_door(&self, turn: &Turn, command: &UseDoor) -> Result<Action, ResultCode> {
        self.check_able(turn, Ability::Use)?;
        let door =
            DoorId::find(turn.world, turn.me.space, &command.door).ok_or(ResultCode::NoTarget)?;
        let (data, here) = (door.data(turn.world), turn.cell());
        if !data.by_hand {
            Err(ResultCode::NotUsable)
        } else if here.reach(data.area.nearest_to(here)) > REACH_CELLS.into() {
            Err(ResultCode::OutOfRange)
        } else if !sees_door(turn, here, &data.area) {
            Err(ResultCode::NoLineOfSight)
        } else if turn.view.is_moving(door) {
            Err(ResultCode::TooEarly)
        } else {
            Ok(Action::MoveDoor { door, open: command.open })
        }
    }
}

/// Whether the player sees an edge of any door cell within reach. Testing the cells' centres would
/// fail for a player who stands against the wall beside the door, since the wall hides them.
fn sees_door(turn: &Turn, here: Cell, door: &Footprint) -> bool {
    const HALF: i32 = SUBCELLS_PER_CELL / 2 - 1;
    let grid = turn.view.grid(turn.me.space);
    let near = Area::around(here, REACH_CELLS).cells().filter(|&cell| door.contains(cell));
    let mut faces = near.map(Cell::centre).flat_map(|Point { x, y }| {
        [(x - HALF, y), (x + HALF, y), (x, y - HALF), (x, y + HALF)].map(|(x, y)| Point::new(x, y))
    });
    faces.any(|face| {
        let mut is_clear = true;
        cells_touched(here.centre(), face, |it| {
            is_clear &= grid.is_walkable(it) || door.contains(it)
        });
        is_clear
    })
}
