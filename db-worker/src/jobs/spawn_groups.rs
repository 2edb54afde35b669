//! Who runs each zone's spawners. A spawn group changes hands as a character does.

use tessera_proto::cluster::{
    ClaimSpawnGroup, ClaimedSpawnGroup, PassSpawnGroup, SpawnGroupRespawns, Zone,
};

use super::{DONE, FENCED, Outcome, TARGET_DEAD, encoding, nodes, required};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        cluster::{Node, RosterHead, SpawnGroup, holder_of},
        decode_any,
    },
};

pub fn claim(rows: &mut Rows, job: &ClaimSpawnGroup) -> Attempt<Outcome> {
    let zone = required(&job.zone, "zone")?;
    rows.want_key::<Node>(job.node);
    rows.want(holder_of(zone));
    rows.want(RosterHead::unlocked());
    let mut group = find(rows, zone)?;
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    let is_placed_here = rows.view(holder_of(zone))?.iter().any(|it| it.node == job.node);
    if is_placed_here
        && nodes::living_owner(rows, group.as_ref().and_then(|it| it.owner))?.is_none()
    {
        let taken = match group.take() {
            Some(last) => SpawnGroup { epoch: last.epoch + 1, transfer: None, ..last },
            None => {
                SpawnGroup { space: zone.space.clone(), zone: zone.index, ..Default::default() }
            }
        };
        rows.put(group.insert(SpawnGroup { owner: Some(job.node), ..taken }).clone())?;
    }
    let Some(group) = group.filter(|it| it.owner == Some(job.node)) else { return Ok(FENCED) };
    // A hand-off from the last edition may still be under way. If an earlier one dropped the group
    // and this one brings it back, the monsters that once came by hand-off are long gone.
    let edition = rows.one(RosterHead::unlocked())?.edition;
    let transfer =
        group.transfer.filter(|_| group.transfer_edition.is_some_and(|it| it + 1 >= edition));
    let (respawns, spawn_group) = (decode_any(&group.respawns)?, decode_any(&transfer)?);
    Ok(Outcome::SpawnGroup(ClaimedSpawnGroup { epoch: group.epoch, respawns, spawn_group }))
}

pub fn pass(rows: &mut Rows, job: &PassSpawnGroup) -> Attempt<Outcome> {
    let zone = required(&job.zone, "zone")?;
    [job.node, job.target].into_iter().for_each(|node| rows.want_key::<Node>(node));
    rows.want(RosterHead::unlocked());
    let group = find(rows, zone)?.unwrap_or_default();
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    if (group.owner, group.epoch) != (Some(job.node), job.epoch) {
        // Unless its instance has closed, only its living holder ends an epoch: so this job has
        // been here before.
        return Ok(if job.epoch < group.first_epoch { TARGET_DEAD } else { DONE });
    }
    if !nodes::is_staying(rows, job.target)? {
        return Ok(TARGET_DEAD);
    }
    let passed = SpawnGroup {
        owner: Some(job.target),
        epoch: group.epoch + 1,
        respawns: Some(encoding::respawns(zone, &job.respawns)?),
        transfer: Some(encoding::spawn_group(zone, &job.spawn_group)?),
        transfer_edition: Some(rows.one(RosterHead::unlocked())?.edition),
        ..group
    };
    rows.put(passed).map(|()| DONE)
}

pub fn save_respawns(rows: &mut Rows, node: u64, saved: &SpawnGroupRespawns) -> Attempt {
    let zone = required(&saved.zone, "zone")?;
    let held = find(rows, zone)?.filter(|it| (it.owner, it.epoch) == (Some(node), saved.epoch));
    let Some(group) = held else { return Ok(()) };
    let respawns = Some(encoding::respawns(zone, &saved.respawns)?);
    rows.put(SpawnGroup { respawns, transfer: None, ..group })
}

/// Whoever claims it next starts it afresh, in a later epoch.
pub fn disband(rows: &mut Rows, zone: &Zone) -> Attempt {
    let Some(SpawnGroup { space, zone, epoch, .. }) = find(rows, zone)? else { return Ok(()) };
    let epoch = epoch + 1;
    rows.put(SpawnGroup { space, zone, epoch, first_epoch: epoch, ..SpawnGroup::default() })
}

fn find(rows: &mut Rows, zone: &Zone) -> Attempt<Option<SpawnGroup>> {
    rows.get((zone.space.clone(), zone.index))
}
