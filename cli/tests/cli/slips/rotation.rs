//! Passwords of the stores that change while a cluster runs.
