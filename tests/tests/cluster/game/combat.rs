use tessera_proto::client::{
    Chat, ChatChannel, CreatureState, LogOut, Respawn, ResultCode as Code,
};

use super::*;

#[test]
fn a_strike_is_seen_by_both_and_has_a_cooldown() {
    let outcome = twice(
        || arena().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            let (attacker, target) = (cluster.entity_of(ada), cluster.entity_of(bo));
            let mut codes = vec![
                cluster.perform(ada, at("slash", target)),
                cluster.perform(ada, at("slash", target)),
            ];
            cluster.run_ms(1000);
            codes.push(cluster.perform(ada, at("slash", target)));
            cluster.run_ms(200);
            assert_eq!(
                property(cluster, bo, attacker, PropertyKey::Target),
                Some(Value::Entity(target))
            );
            assert_eq!(events(cluster, bo, attacker), ["cast slash"; 2]);
            assert_eq!([ada, bo].map(|who| events(cluster, who, target)), [["slash -10"; 2]; 2]);
            (codes, integer(cluster, ada, target, PropertyKey::Health))
        },
    );
    assert_eq!(outcome, (vec![Code::Ok, Code::TooEarly, Code::Ok], 80));
}

#[test]
fn a_refused_skill_changes_nothing() {
    twice(
        || arena_with(|cell| cell == Cell::new(63, 20)).pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 61, 65);
            let (me, target) = (cluster.entity_of(ada), cluster.entity_of(bo));
            let cases = [
                (at("slash", target), Code::OutOfRange),
                (at("zap", target), Code::NoLineOfSight),
                (at("shoot", target), Code::NoLineOfSight),
                (toward("blast", 65, 20), Code::NoLineOfSight),
                (toward("blast", 61, 30), Code::OutOfRange),
                (toward("shoot", -5, 20), Code::OffMap),
                (at("bite", target), Code::UnknownSkill),
                (at("slash", me), Code::NoTarget),
                (at("slash", 12345), Code::NoTarget),
                (skill("slash", None), Code::NoTarget),
                (Action::Respawn(Respawn {}), Code::NotDead),
            ];
            for (action, code) in cases {
                assert_eq!(cluster.perform(ada, action.clone()), code, "{action:?}");
            }
            cluster.run_ms(1500);
            assert_eq!((health(cluster, target), own(cluster, ada, PropertyKey::Mana)), (100, 50));
            assert!(events(cluster, ada, me).is_empty());
        },
    );
}

#[test]
fn players_fight_only_where_pvp_is_on_and_outside_safe_areas() {
    let safe = "spaces.field.safe_areas = [{ x = 64, y = 0, width = 5, height = 64 }]";
    let worlds: [&dyn Fn() -> TestWorld; 2] = [&arena, &|| arena().pvp().add("world.toml", safe)];
    for world in worlds {
        twice(world, |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            for (one, other) in [(ada, bo), (bo, ada)] {
                let target = cluster.entity_of(other);
                assert_eq!(cluster.perform(one, at("slash", target)), Code::Protected);
                assert_eq!(cluster.perform(one, toward("blast", 63, 20)), Code::Ok);
                assert_eq!(
                    cluster.perform(one, toward("shoot", cell(cluster, target).x, 20)),
                    Code::Ok
                );
                cluster.run_ms(1000);
                assert_eq!(health(cluster, target), 100);
            }
        });
    }
}

#[test]
fn a_cast_takes_time_and_mana_and_walking_breaks_it() {
    twice(
        || arena().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 61, 65);
            let (caster, target) = (cluster.entity_of(ada), cluster.entity_of(bo));
            assert_eq!(cluster.perform(ada, at("zap", target)), Code::Ok);
            assert_eq!(cluster.perform(ada, at("lob", target)), Code::TooEarly);
            cluster.run_ms(800);
            assert_eq!(
                integer(cluster, bo, caster, PropertyKey::State),
                CreatureState::Skill as i64
            );
            assert_eq!((health(cluster, target), own(cluster, ada, PropertyKey::Mana)), (100, 20));
            assert_eq!(
                property(cluster, bo, caster, PropertyKey::Mana),
                None,
                "mana is its owner's business"
            );
            cluster.run_ms(400);
            assert_eq!(health(cluster, target), 80);
            assert_eq!(cluster.perform(ada, at("zap", target)), Code::NotEnoughMana);

            assert_eq!(cluster.perform(bo, at("zap", caster)), Code::Ok);
            cluster.walk(bo, 65, 21);
            cluster.run_ms(2000);
            assert_eq!(health(cluster, caster), 100);
        },
    );
}

