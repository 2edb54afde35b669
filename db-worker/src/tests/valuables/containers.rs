use super::*;
use crate::jobs::valuables::{Entry, code_of, terms};

impl Realm {
    /// As `holdings`.
    fn contents(&mut self, name: &str) -> String {
        let Container { gold, stacks, .. } = self.container(name).unwrap();
        let stacks = stacks.iter().map(|stack| format!(", {} {}", stack.count, stack.item));
        format!("{gold} gold{}", String::from_iter(stacks))
    }
}

#[test]
fn goods_stack_in_a_container_as_in_a_bag() {
    let mut realm = Realm::new(2);
    realm.grant(1, "gold", 50);
    let second = realm.grant(1, "potion", 17);
    let deposits = [some("gold", 20), some("potion", 14)].map(|it| moving("bag", "vault", it));
    realm.commits(1, all_of(deposits.into_iter().chain([open("vault", 0, 2)])));
    assert_eq!(realm.holdings(1), "30 gold, 3 potion");
    assert_eq!(realm.contents("vault"), "20 gold, 10 potion, 4 potion");

    // A full container still has room in its stacks.
    let part = Portion { stack: second, count: 2, stack_max: STACK_MAX, revision: 0 };
    realm.commits(1, all_of([moving("bag", "vault", What::Portion(part))]));
    realm.commits(2, all_of([moving("vault", "bag", some("potion", 15))]));
    realm.commits(2, all_of([moving("vault", "nowhere", some("gold", 5))]));
    assert_eq!(realm.holdings(2), "0 gold, 10 potion, 5 potion");
    assert_eq!((realm.contents("vault"), realm.totals()), ("15 gold, 1 potion".into(), (4, 45)));
}

#[test]
fn a_refusal_undoes_all_of_the_transaction() {
    let mut realm = Realm::new(3);
    let (sword, helmet) = (realm.forge(1, plus(1)), realm.grant(1, "helmet", 1));
    realm.commits(1, wear(helmet, "head"));
    realm.grant(1, "gold", 5);
    realm.commits(1, all_of([open("full", 1, 3), moving("nowhere", "full", some("potion", 30))]));
    realm.commits(1, all_of([open("purse", 0, 0), moving("bag", "purse", some("gold", 1))]));
    realm.release(3);
    let change = Some(manage_characters::Change::Delete(3));
    realm.apply(Kind::ManageCharacters(ManageCharacters { account: 3, nonce: 99, change }));

    let too_long = "x".repeat(129);
    let many_moves = vec![step("nowhere", "purse", some("gold", 1)); 512];
    for (last, code) in [
        (moving("bag", "absent", some("gold", 1)), Code::NoTarget),
        (moving("absent", "bag", some("gold", 1)), Code::NoTarget),
        (moving("purse", "bag", some("gold", 2)), Code::NotOwned),
        (moving("full", "nowhere", some("potion", 31)), Code::NotOwned),
        (moving("full", "bag", single(sword, 1)), Code::NotOwned),
        (moving("bag", "new", single(sword, 0)), Code::Changed),
        (moving("bag", "new", single(helmet, 0)), Code::NotUsable),
        (moving("bag", "full", single(sword, 1)), Code::ContainerFull),
        (moving("full", "bag", some("potion", 21)), Code::InventoryFull),
        (moving("full", "bag", some("potion", 0)), Code::BadCount),
        (moving("nowhere", "purse", some("gold", tessera_world::COUNT_MAX)), Code::BadCount),
        (moving("nowhere", "nowhere", some("gold", 1)), Code::Malformed),
        (moving("nowhere", "bag", single(sword, 1)), Code::Malformed),
        (open("full", 2, 3), Code::NotOwned),
        (open("full", 0, 3), Code::NotOwned),
        (open("purse", 1, 0), Code::NotOwned),
        (open("letter", 3, 1), Code::NoTarget),
        (open("letter", 99, 1), Code::NoTarget),
        (open("", 0, 1), Code::Malformed),
        (open(&too_long, 0, 1), Code::TooLong),
        (open("huge", 0, 257), Code::TooMany),
        (close("full"), Code::NotEmpty),
        (close("purse"), Code::NotEmpty),
        (close("absent"), Code::NoTarget),
        (Terms { reason: too_long.clone(), ..Terms::default() }, Code::TooLong),
        (Terms { moves: many_moves, ..Terms::default() }, Code::TooMany),
        (Terms { closes: vec!["new".into(); 33], ..Terms::default() }, Code::TooMany),
    ] {
        let first =
            [update(sword, 0, plus(2)), open("new", 1, 1), moving("bag", "new", some("gold", 1))];
        realm.refuses(1, all_of(first.into_iter().chain([last])), code);
    }
}

