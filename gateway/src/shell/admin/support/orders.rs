//! Checks an operator's request against the world, and makes the job for it.

use std::ops::RangeInclusive;

use prost::Message;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tessera_proto::{
    client::Custom,
    cluster::{
        Act, Ban, Confiscate, Destination, Erase, Export, Grant, Identity, Maintenance, PlayerKey,
        Read, RecordEdit, TableQuery, VariablesQuery, act::Kind, player_key, read,
    },
    game::{Goods, RecordKey},
    stored::VariableEdit,
};
use tessera_runtime::text::is_control;
use tessera_world::{COUNT_MAX, GOLD, World};

use super::{Action, Request, values};
use crate::core::names;

const LABEL_CHARS: RangeInclusive<usize> = 1..=128;
const TEXT_CHARS_MAX: usize = 1000;
/// A hundred years. For a ban or a mute with no end, leave the duration out.
const SECONDS_MAX: u64 = 100 * 366 * 24 * 60 * 60;
const ALLOWED_MAX: usize = 256;
/// A call's name and fields, encoded. It is what a client's request may take.
const CALL_BYTES_MAX: usize = 4 << 10;
// The rest are the limits that scripts have, so that support stores nothing that they could not.
/// Of a hook, a variable, a table or a container.
const NAME_BYTES_MAX: usize = 128;
const RECORD_KEY_BYTES_MAX: usize = 256;
const RECORD_BYTES_MAX: usize = 8 << 10;
const WORLD_VARIABLE_BYTES_MAX: usize = 1 << 10;
const VARIABLE_BYTES_MAX: usize = 32 << 10;

/// Here and below, the error says what is wrong.
pub fn act_of(request: &Request, world: &World) -> Result<Act, String> {
    let Ok(Value::Object(mut terms)) = serde_json::to_value(&request.action) else {
        unreachable!("an action is an object")
    };
    terms.retain(|_, value| !value.is_null());
    terms.sort_keys();
    terms.values_mut().for_each(Value::sort_all_objects);
    let digest = Sha256::digest(json!([request.key, terms]).to_string());
    // It may be the player's own text, so it is stored where deleting the account can erase it.
    terms.remove("value");
    let mut take = |name| terms.remove(name).and_then(|it| it.as_str().map(String::from));
    let (name, player) = (take("action").unwrap_or_default(), take("player"));
    Ok(Act {
        key: text("key", request.key.as_deref(), LABEL_CHARS)?,
        attempt: getrandom::u64().expect("the system has randomness").max(1),
        operator: text("by", Some(&request.by), LABEL_CHARS)?,
        reason: text("reason", Some(&request.reason), 0..=TEXT_CHARS_MAX)?,
        digest: digest.to_vec(),
        name,
        terms: Value::Object(terms).to_string(),
        player: player.as_deref().map(player_key).transpose()?,
        kind: Some(kind_of(&request.action, world)?),
    })
}

/// Takes a character's name, or `KIND:VALUE`. No name has a colon, so the two cannot be confused.
pub fn player_key(typed: &str) -> Result<PlayerKey, String> {
    let id = |text: &str| text.parse().map_err(|_| format!("{text:?} is no id"));
    let identity = |method: &str, subject| {
        player_key::Kind::Identity(Identity {
            method: method.into(),
            subject,
            issuer: String::new(),
        })
    };
    let kind = match typed.trim().split_once(':') {
        None => player_key::Kind::FoldedName(names::parse(typed)?.folded),
        Some(("character", number)) => player_key::Kind::Character(id(number)?),
        Some(("account", number)) => player_key::Kind::Account(id(number)?),
        Some((method @ ("guest" | "password"), name)) => {
            identity(method, names::parse(name)?.folded)
        }
        Some((method @ "jwt", subject)) => identity(method, subject.into()),
        Some(_) => Err("a player is a character's name, or character:ID, account:ID, \
                        password:NAME, guest:NAME or jwt:SUBJECT")?,
    };
    Ok(PlayerKey { kind: Some(kind) })
}

