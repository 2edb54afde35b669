use super::*;

#[test]
fn a_monster_drops_its_loot_once_and_one_player_gets_it() {
    let mut realm = Realm::new(2);
    let job = loot(7, vec![goods("sword", 1), goods("potion", 0), goods("gold", 30)]);
    let Outcome::Changes(Changes { ground, .. }) = realm.apply(job.clone()) else { panic!() };
    assert_eq!((ground.len(), ground[0].added.len()), (1, 2));
    assert_eq!(realm.apply(job), Outcome::Changes(Changes::default()));
    assert_eq!(realm.lying(zone(1)), ground[0].added);

    realm.time_ms = RESERVED_UNTIL_MS;
    let grabs = [2, 1].map(|character| realm.job(character, collect(ground[0].added[0].entity)));
    let codes = [0, 1, 1, 0].map(|index| realm.send(&grabs[index]).0);
    assert_eq!(codes, [Code::Ok, Code::NoTarget, Code::NoTarget, Code::Ok]);
    assert_eq!([realm.holdings(1), realm.holdings(2)], ["0 gold", "0 gold, 1 sword"]);
    assert_eq!(realm.totals(), (2, 30));

    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.apply(loot(8, vec![goods("sword", 1)])), FENCED);
    assert_eq!(realm.apply(Kind::Heartbeat(Heartbeat { node: 1, ..Default::default() })), FENCED);
    assert_eq!(
        realm.apply(Kind::Expire(Expire {
            entities: Default::default(),
            node: 1,
            time_ms: EXPIRES_MS
        })),
        FENCED
    );
}

#[test]
fn loot_is_the_killers_then_anyones_then_gone() {
    let mut realm = Realm::new(2);
    let [first, second, third] = [1, 2, 4].map(|count| realm.loot("gold", count));
    realm.time_ms = RESERVED_UNTIL_MS - 1;
    realm.refuses(2, collect(first), Code::Reserved);
    realm.commits(1, collect(first));
    realm.time_ms = EXPIRES_MS - 1;
    realm.commits(2, collect(second));
    realm.time_ms = EXPIRES_MS;
    realm.refuses(1, collect(third), Code::NoTarget);
    assert_eq!(realm.totals(), (1, 7));
    realm.expire(EXPIRES_MS);
    assert_eq!(realm.totals(), (0, 3));
}

#[test]
fn an_expiry_that_names_heaps_destroys_just_those_that_still_lie() {
    let mut realm = Realm::new(1);
    let [early, taken, due, other] = [1, 2, 4, 8].map(|count| realm.loot("gold", count));
    realm.commits(1, collect(taken));
    let mut remove = |entities: &[u64], time_ms| {
        let job = Expire { node: 2, time_ms, entities: entities.into() };
        let Outcome::Changes(changes) = realm.apply(Kind::Expire(job)) else { panic!() };
        Vec::from_iter(changes.ground.into_iter().flat_map(|it| it.removed))
    };
    assert_eq!(remove(&[early, taken, other + 1000], 0), [early]);
    assert_eq!(remove(&[early], 0), [0; 0]);
    assert_eq!(remove(&[due], EXPIRES_MS), [due]);

    realm.apply(Kind::Retire(Retire { node: 1 }));
    let stale = Expire { node: 1, time_ms: 0, entities: vec![other] };
    assert_eq!(realm.apply(Kind::Expire(stale)), FENCED);
    assert_eq!(Vec::from_iter(realm.lying(zone(1)).iter().map(|it| it.entity)), [other]);
    assert_eq!(realm.totals(), (1, 10));
}

#[test]
fn a_full_inventory_leaves_all_of_the_item_on_the_ground() {
    let mut realm = Realm::new(1);
    let last = realm.grant(1, "potion", 28);
    let entity = realm.loot("potion", 3);
    realm.refuses(1, collect(entity), Code::InventoryFull);
    realm.commits(1, consume(last));
    assert_eq!(realm.commits(1, collect(entity)).ground[0].removed, [entity]);
    assert_eq!(realm.holdings(1), "0 gold, 10 potion, 10 potion, 10 potion");
}

