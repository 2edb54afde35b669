//! The game: a read-only view in, actions out. [`boundary`] holds all that it may see and do.

mod arrow;
mod body;
pub mod boundary;
mod creature;
mod ground;
mod mind;
mod monster;
mod player;
mod properties;
mod script;
mod script_host;

pub use arrow::Arrow;
pub use mind::Mind;
pub use monster::Monster;
pub use player::{Answer, PendingTransaction, Player, Profile};
pub use properties::Properties;
pub use script::{ScriptLog, Scripts, check_scripts, from_lua, to_lua};

/// The types of `@tessera`, for editors.
pub const SCRIPT_TYPES: &str = include_str!("../tessera.luau");
