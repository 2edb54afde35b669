//! The cluster as a test drives it: the calls that the modules in `luau/` are built on.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use tessera_proto::{
    client::{DeleteCharacter, Refusal, ScriptValue, client_envelope::Body as Request},
    stored::{Bonus, CharacterState, Vitals},
};
use tessera_rules::boundary::ScriptLog;
use tessera_world::World;

use super::{
    Layout, Run, commands,
    fields::{Answer, Fields},
    items,
    layout::TURN_MS,
    places,
    store::Store,
    views::{self, Viewer},
};
use crate::{Cluster, TICK_MS, Who, guest};

/// Ends a test that waits in an endless loop.
const SIMULATED_MINUTES_MAX: u64 = 15;
/// A bound on memory, since each connection keeps every message that it received.
const CONNECTIONS_MAX: usize = 100;
/// The years 2000 to 2199. A time outside them is a mistake, such as one in milliseconds.
const CLOCK_SECONDS: Range<f64> = 946_684_800.0..7_258_118_400.0;
/// After the clock is set, the schedules have caught up once they have left the database alone for
/// this long. It is more than a heartbeat, which brings players what the schedules did.
const CATCHING_UP_MS: u64 = 600;
/// Later ones are dropped.
const PRINTED_LINES_MAX: usize = 1000;
const PRINTED_CHARS_PER_LINE_MAX: usize = 2000;

pub struct Game {
    pub cluster: Cluster,
    /// Why the test cannot go on, whatever it does.
    pub halt: Option<String>,
    layout: Layout,
    /// The names of the scripts' tables.
    tables: Arc<[String]>,
    store: Store,
    ticks: u64,
    /// When the clock was last set, and how much time that has skipped in all.
    clock_set_ms: u64,
    skipped_ms: u64,
    /// Nothing has been asked of the cluster yet.
    is_fresh: bool,
    /// Each with how many of its messages have been given as news.
    connections: Vec<(Who, usize)>,
    printed: Vec<String>,
}

impl Game {
    pub fn start(world: Arc<World>, tables: Arc<[String]>, layout: Layout) -> Self {
        Self {
            cluster: layout.start(world, None),
            halt: None,
            layout,
            tables,
            store: Store::default(),
            ticks: 0,
            clock_set_ms: 0,
            skipped_ms: 0,
            is_fresh: true,
            connections: Vec::new(),
            printed: Vec::new(),
        }
    }

    /// Without what setting the clock has skipped.
    pub fn simulated_ms(&self) -> u64 {
        self.cluster.now_ms - self.cluster.setup.start_ms - self.skipped_ms
    }

    pub fn finish(self) -> Run {
        let changes = |(who, _): &(Who, usize)| {
            self.cluster[*who].nodes().windows(2).filter(|pair| pair[0] != pair[1]).count()
        };
        Run {
            failure: None,
            simulated_ms: self.simulated_ms(),
            hand_offs: self.connections.iter().map(changes).sum(),
            printed: self.printed,
        }
    }

    pub fn call(&mut self, name: &str, arguments: &ScriptValue) -> Answer {
        let (world, fields) = (self.cluster.setup.world.clone(), Fields(arguments));
        let answer = match name {
            "tick" => Ok(self.tick()),
            "print" => fields.text("text").map(|text| self.print(text)),
            "create" => self.create(fields),
            "enter" => self.enter(fields.text("name")?),
            "delete" => self.delete(fields),
            "locate" => places::locate(&world, fields).map(|spot| spot.describe(&world)),
            "know" => views::know(&world, &self.tables, fields),
            "now" => Ok((self.cluster.now_ms as f64 / 1000.0).into()),
            "set_clock" => self.set_clock(fields.number("time")?),
            "has_caught_up" => Ok(self.has_caught_up().into()),
            _ if arguments.get("connection").is_some() => self.call_for_player(name, fields),
            _ => self.store.call(&mut self.cluster, name, fields),
        };
        self.is_fresh &= matches!(name, "now" | "print");
        self.read_script_log();
        answer
    }

    fn call_for_player(&mut self, name: &str, fields: Fields) -> Answer {
        let connection = fields.whole("connection")? as usize;
        let (who, told) = &mut self.connections[connection];
        if name == "command" {
            let action = commands::action(&self.cluster[*who].mirror, fields)?;
            return Ok((self.cluster.command(*who, action) as f64).into());
        }
        let viewer = Viewer { cluster: &self.cluster, who: *who };
        match name {
            "result" => Ok(viewer.result(fields.whole("number")? as u64)),
            "status" => Ok(viewer.status()),
            "stacks" => Ok(viewer.stacks()),
            "is_in_world" => Ok(viewer.is_in_world().into()),
            "entity" => Ok(viewer.entity(fields.id("id")?)),
            "near" => Ok(viewer.near(fields.text("kind")?)),
            "pets" => Ok(viewer.pets()),
            "combat" => Ok(viewer.combat(fields.id("id")?, fields.text("sort")?)),
            "skills" => Ok(viewer.skills()),
            "stat" => viewer.stat(fields.text("stat")?),
            "door" => viewer.door(fields.text("door")?),
            "skill" => viewer.skill(fields),
            "news" => Ok(viewer.news(told)),
            _ => unreachable!("only the API has the host"),
        }
    }

    /// Gives the seconds that the ticks have taken.
    fn tick(&mut self) -> ScriptValue {
        self.cluster.run_ms(TICK_MS);
        self.ticks += 1;
        let elapsed_ms = self.ticks * TICK_MS;
        if elapsed_ms.is_multiple_of(TURN_MS) {
            self.layout.take_turn(&mut self.cluster, elapsed_ms / TURN_MS);
        }
        if elapsed_ms > SIMULATED_MINUTES_MAX * 60_000 {
            self.halt = Some(format!("the test was cut off after {SIMULATED_MINUTES_MAX} minutes"));
        }
        (elapsed_ms as f64 / 1000.0).into()
    }

