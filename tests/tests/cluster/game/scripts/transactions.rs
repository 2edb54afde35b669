//! `transact`: all or nothing, once, through any crash.

use super::*;

fn trader() -> TestWorld {
    arena().add("items.toml", "scroll = { stack = 5, usable = true }").script(
        "game.property('state', 'owner')
        game.on_request('turn_in', { per_second = 100 }, function(player)
            if player:get('state') then return false end
            player:transact({ take = { pelt = 2 }, give = { gold = 10 }, set = { state = 'done' }, experience = 5, done = 'tell' })
        end)
        game.on_request('gift', { per_second = 100 }, function(player)
            player:transact({ give = { sword = 1 }, once = 'gift' })
        end)
        game.on_request('last', {}, function(player)
            player:transact({ take = { gold = 1 }, give = { axe = 1 }, swap = { sold = { from = nil, to = true } } })
        end)
        game.on_done('tell', function(player, refusal) player:tell(`{refusal} {player:count('gold')} {player:get('state')}`) end)
        game.on_use('scroll', function(player)
            if player:has_buff('slow') then
                player:tell('not now')
                return false
            end
            player:add_buff('slow')
            player:transact({ give = { gold = 3 } })
        end)",
    )
}

#[test]
fn a_transaction_is_whole_and_a_double_click_makes_one() {
    let mut cluster = Setup::new(trader().load(), 1).start();
    let poor = cluster.enter_with("Poor", 20, 20, &[("pelt", 1)]);
    assert_eq!(ask(&mut cluster, poor, "turn_in"), Code::NotOwned);
    assert_eq!(
        (holdings(&cluster, poor), notices(&cluster, poor)),
        ("1 pelt".into(), vec!["not_owned 0 nil".into()])
    );

    let ada = cluster.enter_with("Ada", 22, 20, &[("pelt", 4)]);
    let clicks =
        ["turn_in", "turn_in", "gift", "gift"].map(|it| cluster.command(ada, request(it, [])));
    let codes = clicks.map(|click| cluster.result(ada, click).code());
    assert_eq!(codes, [Code::Ok, Code::Refused, Code::Ok, Code::AlreadyDone]);
    assert_eq!(holdings(&cluster, ada), "1 sword, 2 pelt, 10 gold");
    assert_eq!(notices(&cluster, ada), ["nil 10 done"]);
    assert_eq!(own(&cluster, ada, PropertyKey::Experience), 5);
}

#[test]
fn the_last_of_something_goes_to_one_buyer() {
    twice(trader, |cluster| {
        let buyers = [("Ada", 60), ("Bo", 70)]
            .map(|(name, x)| cluster.enter_with(name, x, 20, &[("gold", 1)]));
        let asked = buyers.map(|who| (who, cluster.command(who, request("last", []))));
        assert_eq!(
            asked.map(|(who, it)| cluster.result(who, it).code()),
            [Code::Ok, Code::Changed]
        );
        assert_eq!(buyers.map(|who| holdings(cluster, who)), ["1 axe", "1 gold"]);
    });
}

#[test]
fn an_item_is_spent_with_what_its_script_does_or_not_at_all() {
    let mut cluster = Setup::new(trader().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("scroll", 2)]);
    let read = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "scroll") });
    assert_eq!([(); 2].map(|()| cluster.perform(ada, read.clone())), [Code::Ok, Code::Refused]);
    assert_eq!(notices(&cluster, ada), ["not now"]);

    // No checkpoint has had its turn since.
    cluster.kill_node(1);
    cluster.start_node(cluster.setup.holdings[0].clone());
    cluster.run_ms(3000);
    assert_eq!(holdings(&cluster, ada), "1 scroll, 3 gold");
    assert!(cluster[ada].mirror.player().unwrap().buffs().any(|(key, _)| key == "slow"));
}

/// The demo's own library, with the giver across the border.
fn with_quest() -> TestWorld {
    let world = arena().add("npcs.toml", "warden = { at = { x = 64, y = 20 } }").script(
        "require('./lib/quests').add('pelts', {
            title = 'Pelts', giver = 'warden', text = 'Bring pelts.',
            goals = { { collect = 'pelt', count = 2 } }, reward = { gold = 25, sword = 1 }, experience = 40,
        })",
    );
    with_library(world)
}

/// Speaks to the warden, and takes these options. Gives the last, not yet sent; or None if the
/// first is not on offer.
fn converse(cluster: &mut Cluster, who: Who, options: [&str; 2]) -> Option<Action> {
    let entity = seen(cluster, who, "warden")[0];
    let mut next = Action::Interact(Interact { entity });
    for option in options {
        cluster[who].messages.retain(|(_, body)| !matches!(body, Body::Custom(_)));
        cluster.perform(who, next);
        let offered = cluster[who].messages.iter().find_map(|(_, body)| match body {
            Body::Custom(event) => event.fields.get("options"),
            _ => None,
        });
        let place = offered?.items().iter().position(|it| it.as_text() == Some(option))?;
        let option = (place as f64 + 1.0).into();
        next = request("answer", [("npc", ScriptValue::entity(entity)), ("option", option)]);
    }
    Some(next)
}

