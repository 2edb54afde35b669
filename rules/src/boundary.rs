//! All that the rules may see and do. Nothing here tells a ghost from a local entity.

use tessera_world::{ArchetypeId, Cell, Motion, SpaceId, World};

use crate::Properties;

/// Opaque, and never used for another entity.
pub type EntityId = u64;

/// What anyone can see of an entity.
#[derive(Clone, Debug)]
pub struct Body {
    pub id: EntityId,
    pub archetype: ArchetypeId,
    pub space: SpaceId,
    pub motion: Motion,
    pub properties: Properties,
}

/// One entity's turn to act.
pub struct Turn<'a> {
    pub now_ms: u64,
    pub world: &'a World,
    pub me: &'a Body,
    /// Whether any player is near enough that it may soon see `me`.
    pub watched: bool,
    pub rng: &'a mut fastrand::Rng,
    pub actions: &'a mut Vec<Action>,
}

/// What an entity does. Each applies to that entity alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Or to the nearest cell that can be reached. The walk starts when a route is found.
    WalkTo(Cell),
    /// An entity that does not ask sleeps, until a player comes near.
    ThinkAfter { delay_ms: u64 },
}
