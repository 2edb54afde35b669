//! What a script can have an entity do. Each is checked here, where the line at fault is known.

use mlua::{FromLuaMulti, Lua, Table, Value, Variadic};
use tessera_proto::{
    client::{Custom, UseSkill, script_value, use_skill::Aim},
    game::{
        Amount, Assignment, Ignoring, JoinChannel, Order, SetBonus, SetTimer, script_command::Kind,
    },
    stored::{Bonus, Destination},
};
use tessera_world::{Buff, Shape};

use super::{
    arguments::{self, Entity, Fields, List, Name, Text, amount, known, place, within},
    call::{Call, define},
    fail, futility,
    hooks::{Hook, HookEvent},
    items, spawning, transaction, values,
};
use crate::creature::memory::{VARIABLE_BYTES_MAX, bytes_of};

/// All who see the entity are sent all its public properties whenever one changes.
const PUBLIC_BYTES_MAX: usize = 512;
pub const SHOWN_BYTES_MAX: usize = 2 << 10;
const SENT_BYTES_MAX: usize = 32 << 10;
/// What a timer or a `done` hook is given, and a world variable.
pub const DATA_BYTES_MAX: usize = 1 << 10;
/// A hand-off carries them all.
const IGNORED_MAX: usize = 256;
/// Ten years.
pub const TIMER_SECONDS_MAX: f64 = 315_360_000.0;

/// Which entities a method may be called on.
#[derive(Clone, Copy)]
enum For {
    All,
    Players,
    Others,
}

pub fn add_methods(lua: &Lua, table: &Table) -> mlua::Result<()> {
    let methods = Methods { lua, table };
    methods.add("set", For::All, set)?;
    methods.add("start_timer", For::All, start_timer)?;
    methods.add("cancel_timer", For::All, |_, _, _, Name(name)| {
        Ok(Kind::Timer(SetTimer { name, ..SetTimer::default() }))
    })?;
    methods.add("hurt", For::All, |_, _, _, given| health(given).map(Kind::Hurt))?;
    methods.add("heal", For::All, |_, _, _, given| health(given).map(Kind::Heal))?;
    methods.add("add_buff", For::All, |_, call, _, key| buff(call, key).map(Kind::AddBuff))?;
    methods
        .add("remove_buff", For::All, |_, call, _, key| buff(call, key).map(Kind::RemoveBuff))?;
    methods.add("dispel", For::All, dispel)?;
    methods.add("set_bonus", For::All, |lua, call, _, (Name(name), bonus)| {
        set_bonus(lua, call, name, bonus)
    })?;
    methods.add("set_faction", For::All, |_, call, _, key: Option<String>| {
        let checked =
            key.map(|key| known("faction", &key, call.world.faction_id(&key)).map(|_| key));
        Ok(Kind::Faction(checked.transpose()?.unwrap_or_default()))
    })?;
    methods.add("hide", For::All, |_, _, _, ()| Ok(Kind::Order(Order::Hide.into())))?;
    methods.add("reveal", For::All, |_, _, _, ()| Ok(Kind::Order(Order::Reveal.into())))?;
    define(lua, table, "spawn", |lua, call, (entity, rest)| {
        spawning::spawn(lua, call, Some(entity), rest)
    })?;
    methods.add("spawn_loot", For::All, spawning::loot)?;
    methods.add("remove_loot", For::All, |_, _, _, id: String| match id.parse() {
        Ok(id) => Ok(Kind::RemoveLoot(id)),
        Err(_) => fail("the `id` of a heap is needed here"),
    })?;
    methods.add("teleport", For::All, teleport)?;
    methods.add("walk_to", For::All, walk_to)?;
    methods.add("stop", For::All, |_, _, _, ()| Ok(Kind::Order(Order::Stop.into())))?;
    methods.add("cast", For::All, cast)?;
    methods.add("say", For::All, |_, _, _, Text(text)| Ok(Kind::Say(text)))?;
    methods.add("show", For::All, |_, _, _, it| event(it, SHOWN_BYTES_MAX).map(Kind::Show))?;

    methods.add("tell", For::Players, |_, _, _, Text(text)| Ok(Kind::Tell(text)))?;
    methods.add("send", For::Players, |_, _, _, it| event(it, SENT_BYTES_MAX).map(Kind::Send))?;
    methods.add("give_experience", For::Players, |_, _, _, experience| {
        Ok(Kind::Experience(amount("experience", experience)? as u64))
    })?;
    methods.add("learn", For::Players, |_, call, _, key| skill(call, key).map(Kind::Learn))?;
    methods.add("forget", For::Players, |_, call, _, key| skill(call, key).map(Kind::Forget))?;
    methods.add("transact", For::Players, |lua, call, entity, fields| {
        if call.has_ordered(entity, |kind| matches!(kind, Kind::Transact(_))) {
            return fail("a call can make one transaction for each player");
        }
        if call.body(entity).character().is_some_and(|it| call.turn().view.is_backlogged(it)) {
            return fail("the player has too many transactions waiting");
        }
        transaction::for_player(lua, call, entity, fields).map(|it| Kind::Transact(it.into()))
    })?;
    methods.add(
        "join",
        For::Players,
        |_, _, _, (Name(channel), label): (Name, Option<Name>)| {
            Ok(Kind::Join(JoinChannel { channel, label: label.map(|it| it.0).unwrap_or_default() }))
        },
    )?;
    methods.add("leave", For::Players, |_, _, _, Name(channel)| Ok(Kind::Leave(channel)))?;
    methods.add("ignore", For::Players, |_, _, _, names: List<Name, IGNORED_MAX>| {
        Ok(Kind::Ignore(Ignoring { names: names.0.into_iter().map(|Name(name)| name).collect() }))
    })?;

    methods.add("remove", For::Others, |_, _, _, ()| Ok(Kind::Order(Order::Remove.into())))?;
    methods.add("engage", For::Others, |_, _, _, Entity(foe)| Ok(Kind::Engage(foe)))?;
    methods.add("chase", For::Others, |_, _, _, Entity(other)| Ok(Kind::Chase(other)))?;
    methods.add("go_home", For::Others, |_, _, _, ()| Ok(Kind::Order(Order::GoHome.into())))
}

