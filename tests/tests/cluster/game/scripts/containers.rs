//! Goods that move between bags and containers.

use super::*;

fn vaults() -> TestWorld {
    with_requests(arena(), "", &[
        ("open", "player:transact({ open = { { name = 'vault', size = 2 }, { name = 'bank/' .. player.name, size = 2, owner = player.character } } })"),
        ("relic", "player:transact({ create = { { item = 'sword', bound = true } } })"),
        ("store", "player:transact({ move = { { to = a, stack = player:items()[1].id }, { to = a, gold = player:count('gold') } } })"),
        ("some", "player:transact({ move = { { from = 'vault', item = 'pelt', count = 2 } }, destroy = { { from = 'vault', gold = 1 } } })"),
        ("empty", "player:transact({ move = { { from = a, all = true } } })"),
        ("buy", "player:transact({ take = { gold = 5 }, move = { { from = 'vault', stack = a } } })"),
        ("launder", "player:transact({ move = { { from = 'bank/Ada', to = 'vault', all = true } } })"),
        ("close", "player:transact({ close = { a } })"),
        ("look", "local it = game.container(a)
            player:tell(if it then `{it.owner == player.character} {it.size} {it.gold} {#it.items} {it.items[1] and it.items[1].id}` else 'none')"),
        ("no_bag", "game.transact({ move = { { to = 'vault', gold = 1 } } })"),
        ("vague", "player:transact({ move = { { to = 'vault', gold = 1, item = 'pelt' } } })"),
    ])
}

#[test]
fn a_stack_keeps_its_id_in_a_container_which_goes_only_when_empty() {
    let mut cluster = Setup::new(vaults().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("pelt", 7), ("gold", 9)]);
    let stack = stack_of(&cluster, ada, "pelt");
    assert_eq!(ask_with(&mut cluster, ada, "store", "vault"), Code::NoTarget);
    assert_eq!(ask(&mut cluster, ada, "open"), Code::Ok);
    assert_eq!(ask_with(&mut cluster, ada, "store", "vault"), Code::Ok);
    assert_eq!(told(&mut cluster, ada, "look", "vault"), format!("false 2 9 1 {stack}"));
    assert_eq!(ask_with(&mut cluster, ada, "close", "vault"), Code::NotEmpty);
    assert_eq!(
        (ask(&mut cluster, ada, "some"), holdings(&cluster, ada)),
        (Code::Ok, "2 pelt".into())
    );
    assert_eq!(ask_with(&mut cluster, ada, "empty", "vault"), Code::Ok);
    assert_eq!(holdings(&cluster, ada), "7 pelt, 8 gold");
    assert_eq!(ask_with(&mut cluster, ada, "close", "vault"), Code::Ok);
    assert_eq!(told(&mut cluster, ada, "look", "vault"), "none");
    assert_ne!(ask_with(&mut cluster, ada, "empty", "vault"), Code::Ok);
    assert_fails(&mut cluster, ada, "no_bag", "`from` must name a container");
    assert_fails(&mut cluster, ada, "vague", "an entry needs one of");
    assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0]);
}

#[test]
fn no_container_frees_a_bound_item() {
    twice(vaults, |cluster| {
        let (ada, bo) = pair(cluster, 60, 70);
        assert_eq!(
            [ask(cluster, ada, "open"), ask(cluster, bo, "open"), ask(cluster, ada, "relic")],
            [Code::Ok; 3]
        );
        let stored = ["vault", "bank/Bo", "bank/Ada"].map(|it| ask_with(cluster, ada, "store", it));
        assert_eq!(stored, [Code::Bound, Code::Bound, Code::Ok]);
        assert_eq!(
            [ask_with(cluster, bo, "empty", "bank/Ada"), ask(cluster, ada, "launder")],
            [Code::Bound; 2]
        );
        assert_eq!(ask_with(cluster, ada, "empty", "bank/Ada"), Code::Ok);
        assert_eq!([ada, bo].map(|who| holdings(cluster, who)), ["1 sword", ""]);
    });
}

#[test]
fn of_fifty_who_take_one_stack_in_one_tick_one_pays() {
    twice(vaults, |cluster| {
        let ada = cluster.enter_with("Ada", 20, 20, &[("sword", 1)]);
        let stack = stack_of(cluster, ada, "sword").to_string();
        assert_eq!(
            [ask(cluster, ada, "open"), ask_with(cluster, ada, "store", "vault")],
            [Code::Ok; 2]
        );
        let buyers = Vec::from_iter(
            (0..50).map(|n| cluster.enter_with(&format!("B{n}"), 15 + 2 * n, 40, &[("gold", 5)])),
        );
        let asked = Vec::from_iter(
            buyers
                .iter()
                .map(|&who| cluster.command(who, request("buy", [("a", stack.as_str().into())]))),
        );
        let mut ends = Vec::from_iter(
            buyers
                .iter()
                .zip(asked)
                .map(|(&who, it)| (cluster.result(who, it).code(), holdings(cluster, who))),
        );
        ends.sort();
        assert_eq!(ends[0], (Code::Ok, "1 sword".into()));
        assert_eq!(ends[1..], vec![(Code::NotOwned, "5 gold".to_owned()); 49]);
    });
}
