//! Going after the nearest of some entities, and giving up on one that is not to be had.

use std::collections::VecDeque;

use super::Sight;
use crate::Entity;

/// A bot gives up after this many turns in which it neither gets nearer nor sees the target hurt.
/// That is enough to walk round a house.
const STALLED_TURNS_MAX: u32 = 12;
const SHUNNED_MS: u64 = 30_000;
/// The most entities that are ignored at once. Past it, the oldest gets another chance.
const IGNORED_MAX: usize = 8;

#[derive(Default)]
pub struct Pursuit {
    target: Option<Target>,
    /// The entities that the bot has given up on, and until when.
    ignored: VecDeque<(u64, u64)>,
}

struct Target {
    entity: u64,
    /// The least that its distance and health together have been.
    least_left: i64,
    stalled_turns: u32,
}

impl Pursuit {
    /// What to go after on this turn: the same as before if it is wounded, or else the nearest.
    pub fn follow<'a>(
        &mut self,
        sight: &Sight<'a>,
        is_wanted: impl Fn(&Entity) -> bool,
    ) -> Option<&'a Entity> {
        if self.target.as_ref().is_some_and(|target| target.stalled_turns >= STALLED_TURNS_MAX) {
            self.give_up(sight);
        }
        let last = self.target.take();
        let held = last.as_ref().and_then(|target| sight.view.entity(target.entity));
        let wounded = held.filter(|it| it.health() < it.health_max() && is_wanted(it));
        let entity = wounded.or_else(|| {
            // Of equals, the first is taken.
            let (mut nearest, mut least_cells) = (None, u32::MAX);
            for entity in held.into_iter().chain(sight.view.entities()) {
                let cells = sight.cells_to(entity);
                if cells < least_cells && is_wanted(entity) && self.can_try(sight, entity) {
                    (nearest, least_cells) = (Some(entity), cells);
                }
            }
            nearest
        })?;

        let left = entity.health().unwrap_or(0).saturating_add(sight.cells_to(entity).into());
        self.target = Some(match last {
            Some(last) if last.entity == entity.id && last.least_left <= left => {
                Target { stalled_turns: last.stalled_turns + 1, ..last }
            }
            _ => Target { entity: entity.id, least_left: left, stalled_turns: 0 },
        });
        Some(entity)
    }

    /// The target was reached, so the turns that it took are forgotten.
    pub fn succeed(&mut self) {
        if let Some(target) = &mut self.target {
            target.stalled_turns = 0;
        }
    }

    /// Leaves the present target alone for a while.
    pub fn give_up(&mut self, sight: &Sight<'_>) {
        let Some(target) = self.target.take() else { return };
        if self.ignored.len() == IGNORED_MAX {
            self.ignored.pop_front();
        }
        self.ignored.push_back((target.entity, sight.time_ms.saturating_add(SHUNNED_MS)));
    }

    fn can_try(&self, sight: &Sight<'_>, entity: &Entity) -> bool {
        let is_it = |&(id, until_ms): &(u64, u64)| id == entity.id && sight.time_ms < until_ms;
        !self.ignored.iter().any(is_it)
            && sight.terrain.region(sight.cell_of(entity)) == sight.terrain.region(sight.here)
    }
}
