//! Terminates clients and routes them by zone.

pub mod core;
pub mod credentials;
pub mod shell;
