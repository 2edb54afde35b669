mod growth;

use super::*;
use crate::prune::Horizons;

/// Later than any row.
pub const NEVER_MS: u64 = 1 << 60;

impl Realm {
    /// Gives the number of steps.
    pub(super) fn prune(&mut self, receipts_ms: u64, ledger_ms: u64) -> u64 {
        let horizons = Horizons { receipts_ms, ledger_ms, entries_max: 256 };
        (1..).find(|_| !self.database.prune(horizons).unwrap()).unwrap()
    }

    fn change(&mut self, sql: &str) {
        self.database.change(sql);
    }

    /// All that is stored so far was written at time 5.
    fn age(&mut self) {
        for table in ["receipts", "ledger", "once_keys"] {
            self.change(&format!("UPDATE {table} SET time_ms = 5"));
        }
    }

    fn ledger(&mut self) -> Vec<String> {
        self.database.lines(
            "(SELECT id, reason || ' ' || quantity || ' ' || item || ' ' || COALESCE(from_character, 0)
                  || '>' || COALESCE(to_character, 0) AS line FROM ledger) AS entries ORDER BY id",
        )
    }
}

#[test]
fn old_entries_become_openings_and_what_was_destroyed_is_forgotten() {
    let mut realm = Realm::new(2);
    let sword = realm.grant(1, "sword", 1);
    let entity = realm.commits(1, discard(sword, 1)).ground[0].added[0].entity;
    realm.commits(2, collect(entity));
    let bread = realm.grant(1, "bread", 1);
    realm.commits(1, consume(bread));
    realm.grant(1, "gold", 30);
    realm.grant(1, "gold", 20);
    realm.commits(1, discard(0, 8));
    realm.age();
    realm.commits(2, consume(sword));

    let whole = realm.ledger();
    realm.prune(NEVER_MS, 5);
    assert_eq!(realm.ledger(), whole);
    realm.prune(0, 6);
    assert_eq!(
        realm.ledger(),
        [
            "grant 1 sword 0>1",
            "discard 1 sword 1>0",
            "collect 1 sword 0>2",
            "opening 42 gold 0>1",
            "opening 8 gold 0>0",
            "consume 1 sword 2>0"
        ]
    );
    assert_eq!(realm.totals(), (1, 50));
    realm.prune(0, NEVER_MS);
    assert_eq!(realm.ledger(), ["opening 42 gold 0>1", "opening 8 gold 0>0"]);
}

#[test]
fn a_single_item_keeps_its_history_wherever_it_lies_until_it_joins_a_stack() {
    let mut realm = Realm::new(2);
    let mut history = Vec::new();
    let mut check = |realm: &mut Realm, entry: &str| {
        realm.prune(NEVER_MS, NEVER_MS);
        history.push(entry.to_owned());
        assert_eq!((realm.ledger(), realm.totals()), (history.clone(), (1, 0)));
    };
    let entity = realm.loot("sword", 1);
    check(&mut realm, "loot 1 sword 0>0");
    realm.commits(1, Do::Collect(Collect { entity, stack_max: 1 }));
    check(&mut realm, "collect 1 sword 0>1");
    let entity = realm.commits(1, discard(1, 1)).ground[0].added[0].entity;
    check(&mut realm, "discard 1 sword 1>0");
    realm.commits(2, Do::Collect(Collect { entity, stack_max: 1 }));
    check(&mut realm, "collect 1 sword 0>2");

    // A reload has made swords stack.
    realm.grant(2, "sword", 1);
    realm.prune(NEVER_MS, NEVER_MS);
    assert_eq!((realm.ledger(), realm.totals()), (vec!["opening 2 sword 0>2".into()], (1, 0)));
}

