//! Safe areas, parties in a fight, roots, and script calls that cannot work.

use tessera_proto::client::{Interact, LeaveParty, Respawn, ResultCode as Code, UseItem};

use super::super::*;

/// Safe are the columns from x = 66 to 67, and a town at the far end of the second node. One portal
/// leads to that town, one to the open field beside it, and one to a space without PvP.
fn near_safety() -> TestWorld {
    let skills = "
        curse = { range = 8, buff = 'curse' }
        snare = { range = 8, buff = 'root' }
        drift = { shape = 'arrow', damage = 7, range = 8, speed = 2, buff = 'curse' }
        leap = { shape = 'dash', range = 6, speed = 4, mana = 10, cooldown_seconds = 60 }
        vault = { shape = 'dash', range = 6, cast_seconds = 1 }
        hurl = { range = 8, knock_back = 8 }
        slam = { range = 8, knock_back = 2, buff = 'root' }";
    let buffs = "
        curse = { seconds = 30, damage = 1, speed_percent = 50 }
        root = { seconds = 3, speed_percent = 0 }";
    let class = "walker = { mana = 50, speed = 5, skills = ['jab', 'smite', 'zap', 'lob', 'shoot', \
        'blast', 'curse', 'snare', 'drift', 'leap', 'vault', 'hurl', 'slam'] }";
    let spaces = "
        start.area = { x = 122, y = 52 }
        spaces.field.safe_areas = [
            { x = 66, y = 0, width = 2, height = 64 }, { x = 120, y = 50, width = 8, height = 8 }]
        spaces.inn = { map = 'field.map', view_range = 10 }";
    let portals = "
        town = { space = 'field', area = { x = 20, y = 21 }, to = { x = 124, y = 54 } }
        away = { space = 'field', area = { x = 20, y = 19 }, to = { x = 124, y = 10 } }
        inn = { space = 'field', area = { x = 25, y = 20 }, to_space = 'inn', to = { x = 5, y = 5 } }";
    let world = arena().pvp().add("skills.toml", skills).add("buffs.toml", buffs);
    world.set("classes.toml", class).add("world.toml", spaces).add("portals.toml", portals)
}

fn is_cursed(cluster: &Cluster, entity: u64) -> bool {
    let buffs = cluster.bodies()[&entity].properties.get(PropertyKey::Buffs).cloned();
    matches!(buffs, Some(Value::Deadlines(buffs)) if buffs.ends_ms.contains_key("curse"))
}

#[track_caller]
fn curse(cluster: &mut Cluster, who: Who, victim: u64) {
    assert_eq!(cluster.perform(who, at("curse", victim)), Code::Ok);
    cluster.run_ms(200);
    assert!(is_cursed(cluster, victim));
}

/// Whether it loses health in the next three seconds, and whether it is cursed after them.
fn suffering(cluster: &mut Cluster, entity: u64) -> (bool, bool) {
    let before = health(cluster, entity);
    cluster.run_ms(3000);
    (health(cluster, entity) < before, is_cursed(cluster, entity))
}

fn enter_all<const N: usize>(cluster: &mut Cluster, cells: [(i32, i32); N]) -> [Who; N] {
    let mut names = ["Ada", "Bo", "Cy", "Di", "Eve", "Flo"].into_iter();
    let all = cells.map(|(x, y)| cluster.enter_at(names.next().unwrap(), x, y));
    cluster.run_ms(200);
    all
}

#[test]
fn a_harmful_buff_ends_when_its_victim_or_its_source_steps_into_a_safe_area() {
    for is_source_the_walker in [false, true] {
        twice(near_safety, |cluster| {
            let (ada, bo) = pair(cluster, 62, 65);
            let (source, victim) = if is_source_the_walker { (bo, ada) } else { (ada, bo) };
            let victim = cluster.entity_of(victim);
            curse(cluster, source, victim);
            assert_eq!(suffering(cluster, victim), (true, true));
            cluster.walk(bo, 66, 20);
            assert_eq!(suffering(cluster, victim), (false, false));

            cluster.walk(bo, 65, 20);
            curse(cluster, source, victim);
            assert_eq!(suffering(cluster, victim), (true, true), "a later one works");
        });
    }
}

