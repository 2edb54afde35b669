//! The support routes' answers, as lines for a person. A text that a script chose is written as
//! JSON, in quotes, so that it cannot pass for the rest of its line.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

/// The last that RFC 3339 can write.
const TIME_MS_MAX: u64 = 253_402_300_799_000;

pub fn matches(answer: &Value) -> Vec<String> {
    let line = |it: &Value| match it["name"].as_str() {
        None => format!("account:{}  no characters", it["account"]),
        Some(name) => {
            format!(
                "{name}  character:{}  account:{}  {}",
                it["character"],
                it["account"],
                presence(it)
            )
        }
    };
    let mut lines = Vec::from_iter(list(&answer["players"]).iter().map(line));
    if lines.is_empty() {
        lines.push("nobody has such a name".into());
    } else if answer["more"] == true {
        lines.push("and more: type more of the name".into());
    }
    lines
}

pub fn dossier(account: &Value) -> Vec<String> {
    let identities = Vec::from_iter(list(&account["identities"]).iter().map(plain));
    let mut lines = vec![format!("account:{}  {}", account["account"], identities.join("  "))];
    lines.extend(account["issuer"].as_str().map(|issuer| format!("  issuer {issuer}")));
    let events =
        [("created", "created_ms"), ("last entered", "last_entered_ms"), ("deleted", "deleted_ms")];
    for (event, key) in events {
        lines.extend(time(&account[key]).map(|time| format!("  {event} {time}")));
    }
    for (state, key) in [("banned", "ban"), ("muted", "mute")] {
        let end =
            time(&account[key]["until_ms"]).map_or("for good".into(), |it| format!("until {it}"));
        lines.extend(account[key].is_object().then(|| format!("  {state} {end}")));
    }
    lines.extend(list(&account["characters"]).iter().flat_map(character));
    lines
}

pub fn entry(entry: &Value) -> String {
    let [kind, item] = ["kind", "item"].map(|key| plain(&entry[key]));
    let (from, to) = (holder(&entry["from"]), holder(&entry["to"]));
    let cause = entry["cause"].as_str().map(|cause| format!("  ({cause})")).unwrap_or_default();
    let time = time(&entry["time_ms"]).unwrap_or_default();
    let reason = entry["reason"].as_str().map(|_| format!(" {}", entry["reason"]));
    let (reason, attributes) = (reason.unwrap_or_default(), attributes(&entry["attributes"]));
    format!("{time}  {kind}{reason}  {} {item}{attributes}  {from} -> {to}{cause}", entry["count"])
}

pub fn action(record: &Value) -> String {
    let [by, action, reason] = ["by", "action", "reason"].map(|key| plain(&record[key]));
    let time = time(&record["time_ms"]).unwrap_or_default();
    let mut words = vec![format!("{time}  action {}  {by}: {action}", record["id"])];
    let named = ["character", "account"].into_iter().find(|&key| record[key].is_u64());
    words.extend(named.map(|key| format!("{key}:{}", record[key])));
    words.extend(fields(&record["terms"]));
    let values = ["old_value", "new_value", "result"].into_iter();
    words.extend(
        values.filter(|&key| !record[key].is_null()).map(|key| format!("{key}={}", record[key])),
    );
    words.extend((!reason.is_empty()).then(|| format!("({reason})")));
    words.extend(record["refusal"].as_str().map(|why| format!("REFUSED: {why}")));
    words.extend((record["pending"] == true).then(|| "PENDING".into()));
    words.join(" ")
}

pub fn result(call: &Value) -> Vec<String> {
    vec![call["result"].to_string()]
}

pub fn variables(answer: &Value) -> Vec<String> {
    fields(&answer["variables"]).collect()
}

pub fn record(record: &Value) -> Vec<String> {
    let [table, key, version] = ["table", "key", "version"].map(|field| &record[field]);
    vec![format!("{table} {key}  version {version}  {}  {}", owner(record), record["value"])]
}

pub fn container(container: &Value) -> Vec<String> {
    let [name, size, gold] = ["name", "size", "gold"].map(|field| &container[field]);
    let mut lines =
        vec![format!("container {name}  {}  size {size}  gold {gold}", owner(container))];
    lines.extend(list(&container["items"]).iter().map(stack));
    lines
}

