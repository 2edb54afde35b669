//! Geometry, maps, path search, motion and game data. Nothing here knows a socket or the clock.

mod bits;
mod clock_offset;
mod file_error;
mod geometry;
mod grid;
pub mod map;
mod motion;
pub mod path;

pub use clock_offset::ClockOffset;
pub use file_error::FileError;
pub use geometry::{Area, Cell, Point, SUBCELLS_PER_CELL};
pub use grid::Grid;
pub use motion::Motion;