#[test]
fn an_arrow_stops_at_the_first_body_or_wall_and_is_always_removed() {
    let world = || {
        let walled = arena_with(|cell| cell == Cell::new(64, 24)).solid();
        [(65, 20), (67, 20), (66, 26)]
            .into_iter()
            .fold(walled, |world, (x, y)| world.monster_at("dummy", Cell::new(x, y)))
    };
    let healths = twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 60, 70);
        // At two in a row, at one behind a wall, and at nothing.
        for (x, y) in [(67, 20), (66, 26), (70, 12)] {
            assert_eq!(cluster.perform(ada, toward("shoot", x, y)), Code::Ok);
            let [arrow] = seen(cluster, ada, "skill:shoot")[..] else { panic!("one arrow flies") };
            cluster.run_ms(1000);
            for who in [ada, bo] {
                let (enters, leaves) = cluster[who].sightings(arrow);
                assert_eq!((enters.len(), leaves.len()), (1, 1));
            }
            assert!(!cluster.bodies().contains_key(&arrow));
        }
        Vec::from_iter(seen(cluster, ada, "dummy").into_iter().map(|dummy| health(cluster, dummy)))
    });
    assert_eq!(healths, [43, 50, 50]);
}

#[test]
fn an_arrow_is_removed_even_if_its_node_dies() {
    let mut cluster = split_at_64(arena()).start();
    let (ada, bo) = pair(&mut cluster, 60, 66);
    cluster.perform(ada, toward("shoot", 70, 12));
    cluster.run_until("Bo saw the arrow", |cluster| !seen(cluster, bo, "skill:shoot").is_empty());
    cluster.kill_node(1);
    cluster.run_ms(4000);
    assert!(seen(&cluster, bo, "skill:shoot").is_empty());
}

#[test]
fn an_area_skill_hits_every_foe_in_it_that_no_wall_shields() {
    let cells = [(62, 20), (67, 23), (68, 20), (64, 17)];
    let walled = || arena_with(|cell| cell == Cell::new(64, 18));
    let world = || {
        cells.into_iter().fold(walled(), |world, (x, y)| world.monster_at("dummy", Cell::new(x, y)))
    };
    let healths = twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 61, 20);
        assert_eq!(cluster.perform(ada, toward("blast", 64, 20)), Code::Ok);
        cluster.run_ms(200);
        let dummies = seen(cluster, ada, "dummy");
        cells.map(|(x, y)| {
            health(
                cluster,
                *dummies.iter().find(|&&id| cell(cluster, id) == Cell::new(x, y)).unwrap(),
            )
        })
    });
    assert_eq!(healths, [48, 48, 50, 50]);
}

#[test]
fn buffs_change_stats_and_deal_damage_until_they_end() {
    let told = twice(
        || arena().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            let target = cluster.entity_of(bo);
            cluster.perform(ada, at("sting", target));
            cluster.run_ms(200);
            assert!(
                matches!(property(cluster, ada, target, PropertyKey::Buffs), Some(Value::Deadlines(it)) if it.ends_ms.contains_key("poison"))
            );
            cluster.run_ms(5000);
            assert_eq!(property(cluster, ada, target, PropertyKey::Buffs), None);
            cluster.perform(bo, skill("mend", None));
            cluster.perform(ada, at("slash", target));
            cluster.run_ms(2500);
            cluster.perform(ada, at("slash", target));
            cluster.run_ms(200);
            events(cluster, ada, target).join(", ")
        },
    );
    assert_eq!(
        told,
        "sting -0, poison -3, poison -3, poison -3, poison -3, cast mend, mend +12, slash -6, slash -10"
    );
}

