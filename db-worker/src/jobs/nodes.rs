//! Incarnations of zone nodes, and the roster that lists them.

use tessera_proto::cluster::{Join, Joined, Place, Roster, Survey};

use super::{DONE, Outcome, instances, placement};
use crate::{
    batch::{Attempt, Lock, Rows, Scope, Series},
    tables::{
        ONLY,
        cluster::{Instance, LastBeat, Node, Placed, RosterHead},
    },
};

pub fn join(rows: &mut Rows, job: &Join) -> Attempt<Outcome> {
    want_to_change_roster(rows);
    let known = rows.all(Node::with_nonce(job.nonce), |node| node.nonce == job.nonce)?;
    if let Some(known) = known.first() {
        return Ok(Outcome::Joined(Joined { node: known.id }));
    }
    let id = rows.new_id(Series::Nodes);
    rows.put(Node { id, nonce: job.nonce, started_ms: rows.now_ms, ..Node::default() })?;
    instances::rehome(rows)?;
    change_roster(rows, |head| head.newest_node = id)?;
    Ok(Outcome::Joined(Joined { node: id }))
}

pub fn drain(rows: &mut Rows, id: u64) -> Attempt<Outcome> {
    if let Some(node) = living_node(rows, id)?.filter(|node| !node.is_draining) {
        want_to_change_roster(rows);
        rows.put(Node { is_draining: true, ..node })?;
        instances::rehome(rows)?;
        change_roster(rows, |_| ())?;
    }
    Ok(DONE)
}

/// Irreversible. What the node owned is from now on anyone's to take. To change its row waits for
/// every batch that has a write of the node's.
pub fn end(rows: &mut Rows, id: u64) -> Attempt {
    let Some(node) = living_node(rows, id)? else { return Ok(()) };
    want_to_change_roster(rows);
    rows.want_key::<LastBeat>(id);
    rows.put(Node { ended_ms: Some(rows.now_ms), ..node })?;
    if let Some(beat) = rows.get::<LastBeat>(id)? {
        rows.remove(&beat)?;
    }
    let heirs = staying(rows)?;
    placement::bequeath(rows, id, &heirs)?;
    instances::rehome(rows)?;
    instances::close_all_on(rows, id)?;
    change_roster(rows, |_| ()).map(drop)
}

/// If it lives, it does until the batch has committed.
pub fn is_alive(rows: &mut Rows, id: u64) -> Attempt<bool> {
    Ok(living_node(rows, id)?.is_some())
}

/// Whether anything may be handed to it. Once not, never again.
pub fn is_staying(rows: &mut Rows, id: u64) -> Attempt<bool> {
    Ok(living_node(rows, id)?.is_some_and(|node| !node.is_draining))
}

/// A character's or a spawn group's owner, unless that is dead.
pub fn living_owner(rows: &mut Rows, owner: Option<u64>) -> Attempt<Option<u64>> {
    let Some(id) = owner else { return Ok(None) };
    Ok(is_alive(rows, id)?.then_some(id))
}

/// Any death or drain raises the version, so a placement that passes names only those who stay.
pub fn place(rows: &mut Rows, job: &Place) -> Attempt<Outcome> {
    want_to_change_roster(rows);
    let head = rows.expect::<RosterHead>(ONLY)?;
    if (head.placement_version..=head.version).contains(&job.version) {
        placement::replace(rows, &job.placement)?;
        change_roster(rows, |_| ())?;
    }
    roster(rows, 0).map(Outcome::Roster)
}

pub fn survey(rows: &mut Rows, job: &Survey) -> Attempt<Outcome> {
    Ok(roster_unless(rows, job.known_version)?.map_or(DONE, Outcome::Roster))
}

/// It takes no lock unless the roster has changed.
pub fn roster_unless(rows: &mut Rows, known_version: u64) -> Attempt<Option<Roster>> {
    let head = rows.one(RosterHead::unlocked())?;
    if head.version == known_version {
        return Ok(None);
    }
    if known_version < head.placement_version {
        rows.want(Scope::<Placed>::all(Lock::Roster));
    }
    roster(rows, known_version).map(Some)
}

pub fn roster(rows: &mut Rows, known_version: u64) -> Attempt<Roster> {
    rows.want(Node::living());
    rows.want(Scope::<Instance>::all(Lock::Roster));
    let RosterHead { version, placement_version, edition, newest_node, .. } = rows.expect(ONLY)?;
    let (living, instances) = (living(rows)?, instances::all(rows)?);
    let is_known = (placement_version..=version).contains(&known_version);
    Ok(Roster {
        placement: if is_known { Vec::new() } else { placement::holdings(rows)? },
        draining: living.iter().filter(|node| node.is_draining).map(|node| node.id).collect(),
        living: living.iter().map(|node| node.id).collect(),
        instances: instances.into_iter().map(instances::shown).collect(),
        version,
        placement_version,
        newest_node,
        edition,
    })
}

pub fn want_to_change_roster(rows: &mut Rows) {
    rows.want_alone(Lock::Roster);
    rows.want_key::<RosterHead>(ONLY);
    rows.want(Node::living());
    rows.want(Scope::<Placed>::all(Lock::Roster));
    rows.want(Scope::<Instance>::all(Lock::Roster));
    rows.want(LastBeat::of_all());
}

/// Raises the version, for a change that every node must plan anew for.
pub fn change_roster(rows: &mut Rows, change: impl FnOnce(&mut RosterHead)) -> Attempt<RosterHead> {
    let mut head = rows.expect::<RosterHead>(ONLY)?;
    head.version += 1;
    head.placement_version = head.version;
    change(&mut head);
    rows.put(head.clone()).map(|()| head)
}

/// Raises the version, for an instance that opens, closes or has other visitors, and gives it.
pub fn change_instances(rows: &mut Rows) -> Attempt<u64> {
    let head = rows.expect::<RosterHead>(ONLY)?;
    let version = head.version + 1;
    rows.put(RosterHead { version, ..head }).map(|()| version)
}

pub fn living(rows: &mut Rows) -> Attempt<Vec<Node>> {
    rows.all(Node::living(), |node| node.ended_ms.is_none())
}

pub fn staying(rows: &mut Rows) -> Attempt<Vec<u64>> {
    Ok(living(rows)?.iter().filter(|node| !node.is_draining).map(|node| node.id).collect())
}

fn living_node(rows: &mut Rows, id: u64) -> Attempt<Option<Node>> {
    Ok(rows.get::<Node>(id)?.filter(|node| node.ended_ms.is_none()))
}