/// A step is one message delivered, or one tick, anywhere in the cluster.
#[test]
fn a_node_killed_at_any_step_of_a_turn_in_leaves_one_reward_or_the_items() {
    const TURN_IN: [&str; 2] = ["Pelts (complete)", "Take the reward."];
    let standing = |cluster: &Cluster, ada| {
        let has_quest = own_scripted(cluster, ada, "quests").is_some();
        (holdings(cluster, ada), own(cluster, ada, PropertyKey::Experience), has_quest)
    };
    let (before, after) =
        (("3 pelt".into(), 0, true), ("1 pelt, 1 sword, 25 gold".into(), 40, false));
    let mut outcomes = Vec::new();
    for (steps, loses_its_jobs) in (0..).flat_map(|steps| [(steps, true), (steps, false)]) {
        let mut cluster = split_at_64(with_quest()).start();
        let ada = cluster.enter_with("Ada", 62, 20, &[("pelt", 3)]);
        cluster.run_ms(200);
        let accept = converse(&mut cluster, ada, ["Pelts", "I will do it."]).unwrap();
        cluster.perform(ada, accept);
        cluster.run_ms(2000);
        let turn_in = converse(&mut cluster, ada, TURN_IN).unwrap();
        let number = cluster.command(ada, turn_in);
        (0..steps).for_each(|_| cluster.step());
        let was_answered = cluster[ada].results.contains_key(&number);
        cluster.kill_node(1);
        if loses_its_jobs {
            cluster.network.cut(tessera_tests::Host::Zone(1), tessera_tests::Host::Database);
        }
        cluster.run_ms(6000);
        assert_eq!(cluster[ada].mirror.node(), Some(2));

        let found = standing(&cluster, ada);
        assert!(found == after || (found == before && !was_answered), "step {steps}: {found:?}");
        outcomes.push(found == after);
        let again = converse(&mut cluster, ada, TURN_IN).map(|it| cluster.perform(ada, it));
        assert_eq!(again, (found == before).then_some(Code::Ok), "step {steps}");
        assert_eq!(standing(&cluster, ada), after, "step {steps}");
        assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0]);
        assert_eq!(script_errors(&cluster), [""; 0]);
        if was_answered {
            break;
        }
    }
    assert!(outcomes.contains(&false) && outcomes.contains(&true), "{outcomes:?}");
}

#[test]
fn a_double_click_on_an_item_does_not_pass_its_guard_twice() {
    let world = arena().script(
        "game.on_use('potion', function(player)
            if player:get('has_drunk') then return false end
            player:set('has_drunk', true)
        end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("potion", 3)]);
    let drink = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "potion") });
    // So that the second comes during the first one's commit.
    cluster.network.delay(tessera_tests::Host::Zone(1), tessera_tests::Host::Database, 100);
    let clicks = [(); 2].map(|()| cluster.command(ada, drink.clone()));
    assert_eq!(clicks.map(|click| cluster.result(ada, click).code()), [Code::Ok, Code::Refused]);
    assert_eq!(holdings(&cluster, ada), "2 potion");
}

/// A player's own requests wait for its commit. So another has hooks run on it, by their timers.
const PROD: &str = "
    game.on_request('prod', { per_second = 100, fields = { who = 'entity', hook = 'text' } }, function(_, request)
        request.who:start_timer(request.hook, 0)
    end)";

fn prod(cluster: &mut Cluster, prodder: Who, prodded: Who, hook: &str) {
    let fields = [("who", ScriptValue::entity(cluster.entity_of(prodded))), ("hook", hook.into())];
    assert_eq!(cluster.perform(prodder, request("prod", fields)), Code::Ok);
    cluster.run_ms(100);
}

/// `later` changes two of the three variables, and the timer, that the transaction is to set.
fn overtaken() -> TestWorld {
    arena().add("items.toml", "scroll = { stack = 5, usable = true }").script(
        "game.on_request('deal', {}, function(player)
            player:transact({ give = { gold = 1 }, set = { a = 'deal', c = 'deal' }, unset = { 'b' } })
        end)
        game.on_use('scroll', function(player)
            player:set('a', 'deal')
            player:set('b', nil)
            player:start_timer('bell', 1)
            player:transact({ give = { gold = 1 }, set = { c = 'deal' } })
        end)
        game.on_timer('later', function(player)
            player:set('a', nil)
            player:set('b', 'later')
            player:cancel_timer('bell')
        end)
        game.on_timer('bell', function(player) player:set('c', 'rung') end)
        game.on_timer('cross', function(player) player:teleport({ x = 70, y = 20 }) end)
        game.on_request('show', {}, function(player)
            player:tell(`{player:get('a')} {player:get('b')} {player:get('c')} {player:count('gold')}`)
        end)",
    ).add("scripts/main.luau", PROD)
}

