//! Stats that a world declares, and the bonuses that scripts keep.

use tessera_proto::client::{Equip, Respawn, Unequip};

use super::*;

fn world() -> TestWorld {
    let world = arena()
        .pvp()
        .add("stats.toml", "strength = { gives = { health = 5, attack = 0.29 } }\nluck = {}")
        .add("classes.toml", "strength = 2")
        .replace("classes.toml", "per_level = {", "per_level = { strength = 1,")
        .add("items.toml", "belt = { slot = 'waist', bonus = { strength = 10 } }")
        .add("buffs.toml", "might = { bonus = { strength = 100, luck = -3 } }")
        .add("monsters.toml", "ogre = { strength = 20, wander_range = 0 }")
        .monster_at("ogre", Cell::new(66, 22));
    let head = "game.on_damage('lob', function(victim, blow) return blow.stats.strength + blow.stats.luck + blow.stats.speed, 'critical' end)
        game.on_level(function(player, level) player:tell(`level {level}`) end)
        game.on_respawn(function(player) player:tell(`back with {player.health}`) end)
        game.on_equip('*', function(player, stack) player:tell(`on {stack.item} {player:stat('strength')}`) end)
        game.on_unequip('belt', function(player, stack) player:tell(`off {stack.item}`) end)";
    with_requests(
        world,
        head,
        &[
            (
                "sheet",
                "player:tell(`{player:stat('strength')} {player:stat('luck')} {player.health_max} {player.attack}`)",
            ),
            ("might", "player:add_buff('might')"),
            (
                "train",
                "player:set_bonus('points', { strength = (player:bonus('points').strength or 0) + 1 })",
            ),
            ("reset", "player:transact({ take = { gold = 5 }, bonuses = { points = {} } })"),
            ("learn", "player:give_experience(500)"),
            ("die", "player:hurt(1e6)"),
            ("typo", "player:set_bonus('points', { strenght = 1 })"),
            ("spy", "player:near(9)[1]:stat('strength')"),
        ],
    )
}

#[test]
fn a_stat_adds_up_from_all_sources_and_gives_others() {
    twice(world, |cluster| {
        let ada = cluster.enter_with("Ada", 62, 20, &[("belt", 1)]);
        assert_eq!(told(cluster, ada, "sheet", ""), "2 0 110 0");
        let stack = stack_of(cluster, ada, "belt");
        act(cluster, ada, Action::Equip(Equip { stack }));
        assert_eq!(told(cluster, ada, "sheet", ""), "12 0 160 3");
        act(cluster, ada, Action::Unequip(Unequip { stack }));
        act(cluster, ada, request("learn", []));
        assert_eq!(notices(cluster, ada)[3..], ["off belt", "level 2", "level 3"]);
        assert_eq!(notices(cluster, ada)[1], "on belt 12");
        act(cluster, ada, request("might", []));
        assert_eq!(told(cluster, ada, "sheet", ""), "104 -3 640 32");

        let sheet = [("luck".to_owned(), (-3.0).into()), ("strength".into(), 104.0.into())];
        let Some(Value::Table(shown)) =
            property(cluster, ada, cluster.entity_of(ada), PropertyKey::Stats)
        else {
            panic!()
        };
        assert_eq!(shown.fields, sheet.into());
        assert_eq!(integer(cluster, ada, seen(cluster, ada, "ogre")[0], PropertyKey::Health), 200);
    });
}

#[test]
fn a_hit_carries_the_stats_that_others_cannot_read() {
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        act(cluster, ada, at("lob", cluster.entity_of(bo)));
        assert_eq!(events(cluster, bo, cluster.entity_of(bo)), ["lob -7"]);
        let is_critical = |(_, it): &(u64, Body)| matches!(it, Body::Event(Event { kind: Some(event::Kind::Hit(hit)), .. }) if hit.label == "critical");
        assert!(cluster[ada].messages.iter().any(is_critical));
        assert_eq!(property(cluster, bo, cluster.entity_of(ada), PropertyKey::Stats), None);
        assert_fails(cluster, bo, "spy", "only of the entity whose hook this is");
        assert_fails(cluster, bo, "typo", "luck, strength, not to `strenght`");
    });
}

#[test]
fn a_bonus_outlasts_death_a_hand_off_a_reload_and_a_log_out() {
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 58, 20);
        (0..3).for_each(|_| act(cluster, ada, request("train", [])));
        cluster.walk(ada, 72, 20);
        act(cluster, ada, request("die", []));
        act(cluster, ada, Action::Respawn(Respawn {}));
        assert_eq!(notices(cluster, ada), ["back with 125"]);
        cluster.reload(world().add("scripts/main.luau", "-- again").load());
        log_out(cluster, ada);
        let ada = cluster.enter("Ada");
        assert_eq!(ask(cluster, ada, "reset"), Code::NotOwned);
        assert_eq!(told(cluster, ada, "sheet", ""), "5 0 125 1");
    });
}

#[test]
fn a_bonus_that_commits_after_a_respawn_is_kept() {
    let head = "game.on_death('*', function(me)
        me:transact({ take = { gold = 1 }, bonuses = { scar = { attack = 7 } } })
    end)";
    let world = with_requests(arena(), head, &[("die", "player:hurt(1e6)")]);
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 1)]);
    cluster.network.delay(tessera_tests::Host::Zone(1), tessera_tests::Host::Database, 400);
    assert_eq!(ask(&mut cluster, ada, "die"), Code::Ok);
    act(&mut cluster, ada, Action::Respawn(Default::default()));
    cluster.run_ms(3000);
    assert_eq!((holdings(&cluster, ada), own(&cluster, ada, PropertyKey::Attack)), ("".into(), 7));
}

#[test]
fn a_transaction_whose_bonuses_do_not_fit_takes_nothing() {
    let buy = "local bonuses = {}
        for i = 1, 20 do bonuses[`{player:count('gold')} {i} {string.rep('x', 40)}`] = { attack = 1 } end
        player:transact({ take = { gold = 1 }, bonuses = bonuses })";
    let mut cluster = Setup::new(with_requests(arena(), "", &[("buy", buy)]).load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 50)]);
    let mut bought = 0;
    let refusal = loop {
        cluster.run_ms(250);
        match ask(&mut cluster, ada, "buy") {
            Code::Ok => bought += 1,
            code => break code,
        }
    };
    cluster.run_ms(250);
    assert_eq!(
        (refusal, holdings(&cluster, ada)),
        (Code::TooLong, format!("{} gold", 50 - bought))
    );
    assert_eq!(own(&cluster, ada, PropertyKey::Attack), 20 * bought);
}
