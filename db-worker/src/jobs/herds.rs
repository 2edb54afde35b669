//! Who runs each zone's spawners. A herd changes hands as a character does.

use prost::Message;
use tessera_proto::cluster::{ClaimHerd, ClaimedHerd, HerdRespawns, PassHerd, TargetDead, Zone};

use super::{DONE, FENCED, Outcome, nodes, required};
use crate::{
    error::Result,
    sql::{Transaction, values},
};

pub fn claim(tx: &mut Transaction, job: &ClaimHerd) -> Result<Outcome> {
    let Zone { space, index } = required(&job.zone, "zone")?;
    if !nodes::is_alive(tx, job.node)? {
        return Ok(FENCED);
    }
    let holder = tx.number(
        "SELECT node FROM placement WHERE space = ?1 AND zone = ?2",
        values![space, *index],
    )?;
    let owner = tx
        .number("SELECT owner FROM herds WHERE space = ?1 AND zone = ?2", values![space, *index])?;
    if holder == job.node && !nodes::is_alive(tx, owner)? {
        tx.execute(
            "INSERT INTO herds (space, zone, owner, epoch) VALUES (?1, ?2, ?3, 0)
             ON CONFLICT (space, zone) DO UPDATE SET owner = ?3, epoch = herds.epoch + 1, transfer = NULL",
            values![space, *index, job.node],
        )?;
    }
    let sql =
        "SELECT epoch, respawns, transfer FROM herds WHERE space = ?1 AND zone = ?2 AND owner = ?3";
    let claimed = tx.one(sql, values![space, *index, job.node], |row| {
        Ok(ClaimedHerd { epoch: row.number(0)?, respawns: row.message(1)?, herd: row.message(2)? })
    })?;
    Ok(claimed.map_or(FENCED, Outcome::Herd))
}

pub fn pass(tx: &mut Transaction, job: &PassHerd) -> Result<Outcome> {
    let Zone { space, index } = required(&job.zone, "zone")?;
    if !nodes::is_alive(tx, job.node)? {
        return Ok(FENCED);
    }
    let sql =
        "SELECT COUNT(*) FROM herds WHERE space = ?1 AND zone = ?2 AND owner = ?3 AND epoch = ?4";
    // While its holder lives, only the holder ends an epoch: so this job has been here before.
    if tx.number(sql, values![space, *index, job.node, job.epoch])? == 0 {
        return Ok(DONE);
    }
    if !nodes::is_staying(tx, job.target)? {
        return Ok(Outcome::TargetDead(TargetDead {}));
    }
    let (respawns, herd) = (
        required(&job.respawns, "respawns")?.encode_to_vec(),
        required(&job.herd, "herd")?.encode_to_vec(),
    );
    tx.execute(
        "UPDATE herds SET owner = ?3, epoch = epoch + 1, respawns = ?4, transfer = ?5 WHERE space = ?1 AND zone = ?2",
        values![space, *index, job.target, &respawns, &herd],
    )?;
    Ok(DONE)
}

pub fn save_respawns(tx: &mut Transaction, node: u64, saved: &HerdRespawns) -> Result<()> {
    let Zone { space, index } = required(&saved.zone, "zone")?;
    tx.execute(
        "UPDATE herds SET respawns = ?5, transfer = NULL WHERE space = ?1 AND zone = ?2 AND owner = ?3 AND epoch = ?4",
        values![space, *index, node, saved.epoch, &required(&saved.respawns, "respawns")?.encode_to_vec()],
    )?;
    Ok(())
}

pub fn owned_by(tx: &mut Transaction, node: u64) -> Result<Vec<Zone>> {
    tx.all(
        "SELECT space, zone FROM herds WHERE owner = ?1 ORDER BY space, zone",
        values![node],
        |row| Ok(Zone { space: row.text(0)?, index: row.number(1)? as u32 }),
    )
}
