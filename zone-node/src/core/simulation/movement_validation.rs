//! Judges where a client says it is. A lagging client is behind on its route, or has predicted
//! its way ahead, so any place that the player has lately been in or headed for is a valid claim.

use tessera_proto::stored;
use tessera_world::{Motion, Point};

/// No lag is longer: by then a silent client has been dropped.
const LAG_MS_MAX: u64 = 30_000;
/// Strikes are forgotten after this long without another.
const STRIKE_MS: u64 = 60_000;

#[derive(Clone, Copy)]
struct Bounds {
    least: Point,
    most: Point,
    expires_ms: u64,
}

impl Bounds {
    fn join(self, other: Self) -> Self {
        Self {
            least: Point::new(self.least.x.min(other.least.x), self.least.y.min(other.least.y)),
            most: Point::new(self.most.x.max(other.most.x), self.most.y.max(other.most.y)),
            expires_ms: self.expires_ms.max(other.expires_ms),
        }
    }

    fn nearest(self, point: Point) -> Point {
        Point::new(
            point.x.min(self.most.x).max(self.least.x),
            point.y.min(self.most.y).max(self.least.y),
        )
    }
}

/// Keeps two boxes round the places that the player may claim. They take turns, so that one can
/// expire while the other grows.
#[derive(Clone, Default)]
pub struct MovementValidator {
    growing: Option<Bounds>,
    ageing: Option<Bounds>,
    strikes: u32,
    last_strike_ms: u64,
}

impl MovementValidator {
    pub fn allow_motion(&mut self, motion: &Motion) {
        let points = motion.corners.iter().copied().chain([motion.start]);
        self.allow(motion.start_ms, points, motion.end_ms());
    }

    /// The player may be anywhere among `points` until `until_ms`.
    pub fn allow(&mut self, now_ms: u64, points: impl IntoIterator<Item = Point>, until_ms: u64) {
        if self.ageing.is_none_or(|ageing| ageing.expires_ms <= now_ms) {
            self.ageing = self.growing.take();
        }
        let expires_ms = until_ms + LAG_MS_MAX;
        let boxes =
            points.into_iter().map(|point| Bounds { least: point, most: point, expires_ms });
        self.growing = boxes.chain(self.growing).reduce(Bounds::join);
    }

    pub fn could_be_lag(&self, now_ms: u64, claimed: Point, tolerance: u32) -> bool {
        self.current(now_ms).any(|bounds| bounds.nearest(claimed).reach(claimed) <= tolerance)
    }

    /// Returns how many strikes now stand.
    pub fn strike(&mut self, now_ms: u64) -> u32 {
        self.strikes = self.strikes_at(now_ms) + 1;
        self.last_strike_ms = now_ms;
        self.strikes
    }

    pub fn pack(&self, now_ms: u64) -> stored::Honesty {
        // `current` and `strikes_at` read them all.
        let Self { growing: _, ageing: _, strikes: _, last_strike_ms: _ } = self;
        let bounds = self.current(now_ms).reduce(Bounds::join);
        stored::Honesty {
            least: bounds.map(|bounds| bounds.least.into()),
            most: bounds.map(|bounds| bounds.most.into()),
            strikes: self.strikes_at(now_ms),
        }
    }

    pub fn unpack(now_ms: u64, packed: stored::Honesty) -> Self {
        let mut validator =
            Self { strikes: packed.strikes, last_strike_ms: now_ms, ..Self::default() };
        validator.allow(
            now_ms,
            packed.least.into_iter().chain(packed.most).map(Point::from),
            now_ms,
        );
        validator
    }

    fn current(&self, now_ms: u64) -> impl Iterator<Item = Bounds> {
        self.growing.into_iter().chain(self.ageing).filter(move |bounds| now_ms < bounds.expires_ms)
    }

    fn strikes_at(&self, now_ms: u64) -> u32 {
        if now_ms < self.last_strike_ms + STRIKE_MS { self.strikes } else { 0 }
    }
}
