use super::*;

impl Realm {
    /// Of each stack, oldest first.
    fn attributes(&mut self, character: u64) -> Vec<Option<Attributes>> {
        self.inventory(character).stacks.into_iter().map(|it| it.attributes).collect()
    }

    /// Gives the offer's id.
    fn offers(&mut self, maker: u64, partner: u64, stacks: &[u64]) -> u64 {
        let portions = Vec::from_iter(stacks.iter().map(|&stack| (stack, 1)));
        self.commits(maker, propose(partner, &portions, 0));
        self.inventory(maker).offer.unwrap().id
    }

    /// Gives the character that many more swords, of 1 KiB each, and the ids of all that it has.
    fn arm_heavily(&mut self, character: u64, count: i64) -> Vec<u64> {
        let mut job = self.job(character, Do::Grant(swords(count, engraved(1024))));
        let Some(Decision::Transaction(transaction)) = &mut job.decision else { panic!() };
        transaction.slots = 256;
        assert_eq!(self.send(&job).0, Code::Ok);
        self.inventory(character).stacks.iter().map(|it| it.id).collect()
    }
}

fn engraved(bytes: usize) -> Attributes {
    let kind = Some(tessera_proto::client::script_value::Kind::Text("x".repeat(bytes)));
    Attributes { data: Some(ScriptValue { kind }), ..Attributes::default() }
}

#[test]
fn attributes_go_with_an_item_from_loot_to_a_trade() {
    let mut realm = Realm::new(2);
    let Outcome::Changes(fallen) = realm.apply(loot(99, vec![swords(2, plus(3))])) else {
        panic!()
    };
    let heap = &fallen.ground[0].added[0];
    assert_eq!((&heap.attributes, &realm.lying(zone(1))[0]), (&Some(plus(3)), heap));
    // They do not merge, though the kind would.
    realm.commits(1, collect(heap.entity));
    realm.grant(1, "sword", 1);
    assert_eq!(realm.attributes(1), [Some(plus(3)), Some(plus(3)), None]);

    let sword = realm.inventory(1).stacks[0].id;
    realm.commits(1, wear(sword, "hand"));
    realm.commits(1, wear(sword, ""));
    let dropped = realm.commits(1, discard(sword, 1)).ground.remove(0).added.remove(0);
    assert_eq!(dropped.attributes, Some(plus(3)));
    realm.commits(2, collect(dropped.entity));
    let (theirs, own) = (realm.offers(2, 1, &[sword]), realm.offers(1, 2, &[]));
    assert_eq!(realm.inventory(1).offers_received[0].stacks[0].attributes, Some(plus(3)));
    realm.commits(1, accept(theirs));
    realm.commits(2, accept(own));
    assert_eq!(realm.attributes(1), [Some(plus(3)), Some(plus(3)), None]);
    assert_eq!((realm.inventory(1).stacks[0].id, realm.totals()), (sword, (3, 0)));
}

#[test]
fn an_update_needs_the_revision_that_was_read_and_raises_it() {
    let mut realm = Realm::new(2);
    let (sword, potions) = (realm.grant(1, "sword", 1), realm.grant(1, "potion", 2));
    realm.commits(1, wear(sword, "hand"));
    realm.commits(1, all_of([update(sword, 0, plus(1))]));
    realm.refuses(1, all_of([update(sword, 0, plus(2))]), Code::Changed);
    realm.commits(1, all_of([update(sword, 1, plus(2))]));
    assert_eq!(realm.attributes(1)[0], Some(Attributes { revision: 2, ..plus(2) }));
    assert_eq!(realm.holdings(1), "0 gold, 1 sword@hand, 2 potion");

    realm.refuses(2, all_of([update(sword, 2, plus(3))]), Code::NotOwned);
    realm.refuses(1, all_of([update(potions, 0, plus(3))]), Code::NotUsable);
    let paid = take_and_give(&[("potion", 1)], &[]);
    realm.refuses(1, all_of([paid, update(sword, 1, plus(3))]), Code::Changed);
}

#[test]
fn attributes_that_cannot_be_are_refused() {
    let mut realm = Realm::new(1);
    let sword = realm.forge(1, Attributes { revision: 7, ..engraved(1024) });
    assert_eq!(realm.attributes(1), [Some(engraved(1024))]);
    let not_a_number = Attributes { data: Some(f64::NAN.into()), ..Attributes::default() };
    for (attributes, code) in [(engraved(2048), Code::TooLong), (not_a_number, Code::Malformed)] {
        realm.refuses(1, Do::Grant(swords(1, attributes.clone())), code);
        realm.refuses(1, all_of([update(sword, 0, attributes)]), code);
    }
    realm.refuses(1, Do::Grant(Goods { stack_max: 2, ..swords(1, plus(1)) }), Code::Malformed);
    let gold = Goods { item: "gold".into(), ..swords(1, plus(1)) };
    realm.refuses(1, Do::Grant(gold), Code::Malformed);
}

