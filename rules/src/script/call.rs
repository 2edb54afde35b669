//! The call that is running: what it may read, and the script commands that it has gathered.

use std::cell::{Cell, RefCell};

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table};
use scoped_tls_hkt::scoped_thread_local;
use tessera_proto::{
    client::{Inventory, ScriptValue},
    game::script_command::Kind,
};

use super::{HookEvent, Scripts, arguments::Entity, fail};
use crate::{
    boundary::{Body, EntityId, Turn},
    creature::Creature,
};

const COMMANDS_MAX: usize = 256;

scoped_thread_local!(static CALL: for<'a> &'a Call<'a>);

/// What only the hook's own entity knows. It is newer than that entity's body.
#[derive(Clone, Copy)]
pub struct Own<'a> {
    pub creature: &'a Creature,
    pub level: u32,
    pub experience: u64,
    pub inventory: Option<&'a Inventory>,
    pub is_fighting: bool,
}

pub struct Call<'a> {
    pub scripts: &'a Scripts,
    pub turn: &'a Turn<'a>,
    pub own: Own<'a>,
    pub event: &'a HookEvent<'a>,
    pub rng: RefCell<fastrand::Rng>,
    /// The size that the entity's own variables will have once the call's commands are done.
    pub variable_bytes: Cell<usize>,
    commands: RefCell<Vec<(EntityId, Kind)>>,
}

impl<'a> Call<'a> {
    pub fn new(
        scripts: &'a Scripts,
        turn: &'a Turn<'a>,
        own: Own<'a>,
        event: &'a HookEvent<'a>,
        rng: fastrand::Rng,
    ) -> Self {
        let variable_bytes = own.creature.memory.bytes().into();
        Self {
            scripts,
            turn,
            own,
            event,
            rng: rng.into(),
            variable_bytes,
            commands: RefCell::default(),
        }
    }

    /// While `run` runs, the functions that scripts call act on this.
    pub fn enter<T>(&self, run: impl FnOnce() -> T) -> T {
        CALL.set(self, run)
    }

    pub fn into_commands(self) -> Vec<(EntityId, Kind)> {
        self.commands.into_inner()
    }

    pub fn me(&self) -> Entity {
        Entity(self.turn.me.id)
    }

    pub fn is_me(&self, entity: Entity) -> bool {
        entity.0 == self.turn.me.id
    }

    pub fn body(&self, entity: Entity) -> &'a Body {
        if self.is_me(entity) {
            return self.turn.me;
        }
        self.turn.view.body(entity.0).expect("a script gets only entities in view")
    }

    pub fn own_of(&self, entity: Entity, what: &str) -> mlua::Result<Own<'a>> {
        if self.is_me(entity) {
            return Ok(self.own);
        }
        fail(format!("`{what}` can be read only of the entity whose hook this is"))
    }

    /// Reads a variable of the hook's own entity, including what this call has set.
    pub fn own_variable<T>(&self, name: &str, read: impl FnOnce(Option<&ScriptValue>) -> T) -> T {
        let commands = self.commands.borrow();
        let assigned = commands.iter().rev().find_map(|(target, kind)| match kind {
            Kind::Set(set) if *target == self.turn.me.id && set.name == name => Some(&set.value),
            _ => None,
        });
        read(assigned.map_or_else(|| self.own.creature.memory.get(name), Option::as_ref))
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
        commands.push((entity.0, kind));
        Ok(())
    }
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