#[test]
fn a_source_that_is_far_out_of_view_harms_on_unless_it_is_in_a_safe_area() {
    for (portal_y, goal, is_harmed) in [(19, None, true), (21, None, false), (19, Some(52), false)]
    {
        twice(near_safety, |cluster| {
            let [ada, bo] = enter_all(cluster, [(20, 20), (22, 20)]);
            let victim = cluster.entity_of(bo);
            curse(cluster, ada, victim);
            cluster.set_off(ada, 20, portal_y);
            cluster.run_until("she was gone", |cluster| cluster.position_of(ada).cell().x > 100);
            cluster.run_ms(500);
            // By now her second node has her.
            goal.into_iter().for_each(|y| cluster.walk(ada, 124, y));
            assert_eq!(suffering(cluster, victim), (is_harmed, is_harmed));
        });
    }
}

#[test]
fn a_source_that_dies_harms_on_until_it_respawns_in_a_safe_area() {
    twice(near_safety, |cluster| {
        let [ada, bo] = enter_all(cluster, [(20, 20), (22, 20)]);
        let victim = cluster.entity_of(bo);
        curse(cluster, ada, victim);
        cluster.perform(bo, at("smite", cluster.entity_of(ada)));
        assert_eq!(suffering(cluster, victim), (true, true));
        assert_eq!(cluster.perform(ada, Action::Respawn(Respawn {})), Code::Ok);
        cluster.run_ms(500);
        assert_eq!(suffering(cluster, victim), (false, false));
    });
}

#[test]
fn a_players_buff_ends_in_a_space_without_pvp() {
    twice(near_safety, |cluster| {
        let [ada, bo] = enter_all(cluster, [(20, 20), (24, 20)]);
        let victim = cluster.entity_of(bo);
        curse(cluster, ada, victim);
        cluster.set_off(bo, 25, 20);
        cluster.run_until("he was in the inn", |cluster| cluster[bo].mirror.space() == Some("inn"));
        assert_eq!(suffering(cluster, victim), (false, false));
    });
}

#[test]
fn an_arrow_or_a_cast_that_is_under_way_does_not_cross_the_edge() {
    // The shooter, the target, the skill, which of the two then walks, and where to.
    let cases = [
        ((65, 20), (59, 20), "drift", 0, (66, 20), false),
        ((65, 20), (59, 20), "drift", 0, (65, 21), true),
        ((59, 20), (65, 20), "drift", 1, (66, 20), false),
        ((61, 20), (65, 20), "zap", 1, (66, 20), false),
        ((20, 20), (14, 20), "drift", 0, (20, 21), false),
        ((20, 20), (14, 20), "drift", 0, (20, 19), true),
    ];
    for case @ (from, to, skill, walker, (x, y), is_hit) in cases {
        twice(near_safety, |cluster| {
            let both = enter_all(cluster, [from, to]);
            let target = cluster.entity_of(both[1]);
            assert_eq!(cluster.perform(both[0], at(skill, target)), Code::Ok);
            cluster.set_off(both[walker], x, y);
            cluster.run_ms(5000);
            assert_eq!(!events(cluster, both[1], target).is_empty(), is_hit, "{case:?}");
        });
    }
}

#[test]
fn a_knock_back_does_not_carry_its_victim_through_a_safe_area() {
    let ends_at = twice(near_safety, |cluster| {
        let (ada, bo) = pair(cluster, 62, 64);
        cluster.perform(ada, at("hurl", cluster.entity_of(bo)));
        cluster.run_ms(2000);
        cluster.position_of(bo).cell()
    });
    assert_eq!(ends_at, Cell::new(66, 20));
}

