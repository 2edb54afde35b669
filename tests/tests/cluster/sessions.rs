use tessera_gateway::core::Event;
use tessera_proto::{
    client::{
        DisconnectReason, EnterWorld, FetchAsset, LogOut, Refusal, ResultCode, Resume,
        client_envelope::Body as Request, command::Action, server_message::Body,
    },
    cluster::{Attached, ClientOutput, Notice, ZoneBatch, notice},
};
use tessera_tests::{Cluster, Host, Message, Setup, TICK_MS, TestWorld, Who};
use tessera_world::Cell;

use crate::{population, split_at_64, two_gateways, two_nodes};

/// One account enters with these characters on gateways 1 and 2 at the same instant.
fn race(seed: u64, characters: [u64; 2]) -> Cluster {
    let mut cluster = Setup { seed, ..two_gateways() }.start();
    let rivals = [1, 2].map(|gateway| cluster.log_in_as_guest(gateway, "Ada"));
    if characters != [0, 0] {
        ["One", "Two"].into_iter().for_each(|it| _ = cluster.create_character(rivals[0], it, ""));
    }
    cluster.network.jitter_ms = 40;
    for (who, character) in rivals.into_iter().zip(characters) {
        cluster.request(who, Request::EnterWorld(EnterWorld { character }));
    }
    cluster.run_ms(2000);
    let (open, closed): (Vec<_>, Vec<_>) = rivals.iter().partition(|&&who| cluster[who].is_open);
    let (&[winner], &[loser]) = (&open[..], &closed[..]) else { panic!("seed {seed}: {open:?}") };
    assert_eq!(cluster.ending(loser), DisconnectReason::Replaced, "seed {seed}");
    assert_eq!(cluster.resume(1, &cluster[loser].resume_token()), Err(Refusal::SessionOver));
    cluster.walk(winner, 12, 12);
    cluster
}

#[test]
fn s1_of_two_log_ins_at_one_instant_one_survives_with_one_body() {
    for seed in 0..20 {
        let mut cluster = race(seed, [0, 0]);
        assert_eq!(population(&cluster).0, 1, "seed {seed}");
        assert_eq!(cluster.database.audit_now().unwrap().characters, 1);
    }
}

#[test]
fn s1_of_two_characters_entered_at_one_instant_one_stays() {
    for seed in 0..10 {
        let mut cluster = race(seed, [1, 2]);
        cluster.run_ms(31_000);
        assert_eq!(population(&cluster).0, 1, "seed {seed}");
    }
}

#[test]
fn entering_with_another_character_ends_the_first_connection_and_its_body_lingers() {
    let mut cluster = two_gateways().start();
    let [first, bystander] = ["Ada", "Bo"].map(|name| cluster.enter(name));
    let second = cluster.log_in_as_guest(2, "Ada");
    let other = cluster.create_character(second, "Cy", "").unwrap();
    cluster.run_ms(2000);
    assert!(cluster[first].is_open);
    cluster.enter_as(second, other).unwrap();
    cluster.run_ms(700);
    assert!(!cluster[first].is_open);
    assert_eq!(cluster.ending(first), DisconnectReason::Replaced);
    assert_eq!(population(&cluster).0, 3);
    cluster.run_ms(31_000);
    assert_eq!(population(&cluster).0, 2);
    assert!(cluster[second].is_open && cluster[bystander].is_open);
}

#[test]
fn a_switch_is_noticed_by_a_gateway_that_hears_late_of_the_session_it_replaced() {
    let mut cluster = two_gateways().start();
    let lingering = cluster.enter("Ada");
    cluster.close(lingering);
    cluster.enter("Bo");
    let [first, second] = [1, 2].map(|gateway| cluster.log_in_as_guest(gateway, "Ada"));
    let other = cluster.create_character(second, "Cy", "").unwrap();
    cluster.network.hold(Host::Database, Host::Gateway(1));
    cluster.request(first, Request::EnterWorld(EnterWorld::default()));
    cluster.run_ms(100);
    cluster.enter_as(second, other).unwrap();
    cluster.run_ms(1000);
    cluster.network.release_all();
    assert_eq!(cluster.ending(first), DisconnectReason::Replaced);
}

