//! The step from schema 4, beyond what the fixtures of that release hold.

use tessera_proto::client::Refusal;
use tessera_runtime::text::fold;

use super::*;
use crate::sql::{Connection, Step};

const SCHEMA_4: &str = concat!(
    include_str!("../../migrations/0001_characters.sql"),
    include_str!("../../migrations/0002_valuables.sql"),
    include_str!("../../migrations/0003_world.sql"),
    include_str!("../../migrations/0004_support.sql"),
    "CREATE TABLE migrations (version BIGINT PRIMARY KEY, applied_ms BIGINT NOT NULL);
     INSERT INTO migrations VALUES (4, 0);
     INSERT INTO counters VALUES ('accounts', 1), ('characters', 1), ('nodes', 1), ('actions', 7);
     INSERT INTO nodes (id, nonce, started_ms) VALUES (1, 1, 0);
     INSERT INTO accounts (id, created_ms) VALUES (1, 0);
     INSERT INTO characters (id, account, name, class, appearance, created_ms, owner, epoch)
         VALUES (1, 1, 'Ada', '', '', 0, 1, 1);
     INSERT INTO sessions (account, number, character, log_in, opened_ms) VALUES (1, 1, 1, 1, 0);"
);

/// Every statement by which release 0.1.0 begins to write, or without which its job cannot commit.
const OLD_WRITES: [&str; 8] = [
    "INSERT INTO counters (name, value) VALUES ('any', 1)",
    "UPDATE characters SET sequence = 1",
    "UPDATE accounts SET last_decision = last_decision + 1",
    "UPDATE sessions SET log_in = NULL",
    "UPDATE herds SET owner = NULL",
    "SELECT value FROM secrets",
    "SELECT code FROM receipts WHERE cause = ''",
    "SELECT holder FROM inventories",
];

/// Also gives the connection that made it.
fn old_database(scratch: &Scratch, rows: &str) -> Connection {
    let mut old = Connection::open(&scratch.location, Access::Write).unwrap();
    old.slowly(Access::Write, |tx| tx.run(Step::Script(format!("{SCHEMA_4} {rows}")))).unwrap();
    old
}

fn swap_job(number: u64, swap: Swap) -> Kind {
    let transactions = vec![Terms { swaps: vec![swap], ..Terms::default() }];
    let cause = Some(transact_for_world::Cause::Number(number));
    Kind::TransactForWorld(TransactForWorld {
        node: 1,
        transactions,
        cause,
        conditions: Vec::new(),
    })
}

#[test]
fn stored_variables_become_records() {
    // The flag `true`, under a name with a NUL as each database holds it.
    let (odd, flag) = match stores::is_postgres() {
        true => ("'é' || chr(1) || '0'", "'\\x0801'"),
        false => ("'é' || char(0)", "x'0801'"),
    };
    let scratch = Scratch::new();
    old_database(
        &scratch,
        &format!("INSERT INTO variables VALUES ({odd}, {flag}, 1), ('gone', NULL, 2);"),
    );
    let database = &mut scratch.open();
    let first = Kind::Heartbeat(Heartbeat { node: 1, ..Heartbeat::default() });
    let Outcome::Beat(beat) = apply(database, first) else { panic!() };
    let (name, value) = (String::from("é\0"), Some(true.into()));
    let variable = WorldVariable { name: name.clone(), value: value.clone(), version: 0 };
    assert_eq!(beat.wholes.unwrap().variables, [variable]);

    let version = database.number("SELECT version FROM records");
    apply(database, swap_job(1, Swap { name, from: value, to: Some(false.into()) }));
    assert!(database.number("SELECT version FROM records") > version);
}

