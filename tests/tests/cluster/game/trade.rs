use tessera_proto::client::{
    AcceptTrade, CancelTrade, Drop, OfferTrade, Portion, ResultCode as Code,
};
use tessera_tests::Host;
use tessera_world::COUNT_MAX;

use super::*;

const BEFORE: [&str; 2] = ["1 sword, 8 pelt, 10 gold", "2 potion, 50 gold"];
const AFTER: [&str; 2] = ["1 potion, 5 pelt, 40 gold", "1 potion, 1 sword, 3 pelt, 20 gold"];

fn offer(cluster: &Cluster, from: Who, to: Who, goods: &[(&str, i64)], gold: i64) -> Action {
    let portions =
        goods.iter().map(|&(item, count)| Portion { stack: stack_of(cluster, from, item), count });
    Action::OfferTrade(OfferTrade {
        partner: cluster.entity_of(to),
        portions: portions.collect(),
        gold,
    })
}

fn accept(cluster: &Cluster, who: Who) -> Action {
    Action::AcceptTrade(AcceptTrade { offer: inventory(cluster, who).offers_received[0].id })
}

/// Both have made their offers, and Ada has accepted.
fn negotiate(cluster: &mut Cluster) -> (Who, Who) {
    let ada = cluster.enter_with("Ada", 62, 20, &[("sword", 1), ("pelt", 8), ("gold", 10)]);
    let bo = cluster.enter_with("Bo", 65, 20, &[("potion", 2), ("gold", 50)]);
    cluster.run_ms(200);
    assert_eq!(
        cluster.perform(ada, offer(cluster, ada, bo, &[("sword", 1), ("pelt", 3)], 0)),
        Code::Ok
    );
    assert_eq!(cluster.perform(bo, offer(cluster, bo, ada, &[("potion", 1)], 30)), Code::Ok);
    cluster.run_ms(100);
    assert_eq!(cluster.perform(ada, accept(cluster, ada)), Code::Ok);
    cluster.run_ms(100);
    (ada, bo)
}

fn both(cluster: &mut Cluster, (ada, bo): (Who, Who)) -> [String; 2] {
    cluster.run_ms(200);
    [ada, bo].map(|who| holdings(cluster, who))
}

#[test]
fn the_second_acceptance_swaps_all_at_once() {
    twice(arena, |cluster| {
        let (ada, bo) = negotiate(cluster);
        assert_eq!(both(cluster, (ada, bo)), BEFORE);
        assert_eq!(
            inventory(cluster, bo).offers_received[0].accepted,
            inventory(cluster, bo).offer.unwrap().id
        );
        assert_eq!(cluster.perform(bo, accept(cluster, bo)), Code::Ok);
        assert_eq!(both(cluster, (ada, bo)), AFTER);
        assert_eq!([ada, bo].map(|who| inventory(cluster, who).offer), [None, None]);
    });
}

#[test]
fn an_acceptance_does_not_cover_a_changed_or_cancelled_offer() {
    twice(arena, |cluster| {
        let (ada, bo) = negotiate(cluster);
        cluster.perform(bo, offer(cluster, bo, ada, &[], 1));
        assert_eq!(cluster.perform(bo, accept(cluster, bo)), Code::Ok);
        assert_eq!(both(cluster, (ada, bo)), BEFORE);

        let (late, offer) = (accept(cluster, ada), inventory(cluster, bo).offer.unwrap().id);
        assert_eq!(cluster.perform(bo, Action::CancelTrade(CancelTrade { offer })), Code::Ok);
        assert_eq!(cluster.perform(ada, late), Code::NoTarget);
        assert_eq!(both(cluster, (ada, bo)), BEFORE);
    });
}

#[test]
fn a_trade_fails_whole_if_the_goods_are_gone_or_the_partner_is_far() {
    twice(arena, |cluster| {
        let (ada, bo) = negotiate(cluster);
        cluster.walk(bo, 69, 20);
        assert_eq!(cluster.perform(bo, accept(cluster, bo)), Code::OutOfRange);
        cluster.walk(bo, 65, 20);
        cluster
            .perform(ada, Action::Drop(Drop { stack: stack_of(cluster, ada, "pelt"), count: 6 }));
        assert_eq!(cluster.perform(bo, accept(cluster, bo)), Code::NotOwned);
        assert_eq!(both(cluster, (ada, bo)), ["1 sword, 2 pelt, 10 gold", BEFORE[1]]);
    });
}

#[test]
fn if_the_notice_between_nodes_is_lost_the_heartbeat_finds_the_trade() {
    let mut cluster = split_at_64(arena()).start();
    let (ada, bo) = negotiate(&mut cluster);
    cluster.network.hold(Host::Zone(2), Host::Zone(1));
    cluster.perform(bo, accept(&cluster, bo));
    cluster.run_ms(600);
    assert_eq!(both(&mut cluster, (ada, bo)), AFTER);
}

#[test]
fn i3_one_side_disconnects_as_the_other_confirms() {
    let mut seen_outcomes = Vec::new();
    for delay_ms in [0, 100, 200, 300, 400, 1000] {
        let mut setup = split_at_64(arena());
        setup.zone.linger_ms = 200;
        let mut cluster = setup.start();
        let (ada, bo) = negotiate(&mut cluster);
        cluster.network.delay(Host::Zone(2), Host::Database, delay_ms);
        cluster.close(ada);
        let code = cluster.perform(bo, accept(&cluster, bo));
        cluster.run_ms(1000);
        let ada = cluster.enter("Ada");
        assert_eq!(both(&mut cluster, (ada, bo)), if code == Code::Ok { AFTER } else { BEFORE });
        let audit = cluster.database.audit_now().unwrap();
        assert_eq!((audit.gold, audit.discrepancies), (60, 0));
        seen_outcomes.push(code);
    }
    seen_outcomes.dedup();
    assert_eq!(seen_outcomes, [Code::Ok, Code::NoTarget]);
}

#[test]
fn i3_bad_offers_are_refused_and_totals_are_unchanged() {
    twice(arena, |cluster| {
        let ada = cluster.enter_with("Ada", 62, 20, &[("pelt", 8), ("gold", 10)]);
        let bo = cluster.enter_with("Bo", 65, 20, &[("gold", COUNT_MAX)]);
        cluster.run_ms(200);
        let cases = [
            (&[][..], -1, Code::BadCount),
            (&[], i64::MAX, Code::BadCount),
            (&[], 11, Code::NotOwned),
            (&[("pelt", 0)], 0, Code::BadCount),
            (&[("pelt", -3)], 0, Code::BadCount),
            (&[("pelt", 9)], 0, Code::NotOwned),
            (&[("pelt", 8), ("pelt", 8)], 0, Code::Malformed),
        ];
        for (goods, gold, code) in cases {
            assert_eq!(
                cluster.perform(ada, offer(cluster, ada, bo, goods, gold)),
                code,
                "{goods:?} {gold}"
            );
        }
        assert_eq!(cluster.perform(ada, offer(cluster, ada, ada, &[], 1)), Code::NoTarget);

        // Each offer is sound, and the sum is not.
        cluster.perform(ada, offer(cluster, ada, bo, &[("pelt", 1)], 10));
        cluster.perform(bo, offer(cluster, bo, ada, &[], 0));
        cluster.run_ms(100);
        assert_eq!(
            [ada, bo].map(|who| cluster.perform(who, accept(cluster, who))),
            [Code::Ok, Code::BadCount]
        );
        assert_eq!(
            both(cluster, (ada, bo)),
            ["8 pelt, 10 gold".into(), format!("{COUNT_MAX} gold")]
        );
    });
}
