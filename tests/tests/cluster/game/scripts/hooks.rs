//! Each hook, with its parties on one node and on two.

use super::*;

#[test]
fn an_npc_answers_across_a_border_and_cannot_be_fought() {
    let world = || {
        arena().add("npcs.toml", "smith = { name = 'Smith', at = { x = 64, y = 20 } }").script(
            "game.property('visits', 'public')
            game.on_interact('smith', function(player, smith)
                smith:set('visits', (smith:get('visits') or 0) + 1)
                smith:say(`Hello, {player.name}`)
                smith:show('wave')
                player:send('wares', { list = { 'axe' }, from = smith })
            end)",
        )
    };
    twice(world, |cluster| {
        let (ada, far) = (cluster.enter_at("Ada", 62, 20), cluster.enter_at("Far", 58, 20));
        cluster.run_ms(200);
        let entity = seen(cluster, ada, "smith")[0];
        for (who, code) in [(ada, Code::Ok), (far, Code::OutOfRange), (ada, Code::Ok)] {
            assert_eq!(cluster.perform(who, Action::Interact(Interact { entity })), code);
            cluster.run_ms(200);
        }
        assert_eq!(cluster.perform(ada, at("smite", entity)), Code::Protected);
        assert_eq!(scripted(cluster, far, entity, "visits"), Some(2.0.into()));
        assert_eq!(lines(cluster, far, ChatChannel::Near), ["Hello, Ada"; 2]);
        assert_eq!(events(cluster, far, entity), ["wave"; 2]);
        let list = vec![ScriptValue::from("axe")].into();
        let wares = Body::Custom(Custom::new(
            "wares",
            [("list", list), ("from", ScriptValue::entity(entity))],
        ));
        let count = |who| cluster[who].messages.iter().filter(|(_, body)| *body == wares).count();
        assert_eq!((count(ada), count(far)), (2, 0));
    });
}

#[test]
fn a_fight_runs_its_hooks_in_order() {
    let world = || {
        arena().monster_at("dummy", Cell::new(64, 20)).script(
            "game.on_spawn('dummy', function(me) me:set('armour', 4) end)
            game.on_damage('*', function(me, hit) return hit.damage * 3 end)
            game.on_damage('slash', function(me, hit) return hit.damage - me:get('armour') end)
            game.on_hurt('dummy', function(me, hit) hit.source:tell(`hurt {hit.damage}, {me.health} left`) end)
            game.on_hit('slash', function(me, hit) hit.source:hurt(1, 'thorns') end)
            game.on_death('dummy', function(me, killer) killer:tell(`{me.name} died`) end)
            game.on_kill('dummy', function(player, kind) player:tell(`{kind} gave {player.experience}`) end)",
        )
    };
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 63, 20);
        cluster.run_ms(200);
        let dummy = seen(cluster, ada, "dummy")[0];
        for _ in 0..2 {
            assert_eq!(cluster.perform(ada, at("slash", dummy)), Code::Ok);
            cluster.run_ms(1100);
        }
        assert_eq!(notices(cluster, ada), ["hurt 26, 24 left", "dummy gave 100", "dummy died"]);
        assert_eq!(
            events(cluster, ada, cluster.entity_of(ada))
                .iter()
                .filter(|it| *it == "thorns -1")
                .count(),
            2
        );
    });
}

#[test]
fn a_script_can_think_for_a_monster_but_not_unleash_it() {
    let world = || {
        arena().monster_at("boar", Cell::new(60, 20)).script(
            "game.on_think('boar', function(me)
                local prey = me.target or me:near(8, 'player')[1]
                if not prey then return true end
                me:engage(prey)
                if me:can_cast('jab', prey) then me:cast('jab', prey) else me:chase(prey) end
                return true
            end)",
        )
    };
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 66, 20);
        cluster.run_ms(4000);
        let (boar, hits) =
            (seen(cluster, ada, "boar")[0], events(cluster, ada, cluster.entity_of(ada)));
        assert!(hits.len() > 5 && hits.iter().all(|hit| hit == "jab -1"), "{hits:?}");
        cluster.walk(ada, 120, 20);
        cluster.run_ms(20_000);
        assert!(cell(cluster, boar).reach(Cell::new(60, 20)) <= 2);
    });
}

#[test]
fn areas_are_entered_and_left_once_however_one_gets_there() {
    let world = || {
        let areas = "spaces.field.areas = { gate = { x = 68, y = 0, height = 64 }, Far = { x = 10, y = 10 } }";
        arena().add("world.toml", areas).script(
            "for _, area in { 'field', 'field/gate', 'field/Far' } do
                game.on_area(area, function(player) player:tell(`in {area}`) end)
                game.on_area_left(area, function(player) player:tell(`out {area}`) end)
            end
            game.on_enter(function(player) player:tell('hello') end)
            game.on_request('far', {}, function(player) player:teleport('field/far') end)",
        )
    };
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 60, 20);
        // The hand-off comes just at the gate.
        cluster.walk(ada, 75, 20);
        ask(cluster, ada, "far");
        cluster.run_ms(7000);
        assert_eq!(cluster.position_of(ada).cell(), Cell::new(10, 10));
        assert_eq!(
            notices(cluster, ada),
            ["hello", "in field", "in field/gate", "out field/gate", "in field/Far"]
        );
    });
}

