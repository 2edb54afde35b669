//! Accounts of a studio's own log-in service, and bans.

use std::{fs, process::Command};

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use rustix::process::Signal;
use serde_json::json;
use tessera_client::{
    Client, Error,
    proto::{Refusal, ResultCode},
};

use crate::{
    accounts::{play, refusal},
    config::printed,
    harness::{Cluster, Sandbox},
    releases::{in_repository, store::Store},
};

const DEV: &str = "dev --map open.map --monsters 0 --zone-nodes 1";
const SECRET: &str = "a secret that only these tests use";
const PASSWORD: &str = "a long password";
const OLD: &str = "https://old.example";
const NEW: &str = "https://new.example";
const REAL_NAME: &str = "Augusta King";

fn with_issuer(sandbox: &Sandbox, words: &str, issuer: &str) -> Command {
    let mut command = sandbox.command(words);
    command.envs([
        ("TESSERA_JWT__ALGORITHM", "HS256"),
        ("TESSERA_JWT__SECRET", SECRET),
        ("TESSERA_JWT__AUDIENCE", "game"),
        ("TESSERA_JWT__ISSUER", issuer),
        ("TESSERA_ZONE_NODE__LINGER_MS", "0"),
    ]);
    command
}

fn token(issuer: &str, subject: &str) -> String {
    let exp = get_current_timestamp() + 3600;
    let claims =
        json!({"sub": subject, "name": REAL_NAME, "iss": issuer, "aud": "game", "exp": exp});
    let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
}

fn account_of(cluster: &Cluster, issuer: &str, subject: &str) -> u64 {
    play(async {
        let mut client = Client::connect(cluster.game()).await?;
        Ok(client.log_in_with_jwt(&token(issuer, subject)).await?.account)
    })
}

/// Whether the log or the SQLite file of a cluster that has stopped has the text, in any case.
fn is_kept(sandbox: &Sandbox, cluster: &Cluster, text: &str) -> bool {
    let stored = fs::read(sandbox.path("tessera-data/tessera.sqlite")).unwrap();
    let all = [stored, cluster.log().into_bytes()].concat();
    all.windows(text.len()).any(|bytes| bytes.eq_ignore_ascii_case(text.as_bytes()))
}

#[test]
fn a_log_in_service_closes_registration_unless_it_is_asked_for() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let register = |cluster: &Cluster, name: &str| {
        play(async { Ok(Client::connect(cluster.game()).await?.register(name, PASSWORD).await) })
    };
    register(&Cluster::start(&sandbox, DEV), "Ada").unwrap();

    let cluster = Cluster::spawn(&sandbox, &mut with_issuer(&sandbox, DEV, OLD));
    assert_eq!(refusal(register(&cluster, "Bo")).0, Refusal::MethodNotOffered);
    play(async {
        Client::connect(cluster.game()).await?.log_in_with_password("Ada", PASSWORD).await
    });
    assert_eq!(cluster.log().matches("step \"Registration\"").count(), 1);
    drop(cluster);

    let mut asked = with_issuer(&sandbox, DEV, OLD);
    let cluster = Cluster::spawn(&sandbox, asked.env("TESSERA_ACCOUNTS__REGISTRATION", "true"));
    register(&cluster, "Bo").unwrap();
    assert!(!cluster.log().contains("Registration"));
    // A file that was made from this, and later gains a `[jwt]`, has not asked for it.
    assert!(printed(&mut sandbox.command("config")).contains("# registration is not set"));
}

#[test]
fn a_persons_name_in_a_token_is_neither_shown_nor_kept() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let mut command = with_issuer(&sandbox, DEV, OLD);
    let mut cluster = Cluster::spawn(&sandbox, command.env("TESSERA_TELEMETRY__LOG", "debug"));
    play(async {
        let mut client = Client::connect(cluster.game()).await?;
        client.log_in_with_jwt(&token(OLD, "42")).await?;
        assert_eq!(refusal(client.enter_world().await).0, Refusal::NoSuchCharacter);
        client.create_character("Sky", "", "").await?;
        assert_eq!(client.enter_world().await?.name, "Sky");
        Ok(())
    });
    assert!(cluster.end(Signal::TERM).success());
    assert!(!is_kept(&sandbox, &cluster, REAL_NAME));
    assert_eq!(cluster.log().matches("step \"Character names\"").count(), 1);
    drop(cluster);

    let mut command = with_issuer(&sandbox, DEV, OLD);
    let cluster = Cluster::spawn(&sandbox, command.env("TESSERA_JWT__NAME_CLAIM", ""));
    assert!(!cluster.log().contains("Character names"));
}

