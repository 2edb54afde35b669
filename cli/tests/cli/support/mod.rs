//! The support tools, on real processes.

mod scripts;

use std::{fs, path::Path};

use rustix::process::Signal;
use serde_json::{Value, json};
use tessera_client::{Cell, Error, Event, Operation, proto::DisconnectReason};

use crate::{
    edge::http::{ask, ask_with_body},
    harness::{Cluster, Sandbox, eventually},
    player::Player,
};

const DEV: &str = "dev --map open.map --monsters 0 --gateways 2";

/// The exit status, and all that it printed.
fn run(sandbox: &Sandbox, admin: &str, words: &[&str]) -> (i32, String) {
    let mut command = sandbox.command("");
    let output = command.args(words).args(["--admin", admin]).env("TESSERA_OPERATOR", "Grace");
    let output = output.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn a_lost_sword_is_traced_taken_back_and_on_record() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let cluster = Cluster::start(&sandbox, DEV);
    let admin = cluster.addresses("admin")[0];
    let json = |words: &str| sandbox.json(&format!("{words} --admin {admin}"));
    let [mut sky, mut bo] =
        ["하늘", "Bo"].map(|it| Player::enter(cluster.addresses("game")[1], it));

    for _ in 0..2 {
        let record = json("player grant 하늘 kings_blade --by Grace --reason prize --key ticket-1");
        assert_eq!(
            (&record["id"], &record["terms"]),
            (&json!(1), &json!({ "count": 1, "item": "kings_blade" }))
        );
    }
    let misdirected = ["player", "grant", "Nobody", "kings_blade", "--key", "ticket-1"];
    assert!(run(&sandbox, admin, &misdirected).1.contains("another action has that key"));
    for (player, name, x) in [(&mut sky, "하늘", 5), (&mut bo, "bo", 6)] {
        json(&format!("player teleport {name} --at {x},5 --by Grace"));
        player
            .until(|client, _| client.position().filter(|it| (it.cell().x, it.cell().y) == (x, 5)));
    }
    let stack = sky.until(|client, _| Some(client.inventory()?.stacks.first()?.id));
    sky.act(async |client| client.drop_item(Operation::random(), stack, 1).await);
    let lying = bo.until(|client, _| {
        Some(client.view().entities().find(|it| it.archetype == "item:kings_blade")?.id)
    });
    bo.act(async |client| client.pick_up(Operation::random(), lying).await);
    json(&format!("player take Bo kings_blade --stack {stack} --by Hopper"));
    bo.until(|client, _| client.inventory()?.stacks.is_empty().then_some(()));

    let history = json(&format!("item {stack}"));
    let steps = history["entries"].as_array().unwrap().iter();
    let steps =
        Value::from_iter(steps.map(|it| json!([it["kind"], it["from"]["name"], it["to"]["name"]])));
    let expected = json!([
        ["support", "Bo", null],
        ["collect", null, "Bo"],
        ["discard", "하늘", null],
        ["support", null, "하늘"]
    ]);
    assert_eq!(steps, expected);
    let (_, actions) = run(&sandbox, admin, &["actions", "--limit", "1"]);
    assert!(
        actions.contains("action 4  Hopper: take character:2 count=1 item=\"kings_blade\""),
        "{actions}"
    );
    assert_eq!(json("player find 하")["players"][0]["name"], "하늘");

    let export = json("player export 하늘 --by Grace");
    assert_eq!(export["identities"], json!(["guest:하늘"]));
    assert_eq!(export["characters"][0]["ledger"].as_array().unwrap().len(), 2);
    assert_eq!(export["actions"][0]["action"], "export");
    assert_eq!(sandbox.json("audit")["discrepancies"], 0);
}