struct Methods<'a> {
    lua: &'a Lua,
    table: &'a Table,
}

impl Methods<'_> {
    fn add<A: FromLuaMulti>(
        &self,
        name: &'static str,
        whom: For,
        command: impl Fn(&Lua, &Call, Entity, A) -> mlua::Result<Kind> + Send + 'static,
    ) -> mlua::Result<()> {
        define(self.lua, self.table, name, move |lua, call, (entity, rest): (Entity, A)| {
            match (whom, call.body(entity).character()) {
                (For::Players, None) => fail(format!("`{name}` is only for players")),
                (For::Others, Some(_)) => {
                    fail(format!("`{name}` is only for monsters and NPCs, or props"))
                }
                _ => {
                    let command = command(lua, call, entity, rest)?;
                    futility::check(call, name, entity, &command)?;
                    call.order(entity, command)
                }
            }
        })
    }
}

pub fn assignment(call: &Call, name: String, value: &Value) -> mlua::Result<Assignment> {
    let bytes_max =
        if call.scripts.is_public(&name) { PUBLIC_BYTES_MAX } else { VARIABLE_BYTES_MAX };
    Ok(Assignment {
        value: values::read(&format_args!("the variable `{name}`"), value, bytes_max)?,
        name,
    })
}

fn set(_: &Lua, call: &Call, entity: Entity, (name, value): (Name, Value)) -> mlua::Result<Kind> {
    let set = assignment(call, name.0, &value)?;
    if call.is_me(entity) {
        let before = call.variable_bytes.get();
        let freed = call.own_variable(&set.name, |old| bytes_of(&set.name, old));
        let after = before - freed + bytes_of(&set.name, set.value.as_ref());
        if after > VARIABLE_BYTES_MAX.max(before) {
            return fail(format!(
                "an entity's variables can take at most {VARIABLE_BYTES_MAX} bytes, and with `{}` \
                 they would take {after}",
                set.name
            ));
        }
        call.variable_bytes.set(after);
    }
    Ok(Kind::Set(set))
}

