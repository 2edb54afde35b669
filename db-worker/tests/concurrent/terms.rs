//! Makes the parts of a script's transaction, and reads what they leave behind.

use tessera_proto::{
    client::script_value,
    cluster::{Fetch, job::Kind},
    game::{r#move::What, *},
    stored::ScriptMessage,
};

use crate::worker::{Worker, extract};

/// In place of a container's name.
pub const BAG: &str = "bag";
pub const NOWHERE: &str = "nowhere";

pub fn open(name: &str, owner: u64, size: u32) -> Open {
    Open { name: name.into(), owner, size }
}

pub fn step(from: &str, to: &str, what: What) -> Move {
    let [from, to] = [from, to].map(|name| match name {
        NOWHERE => None,
        BAG => Some(Location { kind: Some(location::Kind::Bag(true)) }),
        _ => Some(Location { kind: Some(location::Kind::Container(name.into())) }),
    });
    Move { from, to, what: Some(what) }
}

/// As `step` takes it.
pub fn name_of(place: &Option<Location>) -> &str {
    match place.as_ref().and_then(|it| it.kind.as_ref()) {
        None => NOWHERE,
        Some(location::Kind::Bag(_)) => BAG,
        Some(location::Kind::Container(name)) => name,
    }
}

pub fn key(key: &str) -> RecordKey {
    RecordKey { table: "things".into(), key: key.into() }
}

pub fn condition(name: &str, version: u64) -> Condition {
    Condition { record: Some(key(name)), version }
}

pub fn put(name: &str, number: f64) -> Write {
    Write { record: Some(key(name)), change: Some(write::Change::Put(number.into())), owner: 0 }
}

pub fn add_one(name: &str, field: &str) -> Write {
    let add = Add { field: field.into(), amount: 1.0, initial: None };
    Write { record: Some(key(name)), change: Some(write::Change::Add(add)), owner: 0 }
}

pub fn post(character: u64, name: &str) -> Post {
    Post { character, message: Some(ScriptMessage { name: name.into(), data: None }) }
}

pub fn fetch(query: query::Kind) -> Kind {
    Kind::Fetch(Fetch { queries: vec![Query { kind: Some(query) }] })
}

pub fn number_in(value: &script_value::Kind) -> f64 {
    let script_value::Kind::Number(number) = value else { panic!("{value:?} is no number") };
    *number
}

impl Worker {
    pub fn container(&mut self, name: &str) -> Option<Container> {
        match self.find(query::Kind::Container(name.into()))? {
            found::Kind::Container(container) => Some(container),
            other => panic!("{other:?} is no container"),
        }
    }

    pub fn record(&mut self, name: &str) -> Option<Record> {
        match self.find(query::Kind::Record(key(name)))? {
            found::Kind::Record(record) => Some(record),
            other => panic!("{other:?} is no record"),
        }
    }

    fn find(&mut self, query: query::Kind) -> Option<found::Kind> {
        extract!(Fetched, self.apply(fetch(query))).found.remove(0).kind
    }
}
