//! The answers of the support routes. They are public: add to them, and change nothing.

use serde_json::{Value, json};
use tessera_proto::{
    client::{Attributes, Character, Stack},
    cluster::{
        Access, ActionRecord, CharacterRecord, Dossier, Findings, Holder, LedgerEntry, TableRecord,
    },
    game::Container,
    stored::ScriptMessage,
};
use tessera_world::{Cell, Point, World};

use super::{
    Action,
    values::{fields_to_json, to_json, with_fractions},
};

pub fn matches(found: &Findings) -> Value {
    let players = found.matches.iter().map(|it| {
        json!({
            "account": it.account,
            "character": it.character.as_ref().map(|character| character.id),
            "name": it.character.as_ref().map(|character| &character.name),
            "node": node(it.owner),
            "deleted_ms": given(it.deleted_ms),
        })
    });
    json!({ "players": Value::from_iter(players), "more": found.has_more })
}

pub fn dossier(world: &World, dossier: &Dossier) -> Value {
    let identities = dossier.identities.iter().map(|it| format!("{}:{}", it.method, it.subject));
    json!({
        "account": dossier.account,
        "identities": Value::from_iter(identities),
        "issuer": dossier.identities.iter().find_map(|it| given(it.issuer.as_str())),
        "created_ms": dossier.created_ms,
        "deleted_ms": given(dossier.deleted_ms),
        "last_entered_ms": given(dossier.last_entered_ms),
        "ban": sanction(dossier.banned_until_ms),
        "mute": sanction(dossier.muted_until_ms),
        "characters": Value::from_iter(dossier.characters.iter().map(|it| character(world, it))),
    })
}

pub fn ledger(world: &World, found: &Findings) -> Value {
    let entry = |it: &LedgerEntry| {
        json!({
            "id": it.id,
            "time_ms": it.time_ms,
            "kind": it.reason,
            "cause": given(it.cause.as_str()),
            "reason": given(it.script_reason.as_str()),
            "item": it.item,
            "count": it.count,
            "attributes": it.attributes.as_ref().map(attributes),
            "from": it.from.as_ref().and_then(|it| holder(world, it)),
            "to": it.to.as_ref().and_then(|it| holder(world, it)),
        })
    };
    json!({
        "entries": Value::from_iter(found.entries.iter().map(entry)),
        "more": found.has_more,
        "folded_until_ms": given(found.folded_until_ms),
    })
}

pub fn actions(found: &Findings) -> Value {
    json!({ "actions": Value::from_iter(found.actions.iter().map(action)), "more": found.has_more })
}

/// The answer to an action that was done: its record, and what it has read.
pub fn done(world: &World, asked: &Action, record: &ActionRecord, found: &Findings) -> Value {
    let records = found.records.clone().unwrap_or_default();
    let containers = found.containers.clone().unwrap_or_default();
    let mut answer = action(record);
    match asked {
        Action::Export { .. } => {
            answer["export"] = found.dossier.as_ref().map(|it| export(world, it)).into();
        }
        Action::ReadVariables { .. } => answer["variables"] = fields_to_json(&found.variables),
        Action::ReadRecord { .. } => {
            answer["record"] = records.records.first().map(table_record).into();
        }
        Action::ReadTable { .. } | Action::ReadOwnedRecords { .. } => {
            answer["records"] = records.records.iter().map(table_record).collect();
            answer["more"] = records.has_more.into();
        }
        Action::ReadContainer { .. } => {
            answer["container"] = containers.containers.first().map(container).into();
        }
        Action::ReadOwnedContainers { .. } => {
            answer["containers"] = containers.containers.iter().map(container).collect();
            answer["more"] = containers.has_more.into();
        }
        _ => {}
    }
    answer
}

fn export(world: &World, whole: &Dossier) -> Value {
    let mut export = dossier(world, whole);
    for (index, record) in whole.characters.iter().enumerate() {
        let shown = &mut export["characters"][index];
        let containers = record.containers.iter().flat_map(|page| &page.containers);
        shown["containers"] = containers.map(container).collect();
        let records = record.records.iter().flat_map(|page| &page.records);
        shown["records"] = records.map(table_record).collect();
        shown["more_records"] = record.records.as_ref().is_some_and(|page| page.has_more).into();
        shown["messages"] = record.messages.iter().map(message).collect();
    }
    export
}

