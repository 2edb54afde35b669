//! A party is in one copy, a copy holds one party's worth, and nobody keeps copies from others.

use std::collections::BTreeMap;

use tessera_proto::client::{LeaveParty, ResultCode as Code};
use tessera_tests::Host;

use crate::game::*;

const ARRIVAL: Cell = Cell::new(2, 2);
const PARTY_SIZE: usize = 3;

fn with_copies(copies: u32) -> TestWorld {
    let tuning = format!("tuning = {{ party_size = {PARTY_SIZE} }}");
    let cave = format!("spaces.cave = {{ map = 'cave.map', instances = {copies} }}");
    TestWorld::on(&Grid::from_fn(128, 64, |_| true), 10)
        .map("cave.map", &Grid::from_fn(16, 8, |_| true))
        .add("world.toml", &tuning)
        .add("world.toml", &cave)
        .add("portals.toml", "in = { space = 'field', area = { x = 20, y = 20 }, to_space = 'cave', to = { x = 2, y = 2 } }")
        .add("portals.toml", "out = { space = 'cave', area = { x = 1, y = 2 }, to_space = 'field', to = { x = 19, y = 20 } }")
        .add("doors.toml", "gate = { space = 'cave', area = { x = 3, y = 3 } }")
}

fn gather<const N: usize>(cluster: &mut Cluster, names: [&str; N]) -> [Who; N] {
    names.map(|name| cluster.enter_at(name, 19, 20))
}

/// 0 outside.
fn copy_of(cluster: &Cluster, who: Who) -> u64 {
    cluster[who].mirror.instance().unwrap_or(0)
}

fn go_in(cluster: &mut Cluster, who: Who) -> u64 {
    cluster.walk(who, 19, 20);
    cluster.set_off(who, 20, 20);
    cluster.run_ms(2000);
    copy_of(cluster, who)
}

fn go_out(cluster: &mut Cluster, who: Who) {
    cluster.set_off(who, 1, 2);
    cluster.run_until("it was out", |cluster| copy_of(cluster, who) == 0);
}

fn leave_party(cluster: &mut Cluster, who: Who) {
    assert_eq!(cluster.perform(who, Action::LeaveParty(LeaveParty { character: 0 })), Code::Ok);
}

#[test]
fn a_friend_who_is_invited_from_inside_comes_to_that_copy() {
    for is_host_inside in [true, false] {
        twice(
            || with_copies(3),
            |cluster| {
                let [ada, bo] = gather(cluster, ["Ada", "Bo"]);
                let (inside, outside) = if is_host_inside { (ada, bo) } else { (bo, ada) };
                let copy = go_in(cluster, inside);
                cluster.walk(inside, 9, 5);
                form_party(cluster, ada, bo);
                assert_eq!([go_in(cluster, outside), copy_of(cluster, inside)], [copy; 2]);
                assert_eq!(cluster.position_of(inside).cell(), Cell::new(9, 5));
            },
        );
    }
}

#[test]
fn two_who_form_a_party_in_two_copies_meet_in_the_leaders_where_they_came_in() {
    twice(
        || with_copies(2),
        |cluster| {
            let [ada, bo] = gather(cluster, ["Ada", "Bo"]);
            let [_, leaders] = [bo, ada].map(|who| go_in(cluster, who));
            cluster.walk(bo, 12, 6);
            form_party(cluster, ada, bo);
            cluster.run_ms(1000);
            assert_eq!([ada, bo].map(|who| copy_of(cluster, who)), [leaders; 2]);
            assert_eq!(cluster.position_of(bo).cell(), ARRIVAL);
        },
    );
}

#[test]
fn a_party_takes_the_copy_that_is_in_use_before_one_that_its_leader_has_left() {
    twice(
        || with_copies(2),
        |cluster| {
            let [ada, bo] = gather(cluster, ["Ada", "Bo"]);
            go_in(cluster, ada);
            go_out(cluster, ada);
            let copy = go_in(cluster, bo);
            form_party(cluster, ada, bo);
            assert_eq!([go_in(cluster, ada), copy_of(cluster, bo)], [copy; 2]);
        },
    );
}