#[test]
fn a_monster_in_a_safe_area_neither_harms_nor_is_harmed() {
    let world = || {
        let turret = "turret = { speed = 0, skills = ['lob'], sight = 8, wander_range = 0 }";
        near_safety().add("monsters.toml", turret).monster_at("turret", Cell::new(66, 20))
    };
    twice(world, |cluster| {
        let [ada] = enter_all(cluster, [(63, 20)]);
        let turret = seen(cluster, ada, "turret")[0];
        assert_eq!(cluster.perform(ada, at("lob", turret)), Code::Protected);
        assert_eq!(cluster.perform(ada, toward("blast", 65, 20)), Code::Ok);
        cluster.run_ms(3000);
        assert_eq!(events(cluster, ada, turret), [""; 0]);
        assert_eq!(own(cluster, ada, PropertyKey::Health), 100);
    });
}

#[test]
fn a_monster_whose_chase_ends_in_a_safe_area_steps_out_and_fights_on() {
    let world = || near_safety().monster_at("boar", Cell::new(70, 20));
    twice(world, |cluster| {
        let [ada] = enter_all(cluster, [(65, 20)]);
        let boar = seen(cluster, ada, "boar")[0];
        assert_eq!(cluster.perform(ada, at("lob", boar)), Code::Ok);
        cluster.run_until("it bit", |cluster| own(cluster, ada, PropertyKey::Health) < 100);
        assert!(cell(cluster, boar).x < 66);
        assert_eq!(health(cluster, boar), 75, "it has not been home");
    });
}

#[test]
fn a_monsters_poison_and_a_poison_on_a_monster_end_at_the_edge() {
    let world = || {
        let asp = "asp = { speed = 0, skills = ['curse'], sight = 8, wander_range = 0 }";
        near_safety().add("monsters.toml", asp).monster_at("asp", Cell::new(62, 20))
    };
    twice(world, |cluster| {
        let [ada, _] = enter_all(cluster, [(65, 20), (66, 24)]);
        let (me, asp) = (cluster.entity_of(ada), seen(cluster, ada, "asp")[0]);
        curse(cluster, ada, asp);
        assert_eq!([me, asp].map(|it| suffering(cluster, it)), [(true, true); 2]);
        cluster.walk(ada, 66, 20);
        assert_eq!([me, asp].map(|it| suffering(cluster, it)), [(false, false); 2]);
    });
}

#[test]
fn in_a_safe_area_a_script_still_hurts_and_an_own_buff_stays_but_takes_no_health() {
    let world = || {
        near_safety().add("items.toml", "brew = { buff = 'curse' }").script(
            "game.on_request('hurt', {}, function(me) me:near(8)[1]:hurt(5) end)
            game.on_request('curse', {}, function(me) me:near(8)[1]:add_buff('curse') end)",
        )
    };
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 63, 20);
        let bo = cluster.enter_with("Bo", 66, 20, &[("brew", 1)]);
        cluster.run_ms(200);
        let both = [ada, bo].map(|who| cluster.entity_of(who));
        for (who, name) in [(ada, "hurt"), (bo, "hurt"), (ada, "curse"), (bo, "curse")] {
            assert_eq!(cluster.perform(who, request(name, [])), Code::Ok);
        }
        cluster.run_ms(2000);
        assert_eq!(both.map(|it| (health(cluster, it), is_cursed(cluster, it))), [(95, false); 2]);

        cluster.perform(bo, Action::UseItem(UseItem { stack: stack_of(cluster, bo, "brew") }));
        assert_eq!(suffering(cluster, both[1]), (false, true));
        cluster.walk(bo, 65, 20);
        assert_eq!(suffering(cluster, both[1]), (true, true));
    });
}

