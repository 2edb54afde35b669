//! Which copies of a space are in use, by whom, and on which node.

use tessera_proto::cluster::{self, Admitted, CloseInstance, OpenInstance, Zone};

use super::{FENCED, Outcome, heartbeat, nodes, spawn_groups, together, valuables};
use crate::{
    batch::{Attempt, Lock, Rows, Scope},
    tables::{characters::Save, cluster::Instance, social::Member, world::Door},
};

/// What an instance adds to its node's reported load. It counts from the moment of opening, before
/// any report shows it, so a burst of openings spreads.
const INSTANCE_LOAD: u64 = 1000;
/// In a copy's key, between the space's and the number. No other key has it.
const COPY_MARK: char = '#';

pub fn open(rows: &mut Rows, job: &OpenInstance) -> Attempt<Outcome> {
    nodes::want_to_change_roster(rows);
    rows.want_key::<Save>(job.character);
    rows.want(Member::beside(job.character));
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    let instance = admit(rows, job)?.unwrap_or(0);
    Ok(Outcome::Admitted(Admitted { instance, roster: Some(nodes::roster(rows, 0)?) }))
}

pub fn close(rows: &mut Rows, job: &CloseInstance) -> Attempt<Outcome> {
    nodes::want_to_change_roster(rows);
    let is_meant = |it: &Instance| {
        (it.id, it.node) == (job.instance, job.node) && it.admitted_ms <= job.empty_since_ms
    };
    if let Some(instance) = all(rows)?.into_iter().find(is_meant) {
        remove(rows, &instance)?;
        nodes::change_instances(rows)?;
    }
    nodes::roster(rows, 0).map(Outcome::Roster)
}

/// Oldest first.
pub fn all(rows: &mut Rows) -> Attempt<Vec<Instance>> {
    let mut all = rows.all::<Instance>(Scope::all(Lock::Roster), |_| true)?;
    all.sort_by_key(|instance| instance.id);
    Ok(all)
}

pub fn shown(Instance { id, space, node, .. }: Instance) -> cluster::Instance {
    cluster::Instance { id, space, node }
}

/// Whether the space is a copy in which that instance is not the open one.
pub fn has_closed(rows: &mut Rows, space: &str, instance: u64) -> Attempt<bool> {
    Ok(space.contains(COPY_MARK)
        && rows.get::<Instance>(space.into())?.is_none_or(|open| open.id != instance))
}

/// Moves the instances of nodes that drain or are dead, if any node stays. The caller raises the
/// roster's version.
pub fn rehome(rows: &mut Rows) -> Attempt {
    let (before, staying, mut hosts) = (all(rows)?, nodes::staying(rows)?, hosts(rows)?);
    let mut after = before.clone();
    for homeless in after.iter_mut().filter(|it| !staying.contains(&it.node)) {
        let Some(host) = hosts.iter_mut().min() else { break };
        (host.load, homeless.node) = (host.load.saturating_add(INSTANCE_LOAD), host.node);
    }
    rows.replace(&before, &after)
}

/// The caller raises the roster's version.
pub fn close_all_on(rows: &mut Rows, node: u64) -> Attempt {
    let all = all(rows)?;
    together(all.iter().filter(|it| it.node == node).map(|it| remove(rows, it))).map(drop)
}

fn admit(rows: &mut Rows, job: &OpenInstance) -> Attempt<Option<u64>> {
    // A late copy of the job must not take a copy for someone who has gone.
    if rows.get::<Save>(job.character)?.and_then(|save| save.owner) != Some(job.node) {
        return Ok(None);
    }
    let party = valuables::party_of(rows, job.character)?.first().map_or(0, |it| it.party);
    let character = if party == 0 { job.character } else { 0 };
    let mut open = all(rows)?;
    open.retain(|it| it.original == job.space);
    // A reload may have taken away the copy of an earlier one.
    let is_own =
        |it: &&Instance| it.number <= job.copies && (it.party, it.character) == (party, character);
    if let Some(own) = open.iter().find(is_own) {
        rows.put(Instance { admitted_ms: own.admitted_ms.max(job.time_ms), ..own.clone() })?;
        return Ok(Some(own.id));
    }
    let mut free = (1..=job.copies).filter(|&number| open.iter().all(|it| it.number != number));
    let number = free.next();
    let host = hosts(rows)?.into_iter().min().filter(|host| !host.is_starting);
    let (Some(number), Some(Host { node, .. })) = (number, host) else { return Ok(None) };

    let (id, original) = (nodes::change_instances(rows)?, job.space.clone());
    let space = format!("{original}{COPY_MARK}{number}");
    // In a burst, each job learns which copy is its own only once the one before has got one.
    for next in free.take(rows.jobs_in_batch - 1) {
        valuables::want_to_clear_copy(rows, &format!("{original}{COPY_MARK}{next}"));
    }
    // Someone may have dropped a thing here between the last closing and hearing of it.
    valuables::clear_copy(rows, &space)?;
    let admitted_ms = job.time_ms;
    rows.put(Instance { space, id, original, number, node, party, character, admitted_ms })?;
    Ok(Some(id))
}

fn remove(rows: &mut Rows, instance: &Instance) -> Attempt {
    let space = &instance.space;
    Door::reset_in_copy(rows, space);
    let zone = Zone { space: space.clone(), index: 0 };
    let steps = [
        rows.remove(instance),
        spawn_groups::disband(rows, &zone),
        valuables::clear_copy(rows, space),
    ];
    steps.into_iter().collect()
}

/// A node that stays. The least is the best to take an instance.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Host {
    is_starting: bool,
    load: u64,
    node: u64,
}

fn hosts(rows: &mut Rows) -> Attempt<Vec<Host>> {
    let (mut reports, open) = (heartbeat::reports(rows)?, all(rows)?);
    let hosts = nodes::staying(rows)?.into_iter().map(|node| {
        let report = reports.remove(&node).unwrap_or_default();
        let instances = open.iter().filter(|it| it.node == node).count() as u64 * INSTANCE_LOAD;
        let load = report.loads.into_values().fold(instances, u64::saturating_add);
        Host { is_starting: !report.is_ready, load, node }
    });
    Ok(hosts.collect())
}