#[test]
fn s2_a_resume_elsewhere_rebuilds_the_view_and_the_late_close_changes_nothing() {
    let mut cluster = two_gateways().start();
    let [old, bo] = [("Ada", 60), ("Bo", 66)].map(|(name, x)| cluster.enter_at(name, x, 10));
    let entity = cluster.entity_of(old);
    cluster.network.hold(old.host(), Host::Gateway(1));
    cluster.network.hold(Host::Gateway(1), old.host());
    cluster.walk(bo, 66, 14);
    // The old gateway hears nothing of the resume either, so it is its time-out that closes.
    cluster.network.hold(Host::Zone(1), Host::Gateway(1));

    let new = cluster.resume(2, &cluster[old].resume_token()).unwrap();
    assert_eq!(cluster.entity_of(new), entity);
    cluster.assert_true_view(new);
    assert_eq!(cluster.gateways[&1].stats().players, 2);
    cluster.run_until("it timed out", |cluster| cluster.gateways[&1].stats().players == 1);
    cluster.run_ms(200);
    cluster.network.release_all();
    assert_eq!(cluster.ending(old), DisconnectReason::Silent);

    cluster.run_ms(40_000);
    cluster.walk(new, 62, 12);
    assert_eq!((cluster.entity_of(new), population(&cluster).0), (entity, 2));
    assert!(cluster[bo].sightings(entity).1.is_empty());
    cluster.assert_true_view(new);
}

#[test]
fn a_resume_that_reaches_the_database_late_does_not_end_a_later_one() {
    let mut cluster = two_gateways().start();
    let ada = cluster.enter_at("Ada", 60, 10);
    let token = cluster[ada].resume_token();
    cluster.network.hold(Host::Gateway(1), Host::Database);
    let stuck = cluster.greet(1);
    cluster.request(stuck, Request::Resume(Resume { token: token.clone() }));
    cluster.run_ms(500);
    cluster.close(stuck);
    let ada = cluster.resume(2, &token).unwrap();
    cluster.network.release_all();
    cluster.run_ms(500);

    // Gateway 2 must now ask the database where she is, and whose session counts.
    cluster.kill_node(1);
    cluster.run_until("she was back", |cluster| cluster[ada].mirror.node() == Some(2));
}

#[test]
fn a_token_outlasts_a_resume_whose_answer_was_lost_but_not_a_log_in_or_a_log_out() {
    let mut cluster = two_gateways().start();
    let first = cluster.enter_at("Ada", 10, 10);
    let token = cluster[first].resume_token();
    let unanswered = cluster.greet(2);
    cluster.network.hold(Host::Gateway(2), unanswered.host());
    cluster.request(unanswered, Request::Resume(Resume { token: token.clone() }));
    assert_eq!(cluster.ending(first), DisconnectReason::Replaced);
    let resumed = cluster.resume(1, &token).unwrap();
    assert_eq!(cluster.entity_of(resumed), cluster.entity_of(first));

    let later = cluster.enter("Ada");
    assert_eq!(cluster.resume(2, &token), Err(Refusal::SessionOver));
    assert_eq!(cluster.resume(2, &cluster[resumed].resume_token()), Err(Refusal::SessionOver));
    assert_eq!(cluster.resume(2, b"not a token"), Err(Refusal::BadCredential));
    assert_eq!(cluster.perform(later, Action::LogOut(LogOut {})), ResultCode::Ok);
    assert_eq!(cluster.ending(later), DisconnectReason::LoggedOut);
    assert_eq!(cluster.resume(2, &cluster[later].resume_token()), Err(Refusal::SessionOver));
}

#[test]
fn a_long_connection_always_holds_a_token_that_outlasts_its_body() {
    let mut setup = two_gateways();
    (setup.gateway.resume_token_ms, setup.zone.linger_ms) = (20_000, 5000);
    (setup.gateway.ping_interval_ms, setup.gateway.silence_timeout_ms) = (0, 0);
    let mut cluster = setup.start();
    let ada = cluster.enter_at("Ada", 10, 10);
    let first_token = cluster[ada].resume_token();
    cluster.walk(ada, 12, 12);
    cluster.run_ms(67_000);
    cluster.close(ada);
    cluster.run_ms(9000);
    assert_eq!(population(&cluster).0, 0);
    assert_eq!(cluster.resume(2, &first_token), Err(Refusal::BadCredential));
    let back = cluster.resume(2, &cluster[ada].resume_token()).unwrap();
    assert_eq!(cluster.position_of(back), Cell::new(12, 12).centre());
}

