//! Reads the arguments of `spawn` and `spawn_loot`.

use mlua::{Lua, Value};
use tessera_proto::{
    game::{Spawn, SpawnLoot, script_command::Kind},
    stored::Destination,
};
use tessera_world::{ArchetypeId, Cell, SpaceId};

use super::{
    acting::{TIMER_SECONDS_MAX, assignment},
    arguments::{self, Entity, Fields, known, within},
    call::{Call, Subject},
    fail, items,
};
use crate::creature::memory::{Memory, VARIABLE_BYTES_MAX};

/// An hour. Each node shows all the heaps of its zones.
const LOOT_SECONDS_MAX: f64 = 3600.0;

/// `spawner` is None for `game.spawn`, which is given its place.
pub fn spawn(
    lua: &Lua,
    call: &Call,
    spawner: Option<Entity>,
    (kind, options): (String, Option<Fields>),
) -> mlua::Result<()> {
    let (world, mut options) = (call.world, options.unwrap_or_default());
    let is_spawnable = |&id: &ArchetypeId| world[id].nature().is_some();
    known("monster, NPC or prop", &kind, arguments::kind(world, &kind).filter(is_spawnable))?;
    let owner = options.take::<Option<Entity>>(lua, "owner")?;
    if owner.is_some_and(|it| call.body(it).owner().is_some()) {
        return fail("a pet cannot be an `owner`");
    }
    let (space, cell) = match (options.take(lua, "at")?, owner.or(spawner)) {
        (Value::Nil, None) => return fail("`at` is missing"),
        (Value::Nil, Some(it)) => (call.body(it).space, call.body(it).cell_at(call.now_ms)),
        (at, _) => place(lua, call, at)?,
    };
    let faction = options.take::<Option<String>>(lua, "faction")?;
    let faction = faction.map(|key| known("faction", &key, world.faction_id(&key)).map(|_| key));
    let variables = options.take::<Option<Fields>>(lua, "set")?.unwrap_or_default().0;
    let set = variables.into_iter().map(|(name, value)| assignment(call, name, &value));
    let spawn = Spawn {
        at: Some(Destination { space: world[space].key.clone(), cell: Some(cell.into()) }),
        lifetime_ms: lifetime_ms(lua, &mut options, TIMER_SECONDS_MAX)?,
        set: set.collect::<mlua::Result<_>>()?,
        faction: faction.transpose()?.unwrap_or_default(),
        foe: options.take::<Option<Entity>>(lua, "engage")?.map_or(0, |foe| foe.0),
        maker: 0,
        kind,
    };
    options.finish()?;
    if Memory::default().excess_with(&spawn.set).is_some() {
        return fail(format!("`set` can take at most {VARIABLE_BYTES_MAX} bytes"));
    }
    match owner {
        Some(owner) => call.order(owner, Kind::SpawnPet(spawn)),
        None => call.order(spawner.unwrap_or(call.me()), Kind::Spawn(spawn)),
    }
}

pub fn loot(
    lua: &Lua,
    call: &Call,
    _: Entity,
    (loot, options): (Value, Option<Fields>),
) -> mlua::Result<Kind> {
    let (goods, mut options) =
        (items::loot_from_lua(lua, call.world, loot)?, options.unwrap_or_default());
    let at =
        options.take::<Option<Value>>(lua, "at")?.map(|at| place(lua, call, at)).transpose()?;
    if at.is_some_and(|(space, _)| space != call.turn().me.space) {
        return fail("loot cannot be spawned in another space");
    }
    let lifetime_ms = lifetime_ms(lua, &mut options, LOOT_SECONDS_MAX)?;
    let reserved_for = match options.take::<Option<Entity>>(lua, "reserved_for")? {
        Some(it) => {
            call.body(it).acts_for().map_or_else(|| fail("`reserved_for` is no player"), Ok)?
        }
        None => 0,
    };
    options.finish()?;
    Ok(Kind::SpawnLoot(SpawnLoot {
        goods,
        at: at.map(|(_, cell)| cell.into()),
        lifetime_ms: lifetime_ms.unwrap_or(call.world.tuning.ground_item_ms),
        reserved_for,
    }))
}

fn lifetime_ms(lua: &Lua, options: &mut Fields, seconds_max: f64) -> mlua::Result<Option<u64>> {
    let seconds = options.take::<Option<f64>>(lua, "seconds")?;
    seconds
        .map(|it| Ok((within("`seconds`", it, 0.05..=seconds_max)? * 1000.0).round() as u64))
        .transpose()
}

/// An instanced space stands for the hook's own copy of it. A cell beyond the edge is moved onto the
/// map, since it often comes from adding to a position.
fn place(lua: &Lua, call: &Call, at: Value) -> mlua::Result<(SpaceId, Cell)> {
    let world = call.world;
    let own =
        if let Subject::Entity { turn, .. } = call.subject { Some(turn.me.space) } else { None };
    let (space, cell) = arguments::place_from(lua, world, own, at)?;
    let cell = arguments::onto_map(world, space, cell);
    match own.filter(|&own| world.original(own) == space) {
        Some(own) => Ok((own, cell)),
        None if world[space].is_shared() => Ok((space, cell)),
        None => fail(format!(
            "`{}` has instances, so only a hook inside it can spawn there",
            world[space].key
        )),
    }
}
