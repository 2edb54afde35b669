//! Which copies of a space are in use, by whom, and on which node.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{self, Admitted, CloseInstance, OpenInstance, Zone},
    stored::CharacterState,
};

use super::{FENCED, Outcome, heartbeat, nodes, spawn_groups, together, valuables};
use crate::{
    batch::{Attempt, Lock, Rows, Scope},
    tables::{
        ONLY,
        characters::Save,
        cluster::{Instance, InstanceOwner, RosterHead},
        decode_any,
        social::Member,
        world::Door,
    },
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
    rows.want(Instance::former_owners(&job.space));
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    let group = Group::of(rows, job.character)?;
    let admitted = rows.unless_refused(|rows| Ok(admit(rows, job, &group)?.ok_or(())))?;
    let (instance, vacated_ms) = admitted.map_or((0, 0), |it| (it.id, it.vacated_ms));
    let is_known = rows.expect::<RosterHead>(ONLY)?.version == job.known_roster;
    let roster = if is_known { None } else { Some(nodes::roster(rows, job.known_roster)?) };
    Ok(Outcome::Admitted(Admitted { instance, roster, party: group.owner.party, vacated_ms }))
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

pub fn shown(instance: Instance) -> cluster::Instance {
    let visitors = instance.visitors();
    cluster::Instance { id: instance.id, space: instance.space, node: instance.node, visitors }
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

/// A party, or a character that has none.
struct Group {
    owner: InstanceOwner,
    /// The leader first.
    members: Vec<u64>,
}

impl Group {
    /// Any change to a party takes the locks of all its members, so this one's holds it still.
    fn of(rows: &mut Rows, character: u64) -> Attempt<Self> {
        let party = valuables::party_of(rows, character)?;
        Ok(match party.first() {
            Some(leader) => Self {
                owner: InstanceOwner { party: leader.party, character: 0 },
                members: party.iter().map(|it| it.character).collect(),
            },
            None => Self { owner: InstanceOwner { party: 0, character }, members: vec![character] },
        })
    }
}

/// The open instances of one space.
struct Survey {
    open: Vec<Instance>,
    former_owners: Vec<InstanceOwner>,
    /// By id, as their nodes have reported.
    empty_since_ms: BTreeMap<u64, u64>,
}

impl Survey {
    fn of(rows: &mut Rows, job: &OpenInstance) -> Attempt<Self> {
        let mut open = all(rows)?;
        // A reload may have taken away the copy of an earlier one.
        open.retain(|it| it.original == job.space && it.number <= job.copies);
        let reports = heartbeat::reports(rows)?.into_values();
        let empty_since_ms = reports.flat_map(|report| report.empty_since_ms).collect();
        let former_owners = rows.view(Instance::former_owners(&job.space))?;
        Ok(Self { open, former_owners, empty_since_ms })
    }

    fn is_empty(&self, instance: &Instance) -> bool {
        self.empty_since_ms
            .get(&instance.id)
            .is_some_and(|&since_ms| instance.admitted_ms < since_ms)
    }

    fn is_ownerless(&self, instance: &Instance) -> bool {
        self.former_owners.contains(&instance.owner())
    }

    /// Those that the group's members had alone, or visited with a party that has dissolved. The
    /// leader's come first.
    fn left_to(&self, group: &Group) -> Vec<&Instance> {
        let heir = |instance: &Instance| {
            let has_dissolved = instance.party != 0 && self.is_ownerless(instance);
            let heirs = if has_dissolved { instance.visitors() } else { vec![instance.character] };
            group.members.iter().position(|member| heirs.contains(member))
        };
        let mut left = Vec::from_iter(self.open.iter().filter(|it| heir(it).is_some()));
        left.sort_by_key(|it| heir(it));
        left
    }

    /// The group's own. A party that has none takes over one that is left to it and still in use.
    fn instance_for(&self, group: &Group) -> Option<&Instance> {
        let own = self.open.iter().find(|it| it.owner() == group.owner);
        let in_use = || self.left_to(group).into_iter().find(|it| !self.is_empty(it));
        own.or_else(|| in_use().filter(|_| group.owner.party != 0))
    }
}

/// Afterwards no member of the group is a visitor of any other instance of the space. The caller
/// undoes it if it gives `None`.
fn admit(rows: &mut Rows, job: &OpenInstance, group: &Group) -> Attempt<Option<Instance>> {
    // A late copy of the job must not take a copy for someone who has gone.
    if rows.get::<Save>(job.character)?.and_then(|save| save.owner) != Some(job.node) {
        return Ok(None);
    }
    let survey = Survey::of(rows, job)?;
    let found = survey.instance_for(group).cloned();
    let is_new = found.is_none();
    let found = if is_new { open_copy(rows, job, group, &survey)? } else { found };
    let Some(mut instance) = found else { return Ok(None) };

    let mut visitors = instance.visitors();
    let mut is_news = !visitors.contains(&job.character);
    if is_news {
        let excess = (visitors.len() + 1).saturating_sub(job.party_size as usize);
        if excess > 0 {
            let outsiders = outsiders(rows, &instance, group)?;
            let Some(displaced) = outsiders.get(..excess) else { return Ok(None) };
            visitors.retain(|it| !displaced.contains(it));
            instance.vacated_ms = instance.vacated_ms.max(job.time_ms);
        }
        visitors.push(job.character);
        instance.set_visitors(&visitors);
    }
    (instance.party, instance.character) = (group.owner.party, group.owner.character);
    instance.admitted_ms = instance.admitted_ms.max(job.time_ms);
    let mut changed = vec![instance.clone()];

    for mut other in all(rows)? {
        let (gone, kept): (Vec<_>, Vec<_>) =
            other.visitors().into_iter().partition(|it| group.members.contains(it));
        if other.original == job.space && other.id != instance.id && !gone.is_empty() {
            other.set_visitors(&kept);
            other.vacated_ms = other.vacated_ms.max(job.time_ms);
            changed.push(other);
            is_news = true;
        }
    }
    together(changed.into_iter().map(|it| rows.put(it)))?;
    if is_news && !is_new {
        nodes::change_instances(rows)?;
    }
    Ok(Some(instance))
}

/// The visitors that are not of the group, in the order in which they lose their places: first
/// those who were last saved elsewhere, then those who have logged out inside.
fn outsiders(rows: &mut Rows, instance: &Instance, group: &Group) -> Attempt<Vec<u64>> {
    let outsiders = instance.visitors().into_iter().filter(|it| !group.members.contains(it));
    let mut ranked = together(outsiders.map(|character| {
        let save = rows.get::<Save>(character)?.unwrap_or_default();
        let visit = decode_any::<CharacterState>(&save.state)?.and_then(|state| state.visit);
        let is_inside = visit.is_some_and(|visit| visit.instance == instance.id);
        Ok(((is_inside, is_inside && save.owner.is_some()), character))
    }))?;
    ranked.sort_by_key(|&(rank, _)| rank);
    Ok(ranked.into_iter().map(|(_, character)| character).collect())
}

/// An empty instance that is nobody's gives way if no copy is free. One that is left to the group,
/// or to nobody, does so anyway: so changing parties never adds to the copies in use. The caller
/// stores the new one.
fn open_copy(
    rows: &mut Rows,
    job: &OpenInstance,
    group: &Group,
    survey: &Survey,
) -> Attempt<Option<Instance>> {
    let host = hosts(rows)?.into_iter().min().filter(|host| !host.is_starting);
    let Some(Host { node, .. }) = host else { return Ok(None) };
    let key = |number| format!("{}{COPY_MARK}{number}", job.space);
    let mut free = (1..=job.copies).filter(|&it| survey.open.iter().all(|open| open.number != it));
    let is_spare = |it: &&Instance| survey.is_empty(it) && survey.is_ownerless(it);
    let mut spare = Vec::from_iter(survey.open.iter().filter(is_spare));
    spare.sort_by_key(|it| !it.visitors.is_empty());
    let free_number = free.next();
    let left = survey.left_to(group).into_iter().find(|it| survey.is_empty(it));
    let other = spare.first().filter(|it| free_number.is_none() || it.visitors.is_empty());
    let yielding = left.or(other.copied());
    let Some(number) = yielding.map(|it| it.number).or(free_number) else { return Ok(None) };

    // In a burst, each job learns which copy is its own only once the one before has got one.
    let others = rows.jobs_in_batch - 1;
    free.take(others).for_each(|next| valuables::want_to_clear_copy(rows, &key(next)));
    let space = key(number);
    if let Some(yielding) = yielding {
        for next in spare.iter().skip(1).take(others) {
            // Only for what it asks to have loaded.
            let _ = rows.unless_refused(|rows| Ok(Err::<(), _>(remove(rows, next))));
        }
        remove(rows, yielding)?;
    } else {
        // Someone may have dropped a thing here between the last closing and hearing of it.
        valuables::clear_copy(rows, &space)?;
    }
    let (id, original) = (nodes::change_instances(rows)?, job.space.clone());
    Ok(Some(Instance { space, id, original, number, node, ..Instance::default() }))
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