#[test]
fn no_skill_harms_the_own_party_unless_the_space_has_friendly_fire() {
    for has_friendly_fire in [false, true] {
        let option = if has_friendly_fire { "spaces.field.friendly_fire = true" } else { "" };
        let outcome = twice(
            || near_safety().add("world.toml", option),
            |cluster| {
                let [ada, bo, cy] = enter_all(cluster, [(62, 20), (64, 20), (64, 22)]);
                form_party(cluster, ada, bo);
                let [friend, stranger] = [bo, cy].map(|who| cluster.entity_of(who));
                let skills = [at("lob", friend), toward("blast", 64, 21), toward("shoot", 64, 20)];
                let codes = skills.map(|skill| cluster.perform(ada, skill));
                cluster.run_ms(1000);
                (codes, health(cluster, friend), health(cluster, stranger))
            },
        );
        let expected = match has_friendly_fire {
            true => ([Code::Ok; 3], 66, 98),
            false => ([Code::Protected, Code::Ok, Code::Ok], 100, 98),
        };
        assert_eq!(outcome, expected);
    }
}

#[test]
fn what_is_under_way_spares_one_who_joins_the_party() {
    twice(near_safety, |cluster| {
        let (ada, bo) = pair(cluster, 58, 64);
        let victim = cluster.entity_of(bo);
        curse(cluster, ada, victim);
        assert_eq!(cluster.perform(ada, at("drift", victim)), Code::Ok);
        form_party(cluster, ada, bo);
        assert_eq!(suffering(cluster, victim), (false, false));
        cluster.perform(bo, Action::LeaveParty(LeaveParty::default()));
        cluster.run_ms(200);
        curse(cluster, ada, victim);
    });
}

/// A mouse, which gives that much experience, is at (63, 22) again a moment after each death.
fn with_mouse(health: u32, experience: u32) -> TestWorld {
    let mouse = format!(
        "mouse = {{ health = {health}, experience = {experience}, speed = 1, wander_range = 0 }}"
    );
    let hole = "hole = { monster = 'mouse', space = 'field', area = { x = 63, y = 22 }, respawn_seconds = 1 }";
    near_safety().add("monsters.toml", &mouse).add("spawners.toml", hole)
}

fn living_mouse(cluster: &mut Cluster, who: Who) -> u64 {
    let find = |cluster: &Cluster| {
        let is_alive = |id: &u64| integer(cluster, who, *id, PropertyKey::Health) > 0;
        seen(cluster, who, "mouse").into_iter().find(is_alive)
    };
    cluster.run_until("there was a mouse", |cluster| find(cluster).is_some());
    find(cluster).unwrap()
}

#[test]
fn the_shares_of_a_kill_add_up_and_the_remainders_go_round() {
    // A party of five, of which one fights; and three strangers, who each deal a third.
    for (is_party, hits, reward) in [(true, [0; 3], 4), (true, [0; 3], 1), (false, [0, 1, 2], 4)] {
        twice(
            || with_mouse(3, reward),
            |cluster| {
                let all = enter_all(cluster, [(62, 22), (64, 22), (63, 21), (64, 21), (62, 21)]);
                let sharers = if is_party { &all[..] } else { &all[..3] };
                for &guest in sharers[1..].iter().filter(|_| is_party) {
                    form_party(cluster, all[0], guest);
                }
                let gains = |cluster: &Cluster| {
                    Vec::from_iter(
                        sharers.iter().map(|&it| own(cluster, it, PropertyKey::Experience)),
                    )
                };
                for kills in 1..=15 {
                    let mouse = living_mouse(cluster, all[0]);
                    for index in hits {
                        assert_eq!(cluster.perform(all[index], at("jab", mouse)), Code::Ok);
                    }
                    cluster.run_ms(300);
                    assert_eq!(gains(cluster).iter().sum::<i64>(), kills * i64::from(reward));
                }
                let (gains, fair) = (gains(cluster), 15 * i64::from(reward) / sharers.len() as i64);
                assert!(gains.iter().all(|gain| gain.abs_diff(fair) <= 1), "{gains:?}");
            },
        );
    }
}

