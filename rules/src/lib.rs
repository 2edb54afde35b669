//! The game: a read-only view in, actions out.
//!
//! A zone node uses only [`boundary`]. The other public items are for tools.

mod arrow;
mod bonus;
pub mod boundary;
mod creature;
mod monster;
mod player;
mod properties;
mod script;
mod script_host;
mod standing;

pub use script::{check_scripts, explain_nil, from_lua, to_lua};

/// The types of `@tessera`, for editors.
pub const SCRIPT_TYPES: &str = include_str!("../tessera.luau");
