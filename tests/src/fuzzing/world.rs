//! A small world that has something for every command within reach of the border.

use std::sync::{Arc, LazyLock};

use tessera_world::{Grid, World};

use crate::{Cluster, Setup, TestWorld};

pub const GOODS: [(&str, i64); 3] = [("potion", 8), ("sword", 1), ("gold", 100)];

const OPTIONS: &str = "name = 'Fuzzed'
    zone_cells = 16
    bodies = 'solid'
    start.space = 'field'
    spaces.field = { map = 'field.map', view_range = 12, pvp = true }
    spaces.cave = { map = 'field.map', view_range = 12, instances = 2, instance_empty_seconds = 1 }
    tuning = { inventory_slots = 4, pick_up_range = 6, trade_range = 10, loot_reserved_seconds = 1 }";
const SKILLS: &str = "
    smite = { damage = 200, range = 8 }
    shove = { damage = 1, range = 4, knock_back = 3, buff = 'poison' }
    shoot = { shape = 'arrow', damage = 7, range = 8, speed = 16 }
    blast = { shape = 'area', damage = 2, range = 6, radius = 3, cast_seconds = 0.2 }
    mend = { shape = 'self', heal = 15 }
    dash = { shape = 'dash', range = 6 }
    stun = { shape = 'cone', range = 4, buff = 'stunned' }
    pierce = { shape = 'line', damage = 3, range = 6 }
    bless = { targets = 'friends', range = 8, heal = 5, dispels = ['harmful'] }";
const BUFFS: &str = "
    poison = { seconds = 2, damage = 10, stacks = 3 }
    stunned = { seconds = 0.2, prevents = ['move', 'cast', 'use'] }";
const SCRIPT: &str = "
    local game = require('@tessera')
    game.on_interact('smith', function(player)
        player:transact({ take = { gold = 1 }, give = { potion = 1 } })
    end)
    game.on_request('sell', {
        fields = { count = { kind = 'integer', min = 1, max = 9 }, note = { kind = 'text', optional = true } },
    }, function(player, fields)
        player:transact({ take = { potion = fields.count }, give = { gold = fields.count } })
    end)
    game.on_request('travel', {}, function(player)
        player:teleport(if player.space == 'field' then 'cave' else 'field')
    end)
    game.on_command('hide', 'everyone', function(player) player:hide() end)
    game.on_command('learn', function(player) return player.is_alive end, function(player, skill)
        player:transact({ learn = { skill } })
    end)
    game.on_command('pet', 'everyone', function(player) player:spawn('hare', { owner = player }) end)
    game.on_command('vein', 'everyone', function(player) player:spawn('vein') end)
    game.on_interact('vein', function(player, vein)
        player:transact({ claim = vein, give = { gold = 1 } })
    end)
    for _, kind in { 'cast', 'move', 'equip', 'unequip', 'drop', 'pick_up', 'trade', 'invite', 'door', 'respawn', 'chat' } do
        game.before(kind, function(_, action) return action.count ~= 7 and action.text ~= 'no' end)
    end";

static WORLD: LazyLock<Arc<World>> = LazyLock::new(|| {
    let grid = Grid::from_fn(80, 16, |cell| cell.x % 7 != 1 || cell.y % 5 > 1);
    let skills = "['smite', 'shove', 'shoot', 'blast', 'mend', 'dash', 'stun', 'bless']";
    let world = TestWorld::on(&grid, 0)
        .set("world.toml", OPTIONS)
        .set("classes.toml", &format!("walker = {{ health = 100, speed = 10, skills = {skills} }}"))
        .set("skills.toml", SKILLS)
        .set("buffs.toml", BUFFS)
.set("props.toml", "vein = { solid = true }")
        .set("items.toml", "potion = { stack = 10, heal = 30 }\nsword = { slot = 'hand' }")
        .set("loot.toml", "purse = [{ item = 'gold', count = 7 }, { item = 'potion', count = 2 }]")
        .set("monsters.toml", "hare = { health = 10, wander_range = 0, loot = 'purse' }")
        .set("spawners.toml", "hares = { monster = 'hare', space = 'field', count = 1, respawn_seconds = 1, area = { x = 34, y = 8, width = 1, height = 1 } }")
        .set("npcs.toml", "smith = { space = 'field', at = { x = 30, y = 7 } }")
        .set("doors.toml", "gate = { space = 'field', area = { x = 31, y = 6, width = 2 }, by_hand = true }")
        .set("scripts/main.luau", SCRIPT);
    world.load().into()
});

/// Node 1 has x below 32, and node 2 the rest.
pub fn start() -> Cluster {
    let mut setup =
        Setup::new(WORLD.clone(), 2).place(|_, column, _| if column < 2 { 1 } else { 2 });
    // Hashing one password takes as long as hundreds of commands.
    (setup.gateway.passwords, setup.gateway.registration) = (false, false);
    setup.start()
}
