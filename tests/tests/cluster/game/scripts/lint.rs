//! What `tessera check` finds in hooks that have not run, and what a failure says was nil.

use tessera_rules::boundary::Scripts;

use super::*;

const LIBRARY: &str = "local tools = {} function tools.greet() end return tools";

fn findings(world: TestWorld) -> Vec<String> {
    let world = world.set("scripts/tools.luau", LIBRARY).load();
    let findings = Scripts::load(&world).unwrap().unwrap().lint(&world);
    findings.iter().map(ToString::to_string).collect()
}

/// A line that ends in `--> TEXT` must have a finding that ends in that text, and no other may.
#[track_caller]
fn check(script: &str) {
    let marked =
        script.lines().zip(1..).filter_map(|(it, line)| Some((line, it.split_once("--> ")?.1)));
    let (marked, found) = (Vec::from_iter(marked), findings(arena().script(script)));
    let is_alike = found.iter().zip(&marked).all(|(it, (line, end))| {
        it.starts_with(&format!("scripts/main.luau:{line}: ")) && it.ends_with(end)
    });
    assert!(is_alike && found.len() == marked.len(), "{found:#?}");
}

#[test]
fn a_key_that_names_nothing_is_found_wherever_the_api_takes_one() {
    check(
        "game.on_timer('ring', print) game.on_done('paid', print) game.on_message('news', print)
        game.table('lots') local SALVE = 'potoin'
        game.on_enter(function(p)
            p:count('potion') p:count('gold') p:near(5, 'player') p:dispel('harmful') p:is_in('field')
            p:count(SALVE) --> the world has no item `potoin`; did you mean `potion`?
            p.count(p, 'unicorn') --> the world has no item `unicorn`
            p:cast 'Zap' --> no skill `Zap`; did you mean `zap`?
            p:add_buff(if p.level > 1 then 'haste' else 'hast') --> `haste`?
            p:has_buff(p:get('buff') or 'slwo') --> `slow`?
            p:dispel('harmfull') --> `harmful`?
            p:start_timer('rign', 1) --> no `on_timer` hook is named `rign`; did you mean `ring`?
            p:stat('defense') --> `defence`?
            p:set_bonus('any name', { attack = 1, atack = 1 }) --> `attack`?
            p:set_faction('player') --> `players`?
            p:near(5, 'wolff') --> `wolf`?
            p:spawn('walker') --> no monster, NPC or prop `walker`
            p:spawn('wolf', { at = 'field/lair' }) --> no space or area `field/lair`
            p:teleport({ space = 'feild', x = 1, y = 1 }) --> `field`?
            p:spawn_loot({ { item = 'pelts' } }) --> `pelt`?
            game.set_door('gate', true) --> no door `gate`
            game.record('lot', 'a') --> `lots`?
            game.signal('all', 'new') --> `news`?
            p:transact({
                take = { gold = 1, ['sord'] = 1 }, --> `sword`?
                gives = {}, --> this table takes no field `gives`; did you mean `give`?
                learn = { 'zap', 'zip' }, --> `zap`?
                create = { { item = 'axe', bonus = { helth = 1 } } }, --> `health`?
                move = { { item = 'axe', too = 'chest' } }, --> `to`?
                put = { { table = 'lost', key = 'a', value = { item = 'any' } } }, --> `lots`?
                set = { anything = 1 }, unheard_of = nil,
                done = 'payd', --> `paid`?
            })
        end)
        local gift: game.Transaction = { give = { ax = 1 }, note = 'its own' } --> `axe`?
        local function prize(): game.NewItem? return { item = 'swrod' } end --> `sword`?
        game.on_loot('wolf', function() return { { item = 'plet' } } end) --> `pelt`?",
    );
}

#[test]
fn a_function_that_does_not_exist_is_found() {
    check(
        "local tools, own = require('./tools'), {}
        function own.help() end
        game.on_enter(function(p)
            game.nwo() --> `game` has no `nwo`; did you mean `now`?
            p:tel('a') --> an entity has no `tel`; did you mean `tell`?
            print(p.helth) --> `health`?
            pirnt() --> there is no variable or function `pirnt`; did you mean `print`?
            local time = os.time() --> there is no variable or function `os`
            math.flor(1) --> `math` has no `flor`; did you mean `floor`?
            tools.greet() tools.great() --> `scripts/tools.luau` has no `great`; did you mean `greet`?
            own.help() own:halp() --> `help`?
            later() --> `later`
        end)
        local function later() end
        return own",
    );
}

#[test]
fn an_entity_is_known_by_where_it_comes_from() {
    check(
        "type Entity = game.Entity
        local function typed(a: Entity, b: game.Entity?)
            a:one() --> `one`
            b:two() --> `two`
        end
        local function hook(who) who:three() end --> `three`
        game.on_enter(hook)
        game.on_hit('zap', function(victim, hit)
            hit.source.target:four() --> `four`
            for _, other in ipairs(victim:near(5)) do other:five() end --> `five`
            local first = victim:near(5)[1] first:six() --> `six`
        end)
        local page = { run = function(player, other)
            player:seven() --> `seven`
            other:add_buff('eight') --> `eight`
        end }",
    );
}

