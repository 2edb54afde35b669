//! Checks what scripts pass in, and says what is wrong with it.

use std::{collections::BTreeMap, ops::RangeInclusive, ptr};

use mlua::{FromLua, IntoLua, LightUserData, Lua, Table, Value};
use tessera_proto::client::use_skill;
use tessera_world::{ArchetypeId, Cell, Footprint, Kind, SpaceId, World};

use super::{fail, values::finite};
use crate::boundary::{CharacterId, EntityId, Turn};

const NAME_BYTES_MAX: usize = 128;
const FIELDS_MAX: usize = 64;
const TEXT_BYTES_MAX: usize = 1024;
/// The most health or experience that one call may give or take. Sums stay far from overflow.
pub const AMOUNT_MAX: f64 = 1e12;

/// The id itself is the Luau value, so entities compare equal and cost no allocation. A script gets
/// only those in view, and can keep none beyond its call.
#[derive(Clone, Copy)]
pub struct Entity(pub EntityId);

const _: () = assert!(usize::BITS >= EntityId::BITS);

impl Entity {
    pub fn in_view(turn: &Turn, id: EntityId) -> Option<Self> {
        let is_seen = || turn.other(id).is_some_and(|body| body.is_creature(turn.world));
        (id == turn.me.id || is_seen()).then_some(Self(id))
    }
}

impl From<LightUserData> for Entity {
    fn from(data: LightUserData) -> Self {
        Self(data.0.addr() as EntityId)
    }
}

impl IntoLua for Entity {
    fn into_lua(self, _: &Lua) -> mlua::Result<Value> {
        Ok(Value::LightUserData(LightUserData(ptr::without_provenance_mut(self.0 as usize))))
    }
}

impl FromLua for Entity {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            Value::LightUserData(data) => Ok(data.into()),
            other => fail(format!(
                "an entity is needed, not {} (methods are called with a colon)",
                other.type_name()
            )),
        }
    }
}

/// Of a variable, a timer, an event or the like.
pub struct Name(pub String);

impl FromLua for Name {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match String::from_lua(value, lua)? {
            name if (1..=NAME_BYTES_MAX).contains(&name.len()) => Ok(Self(name)),
            name => {
                fail(format!("a name has from 1 to {NAME_BYTES_MAX} bytes, not {}", name.len()))
            }
        }
    }
}

/// A character's id, which scripts have as text.
pub struct Character(pub CharacterId);

impl FromLua for Character {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match String::from_lua(value, lua)?.parse::<i64>() {
            Ok(id @ 1..) => Ok(Self(id.cast_unsigned())),
            _ => fail("a character's id is needed here, such as `player.character`"),
        }
    }
}

/// A list of at most `MAX` entries. Nil is an empty one.
pub struct List<T, const MAX: usize>(pub Vec<T>);

impl<T: FromLua, const MAX: usize> FromLua for List<T, MAX> {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let Some(table) = Option::<Table>::from_lua(value, lua)? else {
            return Ok(Self(Vec::new()));
        };
        let length = table.raw_len();
        if length > MAX {
            return fail(format!("the list can have at most {MAX} entries, not {length}"));
        }
        if table.pairs::<Value, Value>().take(length + 1).count() != length {
            return fail("a list is needed here, with no gaps and no text as keys");
        }
        (1..=length).map(|index| table.raw_get(index)).collect::<mlua::Result<_>>().map(Self)
    }
}

/// For a line of chat.
pub struct Text(pub String);

impl FromLua for Text {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match String::from_lua(value, lua)? {
            text if text.len() <= TEXT_BYTES_MAX => Ok(Self(text.replace(char::is_control, " "))),
            _ => fail(format!("a line has at most {TEXT_BYTES_MAX} bytes")),
        }
    }
}

/// A table whose keys are text, and which is read by taking them out.
#[derive(Default)]
pub struct Fields(pub BTreeMap<String, Value>);

impl FromLua for Fields {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let mut fields = BTreeMap::new();
        Table::from_lua(value, lua)?.for_each(|key: Value, value: Value| {
            if !key.is_string() {
                return fail("the keys of this table must be text");
            }
            if fields.len() == FIELDS_MAX {
                return fail(format!("this table can have at most {FIELDS_MAX} keys"));
            }
            fields.insert(Name::from_lua(key, lua)?.0, value);
            Ok(())
        })?;
        Ok(Self(fields))
    }
}

impl Fields {
    pub fn take<T: FromLua>(&mut self, lua: &Lua, key: &str) -> mlua::Result<T> {
        let value = self.0.remove(key).unwrap_or_default();
        T::from_lua(value, lua).or_else(|error| fail(format!("`{key}`: {}", plain(&error))))
    }

