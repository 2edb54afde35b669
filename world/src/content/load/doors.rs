//! Reads doors, and makes room for them in their maps.

use std::collections::{BTreeMap, BTreeSet};

use super::placed::Places;
use crate::{
    DOOR_SIDE_CELLS_MAX, DOORS_PER_SPACE_MAX, Door, Grid,
    content::{DOORS_FILE, table::BRIEFEST, value::Value},
    map::Role,
};

/// The doors of one space.
#[derive(Clone, Default)]
pub struct Doors {
    by_key: BTreeMap<String, Door>,
    /// The row and the column of each.
    cells: BTreeSet<(i32, i32)>,
}

/// The doors of each space.
pub fn read(places: &Places) -> Vec<Doors> {
    let mut all = vec![Doors::default(); places.sites.len()];
    places.each(DOORS_FILE, Role::Door, |table, place| {
        let closes_after_ms = table.time("closes_after_seconds", 0.0, BRIEFEST);
        let open = table.optional("open", Value::flag).unwrap_or(false);
        let by_hand = table.optional("by_hand", Value::flag).unwrap_or(true);
        let closes_after_ms = (closes_after_ms > 0).then_some(closes_after_ms);
        let (site, area) = (place.site.clone()?, place.required_area(table)?);
        let bounds = area.bounds();
        let door = Door { key: table.key(), area, open, by_hand, closes_after_ms };
        let Doors { by_key, cells } = &mut all[site.id.index()];
        let fault = if bounds.width.max(bounds.height) > DOOR_SIDE_CELLS_MAX {
            format!("a door is at most {DOOR_SIDE_CELLS_MAX} cells on a side")
        } else if bounds.intersection(site.whole) != Some(bounds) {
            format!("the door runs off the map of {:?}{}", site.key, site.span())
        } else if !door.area.cells().all(|cell| cells.insert((cell.y, cell.x))) {
            "the door shares a cell with another".into()
        } else if by_key.len() == DOORS_PER_SPACE_MAX {
            format!("a space has at most {DOORS_PER_SPACE_MAX} doors")
        } else if by_key.insert(table.key(), door).is_some() {
            format!("{:?} is already the key of a door of {:?}", table.key(), site.key)
        } else {
            return Ok(());
        };
        Err(table.refuse("area", fault))
    });
    all
}

impl Doors {
    /// The grid with their cells walkable, and the doors in the order of their keys.
    pub fn fit(self, mut grid: Grid) -> (Grid, Vec<Door>) {
        if !self.cells.is_empty() {
            let mut cells = self.cells.into_iter().peekable();
            grid = Grid::from_fn(grid.width(), grid.height(), |cell| {
                cells.next_if_eq(&(cell.y, cell.x)).is_some() || grid.is_walkable(cell)
            });
        }
        (grid, self.by_key.into_values().collect())
    }
}