#[test]
fn sound_scripts_have_no_findings() {
    for script in [
        "local Bag = {} Bag.__index = Bag function Bag:count(what) return self:cast(what) end
        Bag.cast = function() end
        local function f(bag, player) bag:count('apples') player:cast('line') end",
        "local function f(make) local rod = { cast = make() } return function(it) it:cast('a') end end",
        "local o = {} for _, name in { 'cast', 'reel' } do o[name] = print end
        local function f(it, me) it:cast('line') me:reel() end",
        "local any = setmetatable({}, { __index = function() return print end })
        local function f(player) player:count('a') player:whatever() end",
        "local function f(game, math, print) game.nope() math.nope() print.nope() end",
        "game.on_enter(function(p) do local p = { nope = print } p:nope() end p:stop() end)",
        "game.on_enter(function(p) p = { nope = print } p:nope() end)",
        "game.on_enter(function(p) for _, p in {} do p:nope() end repeat local q = print until q() end)",
        "game.on_enter(function(p) if game.item('gem') then p:count('gem') end end)",
        "game.on_enter(function(p) if game.skill('a') then p:learn('a') end end)",
        "game.on_enter(function(p) if game.buff('b') then p:add_buff('b') end end)",
        "game.on_enter(function(p) if game.kind('imp') then p:spawn('imp') end end)",
        "game.on_enter(function(p) if game.soon then game.soon() end return os and os.time() end)",
        "game.on_enter(function(p) pcall(function() p:count('gem') return function() nope() end end) end)",
        "local function try() game.nope() end game.on_enter(function() xpcall(try, print) end)",
        "game.on_enter(function(p) p:count('gem' :: any); (game :: any).nope() end)",
        "game.on_enter(function(p) p:count('po\\116ion') p:count('pot' .. 'ion') p:is_in('field') end)",
        "function shared() end other = print game.on_enter(function() shared() other() end)",
        "local function unused() game.on_timer('t', function(me) me:start_timer('t', 1) end) end",
        "local function f(player, me) return player:lower(), me:split(',') end",
        "local m = setmetatable({}, { __index = math }) function m.f() m.floor(1) end return m",
        "local m = {} function m.set(f) m.hook = f end function m.fire() m.hook() end return m",
    ] {
        assert_eq!(findings(arena().script(script)), [""; 0], "{script}");
    }
    assert_eq!(findings(with_library(arena())), [""; 0]);
}

#[test]
fn a_script_that_is_too_long_or_too_new_for_the_parser_is_passed_over() {
    let long = format!("local function f() nope() end --{}", "-".repeat(256 << 10));
    assert_eq!(findings(arena().script(&long)), [""; 0]);
    let newer = "@[deprecated { use = 'g' }] local function f() nope() end";
    let world =
        arena().set("scripts/newer.luau", newer).script("local function f() game.nope() end");
    assert_eq!(findings(world), ["scripts/main.luau:1: `game` has no `nope`"]);
}

#[test]
fn the_deepest_nesting_that_luau_takes_is_checked() {
    for (start, open, middle, close) in [
        ("return", "(", "1", ")"),
        ("return", "not ", "true", ""),
        ("return", "", "1", " + 1"),
        ("return", "if 1 then 1 else ", "1", ""),
        ("", "do ", "", " end"),
        ("type T =", "", "number", "?"),
    ] {
        let (open, close) = (open.repeat(980), close.repeat(980));
        let script = format!("local function f() nope() {start} {open}{middle}{close} end");
        // Luau's own compiler needs more than a test's stack.
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        let found =
            thread.spawn(move || findings(arena().script(&script))).unwrap().join().unwrap();
        assert_eq!(found.len(), 1, "{start} {middle}");
    }
}

#[test]
fn findings_past_a_hundred_are_only_counted() {
    let found =
        findings(arena().script(&format!("local function f() {} end", "nope()\n".repeat(150))));
    assert_eq!((found.len(), &*found[100]), (101, "scripts: 50 more such mistakes"));
}

#[test]
fn a_failure_names_what_was_nil() {
    let cases = [
        ("game.nwo()", "attempt to call a nil value: `game` has no `nwo`; did you mean `now`?"),
        ("print(tostring(nope()))", "there is no variable or function `nope`"),
        ("player:tell(tools.great())", "`scripts/tools.luau` has no `great`"),
        ("local x = {} print(x.y.z)", "attempt to index nil with 'z': `x.y` is nil"),
        ("local x = {} x.y\n.z = 1", "`x.y` is nil"),
        ("local x = {} x\n.f(\ngame.now()\n)", "attempt to call a nil value: `x.f` is nil"),
        ("local x = { f = print } x.f(x.g())", "`x.f` or `x.g` is nil"),
        ("player.target:tell('a')", "`player.target` is nil"),
        ("print(player:get('bag')[1])", "with number: `player:get(\"bag\")` is nil"),
        ("if game.soon then game.soon() end os.time()", "there is no variable or function `os`"),
    ];
    let bodies = cases.map(|(body, _)| (body.replace(['\n', '\''], ""), body));
    let bodies = Vec::from_iter(bodies.iter().map(|(name, body)| (&**name, *body)));
    let world = arena().set("scripts/tools.luau", LIBRARY);
    let world = with_requests(world, "local tools = require('./tools')", &bodies);
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    for ((name, _), (_, text)) in bodies.iter().zip(cases) {
        assert_fails(&mut cluster, ada, name, text);
    }
}

#[test]
fn a_failure_of_the_load_names_what_was_nil() {
    let errors = tessera_rules::check_scripts(&arena().script("\ngame.on_entr(print)").load());
    let expected = "scripts/main.luau:2: attempt to call a nil value: `game` has no `on_entr`; did \
        you mean `on_enter`?";
    assert_eq!(Vec::from_iter(errors.iter().map(ToString::to_string)), [expected]);
}
