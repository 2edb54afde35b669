//! What a deployment shows to the network, and to whom.

use std::{env, fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use serde_json::{Value, json};

use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
    refusals::check,
};

const WORLD: &str = "--map open.map --monsters 0 --zone-nodes 1";
const WORD: &str = "TESSERA_GATEWAY__ALLOW_PLAINTEXT";
const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy");

fn lines_on_plaintext(log: &str) -> Vec<&str> {
    log.lines().filter(|line| line.contains("gateway.allow_plaintext")).collect()
}

/// `command`, as the last arguments of `program`.
fn through(program: &str, arguments: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(program);
    outer.args(arguments).arg(command.get_program()).args(command.get_args());
    outer.current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer
}

/// With the built `tessera` first.
fn search_path() -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_tessera")).parent().unwrap();
    format!("{}:{}", folder.display(), env::var("PATH").unwrap())
}

/// The settings that `tessera` has when this script of a container starts it.
fn settings_after(script: &str, variables: &[(&str, &str)]) -> (Value, String) {
    let mut command = Command::new("sh");
    command.arg(format!("{DEPLOY}/{script}")).args(["config", "--json"]).env_clear();
    let output = command.env("PATH", search_path()).envs(variables.to_vec()).output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    (serde_json::from_slice(&output.stdout).expect(&log), log)
}

#[test]
fn serve_without_tls_is_played_on_loopback_and_says_how_to_open_it() {
    let sandbox = Sandbox::new().with_open_map(16, 16);
    let mut serve = sandbox.command(&format!("serve {WORLD}"));
    let cluster = Cluster::spawn(&sandbox, serve.env("TESSERA_GATEWAY__GUESTS", "true"));
    assert!(cluster.game().starts_with("127.0.0.1:"), "{}", cluster.game());
    assert!(cluster.addresses("web")[0].starts_with("http://127.0.0.1:"));
    Player::enter(cluster.game(), "Ada");
    let log = cluster.log();
    assert!(matches!(lines_on_plaintext(&log)[..], [line] if line.contains("CHANGELOG.md")));
}

#[test]
fn serve_takes_every_address_only_with_tls_or_the_operators_word() {
    for (settings, expected) in [
        ("", None),
        ("trusted_proxies = ['10.0.0.0/8']", None),
        ("tls_certificate = 'a.pem'\ntls_key = 'b.pem'", Some("0.0.0.0")),
        ("allow_plaintext = true", Some("0.0.0.0")),
        ("allow_plaintext = true\nbind = '127.0.0.1'", Some("127.0.0.1")),
    ] {
        let sandbox = Sandbox::new().with("a.toml", &format!("[gateway]\n{settings}"));
        let shown = sandbox.json("config serve --config a.toml");
        assert_eq!(shown["gateway"]["bind"], json!(expected), "{settings}");
    }
}

