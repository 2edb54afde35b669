//! The support tools for what scripts store, and operator calls.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};
use tessera_client::{
    Operation,
    proto::{ScriptValue, use_skill::Aim},
};

use super::run;
use crate::{
    edge::http::ask_with_body,
    harness::{Cluster, Sandbox, eventually, signal},
    player::Player,
};

const DEV: &str = "dev --world w --config a.toml";
const WORLD: [(&str, &str); 7] = [
    (
        "world.toml",
        "start = { class = 'hero', space = 'yard', area = 'gate' }\n\
                    spaces.yard = { map = 'yard.map', areas.gate = { x = 0, y = 0 } }",
    ),
    ("yard.map", "type octile\nheight 2\nwidth 2\nmap\n..\n..\n"),
    ("classes.toml", "hero = { skills = ['hit'] }"),
    ("skills.toml", "hit = { damage = 100, range = 4 }"),
    ("items.toml", "sword = { slot = 'hand' }"),
    ("monsters.toml", "dummy = { health = 1, wander_range = 0 }"),
    (
        "spawners.toml",
        "dummies = { monster = 'dummy', area = { x = 1, y = 1 }, respawn_seconds = 3600 }",
    ),
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new().with("a.toml", "zone_node.linger_ms = 100");
    fs::create_dir_all(sandbox.path("w/scripts")).unwrap();
    let files = WORLD.into_iter().chain([("scripts/main.luau", include_str!("world.luau"))]);
    files.fold(sandbox, |sandbox, (name, text)| sandbox.with(&format!("w/{name}"), text))
}

/// Runs a tool with words that have no spaces, and gives its status and all that it printed.
fn tool(sandbox: &Sandbox, cluster: &Cluster, words: &str) -> (i32, String) {
    run(sandbox, cluster.addresses("admin")[0], &Vec::from_iter(words.split(' ')))
}

#[track_caller]
fn check_printed((status, text): (i32, String), expected_status: i32, part: &str) {
    assert!(status == expected_status && text.contains(part), "{status}: {text}");
}

#[track_caller]
fn ask<const N: usize>(player: &mut Player, name: &str, fields: [(&str, ScriptValue); N]) {
    player.act(async |client| client.request(name, fields).await);
}

fn leave(cluster: &Cluster, player: Player, name: &str) {
    drop(player);
    eventually("the character has left", || {
        cluster.operate(&format!("player show {name}"))["characters"][0]["node"].as_null()
    });
}

/// Kills the dummy, and gives the stack of the sword that it drops.
fn loot_sword(player: &mut Player) -> u64 {
    let see = |player: &mut Player, archetype: &str| {
        player.until(|client, _| {
            Some(client.view().entities().find(|it| it.archetype.ends_with(archetype))?.id)
        })
    };
    let dummy = see(player, "dummy");
    player.act(async |client| client.use_skill("hit", Some(Aim::Entity(dummy))).await);
    let lying = see(player, "item:sword");
    player.act(async |client| client.pick_up(Operation::random(), lying).await);
    player.until(|client, _| Some(client.inventory()?.stacks.first()?.id))
}

