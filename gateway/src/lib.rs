//! Terminates clients and routes them by zone.
