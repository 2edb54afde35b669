//! A world's Luau scripts. They hold no state: a call reads a [`Turn`] and gives script commands.
//! So it makes no difference which node runs it.

mod acting;
mod arguments;
mod before;
mod budget;
mod call;
mod channels;
mod data;
mod declaring;
mod errors;
mod faults;
mod freezing;
mod futility;
mod game;
mod hooks;
mod items;
mod lint;
mod loading;
mod querying;
mod reading;
mod reads;
mod requests;
mod spawning;
mod tables;
mod transaction;
mod values;
mod warning;
mod world_hooks;

use std::sync::{Mutex, MutexGuard};

use mlua::{Lua, Value};
use tessera_proto::game::{Goods, Table, script_command};
use tessera_world::{FileError, Footprint, SpaceId, World};

use self::{
    budget::Budget,
    call::{Call, Subject},
    declaring::Declarations,
    faults::Faults,
    hooks::Hook,
    reads::FirstCall,
};
pub(crate) use self::{
    call::Own,
    declaring::Audience,
    hooks::{Handler, HitDetails, HookEvent},
    requests::Request,
};
pub use self::{
    faults::ScriptLog,
    lint::explain_nil,
    reads::Reads,
    values::{from_lua, to_lua},
    world_hooks::{Schedule, WorldEvent, WorldReply, WorldTurn},
};
use crate::boundary::{EntityId, Turn};

/// What a call may allocate, beside twice what the loaded scripts take.
const SPARE_BYTES: usize = 16 << 20;

pub struct Scripts {
    lua: Lua,
    declared: Declarations,
    /// Luau does not collect garbage when it meets its limit, so past this it is made to.
    collect_at_bytes: usize,
    faults: Mutex<Faults>,
}

/// What a successful call returned, and its commands, each with its target.
#[derive(Default)]
pub(crate) struct Reply {
    pub flag: Option<bool>,
    pub number: Option<f64>,
    /// What it returned after a number.
    pub label: Option<String>,
    pub loot: Option<Vec<Goods>>,
    pub commands: Vec<(EntityId, script_command::Kind)>,
}

/// Why a call did nothing.
pub(crate) enum Stopped {
    /// The error has been logged.
    Failed(String),
    /// It has read what is not loaded yet.
    Abandoned(Box<Reads>),
}

/// Every error that loading the world's scripts meets.
pub fn check_scripts(world: &World) -> Vec<FileError> {
    Scripts::load(world).err().unwrap_or_default()
}

impl Scripts {
    /// None if the world has no scripts. There is at least one error, if any.
    pub fn load(world: &World) -> Result<Option<Self>, Vec<FileError>> {
        if world.scripts.is_empty() {
            return Ok(None);
        }
        let (lua, declared) = loading::load(world)?;
        let _ = lua.gc_collect();
        let loaded_bytes = lua.used_memory();
        lua.set_memory_limit(2 * loaded_bytes + SPARE_BYTES).expect("Luau counts its memory");
        let collect_at_bytes = 2 * loaded_bytes + SPARE_BYTES / 4;
        Ok(Some(Self { lua, declared, collect_at_bytes, faults: Mutex::default() }))
    }

    /// What the scripts found doubtful as they loaded.
    pub fn warnings(&self) -> impl Iterator<Item = &FileError> {
        self.declared.warnings.iter()
    }

    /// The keys and the functions that the scripts name, and that do not exist. Each would fail
    /// only when its line runs.
    pub fn lint(&self, world: &World) -> Vec<FileError> {
        lint::findings(world, &self.declared)
    }

    /// What is to be logged since the last time.
    pub fn take_log(&self) -> Vec<ScriptLog> {
        self.faults().take_log()
    }

    /// The calls that have failed since the last time.
    pub fn take_error_count(&self) -> u64 {
        self.faults().take_count()
    }

    /// Logs, once, that something which a call asked for could not be done.
    pub fn complain(&self, text: String) {
        self.complain_in_detail(text, "");
    }

    /// The same. `detail` may hold a player's words, so it does not make the complaint a new one.
    pub(crate) fn complain_in_detail(&self, text: String, detail: &str) {
        self.faults().complain(text, detail);
    }

    /// Those of a declared space that have a hook.
    pub fn areas(&self, space: SpaceId) -> &[(String, Footprint)] {
        self.declared.areas.get(&space).map_or(&[], Vec::as_slice)
    }

    /// Whether whispers and world chat must pass the rules too.
    pub fn screens_chat(&self) -> bool {
        self.has_chat_commands() || !self.declared.hooks.get(Hook::Before, "chat").is_empty()
    }

    pub(crate) fn has_chat_commands(&self) -> bool {
        self.declared.hooks.has_any(Hook::Command)
    }

