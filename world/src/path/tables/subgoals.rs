//! The subgoal graph (Uras, Koenig and Hernández), which gives the distances between corners in
//! far fewer steps than the grid does. It is needed only while the landmarks are placed.

use super::{
    Length,
    corners::{Corner, Corners},
    distance,
};
use crate::{
    Cell, Grid,
    bits::BitRows,
    path::{direct::diagonal_is_open, marks::Marks, octile::Direction},
};

/// Two corners are joined if every route between them that would be shortest on open ground is
/// clear, and passes no other corner.
pub(super) struct Subgoals {
    /// Where each corner's edges start, and then where the last end.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub end: Corner,
    pub length: Length,
}

impl Subgoals {
    pub fn new(grid: &Grid, corners: &Corners, bytes_max: usize) -> Option<Self> {
        let finder = EdgeFinder::new(grid, corners);
        let mut graph = Self { starts: vec![0], edges: Vec::new() };
        for cell in corners.cells() {
            finder.add_edges(cell, &mut graph.edges);
            graph.starts.push(graph.edges.len().try_into().ok()?);
            if graph.bytes() > bytes_max {
                return None;
            }
        }
        Some(graph)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.edges)
    }

    pub fn corner_count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn edges(&self, from: Corner) -> &[Edge] {
        &self.edges[self.starts[from as usize] as usize..self.starts[from as usize + 1] as usize]
    }
}

struct EdgeFinder<'a> {
    grid: &'a Grid,
    corners: &'a Corners,
    /// Corners and blocked cells.
    rows: Marks,
    /// The same, with columns as rows.
    columns: Marks,
}

impl<'a> EdgeFinder<'a> {
    fn new(grid: &'a Grid, corners: &'a Corners) -> Self {
        let mut stops = BitRows::zeros(grid.rows().columns(), grid.rows().rows());
        stops.write(&stops.whole(), |word, y| {
            corners.bits.word(word, y) | !grid.rows().word(word, y)
        });
        Self { grid, corners, columns: stops.transposed().into(), rows: stops.into() }
    }

    fn add_edges(&self, origin: Cell, edges: &mut Vec<Edge>) {
        let mut add_if_corner = |cell| {
            let end = self.grid.contains(cell).then(|| self.corners.at(cell)).flatten();
            edges.extend(end.map(|end| Edge { end, length: distance(origin, cell) }));
            end.is_some()
        };
        for ahead in Direction::STRAIGHTS {
            add_if_corner(ahead.advance(origin, self.steps_to_stop(origin, ahead)));
        }
        for diagonal in Direction::DIAGONALS {
            // Each scan off the diagonal counts only if it stops sooner than all before it.
            let mut sides = diagonal.parts().map(|part| (part, self.steps_to_stop(origin, part)));
            let mut cell = origin;
            while diagonal_is_open(self.grid, cell, diagonal) {
                cell = diagonal.advance(cell, 1);
                if add_if_corner(cell) {
                    break;
                }
                for (ahead, steps_least) in &mut sides {
                    let steps = self.steps_to_stop(cell, *ahead);
                    if steps < *steps_least {
                        *steps_least = steps;
                        add_if_corner(ahead.advance(cell, steps));
                    }
                }
            }
        }
    }

    #[inline]
    fn steps_to_stop(&self, from: Cell, ahead: Direction) -> i32 {
        match ahead.dy {
            0 => self.rows.steps_to_next(from.x, from.y, ahead.dx),
            _ => self.columns.steps_to_next(from.y, from.x, ahead.dy),
        }
    }
}
