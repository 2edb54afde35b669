//! Logs each failure of a script once, and disables for a while the hooks that overrun their
//! limits.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use mlua::{Error, Function};
use tessera_world::World;

use super::{
    Handler,
    errors::{Fault, one_line, shorten},
    lint::{Nils, Outline},
};
use crate::boundary::EntityId;

/// A hook that has overrun is not called again for that entity for this long.
const REST_MS: u64 = 5000;
/// While a hook is disabled for this many entities, it is disabled for all. That bounds its share
/// of a tick.
const RESTING_MAX: usize = 3;
const PRINTS_PER_S: u32 = 20;

/// One line, with no control character.
#[derive(Clone, Debug)]
pub struct ScriptLog {
    pub is_error: bool,
    pub text: String,
}

#[derive(Default)]
pub struct Faults {
    log: Vec<ScriptLog>,
    count: u64,
    /// Places in the scripts, and complaints. Neither holds what a player wrote, so they are few.
    logged: BTreeSet<String>,
    /// By handler: for whom, and until when.
    resting: BTreeMap<usize, Vec<(EntityId, u64)>>,
    /// The second of the last print, and how many it has had.
    prints: (u64, u32),
    nils: Nils,
}

impl Faults {
    pub fn take_log(&mut self) -> Vec<ScriptLog> {
        mem::take(&mut self.log)
    }

    pub fn take_count(&mut self) -> u64 {
        mem::take(&mut self.count)
    }

    /// Gives the error as text.
    pub fn report(
        &mut self,
        world: &World,
        outline: &Outline,
        handler: &Function,
        error: &Error,
    ) -> String {
        let fault = Fault::of(world, error).naming_nil(&mut self.nils, outline);
        let (place, text) = fault.or_at(world, handler).describe();
        self.log_once(place, &text);
        text
    }

    pub fn complain(&mut self, text: String, detail: &str) {
        let line = format!("{text}{detail}");
        self.log_once(text, &line);
    }

    pub fn print(&mut self, now_ms: u64, text: &str) {
        let (second, count) = self.prints;
        self.prints = (now_ms / 1000, if second == now_ms / 1000 { count + 1 } else { 1 });
        if self.prints.1 <= PRINTS_PER_S {
            self.log.push(ScriptLog { is_error: false, text: one_line(&shorten(text)) });
        }
    }

    pub fn rest(&mut self, now_ms: u64, handler: &Handler, entity: EntityId) {
        self.resting.entry(handler.number).or_default().push((entity, now_ms + REST_MS));
    }

    pub fn is_resting(&mut self, now_ms: u64, handler: &Handler, entity: EntityId) -> bool {
        self.resting.get_mut(&handler.number).is_some_and(|resting| {
            resting.retain(|&(_, until_ms)| now_ms < until_ms);
            resting.len() >= RESTING_MAX || resting.iter().any(|&(other, _)| other == entity)
        })
    }

    fn log_once(&mut self, key: String, text: &str) {
        self.count += 1;
        if self.logged.insert(key) {
            self.log.push(ScriptLog { is_error: true, text: one_line(text) });
        }
    }
}
