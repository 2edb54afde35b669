use tessera_proto::client::{Respawn, ResultCode as Code, Stop};
use tessera_tests::{Host, TICK_MS};

use super::*;

/// Four nodes that meet at (64, 32).
fn quadrants(world: TestWorld) -> Setup {
    Setup::new(world.load(), 4)
        .place(|_, column, row| 1 + u64::from(column >= 2) + 2 * u64::from(row))
}

#[test]
fn v2_a_respawn_takes_a_player_from_one_standing_group_to_another() {
    let start = "start.area = { x = 110, y = 50, width = 1, height = 1 }";
    let mut cluster = quadrants(arena().pvp().add("world.toml", start)).start();
    let [victim, killer, witness] =
        [("Ada", 10), ("Bo", 11), ("Cy", 14)].map(|(name, x)| cluster.enter_at(name, x, 10));
    let hosts = [("Di", 108), ("Ed", 113)].map(|(name, x)| cluster.enter_at(name, x, 50));
    let corpse = cluster.entity_of(victim);
    cluster.perform(killer, at("smite", corpse));
    assert_eq!(cluster.perform(victim, Action::Respawn(Respawn {})), Code::Ok);
    cluster.run_ms(500);

    for old in [killer, witness] {
        assert_eq!((cluster[old].sightings(corpse).1.len(), cluster.view_of(old).len()), (1, 2));
    }
    assert_eq!([victim, hosts[0], hosts[1]].map(|who| cluster.view_of(who).len()), [3; 3]);
    cluster.walk(victim, 111, 52);
    cluster.walk(hosts[0], 107, 48);
    [victim, killer, witness, hosts[0], hosts[1]]
        .into_iter()
        .for_each(|who| cluster.assert_true_view(who));
}

#[test]
fn v3_two_walk_side_by_side_through_a_corner_of_four_nodes() {
    let mut cluster = quadrants(arena().solid().monster_at("dummy", Cell::new(38, 8))).start();
    let hunter = cluster.enter_at("Cy", 36, 8);
    let (ada, bo) = (cluster.enter_at("Ada", 40, 10), cluster.enter_at("Bo", 44, 10));
    let dummy = seen(&cluster, ada, "dummy")[0];
    cluster.set_off(ada, 90, 60);
    cluster.walk(bo, 94, 60);
    cluster.perform(hunter, at("smite", dummy));
    cluster.run_ms(15_000);
    for (one, other) in [(ada, bo), (bo, ada)] {
        assert_eq!((cluster[one].nodes()[0], cluster[one].mirror.node()), (1, Some(4)));
        let (enters, leaves) = cluster[one].sightings(cluster.entity_of(other));
        assert_eq!((enters.len(), leaves.len()), (1, 0));
        assert_eq!(cluster[one].mirror.entity(cluster.entity_of(other)).unwrap().motion.jumps, 0);
        assert_eq!(
            (cluster[one].sightings(dummy).1.len(), events(&cluster, one, dummy).len()),
            (1, 0)
        );
    }
}

#[test]
fn v4_an_enter_carries_what_happened_out_of_view() {
    let mut cluster = split_at_64(arena().pvp()).start();
    let watcher = cluster.enter_at("Wu", 60, 20);
    let [victim, walker, attacker] = [("Ada", 68, 20), ("Bo", 70, 10), ("Cy", 72, 16)]
        .map(|(name, x, y)| cluster.enter_at(name, x, y));
    let (dead, slowed) = (cluster.entity_of(victim), cluster.entity_of(walker));
    cluster.walk(watcher, 52, 20);
    cluster.set_off(walker, 70, 40);
    cluster.run_ms(700);
    assert_eq!(
        [
            cluster.perform(attacker, at("chill", slowed)),
            cluster.perform(attacker, at("smite", dead))
        ],
        [Code::Ok; 2]
    );
    cluster.walk(watcher, 62, 20);

    assert_eq!(
        (
            integer(&cluster, watcher, dead, PropertyKey::Health),
            events(&cluster, watcher, dead).len()
        ),
        (0, 0)
    );
    assert_eq!(cluster[watcher].mirror.entity(slowed).unwrap().motion.speed, 640);
    assert_ne!(cluster.owners_of(slowed)[0].0, cluster[watcher].mirror.node().unwrap());
    // The watcher has the ghost's motion, and this compares it with the owner's.
    cluster.assert_true_view(watcher);
    let number = cluster.command(walker, Action::Stop(Stop::default()));
    let stopped = cluster.result(walker, number).position.unwrap();
    cluster.run_ms(200);
    cluster.assert_true_view(watcher);
    assert_eq!(
        cluster[watcher].mirror.entity(slowed).unwrap().position_at(cluster.now_ms),
        stopped.into()
    );
}

