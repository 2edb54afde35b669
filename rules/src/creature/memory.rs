//! What scripts keep with a creature. It is saved, and handed off, with the rest.

use std::collections::BTreeMap;

use prost::Message;
use tessera_proto::{
    client::{PropertyKey, ScriptTable, ScriptValue, property::Value},
    game::{Assignment, SetBonus, SetTimer, script_command::Kind},
    stored::{Bonus, ScriptTimer, Vitals},
};

use crate::boundary::Properties;

/// The size of all of a creature's variables, with their names. Every checkpoint writes them.
pub const VARIABLE_BYTES_MAX: usize = 32 << 10;
pub const TIMERS_MAX: usize = 64;
/// The same for the bonuses that scripts keep on it.
pub const BONUS_BYTES_MAX: usize = 16 << 10;

/// Boxed, since most monsters have none.
#[derive(Clone, Default)]
pub struct Memory(Option<Box<Kept>>);

#[derive(Clone, Default)]
struct Kept {
    variables: BTreeMap<String, ScriptValue>,
    bytes: usize,
    /// When each is due, and what it passes to its hook.
    timers: BTreeMap<String, (u64, Option<ScriptValue>)>,
    areas: Vec<String>,
    bonuses: BTreeMap<String, Bonus>,
}

static NOTHING: Kept = Kept {
    variables: BTreeMap::new(),
    bytes: 0,
    timers: BTreeMap::new(),
    areas: Vec::new(),
    bonuses: BTreeMap::new(),
};

pub fn bytes_of(name: &str, value: Option<&ScriptValue>) -> usize {
    value.map_or(0, |value| name.len() + value.encoded_len())
}

impl Memory {
    pub fn get(&self, name: &str) -> Option<&ScriptValue> {
        self.kept().variables.get(name)
    }

    pub fn bytes(&self) -> usize {
        self.kept().bytes
    }

    /// The size that the variables would have, if that is too large. A change that does not make
    /// them larger always fits.
    pub fn excess_with(&self, assignments: &[Assignment]) -> Option<usize> {
        let last = BTreeMap::from_iter(assignments.iter().map(|it| (&it.name, it.value.as_ref())));
        let after = last.into_iter().fold(self.bytes(), |bytes, (name, value)| {
            bytes + bytes_of(name, value) - bytes_of(name, self.get(name))
        });
        (after > VARIABLE_BYTES_MAX.max(self.bytes())).then_some(after)
    }

    pub fn set(&mut self, Assignment { name, value }: Assignment) {
        let kept = self.kept_mut();
        kept.bytes -= bytes_of(&name, kept.variables.remove(&name).as_ref());
        kept.bytes += bytes_of(&name, value.as_ref());
        kept.variables.extend(value.map(|value| (name, value)));
    }

    /// Returns false if there are too many.
    pub fn set_timer(&mut self, now_ms: u64, SetTimer { name, after_ms, data }: SetTimer) -> bool {
        let timers = &mut self.kept_mut().timers;
        timers.remove(&name);
        let has_room = timers.len() < TIMERS_MAX;
        timers.extend(after_ms.filter(|_| has_room).map(|ms| (name, (now_ms + ms, data))));
        has_room || after_ms.is_none()
    }

    /// Returns false, and changes nothing, if the bonuses would be too large.
    pub(super) fn set_bonus(&mut self, SetBonus { name, bonus }: SetBonus) -> bool {
        let bonuses = &mut self.kept_mut().bonuses;
        let Some(bonus) = bonus.filter(|it| !it.amounts.is_empty()) else {
            bonuses.remove(&name);
            return true;
        };
        let all = bonuses.iter().filter(|(other, _)| **other != name).chain([(&name, &bonus)]);
        let fits =
            all.map(|(name, it)| name.len() + it.encoded_len()).sum::<usize>() <= BONUS_BYTES_MAX;
        bonuses.extend(fits.then_some((name, bonus)));
        fits
    }

