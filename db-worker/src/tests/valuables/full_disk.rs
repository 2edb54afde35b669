use std::{fs, process::Command};

use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::{Postgres, psql};

use super::*;
use crate::tests::{DONE, small_disk::SmallDisk};

fn open(location: &DatabaseLocation) -> Realm {
    let mut database = Database::open(location).unwrap();
    database.connection.check_room();
    Realm::within(database, 2)
}

/// Grants character 1 one gold after another. Gives how many it got, and the job that was refused.
fn grant_until_refused(realm: &mut Realm) -> (i64, Transact) {
    for granted in 0..5000 {
        let job = realm.job(1, Do::Grant(goods("gold", 1)));
        match realm.send(&job).0 {
            Code::Ok => {}
            Code::StorageFull => return (granted, job),
            other => panic!("{other:?}"),
        }
    }
    panic!("the disk never filled");
}

fn check_play_goes_on(realm: &mut Realm, rounds: u32) {
    for _ in 0..rounds {
        let job = realm.job(2, Do::Grant(goods("potion", 1)));
        assert_eq!(realm.send(&job).0, Code::StorageFull);
        let save = realm.job(2, consume(0)).checkpoint.unwrap();
        assert_eq!(realm.apply(Kind::Checkpoint(save.clone())), DONE);
        assert_eq!(realm.whereabouts(2).state, save.state);
        realm.news(1);
    }
    assert_eq!(realm.apply(loot(0, vec![goods("gold", 9)])), Outcome::Changes(Changes::default()));
    realm.release(2);
    realm.take(2, 1);
}

fn check_recovery(realm: &mut Realm, granted: i64, refused: &Transact) {
    realm.database.connection.check_room();
    assert_eq!(realm.database.connection.shortage(), None);
    assert_eq!(realm.send(refused).0, Code::Interrupted, "a late copy");
    assert_eq!(realm.totals(), (0, granted as u64));
    let again =
        Transact { operation: refused.operation, ..realm.job(1, Do::Grant(goods("gold", 1))) };
    assert_eq!(realm.send(&again).0, Code::Ok);
    (0..200).for_each(|_| _ = realm.grant(1, "gold", 1));
    assert_eq!(realm.totals(), (0, granted as u64 + 201));
}

#[test]
fn a_database_that_cannot_grow_refuses_valuables_for_good_and_goes_on_saving() {
    let folder = tempfile::tempdir().unwrap();
    let mut realm = open(&DatabaseLocation::Sqlite(folder.path().join("world.db")));
    let done = realm.job(1, Do::Grant(goods("gold", 1)));
    realm.send(&done);
    realm.number("PRAGMA max_page_count = 1");
    let (granted, refused) = grant_until_refused(&mut realm);
    assert_eq!(realm.send(&done).0, Code::Ok, "its receipt still counts");
    check_play_goes_on(&mut realm, 3);
    let run = world::due(1, 100, vec![world::count()]);
    assert!(matches!(realm.apply(run.clone()), Outcome::WorldTransacted(it) if it.is_put_off));

    let mut grown = realm.job(1, consume(0)).checkpoint.unwrap();
    grown.state.as_mut().unwrap().space = "a".repeat(100_000);
    let fitting = realm.job(2, consume(0)).checkpoint.unwrap();
    let outcomes = realm.database.apply(&[grown, fitting].map(Kind::Checkpoint).map(Job::from));
    let failed = Outcome::Failed("database or disk is full".into());
    assert_eq!(Vec::from_iter(outcomes.into_iter().flat_map(|it| it.kind)), [failed, DONE]);

    check_recovery(&mut realm, granted + 1, &refused);
    assert_eq!(realm.send_for_world(run).0, [Code::Ok]);
}

