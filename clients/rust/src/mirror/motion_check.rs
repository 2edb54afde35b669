//! Whether a motion is one that a correct server could have sent.

use tessera_proto::client as wire;
use tessera_world::{Grid, Motion, SUBCELLS_PER_CELL};

use crate::Violation;

/// In subcells per second. A motion that the client missed may have been a dash or a knock-back,
/// and none of those is faster.
const UNSEEN_SPEED_MAX: u32 = 50 * SUBCELLS_PER_CELL as u32;

pub fn decode(entity: u64, wire: Option<&wire::Motion>) -> Result<Motion, Violation> {
    wire.and_then(|wire| wire.try_into().ok()).ok_or(Violation::MalformedMotion { entity })
}

/// A node that takes a player over may be a little behind the last one on what the player sees.
pub fn is_news(held: &Motion, next: &Motion) -> bool {
    next.jumps != held.jumps || (revisions_ahead(held, next) >= 0 && next != held)
}

pub fn wall(entity: u64, motion: &Motion, grid: &Grid) -> Option<Violation> {
    let (from, to) = if grid.is_walkable(motion.start.cell()) {
        motion.legs().find(|&(from, to)| !grid.line_is_clear(from, to))?
    } else {
        (motion.start, motion.start)
    };
    Some(Violation::ThroughWall { entity, from, to })
}

pub fn jump(entity: u64, held: &Motion, next: &Motion) -> Option<Violation> {
    if next.jumps != held.jumps {
        return None;
    }
    let (from, allowed_subcells) = match revisions_ahead(held, next) {
        ..=0 => return None,
        1 => (held.position_at(next.start_ms), 0),
        2.. => (held.start, coverable_subcells(held, next)),
    };
    // Rounding can lengthen a straight distance, but never the distance along one axis.
    let jumped = u64::from(from.reach(next.start)) > allowed_subcells;
    jumped.then_some(Violation::UnflaggedJump { entity, from, to: next.start })
}

fn revisions_ahead(held: &Motion, next: &Motion) -> i32 {
    next.revision.wrapping_sub(held.revision).cast_signed()
}

/// How far the entity can have moved between the starts of the two motions.
fn coverable_subcells(held: &Motion, next: &Motion) -> u64 {
    let speed = held.speed.max(next.speed).max(UNSEEN_SPEED_MAX);
    next.start_ms.saturating_sub(held.start_ms).saturating_mul(speed.into()) / 1000
}