    /// Whether every bonus among these commands could be set.
    pub fn has_room_for_bonuses<'a>(&self, mut commands: impl Iterator<Item = &'a Kind>) -> bool {
        let mut trial = None;
        commands.all(|command| match command {
            Kind::Bonus(bonus) => {
                trial.get_or_insert_with(|| self.clone()).set_bonus(bonus.clone())
            }
            _ => true,
        })
    }

    pub fn bonus(&self, name: &str) -> Option<&Bonus> {
        self.kept().bonuses.get(name)
    }

    pub fn bonuses(&self) -> impl Iterator<Item = &Bonus> {
        self.kept().bonuses.values()
    }

    pub fn alarm_ms(&self) -> Option<u64> {
        self.0.as_ref()?.timers.values().map(|&(due_ms, _)| due_ms).min()
    }

    /// The earliest first.
    pub fn due_timers(&self, now_ms: u64) -> Vec<String> {
        let due = self.kept().timers.iter().filter(|(_, (due_ms, _))| *due_ms <= now_ms);
        let mut due = Vec::from_iter(due);
        due.sort_by_key(|(_, (due_ms, _))| due_ms);
        due.into_iter().map(|(name, _)| name.clone()).collect()
    }

    /// Removes a due timer, and gives its data. None if it has been cancelled or postponed.
    pub fn take_timer(&mut self, now_ms: u64, name: &str) -> Option<Option<ScriptValue>> {
        let timers = &mut self.kept_mut().timers;
        timers.get(name).filter(|(due_ms, _)| *due_ms <= now_ms)?;
        timers.remove(name).map(|(_, data)| data)
    }

    pub fn areas(&self) -> &[String] {
        &self.kept().areas
    }

    pub fn replace_areas(&mut self, areas: Vec<String>) -> Vec<String> {
        std::mem::replace(&mut self.kept_mut().areas, areas)
    }

    /// Sets the property `key` to a table of the variables in `names`, which is sorted.
    pub fn show(&self, names: &[String], key: PropertyKey, properties: &mut Properties) {
        let held = || names.iter().filter_map(|name| Some((name, self.get(name)?)));
        if !held().eq(properties.table(key).into_iter().flat_map(|shown| &shown.fields)) {
            let fields = BTreeMap::from_iter(held().map(|(name, it)| (name.clone(), it.clone())));
            properties
                .set(key, (!fields.is_empty()).then_some(Value::Table(ScriptTable { fields })));
        }
    }

    pub fn pack(&self, now_ms: u64) -> Vitals {
        // `bytes` is counted again from the variables.
        let Kept { variables, timers, areas, bonuses, bytes: _ } = self.kept().clone();
        let timers = timers.into_iter().map(|(name, (due_ms, data))| {
            (name, ScriptTimer { remaining_ms: due_ms.saturating_sub(now_ms), data })
        });
        Vitals { variables, timers: timers.collect(), areas, bonuses, ..Vitals::default() }
    }

    pub fn unpack(now_ms: u64, vitals: &Vitals) -> Self {
        let Vitals { variables, timers, areas, bonuses, .. } = vitals;
        if variables.is_empty() && timers.is_empty() && areas.is_empty() && bonuses.is_empty() {
            return Self::default();
        }
        let timers = timers.iter().map(|(name, timer)| {
            (name.clone(), (now_ms.saturating_add(timer.remaining_ms), timer.data.clone()))
        });
        Self(Some(Box::new(Kept {
            variables: variables.clone(),
            bytes: variables.iter().map(|(name, value)| bytes_of(name, Some(value))).sum(),
            timers: timers.collect(),
            areas: areas.clone(),
            bonuses: bonuses.clone(),
        })))
    }

    fn kept(&self) -> &Kept {
        self.0.as_deref().unwrap_or(&NOTHING)
    }

    fn kept_mut(&mut self) -> &mut Kept {
        self.0.get_or_insert_default()
    }
}