#[test]
fn a_grant_that_was_refused_for_a_full_bag_delivers_once_when_it_is_tried_again() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let cluster = Cluster::start(&sandbox, DEV);
    let admins = cluster.addresses("admin");
    let _ada = Player::enter(cluster.game(), "Ada");
    let post = |gateway: usize, action: &str, item: &str, count: u32, key: &str| {
        let body = json!({
            "by": "shop", "player": "Ada", "action": action, "item": item, "count": count, "key": key
        });
        let body = body.to_string();
        ask_with_body(admins[gateway], "POST /v1/actions", body.len(), body.as_bytes())
    };
    let is_granted = |it: &u32| post(0, "grant", "kings_blade", 1, &format!("f{it}")).status == 200;
    let slots = (0..1000).take_while(is_granted).count();

    let order = |gateway| post(gateway, "grant", "kings_blade", 2, "order-7");
    for answer in [order(0), order(1)] {
        assert!(answer.status == 409 && answer.body.contains("no room"), "{answer:?}");
    }
    assert_eq!(post(0, "take", "kings_blade", 5, "room").status, 200);
    let other = post(0, "grant", "kings_blade", 1, "order-7");
    assert!(other.status == 409 && other.body.contains("another action has that key"), "{other:?}");
    let [first, second] = [order(1), order(0)];
    assert_eq!((first.status, &first.body), (200, &second.body));

    let json = |words: &str| sandbox.json(&format!("{words} --admin {}", admins[0]));
    let ledger = json("player ledger Ada --limit 0");
    let entries = ledger["entries"].as_array().unwrap().iter();
    let is_granted = |it: &&Value| it["kind"] == "support" && it["to"]["name"] == "Ada";
    assert_eq!(entries.filter(is_granted).count(), slots + 2);
    let actions = json("actions Ada --limit 4");
    let refused = actions["actions"].as_array().unwrap().iter().map(|it| !it["refusal"].is_null());
    assert_eq!(Vec::from_iter(refused), [false, false, true, true]);
}

#[test]
fn an_export_names_neither_the_staff_nor_other_players() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let cluster = Cluster::start(&sandbox, "dev --map open.map --monsters 0 --zone-nodes 1");
    let json = |words: &str| {
        sandbox
            .json(&format!("player {words} --by Grace --admin {}", cluster.addresses("admin")[0]))
    };
    let mut players = ["Ada", "Partner"].map(|it| Player::enter(cluster.game(), it));
    json("grant Ada gold 5 --reason suspicious");
    for (player, (name, x)) in players.iter_mut().zip([("Ada", 5), ("Partner", 6)]) {
        json(&format!("teleport {name} --at {x},5"));
        player.until(|client, _| client.position().filter(|it| it.cell() == Cell::new(x, 5)));
    }
    for (player, (name, gold)) in players.iter_mut().zip([("Partner", 5), ("Ada", 0)]) {
        let partner = player.until(|client, _| {
            Some(client.view().entities().find(|it| it.name() == Some(name))?.id)
        });
        player.act(async |it| it.offer_trade(Operation::random(), partner, Vec::new(), gold).await);
    }
    for player in &mut players {
        let offer = player.until(|client, _| Some(client.inventory()?.offers_received.first()?.id));
        player.act(async |it| it.accept_trade(Operation::random(), offer).await);
    }

    let export = json("export Ada");
    for text in ["Grace", "suspicious", "Partner"] {
        assert!(!export.to_string().contains(text), "{text}: {export}");
    }
    let trade = &export["characters"][0]["ledger"][0];
    assert_eq!(json!([trade["from"]["name"], trade["to"]["character"]]), json!(["Ada", 2]));
}

