//! The world's own Luau.

mod channels;
mod containers;
mod crashes;
mod data;
mod faults;
mod hooks;
mod items;
mod lint;
mod loading;
mod messages;
mod records;
mod schedules;
mod state;
mod transactions;

use tessera_proto::client::{Interact, ResultCode as Code, UseItem};

use super::*;

/// A property of the scripts', as the player sees it.
fn scripted(cluster: &Cluster, who: Who, entity: u64, name: &str) -> Option<ScriptValue> {
    cluster[who].mirror.entity(entity).expect("it is in view").scripted(name).cloned()
}

fn own_scripted(cluster: &Cluster, who: Who, name: &str) -> Option<ScriptValue> {
    scripted(cluster, who, cluster.entity_of(who), name)
}

fn ask(cluster: &mut Cluster, who: Who, name: &str) -> Code {
    cluster.perform(who, request(name, []))
}

/// A script that has `head`, and a request for each body. A body sees `player`, and the text `a`.
fn with_requests(world: TestWorld, head: &str, bodies: &[(&str, &str)]) -> TestWorld {
    let requests = bodies.iter().map(|(name, body)| {
        format!(
            "game.on_request('{name}', {{ fields = {{ a = {{ kind = 'text', optional = true }} }}, per_second = 100 }},
                function(player, fields) local a = fields.a {body} end)\n"
        )
    });
    world.script(&format!("{head}\n{}", String::from_iter(requests)))
}

fn ask_with(cluster: &mut Cluster, who: Who, name: &str, a: impl ToString) -> Code {
    cluster.perform(who, request(name, [("a", a.to_string().as_str().into())]))
}

/// The notice with which the script answers a request.
fn told(cluster: &mut Cluster, who: Who, name: &str, a: impl ToString) -> String {
    assert_eq!(ask_with(cluster, who, name, a), Code::Ok, "{:?}", script_errors(cluster));
    notices(cluster, who).pop().expect("the script tells")
}

/// The request fails, and the log says this.
#[track_caller]
fn assert_fails(cluster: &mut Cluster, who: Who, name: &str, text: &str) {
    assert_eq!(ask(cluster, who, name), Code::ScriptFailed, "{name}");
    cluster.run_ms(100);
    let errors = script_errors(cluster);
    assert!(errors.last().is_some_and(|it| it.contains(text)), "{name}: {errors:?}");
}

/// Kills a node, and starts another in its place.
fn replace_node(cluster: &mut Cluster, node: u64) {
    cluster.kill_node(node);
    cluster.start_node(cluster.setup.holdings[node as usize - 1].clone());
    cluster.run_ms(3000);
}

/// Adds the demo's own `scripts/lib`.
fn with_library(world: TestWorld) -> TestWorld {
    let demo = tessera_worlds::demo();
    let files = demo.files().iter().filter(|(path, _)| path.starts_with("scripts/lib/"));
    files.fold(world, |world, (path, text)| world.set(path, str::from_utf8(text).unwrap()))
}