    pub fn takes_message(&self, name: &str) -> bool {
        !self.declared.hooks.get(Hook::Message, name).is_empty()
    }

    /// Whether a hook for that message is disabled for the entity, after an overrun.
    pub fn is_message_resting(&self, now_ms: u64, entity: EntityId, name: &str) -> bool {
        let mut handlers = self.declared.hooks.get(Hook::Message, name).iter();
        handlers.any(|handler| self.faults().is_resting(now_ms, handler, entity))
    }

    /// Logs a line that is no error, as `print` does.
    pub fn print(&self, now_ms: u64, text: &str) {
        self.faults().print(now_ms, text);
    }

    pub fn tables(&self) -> Vec<Table> {
        self.declared.tables.all()
    }

    pub(crate) fn request(&self, name: &str) -> Option<&Request> {
        self.declared.requests.get(name)
    }

    /// In the order of their names.
    pub(crate) fn properties(&self, audience: Audience) -> &[String] {
        &self.declared.properties[audience as usize]
    }

    pub(crate) fn is_public(&self, name: &str) -> bool {
        self.properties(Audience::Public).iter().any(|public| public == name)
    }

    pub(crate) fn handlers(&self, turn: &Turn, event: &HookEvent) -> &[Handler] {
        let (hook, key) = event.address(turn);
        self.declared.hooks.get(hook, key)
    }

    pub(crate) fn call(
        &self,
        handler: &Handler,
        turn: &mut Turn,
        own: Own,
        event: &HookEvent,
        reads: &Reads,
    ) -> Result<Reply, Stopped> {
        if self.faults().is_resting(turn.now_ms, handler, turn.me.id) {
            return Err(Stopped::Failed(String::new()));
        }
        let rng = turn.rng.fork();
        let invoke =
            |_: &Call| match (event, event.pass_to(&self.lua, turn, own, &handler.function)?) {
                (HookEvent::Loot { .. }, (loot, _)) if !loot.is_nil() => {
                    let loot = Some(items::loot_from_lua(&self.lua, turn.world, loot)?);
                    Ok(Reply { loot, ..Reply::default() })
                }
                (
                    HookEvent::Damage { .. } | HookEvent::Pulse(_),
                    (returned, label @ Value::String(_)),
                ) => {
                    let arguments::Name(label) = self.lua.unpack(label)?;
                    Ok(Reply { label: Some(label), ..check_answer(returned)? })
                }
                (_, (returned, _)) => check_answer(returned),
            };
        let (reply, commands) =
            self.run(handler, Subject::Entity { turn, own, event }, rng, reads, invoke)?;
        Ok(Reply { commands, ..reply })
    }

    /// Runs `invoke`, which calls the handler. Gives its result, and the script commands.
    fn run<T>(
        &self,
        handler: &Handler,
        subject: Subject,
        rng: fastrand::Rng,
        reads: &Reads,
        invoke: impl FnOnce(&Call) -> mlua::Result<T>,
    ) -> Result<(T, Vec<(EntityId, script_command::Kind)>), Stopped> {
        let mut call = Call::new(self, subject, rng, reads);
        let fresh = FirstCall { now_ms: call.now_ms, seed: call.rng.get_mut().get_seed() };
        let first = reads.first_call(handler.number).unwrap_or(fresh);
        call.began_ms = first.now_ms;
        call.rng.get_mut().seed(first.seed);
        let (returned, has_overrun) = Budget::CALL.spend(|| call.enter(|| invoke(&call)));
        if self.lua.used_memory() > self.collect_at_bytes {
            let _ = self.lua.gc_collect();
        }
        // Even if the script has caught the error.
        if let Some(reads) = call.reader.abandon(handler.number, first).filter(|_| !has_overrun) {
            return Err(Stopped::Abandoned(reads));
        }
        returned.and_then(|value| Ok((value, call.finish()?))).map_err(|error| {
            let mut faults = self.faults();
            // The world's hooks are rare, and to skip one would lose a due time.
            if (has_overrun || errors::is_out_of_memory(&error)) && call.event().is_some() {
                faults.rest(call.now_ms, handler, call.me().0);
            }
            let outline = &self.declared.outline;
            Stopped::Failed(faults.report(call.world, outline, &handler.function, &error))
        })
    }

    fn faults(&self) -> MutexGuard<'_, Faults> {
        self.faults.lock().expect("nothing panics while it is held")
    }
}

fn check_answer(returned: Value) -> mlua::Result<Reply> {
    let number = match returned {
        Value::Integer(whole) => Some(whole as f64),
        Value::Number(number) => Some(values::finite(number)?),
        _ => None,
    };
    Ok(Reply { flag: returned.as_boolean(), number, ..Reply::default() })
}

fn fail<T>(message: impl std::fmt::Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}
