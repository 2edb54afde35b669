//! Answers one query at a time, by the cheapest means that is exact.

use super::{
    Route, Terrain,
    budget::{Budget, OverBudget},
    direct,
    frontier::Frontier,
    jump_points,
};
use crate::Cell;

/// Scratch memory for searches on any terrain. It grows with the nodes touched, not with the map,
/// and no answer depends on the searches before it.
#[derive(Debug, Default)]
pub struct Search {
    frontier: Frontier,
}

impl Search {
    /// A shortest route to `goal`, or to [the nearest reachable cell](Terrain::nearest_in_region).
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
        let Some(region) = terrain.region(start) else { return Ok(None) };
        let reached = terrain.region(goal) == Some(region);
        let end = if reached { goal } else { terrain.regions.nearest(goal, region, budget)? };
        if let Some(corners) = direct::corners(terrain.grid(), start, end, budget)? {
            return Ok(Some(Route { corners, reached }));
        }
        let corners = jump_points::corners(terrain, start, end, &mut self.frontier, budget);
        self.frontier.clear();
        Ok(Some(Route { corners: corners?, reached }))
    }
}
