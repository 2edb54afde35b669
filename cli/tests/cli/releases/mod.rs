//! What each release gave its users must keep working. `tests/releases/README.md` says what is kept.

mod conversation;
mod recording;
pub mod store;
mod surface;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use self::store::{Site, Store};
use crate::harness::{Cluster, Sandbox};

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(in_repository("tests/releases")).unwrap();
    let releases = Vec::from_iter(entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()));
    assert!(!releases.is_empty());
    releases
}

fn read(release: &Path, name: &str) -> String {
    fs::read_to_string(release.join(name)).unwrap()
}

/// Runs `tessera WORDS PATH`, which must succeed, and gives its standard output.
#[track_caller]
fn run(sandbox: &Sandbox, words: &str, path: &Path) -> String {
    let output = sandbox.command(words).arg(path).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "`tessera {words} {}`:\n{stdout}{stderr}", path.display());
    stdout
}

/// The release's world, on the site's database.
fn start<'a>(site: &'a Site, release: &Path) -> Cluster<'a> {
    let mut dev = site.sandbox.command(&site.on_database("dev --zone-nodes 1"));
    dev.arg("--world").arg(release.join("worlds/demo"));
    // The conversation repeats an operation and the answers show the ledger, however old they are.
    dev.env("TESSERA_DATABASE__KEEP_RECEIPTS_DAYS", "0");
    dev.env("TESSERA_DATABASE__KEEP_LEDGER_DAYS", "0");
    Cluster::spawn(&site.sandbox, &mut dev)
}

/// An object may have gained keys, and nothing else may differ.
#[track_caller]
fn assert_kept(path: &str, then: &Value, now: &Value) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().for_each(|(key, then)| {
            let path = format!("{path}.{key}");
            assert_kept(&path, then, now.get(key).unwrap_or_else(|| panic!("{path} has gone")));
        }),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_kept(path, then, now));
        }
        _ => assert_eq!(then, now, "{path}"),
    }
}

fn check_database_and_conversation(release: &Path, store: Store) {
    let site = store.load(release);
    let cluster = start(&site, release);
    let answers: Value = serde_json::from_str(&read(release, store.answers_file())).unwrap();
    for (command, then) in answers.as_object().unwrap() {
        assert_kept(command, then, &cluster.operate(command));
    }
    conversation::replay(cluster.game(), &read(release, "conversation.txt"));
    assert_eq!(site.sandbox.json(&site.on_database("audit"))["discrepancies"], 0);
}

#[test]
fn each_database_opens_whole_and_each_conversation_goes_as_it_did() {
    releases().iter().for_each(|release| check_database_and_conversation(release, Store::Sqlite));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_postgres_database_opens_whole_and_each_conversation_goes_as_it_did() {
    releases().iter().for_each(|release| check_database_and_conversation(release, Store::Postgres));
}

fn check_worlds(release: &Path) {
    let sandbox = Sandbox::new();
    for world in fs::read_dir(release.join("worlds")).unwrap().map(|it| it.unwrap().path()) {
        run(&sandbox, "check", &world);
        run(&sandbox, "test", &world);
    }
}

#[test]
fn each_world_passes_its_check_and_its_own_tests() {
    releases().iter().for_each(|release| check_worlds(release));
}

#[test]
fn each_settings_file_means_what_it_did() {
    for release in releases() {
        let now = run(&Sandbox::new(), "config --json --config", &release.join("settings.toml"));
        let then = serde_json::from_str(&read(&release, "settings.json")).unwrap();
        assert_kept("settings", &then, &serde_json::from_str(&now).unwrap());
    }
}

#[test]
fn no_command_flag_setting_or_migration_has_gone_or_changed() {
    let now = surface::describe();
    for release in releases() {
        let then = read(&release, "surface.txt");
        let gone = Vec::from_iter(then.lines().filter(|&line| !now.iter().any(|it| it == line)));
        assert_eq!(gone, [""; 0], "{}", release.display());
    }
}

/// A recording is thrown away, unless `tests/releases/record` asks for it.
fn recording_folder(sandbox: &Sandbox) -> PathBuf {
    env::var("RECORD_RELEASE").map_or(sandbox.path("release"), |it| in_repository(&it))
}

#[test]
fn this_version_can_be_recorded() {
    let sandbox = Sandbox::new();
    let release = recording_folder(&sandbox);
    recording::record(&release);
    check_database_and_conversation(&release, Store::Sqlite);
    check_worlds(&release);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgres_database_can_be_added_to_a_recording() {
    let sandbox = Sandbox::new();
    let release = recording_folder(&sandbox);
    if !release.exists() {
        recording::record(&release);
    }
    recording::record_database(&release, Store::Postgres);
    check_database_and_conversation(&release, Store::Postgres);
}
