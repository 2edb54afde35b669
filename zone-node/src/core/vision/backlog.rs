//! A client's byte budget. When it runs out, updates of near entities go first. The others wait, and
//! are merged to their newest state.

use tessera_world::SUBCELLS_PER_CELL;

use super::{Showing, View, Vision, news::News};
use crate::core::simulation::Slot;

/// A client may be sent this much of its budget at once.
const BURST_MS: u64 = 500;
/// Noise counts for at most one part in this many of the budget.
const NOISE_DIVISOR: usize = 4;

/// It holds an entry per entity in view at most.
#[derive(Default)]
pub struct Backlog {
    owed: Vec<Owed>,
    /// What has been sent, less the budget of the ticks since.
    spent_bytes: usize,
}

struct Owed {
    slot: Slot,
    since_tick: u64,
    has_properties: bool,
    /// The lowest goes first, and 0 whatever the budget.
    rank: u32,
}

impl Backlog {
    pub fn retain(&mut self, is_kept: impl Fn(Slot) -> bool) {
        self.owed.retain(|owed| is_kept(owed.slot));
    }
}

impl Showing<'_> {
    /// How much of a tick's noise the budget does not count. Noise is events, and the enters and
    /// leaves of all but creatures that walk. Its makers pay for it, and must not hold up moves.
    pub(super) fn uncounted(&self, noise_bytes: usize) -> usize {
        noise_bytes.saturating_sub(self.budget_bytes(self.config.tick_ms) / NOISE_DIVISOR)
    }

    fn budget_bytes(&self, span_ms: u64) -> usize {
        (self.config.client_bytes_per_s * span_ms / 1000) as usize
    }

    /// Sends this tick's updates, and those that have waited. `out[start..]` is the client's tick so
    /// far, which counts against the budget though it cannot wait.
    pub(super) fn tell_updates(
        &mut self,
        me: Slot,
        view: &mut View,
        looks: bool,
        start: usize,
        out: &mut Vec<u8>,
    ) {
        let [tick_bytes, burst_bytes] =
            [self.config.tick_ms, BURST_MS].map(|ms| self.budget_bytes(ms));
        let spent_bytes = view.backlog.spent_bytes.saturating_sub(tick_bytes);
        let end_max = start + burst_bytes.saturating_sub(spent_bytes);

        self.vision.changed.retain(|&slot| {
            let changes = self.scene.changes_of(slot);
            changes.motion || changes.properties
        });
        let holds_far = self.is_overloaded && !looks;
        if holds_far || !view.backlog.owed.is_empty() || !self.tell_all(end_max, out) {
            self.owe_changed(view);
            self.tell_nearest(me, view, holds_far, end_max, out);
        }
        // What could not wait runs up a debt, but a bounded one.
        view.backlog.spent_bytes = (spent_bytes + out.len() - start).min(2 * burst_bytes);
    }

    /// Sends all of this tick's updates or, if they do not fit, none. Returns whether they fit.
    fn tell_all(&mut self, end_max: usize, out: &mut Vec<u8>) -> bool {
        let (Vision { news_cache, changed, .. }, start) = (&mut *self.vision, out.len());
        for &slot in changed.iter() {
            out.extend_from_slice(news_cache.piece(self.scene, slot, News::Update));
        }
        let fits = out.len() <= end_max;
        if !fits {
            out.truncate(start);
        }
        fits
    }

    fn owe_changed(&mut self, view: &mut View) {
        let (Vision { marks, changed, tick, .. }, owed) =
            (&mut *self.vision, &mut view.backlog.owed);
        let has_properties = |slot| self.scene.changes_of(slot).properties;
        marks.mark_only(changed);
        for owed in owed.iter_mut() {
            owed.has_properties |= marks.unmark(owed.slot) && has_properties(owed.slot);
        }
        owed.extend(changed.iter().filter(|&&slot| marks.has(slot)).map(|&slot| Owed {
            slot,
            since_tick: *tick,
            has_properties: has_properties(slot),
            rank: 0,
        }));
    }

    /// Waiting makes up for distance, and one always goes, so none is starved.
    fn tell_nearest(
        &mut self,
        me: Slot,
        view: &mut View,
        holds_far: bool,
        end_max: usize,
        out: &mut Vec<u8>,
    ) {
        let (centre, far) = (self.scene[me].position, self.range_subcells(&self.scene[me]) / 2);
        let (tick, View { backlog, foes, .. }) = (self.vision.tick, view);
        for owed in &mut backlog.owed {
            let entity = &self.scene[owed.slot];
            let distance = entity.position.distance(centre);
            owed.rank = match (tick - owed.since_tick) as u32 {
                _ if owed.slot == me || foes.contains(entity.body.id) => 0,
                _ if holds_far && distance > far => u32::MAX,
                waited => 1 + (distance + SUBCELLS_PER_CELL as u32) / (1 + waited),
            };
        }
        backlog.owed.sort_unstable_by_key(|owed| (owed.rank, owed.since_tick, owed.slot));

        let (mut told, mut has_told_another) = (0, false);
        for owed in backlog.owed.iter().take_while(|owed| owed.rank != u32::MAX) {
            let news = match owed {
                _ if owed.since_tick == tick => News::Update,
                Owed { has_properties: true, .. } => News::Whole,
                Owed { has_properties: false, .. } => News::Motion,
            };
            let piece = self.vision.news_cache.piece(self.scene, owed.slot, news);
            if has_told_another && out.len() + piece.len() > end_max {
                break;
            }
            out.extend_from_slice(piece);
            (told, has_told_another) = (told + 1, owed.rank > 0);
        }
        backlog.owed.drain(..told);
        let deferred = backlog.owed.iter().filter(|owed| owed.since_tick == tick);
        self.deferred_updates += deferred.count() as u64;
    }
}