#[test]
fn a_container_that_was_made_smaller_keeps_its_goods_and_takes_no_more() {
    let mut realm = Realm::new(1);
    realm.commits(1, all_of([open("bank", 1, 3), moving("nowhere", "bank", some("potion", 30))]));
    realm.commits(1, all_of([open("bank", 1, 1), moving("bank", "bag", some("potion", 10))]));
    assert_eq!(realm.contents("bank"), "0 gold, 10 potion, 10 potion");
    realm.refuses(1, all_of([moving("bag", "bank", some("potion", 1))]), Code::ContainerFull);
}

#[test]
fn a_bound_item_reaches_nobody_but_its_character() {
    let mut realm = Realm::new(2);
    let [sword, free] = [bound(), plus(1)].map(|it| realm.forge(1, it));
    realm.commits(1, all_of([open("own", 1, 2), open("other", 2, 2), open("world", 0, 2)]));
    for to in ["other", "world"] {
        realm.refuses(1, all_of([moving("bag", to, single(sword, 0))]), Code::Bound);
        realm.refuses(1, all_of([moving("bag", to, some("sword", 2))]), Code::Bound);
        let binding = update(free, 0, bound());
        realm.refuses(1, all_of([binding, moving("bag", to, single(free, 1))]), Code::Bound);
    }
    let new = || What::Goods(swords(1, bound()));
    realm.refuses(1, all_of([moving("nowhere", "world", new())]), Code::Bound);
    let by_way_of = [moving("nowhere", "other", new()), moving("other", "bag", some("sword", 1))];
    realm.refuses(1, all_of(by_way_of), Code::Bound);

    realm.commits(1, all_of([moving("bag", "own", single(sword, 0))]));
    for to in ["bag", "other", "world"] {
        realm.refuses(2, all_of([moving("own", to, single(sword, 0))]), Code::Bound);
    }
    realm.refuses(2, all_of([open("own", 2, 2)]), Code::NotOwned);
    realm.refuses(2, all_of([close("own")]), Code::NotEmpty);
    realm.refuses(2, all_of([update(sword, 0, plus(1))]), Code::NotOwned);
    // Anybody's transaction may move it among its character's containers.
    realm.commits(2, all_of([open("letter", 1, 1), moving("own", "letter", single(sword, 0))]));
    realm.commits(1, all_of([moving("letter", "bag", single(sword, 0))]));
    assert_eq!(realm.inventory(1).stacks[0].attributes, Some(bound()));
}

