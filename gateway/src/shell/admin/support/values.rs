//! Scripts' values as JSON, in both directions.

use std::collections::BTreeMap;

use prost::Message;
use serde_json::{Map, Number, Value, json};
use tessera_proto::client::{ScriptValue, script_value::Kind};

/// How deeply lists and tables may nest, as in a script's own values.
const DEPTH_MAX: usize = 8;
/// A script's numbers are doubles, which have every whole number up to this one.
const WHOLE_MAX: u64 = 1 << 53;

pub fn to_json(value: &ScriptValue) -> Value {
    match &value.kind {
        None => Value::Null,
        Some(Kind::Flag(flag)) => json!(flag),
        // A shop's decoder may not take 3.0 for an integer.
        &Some(Kind::Number(it)) if it.fract() == 0.0 && it.abs() <= WHOLE_MAX as f64 => {
            json!(it as i64)
        }
        Some(Kind::Number(number)) => json!(number),
        Some(Kind::Text(text)) => json!(text),
        Some(Kind::List(list)) => list.items.iter().map(to_json).collect(),
        Some(Kind::Table(table)) => fields_to_json(&table.fields),
    }
}

pub fn fields_to_json(fields: &BTreeMap<String, ScriptValue>) -> Value {
    fields.iter().map(|(name, value)| (name.clone(), to_json(value))).collect()
}

/// Writes 3 as 3.0, at any depth.
pub fn with_fractions(json: Value) -> Value {
    match json {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_fractions).collect(),
        Value::Object(all) => {
            all.into_iter().map(|(name, it)| (name, with_fractions(it))).collect()
        }
        other => other,
    }
}

/// Here and below, `what` names the value in the error.
pub fn from_json(what: &str, json: &Value, bytes_max: usize) -> Result<ScriptValue, String> {
    let value = convert(json, DEPTH_MAX).map_err(|why| format!("{what} {why}"))?;
    check_size(what, value.encoded_len(), bytes_max).map(|()| value)
}

/// A field that is `null` is left out.
pub fn fields_from_json(
    what: &str,
    json: &Map<String, Value>,
) -> Result<BTreeMap<String, ScriptValue>, String> {
    convert_fields(json, DEPTH_MAX).map_err(|why| format!("{what} {why}"))
}

pub fn check_size(what: &str, bytes: usize, bytes_max: usize) -> Result<(), String> {
    if bytes > bytes_max {
        return Err(format!("{what} takes {bytes} bytes, and the limit is {bytes_max}"));
    }
    Ok(())
}

fn convert(json: &Value, levels_left: usize) -> Result<ScriptValue, String> {
    let inner =
        || levels_left.checked_sub(1).ok_or_else(|| format!("nests over {DEPTH_MAX} levels deep"));
    Ok(match json {
        Value::Null => Err("has a null, which scripts cannot store")?,
        &Value::Bool(flag) => flag.into(),
        Value::Number(number) => exact(number)?.into(),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => {
            let levels_left = inner()?;
            items.iter().map(|it| convert(it, levels_left)).collect::<Result<Vec<_>, _>>()?.into()
        }
        Value::Object(fields) => match convert_fields(fields, inner()?)? {
            // As a script stores an empty table, so that the two are equal.
            none if none.is_empty() => Vec::<ScriptValue>::new().into(),
            fields => fields.into(),
        },
    })
}

fn convert_fields(
    json: &Map<String, Value>,
    levels_left: usize,
) -> Result<BTreeMap<String, ScriptValue>, String> {
    let given = json.iter().filter(|(_, value)| !value.is_null());
    given.map(|(name, value)| Ok((name.clone(), convert(value, levels_left)?))).collect()
}

/// An order's id that was rounded would name another order.
fn exact(number: &Number) -> Result<f64, String> {
    let whole = number.as_i64().map(i64::unsigned_abs).or(number.as_u64());
    let exact = number.as_f64().filter(|_| whole.is_none_or(|it| it <= WHOLE_MAX));
    exact.ok_or_else(|| format!("has the number {number}, which scripts would round: send a text"))
}
