//! A map drawn as a PNG, with a route on it if there is one.

use std::{fs, path::Path};

use anyhow::Context;
use tessera_world::{Cell, Grid};

/// Small maps are enlarged by a whole factor, up to this size.
const ENLARGED_SIDE_PIXELS_MAX: u32 = 1024;

/// An index into [`PALETTE`].
#[derive(Clone, Copy)]
pub enum Ink {
    Blocked,
    Walkable,
    Route,
    Start,
    Goal,
}

const PALETTE: [[u8; 3]; 5] =
    [[52, 56, 66], [238, 234, 222], [213, 94, 0], [0, 158, 115], [0, 114, 178]];

pub struct Picture {
    width_cells: u32,
    height_cells: u32,
    /// One per cell, row by row.
    inks: Vec<Ink>,
}

impl Picture {
    pub fn of(grid: &Grid) -> Self {
        let ink = |cell| if grid.is_walkable(cell) { Ink::Walkable } else { Ink::Blocked };
        let inks = grid.area().cells().map(ink).collect();
        Self { width_cells: grid.width(), height_cells: grid.height(), inks }
    }

    /// `cell` must be on the map.
    pub fn paint(&mut self, cell: Cell, ink: Ink) {
        self.inks[cell.y as usize * self.width_cells as usize + cell.x as usize] = ink;
    }

    pub fn paint_route(&mut self, corners: &[Cell]) {
        for &[from, to] in corners.array_windows() {
            let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
            for steps in 0..=from.reach(to) as i32 {
                self.paint(from.offset(dx * steps, dy * steps), Ink::Route);
            }
        }
    }

    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        fs::write(path, self.encode()?).with_context(|| format!("cannot write {}", path.display()))
    }

    fn encode(&self) -> Result<Vec<u8>, png::EncodingError> {
        let scale = (ENLARGED_SIDE_PIXELS_MAX / self.width_cells.max(self.height_cells)).max(1);
        let mut pixels = Vec::new();
        for row in self.inks.chunks(self.width_cells as usize) {
            for _ in 0..scale {
                pixels.extend(row.iter().flat_map(|&ink| (0..scale).map(move |_| ink as u8)));
            }
        }
        let mut file = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut file, self.width_cells * scale, self.height_cells * scale);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(PALETTE.as_flattened());
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(file)
    }
}