#[test]
fn jobs_of_one_batch_see_each_others_containers() {
    let mut realm = Realm::new(2);
    realm.commits(1, all_of([open("lot", 1, 1), moving("nowhere", "lot", some("sword", 1))]));
    let buy = || all_of([moving("lot", "bag", some("sword", 1)), close("lot")]);
    let sell = all_of([open("lot", 0, 1), moving("nowhere", "lot", some("potion", 1))]);
    let jobs = [(1, buy()), (2, buy()), (2, sell)].map(|(actor, it)| realm.job(actor, it));
    let outcomes = realm.database.apply(&jobs.map(|job| Kind::Transact(job).into()));
    let codes = outcomes.into_iter().map(|outcome| match outcome.kind {
        Some(Outcome::Transacted(done)) => done.code(),
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(codes), [Code::Ok, Code::NoTarget, Code::Ok]);
    assert_eq!((realm.contents("lot"), realm.totals()), ("0 gold, 1 potion".into(), (2, 0)));
    assert_eq!(realm.container("lot").unwrap().owner, 0);
}

#[test]
fn terms_with_no_bag_move_goods_only_among_containers() {
    let mut realm = Realm::new(1);
    realm.commits(1, all_of([open("lot", 0, 1), moving("nowhere", "lot", some("sword", 1))]));
    let mut settle = |transaction: Do| {
        let Do::Terms(terms) = transaction else { panic!() };
        let settled = realm.database.exclusively(|rows| {
            terms::want(rows, None, &terms);
            let mut entry = Entry::open(rows, "expiry", None);
            let code = code_of(terms::settle(&mut entry, None, &terms))?;
            entry.close(None).map(|_| code)
        });
        settled.unwrap()
    };
    for needs_bag in [
        take_and_give(&[("gold", 1)], &[]),
        take_and_give(&[], &[("gold", 1)]),
        update(1, 0, plus(1)),
        moving("lot", "bag", some("sword", 1)),
        Terms { once: "quest".into(), ..Terms::default() },
    ] {
        assert_eq!(settle(Do::Terms(needs_bag)), Code::Malformed);
    }
    let returned = [open("letter", 1, 1), moving("lot", "letter", some("sword", 1)), close("lot")];
    assert_eq!(settle(all_of(returned)), Code::Ok);
    assert_eq!((realm.contents("letter"), realm.totals()), ("0 gold, 1 sword".into(), (1, 0)));
}

#[test]
fn the_ledger_has_one_swords_whole_life_under_one_id_even_after_pruning() {
    let mut realm = Realm::new(2);
    let Outcome::Changes(fallen) = realm.apply(loot(99, vec![swords(1, plus(1))])) else {
        panic!()
    };
    realm.commits(1, collect(fallen.ground[0].added[0].entity));
    let sword = realm.inventory(1).stacks[0].id;
    realm.commits(1, all_of([open("bank", 1, 1), open("letter", 2, 1), open("lot", 0, 1)]));
    for (actor, reason, terms) in [
        (1, "refine", update(sword, 0, plus(2))),
        (1, "opening", moving("bag", "bank", single(sword, 1))),
        (1, "mail", moving("bank", "letter", some("sword", 1))),
        (2, "", moving("letter", "bag", single(sword, 1))),
        (2, "auction", moving("bag", "lot", single(sword, 1))),
    ] {
        realm.commits(actor, Do::Terms(Terms { reason: reason.into(), ..terms }));
    }
    realm.prune(0, pruning::NEVER_MS);
    let life = realm.database.lines(&format!(
        "(SELECT id, reason || '/' || COALESCE(script_reason, '') || ' to '
              || COALESCE(to_container, CAST(to_character AS TEXT), 'ground')
              || CASE WHEN attributes IS NULL THEN '' ELSE ', with attributes' END AS line
          FROM ledger WHERE to_stack = {sword}) AS life ORDER BY id"
    ));
    assert_eq!(
        life,
        [
            "loot/ to ground, with attributes",
            "collect/ to 1",
            "update/refine to 1, with attributes",
            "exchange/opening to bank",
            "exchange/mail to letter",
            "exchange/ to 2",
            "exchange/auction to lot",
        ]
    );
    assert_eq!(realm.totals(), (1, 0));
}

#[test]
fn erasing_an_account_destroys_its_thousands_of_containers_and_no_others() {
    let mut realm = Realm::new(2);
    let letter = |number| {
        let name = &format!("letter {number}");
        let [gold, sword] = [some("gold", 1), What::Goods(swords(1, bound()))];
        [open(name, 1, 1), moving("nowhere", name, gold), moving("nowhere", name, sword)]
    };
    for first in (0..2400).step_by(32) {
        realm.commits(2, all_of((first..first + 32).flat_map(letter)));
    }
    for (name, owner) in [("escrow", 0), ("bank", 2)] {
        realm.commits(1, all_of([open(name, owner, 1), moving("nowhere", name, some("gold", 9))]));
    }
    realm.release(1);
    // Like its bag, they outlast the character alone, so a letter can still be returned.
    let change = Some(manage_characters::Change::Delete(1));
    realm.apply(Kind::ManageCharacters(ManageCharacters { account: 1, nonce: 99, change }));
    realm.commits(2, all_of([moving("letter 0", "bag", some("gold", 1))]));
    assert_eq!(
        (realm.number("SELECT COUNT(*) FROM containers"), realm.totals()),
        (2402, (2400, 2418))
    );

    let player = Some(PlayerKey { kind: Some(player_key::Kind::Account(1)) });
    let kind = Some(act::Kind::Erase(Default::default()));
    realm.apply(Kind::Act(Act { player, kind, ..Act::default() }));
    assert_eq!(
        Vec::from_iter(realm.containers().into_iter().map(|it| it.name)),
        ["bank", "escrow"]
    );
    assert_eq!(realm.totals(), (0, 19));
    realm.prune(0, pruning::NEVER_MS);
    assert_eq!(realm.number("SELECT COUNT(*) FROM ledger"), 3);
}
