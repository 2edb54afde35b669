//! What this crate relies on in SQLite.

use std::fs;

use tempfile::TempDir;
use tessera_runtime::settings::DatabaseLocation;

use super::*;
use crate::{Error, sql::Step};

fn open(folder: &TempDir) -> Database {
    Database::open(&DatabaseLocation::Sqlite(folder.path().join("world.db"))).unwrap()
}

/// Before 3.51.3, a checkpoint that met another connection's write could lose commits.
#[test]
fn the_library_is_safe_for_two_writers() {
    assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
}

#[test]
fn a_commit_waits_for_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let mut database = open(&folder);
    let mut pragma = |sql| database.number(sql);
    assert_eq!((pragma("PRAGMA synchronous"), pragma("PRAGMA fullfsync")), (2, 1));
}

#[test]
fn a_long_reader_keeps_nobody_waiting_and_the_log_shrinks_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let (mut reader, mut writer) = (open(&folder), open(&folder));
    let mut write = |mib: u8| {
        let sql = "INSERT OR REPLACE INTO secrets VALUES ('large', ?1)";
        let large = vec![mib; usize::from(mib) << 20];
        writer.set(sql, large);
        fs::metadata(folder.path().join("world.db-wal")).unwrap().len() >> 20
    };
    let stretched_mib = reader.connection.slowly(Access::Read, |tx| {
        let count = "SELECT COUNT(*) FROM secrets WHERE name = 'large'";
        tx.number(count)?;
        let sizes = [7, 8, 9].map(&mut write);
        assert_eq!(tx.number(count)?, Some(0));
        Ok(sizes[2])
    });
    assert!(stretched_mib.unwrap() >= 24);
    assert_eq!([1, 2].map(write)[1], 16);
}

#[test]
fn nothing_commits_after_sqlite_has_rolled_back_by_itself_and_the_cause_is_kept() {
    let mut database = Database::in_memory().unwrap();
    let result = database.connection.slowly(Access::Write, |tx| {
        tx.number("PRAGMA max_page_count = 1")?;
        let large =
            tx.run(Step::Script("INSERT INTO secrets VALUES ('large', zeroblob(9000000))".into()));
        assert!(tx.run(Step::Script("UPDATE access SET max_players = 1".into())).is_err());
        large
    });
    assert!(matches!(result, Err(Error::Full(_))), "{result:?}");
    assert_eq!(database.number("SELECT max_players FROM access"), 0);
}

#[test]
fn a_commit_that_fails_leaves_no_transaction_open() {
    let mut database = Database::in_memory().unwrap();
    // With this SQLite refuses the commit, and keeps the transaction.
    let script = "PRAGMA defer_foreign_keys = ON; INSERT INTO passes VALUES (9)";
    let result =
        database.connection.slowly(Access::Write, |tx| tx.run(Step::Script(script.into())));
    assert!(matches!(result, Err(Error::Refused(_))), "{result:?}");
    assert_eq!(database.number("SELECT COUNT(*) FROM passes"), 0);
}
