//! A map cut up at the edges of its doors, into rooms that no door can divide. A doorway is a room
//! too. They are kept as runs of cells, so that open ground takes little memory.

use std::ops::Range;

use super::{
    budget::{Budget, OverBudget, Work},
    union_find::{flatten, unite},
};
use crate::{Area, Cell, Grid, bits};

/// Connected cells that all lie in the same set of doors, usually the empty set. A room is named by
/// the index of its first run.
pub(super) type Room = u32;

/// The cells `first_x..=last_x` of row `y`, with a wall or a door's edge on either side.
#[derive(Clone, Copy)]
struct Run {
    y: u16,
    first_x: u16,
    last_x: u16,
    in_door: bool,
}

impl Run {
    fn nearest_to(self, x: i32) -> Cell {
        Cell::new(x.clamp(self.first_x.into(), self.last_x.into()), self.y.into())
    }

    fn first(self) -> Cell {
        Cell::new(self.first_x.into(), self.y.into())
    }
}

pub(super) struct Rooms {
    /// In reading order.
    runs: Vec<Run>,
    /// Where each row is in `runs`.
    rows: Vec<Range<usize>>,
    /// The room of each run.
    rooms: Vec<Room>,
    /// Indices of `runs`, by room and then in reading order.
    by_room: Vec<u32>,
    /// The pairs of rooms that touch.
    pub borders: Vec<[Room; 2]>,
}

pub(super) struct Survey {
    pub room: Room,
    pub first_cell: Cell,
    pub bounds: Area,
    pub cell_count: u32,
    pub is_doorway: bool,
}

impl Rooms {
    pub fn new(grid: &Grid, doors: &[Area]) -> Self {
        let mut doors_by_row = vec![Vec::new(); grid.height() as usize];
        for door in doors.iter().filter_map(|door| door.intersection(grid.area())) {
            (door.y..=door.last().y).for_each(|y| doors_by_row[y as usize].push(door));
        }
        let (runs, rows) = find_runs(grid, &doors_by_row);
        let is_in_same_doors = |a: Run, b: Run| {
            let mut doors = [a.y, b.y].into_iter().flat_map(|y| &doors_by_row[usize::from(y)]);
            !a.in_door && !b.in_door
                || doors.all(|door| door.contains(a.first()) == door.contains(b.first()))
        };
        let (mut rooms, mut borders) = (Vec::from_iter(0..runs.len() as u32), Vec::new());
        for_each_touching(&runs, &rows, |a, b| match is_in_same_doors(runs[a], runs[b]) {
            true => unite(&mut rooms, a as u32, b as u32),
            false => borders.push([a as u32, b as u32]),
        });
        flatten(&mut rooms);
        borders.iter_mut().flatten().for_each(|run| *run = rooms[*run as usize]);
        borders.sort_unstable();
        borders.dedup();
        let mut by_room = Vec::from_iter(0..runs.len() as u32);
        by_room.sort_by_key(|&run| rooms[run as usize]);
        Self { runs, rows, rooms, by_room, borders }
    }

    pub fn of(&self, cell: Cell) -> Option<Room> {
        let row = self.rows.get(usize::try_from(cell.y).ok()?)?;
        let run = self.first_run_from(cell.x, row);
        (run < row.end && i32::from(self.runs[run].first_x) <= cell.x).then(|| self.rooms[run])
    }

    /// Each room, in order.
    pub fn survey(&self) -> impl Iterator<Item = Survey> {
        let rooms =
            self.by_room.chunk_by(|&a, &b| self.rooms[a as usize] == self.rooms[b as usize]);
        rooms.map(|indices| {
            let first = self.runs[indices[0] as usize];
            let (mut left, mut right, mut bottom, mut cell_count) = (u16::MAX, 0, 0, 0);
            for run in indices.iter().map(|&index| self.runs[index as usize]) {
                (left, right, bottom) = (left.min(run.first_x), right.max(run.last_x), run.y);
                cell_count += u32::from(run.last_x - run.first_x) + 1;
            }
            let (width, height) = (right - left + 1, bottom - first.y + 1);
            Survey {
                room: indices[0],
                first_cell: first.first(),
                bounds: Area { x: left.into(), y: first.y.into(), width, height },
                cell_count,
                is_doorway: first.in_door,
            }
        })
    }