fn kind_of(action: &Action, world: &World) -> Result<Kind, String> {
    let shown = |message: &Option<String>| text("message", message.as_deref(), 0..=TEXT_CHARS_MAX);
    Ok(match action {
        Action::Kick { message, .. } => Kind::Kick(shown(message)?),
        Action::Ban { seconds, message, .. } => {
            Kind::Ban(Ban { duration_ms: duration_ms(*seconds)?, message: shown(message)? })
        }
        Action::Unban { .. } => Kind::Ban(Ban::default()),
        Action::Mute { seconds, .. } => Kind::Mute(duration_ms(*seconds)?),
        Action::Unmute { .. } => Kind::Mute(0),
        Action::Teleport { to, at, .. } => Kind::Teleport(destination(world, to.as_deref(), *at)?),
        Action::Grant { item, count, .. } => {
            let id =
                world.item_id(item).ok_or_else(|| format!("the world has no item {item:?}"))?;
            let (item, stack_max) = (item.clone(), world[id].stack_max);
            let goods = Some(Goods { item, count: counted(*count)?, stack_max, attributes: None });
            Kind::Grant(Grant { goods, slots: world.tuning.inventory_slots })
        }
        Action::Take { item, stack: Some(_), .. } if item == GOLD => Err("gold is in no stack")?,
        Action::Take { stack: Some(0), .. } => Err("no stack has the id 0")?,
        // A player may still hold an item whose key is no longer in the world's data.
        Action::Take { item, count, stack, .. } => Kind::Take(Confiscate {
            item: text("item", Some(item), 1..=TEXT_CHARS_MAX)?,
            count: counted(*count)?,
            stack: stack.unwrap_or(0),
        }),
        Action::Export { .. } => Kind::Export(Export {}),
        Action::Delete { .. } => Kind::Erase(Erase {}),
        Action::Announce { text: said } => {
            Kind::Announce(text("text", Some(said), 1..=TEXT_CHARS_MAX)?)
        }
        &Action::MaxPlayers { count } => Kind::MaxPlayers(count),
        Action::StartMaintenance { allow: Some(all), .. } if all.len() > ALLOWED_MAX => {
            Err(format!("`allow` has at most {ALLOWED_MAX} players"))?
        }
        Action::StartMaintenance { message, kick, allow } => Kind::Maintenance(Maintenance {
            is_on: true,
            message: shown(message)?,
            kicks: kick.unwrap_or(false),
            allowed: allow.iter().flatten().map(|it| player_key(it)).collect::<Result<_, _>>()?,
        }),
        Action::EndMaintenance {} => Kind::Maintenance(Maintenance::default()),
        Action::Call { name, fields } => Kind::Call(call(name, fields.as_ref())?),
        Action::ReadVariables { .. } => read(read::Kind::Variables(VariablesQuery {})),
        Action::SetVariable { name, value, .. } => {
            let name = script_name("name", name)?;
            let what = format!("the variable {name:?}");
            let value = Some(values::from_json(&what, value, VARIABLE_BYTES_MAX)?);
            Kind::EditVariable(VariableEdit { name, value })
        }
        Action::RemoveVariable { name, .. } => {
            Kind::EditVariable(VariableEdit { name: script_name("name", name)?, value: None })
        }
        Action::ReadRecord { table, record } => read(read::Kind::Record(key_of(table, record)?)),
        Action::ReadTable { table, prefix, after } => read(read::Kind::Table(TableQuery {
            table: script_name("table", table)?,
            prefix: record_key("prefix", prefix.as_deref().unwrap_or_default())?,
            after: after.as_ref().map(|it| record_key("after", it)).transpose()?,
        })),
        Action::ReadOwnedRecords { after, .. } => {
            let after = after.as_ref().map(|[table, key]| key_of(table, key)).transpose()?;
            read(read::Kind::RecordsAfter(after.unwrap_or_default()))
        }
        Action::PutRecord { table, record, value, version, .. } => {
            let what = format!("the record {record:?} of {table:?}");
            let is_variable = table == "variables";
            let bytes_max = if is_variable { WORLD_VARIABLE_BYTES_MAX } else { RECORD_BYTES_MAX };
            let value = Some(values::from_json(&what, value, bytes_max)?);
            let record = Some(key_of(table, record)?);
            Kind::EditRecord(RecordEdit { record, value, version: *version })
        }
        Action::RemoveRecord { table, record, version } => {
            let record = Some(key_of(table, record)?);
            Kind::EditRecord(RecordEdit { record, value: None, version: *version })
        }
        Action::ReadContainer { name } => read(read::Kind::Container(script_name("name", name)?)),
        Action::ReadOwnedContainers { after, .. } => {
            let after = after.as_ref().map(|it| script_name("after", it)).transpose()?;
            read(read::Kind::ContainersAfter(after.unwrap_or_default()))
        }
    })
}

