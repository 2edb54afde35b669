//! Tables that make long eight-way searches quick: [`Jumps`] lists where each jump point leads,
//! and [`Landmarks`] bound the way that is left far better than a straight line does.
//!
//! They are made with every door open, and serve whichever are closed. Every jump stops beside a
//! door, so a door can block only single steps, which the search checks as it goes; and closing
//! one shortens no path, so the bounds hold.

mod corners;
mod jumps;
mod landmarks;
mod queue;
mod search;
mod sight;
mod subgoals;

pub(super) use self::queue::Queue;
use self::{corners::Corners, jumps::Jumps, landmarks::Landmarks, sight::Sight};
use crate::{Area, Cell, Grid};

/// As [`Cost`](super::octile::Cost), in half the room.
type Length = u32;

// Their ratio is a convergent of the square root of 2, so they order paths exactly as their true
// lengths do while those have fewer diagonal steps than its denominator.
const STRAIGHT: Length = 33_461;
const DIAGONAL: Length = 47_321;
/// Lengths order paths exactly up to this one. A longer path is left to the search without tables.
const LENGTH_MAX: Length = 47_000 * STRAIGHT;

/// Whatever the budget, one map takes no more. That also bounds the time to make its tables.
const BYTES_PER_CELL_MAX: usize = 48;
/// Covers the bitmaps that are kept, and those that making them needs.
const BITMAP_BYTES_PER_CELL: usize = 2;

pub(super) struct Tables {
    corners: Corners,
    landmarks: Landmarks,
    sight: Sight,
    jumps: Jumps,
}

impl Tables {
    /// Gives up as soon as it is clear that making them would take more than `bytes_max`.
    pub fn new(grid: &Grid, doors: &[Area], bytes_max: usize) -> Option<Self> {
        // Rows and columns are stored in whole words.
        let [width, height] = [grid.width(), grid.height()].map(|side| side.next_multiple_of(64));
        let cell_count = width as usize * height as usize;
        let bytes_max = bytes_max.min(cell_count * BYTES_PER_CELL_MAX);
        let bytes_max = bytes_max.checked_sub(cell_count * BITMAP_BYTES_PER_CELL)?;

        let mut hubs = Vec::from_iter(doors.iter().filter_map(|&door| surroundings(grid, door)));
        let corners = Corners::new(grid, &hubs);
        let (landmarks, sites) = Landmarks::new(grid, &corners, bytes_max)?;
        hubs.extend(sites.into_iter().map(|site| Area::around(site, 0)));
        let sight = Sight::new(grid, &hubs);
        let jumps = Jumps::new(&sight, &corners, bytes_max - landmarks.bytes())?;
        Some(Self { corners, landmarks, sight, jumps })
    }

    pub fn bytes(&self) -> usize {
        self.corners.bytes() + self.landmarks.bytes() + self.sight.bytes() + self.jumps.bytes()
    }
}

/// The cells in or beside a door: those whose steps it can block.
fn surroundings(grid: &Grid, door: Area) -> Option<Area> {
    let Area { x, y, width, height } = door.intersection(grid.area())?;
    Area { x: x - 1, y: y - 1, width: width + 2, height: height + 2 }.intersection(grid.area())
}

/// The length of the shortest path if nothing is in the way.
#[inline]
fn distance(a: Cell, b: Cell) -> Length {
    let (dx, dy) = (a.x.abs_diff(b.x), a.y.abs_diff(b.y));
    dx.max(dy) * STRAIGHT + dx.min(dy) * (DIAGONAL - STRAIGHT)
}
