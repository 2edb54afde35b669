//! The promises of the protocol that a client can see broken.

use tessera_world::Point;

/// Something a correct server never does. The client reports it and carries on as best it can.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("a view message came before the first ViewReset")]
    ViewBeforeReset,
    #[error("a ViewComplete closed no snapshot")]
    StrayViewComplete,
    #[error("a snapshot lacks the player's own entity {you}")]
    SnapshotLacksPlayer { you: u64 },
    #[error("entity {entity} entered while already in view")]
    DuplicateEnter { entity: u64 },
    #[error("an update names entity {entity}, which is not in view")]
    UnknownUpdate { entity: u64 },
    #[error("a leave names entity {entity}, which is not in view")]
    UnknownLeave { entity: u64 },
    #[error("an event names entity {entity}, which is not in view")]
    UnknownEvent { entity: u64 },
    #[error("the inventory went back from version {from} to {to}")]
    InventoryWentBack { from: u64, to: u64 },
    #[error("entity {entity} has a missing or malformed motion")]
    MalformedMotion { entity: u64 },
    /// For an entity that rests in a wall, `from` and `to` are the same.
    #[error("entity {entity} touches a wall between subcells {},{} and {},{}", from.x, from.y, to.x, to.y)]
    ThroughWall { entity: u64, from: Point, to: Point },
    #[error("entity {entity} jumped unflagged from subcell {},{} to {},{}", from.x, from.y, to.x, to.y)]
    UnflaggedJump { entity: u64, from: Point, to: Point },
    #[error("command {command} got no result in time")]
    MissingResult { command: u64 },
    #[error("a result names command {command}, which awaits none")]
    StrayResult { command: u64 },
}
