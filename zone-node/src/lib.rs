//! The game loop: entities, vision, ghosts and hand-off.

pub mod core;
pub mod shell;
