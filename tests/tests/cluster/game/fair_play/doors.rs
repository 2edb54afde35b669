//! Nobody gets through a wall or a closed door, by hand or by being moved.

use tessera_proto::client::{Drop, Interact, PickUp, ResultCode as Code, UseDoor};
use tessera_tests::Host;
use tessera_world::Area;

use crate::game::*;

const GATE: Area = Area { x: 64, y: 20, width: 1, height: 1 };
const SWITCHES: &str = "
    for name, open in { shut = false, open = true } do
        game.on_request(name, {}, function()
            game.set_door('gate', open)
        end)
    end";

/// A wall runs across the map, as thick as the gate in it. The gate is open, and a script works it.
fn gated(gate: Area, runs_north: bool) -> TestWorld {
    let Area { x, y, width, height } = gate;
    let is_wall = |cell: Cell| {
        gate.contains(if runs_north { Cell::new(cell.x, y) } else { Cell::new(x, cell.y) })
    };
    let area = format!("{{ x = {x}, y = {y}, width = {width}, height = {height} }}");
    arena_with(is_wall)
        .add("doors.toml", &format!("gate = {{ area = {area}, open = true, by_hand = false }}"))
        .script(SWITCHES)
}

fn switch(cluster: &mut Cluster, who: Who, name: &str) {
    assert_eq!(cluster.perform(who, request(name, [])), Code::Ok);
    cluster.run_ms(700);
    assert_eq!(cluster[who].sees_open("gate"), name == "open");
}

fn cell_of(cluster: &Cluster, who: Who) -> Cell {
    cluster.position_of(who).cell()
}

#[test]
fn whoever_is_in_a_closing_door_ends_on_the_side_that_it_came_from() {
    let thick = Area { width: 4, height: 3, ..GATE };
    // The gate, whether its wall runs north, and the player's start, stop and end.
    for (gate, runs_north, [from, stop, end]) in [
        (GATE, true, [(62, 20), (64, 20), (63, 20)]),
        (GATE, true, [(70, 20), (64, 20), (65, 20)]),
        (GATE, false, [(64, 17), (64, 20), (64, 19)]),
        (GATE, false, [(64, 23), (64, 20), (64, 21)]),
        (thick, true, [(60, 21), (67, 21), (63, 21)]),
        (thick, true, [(70, 21), (64, 21), (68, 21)]),
        (thick, false, [(65, 26), (65, 20), (65, 23)]),
    ] {
        for is_away in [false, true] {
            let at = twice(
                || gated(gate, runs_north),
                |cluster| {
                    let bo = cluster.enter_at("Bo", 2, 2);
                    let mut ada = cluster.enter_at("Ada", from.0, from.1);
                    cluster.walk(ada, stop.0, stop.1);
                    if is_away {
                        log_out(cluster, ada);
                    }
                    switch(cluster, bo, "shut");
                    if is_away {
                        ada = cluster.enter("Ada");
                    }
                    cell_of(cluster, ada)
                },
            );
            assert_eq!(at, Cell::new(end.0, end.1), "{gate:?} from {from:?}, away: {is_away}");
        }
    }
}

#[test]
fn walking_about_in_a_doorway_and_changing_nodes_there_does_not_change_the_side() {
    let at = twice(
        || gated(Area { x: 56, width: 16, height: 5, ..GATE }, true),
        |cluster| {
            let (bo, ada) = (cluster.enter_at("Bo", 2, 2), cluster.enter_at("Ada", 74, 20));
            cluster.walk(ada, 56, 20);
            cluster.walk(ada, 58, 24);
            cluster.run_ms(1000);
            assert_eq!(cluster[ada].mirror.node(), Some(1));
            switch(cluster, bo, "shut");
            cell_of(cluster, ada)
        },
    );
    assert_eq!(at, Cell::new(72, 24));
}

#[test]
fn a_monster_that_is_knocked_into_a_door_goes_back_and_so_does_its_loot() {
    let world = || {
        gated(GATE, true)
            .add("spawners.toml", "it = { monster = 'dummy', area = { x = 68, y = 20 } }")
    };
    for is_slain in [false, true] {
        twice(world, |cluster| {
            let ada = cluster.enter_at("Ada", 69, 20);
            cluster.run_ms(300);
            let dummy = seen(cluster, ada, "dummy")[0];
            assert_eq!(cluster.perform(ada, at("shove", dummy)), Code::Ok);
            cluster.run_until("it was in the door", |it| cell(it, dummy) == GATE.first());
            if is_slain {
                assert_eq!(cluster.perform(ada, at("smite", dummy)), Code::Ok);
            }
            switch(cluster, ada, "shut");
            assert!(cell(cluster, dummy).x > 64);
            let loot = seen(cluster, ada, "item:pelt");
            assert_eq!(loot.len(), usize::from(is_slain));
            assert!(loot.iter().all(|&heap| cell(cluster, heap).x > 64));
        });
    }
}

