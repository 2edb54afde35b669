//! What this node owns, and how that comes to it and leaves it. Each entity has one writer, and the
//! database decides who that is.

mod context;
mod effects;
mod entries;
mod ground;
mod monsters;
mod players;
mod spawn_groups;
mod spawns;
mod traces;
mod world_hooks;

pub use self::{
    context::Context, ground::Ground, players::Players, spawn_groups::SpawnGroups, traces::Work,
    world_hooks::WorldHooks,
};
