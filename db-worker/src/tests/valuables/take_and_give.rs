use tessera_world::COUNT_MAX;

use super::*;

fn once(key: &str, take_and_give: Terms) -> Do {
    Do::Terms(Terms { once: key.into(), ..take_and_give })
}

#[test]
fn it_takes_from_the_oldest_stacks_and_so_makes_room_for_what_it_gives() {
    let mut realm = Realm::new(1);
    let last = realm.grant(1, "pelt", 25);
    realm.grant(1, "gold", 9);
    let terms = take_and_give(&[("pelt", 12), ("gold", 4)], &[("potion", 10), ("gold", 1)]);
    let job = realm.job(1, Do::Terms(Terms { consume: last, ..terms }));
    let first = realm.send(&job);
    assert_eq!((first.0, first.1), (Code::Ok, true));
    assert_eq!(realm.send(&job), first);
    assert_eq!(realm.holdings(1), "6 gold, 8 pelt, 4 pelt, 10 potion");
    assert_eq!(realm.whereabouts(1).state, state(job.operation as u32));
    assert_eq!(realm.totals(), (3, 6));
}

#[test]
fn one_that_cannot_be_whole_spends_no_goods_key_or_variable() {
    let mut realm = Realm::new(1);
    let sword = realm.grant(1, "sword", 1);
    realm.commits(1, wear(sword, "hand"));
    realm.grant(1, "pelt", 15);
    let counted = |terms| once("quest", Terms { swaps: vec![swap("n", None, Some(1.0))], ..terms });
    for (terms, code) in [
        (take_and_give(&[("pelt", 16)], &[]), Code::NotOwned),
        (take_and_give(&[("pelt", 8), ("pelt", 8)], &[]), Code::NotOwned),
        (take_and_give(&[("pelt", 1), ("sword", 1)], &[]), Code::NotOwned),
        (take_and_give(&[("gold", 1)], &[("gold", 5)]), Code::NotOwned),
        (Terms { consume: 99, ..take_and_give(&[], &[("gold", 5)]) }, Code::NotOwned),
        (take_and_give(&[("pelt", 1)], &[("potion", 11)]), Code::InventoryFull),
        (take_and_give(&[], &[("potion", COUNT_MAX)]), Code::InventoryFull),
        (take_and_give(&[("pelt", 0)], &[]), Code::BadCount),
        (take_and_give(&[("gold", -1)], &[]), Code::BadCount),
        (take_and_give(&[], &[("pelt", -1)]), Code::BadCount),
        (take_and_give(&[], &[("gold", COUNT_MAX), ("gold", 1)]), Code::BadCount),
        (take_and_give(&[], &[("", 1)]), Code::Malformed),
        (take_and_give(&[], &[("gold", 1); 33]), Code::TooMany),
    ] {
        realm.refuses(1, counted(terms), code);
    }
    realm.refuses(1, once(&"k".repeat(257), take_and_give(&[], &[])), Code::TooLong);
    realm.commits(1, counted(take_and_give(&[("pelt", 15)], &[("gold", 1); 32])));
    assert_eq!(realm.holdings(1), "32 gold, 1 sword@hand");
}

#[test]
fn a_key_is_spent_once_by_each_character_whatever_else_is_lacking() {
    let mut realm = Realm::new(2);
    let turn_in = |key| once(key, take_and_give(&[("pelt", 3)], &[("gold", 50)]));
    realm.grant(1, "pelt", 6);
    realm.grant(2, "pelt", 3);
    realm.commits(1, turn_in("wolves"));
    realm.apply(Kind::Retire(Retire { node: 1 }));
    realm.take(1, 2);
    realm.refuses(1, turn_in("wolves"), Code::AlreadyDone);
    realm.commits(1, turn_in("more wolves"));
    realm.refuses(1, turn_in("wolves"), Code::AlreadyDone);
    realm.commits(2, turn_in("wolves"));
    assert_eq!(realm.totals(), (0, 150));
}

#[test]
fn one_with_no_goods_still_stores_its_checkpoint() {
    let mut realm = Realm::new(1);
    realm.commits(1, once("greeted", Terms::default()));
    assert_eq!(realm.whereabouts(1).state, state(realm.serial as u32));
}

#[test]
fn stacks_that_the_data_no_longer_allows_are_kept() {
    let mut realm = Realm::new(1);
    realm.grant(1, "relic", 4);
    realm.grant(1, "potion", 10);
    realm.database.publish(&Default::default()).unwrap();
    let give = vec![Goods { stack_max: 2, ..goods("potion", 2) }];
    realm.commits(1, Do::Terms(Terms { give, ..Terms::default() }));
    realm.release(1);
    assert_eq!(realm.holdings(1), "0 gold, 4 relic, 10 potion, 2 potion");
}