fn action(record: &ActionRecord) -> Value {
    json!({
        "id": record.id,
        "time_ms": record.time_ms,
        "by": record.operator,
        "reason": record.reason,
        "action": record.name,
        "terms": serde_json::from_str::<Value>(&record.terms).ok(),
        "account": given(record.account),
        "character": given(record.character),
        "refusal": given(record.refusal.as_str()),
        "pending": record.is_pending,
        "result": record.result.as_ref().map(to_json),
        "old_value": record.old_value.as_ref().map(to_json),
        "new_value": record.new_value.as_ref().map(to_json),
    })
}

pub fn access(access: &Access) -> Value {
    let maintenance =
        json!({ "message": access.message, "allowed_accounts": access.allowed_accounts });
    json!({
        "players": access.players,
        "max_players": access.max_players,
        "maintenance": access.is_in_maintenance.then_some(maintenance),
    })
}

fn character(world: &World, record: &CharacterRecord) -> Value {
    let Character { id, name, class, appearance } = record.character.clone().unwrap_or_default();
    let (state, inventory) = (record.state.as_ref(), record.inventory.clone().unwrap_or_default());
    let vitals = state.and_then(|state| state.vitals.as_ref());
    let experience = vitals.map_or(0, |vitals| vitals.experience);
    let position = state.and_then(|it| Some((&it.space, Point::from(it.position?).cell())));
    let containers = record.containers.iter().flat_map(|page| &page.containers);
    let containers =
        containers.map(|it| json!({ "name": it.name, "size": it.size, "gold": it.gold }));
    json!({
        "character": id,
        "name": name,
        "class": class,
        "appearance": appearance,
        "created_ms": record.created_ms,
        "deleted_ms": given(record.deleted_ms),
        "node": node(record.owner),
        "place": position.map(|(space, cell)| place(world, space, cell)),
        "level": world.level_at(experience),
        "experience": experience,
        "health": vitals.map(|vitals| vitals.health),
        "mana": vitals.map(|vitals| vitals.mana),
        "gold": inventory.gold,
        "items": Value::from_iter(inventory.stacks.iter().map(stack)),
        "containers": Value::from_iter(containers),
        "more_containers": record.containers.as_ref().is_some_and(|page| page.has_more),
        "party": inventory.party.map(|party| party.id),
        // As release 0.1.0 wrote them, since some decoders tell 3.0 from 3.
        "variables": with_fractions(fields_to_json(&record.variables)),
        "once_keys": record.once_keys,
    })
}

fn stack(stack: &Stack) -> Value {
    json!({
        "stack": stack.id,
        "item": stack.item,
        "count": stack.count,
        "worn": given(stack.worn.as_str()),
        "attributes": stack.attributes.as_ref().map(attributes),
    })
}

fn attributes(attributes: &Attributes) -> Value {
    json!({
        "data": attributes.data.as_ref().map(to_json),
        "bonus": attributes.bonus,
        "bound": attributes.bound,
        "revision": attributes.revision,
    })
}

fn container(container: &Container) -> Value {
    json!({
        "name": container.name,
        "owner": given(container.owner),
        "size": container.size,
        "gold": container.gold,
        "items": Value::from_iter(container.stacks.iter().map(stack)),
    })
}

fn table_record(TableRecord { table, record }: &TableRecord) -> Value {
    let record = record.clone().unwrap_or_default();
    json!({
        "table": table,
        "key": record.key,
        "value": record.value.as_ref().map(to_json),
        "version": record.version,
        "owner": given(record.owner),
    })
}

fn message(message: &ScriptMessage) -> Value {
    json!({ "name": message.name, "data": message.data.as_ref().map(to_json) })
}

/// `None` means no holder: the goods were created, or destroyed.
fn holder(world: &World, holder: &Holder) -> Option<Value> {
    let ground =
        holder.ground.as_ref().and_then(|it| Some(place(world, &it.space, it.cell?.into())));
    (holder.character != 0 || holder.stack != 0 || !holder.container.is_empty()).then(|| {
        json!({
            "character": given(holder.character),
            "name": given(holder.name.as_str()),
            "container": given(holder.container.as_str()),
            "stack": given(holder.stack),
            "place": ground,
        })
    })
}

/// In the map's own coordinates, unless the space has left the world.
fn place(world: &World, space: &str, cell: Cell) -> Value {
    json!({ "space": space, "at": world.space(space).map(|it| it.coordinates.position(cell)) })
}

fn sanction(until_ms: u64) -> Option<Value> {
    let end_ms = Some(until_ms).filter(|&ms| ms < i64::MAX as u64);
    (until_ms != 0).then(|| json!({ "until_ms": end_ms }))
}

fn node(owner: u64) -> Option<String> {
    given(owner).map(|owner| format!("zone-node-{owner}"))
}

fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}
