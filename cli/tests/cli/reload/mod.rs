//! A cluster that changes its world while people play.

mod art;
mod command;
mod gateways;
mod watch;

use std::fs;

use tessera_client::{Cell, Event, proto::ScriptValue};

use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
};

const WORLD: &str = "
zone_cells = 32
start.area = { x = 2, y = 2 }
spaces.field = { view_range = 16 }
";
const SCRIPT: &str = r#"local game = require("@tessera")
game.on_request("ask", { per_second = 100 }, function(player)
    player:send("answer", { word = "WORD" })
end)
game.on_request("put", { fields = { x = "integer", y = "integer" } }, function(player, to)
    player:teleport({ x = to.x, y = to.y })
end)
game.on_request("give", { fields = { item = "text" } }, function(player, asked)
    player:transact({ give = { [asked.item] = 3 } })
end)
game.on_request("fail", {}, function()
    print("about to fail")
    error("it failed")
end)
"#;

/// Has the folder `world`: an open field, 128 by 16, whose script answers "one".
fn sandbox() -> Sandbox {
    // A player that waits its turn in a test answers no ping.
    let sandbox = Sandbox::new().with("settings.toml", "gateway.silence_timeout_ms = 0");
    for folder in ["world/maps", "world/scripts"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    sandbox
        .with("world/world.toml", WORLD)
        .with("world/classes.toml", "hero.speed = 40")
        .with("world/items.toml", "gem = { name = 'Gem', stack = 10 }")
        .with("world/maps/field.map", &map(128, |_| false))
        .with("world/scripts/main.luau", &script("one"))
}

fn start<'a>(sandbox: &'a Sandbox, flags: &str) -> Cluster<'a> {
    Cluster::start(sandbox, &format!("dev --world world --config settings.toml {flags}"))
}

/// A busy machine causes warnings.
#[track_caller]
fn check_no_error(cluster: &Cluster) {
    assert!(!cluster.log().to_lowercase().contains("error"));
}

fn save(sandbox: &Sandbox, path: &str, text: &str) {
    fs::write(sandbox.path("world").join(path), text).unwrap();
}

fn script(word: &str) -> String {
    SCRIPT.replace("WORD", word)
}

fn map(width: i32, is_wall: impl Fn(Cell) -> bool) -> String {
    let row =
        |y| String::from_iter((0..width).map(|x| if is_wall(Cell::new(x, y)) { '@' } else { '.' }));
    format!(
        "type octile\nheight 16\nwidth {width}\nmap\n{}",
        Vec::from_iter((0..16).map(row)).join("\n")
    )
}

impl Player {
    /// As a game does, with the maps.
    fn join(game: &str, name: &str) -> Self {
        let mut player = Self::enter(game, name);
        player.act(async |client| client.fetch_content().await);
        player
    }

    #[track_caller]
    fn request(&mut self, name: &str, fields: &[(&str, ScriptValue)]) {
        self.act(async |client| client.request(name, fields.iter().cloned()).await);
    }

    /// The word of the script that runs.
    #[track_caller]
    fn ask(&mut self) -> String {
        self.request("ask", &[]);
        self.until(|_, event| match event? {
            Event::Custom(answer) => Some(answer.fields["word"].as_text().unwrap().into()),
            _ => None,
        })
    }

    #[track_caller]
    fn put(&mut self, cell: Cell) {
        self.request("put", &[("x", f64::from(cell.x).into()), ("y", f64::from(cell.y).into())]);
        self.until(|client, _| (client.position()?.cell() == cell).then_some(()));
    }

    #[track_caller]
    fn walk(&mut self, cell: Cell) {
        self.act(async |client| client.move_to(cell.centre()).await);
        self.until(|client, _| (client.position()? == cell.centre()).then_some(()));
    }

    #[track_caller]
    fn await_edition(&mut self, edition: u64) {
        self.until(|client, _| {
            (client.view().edition() == Some(edition) && client.view().is_complete()).then_some(())
        });
    }
}