#[test]
fn one_who_has_died_keeps_its_share_and_that_of_one_who_has_gone_goes_to_the_others() {
    // A monster forgets such a foe when it next thinks, so this one thinks seldom.
    let world = || {
        let script = "game.on_request('die', {}, function(me) me:hurt(1000) end)
            game.on_request('flee', {}, function(me) me:teleport({ x = 5, y = 5 }) end)";
        let tuning = "think_seconds = 10";
        with_mouse(100, 7).script(script).replace("world.toml", "inventory_slots = 3", tuning)
    };
    for (way, has_share) in [("die", true), ("flee", false)] {
        let gains = twice(world, |cluster| {
            let (ada, bo) = pair(cluster, 62, 64);
            let mouse = living_mouse(cluster, ada);
            cluster.perform(bo, at("lob", mouse));
            cluster.perform(bo, request(way, []));
            cluster.run_ms(100);
            cluster.perform(ada, at("smite", mouse));
            cluster.run_ms(1000);
            [ada, bo].map(|who| own(cluster, who, PropertyKey::Experience))
        });
        assert_eq!((gains[0] + gains[1], gains[1] > 0), (7, has_share), "{way}");
    }
}

#[test]
fn a_rooted_player_cannot_dash_and_spends_nothing_on_trying() {
    twice(near_safety, |cluster| {
        let (ada, bo) = pair(cluster, 63, 64);
        cluster.perform(bo, at("snare", cluster.entity_of(ada)));
        cluster.run_ms(200);
        assert_eq!(cluster.perform(ada, toward("leap", 57, 20)), Code::TooEarly);
        cluster.run_ms(3000);
        assert_eq!(
            (cluster.position_of(ada).cell().x, own(cluster, ada, PropertyKey::Mana)),
            (63, 50)
        );
        assert_eq!(cluster.perform(ada, toward("leap", 57, 20)), Code::Ok);
        cluster.run_ms(2000);
        assert_eq!(cluster.position_of(ada).cell().x, 57);
    });
}

#[test]
fn a_root_stops_a_dash_that_has_begun_but_no_knock_back() {
    for (dash, root, stops_at) in
        [("vault", "snare", 63..=63), ("leap", "snare", 62..=63), ("vault", "slam", 61..=61)]
    {
        twice(near_safety, |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            assert_eq!(cluster.perform(ada, toward(dash, 57, 20)), Code::Ok);
            assert_eq!(cluster.perform(bo, at(root, cluster.entity_of(ada))), Code::Ok);
            cluster.run_ms(5000);
            let x = cluster.position_of(ada).cell().x;
            assert!(stops_at.contains(&x), "{dash} and {root}: {x}");
        });
    }
}

#[test]
fn no_script_or_client_meets_a_negative_zero() {
    let world = || {
        arena().script(
            "game.on_request('zero', { fields = { given = { kind = 'integer', min = 0 } } }, function(me, fields)
                me:set('debt', -me:count('gold'))
                me:tell(`{me:count('pelt')} {fields.given} {me:get('debt')}`)
                me:send('zero', { debt = -me:count('gold') })
            end)",
        )
    };
    twice(world, |cluster| {
        let [ada] = enter_all(cluster, [(63, 20)]);
        assert_eq!(cluster.perform(ada, request("zero", [("given", (-0.0).into())])), Code::Ok);
        assert_eq!(notices(cluster, ada), ["0 0 0"]);
        let sent = cluster[ada].messages.iter().find(|(_, body)| matches!(body, Body::Custom(_)));
        assert!(!format!("{:?}", sent.unwrap().1).contains("-0"));
    });
}

fn with_npcs(script: &str) -> TestWorld {
    let npcs = "dog = { at = { x = 60, y = 20 }, speed = 6 }
        post = { at = { x = 60, y = 24 }, speed = 0 }";
    arena().add("npcs.toml", npcs).monster_at("dummy", Cell::new(62, 24)).script(script)
}

#[test]
fn an_npc_chases_and_goes_home() {
    let script = "game.on_request('come', {}, function(me) me:near(10, 'dog')[1]:chase(me) end)
        game.on_interact('dog', function(_, dog) dog:go_home() end)";
    // The first leaves it as near its home as a monster is content with.
    for x in [63, 67] {
        twice(
            || with_npcs(script),
            |cluster| {
                let [ada] = enter_all(cluster, [(x, 20)]);
                let dog = seen(cluster, ada, "dog")[0];
                cluster.perform(ada, request("come", []));
                cluster.run_ms(3000);
                assert_eq!(cell(cluster, dog), Cell::new(x - 1, 20));
                cluster.perform(ada, Action::Interact(Interact { entity: dog }));
                cluster.run_ms(3000);
                assert_eq!(cell(cluster, dog), Cell::new(60, 20));
            },
        );
    }
}

