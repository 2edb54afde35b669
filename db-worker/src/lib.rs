//! Applies persistence jobs to the database.
