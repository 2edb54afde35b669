//! Runs the built binary as its users do.

mod maps;
