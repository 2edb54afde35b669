//! `tessera backup` and `restore`, and the steps for PostgreSQL in `docs/backup.md`.

use std::{
    collections::BTreeMap, env, fs, os::unix::fs::PermissionsExt, path::Path, process::Command,
    sync::mpsc, thread, time::Duration,
};

use futures_util::future::join_all;
use rustix::process::Signal;
use serde_json::Value;
use tessera_client::bots::{self, Options, Owned, Progress, Scenario};
use tessera_db_worker::Database;
use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::{PASSWORD, Postgres, psql};
use tokio_util::sync::CancellationToken;

use crate::{
    harness::{Cluster, PATIENCE, Sandbox, eventually},
    player::Player,
};

const MANUAL: &str = include_str!("../../../docs/backup.md");
/// Crowded with monsters, so that there is loot at once.
const DEV: &str = "dev --map open.map --monsters 60";
const PICK_UPS: &str = "SELECT COUNT(*) FROM ledger WHERE reason = 'collect'";
const BOTS_PER_SCENARIO: u32 = 8;
const CHARACTERS: u32 = 2 * BOTS_PER_SCENARIO;

/// Does `work` while the same characters as ever play. Also gives what each was last told it owns.
fn while_bots_play<T>(
    cluster: &Cluster<'_>,
    scenarios: [Scenario; 2],
    work: impl FnOnce() -> T,
) -> (T, BTreeMap<u64, Owned>) {
    let (game, stop, (entered, all_entered)) =
        (cluster.game(), CancellationToken::new(), mpsc::channel());
    let play = async |(seed, scenario)| {
        let (gateways, count, duration) = (vec![game.into()], BOTS_PER_SCENARIO, PATIENCE * 3);
        let options = Options { gateways, tls: None, count, duration, scenario, seed };
        let run = bots::run_until(&options, stop.cancelled(), |progress| match progress {
            Progress::AllEntered => entered.send(()).unwrap(),
            Progress::Trouble(line) => eprintln!("{line}"),
            _ => {}
        });
        let report = run.await.unwrap();
        assert!(report.is_clean(), "{report}");
        report.told.into_iter().map(|(id, inventory)| (id, Owned::new(id, &inventory)))
    };
    thread::scope(|scope| {
        let bots = scope.spawn(|| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(join_all((1..).zip(scenarios).map(&play)))
        });
        let playing = stop.clone().drop_guard();
        scenarios.iter().for_each(|_| all_entered.recv_timeout(PATIENCE).expect("they enter"));
        let result = work();
        drop(playing);
        (result, bots.join().unwrap().into_iter().flatten().collect())
    })
}

/// The bots get their characters back, each with what is stored for it.
fn check_return(sandbox: &Sandbox, flags: &str, location: &DatabaseLocation) {
    let mut database = Database::open(location).unwrap();
    let goods = |owned: Owned| (owned.character, owned.gold, owned.stacks);
    let stored = (1..=CHARACTERS.into()).map(|id| Owned::new(id, &database.inventory(id).unwrap()));
    let stored = Vec::from_iter(stored.map(goods));
    drop(database);

    let mut cluster = Cluster::start(sandbox, &format!("{DEV} {flags}"));
    let ((), told) = while_bots_play(&cluster, [Scenario::Idle; 2], || {});
    assert_eq!(Vec::from_iter(told.into_values().map(goods)), stored);
    assert!(cluster.end(Signal::TERM).success());
    assert_eq!(sandbox.json(&format!("audit {flags}"))["characters"], CHARACTERS);
}

fn is_private(file: &Path) -> bool {
    fs::metadata(file).unwrap().permissions().mode() & 0o077 == 0
}

#[track_caller]
fn check_fails(sandbox: &Sandbox, words: &str, status: i32, cause: &str) {
    let output = sandbox.command(words).output().unwrap();
    let text = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && text.contains(cause), "{words}: {output:?}");
}

