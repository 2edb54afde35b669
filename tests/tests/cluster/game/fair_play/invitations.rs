//! What invitations and offers from strangers can do to a player.

use tessera_proto::{
    client::{AcceptTrade, CancelTrade, LeaveParty, OfferTrade, Portion, ResultCode as Code},
    cluster::{Act, PlayerKey, act, job, player_key},
};

use crate::game::*;

fn invite(name: &str) -> Action {
    Action::Invite(Invite { name: name.into() })
}

fn operate(cluster: &mut Cluster, who: Who, operation: u64, action: Action) -> Code {
    let number = cluster.command_as(who, action, operation);
    cluster.result(who, number).code()
}

fn answer(cluster: &mut Cluster, guest: Who, host: Who, accept: bool) -> Code {
    let host = cluster.character_of(host);
    cluster.perform(guest, Action::AnswerInvitation(AnswerInvitation { host, accept }))
}

fn offer(cluster: &mut Cluster, maker: Who, partner: Who, gold: i64) -> Code {
    let terms = OfferTrade { partner: cluster.entity_of(partner), portions: Vec::new(), gold };
    cluster.perform(maker, Action::OfferTrade(terms))
}

/// The id of that maker's offer, as the player is shown it.
fn offer_from(cluster: &mut Cluster, who: Who, maker: Who) -> u64 {
    cluster.run_ms(200);
    let (maker, offers) = (cluster.character_of(maker), inventory(cluster, who).offers_received);
    offers.iter().find(|it| it.from == maker).expect("it is shown").id
}

fn accept(cluster: &mut Cluster, who: Who, maker: Who) -> Code {
    let offer = offer_from(cluster, who, maker);
    cluster.perform(who, Action::AcceptTrade(AcceptTrade { offer }))
}

/// How many the player has been sent, once all that is under way has come.
fn inventories(cluster: &mut Cluster, who: Who) -> usize {
    cluster.run_ms(500);
    cluster[who].messages.iter().filter(|(_, body)| matches!(body, Body::Inventory(_))).count()
}

/// Ada has 100 gold and two stacks. Bo is across the border.
fn traders(cluster: &mut Cluster) -> (Who, Who) {
    let ada = cluster.enter_with("Ada", 62, 20, &[("gold", 100), ("sword", 1), ("pelt", 2)]);
    let bo = cluster.enter_at("Bo", 64, 20);
    cluster.run_ms(200);
    (ada, bo)
}

fn strangers(cluster: &mut Cluster, count: usize) -> Vec<Who> {
    let all = Vec::from_iter((0..count).map(|it| cluster.enter_at(&format!("S{it}"), 63, 21)));
    cluster.run_ms(200);
    all
}

#[test]
fn a_repeated_invitation_sends_the_guest_nothing() {
    twice(arena, |cluster| {
        let (ada, bo) = pair(cluster, 62, 64);
        assert_eq!(cluster.perform(ada, invite("Bo")), Code::Ok);
        let before = inventories(cluster, bo);
        for spelling in ["Bo", "BO", " bo "] {
            assert_eq!(cluster.perform(ada, invite(spelling)), Code::Ok);
        }
        assert_eq!(inventories(cluster, bo), before);
        assert_eq!(answer(cluster, bo, ada, true), Code::Ok);
    });
}

#[test]
fn a_muted_account_cannot_invite_but_keeps_what_it_did_before() {
    twice(arena, |cluster| {
        let (ada, bo) = pair(cluster, 62, 64);
        let cy = cluster.enter_at("Cy", 64, 21);
        let mute = |cluster: &mut Cluster, duration_ms: u64| {
            let player = Some(PlayerKey { kind: Some(player_key::Kind::FoldedName("ada".into())) });
            let (key, kind) = (duration_ms.to_string(), Some(act::Kind::Mute(duration_ms)));
            cluster.apply(job::Kind::Act(Act { key, player, kind, ..Act::default() }));
            cluster.run_ms(1000);
        };
        assert_eq!(operate(cluster, ada, 901, invite("Bo")), Code::Ok);
        mute(cluster, u64::MAX);
        assert_eq!(operate(cluster, ada, 901, invite("Bo")), Code::Ok);
        let before = inventories(cluster, cy);
        assert_eq!(cluster.perform(ada, invite("Cy")), Code::Muted);
        assert_eq!(inventories(cluster, cy), before);
        assert_eq!(answer(cluster, bo, ada, true), Code::Ok);
        mute(cluster, 0);
        assert_eq!(cluster.perform(ada, invite("Cy")), Code::Ok);
    });
}

