//! Whole-cluster tests on a simulated network and clock.
