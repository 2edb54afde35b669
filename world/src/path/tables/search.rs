//! Jump point search over the tables.

use super::{
    Length, Tables,
    corners::Corner,
    distance,
    jumps::{Arrival, Site},
    landmarks::GoalDistances,
    queue::{Queue, Way},
};
use crate::{
    Cell, Grid,
    path::{
        Terrain,
        budget::{Budget, OverBudget, Work},
        octile::{self, Direction},
        route::extend_corners,
    },
};

struct Goal {
    cell: Cell,
    distances: GoalDistances,
    /// The walkable cells next to it in a line, in each of [`Direction::STRAIGHTS`].
    clear_steps: [i32; 4],
}

impl Tables {
    /// Puts in `corners` a shortest path between two cells of one region, which no direct route
    /// joins. False if that path is too long for the tables.
    pub fn find(
        &self,
        terrain: &Terrain,
        [start, goal]: [Cell; 2],
        queue: &mut Queue,
        corners: &mut Vec<Cell>,
        budget: &mut Budget,
    ) -> Result<bool, OverBudget> {
        let goal = self.survey(terrain, goal);
        queue.reset(self.corners.count());
        let mut set_out = |cell, ahead| {
            let arrival = Arrival::new(&self.sight, &self.corners, cell, ahead);
            let way = Way { arrival, length: distance(start, cell), parent: None };
            queue.offer(way, || self.bound(arrival.corner(), cell, &goal));
        };
        match self.sight.is_hub(start) {
            true => set_out(start, Direction::STRAIGHTS[0]),
            false => self.sight.look_around(start, &mut set_out),
        }
        let Some(last) = self.run(terrain.grid(), &goal, queue, budget)? else { return Ok(false) };

        corners.push(goal.cell);
        for cell in queue.trail(last).map(|corner| self.jumps.site(corner).cell()).chain([start]) {
            extend_corners(corners, octile::bend(cell, corners[corners.len() - 1]));
            extend_corners(corners, cell);
        }
        corners.reverse();
        Ok(true)
    }

    fn survey(&self, terrain: &Terrain, goal: Cell) -> Goal {
        let mut distances = GoalDistances::UNKNOWN;
        let mut measure_via = |cell, _| {
            let corner = self.corners.at(cell).expect("jump points and hubs are corners");
            self.landmarks.measure_via(&mut distances, corner, distance(goal, cell));
        };
        match self.corners.at(goal) {
            Some(_) => measure_via(goal, Direction::STRAIGHTS[0]),
            None => self.sight.look_around(goal, &mut measure_via),
        }
        let clear_steps = Direction::STRAIGHTS.map(|ahead| {
            let mut end = goal;
            while terrain.grid().is_walkable(end) {
                end = ahead.advance(end, terrain.stops.steps_to_next(end, ahead));
            }
            goal.reach(end) as i32 - 1
        });
        Goal { cell: goal, distances, clear_steps }
    }

    /// The last corner of a shortest path. The bound of a corner that leads directly to the goal
    /// is exact, so the first of those to come up ends the search.
    fn run(
        &self,
        grid: &Grid,
        goal: &Goal,
        queue: &mut Queue,
        budget: &mut Budget,
    ) -> Result<Option<Corner>, OverBudget> {
        while let Some(from) = queue.pop() {
            let (parent, successors) = (from.arrival.corner(), self.jumps.successors(from.arrival));
            let site = self.jumps.site(parent);
            if goal.is_in_reach_of(site, grid) {
                return Ok(Some(parent));
            }
            budget.spend(Work::Nodes(1 + successors.len() as u32))?;
            for &arrival in successors {
                let (here, there) = (site.cell(), self.jumps.site(arrival.corner()).cell());
                if site.is_hub && here.reach(there) == 1 && !grid.can_step(here, there) {
                    continue;
                }
                let length = from.length + distance(here, there);
                let way = Way { arrival, length, parent: Some(parent) };
                queue.offer(way, || self.bound(arrival.corner(), there, goal));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn bound(&self, corner: Corner, cell: Cell, goal: &Goal) -> Length {
        self.landmarks.bound(corner, &goal.distances).max(distance(cell, goal.cell))
    }
}

impl Goal {
    /// Whether one gets here from `site` by going diagonally and then straight.
    #[inline]
    fn is_in_reach_of(&self, site: &Site, grid: &Grid) -> bool {
        let from = site.cell();
        let (bend, diagonal) = (octile::bend(from, self.cell), Direction::between(from, self.cell));
        let (dx, dy) = (bend.x - self.cell.x, bend.y - self.cell.y);
        let [east, south, west, north] = self.clear_steps;
        (-west..=east).contains(&dx)
            && (-north..=south).contains(&dy)
            && (bend == from
                || from.reach(bend) <= site.diagonal_steps[diagonal.quadrant()].into()
                    && grid.can_step(from, diagonal.advance(from, 1)))
    }
}