#[test]
fn a_party_that_forms_anew_keeps_its_copy_and_one_who_joins_another_goes_to_that_partys() {
    twice(
        || with_copies(3),
        |cluster| {
            let [ada, bo, cy, di] = gather(cluster, ["Ada", "Bo", "Cy", "Di"]);
            form_party(cluster, ada, bo);
            let [copy, _] = [ada, bo].map(|who| go_in(cluster, who));
            leave_party(cluster, bo);
            form_party(cluster, cy, ada);
            assert_eq!(go_in(cluster, cy), copy);
            assert_eq!([ada, bo].map(|who| copy_of(cluster, who)), [copy; 2]);

            form_party(cluster, bo, di);
            let other = go_in(cluster, di);
            assert!(other != copy && other != 0);
            assert_eq!([ada, bo].map(|who| copy_of(cluster, who)), [copy, other]);
        },
    );
}

#[test]
fn one_who_has_left_the_party_stays_until_a_member_needs_its_place() {
    for is_away in [false, true] {
        twice(
            || with_copies(3),
            |cluster| {
                let [ada, mut bo, cy, di, ed] = gather(cluster, ["Ada", "Bo", "Cy", "Di", "Ed"]);
                [bo, cy].into_iter().for_each(|guest| form_party(cluster, ada, guest));
                let [copy, ..] = [ada, bo, cy].map(|who| go_in(cluster, who));
                go_out(cluster, cy);
                leave_party(cluster, bo);
                form_party(cluster, ada, di);
                leave_party(cluster, cy);
                cluster.run_ms(2000);
                assert_eq!([go_in(cluster, di), copy_of(cluster, bo)], [copy; 2]);

                if is_away {
                    log_out(cluster, bo);
                }
                form_party(cluster, ada, ed);
                assert_eq!(go_in(cluster, ed), copy);
                if is_away {
                    bo = cluster.enter("Bo");
                }
                assert_eq!(copy_of(cluster, bo), 0);
                assert_eq!(cluster.position_of(bo).cell(), Cell::new(20, 20));
            },
        );
    }
}

#[test]
fn an_empty_copy_that_is_nobodys_gives_way_and_opens_afresh() {
    twice(
        || with_copies(1),
        |cluster| {
            let [ada, bo, cy] = gather(cluster, ["Ada", "Bo", "Cy"]);
            form_party(cluster, ada, bo);
            let first = go_in(cluster, ada);
            let open = tessera_proto::client::UseDoor { door: "gate".into(), open: true };
            assert_eq!(cluster.perform(ada, Action::UseDoor(open)), Code::Ok);
            go_out(cluster, ada);
            assert_eq!(go_in(cluster, cy), 0, "its party can return");
            assert_eq!(go_in(cluster, ada), first);
            leave_party(cluster, bo);
            assert_eq!(go_in(cluster, cy), 0, "it is not empty");
            go_out(cluster, ada);
            let second = go_in(cluster, cy);
            assert!(second > first && !cluster[cy].sees_open("gate"));

            go_out(cluster, cy);
            assert_eq!(go_in(cluster, ada), 0, "its player can return");
            form_party(cluster, cy, bo);
            assert!(go_in(cluster, ada) > second);
        },
    );
}

#[test]
fn changing_parties_gives_a_fresh_copy_in_place_of_the_last() {
    twice(
        || with_copies(4),
        |cluster| {
            let [ada, bo] = gather(cluster, ["Ada", "Bo"]);
            let mut last = go_in(cluster, ada);
            for round in 0..6 {
                go_out(cluster, ada);
                match round % 2 {
                    0 => form_party(cluster, ada, bo),
                    _ => leave_party(cluster, ada),
                }
                let copy = go_in(cluster, ada);
                assert!(copy > last && cluster.roster().instances.len() == 1);
                last = copy;
            }
        },
    );
}

#[test]
fn walking_in_and_out_leaves_the_roster_as_it_is() {
    twice(
        || with_copies(4),
        |cluster| {
            let [ada] = gather(cluster, ["Ada"]);
            let (copy, roster) = (go_in(cluster, ada), cluster.roster());
            for _ in 0..4 {
                go_out(cluster, ada);
                assert_eq!(go_in(cluster, ada), copy);
            }
            assert_eq!(cluster.roster(), roster);
        },
    );
}

