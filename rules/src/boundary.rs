//! The boundary between the rules and the node that runs them.
//!
//! - [`Mind`] has every call that the node makes for an entity. [`Scripts`] loads a world's scripts,
//!   and runs the hooks that have no entity.
//! - [`Turn`] and [`View`] are all that the rules may see, and [`Action`] is all that they may do.
//!
//! Nothing here tells a ghost from a local entity, and no action writes another entity. So a rule
//! behaves the same wherever its entities are.

mod body;
mod mind;

use tessera_proto::{
    client::{ChatChannel, ChatLine, Inventory, ResultCode, ScriptValue, event, server_message},
    game::{Goods, Publication, Retreat, ScriptTransaction, Spawn, SpawnLoot, effect},
    stored::{ScriptMessage, Spot},
};
use tessera_world::{ArchetypeId, Cell, Door, Grid, Motion, Point, SpaceId, World};

pub use self::mind::{Answer, Mind, PackedMind, PackedPlayer};
pub use crate::{
    player::{AbandonedCall, PendingTransaction, Uncommitted},
    properties::Properties,
    script::{Reads, Schedule, ScriptLog, Scripts, WorldEvent, WorldReply, WorldTurn},
};

/// Opaque, and never used for another entity.
pub type EntityId = u64;
pub type CharacterId = u64;
/// A change that an entity makes to itself, because another asked it to.
pub type Effect = effect::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DoorId {
    pub space: SpaceId,
    /// In its space's doors.
    pub index: usize,
}

impl DoorId {
    pub fn find(world: &World, space: SpaceId, key: &str) -> Option<Self> {
        Some(Self { space, index: world[space].door_index(key)? })
    }

    pub fn data(self, world: &World) -> &Door {
        &world[self.space].doors[self.index]
    }
}

/// Who made an attack. A player stays the same through a respawn or a log-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attacker {
    Player(CharacterId),
    Monster(EntityId),
}

impl Attacker {
    /// A monster's `character` is 0.
    pub fn new(entity: EntityId, character: CharacterId) -> Self {
        if character == 0 { Self::Monster(entity) } else { Self::Player(character) }
    }
}

/// What anyone can see of an entity.
#[derive(Clone, Debug)]
pub struct Body {
    pub id: EntityId,
    pub archetype: ArchetypeId,
    pub space: SpaceId,
    pub motion: Motion,
    pub properties: Properties,
}

/// The world within the view range of the entity whose turn it is, and perhaps beyond.
pub trait View {
    fn body(&self, id: EntityId) -> Option<&Body>;
    /// The creatures whose cell is at most `range_cells` from `centre` on both axes, by id. Hidden
    /// ones are among them.
    fn near(&self, space: SpaceId, centre: Cell, range_cells: u16) -> Vec<&Body>;
    /// The same for ground items.
    fn heaps_near(&self, space: SpaceId, centre: Cell, range_cells: u16) -> Vec<&Body>;
    /// Those of the entity whose turn it is, the oldest first.
    fn pets(&self) -> Vec<&Body>;
    /// Whether no solid body is in the cell, or about to be.
    fn is_free(&self, space: SpaceId, cell: Cell) -> bool;
    /// The space's grid, with the doors as they are now.
    fn grid(&self, space: SpaceId) -> &Grid;
    /// The place for an item that `me`, whose turn it is, puts down. That is its own cell or, in a
    /// doorway, the nearest on the side that it came from, so that no door closes over the item.
    /// The times and the reservation are left at 0, for the rules to set.
    fn spot(&self, me: &Body) -> Spot;
    /// Whether the door has been told to open or close, and has yet to.
    fn is_moving(&self, door: DoorId) -> bool;
    fn is_open(&self, door: DoorId) -> bool;
    /// A world variable, as last heard of.
    fn variable(&self, name: &str) -> Option<&ScriptValue>;
    /// The time of its last [`Action::Retreat`], wherever it is.
    fn retreat_ms(&self, attacker: Attacker) -> Option<u64>;
    /// Whether a player has so many transactions waiting that no hook may add one.
    fn is_backlogged(&self, character: CharacterId) -> bool;
    /// Whether a player has an [`AbandonedCall`] that has yet to be resumed.
    fn has_abandoned_call(&self, character: CharacterId) -> bool;
}

