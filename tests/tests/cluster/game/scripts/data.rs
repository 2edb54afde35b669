//! Scripts read the world's tables.

use super::*;

/// Each is true as the scripts load, and in a hook.
const FACTS: [&str; 16] = [
    "game.item('ring').data.price == 5 and game.item('ring').data.tags[2] == 'old'",
    "game.item('ring').description == 'Round.' and game.item('ring').slot == 'hand'",
    "game.item('ring').bonus.luck == 2 and game.item('ring').bonus.speed == 0.5",
    "game.item('ring').client == nil and game.item('gold').data == nil",
    "game.kind('walker').type == 'class' and game.kind('walker').stats.speed == 5",
    "game.kind('imp').level == 7 and game.kind('imp').faction == 'monsters'",
    "game.kind('imp').skills[1] == 'zap' and game.kind('imp').data == 'sly'",
    "game.kind('vein').type == 'prop' and game.kind('vein').faction == nil",
    "game.skill('zap').cooldown_seconds == 1.5 and game.skill('zap').buff == 'daze'",
    "game.skill('zap').shape == 'strike' and game.skill('zap').targets == 'foes'",
    "game.buff('daze').prevents[1] == 'cast' and game.buff('daze').harmful",
    "game.skill('x') == nil and game.buff('x') == nil and game.kind('item:ring') == nil",
    "game.data('world').season == 2 and game.data('spaces', 'field') == false",
    "game.data('items', 'x') == nil and game.data('stats', 'luck') == 0.25",
    "table.concat(game.keys('items'), ' ') == 'gold ring' and #game.keys('doors') == 0",
    "(function() game.item('ring').data.price = 0 return game.item('ring').data.price end)() == 5",
];

#[test]
fn scripts_read_entries_as_they_load_and_in_hooks() {
    let world = TestWorld::open(32, 32, 16)
        .add("world.toml", "data.season = 2\nspaces.field.data = false")
        .add("stats.toml", "luck.data = 0.25")
        .add(
            "items.toml",
            "[ring]
            slot = 'hand'
            bonus = { luck = 2, speed = 0.5 }
            description = 'Round.'
            client = 1
            data = { price = 5, tags = ['gold', 'old'] }",
        )
        .add("buffs.toml", "daze.prevents = ['cast']")
        .add("skills.toml", "zap = { cooldown_seconds = 1.5, buff = 'daze' }")
        .add("monsters.toml", "imp = { level = 7, skills = ['zap'], data = 'sly' }")
        .add("props.toml", "[vein]");
    let checks = String::from_iter(FACTS.map(|fact| format!("assert({fact}, [[{fact} ]])\n")));
    let requests = [
        ("read", "check() player:tell('read')"),
        ("table", "game.keys('item')"),
        ("key", "game.data('items')"),
    ];
    let world =
        with_requests(world, &format!("local function check()\n{checks}end check()"), &requests);
    let mut cluster = tessera_tests::Setup::new(world.load(), 1).start();
    let ada = cluster.enter("Ada");
    assert_eq!(told(&mut cluster, ada, "read", ""), "read");
    assert_fails(&mut cluster, ada, "table", "there is no table \"item\"; the tables are buffs,");
    assert_fails(&mut cluster, ada, "key", "game.data needs a key of \"items\"");
}
