//! Hooks that run at set times, for no entity.

use tessera_tests::Host;

use super::*;

/// Each due time adds a coin to a chest, and 1 to a record of its own.
fn mint() -> TestWorld {
    let head = "game.table('runs')
        game.every('mint', 10, function(due)
            game.record('runs', 'any')
            print('due', due)
            game.transact({ add = { { table = 'runs', key = tostring(due), field = 'n', amount = 1 } } })
            game.transact({ open = { { name = 'chest', size = 0 } }, create = { { to = 'chest', item = 'gold' } } })
        end, 3)";
    with_requests(arena(), head, &[
        ("runs", "local words = {}
            for _, it in game.page('runs', { limit = 100 }).records do table.insert(words, `{it.key % 10}x{it.value.n}`) end
            player:tell(`{game.container('chest').gold}: {table.concat(words, ' ')}`)"),
    ])
}

/// Runs until just before a due time.
fn approach_due_time(cluster: &mut Cluster) {
    cluster.run_until("it was nearly due", |cluster| cluster.now_ms % 10_000 / 50 == 2950 / 50);
}

/// What `count` runs leave.
fn runs(count: usize) -> String {
    format!("{count}: {}", vec!["3x1"; count].join(" "))
}

fn stored_runs(cluster: &mut Cluster) -> String {
    let ada = cluster.enter_at("Ada", 100, 20);
    told(cluster, ada, "runs", "")
}

#[test]
fn a_schedule_fires_once_for_each_due_time_with_nobody_online() {
    twice(mint, |cluster| {
        approach_due_time(cluster);
        cluster.run_ms(15_000);
        cluster.reload(mint().add("scripts/main.luau", "-- again").load());
        cluster.run_ms(10_000);
        assert_eq!(stored_runs(cluster), runs(3));
        assert_eq!(cluster.script_log.len(), 3);
    });
}

#[test]
fn a_schedule_fires_once_wherever_its_node_is_killed() {
    for steps in 0.. {
        let mut cluster = split_at_64(mint()).start();
        approach_due_time(&mut cluster);
        (0..steps).for_each(|_| cluster.step());
        let is_over = cluster.now_ms % 10_000 > 3100;
        cluster.kill_node(1);
        cluster.run_ms(8000);
        assert_eq!(stored_runs(&mut cluster), runs(1), "killed after {steps} steps");
        if is_over {
            break;
        }
    }
}

#[test]
fn after_an_outage_a_schedule_runs_its_last_sixty_due_times() {
    let mut cluster = Setup::new(mint().load(), 1).start();
    approach_due_time(&mut cluster);
    cluster.run_ms(500);
    cluster.kill_node(1);
    cluster.skip_ticks(100 * 10_000 / 50);
    cluster.start_node(cluster.setup.holdings[0].clone());
    cluster.run_ms(8000);
    assert_eq!(stored_runs(&mut cluster), runs(61));
}

#[test]
fn a_schedule_that_fails_is_logged_and_goes_on() {
    let world = arena().script(
        "game.every('broken', 1, function(due) print(due) game.set_door('gate', true) end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    cluster.run_ms(3500);
    assert!(script_errors(&cluster)[0].contains("`set_door` cannot be used in a schedule"));
    let printed =
        Vec::from_iter(cluster.script_log.iter().filter(|it| !it.is_error).map(|it| &it.text));
    assert!(printed.len() >= 3 && printed.is_sorted_by(|a, b| a < b), "{printed:?}");
}

#[test]
fn a_run_whose_record_has_changed_runs_again_and_all_its_transactions_commit() {
    let head = "game.table('t')
        local function add(field) return { add = { { table = 't', key = 'purse', field = field, amount = 1 } } } end
        game.every('pay', 10, function()
            local purse = game.record('t', 'purse')
            print(purse and purse.tips)
            for _ = 1, 3 do game.transact(add('paid')) end
            game.tell('all', 'paid')
        end, 3)
        game.on_enter(function(me) me:join('all') end)";
    let requests = [
        ("tip", "player:transact(add('tips'))"),
        ("paid", "player:tell(game.record('t', 'purse').paid)"),
    ];
    let mut cluster = split_at_64(with_requests(arena(), head, &requests)).start();
    let ada = cluster.enter_at("Ada", 100, 20);
    approach_due_time(&mut cluster);
    cluster.network.delay(Host::Zone(1), Host::Database, 200);
    cluster.run_until("it had read", |cluster| !cluster.script_log.is_empty());
    assert_eq!(ask(&mut cluster, ada, "tip"), Code::Ok);
    cluster.run_ms(2000);
    assert_eq!(Vec::from_iter(cluster.script_log.iter().map(|it| &*it.text)), ["nil", "1"]);
    assert_eq!(notices(&cluster, ada), ["paid"]);
    assert_eq!(told(&mut cluster, ada, "paid", ""), "3");
}
