use super::*;

/// Item 1 is four potions of character 1, who has 50 gold. Item 2 is gold on the ground, and item
/// 3 is destroyed.
#[track_caller]
fn check_tampering(sql: &str, finding: &str) {
    let mut realm = Realm::new(2);
    realm.grant(1, "potion", 4);
    realm.loot("gold", 9);
    let bread = realm.grant(2, "bread", 1);
    realm.commits(2, consume(bread));
    realm.grant(1, "gold", 50);
    assert_eq!(realm.totals(), (2, 59));
    realm.database.change(sql);
    let audit = realm.database.audit_now().unwrap();
    assert!(audit.discrepancies == 1 && audit.findings[0].contains(finding), "{audit:?}");
}

#[test]
fn a_doubled_or_removed_row_is_found() {
    check_tampering(
        "INSERT INTO stacks (id, item, quantity, holder) VALUES (9, 'potion', 4, 1)",
        r#"item 9 is 4 "potion" with character 1, but the ledger does not know it"#,
    );
    check_tampering(
        "DELETE FROM stacks WHERE id = 1",
        "item 1 is in the ledger, but its row is missing",
    );
    check_tampering("DELETE FROM ledger WHERE id = 1", "the ledger does not know it");
    check_tampering("DELETE FROM receipts WHERE subject = 1", "entry 2 has no receipt");
    check_tampering(
        "INSERT INTO ledger (id, time_ms, reason, subject, operation, item, quantity, to_character)
         SELECT 99, time_ms, reason, subject, operation, item, quantity, to_character FROM ledger WHERE id = 5",
        "character 1 has 50 gold, but the ledger says 100",
    );
}

