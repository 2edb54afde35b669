//! Variables, timers and properties go wherever their owner goes.

use super::*;

const KEEPER: &str = "
    game.property('rank', 'public')
    game.property('secret', 'owner')
    game.on_request('start', {}, function(player)
        player:set('rank', 1)
        player:set('secret', { word = 'moon', numbers = { 1, 2 } })
        player:start_timer('later', 10, 'ring')
    end)
    game.on_timer('later', function(player, word)
        player:tell(`{word} {player:get('secret').word}`)
        player:set('rank', nil)
    end)
    game.on_leave(function(player)
        player:set('left', true)
        player:transact({ give = { gold = 1 } })
    end)
    game.on_enter(function(player) if player:get('left') then player:tell('back') end end)";

#[test]
fn variables_and_timers_outlast_a_hand_off_and_a_log_out() {
    twice(
        || arena().script(KEEPER),
        |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            ask(cluster, ada, "start");
            cluster.walk(ada, 72, 20);
            let entity = cluster.entity_of(ada);
            assert_eq!(scripted(cluster, bo, entity, "rank"), Some(1.0.into()));
            assert_eq!(scripted(cluster, bo, entity, "secret"), None);
            assert_eq!(
                own_scripted(cluster, ada, "secret").unwrap().get("word"),
                Some(&"moon".into())
            );

            log_out(cluster, ada);
            cluster.run_ms(60_000);
            let ada = cluster.enter("Ada");
            cluster.run_ms(7000);
            assert_eq!(
                (notices(cluster, ada), holdings(cluster, ada)),
                (vec!["back".into()], "1 gold".into())
            );
            cluster.run_ms(1000);
            assert_eq!(notices(cluster, ada), ["back", "ring moon"]);
            assert_eq!(scripted(cluster, bo, cluster.entity_of(ada), "rank"), None);
        },
    );
}

#[test]
fn a_monster_takes_its_variables_and_timers_to_another_node() {
    let world = arena().monster_at("dummy", Cell::new(62, 20)).script(
        "game.property('beats', 'public')
        game.on_spawn('dummy', function(me) me:start_timer('beat', 1) end)
        game.on_timer('beat', function(me)
            me:set('beats', (me:get('beats') or 0) + 1)
            me:start_timer('beat', 1)
        end)",
    );
    let mut cluster = split_at_64(world).start();
    let ada = cluster.enter_at("Ada", 66, 20);
    cluster.run_ms(3500);
    let dummy = seen(&cluster, ada, "dummy")[0];
    let zones = cluster.setup.holdings.concat();
    cluster.place(vec![tessera_proto::cluster::Holding { node: 2, zones }]);
    cluster.run_ms(3000);
    assert_eq!(cluster.owners_of(dummy)[0].0, 2);
    assert_eq!(scripted(&cluster, ada, dummy, "beats"), Some(6.0.into()));
}

#[test]
fn of_two_who_swap_a_world_variable_at_once_one_wins_and_all_nodes_hear() {
    let world = || {
        arena().script(
            "game.on_request('claim', {}, function(player) game.swap('king', nil, player.name, 'claimed') end)
            game.on_done('claimed', function(player, refusal) player:tell(refusal or 'won') end)
            game.on_request('who', {}, function(player) player:tell(game.variable('king')) end)",
        )
    };
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        [ada, bo].into_iter().for_each(|who| _ = cluster.command(who, request("claim", [])));
        cluster.run_ms(300);
        assert_eq!([ada, bo].map(|who| ask(cluster, who, "who")), [Code::Ok; 2]);
        assert_eq!(
            [ada, bo].map(|who| notices(cluster, who)),
            [["won", "Ada"], ["changed", "Ada"]]
        );

        // A node that starts later learns of it too.
        log_out(cluster, bo);
        let zones = cluster.setup.holdings.last().unwrap().clone();
        cluster.kill_node(cluster.setup.holdings.len() as u64);
        cluster.start_node(zones);
        cluster.run_ms(3000);
        let bo = cluster.enter("Bo");
        ask(cluster, bo, "who");
        assert_eq!(notices(cluster, bo), ["Ada"]);
    });
}

#[test]
fn i4_growth_is_refused_at_the_limit_and_what_was_there_is_saved_and_handed_off() {
    let world = arena().add("npcs.toml", "imp = { at = { x = 61, y = 20 } }").script(
        "game.property('pages', 'owner')
        local PAGE = string.rep('x', 4000)
        game.on_request('grow', { per_second = 100 }, function(player)
            local pages = (player:get('pages') or 0) + 1
            player:set('pages', pages)
            player:set(`page{pages}`, PAGE)
        end)
        game.on_request('bargain', {}, function(player) player:transact({ give = { gold = 1 }, set = { more = PAGE } }) end)
        game.on_request('hoard', {}, function(player) player:transact({ give = { pelt = 31 } }) end)
        game.on_interact('imp', function(player, imp) imp:start_timer('curse', 0, player) end)
        game.on_timer('curse', function(imp, id) game.entity(id):set('curse', PAGE) end)
        game.on_request('read', {}, function(player)
            player:tell(`{#player:get('page8')} {player:get('page9')} {player:get('curse')} {player:get('more')}`)
        end)",
    );
    let mut cluster = split_at_64(world).start();
    let (ada, bo) = (cluster.enter_at("Ada", 60, 20), cluster.enter_at("Bo", 60, 22));
    let codes = Vec::from_iter((0..10).map(|_| ask(&mut cluster, ada, "grow")));
    assert_eq!(codes, [&[Code::Ok; 8][..], &[Code::ScriptFailed; 2]].concat());
    assert_eq!(ask(&mut cluster, ada, "bargain"), Code::TooLong);
    assert_eq!(ask(&mut cluster, ada, "hoard"), Code::InventoryFull);
    let entity = seen(&cluster, ada, "imp")[0];
    cluster.perform(ada, Action::Interact(Interact { entity }));
    assert_eq!(ask(&mut cluster, bo, "bargain"), Code::Ok);
    cluster.run_ms(300);
    let errors = script_errors(&cluster);
    assert!(
        errors[0].starts_with("scripts/main.luau:6: an entity's variables can take at most 32768"),
        "{errors:?}"
    );
    let refusal =
        "a script was refused, since a `walker` would have over 32768 bytes of variables: ";
    assert!(
        matches!(errors[1..], [it] if it.starts_with(refusal) && it.ends_with('`')),
        "{errors:?}"
    );

    cluster.walk(ada, 75, 20);
    assert_eq!(cluster[ada].mirror.node(), Some(2));
    cluster.kill_node(2);
    cluster.run_ms(6000);
    ask(&mut cluster, ada, "read");
    assert_eq!(own_scripted(&cluster, ada, "pages"), Some(8.0.into()));
    assert_eq!(notices(&cluster, ada), ["4000 nil nil nil"]);
    assert_eq!([ada, bo].map(|who| holdings(&cluster, who)), ["", "1 gold"]);
}