    /// The cell of `room` that is nearest to `goal`, or `rival` if that is nearer. It looks at the
    /// room's rows outward from the goal's, until they are farther than the best.
    pub fn nearest(
        &self,
        goal: Cell,
        room: Room,
        rival: Option<Cell>,
        budget: &mut Budget,
    ) -> Result<Cell, OverBudget> {
        let room_of = |&run: &u32| self.rooms[run as usize];
        let runs = &self.by_room[self.by_room.partition_point(|run| room_of(run) < room)..];
        let runs = &runs[..runs.partition_point(|run| room_of(run) == room)];
        let [first, last] = [room, runs[runs.len() - 1]].map(|run| self.runs[run as usize]);
        let (top, bottom) = (i32::from(first.y), i32::from(last.y));
        let rank = |cell: Cell| (squared_distance(cell, goal), cell.y, cell.x);

        let middle = goal.y.clamp(top, bottom);
        let mut best = rival.unwrap_or(first.first());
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
                let from = self.first_run_from(goal.x, &self.rows[y as usize]) as u32;
                let after = runs.partition_point(|&run| run < from);
                for &run in runs[after.saturating_sub(1)..].iter().take(2) {
                    let cell = self.runs[run as usize].nearest_to(goal.x);
                    best = std::cmp::min_by_key(best, cell, |&cell| rank(cell));
                }
            }
        }
        Ok(best)
    }

    /// The first run of `row` that ends at or past `x`, or else the one after the row.
    fn first_run_from(&self, x: i32, row: &Range<usize>) -> usize {
        row.start + self.runs[row.clone()].partition_point(|run| i32::from(run.last_x) < x)
    }
}

/// Cannot overflow while one of the cells is on a map.
pub(super) fn squared_distance(a: Cell, b: Cell) -> u64 {
    u64::from(a.x.abs_diff(b.x)).pow(2) + u64::from(a.y.abs_diff(b.y)).pow(2)
}

/// Every run, and where each row is among them.
fn find_runs(grid: &Grid, doors_by_row: &[Vec<Area>]) -> (Vec<Run>, Vec<Range<usize>>) {
    let (mut runs, mut rows, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
    for (y, doors) in (0..).zip(doors_by_row) {
        let (words, row_start) = (grid.rows().row(y as usize), runs.len());
        let changes = (0..words.len()).map(|word| words[word] ^ bits::bits_before(words, word));
        cuts.clear();
        cuts.extend(bits::ones(changes).map(|x| x as i32));
        cuts.extend(doors.iter().flat_map(|door| [door.x, door.last().x + 1]));
        cuts.push(grid.width() as i32);
        cuts.sort();
        cuts.dedup();
        for &[x, end] in cuts.array_windows().filter(|[x, _]| grid.is_walkable(Cell::new(*x, y))) {
            let in_door = doors.iter().any(|door| door.contains(Cell::new(x, y)));
            runs.push(Run { y: y as u16, first_x: x as u16, last_x: end as u16 - 1, in_door });
        }
        rows.push(row_start..runs.len());
    }
    runs.shrink_to_fit();
    (runs, rows)
}

/// Visits each pair of runs that share an edge. Corners cannot be cut, so diagonals connect nothing
/// more.
fn for_each_touching(runs: &[Run], rows: &[Range<usize>], mut visit: impl FnMut(usize, usize)) {
    for (index, [left, right]) in runs.array_windows().enumerate() {
        if left.y == right.y && left.last_x + 1 == right.first_x {
            visit(index, index + 1);
        }
    }
    for [upper_row, lower_row] in rows.array_windows() {
        let (mut upper, mut lower) = (upper_row.start, lower_row.start);
        while upper < upper_row.end && lower < lower_row.end {
            let (above, below) = (runs[upper], runs[lower]);
            if above.first_x <= below.last_x && below.first_x <= above.last_x {
                visit(upper, lower);
            }
            if above.last_x < below.last_x { upper += 1 } else { lower += 1 }
        }
    }
}
