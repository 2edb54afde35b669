//! Map formats.
