//! The Rust client for Tessera, and its bots.
