//! Commands that are sent together end as if each had waited for the last one's result.

use std::collections::BTreeSet;

use tessera_proto::client::{
    AcceptTrade, CancelTrade, Drop, Equip, Interact, LeaveParty, OfferTrade, PickUp, Portion,
    ResultCode as Code, Unequip, UseItem,
};
use tessera_tests::Host;

use crate::{game::*, move_border};

const KINDS: usize = 16;

/// Each hook has a guard that its own success closes.
fn guarded() -> TestWorld {
    let world = arena().replace("world.toml", "inventory_slots = 3", "inventory_slots = 8");
    world.add("npcs.toml", "monk = { at = { x = 39, y = 21 } }").script(
        "game.on_use('potion', function(player)
            if player:has_buff('slow') then return false end
            player:add_buff('slow')
        end)
        game.on_request('loan', { per_second = 100 }, function(player)
            if player:count('gold') > 10 then return false end
            player:transact({ give = { gold = 7 } })
        end)
        game.on_request('tan', { per_second = 100 }, function(player)
            if player:count('pelt') < 3 then return false end
            player:transact({ take = { pelt = 1 } })
        end)
        game.on_interact('monk', function(player)
            if player:count('axe') > 1 then return false end
            player:transact({ give = { axe = 1 } })
        end)",
    )
}

/// Ada, and Bo beside her. He has dropped a heap, invited her, and accepted her offer. Gives every
/// kind of command that commits.
fn prepare(cluster: &mut Cluster) -> ([Who; 2], [Action; KINDS]) {
    let goods = [("potion", 5), ("pelt", 4), ("sword", 1), ("axe", 1), ("gold", 10)];
    let ada = cluster.enter_with("Ada", 38, 20, &goods);
    let bo = cluster.enter_with("Bo", 39, 20, &[("gold", 50)]);
    cluster.run_ms(200);
    let [potion, pelt, sword, axe] =
        ["potion", "pelt", "sword", "axe"].map(|item| stack_of(cluster, ada, item));
    let offer =
        |partner, portions, gold| Action::OfferTrade(OfferTrade { partner, portions, gold });
    let (her, him) = (cluster.entity_of(ada), cluster.entity_of(bo));
    let mut grant = |who, action| assert_eq!(cluster.perform(who, action), Code::Ok);
    grant(bo, Action::Drop(Drop { stack: 0, count: 2 }));
    grant(bo, Action::Invite(Invite { name: "Ada".into() }));
    grant(ada, offer(him, vec![Portion { stack: sword, count: 1 }], 0));
    grant(bo, offer(her, Vec::new(), 20));
    cluster.run_ms(200);
    let [hers, his] = [ada, bo].map(|who| inventory(cluster, who).offer.unwrap().id);
    assert_eq!(cluster.perform(bo, Action::AcceptTrade(AcceptTrade { offer: hers })), Code::Ok);
    cluster.run_ms(200);

    let host = cluster.character_of(bo);
    let commands = [
        Action::PickUp(PickUp { entity: seen(cluster, ada, "item:gold")[0] }),
        Action::Drop(Drop { stack: pelt, count: 3 }),
        Action::Drop(Drop { stack: sword, count: 1 }),
        Action::UseItem(UseItem { stack: potion }),
        Action::Equip(Equip { stack: sword }),
        Action::Equip(Equip { stack: axe }),
        Action::Unequip(Unequip { stack: sword }),
        offer(him, vec![Portion { stack: pelt, count: 4 }], 0),
        Action::AcceptTrade(AcceptTrade { offer: his }),
        Action::CancelTrade(CancelTrade { offer: hers }),
        Action::Invite(Invite { name: "Bo".into() }),
        Action::AnswerInvitation(AnswerInvitation { host, accept: true }),
        Action::LeaveParty(LeaveParty { character: 0 }),
        Action::Interact(Interact { entity: seen(cluster, ada, "monk")[0] }),
        request("loan", []),
        request("tan", []),
    ];
    ([ada, bo], commands)
}

#[derive(Clone, Copy, Debug)]
enum Pace {
    OneByOne,
    Together,
    /// The border moves past her this long after she has sent them.
    AcrossHandOff(u64),
}

