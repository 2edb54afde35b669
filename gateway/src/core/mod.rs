//! The gateway's logic. It is told events and the time, and asked for outputs: it has no socket,
//! clock, lock or unordered iteration, so the shell and the simulator drive the same code.
//!
//! Each module owns its data, and calls only modules that are below it in this table.
//!
//! | Module | Owns |
//! |---|---|
//! | `dispatch` | [`GatewayCore`], which hands each event to the modules below |
//! | `change_feed` | The gateway's position in the database's change feed |
//! | `log_in` | Each client until it is in the world, and the queues in which it waits |
//! | `chat` | Who can be whispered to, mutes, chat budgets and world lines |
//! | `routing` | Each player's zone node, and the commands that have no answer yet |
//! | `nodes` | The roster, the links to zone nodes, and the admission queue |
//! | `connections` | What is read from each client, its rate limits, its pings and its alarm |
//! | `context` | The modules below, in one argument for the modules above |
//! | `traces` | The open spans, and the characters that an operator wants traced |
//! | `sessions` | Which character each connection plays, and its resume tokens |
//! | `writing` | The bytes that each client has yet to be sent, when to write them, and whose chat to leave out |
//! | `jobs` | The database jobs in flight |
//! | `io` | The events, outputs and statistics that the driver sees |
//! | `content` | The edition of the world, and the assets that clients fetch |
//! | `config` | The operator's settings |
//! | `limits` | Token buckets by key, and the limits that several modules share |
//! | `names` | What a valid name is |
//!
//! A module tells its caller what must happen next by its return value. For example, only
//! `dispatch` ends a connection. Another module returns `Err(Disconnect)`, and `GatewayCore::end`
//! then removes the connection from every module.

mod change_feed;
mod chat;
mod config;
mod connections;
mod content;
mod context;
mod dispatch;
mod io;
mod jobs;
mod limits;
mod log_in;
pub mod names;
mod nodes;
mod routing;
mod sessions;
mod traces;
mod writing;

pub use tessera_world::Rate;

pub use self::{
    config::Config,
    content::Edition,
    dispatch::GatewayCore,
    io::*,
    limits::subscriber,
    traces::{TRACE_SECONDS_MAX, trace_order},
};
