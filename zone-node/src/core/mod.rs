//! The zone node's logic. It is told events and the time, and asked for outputs. It has no socket,
//! clock, lock or unordered iteration, so the shell and the simulator drive the same code.
//!
//! A module uses only those that are listed below it:
//!
//! - `node`: the entry points, and the order of work in an event, a tick and a reload
//! - `ownership`: the players, spawn groups and ground items that this node owns, and their hand-off
//! - `vision`: what each client sees
//! - `peers`: links to other nodes, mail, ghosts and epochs
//! - `store`: the jobs in flight, and those that change doors, world variables and loot
//! - `placement`: which node holds which zone
//! - `gateways`: the batches for each gateway
//! - `journal`: the last moments' one-shot events
//! - `simulation`: how entities move and fight
//! - `io`, `load_level`, `timers`, `cache`, `zone`: plain types

mod cache;
mod gateways;
mod io;
mod journal;
mod load_level;
mod node;
mod ownership;
mod peers;
mod placement;
mod simulation;
mod store;
mod timers;
mod vision;
mod zone;

pub use self::{io::*, load_level::LoadLevel, node::ZoneCore, placement::first_placement};