#[test]
fn what_is_dropped_in_a_doorway_stays_in_reach_of_that_side() {
    twice(
        || gated(GATE, true),
        |cluster| {
            let ada = cluster.enter_with("Ada", 66, 20, &[("pelt", 1)]);
            cluster.walk(ada, 64, 20);
            let drop = Drop { stack: stack_of(cluster, ada, "pelt"), count: 1 };
            assert_eq!(cluster.perform(ada, Action::Drop(drop)), Code::Ok);
            switch(cluster, ada, "shut");
            let entity = seen(cluster, ada, "item:pelt")[0];
            assert_eq!(cell(cluster, entity), Cell::new(65, 20));
            assert_eq!(cluster.perform(ada, Action::PickUp(PickUp { entity })), Code::Ok);
        },
    );
}

#[test]
fn a_walk_that_runs_on_through_a_closed_door_during_a_hand_off_is_taken_back() {
    let mut cluster = split_at_64(gated(Area { x: 74, ..GATE }, true)).start();
    let (ada, bo) = pair(&mut cluster, 62, 80);
    cluster.set_off(ada, 90, 20);
    cluster.run_until("she was near the margin", |it| cell_of(it, ada).x == 67);
    cluster.network.hold(Host::Zone(1), Host::Database);
    cluster.run_until("she was frozen", |it| cell_of(it, ada).x == 70);
    assert_eq!(cluster.perform(bo, request("shut", [])), Code::Ok);
    cluster.run_until("she was past the door", |it| cell_of(it, ada).x == 75);
    cluster.network.release_all();
    cluster.run_ms(2000);
    assert_eq!((cluster[ada].mirror.node(), cell_of(&cluster, ada)), (Some(2), Cell::new(73, 20)));
}

#[test]
fn a_monster_that_changes_nodes_on_its_way_is_stopped_by_a_door_that_closes() {
    let sends_it_west =
        "game.on_interact('boar', function(_, boar) boar:walk_to({ x = 50, y = 20 }) end)";
    let world = gated(GATE, true)
        .add("spawners.toml", "it = { monster = 'boar', area = { x = 80, y = 20 } }")
        .script(&format!("{SWITCHES} {sends_it_west}"));
    let mut cluster = split_at_64(world).start();
    let (ada, _watcher) = (cluster.enter_at("Ada", 80, 21), cluster.enter_at("Bo", 66, 25));
    cluster.run_ms(300);
    let boar = seen(&cluster, ada, "boar")[0];
    assert_eq!(cluster.perform(ada, Action::Interact(Interact { entity: boar })), Code::Ok);
    cluster.run_until("it had set off", |it| cell(it, boar).x < 79);

    crate::move_border(&mut cluster, 96, &[1, 2]);
    cluster.run_until("node 1 had it", |it| it.zones[&1].stats().monsters == 1);
    switch(&mut cluster, ada, "shut");
    assert!(cell(&cluster, boar).x > 65, "the door closed ahead of it");
    for _ in 0..60 {
        cluster.run_ms(100);
        assert!(cell(&cluster, boar).x > 64);
    }
}

#[test]
fn one_who_finds_its_cell_taken_is_not_put_through_a_wall() {
    // A corridor leads east from the gate, between walls that can be walked round.
    let world = || {
        let is_wall = |it: Cell| (64..70).contains(&it.x) && it.y.abs_diff(20) == 1;
        arena_with(is_wall)
            .add("doors.toml", "gate = { area = { x = 64, y = 20 }, open = true }")
            .script(SWITCHES)
            .solid()
    };
    let ends = twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 66, 20);
        cluster.walk(ada, 64, 20);
        let [bo, ..] = [("Bo", 65), ("Cy", 66), ("Di", 67)].map(|(name, x)| {
            let who = cluster.enter_at(name, x, 20);
            cluster.run_ms(200);
            who
        });
        switch(cluster, bo, "shut");
        let ed = cluster.enter_at("Ed", 65, 20);
        [ada, ed].map(|who| cell_of(cluster, who))
    });
    assert_eq!(ends, [Cell::new(68, 20), Cell::new(69, 20)]);
}

#[test]
fn one_who_came_from_no_side_is_kept_out_of_the_locked_room() {
    // The start is in the east, which is the smaller part.
    let world = || {
        gated(Area { x: 100, ..GATE }, true).add("world.toml", "start.area = { x = 120, y = 5 }")
    };
    twice(world, |cluster| {
        let bo = cluster.enter_at("Bo", 110, 2);
        switch(cluster, bo, "shut");
        let (in_door, in_wall) = (cluster.enter_at("Ada", 100, 20), cluster.enter_at("Cy", 100, 9));
        assert_eq!([in_door, in_wall].map(|who| cell_of(cluster, who).x), [101, 101]);
    });
}

#[test]
fn a_door_that_a_reload_closes_or_adds_puts_a_player_back() {
    let is_wall = |it: Cell| it.x == 64 && it.y != 20;
    let worlds: [&dyn Fn() -> TestWorld; 2] = [&|| gated(GATE, true), &|| arena_with(is_wall)];
    for world in worlds {
        let at = twice(world, |cluster| {
            let ada = cluster.enter_at("Ada", 66, 20);
            cluster.walk(ada, 64, 20);
            let locked = "gate = { area = { x = 64, y = 20 }, by_hand = false }";
            cluster.reload(arena_with(is_wall).add("doors.toml", locked).load());
            cluster.run_ms(3000);
            cell_of(cluster, ada)
        });
        assert_eq!(at, Cell::new(65, 20));
    }
}

