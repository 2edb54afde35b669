//! Measures this node's load, and plans the next placement.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Holding, Place},
    stored::NodeReport,
};
use tessera_world::World;

use super::{Membership, balance::Survey, zone_order::ZoneOrder};
use crate::core::{io::NodeId, zone::ZoneId};

/// A player has a view to keep, a client to write to and a character to save. A monster that is
/// awake only thinks.
const PLAYER_LOAD: u64 = 1000;
const MONSTER_LOAD: u64 = 100;
/// A node is overloaded when it is over the mean by this share and by this much, for this long.
const OVERLOAD_PERCENT: u64 = 15;
const OVERLOAD_MIN: u64 = 10 * PLAYER_LOAD;
const OVERLOAD_MS: u64 = 5000;
/// Zones move only if that takes this share off the busiest node.
const RELIEF_PERCENT_MIN: u64 = 5;

/// The placement that these nodes would agree on in an empty world: contiguous regions of about
/// equal walkable area.
pub fn first_placement(world: &World, nodes: &[NodeId]) -> Vec<Holding> {
    let order = ZoneOrder::new(world);
    let survey = Survey {
        loads: order.idle_loads(),
        holders: &vec![None; order.zones().len()],
        members: nodes,
    };
    holdings(world, &order, &survey.mend().unwrap_or_default())
}

fn holdings(world: &World, order: &ZoneOrder, plan: &[NodeId]) -> Vec<Holding> {
    let mut zones = order.zones().iter().map(|zone| zone.to_wire(world));
    plan.chunk_by(NodeId::eq)
        .map(|run| Holding { node: run[0], zones: zones.by_ref().take(run.len()).collect() })
        .collect()
}

#[derive(Default)]
pub struct Planner {
    is_in_flight: bool,
    overloaded_since_ms: Option<u64>,
}

impl Planner {
    /// The load of each zone that has any, by its place along the curve. It takes the zone of each
    /// player, and of each monster that is awake.
    pub fn measure_loads(
        membership: &Membership,
        players: impl Iterator<Item = ZoneId>,
        monsters: impl Iterator<Item = ZoneId>,
    ) -> BTreeMap<u32, u64> {
        let players = players.map(|zone| (zone, PLAYER_LOAD));
        let mut loads = BTreeMap::new();
        for (zone, load) in players.chain(monsters.map(|zone| (zone, MONSTER_LOAD))) {
            *loads.entry(membership.order.place_of(zone)).or_default() += load;
        }
        loads
    }

    /// Gives a job if zones should move. Only the oldest node plans. If two nodes each believe that
    /// they are the oldest, the job's compare-and-swap picks one.
    pub fn plan(
        &mut self,
        now_ms: u64,
        world: &World,
        membership: &Membership,
        reports: &BTreeMap<NodeId, NodeReport>,
    ) -> Option<Place> {
        if self.is_in_flight || !membership.is_oldest() {
            return None;
        }
        let order = &membership.order;
        let mut loads = order.idle_loads().to_vec();
        for (&place, load) in reports.values().flat_map(|report| &report.loads) {
            loads.get_mut(place as usize).into_iter().for_each(|sum| *sum += load);
        }
        let holders = Vec::from_iter(order.zones().iter().map(|&zone| membership.holder(zone)));
        let is_ready = |node: &NodeId| reports.get(node).is_some_and(|report| report.is_ready);
        let members = Vec::from_iter(membership.placement.staying().filter(is_ready));
        let survey = Survey { loads: &loads, holders: &holders, members: &members };
        let plan = survey.mend().or_else(|| self.relieve(now_ms, &survey))?;
        *self = Self { is_in_flight: true, overloaded_since_ms: None };
        Some(Place { version: membership.version(), placement: holdings(world, order, &plan) })
    }

    pub fn finish_job(&mut self) {
        self.is_in_flight = false;
    }

    fn relieve(&mut self, now_ms: u64, survey: &Survey) -> Option<Vec<NodeId>> {
        let peak = survey.peak(survey.holders);
        let mean = survey.loads.iter().sum::<u64>().checked_div(survey.members.len() as u64)?;
        let is_overloaded = peak >= mean + OVERLOAD_MIN.max(mean * OVERLOAD_PERCENT / 100);
        let plan = is_overloaded.then(|| survey.even_out()).flatten();
        let plan = plan.filter(|plan| survey.peak(plan) * 100 <= peak * (100 - RELIEF_PERCENT_MIN));
        self.overloaded_since_ms = plan.as_ref().and(self.overloaded_since_ms.or(Some(now_ms)));
        plan.filter(|_| {
            self.overloaded_since_ms.is_some_and(|since_ms| since_ms + OVERLOAD_MS <= now_ms)
        })
    }
}