fn start_timer(
    _: &Lua,
    call: &Call,
    _: Entity,
    (Name(name), seconds, data): (Name, f64, Value),
) -> mlua::Result<Kind> {
    if call.scripts.declared.hooks.get(Hook::Timer, &name).is_empty() {
        return fail(format!("no `on_timer` hook is named `{name}`"));
    }
    let after_ms = within("a timer's seconds", seconds, 0.0..=TIMER_SECONDS_MAX)? * 1000.0;
    let data =
        values::read(&format_args!("the data of the timer `{name}`"), &data, DATA_BYTES_MAX)?;
    Ok(Kind::Timer(SetTimer { name, after_ms: Some(after_ms.round() as u64), data }))
}

fn cast(
    lua: &Lua,
    call: &Call,
    _: Entity,
    (key, rest): (String, Variadic<Value>),
) -> mlua::Result<Kind> {
    let skill = &call.world[known("skill", &key, call.world.skill_id(&key))?];
    // A target that is given as nil, such as `me.target`, may be there another time.
    if skill.needs_aim() && !skill.is_for_friends && rest.is_empty() {
        return fail(format!("`{key}` needs a target"));
    }
    let aim = arguments::aim(lua, call.turn(), rest.first().cloned().unwrap_or_default())?;
    if skill.shape == Shape::Strike && matches!(aim, Some(Aim::Position(_))) {
        return fail(format!("`{key}` is a strike, so it needs an entity and not a place"));
    }
    if call.event().is_some_and(HookEvent::is_of_a_hit) {
        return fail("`cast` cannot answer a hit at once: use `hurt`, or start a timer");
    }
    Ok(Kind::Cast(UseSkill { skill: key, aim }))
}

fn health((health, cause): (f64, Option<Name>)) -> mlua::Result<Amount> {
    let cause = cause.map(|cause| cause.0).unwrap_or_default();
    Ok(Amount { health: amount("health", health)?, cause })
}

fn buff(call: &Call, key: String) -> mlua::Result<String> {
    known("buff", &key, call.world.buff_id(&key)).map(|_| key)
}

pub fn skill(call: &Call, key: String) -> mlua::Result<String> {
    known("skill", &key, call.world.skill_id(&key)).map(|_| key)
}

fn dispel(_: &Lua, call: &Call, _: Entity, tag: String) -> mlua::Result<Kind> {
    let is_known =
        Buff::BUILT_IN_TAGS.contains(&&*tag) || call.world.buffs.iter().any(|it| it.has_tag(&tag));
    known("buff with the tag", &tag, is_known.then_some(())).map(|()| Kind::Dispel(tag))
}

pub fn set_bonus(
    lua: &Lua,
    call: &Call,
    name: String,
    bonus: Option<Fields>,
) -> mlua::Result<Kind> {
    let amounts = items::bonus(lua, call.world, bonus.unwrap_or_default())?;
    Ok(Kind::Bonus(SetBonus { name, bonus: Some(Bonus { amounts }) }))
}

fn teleport(lua: &Lua, call: &Call, entity: Entity, to: Value) -> mlua::Result<Kind> {
    let (world, (space, cell)) = (call.world, place(lua, call.turn(), to)?);
    if call.body(entity).character().is_none() && space != world.original(call.turn().me.space) {
        return fail("only a player can change space");
    }
    if !world[space].grid().contains(cell) {
        return fail(format!("that is off the map of `{}`", world[space].key));
    }
    Ok(Kind::Teleport(Destination { space: world[space].key.clone(), cell: Some(cell.into()) }))
}

/// A walk ends as near its goal as it can, so one that is off the map is no error.
fn walk_to(lua: &Lua, call: &Call, _: Entity, to: Value) -> mlua::Result<Kind> {
    let (world, (space, cell)) = (call.world, place(lua, call.turn(), to)?);
    if space != world.original(call.turn().me.space) {
        return fail("a walk cannot end in another space");
    }
    Ok(Kind::WalkTo(arguments::onto_map(world, space, cell).into()))
}

pub fn event((Name(name), fields): (Name, Value), bytes_max: usize) -> mlua::Result<Custom> {
    let value = values::read(&format_args!("the event `{name}`"), &fields, bytes_max)?;
    let fields = match value.and_then(|value| value.kind) {
        Some(script_value::Kind::Table(table)) => table.fields,
        Some(script_value::Kind::List(list)) if list.items.is_empty() => Default::default(),
        None => Default::default(),
        Some(_) => return fail("an event's fields are a table with text as keys"),
    };
    Ok(Custom { name, fields })
}