/// Users 42 and 43 have the accounts 1 and 2 of release 0.1.0.
fn check_issuers(store: Store) {
    let site = store.load(&in_repository("tests/releases/0.1.0"));
    site.change(
        "UPDATE identities SET method = 'jwt', subject = '4' || (account + 1), password_hash = NULL
         WHERE account < 3",
    );
    let sandbox = &site.sandbox;
    let command = |issuer| with_issuer(sandbox, &site.on_database("dev --zone-nodes 1"), issuer);
    let shown = |cluster: &Cluster, player: &str| {
        let account = cluster.operate(&format!("player show {player}"));
        json!([account["account"], account["issuer"]])
    };

    let cluster = Cluster::spawn(sandbox, &mut command(OLD));
    assert_eq!(account_of(&cluster, OLD, "42"), 1);
    let first_log = cluster.log();
    drop(cluster);

    let cluster = Cluster::spawn(sandbox, &mut command(NEW));
    let strangers = ["42", "43", "44"].map(|subject| account_of(&cluster, NEW, subject));
    assert!(strangers.iter().all(|&account| account > 3), "{strangers:?}");
    assert!(first_log.contains("step \"Issuer\"") && cluster.log().contains("jwt.former_issuer"));
    assert_eq!(shown(&cluster, "jwt:42"), json!([strangers[0], NEW]));
    assert_eq!(shown(&cluster, "account:2"), json!([2, OLD]));
    assert_eq!(cluster.operate("player export jwt:42 --by Grace")["issuer"], NEW);
    let words = format!("player show account:1 --admin {}", cluster.addresses("admin")[0]);
    assert!(printed(&mut sandbox.command(&words)).contains(&format!("issuer {OLD}\n")));
    drop(cluster);

    let former = "TESSERA_JWT__FORMER_ISSUER";
    let mistyped = command(NEW).env(former, "old.example").args(["--port", "0"]).output().unwrap();
    let said = String::from_utf8_lossy(&mistyped.stderr);
    assert_eq!(mistyped.status.code(), Some(1), "{said}");
    assert!(said.contains("jwt.former_issuer: expected") && said.contains(OLD), "{said}");

    let cluster = Cluster::spawn(sandbox, command(NEW).env(former, OLD));
    let accounts = ["42", "43", "44"].map(|subject| account_of(&cluster, NEW, subject));
    assert_eq!(accounts, [1, 2, strangers[2]]);
    assert_eq!(shown(&cluster, "jwt:43"), json!([2, NEW]));
}

#[test]
fn stored_accounts_go_to_the_first_issuer_and_to_another_only_by_a_renaming() {
    check_issuers(Store::Sqlite);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn stored_accounts_go_to_the_first_issuer_on_postgres_too() {
    check_issuers(Store::Postgres);
}

#[test]
fn a_ban_and_a_mute_outlast_their_account_and_keep_no_name() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let start = || {
        let mut command = with_issuer(&sandbox, DEV, OLD);
        Cluster::spawn(&sandbox, command.env("TESSERA_ACCOUNTS__REGISTRATION", "true"))
    };
    let mut cluster = start();
    let order = |cluster: &Cluster, words: &str| {
        cluster.operate(&format!("player {words} --by Grace"));
    };
    let log_in = |cluster: &Cluster, player: &str| {
        play(async {
            let mut client = Client::connect(cluster.game()).await?;
            Ok(match player.split_once(':').unwrap() {
                ("guest", name) => client.log_in_as_guest(name).await,
                ("password", name) => client.register(name, PASSWORD).await,
                (_, subject) => client.log_in_with_jwt(&token(OLD, subject)).await,
            })
        })
    };
    let players = ["guest:Trollope", "password:Trollope", "jwt:trollope@example.com"];
    let accounts = players.map(|player| log_in(&cluster, player).unwrap().account);
    for player in players {
        order(&cluster, &format!("ban {player} --for 7d --message Botting"));
        order(&cluster, &format!("mute {player}"));
        order(&cluster, &format!("delete {player} --yes"));
        let (reason, detail) = refusal(log_in(&cluster, player));
        assert!(reason == Refusal::Banned && detail.starts_with("(until 2"), "{detail}");
    }
    assert!(cluster.end(Signal::TERM).success());
    assert!(!is_kept(&sandbox, &cluster, "trollope"));
    drop(cluster);

    let cluster = start();
    for (player, named) in players.into_iter().zip([players[0], "account:2", players[2]]) {
        assert_eq!(refusal(log_in(&cluster, player)).0, Refusal::Banned);
        order(&cluster, &format!("unban {named}"));
        assert!(!accounts.contains(&log_in(&cluster, player).unwrap().account));
    }
    play(async {
        let mut client = Client::connect(cluster.game()).await?;
        client.log_in_as_guest("Trollope").await?;
        client.enter_world().await?;
        let said = client.say("I am back").await;
        assert!(matches!(said, Err(Error::Rejected(ResultCode::Muted))), "{said:?}");
        Ok(())
    });
}
