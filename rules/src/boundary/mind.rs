//! Every call that a node makes into the rules for an entity.

use std::fmt;

use tessera_proto::{
    client::{Inventory, PropertyKey, ResultCode, command::Action as Command},
    game::{Found, Spawn},
    stored::{Activity, MonsterState, Vitals},
};
use tessera_world::{ArchetypeId, Cell, World};

use super::{
    AbandonedCall, Body, CharacterId, EntityId, PendingTransaction, Properties, Scripts, Stimulus,
    Turn, Uncommitted,
};
use crate::{arrow::Arrow, monster::Monster, player::Player, script::Audience};

/// The private state of a player, a monster or a projectile.
///
/// The node reads the properties, the speed and the next alarm from it after each turn. So those
/// cannot fall out of step with it.
#[derive(Clone)]
pub struct Mind(Kind);

#[derive(Clone)]
enum Kind {
    Player(Box<Player>),
    Monster(Box<Monster>),
    Arrow(Box<Arrow>),
}

/// A mind in a form that survives a hand-off and a reload. It names content by key, and keeps each
/// timer as the time that remains.
pub enum PackedMind {
    Player(Box<PackedPlayer>),
    Monster { kind: String, state: Box<MonsterState> },
}

#[derive(Default)]
pub struct PackedPlayer {
    pub character: CharacterId,
    pub name: String,
    pub class: String,
    pub appearance: String,
    pub inventory: Inventory,
    /// None for a character that has never played.
    pub vitals: Option<Vitals>,
    /// None at a log-in.
    pub activity: Option<Activity>,
    /// Only a reload needs it. A hand-off waits until no transaction is in flight.
    pub uncommitted: Uncommitted,
}

/// How a player's command is to be answered.
pub enum Answer {
    Now(ResultCode),
    /// An allowance has run out.
    Throttled,
    /// The database decides. A refusal goes there too, since the same operation may have been
    /// committed before.
    AfterCommit(Result<Box<PendingTransaction>, ResultCode>),
    /// The scripts let a whisper or a world line pass. The gateway is to deliver and answer it.
    Relay,
    /// A hook needs these reads first. [`Mind::resume`] must follow.
    AfterFetch(Box<AbandonedCall>),
}

impl Mind {
    /// The monster sleeps until its first alarm.
    pub fn new_monster(world: &World, archetype: ArchetypeId, home: Cell) -> Self {
        Self(Kind::Monster(Monster::new(world, archetype, home).into()))
    }

    /// None if the world no longer has that kind. [`Stimulus::Spawned`] must follow.
    pub fn of_spawn(
        world: &World,
        now_ms: u64,
        spawn: &Spawn,
        home: Cell,
        owner: Option<&Body>,
    ) -> Option<Self> {
        let archetype = monster_kind(world, &spawn.kind)?;
        let monster = Monster::new(world, archetype, home).spawned(world, now_ms, spawn, owner);
        Some(Self(Kind::Monster(monster.into())))
    }

    pub(crate) fn of_arrow(arrow: Arrow) -> Self {
        Self(Kind::Arrow(arrow.into()))
    }

    /// Panics for a projectile, which is never handed off and ends at a reload.
    pub fn pack(&self, world: &World, now_ms: u64) -> PackedMind {
        match &self.0 {
            Kind::Player(player) => PackedMind::Player(player.pack(world, now_ms).into()),
            Kind::Monster(monster) => monster.pack(world, now_ms),
            Kind::Arrow(_) => unreachable!("a projectile is never packed"),
        }
    }

    /// None if the world no longer has that kind of monster. A player whose class it no longer has
    /// gets the start class.
    pub fn unpack(world: &World, now_ms: u64, packed: PackedMind) -> Option<Self> {
        Some(Self(match packed {
            PackedMind::Player(player) => {
                Kind::Player(Player::unpack(world, now_ms, *player).into())
            }
            PackedMind::Monster { kind, state } => {
                let archetype = monster_kind(world, &kind)?;
                Kind::Monster(Monster::unpack(world, now_ms, archetype, &state).into())
            }
        }))
    }

    pub fn archetype(&self) -> ArchetypeId {
        match &self.0 {
            Kind::Player(player) => player.archetype(),
            Kind::Monster(monster) => monster.archetype(),
            Kind::Arrow(arrow) => arrow.archetype(),
        }
    }

    pub fn react(&mut self, turn: &mut Turn, stimulus: Stimulus) {
        match &mut self.0 {
            Kind::Player(player) => player.react(turn, stimulus),
            Kind::Monster(monster) => monster.react(turn, stimulus),
            Kind::Arrow(arrow) => arrow.fly(turn),
        }
    }

    /// When it next needs a turn.
    pub fn alarm_ms(&self) -> Option<u64> {
        match &self.0 {
            Kind::Player(player) => player.alarm_ms(),
            Kind::Monster(monster) => monster.alarm_ms(),
            Kind::Arrow(arrow) => Some(arrow.alarm_ms()),
        }
    }

    /// Its walking speed, in subcells per second.
    pub fn speed(&self) -> u32 {
        match &self.0 {
            Kind::Player(player) => player.creature.speed(),
            Kind::Monster(monster) => monster.creature.speed(),
            Kind::Arrow(_) => 0,
        }
    }

