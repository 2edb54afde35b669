//! Path search.