#[test]
fn the_dead_can_only_respawn_and_come_back_as_a_new_entity() {
    twice(
        || arena().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            let (killer, corpse) = (cluster.entity_of(ada), cluster.entity_of(bo));
            cluster.perform(ada, at("smite", corpse));
            cluster.run_ms(200);
            assert_eq!(events(cluster, ada, corpse), ["smite -200", "death"]);
            assert_eq!(
                integer(cluster, ada, corpse, PropertyKey::State),
                CreatureState::Dead as i64
            );
            let walk = cluster.set_off(bo, 70, 20);
            assert_eq!(
                [cluster.result(bo, walk).code(), cluster.perform(bo, at("slash", killer))],
                [Code::Dead; 2]
            );
            assert_eq!(cluster.perform(ada, at("jab", corpse)), Code::NoTarget);

            assert_eq!(cluster.perform(bo, Action::Respawn(Respawn {})), Code::Ok);
            cluster.run_ms(500);
            assert_ne!(cluster.entity_of(bo), corpse);
            assert_eq!(
                (own(cluster, bo, PropertyKey::Health), cluster[ada].mirror.entity(corpse)),
                (100, None)
            );
        },
    );
}

#[test]
fn experience_is_shared_by_damage_and_raises_levels() {
    let outcome = twice(
        || arena().monster_at("dummy", Cell::new(64, 21)),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 65);
            let dummy = seen(cluster, ada, "dummy")[0];
            cluster.perform(bo, at("slash", dummy));
            cluster.run_ms(200);
            cluster.perform(ada, at("smite", dummy));
            cluster.run_ms(300);
            assert_eq!(events(cluster, bo, cluster.entity_of(ada)), ["cast smite", "level 2"]);
            [ada, bo].map(|who| {
                [PropertyKey::Experience, PropertyKey::Level, PropertyKey::Health]
                    .map(|key| own(cluster, who, key))
            })
        },
    );
    assert_eq!(outcome, [[80, 2, 110], [20, 1, 100]]);
}

#[test]
fn health_comes_back_only_out_of_combat() {
    let world =
        || arena().pvp().add("classes.toml", "health_regeneration = 4\nmana_regeneration = 1");
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 63, 64);
        cluster.perform(ada, at("slash", cluster.entity_of(bo)));
        let healths = [7500, 3000, 10_000].map(|wait_ms| {
            cluster.run_ms(wait_ms);
            own(cluster, bo, PropertyKey::Health)
        });
        assert_eq!(healths, [90, 94, 100]);
    });
}

#[test]
fn near_chat_reaches_those_who_see_the_speaker() {
    let heard = twice(arena, |cluster| {
        let (ada, bo) = pair(cluster, 60, 70);
        let far = cluster.enter_at("Cy", 71, 20);
        cluster.perform(
            ada,
            Action::Chat(Chat {
                channel: ChatChannel::Near.into(),
                text: "안녕 <b>".into(),
                to: String::new(),
            }),
        );
        cluster.run_ms(200);
        let line = |(_, body): &(u64, Body)| {
            if let Body::ChatLine(line) = body {
                Some(format!("{}: {}", line.from, line.text))
            } else {
                None
            }
        };
        [ada, bo, far].map(|who| String::from_iter(cluster[who].messages.iter().filter_map(line)))
    });
    assert_eq!(heard, ["Ada: 안녕 <b>", "Ada: 안녕 <b>", ""]);
}

#[test]
fn s4_leaving_a_fight_resets_nothing() {
    let world = || {
        arena()
            .pvp()
            .add("skills.toml", "ultimate = { shape = 'self', cooldown_seconds = 600 }")
            .set("classes.toml", "walker = { skills = ['slash', 'ultimate'] }")
    };
    for way in ["close", "log out", "log in again"] {
        twice(world, |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            let target = cluster.entity_of(bo);
            cluster.perform(bo, skill("ultimate", None));
            cluster.perform(ada, at("slash", target));
            cluster.run_ms(200);
            match way {
                "close" => cluster.close(bo),
                "log out" => assert_eq!(cluster.perform(bo, Action::LogOut(LogOut {})), Code::Ok),
                _ => _ = cluster.enter("Bo"),
            }
            cluster.run_ms(28_000);
            assert_eq!(cluster.perform(ada, at("slash", target)), Code::Ok, "the body stays");
            cluster.run_ms(5000);
            assert_eq!(cluster.bodies().contains_key(&target), way == "log in again");

            let back = cluster.enter("Bo");
            assert_eq!(
                (
                    own(cluster, back, PropertyKey::Health),
                    cluster.perform(back, skill("ultimate", None))
                ),
                (80, Code::TooEarly)
            );
            let Some(Value::Deadlines(cooldowns)) =
                property(cluster, back, cluster.entity_of(back), PropertyKey::Cooldowns)
            else {
                panic!()
            };
            assert!((565_000..571_000).contains(&(cooldowns.ends_ms["ultimate"] - cluster.now_ms)));
        });
    }
}
