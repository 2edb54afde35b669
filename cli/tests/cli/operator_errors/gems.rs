//! A small world whose script gives gems, and says which version of the world it is.

use std::fs;

use tessera_client::{Client, Event};

use crate::{harness::Sandbox, player::Player};

const WORLD: &str = "zone_cells = 32\nstart.area = { x = 2, y = 2 }\nspaces.field = {}\n";
const SCRIPT: &str = r#"local game = require("@tessera")
game.on_request("version", {}, function(player) player:send("version", { name = "NAME" }) end)
game.on_request("gem", { per_second = 100 }, function(player) player:transact({ give = { gem = 1 } }) end)
"#;

/// Has the folders `one` and `two`, which are two versions of the world.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new().with_open_map(128, 16);
    for name in ["one", "two"] {
        let path = |file: &str| sandbox.path(name).join(file);
        ["maps", "scripts"].iter().for_each(|it| fs::create_dir_all(path(it)).unwrap());
        fs::copy(sandbox.path("open.map"), path("maps/field.map")).unwrap();
        fs::write(path("world.toml"), WORLD).unwrap();
        fs::write(path("classes.toml"), "hero.speed = 40").unwrap();
        fs::write(path("items.toml"), "gem = { name = 'Gem', stack = 100 }").unwrap();
        fs::write(path("scripts/main.luau"), SCRIPT.replace("NAME", name)).unwrap();
    }
    sandbox
}

pub fn version(game: &str) -> String {
    let mut player = Player::enter(game, "Ada");
    player.act(async |client| client.request("version", []).await);
    player.until(|_, event| match event? {
        Event::Custom(answer) => Some(answer.fields["name"].as_text().unwrap().into()),
        _ => None,
    })
}

/// Returns once the player has been told of it.
pub fn earn_gem(player: &mut Player) {
    let before = gems(player);
    player.act(async |client| client.request("gem", []).await);
    player.until(|client, _| (count(client)? > before).then_some(()));
}

pub fn gems(player: &mut Player) -> i64 {
    player.until(|client, _| count(client))
}

fn count(client: &Client) -> Option<i64> {
    Some(client.inventory()?.stacks.iter().map(|stack| stack.count).sum())
}
