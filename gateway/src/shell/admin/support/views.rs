//! The answers of the support routes. They are public: add to them, and change nothing.

use serde_json::{Map, Value, json};
use tessera_proto::{
    client::{Character, ScriptValue, script_value::Kind},
    cluster::{Access, ActionRecord, CharacterRecord, Dossier, Findings, Holder, LedgerEntry},
};
use tessera_world::{Cell, Point, World};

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
            "item": it.item,
            "count": it.count,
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

pub fn action(record: &ActionRecord) -> Value {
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
    let stacks = inventory.stacks.iter().map(|it| {
        json!({ "stack": it.id, "item": it.item, "count": it.count, "worn": given(it.worn.as_str()) })
    });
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
        "items": Value::from_iter(stacks),
        "party": inventory.party.map(|party| party.id),
        "variables": fields(vitals.iter().flat_map(|vitals| &vitals.variables)),
        "once_keys": record.once_keys,
    })
}

/// `None` means no holder: the goods were created, or destroyed.
fn holder(world: &World, holder: &Holder) -> Option<Value> {
    let ground =
        holder.ground.as_ref().and_then(|it| Some(place(world, &it.space, it.cell?.into())));
    (holder.character != 0 || holder.stack != 0).then(|| {
        json!({
            "character": given(holder.character),
            "name": given(holder.name.as_str()),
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

fn fields<'a>(
    fields: impl IntoIterator<Item = (&'a String, &'a ScriptValue)>,
) -> Map<String, Value> {
    fields.into_iter().map(|(name, value)| (name.clone(), script_value(value))).collect()
}

fn script_value(value: &ScriptValue) -> Value {
    match &value.kind {
        None => Value::Null,
        Some(Kind::Flag(flag)) => json!(flag),
        Some(Kind::Number(number)) => json!(number),
        Some(Kind::Text(text)) => json!(text),
        Some(Kind::List(list)) => list.items.iter().map(script_value).collect(),
        Some(Kind::Table(table)) => fields(&table.fields).into(),
    }
}

fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}
