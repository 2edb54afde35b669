use tessera_world::COUNT_MAX;

use super::*;

impl Realm {
    /// Gives the offer's id.
    fn offer(&mut self, maker: u64, partner: u64, portions: &[(u64, i64)], gold: i64) -> u64 {
        self.commits(maker, propose(partner, portions, gold));
        self.inventory(maker).offer.unwrap().id
    }

    fn offerers(&mut self, character: u64) -> Vec<u64> {
        self.inventory(character).offers_received.iter().map(|offer| offer.from).collect()
    }
}

/// Character 1 offers its sword, and has accepted 30 of the 50 gold of character 2.
fn half_agreed() -> (Realm, u64, [u64; 2]) {
    let mut realm = Realm::new(3);
    let sword = realm.grant(1, "sword", 1);
    realm.grant(2, "gold", 50);
    let offers = [realm.offer(1, 2, &[(sword, 1)], 0), realm.offer(2, 1, &[], 30)];
    realm.commits(1, accept(offers[1]));
    (realm, sword, offers)
}

#[test]
fn the_second_acceptance_swaps_once() {
    let (mut realm, sword, offers) = half_agreed();
    let shown = realm.inventory(2).offers_received.remove(0);
    assert_eq!((shown.from_name.as_str(), shown.accepted), ("c1", offers[1]));
    assert_eq!(shown.stacks, realm.inventory(1).stacks);

    let job = realm.job(2, accept(offers[0]));
    assert_eq!(realm.send(&job).2.inventories, [realm.stored(2), realm.stored(1)]);
    assert_eq!(realm.send(&job).0, Code::Ok);
    assert_eq!([realm.holdings(1), realm.holdings(2)], ["30 gold", "20 gold, 1 sword"]);
    assert_eq!(realm.inventory(2).stacks[0].id, sword);
    for (character, own) in (1..).zip(offers) {
        let Inventory { offer, offers_received, last_traded_offer, .. } =
            realm.inventory(character);
        assert_eq!((offer, offers_received, last_traded_offer), (None, Vec::new(), own));
    }
    realm.refuses(2, accept(offers[0]), Code::NoTarget);
}

#[test]
fn another_offer_voids_an_acceptance() {
    let (mut realm, _, offers) = half_agreed();
    realm.offer(2, 1, &[], 1);
    assert_eq!(realm.inventory(1).offer.unwrap().accepted, 0);
    realm.refuses(1, accept(offers[1]), Code::NoTarget);
    realm.commits(2, accept(offers[0]));
    assert_eq!(realm.holdings(1), "0 gold, 1 sword");
}

#[test]
fn bad_offers_and_strangers_are_refused() {
    let (mut realm, sword, offers) = half_agreed();
    for (transaction, code) in [
        (propose(2, &[], -1), Code::BadCount),
        (propose(2, &[(sword, 0)], 0), Code::BadCount),
        (propose(2, &[], i64::MAX), Code::NotOwned),
        (propose(2, &[(sword, 2)], 0), Code::NotOwned),
        (propose(2, &[(sword, 1), (sword, 1)], 0), Code::Malformed),
        (propose(1, &[], 0), Code::NoTarget),
        (propose(99, &[], 0), Code::NoTarget),
        (accept(offers[0]), Code::NoTarget),
    ] {
        realm.refuses(1, transaction, code);
    }
    let unanswered = realm.offer(3, 1, &[], 0);
    realm.refuses(1, accept(unanswered), Code::NoTarget);
    realm.refuses(3, accept(offers[0]), Code::NoTarget);
    realm.refuses(3, cancel(offers[0]), Code::NoTarget);
}

#[test]
fn a_swap_that_cannot_be_whole_does_nothing() {
    let spoilers = [
        (1, discard(1, 1), Code::NotOwned),
        (1, wear(1, "hand"), Code::NotUsable),
        (2, discard(0, 21), Code::NotOwned),
        (2, Do::Grant(goods("potion", 30)), Code::InventoryFull),
        (1, Do::Grant(goods("gold", COUNT_MAX - 29)), Code::BadCount),
    ];
    for (character, spoiler, code) in spoilers {
        let (mut realm, _, offers) = half_agreed();
        realm.commits(character, spoiler);
        realm.refuses(2, accept(offers[0]), code);
    }
}

