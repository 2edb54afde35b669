//! What a script can tell of an entity.

use mlua::{IntoLua, Lua, LuaString, Table, Value};
use tessera_proto::client::{PropertyKey, Stack, property};
use tessera_world::{GOLD, Nature};

use super::{
    arguments::{self, Entity, known, within},
    call::{Call, define},
    fail, items, values,
};
use crate::{
    boundary::{Body, Turn},
    creature::Aim,
    standing::Standing,
};

/// What `loot_near` gives, at most. Players can litter a place with any number.
const HEAPS_MAX: usize = 256;

pub fn field(lua: &Lua, call: &Call, entity: Entity, name: &str) -> mlua::Result<Value> {
    let (turn, body) = (call.turn(), call.body(entity));
    let (world, own) = (turn.world, call.is_me(entity).then_some(call.own()));
    let archetype = &world[body.archetype];
    let number = |whole: i64| Ok(Value::Number(whole as f64));
    let shown = |key| body.properties.integer(key);
    let health = || own.map_or_else(|| shown(PropertyKey::Health), |own| own.creature.health);
    let position = || world[body.space].coordinates.position(body.cell_at(turn.now_ms));
    match name {
        "id" => body.id.to_string().into_lua(lua),
        "kind" => archetype.key.as_str().into_lua(lua),
        "name" => body.name(world).into_lua(lua),
        "character" => body.character().map(|id| id.to_string()).into_lua(lua),
        "party" => body.party().map(|id| id.to_string()).into_lua(lua),
        "is_player" => body.character().is_some().into_lua(lua),
        "is_monster" => (archetype.nature() == Some(Nature::Monster)).into_lua(lua),
        "is_npc" => (archetype.nature() == Some(Nature::Npc)).into_lua(lua),
        "is_prop" => (archetype.nature() == Some(Nature::Prop)).into_lua(lua),
        "is_alive" => (health() > 0).into_lua(lua),
        "is_hidden" => body.is_hidden().into_lua(lua),
        "faction" => body.faction(world).map(|id| world[id].key.as_str()).into_lua(lua),
        "owner" => body.owner().and_then(|id| Entity::in_view(turn, id)).into_lua(lua),
        "is_moving" => (turn.now_ms < body.motion.end_ms()).into_lua(lua),
        "health" => number(health()),
        "health_max" => {
            number(own.map_or(shown(PropertyKey::HealthMax), |own| own.creature.stats.health()))
        }
        "level" => number(own.map_or(shown(PropertyKey::Level), |own| own.level.into())),
        "space" => world[world.original(body.space)].key.as_str().into_lua(lua),
        "x" => position()[0].into_lua(lua),
        "y" => position()[1].into_lua(lua),
        "target" => {
            let target = own.map_or_else(|| body.target(), |own| own.creature.target);
            target.and_then(|id| Entity::in_view(turn, id)).into_lua(lua)
        }
        "mana" => number(call.own_of(entity, name)?.creature.mana),
        "mana_max" => number(call.own_of(entity, name)?.creature.stats.mana()),
        "attack" => number(call.own_of(entity, name)?.creature.stats.attack()),
        "defence" => number(call.own_of(entity, name)?.creature.stats.defence()),
        "experience" => (call.own_of(entity, name)?.experience as f64).into_lua(lua),
        "is_fighting" => call.own_of(entity, name)?.is_fighting.into_lua(lua),
        _ => fail(format!("an entity has no `{name}`; a variable is read with `get`")),
    }
}

