//! The game: a read-only view in, actions out. [`boundary`] holds all that it may see and do.

pub mod boundary;
mod monster;
mod properties;

pub use monster::Monster;
pub use properties::Properties;