#[test]
fn a_db_worker_of_the_last_release_can_commit_nothing_after_the_migration() {
    let scratch = Scratch::new();
    let mut old = old_database(&scratch, "");
    let mut run =
        |sql: &str| old.slowly(Access::Write, |tx| tx.run(Step::Script(sql.into()))).is_ok();
    assert_eq!(OLD_WRITES.map(&mut run), [true; 8]);
    match Database::audit(&scratch.location) {
        Ok(audit) => assert_eq!((audit.characters, stores::is_postgres()), (1, false)),
        Err(error) => assert!(stores::is_postgres() && error.to_string().contains("must migrate")),
    }
    assert!(run(OLD_WRITES[1]), "an audit changes nothing");
    scratch.open();
    assert_eq!(OLD_WRITES.map(&mut run), [false; 8]);
}

#[test]
fn what_was_decided_before_the_migration_is_not_decided_again() {
    let operations = [1, 9_999_999_999, 10_000_000_000, (1 << 63) - 1, 1 << 63, u64::MAX];
    let receipt =
        |it| format!("INSERT INTO receipts VALUES ('character 1 operation {it}', 0, 1, 1, 1, 5);");
    let no_bytes = if stores::is_postgres() { "''" } else { "x''" };
    let others = format!(
        "INSERT INTO receipts VALUES ('monster 1099511627790', 0, 1, 1, 0, 0), ('node 1 swap 5', 0, 1, 1, 0, 0);
         INSERT INTO decisions VALUES (1, 1, -3, 1, NULL);
         INSERT INTO actions VALUES (7, 'order', 0, '', '', '', '', NULL, NULL, NULL, {no_bytes});"
    );
    let scratch = Scratch::new();
    old_database(&scratch, &(String::from_iter(operations.map(receipt)) + &others));
    let database = &mut scratch.open();

    let gold = Goods { item: "gold".into(), count: 1, stack_max: 0, attributes: None };
    for operation in operations {
        let transaction = Transaction {
            kind: Some(transaction::Kind::Grant(gold.clone())),
            ..Transaction::default()
        };
        let checkpoint = Some(Checkpoint { lease: lease(1, 1), sequence: 5, state: state(0) });
        let job = Transact {
            checkpoint,
            operation,
            time_ms: 0,
            decision: Some(transact::Decision::Transaction(transaction)),
        };
        assert!(
            matches!(apply(database, Kind::Transact(job)), Outcome::Transacted(it) if it.is_fresh)
        );
    }
    let spot =
        Some(Spot { zone: nodes::zone(1), position: Some(Default::default()), ..Spot::default() });
    let loot =
        DropLoot { node: 1, monster: 1_099_511_627_790, goods: vec![gold], spot, instance: 0 };
    let swap = Swap { name: "n".into(), from: None, to: Some(1.0.into()) };
    let kind = Some(act::Kind::MaxPlayers(9));
    apply(database, Kind::DropLoot(loot));
    apply(database, swap_job(5, swap));
    apply(database, Kind::Act(Act { key: "order".into(), kind, ..Act::default() }));
    apply(database, open_session(-3i64 as u64));
    for done in [
        "COUNT(*) FROM ledger",
        "COUNT(*) FROM records",
        "max_players FROM access",
        "number - 1 FROM sessions",
    ] {
        assert_eq!(database.number(&format!("SELECT {done}")), 0, "{done}");
    }
}