pub fn add_methods(lua: &Lua, methods: &Table) -> mlua::Result<()> {
    define(lua, methods, "get", get)?;
    define(lua, methods, "count", count)?;
    define(lua, methods, "items", stacks)?;
    define(lua, methods, "near", near)?;
    define(lua, methods, "loot_near", loot_near)?;
    define(lua, methods, "has_buff", |_, call, (entity, key): (Entity, String)| {
        Ok(buff_stacks(call, entity, &key)? > 0.0)
    })?;
    define(lua, methods, "stacks", |_, call, (entity, key): (Entity, String)| {
        buff_stacks(call, entity, &key)
    })?;
    define(lua, methods, "stat", |_, call, (entity, key): (Entity, String)| {
        let stat = known("stat", &key, call.world.stat_id(&key))?;
        Ok(call.own_of(entity, "stat")?.creature.stats[stat] as f64 / stat.scale())
    })?;
    define(lua, methods, "bonus", |lua, call, (entity, name): (Entity, String)| {
        let bonus = call.own_of(entity, "bonus")?.creature.memory.bonus(&name);
        items::bonus_to_lua(lua, bonus.into_iter().flat_map(|it| &it.amounts))
    })?;
    define(lua, methods, "skills", |lua, call, entity| {
        let skills = call.own_of(entity, "skills")?.skills.iter();
        lua.create_sequence_from(skills.map(|&id| call.world[id].key.as_str()))
    })?;
    define(lua, methods, "knows", |_, call, (entity, key): (Entity, String)| {
        let skill = known("skill", &key, call.world.skill_id(&key))?;
        Ok(call.own_of(entity, "knows")?.skills.contains(&skill))
    })?;
    define(lua, methods, "pets", |lua, call, (entity, kind): (Entity, Option<String>)| {
        let kind = kind
            .map(|key| known("monster, NPC or prop", &key, arguments::kind(call.world, &key)))
            .transpose()?;
        let mut pets = call.own_of(entity, "pets").map(|_| call.turn().view.pets())?;
        pets.retain(|pet| pet.is_alive() && kind.is_none_or(|kind| pet.archetype == kind));
        lua.create_sequence_from(pets.into_iter().map(|pet| Entity(pet.id)))
    })?;
    for (name, may) in
        [("may_harm", Standing::may_harm as fn(_, _, &_) -> _), ("may_help", Standing::may_help)]
    {
        define(lua, methods, name, move |_, call, (one, other): (Entity, Entity)| {
            let [one, other] = [one, other].map(|it| Standing::of(call.body(it), call.turn()));
            Ok(may(one, other, call.world))
        })?;
    }
    define(lua, methods, "distance", |_, call, (one, other): (Entity, Entity)| {
        let cell = |entity| call.body(entity).cell_at(call.now_ms);
        Ok(cell(one).reach(cell(other)))
    })?;
    define(lua, methods, "can_see", |_, call, (one, other): (Entity, Entity)| {
        let cell = |entity| call.body(entity).cell_at(call.now_ms);
        Ok(call.turn().has_sight(cell(one), cell(other)))
    })?;
    define(lua, methods, "is_in", |_, call, (entity, name): (Entity, String)| {
        let (turn, body) = (call.turn(), call.body(entity));
        let (space, area) = arguments::area(turn.world, &name)?;
        Ok(turn.world.original(body.space) == space && area.contains(body.cell_at(turn.now_ms)))
    })?;
    define(lua, methods, "can_cast", can_cast)
}

fn get(lua: &Lua, call: &Call, (entity, name): (Entity, LuaString)) -> mlua::Result<Value> {
    let name = &*name.to_str()?;
    if call.is_me(entity) {
        return call.own_variable(name, |value| values::to_lua(lua, value));
    }
    if !call.scripts.is_public(name) {
        return fail(format!("`{name}` is no public property, so it cannot be read of another"));
    }
    let shown = call.body(entity).properties.table(PropertyKey::Scripted);
    values::to_lua(lua, shown.and_then(|table| table.fields.get(name)))
}

fn count(_: &Lua, call: &Call, (entity, item): (Entity, String)) -> mlua::Result<f64> {
    known("item", &item, call.world.item_id(&item))?;
    Ok(call.own_of(entity, "count")?.inventory.map_or(0.0, |inventory| {
        let stacks = inventory.stacks.iter().filter(|it| it.item == item && it.worn.is_empty());
        if item == GOLD {
            inventory.gold as f64
        } else {
            stacks.fold(0.0, |sum, it| sum + it.count as f64)
        }
    }))
}

