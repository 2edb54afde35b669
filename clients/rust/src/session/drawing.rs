//! The view as it is to be drawn.

use std::time::Instant;

use super::Session;
use crate::{
    Entity, Mirror, Pose,
    smoothing::{Moment, Smoothing},
};

impl Session {
    /// Each entity in view, and how to draw it in a frame at `now`. The player moves as soon as it
    /// is told to, once there is [content](Self::use_content), and news that comes late is blended
    /// in. None of this costs anything before the first call.
    pub fn poses(&mut self, now: Instant) -> impl Iterator<Item = (&Entity, Pose)> {
        let (moment, view) = (self.moment(now), &self.view);
        let smoothing = self.smoothing.get_or_insert_default();
        smoothing.advance(moment, view);
        view.entities().map(move |entity| (entity, smoothing.pose(entity, view)))
    }

    pub(super) fn smooth(&mut self, now: Instant, act: impl FnOnce(&mut Smoothing, &Mirror)) {
        if let Some(mut smoothing) = self.smoothing.take() {
            smoothing.advance(self.moment(now), &self.view);
            act(&mut smoothing, &self.view);
            self.smoothing = Some(smoothing);
        }
    }

    fn moment(&self, now: Instant) -> Moment {
        Moment { now_ms: self.time_ms(now), latency_ms: self.latency_ms() }
    }
}