/// Ada crosses from node 1 to node 2 with a command in every tick, under a blast in every tick
/// from node 4. Returns everyone's health, and the hits that each was told of.
fn fight_through_a_hand_off(
    mut cluster: Cluster,
    slow: Option<(Host, Host)>,
) -> Vec<(i64, Vec<usize>)> {
    let ada = cluster.enter_at("Ada", 63, 30);
    cluster.walk(ada, 66, 30);
    let [left, right] = [("Bo", 63), ("Cy", 68)].map(|(name, x)| cluster.enter_at(name, x, 29));
    cluster.walk(left, 65, 29);
    let caster = cluster.enter_at("Di", 67, 36);
    cluster.run_ms(200);
    if let Some((from, to)) = slow {
        cluster.network.delay(from, to, 120);
    }
    for step in 0..30 {
        cluster.set_off(ada, 70, 30 - step % 2);
        cluster.command(caster, toward("blast", 67, 30));
        cluster.run_ms(TICK_MS);
    }
    cluster.run_ms(2000);
    assert_eq!(cluster[ada].nodes().len(), cluster.zones.len().min(2));
    let results = cluster[ada].messages.iter().filter_map(|(_, body)| {
        if let Body::Result(it) = body { Some((it.number, it.code())) } else { None }
    });
    assert_eq!(Vec::from_iter(results), Vec::from_iter((1..=31).map(|number| (number, Code::Ok))));
    let everyone = [ada, left, right, caster];
    let told = |who: Who| {
        everyone.map(|about| events(&cluster, who, cluster.entity_of(about)).len()).to_vec()
    };
    everyone.map(|who| (own(&cluster, who, PropertyKey::Health), told(who))).to_vec()
}

#[test]
fn b1_commands_effects_and_events_all_happen_once_through_a_hand_off() {
    let alone = fight_through_a_hand_off(Setup::new(arena().pvp().load(), 1).start(), None);
    assert_eq!(alone, [40, 40, 40, 100].map(|health| (health, vec![30; 4])));
    let hosts = [Host::Zone(1), Host::Zone(2), Host::Zone(4), Host::Database, Host::Gateway(1)];
    let wires = hosts.into_iter().flat_map(|from| hosts.map(|to| (from, to)));
    for slow in wires.filter(|(from, to)| from != to).map(Some).chain([None]) {
        assert_eq!(
            fight_through_a_hand_off(quadrants(arena().pvp()).start(), slow),
            alone,
            "{slow:?}"
        );
    }
}

#[test]
fn effects_survive_a_broken_link() {
    let mut cluster = split_at_64(arena().pvp()).start();
    let (ada, bo) = pair(&mut cluster, 63, 64);
    let target = cluster.entity_of(bo);
    // The first arrives and its acknowledgement is lost. The second is lost itself.
    for (from, to) in [(2, 1), (1, 2)] {
        cluster.network.hold(Host::Zone(from), Host::Zone(to));
        cluster.perform(ada, at("lob", target));
    }
    cluster.unlink(Host::Zone(1), 2);
    cluster.network.release_all();
    cluster.link(Host::Zone(1), 2);
    cluster.run_ms(500);
    assert_eq!(health(&cluster, target), 50);
}

#[test]
fn a_cast_and_a_buff_go_with_a_hand_off() {
    let told = twice(
        || arena().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            let (traveller, target) = (cluster.entity_of(ada), cluster.entity_of(bo));
            cluster.perform(bo, at("sting", traveller));
            // The hand-off waits for the database, and so falls within the cast.
            cluster.network.hold(Host::Database, Host::Zone(1));
            cluster.run_ms(600);
            cluster.walk(ada, 69, 20);
            assert_eq!(cluster.perform(ada, at("zap", target)), Code::Ok);
            cluster.network.release_all();
            cluster.run_ms(300);
            assert_eq!(
                (cluster[ada].nodes().len(), cluster.perform(ada, at("lob", target))),
                (cluster.zones.len(), Code::TooEarly)
            );
            cluster.run_ms(4000);
            (
                health(cluster, traveller),
                health(cluster, target),
                own(cluster, ada, PropertyKey::Mana),
            )
        },
    );
    assert_eq!(told, (88, 80, 20));
}