/// `picks` are indices of the commands. Gives their results, and what both players end with.
fn play(picks: &[usize], pace: Pace) -> (Vec<Code>, [String; 2], bool) {
    let mut cluster = split_at_64(guarded()).start();
    let (players @ [ada, _], commands) = prepare(&mut cluster);
    (1..=2).for_each(|node| cluster.network.delay(Host::Zone(node), Host::Database, 60));
    let send = |&pick: &usize| {
        let number = cluster.command(ada, commands[pick].clone());
        if matches!(pace, Pace::OneByOne) {
            cluster.result(ada, number);
        }
        number
    };
    let numbers = Vec::from_iter(picks.iter().map(send));
    if let Pace::AcrossHandOff(after_ms) = pace {
        cluster.run_ms(after_ms);
        move_border(&mut cluster, 32, &[1, 2]);
        cluster.run_until("Ada crossed", |cluster| cluster[ada].nodes() == [1, 2]);
    }
    let codes = numbers.into_iter().map(|number| cluster.result(ada, number).code()).collect();
    cluster.run_ms(500);
    assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0]);
    (codes, players.map(|who| holdings(&cluster, who)), inventory(&cluster, ada).party.is_some())
}

#[track_caller]
fn check(picks: &[usize], hand_off_ms: u64) -> Vec<Code> {
    let expected = play(picks, Pace::OneByOne);
    for pace in [Pace::Together, Pace::AcrossHandOff(hand_off_ms)] {
        assert_eq!(play(picks, pace), expected, "{picks:?} {pace:?}");
    }
    expected.0
}

#[test]
fn a_command_that_is_sent_five_times_sees_what_its_earlier_copies_did() {
    let results = Vec::from_iter((0..KINDS).map(|pick| check(&[pick; 5], pick as u64 % 4 * 50)));
    assert_eq!(results[3], [Code::Ok, Code::Refused, Code::Refused, Code::Refused, Code::Refused]);
}

#[test]
fn a_random_burst_ends_as_its_commands_would_one_by_one() {
    let mut granted = BTreeSet::new();
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut picks = Vec::from_iter(0..KINDS);
        rng.shuffle(&mut picks);
        let codes = check(&picks, rng.u64(..1000));
        granted.extend(picks.into_iter().zip(codes).filter(|it| it.1 == Code::Ok).map(|it| it.0));
    }
    assert_eq!(granted.len(), KINDS, "{granted:?}");
}

#[test]
fn a_skill_sees_the_sword_that_was_put_on_before_it() {
    let mut cluster = Setup::new(arena().pvp().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("sword", 1)]);
    let bo = cluster.enter_at("Bo", 21, 20);
    cluster.run_ms(200);
    cluster.network.delay(Host::Zone(1), Host::Database, 60);
    cluster.command(ada, Action::Equip(Equip { stack: stack_of(&cluster, ada, "sword") }));
    assert_eq!(cluster.perform(ada, at("slash", cluster.entity_of(bo))), Code::Ok);
    assert_eq!(health(&cluster, cluster.entity_of(bo)), 85);
}

#[test]
fn a_move_passes_the_commands_that_a_stalled_database_holds_up() {
    let mut cluster = Setup::new(guarded().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("potion", 2)]);
    let drink = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "potion") });
    cluster.network.hold(Host::Zone(1), Host::Database);
    let drinks = [(); 2].map(|()| cluster.command(ada, drink.clone()));
    let walk = cluster.set_off(ada, 22, 20);
    cluster.run_ms(400);
    assert_eq!(Vec::from_iter(cluster[ada].results.keys().copied()), [walk]);

    cluster.network.release(Host::Zone(1), Host::Database);
    assert_eq!(drinks.map(|it| cluster.result(ada, it).code()), [Code::Ok, Code::Refused]);
}

#[test]
fn pick_ups_that_a_move_has_overtaken_reach_from_where_they_were_sent() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 12)]);
    (0..12).for_each(|_| _ = cluster.perform(ada, Action::Drop(Drop { stack: 0, count: 1 })));
    cluster.run_ms(200);
    cluster.network.delay(Host::Zone(1), Host::Database, 300);
    for entity in seen(&cluster, ada, "item:gold") {
        cluster.command(ada, Action::PickUp(PickUp { entity }));
    }
    cluster.walk(ada, 26, 20);
    assert!(inventory(&cluster, ada).gold < 10);
    cluster.run_ms(8000);
    assert_eq!(holdings(&cluster, ada), "12 gold");
}
