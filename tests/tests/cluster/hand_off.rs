use tessera_proto::{
    client::ResultCode,
    cluster::{Locate, Retire, Whereabouts, job, outcome},
};
use tessera_tests::{Cluster, Host, Message, TICK_MS, Who};
use tessera_world::Cell;
use tessera_zone_node::core::Event;

use crate::{population, two_nodes};

/// The wires that a hand-off from node 1 to node 2 uses, in its order.
const WIRES: [(Host, Host); 7] = [
    (Host::Zone(1), Host::Database),
    (Host::Database, Host::Zone(1)),
    (Host::Zone(1), Host::Gateway(1)),
    (Host::Zone(1), Host::Zone(2)),
    (Host::Zone(2), Host::Database),
    (Host::Database, Host::Zone(2)),
    (Host::Zone(2), Host::Gateway(1)),
];

fn stored(cluster: &mut Cluster, who: Who) -> Whereabouts {
    let character = cluster.character_of(who);
    let outcome::Kind::Whereabouts(found) = cluster.apply(job::Kind::Locate(Locate { character }))
    else {
        panic!()
    };
    found
}

/// Walks a player toward node 2, and returns two ticks before its hand-off starts.
fn approach_border(cluster: &mut Cluster) -> Who {
    let ada = cluster.enter_at("Ada", 60, 20);
    cluster.set_off(ada, 75, 20);
    cluster.run_until("the margin was near", |cluster| cluster.position_of(ada).x > 68 * 256 - 140);
    ada
}

#[test]
fn a_hand_off_is_invisible() {
    let mut cluster = two_nodes().start();
    let watchers = [("Bo", 62), ("Cy", 70)].map(|(name, x)| cluster.enter_at(name, x, 22));
    let ada = cluster.enter_at("Ada", 61, 20);
    let entity = cluster.entity_of(ada);
    cluster.walk(ada, 71, 20);
    assert_eq!((cluster[ada].nodes(), cluster.entity_of(ada)), (vec![1, 2], entity));
    assert_eq!(cluster.bodies()[&entity].motion.revision, 1, "the walk was one motion");
    cluster.run_ms(10_000);
    for watcher in watchers {
        let (enters, leaves) = cluster[watcher].sightings(entity);
        assert_eq!((enters.len(), leaves.len()), (1, 0));
        assert!(cluster[ada].sightings(cluster.entity_of(watcher)).1.is_empty());
        cluster.assert_true_view(watcher);
    }
}

#[test]
fn every_command_is_applied_once_and_in_order_whichever_step_is_slow() {
    for ((from, to), delay_ms) in WIRES.into_iter().flat_map(|wire| [(wire, 0), (wire, 300)]) {
        let mut cluster = two_nodes().start();
        let ada = approach_border(&mut cluster);
        cluster.network.delay(from, to, delay_ms);
        for step in 0..40 {
            cluster.set_off(ada, 90 + step % 2, 20);
            cluster.run_ms(TICK_MS);
        }
        cluster.run_ms(10_000);
        assert_eq!(cluster[ada].nodes(), [1, 2]);
        let results = cluster[ada].messages.iter().filter_map(|(_, body)| match body {
            tessera_proto::client::server_message::Body::Result(result) => {
                Some((result.number, result.code()))
            }
            _ => None,
        });
        assert_eq!(
            Vec::from_iter(results),
            Vec::from_iter((1..=41).map(|number| (number, ResultCode::Ok)))
        );
        assert_eq!(cluster.position_of(ada).cell(), Cell::new(91, 20));
        // Each command changed the goal, so each made exactly one motion.
        assert_eq!(
            cluster.bodies()[&cluster.entity_of(ada)].motion.revision,
            41,
            "{from:?} to {to:?}"
        );
    }
}

