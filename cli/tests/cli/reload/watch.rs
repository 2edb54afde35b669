//! `tessera dev --watch`.

use std::fs;

use tessera_client::Cell;

use super::{check_no_error, map, sandbox, save, script, start};
use crate::{
    harness::{Cluster, Sandbox, eventually},
    player::Player,
    refusals,
};

#[test]
fn each_save_is_reloaded_however_it_is_written() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--watch --data world/saves");
    let mut ada = Player::join(cluster.game(), "Ada");

    save(&sandbox, "scripts/main.luau", &script("in place"));
    assert_eq!(cluster.next_line(), "running edition 2");
    assert_eq!(ada.ask(), "in place");

    for litter in ["scripts/.main.luau.swp", "scripts/main.luau~", "scripts/#main.luau#", "4913"] {
        save(&sandbox, litter, "not Luau");
    }
    std::os::unix::fs::symlink("ada@host.1", sandbox.path("world/scripts/.#main.luau")).unwrap();
    save(
        &sandbox,
        "scripts/main.luau.tmp",
        &format!("\u{feff}{}", script("renamed").replace('\n', "\r\n")),
    );
    let path = |name| sandbox.path("world/scripts").join(name);
    fs::rename(path("main.luau.tmp"), path("main.luau")).unwrap();
    assert_eq!(cluster.next_line(), "running edition 3");
    assert_eq!(ada.ask(), "renamed");

    save(&sandbox, "maps/field.map", &map(128, |cell| cell.x < 2 || cell.x == 3));
    assert_eq!(cluster.next_line(), "running edition 4");
    ada.until(|client, _| {
        (!client.content()?.map("field")?.is_walkable(Cell::new(3, 0))).then_some(())
    });
    check_no_error(&cluster);
}

#[test]
fn a_wrong_name_in_a_hook_is_only_a_warning_at_the_start_and_on_a_save() {
    let sandbox = sandbox();
    save(&sandbox, "scripts/odd.luau", "local function unused() first() end");
    let cluster = start(&sandbox, "--watch --zone-nodes 1");
    save(&sandbox, "scripts/odd.luau", "local function unused() second() end");
    assert_eq!(cluster.next_line(), "running edition 2");
    for name in ["first", "second"] {
        let warning =
            format!("warning: world/scripts/odd.luau:1: there is no variable or function `{name}`");
        eventually(&warning, || cluster.log().contains(&warning).then_some(()));
    }
}

#[test]
fn a_bad_save_is_reported_and_the_next_good_one_is_reloaded() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--watch --zone-nodes 1");
    let mut ada = Player::join(cluster.game(), "Ada");
    let await_refusals = |count| {
        let is_it = |log: &String| log.matches("the old one runs on").count() == count;
        eventually("it is refused", || Some(cluster.log()).filter(is_it))
    };

    fs::create_dir(sandbox.path("world/scripts/more")).unwrap();
    save(&sandbox, "scripts/more/new.luau", "\n\nlocal = 1");
    save(&sandbox, "scripts/new.luau", "require('./more/new')");
    let log = await_refusals(1);
    assert!(log.contains("error: world/scripts/more/new.luau:3: "), "{log}");
    assert_eq!(ada.ask(), "one");

    fs::rename(sandbox.path("world"), sandbox.path("away")).unwrap();
    assert!(await_refusals(2).contains("error: world: "));
    fs::write(sandbox.path("away/scripts/more/new.luau"), "return {}").unwrap();
    fs::write(sandbox.path("away/scripts/main.luau"), script("two")).unwrap();
    fs::rename(sandbox.path("away"), sandbox.path("world")).unwrap();
    assert_eq!(cluster.next_line(), "running edition 2");
    assert_eq!(ada.ask(), "two");
}

#[test]
fn a_single_map_is_watched_and_the_flags_still_hold() {
    let sandbox = Sandbox::new().with("a.map", &map(16, |_| false));
    let words = "dev --watch --map a.map --monsters 3 --bodies solid --zone-nodes 1";
    let cluster = Cluster::start(&sandbox, words);
    fs::write(sandbox.path("a.map"), map(24, |_| false)).unwrap();
    assert_eq!(cluster.next_line(), "running edition 2");
    let content = Player::enter(cluster.game(), "Ada").act(async |it| it.fetch_content().await);
    assert_eq!((content.map("map").unwrap().width(), content.manifest().solid_bodies), (24, true));
    cluster.nodes_when("it has its monsters", |all| all.iter().any(|node| node.monsters == 3));
}

#[test]
fn the_built_in_demo_cannot_be_watched() {
    let sandbox = Sandbox::new();
    refusals::check(
        &mut sandbox.command("dev --port 0 --watch"),
        2,
        "--watch needs --world or --map",
    );
}
