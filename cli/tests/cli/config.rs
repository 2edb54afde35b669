//! `tessera config`.

use std::{collections::BTreeSet, fs, process::Command};

use serde_json::{Value, json};
use tessera_runtime::{Settings, settings::Layers};

use crate::{harness::Sandbox, refusals};

const SECRETS: [(&str, &str); 6] = [
    ("TESSERA_CLUSTER__SECRET", "sesame"),
    ("TESSERA_GATEWAY__ADMIN_TOKEN", "sesame"),
    ("TESSERA_JWT__SECRET", "sesame"),
    ("TESSERA_REDIS__PASSWORD", "sesame"),
    ("TESSERA_REDIS__URL", "redis://:sesame@127.0.0.1:1/2"),
    ("TESSERA_DATABASE__URL", "postgres://ada:sesame@127.0.0.1:1/game?sslmode=require"),
];
const JWT: &str = "jwt = { algorithm = 'HS256', issuer = 'a', audience = 'b' }";

/// The standard output of a command that must succeed, and say nothing else.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn it_shows_each_layer_over_the_one_before_and_writes_nothing() {
    let file = "[gateway]\nport = 1\nweb_port = 1\nadmin_port = 1";
    let sandbox = Sandbox::new().with("a.toml", file);
    let mut command = sandbox.command("config --config a.toml --port 3 --json");
    command.envs([("TESSERA_GATEWAY__PORT", "2"), ("TESSERA_GATEWAY__WEB_PORT", "2")]);
    let shown: Value = serde_json::from_str(&printed(&mut command)).unwrap();
    let keys = ["web_dir", "admin_bind", "admin_port", "web_port", "port"];
    assert_eq!(json!(keys.map(|key| &shown["gateway"][key])), json!([null, "127.0.0.1", 1, 2, 3]));
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 1);
    refusals::check(&mut sandbox.command("config --port x"), 2, "--port: gateway.port: ");
}

#[test]
fn dev_and_serve_have_their_own_defaults() {
    for (command, expected) in [
        ("", json!([false, null])),
        ("dev", json!([true, null])),
        ("serve", json!([false, "0.0.0.0"])),
    ] {
        let sandbox = Sandbox::new().with("a.toml", "gateway.allow_plaintext = true");
        let gateway = &sandbox.json(&format!("config {command} --config a.toml"))["gateway"];
        assert_eq!(json!([gateway["guests"], gateway["bind"]]), expected);
    }
}

#[test]
fn it_takes_every_flag_that_is_a_setting() {
    let sandbox = Sandbox::new();
    let flags = |command: &str| -> BTreeSet<String> {
        let help = printed(&mut sandbox.command(&format!("{command} --help")));
        let firsts = help.lines().filter_map(|line| line.split_whitespace().next());
        firsts.filter(|word| word.starts_with("--")).map(String::from).collect()
    };
    let commands = ["dev", "serve", "gateway", "zone-node", "pathfind-node", "db-worker"];
    let all = BTreeSet::from_iter(commands.into_iter().flat_map(flags));
    assert_eq!(Vec::from_iter(all.symmetric_difference(&flags("config"))), ["--json", "--watch"]);
}

#[test]
fn what_it_prints_has_every_key_and_reads_back_the_same() {
    let file = r#"world = { map = "C:\\maps\\\"a'\n.obj", monsters = 7, bodies = 'solid' }
        map = { cell_size = 0.25, handedness = 'left' }
        gateway.trusted_proxies = ['10.0.0.0/8', '::1']
        telemetry.sample_ratio = 1
        database.url = 'postgres://ada@127.0.0.1:1/game?sslmode=require'"#;
    let sandbox = Sandbox::new().with("given.toml", file);
    let shown = printed(&mut sandbox.bare_command("config --config given.toml"));
    let sandbox = sandbox.with("shown.toml", &shown);
    let load = |name| Layers::new(Some(sandbox.path(name))).load().unwrap();
    assert_eq!(load("shown.toml"), load("given.toml"));

    for (section, values) in json!(Settings::default()).as_object().unwrap() {
        let (_, rest) = shown.split_once(&format!("[{section}]\n")).unwrap();
        let lines = rest.split("\n[").next().unwrap().lines();
        let keys =
            Vec::from_iter(lines.flat_map(|it| it.trim_start_matches("# ").split(' ').next()));
        assert!(values.as_object().unwrap().keys().all(|key| keys.contains(&&**key)), "{keys:?}");
    }
}

#[test]
fn no_secret_is_shown_and_none_of_their_marks_is_taken_for_one() {
    let sandbox = Sandbox::new().with("a.toml", JWT);
    let show = |words: &str| printed(sandbox.bare_command(words).envs(SECRETS));
    let toml = show("config --config a.toml");
    for shown in [&toml, &show("config --config a.toml --json")] {
        assert!(!shown.contains("sesame"), "{shown}");
        assert_eq!(shown.matches("(hidden)").count(), SECRETS.len());
        assert!(shown.contains("postgres://ada:(hidden)@127.0.0.1:1/game?sslmode=require"));
    }

    fs::write(sandbox.path("shown.toml"), &toml).unwrap();
    assert_eq!(show("config --config shown.toml"), toml);
    for (name, _) in SECRETS {
        let key = name["TESSERA_".len()..].replace("__", ".").to_lowercase();
        let mut command = sandbox.bare_command("config --config shown.toml");
        refusals::check(
            command.envs(SECRETS).env_remove(name),
            2,
            &format!("{key} holds (hidden)"),
        );
    }
}