#[test]
fn a_host_waits_after_its_guest_declines_or_is_gone_at_once() {
    let endings: [fn(&mut Cluster, Who, Who) -> Code; 3] = [
        |cluster, ada, bo| answer(cluster, bo, ada, false),
        |cluster, ada, bo| {
            answer(cluster, bo, ada, true);
            cluster.perform(bo, Action::LeaveParty(LeaveParty::default()))
        },
        |cluster, ada, bo| {
            answer(cluster, bo, ada, true);
            let character = cluster.character_of(bo);
            cluster.perform(ada, Action::LeaveParty(LeaveParty { character }))
        },
    ];
    for end in endings {
        twice(arena, |cluster| {
            let (ada, bo) = pair(cluster, 62, 64);
            let cy = cluster.enter_at("Cy", 64, 21);
            cluster.perform(ada, invite("Bo"));
            assert_eq!(end(cluster, ada, bo), Code::Ok);
            log_out(cluster, ada);
            let ada = cluster.start_entering(1, "Ada");
            cluster.run_ms(1000);
            let before = inventories(cluster, bo);
            assert_eq!(operate(cluster, ada, 901, invite("Bo")), Code::TooEarly);
            assert_eq!(inventories(cluster, bo), before);
            for (host, guest) in [(ada, "Cy"), (cy, "Bo"), (bo, "Ada")] {
                assert_eq!(cluster.perform(host, invite(guest)), Code::Ok);
            }
            cluster.run_ms(30_000);
            assert_eq!(operate(cluster, ada, 901, invite("Bo")), Code::Ok);
            assert_eq!(answer(cluster, bo, ada, true), Code::Ok);
        });
    }
}

#[test]
fn one_who_leaves_after_a_while_can_be_invited_back_at_once() {
    twice(arena, |cluster| {
        let (ada, bo) = pair(cluster, 62, 64);
        form_party(cluster, ada, bo);
        cluster.run_ms(10_000);
        assert_eq!(cluster.perform(bo, Action::LeaveParty(LeaveParty::default())), Code::Ok);
        form_party(cluster, ada, bo);
    });
}

#[test]
fn an_offer_that_equals_the_standing_one_changes_and_sends_nothing() {
    twice(arena, |cluster| {
        let (ada, bo) = traders(cluster);
        let terms = |cluster: &Cluster, items: [&str; 2]| {
            let portions = items.map(|it| Portion { stack: stack_of(cluster, ada, it), count: 1 });
            let partner = cluster.entity_of(bo);
            Action::OfferTrade(OfferTrade { partner, portions: portions.into(), gold: 5 })
        };
        cluster.perform(ada, terms(cluster, ["sword", "pelt"]));
        offer(cluster, bo, ada, 0);
        accept(cluster, bo, ada);
        let before = inventories(cluster, bo);
        for items in [["sword", "pelt"], ["pelt", "sword"]] {
            assert_eq!(cluster.perform(ada, terms(cluster, items)), Code::Ok);
        }
        assert_eq!(inventories(cluster, bo), before);
        accept(cluster, ada, bo);
        cluster.run_ms(200);
        assert_eq!(holdings(cluster, bo), "1 pelt, 1 sword, 5 gold");
    });
}