#[test]
fn an_altered_item_is_found() {
    for (change, finding) in [
        (
            "stacks SET quantity = 5",
            r#"5 "potion" with character 1, but the ledger says 4 "potion" with"#,
        ),
        ("stacks SET item = 'crown'", r#"item 1 is 4 "crown" with character 1, but"#),
        ("stacks SET holder = 2", r#"item 1 is 4 "potion" with character 2, but"#),
        ("heaps SET zone = 2", r#"in "field" zone 2 at (300, 700), but"#),
        ("heaps SET x = 0", "at (0, 700), but"),
    ] {
        check_tampering(&format!("UPDATE {change}"), finding);
    }
    for (row, finding) in [
        ("2, 1, 4, 'potion'", r#"item 1 is both 4 "potion" with character"#),
        ("1, 2, 9, 'gold'", r#"9 "gold" on the ground as entity 1"#),
        ("2, 3, 1, 'bread'", r#"but the ledger says 0 "bread" (destroyed)"#),
    ] {
        check_tampering(&format!("INSERT INTO stacks VALUES ({row}, NULL, NULL)"), finding);
    }
    check_tampering("DELETE FROM saves WHERE character = 2", "character 2 has no save");
    check_tampering(
        "UPDATE ledger SET reason = 'support' WHERE id = 1",
        "entry 1 has no operator's action",
    );
}

/// Item 1 is a bound sword in the bank of character 1, with 7 gold. Item 2 is a sword in the world's
/// vault, and item 3 is one in the bag.
#[track_caller]
fn check_tampering_with_containers(sql: &str, finding: &str) {
    let mut realm = Realm::new(2);
    let [own, common, _] = [bound(), plus(1), plus(2)].map(|it| realm.forge(1, it));
    let bank = [open("bank", 1, 1), moving("nowhere", "bank", some("gold", 7))];
    realm.commits(1, all_of(bank.into_iter().chain([moving("bag", "bank", single(own, 0))])));
    realm.commits(1, all_of([open("vault", 0, 1), moving("bag", "vault", single(common, 0))]));
    let audit = realm.database.audit_now().unwrap();
    assert_eq!((audit.containers, audit.container_items, audit.container_gold), (2, 2, 7));
    assert_eq!(realm.totals(), (3, 7));
    realm.database.change(sql);
    // Pruning must hide none of them.
    for _ in 0..2 {
        let findings = realm.database.audit_now().unwrap().findings;
        assert!(findings.iter().any(|it| it.contains(finding)), "{findings:?}");
        realm.prune(0, pruning::NEVER_MS);
    }
}

#[test]
fn damage_to_containers_and_attributes_is_found() {
    let unreadable = if stores::is_postgres() { r"'\xff'" } else { "x'ff'" };
    for (sql, finding) in [
        ("UPDATE containers SET gold = 8 WHERE owner = 1", r#"container "bank" has 8 gold, but"#),
        ("DELETE FROM containers WHERE owner = 1", "has 0 gold, but the ledger says 7"),
        ("DELETE FROM containers WHERE owner IS NULL", r#""vault" does not exist, but has an"#),
        ("DELETE FROM contained_stacks WHERE id = 2", "item 2 is in the ledger, but its row is"),
        (
            "UPDATE contained_stacks SET container = 'bank' WHERE id = 2",
            r#"item 2 is 1 "sword" in container "bank", but the ledger says 1 "sword" in container"#,
        ),
        ("INSERT INTO contained_stacks VALUES ('vault', 3, 1, 'sword', NULL)", "item 3 is both"),
        ("UPDATE containers SET owner = 9 WHERE owner IS NULL", "a character that does not exist"),
        ("UPDATE accounts SET deleted_ms = 1", r#""bank" belongs to a deleted account"#),
        ("UPDATE containers SET owner = NULL", "item 1 is bound, but not with its character"),
        ("UPDATE containers SET owner = 2", "item 1 is bound, but not with its character"),
        ("UPDATE contained_stacks SET attributes = NULL", "says that it has other attributes"),
        ("UPDATE stacks SET quantity = 2", "item 3 has attributes, but is not a stack of one"),
        (&format!("UPDATE stacks SET attributes = {unreadable}"), "attributes that cannot be read"),
    ] {
        check_tampering_with_containers(sql, finding);
    }
}

#[test]
fn a_sum_past_64_bits_is_a_finding_like_any_other() {
    check_tampering(
        "INSERT INTO ledger (id, time_ms, reason, item, quantity, to_character, to_stack)
         SELECT id + 10, 0, 'opening', 'potion', 9223372036854775807, 1, 1 FROM ledger WHERE id < 3",
        r#"but the ledger says 18446744073709551618 "potion""#,
    );
}

#[test]
fn an_altered_balance_is_found() {
    check_tampering(
        "UPDATE saves SET gold = -1 WHERE character = 1",
        "character 1 has -1 gold, but the ledger says 50",
    );
    check_tampering("UPDATE saves SET gold = 0", "character 1 has 0 gold, but the ledger says 50");
    check_tampering("UPDATE saves SET gold = 50", "character 2 has 50 gold");
}

#[test]
fn a_broken_party_key_variable_or_instance_is_found() {
    check_tampering("INSERT INTO members VALUES (1, 7, 1, 'c1', 0)", "party 7 has only one member");
    check_tampering(
        "INSERT INTO once_keys VALUES (2, 'quest', 1, 99)",
        "2 has a once-only key with no",
    );
    check_tampering(
        "INSERT INTO records SELECT 'variables', search_name, 1, NULL, state
         FROM saves JOIN characters ON id = character WHERE id = 1",
        r#"variable "c1" has a value that cannot be read"#,
    );

    let mut realm = Realm::new(2);
    realm.recruit(1, 2);
    let script = "UPDATE characters SET deleted_ms = 1 WHERE id = 2;
                  INSERT INTO instances VALUES (9, 'crypt#1', 'crypt', 1, 1, 1, 0, 0, '', 0);
                  UPDATE nodes SET ended_ms = 1";
    realm.database.change(script);
    assert_eq!(
        realm.database.audit_now().unwrap().findings,
        ["character 2 is deleted, but in a party", "instance 9 is on a dead node"]
    );
}

#[test]
fn a_job_whose_books_do_not_balance_stores_nothing() {
    let mut realm = Realm::new(1);
    realm.grant(1, "gold", 50);
    let failed = realm.database.exclusively(|rows| {
        let mut entry = crate::jobs::valuables::Entry::open(rows, "support", None);
        let doubled = entry.with_bags([1], SLOTS, |_, [bag]| {
            bag.gold *= 2;
            Ok(())
        });
        crate::jobs::valuables::code_of(doubled)?;
        entry.close(None)
    });
    assert!(matches!(failed, Err(crate::Error::Unbalanced(_))), "{failed:?}");
    assert_eq!(realm.totals(), (0, 50));
}

#[test]
fn a_balance_that_was_damaged_before_fails_no_job() {
    let mut realm = Realm::new(1);
    realm.database.change("UPDATE saves SET gold = -5");
    realm.grant(1, "gold", 2);
    assert_eq!(realm.holdings(1), "-3 gold");
}
