//! The change feed where commits do not land in the order of their ids.

use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::Postgres;

use super::*;
use crate::sql::{Pace, Step, values};

fn announce(database: &mut Database, text: &str) {
    let kind = Some(act::Kind::Announce(text.into()));
    apply(database, Kind::Act(Act { key: text.into(), kind, ..Act::default() }));
}

/// Moves the cursor on.
fn read(database: &mut Database, cursor: &mut Option<Cursor>) -> Vec<String> {
    let job = ReadChangeFeed { cursor: cursor.take(), wants_vacancies: false };
    let Outcome::ChangeFeedPage(change_feed) = apply(database, Kind::ReadChangeFeed(job)) else {
        panic!()
    };
    *cursor = change_feed.cursor;
    change_feed.proclamations.into_iter().map(|it| it.text).collect()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_open_transaction_delays_no_entry_and_its_own_is_read_once_it_commits() {
    let server = Postgres::start();
    let open = || Database::open(&DatabaseLocation::Postgres(server.url().into())).unwrap();
    let (mut slow, mut database, mut cursor) = (open(), open(), None);
    read(&mut database, &mut cursor);
    let proclamations = vec![Proclamation { text: "slow".into(), ..Proclamation::default() }];
    let body = crate::tables::encode(&Changes { proclamations, ..Changes::default() });
    let posted = slow.connection.guarded(|tx| {
        tx.run(Step::Begin(Access::Write, Pace::Slow))?;
        let sql =
            "INSERT INTO changes VALUES ('gateways', pg_current_xact_id()::text::bigint, 0, ?1)";
        tx.run(Step::Statement { sql: sql.into(), values: values![body] })?;
        announce(&mut database, "quick");
        assert_eq!(read(&mut database, &mut cursor), ["quick"]);
        assert_eq!(read(&mut database, &mut cursor), [""; 0]);
        tx.run(Step::Commit { has_used_id: true })
    });
    posted.unwrap();
    assert_eq!(read(&mut database, &mut cursor), ["slow"]);
    assert_eq!(read(&mut database, &mut cursor), [""; 0]);
}

#[test]
fn entries_from_another_servers_future_are_forgotten_at_the_start() {
    let scratch = Scratch::new();
    let mut database = scratch.open();
    announce(&mut database, "restored");
    database.change("UPDATE changes SET commit_id = commit_id + 1000000000");
    assert_eq!(scratch.open().number("SELECT COUNT(*) FROM changes"), 0);
}