#[test]
fn b2_there_and_straight_back_while_messages_are_delayed_or_repeated() {
    for (from, to) in WIRES {
        let mut cluster = two_nodes().start();
        let watcher = cluster.enter_at("Bo", 66, 22);
        cluster.network.log = Some(Vec::new());
        let ada = approach_border(&mut cluster);
        let entity = cluster.entity_of(ada);
        let first_epoch = stored(&mut cluster, ada).epoch;
        let mut epoch = first_epoch;
        let mut run_watching_epochs = |cluster: &mut Cluster, duration_ms: u64| {
            let end_ms = cluster.now_ms + duration_ms;
            while cluster.now_ms < end_ms {
                cluster.step();
                let found = stored(cluster, ada);
                assert!(found.epoch >= epoch, "epochs only rise");
                epoch = found.epoch;
                // Any other copy is frozen at an older epoch, and can commit nothing.
                let mut copies = cluster.owners_of(entity).into_iter();
                assert!(
                    copies.all(|(node, held)| held < epoch || (node, held) == (found.owner, epoch))
                );
            }
        };

        // Long enough that the way back is taken before the way there has been heard of.
        cluster.network.hold(from, to);
        run_watching_epochs(&mut cluster, 300);
        cluster.set_off(ada, 58, 20);
        run_watching_epochs(&mut cluster, 7000);
        cluster.network.release_all();
        run_watching_epochs(&mut cluster, 12_000);
        assert_eq!(cluster.owners_of(entity), [(1, first_epoch + 2)], "{from:?} to {to:?}");

        let before = (stored(&mut cluster, ada), cluster[ada].nodes());
        for (from, to, message) in cluster.network.log.take().unwrap() {
            match (from, message) {
                (Host::Zone(_), message @ Message::Jobs(_)) => cluster.send(from, to, message),
                (_, Message::Zone(Event::FromPeer(peer, mut batch))) if !batch.mail.is_empty() => {
                    // Only mail is ever sent twice. Numbered anew, it gets past the link's own check.
                    batch = tessera_proto::cluster::PeerBatch {
                        mail: batch.mail,
                        ..Default::default()
                    };
                    batch.mail.iter_mut().for_each(|mail| mail.number += 100);
                    cluster.send(from, to, Message::Zone(Event::FromPeer(peer, batch)));
                }
                _ => {}
            }
        }
        run_watching_epochs(&mut cluster, 6000);
        assert_eq!((stored(&mut cluster, ada), cluster[ada].nodes()), before);
        assert_eq!(cluster.owners_of(entity), [(1, first_epoch + 2)]);
        assert_eq!(cluster.position_of(ada).cell(), Cell::new(58, 20));
        cluster.assert_true_view(ada);
        cluster.assert_true_view(watcher);
    }
}

#[test]
fn b2_a_player_who_paces_inside_the_margin_is_never_handed_off() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 60, 20);
    for _ in 0..10 {
        cluster.walk(ada, 67, 20);
        cluster.walk(ada, 60, 20);
    }
    assert_eq!(cluster[ada].nodes(), [1]);
}

#[test]
fn a_player_is_handed_off_at_most_once_in_five_seconds() {
    let mut cluster = two_nodes().start();
    let ada = approach_border(&mut cluster);
    cluster.run_until("it crossed", |cluster| cluster[ada].nodes() == [1, 2]);
    let crossed_ms = cluster.now_ms;
    cluster.set_off(ada, 50, 20);
    cluster.run_until("it came back", |cluster| cluster[ada].nodes() == [1, 2, 1]);
    assert!((5000..5200).contains(&(cluster.now_ms - crossed_ms)));
}

#[test]
fn b3_the_socket_closes_at_each_step_of_a_hand_off() {
    // With each wire slow in turn, the close overtakes, or is overtaken by, each message.
    for (from, to) in WIRES {
        for steps in 0.. {
            let mut setup = two_nodes();
            setup.zone.linger_ms = 1000;
            let mut cluster = setup.start();
            let ada = approach_border(&mut cluster);
            cluster.network.delay(from, to, 60);
            (0..steps).for_each(|_| cluster.step());
            let is_over = cluster[ada].nodes() == [1, 2];
            let (entity, last_seen) = (cluster.entity_of(ada), cluster.position_of(ada));
            cluster.close(ada);
            cluster.run_ms(800);
            let stood = cluster.bodies()[&entity].motion.position_at(cluster.now_ms);
            assert!(stood.reach(last_seen) < 2 * 256, "it stopped when its client left");
            cluster.run_ms(4000);

            let found = stored(&mut cluster, ada);
            assert_eq!((found.owner, found.state.unwrap().position), (0, Some(stood.into())));
            assert_eq!(population(&cluster), (0, 0), "step {steps}, {from:?} to {to:?}");
            let again = cluster.enter("Ada");
            assert_eq!(cluster.position_of(again), stood);
            if is_over {
                assert!(steps > 10);
                break;
            }
        }
    }
}

#[test]
fn a_hand_off_to_a_dead_node_is_refused_and_the_player_plays_on() {
    let mut cluster = two_nodes().start();
    let ada = approach_border(&mut cluster);
    cluster.network.hold(Host::Zone(1), Host::Database);
    cluster.run_ms(300);
    let number = cluster.set_off(ada, 60, 20);
    cluster.run_ms(300);
    cluster.apply(job::Kind::Retire(Retire { node: 2 }));
    cluster.announce_roster();
    cluster.network.release_all();
    assert_eq!(cluster.result(ada, number).code(), ResultCode::Ok);
    cluster.run_ms(5000);
    assert_eq!(
        (cluster[ada].nodes(), cluster.position_of(ada).cell()),
        (vec![1], Cell::new(60, 20))
    );
}

#[test]
fn if_the_source_dies_after_the_commit_the_gateway_finds_the_target() {
    let mut cluster = two_nodes().start();
    let ada = approach_border(&mut cluster);
    let entity = cluster.entity_of(ada);
    cluster
        .run_until("no job was in flight", |cluster| cluster.zones[&1].stats().jobs_in_flight == 0);
    while stored(&mut cluster, ada).owner != 2 {
        cluster.step();
    }
    cluster.kill_node(1);
    cluster.run_ms(3000);
    assert_eq!((cluster[ada].nodes(), cluster.entity_of(ada)), (vec![1, 2], entity));
    assert_eq!(cluster.position_of(ada).cell(), Cell::new(75, 20));
}
