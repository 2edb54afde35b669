//! Measures this node's load, plans the placement when it is this node's turn, and follows the
//! roster.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Holding, Instance, Place, Roster, job, outcome::Kind as Outcome},
    stored::NodeReport,
};
use tessera_runtime::placement::{Placement, update_roster};
use tessera_world::{SpaceId, World};

use super::{
    Alarm, Asker, NodeId, ZoneCore,
    actors::Role,
    balance::Survey,
    zones::{ZoneId, Zones},
};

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
    let zones = Zones::new(world);
    let survey = Survey {
        loads: &zones.idle_loads,
        holders: &vec![None; zones.along_curve.len()],
        members: nodes,
    };
    holdings(world, &zones, &survey.mend().unwrap_or_default())
}

fn holdings(world: &World, zones: &Zones, plan: &[NodeId]) -> Vec<Holding> {
    let mut zones = zones.along_curve.iter().map(|zone| zone.to_wire(world));
    plan.chunk_by(NodeId::eq)
        .map(|run| Holding { node: run[0], zones: zones.by_ref().take(run.len()).collect() })
        .collect()
}

#[derive(Default)]
pub struct Planner {
    is_in_flight: bool,
    overloaded_since_ms: Option<u64>,
}

impl ZoneCore {
    pub(super) fn holder(&self, zone: ZoneId) -> Option<NodeId> {
        self.placement.holder(zone.space, zone.index)
    }

    pub(super) fn adopt_roster(&mut self, roster: Roster) {
        let known = self.placement.version();
        if roster.version <= known {
            return;
        }
        let before =
            Vec::from_iter(self.placement.instances().map(|(copy, it)| (copy, it.clone())));
        update_roster(&mut self.roster, roster);
        if self.roster.placement_version <= known {
            return self.adopt_instances(&before);
        }
        self.placement = Placement::new(&self.roster, &self.world);
        if self.placement.is_dead(self.node) {
            return self.die();
        }
        if self.placement.is_draining(self.node) {
            self.start_draining();
        }
        self.watch.watch(self.now_ms, &self.roster.living);
        self.forget_dead_peers();
        self.mark_home();
        self.review_instances(&before);
        self.review_ground();
        if self.roster.placement_version > known + 1 {
            self.reassert_ground();
        }
        self.hurry_beats();
    }

    /// Instances open and close all the time, so that costs little to all but their own node.
    fn adopt_instances(&mut self, before: &[(SpaceId, Instance)]) {
        self.placement.adopt_instances(&self.roster, &self.world);
        self.review_instances(before);
        let own = |(copy, open): (SpaceId, &Instance)| {
            (open.node == self.node).then_some((copy, open.id))
        };
        let were = Vec::from_iter(before.iter().filter_map(|(copy, open)| own((*copy, open))));
        let are = Vec::from_iter(self.placement.instances().filter_map(own));
        if were != are {
            let copies = Vec::from_iter(were.iter().chain(&are).map(|&(copy, _)| copy));
            self.mark_home_in(|space| copies.contains(&space));
            self.review_ground();
            self.hurry_beats();
        }
    }

    pub(super) fn mark_home(&mut self) {
        self.mark_home_in(|_| true);
    }

    fn mark_home_in(&mut self, is_meant: impl Fn(SpaceId) -> bool) {
        for id in self.scene.sectors.ids().filter(|id| is_meant(id.space)) {
            let mut zones = self.world[id.space].zones.tiles_in(self.scene.sectors.area_of(id));
            let is_home =
                zones.any(|zone| self.placement.holder(id.space, zone) == Some(self.node));
            self.interests.set_home(&self.scene.sectors, id, is_home);
        }
    }

    /// Of those that are staying. It does what one node must do for all.
    pub(super) fn is_oldest(&self) -> bool {
        self.placement.staying().next() == Some(self.node)
    }

    /// By place along the curve.
    pub(super) fn measure_loads(&self) -> BTreeMap<u32, u64> {
        let players = self
            .players
            .values()
            .map(|player| (self.scene[player.slot].zone(&self.world), PLAYER_LOAD));
        // Those that sleep have no timer, and so cost nothing here either.
        let monsters = self.timers.payloads().filter_map(|alarm| match *alarm {
            Alarm::Mind(slot) => match self.actors[slot].role {
                Role::Monster { spawner } => Some((self.zone_of_spawner(spawner), MONSTER_LOAD)),
                _ => None,
            },
            _ => None,
        });
        let mut loads = BTreeMap::new();
        players
            .chain(monsters)
            .for_each(|(zone, load)| *loads.entry(self.zones.place_of(zone)).or_default() += load);
        loads
    }

    /// The oldest node that is staying plans. Should two believe that they are, the commit's
    /// compare-and-swap picks one.
    pub(super) fn plan_placement(&mut self, reports: &BTreeMap<NodeId, NodeReport>) {
        if !self.config.plans_placement
            || self.planner.is_in_flight
            || self.edition < self.roster.edition
            || !self.is_oldest()
        {
            return;
        }
        let mut loads = self.zones.idle_loads.clone();
        for (&place, load) in reports.values().flat_map(|report| &report.loads) {
            loads.get_mut(place as usize).into_iter().for_each(|sum| *sum += load);
        }
        let holders = Vec::from_iter(self.zones.along_curve.iter().map(|&zone| self.holder(zone)));
        let members = Vec::from_iter(
            self.placement
                .staying()
                .filter(|node| reports.get(node).is_some_and(|report| report.is_ready)),
        );
        let survey = Survey { loads: &loads, holders: &holders, members: &members };
        if let Some(plan) = survey.mend().or_else(|| self.planner.relieve(self.now_ms, &survey)) {
            let placement = holdings(&self.world, &self.zones, &plan);
            self.planner = Planner { is_in_flight: true, overloaded_since_ms: None };
            self.ask(
                Asker::Placement,
                job::Kind::Place(Place { version: self.placement.version(), placement }),
            );
        }
    }

    pub(super) fn finish_placing(&mut self, outcome: Outcome) {
        self.planner.is_in_flight = false;
        if let Outcome::Roster(roster) = outcome {
            self.adopt_roster(roster);
        }
    }
}

impl Planner {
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
