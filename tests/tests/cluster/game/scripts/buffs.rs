//! Buffs that control, stack, and outlast death.

use tessera_proto::client::{MoveTo, Respawn};

use super::*;

fn world() -> TestWorld {
    let skills = "stun = { range = 8, buff = 'stunned' }
        lull = { range = 8, buff = 'asleep' }
        cut = { range = 8, buff = 'bleeding' }";
    let buffs = "stunned = { seconds = 2, prevents = ['move', 'cast', 'use'], tags = ['stun'] }
        asleep = { seconds = 20, prevents = ['move'], breaks_on_damage = true }
        bleeding = { seconds = 3, damage = 2, stacks = 3, bonus = { defence = -1 } }
        steady = { immune = ['stun'] }
        cursed = { seconds = 60, damage = 1, outlasts_death = true }";
    let world = with_skills(arena().pvp(), skills).add("buffs.toml", buffs);
    with_requests(
        world,
        "game.on_pulse('bleeding', function(_, hit) return hit.damage / 2 end)",
        &[
            ("buff", "player:add_buff(a)"),
            ("dispel", "player:dispel(a)"),
            ("die", "player:hurt(1e6)"),
        ],
    )
}

fn buffs(cluster: &Cluster, who: Who) -> Vec<String> {
    cluster.bodies()[&cluster.entity_of(who)].buffs().cloned().collect()
}

#[test]
fn a_stun_pauses_a_walk_and_refuses_commands_until_it_ends() {
    twice(world, |cluster| {
        let (ada, bo) =
            (cluster.enter_at("Ada", 62, 20), cluster.enter_with("Bo", 66, 20, &[("potion", 1)]));
        let (ada_id, stack) = (cluster.entity_of(ada), stack_of(cluster, bo, "potion"));
        cluster.set_off(bo, 66, 28);
        cluster.run_ms(200);
        act(cluster, ada, at("stun", cluster.entity_of(bo)));
        let stopped_at = cluster.position_of(bo);
        let away = Action::MoveTo(MoveTo { destination: Some(Cell::new(70, 20).centre().into()) });
        for action in [away, at("lob", ada_id), Action::UseItem(UseItem { stack })] {
            assert_eq!(cluster.perform(bo, action), Code::TooEarly);
        }
        assert_eq!(cluster.position_of(bo), stopped_at);
        cluster.run_ms(4000);
        assert_eq!(cluster.position_of(bo).cell(), Cell::new(66, 28));
    });
}

#[test]
fn a_stun_breaks_a_cast_and_holds_a_monster() {
    twice(
        || world().monster_at("boar", Cell::new(65, 24)),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            let (ada_id, boar) = (cluster.entity_of(ada), all(cluster, "boar")[0]);
            act(cluster, bo, at("zap", ada_id));
            act(cluster, ada, at("stun", cluster.entity_of(bo)));
            act(cluster, ada, at("stun", boar));
            cluster.run_ms(1200);
            assert_eq!((health(cluster, ada_id), cell(cluster, boar)), (100, Cell::new(65, 24)));
            cluster.run_ms(2500);
            assert!(health(cluster, ada_id) < 100);
        },
    );
}

#[test]
fn buffs_stack_break_and_are_resisted_and_dispelled() {
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        let bo_id = cluster.entity_of(bo);
        act(cluster, ada, at("lull", bo_id));
        (0..4).for_each(|_| assert_eq!(cluster.perform(ada, at("cut", bo_id)), Code::Ok));
        cluster.run_ms(200);
        assert_eq!(buffs(cluster, bo), ["asleep", "bleeding"]);
        assert_eq!(own(cluster, bo, PropertyKey::Defence), -3);
        cluster.run_ms(1000);
        assert_eq!((health(cluster, bo_id), buffs(cluster, bo)), (97, vec!["bleeding".into()]));

        assert_eq!(ask_with(cluster, bo, "buff", "steady"), Code::Ok);
        act(cluster, ada, at("stun", bo_id));
        assert_eq!(ask_with(cluster, bo, "dispel", "harmful"), Code::Ok);
        assert_eq!(buffs(cluster, bo), ["steady"]);
        assert_eq!(ask_with(cluster, bo, "dispel", "stnu"), Code::ScriptFailed);
    });
}

#[test]
fn only_a_buff_that_says_so_outlasts_death() {
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 62, 20);
        let corpse = cluster.entity_of(ada);
        ["cursed", "slow"].into_iter().for_each(|buff| _ = ask_with(cluster, ada, "buff", buff));
        act(cluster, ada, request("die", []));
        cluster.run_ms(2500);
        assert_eq!(events(cluster, ada, corpse).iter().filter(|it| *it == "death").count(), 1);
        act(cluster, ada, Action::Respawn(Respawn {}));
        assert_eq!(buffs(cluster, ada), ["cursed"]);
    });
}