#[test]
fn a_backup_taken_under_load_restores_to_a_world_that_passes_its_audit() {
    let sandbox = Sandbox::new().with_open_map(48, 48);
    let mut cluster = Cluster::start(&sandbox, DEV);
    let (file, database) = (sandbox.path("monday"), sandbox.path("tessera-data/tessera.sqlite"));
    let (backup, _) = while_bots_play(&cluster, [Scenario::Hunt, Scenario::Trade], || {
        let backup = eventually("a backup has several pick-ups", || {
            thread::sleep(Duration::from_millis(500));
            let _ = fs::remove_file(&file);
            let report = sandbox.json("backup monday");
            let copy = rusqlite::Connection::open(&file).unwrap();
            let pick_ups: i64 = copy.query_one(PICK_UPS, [], |row| row.get(0)).unwrap();
            (pick_ups >= 3).then_some(report)
        });
        check_fails(&sandbox, "backup monday", 1, "monday exists");
        check_fails(&sandbox, "restore monday", 1, "tessera.sqlite is in use");
        backup
    });
    drop(Player::enter(cluster.game(), "Latecomer"));
    assert!(cluster.end(Signal::TERM).success());

    let restore = sandbox.json("restore monday");
    let counts = |report: &Value| {
        ["characters", "items", "gold", "discrepancies"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!([counts(&restore), counts(&sandbox.json("audit"))], [counts(&backup); 2]);
    let kept = restore["kept"].as_str().unwrap();
    assert_eq!(sandbox.json(&format!("audit --database {kept}"))["characters"], CHARACTERS + 1);
    assert!([&file, &database, &sandbox.path(kept)].iter().all(|file| is_private(file)));
    check_return(&sandbox, "", &DatabaseLocation::Sqlite(database));
}

#[test]
fn what_cannot_be_copied_is_named() {
    let sandbox = Sandbox::new().with("notes", &"Not a database. ".repeat(99));
    check_fails(&sandbox, "backup monday", 1, "tessera.sqlite: No such file");
    check_fails(&sandbox, "restore monday", 1, "monday: No such file");
    check_fails(&sandbox, "restore notes", 1, "notes: it is damaged, or is no SQLite file");
    check_fails(&sandbox, "backup monday --database postgres://127.0.0.1/game", 2, "use pg_dump");
    assert!(!sandbox.path("monday").exists());
    assert!(!sandbox.path("tessera-data/tessera.sqlite").exists());
    drop(Database::open(&DatabaseLocation::Sqlite(sandbox.path("world"))).unwrap());
    check_fails(&sandbox, "backup absent/monday --database world", 1, "to absent/monday: No such");
}

#[test]
fn a_backup_that_fails_its_audit_is_written_and_restored_only_on_request() {
    let sandbox = Sandbox::new();
    let world = sandbox.path("world");
    drop(Database::open(&DatabaseLocation::Sqlite(world.clone())).unwrap());
    let forgery =
        "INSERT INTO heaps VALUES (1, 7, 1, 0, 0, 0, 0, 0, 0, 0, 'field', 'crown', NULL, NULL)";
    rusqlite::Connection::open(world).unwrap().execute_batch(forgery).unwrap();

    check_fails(&sandbox, "backup monday --database world", 1, "");
    check_fails(&sandbox, "restore monday", 1, "monday fails its audit: item 7");
    assert!(!sandbox.path("tessera-data/tessera.sqlite").exists());
    assert_eq!(sandbox.json("restore monday --ignore-audit")["discrepancies"], 1);
}

#[test]
fn a_name_that_sqlite_reads_as_a_uri_is_a_file_like_any_other() {
    let sandbox = Sandbox::new();
    drop(Database::open(&DatabaseLocation::Sqlite(sandbox.path("world"))).unwrap());
    sandbox.json("backup file:a?mode=memory --database world");
    sandbox.json("restore file:a?mode=memory --data file:b");
    sandbox.json("audit --data file:b");
    assert!(
        sandbox.path("file:a?mode=memory").exists()
            && sandbox.path("file:b/tessera.sqlite").exists()
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_steps_for_postgres_work_as_they_are_written() {
    let (server, sandbox) = (Postgres::start(), Sandbox::new().with_open_map(48, 48));
    let section = MANUAL.split("\n## ").find(|it| it.starts_with("PostgreSQL")).unwrap();
    let blocks = section.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let [dump, restore] = Vec::from_iter(blocks)[..] else { panic!("two blocks are followed") };
    let run = |script| {
        let programs = Path::new(env!("CARGO_BIN_EXE_tessera")).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(sandbox.path(""));
        shell.env("PATH", format!("{programs}:{}", env::var("PATH").unwrap()));
        shell.envs([("PGHOST", "127.0.0.1"), ("PGUSER", "tessera"), ("PGPASSWORD", PASSWORD)]);
        let output = shell.env("PGPORT", server.port().to_string()).output().unwrap();
        assert!(output.status.success(), "{script}{output:?}");
    };
    let url = |name| format!("{}/{name}", server.url().rsplit_once('/').unwrap().0);
    psql(&server.url(), "CREATE DATABASE game");

    let mut cluster = Cluster::start(&sandbox, &format!("{DEV} --database {}", url("game")));
    while_bots_play(&cluster, [Scenario::Hunt, Scenario::Trade], || {
        eventually("a bot has picked something up", || {
            thread::sleep(Duration::from_millis(500));
            (psql(&url("game"), PICK_UPS) != "0").then_some(())
        });
        run(dump);
    });
    assert!(cluster.end(Signal::TERM).success() && is_private(&sandbox.path("monday.dump")));
    run(restore);
    let restored = url("game_restored");
    let flags = format!("--database {restored}");
    check_return(&sandbox, &flags, &DatabaseLocation::Postgres(restored.into()));
}
