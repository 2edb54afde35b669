//! Operators' looks at variables, records and containers.

use std::collections::BTreeMap;

use tessera_proto::{
    client::ScriptValue,
    cluster::{Containers, Findings, Read, Records, TableQuery, TableRecord, read::Kind},
    game::{Container, Record, RecordKey},
    stored::{CharacterState, VariableEdit, pending_message},
};

use super::{
    Answer,
    players::{self, Player},
    unknown,
};
use crate::{
    batch::{Attempt, Rows, View},
    jobs::{messages, records, required, together, valuables::containers},
    rules::order::END,
    tables::{
        characters::Save, containers::Container as StoredContainer, decode_any,
        records::StoredRecord, support::Action,
    },
};

/// Records or containers in a page. It has at most 1 MiB of records, or 30 MiB of the fullest containers.
const PAGE_ROWS: usize = 100;
pub const NO_RECORD: &str = "the table has no such record";

/// Makes sure that there is something to read, and files the action under its owner.
pub fn file(rows: &mut Rows, action: &mut Action, read: &Read) -> Answer<()> {
    let owner = match required(&read.kind, "kind of read")? {
        Kind::Record(key) => record(rows, key)?.owner,
        Kind::Container(name) => container(rows, name)?.owner,
        Kind::Table(_) => 0,
        Kind::Variables(_) | Kind::RecordsAfter(_) | Kind::ContainersAfter(_) => {
            Player::of(action).character()?
        }
    };
    Ok(players::file_under(rows, action, owner)?)
}

pub fn read(rows: &mut Rows, player: Player, read: &Read) -> Answer<Findings> {
    let mut found = Findings::default();
    match required(&read.kind, "kind of read")? {
        Kind::Variables(_) => found.variables = variables(rows, player.character()?)?,
        Kind::Record(key) => {
            let record = TableRecord { table: key.table.clone(), record: Some(record(rows, key)?) };
            found.records = Some(Records { records: vec![record], has_more: false });
        }
        Kind::Table(query) => found.records = Some(table(rows, query)?),
        Kind::RecordsAfter(last) => {
            found.records = Some(records_of(rows, player.character()?, last)?)
        }
        Kind::Container(name) => {
            let containers = vec![container(rows, name)?];
            found.containers = Some(Containers { containers, has_more: false });
        }
        Kind::ContainersAfter(last) => {
            found.containers = Some(containers_of(rows, player.character()?, last, true)?)
        }
    }
    Ok(found)
}

/// As last saved, with the operators' edits that the character has yet to take.
pub fn variables(rows: &mut Rows, character: u64) -> Attempt<BTreeMap<String, ScriptValue>> {
    let state = decode_any::<CharacterState>(&rows.expect::<Save>(character)?.state)?;
    let mut variables = state.and_then(|it| it.vitals).unwrap_or_default().variables;
    for message in messages::waiting_for(rows, character)? {
        if let Some(pending_message::Kind::Edit(VariableEdit { name, value })) = message.kind {
            match value {
                Some(value) => variables.insert(name, value),
                None => variables.remove(&name),
            };
        }
    }
    Ok(variables)
}

pub fn container(rows: &mut Rows, name: &str) -> Answer<Container> {
    containers::read(rows, name)?.map_or_else(|| unknown("no container has that name"), Ok)
}

pub fn containers_of(
    rows: &mut Rows,
    character: u64,
    after: &str,
    has_stacks: bool,
) -> Attempt<Containers> {
    let page = rows.view(StoredContainer::owned_by(character, after, PAGE_ROWS as u64 + 1))?;
    let has_more = page.len() > PAGE_ROWS;
    let show = |it: StoredContainer| match has_stacks {
        true => containers::read(rows, &it.name),
        false => Ok(Some(it.shown(Vec::new()))),
    };
    let containers = together(page.into_iter().take(PAGE_ROWS).map(show))?;
    Ok(Containers { containers: containers.into_iter().flatten().collect(), has_more })
}

pub fn records_of(rows: &mut Rows, character: u64, after: &RecordKey) -> Attempt<Records> {
    let after = StoredRecord::key_of(&after.table, &after.key);
    page(rows, |count| StoredRecord::owned_by(character, after, count))
}

fn record(rows: &mut Rows, key: &RecordKey) -> Answer<Record> {
    records::read(rows, key)?.map_or_else(|| unknown(NO_RECORD), Ok)
}

fn table(rows: &mut Rows, TableQuery { table, prefix, after }: &TableQuery) -> Attempt<Records> {
    let next = after.as_ref().map(|last| format!("{last}\0")).unwrap_or_default();
    let keys = next.max(prefix.clone()).into()..[prefix.as_bytes(), END].concat().into();
    page(rows, |count| StoredRecord::between(table, keys, count))
}

fn page(rows: &mut Rows, view: impl FnOnce(u64) -> View<StoredRecord>) -> Attempt<Records> {
    let found = rows.view(view(PAGE_ROWS as u64 + 1))?;
    let show = |it: &StoredRecord| {
        Ok(TableRecord { table: it.table_name.clone(), record: Some(it.shown()?) })
    };
    let records = found.iter().take(PAGE_ROWS).map(show).collect::<Attempt<_>>()?;
    Ok(Records { records, has_more: found.len() > PAGE_ROWS })
}