/// One entity's turn to act.
pub struct Turn<'a> {
    pub now_ms: u64,
    pub world: &'a World,
    pub scripts: Option<&'a Scripts>,
    pub view: &'a dyn View,
    pub me: &'a Body,
    /// Whether any player is near enough that it may soon see `me`.
    pub is_watched: bool,
    /// Whether the server is short of time, so that what can wait should.
    pub is_overloaded: bool,
    /// Whether a walk that it asked for has yet to get its route.
    pub awaits_route: bool,
    pub rng: &'a mut fastrand::Rng,
    pub actions: &'a mut Vec<Action>,
}

/// Why an entity has a turn, if not for a player's command.
#[derive(Clone, Debug)]
pub enum Stimulus {
    /// The time that it asked for has come. If it is asleep, a player has come near.
    Alarm,
    Effect(Effect),
    /// A route that it asked for has come, and may fall short of the goal.
    Routed {
        reaches: bool,
    },
    /// A player has moved into another cell, in a space with portals or watched areas.
    Stepped {
        /// Where it was at `since_ms`.
        from: Cell,
        since_ms: u64,
    },
    /// A player has got where it is other than by walking.
    Placed,
    /// A player has come into the world, not merely to this node.
    Entered,
    /// A dead player has come back, as this new entity.
    Respawned,
    /// A script has just spawned it, perhaps to fight `foe`.
    Spawned {
        foe: Option<EntityId>,
    },
    /// A pet's owner has changed in a way that [`Mind::is_in_step_with`] notices, or has jumped.
    Owner {
        /// It is another than before if the owner has respawned.
        entity: EntityId,
        has_jumped: bool,
    },
    /// Its target has hidden.
    TargetHidden,
    /// It is about to be saved for the last time.
    Leaving,
    /// The world was reloaded. A player runs its hooks. An idle monster recovers its health, which
    /// the reload may have raised.
    Reloaded,
    /// A transaction has posted this to a player.
    Message(ScriptMessage),
    /// A hook has sent this to a channel that a player is in.
    Signal(ScriptMessage),
    /// The database has committed a newer inventory for a player.
    Inventory(Inventory),
    /// A player's hand-off was called off. Its motion has run on since `frozen_ms`.
    Thawed {
        frozen_ms: u64,
    },
    /// The database has decided the transaction that a player began.
    Decided {
        transaction: Box<PendingTransaction>,
        code: ResultCode,
        /// False if an earlier sending of the command succeeded. The player has then had the
        /// benefit.
        is_fresh: bool,
    },
}