#[test]
fn a_set_made_during_a_commit_outlasts_it_and_a_reload_a_hand_off_or_a_crash() {
    for (uses_item, callback) in [false, true]
        .into_iter()
        .flat_map(|it| ["reload", "hand-off", "crash"].map(|end| (it, end)))
    {
        let mut cluster = split_at_64(overtaken()).start();
        let ada = cluster.enter_with("Ada", 50, 20, &[("scroll", 1)]);
        let bo = cluster.enter_at("Bo", 48, 20);
        let read = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "scroll") });
        cluster.network.delay(tessera_tests::Host::Zone(1), tessera_tests::Host::Database, 400);
        let transaction = cluster.command(ada, if uses_item { read } else { request("deal", []) });
        prod(&mut cluster, bo, ada, "later");
        match callback {
            "reload" => {
                let edition = cluster.publish(overtaken().load());
                cluster.processes().into_iter().for_each(|host| cluster.hand_edition(host));
                cluster.run_until("the reload", |it| it.zones[&1].stats().edition == edition);
            }
            "hand-off" => prod(&mut cluster, bo, ada, "cross"),
            _ => {}
        }
        assert!(!cluster[ada].results.contains_key(&transaction));
        assert_eq!(cluster.result(ada, transaction).code(), Code::Ok);
        cluster.run_ms(2500);
        if callback == "crash" {
            cluster.kill_node(1);
            cluster.run_ms(6000);
        }
        assert_eq!(cluster[ada].mirror.node(), Some(if callback == "reload" { 1 } else { 2 }));
        ask(&mut cluster, ada, "show");
        assert_eq!(notices(&cluster, ada), ["nil later deal 1"], "{uses_item} {callback}");
    }
}

#[test]
fn of_two_transactions_that_wait_together_the_later_is_written_last() {
    let world = arena().script(
        "game.on_use('potion', function(player)
            player:start_timer('bell', 1, player:get('label'))
        end)
        game.on_request('relabel', {}, function(player) player:set('label', 'second') end)
        game.on_timer('bell', function(player, label) player:tell(`{label}`) end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("potion", 2)]);
    let drink = Action::UseItem(UseItem { stack: stack_of(&cluster, ada, "potion") });
    cluster.network.delay(tessera_tests::Host::Zone(1), tessera_tests::Host::Database, 100);
    for action in [drink.clone(), request("relabel", []), drink] {
        cluster.command(ada, action);
    }
    cluster.run_ms(2500);
    assert_eq!(notices(&cluster, ada), ["second"]);
}

#[test]
fn a_hook_during_a_commit_counts_on_from_whichever_value_stands() {
    let world = || {
        arena()
            .script(
                "game.on_request('start', {}, function(player)
            player:set('kills', 10)
            player:set('quest', 'open')
        end)
        game.on_request('redeem', {}, function(player)
            player:transact({ take = { potion = 1 }, set = { kills = 0, quest = 'done' } })
        end)
        game.on_timer('kill', function(player)
            player:set('kills', player:get('kills') + 1)
            if player:get('quest') == 'open' then player:set('quest', 'open') end
            player:tell('killed')
        end)
        game.on_request('show', {}, function(player)
            player:tell(`{player:get('kills')} {player:get('quest')}`)
        end)",
            )
            .add("scripts/main.luau", PROD)
    };
    for (potions, code, shown) in [(1, Code::Ok, "2 done"), (0, Code::NotOwned, "12 open")] {
        let mut cluster = Setup::new(world().load(), 1).start();
        let ada = cluster.enter_with("Ada", 20, 20, &[("potion", 1)][..potions]);
        let bo = cluster.enter_at("Bo", 22, 20);
        ask(&mut cluster, ada, "start");
        cluster.network.delay(tessera_tests::Host::Zone(1), tessera_tests::Host::Database, 500);
        let redeem = cluster.command(ada, request("redeem", []));
        (0..2).for_each(|_| prod(&mut cluster, bo, ada, "kill"));
        assert!(!cluster[ada].results.contains_key(&redeem));
        assert_eq!(cluster.result(ada, redeem).code(), code);
        ask(&mut cluster, ada, "show");
        assert_eq!(notices(&cluster, ada), ["killed", "killed", shown]);
    }
}
