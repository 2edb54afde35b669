//! Where jump point search goes on to from each corner, for each way of arriving there.

use super::{
    corners::{Corner, Corners},
    sight::Sight,
};
use crate::{
    Cell,
    path::{eight_way::opens_to, octile::Direction},
};

/// A corner, and which of [`Direction::STRAIGHTS`] led there. All ways into a hub count as the
/// first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival(u32);

impl Arrival {
    #[inline]
    pub fn new(sight: &Sight, corners: &Corners, cell: Cell, ahead: Direction) -> Self {
        let corner = corners.at(cell).expect("jump points and hubs are corners");
        let way = Direction::STRAIGHTS.iter().position(|&way| way == ahead);
        Self(4 * corner + way.filter(|_| !sight.is_hub(cell)).unwrap_or(0) as u32)
    }

    pub fn corner(self) -> Corner {
        self.0 / 4
    }
}

pub(super) struct Site {
    x: u16,
    y: u16,
    /// By quadrant, the diagonal steps to a wall or a hub.
    pub diagonal_steps: [u16; 4],
    pub is_hub: bool,
}

impl Site {
    pub fn cell(&self) -> Cell {
        Cell::new(self.x.into(), self.y.into())
    }
}

pub(super) struct Jumps {
    sites: Vec<Site>,
    /// Where each arrival's successors start, and then where the last end.
    starts: Vec<u32>,
    successors: Vec<Arrival>,
}

impl Jumps {
    pub fn new(sight: &Sight, corners: &Corners, bytes_max: usize) -> Option<Self> {
        let mut jumps = Self { sites: Vec::new(), starts: vec![0], successors: Vec::new() };
        for cell in corners.cells() {
            let mut site = Site {
                x: cell.x as u16,
                y: cell.y as u16,
                diagonal_steps: [0; 4],
                is_hub: sight.is_hub(cell),
            };
            for ahead in Direction::STRAIGHTS {
                jumps.add_successors(sight, corners, &mut site, ahead);
                jumps.starts.push(jumps.successors.len().try_into().ok()?);
            }
            jumps.sites.push(site);
            if jumps.bytes() > bytes_max {
                return None;
            }
        }
        Some(jumps)
    }

    fn add_successors(
        &mut self,
        sight: &Sight,
        corners: &Corners,
        site: &mut Site,
        ahead: Direction,
    ) {
        let cell = site.cell();
        let add = &mut |end, way| self.successors.push(Arrival::new(sight, corners, end, way));
        let (straights, diagonals): (Vec<_>, Vec<_>) = if !site.is_hub {
            let sides = ahead.sides().into_iter();
            let sides = sides.filter(|&side| opens_to(&sight.grid, cell, ahead, side));
            sides.map(|side| (side, ahead.toward(side))).unzip()
        } else if ahead == Direction::STRAIGHTS[0] {
            (Direction::STRAIGHTS[1..].into(), Direction::DIAGONALS.into())
        } else {
            Default::default()
        };
        // With no turn to take, no jump in this direction stops here.
        if straights.is_empty() {
            return;
        }
        for straight in straights.into_iter().chain([ahead]) {
            sight.look_straight(cell, straight, add);
        }
        for diagonal in diagonals {
            site.diagonal_steps[diagonal.quadrant()] = sight.sweep(cell, diagonal, add) as u16;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.sites) + size_of_val(&*self.starts) + size_of_val(&*self.successors)
    }

    #[inline]
    pub fn site(&self, corner: Corner) -> &Site {
        &self.sites[corner as usize]
    }

    #[inline]
    pub fn successors(&self, Arrival(index): Arrival) -> &[Arrival] {
        let [start, end] = [index, index + 1].map(|index| self.starts[index as usize] as usize);
        &self.successors[start..end]
    }
}
