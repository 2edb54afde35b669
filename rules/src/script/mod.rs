//! A world's Luau scripts. They hold no state: a call reads a [`Turn`] and gives script commands.
//! So it makes no difference which node runs it.

mod acting;
mod arguments;
mod budget;
mod call;
mod declaring;
mod errors;
mod faults;
mod freezing;
mod futility;
mod game;
mod hooks;
mod loading;
mod reading;
mod requests;
mod transaction;
mod values;
mod warning;

use std::sync::{Mutex, MutexGuard};

use mlua::{Lua, Value};
use tessera_proto::game::script_command;
use tessera_world::{FileError, Footprint, SpaceId, World};

use self::{budget::Budget, call::Call, declaring::Declarations, faults::Faults};
pub(crate) use self::{
    call::Own,
    declaring::Audience,
    hooks::{Handler, HitDetails, HookEvent},
    requests::Request,
};
pub use self::{
    faults::ScriptLog,
    values::{from_lua, to_lua},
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
    pub commands: Vec<(EntityId, script_command::Kind)>,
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
        self.faults().complain(text);
    }

    /// Those of a declared space that have a hook.
    pub fn areas(&self, space: SpaceId) -> &[(String, Footprint)] {
        self.declared.areas.get(&space).map_or(&[], Vec::as_slice)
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

    /// None if it failed, which is logged.
    pub(crate) fn call(
        &self,
        handler: &Handler,
        turn: &mut Turn,
        own: Own,
        event: &HookEvent,
    ) -> Option<Reply> {
        let (now_ms, me) = (turn.now_ms, turn.me.id);
        if self.faults().is_resting(now_ms, handler, me) {
            return None;
        }
        let rng = turn.rng.fork();
        let call = Call::new(self, turn, own, event, rng);
        let (returned, has_overrun) = Budget::CALL.spend(|| {
            call.enter(|| event.pass_to(&self.lua, turn, &handler.function)).and_then(check_answer)
        });
        if self.lua.used_memory() > self.collect_at_bytes {
            let _ = self.lua.gc_collect();
        }
        match returned {
            Ok(reply) => Some(Reply { commands: call.into_commands(), ..reply }),
            Err(error) => {
                let mut faults = self.faults();
                if has_overrun || errors::is_out_of_memory(&error) {
                    faults.rest(now_ms, handler, me);
                }
                faults.report(turn.world, &handler.function, &error);
                None
            }
        }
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
    Ok(Reply { flag: returned.as_boolean(), number, commands: Vec::new() })
}

fn fail<T>(message: impl std::fmt::Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}