#[test]
#[ignore = "needs root, to mount a tmpfs"]
fn sqlite_goes_on_saving_even_if_what_it_frees_is_filled_too() {
    SmallDisk::with(|disk| {
        let mut realm = open(&DatabaseLocation::Sqlite(disk.folder.join("world.db")));
        disk.fill();
        let (granted, refused) = grant_until_refused(&mut realm);
        disk.fill();
        // Each round writes two pages or more, so the log is used several times over.
        let log_pages = fs::metadata(disk.folder.join("world.db-wal")).unwrap().len() / 4096;
        check_play_goes_on(&mut realm, 2 * log_pages as u32);
        realm.database.connection.check_room();
        assert!(realm.database.connection.shortage().is_some());
        disk.make_room();
        check_recovery(&mut realm, granted, &refused);
    });
}

#[test]
#[ignore = "needs root, to mount a tmpfs"]
fn where_nothing_at_all_can_be_written_jobs_fail_and_lose_nothing() {
    SmallDisk::with(|disk| {
        let location = DatabaseLocation::Sqlite(disk.folder.join("world.db"));
        let (mut realm, mut reader) = (open(&location), Database::open(&location).unwrap());
        // While it reads, the log cannot start again.
        let read = reader.connection.slowly(crate::sql::Access::Read, |tx| {
            tx.number("SELECT COUNT(*) FROM ledger")?;
            realm.grant(1, "gold", 7);
            disk.fill();
            assert_eq!(grant_until_refused(&mut realm).0, 0);
            disk.fill();
            let undecided = (0..5000).find_map(|_| {
                let job = realm.job(1, Do::Grant(goods("gold", 1)));
                matches!(realm.apply(Kind::Transact(job.clone())), Outcome::Failed(_))
                    .then_some(job)
            });
            assert_eq!(realm.totals(), (0, 7));
            Ok(undecided.unwrap())
        });
        disk.make_room();
        realm.database.connection.check_room();
        assert_eq!((realm.send(&read.unwrap()).0, realm.totals()), (Code::Ok, (0, 8)));
    });
}

#[test]
#[ignore = "needs root, to mount a tmpfs"]
fn sqlite_opens_on_a_disk_that_filled_while_it_was_closed() {
    SmallDisk::with(|disk| {
        let location = DatabaseLocation::Sqlite(disk.folder.join("world.db"));
        let mut realm = open(&location);
        realm.database = Database::in_memory().unwrap();
        disk.fill();
        // A db-worker looks at it before it opens it.
        assert!(Database::identify(&location, &[]).unwrap_err().is_transient());
        assert!(Database::identify(&location, &[]).unwrap().is_some());
        realm.database = Database::open(&location).unwrap();
        realm.database.connection.check_room();
        assert_eq!(grant_until_refused(&mut realm).0, 0);
        check_play_goes_on(&mut realm, 3);
    });
}

#[test]
#[ignore = "needs PostgreSQL, and root to mount a tmpfs"]
fn postgres_refuses_valuables_while_its_tables_cannot_grow() {
    SmallDisk::with(|disk| {
        let (server, tables) = (Postgres::start(), disk.folder.join("tables"));
        fs::create_dir(&tables).unwrap();
        assert!(Command::new("chown").arg("postgres").arg(&tables).status().unwrap().success());
        psql(&server.url(), &format!("CREATE TABLESPACE small LOCATION '{}'", tables.display()));
        psql(&server.url(), "CREATE DATABASE postgres_small TABLESPACE small");
        let mut realm = open(&DatabaseLocation::Postgres(format!("{}_small", server.url()).into()));
        // A table's first row makes its first page.
        realm.grant(1, "gold", 1);
        realm.news(1);
        disk.fill();
        let (granted, refused) = grant_until_refused(&mut realm);
        check_play_goes_on(&mut realm, 100);
        realm.database.connection.check_room();
        let cause = realm.database.connection.shortage().unwrap();
        assert!(cause.contains("No space left on device"), "{cause}");
        disk.make_room();
        check_recovery(&mut realm, granted + 1, &refused);
    });
}
