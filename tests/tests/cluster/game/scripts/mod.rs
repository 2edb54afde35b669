//! The world's own Luau.

mod before;
mod buffs;
mod channels;
mod containers;
mod crashes;
mod data;
mod factions;
mod faults;
mod hiding;
mod hooks;
mod items;
mod lint;
mod loading;
mod messages;
mod pets;
mod records;
mod schedules;
mod skills;
mod spawns;
mod state;
mod stats;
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

/// The arena, with more skills for its class. `skills` has one on each line.
fn with_skills(world: TestWorld, skills: &str) -> TestWorld {
    let keys =
        skills.lines().filter_map(|line| Some(format!("'{}', ", line.split_once('=')?.0.trim())));
    let list = format!("skills = [{}", String::from_iter(keys));
    world.add("skills.toml", skills).replace("classes.toml", "skills = [", &list)
}

/// The ids of all entities of that kind, wherever they are.
fn all(cluster: &Cluster, kind: &str) -> Vec<u64> {
    let is_one =
        |it: &&tessera_rules::boundary::Body| cluster.setup.world[it.archetype].key == kind;
    cluster.bodies().into_values().filter(is_one).map(|body| body.id).collect()
}

/// Has the player perform the action, and lets it take effect everywhere.
#[track_caller]
fn act(cluster: &mut Cluster, who: Who, action: Action) {
    assert_eq!(cluster.perform(who, action), Code::Ok, "{:?}", script_errors(cluster));
    cluster.run_ms(300);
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
