//! Follows the roster, and sends the jobs that change it.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Instance, Roster, job, outcome::Kind as Outcome},
    stored::NodeReport,
};
use tessera_world::SpaceId;

use super::ZoneCore;
use crate::core::{io::NodeId, placement::RosterChange, store::Asker};

impl ZoneCore {
    pub(super) fn adopt_roster(&mut self, roster: Roster) {
        let Some(change) = self.cx.membership.adopt(roster, self.cx.simulation.world()) else {
            return;
        };
        if change.has_new_placement {
            self.adopt_placement(change);
        } else {
            self.adopt_instances(&change.former_instances);
        }
    }

    pub(super) fn adopt_any_roster(&mut self, outcome: Outcome) {
        if let Outcome::Roster(roster) = outcome {
            self.adopt_roster(roster);
        }
    }

    pub(super) fn plan_placement(&mut self, reports: &BTreeMap<NodeId, NodeReport>) {
        let cx = &mut self.cx;
        if cx.config.plans_placement
            && cx.membership.roster().edition <= self.edition
            && let Some(place) = self.planner.plan(cx.now_ms(), cx.world(), &cx.membership, reports)
        {
            cx.jobs.ask(Asker::Placement, job::Kind::Place(place));
        }
    }

    pub(super) fn close_empty_instances(&mut self) {
        let (due, has_news) =
            self.empty_instances.review(&self.cx.simulation, &self.cx.membership, self.edition);
        // The heartbeat tells the database which instances may give way to new ones.
        if has_news {
            self.beat();
        }
        for close in due {
            self.cx
                .jobs
                .ask(Asker::ClosingInstance(close.instance), job::Kind::CloseInstance(close));
        }
    }

    fn adopt_placement(&mut self, change: RosterChange) {
        let (node, now_ms) = (self.cx.node(), self.cx.now_ms());
        if self.cx.membership.placement().is_dead(node) {
            return self.die();
        }
        if self.cx.membership.placement().is_draining(node) {
            self.start_draining();
        }
        let cx = &mut self.cx;
        self.death_watch.watch(now_ms, &cx.membership.roster().living);
        for peer in cx.peers.forget_dead(&cx.membership) {
            cx.journal.forget(peer, now_ms);
            cx.ghosts.forget_peer(&mut cx.simulation, peer);
        }
        cx.peers.mark_home(&cx.simulation, &cx.membership, |_| true);
        self.review_instances(&change.former_instances);
        self.ground.give_up_lost_zones(&mut self.cx);
        if change.has_gap {
            self.ground.reassert(&mut self.cx);
        }
        self.heartbeats.hurry(now_ms);
    }

    /// Instances open and close all the time, so that must cost little on all nodes but their own.
    fn adopt_instances(&mut self, former: &[(SpaceId, Instance)]) {
        self.review_instances(former);
        let (node, cx) = (self.cx.node(), &mut self.cx);
        let own =
            |(copy, open): (SpaceId, &Instance)| (open.node == node).then_some((copy, open.id));
        let were = Vec::from_iter(former.iter().filter_map(|(copy, open)| own((*copy, open))));
        let are = Vec::from_iter(cx.membership.placement().instances().filter_map(own));
        if were != are {
            let copies = Vec::from_iter(were.iter().chain(&are).map(|&(copy, _)| copy));
            cx.peers.mark_home(&cx.simulation, &cx.membership, |space| copies.contains(&space));
            self.ground.give_up_lost_zones(cx);
            self.heartbeats.hurry(cx.now_ms());
        }
    }

    /// Resets the doors of the instances that have closed, and puts their visitors out.
    fn review_instances(&mut self, former: &[(SpaceId, Instance)]) {
        let cx = &mut self.cx;
        for (copy, open) in former {
            if cx.membership.placement().instance_in(*copy) != open.id {
                cx.doors.reset(&mut cx.simulation, *copy);
            }
        }
        self.players.check_visits(cx);
    }
}