pub fn access(access: &Value) -> Vec<String> {
    let limit = access["max_players"]
        .as_u64()
        .filter(|&it| it > 0)
        .map_or("no limit".into(), |it| format!("at most {it}"));
    let mut lines = vec![format!("players: {}, {limit}", access["players"])];
    if let maintenance @ Value::Object(_) = &access["maintenance"] {
        lines.push(format!("in maintenance: {}", maintenance["message"]));
        let allowed = list(&maintenance["allowed_accounts"]).iter();
        lines.extend(allowed.map(|account| format!("  account:{account} is allowed")));
    }
    lines
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn character(it: &Value) -> Vec<String> {
    let [name, class] = ["name", "class"].map(|key| plain(&it[key]));
    let mut lines = vec![
        String::new(),
        format!(
            "{name}  character:{}  level {} {class}  {}",
            it["character"],
            it["level"],
            presence(it)
        ),
    ];
    lines.extend(place(&it["place"]).map(|place| format!("  in {place}")));
    let amounts =
        ["health", "mana", "experience", "gold"].into_iter().filter(|&key| !it[key].is_null());
    lines.push(amounts.map(|key| format!("  {key} {}", it[key])).collect());
    lines.extend(list(&it["items"]).iter().map(stack));
    lines.extend(list(&it["containers"]).iter().map(|container| {
        format!(
            "  container {}  size {}  gold {}",
            container["name"], container["size"], container["gold"]
        )
    }));
    lines.extend((it["more_containers"] == true).then(|| "  and more containers".into()));
    lines.extend(fields(&it["variables"]).map(|field| format!("  variable {field}")));
    lines.extend(list(&it["once_keys"]).iter().map(|key| format!("  has done {key}")));
    lines
}

fn stack(stack: &Value) -> String {
    let worn = stack["worn"].as_str().map(|slot| format!(", worn as {slot}")).unwrap_or_default();
    let (item, attributes) = (plain(&stack["item"]), attributes(&stack["attributes"]));
    format!("  stack {}: {} {item}{attributes}{worn}", stack["stack"], stack["count"])
}

/// With a space in front, unless the item has none.
fn attributes(attributes: &Value) -> String {
    let (data, bonus) = (&attributes["data"], &attributes["bonus"]);
    let parts = [
        (!data.is_null()).then(|| format!(" data={data}")),
        fields(bonus).next().map(|_| format!(" bonus={bonus}")),
        (attributes["bound"] == true).then(|| " bound".into()),
    ];
    parts.into_iter().flatten().collect()
}

fn owner(owned: &Value) -> String {
    owned["owner"].as_u64().map_or("of the world".into(), |id| format!("of character:{id}"))
}

fn holder(holder: &Value) -> String {
    let who = match (holder["name"].as_str(), holder["character"].as_u64()) {
        _ if holder.is_null() => return "nothing".into(),
        _ if holder["container"].is_string() => format!("container {}", holder["container"]),
        (Some(name), _) => name.into(),
        (None, Some(id)) => format!("character:{id}"),
        (None, None) => place(&holder["place"]).unwrap_or("the ground".into()),
    };
    holder["stack"].as_u64().map_or(who.clone(), |stack| format!("{who} (stack {stack})"))
}

fn place(place: &Value) -> Option<String> {
    let at = place["at"][0].as_f64().zip(place["at"][1].as_f64());
    Some(format!(
        "{}{}",
        place["space"].as_str()?,
        at.map(|(x, y)| format!(" at {x},{y}")).unwrap_or_default()
    ))
}

fn presence(character: &Value) -> String {
    match (time(&character["deleted_ms"]), character["node"].as_str()) {
        (Some(time), _) => format!("deleted {time}"),
        (None, Some(node)) => format!("on {node}"),
        (None, None) => "away".into(),
    }
}

fn fields(object: &Value) -> impl Iterator<Item = String> {
    object.as_object().into_iter().flatten().map(|(name, value)| {
        let is_word = name.chars().all(|it| it.is_alphanumeric() || "_.-/:".contains(it));
        if is_word {
            format!("{name}={value}")
        } else {
            format!("{}={value}", Value::from(&**name))
        }
    })
}

pub fn time(time_ms: &Value) -> Option<String> {
    let time = UNIX_EPOCH + Duration::from_millis(time_ms.as_u64()?.min(TIME_MS_MAX));
    Some(humantime::format_rfc3339_seconds(time).to_string())
}

pub fn plain(text: &Value) -> &str {
    text.as_str().unwrap_or_default()
}
