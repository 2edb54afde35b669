use super::*;

const VEIN: u64 = 70;

fn mining(claims: &[u64]) -> Terms {
    Terms { claims: claims.into(), give: vec![goods("ore", 1)], ..Terms::default() }
}

#[test]
fn a_claim_commits_once_whoever_makes_it_and_whatever_befalls_its_node() {
    let mut realm = Realm::new(2);
    let job = realm.job(1, Do::Terms(mining(&[VEIN])));
    assert_eq!([realm.send(&job).0, realm.send(&job).0], [Code::Ok; 2]);
    realm.refuses(2, Do::Terms(mining(&[VEIN])), Code::Claimed);

    realm.apply(Kind::Retire(Retire { node: 1 }));
    realm.take(1, 2);
    realm.refuses(1, Do::Terms(mining(&[VEIN])), Code::Claimed);
    realm.commits(2, Do::Terms(mining(&[VEIN + 1])));
    assert_eq!([realm.holdings(1), realm.holdings(2)], ["0 gold, 1 ore"; 2]);
}

#[test]
fn a_refused_transaction_leaves_the_prop_claimable() {
    let mut realm = Realm::new(2);
    realm.grant(1, "potion", 30);
    realm.commits(2, Do::Terms(mining(&[VEIN + 1])));
    for (terms, code) in [
        (mining(&[VEIN]), Code::InventoryFull),
        (Terms { take: vec![goods("gold", 1)], ..mining(&[VEIN]) }, Code::NotOwned),
        (mining(&[VEIN, VEIN + 1]), Code::Claimed),
    ] {
        realm.refuses(1, Do::Terms(terms), code);
    }
    realm.commits(2, Do::Terms(mining(&[VEIN])));
    assert_eq!(realm.holdings(2), "0 gold, 2 ore");
}

#[test]
fn in_one_batch_the_first_claim_that_is_not_refused_wins() {
    let mut realm = Realm::new(3);
    realm.grant(1, "potion", 30);
    let jobs = [1, 2, 3].map(|it| Kind::Transact(realm.job(it, Do::Terms(mining(&[VEIN])))).into());
    let codes = realm.database.apply(&jobs).into_iter().map(|it| match it.kind {
        Some(Outcome::Transacted(done)) => done.code(),
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(codes), [Code::InventoryFull, Code::Ok, Code::Claimed]);
    assert_eq!([realm.holdings(2), realm.holdings(3)], ["0 gold, 1 ore", "0 gold"]);
}

#[test]
fn a_monster_that_has_dropped_loot_can_be_claimed() {
    let mut realm = Realm::new(1);
    realm.apply(loot(VEIN, vec![goods("gold", 1)]));
    realm.commits(1, Do::Terms(mining(&[VEIN])));
}
