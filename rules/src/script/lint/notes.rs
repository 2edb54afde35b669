//! What a walk through a script notes down. It is judged once all scripts have been walked.

use std::collections::{BTreeMap, BTreeSet};

use super::{api::Record, keys::Key, outline::Members, survey::Methods};

/// Counts a script's functions in the order in which they start. The script itself is 0.
pub type FunctionId = usize;

#[derive(Default)]
pub struct Notes<'o> {
    pub suspects: Vec<Suspect<'o>>,
    pub functions: Vec<Function>,
    /// Functions that are passed as hooks, each with the place of a parameter that is an entity.
    pub entity_parameters: BTreeSet<(FunctionId, usize)>,
    pub excuses: Excuses,
    /// By line, where a nil would be an error.
    pub hazards: BTreeMap<usize, Vec<Hazard<'o>>>,
}

#[derive(Default)]
pub struct Function {
    pub parent: FunctionId,
    /// It is passed to `pcall`, so its author expects that it may fail.
    pub is_protected: bool,
}

/// What one script does that makes a suspect in any script innocent.
#[derive(Default)]
pub struct Excuses {
    /// Missing names that are read without being called or indexed, as in `if game.x then`.
    pub tested: BTreeSet<String>,
    /// Functions of `game`, each with a text that is its first argument.
    pub mentioned: BTreeSet<(&'static str, String)>,
    pub methods: Methods,
}

impl Excuses {
    pub fn add(&mut self, other: Self) {
        self.tested.extend(other.tested);
        self.mentioned.extend(other.mentioned);
        self.methods.add(other.methods);
    }
}

/// A name that may name nothing.
pub struct Suspect<'o> {
    pub line: usize,
    pub name: String,
    pub among: Among<'o>,
    pub function: FunctionId,
    pub guess: Option<Guess>,
}

/// Where a name is looked up.
#[derive(Clone, Copy)]
pub enum Among<'o> {
    Keys(Key),
    Globals,
    Game,
    Entity,
    /// A library or a module, with its name.
    Members(&'o str, &'o Members),
    /// Of a table that is passed to the server.
    Fields(&'static Record),
}

/// The suspect is in a method call, and counts only if the receiver is an entity.
#[derive(Clone)]
pub struct Guess {
    pub method: String,
    /// If the receiver is a parameter: of which function, and its place.
    pub parameter: Option<(FunctionId, usize)>,
    /// The receiver is named `player` or `me`.
    pub is_named_as_entity: bool,
}

/// An expression that is called or indexed, and that may be nil.
#[derive(Clone)]
pub struct Hazard<'o> {
    pub usage: Usage,
    /// The expression, in short.
    pub shown: String,
    /// If it is known not to exist: its name, and where that was looked up.
    pub missing: Option<(String, Among<'o>)>,
}

#[derive(Clone, PartialEq)]
pub enum Usage {
    Call,
    /// With the key, if that is a literal.
    Index(Option<String>),
}
