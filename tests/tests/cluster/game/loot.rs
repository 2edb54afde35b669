use tessera_proto::client::{Drop, Equip, LogOut, PickUp, ResultCode as Code, Unequip, UseItem};
use tessera_proto::cluster::{Locate, job, outcome};
use tessera_tests::{Host, TICK_MS};

use super::*;

fn pick_up(entity: u64) -> Action {
    Action::PickUp(PickUp { entity })
}

fn drop(stack: u64, count: i64) -> Action {
    Action::Drop(Drop { stack, count })
}

fn with_dummy() -> TestWorld {
    arena().monster_at("dummy", Cell::new(64, 21))
}

/// Returns the loot.
fn kill_dummy(cluster: &mut Cluster, killer: Who) -> u64 {
    cluster.perform(killer, at("smite", seen(cluster, killer, "dummy")[0]));
    cluster.run_ms(300);
    let [loot] = seen(cluster, killer, "item:pelt")[..] else { panic!("one stack is dropped") };
    loot
}

#[test]
fn loot_is_first_the_killers_then_anyones_then_gone() {
    twice(with_dummy, |cluster| {
        let (ada, bo) = pair(cluster, 63, 65);
        let loot = kill_dummy(cluster, ada);
        assert_eq!(integer(cluster, bo, loot, PropertyKey::Count), 3);
        assert_eq!(
            [cluster.perform(bo, pick_up(loot)), cluster.perform(ada, pick_up(loot))],
            [Code::Reserved, Code::Ok]
        );
        assert_eq!(holdings(cluster, ada), "3 pelt");
        cluster.run_ms(11_000);

        let loot = kill_dummy(cluster, ada);
        cluster.run_ms(15_000);
        assert_eq!(
            (cluster.perform(bo, pick_up(loot)), holdings(cluster, bo)),
            (Code::Ok, "3 pelt".into())
        );
        cluster.run_ms(300);

        let loot = kill_dummy(cluster, ada);
        cluster.run_ms(59_000);
        assert_eq!(seen(cluster, ada, "item:pelt"), [loot]);
        cluster.run_ms(2000);
        assert_eq!(
            (seen(cluster, ada, "item:pelt").len(), cluster.perform(ada, pick_up(loot))),
            (0, Code::NoTarget)
        );
    });
}

#[test]
fn a_full_inventory_leaves_the_item_on_the_ground() {
    twice(with_dummy, |cluster| {
        let ada = cluster.enter_with("Ada", 63, 20, &[("sword", 1), ("axe", 1), ("pelt", 8)]);
        let loot = kill_dummy(cluster, ada);
        assert_eq!(cluster.perform(ada, pick_up(loot)), Code::InventoryFull);
        assert_eq!(
            (holdings(cluster, ada), seen(cluster, ada, "item:pelt")),
            ("1 axe, 1 sword, 8 pelt".into(), vec![loot])
        );
        // What is worn takes no room.
        cluster.perform(ada, Action::Equip(Equip { stack: stack_of(cluster, ada, "sword") }));
        assert_eq!(cluster.perform(ada, pick_up(loot)), Code::Ok);
        assert_eq!(holdings(cluster, ada), "1 axe, 1 pelt, 1 sword hand, 10 pelt");
    });
}

#[test]
fn what_one_drops_another_can_take() {
    let after = twice(arena, |cluster| {
        let ada = cluster.enter_with("Ada", 63, 20, &[("pelt", 8), ("gold", 50)]);
        let bo = cluster.enter_at("Bo", 65, 20);
        // She stands in the other node's zone, though it does not have her.
        cluster.walk(ada, 66, 20);
        assert_eq!(
            [
                cluster.perform(ada, drop(stack_of(cluster, ada, "pelt"), 3)),
                cluster.perform(ada, drop(0, 20))
            ],
            [Code::Ok; 2]
        );
        cluster.run_ms(200);
        for item in ["item:pelt", "item:gold"] {
            assert_eq!(cluster.perform(bo, pick_up(seen(cluster, bo, item)[0])), Code::Ok);
        }
        cluster.run_ms(200);
        assert_eq!(cluster.view_of(ada).len(), 2);
        [ada, bo].map(|who| holdings(cluster, who))
    });
    assert_eq!(after, ["5 pelt, 30 gold", "3 pelt, 20 gold"]);
}