#[test]
fn containers_fold_to_what_they_hold_and_leave_nothing_once_closed() {
    let mut realm = Realm::new(1);
    realm.grant(1, "gold", 100);
    realm.commits(1, all_of([open("bank", 1, 2), moving("nowhere", "bank", some("potion", 5))]));
    for number in 0..20 {
        let letter = &format!("letter {number}");
        realm.commits(1, all_of([open(letter, 0, 1), moving("bag", letter, some("gold", 3))]));
        realm.commits(1, all_of([moving("nowhere", letter, some("potion", 1))]));
        if number % 2 == 0 {
            realm.prune(0, NEVER_MS);
        }
        let [gold, potion] = [some("gold", 3), some("potion", 1)];
        let emptied = [moving(letter, "bank", gold), moving(letter, "nowhere", potion)];
        realm.commits(1, all_of(emptied.into_iter().chain([close(letter)])));
    }
    realm.prune(0, NEVER_MS);
    let left = ["opening 40 gold 0>1", "opening 5 potion 0>0", "opening 60 gold 0>0"];
    assert_eq!((realm.ledger(), realm.totals()), (left.map(String::from).into(), (1, 100)));
}

#[test]
fn items_with_attributes_keep_them_through_folding() {
    let mut realm = Realm::new(1);
    let Outcome::Changes(fallen) = realm.apply(loot(99, vec![swords(2, plus(1))])) else {
        panic!()
    };
    realm.prune(0, NEVER_MS);
    realm.commits(1, collect(fallen.ground[0].added[0].entity));
    // This one has an opening before it has attributes.
    let potion = realm.grant(1, "potion", 2);
    realm.commits(1, consume(potion));
    realm.commits(1, all_of([update(potion, 0, plus(2))]));
    realm.commits(1, all_of([open("bank", 1, 1), moving("bag", "bank", single(potion, 1))]));
    realm.prune(0, NEVER_MS);
    assert_eq!((realm.ledger().len(), realm.totals()), (6, (3, 0)));

    realm.commits(1, all_of([moving("bank", "nowhere", single(potion, 1))]));
    realm.commits(1, all_of([take_and_give(&[("sword", 2)], &[])]));
    realm.prune(0, NEVER_MS);
    assert_eq!((realm.ledger().len(), realm.totals()), (0, (0, 0)));
}

#[test]
fn items_that_fell_as_one_heap_each_keep_a_history() {
    for (destroyed, left) in
        [(0, &["loot 1 sword 0>0", "collect 1 sword 0>1"][..]), (1, &["collect 1 sword 0>1"])]
    {
        let mut realm = Realm::new(1);
        let entity = realm.loot("sword", 2);
        realm.prune(NEVER_MS, NEVER_MS);
        realm.commits(1, Do::Collect(Collect { entity, stack_max: 1 }));
        realm.prune(NEVER_MS, NEVER_MS);
        assert_eq!((realm.ledger().len(), realm.totals()), (3, (2, 0)));
        let sword = realm.inventory(1).stacks[1 - destroyed].id;
        realm.commits(1, consume(sword));
        realm.prune(NEVER_MS, NEVER_MS);
        assert_eq!(realm.ledger(), left);
        assert_eq!(realm.totals(), (1, 0));
    }
}

#[test]
fn a_long_history_costs_no_step_until_it_ends_and_then_goes_in_short_ones() {
    let mut realm = Realm::new(1);
    let sword = realm.grant(1, "sword", 1);
    for _ in 0..300 {
        let entity = realm.commits(1, discard(sword, 1)).ground[0].added[0].entity;
        realm.commits(1, collect(entity));
    }
    realm.prune(NEVER_MS, NEVER_MS);
    realm.grant(1, "gold", 5);
    assert_eq!((realm.prune(0, NEVER_MS), realm.ledger().len()), (1, 602));
    realm.commits(1, consume(sword));
    assert_eq!(realm.prune(0, NEVER_MS), 4);
    assert_eq!((realm.ledger(), realm.totals()), (vec!["opening 5 gold 0>1".into()], (0, 5)));
}

#[test]
fn a_dead_node_is_forgotten_once_nothing_names_it() {
    let mut realm = Realm::new(2);
    realm.apply(join(3));
    realm.release(2);
    for node in [1, 2] {
        realm.apply(Kind::Retire(Retire { node }));
    }
    realm.prune(1, 0);
    assert_eq!(realm.number("SELECT COUNT(*) FROM nodes"), 3);
    realm.prune(NEVER_MS, 0);
    // Node 1 is still the owner of character 1.
    assert_eq!(realm.number("SELECT COUNT(*) FROM nodes WHERE id <> 2"), 2);
    assert_eq!((realm.number("SELECT COUNT(*) FROM nodes"), realm.totals()), (2, (0, 0)));
    assert_eq!(
        realm.apply(Kind::Expire(Expire { entities: Default::default(), node: 2, time_ms: 0 })),
        FENCED
    );
}