    /// Updates the properties that everyone may see.
    pub fn show(&self, world: &World, scripts: Option<&Scripts>, properties: &mut Properties) {
        let creature = match &self.0 {
            Kind::Player(player) => {
                player.show(world, properties);
                &player.creature
            }
            Kind::Monster(monster) => {
                monster.show(world, properties);
                &monster.creature
            }
            Kind::Arrow(_) => return,
        };
        if let Some(names) = scripts.map(|scripts| scripts.properties(Audience::Public)) {
            creature.memory.show(names, PropertyKey::Scripted, properties);
        }
    }

    /// The properties for a new body. They include those that never change, such as a player's
    /// name.
    pub fn first_properties(&self, world: &World, scripts: Option<&Scripts>) -> Properties {
        let mut properties = Properties::default();
        if let Kind::Player(player) = &self.0 {
            player.show_profile(&mut properties);
        }
        self.show(world, scripts, &mut properties);
        properties
    }

    /// False for a projectile.
    pub fn is_alive(&self) -> bool {
        match &self.0 {
            Kind::Player(player) => player.creature.is_alive(),
            Kind::Monster(monster) => monster.creature.is_alive(),
            Kind::Arrow(_) => false,
        }
    }

    /// Only a monster has one.
    pub fn home(&self) -> Option<Cell> {
        self.monster().map(Monster::home)
    }

    /// Whether it is a monster that waits for a player to come near.
    pub fn is_asleep(&self) -> bool {
        self.monster().is_some_and(Monster::is_asleep)
    }

    /// Only a pet has one.
    pub fn owner(&self) -> Option<EntityId> {
        self.monster()?.owner()
    }

    /// Whether a pet shares its owner's party, faction and hiding. If not, it needs a
    /// [`Stimulus::Owner`].
    pub fn is_in_step_with(&self, world: &World, owner: &Body) -> bool {
        self.monster().is_none_or(|pet| pet.is_in_step_with(world, owner))
    }

    fn monster(&self) -> Option<&Monster> {
        if let Kind::Monster(monster) = &self.0 { Some(monster) } else { None }
    }
}

/// The calls for a player. Each panics for any other mind.
impl Mind {
    /// Runs a command. `has_operation` says whether the client can repeat it. If a later move has
    /// overtaken the command, `overtaken_at` is where the player stood then.
    pub fn execute(
        &mut self,
        turn: &mut Turn,
        command: &Command,
        has_operation: bool,
        overtaken_at: Option<Cell>,
    ) -> Answer {
        self.player_mut().execute(turn, command, has_operation, overtaken_at)
    }

    /// Runs a hook again, with the answers to its queries. If the hook was a command's, this gives
    /// how that is to be answered now.
    pub fn resume(
        &mut self,
        turn: &mut Turn,
        call: AbandonedCall,
        found: Vec<Found>,
    ) -> Option<Answer> {
        self.player_mut().resume(turn, call, found)
    }

    /// Call it just before the transaction goes to the database, since earlier transactions may
    /// have changed what this one needs. [`Stimulus::Decided`] must follow, also after a refusal.
    pub fn begin_transaction(&mut self, pending: &PendingTransaction) -> Result<(), ResultCode> {
        self.player_mut().begin_transaction(pending)
    }

    /// What a checkpoint stores.
    pub fn vitals(&self, world: &World, now_ms: u64) -> Vitals {
        self.player().vitals(world, now_ms)
    }

    /// The vitals that the player will have if the transaction commits. It changes nothing.
    pub fn vitals_after(&self, turn: &mut Turn, pending: &PendingTransaction) -> Vitals {
        self.player().vitals_after(turn, pending)
    }

    /// As last committed.
    pub fn inventory(&self) -> &Inventory {
        self.player().inventory()
    }

    /// All that it hears. [`Action::Join`](super::Action::Join) and `Leave` tell of each change.
    pub fn channels(&self) -> Vec<String> {
        self.player().channels()
    }

    /// The names of those whose chat it is not to hear.
    pub fn ignored(&self) -> &[String] {
        self.player().ignored()
    }

    pub fn is_in_combat(&self) -> bool {
        self.player().is_in_combat()
    }

    /// Updates the properties that only the player's own client may see.
    pub fn show_to_owner(
        &self,
        world: &World,
        scripts: Option<&Scripts>,
        properties: &mut Properties,
    ) {
        self.player().show_to_owner(world, scripts, properties);
    }

    fn player(&self) -> &Player {
        let Kind::Player(player) = &self.0 else { unreachable!("the call is only for a player") };
        player
    }

    fn player_mut(&mut self) -> &mut Player {
        let Kind::Player(player) = &mut self.0 else {
            unreachable!("the call is only for a player")
        };
        player
    }
}

fn monster_kind(world: &World, key: &str) -> Option<ArchetypeId> {
    world.archetype_id(key).filter(|&id| world[id].nature().is_some())
}

impl fmt::Debug for Mind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Mind").field(&self.archetype()).finish()
    }
}