    /// Takes a list of tables, and has `read` take all keys out of each.
    pub fn take_each<const MAX: usize>(
        &mut self,
        lua: &Lua,
        key: &str,
        mut read: impl FnMut(&mut Self) -> mlua::Result<()>,
    ) -> mlua::Result<()> {
        self.take::<List<Self, MAX>>(lua, key)?.0.into_iter().try_for_each(|mut entry| {
            let done = read(&mut entry).and_then(|()| entry.finish());
            done.or_else(|error| fail(format!("`{key}`: {}", plain(&error))))
        })
    }

    /// Refuses any key that was not read, since it is probably a typing mistake.
    pub fn finish(self) -> mlua::Result<()> {
        self.0.keys().next().map_or(Ok(()), |key| fail(format!("`{key}` means nothing here")))
    }
}

fn plain(error: &mlua::Error) -> String {
    if let mlua::Error::RuntimeError(message) = error { message.clone() } else { error.to_string() }
}

pub fn within(what: &str, number: f64, range: RangeInclusive<f64>) -> mlua::Result<f64> {
    if range.contains(&number) {
        return Ok(number);
    }
    fail(format!("{what} must be from {} to {}, not {number}", range.start(), range.end()))
}

/// Rounded, since it often comes from a formula.
pub fn amount(what: &str, number: f64) -> mlua::Result<i64> {
    Ok(within(what, number, 0.0..=AMOUNT_MAX)?.round() as i64)
}

pub fn known<T>(what: &str, key: &str, found: Option<T>) -> mlua::Result<T> {
    found.map_or_else(|| fail(format!("the world has no {what} `{key}`")), Ok)
}

/// A class, a monster, an NPC or a prop.
pub fn kind(world: &World, key: &str) -> Option<ArchetypeId> {
    let is_creature =
        |&id: &ArchetypeId| matches!(world[id].kind, Kind::Class(_) | Kind::Monster(_));
    world.archetype_id(key).filter(is_creature)
}

fn declared_space(world: &World, key: &str) -> mlua::Result<SpaceId> {
    known("space", key, world.space_id(key).filter(|&space| world.original(space) == space))
}

/// Reads `space` or `space/area`.
pub fn area(world: &World, name: &str) -> mlua::Result<(SpaceId, Footprint)> {
    let Some((space, area)) = name.split_once('/') else {
        return declared_space(world, name).map(|space| (space, world[space].grid().area().into()));
    };
    let space = declared_space(world, space)?;
    Ok((space, known("area", name, world[space].areas.get(&area.to_lowercase()))?.clone()))
}

/// Its space is a declared one. Its cell may be off the map.
pub fn place(lua: &Lua, turn: &Turn, value: Value) -> mlua::Result<(SpaceId, Cell)> {
    place_from(lua, turn.world, Some(turn.me.space), value)
}

/// The same. `own` is the space of a position that names none.
pub fn place_from(
    lua: &Lua,
    world: &World,
    own: Option<SpaceId>,
    value: Value,
) -> mlua::Result<(SpaceId, Cell)> {
    if let Value::String(name) = &value {
        let name = name.to_str()?;
        let (space, area) = area(world, &name)?;
        return Ok((space, if name.contains('/') { area.middle() } else { world[space].middle }));
    }
    let mut fields = Fields::from_lua(value, lua)?;
    let space = match (fields.take::<Option<String>>(lua, "space")?, own) {
        (Some(key), _) => declared_space(world, &key)?,
        (None, Some(own)) => world.original(own),
        (None, None) => return fail("the place needs a `space`"),
    };
    let (x, y) = (finite(fields.take(lua, "x")?)?, finite(fields.take(lua, "y")?)?);
    fields.finish()?;
    Ok((space, world[space].coordinates.cell([x, y])))
}

pub fn onto_map(world: &World, space: SpaceId, cell: Cell) -> Cell {
    let last = world[space].grid().area().last();
    Cell::new(cell.x.clamp(0, last.x), cell.y.clamp(0, last.y))
}

/// A skill's target: an entity, a place in the own space, or nil.
pub fn aim(lua: &Lua, turn: &Turn, value: Value) -> mlua::Result<Option<use_skill::Aim>> {
    Ok(match value {
        Value::Nil => None,
        Value::LightUserData(data) => Some(use_skill::Aim::Entity(Entity::from(data).0)),
        other => match place(lua, turn, other)? {
            (space, cell) if space == turn.world.original(turn.me.space) => {
                Some(use_skill::Aim::Position(onto_map(turn.world, space, cell).centre().into()))
            }
            _ => return fail("a skill cannot be aimed into another space"),
        },
    })
}