#[test]
fn a_once_only_key_outlives_its_receipt_and_a_younger_receipt_is_still_missed() {
    let mut realm = Realm::new(1);
    let reward =
        |once: &str| Do::Terms(Terms { once: once.into(), ..take_and_give(&[], &[("gold", 5)]) });
    realm.commits(1, reward("old"));
    realm.age();
    realm.commits(1, reward("young"));
    realm.prune(6, 0);
    assert_eq!(
        (realm.number("SELECT COUNT(*) FROM receipts WHERE subject = 8"), realm.totals()),
        (1, (0, 10))
    );
    realm.refuses(1, reward("old"), Code::AlreadyDone);

    realm.change("DELETE FROM receipts");
    assert_eq!(
        realm.database.audit_now().unwrap().findings,
        ["ledger entry 2 has no receipt", "character 1 has a once-only key with no receipt"]
    );
}

#[test]
fn a_late_copy_of_a_transaction_does_nothing_even_without_its_receipt() {
    let mut realm = Realm::new(2);
    let (done, too_poor) = (realm.job(1, Do::Grant(goods("gold", 5))), realm.job(2, discard(0, 5)));
    assert_eq!([&done, &too_poor].map(|job| realm.send(job).0), [Code::Ok, Code::NotOwned]);
    realm.prune(NEVER_MS, 0);
    realm.change("UPDATE saves SET gold = 5 WHERE character = 2");
    assert_eq!([&done, &too_poor].map(|job| realm.send(job).0), [Code::Interrupted; 2]);
    assert_eq!([1, 2].map(|character| realm.holdings(character)), ["5 gold"; 2]);
}

#[test]
fn a_backlog_goes_in_short_steps() {
    let mut realm = Realm::new(1);
    let grants =
        (0..1100).map(|_| Kind::Transact(realm.job(1, Do::Grant(goods("gold", 1)))).into());
    let grants = Vec::from_iter(grants);
    realm.database.apply(&grants);
    realm.change("UPDATE receipts SET time_ms = operation");
    assert_eq!((realm.prune(NEVER_MS, 0), realm.prune(0, NEVER_MS)), (3, 5));
    assert_eq!(realm.ledger(), ["opening 1100 gold 0>1"]);
    assert_eq!((realm.number("SELECT COUNT(*) FROM receipts"), realm.totals()), (0, (0, 1100)));
}

#[test]
fn pruning_hides_no_discrepancy() {
    for tampering in [
        "UPDATE stacks SET quantity = 5 WHERE id = 1",
        "UPDATE stacks SET holder = 2 WHERE id = 1",
        "INSERT INTO stacks VALUES (1, 2, 1, 'bread', NULL, NULL)",
        "DELETE FROM stacks WHERE id = 1",
        "UPDATE saves SET gold = 51 WHERE character = 1",
        "DELETE FROM ledger WHERE id = 1",
        "UPDATE ledger SET quantity = 9 WHERE id = 2",
        "UPDATE ledger SET quantity = 9223372036854775807, to_stack = 1,
         from_stack = NULL, from_character = NULL WHERE id < 3",
    ] {
        let mut realm = Realm::new(2);
        let potion = realm.grant(1, "potion", 4);
        realm.commits(1, consume(potion));
        let bread = realm.grant(2, "bread", 1);
        realm.commits(2, consume(bread));
        realm.grant(1, "gold", 50);
        realm.change(tampering);
        let subjects = |realm: &mut Realm| {
            let findings = realm.database.audit_now().unwrap().findings;
            Vec::from_iter(findings.iter().map(|it| String::from_iter(it.split(' ').take(2))))
        };
        let before = subjects(&mut realm);
        realm.prune(NEVER_MS, NEVER_MS);
        assert_eq!((before.len(), subjects(&mut realm)), (1, before), "{tampering}");
    }
}