#[test]
fn a_sword_that_is_looted_refined_banked_mailed_and_auctioned_has_one_history() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    let tool = |words: &str| tool(&sandbox, &cluster, words);
    let check_audit = |in_containers: u64| {
        let audit = sandbox.json("audit");
        let counts = ["items", "container_items", "discrepancies"].map(|key| audit[key].clone());
        assert_eq!(json!(counts), json!([1, in_containers, 0]));
    };
    let [mut ada, mut bo] = ["Ada", "Bo"].map(|it| Player::enter(cluster.game(), it));
    let sword = loot_sword(&mut ada);
    let shown = format!(r#"stack {sword}: 1 sword data={{"plus":1}} bonus={{"attack":7}}"#);

    ask(&mut ada, "refine", []);
    check_printed(tool("player show Ada"), 0, &shown);
    check_audit(0);
    ask(&mut ada, "deposit", []);
    check_printed(tool("player show Ada"), 0, r#"container "bank/1"  size 8  gold 0"#);
    check_printed(tool("player containers Ada"), 0, &shown);
    check_audit(1);
    ask(&mut ada, "mail", [("to", "Bo".into())]);
    check_printed(tool("container show letter/1"), 0, "of character:2");
    ask(&mut bo, "sell", []);
    check_printed(tool("container show lot/1"), 0, &shown);
    check_audit(1);
    ask(&mut ada, "buy", []);
    check_audit(0);

    let history = cluster.operate(&format!("item {sword}"));
    let steps = history["entries"].as_array().unwrap().iter().rev().map(|it| {
        let to = [&it["to"]["container"], &it["to"]["name"]].into_iter().find(|it| !it.is_null());
        json!([it["kind"], it["reason"], to, it["attributes"]["data"]["plus"]])
    });
    let expected = json!([
        ["loot", null, null, 0],
        ["collect", null, "Ada", null],
        ["update", "refine", "Ada", 1],
        ["exchange", "deposit", "bank/1", null],
        ["exchange", "mail", "letter/1", null],
        ["exchange", "auction", "lot/1", null],
        ["exchange", "buy", "Ada", null]
    ]);
    assert_eq!(Value::from_iter(steps), expected);
    let mailed = format!(r#""mail"  1 sword  container "bank/1" (stack {sword}) -> container "le"#);
    check_printed(tool(&format!("item {sword}")), 0, &mailed);
    // The ledger outlasts the container.
    check_printed(tool("container ledger letter/1"), 0, &mailed);
    check_printed(tool("container show letter/1"), 1, "no container has that name");
    check_printed(tool("actions Bo"), 0, r#"Grace: read_container character:2 name="letter/1""#);
}

#[test]
fn a_call_is_done_once_and_a_refused_one_may_be_tried_again() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    // A busy machine may leave a call pending, and the manual says to repeat it.
    let call = |words: &str| {
        eventually("the call is answered", || {
            Some(tool(&sandbox, &cluster, words)).filter(|it| !it.1.contains("may or may not"))
        })
    };
    let order = r#"call gems {"player":"Ada","count":5} --key order-7"#;
    check_printed(call(order), 1, "nobody has that name  [2J (409");
    let _ada = Player::enter(cluster.game(), "Ada");
    for repeat in [order, order, r#"call gems {"count":5,"player":"Ada"} --key order-7"#] {
        assert_eq!(call(repeat), (0, "{\"character\":\"1\",\"count\":5}\n".into()));
    }
    check_printed(call(&order.replace('5', "6")), 1, "another action has that key");
    check_printed(call("call gem --key a"), 1, "gem");
    check_printed(call(r#"call gems {"player":"Ada"} --key b"#), 1, "count");
    check_printed(call("call gems [1]"), 2, "not a JSON object");

    assert_eq!(cluster.operate("record get gems 1 --by Grace")["record"]["value"]["count"], 5);
    let actions = cluster.operate("actions");
    let calls = actions["actions"].as_array().unwrap().iter();
    let done = calls.filter(|it| it["action"] == "call" && it["refusal"].is_null());
    assert_eq!(Vec::from_iter(done.map(|it| &it["result"]["count"])), [5]);
}

#[test]
fn a_call_that_no_node_answers_is_pending_and_is_done_later() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --zone-nodes 1"));
    let tool = |words: &str| tool(&sandbox, &cluster, words);
    let _ada = Player::enter(cluster.game(), "Ada");
    let node = cluster.nodes().into_iter().find(|it| it.role == "zone-node").unwrap().pid;
    let order = r#"call gems {"player":"Ada","count":5} --key order-7"#;

    signal(node, Signal::STOP);
    let [unanswered, actions] = [order, "actions"].map(tool);
    signal(node, Signal::CONT);
    check_printed(unanswered, 1, "repeat it with --key order-7");
    check_printed(actions, 0, "PENDING");
    eventually("the call is answered", || (tool(order).0 == 0).then_some(()));
    assert_eq!(cluster.operate("record get gems 1 --by Grace")["record"]["value"]["count"], 5);
}

#[test]
fn variables_and_records_are_edited_on_the_record() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    let tool = |words: &str| tool(&sandbox, &cluster, words);
    let until_title = |ada: &mut Player, title: Option<&str>| {
        ada.until(|client, _| {
            let me = client.view().entity(client.view().you()?)?;
            (me.scripted("title").and_then(ScriptValue::as_text) == title).then_some(())
        })
    };
    let mut ada = Player::enter(cluster.game(), "Ada");
    check_printed(tool(r#"player set Ada title "Knight""#), 0, r#"new_value="Knight""#);
    until_title(&mut ada, Some("Knight"));
    leave(&cluster, ada, "Ada");
    let edit = r#"old_value="Knight" new_value="Queen""#;
    check_printed(tool(r#"player set Ada title "Queen""#), 0, edit);
    assert_eq!(tool("player variables Ada"), (0, "title=\"Queen\"\n".into()));
    let mut ada = Player::enter(cluster.game(), "Ada");
    until_title(&mut ada, Some("Queen"));
    check_printed(tool("player unset Ada title"), 0, r#"old_value="Queen""#);
    until_title(&mut ada, None);
    check_printed(tool("player set Ada title Queen"), 2, "a text has double quotes");

    for key in ["a", "b/1", "b/2", "b/3\n\u{1b}[2J", "c"] {
        check_printed(
            tool(&format!("record put notes {key} -1 --if-version 0")),
            0,
            "new_value=-1",
        );
    }
    let (status, listed) = tool("record list notes --prefix b/ --after b/1");
    assert!(status == 0 && listed.lines().count() == 2 && !listed.contains('\u{1b}'), "{listed}");
    let version = &cluster.operate("record get notes a --by Grace")["record"]["version"];
    let put = format!("record put notes a [2] --if-version {version}");
    check_printed(tool(&put), 0, "old_value=-1 new_value=[2]");
    check_printed(tool(&put), 1, "the record has version");
    check_printed(tool("record remove notes a"), 0, "old_value=[2]");
    check_printed(tool("record get notes a"), 1, "no such record");
    check_printed(tool("record put variables festival true"), 0, "new_value=true");
    check_printed(tool("record put variables festival true --owner Ada"), 1, "malformed");
    check_printed(tool("record list variables"), 0, r#""festival""#);
    check_printed(tool("actions"), 0, r#"Grace: read_table after="b/1" prefix="b/" table="notes""#);
}

#[test]
fn a_value_that_scripts_could_not_store_is_told_why() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    let put =
        |value| json!({ "action": "put_record", "table": "t", "record": "k", "value": value });
    let call = |fields| json!({ "action": "call", "name": "gems", "fields": fields });
    for (mut request, why) in [
        (put(json!("x".repeat(9000))), r#""k" of "t" takes 9003 bytes, and the limit is 8192"#),
        (put(json!([1, null])), "has a null"),
        (call(json!({ "a": "x".repeat(5000) })), "and the limit is 4096"),
        (call(json!({ "a": [[[[[[[[[1]]]]]]]]] })), "nests over 8 levels"),
        (call(json!({ "order": 9_007_199_254_740_993_u64 })), "scripts would round"),
        (json!({ "action": "read_container", "name": "" }), "`name` cannot be empty"),
    ] {
        request["by"] = "Grace".into();
        let (admin, body) = (cluster.addresses("admin")[0], request.to_string());
        let answer = ask_with_body(admin, "POST /v1/actions", body.len(), body.as_bytes());
        assert!(answer.status == 400 && answer.body.contains(why), "{why}: {answer:?}");
    }
}

#[test]
fn all_that_a_player_owns_is_exported_and_then_erased() {
    let sandbox = sandbox();
    let mut cluster = Cluster::start(&sandbox, DEV);
    let operate = |words: &str| cluster.operate(&format!("{words} --by Grace"));
    let mut ada = Player::enter(cluster.game(), "Ada");
    loot_sword(&mut ada);
    ask(&mut ada, "deposit", []);
    for first in [100.0, 130.0, 160.0, 190.0] {
        ask(&mut ada, "hoard", [("first", first.into())]);
    }
    leave(&cluster, ada, "Ada");
    eventually("the call is answered", || {
        let order = r#"call gems {"player":"Ada","count":5} --key order"#;
        (tool(&sandbox, &cluster, order).0 == 0).then_some(())
    });
    operate(r#"record put notes note/100 "my-diary""#);
    operate(r#"player set Ada title "my-diary""#);
    operate("record put notes rules 1");

    let export = operate("player export Ada");
    let character = &export["characters"][0];
    let counts = ["containers", "records"].map(|key| character[key].as_array().unwrap().len());
    assert_eq!(counts, [121, 121]);
    assert_eq!(character["containers"][0]["items"][0]["attributes"]["data"], json!({ "plus": 0 }));
    let entries = character["containers"][0]["ledger"].as_array().unwrap();
    assert!(entries.iter().any(|it| it["to"]["container"] == "bank/1"), "{entries:?}");
    assert_eq!(character["messages"], json!([{ "name": "gems", "data": { "count": 5 } }]));

    operate("player delete Ada --yes");
    let left = operate("record list notes");
    assert_eq!(
        Vec::from_iter(left["records"].as_array().unwrap().iter().map(|it| &it["key"])),
        ["rules"]
    );
    check_printed(tool(&sandbox, &cluster, "container show bank/1"), 1, "no container");
    assert!(cluster.end(Signal::TERM).success());
    let stored = fs::read(sandbox.path("tessera-data/tessera.sqlite")).unwrap();
    for text in ["Ada was here", "my-diary"] {
        assert!(!stored.windows(text.len()).any(|bytes| bytes == text.as_bytes()), "{text}");
    }
    let audit = sandbox.json("audit");
    assert_eq!(json!([audit["items"], audit["discrepancies"]]), json!([0, 0]));
}