#[test]
fn the_limit_on_a_characters_heaps_counts_what_the_same_batch_has_done() {
    let mut realm = Realm::new(2);
    let drop = || Do::Discard(Discard { stack: 0, count: 1, spot: Some(spot(1)) });
    [1, 2].into_iter().for_each(|character| _ = realm.grant(character, "gold", 500));
    let first = realm.commits(1, drop()).ground[0].added[0].entity;

    let mut transactions = vec![(1, drop()); 103];
    transactions.extend([(2, drop()), (2, collect(first)), (1, drop()), (1, drop())]);
    let jobs = Vec::from_iter(transactions.into_iter().map(|(character, transaction)| Job {
        kind: Some(Kind::Transact(realm.job(character, transaction))),
        ..Job::default()
    }));
    let codes = Vec::from_iter(realm.database.apply(&jobs).into_iter().map(|it| match it.kind {
        Some(Outcome::Transacted(done)) => done.code(),
        other => panic!("{other:?}"),
    }));
    assert_eq!(codes[..102], [Code::Ok; 102]);
    assert_eq!(codes[102..], [Code::TooMany, Code::Ok, Code::Ok, Code::Ok, Code::TooMany]);
    realm.refuses(1, drop(), Code::TooMany);
    assert_eq!(realm.totals(), (104, 1000));
}

#[test]
fn a_zones_holder_hears_once_of_each_change_to_its_ground_whoever_made_it() {
    let mut realm = Realm::new(2);
    assert_eq!([realm.news(1), realm.news(2)], [[], []]);
    realm.grant(2, "gold", 9);
    let spot = Some(Spot { expires_ms: u64::MAX, ..spot(1) });
    let dropped = realm.commits(2, Do::Discard(Discard { stack: 0, count: 4, spot }));
    assert_eq!(realm.news(1), [Changes { inventories: Vec::new(), ..dropped.clone() }]);
    let fleeting = realm.loot("sword", 1);
    assert_eq!(realm.news(1)[0].ground[0].added[0].entity, fleeting);

    let (cursor, expired) = (realm.cursors[&1].clone(), realm.expire(EXPIRES_MS));
    assert_eq!(expired.ground[0].removed, [fleeting]);
    assert_eq!(realm.news(1), std::slice::from_ref(&expired));
    assert_eq!([realm.news(1), realm.news(2)], [[], []]);
    // As when an answer is lost.
    realm.cursors.insert(1, cursor);
    assert_eq!(realm.news(1), [expired]);
    assert_eq!(realm.lying(zone(1)), dropped.ground[0].added);
}

#[test]
fn the_feed_keeps_an_entry_until_every_living_node_has_said_that_it_is_past_it() {
    let mut realm = Realm::new(0);
    realm.loot("sword", 1);
    for (node, kept) in [(1, 1), (1, 1), (2, 1), (2, 0)] {
        // On PostgreSQL a cursor stays behind any transaction of the server that is open.
        let is_pruned = (0..if kept == 0 { 1000 } else { 1 }).any(|round| {
            [node, 1][..1 + round.min(1)].iter().for_each(|&node| drop(realm.news(node)));
            realm.database.prune_feed().unwrap();
            realm.number("SELECT COUNT(*) FROM changes") == 0
        });
        assert_eq!(is_pruned, kept == 0);
    }
}

#[test]
fn reserved_loot_is_for_the_killers_party_as_it_now_stands() {
    let mut realm = Realm::new(4);
    let [first, second] = [1, 2].map(|count| realm.loot("gold", count));
    realm.recruit(1, 2);
    realm.recruit(3, 4);
    realm.refuses(3, collect(first), Code::Reserved);
    realm.commits(2, collect(first));
    realm.commits(2, leave(0));
    realm.refuses(2, collect(second), Code::Reserved);
}

#[test]
fn what_lies_in_a_zone_that_has_left_the_world_still_expires() {
    let mut realm = Realm::new(1);
    realm.loot("sword", 1);
    let placement = vec![Holding { node: 2, zones: zone(2).into_iter().collect() }];
    realm.apply(Kind::Place(Place { version: 4, placement }));
    for (time_ms, stacks) in [(EXPIRES_MS - 1, 1), (EXPIRES_MS, 0)] {
        realm.expire(time_ms);
        assert_eq!(realm.totals(), (stacks, 0));
    }
}
