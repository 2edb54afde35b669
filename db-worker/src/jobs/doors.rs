//! Which doors are open.

use tessera_proto::cluster::{Changes, DoorChange, MoveDoor};

use super::{FENCED, Outcome, instances, nodes};
use crate::{
    batch::{Attempt, Rows},
    tables::{cluster::Node, feed::Topic, world::Door},
};

pub fn move_door(rows: &mut Rows, job: &MoveDoor) -> Attempt<Outcome> {
    let (space, door, instance) = (job.space.clone(), job.door.clone(), job.instance);
    rows.want_key::<Node>(job.node);
    rows.want_key::<Door>((space.clone(), door.clone()));
    let has_closed = instances::has_closed(rows, &space, instance)?;
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    if has_closed {
        return Ok(Outcome::Door(DoorChange { space, door, instance, ..DoorChange::default() }));
    }
    let version = match rows.get::<Door>((space.clone(), door.clone()))? {
        Some(newer) if newer.version != job.known_version => {
            return Ok(Outcome::Door(newer.shown()));
        }
        stored => stored.map_or(0, |it| it.version) + 1,
    };
    let moved = Door { space, door, is_open: job.open, moved_ms: job.time_ms, version, instance };
    rows.put(moved.clone())?;
    let change = moved.shown();
    rows.post(Topic::World, &Changes { doors: vec![change.clone()], ..Changes::default() });
    Ok(Outcome::Door(change))
}
