//! Which world a start runs, and what a stop says.
