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
const GROVE: &str = "
    spaces.grove = { map = 'grove.map', view_range = 12 }";
/// What `creatures.luau` needs. No spawner is in the grove. A hound neither dies nor kills, and all
/// else that a script sets fighting soon vanishes, so the ground comes to rest.
const CREATURE_FILES: [(&str, &str); 10] = [
    ("stats.toml", "strength = { gives = { health = 2 } }"),
    ("factions.toml", "town = { hostile = ['vermin', 'monsters'], friendly = ['players'] }
        vermin = { hostile = ['town', 'players'] }"),
    ("skills.toml", "stun = { damage = 1, range = 8, buff = 'stunned' }
        mend = { targets = 'friends', range = 8, heal = 20, dispels = ['harmful'] }
        cleave = { shape = 'cone', damage = 10, range = 8, cast_seconds = 0.1 }
        pierce = { shape = 'line', damage = 10, range = 8 }
        vanish = { shape = 'self', buff = 'stealth' }
        peer = { shape = 'self', buff = 'insight' }
        call_imp = { shape = 'self' }
        nip = { buff = 'lame', cooldown_seconds = 2 }
        arrest = { shape = 'cone', damage = 4, range = 2, cooldown_seconds = 1 }"),
    ("buffs.toml", "stunned = { seconds = 0.5, prevents = ['move', 'cast', 'use'] }
        lame = { seconds = 3, bonus = { defence = -1 }, stacks = 2 }
        stealth = { seconds = 4, hides = true }
        insight = { seconds = 1, sees_hidden = true }"),
    ("items.toml", "ore = { stack = 100 }"),
    ("monsters.toml", "hound = { health = 1000000, speed = 8, skills = ['nip'] }
        imp = { health = 10, speed = 8, skills = ['bite', 'mend'] }
        cub = { health = 10, speed = 4, skills = ['bite'], sight = 4 }
        guard = { faction = 'town', health = 30, speed = 4, skills = ['arrest'], sight = 6 }"),
    ("npcs.toml", "pilgrim = { wander_range = 2 }"),
    ("props.toml", "totem = {}\nvein = { solid = true }"),
    ("spawners.toml", "veins = { prop = 'vein', space = 'field', count = 3, respawn_seconds = 1 }"),
    ("portals.toml", "there = { area = { x = 21, y = 0 }, to_space = 'grove', to = { x = 3, y = 3 } }
        back = { space = 'grove', area = { x = 6, y = 6, width = 6, height = 6 }, to_space = 'field', to = { x = 20, y = 10 } }"),
];
const CREATURE_SKILLS: [&str; 6] = ["stun", "mend", "cleave", "vanish", "peer", "call_imp"];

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
        spaces.field = {{ map = 'field.map', view_range = 12, view_cap = {view_cap}, pvp = {} }}{}{}
        [tuning]
        inventory_slots = 6
        pick_up_range = 6
        trade_range = 10
        interact_range = 12
        corpse_seconds = 1
        loot_reserved_seconds = 1
        ground_item_seconds = {ground_item_seconds}",
        if rng.bool() { "solid" } else { "passable" },
        rng.bool(),
        if has_cave { CAVE } else { "" },
        if plan.has_creatures { GROVE } else { "" },
    );
    let skills =
        [&SKILLS[..], if plan.has_creatures { &CREATURE_SKILLS[..] } else { &[] }].concat();
    let mut world = TestWorld::on(&grid, 0)
        .set("world.toml", &options)
        .set("classes.toml", &format!("walker = {{ health = 100, speed = 10, skills = {skills:?} }}"))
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
    if plan.has_creatures {
        let last_omen = format!("LAST_OMEN = {}", (plan.start_ms + plan.play_ms) / 1000);
        world = CREATURE_FILES
            .into_iter()
            .fold(world, |world, (file, text)| world.add(file, text))
            .map("grove.map", &Grid::from_fn(12, 12, |_| true))
            .add("scripts/creatures.luau", include_str!("creatures.luau"))
            .replace("scripts/creatures.luau", "LAST_OMEN = 0", &last_omen);
    }
    world.load()
}