#[test]
fn bad_transactions_get_a_code_and_change_nothing() {
    twice(
        || with_dummy().pvp(),
        |cluster| {
            let ada = cluster.enter_with("Ada", 60, 20, &[("pelt", 8), ("gold", 50)]);
            let bo = cluster.enter_with("Bo", 65, 20, &[("potion", 1)]);
            let (loot, mine, theirs) = (
                kill_dummy(cluster, ada),
                stack_of(cluster, ada, "pelt"),
                stack_of(cluster, bo, "potion"),
            );
            let before = inventory(cluster, ada);
            let cases = [
                (pick_up(loot), Code::OutOfRange),
                (pick_up(1 << 39), Code::NoTarget),
                (drop(mine, 0), Code::BadCount),
                (drop(mine, -1), Code::BadCount),
                (drop(0, i64::MAX), Code::BadCount),
                (drop(mine, 9), Code::NotOwned),
                (drop(0, 51), Code::NotOwned),
                (drop(theirs, 1), Code::NotOwned),
                (Action::UseItem(UseItem { stack: theirs }), Code::NotOwned),
                (Action::UseItem(UseItem { stack: mine }), Code::NotUsable),
                (Action::Equip(Equip { stack: mine }), Code::NotUsable),
            ];
            for (action, code) in cases {
                assert_eq!(cluster.perform(ada, action.clone()), code, "{action:?}");
            }
            let number = cluster.command_as(ada, drop(mine, 1), 0);
            assert_eq!(cluster.result(ada, number).code(), Code::Malformed);
            cluster.perform(bo, at("smite", cluster.entity_of(ada)));
            cluster.run_ms(200);
            assert_eq!(cluster.perform(ada, drop(mine, 1)), Code::Dead);
            assert_eq!(inventory(cluster, ada), before);
        },
    );
}

#[test]
fn equipment_changes_stats() {
    let told = twice(with_dummy, |cluster| {
        let ada = cluster.enter_with("Ada", 63, 20, &[("sword", 1), ("axe", 1)]);
        let (dummy, sword, axe) = (
            seen(cluster, ada, "dummy")[0],
            stack_of(cluster, ada, "sword"),
            stack_of(cluster, ada, "axe"),
        );
        let changes = [
            Action::Equip(Equip { stack: sword }),
            Action::Equip(Equip { stack: axe }),
            Action::Unequip(Unequip { stack: axe }),
        ];
        let health_max = changes.map(|change| {
            assert_eq!(
                [cluster.perform(ada, change), cluster.perform(ada, at("jab", dummy))],
                [Code::Ok; 2]
            );
            own(cluster, ada, PropertyKey::HealthMax)
        });
        cluster.run_ms(200);
        (events(cluster, ada, dummy).join(", "), health_max)
    });
    assert_eq!(told, ("jab -6, jab -9, jab -1".into(), [100, 120, 100]));
}

