//! The window of history that a database keeps.