#[test]
fn plaintext_beyond_loopback_is_refused_even_on_a_private_address() {
    let sandbox = Sandbox::new().with_open_map(16, 16);
    let cluster = Cluster::start(&sandbox, &format!("dev {WORLD}"));
    let gateway = format!("gateway --registry {}", cluster.addresses("registry")[0]);
    for words in [format!("serve {WORLD} --data other"), gateway] {
        for address in ["10.254.254.254", "192.0.2.1", "0.0.0.0", "::"] {
            let mut command = sandbox.command(&format!("{words} --port 0 --bind {address}"));
            check(&mut command, 1, &format!("gateway.bind (--bind) is {address}, "));
            let error = String::from_utf8(command.output().unwrap().stderr).unwrap();
            assert!(error.contains("gateway.allow_plaintext") && error.contains("CHANGELOG.md"));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a network namespace"]
fn the_operators_word_opens_serve_and_dev_only_warns() {
    for (words, word, warnings) in [("serve", "true", 0), ("dev --bind 0.0.0.0", "false", 1)] {
        let sandbox = Sandbox::new().with_open_map(16, 16);
        let mut command = sandbox.command(&format!("{words} {WORLD}"));
        let alone =
            ["--map-root-user", "--net", "sh", "-c", r#"ip link set lo up && exec "$@""#, "-"];
        let mut command = through("unshare", &alone, command.env(WORD, word));
        let cluster = Cluster::spawn(&sandbox, &mut command);
        assert!(cluster.game().starts_with("0.0.0.0:"), "{}", cluster.game());
        assert_eq!(lines_on_plaintext(&cluster.log()).len(), warnings);
    }
}

/// The services, as Compose reads them with these variables.
fn compose(variables: &[(&str, &str)]) -> Result<Value, String> {
    let mut command = Command::new("docker-compose");
    command.args(["--env-file", "/dev/null", "config", "--format", "json"]).current_dir(DEPLOY);
    command.env_clear().env("PATH", search_path()).envs(variables.to_vec());
    let output = command.output().expect("docker-compose is not installed");
    let project = serde_json::from_slice::<Value>(&output.stdout);
    project.map(|it| it["services"].clone()).map_err(|_| String::from_utf8(output.stderr).unwrap())
}

#[test]
#[ignore = "needs Compose"]
fn compose_allows_plaintext_only_while_it_publishes_on_loopback() {
    for (given, address, is_allowed) in [
        (None, "127.0.0.1", true),
        (Some(""), "127.0.0.1", true),
        (Some("127.0.0.1"), "127.0.0.1", true),
        (Some("0.0.0.0"), "0.0.0.0", false),
        (Some("10.0.0.5"), "10.0.0.5", false),
    ] {
        let gateway = &compose(given.map(|it| ("GAME_BIND", it)).as_slice()).unwrap()["gateway"];
        let published = gateway["ports"].as_array().unwrap().iter().map(|port| &port["host_ip"]);
        assert_eq!(json!(Vec::from_iter(published)), json!([address, address, "127.0.0.1"]));

        assert_eq!(gateway["entrypoint"], json!(["sh", "/start-gateway"]));
        let variables = gateway["environment"].as_object().unwrap().iter();
        let variables = Vec::from_iter(variables.map(|(k, v)| (&k[..], v.as_str().unwrap())));
        let (settings, log) = settings_after("compose/start-gateway", &variables);
        assert_eq!(settings["gateway"]["allow_plaintext"], is_allowed, "{given:?}");
        assert_eq!(lines_on_plaintext(&log).len(), usize::from(is_allowed));
    }
    // An address in a port's variable would get round the check.
    assert!(compose(&[("GAME_PORT", "0.0.0.0:7777")]).is_err());
    assert!(compose(&[("WEB_PORT", "0.0.0.0:7778")]).is_err());
}

#[test]
#[ignore = "needs Compose"]
fn compose_builds_nothing_under_the_name_of_a_studios_image() {
    let built = |variables| {
        let services = compose(variables).unwrap();
        let built = services.as_object().unwrap().values().filter(|it| !it["build"].is_null());
        json!([services["db-worker"]["image"], Vec::from_iter(built.map(|it| &it["image"]))])
    };
    assert_eq!(built(&[]), json!(["tessera", ["tessera"]]));
    assert_eq!(built(&[("TESSERA_IMAGE", "studio/game:7")]), json!(["studio/game:7", []]));
}

#[test]
#[ignore = "needs Compose"]
fn compose_gives_the_stores_passwords_as_files_in_volumes() {
    let worker = &compose(&[]).unwrap()["db-worker"];
    for setting in ["TESSERA_DATABASE__URL", "TESSERA_REDIS__PASSWORD"] {
        assert_eq!(worker["environment"][setting], Value::Null);
        let file = Path::new(worker["environment"][format!("{setting}_FILE")].as_str().unwrap());
        // A file that is mounted by itself would not follow one that takes its place.
        let is_its_folder =
            |mount: &Value| mount["target"].as_str() == file.parent().unwrap().to_str();
        assert!(worker["volumes"].as_array().unwrap().iter().any(is_its_folder), "{setting}");
    }
}

#[test]
fn the_manuals_backup_of_compose_is_private_and_overwrites_none() {
    let manual = include_str!("../../../../docs/deploy.md");
    let line = manual.lines().find(|line| line.contains("pg_dump")).unwrap();
    let sandbox = Sandbox::new();
    let back_up = |rows: &str| {
        let script = format!("umask 022; docker() {{ echo {rows}; }}; {line}");
        Command::new("sh").args(["-c", &script]).current_dir(sandbox.path(".")).output().unwrap()
    };
    assert!(back_up("first").status.success());
    let dump = sandbox.path("monday.dump");
    assert_eq!(fs::metadata(&dump).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!back_up("second").status.success());
    assert_eq!(fs::read_to_string(dump).unwrap(), "first\n");
}

#[test]
fn the_image_takes_an_absent_optional_secret_for_a_redis_with_no_password() {
    let sandbox = Sandbox::new();
    let file = sandbox.path("redis/password");
    let variables = [("TESSERA_REDIS__PASSWORD_FILE", file.to_str().unwrap())];
    let setting =
        || settings_after("image/entrypoint", &variables).0["redis"]["password_file"].clone();
    // A mistyped path, or a secret with the wrong key, is still an error that names the file.
    assert_eq!(setting(), json!(file));
    fs::create_dir_all(sandbox.path("redis/..data")).unwrap();
    assert_eq!(setting(), Value::Null);
    fs::write(sandbox.path("redis/pasword"), "sesame").unwrap();
    assert_eq!(setting(), json!(file));
}
