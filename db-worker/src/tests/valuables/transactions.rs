use tessera_world::COUNT_MAX;

use super::*;

#[test]
fn stacks_are_topped_up_before_another_starts() {
    let mut realm = Realm::new(1);
    realm.grant(1, "potion", 7);
    realm.grant(1, "potion", 15);
    realm.grant(1, "gold", 500);
    assert_eq!(realm.holdings(1), "500 gold, 10 potion, 10 potion, 2 potion");
    for too_many in [goods("potion", 9), goods("sword", 1), goods("potion", COUNT_MAX)] {
        realm.refuses(1, Do::Grant(too_many), Code::InventoryFull);
    }
    realm.grant(1, "potion", 8);
    assert_eq!((realm.inventory(1).version, realm.totals()), (4, (3, 500)));
}

#[test]
fn bad_counts_and_the_stacks_of_others_are_refused() {
    let mut realm = Realm::new(2);
    let (own, other) = (realm.grant(1, "potion", 5), realm.grant(2, "potion", 5));
    realm.grant(1, "gold", COUNT_MAX);
    for count in [0, -1, i64::MIN] {
        for transaction in
            [discard(own, count), discard(0, count), Do::Grant(goods("potion", count))]
        {
            realm.refuses(1, transaction, Code::BadCount);
        }
    }
    for count in [1, i64::MAX] {
        realm.refuses(1, Do::Grant(goods("gold", count)), Code::BadCount);
    }
    let not_owned = [
        discard(own, 6),
        discard(0, i64::MAX),
        discard(other, 1),
        consume(other),
        wear(99, "hand"),
    ];
    for transaction in not_owned {
        realm.refuses(1, transaction, Code::NotOwned);
    }
}

#[test]
fn what_is_worn_takes_no_room_and_must_come_off_first() {
    let mut realm = Realm::new(1);
    let (sword, axe) = (realm.grant(1, "sword", 1), realm.grant(1, "axe", 1));
    realm.commits(1, wear(sword, "hand"));
    let potion = realm.grant(1, "potion", 11);
    for transaction in [consume(sword), discard(sword, 1), wear(sword, "head"), wear(axe, "")] {
        realm.refuses(1, transaction, Code::NotUsable);
    }
    realm.refuses(1, wear(sword, ""), Code::InventoryFull);
    realm.commits(1, wear(axe, "hand"));
    assert_eq!(realm.holdings(1), "0 gold, 1 sword, 1 axe@hand, 10 potion, 1 potion");
    realm.commits(1, consume(potion));
    realm.commits(1, wear(axe, ""));
    assert_eq!(realm.holdings(1), "0 gold, 1 sword, 1 axe, 10 potion");
}

#[test]
fn a_transaction_commits_with_its_checkpoint_and_only_once() {
    let mut realm = Realm::new(1);
    let potion = realm.grant(1, "potion", 5);
    let job = realm.job(1, consume(potion));
    let first = realm.send(&job);
    assert_eq!(realm.send(&job), first);
    assert_eq!((first.1, realm.whereabouts(1).state), (true, state(job.operation as u32)));

    // The client sends its command again, and the rules may or may not let it through.
    let again = Transact { operation: job.operation, ..realm.job(1, consume(potion)) };
    let refused = Transact { decision: Some(Decision::Refusal(Code::Dead.into())), ..job.clone() };
    for repeat in [again, refused] {
        assert_eq!(realm.send(&repeat), (Code::Ok, false, first.2.clone()));
    }
    assert_eq!(realm.whereabouts(1).state, state(job.operation as u32));
    assert_eq!(realm.holdings(1), "0 gold, 4 potion");
}

