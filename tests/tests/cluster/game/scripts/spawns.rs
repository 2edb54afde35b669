//! What scripts spawn in a zone, and props that are claimed.

use super::*;

fn world() -> TestWorld {
    let world = arena()
        .add("props.toml", "vein = { solid = true }\nmould = {}")
        .add("npcs.toml", "pedlar = {}");
    let head = "game.on_interact('vein', function(player, vein) player:transact({ claim = vein, give = { pelt = 1 } }) end)
        game.on_spawn('pedlar', function(me) me:say(me:get('word')) end)
        game.on_spawn('mould', function(me) me:spawn('mould') me:spawn('mould') end)
        game.on_think('mould', function(me) me:spawn('mould') end)";
    with_requests(
        world,
        head,
        &[
            ("spawn", "player:spawn(a, { at = { x = 66, y = 22 }, set = { word = 'hello' } })"),
            (
                "brief",
                "player:spawn('boar', { at = { x = 66, y = 22 }, seconds = 20, engage = player })",
            ),
            ("far", "game.spawn('dummy', { at = { x = 120, y = 60 }, seconds = 5 })"),
            ("clear", "for _, it in player:near(9) do it:remove() end"),
            (
                "loot",
                "player:spawn_loot({ { item = 'pelt', count = 2 }, { item = 'axe' } }, { at = { x = 65, y = 20 } })",
            ),
            (
                "sweep",
                "for _, it in player:loot_near(9) do if it.item == 'axe' then player:remove_loot(it.id) end end",
            ),
            ("typo", "player:spawn('walker')"),
        ],
    )
}

fn spawn(kind: &str) -> Action {
    request("spawn", [("a", kind.into())])
}

#[test]
fn a_script_spawns_and_removes_across_a_border_where_no_spawner_is() {
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 62, 20);
        ["pedlar", "vein", "dummy"].into_iter().for_each(|kind| act(cluster, ada, spawn(kind)));
        assert_eq!(cluster.view_of(ada).len(), 4);
        assert_eq!(cell(cluster, all(cluster, "pedlar")[0]), Cell::new(66, 22));
        assert_eq!(lines(cluster, ada, ChatChannel::Near), ["hello"]);
        act(cluster, ada, request("clear", []));
        assert_eq!(cluster.bodies().len(), 1);

        act(cluster, ada, request("far", []));
        assert_eq!(all(cluster, "dummy").len(), 1);
        cluster.run_ms(5000);
        assert_eq!(all(cluster, "dummy").len(), 0, "it ends even in its sleep");
        assert_fails(cluster, ada, "typo", "no monster, NPC or prop `walker`");
    });
}

#[test]
fn a_spawn_outlasts_a_reload_and_a_drain_but_not_its_time() {
    let mut cluster = split_at_64(world()).start();
    let ada = cluster.enter_at("Ada", 58, 20);
    act(&mut cluster, ada, spawn("vein"));
    act(&mut cluster, ada, request("brief", []));
    let (before, due_ms) =
        ([all(&cluster, "vein"), all(&cluster, "boar")], cluster.now_ms + 20_000);
    assert_eq!(cluster.bodies()[&before[1][0]].target(), Some(cluster.entity_of(ada)));
    cluster.reload(world().add("scripts/main.luau", "-- again").load());
    cluster.stop_node(2);
    cluster.run_ms(200);
    crate::move_border(&mut cluster, 128, &[1, 2]);
    cluster.run_until("it drained", |cluster| cluster.zones.len() == 1);
    cluster.run_ms(500);
    assert_eq!([seen(&cluster, ada, "vein"), seen(&cluster, ada, "boar")], before);
    cluster.run_ms(due_ms - cluster.now_ms + 500);
    assert_eq!((all(&cluster, "vein").len(), all(&cluster, "boar").len()), (1, 0));
}

#[test]
fn of_two_who_mine_one_vein_in_one_tick_one_gets_the_ore() {
    let mine = "mine = { prop = 'vein', respawn_seconds = 3, area = { x = 64, y = 20 } }";
    twice(
        || world().add("spawners.toml", mine),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            let full = cluster.enter_with("Cy", 63, 21, &[("sword", 3)]);
            let mining = Action::Interact(Interact { entity: all(cluster, "vein")[0] });
            assert_eq!(cluster.perform(full, mining.clone()), Code::InventoryFull);
            let sent = [ada, bo].map(|who| (who, cluster.command(who, mining.clone())));
            let mut codes = sent.map(|(who, number)| cluster.result(who, number).code());
            codes.sort();
            assert_eq!(codes, [Code::Ok, Code::Claimed]);
            assert_eq!(holdings(cluster, ada) + &holdings(cluster, bo), "1 pelt");
            cluster.run_ms(300);
            assert_eq!(seen(cluster, ada, "vein").len(), 0);
            cluster.run_ms(3000);
            act(cluster, ada, Action::Interact(Interact { entity: all(cluster, "vein")[0] }));
        },
    );
}

#[test]
fn spawned_loot_is_stored_and_can_be_removed() {
    let mut cluster = split_at_64(world()).start();
    let ada = cluster.enter_at("Ada", 62, 20);
    act(&mut cluster, ada, request("loot", []));
    replace_node(&mut cluster, 2);
    assert_eq!(cluster.view_of(ada).len(), 3);
    act(&mut cluster, ada, request("sweep", []));
    assert_eq!((all(&cluster, "item:pelt").len(), all(&cluster, "item:axe").len()), (1, 0));
    assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0]);
}

#[test]
fn a_script_that_spawns_without_end_leaves_room_for_others() {
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        act(cluster, ada, spawn("mould"));
        cluster.run_ms(1000);
        assert_eq!(all(cluster, "mould").len(), 128);
        assert!(script_errors(cluster).iter().any(|it| it.contains("its maker has 128 spawns")));
        act(cluster, bo, spawn("vein"));
        assert_eq!(all(cluster, "vein").len(), 1);
    });
}

#[test]
fn a_monster_that_only_a_trap_has_hurt_leaves_no_loot() {
    let world = arena()
        .add("props.toml", "trap = {}")
        .add("monsters.toml", "moth = { health = 1, loot = 'hoard', wander_range = 0 }")
        .monster_at("moth", Cell::new(24, 20));
    let head = "game.on_spawn('trap', function(me) me:cast('lob', me:near(9, 'moth')[1]) end)";
    let world =
        with_requests(world, head, &[("lay", "player:spawn('trap', { faction = 'players' })")]);
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    let moth = all(&cluster, "moth")[0];
    act(&mut cluster, ada, request("lay", []));
    cluster.run_ms(500);
    assert_eq!(health(&cluster, moth), 0);
    assert_eq!(all(&cluster, "item:pelt"), [0; 0]);
}
