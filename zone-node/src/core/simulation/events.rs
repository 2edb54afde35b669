//! What the simulation leaves for the node to do. The node reads the events before the tick ends,
//! so the slots that they name are still valid.

use tessera_proto::{
    client::server_message::Body as Message,
    game::{Goods, Publication, Retreat, ScriptTransaction, Spawn},
    stored::Spot,
};
use tessera_rules::boundary::{
    AbandonedCall, CharacterId, DoorId, Effect, EntityId, PendingTransaction,
};
use tessera_world::{Cell, SpaceId};

use super::Slot;

pub enum Event {
    Player(CharacterId, PlayerEvent),
    /// A new monster, projectile or pet.
    Spawned {
        slot: Slot,
        owner: Option<Slot>,
    },
    /// For the simulation that has the spawn group of its zone, even if that is this one.
    Spawn(Box<Spawn>),
    /// It is hidden no longer. Other simulations must know that before its hits reach them.
    Revealed(Slot),
    /// An owned entity has left the world for good.
    Destroyed(Slot),
    /// A one-shot message for all who see the entity.
    Shown(Slot, Message),
    /// For the target's owner to apply, even if that is this node.
    Send {
        target: EntityId,
        effect: Effect,
    },
    /// Other simulations need to know it too.
    Retreat(Retreat),
    /// The entity is to hear how it went.
    TransactForWorld(EntityId, Box<ScriptTransaction>),
    Publish(Box<Publication>),
    DropLoot {
        /// No two have the same.
        source: EntityId,
        space: SpaceId,
        goods: Vec<Goods>,
        spot: Spot,
    },
    RemoveLoot(EntityId),
    MoveDoor {
        door: DoorId,
        open: bool,
    },
    /// A door that closes by itself is due to. This repeats until the door has closed.
    DoorDue(DoorId),
    /// A monster has asked for the route with this id.
    RouteRequested(Slot, u64),
}

pub enum PlayerEvent {
    /// For its own client.
    Tell(Message),
    Joined(String),
    Left(String),
    /// Those whose chat it ignores have changed.
    Ignoring,
    /// A hook that no command waits for needs to read the database.
    Fetch(Box<AbandonedCall>),
    /// A script's transaction that no command waits for.
    Transact(Box<PendingTransaction>),
    /// It is now a new entity, in this slot.
    Respawned(Slot),
    /// The rules have sent it to this space, which may be the one that it was in.
    SentTo(SpaceId),
    /// The space is instanced, so the player stays where it is until the node has found it a copy.
    WantsInstance {
        space: SpaceId,
        cell: Cell,
    },
    ChangedSpace,
    /// It has asked for the route with this id.
    RouteRequested(u64),
}
