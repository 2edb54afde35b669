//! The game loop: entities, vision, ghosts and hand-off.