#[test]
fn s3_a_client_that_stops_reading_is_dropped_and_counted_and_nobody_else_suffers() {
    let world = TestWorld::open(128, 64, 32).monsters_anywhere("statue", 600);
    let mut cluster = split_at_64(world).start();
    let [deaf, other] = ["Deaf", "Other"].map(|name| cluster.enter_at(name, 40, 30));
    // Its first view takes many writes.
    let steady = cluster.start_entering(1, "Steady");
    cluster[steady].bytes_per_write_max = 500;
    // Each is answered, and most of the answers are this refusal.
    let fetch = Request::FetchAsset(FetchAsset::default());
    (0..100).for_each(|_| cluster.request(deaf, fetch.clone()));
    cluster.run_ms(3 * TICK_MS);
    let answer_bytes = cluster[deaf].messages.iter().rev().find_map(|(_, body)| match body {
        Body::Refused(refused) => Some(refused.detail.len()),
        _ => None,
    });
    let answer_bytes = answer_bytes.unwrap();
    let latency_ms = |cluster: &mut Cluster| {
        cluster.run_ms(TICK_MS - cluster.now_ms % TICK_MS + 10);
        let (sent_ms, number) = (cluster.now_ms, cluster.set_off(other, 42, 30));
        cluster.result(other, number);
        cluster.now_ms - sent_ms
    };
    let usual_ms = latency_ms(&mut cluster);

    cluster[deaf].bytes_per_write_max = 0;
    let mut owed_bytes = 0;
    while cluster[deaf].is_open {
        assert!(owed_bytes < (1 << 20) + 200 * answer_bytes, "the backlog has no bound");
        (0..100).for_each(|_| cluster.request(deaf, fetch.clone()));
        cluster.set_off(deaf, 38, 30);
        owed_bytes += 100 * answer_bytes;
        assert_eq!(latency_ms(&mut cluster), usual_ms);
    }
    assert!(owed_bytes > 1 << 19);
    cluster.run_ms(3000);
    let stats = cluster.gateways[&1].stats();
    assert_eq!((stats.dropped_slow, stats.connections), (1, 2));
    assert!(cluster.view_of(steady).len() > 100);
    cluster.assert_true_view(steady);
}

/// Ada sends commands, and node 1 says only that it has taken them and that these are open.
fn with_open_commands(sent: u64, open_commands: Vec<u64>) -> (Cluster, Who) {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 10, 10);
    cluster.network.hold(Host::Gateway(1), Host::Zone(1));
    (0..sent).for_each(|_| _ = cluster.set_off(ada, 12, 12));
    cluster.run_ms(2 * TICK_MS);
    let character = cluster.character_of(ada);
    let output =
        ClientOutput { character, session: 2, payload_bytes: 0, last_command: sent, open_commands };
    let batch = ZoneBatch { outputs: vec![output], ..ZoneBatch::default() };
    cluster.send(Host::Zone(1), Host::Gateway(1), Message::Gateway(Event::FromNode(1, batch)));
    cluster.run_ms(2 * TICK_MS);
    (cluster, ada)
}

#[test]
fn open_commands_are_interrupted_once_when_their_node_is_lost() {
    let (mut cluster, ada) = with_open_commands(3, vec![1, 3]);
    assert!(cluster[ada].results.is_empty());
    cluster.unlink(Host::Gateway(1), 1);
    cluster.network.release_all();
    cluster.link(Host::Gateway(1), 1);
    cluster.walk(ada, 10, 14);
    let results = cluster[ada].results.values().map(|result| (result.number, result.code()));
    use ResultCode::{Interrupted, Ok};
    assert_eq!(Vec::from_iter(results), [(1, Interrupted), (3, Interrupted), (4, Ok)]);
}

#[test]
fn open_commands_are_interrupted_when_the_session_is_attached_again() {
    let (mut cluster, ada) = with_open_commands(2, vec![2]);
    let kind = Some(notice::Kind::Attached(Attached { epoch: 99, last_command: 2 }));
    let notice = Notice { character: cluster.character_of(ada), session: 2, kind };
    let batch = ZoneBatch { notices: vec![notice], ..ZoneBatch::default() };
    cluster.send(Host::Zone(1), Host::Gateway(1), Message::Gateway(Event::FromNode(1, batch)));
    assert_eq!(cluster.result(ada, 2).code(), ResultCode::Interrupted);
}

#[test]
fn open_commands_count_toward_the_bound() {
    let (mut cluster, ada) = with_open_commands(128, (2..=128).collect());
    let [fits, over] = [(); 2].map(|()| cluster.set_off(ada, 12, 12));
    assert_eq!(cluster.result(ada, over).code(), ResultCode::TooMany);
    assert!(!cluster[ada].results.contains_key(&fits));
}
