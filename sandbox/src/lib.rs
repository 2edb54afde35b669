//! A whole cluster in one thread: the real cores and persistence jobs, on a simulated network and
//! a clock that the test moves.

mod accounts;
mod client;
mod cluster;
mod network;
mod players;
pub mod runner;
mod stored;
mod truth;

pub use accounts::guest;
pub use client::TestClient;
pub use cluster::{Cluster, Setup, TICK_MS};
pub use network::{Host, Message, Network};
pub use players::Who;
pub use truth::is_hidden_from;