#[test]
fn an_item_from_before_the_migration_can_be_updated_and_banked() {
    let scratch = Scratch::new();
    let rows = "INSERT INTO counters VALUES ('items', 5), ('ledger', 1);
        INSERT INTO items (id, item, quantity, holder) VALUES (5, 'sword', 1, 1);
        INSERT INTO ledger (id, time_ms, reason, item, quantity, to_character, to_stack)
            VALUES (1, 0, 'opening', 'sword', 1, 1, 5);";
    old_database(&scratch, rows);
    let database = &mut scratch.open();

    let [from, to] = [location::Kind::Bag(true), location::Kind::Container("bank".into())]
        .map(|kind| Some(Location { kind: Some(kind) }));
    let what = r#move::What::Portion(Portion { stack: 5, count: 1, stack_max: 1, revision: 1 });
    let kind = Some(transaction::Kind::Terms(Terms {
        updates: vec![Update { stack: 5, attributes: Some(Default::default()) }],
        opens: vec![Open { name: "bank".into(), owner: 1, size: 1 }],
        moves: vec![Move { from, to, what: Some(what) }],
        ..Terms::default()
    }));
    let transaction = Transaction { kind, ..Transaction::default() };
    let decision = Some(transact::Decision::Transaction(transaction));
    let checkpoint = Some(Checkpoint { lease: lease(1, 1), sequence: 1, state: state(0) });
    apply(database, Kind::Transact(Transact { checkpoint, operation: 1, time_ms: 0, decision }));
    let audit = database.audit_now().unwrap();
    assert_eq!((audit.items, audit.container_items, audit.findings), (1, 1, vec![]));
}

#[test]
fn offers_that_were_made_before_the_migration_are_traded_on_their_terms() {
    let bytes =
        |hex: &str| if stores::is_postgres() { format!("'\\x{hex}'") } else { format!("x'{hex}'") };
    // To character 2: three of stack 5, which holds up to ten, and 7 gold. In return, nothing.
    let (terms, in_return, shown) = (bytes("0802120608051006180a180e"), bytes("0801"), bytes(""));
    let scratch = Scratch::new();
    let rows = format!(
        "INSERT INTO counters VALUES ('items', 5), ('offers', 2);
         INSERT INTO characters (id, account, name, class, appearance, created_ms, owner, epoch)
             VALUES (2, 1, 'Bo', '', '', 0, 1, 1);
         INSERT INTO balances VALUES (1, 10);
         INSERT INTO items (id, item, quantity, holder) VALUES (5, 'potion', 4, 1);
         INSERT INTO offers VALUES (1, 1, 2, NULL, {terms}, {shown}), (2, 2, 1, 1, {in_return}, {shown});"
    );
    old_database(&scratch, &rows);
    let database = &mut scratch.open();

    let kind = Some(transaction::Kind::Accept(tessera_proto::client::AcceptTrade { offer: 2 }));
    let decision = Some(transact::Decision::Transaction(Transaction {
        slots: 1,
        kind,
        ..Transaction::default()
    }));
    let checkpoint = Some(Checkpoint { lease: lease(1, 1), sequence: 1, state: state(0) });
    apply(database, Kind::Transact(Transact { checkpoint, operation: 1, time_ms: 0, decision }));
    let held = [1, 2].map(|id| database.inventory(id).unwrap());
    assert_eq!(held.map(|it| (it.gold, it.stacks[0].count)), [(3, 1), (7, 3)]);
}

#[test]
fn instances_that_were_open_before_the_migration_keep_their_owners_as_visitors() {
    let scratch = Scratch::new();
    let rows = "INSERT INTO characters (id, account, name, class, appearance, created_ms)
            VALUES (2, 1, 'Bo', '', '', 0), (3, 1, 'Cy', '', '', 0);
        INSERT INTO members VALUES (2, 7, 1), (3, 7, 2);
        INSERT INTO instances VALUES (1, 'crypt#1', 'crypt', 1, 1, 0, 1, 0),
            (2, 'crypt#2', 'crypt', 2, 1, 7, 0, 0), (3, 'crypt#3', 'crypt', 3, 1, 6, 0, 0);";
    old_database(&scratch, rows);
    let mut instances = nodes::roster(&mut scratch.open()).instances;
    instances[1].visitors.sort_unstable();
    let visitors = Vec::from_iter(instances.into_iter().map(|it| it.visitors));
    assert_eq!(visitors, [vec![1], vec![2, 3], vec![]]);
}

