//! The table of which node holds each zone.

use tessera_proto::cluster::{Holding, Zone};

use crate::{
    batch::{Attempt, Lock, Rows, Scope},
    tables::cluster::Placed,
};

/// One per run of zones that a node holds, in order.
pub fn holdings(rows: &mut Rows) -> Attempt<Vec<Holding>> {
    let mut placed = all(rows)?;
    placed.sort_by_key(|it| it.ordinal);
    let runs = placed.chunk_by(|one, next| one.node == next.node).map(|run| {
        let zones = run.iter().map(|it| Zone { space: it.space.clone(), index: it.zone });
        Holding { node: run[0].node, zones: zones.collect() }
    });
    Ok(runs.collect())
}

pub fn replace(rows: &mut Rows, placement: &[Holding]) -> Attempt {
    let zones = placement.iter().flat_map(|run| run.zones.iter().map(|zone| (zone, run.node)));
    let placed = zones.zip(0..).map(|((Zone { space, index }, node), ordinal)| Placed {
        space: space.clone(),
        zone: *index,
        node,
        ordinal,
    });
    let before = all(rows)?;
    rows.replace(&before, &Vec::from_iter(placed))
}

/// Shares each run of a dead node between the nearest of `heirs` before it and after it, so that
/// their regions stay whole. With no heir, its zones have no node.
pub fn bequeath(rows: &mut Rows, dead: u64, heirs: &[u64]) -> Attempt {
    let runs = holdings(rows)?;
    let heir = |run: &Holding| heirs.contains(&run.node).then_some(run.node);
    let mut placement = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let (before, after) =
            (runs[..index].iter().rev().find_map(heir), runs[index..].iter().find_map(heir));
        if run.node != dead {
            placement.push(run.clone());
        } else if let Some(either) = before.or(after) {
            let (first, second) = run.zones.split_at(run.zones.len() / 2);
            placement.push(Holding { node: either, zones: first.to_vec() });
            placement.push(Holding { node: after.unwrap_or(either), zones: second.to_vec() });
        }
    }
    replace(rows, &placement)
}

fn all(rows: &mut Rows) -> Attempt<Vec<Placed>> {
    rows.all(Scope::all(Lock::Roster), |_| true)
}
