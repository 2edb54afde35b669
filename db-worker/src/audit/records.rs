//! Checks that every record can be read, and that the sorts have exactly the entries they should.

use bytes::Bytes;
use tessera_proto::client::ScriptValue;

use crate::{
    error::Result,
    sql::{Transaction, row},
    tables::{
        decode,
        records::{Sort, SortEntry, StoredRecord, VARIABLES, text_of},
    },
};

/// Each record, and after it its entries. A row has either `value`, or `sort` and `rank`.
const RECORDS_BESIDE_ENTRIES: &str = "(
    SELECT table_name, key, 0 AS is_entry, value,
        CAST(NULL AS BIGINT) AS sort, NULLIF(key, key) AS rank FROM records
    UNION ALL SELECT table_name, key, 1, NULL, sort, rank FROM sort_entries
) AS lines ORDER BY table_name, key, is_entry";

row! {
    struct Line {
        table_name: String,
        key: Bytes,
        value: Option<Bytes>,
        sort: Option<u64>,
        rank: Option<Bytes>,
    }
}

pub fn check(tx: &mut Transaction, findings: &mut Vec<String>) -> Result<()> {
    let sorts = tx.all::<Sort>("sorts")?;
    let mut same_key = Vec::<Line>::new();
    tx.each(RECORDS_BESIDE_ENTRIES, |line: Line| {
        let is_another = |it: &Line| (&it.table_name, &it.key) != (&line.table_name, &line.key);
        if same_key.first().is_some_and(is_another) {
            findings.extend(compare(&sorts, &same_key));
            same_key.clear();
        }
        same_key.push(line);
    })?;
    findings.extend(compare(&sorts, &same_key));
    Ok(())
}

fn compare(sorts: &[Sort], same_key: &[Line]) -> Option<String> {
    let Line { table_name, key, value, .. } = same_key.first()?.clone();
    let fault = match value {
        None => "does not exist, but is in a sort",
        Some(value) if decode::<ScriptValue>(&value).is_err() => "has a value that cannot be read",
        Some(value) => {
            let (table_name, key) = (table_name.clone(), key.clone());
            let record = StoredRecord { table_name, key, value, ..StoredRecord::default() };
            if has_its_entries(sorts, &record, &same_key[1..]) {
                return None;
            }
            "is not where it should be in its table's sorts"
        }
    };
    Some(match table_name.as_str() {
        VARIABLES => format!("variable {:?} {fault}", text_of(&key)),
        _ => format!("record {:?} of table {table_name:?} {fault}", text_of(&key)),
    })
}

fn has_its_entries(sorts: &[Sort], record: &StoredRecord, stored: &[Line]) -> bool {
    let sorts = sorts.iter().filter(|sort| sort.table_name == record.table_name);
    let due = sorts.filter_map(|sort| sort.entry_of(record).transpose());
    let is_stored = |SortEntry { sort, rank, .. }: &SortEntry| {
        stored.iter().any(|it| (it.sort, it.rank.as_ref()) == (Some(*sort), Some(rank)))
    };
    due.collect::<Result<Vec<_>>>()
        .is_ok_and(|due| due.len() == stored.len() && due.iter().all(is_stored))
}