#[test]
fn a_call_that_can_never_work_says_why() {
    // Whose hook it is, the call, a part of the error, and whether the rest of the hook goes on.
    let cases = [
        ("dog", "me:engage(ada)", "an NPC never fights", false),
        ("dummy", "dog:engage(ada)", "an NPC never fights", true),
        ("dummy", "me:engage(dog)", "only players", true),
        ("dummy", "me:engage(me)", "only players", false),
        ("dog", "me:hurt(5)", "an NPC cannot be hurt", false),
        ("dummy", "dog:hurt(5)", "an NPC cannot be hurt", true),
        ("dog", "me:cast('lob', ada)", "an NPC never fights", false),
        ("dummy", "me:cast('lob', dog)", "an NPC cannot be hurt", true),
        ("dummy", "me:cast('lob', me)", "its own user", false),
        ("dummy", "me:cast('lob')", "needs a target", false),
        ("dog", "me:chase(me)", "chase itself", false),
        ("post", "me:chase(ada)", "`speed` is 0", false),
        ("post", "me:walk_to({ x = 1, y = 1 })", "`speed` is 0", false),
        ("dog", "me:teleport({ x = 61, y = 21 }) me:walk_to('field')", "after a `teleport`", true),
        ("dog", "me:teleport({ x = 61, y = 21 }) me:cast('mend')", "after a `teleport`", true),
        ("dog", "me:tell('woof')", "only for players", false),
        ("dog", "ada:go_home()", "only for monsters", false),
        ("dog", "me:near(5, 'item:pelt')", "no class, monster or NPC", false),
        ("dog", "math.random(nil, 6)", "lower bound", false),
    ];
    for (kind, call, why, goes_on) in cases {
        let script = format!(
            "game.on_interact('{kind}', function(_, it) it:start_timer('try', 0) end)
            game.on_timer('try', function(me)
                local ada, dog = me:near(10, 'player')[1], me:near(10, 'dog')[1]
                {call}
                ada:tell('went on')
            end)"
        );
        let mut cluster = Setup::new(with_npcs(&script).load(), 1).start();
        let [ada] = enter_all(&mut cluster, [(61, 22)]);
        let entity = seen(&cluster, ada, kind)[0];
        assert_eq!(cluster.perform(ada, Action::Interact(Interact { entity })), Code::Ok);
        cluster.run_ms(300);
        let errors = script_errors(&cluster);
        assert!(matches!(errors[..], [error] if error.contains(why)), "{call}: {errors:?}");
        assert_eq!(!notices(&cluster, ada).is_empty(), goes_on, "{call}");
    }
}

#[test]
fn a_buff_that_a_poisons_hook_adds_ends_with_the_poison_unless_it_also_helps() {
    let world = || {
        let buffs = "bleed = { seconds = 30, damage = 1 }
            rage = { seconds = 30, bonus = { attack = 5, defence = -1 } }";
        near_safety().add("buffs.toml", buffs).script(
            "game.on_hurt('*', function(me, hit)
                if hit.cause == 'curse' then me:add_buff('bleed') me:add_buff('rage') end
            end)",
        )
    };
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 65);
        let buffs = |cluster: &Cluster| {
            let buffs = cluster[ada].mirror.player().unwrap().buffs();
            Vec::from_iter(buffs.map(|(key, _)| key.to_owned()))
        };
        let victim = cluster.entity_of(ada);
        curse(cluster, bo, victim);
        cluster.run_ms(2000);
        assert_eq!(buffs(cluster).len(), 3);
        cluster.walk(bo, 66, 20);
        assert_eq!(suffering(cluster, victim), (false, false));
        assert_eq!(buffs(cluster), ["rage"]);
    });
}
