//! A node's sign of life, what it is told in return, and the finding that it has stopped.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Beat, Changes, Cursor, GroundChange, Heartbeat, Pulse, Suspect, Zone},
    stored::NodeReport,
};

use super::{FENCED, Outcome, nodes, spawn_groups, support::calls, together, variables};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        cluster::{LastBeat, Node, OwnedZone, SpawnGroup},
        decode, encode,
        feed::{self, Topic},
        goods::Heap,
        world::Door,
    },
};

pub fn beat(rows: &mut Rows, job: &Heartbeat) -> Attempt<Outcome> {
    rows.want_key::<Node>(job.node);
    rows.want_key::<LastBeat>(job.node);
    // All else is read in a later look, and so is no older than the cursor.
    let cursor = feed::cursor(rows)?;
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    let (stored, changes, wholes) = (store(rows, job), news(rows, job, &cursor), wholes(rows, job));
    let reports = if job.wants_reports { reports(rows) } else { Ok(BTreeMap::new()) };
    let calls = if job.wants_calls { calls::pending(rows) } else { Ok(Vec::new()) };
    let owned = rows.view(SpawnGroup::owned_by(job.node));
    let roster = nodes::roster_unless(rows, job.known_roster)?;
    stored?;

    let mut reports = reports?;
    if job.wants_reports {
        // The view does not show what this batch stores.
        reports.insert(job.node, decode(&rows.expect::<LastBeat>(job.node)?.report)?);
    }
    let mut spawn_groups =
        Vec::from_iter(owned?.into_iter().map(|OwnedZone { space, zone }| (space, zone)));
    spawn_groups.sort();
    Ok(Outcome::Beat(Beat {
        roster,
        reports,
        spawn_groups: spawn_groups
            .into_iter()
            .map(|(space, index)| Zone { space, index })
            .collect(),
        cursor: Some(cursor),
        wholes: Some(wholes?),
        changes: changes?,
        calls: calls?,
    }))
}

/// By node, of the living that have made one.
pub fn reports(rows: &mut Rows) -> Attempt<BTreeMap<u64, NodeReport>> {
    let beats = rows.view(LastBeat::of_all())?;
    beats.iter().map(|beat| Ok((beat.node, decode(&beat.report)?))).collect()
}

pub fn suspect(rows: &mut Rows, job: &Suspect) -> Attempt<Outcome> {
    [job.node, job.accuser].into_iter().for_each(|node| rows.want_key::<Node>(node));
    let pulse = Pulse { sequence: rows.get::<LastBeat>(job.node)?.map_or(0, |it| it.sequence) };
    let accuser_counts = job.accuser == 0 || nodes::is_alive(rows, job.accuser)?;
    if accuser_counts && job.stopped == Some(pulse) {
        nodes::end(rows, job.node)?;
    }
    if accuser_counts && nodes::is_alive(rows, job.node)? {
        Ok(Outcome::Pulse(pulse))
    } else {
        nodes::roster(rows, 0).map(Outcome::Roster)
    }
}

fn store(rows: &mut Rows, job: &Heartbeat) -> Attempt {
    if rows.get::<LastBeat>(job.node)?.is_some_and(|last| job.sequence <= last.sequence) {
        return Ok(());
    }
    rows.put(LastBeat {
        node: job.node,
        sequence: job.sequence,
        report: job.report.as_ref().map(encode).unwrap_or_default(),
        first_unread: job.cursor.as_ref().map_or(0, Cursor::first_unread),
    })?;
    together(job.respawns.iter().map(|it| spawn_groups::save_respawns(rows, job.node, it)))
        .map(drop)
}

fn news(rows: &mut Rows, job: &Heartbeat, cursor: &Cursor) -> Attempt<Vec<Changes>> {
    let mut topics = vec![Topic::Node(job.node)];
    // At first, all but its own topic comes whole.
    let Some(last) = &job.cursor else {
        return feed::read(rows, &topics, &Cursor::default(), cursor);
    };
    topics.push(Topic::World);
    topics.extend(job.followed_zones.iter().map(Topic::of));
    feed::read(rows, &topics, last, cursor)
}

fn wholes(rows: &mut Rows, job: &Heartbeat) -> Attempt<Changes> {
    let doors = if job.wants_doors { rows.view(Door::all()) } else { Ok(Vec::new()) };
    let variables = if job.cursor.is_none() { variables::all(rows) } else { Ok(Vec::new()) };
    let ground = together(job.new_zones.iter().map(|zone| {
        let mut added =
            Vec::from_iter(rows.view(Heap::lying_in(zone))?.into_iter().map(Heap::shown));
        added.sort_by_key(|item| item.entity);
        Ok(GroundChange { zone: Some(zone.clone()), is_whole: true, added, removed: Vec::new() })
    }))?;
    let doors = doors?.into_iter().map(Door::shown).collect();
    Ok(Changes { ground, doors, variables: variables?, ..Changes::default() })
}
