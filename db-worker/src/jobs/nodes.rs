//! Incarnations of zone nodes, and the zones that they hold.

use std::collections::BTreeMap;

use tessera_proto::cluster::{Holding, Join, Joined, Roster, Survey, Zone};

use super::{DONE, Outcome};
use crate::{
    error::Result,
    sql::{Transaction, values},
};

/// The counter that rises with every change to the living nodes or the placement.
const ROSTER: &str = "roster";

pub fn join(tx: &mut Transaction, job: &Join) -> Result<Outcome> {
    let repeated = tx.number("SELECT id FROM nodes WHERE nonce = ?1", values![job.nonce])?;
    if repeated != 0 {
        return Ok(Outcome::Joined(Joined { node: repeated }));
    }
    let node = tx.next("nodes")?;
    tx.execute(
        "INSERT INTO nodes (id, nonce, started_ms) VALUES (?1, ?2, ?3)",
        values![node, job.nonce, tx.now_ms],
    )?;
    for Zone { space, index } in &job.zones {
        let holder = tx.number(
            "SELECT node FROM placement WHERE space = ?1 AND zone = ?2",
            values![space, *index],
        )?;
        if holder != 0 {
            end(tx, holder)?;
        }
        tx.execute("INSERT INTO placement VALUES (?1, ?2, ?3)", values![space, *index, node])?;
    }
    tx.next(ROSTER)?;
    Ok(Outcome::Joined(Joined { node }))
}

pub fn end(tx: &mut Transaction, node: u64) -> Result<()> {
    if tx.execute(
        "UPDATE nodes SET ended_ms = ?2 WHERE id = ?1 AND ended_ms IS NULL",
        values![node, tx.now_ms],
    )? > 0
    {
        tx.execute("DELETE FROM placement WHERE node = ?1", values![node])?;
        tx.next(ROSTER)?;
    }
    Ok(())
}

pub fn end_all(tx: &mut Transaction) -> Result<()> {
    living(tx)?.into_iter().try_for_each(|node| end(tx, node))
}

pub fn is_alive(tx: &mut Transaction, node: u64) -> Result<bool> {
    Ok(tx.number("SELECT id FROM nodes WHERE id = ?1 AND ended_ms IS NULL", values![node])? != 0)
}

pub fn survey(tx: &mut Transaction, job: &Survey) -> Result<Outcome> {
    let version = 1 + tx.number("SELECT value FROM counters WHERE name = ?1", values![ROSTER])?;
    if version == job.known_version {
        return Ok(DONE);
    }
    let mut zones_by_node = BTreeMap::<u64, Vec<Zone>>::new();
    tx.all("SELECT node, space, zone FROM placement ORDER BY space, zone", &[], |row| {
        let zone = Zone { space: row.text(1)?, index: row.number(2)? as u32 };
        zones_by_node.entry(row.number(0)?).or_default().push(zone);
        Ok(())
    })?;
    let placement =
        zones_by_node.into_iter().map(|(node, zones)| Holding { node, zones }).collect();
    let newest_node = tx.number("SELECT MAX(id) FROM nodes", &[])?;
    Ok(Outcome::Roster(Roster { version, living: living(tx)?, placement, newest_node }))
}

fn living(tx: &mut Transaction) -> Result<Vec<u64>> {
    tx.all("SELECT id FROM nodes WHERE ended_ms IS NULL ORDER BY id", &[], |row| row.number(0))
}
