//! The hooks that run for no entity: schedules, and operators' calls.

use std::collections::BTreeMap;

use mlua::{Function, Lua, Value};
use tessera_proto::{
    client::{Custom, ScriptValue},
    game::{Condition, Publication, Spawn, Terms, script_command::Kind},
};
use tessera_world::World;

use super::{
    Handler, Reads, Scripts, Stopped,
    arguments::{Name, Text, within},
    call::{Call, Subject},
    declaring::Declarations,
    fail,
    hooks::Hook,
    requests::Request,
    values,
};

/// The node looks at each in every tick.
const SCHEDULES_MAX: usize = 64;
/// A year. Each run is a commit, so a period is at least a second.
const PERIOD_SECONDS_MAX: f64 = 366.0 * 86_400.0;
/// They commit together, and hold all their locks until then.
const SCHEDULE_TRANSACTIONS_MAX: usize = 64;
/// It is stored with the call's record.
const RESULT_BYTES_MAX: usize = 8 << 10;

/// It is due at each multiple of the period, plus the offset.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub period_ms: u64,
    offset_ms: u64,
}

/// All that a hook of the world's can see, beside what it reads from the database.
pub struct WorldTurn<'a> {
    pub now_ms: u64,
    pub world: &'a World,
    pub variables: &'a BTreeMap<String, ScriptValue>,
    pub rng: &'a mut fastrand::Rng,
}

#[derive(Clone, Debug)]
pub enum WorldEvent {
    Due { schedule: String, due_ms: u64 },
    Call(Custom),
}

/// What a hook of the world's has done. None of it has happened yet.
#[derive(Default)]
pub struct WorldReply {
    pub transactions: Vec<Terms>,
    /// The records that it has read. They are conditions of all its transactions together.
    pub conditions: Vec<Condition>,
    pub publications: Vec<Publication>,
    pub spawns: Vec<Spawn>,
    /// What an operator's hook returned.
    pub result: Option<ScriptValue>,
    /// Why the hook refused or failed, if it did. It has then done nothing.
    pub refusal: String,
}

impl Schedule {
    /// The first due time after `time_ms`.
    pub fn due_after(self, time_ms: u64) -> u64 {
        time_ms + self.period_ms - (time_ms + self.period_ms - self.offset_ms) % self.period_ms
    }
}

pub(super) fn declare_schedule(
    declared: &mut Declarations,
    (Name(name), seconds, function, offset): (Name, f64, Function, Option<f64>),
) -> mlua::Result<()> {
    let period_ms =
        (within("a schedule's seconds", seconds, 1.0..=PERIOD_SECONDS_MAX)? * 1000.0).round();
    let offset = within(
        "a schedule's offset",
        offset.unwrap_or(0.0),
        -PERIOD_SECONDS_MAX..=PERIOD_SECONDS_MAX,
    )?;
    let offset_ms = (offset * 1000.0).round().rem_euclid(period_ms) as u64;
    if declared.schedules.len() == SCHEDULES_MAX {
        return fail(format!("there can be at most {SCHEDULES_MAX} schedules"));
    }
    if declared
        .schedules
        .insert(name.clone(), Schedule { period_ms: period_ms as u64, offset_ms })
        .is_some()
    {
        return fail(format!("the schedule `{name}` is declared twice"));
    }
    declared.hooks.add(Hook::Schedule, vec![name], function);
    Ok(())
}

pub(super) fn declare_call(
    declared: &mut Declarations,
    (Name(name), request, function): (Name, Request, Function),
) -> mlua::Result<()> {
    if request.names_an_entity() {
        return fail("an operator's call sees no entity, so no field can be one");
    }
    if declared.calls.insert(name.clone(), request).is_some() {
        return fail(format!("the operator's call `{name}` is declared twice"));
    }
    declared.hooks.add(Hook::Operator, vec![name], function);
    Ok(())
}

impl WorldReply {
    pub fn refusing(refusal: String) -> Self {
        Self { refusal, ..Self::default() }
    }
}

impl Scripts {
    pub fn schedules(&self) -> &BTreeMap<String, Schedule> {
        &self.declared.schedules
    }

    /// `Err` if the call was abandoned: it is to run again with those reads, once they are loaded.
    pub fn run_for_world(
        &self,
        turn: WorldTurn,
        event: &WorldEvent,
        reads: &Reads,
    ) -> Result<WorldReply, Box<Reads>> {
        let (hook, name) = match event {
            WorldEvent::Due { schedule, .. } => (Hook::Schedule, schedule),
            WorldEvent::Call(call) => (Hook::Operator, &call.name),
        };
        let [handler] = self.declared.hooks.get(hook, name) else {
            return Ok(WorldReply::refusing(format!("no `game.on_operator` declares `{name}`")));
        };
        let transactions_max = match event {
            WorldEvent::Due { .. } => SCHEDULE_TRANSACTIONS_MAX,
            WorldEvent::Call(call) => match self.declared.calls[name].check_call(call) {
                Ok(()) => 1,
                Err(fault) => return Ok(WorldReply::refusing(fault)),
            },
        };
        let WorldTurn { now_ms, world, variables, rng } = turn;
        let subject = Subject::World { world, now_ms, variables, transactions_max };
        let invoke = |call: &Call| {
            self.pass(handler, event)
                .map(|reply| WorldReply { conditions: call.reader.conditions(), ..reply })
        };
        let (mut reply, commands) = match self.run(handler, subject, rng.fork(), reads, invoke) {
            Ok(done) => done,
            Err(Stopped::Abandoned(reads)) => return Err(reads),
            Err(Stopped::Failed(text)) => {
                return Ok(WorldReply::refusing(format!("the script failed: {text}")));
            }
        };
        for (_, command) in commands.into_iter().filter(|_| reply.refusal.is_empty()) {
            match command {
                Kind::TransactForWorld(transaction) => reply.transactions.extend(transaction.terms),
                Kind::Publish(publication) => reply.publications.push(publication),
                Kind::Spawn(spawn) => reply.spawns.push(spawn),
                _ => unreachable!("every other command needs an entity"),
            }
        }
        if reply.transactions.is_empty() {
            reply.conditions.clear();
        }
        Ok(reply)
    }

    fn pass(
        &self,
        Handler { function, .. }: &Handler,
        event: &WorldEvent,
    ) -> mlua::Result<WorldReply> {
        match event {
            WorldEvent::Due { due_ms, .. } => {
                function.call::<()>(*due_ms as f64 / 1000.0).map(|()| WorldReply::default())
            }
            WorldEvent::Call(call) => {
                let fields = self.declared.calls[&call.name].to_lua(&self.lua, call)?;
                answer(&self.lua, function.call(fields)?)
            }
        }
    }
}

fn answer(lua: &Lua, (result, why): (Value, Value)) -> mlua::Result<WorldReply> {
    if result.as_boolean() == Some(false) {
        let why = lua.unpack::<Option<Text>>(why)?.map(|it| it.0).filter(|it| !it.is_empty());
        return Ok(WorldReply::refusing(why.unwrap_or_else(|| "the script refused it".into())));
    }
    let result = values::read(&"the call's result", &result, RESULT_BYTES_MAX)?;
    Ok(WorldReply { result, ..WorldReply::default() })
}
