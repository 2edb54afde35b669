//! Grid.

pub struct Grid;
