//! The game: a read-only view in, actions out.