#[test]
fn stored_names_all_stay_and_each_keeps_out_new_ones_that_look_like_it() {
    let tall = format!("Z{}", "\u{300}".repeat(20));
    let stored = ["Bob", "\u{412}ob", "BiII", &tall];
    let mut rows = String::from(
        "UPDATE counters SET value = 9 WHERE name IN ('accounts', 'characters');
         INSERT INTO identities VALUES ('guest', 'ian', 1, NULL);",
    );
    for (id, name) in (2..).zip(stored) {
        let folded = fold(name);
        rows += &format!(
            "INSERT INTO accounts (id, created_ms) VALUES ({id}, 0);
             INSERT INTO identities VALUES ('guest', '{folded}', {id}, NULL);
             INSERT INTO characters (id, account, name, folded_name, class, appearance, created_ms)
                 VALUES ({id}, {id}, '{name}', '{folded}', '', '', 0);"
        );
    }
    let scratch = Scratch::new();
    old_database(&scratch, &rows);
    let database = &mut scratch.open();

    let log_in = |name: &str| {
        let (method, subject) = ("guest".into(), fold(name));
        Kind::FindAccount(FindAccount { method, subject, name: name.into(), ..Default::default() })
    };
    for (id, name) in (2..).zip(stored) {
        assert!(matches!(apply(database, log_in(name)), Outcome::Account(it) if it.account == id));
        let key = PlayerKey { kind: Some(player_key::Kind::FoldedName(fold(name))) };
        let look_up = LookUp { kind: Some(look_up::Kind::Dossier(key)), before: 0 };
        let Outcome::Findings(found) = apply(database, Kind::LookUp(look_up)) else { panic!() };
        assert_eq!(found.dossier.unwrap().account, id);
    }

    let manage = |account, change| {
        let nonce = fastrand::u64(..);
        Kind::ManageCharacters(ManageCharacters { account, nonce, change: Some(change) })
    };
    let create = |name: &str| {
        let name = Some(Name { shown: name.into(), folded: fold(name) });
        let new = NewCharacter { name, characters_max: 8, ..Default::default() };
        manage(1, manage_characters::Change::Create(new))
    };
    let mut is_taken = |job| matches!(apply(database, job), Outcome::Refused(it) if it.reason() == Refusal::NameTaken);
    assert_eq!(
        ["B0b", "Bill", "lan", "Cy"].map(|it| is_taken(log_in(it))),
        [true, true, true, false]
    );
    assert_eq!(["B0b", "Bill", "Cy"].map(|it| is_taken(create(it))), [true, true, false]);
    let after_deleting = [2, 3].map(|id| {
        is_taken(manage(id, manage_characters::Change::Delete(id)));
        is_taken(create("B0b"))
    });
    assert_eq!(after_deleting, [true, false]);
}

#[test]
fn of_the_keys_that_were_stored_only_a_refused_one_is_tried_again() {
    let no_bytes = if stores::is_postgres() { "''" } else { "x''" };
    let rows = format!(
        "INSERT INTO actions VALUES (6, 'done', 0, '', '', '', '', 1, 1, NULL, {no_bytes}),
             (7, 'refused', 0, '', '', '', '', 1, 1, 'no room', {no_bytes});"
    );
    let scratch = Scratch::new();
    old_database(&scratch, &rows);
    let database = &mut scratch.open();
    // A gateway of that release names no attempt.
    let tries = [("done", 1), ("refused", 0), ("refused", 1), ("refused", 2), ("refused", 0)];
    let gold = tries.map(|(key, attempt)| {
        let goods = Some(Goods { item: "gold".into(), count: 5, stack_max: 0, attributes: None });
        let player = Some(PlayerKey { kind: Some(player_key::Kind::Character(1)) });
        let kind = Some(act::Kind::Grant(Grant { goods, slots: 1 }));
        apply(
            database,
            Kind::Act(Act { key: key.into(), attempt, player, kind, ..Act::default() }),
        );
        database.inventory(1).unwrap().gold
    });
    assert_eq!(gold, [0, 0, 5, 5, 5]);
}
