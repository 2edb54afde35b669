//! Pets, which go where their owners go.

use tessera_proto::client::Respawn;

use super::*;

fn world() -> TestWorld {
    let world = arena()
        .solid()
        .add(
            "world.toml",
            "spaces.cave.map = 'field.map'\nspaces.cave.instances = 2\nspaces.cave.view_range = 10",
        )
        .add(
            "portals.toml",
            "down = { area = { x = 80, y = 20 }, to_space = 'cave', to = { x = 5, y = 5 } }",
        )
        .add("monsters.toml", "dog = { skills = ['slash'], experience = 50, loot = 'hoard' }")
        .add("monsters.toml", "boss = { health = 30, wander_range = 0 }");
    let head = "game.on_spawn('boss', function(me) me:spawn('dummy', { owner = me }) me:spawn('dummy', { owner = me }) end)
        game.on_home('boss', function(me) me:pets('dummy')[1]:remove() end)";
    with_requests(
        world,
        head,
        &[
            ("call", "player:spawn('dog', { owner = player })"),
            ("lead", "player:spawn('dummy', { owner = player })"),
            ("pets", "player:tell(tostring(#player:pets()))"),
            ("die", "player:hurt(1e6)"),
        ],
    )
}

#[track_caller]
fn assert_at_heel(cluster: &Cluster, owner: Who, dog: u64) {
    assert_eq!((seen(cluster, owner, "dog"), all(cluster, "dog")), (vec![dog], vec![dog]));
    assert!(cell(cluster, dog).reach(cluster.position_of(owner).cell()) <= 2);
    assert_eq!(cluster.owners_of(dog), cluster.owners_of(cluster.entity_of(owner)));
    assert_eq!(cluster.bodies()[&dog].owner(), Some(cluster.entity_of(owner)));
}

#[test]
fn a_pet_follows_over_a_border_through_a_portal_a_reload_and_a_death() {
    twice(world, |cluster| {
        let (ada, bo) = (cluster.enter_at("Ada", 56, 20), cluster.enter_at("Bo", 66, 24));
        act(cluster, ada, request("call", []));
        let dog = all(cluster, "dog")[0];
        cluster.set_off(ada, 74, 20);
        for _ in 0..100 {
            cluster.run_ms(50);
            assert_eq!(seen(cluster, ada, "dog"), [dog]);
        }
        assert_at_heel(cluster, ada, dog);
        assert_eq!(cluster[bo].sightings(dog).0.len(), 1, "an onlooker notices no hand-off");

        cluster.set_off(ada, 80, 20);
        cluster.run_ms(8000);
        assert_eq!(cluster.position_of(ada).cell(), Cell::new(5, 5));
        assert_at_heel(cluster, ada, dog);
        cluster.reload(world().add("scripts/main.luau", "-- again").load());
        cluster.run_ms(500);
        assert_at_heel(cluster, ada, dog);
        act(cluster, ada, request("die", []));
        act(cluster, ada, Action::Respawn(Respawn {}));
        cluster.run_ms(6000);
        assert_at_heel(cluster, ada, dog);

        log_out(cluster, ada);
        assert_eq!(all(cluster, "dog").len(), 0);
    });
}

#[test]
fn a_pet_fights_for_its_owner_and_earns_her_the_kill() {
    twice(
        || world().monster_at("dummy", Cell::new(68, 20)),
        |cluster| {
            let (ada, bo) = pair(cluster, 61, 66);
            act(cluster, ada, request("call", []));
            let (dog, dummy) = (all(cluster, "dog")[0], all(cluster, "dummy")[0]);
            assert_eq!(
                [ada, bo].map(|who| cluster.perform(who, at("lob", dog))),
                [Code::Protected; 2]
            );
            act(cluster, ada, at("chill", dummy));
            cluster.run_until("it died", |cluster| health(cluster, dummy) == 0);
            cluster.run_ms(3000);
            assert_eq!(own(cluster, ada, PropertyKey::Experience), 100);
            let reserved_for =
                integer(cluster, ada, all(cluster, "item:pelt")[0], PropertyKey::ReservedFor);
            assert_eq!(reserved_for as u64, cluster.character_of(ada));
            assert_at_heel(cluster, ada, dog);
        },
    );
}

#[test]
fn a_pet_defends_its_owner_and_its_own_death_gives_nothing() {
    twice(
        || world().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            act(cluster, ada, request("call", []));
            act(cluster, bo, at("lob", cluster.entity_of(ada)));
            cluster
                .run_until("the dog bit", |cluster| health(cluster, cluster.entity_of(bo)) < 100);
            act(cluster, bo, at("smite", all(cluster, "dog")[0]));
            assert_eq!(told(cluster, ada, "pets", ""), "0");
            assert_eq!(
                (own(cluster, bo, PropertyKey::Experience), all(cluster, "item:pelt").len()),
                (0, 0)
            );
        },
    );
}

#[test]
fn pets_are_limited_and_a_monsters_vanish_when_it_dies() {
    twice(
        || world().monster_at("boss", Cell::new(68, 26)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 62, 20);
            cluster.run_ms(300);
            assert_eq!(all(cluster, "dummy").len(), 2);
            act(cluster, ada, at("smite", all(cluster, "boss")[0]));
            assert_eq!(all(cluster, "dummy").len(), 0);
            (0..17).for_each(|_| _ = ask(cluster, ada, "call"));
            assert_eq!(told(cluster, ada, "pets", ""), "16");
            assert!(script_errors(cluster)[0].contains("its owner has 16 pets"));
        },
    );
}

#[test]
fn an_escort_follows_on_under_attack() {
    twice(
        || world().pvp(),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            act(cluster, ada, request("lead", []));
            let escort = all(cluster, "dummy")[0];
            act(cluster, bo, at("lob", escort));
            cluster.walk(ada, 74, 22);
            cluster.run_ms(1500);
            assert!(cell(cluster, escort).x >= 72);
            assert_eq!(health(cluster, escort), 25, "it does not recover in a fight");
        },
    );
}

#[test]
fn a_boss_that_has_gone_home_is_told_so() {
    twice(
        || world().monster_at("boss", Cell::new(68, 26)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 62, 20);
            act(cluster, ada, at("chill", all(cluster, "boss")[0]));
            act(cluster, ada, request("die", []));
            cluster.run_ms(1000);
            assert_eq!(all(cluster, "dummy").len(), 1);
        },
    );
}