/// What an entity does, in order.
#[derive(Debug)]
pub enum Action {
    /// Walks to the cell, or to the nearest that can be reached. The walk starts when a route is
    /// found.
    WalkTo(Cell),
    /// The same, unless the way is longer than `path_cells_max`. With `beside`, it stops a step
    /// short.
    Approach {
        goal: Cell,
        beside: bool,
        path_cells_max: u16,
    },
    /// Walks on in that direction, until another action moves it.
    Head {
        degrees: u16,
    },
    Stop {
        facing: Option<u16>,
    },
    /// Ends any walk at the centre of the present cell.
    Halt,
    /// A dash or a knock-back: straight, at its own speed, up to the first wall or body.
    Push {
        degrees: u16,
        cells: u16,
        speed: u32,
    },
    /// Jumps to the nearest free cell. In an instanced space, a player goes to its own copy.
    Teleport {
        space: SpaceId,
        cell: Cell,
    },
    /// The same, as a new entity.
    Respawn {
        space: SpaceId,
        cell: Cell,
    },
    Vanish,
    /// Shows an event to those who see the entity.
    Show(event::Kind),
    Say(ChatLine),
    /// Sends a message to the player's own client.
    Tell(server_message::Body),
    /// A player starts or stops hearing a channel.
    Join(String),
    Leave(String),
    /// A player's [`Mind::ignored`] has changed.
    Ignore,
    /// For all players in a channel, wherever they are.
    Publish(Box<Publication>),
    /// A player's hook, which no command waits for, needs these reads, or only has to wait for an
    /// earlier such hook. [`Mind::resume`] must follow.
    Fetch(Box<AbandonedCall>),
    /// A transaction that no command waits for.
    Transact(Box<PendingTransaction>),
    /// A transaction that has no bag, such as the swap of a world variable.
    TransactForWorld(Box<ScriptTransaction>),
    /// Delivers the effect exactly once, wherever the target is.
    Send {
        target: EntityId,
        effect: Effect,
    },
    /// It has entered a safe area while its attacks last. That calls them off everywhere, a
    /// moment later.
    Retreat(Retreat),
    /// Makes a projectile, which flies straight from the entity to `to`.
    Shoot {
        archetype: ArchetypeId,
        to: Point,
        speed: u32,
        mind: Mind,
    },
    /// Puts new goods on the ground, once per entity.
    DropLoot {
        goods: Vec<Goods>,
        spot: Spot,
    },
    /// Makes a monster, an NPC or a prop, a moment later, wherever its zone is simulated.
    Spawn(Box<Spawn>),
    /// The same at once, as the entity's pet.
    SpawnPet(Box<Spawn>),
    SpawnLoot(Box<SpawnLoot>),
    /// Destroys a ground item, a moment later.
    RemoveLoot(EntityId),
    /// Opens or closes a door for everyone, a moment later. Whoever stands in a door that closes is
    /// put back.
    MoveDoor {
        door: DoorId,
        open: bool,
    },
}

impl Action {
    /// A line in the player's own chat.
    pub fn notice(text: String) -> Self {
        let line = ChatLine { channel: ChatChannel::Notice.into(), text, ..ChatLine::default() };
        Self::Tell(server_message::Body::ChatLine(line))
    }
}

impl<'a> Turn<'a> {
    pub fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    /// Whether it has teleported in this turn. `me` is then still where it was.
    pub fn has_jumped(&self) -> bool {
        self.actions.iter().any(|action| matches!(action, Action::Teleport { .. }))
    }

    pub fn position(&self) -> Point {
        self.me.motion.position_at(self.now_ms)
    }

    pub fn cell(&self) -> Cell {
        self.me.cell_at(self.now_ms)
    }

    pub fn view_cells(&self) -> u16 {
        self.world[self.me.space].view_range_cells
    }

    /// Another entity within view, and not hidden from this one. Any farther, and whether it is
    /// known would depend on where the nodes' borders lie.
    pub fn other(&self, id: EntityId) -> Option<&'a Body> {
        let range_cells = self.view_cells().into();
        self.view.body(id).filter(|body| {
            body.space == self.me.space
                && id != self.me.id
                && body.cell_at(self.now_ms).reach(self.cell()) <= range_cells
                && self.me.perceives(body)
        })
    }

    /// The id as every client may be told it: 0 for a hidden entity.
    pub(crate) fn public_id(&self, id: EntityId) -> EntityId {
        if self.view.body(id).is_some_and(Body::is_hidden) { 0 } else { id }
    }

    /// Walls and closed doors block sight. Bodies do not.
    pub fn has_sight(&self, from: Cell, to: Cell) -> bool {
        self.view.grid(self.me.space).line_is_clear(from.centre(), to.centre())
    }

    /// Where an item will lie that the entity puts down, and on what terms.
    pub(crate) fn spot_here(&self, reserved_for: Option<u64>) -> Spot {
        let tuning = &self.world.tuning;
        Spot {
            expires_ms: self.now_ms + tuning.ground_item_ms,
            reserved_for: reserved_for.unwrap_or(0),
            reserved_until_ms: reserved_for.map_or(0, |_| self.now_ms + tuning.loot_reserved_ms),
            ..self.view.spot(self.me)
        }
    }
}
