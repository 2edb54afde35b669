//! `idle`: what zone nodes with nothing to do cost the few players who need the database.

use crate::{
    cases::{Case, HUNT},
    harness::Cluster,
    results::Results,
    rig::Rig,
    target::Bound::AtMost,
    tessera,
};

const SECONDS: u16 = 15;
/// Enough for a steady mean, and too few to wait for one another.
const PLAYERS: u16 = 40;

pub fn measure(rig: &Rig, results: &mut Results) -> anyhow::Result<()> {
    let (few_ms, many_ms) = (wait_ms(rig, results, 2)?, wait_ms(rig, results, 16)?);
    let name = "a transaction's wait with 16 zone nodes, times that with 2";
    results.target(name, AtMost(1.2), many_ms / few_ms);
    Ok(())
}

fn wait_ms(rig: &Rig, results: &mut Results, zone_nodes: u8) -> anyhow::Result<f64> {
    let case = Case { zone_nodes, players: PLAYERS.min(rig.options.players), ..HUNT };
    let (scratch, route) = (rig.scratch(), rig.route(rig.delay()));
    let (sandbox, mut dev) = rig.prepare(&case, Some(scratch.url_like(&route.url)));
    let cluster = Cluster::spawn(&sandbox, &mut dev);
    let run = tessera::play(&case, rig.seconds_or(SECONDS), &sandbox, &cluster)?;
    let wait_ms = run.job_wait_ms("transact");
    results.figure(format!("{zone_nodes} zone nodes: mean wait of a transaction, ms"), wait_ms);
    Ok(wait_ms)
}
