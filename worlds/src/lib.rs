//! The worlds that are compiled into Tessera.
