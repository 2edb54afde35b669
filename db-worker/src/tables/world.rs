//! The world's files, its doors and its schedules.

use bytes::Bytes;
use tessera_proto::cluster::DoorChange;

use super::{Number, locked};
use crate::{
    batch::{Lock, Rows, View, record},
    sql::{row, values},
};

row! {
    pub struct Content { edition: u64, files: Bytes }
}

impl Content {
    pub fn current() -> View<Self> {
        View::new("content", values![])
    }

    pub fn edition_with_hash(hash: &Bytes) -> View<Number> {
        let source = "(SELECT edition AS number FROM content WHERE hash = ?1) AS same";
        View::new(source, values![*hash]).after(Lock::Roster)
    }

    /// The caller holds the roster's lock.
    pub fn store(self, rows: &mut Rows, hash: &Bytes) {
        rows.execute("DELETE FROM content", values![]);
        let sql = "INSERT INTO content (edition, hash, files) VALUES (?1, ?2, ?3)";
        rows.execute(sql, values![self.edition, *hash, self.files]);
    }
}

record! {
    pub struct Door in "doors" by (space, door) {
        space: String,
        door: String,
        is_open: bool,
        moved_ms: u64,
        version: u64,
        instance: u64,
    }
}
locked!(Door: (String, String), |(space, door)| Lock::Door(space.clone(), door.clone()));

impl Door {
    pub fn all() -> View<Self> {
        View::new("doors", values![])
    }

    /// The caller holds the copy's lock alone, so no door there is moving.
    pub fn reset_in_copy(rows: &mut Rows, space: &String) {
        rows.execute("DELETE FROM doors WHERE space = ?1", values![*space]);
    }

    pub fn shown(self) -> DoorChange {
        let Self { space, door, is_open: open, moved_ms, version, instance } = self;
        DoorChange { space, door, open, moved_ms, version, instance }
    }
}

record! {
    pub struct Schedule in "schedules" by (name) { name: String, done_ms: u64 }
}
locked!(Schedule: String, |name| Lock::Schedule(name.clone()));

impl Schedule {
    pub fn all() -> View<Self> {
        View::new("schedules", values![])
    }
}
