//! Runs a world's own tests, which are Luau that plays on the in-memory cluster.

mod combat;
mod commands;
mod fields;
mod game;
mod items;
mod layout;
mod machine;
mod places;
mod store;
mod views;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use tessera_rules::boundary::Scripts;
use tessera_world::{FileError, Script, World, content::Content};

use self::{game::Game, machine::Machine};
pub use self::{
    layout::{Layout, TURN_MS},
    machine::syntax_error,
};

/// The types of `@tessera/test`, for editors.
pub const TEST_TYPES: &str = include_str!("../../test.luau");

/// A world and its tests.
pub struct Suite {
    /// In the order of [`Layout::ALL`].
    worlds: Vec<Arc<World>>,
    /// The names of those that the scripts declare.
    tables: Arc<[String]>,
    files: Vec<Script>,
}

#[derive(Clone, Debug)]
pub struct Test {
    /// Within the world.
    pub path: String,
    pub name: String,
}

/// What came of one test in one layout.
#[derive(Debug, Default)]
pub struct Run {
    pub failure: Option<Failure>,
    /// By the test and by the world's scripts.
    pub printed: Vec<String>,
    pub simulated_ms: u64,
    /// How often a player changed nodes.
    pub hand_offs: usize,
}

#[derive(Debug)]
pub struct Failure {
    pub error: FileError,
    /// `FILE:LINE` of each call in the tests that led there, the innermost first.
    pub callers: Vec<String>,
}

impl Suite {
    /// The world's scripts must have passed their check.
    pub fn new(content: &Content, files: Vec<Script>) -> Result<Self, FileError> {
        let load = |layout: Layout| Ok(layout.arrange(World::load(content)?).into());
        let worlds: Vec<Arc<World>> =
            Layout::ALL.map(load).into_iter().collect::<Result<_, _>>()?;
        let scripts = Scripts::load(&worlds[0]).map_err(|mut errors| errors.remove(0))?;
        let tables = scripts.iter().flat_map(Scripts::tables).map(|it| it.name.clone()).collect();
        Ok(Self { worlds, tables, files })
    }

    /// Loads each file, for the tests that it declares. Gives the errors of all that fail.
    pub fn tests(&self) -> Result<Vec<Test>, Vec<FileError>> {
        let (mut tests, mut errors) = (Vec::new(), Vec::new());
        for file in &self.files {
            match Machine::new(&self.files).list(file) {
                Ok(names) => {
                    tests.extend(
                        names.into_iter().map(|name| Test { path: file.path.clone(), name }),
                    );
                }
                // A file that fails does so in each that requires it.
                Err(failure) if errors.contains(&failure.error) => {}
                Err(failure) => errors.push(failure.error),
            }
        }
        if errors.is_empty() { Ok(tests) } else { Err(errors) }
    }

    /// On a cluster of its own. The same test and layout always give the same run.
    pub fn run(&self, test: &Test, layout: Layout) -> Run {
        let file = self.files.iter().find(|it| it.path == test.path).expect("a test of this suite");
        let play = || {
            let mut game =
                Game::start(self.worlds[layout as usize].clone(), self.tables.clone(), layout);
            let machine = Machine::new(&self.files);
            let failure = machine.play(file, &test.name, &mut game).err();
            Run { failure, ..game.finish() }
        };
        // The cluster asserts the server's invariants.
        panic::catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|_| {
            let message = "the test met a bug in Tessera itself, as told on standard error";
            let error = FileError::new(&file.shown_path, message);
            Run { failure: Some(Failure { error, callers: Vec::new() }), ..Run::default() }
        })
    }
}
