//! The demo with one more space, the yard, and who stands where in it.
//!
//! No hunter comes there. So its creatures never reach the view cap, and each must always be seen.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, bail};
use tessera_client::{
    Cell, Client, Error,
    proto::{Custom, command::Action},
};
use tokio::time::Instant;

pub const ABUSERS: usize = 20;
/// Five abusers aim at each.
pub const VICTIMS: usize = 4;
pub const SENTINELS: usize = 24;
/// The NPCs: one among the victims, and one farther from them than any other creature.
pub const NPCS: [&str; 2] = ["clerk", "far_guard"];
pub const PEBBLE: &str = "item:pebble";
/// How far a sentinel paces from its place, toward +x.
pub const LANE_CELLS: i32 = 4;

const SIDE_CELLS: usize = 64;
const CLASS: &str = "brawler";
const PATIENCE: Duration = Duration::from_secs(60);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// Each is appended to the demo's file. Its `world.toml` ends in `[tuning]`.
const ADDITIONS: [(&str, &str); 6] = [
    (
        "world.toml",
        "interact_range = 8
        ground_item_seconds = 20
        [spaces.yard]
        map = 'maps/yard.map'
        view_range = 24
        pvp = true
        safe_areas = [{ x = 0, y = 0, width = 64, height = 40 }]",
    ),
    ("classes.toml", "[brawler]\nhealth = 1000000\nspeed = 5\nskills = ['quake', 'dart']"),
    (
        "skills.toml",
        "[quake]\nshape = 'area'\nrange = 0\nradius = 6\ndamage = 1
        [dart]\nshape = 'arrow'\nrange = 12\nspeed = 4\ndamage = 1",
    ),
    ("items.toml", "pebble = { stack = 10000 }\nsnack = { stack = 10000, buff = 'well_fed' }"),
    (
        "npcs.toml",
        "clerk = { space = 'yard', at = { x = 28, y = 50 } }
        far_guard = { space = 'yard', at = { x = 31, y = 28 } }",
    ),
    ("scripts/yard.luau", include_str!("yard.luau")),
];

/// Writes the world into a new folder.
pub fn write_world(folder: &Path) -> io::Result<()> {
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../worlds/demo"), folder)?;
    let rows = (".".repeat(SIDE_CELLS) + "\n").repeat(SIDE_CELLS);
    let map = format!("type octile\nheight {SIDE_CELLS}\nwidth {SIDE_CELLS}\nmap\n{rows}");
    fs::write(folder.join("maps/yard.map"), map)?;
    let doors = String::from_iter((0..ABUSERS).map(|abuser| {
        let Cell { x, y } = abuser_cell(abuser);
        let area = format!("{{ x = {x}, y = {} }}", y + (y - victim_cell(0).y).signum());
        format!("{} = {{ space = 'yard', open = true, area = {area} }}\n", door_of(abuser))
    }));
    for (file, text) in ADDITIONS.into_iter().chain([("doors.toml", &*doors)]) {
        writeln!(OpenOptions::new().create(true).append(true).open(folder.join(file))?, "{text}")?;
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

pub fn victim_cell(victim: usize) -> Cell {
    Cell::new(30 + victim as i32, 50)
}

/// In two rows, on either side of the victims. Each has a door behind it.
pub fn abuser_cell(abuser: usize) -> Cell {
    Cell::new(27 + abuser as i32 / 2, 48 + 4 * (abuser as i32 % 2))
}

pub fn victim_of(abuser: usize) -> usize {
    abuser * VICTIMS / ABUSERS
}

pub fn door_of(abuser: usize) -> String {
    format!("yard_{abuser}")
}

/// Out of the victims' sight, since the body of one that leaves in a fight lingers.
pub fn exit_cell(abuser: usize) -> Cell {
    Cell::new(2 * abuser as i32, 2)
}

/// Farther from the victims than any abuser, so that they are the first to be cut from a view.
pub fn sentinel_cell(sentinel: usize) -> Cell {
    Cell::new(15 + (LANE_CELLS + 2) * (sentinel as i32 % 6), 32 + 2 * (sentinel as i32 / 6))
}

pub fn request(name: &str) -> Action {
    Action::Custom(Custom::new(name, []))
}

pub fn go_to(Cell { x, y }: Cell) -> Action {
    Action::Custom(Custom::new("go", [("x", f64::from(x).into()), ("y", f64::from(y).into())]))
}

pub async fn log_in(game: &str, name: &str) -> Result<Client, Error> {
    let mut client = Client::connect(game).await?;
    client.log_in_as_guest(name).await?;
    Ok(client)
}

/// A new character with a full bag, in the yard or else where all start.
pub async fn enter(game: &str, name: &str, cell: Option<Cell>) -> anyhow::Result<Client> {
    let mut client = log_in(game, name).await?;
    client.create_character(name, CLASS, "").await?;
    client.enter_world().await?;
    insist(&mut client, request("kit")).await?;
    if let Some(cell) = cell {
        insist(&mut client, go_to(cell)).await?;
    }
    Ok(client)
}

/// Sends a command until it is applied.
pub async fn insist(client: &mut Client, action: Action) -> anyhow::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let command = client.send(action.clone())?;
        match client.outcome(command).await {
            Err(Error::Rejected(_)) if Instant::now() < deadline => {
                idle(client, RETRY_INTERVAL).await?;
            }
            result => return result.map(drop).with_context(|| format!("{action:?}")),
        }
    }
}

/// Reads on until the client's view is as wanted.
pub async fn wait_until(
    client: &mut Client,
    what: &str,
    is_wanted: impl Fn(&Client) -> bool,
) -> anyhow::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while !is_wanted(client) {
        if client.next_event_before(deadline.into_std()).await?.is_none() {
            bail!("gave up waiting until {what}");
        }
    }
    Ok(())
}

/// Reads all that comes for that long, and does nothing with it.
pub async fn idle(client: &mut Client, time: Duration) -> Result<(), Error> {
    let deadline = (Instant::now() + time).into_std();
    while client.next_event_before(deadline).await?.is_some() {}
    Ok(())
}
