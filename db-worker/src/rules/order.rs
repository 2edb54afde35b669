//! The order of records. A record's **rank** in a sort is its fields and then its key, encoded so
//! that ranks compare by their bytes. So every page is one range of ranks.
//!
//! Ranks are stored. A change to their encoding needs a migration that empties the sorts.

use std::ops::Range;

use bytes::Bytes;
use tessera_proto::{
    client::{ScriptValue, script_value::Kind},
    game::PageQuery,
};

/// Of a text, only this much counts, so that an index can hold any rank.
const TEXT_BYTES_SORTED: usize = 128;
/// Above every key and every rank, and above whatever can follow a field or part of a text.
pub const END: &[u8] = &[u8::MAX];

// A field starts with one of these, which orders values of different types.
const FLAG: u8 = 1;
const NUMBER: u8 = 2;
const TEXT: u8 = 3;

/// `None` if the record is not in that sort.
pub fn rank(fields: &[String], key: &[u8], value: &ScriptValue) -> Option<Bytes> {
    let Some(Kind::Table(table)) = &value.kind else { return None };
    let mut rank = Vec::new();
    for field in fields {
        rank.extend(encode(table.fields.get(field)?)?);
    }
    rank.extend(key);
    Some(rank.into())
}

/// The ranks that the page may have. With no sort, a record's rank is its key. `None` if the query
/// names a value that no rank can have.
pub fn range(query: &PageQuery) -> Option<Range<Bytes>> {
    let fields = query.sort.as_ref().map_or(0, |sort| sort.fields.len());
    let is_at_key = fields.checked_sub(query.equal.len())? == 0;
    let stem = query.equal.iter().map(encode).collect::<Option<Vec<_>>>()?.concat();
    let encode_bound = |value: &ScriptValue| match &value.kind {
        Some(Kind::Text(key)) if is_at_key => Some(key.as_bytes().to_vec()),
        _ if is_at_key => None,
        _ => encode(value),
    };
    let prefix = match is_at_key || query.prefix.is_empty() {
        true => query.prefix.as_bytes().to_vec(),
        false => start_of_text(&query.prefix),
    };

    let mut start = [&stem, &prefix[..]].concat();
    let mut end = [&start, END].concat();
    if let Some(min) = &query.min {
        start = start.max([&stem, &encode_bound(min)?[..]].concat());
    }
    if let Some(max) = &query.max {
        let last = [&stem, &encode_bound(max)?[..]].concat();
        end = end.min(if is_at_key { just_above(&last) } else { [&last, END].concat() });
    }
    match query.is_descending {
        _ if query.after.is_empty() => {}
        true => end = end.min(query.after.clone()),
        false => start = start.max(query.after.clone()),
    }
    Some(start.into()..end.into())
}

/// The `after` of the page that follows the record of this rank. It is that page's bound.
pub fn cursor(rank: &[u8], is_descending: bool) -> Vec<u8> {
    if is_descending { rank.to_vec() } else { just_above(rank) }
}

fn just_above(bytes: &[u8]) -> Vec<u8> {
    [bytes, &[0]].concat()
}

fn encode(value: &ScriptValue) -> Option<Vec<u8>> {
    match value.kind.as_ref()? {
        &Kind::Flag(flag) => Some(vec![FLAG, flag.into()]),
        Kind::Number(number) => {
            // The sum makes -0 into 0. A negative number's bits rise as it falls.
            let bits = (number + 0.0).to_bits();
            let ordered = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
            Some([&[NUMBER], &ordered.to_be_bytes()[..]].concat())
        }
        Kind::Text(text) => Some([start_of_text(text), vec![0]].concat()),
        Kind::List(_) | Kind::Table(_) => None,
    }
}

/// UTF-8 has no byte above 244. So each can be raised by one, which leaves 0 to end the text.
fn start_of_text(text: &str) -> Vec<u8> {
    [TEXT].into_iter().chain(text.bytes().take(TEXT_BYTES_SORTED).map(|byte| byte + 1)).collect()
}
