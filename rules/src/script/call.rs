//! The call that is running: what it may read, and the script commands that it has gathered.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table};
use prost::Message;
use scoped_tls_hkt::scoped_thread_local;
use tessera_proto::{
    client::{Inventory, ScriptValue},
    game::{Condition, RecordKey, Terms, script_command::Kind},
};
use tessera_world::{SkillId, World};

use super::{HookEvent, Reads, Scripts, arguments::Entity, fail, reads::Reader, values};
use crate::{
    boundary::{Body, EntityId, Turn},
    creature::Creature,
};

const COMMANDS_MAX: usize = 256;
/// Of all the transactions of one call, with their conditions. They travel in one message.
const TRANSACTION_BYTES_MAX: usize = 512 << 10;
/// The same for their writes of records. The database makes them in one batch.
const WRITES_MAX: usize = 2048;

scoped_thread_local!(static CALL: for<'a> &'a Call<'a>);

/// What only the hook's own entity knows. It is newer than that entity's body.
#[derive(Clone, Copy)]
pub struct Own<'a> {
    pub creature: &'a Creature,
    pub level: u32,
    pub experience: u64,
    pub inventory: Option<&'a Inventory>,
    pub skills: &'a [SkillId],
    pub is_fighting: bool,
}

/// What a hook runs for.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Entity {
        turn: &'a Turn<'a>,
        own: Own<'a>,
        event: &'a HookEvent<'a>,
    },
    World {
        world: &'a World,
        now_ms: u64,
        variables: &'a BTreeMap<String, ScriptValue>,
        transactions_max: usize,
    },
}

pub struct Call<'a> {
    pub scripts: &'a Scripts,
    pub world: &'a World,
    pub now_ms: u64,
    /// What `game.now` gives. It is earlier than `now_ms` if the hook has waited for a read.
    pub began_ms: u64,
    pub subject: Subject<'a>,
    pub rng: RefCell<fastrand::Rng>,
    pub reader: Reader<'a>,
    /// The size that the entity's own variables will have once the call's commands are done.
    pub variable_bytes: Cell<usize>,
    commands: RefCell<Vec<(EntityId, Kind)>>,
}

impl<'a> Call<'a> {
    pub fn new(
        scripts: &'a Scripts,
        subject: Subject<'a>,
        rng: fastrand::Rng,
        reads: &'a Reads,
    ) -> Self {
        let (world, now_ms, variable_bytes, may_read) = match subject {
            Subject::Entity { turn, own, event } => {
                let may_read = own.inventory.is_some() && !event.is_of_combat();
                (turn.world, turn.now_ms, own.creature.memory.bytes(), may_read)
            }
            Subject::World { world, now_ms, .. } => (world, now_ms, 0, true),
        };
        Self {
            scripts,
            world,
            now_ms,
            began_ms: now_ms,
            subject,
            rng: rng.into(),
            reader: Reader::new(may_read.then_some(reads)),
            variable_bytes: variable_bytes.into(),
            commands: RefCell::default(),
        }
    }

    /// While `run` runs, the functions that scripts call act on this.
    pub fn enter<T>(&self, run: impl FnOnce() -> T) -> T {
        CALL.set(self, run)
    }

    /// Gives its commands. What an entity's hook has read becomes a condition of its transactions.
    pub fn finish(&self) -> mlua::Result<Vec<(EntityId, Kind)>> {
        let mut commands = self.commands.take();
        let mut transactions =
            Vec::from_iter(commands.iter_mut().filter_map(|(_, kind)| match kind {
                Kind::Transact(it) | Kind::TransactForWorld(it) => it.terms.as_mut(),
                _ => None,
            }));
        if transactions.is_empty() {
            return Ok(commands);
        }
        if let Subject::Entity { .. } = self.subject {
            add_conditions(&mut transactions, self.reader.conditions())?;
        }
        let writes: usize = transactions.iter().map(|terms| terms.writes.len()).sum();
        if writes > WRITES_MAX {
            return fail(format!(
                "the hook writes {writes} records, and the limit is {WRITES_MAX}"
            ));
        }
        let bytes = transactions.iter().map(|terms| terms.encoded_len()).sum();
        values::check_bytes(&"what the hook transacts", bytes, TRANSACTION_BYTES_MAX)?;
        Ok(commands)
    }

    /// Fails in a hook of the world's, which cannot use `what`.
    pub fn entity_hook(&self, what: &str) -> mlua::Result<&'a Turn<'a>> {
        match self.subject {
            Subject::Entity { turn, .. } => Ok(turn),
            Subject::World { .. } => {
                fail(format!("`{what}` cannot be used in a schedule or an operator's call"))
            }
        }
    }

