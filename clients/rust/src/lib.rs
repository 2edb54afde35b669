//! The Rust client for Tessera, and its bots.

mod mirror;
mod violation;

pub use mirror::{Entity, Mirror, ViewEvent};
pub use violation::Violation;