#[test]
fn a_refusal_is_final_and_an_interruption_is_not() {
    let mut realm = Realm::new(1);
    let too_poor = realm.job(1, discard(0, 5));
    assert_eq!(realm.send(&too_poor).0, Code::NotOwned);
    let overtaken = realm.job(1, discard(0, 5));
    realm.grant(1, "gold", 5);
    assert_eq!(realm.send(&too_poor).0, Code::NotOwned);
    assert_eq!(realm.send(&overtaken).0, Code::Interrupted);

    let job = Transact { operation: overtaken.operation, ..realm.job(1, discard(0, 5)) };
    let by_rules = Transact { decision: Some(Decision::Refusal(Code::Dead.into())), ..job.clone() };
    assert_eq!(realm.send(&by_rules).0, Code::Dead);
    assert_eq!(realm.send(&job).0, Code::Dead);
}

#[test]
fn a_drop_is_in_one_place_whether_its_node_dies_before_the_commit_or_after() {
    for has_committed in [false, true] {
        let mut realm = Realm::new(1);
        let sword = realm.grant(1, "sword", 1);
        let job = realm.job(1, discard(sword, 1));
        if has_committed {
            realm.send(&job);
        }
        realm.apply(Kind::Retire(Retire { node: 1 }));
        assert_eq!(realm.apply(Kind::Transact(job.clone())) == FENCED, !has_committed);
        assert_eq!(realm.take(1, 2).stacks.is_empty(), has_committed);

        let mut retry = Transact { operation: job.operation, ..realm.job(1, discard(sword, 1)) };
        retry.checkpoint.as_mut().unwrap().sequence = job.checkpoint.unwrap().sequence;
        let (code, is_fresh, _) = realm.send(&retry);
        assert_eq!((code, is_fresh), (Code::Ok, !has_committed));
        assert_eq!((realm.holdings(1).as_str(), realm.totals()), ("0 gold", (1, 0)));
    }
}

#[test]
fn a_whole_stack_keeps_its_id_and_the_ledger_tells_its_history() {
    let mut realm = Realm::new(2);
    let sword = realm.grant(1, "sword", 1);
    let entity = realm.commits(1, discard(sword, 1)).ground[0].added[0].entity;
    realm.commits(2, collect(entity));
    realm.commits(2, consume(sword));
    let kind = Some(look_up::Kind::LedgerOfStack(sword));
    let Outcome::Findings(found) = realm.apply(Kind::LookUp(LookUp { kind, before: 0 })) else {
        panic!()
    };
    let history = found.entries.into_iter().rev().map(|it| {
        format!("{} {}>{}", it.reason, it.from.unwrap().character, it.to.unwrap().character)
    });
    assert_eq!(Vec::from_iter(history), ["grant 0>1", "discard 1>0", "collect 0>2", "consume 2>0"]);
    assert_eq!(realm.totals(), (0, 0));
}

#[test]
fn a_character_keeps_only_its_newest_refusals_and_all_that_it_did() {
    let mut realm = Realm::new(2);
    let granted = realm.job(1, Do::Grant(goods("gold", 1)));
    let refusal = |realm: &mut Realm, character| Transact {
        decision: Some(Decision::Refusal(Code::OutOfRange.into())),
        ..realm.job(character, discard(0, 1))
    };
    let others = refusal(&mut realm, 2);
    let refusals = Vec::from_iter((0..300).map(|_| refusal(&mut realm, 1)));
    for job in [&granted, &others].into_iter().chain(&refusals) {
        realm.send(job);
    }
    // One that is forgotten takes the code that it is sent with.
    let mut repeat = |job: &Transact| {
        realm
            .send(&Transact { decision: Some(Decision::Refusal(Code::Dead.into())), ..job.clone() })
            .0
    };
    assert_eq!([&granted, &others].map(&mut repeat), [Code::Ok, Code::OutOfRange]);
    assert!(refusals[100..].iter().all(|job| repeat(job) == Code::OutOfRange));
    let forgotten = refusals.iter().filter(|job| repeat(job) == Code::Dead).count();
    assert!(forgotten >= 300 - 256, "{forgotten}");
}