#[test]
fn a_far_walk_is_cut_off_each_time_that_the_door_closes() {
    twice(
        || gated(GATE, true),
        |cluster| {
            let (ada, bo) = (cluster.enter_at("Ada", 2, 50), cluster.enter_at("Bo", 120, 2));
            for _ in 0..2 {
                cluster.set_off(ada, 100, 20);
                cluster.run_ms(500);
                switch(cluster, bo, "shut");
                switch(cluster, bo, "open");
            }
            cluster.run_ms(30_000);
            assert_eq!(cell_of(cluster, ada), Cell::new(63, 20));
        },
    );
}

#[test]
fn nobody_passes_a_door_that_closes_on_random_walks_dashes_and_shoves() {
    let mut caught = 0;
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let gate = Area { x: rng.i32(62..66), width: rng.u16(1..5), height: rng.u16(1..4), ..GATE };
        let movement = ["four-way", "eight-way", "any-angle"][seed as usize % 3];
        let world = gated(gate, true).pvp().add("world.toml", &format!("movement = '{movement}'"));
        let mut cluster = split_at_64(if seed % 2 == 0 { world.solid() } else { world }).start();
        let keeper = cluster.enter_at("Keeper", 2, 2);
        let players = [("Ada", 58), ("Bo", 59), ("Cy", 71), ("Di", 72)]
            .map(|(name, x)| cluster.enter_at(name, x, 20));
        let entities = players.map(|who| cluster.entity_of(who));
        // Whether each was last in the east, and how often it had jumped by then.
        let mut last = [(false, 0), (false, 0), (true, 0), (true, 0)];
        let mut was_shut = false;
        for step in 0..1800 {
            if step % 40 == 0 {
                cluster.command(keeper, request(if step % 120 == 0 { "shut" } else { "open" }, []));
            }
            if step % 6 == 0 {
                let (x, y) = (gate.x + rng.i32(-2..6), gate.y + rng.i32(0..3));
                let who = players[rng.usize(..4)];
                match rng.u8(..6) {
                    0 => cluster.command(who, toward("dash", x, y)),
                    1 => cluster.command(who, at("shove", entities[rng.usize(..4)])),
                    _ => cluster.set_off(who, x, y),
                };
            }
            cluster.run_ms(25);
            let is_shut = cluster
                .zones
                .values()
                .all(|core| !core.grid(core.world().start.space).is_walkable(gate.first()));
            let bodies = cluster.bodies();
            for (entity, last) in entities.iter().zip(&mut last) {
                let Some(body) = bodies.get(entity) else { continue };
                let at = body.cell_at(cluster.now_ms);
                if gate.contains(at) {
                    last.1 = body.motion.jumps;
                } else {
                    let now = (at.x > gate.x, body.motion.jumps);
                    // One may walk out of it in the very step in which it closes.
                    let is_caught = is_shut && now.1 != last.1;
                    let may_pass = !(is_caught || is_shut && was_shut);
                    assert!(may_pass || now.0 == last.0, "seed {seed}, step {step}: at {at:?}");
                    caught += usize::from(is_caught);
                    *last = now;
                }
            }
            was_shut = is_shut;
        }
    }
    assert!(caught > 10, "only {caught} were caught in the door");
}

#[test]
fn working_a_door_needs_sight_of_it() {
    // A hatch is in the wall. A screen stands before its east side, and a locked grate before a closet.
    let world = || {
        arena_with(|it| it.x == 64 || (it.x == 65 && (29..32).contains(&it.y))).add(
            "doors.toml",
            "hatch = { area = { x = 64, y = 30, height = 1 } }
            grate = { area = { x = 63, y = 39, height = 3 }, by_hand = false }
            closet = { area = { x = 64, y = 40 } }",
        )
    };
    let tries = [
        ("hatch", 62, 30, Code::Ok),
        ("hatch", 63, 29, Code::Ok),
        ("hatch", 63, 32, Code::Ok),
        ("hatch", 66, 30, Code::NoLineOfSight),
        ("hatch", 65, 28, Code::NoLineOfSight),
        ("closet", 62, 40, Code::NoLineOfSight),
        ("closet", 66, 40, Code::Ok),
    ];
    twice(world, |cluster| {
        for (index, (door, x, y, code)) in tries.into_iter().enumerate() {
            let who = cluster.enter_at(&format!("P{index}"), x, y);
            for open in [true, false] {
                let command = Action::UseDoor(UseDoor { door: door.into(), open });
                assert_eq!(cluster.perform(who, command), code, "{door} from {x}, {y}");
                cluster.run_ms(600);
                assert_eq!(cluster[who].sees_open(door), open && code == Code::Ok);
            }
        }
    });
}
