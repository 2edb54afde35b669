//! Connected regions, kept as runs of walkable cells so that open ground takes little memory.

use std::{cmp::Reverse, ops::Range};

use super::budget::{Budget, OverBudget, Work};
use crate::{Cell, Grid};

/// The cells of one terrain that can all be reached from one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Region(u32);

/// The walkable cells `first_x..=last_x` of row `y`, with none on either side.
#[derive(Clone, Copy)]
struct Run {
    region: Region,
    y: u16,
    first_x: u16,
    last_x: u16,
}

pub(super) struct Regions {
    /// In reading order.
    runs: Vec<Run>,
    /// Where each row is in `runs`.
    rows: Vec<Range<usize>>,
    /// The same runs, by region and then in reading order.
    by_region: Vec<Run>,
    largest: Option<Region>,
}

impl Regions {
    pub fn new(grid: &Grid) -> Self {
        let (mut runs, rows) = find_runs(grid);
        join_runs(&mut runs, &rows);
        let mut by_region = runs.clone();
        by_region.sort_by_key(|run| run.region);
        let cell_count = |runs: &[Run]| -> u32 {
            runs.iter().map(|run| u32::from(run.last_x - run.first_x) + 1).sum()
        };
        let regions = by_region.chunk_by(|a, b| a.region == b.region);
        let largest =
            regions.min_by_key(|runs| Reverse(cell_count(runs))).map(|runs| runs[0].region);
        Self { runs, rows, by_region, largest }
    }

    pub fn of(&self, cell: Cell) -> Option<Region> {
        let row = &self.runs[self.rows.get(usize::try_from(cell.y).ok()?)?.clone()];
        let run = row.get(row.partition_point(|run| i32::from(run.last_x) < cell.x))?;
        (i32::from(run.first_x) <= cell.x).then_some(run.region)
    }

    pub fn largest(&self) -> Option<Region> {
        self.largest
    }

    /// Looks at the region's rows outward from the goal's, until they are farther than the best.
    pub fn nearest(
        &self,
        goal: Cell,
        region: Region,
        budget: &mut Budget,
    ) -> Result<Cell, OverBudget> {
        let runs = &self.by_region[self.by_region.partition_point(|run| run.region < region)..];
        let runs = &runs[..runs.partition_point(|run| run.region == region)];
        let row_of = |run: Option<&Run>| i32::from(run.expect("the region is this terrain's").y);
        let (top, bottom) = (row_of(runs.first()), row_of(runs.last()));
        let rank = |cell: Cell| (squared_distance(cell, goal), cell.y, cell.x);

        let middle = goal.y.clamp(top, bottom);
        let mut best = Cell::new(runs[0].first_x.into(), top);
        for offset in 0.. {
            let rows = [middle - offset, middle + offset + 1].map(|y| {
                let may_be_nearer = squared_distance(Cell::new(goal.x, y), goal) <= rank(best).0;
                ((top..=bottom).contains(&y) && may_be_nearer).then_some(y)
            });
            if rows == [None, None] {
                break;
            }
            for y in rows.into_iter().flatten() {
                budget.spend(Work::RegionRow)?;
                best = either_side(runs, Cell::new(goal.x, y))
                    .fold(best, |best, cell| std::cmp::min_by_key(best, cell, |&cell| rank(cell)));
            }
        }
        Ok(best)
    }
}

/// The cell nearest to `target` of the runs before and after it in reading order.
fn either_side(runs: &[Run], target: Cell) -> impl Iterator<Item = Cell> {
    let after =
        runs.partition_point(|run| (run.y.into(), run.last_x.into()) < (target.y, target.x));
    runs[after.saturating_sub(1)..].iter().take(2).map(move |run| {
        Cell::new(target.x.clamp(run.first_x.into(), run.last_x.into()), run.y.into())
    })
}

/// Cannot overflow while one of the cells is on a map.
pub(super) fn squared_distance(a: Cell, b: Cell) -> u64 {
    u64::from(a.x.abs_diff(b.x)).pow(2) + u64::from(a.y.abs_diff(b.y)).pow(2)
}

/// Every run, as a region that is named by the run's own index; and where each row is.
fn find_runs(grid: &Grid) -> (Vec<Run>, Vec<Range<usize>>) {
    let (mut runs, mut rows) = (Vec::new(), Vec::new());
    for y in 0..grid.area().height {
        let row_start = runs.len();
        let is_walkable = |x: &u16| grid.is_walkable(Cell::new((*x).into(), y.into()));
        let mut columns = 0..grid.area().width;
        while let Some(first_x) = columns.find(is_walkable) {
            let last_x = columns.by_ref().take_while(is_walkable).last().unwrap_or(first_x);
            runs.push(Run { region: Region(runs.len() as u32), y, first_x, last_x });
        }
        rows.push(row_start..runs.len());
    }
    (runs, rows)
}

/// Names each region after its first run, by union-find with `region` as the link to an earlier
/// run. Diagonals need no look: with no corner cutting they connect nothing more.
fn join_runs(runs: &mut [Run], rows: &[Range<usize>]) {
    for [upper_row, lower_row] in rows.array_windows() {
        let (mut upper, mut lower) = (upper_row.start, lower_row.start);
        while upper < upper_row.end && lower < lower_row.end {
            let (above, below) = (runs[upper], runs[lower]);
            if above.first_x <= below.last_x && below.first_x <= above.last_x {
                let (a, b) = (root(runs, upper), root(runs, lower));
                runs[a.max(b)].region = Region(a.min(b) as u32);
            }
            if above.last_x < below.last_x { upper += 1 } else { lower += 1 }
        }
    }
    for index in 0..runs.len() {
        runs[index].region = Region(root(runs, index) as u32);
    }
}

fn root(runs: &mut [Run], mut index: usize) -> usize {
    loop {
        let parent = runs[index].region.0 as usize;
        if parent == index {
            return index;
        }
        runs[index].region = runs[parent].region;
        index = parent;
    }
}
