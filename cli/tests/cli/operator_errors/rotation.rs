//! Passwords of the stores that change while a cluster runs.

use std::fs;

use rustix::process::Signal;
use tessera_test_postgres::{PASSWORD, Postgres, psql};

use crate::{
    harness::{Cluster, Endpoint, Sandbox, eventually},
    player::Player,
    redis_server::RedisServer,
    service::Bots,
};

/// Crowded with monsters, so that there is loot to store at once.
const DEV: &str = "dev --map open.map --monsters 60 --zone-nodes 1 --config settings.toml";
const HUNT: &str = "--count 16 --scenario hunt --seconds 15";
const END_SESSIONS: &str =
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'tessera%'";

/// The secret goes in the file `secret`.
fn sandbox(settings: &str, secret: &str) -> Sandbox {
    let settings = format!("{}{settings}", Endpoint::SETTINGS);
    Sandbox::new().with_open_map(48, 48).with("settings.toml", &settings).with("secret", secret)
}

fn on_postgres(server: &Postgres) -> Sandbox {
    sandbox("[database]\nurl_file = 'secret'", &server.url())
}

fn on_redis(server: &RedisServer) -> Sandbox {
    let url = format!("redis://127.0.0.1:{}", server.port);
    sandbox(&format!("[redis]\nurl = '{url}'\npassword_file = 'secret'"), "old-sesame")
}

/// Gives the URL with the new password.
fn change_password(server: &Postgres) -> String {
    psql(&server.url(), "ALTER ROLE tessera PASSWORD 'new-sesame'");
    server.url().replace(PASSWORD, "new-sesame")
}

fn change_redis_password(server: &RedisServer, old: &str, new: &str) {
    let run = |password, words| server.run(&format!("--no-auth-warning -a {password} {words}"));
    assert_eq!(run(old, format!("config set requirepass {new}")), "OK");
    for kind in ["normal", "pubsub"] {
        run(new, format!("client kill type {kind}"));
    }
}

/// Waits until the service's `/readyz` has this text.
#[track_caller]
fn await_readiness(cluster: &Cluster, service: &str, status: u16, text: &str) {
    let endpoint = Endpoint::all_of(cluster).into_iter().find(|it| it.service == service).unwrap();
    eventually(&format!("the {service} says {text}"), || {
        let (found, body) = endpoint.get("/readyz");
        assert!(!body.contains("sesame"), "{body}");
        (found == status && body.contains(text)).then_some(())
    });
}

