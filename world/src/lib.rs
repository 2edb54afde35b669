//! Geometry, maps, path search, motion and game data. Nothing here knows a socket or the clock.

mod bits;
mod clock_offset;
pub mod content;
mod file_error;
mod footprint;
mod geometry;
mod grid;
mod line;
mod mainland;
pub mod map;
mod model;
mod motion;
mod patch;
pub mod path;
mod rate;
pub mod text;
mod tiling;

pub use clock_offset::ClockOffset;
pub use file_error::FileError;
pub use footprint::Footprint;
pub use geometry::{Area, Cell, Point, SUBCELLS_PER_CELL};
pub use grid::Grid;
pub use line::cells_touched;
pub use model::*;
pub use motion::Motion;
pub use patch::Patch;
pub use rate::{Bucket, Rate};
pub use tiling::Tiling;
