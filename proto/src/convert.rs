//! Between the world's geometry and its wire form.

use tessera_world::{Motion, Point};

use crate::client;

impl From<Point> for client::Position {
    fn from(point: Point) -> Self {
        Self { x: point.x, y: point.y, z: 0 }
    }
}

impl From<client::Position> for Point {
    fn from(position: client::Position) -> Self {
        Self::new(position.x, position.y)
    }
}

#[cfg(feature = "cluster")]
impl From<tessera_world::Cell> for crate::stored::Cell {
    fn from(cell: tessera_world::Cell) -> Self {
        Self { x: cell.x, y: cell.y }
    }
}

#[cfg(feature = "cluster")]
impl From<crate::stored::Cell> for tessera_world::Cell {
    fn from(cell: crate::stored::Cell) -> Self {
        Self::new(cell.x, cell.y)
    }
}

impl From<&Motion> for client::Motion {
    fn from(motion: &Motion) -> Self {
        Self {
            start_ms: motion.start_ms,
            start: Some(motion.start.into()),
            speed: motion.speed,
            legs: motion.legs().flat_map(|(from, to)| [to.x - from.x, to.y - from.y]).collect(),
            facing: motion.facing.into(),
            revision: motion.revision,
            jumps: motion.jumps,
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a motion has half a leg, or a corner beyond any map")]
pub struct BadMotion;

impl TryFrom<&client::Motion> for Motion {
    type Error = BadMotion;

    fn try_from(wire: &client::Motion) -> Result<Self, BadMotion> {
        let bounded = |point: Point| point.is_sane().then_some(point).ok_or(BadMotion);
        let start = bounded(wire.start.unwrap_or_default().into())?;
        let (legs, []) = wire.legs.as_chunks() else { return Err(BadMotion) };
        let mut corner = start;
        let corners = legs.iter().map(|&[dx, dy]| {
            corner = bounded(Point::new(corner.x.saturating_add(dx), corner.y.saturating_add(dy)))?;
            Ok(corner)
        });
        Ok(Self {
            start_ms: wire.start_ms,
            start,
            speed: wire.speed,
            corners: corners.collect::<Result<_, _>>()?,
            facing: (wire.facing % 360) as u16,
            revision: wire.revision,
            jumps: wire.jumps,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_motion_survives_the_wire() {
        let corners = vec![Point::new(640, 128), Point::new(384, 384)];
        let motion = Motion::resting(5, Point::new(128, 128), 0).then_walk(9, corners, 1280);
        let wire = client::Motion::from(&motion);
        assert_eq!(wire.legs, [512, 0, -256, 256]);
        assert_eq!(Motion::try_from(&wire), Ok(motion));
    }

    #[test]
    fn broken_legs_are_refused() {
        for legs in [vec![1], vec![i32::MAX, 0, i32::MAX, 0]] {
            let wire = client::Motion { legs, ..Default::default() };
            assert_eq!(Motion::try_from(&wire), Err(BadMotion));
        }
    }
}
