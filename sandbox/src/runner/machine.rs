//! The Luau machine that runs one test: its modules, its limits, and where it failed.

use std::{
    cell::RefCell,
    sync::{Arc, Mutex, MutexGuard},
};

use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value, VmState, chunk::ChunkMode};
use tessera_rules::{explain_nil, from_lua, to_lua};
use tessera_world::{FileError, Script};

use super::{Failure, game::Game};

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("luau/", $name, ".luau")))),*] };
}

/// What `@tessera/test` is made of. Each may require those before it, and the last gives the API.
const MODULES: &[(&str, &str)] = &modules![
    "base", "time", "refusals", "players", "news", "commands", "walking", "items", "dialogue",
    "panels", "sessions", "store", "api"
];

/// A step is a call, a return or a round of a loop. Counting them gives any machine the same result.
const STEPS_PER_TICK_MAX: u64 = 1_000_000;
const STEPS_MAX: u64 = 100_000_000;
const MEMORY_BYTES_MAX: usize = 256 << 20;
const ARGUMENT_BYTES_MAX: usize = 32 << 10;

pub struct Machine<'a> {
    files: &'a [Script],
    lua: Lua,
    watch: Arc<Mutex<Watch>>,
}

#[derive(Default)]
struct Watch {
    steps: u64,
    steps_this_tick: u64,
    /// Why the test is over, and the stack at that time. Every further step fails with it, so that
    /// no `pcall` can go on.
    halt: Option<String>,
}

/// The first thing in a script that is not Luau, if any.
pub fn syntax_error(script: &Script) -> Option<FileError> {
    let machine = Machine::new(std::slice::from_ref(script));
    let error = compile(&machine.lua, &script.path, &script.text).err()?;
    Some(machine.blame(script, &error).error)
}

impl<'a> Machine<'a> {
    pub fn new(files: &'a [Script]) -> Self {
        let libraries = StdLib::ALL_SAFE ^ StdLib::OS;
        let lua = Lua::new_with(libraries, LuaOptions::new().catch_rust_panics(false));
        let (lua, watch) = (lua.expect("the libraries are safe"), Arc::<Mutex<Watch>>::default());
        lua.set_memory_limit(MEMORY_BYTES_MAX).expect("Luau counts its memory");
        let shared = watch.clone();
        lua.set_interrupt(move |lua| lock(&shared).step(lua).map(|()| VmState::Continue));
        Self { files, lua, watch }
    }

    /// The names of the tests that the file declares.
    pub fn list(&self, file: &Script) -> Result<Vec<String>, Failure> {
        self.with_api(file, None, |api| api.get::<Function>("list")?.call(&file.path[..]))
    }

    pub fn play(&self, file: &Script, name: &str, game: &mut Game) -> Result<(), Failure> {
        self.with_api(file, Some(game), |api| {
            api.get::<Function>("play")?.call((&file.path[..], name))
        })
    }

    fn with_api<T>(
        &self,
        file: &Script,
        game: Option<&mut Game>,
        act: impl FnOnce(Table) -> mlua::Result<T>,
    ) -> Result<T, Failure> {
        let game = RefCell::new(game);
        let result = self.lua.scope(|scope| {
            let host = scope.create_function(|lua, (name, arguments): (String, Value)| {
                let mut game = game.borrow_mut();
                let Some(game) = game.as_mut() else { return Ok(Value::Nil) };
                let arguments = from_lua(&arguments, ARGUMENT_BYTES_MAX)?.unwrap_or_default();
                let before_ms = game.simulated_ms();
                let answer = game.call(&name, &arguments);
                let mut watch = lock(&self.watch);
                if before_ms < game.simulated_ms() {
                    watch.steps_this_tick = 0;
                }
                if let Some(why) = game.halt.take() {
                    watch.halt(lua, &why);
                }
                watch.step(lua)?;
                drop(watch);
                to_lua(lua, Some(&answer.map_err(mlua::Error::runtime)?))
            })?;
            let load = scope.create_function(|lua, path: String| {
                let file = self.files.iter().find(|file| file.path == path);
                file.map(|file| compile(lua, &file.path, &file.text)).transpose()
            })?;
            act(self.load_api(&host, &load)?)
        });
        result.map_err(|error| self.blame(file, &error))
    }

