//! Hooks that read and write records.

use tessera_proto::client::{MoveTo, Stop};
use tessera_tests::Host;

use super::*;

const HEAD: &str = "game.table('scores', { sorts = { best = { 'team', 'points' } } })
    local function count(me)
        local n = (game.record('scores', me.name) or 0) + 1
        me:transact({ put = { { table = 'scores', key = me.name, value = n } } })
        me:tell(`count {n}`)
    end
    game.on_enter(function(me) me:tell('first') end)
    game.on_enter(function(me) me:tell(`second {game.record('scores', me.name)}`) end)
    game.on_enter(function(me) me:tell('third') end)
    game.on_leave(count)
    game.on_kill('*', count)
    game.on_interact('*', count)
    game.on_use('potion', count)
    game.on_hurt('dummy', function() game.record('scores', 'x') end)";

const PAGES: &str = "local after, words = nil, {}
    repeat
        local page = game.page('scores', { sort = a, equal = if a then { 'red' } else nil, prefix = if a then nil else 'p1',
            descending = a ~= nil, limit = 2, after = after })
        for _, it in page.records do table.insert(words, it.key) end
        after = page.next
    until not after
    player:tell(table.concat(words, ' '))";

fn scores_with(head: &str) -> TestWorld {
    let world =
        arena().monster_at("dummy", Cell::new(20, 22)).monster_at("dummy", Cell::new(21, 22));
    with_requests(world.replace("skills.toml", "damage = 2, range = 6", "damage = 200, range = 6"), head, &[
        ("count", "count(player)"),
        ("claim", "if game.record('scores', 'crown') then return false end
            player:transact({ take = { gold = 1 }, put = { { table = 'scores', key = 'crown', value = player.name } } })"),
        ("add", "player:transact({ add = { { table = 'scores', key = 'all', field = 'n', amount = 1, initial = { n = 10 } } } })"),
        ("sum", "player:tell(game.record('scores', 'all').n)"),
        ("fill", "local put = {}
            for n = 1, 12 do table.insert(put, { table = 'scores', key = `p{n}`, value = { team = if n % 2 == 0 then 'red' else 'blue', points = n * 5 % 13 } }) end
            player:transact({ put = put })"),
        ("pages", PAGES),
        ("unsteady", "local _, seen = pcall(game.record, 'scores', `{game.now()} {math.random()}`)
            player:tell(`{seen}`)"),
        ("who", "local it = game.character(a)
            player:tell(if it then `{it.name} {it.kind} {it.level} {it.is_online} {game.characters({ it.id })[it.id].name}` else 'nobody')"),
        ("endless", "for n = 1, 20 do game.record('scores', tostring(n)) end"),
        ("large", "player:transact({ put = { { table = 'scores', key = 'k', value = string.rep('x', 9000) } } })"),
        ("split", "game.record('scores', 'prize') player:transact({ give = { gold = 9 } })
            game.transact({ put = { { table = 'scores', key = 'prize', value = true } } })"),
        ("long", "game.page('scores', { limit = 101 })"),
        ("undeclared", "game.record('score', 'k')"),
    ])
}

fn scores() -> TestWorld {
    scores_with(HEAD)
}

#[test]
fn each_hook_sees_what_the_players_last_one_wrote() {
    let mut cluster = Setup::new(scores().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("potion", 1)]);
    let potion = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "potion") });
    let talk = Action::Interact(Interact { entity: seen(&cluster, ada, "dummy")[0] });
    let burst = [request("count", []), request("count", []), potion, talk, toward("blast", 20, 22)];
    let numbers = burst.map(|it| cluster.command(ada, it));
    assert_eq!(numbers.map(|it| cluster.result(ada, it).code()), [Code::Ok; 5]);
    cluster.run_ms(500);
    let counts = (1..=6).map(|n| format!("count {n}"));
    let expected = ["first", "second nil", "third"].map(String::from).into_iter().chain(counts);
    assert_eq!(notices(&cluster, ada), Vec::from_iter(expected));

    cluster.run_ms(10_000);
    log_out(&mut cluster, ada);
    let ada = cluster.enter("Ada");
    cluster.run_ms(200);
    assert_eq!(notices(&cluster, ada), ["first", "second 7", "third"]);
}

#[test]
fn two_who_race_for_a_record_get_one_winner_and_adding_never_conflicts() {
    twice(scores, |cluster| {
        let rivals = [("Ada", 60), ("Bo", 70)]
            .map(|(name, x)| cluster.enter_with(name, x, 20, &[("gold", 1)]));
        cluster.run_ms(200);
        for (name, expected) in [("claim", [Code::Ok, Code::Changed]), ("add", [Code::Ok; 2])] {
            let asked = rivals.map(|who| (who, cluster.command(who, request(name, []))));
            assert_eq!(asked.map(|(who, it)| cluster.result(who, it).code()), expected);
        }
        assert_eq!(rivals.map(|who| holdings(cluster, who)), ["", "1 gold"]);
        assert_eq!(told(cluster, rivals[0], "sum", ""), "12");
    });
}

#[test]
fn pages_come_by_key_and_by_a_sort_that_a_reload_adds() {
    let unsorted = HEAD.replace(", { sorts = { best = { 'team', 'points' } } }", "");
    let mut cluster = Setup::new(scores_with(&unsorted).load(), 1).start();
    let ada = cluster.enter_at("Ada", 40, 20);
    assert_eq!([ask(&mut cluster, ada, "fill"), ask(&mut cluster, ada, "pages")], [Code::Ok; 2]);
    assert_eq!(notices(&cluster, ada).last().unwrap(), "p1 p10 p11 p12");
    cluster.reload(scores().load());
    cluster.run_ms(500);
    assert_eq!(told(&mut cluster, ada, "pages", "best"), "p10 p2 p12 p4 p6 p8");
}

#[test]
fn a_repeated_call_has_the_same_time_and_luck_and_no_pcall_hides_a_read() {
    let mut cluster = Setup::new(scores().load(), 1).start();
    let ada = cluster.enter_at("Ada", 40, 20);
    cluster.network.delay(Host::Zone(1), Host::Database, 70);
    assert_eq!(told(&mut cluster, ada, "unsteady", ""), "nil");
    assert_eq!(notices(&cluster, ada).len(), 4);
}

#[test]
fn a_character_is_found_by_its_name_in_any_case() {
    twice(scores, |cluster| {
        let (ada, bo) = pair(cluster, 60, 70);
        assert_eq!(told(cluster, ada, "who", " bO"), "Bo walker 1 true Bo");
        log_out(cluster, bo);
        assert_eq!(told(cluster, ada, "who", "Bo"), "Bo walker 1 false Bo");
        assert_eq!(["Cy", "", "B\0"].map(|it| told(cluster, ada, "who", it)), ["nobody"; 3]);
    });
}

#[test]
fn a_read_holds_up_a_hand_off_but_no_move_and_outlasts_a_reload() {
    let mut cluster = split_at_64(scores()).start();
    let ada = cluster.enter_at("Ada", 62, 20);
    cluster.run_ms(200);
    cluster.network.hold(Host::Database, Host::Zone(1));
    let counting = cluster.command(ada, request("count", []));
    assert_eq!(cluster.perform(ada, Action::Stop(Stop::default())), Code::Ok);
    let destination = Some(Cell::new(72, 20).centre().into());
    assert_eq!(cluster.perform(ada, Action::MoveTo(MoveTo { destination })), Code::Ok);
    cluster.network.release_all();
    cluster.reload(scores_with(&format!("{HEAD} ")).load());
    assert_eq!(cluster.result(ada, counting).code(), Code::Ok);
    cluster.run_ms(3000);
    assert_eq!(
        (told(&mut cluster, ada, "count", ""), cluster[ada].mirror.node()),
        ("count 2".into(), Some(2))
    );
}

#[test]
fn a_limit_is_an_error_that_names_the_table_the_size_and_the_limit() {
    let mut cluster = Setup::new(scores().load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 21);
    for (name, text) in [
        ("endless", "at most 16 reads"),
        (
            "large",
            "the record `k` of the table `scores` is too large: it has 9003 bytes, and the limit is 8192",
        ),
        ("long", "the `limit` of a page of `scores` must be from 1 to 100, not 101"),
        (
            "split",
            "writes the record `prize` of the table `scores`, so it can make only one transaction",
        ),
        ("undeclared", "no `game.table` declares the table `score`"),
    ] {
        assert_fails(&mut cluster, ada, name, text);
    }
    cluster.perform(ada, at("jab", seen(&cluster, ada, "dummy")[0]));
    cluster.run_ms(100);
    assert!(script_errors(&cluster)[5].contains("cannot be read in a combat hook"));
}

#[test]
fn no_later_hook_overtakes_one_that_waits_for_a_read() {
    let head = "game.table('t')
        game.on_message('invited', function(me) game.record('t', 'k') me:transact({ give = { gold = 1 } }) me:tell('invited') end)
        game.on_message('kicked', function(me) me:tell(`kicked {me:count('gold')}`) end)
        game.on_timer('later', function(me) me:tell('timer') end)
        game.on_use('potion', function(me) game.record('t', tostring(math.random())) end)
        game.on_use('potion', function(me) game.record('t', tostring(math.random())) end)";
    let both = "player:join('c') game.signal('c', 'invited') game.signal('c', 'kicked') player:start_timer('later', 0.1)";
    let mut cluster = Setup::new(with_requests(arena(), head, &[("both", both)]).load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("potion", 1)]);
    cluster.network.delay(Host::Zone(1), Host::Database, 200);
    ask(&mut cluster, ada, "both");
    let potion = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "potion") });
    assert_eq!(cluster.perform(ada, potion), Code::Ok);
    assert_eq!(notices(&cluster, ada), ["invited", "kicked 1", "timer"]);
}
