//! Answers one query at a time, by the cheapest means that is exact.

use super::{
    Route, Terrain, any_angle,
    budget::{Budget, OverBudget},
    direct, four_way,
    frontier::Frontier,
    jump_points, octile,
};
use crate::{Cell, Movement};

/// Scratch memory for searches on any terrain. It grows with the nodes touched, not with the map,
/// and no answer depends on the searches before it.
#[derive(Debug, Default)]
pub struct Search {
    movement: Movement,
    frontier: Frontier,
}

impl Search {
    pub fn new(movement: Movement) -> Self {
        Self { movement, frontier: Frontier::default() }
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
        let Some(region) = terrain.region(start) else { return Ok(None) };
        let reached = terrain.region(goal) == Some(region);
        let end = if reached { goal } else { terrain.regions.nearest(goal, region, budget)? };
        let corners = self.corners(terrain, start, end, budget);
        self.frontier.clear();
        Ok(Some(Route { corners: corners?, reached }))
    }

    fn corners(
        &mut self,
        terrain: &Terrain,
        start: Cell,
        end: Cell,
        budget: &mut Budget,
    ) -> Result<Vec<Cell>, OverBudget> {
        let (grid, frontier) = (terrain.grid(), &mut self.frontier);
        let mut eight_way = |budget: &mut Budget| {
            let direct = direct::corners(grid, start, end, octile::bend, budget)?;
            direct.map_or_else(|| jump_points::corners(terrain, start, end, frontier, budget), Ok)
        };
        match self.movement {
            Movement::FourWay => four_way::corners(terrain, start, end, frontier, budget),
            Movement::EightWay => eight_way(budget),
            Movement::AnyAngle if start != end && any_angle::joins(grid, start, end, budget)? => {
                Ok(vec![start, end])
            }
            Movement::AnyAngle => any_angle::pull_tight(grid, &eight_way(budget)?, budget),
        }
    }
}