#[test]
fn every_command_of_the_manual_works() {
    let sandbox = Sandbox::new().with("a.toml", "zone_node.linger_ms = 100");
    let mut cluster = Cluster::start(&sandbox, "dev --gateways 2 --config a.toml");
    let admin = cluster.addresses("admin")[0];
    let [mut ada, troll] =
        ["Ada", "Troll"].map(|it| Player::enter(cluster.addresses("game")[1], it));
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/support.md");
    let page = fs::read_to_string(page).unwrap();
    let commands = Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("tessera ")));
    assert!(commands.len() > 15);
    for command in commands {
        let command = command.split(' ').take_while(|word| !["#", ">"].contains(word));
        let command = Vec::from_iter(command).join(" ");
        let pieces = command.split('"').enumerate();
        let words =
            pieces.flat_map(
                |(i, it)| if i % 2 == 1 { vec![it] } else { it.split_whitespace().collect() },
            );
        let words = Vec::from_iter(words);
        eventually(&command, || match run(&sandbox, admin, &words) {
            (0, _) => Some(()),
            (1, why) if why.contains("wait for the body to go") => None,
            failure => panic!("`tessera {command}` gave {failure:?}"),
        });
        if words[0] == "announce" {
            let line = ada
                .until(|_, event| if let Event::Chat(line) = event? { Some(line) } else { None });
            assert_eq!(line.text, words[1]);
        }
    }
    let Error::Disconnected { reason, retry: false, .. } = troll.disconnection() else { panic!() };
    assert!(matches!(reason, DisconnectReason::Kicked | DisconnectReason::Banned));
    assert_eq!(run(&sandbox, admin, &["player", "show", "Troll"]).0, 1);
    assert!(run(&sandbox, admin, &["actions"]).1.contains(r#"allow=["account:1"]"#));
    assert!(cluster.end(Signal::TERM).success());
    let stored = fs::read(sandbox.path("tessera-data/tessera.sqlite")).unwrap();
    assert!(!stored.windows(5).any(|bytes| bytes.eq_ignore_ascii_case(b"troll")));
    assert_eq!(sandbox.json("audit")["discrepancies"], 0);
}

#[test]
fn a_wrong_request_is_told_why_and_changes_nothing() {
    let sandbox = Sandbox::new().with_open_map(32, 32);
    let cluster = Cluster::start(&sandbox, DEV);
    let admin = cluster.addresses("admin")[0];
    let _ada = Player::enter(cluster.game(), "Ada");
    for (terms, status, why) in [
        (r#""action": "ban", "player": "Ada", "second": 5"#, 400, "unknown field `second`"),
        (r#""action": "end_maintenance", "kick": true"#, 400, "unknown field `kick`"),
        (r#""action": "ban", "player": "Ada", "seconds": 0"#, 400, "from a second"),
        (r#""action": "smite", "player": "Ada""#, 400, "unknown variant `smite`"),
        (r#""action": "kick", "player": "Nobody""#, 404, "no character has that name"),
        (r#""action": "kick", "player": "mail:a@b""#, 400, "jwt:SUBJECT"),
        (r#""action": "grant", "player": "Ada", "item": "moon""#, 400, "no item \"moon\""),
        (r#""action": "grant", "player": "Ada", "item": "gold", "count": -1"#, 400, "`count`"),
        (r#""action": "teleport", "player": "Ada", "at": [1e300, 0]"#, 400, "off the map"),
        (r#""action": "announce", "text": "a\u001b[2J""#, 400, "no control characters"),
        (r#""action": "start_maintenance", "allow": ["Nobody"]"#, 404, "no character"),
    ] {
        let body = format!(r#"{{ "by": "Grace", {terms} }}"#);
        let answer = ask_with_body(admin, "POST /v1/actions", body.len(), body.as_bytes());
        assert!(answer.status == status && answer.body.contains(why), "{terms}: {answer:?}");
    }
    for (path, status) in [("players", 400), ("actions?befor=3", 400), ("stacks/9/ledger", 404)] {
        assert_eq!(ask(admin, &format!("GET /v1/{path}"), &[]).status, status, "{path}");
    }
    assert_eq!(ask(admin, "GET /v1/actions", &[]).body, r#"{"actions":[],"more":false}"#);
    assert_eq!(run(&sandbox, admin, &["player", "delete", "Ada"]).0, 2);
    let mut nameless = sandbox.command(&format!("player kick Ada --admin {admin}"));
    let nameless = nameless.env_remove("USER").env_remove("USERNAME").output().unwrap();
    assert_eq!(nameless.status.code(), Some(2));
    let (status, why) = run(&sandbox, admin, &["player", "grant", "account:1", "gold"]);
    assert!(status == 1 && why.contains("not done") && why.contains("needs a character"), "{why}");
}
