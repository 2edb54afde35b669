//! What only PostgreSQL can get wrong: its plans and its locks.

use std::cell::RefCell;

use prost::Message;
use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::Postgres;

use super::*;
use crate::jobs::records;
use crate::{
    jobs::together,
    task::{self, Task},
};

fn open(server: &Postgres) -> Realm {
    Realm::within(Database::open(&DatabaseLocation::Postgres(server.url().into())).unwrap(), 0)
}

/// How many rows and index entries of records and sorts the server has read so far.
fn rows_read(realm: &mut Realm) -> u64 {
    realm.database.change("SELECT pg_stat_force_next_flush()");
    realm.number(
        "SELECT SUM(count)::bigint FROM (
             SELECT relname, seq_tup_read AS count FROM pg_stat_user_tables
             UNION ALL SELECT relname, idx_tup_read FROM pg_stat_user_indexes
         ) AS reads WHERE relname IN ('records', 'sort_entries')",
    )
}

/// Pages from the ends and the middle, alone and together, since those are different statements.
fn check_pages_read_little(realm: &mut Realm, when: &str) {
    for (fields, is_descending) in
        [(&[][..], false), (&[], true), (&["price"], false), (&["price"], true)]
    {
        let page = |after: &str| {
            let query = PageQuery { is_descending, after: after.into(), limit: 10, ..by(fields) };
            Query { kind: Some(query::Kind::Page(query)) }
        };
        for queries in [vec![page("")], vec![page("5")], vec![page(""), page("5")]] {
            let (before, pages) = (rows_read(realm), queries.len());
            let Outcome::Fetched(fetched) = realm.apply(Kind::Fetch(Fetch { queries })) else {
                panic!()
            };
            let is_full = |it: &Found| matches!(&it.kind, Some(found::Kind::Page(it)) if it.records.len() == 10);
            assert!(fetched.found.iter().all(is_full), "{fetched:?}");
            let read = (rows_read(realm) - before) / pages as u64;
            assert!((10..60).contains(&read), "{when}, a page by {fields:?} read {read} rows");
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_page_of_a_million_records_reads_only_its_own_whatever_the_statistics_say() {
    let server = Postgres::start();
    let realm = &mut open(&server);
    realm.prepare(&[&["price"]]);
    realm.database.change(
        "ALTER TABLE records SET (autovacuum_enabled = off);
         ALTER TABLE sort_entries SET (autovacuum_enabled = off)",
    );
    realm.database.change("ANALYZE");
    [by(&[]), by(&["price"])].iter().for_each(|query| _ = realm.page(query));
    let keys = "(SELECT n::text::bytea AS key FROM generate_series(1, 1000000) AS n) AS keys";
    let records = format!("INSERT INTO records SELECT 'lots', key, 1, NULL, ?1 FROM {keys}");
    realm.database.set(&records, price(1.0).encode_to_vec());
    // These ranks are not those of the values, which a page does not check.
    realm
        .database
        .change("INSERT INTO sort_entries SELECT 'lots', id, key, key FROM sorts, records");
    check_pages_read_little(realm, "with plans for empty tables");
    check_pages_read_little(&mut open(&server), "with statistics of empty tables");
    realm.database.change("ANALYZE");
    check_pages_read_little(realm, "with new statistics");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_condition_keeps_out_only_its_records_writers_unless_there_are_very_many() {
    let server = Postgres::start();
    let (mut holder, other) = (open(&server), RefCell::new(open(&server)));
    let conditions = Vec::from_iter((0..1025).map(|key| at_version(&key.to_string(), 0)));
    let can_write = |key: &str| {
        let mut other = other.borrow_mut();
        let (conditions, writes) = (conditions[..1].to_vec(), vec![remove(key)]);
        let job = other.world_job(Terms { conditions, writes, ..Terms::default() });
        let mut task = Task::new(job.into());
        task::attempt(&mut other.database.connection, &mut [&mut task], None);
        task.outcome.is_some()
    };
    let count_locks = "SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory'";
    for (count, expected) in [(2, (3, [true, false])), (1025, (1, [false, false]))] {
        let seen = holder.database.exclusively(|rows| {
            together(
                conditions[..count]
                    .iter()
                    .map(|it| records::read(rows, it.record.as_ref().unwrap())),
            )?;
            let locks = other.borrow_mut().number(count_locks);
            Ok((locks, ["another", "0"].map(can_write)))
        });
        assert_eq!(seen.unwrap(), expected);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn adds_to_one_record_from_several_db_workers_all_commit() {
    let server = Postgres::start();
    let mut realm = open(&server);
    realm.prepare(&[&["price"]]);
    std::thread::scope(|scope| {
        for index in 0..4 {
            let mut adder = Realm { serial: index << 32, ..open(&server) };
            let terms = Terms { writes: vec![add("hot", 1.0)], ..Terms::default() };
            scope.spawn(move || {
                (0..50).for_each(|_| assert_eq!(adder.transact(terms.clone()), Code::Ok))
            });
        }
    });
    assert_eq!((realm.value("hot"), realm.totals()), (Some(price(200.0)), (0, 0)));
}
