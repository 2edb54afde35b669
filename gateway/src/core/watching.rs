//! Follows which zone nodes live, and declares dead one that has stopped.

use tessera_proto::cluster::{Roster, job};
use tessera_runtime::placement::{Placement, update_roster};

use super::GatewayCore;

impl GatewayCore {
    pub(super) fn adopt_roster(&mut self, roster: Roster) {
        if roster.version > self.placement.version() {
            update_roster(&mut self.roster, roster);
            self.lay_out_roster();
            self.watch.watch(self.now_ms, &self.roster.living);
            let dead = Vec::from_iter(
                self.nodes.keys().copied().filter(|&node| self.placement.is_dead(node)),
            );
            dead.into_iter().for_each(|node| self.lose_node(node));
        }
    }

    pub(super) fn lay_out_roster(&mut self) {
        self.placement = Placement::new(&self.roster, &self.edition.world);
        self.anteroom.follow(&self.placement);
    }

    pub(super) fn watch_nodes(&mut self) {
        for suspect in self.watch.questions(self.now_ms) {
            let job = self.number_job(job::Kind::Suspect(suspect));
            self.suspects.insert(job, suspect.node);
        }
    }
}