#[test]
fn a_player_is_answered_at_a_full_portal_only_so_often() {
    let knocking = "game.on_request('knock', { per_second = 20 }, function(player)
        player:teleport({ space = 'cave', x = 2, y = 2 })
    end)";
    let mut cluster = split_at_64(with_copies(1).script(knocking)).start();
    let [ada, bo] = gather(&mut cluster, ["Ada", "Bo"]);
    go_in(&mut cluster, ada);
    let roster = cluster.roster();
    for _ in 0..50 {
        cluster.command(bo, request("knock", []));
        cluster.run_ms(100);
    }
    assert!((8..=9).contains(&notices(&cluster, bo).len()), "{:?}", notices(&cluster, bo));
    assert_eq!(cluster.roster(), roster);
}

#[test]
fn no_order_of_joining_entering_and_leaving_overfills_a_copy_or_splits_a_party() {
    const NAMES: [&str; 6] = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"];
    let mut meetings = 0;
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut cluster = split_at_64(with_copies(rng.u32(2..5))).start();
        let mut players = gather(&mut cluster, NAMES).map(Some);
        let characters = players.map(|who| cluster.character_of(who.unwrap()));
        for step in 1..=240 {
            let (one, other) = (rng.usize(..6), rng.usize(..6));
            let who = *players[one].get_or_insert_with(|| cluster.enter(NAMES[one]));
            match (rng.u8(..12), players[other]) {
                (0..4, Some(guest)) => {
                    cluster.perform(who, Action::Invite(Invite { name: NAMES[other].into() }));
                    let answer = AnswerInvitation { host: characters[one], accept: true };
                    cluster.command(guest, Action::AnswerInvitation(answer));
                }
                (4..6, _) => _ = cluster.command(who, Action::LeaveParty(LeaveParty::default())),
                (6, _) => log_out(&mut cluster, players[one].take().unwrap()),
                (7, _) if copy_of(&cluster, who) != 0 => _ = cluster.set_off(who, 1, 2),
                _ if copy_of(&cluster, who) != 0 => {}
                _ => {
                    let is_in_portal = cluster.position_of(who).cell().x == 20;
                    cluster.set_off(who, if is_in_portal { 19 } else { 21 }, 20);
                }
            }
            let is_settling = step % 8 == 0;
            let mut copies = BTreeMap::<_, Vec<_>>::new();
            for _ in 0..if is_settling { 50 } else { rng.u8(1..8) } {
                cluster.run_ms(50);
                copies.clear();
                let bodies = cluster.bodies();
                for body in bodies.values().filter(|it| !cluster.setup.world[it.space].is_shared())
                {
                    copies.entry(body.space).or_default().push(body.party());
                }
                assert!(copies.values().all(|it| it.len() <= PARTY_SIZE), "{seed}, {step}");
            }
            let mut homes = BTreeMap::new();
            for (copy, parties) in copies.iter().filter(|_| is_settling) {
                for home in parties.iter().flatten().filter_map(|party| homes.insert(party, copy)) {
                    assert_eq!(home, copy, "seed {seed}, step {step}");
                    meetings += 1;
                }
            }
        }
    }
    assert!(meetings > 40, "only {meetings} times were two members inside");
}

#[test]
fn an_entry_that_waits_gives_way_to_a_later_teleport_or_a_respawn() {
    let world = || {
        let script = "for _, space in { 'cave', 'mine', 'field' } do
                game.on_request(space, {}, function(me) me:teleport({ space = space, x = 4, y = 4 }) end)
            end
            game.on_request('die', {}, function(me) me:hurt(1000) end)";
        let mine = "spaces.mine = { map = 'cave.map', instances = 1 }";
        with_copies(1).add("world.toml", mine).script(script)
    };
    for (later, space) in [("field", "field"), ("mine", "mine"), ("die", "field")] {
        let mut cluster = Setup::new(world().load(), 1).start();
        let [ada] = gather(&mut cluster, ["Ada"]);
        cluster.network.hold(Host::Zone(1), Host::Database);
        for name in ["cave", later] {
            let number = cluster.command_as(ada, request(name, []), 0);
            assert_eq!(cluster.result(ada, number).code(), Code::Ok);
        }
        if later == "die" {
            assert_eq!(cluster.perform(ada, Action::Respawn(Default::default())), Code::Ok);
        }
        cluster.network.release(Host::Zone(1), Host::Database);
        cluster.run_ms(3000);
        assert_eq!(cluster[ada].mirror.space(), Some(space), "{later}");
    }
}
