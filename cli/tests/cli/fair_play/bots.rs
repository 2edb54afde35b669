//! `tessera bots` fails a run that a player would call broken, and says why.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Output, Stdio},
};

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::{Cluster, Sandbox, signal};

const DEV: &str = "dev --map open.map --monsters 0 --zone-nodes 1";

#[test]
fn a_disconnect_fails_the_run_even_if_every_bot_gets_back_in() {
    let sandbox = Sandbox::new().with_open_map(64, 16);
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --gateways 2"));
    let gateway = cluster.nodes().into_iter().find(|it| it.address == cluster.game()).unwrap();
    let gateways = cluster.addresses("game").join(" --gateway ");
    let mut bots =
        sandbox.command(&format!("bots --json --count 4 --seconds 3 --gateway {gateways}"));
    let mut bots = bots.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(bots.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "all 4 bots entered");
    signal(gateway.pid, Signal::TERM);

    let (lines, output) = (Vec::from_iter(lines), bots.wait_with_output().unwrap());
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(["disconnects", "resumes", "lost"].map(|key| &report[key]), [2, 2, 0]);
    assert_eq!((output.status.code(), lines.len()), (Some(1), 1), "{lines:?}");
    let reason = "the run failed: disconnects that no bot caused: 2 (the gateway ended";
    assert!(lines[0].starts_with(reason), "{lines:?}");
}

#[test]
fn refusals_that_honest_play_does_not_have_fail_the_run_unless_they_are_allowed() {
    // Each player begins with a dash that takes minutes, and cannot walk until it is over.
    let script = "require('@tessera').on_enter(function(player)
        player:cast('crawl', player:near(32, 'post')[1])
    end)";
    let sandbox = Sandbox::new().with_open_map(32, 16);
    ["world/maps", "world/scripts"]
        .iter()
        .for_each(|it| fs::create_dir_all(sandbox.path(it)).unwrap());
    fs::rename(sandbox.path("open.map"), sandbox.path("world/maps/field.map")).unwrap();
    let world =
        "start.area = { x = 0, y = 4, width = 4, height = 8 }\nspaces.field.view_range = 32";
    let sandbox = sandbox
        .with("world/world.toml", world)
        .with("world/classes.toml", "walker = { skills = ['crawl'] }")
        .with("world/skills.toml", "crawl = { shape = 'dash', range = 30, speed = 0.1 }")
        .with("world/npcs.toml", "post = { at = { x = 24, y = 8 } }")
        .with("world/scripts/main.luau", script);
    let cluster = Cluster::start(&sandbox, "dev --world world --zone-nodes 1");
    let bots = format!("bots --gateway {} --count 10 --seconds 3", cluster.game());

    let Output { status, stderr, .. } = sandbox.command(&bots).output().unwrap();
    let said = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(1), "{said}");
    assert!(said.contains("commands were refused, and the limit is 2% (TooEarly: "), "{said}");

    let report = sandbox.json(&format!("{bots} --seed 2 --refused-max 100"));
    assert!(report["failures"]["TooEarly"].as_u64() >= Some(10), "{report}");
}
