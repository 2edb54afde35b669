//! Who fights whom.

use super::*;

fn world() -> TestWorld {
    let factions = "town = { hostile = ['vermin'], friendly = ['red'] }
        vermin = { hostile = ['town'] }
        red = { hostile = ['blue'] }
        blue = {}";
    let monsters = "guard = { faction = 'town', sight = 8, skills = ['sweep'], wander_range = 0 }
        pest = { faction = 'vermin', health = 40, skills = ['bite'], wander_range = 0, experience = 100, loot = 'hoard' }
        priest = { faction = 'town', skills = ['cure'], wander_range = 0 }";
    let world = with_skills(
        arena(),
        "cure = { targets = 'friends', range = 6, heal = 40, cooldown_seconds = 1 }",
    )
    .add(
        "skills.toml",
        "sweep = { shape = 'area', range = 0, radius = 2, damage = 5, cooldown_seconds = 1 }",
    )
    .add("factions.toml", factions)
    .add("monsters.toml", monsters);
    with_requests(world, "", &[("join", "player:set_faction(a)"), ("bleed", "player:hurt(50)")])
}

fn skirmish() -> TestWorld {
    world().monster_at("guard", Cell::new(61, 20)).monster_at("pest", Cell::new(66, 20))
}

#[test]
fn a_guard_kills_vermin_and_that_earns_nobody_anything() {
    twice(skirmish, |cluster| {
        let (guard, pest) = (all(cluster, "guard")[0], all(cluster, "pest")[0]);
        let ada = cluster.enter_at("Ada", 65, 21);
        cluster.run_until("the pest died", |cluster| health(cluster, pest) == 0);
        assert!(health(cluster, guard) < 100, "it fought back");
        cluster.run_ms(1000);
        assert_eq!(events(cluster, ada, cluster.entity_of(ada)), [""; 0]);
        assert_eq!(
            (own(cluster, ada, PropertyKey::Experience), all(cluster, "item:pelt")),
            (0, vec![])
        );
    });
}

#[test]
fn a_player_who_helps_a_guard_earns_her_share() {
    twice(skirmish, |cluster| {
        let (ada, pest) = (cluster.enter_at("Ada", 66, 24), all(cluster, "pest")[0]);
        cluster.run_until("the guard struck", |cluster| health(cluster, pest) < 40);
        act(cluster, ada, at("lob", pest));
        cluster.run_until("the pest died", |cluster| health(cluster, pest) == 0);
        cluster.run_ms(500);
        assert_eq!(own(cluster, ada, PropertyKey::Experience), 100 * 25 / 40);
        let reserved_for =
            integer(cluster, ada, all(cluster, "item:pelt")[0], PropertyKey::ReservedFor);
        assert_eq!(reserved_for as u64, cluster.character_of(ada));
    });
}

#[test]
fn a_neutral_can_be_attacked_and_a_friend_is_healed() {
    twice(
        || world().monster_at("priest", Cell::new(65, 20)),
        |cluster| {
            let (ada, priest) = (cluster.enter_at("Ada", 62, 20), all(cluster, "priest")[0]);
            act(cluster, ada, request("bleed", []));
            assert_eq!(cluster.perform(ada, at("cure", priest)), Code::Protected);
            assert_eq!(health(cluster, cluster.entity_of(ada)), 50);
            act(cluster, ada, request("join", [("a", "red".into())]));
            assert_eq!(cluster.perform(ada, at("lob", priest)), Code::Protected);
            cluster.run_ms(2000);
            assert_eq!(health(cluster, cluster.entity_of(ada)), 100);
            act(cluster, ada, request("join", []));
            act(cluster, ada, at("lob", priest));
        },
    );
}

#[test]
fn with_pvp_a_declared_faction_makes_players_friends() {
    twice(
        || world().pvp().monster_at("wolf", Cell::new(64, 40)),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            let bo_id = cluster.entity_of(bo);
            for (side, harm, help) in
                [("red", Code::Protected, Code::Ok), ("blue", Code::Ok, Code::Protected)]
            {
                act(cluster, ada, request("join", [("a", "red".into())]));
                act(cluster, bo, request("join", [("a", side.into())]));
                cluster.run_ms(1000);
                assert_eq!(
                    ["lob", "cure"].map(|skill| cluster.perform(ada, at(skill, bo_id))),
                    [harm, help]
                );
            }
            // A plain monster hunts a player of any faction.
            cluster.walk(bo, 66, 34);
            cluster.run_ms(500);
            assert_eq!(cluster.bodies()[&all(cluster, "wolf")[0]].target(), Some(bo_id));
        },
    );
}
