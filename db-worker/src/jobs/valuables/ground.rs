//! Monsters' loot, what players have dropped, and the end of what lies on the ground.

use tessera_proto::{
    client::{Position, ResultCode},
    cluster::{Changes, DropLoot, Expire, Spot},
};

use super::{Entry, ruling_of};
use crate::{
    batch::{Attempt, Lock, Rows, Series},
    error::Result,
    jobs::{FENCED, Outcome, instances, nodes, required, together},
    rules::loot,
    tables::{
        Number,
        cluster::Node,
        comparable,
        goods::Heap,
        receipts::{Cause, Receipt},
    },
};

/// Each expired heap takes a lock. Those past this many wait for the next job.
const EXPIRED_PER_JOB_MAX: u64 = 256;

pub fn drop_loot(rows: &mut Rows, job: &DropLoot) -> Attempt<Outcome> {
    let (cause, spot) = (Cause::monster(job.monster), spot(&job.spot)?);
    rows.want_key::<Node>(job.node);
    want_ids(rows, job.goods.len());
    let has_closed = instances::has_closed(rows, &spot.space, job.instance);
    if cause.find(rows)?.is_some() {
        return Ok(Outcome::Changes(Changes::default()));
    }
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    if has_closed? || rows.is_full {
        return Ok(Outcome::Changes(Changes::default()));
    }
    let receipt = cause.receipt(rows.now_ms);
    rows.put(Receipt { code: Some(ResultCode::Ok.into()), node: Some(job.node), ..receipt })?;
    let mut entry = Entry::open(rows, "loot", Some(cause));
    for goods in &job.goods {
        let made =
            entry.with_books(|books| books.mint(goods).map(|it| loot::put_down(books, it, &spot)));
        // Goods that cannot exist are left out: to fail would only have the job sent again.
        ruling_of(made)?.into_iter().try_for_each(|heap| entry.add_heap(heap))?;
    }
    entry.close(None).map(Outcome::Changes)
}

pub fn expire(rows: &mut Rows, job: &Expire) -> Attempt<Outcome> {
    let expired = match job.entities.is_empty() {
        true => rows.view(Heap::expired(job.time_ms, EXPIRED_PER_JOB_MAX)),
        false => Ok(job.entities.iter().map(|&number| Number { number }).collect()),
    };
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    // An expiry is an entry in the ledger, which can wait for room.
    let expired = if rows.is_full { Vec::new() } else { expired? };
    destroy(rows, &expired).map(Outcome::Changes)
}

pub fn want_to_clear_copy(rows: &mut Rows, space: &String) {
    rows.want_alone(Lock::Copy(space.clone()));
    rows.want(Heap::left_in_copy(space));
}

pub fn clear_copy(rows: &mut Rows, space: &String) -> Attempt {
    want_to_clear_copy(rows, space);
    rows.lock_alone(Lock::Copy(space.clone()))?;
    let left = rows.view(Heap::left_in_copy(space))?;
    destroy(rows, &left).map(drop)
}

pub fn want_to_drop(rows: &mut Rows, character: u64) {
    want_ids(rows, 1);
    rows.want(Heap::count_dropped_by(character));
}

/// How many of the character's drops lie on the ground, counting the earlier jobs of this batch.
pub fn count_dropped_by(rows: &mut Rows, character: u64) -> Attempt<u64> {
    let stored = rows.one(Heap::count_dropped_by(character))?.number;
    let count =
        |heap: Option<&Heap>| i64::from(heap.is_some_and(|it| it.dropped_by == Some(character)));
    let added = rows.changes::<Heap>().map(|(before, after)| count(after) - count(before)).sum();
    Ok(stored.saturating_add_signed(added))
}

/// For that many new heaps.
fn want_ids(rows: &mut Rows, count: usize) {
    [Series::Heaps, Series::Stacks].into_iter().for_each(|series| rows.want_ids(series, count));
}

/// An empty heap with the spot's place and terms.
pub fn spot(spot: &Option<Spot>) -> Result<Heap> {
    let spot = required(spot, "spot")?;
    let (zone, &Position { x, y, z }) =
        (required(&spot.zone, "zone")?, required(&spot.position, "position")?);
    Ok(Heap {
        space: zone.space.clone(),
        zone: zone.index,
        x,
        y,
        z,
        expires_ms: comparable(spot.expires_ms),
        reserved_for: spot.reserved_for,
        reserved_until_ms: spot.reserved_until_ms,
        ..Heap::default()
    })
}

/// Destroys those of these heaps that still lie on the ground.
fn destroy(rows: &mut Rows, entities: &[Number]) -> Attempt<Changes> {
    let mut heaps = Vec::from_iter(
        together(entities.iter().map(|it| rows.get::<Heap>(it.number)))?.into_iter().flatten(),
    );
    heaps.sort_by_key(|heap| heap.entity);
    let mut entry = Entry::open(rows, "expiry", None);
    let burnt = entry.with_books(|books| {
        let taken_goods = Vec::from_iter(heaps.iter().map(|heap| loot::lift(books, heap)));
        books.burn(taken_goods);
        Ok(())
    });
    ruling_of(burnt)?.expect("nothing refuses it");
    heaps.iter().try_for_each(|heap| entry.remove_heap(heap))?;
    entry.close(None)
}
