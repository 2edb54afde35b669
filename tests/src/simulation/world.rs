//! The simulator's world: so small that everyone is always near a border, a monster and a partner.

use fastrand::Rng;
use tessera_world::{Grid, World};

use super::Plan;
use crate::TestWorld;

pub const SKILLS: [&str; 4] = ["strike", "shoot", "sting", "shove"];
pub const DOORS: [&str; 2] = ["east", "west"];
const DOORS_FILE: &str = "
    east = { area = { x = 16, y = 1, height = 9 }, by_hand = true }
    west = { area = { x = 8, y = 4, width = 2, height = 7 }, by_hand = true, closes_after_seconds = 1 }";
/// What each character starts with.
pub const GOODS: [(&str, i64); 3] = [("potion", 8), ("sword", 1), ("gold", 100)];

const SCRIPT: &str = "
    local game = require('@tessera')
    game.property('brews', 'owner')
    game.property('scars', 'public')
    game.on_request('brew', { per_second = 100 }, function(player)
        local brews = (player:get('brews') or 0) + 1
        player:transact({ take = { potion = 1 }, give = { gold = 5 }, set = { brews = brews } })
    end)
    game.on_hurt('*', function(me, hit)
        me:set('scars', (me:get('scars') or 0) + 1)
        me:start_timer('mend', 1)
    end)
    game.on_timer('mend', function(me) me:heal(1) end)
    game.on_kill('wolf', function() game.swap('wolves', game.variable('wolves'), game.now()) end)
    game.on_request('travel', {}, function(player)
        player:teleport(if player.space == 'field' then AWAY else 'field')
    end)";
const CAVE: &str = "
    spaces.cave = { map = 'field.map', view_range = 12, instances = 3, instance_empty_seconds = 3 }";

/// Each edition moves the walls, and shifts the index of every monster.
pub fn of(plan: &Plan, edition: u64) -> World {
    let Plan { seed, ground_item_seconds, view_cap, has_doors, has_scripts, has_instances, .. } =
        *plan;
    let (mut rng, has_cave) = (Rng::with_seed(seed ^ 0xed17), has_scripts && has_instances);
    let (width, height) = [(32, 32), (64, 12), (48, 24)][rng.usize(..3)];
    let grid = Grid::from_fn(width, height, |cell| {
        cell.x % 7 != 3 || cell.y % 5 != 2 + edition as i32 % 2
    });
    let options = format!(
        "name = 'Simulated'
        zone_cells = 16
        start.space = 'field'
        bodies = '{}'
        spaces.field = {{ map = 'field.map', view_range = 12, view_cap = {view_cap}, pvp = {} }}{}
        [tuning]
        inventory_slots = 6
        pick_up_range = 6
        trade_range = 10
        corpse_seconds = 1
        loot_reserved_seconds = 1
        ground_item_seconds = {ground_item_seconds}",
        if rng.bool() { "solid" } else { "passable" },
        rng.bool(),
        if has_cave { CAVE } else { "" },
    );
    let mut world = TestWorld::on(&grid, 0)
        .set("world.toml", &options)
        .set("classes.toml", &format!("walker = {{ health = 100, speed = 10, skills = {SKILLS:?} }}"))
        .add(
            "skills.toml",
            "strike = { damage = 20, range = 8, cooldown_seconds = 0.5 }
            shoot = { shape = 'arrow', damage = 20, range = 8, speed = 16 }
            sting = { range = 8, buff = 'poison' }
            shove = { damage = 5, range = 4, knock_back = 3 }
            bite = { damage = 8, cooldown_seconds = 1 }",
        )
        .add("doors.toml", if has_doors { DOORS_FILE } else { "" })
        .add("buffs.toml", "poison = { seconds = 2, damage = 10 }")
        .add("items.toml", "potion = { stack = 10, heal = 30 }\nsword = { slot = 'hand' }\nring = { slot = 'finger' }")
        .add("loot.toml", "purse = [{ item = 'gold', count = 7 }, { item = 'potion', count = 2 }]")
        .set(
            "monsters.toml",
            "hare = { health = 10, speed = 4, wander_range = 4, wander_seconds = 4, loot = 'purse' }
            wolf = { health = 30, speed = 4, skills = ['bite'], sight = 6, wander_range = 0, loot = 'purse' }",
        )
        .add(
            "spawners.toml",
            "hares = { monster = 'hare', space = 'field', count = 4, respawn_seconds = 1 }
            wolves = { monster = 'wolf', space = 'field', count = 2, respawn_seconds = 2 }",
        )
        .add("monsters.toml", &String::from_iter((0..edition).map(|it| format!("ant{it} = {{}}\n"))));
    if has_cave {
        world = world
            .add("monsters.toml", "bat = { health = 20, speed = 4, skills = ['bite'], sight = 4 }")
            .add("spawners.toml", "bats = { monster = 'bat', space = 'cave', count = 2 }");
    }
    if has_scripts {
        let away = if has_cave { "'cave'" } else { "{ x = 1, y = 1 }" };
        world = world
            .add("scripts/main.luau", &SCRIPT.replace("AWAY", away))
            .add("scripts/economy.luau", include_str!("economy.luau"));
    }
    world.load()
}
