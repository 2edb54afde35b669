//! Serves batches of path queries.