    fn set_clock(&mut self, seconds: f64) -> Answer {
        if !CLOCK_SECONDS.contains(&seconds) {
            return Err(format!("{seconds} s from 1970 is not in the years 2000 to 2199"));
        }
        let time_ms = (seconds * 1000.0).round() as u64;
        match time_ms.checked_sub(self.cluster.now_ms) {
            _ if self.is_fresh => {
                self.cluster = self.layout.start(self.cluster.setup.world.clone(), Some(time_ms));
            }
            Some(ahead_ms) => {
                self.cluster.skip_ticks(ahead_ms / TICK_MS);
                self.skipped_ms += ahead_ms / TICK_MS * TICK_MS;
            }
            None => return Err("only a test's first call can put the clock back".into()),
        }
        self.clock_set_ms = time_ms;
        Ok(ScriptValue::default())
    }

    fn has_caught_up(&self) -> bool {
        let busy_ms = self.clock_set_ms.max(self.cluster.last_late_schedule_ms);
        busy_ms + CATCHING_UP_MS <= self.cluster.now_ms
    }

    fn print(&mut self, text: &str) -> ScriptValue {
        if self.printed.len() < PRINTED_LINES_MAX {
            self.printed.push(text.chars().take(PRINTED_CHARS_PER_LINE_MAX).collect());
        }
        ScriptValue::default()
    }

    fn read_script_log(&mut self) {
        for ScriptLog { is_error, text } in std::mem::take(&mut self.cluster.script_log) {
            if is_error {
                self.halt.get_or_insert(format!("a script failed: {text}"));
            } else {
                self.print(&text);
            }
        }
    }

    fn create(&mut self, fields: Fields) -> Answer {
        let (world, name) = (self.cluster.setup.world.clone(), fields.text("name")?);
        let class = fields.optional("class", Fields::text)?.unwrap_or_default();
        if !class.is_empty() && world.class_id(class).is_none() {
            return Err(format!("there is no class {class:?}"));
        }
        let spot = fields.optional("place", |fields, _| places::locate(&world, fields))?;
        if spot.as_ref().is_some_and(|spot| !world[spot.space].is_shared()) {
            return Err(
                "a player cannot begin in an instanced space: walk it through a portal".into()
            );
        }
        let (goods, vitals) = (items::read(&world, fields)?, vitals(&world, fields)?);

        let who = self.log_in(name)?;
        let character = self.cluster.create_character(who, name, class).map_err(refused)?;
        self.cluster.close(who);
        let (space, cell) = spot.map_or(world.start_of(character), |it| (it.space, it.cell));
        let (space, position) = (world[space].key.clone(), Some(cell.centre().into()));
        let state = CharacterState { space, position, vitals, ..CharacterState::default() };
        self.cluster.store_character_with(name, state, goods).map_err(|code| {
            let reason = views::word(code.as_str_name(), "RESULT_CODE_");
            format!("the character's items were refused as {reason:?}")
        })?;
        Ok(ScriptValue::default())
    }

    /// Gives the connection.
    fn enter(&mut self, name: &str) -> Answer {
        let who = self.log_in(name)?;
        self.cluster.enter_as(who, 0).map_err(refused)?;
        self.connections.push((who, 0));
        Ok((self.connections.len() as f64 - 1.0).into())
    }

    fn delete(&mut self, fields: Fields) -> Answer {
        let (character, who) = (fields.id("character")?, self.log_in(fields.text("name")?)?);
        let request = Request::DeleteCharacter(DeleteCharacter { character });
        self.cluster.ask(who, request).map_err(refused)?;
        self.cluster.close(who);
        Ok(ScriptValue::default())
    }

    fn log_in(&mut self, name: &str) -> Result<Who, String> {
        if self.connections.len() == CONNECTIONS_MAX {
            return Err(format!("a test logs in at most {CONNECTIONS_MAX} times"));
        }
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(format!("{name:?} must be only the letters A to Z, and digits"));
        }
        let gateway = 1 + self.connections.len() as u64 % self.cluster.setup.gateways;
        let who = self.cluster.greet(gateway);
        self.cluster.ask(who, guest(name)).map(|_| who).map_err(refused)
    }
}

fn refused(refusal: Refusal) -> String {
    format!("the player was refused as {:?}", views::word(refusal.as_str_name(), "REFUSAL_"))
}

fn vitals(world: &World, fields: Fields) -> Result<Option<Vitals>, String> {
    let names = ["experience", "health", "variables", "learned", "bonuses", "faction"];
    if names.iter().all(|name| fields.0.get(name).is_none()) {
        return Ok(None);
    }
    let learned = fields.0.get("learned").into_iter().flat_map(ScriptValue::items);
    let mut bonuses = BTreeMap::new();
    if let Some(all) = fields.0.get("bonuses").map(Fields) {
        for name in fields.table("bonuses")?.keys() {
            bonuses.insert(name.clone(), Bonus { amounts: items::bonus(world, all, name)? });
        }
    }
    // A node cuts these to what the character can have.
    let full = i32::MAX.into();
    Ok(Some(Vitals {
        experience: fields.optional("experience", Fields::whole)?.unwrap_or(0) as u64,
        health: fields.optional("health", Fields::whole)?.unwrap_or(full),
        mana: full,
        variables: fields.optional("variables", Fields::table)?.cloned().unwrap_or_default(),
        learned: learned.filter_map(|key| key.as_text().map(Into::into)).collect(),
        bonuses,
        faction: fields.optional("faction", Fields::text)?.unwrap_or_default().into(),
        ..Vitals::default()
    }))
}