#[test]
fn a_maker_waits_after_its_partner_cancels_unless_the_partner_asks() {
    twice(arena, |cluster| {
        let (ada, bo) = traders(cluster);
        let cancel = |cluster: &mut Cluster, who| {
            let offer = offer_from(cluster, bo, ada);
            assert_eq!(cluster.perform(who, Action::CancelTrade(CancelTrade { offer })), Code::Ok);
        };
        for canceller in [ada, bo] {
            assert_eq!(offer(cluster, ada, bo, 1), Code::Ok);
            cancel(cluster, canceller);
        }
        assert_eq!(offer(cluster, ada, bo, 2), Code::TooEarly);
        cluster.run_ms(5000);
        assert_eq!(offer(cluster, ada, bo, 2), Code::Ok);
        cancel(cluster, bo);
        assert_eq!([offer(cluster, bo, ada, 0), offer(cluster, ada, bo, 3)], [Code::Ok; 2]);
    });
}

#[test]
fn an_offer_that_is_never_answered_soon_changes_only_seldom() {
    twice(arena, |cluster| {
        let (ada, bo) = traders(cluster);
        let change_for_a_minute = |cluster: &mut Cluster| {
            let before = inventories(cluster, bo);
            for gold in 1..=60 {
                offer(cluster, ada, bo, gold);
                cluster.run_ms(1000 - cluster.now_ms % 1000);
            }
            inventories(cluster, bo) - before
        };
        assert!(change_for_a_minute(cluster) >= 32, "a whole bag can be added piece by piece");
        assert!(change_for_a_minute(cluster) <= 13);
        offer(cluster, bo, ada, 0);
        assert!(change_for_a_minute(cluster) >= 59, "a partner who takes part sees every change");
    });
}

#[test]
fn twenty_strangers_push_out_nobody_who_came_before_or_after_and_void_nothing() {
    twice(arena, |cluster| {
        let (ada, bo) = traders(cluster);
        let late = cluster.enter_at("Cy", 63, 20);
        let strangers = strangers(cluster, 20);
        let approach = |cluster: &mut Cluster, who| {
            let codes = [offer(cluster, who, bo, 0), cluster.perform(who, invite("Bo"))];
            assert_eq!(codes, [Code::Ok; 2]);
        };
        approach(cluster, ada);
        strangers.iter().for_each(|&who| approach(cluster, who));
        approach(cluster, late);
        offer_from(cluster, bo, ada);
        offer_from(cluster, bo, late);
        assert_eq!(inventory(cluster, bo).invitations.len(), 22);

        offer(cluster, ada, bo, 7);
        offer(cluster, bo, ada, 0);
        accept(cluster, bo, ada);
        for &who in &strangers {
            let offer = offer_from(cluster, bo, who);
            cluster.perform(who, Action::CancelTrade(CancelTrade { offer }));
            approach(cluster, who);
        }
        assert_eq!([accept(cluster, ada, bo), answer(cluster, bo, ada, true)], [Code::Ok; 2]);
        cluster.run_ms(200);
        assert_eq!(holdings(cluster, bo), "7 gold");
    });
}

#[test]
fn what_is_stored_against_one_player_is_bounded_and_leaves_it_a_way_to_trade() {
    twice(arena, |cluster| {
        let (ada, bo) = traders(cluster);
        for who in strangers(cluster, 32) {
            offer(cluster, who, bo, 0);
            cluster.perform(who, invite("Bo"));
        }
        let codes = [offer(cluster, ada, bo, 1), cluster.perform(ada, invite("Bo"))];
        assert_eq!(codes, [Code::TooMany; 2]);
        assert_eq!([offer(cluster, bo, ada, 0), offer(cluster, ada, bo, 1)], [Code::Ok; 2]);
        cluster.run_ms(60_000);
        assert_eq!(cluster.perform(ada, invite("Bo")), Code::Ok);
        let stored = cluster.database.inventory(cluster.character_of(bo)).unwrap();
        assert_eq!((stored.offers_received.len(), stored.invitations.len()), (33, 32));
    });
}