#[test]
fn what_is_given_makes_room_for_what_is_received() {
    let mut realm = Realm::new(2);
    let stacks = [realm.grant(1, "potion", 28), realm.grant(2, "potion", 25)];
    let offers = [realm.offer(1, 2, &[(stacks[0], 8)], 0), realm.offer(2, 1, &[(stacks[1], 5)], 0)];
    realm.commits(1, accept(offers[1]));
    realm.commits(2, accept(offers[0]));
    assert_eq!(realm.holdings(1), "0 gold, 10 potion, 10 potion, 5 potion");
    assert_eq!(realm.holdings(2), "0 gold, 8 potion, 10 potion, 10 potion");
}

#[test]
fn a_trade_ends_when_either_side_cancels_leaves_or_is_lost() {
    let endings: [fn(&mut Realm, [u64; 2]); 4] = [
        |realm, offers| drop(realm.commits(1, cancel(offers[0]))),
        |realm, offers| drop(realm.commits(1, cancel(offers[1]))),
        |realm, _| realm.release(1),
        |realm, offers| {
            realm.apply(Kind::Retire(Retire { node: 1 }));
            realm.refuses(2, accept(offers[0]), Code::NoTarget);
            assert_eq!(realm.take(1, 2).offer, None);
        },
    ];
    for end in endings {
        let (mut realm, _, offers) = half_agreed();
        let version = realm.inventory(2).version;
        realm.news(2);
        end(&mut realm, offers);
        let told = realm.news(2).remove(0).inventories.remove(0).inventory;
        assert_eq!(
            told,
            Some(Inventory { version: version + 1, gold: 50, ..Inventory::default() })
        );
        realm.refuses(2, accept(offers[0]), Code::NoTarget);
    }
}

#[test]
fn a_change_by_another_comes_once_to_the_owner_and_to_no_other_node() {
    let mut realm = Realm::new(2);
    realm.offer(1, 2, &[], 0);
    assert_eq!(realm.news(2).remove(0).inventories, [realm.stored(2)]);
    assert_eq!([realm.news(1), realm.news(2)], [[], []]);
}

#[test]
fn every_offer_is_shown_and_even_those_that_were_asked_for_are_bounded() {
    let mut realm = Realm::new(66);
    for maker in 2..=65 {
        if maker > 33 {
            realm.refuses(maker, propose(1, &[], 0), Code::TooMany);
            realm.offer(1, maker, &[], 0);
        }
        realm.offer(maker, 1, &[], 0);
    }
    realm.offer(1, 66, &[], 0);
    realm.refuses(66, propose(1, &[], 0), Code::TooMany);
    assert_eq!(realm.offerers(1), Vec::from_iter((2..=65).rev()));
}

#[test]
fn two_players_can_trade_as_often_as_they_like() {
    let mut realm = Realm::new(2);
    realm.grant(1, "gold", 50);
    for _ in 0..50 {
        let offers = [realm.offer(1, 2, &[], 1), realm.offer(2, 1, &[], 0)];
        realm.commits(1, accept(offers[1]));
        realm.commits(2, accept(offers[0]));
    }
    assert_eq!(realm.holdings(2), "50 gold");
}

#[test]
fn large_offers_of_strangers_are_left_out_before_a_small_one_or_the_partners() {
    let mut realm = Realm::new(26);
    for maker in 2..=26 {
        let stacks = ["sword", "axe", "bow"].map(|item| (realm.grant(maker, item, 1), 1));
        realm.offer(maker, 1, &stacks[..if maker == 3 { 1 } else { 3 }], 0);
    }
    assert_eq!(realm.offerers(1), Vec::from_iter((6..=26).rev().chain([3])));
    realm.offer(1, 2, &[], 0);
    assert_eq!(realm.offerers(1), Vec::from_iter((6..=26).rev().chain([3, 2])));
}