/// Each start of a service logs its endpoint.
fn check_no_restart_or_leak(cluster: &Cluster, services: usize) {
    assert_eq!(Endpoint::all_of(cluster).len(), services);
    assert!(!cluster.log().contains("sesame"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_password_is_rotated_under_load_and_play_goes_on() {
    let server = Postgres::start();
    let sandbox = on_postgres(&server);
    let mut cluster = Cluster::start(&sandbox, DEV);
    let bots = Bots::start(&sandbox, &[cluster.game()], HUNT);
    let await_loot = |url: &str| {
        let count = || psql(url, "SELECT COUNT(*) FROM ledger");
        let before = count();
        eventually("more loot is stored", || (count() != before).then_some(()));
    };
    await_loot(&server.url());

    // As between the two steps of a tool that replaces the file.
    fs::remove_file(sandbox.path("secret")).unwrap();
    psql(&server.url(), END_SESSIONS);
    Player::enter(cluster.game(), "Ada").stroll();

    let url = change_password(&server);
    fs::write(sandbox.path("secret"), &url).unwrap();
    psql(&url, END_SESSIONS);
    Player::enter(cluster.game(), "Bea").stroll();
    await_loot(&url);

    assert_eq!(bots.finish()["disconnects"], 0);
    check_no_restart_or_leak(&cluster, 4);
    assert!(cluster.end(Signal::TERM).success());
    let audit = sandbox.json("audit --config settings.toml");
    assert_eq!([&audit["characters"], &audit["discrepancies"]], [18, 0]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_db_worker_is_not_ready_while_it_cannot_use_its_database() {
    let server = Postgres::start();
    let sandbox = on_postgres(&server);
    let cluster = Cluster::start(&sandbox, DEV);
    let await_worker = |status, text| await_readiness(&cluster, "db-worker", status, text);
    let _ada = Player::enter(cluster.game(), "Ada");

    // Only the connection that watches the disk is left, and its writes succeed.
    let url = change_password(&server);
    eventually("a connection is refused", || {
        psql(
            &url,
            &format!(
                "{END_SESSIONS} AND query NOT LIKE 'VACUUM%' AND EXISTS (SELECT FROM pg_stat_activity WHERE query LIKE 'VACUUM%')"
            ),
        );
        cluster.log().contains("password authentication failed").then_some(())
    });
    await_worker(503, "password authentication failed");
    fs::write(sandbox.path("secret"), &url).unwrap();
    await_worker(200, "ok");

    server.stop();
    await_worker(503, "Connection refused");
    await_readiness(&cluster, "gateway", 200, "ok");
    cluster.nodes_when("status shows it", |all| {
        all.iter().any(|it| it.role == "db-worker" && !it.ready)
    });
    server.start_again();
    await_worker(200, "ok");

    psql(&url, "ALTER SYSTEM SET default_transaction_read_only = on");
    psql(&url, "SELECT pg_reload_conf()");
    await_worker(503, "does not allow writes");
    psql(&url, "ALTER SYSTEM RESET default_transaction_read_only");
    psql(&url, "SELECT pg_reload_conf()");
    await_worker(200, "ok");
    Player::enter(cluster.game(), "Bea").stroll();
    check_no_restart_or_leak(&cluster, 4);
}

#[test]
#[ignore = "needs redis-server"]
fn a_redis_password_is_rotated_under_load_and_play_goes_on() {
    let server = RedisServer::start("requirepass old-sesame");
    let sandbox = on_redis(&server);
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --gateways 2"));
    let bots = Bots::start(&sandbox, &cluster.addresses("game"), HUNT);
    let await_return = |password: &str| {
        let run = |words| server.run(&format!("--no-auth-warning -a {password} {words}"));
        run("flushall");
        eventually("all five renew, and both gateways listen", || {
            let listeners = run("client list type pubsub").lines().count();
            (run("hlen {tessera}:members") == "5" && listeners == 2).then_some(())
        });
    };

    fs::write(sandbox.path("secret"), "").unwrap();
    change_redis_password(&server, "old-sesame", "old-sesame");
    await_return("old-sesame");

    fs::write(sandbox.path("secret"), "new-sesame\n").unwrap();
    change_redis_password(&server, "old-sesame", "new-sesame");
    await_return("new-sesame");

    Player::enter(cluster.game(), "Ada").stroll();
    assert_eq!(bots.finish()["disconnects"], 0);
    check_no_restart_or_leak(&cluster, 5);
}

#[test]
#[ignore = "needs redis-server"]
fn no_service_is_ready_while_redis_refuses_it_and_all_are_while_redis_is_away() {
    let mut server = RedisServer::start("requirepass old-sesame");
    let sandbox = on_redis(&server);
    let cluster = Cluster::start(&sandbox, DEV);
    let await_all = |status, text| {
        for service in ["gateway", "zone-node", "pathfind-node", "db-worker"] {
            await_readiness(&cluster, service, status, text);
        }
    };
    change_redis_password(&server, "old-sesame", "new-sesame");
    await_all(503, "WRONGPASS");
    fs::write(sandbox.path("secret"), "new-sesame").unwrap();
    await_all(200, "ok");

    // It comes back with the old password.
    server.restart();
    await_all(503, "WRONGPASS");
    server.stop();
    await_all(200, "ok");
    check_no_restart_or_leak(&cluster, 4);
}