    fn load_api(&self, host: &Function, load: &Function) -> mlua::Result<Table> {
        let modules = self.lua.create_table()?;
        let require = |_: &Lua, (modules, name): (Table, String)| modules.get::<Table>(name);
        // The API puts the tests' own in its place.
        self.lua.globals().set("require", self.lua.create_function(require)?.bind(&modules)?)?;
        for (name, text) in MODULES {
            let module: Value = compile(&self.lua, name, text)?.call((host, load))?;
            modules.set(format!("./{name}"), module)?;
        }
        modules.get("./api")
    }

    /// At the innermost line that is a test's own.
    fn blame(&self, file: &Script, error: &mlua::Error) -> Failure {
        let (message, stack) = parts(error);
        let mut places =
            Vec::from_iter(stack.lines().filter_map(|line| self.place_in(line.trim())));
        let own_place = self.place_in(&message);
        let nil = own_place.and_then(|(path, line, rest)| {
            let script = self.files.iter().find(|it| it.shown_path == path)?;
            Some(format!("{rest}: {}", explain_nil(&self.lua, (script, line), rest)?))
        });
        let message = nil.unwrap_or(own_place.map_or(&message[..], |(.., rest)| rest).to_owned());
        places.splice(..0, own_place);
        places.dedup_by_key(|(file, line, _)| (*file, *line));
        let error = match places.first() {
            Some((file, line, _)) => FileError::at(file, *line, message),
            None => FileError::new(&file.shown_path, message),
        };
        let callers = places.iter().skip(1).map(|(file, line, _)| format!("{file}:{line}"));
        Failure { error, callers: callers.collect() }
    }

    /// The file as it is shown, the line and the rest, of a text that starts `PATH:LINE:`.
    fn place_in<'t>(&self, text: &'t str) -> Option<(&'a str, usize, &'t str)> {
        self.files.iter().find_map(|file| {
            let (line, rest) = text.strip_prefix(&file.path)?.strip_prefix(':')?.split_once(':')?;
            Some((&file.shown_path[..], line.parse().ok()?, rest.trim_start()))
        })
    }
}

impl Watch {
    fn step(&mut self, lua: &Lua) -> mlua::Result<()> {
        self.steps += 1;
        self.steps_this_tick += 1;
        if self.steps > STEPS_MAX || self.steps_this_tick > STEPS_PER_TICK_MAX {
            let why =
                "this was cut off as an endless loop; time passes only in calls that act or wait";
            self.halt(lua, why);
        }
        self.halt.as_ref().map_or(Ok(()), |why| Err(mlua::Error::runtime(why)))
    }

    fn halt(&mut self, lua: &Lua, why: &str) {
        self.halt.get_or_insert_with(|| {
            lua.traceback(Some(why), 0).map_or(why.into(), |text| text.to_string_lossy())
        });
    }
}

fn lock(watch: &Mutex<Watch>) -> MutexGuard<'_, Watch> {
    watch.lock().expect("nothing panics while it is held")
}

fn compile(lua: &Lua, name: &str, text: &str) -> mlua::Result<Function> {
    lua.load(text).set_name(format!("={name}")).set_mode(ChunkMode::Text).into_function()
}

/// The message and the stack.
fn parts(error: &mlua::Error) -> (String, String) {
    match error {
        mlua::Error::CallbackError { traceback, cause } => {
            let (message, stack) = parts(cause);
            (message, if stack.is_empty() { traceback.clone() } else { stack })
        }
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            let (message, stack) = text.rsplit_once("\nstack traceback:").unwrap_or((text, ""));
            (message.into(), stack.into())
        }
        mlua::Error::MemoryError(_) => {
            (format!("the test took over {} MiB of memory", MEMORY_BYTES_MAX >> 20), String::new())
        }
        other => (other.to_string(), String::new()),
    }
}