#[test]
fn a_potion_is_never_spent_without_its_healing_or_healed_without_being_spent() {
    for is_committed in [false, true] {
        let mut cluster = split_at_64(arena().pvp()).start();
        let (ada, bo) =
            (cluster.enter_with("Ada", 63, 20, &[("potion", 2)]), cluster.enter_at("Bo", 64, 20));
        let target = cluster.entity_of(ada);
        (0..2).for_each(|_| _ = cluster.perform(bo, at("lob", target)));
        cluster.run_ms(2020);

        let drink = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "potion") });
        let number = cluster.command_as(ada, drink.clone(), 77);
        let (from, to) = if is_committed {
            (Host::Database, Host::Zone(1))
        } else {
            (Host::Zone(1), Host::Database)
        };
        cluster.run_until("no job was in flight", |cluster| {
            cluster.zones[&1].stats().jobs_in_flight == 0
        });
        cluster.network.hold(from, to);
        cluster.run_ms(300);
        assert_eq!(
            (health(&cluster, target), holdings(&cluster, ada)),
            (50, "2 potion".into()),
            "nothing changes before the commit"
        );
        cluster.kill_node(1);
        cluster.start_node(cluster.setup.holdings[0].clone());
        assert_eq!(cluster.result(ada, number).code(), Code::Interrupted);
        cluster.run_ms(1000);
        let state =
            |cluster: &Cluster| (own(cluster, ada, PropertyKey::Health), holdings(cluster, ada));
        assert_eq!(
            state(&cluster),
            if is_committed { (80, "1 potion".into()) } else { (50, "2 potion".into()) }
        );

        // Sent again, it happens once either way.
        let number = cluster.command_as(ada, drink, 77);
        assert_eq!(cluster.result(ada, number).code(), Code::Ok);
        cluster.run_ms(200);
        assert_eq!(state(&cluster), (80, "1 potion".into()));
    }
}

#[test]
fn items_outlast_a_log_out_and_the_ground_outlasts_its_node() {
    let mut cluster = split_at_64(arena()).start();
    let ada = cluster.enter_with("Ada", 60, 20, &[("pelt", 8), ("sword", 1)]);
    cluster.command(ada, Action::Equip(Equip { stack: stack_of(&cluster, ada, "sword") }));
    cluster.command(ada, drop(stack_of(&cluster, ada, "pelt"), 3));
    cluster.perform(ada, Action::LogOut(LogOut {}));
    cluster.run_ms(500);
    cluster.kill_node(1);
    cluster.start_node(cluster.setup.holdings[0].clone());
    cluster.run_ms(500);
    let back = cluster.enter("Ada");
    cluster.run_ms(100);
    assert_eq!(
        (holdings(&cluster, back), own(&cluster, back, PropertyKey::Attack)),
        ("1 sword hand, 5 pelt".into(), 5)
    );
    assert_eq!(seen(&cluster, back, "item:pelt").len(), 1);
}

#[test]
fn two_who_grab_one_item_in_the_same_tick_get_it_once() {
    twice(arena, |cluster| {
        let (ada, bo) =
            (cluster.enter_with("Ada", 63, 20, &[("sword", 1)]), cluster.enter_at("Bo", 64, 20));
        cluster.perform(ada, drop(stack_of(cluster, ada, "sword"), 1));
        cluster.run_ms(200);
        let sword = seen(cluster, bo, "item:sword")[0];
        // So that the second comes during the first one's commit.
        cluster.network.delay(Host::Zone(1), Host::Database, 100);
        let grabs = [ada, bo].map(|who| (who, cluster.command(who, pick_up(sword))));
        let mut outcomes =
            grabs.map(|(who, number)| (cluster.result(who, number).code(), holdings(cluster, who)));
        outcomes.sort();
        assert_eq!(outcomes, [(Code::Ok, "1 sword".into()), (Code::NoTarget, String::new())]);
    });
}

#[test]
fn i1_two_killing_hits_and_two_grabs_while_one_node_lags() {
    for lagging in [1, 2] {
        twice(with_dummy, |cluster| {
            let (ada, bo) = pair(cluster, 63, 65);
            let dummy = seen(cluster, ada, "dummy")[0];
            [ada, bo].into_iter().for_each(|who| _ = cluster.command(who, at("smite", dummy)));
            cluster.run_ms(16_000);
            assert_eq!(
                [ada, bo].map(|who| events(cluster, who, dummy)),
                [["smite -200", "death"]; 2]
            );
            assert_eq!(
                own(cluster, ada, PropertyKey::Experience)
                    + own(cluster, bo, PropertyKey::Experience),
                100
            );
            let [loot] = seen(cluster, ada, "item:pelt")[..] else { panic!("one loot roll") };

            cluster.network.delay(Host::Zone(lagging), Host::Database, 400);
            let grabs = [ada, bo].map(|who| (who, cluster.command(who, pick_up(loot))));
            let mut outcomes = grabs
                .map(|(who, number)| (cluster.result(who, number).code(), holdings(cluster, who)));
            outcomes.sort();
            assert_eq!(outcomes, [(Code::Ok, "3 pelt".into()), (Code::NoTarget, String::new())]);
            assert_eq!(cluster.database.audit_now().unwrap().items, 1);
        });
    }
}

