//! Skills that are learned, that help friends, and that are dodged, and their shapes.

use super::*;

fn world() -> TestWorld {
    let skills = "cure = { targets = 'friends', range = 6, heal = 40, dispels = ['harmful'] }
        hymn = { targets = 'friends', shape = 'area', range = 0, radius = 5, heal = 10 }
        breath = { shape = 'cone', range = 4, degrees = 90, damage = 1 }
        beam = { shape = 'line', range = 6, damage = 1 }
        hex = { range = 8, damage = 5, buff = 'slow', knock_back = 2 }
        blink = { shape = 'area', range = 8, radius = 0 }";
    let world = with_skills(arena(), skills).add("skills.toml", "roar = { shape = 'self' }");
    let head = "game.on_damage('hex', function() return false end)
        game.on_hit('hex', function(victim) victim:hurt(1) end)
        game.on_heal('hymn', function(_, healing) return healing.heal + healing.stats.mana end)
        game.on_cast('blink', function(me, aim) me:teleport({ x = aim.x, y = aim.y }) end)";
    with_requests(
        world,
        head,
        &[
            ("bleed", "player:hurt(70) player:add_buff('slow')"),
            (
                "buy",
                "player:transact({ take = { gold = 5 }, learn = { 'roar' }, forget = { 'jab' } })",
            ),
            (
                "knows",
                "player:tell(`{player:knows('roar')} {player:knows('jab')} {player:skills()[#player:skills()]}`)",
            ),
            ("meteor", "player:cast('blast', { x = 66, y = 20 })"),
        ],
    )
}

#[test]
fn a_skill_for_friends_helps_only_friends() {
    twice(
        || world().monster_at("dummy", Cell::new(64, 22)),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            let (ada_id, bo_id, dummy) =
                (cluster.entity_of(ada), cluster.entity_of(bo), all(cluster, "dummy")[0]);
            [ada, bo].into_iter().for_each(|who| act(cluster, who, request("bleed", [])));
            act(cluster, ada, at("cure", bo_id));
            assert_eq!(
                (health(cluster, bo_id), property(cluster, ada, bo_id, PropertyKey::Buffs)),
                (70, None)
            );
            assert_eq!(cluster.perform(ada, at("cure", dummy)), Code::Protected);
            act(cluster, ada, skill("hymn", None));
            assert_eq!([ada_id, bo_id].map(|id| health(cluster, id)), [90, 100]);
            act(cluster, ada, skill("cure", None));
            assert_eq!(health(cluster, ada_id), 100);
            assert_eq!(events(cluster, ada, dummy), [""; 0]);
        },
    );
}

#[test]
fn with_pvp_only_a_party_is_helped() {
    twice(
        || world().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            assert_eq!(cluster.perform(ada, at("cure", cluster.entity_of(bo))), Code::Protected);
            form_party(cluster, ada, bo);
            act(cluster, ada, at("cure", cluster.entity_of(bo)));
        },
    );
}

#[test]
fn cones_lines_and_a_scripts_aim_reach_just_their_cells() {
    let cells = [(64, 20), (65, 23), (64, 23), (67, 20), (60, 20), (66, 21), (69, 20)];
    let world =
        || cells.iter().fold(world(), |it, &(x, y)| it.monster_at("dummy", Cell::new(x, y)));
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 62, 20);
        cluster.run_ms(300);
        let mut hit_by = |action| {
            cluster[ada].messages.clear();
            act(cluster, ada, action);
            let hit = all(cluster, "dummy")
                .into_iter()
                .filter(|&id| !events(cluster, ada, id).is_empty());
            let mut hit = Vec::from_iter(hit.map(|id| cell(cluster, id)).map(|it| (it.x, it.y)));
            hit.sort();
            hit
        };
        assert_eq!(hit_by(toward("breath", 100, 20)), [(64, 20), (65, 23), (66, 21)]);
        assert_eq!(hit_by(toward("beam", 63, 20)), [(64, 20), (67, 20)]);
        assert_eq!(hit_by(request("meteor", [])).len(), 6);
        act(cluster, ada, toward("blink", 58, 25));
        assert_eq!(cluster.position_of(ada).cell(), Cell::new(58, 25));
    });
}

#[test]
fn a_dodged_skill_does_nothing_but_start_the_fight() {
    twice(
        || world().monster_at("boar", Cell::new(66, 20)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 62, 20);
            let boar = all(cluster, "boar")[0];
            act(cluster, ada, at("hex", boar));
            let is_miss = |(_, it): &(u64, Body)| matches!(it, Body::Event(Event { kind: Some(event::Kind::Hit(hit)), .. }) if hit.missed);
            assert!(cluster[ada].messages.iter().any(is_miss));
            assert_eq!(
                (health(cluster, boar), property(cluster, ada, boar, PropertyKey::Buffs)),
                (100, None)
            );
            assert!(cell(cluster, boar).x <= 66);
            assert_eq!(cluster.bodies()[&boar].target(), Some(cluster.entity_of(ada)));
        },
    );
}

#[test]
fn a_bought_skill_commits_with_its_price() {
    let mut cluster = split_at_64(world()).start();
    let (ada, poor) =
        (cluster.enter_with("Ada", 62, 20, &[("gold", 5)]), cluster.enter_at("Bo", 60, 20));
    assert_eq!(ask(&mut cluster, poor, "buy"), Code::NotOwned);
    assert_eq!(cluster.perform(poor, skill("roar", None)), Code::UnknownSkill);
    assert_eq!(ask(&mut cluster, ada, "buy"), Code::Ok);
    replace_node(&mut cluster, 1);
    assert_eq!(told(&mut cluster, ada, "knows", ""), "true false roar");
    assert_eq!(cluster.perform(ada, skill("jab", None)), Code::UnknownSkill);
    act(&mut cluster, ada, skill("roar", None));
    let Some(Value::Table(skills)) =
        property(&cluster, ada, cluster.entity_of(ada), PropertyKey::Skills)
    else {
        panic!()
    };
    assert_eq!((skills.fields.len(), skills.fields["roar"].as_number()), (18, Some(18.0)));
}