fn stacks(lua: &Lua, call: &Call, entity: Entity) -> mlua::Result<Table> {
    let stacks: &[Stack] =
        match (call.own().inventory, call.body(entity).properties.get(PropertyKey::Equipment)) {
            (Some(inventory), _) if call.is_me(entity) => &inventory.stacks,
            (_, Some(property::Value::Equipment(equipment))) => &equipment.stacks,
            _ => &[],
        };
    items::stacks_to_lua(lua, stacks)
}

fn near(
    lua: &Lua,
    call: &Call,
    (entity, range, kind): (Entity, f64, Option<LuaString>),
) -> mlua::Result<Table> {
    let (turn, centre) = (call.turn(), call.body(entity).cell_at(call.now_ms));
    let range_cells = within_view(turn, range)?;
    let kind = kind.map(|kind| kind.to_str()).transpose()?;
    let archetype = match kind.as_deref() {
        None | Some("player") => None,
        Some(key) => Some(known("class, monster or NPC", key, arguments::kind(turn.world, key))?),
    };
    let is_of_kind = |body: &Body| match archetype {
        Some(archetype) => body.archetype == archetype,
        None => kind.is_none() || body.character().is_some(),
    };
    let mut bodies = turn.view.near(turn.me.space, centre, range_cells);
    bodies.retain(|body| {
        body.id != entity.0
            && is_of_kind(body)
            && body.is_alive()
            && turn.me.perceives(body)
            && (call.is_me(entity) || Entity::in_view(turn, body.id).is_some())
    });
    bodies.sort_by_cached_key(|body| body.cell_at(turn.now_ms).reach(centre));
    lua.create_sequence_from(bodies.into_iter().map(|body| Entity(body.id)))
}

fn loot_near(lua: &Lua, call: &Call, (entity, range): (Entity, f64)) -> mlua::Result<Table> {
    let turn = call.own_of(entity, "loot_near").map(|_| call.turn())?;
    let mut heaps = turn.view.heaps_near(turn.me.space, turn.cell(), within_view(turn, range)?);
    heaps.sort_by_cached_key(|heap| heap.cell_at(turn.now_ms).reach(turn.cell()));
    let heaps = heaps.into_iter().take(HEAPS_MAX).map(|heap| items::heap_to_lua(lua, turn, heap));
    lua.create_sequence_from(heaps.collect::<mlua::Result<Vec<_>>>()?)
}

fn within_view(turn: &Turn, range: f64) -> mlua::Result<u16> {
    Ok(within("a range", range, 0.0..=f64::INFINITY)?.min(turn.view_cells().into()) as u16)
}

fn buff_stacks(call: &Call, entity: Entity, key: &str) -> mlua::Result<f64> {
    let (buff, body) = (known("buff", key, call.world.buff_id(key))?, call.body(entity));
    if call.is_me(entity) {
        return Ok(call.own().creature.stacks(buff).into());
    }
    let stacked = body.properties.table(PropertyKey::BuffStacks).and_then(|it| it.fields.get(key));
    Ok(stacked.and_then(|it| it.as_number()).unwrap_or(body.buffs().any(|it| it == key).into()))
}

fn can_cast(
    lua: &Lua,
    call: &Call,
    (entity, key, target): (Entity, LuaString, Value),
) -> mlua::Result<bool> {
    let key = &*key.to_str()?;
    let skill = known("skill", key, call.world.skill_id(key))?;
    let aim = Aim::from(arguments::aim(lua, call.turn(), target)?);
    let creature = call.own_of(entity, "can_cast")?.creature;
    Ok(creature.is_alive() && creature.check_skill(call.turn(), skill, aim).is_ok())
}