#[test]
fn plain_items_are_taken_and_confiscated_first() {
    let mut realm = Realm::new(1);
    realm.forge(1, plus(1));
    realm.grant(1, "sword", 2);
    realm.commits(1, all_of([take_and_give(&[("sword", 1)], &[])]));
    assert_eq!(realm.attributes(1), [Some(plus(1)), None]);
    let player = Some(PlayerKey { kind: Some(player_key::Kind::Character(1)) });
    let take = Confiscate { item: "sword".into(), count: 1, stack: 0 };
    realm.apply(Kind::Act(Act { player, kind: Some(act::Kind::Take(take)), ..Act::default() }));
    assert_eq!(realm.attributes(1), [Some(plus(1))]);
}

#[test]
fn an_item_with_only_a_revision_counts_as_plain() {
    let mut realm = Realm::new(1);
    realm.forge(1, plus(3));
    realm.grant(1, "sword", 1);
    let plain = realm.inventory(1).stacks[1].id;
    realm.commits(1, all_of([update(plain, 0, Attributes::default())]));
    realm.commits(1, all_of([take_and_give(&[("sword", 1)], &[])]));
    assert_eq!(realm.attributes(1), [Some(plus(3))]);
}

#[test]
fn a_bound_item_is_its_takers_and_cannot_be_dropped_offered_or_freed() {
    let mut realm = Realm::new(2);
    realm.time_ms = RESERVED_UNTIL_MS;
    let Outcome::Changes(fallen) = realm.apply(loot(99, vec![swords(1, bound())])) else {
        panic!()
    };
    realm.commits(2, collect(fallen.ground[0].added[0].entity));
    let sword = realm.inventory(2).stacks[0].id;
    realm.refuses(2, discard(sword, 1), Code::Bound);
    realm.refuses(2, propose(1, &[(sword, 1)], 0), Code::Bound);
    realm.refuses(2, all_of([update(sword, 0, plus(1))]), Code::Bound);
    realm.commits(2, all_of([update(sword, 0, Attributes { bound: true, ..plus(1) })]));
    realm.commits(2, consume(sword));
}

#[test]
fn an_item_that_changed_since_its_offer_is_not_swapped_until_it_is_offered_anew() {
    let mut realm = Realm::new(2);
    let sword = realm.forge(1, plus(9));
    realm.commits(1, all_of([update(sword, 0, plus(9))]));
    let (first, in_return) = (realm.offers(1, 2, &[sword]), realm.offers(2, 1, &[]));
    assert_eq!(realm.offers(1, 2, &[sword]), first);
    realm.commits(2, accept(first));
    realm.commits(1, all_of([update(sword, 1, plus(0))]));
    realm.refuses(1, accept(in_return), Code::Changed);

    // The same command is now other terms, which the partner has not accepted.
    let second = realm.offers(1, 2, &[sword]);
    realm.commits(1, accept(in_return));
    assert_eq!(realm.holdings(2), "0 gold");
    realm.commits(2, accept(second));
    assert_eq!(realm.attributes(2), [Some(Attributes { revision: 2, ..plus(0) })]);
}

#[test]
fn the_offers_that_a_player_is_sent_are_bounded_in_bytes() {
    let mut realm = Realm::new(4);
    let swords = realm.arm_heavily(2, 64);
    let portions = Vec::from_iter(swords.iter().map(|&stack| (stack, 1)));
    realm.refuses(2, propose(1, &portions, 0), Code::TooLong);
    realm.offers(2, 1, &swords[..60]);
    let makers = |realm: &mut Realm| {
        Vec::from_iter(realm.inventory(1).offers_received.iter().map(|it| it.from))
    };
    assert_eq!(makers(&mut realm), [2]);
    for (maker, count) in [(3, 30), (4, 1)] {
        let swords = realm.arm_heavily(maker, count);
        realm.offers(maker, 1, &swords);
    }
    assert_eq!(makers(&mut realm), [4, 3]);
    realm.offers(1, 2, &[]);
    assert_eq!(makers(&mut realm), [4, 3, 2]);
}