#[test]
fn s1_a_second_log_in_keeps_unsaved_progress_and_a_queued_drop_happens_once() {
    let mut setup = split_at_64(with_dummy());
    setup.gateways = 2;
    let mut cluster = setup.start();
    let first = cluster.enter_with("Ada", 63, 20, &[("potion", 5)]);
    let dropping = drop(stack_of(&cluster, first, "potion"), 2);
    cluster.network.hold(Host::Zone(1), Host::Database);
    cluster.perform(first, at("smite", seen(&cluster, first, "dummy")[0]));
    cluster.command_as(first, dropping.clone(), 77);
    cluster.run_ms(300);

    let second = cluster.start_entering(2, "Ada");
    cluster.run_until("it entered", |cluster| cluster[second].mirror.is_complete());
    let number = cluster.command_as(second, dropping, 77);
    cluster.run_ms(300);
    cluster.network.release_all();
    assert_eq!(cluster.result(second, number).code(), Code::Ok);
    cluster.run_ms(300);
    assert!(!cluster[first].is_open && crate::population(&cluster).0 == 1);
    assert_eq!(
        (own(&cluster, second, PropertyKey::Experience), holdings(&cluster, second)),
        (100, "3 potion".into())
    );
    assert_eq!(seen(&cluster, second, "item:potion").len(), 1);
}

#[test]
fn a_stream_of_refused_transactions_does_not_keep_a_player_from_being_saved() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let ada = cluster.enter_at("Ada", 10, 20);
    cluster.network.delay(Host::Database, Host::Zone(1), 100);
    cluster.set_off(ada, 20, 20);
    for _ in 0..80 {
        cluster.command(ada, Action::UseItem(UseItem { stack: 999 }));
        cluster.run_ms(50);
    }
    let locate = job::Kind::Locate(Locate { character: cluster.character_of(ada) });
    let outcome::Kind::Whereabouts(stored) = cluster.apply(locate) else { panic!("not stored") };
    assert_eq!(stored.state.unwrap().position, Some(Cell::new(20, 20).centre().into()));
}

#[test]
fn a_valuable_commits_in_time_for_the_next_tick() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let ada = cluster.enter_with("Ada", 63, 20, &[("gold", 50)]);
    cluster.network.delay(Host::Database, Host::Zone(1), 10);
    cluster.run_ms(TICK_MS - cluster.now_ms % TICK_MS + 5);
    let sent_ms = cluster.now_ms;
    assert_eq!(cluster.perform(ada, drop(0, 20)), Code::Ok);
    assert!(cluster.now_ms - sent_ms < TICK_MS, "it took {} ms", cluster.now_ms - sent_ms);
}

#[test]
fn a_stream_of_valuables_goes_on_twice_a_tick() {
    const TICKS: u64 = 3;
    let mut cluster = Setup::new(arena().load(), 1).start();
    let ada = cluster.enter_with("Ada", 63, 20, &[("gold", 50)]);
    cluster.network.log = Some(Vec::new());
    let commands = Vec::from_iter((0..TICKS * TICK_MS / 5).map(|_| {
        let command = cluster.command(ada, drop(0, 1));
        cluster.run_ms(5);
        command
    }));
    let log = cluster.network.log.take().unwrap();
    let batches =
        log.iter().filter(|(from, to, _)| (*from, *to) == (Host::Gateway(1), Host::Zone(1)));
    let batches = batches.count() as u64;
    assert!((2 * TICKS..=2 * TICKS + 1).contains(&batches), "{batches} batches");
    for command in commands {
        assert_eq!(cluster.result(ada, command).code(), Code::Ok);
    }
}
