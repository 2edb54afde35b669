//! Messages that transactions post to characters.

use super::*;

fn post_office() -> TestWorld {
    let head = "game.table('notes')
        game.on_message('gift', function(me, n)
            game.record('notes', 'any')
            me:transact({ give = { gold = n } })
            me:tell(`gift {n}`)
        end)
        game.on_message('again', function(me) me:transact({ post = { { to = me.character, name = 'again' } } }) end)";
    with_requests(
        arena(),
        head,
        &[
            (
                "send",
                "local to, post = game.character(a).id, {}
            for n = 1, 3 do table.insert(post, { to = to, name = 'gift', data = n }) end
            player:transact({ post = post })",
            ),
            (
                "nobody",
                "player:transact({ take = { gold = 1 }, post = { { to = '999', name = 'gift' } } })",
            ),
            ("loop", "player:transact({ post = { { to = player.character, name = 'again' } } })"),
        ],
    )
}

const GIFTS: [&str; 3] = ["gift 1", "gift 2", "gift 3"];

#[test]
fn a_character_gets_its_messages_in_order_and_once_here_or_at_its_next_log_in() {
    twice(post_office, |cluster| {
        let (ada, bo) = pair(cluster, 60, 70);
        assert_eq!(ask_with(cluster, ada, "send", "Bo"), Code::Ok);
        cluster.run_ms(500);
        assert_eq!(notices(cluster, bo), GIFTS);
        log_out(cluster, bo);
        assert_eq!(ask_with(cluster, ada, "send", "Bo"), Code::Ok);
        for expected in [&GIFTS[..], &[]] {
            let bo = cluster.enter("Bo");
            cluster.run_ms(500);
            assert_eq!(notices(cluster, bo), expected);
            assert_eq!(holdings(cluster, bo), "12 gold");
            log_out(cluster, bo);
        }
    });
}

#[test]
fn a_message_to_nobody_is_refused_and_costs_nothing() {
    let mut cluster = Setup::new(post_office().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 1)]);
    assert_eq!(
        (ask(&mut cluster, ada, "nobody"), holdings(&cluster, ada)),
        (Code::NoTarget, "1 gold".into())
    );
}

#[test]
fn no_message_is_lost_or_repeated_by_a_hand_off() {
    let mut cluster = split_at_64(post_office()).start();
    let (ada, bo) = pair(&mut cluster, 60, 66);
    cluster.set_off(bo, 50, 20);
    for _ in 0..20 {
        assert_eq!(ask_with(&mut cluster, ada, "send", "Bo"), Code::Ok);
        cluster.run_ms(100);
    }
    cluster.run_ms(3000);
    assert_eq!(
        (notices(&cluster, bo), cluster[bo].nodes()),
        (GIFTS.repeat(20).into_iter().map(String::from).collect(), vec![2, 1])
    );
}

#[test]
fn a_message_pays_once_wherever_its_node_is_killed() {
    for steps in 0.. {
        let mut cluster = split_at_64(post_office()).start();
        let (ada, bo) = pair(&mut cluster, 60, 70);
        cluster.command(ada, request("send", [("a", "Bo".into())]));
        (0..2 * steps).for_each(|_| cluster.step());
        let is_over = holdings(&cluster, bo) == "6 gold";
        replace_node(&mut cluster, 2);
        assert_eq!(holdings(&cluster, bo), "6 gold", "killed after {steps} steps");
        if is_over {
            break;
        }
    }
}

#[test]
fn a_hook_that_posts_to_itself_holds_up_no_hand_off_or_log_out() {
    let mut cluster = split_at_64(post_office()).start();
    let ada = cluster.enter_at("Ada", 62, 20);
    assert_eq!(ask(&mut cluster, ada, "loop"), Code::Ok);
    cluster.walk(ada, 72, 20);
    assert_eq!(cluster[ada].nodes(), [1, 2]);
    log_out(&mut cluster, ada);
}

#[test]
fn messages_wait_while_their_hook_is_disabled() {
    let head = "game.on_message('n', function(me, n) while n == 1 do end me:tell(n) end)";
    let post = "local function to(n) return { to = player.character, name = 'n', data = n } end
        player:transact({ post = { to(1), to(2), to(3) } })";
    let mut cluster = Setup::new(with_requests(arena(), head, &[("post", post)]).load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    assert_eq!(ask(&mut cluster, ada, "post"), Code::Ok);
    cluster.run_ms(6000);
    assert_eq!(notices(&cluster, ada), ["2", "3"]);
}