#[test]
fn a_request_is_checked_before_a_script_sees_it() {
    let world = arena().script(
        "game.on_request('order', {
            fields = {
                count = { kind = 'integer', min = 1, max = 9 },
                note = { kind = 'text', max = 4, optional = true },
                to = { kind = 'entity', optional = true },
            },
            per_second = 2,
        }, function(player, order)
            player:tell(`{order.count} {order.note} {order.to == player}`)
            return order.count ~= 7
        end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    let (ada, far) = (cluster.enter_at("Ada", 20, 20), cluster.enter_at("Far", 40, 20));
    let [me, far] = [ada, far].map(|who| ScriptValue::entity(cluster.entity_of(who)));
    let count = |count: f64| ("count", count.into());
    for (action, code) in [
        (request("other", []), Code::UnknownCommand),
        (request("order", []), Code::Malformed),
        (request("order", [count(0.0)]), Code::Malformed),
        (request("order", [count(1.5)]), Code::Malformed),
        (request("order", [count(f64::NAN)]), Code::Malformed),
        (request("order", [("count", "1".into())]), Code::Malformed),
        (request("order", [count(1.0), ("more", true.into())]), Code::Malformed),
        (request("order", [count(1.0), ("note", "large".into())]), Code::TooLong),
        (request("order", [count(1.0), ("to", far)]), Code::NoTarget),
        (request("order", [count(2.0), ("note", "soon".into()), ("to", me)]), Code::Ok),
        (request("order", [count(7.0)]), Code::Refused),
        (request("order", [count(1.0)]), Code::TooEarly),
    ] {
        assert_eq!(cluster.perform(ada, action.clone()), code, "{action:?}");
    }
    assert_eq!(notices(&cluster, ada), ["2 soon true", "7 nil false"]);
}

#[test]
fn each_cell_of_a_walk_through_a_hand_off_is_entered_once() {
    let areas = String::from_iter(
        (62..76).map(|x| format!("spaces.field.areas.a{x} = {{ x = {x}, y = 20 }}\n")),
    );
    for delay_ms in [0, 30, 60, 110, 400] {
        let world = arena().add("world.toml", &areas).script(
            "for x = 62, 75 do game.on_area(`field/a{x}`, function(player) player:tell(`{x}`) end) end",
        );
        let mut cluster = split_at_64(world).start();
        let ada = cluster.enter_at("Ada", 60, 20);
        cluster.network.delay(
            tessera_tests::Host::Database,
            tessera_tests::Host::Zone(2),
            delay_ms,
        );
        cluster.walk(ada, 78, 20);
        assert_eq!(
            notices(&cluster, ada),
            Vec::from_iter((62..76).map(|x| x.to_string())),
            "{delay_ms} ms"
        );
    }
}

#[test]
fn a_walk_to_beyond_the_map_ends_at_its_edge() {
    let world = arena().script("game.on_enter(function(me) me:walk_to({ x = -9, y = 1e300 }) end)");
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 3, 60);
    cluster.run_ms(2000);
    assert_eq!(cluster.position_of(ada).cell(), Cell::new(0, 63));
}

#[test]
fn a_rate_holds_through_a_hand_off() {
    twice(
        || arena().script("game.on_request('rare', { per_second = 0.05 }, function() end)"),
        |cluster| {
            let ada = cluster.enter_at("Ada", 62, 20);
            assert_eq!(ask(cluster, ada, "rare"), Code::Ok);
            cluster.walk(ada, 75, 20);
            assert_eq!(ask(cluster, ada, "rare"), Code::TooEarly);
            cluster.run_ms(20_000);
            assert_eq!(ask(cluster, ada, "rare"), Code::Ok);
        },
    );
}

#[test]
fn script_commands_that_cross_each_other_end_sensibly() {
    let world = arena()
        .monster_at("dummy", Cell::new(24, 20))
        .add("doors.toml", "gate = { area = { x = 30, y = 30 } }")
        .script(
            "game.on_enter(function(me) me:start_timer('all', 1) end)
            game.on_timer('all', function(me)
                game.set_door('gate', true)
                game.set_door('gate', false)
                me:transact({ give = { gold = 5 }, set = { n = 2 } })
                me:set('n', 1)
                me:teleport({ x = 50, y = 50 })
                me:cast('shoot', me:near(9)[1])
            end)",
        );
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    cluster.run_ms(2000);
    let shots = events(&cluster, ada, cluster.entity_of(ada));
    assert_eq!(
        (cluster[ada].sees_open("gate"), &*holdings(&cluster, ada), shots.len()),
        (false, "5 gold", 0)
    );
}