fn read(kind: read::Kind) -> Kind {
    Kind::Read(Read { kind: Some(kind) })
}

fn call(name: &str, fields: Option<&Map<String, Value>>) -> Result<Custom, String> {
    let (name, what) = (script_name("name", name)?, format!("the call {name:?}"));
    let fields = fields.map(|it| values::fields_from_json(&what, it)).transpose()?;
    let call = Custom { name, fields: fields.unwrap_or_default() };
    values::check_size(&what, call.encoded_len(), CALL_BYTES_MAX).map(|()| call)
}

fn key_of(table: &str, key: &str) -> Result<RecordKey, String> {
    Ok(RecordKey { table: script_name("table", table)?, key: record_key("record", key)? })
}

/// A script chose it, so unlike a `text` it is taken exactly as it is.
pub fn script_name(field: &str, name: &str) -> Result<String, String> {
    if name.is_empty() || name.contains('\0') {
        return Err(format!("`{field}` cannot be empty, or have a NUL"));
    }
    values::check_size(&format!("`{field}`"), name.len(), NAME_BYTES_MAX).map(|()| name.into())
}

fn record_key(field: &str, key: &str) -> Result<String, String> {
    values::check_size(&format!("`{field}`"), key.len(), RECORD_KEY_BYTES_MAX).map(|()| key.into())
}

fn text(field: &str, typed: Option<&str>, chars: RangeInclusive<usize>) -> Result<String, String> {
    let text = typed.unwrap_or_default().trim();
    if !chars.contains(&text.chars().count()) {
        Err(format!("`{field}` has {} to {} characters", chars.start(), chars.end()))
    } else if text.contains(is_control) {
        Err(format!("`{field}` is one line, with no control characters"))
    } else {
        Ok(text.into())
    }
}

fn duration_ms(seconds: Option<u64>) -> Result<u64, String> {
    match seconds {
        None => Ok(u64::MAX),
        Some(seconds @ 1..=SECONDS_MAX) => Ok(seconds * 1000),
        Some(_) => Err("it lasts from a second to a hundred years, or for good".into()),
    }
}

fn counted(count: Option<i64>) -> Result<i64, String> {
    let count = Some(count.unwrap_or(1)).filter(|count| (1..=COUNT_MAX).contains(count));
    count.ok_or_else(|| format!("`count` is from 1 to {COUNT_MAX}"))
}

/// As a script names a place: `SPACE`, `SPACE/AREA`, or a space and a position in its map's own
/// coordinates. With neither, it is where new characters appear.
fn destination(
    world: &World,
    to: Option<&str>,
    at: Option<[f64; 2]>,
) -> Result<Destination, String> {
    let (start, start_cell) = world.start_of(0);
    let to = to.unwrap_or(&world[start].key);
    let (key, area) = to.split_once('/').map_or((to, None), |(key, area)| (key, Some(area)));
    let space = world.space(key).ok_or_else(|| format!("the world has no space {key:?}"))?;
    if !space.is_shared() {
        return Err(format!("{key:?} is instanced: teleport to its entrance"));
    }
    let cell = match (area, at) {
        (Some(_), Some(_)) => Err("give an area or a position, not both")?,
        (Some(name), None) => {
            let area = space.areas.get(&name.to_lowercase());
            area.ok_or_else(|| format!("{key:?} has no area {name:?}"))?.middle()
        }
        (None, Some(position)) => space.coordinates.cell(position),
        (None, None) if key == world[start].key => start_cell,
        (None, None) => space.middle,
    };
    if !space.grid().contains(cell) {
        let range = space.coordinates.describe(space.grid().area());
        return Err(format!("that is off the map of {key:?}, which has {range}"));
    }
    Ok(Destination { space: key.into(), cell: Some(space.nearest_walkable(cell).into()) })
}
