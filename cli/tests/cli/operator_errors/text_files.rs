//! Text files as editors and shells save them.

use std::{fs, path::Path};

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use tessera_client::{Client, Tls};

use crate::{
    accounts::play,
    config::printed,
    harness::{ADMIN_TOKEN, CLUSTER_SECRET, Cluster, Sandbox},
    refusals::check,
};

const JWT_KEY: &str = "the-signing-key-of-this-test-and-of-no-other";

/// As `>` writes it in Windows PowerShell.
fn powershell(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}\r\n", text.trim_end().replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn save(sandbox: &Sandbox, name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(sandbox.path(name), bytes).unwrap();
}

#[test]
fn settings_read_the_same_in_each_encoding() {
    let (sandbox, text) = (Sandbox::new(), "\u{feff}database.data = 'Zoë 세계'");
    for bytes in [
        text.into(),
        powershell(&text[3..]),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        save(&sandbox, "a.toml", bytes);
        assert_eq!(sandbox.json("config --config a.toml")["database"]["data"], "Zoë 세계");
    }
}

#[test]
fn a_cluster_runs_on_secrets_and_keys_that_powershell_wrote() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let settings = "
        cluster.secret_file = 'secret'
        database.url_file = 'url'
        gateway = { admin_token_file = 'token', tls_certificate = 'chain.pem', tls_key = 'key.pem' }
        jwt = { algorithm = 'HS256', key_file = 'jwt.key', issuer = 'a', audience = 'b' }";
    for (name, text) in [
        ("a.toml", settings),
        ("secret", CLUSTER_SECRET),
        ("token", ADMIN_TOKEN),
        ("url", "세계.sqlite"),
        ("jwt.key", JWT_KEY),
        ("chain.pem", &identity.cert.pem()),
        ("key.pem", &identity.signing_key.serialize_pem()),
    ] {
        save(&sandbox, name, powershell(text));
    }
    let words = "dev --map open.map --monsters 0 --zone-nodes 1 --config a.toml";
    let cluster = Cluster::spawn(&sandbox, &mut sandbox.bare_command(words));
    assert!(sandbox.path("세계.sqlite").exists());

    let admin = cluster.addresses("admin")[0];
    let words = format!("status --json --token-file token --admin {admin}");
    let status = printed(&mut sandbox.bare_command(&words));
    assert!(serde_json::from_str::<Value>(&status).unwrap()["nodes"].is_array());

    let claims =
        json!({ "sub": "1", "iss": "a", "aud": "b", "exp": get_current_timestamp() + 600 });
    let key = EncodingKey::from_secret(JWT_KEY.as_bytes()).unwrap();
    let token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
    let tls = Tls::with_authorities(&fs::read(sandbox.path("chain.pem")).unwrap()).unwrap();
    play(async {
        Client::connect_tls(cluster.game(), &tls).await?.log_in_with_jwt(&token).await.map(drop)
    });
}

#[test]
fn a_world_that_powershell_wrote_passes_its_tests() {
    fn save_again(path: &Path) {
        if path.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| save_again(&entry.unwrap().path()));
        } else if let Ok(text) = fs::read_to_string(path) {
            fs::write(path, powershell(&text)).unwrap();
        }
    }
    let sandbox = Sandbox::new();
    assert!(sandbox.command("new world").output().unwrap().status.success());
    save_again(&sandbox.path("world"));
    assert!(sandbox.json("test world")["passed"].as_u64() > Some(0));
}

#[test]
fn what_is_not_text_is_refused_by_its_file_and_line() {
    let (sandbox, advice) = (Sandbox::new(), "this is not UTF-8 text; save the file as UTF-8");
    save(&sandbox, "a.toml", b"[database]\ndata = 'caf\xe9'");
    check(&mut sandbox.command("config --config a.toml"), 2, &format!("a.toml: line 2: {advice}"));

    // With no mark, nothing says that it is UTF-16.
    save(&sandbox, "url", &powershell("game.sqlite")[2..]);
    let mut audit = sandbox.command("audit");
    let expected = format!("database.url_file: url: line 1: {advice}");
    check(audit.env("TESSERA_DATABASE__URL_FILE", "url"), 2, &expected);

    let map = b"<map orientation='orthogonal' width='1' height='1' tilewidth='1' tileheight='1'>
        <objectgroup><object id='1' name='Ren\xe9e' class='npc'/></objectgroup></map>";
    save(&sandbox, "a.tmx", map);
    check(&mut sandbox.command("map info a.tmx"), 1, &format!("a.tmx:2: {advice}"));
}

#[test]
fn a_comment_in_a_mesh_may_be_in_any_encoding() {
    let sandbox = Sandbox::new();
    save(
        &sandbox,
        "a.obj",
        b"# \xa9 Max\no Stra\xdfe\nv 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\n",
    );
    assert_eq!(sandbox.json("map info a.obj --agent-radius 0")["walkable"], 64);
}
