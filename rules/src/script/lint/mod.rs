//! Finds, without running a hook, the keys and the functions that scripts name and that do not
//! exist. Where it cannot tell, it says nothing.

mod api;
mod keys;
mod nils;
mod notes;
mod outline;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use tessera_world::{FileError, World};

use self::{
    keys::Key,
    notes::{Among, Excuses, Guess, Notes, Suspect},
};
pub use self::{
    nils::{Nils, explain_nil},
    outline::Outline,
};
use super::{declaring::Declarations, errors::one_line};

/// Each costs a search for a similar name. Further ones are only counted.
const FINDINGS_MAX: usize = 100;

/// The scripts have loaded.
pub fn findings(world: &World, declared: &Declarations) -> Vec<FileError> {
    let outline = &declared.outline;
    let (mut walked, mut excuses) = (Vec::new(), Excuses::default());
    for script in &world.scripts {
        if let Some(mut notes) = syntax::with_deep_stack(|| walk::walk(script, outline)).flatten() {
            excuses.add(std::mem::take(&mut notes.excuses));
            notes.hazards.clear();
            walked.push((script, notes));
        }
    }
    let is_complete = walked.len() == world.scripts.len();
    let mut judge = Judge { world, declared, excuses, is_complete, keys: BTreeMap::new() };
    let (mut findings, mut left_out) = (Vec::new(), 0);
    for (script, mut notes) in walked {
        // A function starts after the one around it.
        for id in 1..notes.functions.len() {
            let is_inherited = notes.functions[notes.functions[id].parent].is_protected;
            notes.functions[id].is_protected |= is_inherited;
        }
        for suspect in &notes.suspects {
            match judge.is_guilty(suspect, &notes) {
                true if findings.len() == FINDINGS_MAX => left_out += 1,
                true => {
                    let message = one_line(&judge.describe(suspect));
                    findings.push(FileError::at(&script.shown_path, suspect.line, message));
                }
                false => {}
            }
        }
    }
    findings.sort();
    findings.dedup();
    if left_out > 0 {
        findings.push(FileError::new("scripts", format!("{left_out} more such mistakes")));
    }
    findings
}

struct Judge<'a> {
    world: &'a World,
    declared: &'a Declarations,
    excuses: Excuses,
    /// Every script could be parsed, so all methods that they define are known.
    is_complete: bool,
    /// Each is gathered when it is first needed.
    keys: BTreeMap<Key, BTreeSet<String>>,
}

impl Judge<'_> {
    fn is_guilty(&mut self, suspect: &Suspect, notes: &Notes) -> bool {
        let Suspect { name, among, function, guess, .. } = suspect;
        if notes.functions[*function].is_protected
            || guess.as_ref().is_some_and(|guess| !self.is_entity(guess, notes))
        {
            return false;
        }
        match *among {
            Among::Keys(key) => {
                let is_mentioned = |by| self.excuses.mentioned.contains(&(by, name.clone()));
                let all =
                    self.keys.entry(key).or_insert_with(|| key.all(self.world, self.declared));
                !all.contains(name)
                    && !key.is_variant(self.world, name)
                    && !key.excused_by().is_some_and(is_mentioned)
            }
            Among::Entity | Among::Fields(_) => true,
            Among::Globals | Among::Game | Among::Members(..) => {
                !self.excuses.tested.contains(name)
            }
        }
    }

    /// Whether the receiver of a method call is an entity, though its type is not known.
    fn is_entity(&self, guess: &Guess, notes: &Notes) -> bool {
        let Guess { method, parameter, is_named_as_entity } = guess;
        let own = &self.excuses.methods;
        if parameter.is_some_and(|it| notes.entity_parameters.contains(&it)) {
            !own.has(method)
        } else if !self.is_complete || self.declared.outline.is_string_method(method) {
            false
        } else if api::API.entity.contains_key(method) {
            !own.may_have(method) || *is_named_as_entity && !own.has(method)
        } else {
            !own.may_have(method) && *is_named_as_entity
        }
    }

    fn describe(&self, Suspect { name, among, .. }: &Suspect) -> String {
        match among {
            Among::Keys(key) => wording::absence(key.complaint(), name, self.keys[key].iter()),
            among => wording::missing(name, *among, &self.declared.outline),
        }
    }
}
