//! The three planes of a Tiled map: the screen, the one that objects are placed in, and cells.

use super::element::Element;
use crate::{
    FileError,
    map::{
        Frame,
        plane::{Transform, Vector},
        text::quote,
    },
};

/// The screen's origin is the first corner of cell (0, 0).
#[derive(Clone, Copy)]
pub struct Projection {
    pub is_isometric: bool,
    /// In pixels. Neither is 0.
    pub cell_size: Vector,
}

impl Projection {
    pub const PLAIN: Self = Self { is_isometric: false, cell_size: [1.0; 2] };

    pub fn of(map: &Element) -> Result<Self, FileError> {
        let orientation = map.get("orientation").unwrap_or("orthogonal");
        let is_isometric = orientation.eq_ignore_ascii_case("isometric");
        if !is_isometric && !orientation.eq_ignore_ascii_case("orthogonal") {
            return Err(map.error_in(
                "orientation",
                format!(
                    "the orientation {} is not supported; orthogonal and isometric are",
                    quote(orientation)
                ),
            ));
        }
        let side = |name| match map.required::<u32>(name)? {
            0 => Err(map.error(format!("`{name}` must be at least 1"))),
            pixels => Ok(f64::from(pixels)),
        };
        Ok(Self { is_isometric, cell_size: [side("tilewidth")?, side("tileheight")?] })
    }

    /// On an isometric map, objects are placed along the cells' axes, a cell's height to a cell.
    pub fn objects_to_screen(self) -> Transform {
        let across = self.cell_size[0] / self.cell_size[1] / 2.0;
        match self.is_isometric {
            true => Transform::axes([across, 0.5], [-across, 0.5]),
            false => Transform::NONE,
        }
    }

    pub fn screen_to_cells(self) -> Transform {
        let [x, y] = self.cell_size.map(f64::recip);
        match self.is_isometric {
            true => Transform::axes([x, -x], [y, y]),
            false => Transform::axes([x, 0.0], [0.0, y]),
        }
    }

    pub fn cells_to_screen(self) -> Transform {
        let [width, height] = self.cell_size;
        match self.is_isometric {
            true => Transform::axes([width / 2.0, height / 2.0], [-width / 2.0, height / 2.0]),
            false => Transform::axes([width, 0.0], [0.0, height]),
        }
    }

    /// The bottom left of the box around cell (0, 0), where the picture of its tile stands.
    pub fn tile_anchor(self) -> Vector {
        let [width, height] = self.cell_size;
        [if self.is_isometric { -width / 2.0 } else { 0.0 }, height]
    }

    /// For a grid that starts at `first_cell`. A cell is one unit wide, as in Unity's grids.
    pub fn frame(self, [x, y]: Vector) -> Option<Frame> {
        let tall = self.cell_size[1] / self.cell_size[0];
        let (column, row) = match self.is_isometric {
            true => ([0.5, -tall / 2.0, 0.0], [-0.5, -tall / 2.0, 0.0]),
            false => ([1.0, 0.0, 0.0], [0.0, -tall, 0.0]),
        };
        let usual = Frame::tilemap([0.0, 0.0]);
        let origin = [0, 1, 2].map(|i| x * column[i] + y * row[i]);
        Some(Frame { origin, column, row, ..usual }).filter(|frame| *frame != usual)
    }
}
