//! Answers one query at a time, by the cheapest means that is exact.

use super::{
    Route, Terrain,
    a_star::{self, Moves},
    any_angle,
    budget::{Budget, OverBudget},
    direct,
    eight_way::EightWay,
    four_way::{self, FourWay},
    frontier::Frontier,
    tables,
};
use crate::{Cell, Grid, Movement};

/// Linking a cell to the tables is slow on wide open ground. So a search for a goal this near first
/// tries without them, on a small budget.
const NEAR_CELLS: u32 = 32;
const NEAR_BUDGET: u32 = 1000;

/// Scratch memory for searches on any terrain. Once it has grown, a search allocates only its
/// route, unless it floods a map that has no tables. No answer depends on the searches before it.
#[derive(Debug, Default)]
pub struct Search {
    movement: Movement,
    frontier: Frontier,
    queue: tables::Queue,
    corners: Vec<Cell>,
}

impl Search {
    pub fn new(movement: Movement) -> Self {
        Self { movement, ..Self::default() }
    }

    /// A shortest route to `goal`, or to [the nearest reachable cell](Terrain::nearest_in_region).
    /// An any-angle route is no longer than the shortest eight-way one.
    /// `None` only if `start` is not walkable.
    pub fn route(&mut self, terrain: &Terrain, start: Cell, goal: Cell) -> Option<Route> {
        Budget::unlimited(|budget| self.find(terrain, start, goal, budget))
    }

    /// The same answer as [`Self::route`], if it takes at most `budget` units of work. A unit is
    /// a few nanoseconds; see [`TICK_BUDGET`](super::TICK_BUDGET).
    pub fn route_within(
        &mut self,
        terrain: &Terrain,
        start: Cell,
        goal: Cell,
        budget: u32,
    ) -> Result<Option<Route>, OverBudget> {
        self.find(terrain, start, goal, &mut Budget::new(budget))
    }

    fn find(
        &mut self,
        terrain: &Terrain,
        start: Cell,
        goal: Cell,
        budget: &mut Budget,
    ) -> Result<Option<Route>, OverBudget> {
        let grid = terrain.grid();
        if !grid.is_walkable(start) {
            return Ok(None);
        }
        // The direct routes are tried first, since on a large map the regions are seldom in the
        // processor's cache.
        if grid.is_walkable(goal)
            && let Some(corners) = self.direct(grid, [start, goal], budget)?
        {
            return Ok(Some(Route { corners, reached: true }));
        }
        let region = terrain.region(start).expect("the start is walkable");
        if terrain.region(goal) == Some(region) {
            let corners = self.indirect(terrain, [start, goal], budget)?;
            return Ok(Some(Route { corners, reached: true }));
        }
        let ends = [start, terrain.regions.nearest(goal, region, budget)?];
        let direct = self.direct(grid, ends, budget)?;
        let corners = direct.map_or_else(|| self.indirect(terrain, ends, budget), Ok)?;
        Ok(Some(Route { corners, reached: false }))
    }

    /// A route with at most one turn, if there is one.
    fn direct(
        &self,
        grid: &Grid,
        [start, end]: [Cell; 2],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Cell>>, OverBudget> {
        let bend = match self.movement {
            Movement::AnyAngle if any_angle::joins(grid, start, end, budget)? => Some(end),
            Movement::FourWay => direct::clear_bend(grid, start, end, FourWay::bend, budget)?,
            _ => direct::clear_bend(grid, start, end, EightWay::bend, budget)?,
        };
        Ok(bend.map(|bend| {
            let mut corners = vec![start, bend, end];
            corners.dedup();
            corners
        }))
    }

    /// Between two cells of one region, which no direct route joins.
    fn indirect(
        &mut self,
        terrain: &Terrain,
        ends: [Cell; 2],
        budget: &mut Budget,
    ) -> Result<Vec<Cell>, OverBudget> {
        self.corners.clear();
        if self.movement == Movement::FourWay {
            a_star::find::<FourWay>(terrain, ends, &mut self.frontier, &mut self.corners, budget)?;
        } else if !self.find_by_tables(terrain, ends, budget)? {
            a_star::find::<EightWay>(terrain, ends, &mut self.frontier, &mut self.corners, budget)?;
        }
        match self.movement {
            Movement::FourWay => four_way::flatten_stairs(terrain.grid(), &self.corners, budget),
            Movement::EightWay => Ok(self.corners.clone()),
            Movement::AnyAngle => any_angle::pull_tight(terrain.grid(), &self.corners, budget),
        }
    }

    /// Leaves `corners` empty if it gives false.
    fn find_by_tables(
        &mut self,
        terrain: &Terrain,
        ends @ [start, end]: [Cell; 2],
        budget: &mut Budget,
    ) -> Result<bool, OverBudget> {
        let Some(tables) = terrain.layout.tables.get() else { return Ok(false) };
        let Self { frontier, queue, corners, .. } = self;
        let trial = &mut Budget::new(NEAR_BUDGET);
        Ok(start.reach(end) <= NEAR_CELLS
            && a_star::find::<EightWay>(terrain, ends, frontier, corners, trial).is_ok()
            || tables.find(terrain, ends, queue, corners, budget)?)
    }
}
