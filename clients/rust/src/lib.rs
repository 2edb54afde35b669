//! The Rust client for Tessera, and its bots.
//!
//! [`Client`] is the way in. It is a thin tokio shell round a [`Session`], which speaks the
//! protocol with no I/O and keeps a checked [`Mirror`] of what the player sees.
//!
//! ```no_run
#![doc = include_str!("../examples/quick_start.rs")]
//! ```

pub mod bots;
mod client;
mod connection;
mod content;
mod creatures;
mod download;
mod error;
mod event;
#[cfg(test)]
mod fixtures;
mod gateways;
mod ground;
mod mirror;
mod operation;
mod race;
#[cfg(test)]
mod script;
mod session;
mod smoothing;
mod socket;
mod tls;
mod violation;

pub use client::Client;
pub use connection::RESUME_TIMEOUT;
pub use content::Content;
pub use creatures::Standing;
pub use download::Download;
pub use error::Error;
pub use event::{Event, Outcome, Reply};
pub use ground::Ground;
pub use mirror::{Entity, Mirror, ViewEvent};
pub use operation::Operation;
pub use session::{RESULT_TIMEOUT, Session};
pub use smoothing::Pose;
pub use tessera_proto::client as proto;
pub use tessera_world::{Cell, Grid, Motion, Point};
pub use tls::Tls;
pub use violation::Violation;