    /// For a function that was given an entity, as is [`Self::own`].
    pub fn turn(&self) -> &'a Turn<'a> {
        let Subject::Entity { turn, .. } = self.subject else {
            unreachable!("the world's hooks see no entity")
        };
        turn
    }

    pub fn own(&self) -> Own<'a> {
        let Subject::Entity { own, .. } = self.subject else {
            unreachable!("the world's hooks see no entity")
        };
        own
    }

    pub fn event(&self) -> Option<&'a HookEvent<'a>> {
        if let Subject::Entity { event, .. } = self.subject { Some(event) } else { None }
    }

    /// In a hook of the world's, it has an id that no entity has.
    pub fn me(&self) -> Entity {
        if let Subject::Entity { turn, .. } = self.subject { Entity(turn.me.id) } else { Entity(0) }
    }

    pub fn is_me(&self, entity: Entity) -> bool {
        entity.0 == self.me().0
    }

    pub fn world_variable(&self, name: &str) -> Option<&'a ScriptValue> {
        match self.subject {
            Subject::Entity { turn, .. } => turn.view.variable(name),
            Subject::World { variables, .. } => variables.get(name),
        }
    }

    pub fn body(&self, entity: Entity) -> &'a Body {
        if self.is_me(entity) {
            return self.turn().me;
        }
        self.turn().view.body(entity.0).expect("a script gets only entities in view")
    }

    pub fn own_of(&self, entity: Entity, what: &str) -> mlua::Result<Own<'a>> {
        if self.is_me(entity) {
            return Ok(self.own());
        }
        fail(format!("`{what}` can be read only of the entity whose hook this is"))
    }

    /// Reads a variable of the hook's own entity, including what this call has set.
    pub fn own_variable<T>(&self, name: &str, read: impl FnOnce(Option<&ScriptValue>) -> T) -> T {
        let commands = self.commands.borrow();
        let assigned = commands.iter().rev().find_map(|(target, kind)| match kind {
            Kind::Set(set) if *target == self.turn().me.id && set.name == name => Some(&set.value),
            _ => None,
        });
        read(assigned.map_or_else(|| self.own().creature.memory.get(name), Option::as_ref))
    }

    pub fn has_ordered(&self, entity: Entity, is_it: impl Fn(&Kind) -> bool) -> bool {
        let commands = self.commands.borrow();
        commands.iter().any(|(target, kind)| *target == entity.0 && is_it(kind))
    }

    pub fn order(&self, entity: Entity, kind: Kind) -> mlua::Result<()> {
        let mut commands = self.commands.borrow_mut();
        if commands.len() == COMMANDS_MAX {
            return fail(format!("one call can do at most {COMMANDS_MAX} things"));
        }
        if let (Subject::World { transactions_max, .. }, Kind::TransactForWorld(_)) =
            (self.subject, &kind)
            && commands.iter().filter(|(_, it)| matches!(it, Kind::TransactForWorld(_))).count()
                == transactions_max
        {
            return fail(format!("the limit on this hook's transactions is {transactions_max}"));
        }
        commands.push((entity.0, kind));
        Ok(())
    }
}

/// An entity's transactions commit separately. If one of them wrote a record that the hook has read,
/// two players who race could both get what the other transaction gives.
fn add_conditions(transactions: &mut [&mut Terms], conditions: Vec<Condition>) -> mlua::Result<()> {
    let mut written =
        transactions.iter().flat_map(|terms| &terms.writes).map(|write| &write.record);
    if transactions.len() > 1
        && let Some(Some(RecordKey { table, key })) =
            written.find(|&record| conditions.iter().any(|it| it.record == *record))
    {
        return fail(format!(
            "the hook reads and writes the record `{key}` of the table `{table}`, so it can make only one transaction"
        ));
    }
    transactions.iter_mut().for_each(|terms| terms.conditions.clone_from(&conditions));
    Ok(())
}

/// None outside a hook.
pub fn with_call<T>(read: impl FnOnce(&Call) -> T) -> Option<T> {
    CALL.is_set().then(|| CALL.with(|call| read(call)))
}

/// Adds to `table` a function that can be used only in a hook.
pub fn define<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    table: &Table,
    name: &'static str,
    body: impl Fn(&Lua, &Call, A) -> mlua::Result<R> + Send + 'static,
) -> mlua::Result<()> {
    let function = lua.create_function(move |lua, arguments| {
        with_call(|call| body(lua, call, arguments))
            .unwrap_or_else(|| fail(format!("`{name}` can be called only in a hook")))
    })?;
    table.raw_set(name, function)
}
