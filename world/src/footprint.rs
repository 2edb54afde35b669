//! A set of cells of any shape.

use std::sync::Arc;

use crate::{Area, Cell};

/// The cells that something covers: at least one. A clone shares them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint {
    bounds: Area,
    /// Each is one cell high. They are in reading order, and no two in a row touch. None if all of
    /// `bounds` is covered, so that a rectangle costs no more than an [`Area`].
    runs: Option<Arc<[Area]>>,
}

impl From<Area> for Footprint {
    fn from(bounds: Area) -> Self {
        Self { bounds, runs: None }
    }
}

impl Footprint {
    /// Of areas that are one cell high. They may overlap, and come in any order.
    pub(crate) fn of_runs(mut runs: Vec<Area>) -> Option<Self> {
        runs.sort_unstable_by_key(|run| (run.y, run.x));
        runs.dedup_by(|next, run| {
            let touches = next.y == run.y && next.x <= run.last().x + 1;
            if touches {
                run.width = run.width.max((next.last().x + 1 - run.x) as u16);
            }
            touches
        });
        let (x, y) = (runs.iter().map(|run| run.x).min()?, runs[0].y);
        let (right, bottom) = (runs.iter().map(|run| run.last().x).max()?, runs.last()?.y);
        let bounds = Area { x, y, width: (right - x + 1) as u16, height: (bottom - y + 1) as u16 };
        let is_full = runs.len() == usize::from(bounds.height)
            && runs.iter().all(|run| run.width == bounds.width);
        Some(Self { bounds, runs: (!is_full).then(|| runs.into()) })
    }

    /// The smallest rectangle around it.
    pub fn bounds(&self) -> Area {
        self.bounds
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.bounds.contains(cell) && self.runs.as_ref().is_none_or(|runs| hold(runs, cell))
    }

    /// In reading order.
    pub fn first(&self) -> Cell {
        self.parts()[0].first()
    }

    /// Its cell that is nearest to the middle of its bounds.
    pub fn middle(&self) -> Cell {
        self.nearest_to(self.bounds.middle())
    }

    /// Its cell with the least [reach](Cell::reach) to `cell`.
    pub fn nearest_to(&self, cell: Cell) -> Cell {
        let nearest = self.parts().iter().map(|part| part.nearest_to(cell));
        let least = nearest.min_by_key(|it| (it.reach(cell), it.x != cell.x && it.y != cell.y));
        least.expect("a footprint has a cell")
    }

    /// Row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone {
        self.parts().iter().flat_map(|part| part.cells())
    }

    pub fn intersection(&self, area: Area) -> Option<Self> {
        let bounds = self.bounds.intersection(area)?;
        match &self.runs {
            Some(runs) if bounds != self.bounds => {
                Self::of_runs(runs.iter().filter_map(|run| run.intersection(area)).collect())
            }
            runs => Some(Self { bounds, runs: runs.clone() }),
        }
    }

    /// Rectangles that cover it, and do not overlap.
    pub fn parts(&self) -> &[Area] {
        self.runs.as_deref().unwrap_or(std::slice::from_ref(&self.bounds))
    }
}

fn hold(runs: &[Area], cell: Cell) -> bool {
    let begun = runs.partition_point(|run| (run.y, run.x) <= (cell.y, cell.x));
    runs[..begun].last().is_some_and(|run| run.contains(cell))
}

#[test]
fn it_agrees_with_a_plain_set_of_cells() {
    let (mut rng, whole) = (fastrand::Rng::with_seed(1), Area::around(Cell::default(), 6));
    for _ in 0..500 {
        let run =
            |_| Area { x: rng.i32(-3..1), y: rng.i32(-2..2), width: rng.u16(1..5), height: 1 };
        let runs = Vec::from_iter((0..6).map(run));
        let (cut, from) =
            (Area::around(whole.random_cell(&mut rng), 4), whole.random_cell(&mut rng));
        let expected = cut.cells().filter(|&cell| runs.iter().any(|run| run.contains(cell)));
        let expected = Vec::from_iter(expected);
        let found = Footprint::of_runs(runs).unwrap().intersection(cut);
        assert_eq!(Vec::from_iter(found.iter().flat_map(Footprint::cells)), expected);
        let Some(found) = found else { continue };
        assert_eq!(Vec::from_iter(whole.cells().filter(|&cell| found.contains(cell))), expected);
        let least = expected.iter().map(|cell| cell.reach(from)).min();
        assert_eq!(Some(found.nearest_to(from).reach(from)), least);
    }
}
