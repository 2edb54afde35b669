//! Runs each of a world's files once, as a module, and freezes all that they leave behind.

use std::{cell::RefCell, collections::BTreeMap};

use mlua::{Lua, Table, Value, chunk::Compiler};
use scoped_tls_hkt::scoped_thread_local;
use tessera_world::{FileError, Script, World};

use super::{
    budget::{self, Budget},
    declaring::Declarations,
    errors::{Fault, find_script},
    fail,
    freezing::{Freezer, Leak},
    game,
    lint::{Nils, Outline},
};

const LOADING_BYTES_MAX: usize = 128 << 20;
/// Keeps the names of locals, for the error that says which is assigned.
const DEBUG_LEVEL: u8 = 2;

scoped_thread_local!(static LOADING: for<'a> &'a Loading<'a>);

pub struct Loading<'a> {
    pub world: &'a World,
    pub declared: RefCell<Declarations>,
    game: Table,
    /// By path: what each returned, or None while it runs.
    modules: RefCell<BTreeMap<String, Option<mlua::Result<Value>>>>,
    /// Each file has globals of its own.
    environments: RefCell<Vec<Table>>,
}

/// None once the scripts have loaded.
pub fn with_loading<T>(read: impl FnOnce(&Loading) -> T) -> Option<T> {
    LOADING.is_set().then(|| LOADING.with(|loading| read(loading)))
}

/// The world has at least one script.
pub fn load(world: &World) -> Result<(Lua, Declarations), Vec<FileError>> {
    let in_general = |error| vec![Fault::of(world, &error).into_file_error(&world.scripts[0])];
    let (lua, game, mut freezer) = prepare().map_err(in_general)?;
    let loading = Loading {
        world,
        declared: RefCell::default(),
        game,
        modules: RefCell::default(),
        environments: RefCell::default(),
    };
    let (mut failures, mut roots) = (Vec::new(), Vec::new());
    for script in &world.scripts {
        match LOADING.set(&loading, || Budget::LOAD.spend(|| loading.run(&lua, script)).0) {
            Ok(module) => roots.push(module),
            Err(error) => failures.push((script, Fault::of(world, &error))),
        }
    }

    let (mut declared, modules) = (loading.declared.into_inner(), loading.modules.into_inner());
    let loaded = modules.iter().filter_map(|(path, it)| Some((path, it.as_ref()?.as_ref().ok()?)));
    declared.outline = Outline::of(&lua, loaded);
    let mut nils = Nils::default();
    let mut errors = Vec::from_iter(failures.into_iter().map(|(script, fault)| {
        fault.naming_nil(&mut nils, &declared.outline).into_file_error(script)
    }));
    roots.extend(loading.environments.into_inner().into_iter().map(Value::Table));
    roots.extend(declared.hooks.functions.iter().cloned().map(Value::Function));
    for Leak { holder, message } in freezer.freeze(&lua, roots).map_err(in_general)? {
        let fault = holder.iter().fold(Fault::new(message), |fault, it| fault.or_at(world, it));
        errors.push(fault.into_file_error(&world.scripts[0]));
    }
    // A file that fails does so in each that requires it.
    errors.sort_by(|a, b| (&a.file, a.line, &a.message).cmp(&(&b.file, b.line, &b.message)));
    errors.dedup();
    if errors.is_empty() { Ok((lua, declared)) } else { Err(errors) }
}

fn prepare() -> mlua::Result<(Lua, Table, Freezer)> {
    let (lua, game) = game::new_machine()?;
    lua.set_compiler(Compiler::new().set_debug_level(DEBUG_LEVEL));
    lua.set_memory_limit(LOADING_BYTES_MAX)?;
    budget::watch(&lua);
    let strings = lua.type_metatable::<mlua::LuaString>();
    let built_in = [lua.globals(), game.clone()].into_iter().chain(strings).map(Value::Table);
    let mut freezer = Freezer::default();
    freezer.freeze(&lua, built_in.collect())?;
    lua.globals().set_safeenv(true);
    Ok((lua, game, freezer))
}

impl Loading<'_> {
    fn run(&self, lua: &Lua, script: &Script) -> mlua::Result<Value> {
        if let Some(known) = self.modules.borrow().get(&script.path) {
            let cycle = || fail(format!("`{}` requires itself, by way of this file", script.path));
            return known.clone().unwrap_or_else(cycle);
        }
        let environment = self.new_environment(lua, script.path.clone())?;
        self.modules.borrow_mut().insert(script.path.clone(), None);
        let chunk = lua.load(&script.text).set_name(format!("={}", script.path));
        let result =
            chunk.set_mode(mlua::chunk::ChunkMode::Text).set_environment(environment).call(());
        self.modules.borrow_mut().insert(script.path.clone(), Some(result.clone()));
        result
    }

    fn new_environment(&self, lua: &Lua, path: String) -> mlua::Result<Table> {
        let require = lua.create_function(move |lua, name: String| {
            with_loading(|loading| loading.require(lua, &path, &name))
                .unwrap_or_else(|| fail("`require` can be called only as the scripts load"))
        })?;
        let environment = lua.create_table_from([("require", require)])?;
        environment.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
        environment.set_safeenv(true);
        self.environments.borrow_mut().push(environment.clone());
        Ok(environment)
    }

    fn require(&self, lua: &Lua, from: &str, name: &str) -> mlua::Result<Value> {
        if name == "@tessera" {
            return Ok(Value::Table(self.game.clone()));
        }
        if !name.starts_with("./") && !name.starts_with("../") {
            return fail(format!(
                "`{name}` is not \"@tessera\", and starts with neither ./ nor ../"
            ));
        }
        let path = required_path(from, name);
        match find_script(self.world, &path) {
            Some(script) => self.run(lua, script),
            None => fail(format!("there is no script `{path}`")),
        }
    }
}

/// The path of the script that the one at `from` requires as `name`.
pub fn required_path(from: &str, name: &str) -> String {
    let mut parts = Vec::from_iter(from.split('/'));
    parts.pop();
    for part in name.split('/').filter(|&part| part != ".") {
        if part == ".." && parts.last().is_some_and(|&last| last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/") + ".luau"
}
