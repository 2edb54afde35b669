//! A log-out ends the session, whatever befalls the zone node meanwhile.

use tessera_proto::client::{DisconnectReason, LogOut, Refusal, ResultCode, command::Action};
use tessera_tests::{Cluster, Host};

use crate::{population, two_nodes};

const GATEWAY: Host = Host::Gateway(1);

/// With the mishap at each moment from before the command is sent until the character is saved.
fn log_out_during(mishap: impl Fn(&mut Cluster)) {
    for mishap_ms in (-150..250_i64).step_by(10) {
        let mut cluster = two_nodes().start();
        let ada = cluster.enter_at("Ada", 5, 20);
        cluster.walk(ada, 7, 21);
        cluster.run_ms(2000);
        cluster.network.delay(Host::Database, Host::Zone(1), 100);
        if mishap_ms < 0 {
            mishap(&mut cluster);
            cluster.run_ms(mishap_ms.unsigned_abs());
        }
        let number = cluster.command(ada, Action::LogOut(LogOut {}));
        if mishap_ms >= 0 {
            cluster.run_ms(mishap_ms.unsigned_abs());
            mishap(&mut cluster);
        }
        assert_eq!(cluster.result(ada, number).code(), ResultCode::Ok, "at {mishap_ms} ms");
        assert_eq!(cluster.ending(ada), DisconnectReason::LoggedOut, "at {mishap_ms} ms");

        cluster.run_ms(31_000);
        assert_eq!(population(&cluster).0, 0, "at {mishap_ms} ms");
        let token = cluster[ada].resume_token();
        assert_eq!(cluster.resume(1, &token).err(), Some(Refusal::SessionOver));
        let again = cluster.enter("Ada");
        assert_eq!(cluster.position_of(again), cluster.position_of(ada));
    }
}

#[test]
fn it_outlasts_the_death_of_the_node() {
    log_out_during(|cluster| {
        cluster.kill_node(1);
        cluster.start_node(cluster.setup.holdings[0].clone());
    });
}

#[test]
fn it_outlasts_a_broken_link() {
    log_out_during(|cluster| {
        cluster.unlink(GATEWAY, 1);
        cluster.link(GATEWAY, 1);
    });
}

#[test]
fn it_outlasts_a_drain() {
    log_out_during(|cluster| cluster.stop_node(1));
}

#[test]
fn it_is_taken_from_a_player_whom_the_last_node_is_letting_go() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 5, 20);
    cluster.stop_node(2);
    cluster.run_until("one node was left", |cluster| cluster.zones.len() == 1);
    cluster.network.delay(Host::Database, Host::Zone(1), 500);
    cluster.set_off(ada, 35, 20);
    cluster.run_ms(200);
    cluster.stop_node(1);
    let entity = cluster.entity_of(ada);
    cluster.run_until("it was stopped for its last save", |cluster| {
        cluster.bodies()[&entity].motion.end().cell().x < 10
    });
    assert_eq!(cluster.perform(ada, Action::LogOut(LogOut {})), ResultCode::Ok);
    assert_eq!(cluster.ending(ada), DisconnectReason::LoggedOut);
}

#[test]
fn it_needs_no_node_to_come_back() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 5, 20);
    cluster.unlink(GATEWAY, 1);
    cluster.run_ms(500);
    assert_eq!(cluster.perform(ada, Action::LogOut(LogOut {})), ResultCode::Ok);
    assert_eq!(cluster.ending(ada), DisconnectReason::LoggedOut);
}
