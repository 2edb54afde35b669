//! Changes to another edition of the world, between two ticks: extracts every entity, builds a new
//! simulation, and inserts them all again. Every client then starts again with a snapshot.

use std::mem;

use super::ZoneCore;
use crate::core::{io::Edition, store::Asker, vision::Vision};

impl ZoneCore {
    pub(super) fn expect_edition(&mut self, edition: Edition) {
        if edition.number > self.cx.next_edition.as_ref().map_or(self.edition, |next| next.number) {
            self.cx.next_edition = Some(edition);
        }
    }

    /// To be called once the simulation's tick has ended.
    pub(super) fn reload_if_settled(&mut self) {
        if self.cx.next_edition.is_some() && self.is_settled() {
            let edition = self.cx.next_edition.take().expect("it was just seen");
            self.reload(edition);
        }
    }

    /// Whether nothing is between nodes, and no job's outcome would be misread in another edition.
    /// A heartbeat's would be taken to have brought doors and ground items that it never asked for.
    fn is_settled(&self) -> bool {
        let names_content = |asker| matches!(asker, Asker::Door(_) | Asker::OpeningInstance(_));
        !self.heartbeats.is_in_flight()
            && !self.spawn_groups.is_any_moving()
            && !self.cx.jobs.askers().any(names_content)
            && !self.players.is_any_handing_off()
    }

    fn reload(&mut self, Edition { number, world, scripts }: Edition) {
        // What has been said so far belongs to the old edition.
        self.log_scripts();
        self.flush();

        let cx = &mut self.cx;
        let players = self.players.extract_all(cx);
        let groups = mem::take(&mut self.spawn_groups).extract_all(cx);
        let ghosts = cx.ghosts.extract_all(&cx.simulation, &world);
        let doors = mem::take(&mut cx.doors).into_changes();

        (self.edition, self.vision) = (number, Vision::default());
        cx.simulation = cx.simulation.next_edition(world, scripts);
        cx.membership.reload(cx.simulation.world());
        cx.peers.restart_links(&cx.simulation, number);
        cx.peers.mark_home(&cx.simulation, &cx.membership, |_| true);
        self.ground.forget_zones();

        doors.for_each(|change| _ = cx.doors.apply(&mut cx.simulation, &cx.membership, change));
        self.players.insert_all(cx, players);
        cx.ghosts.insert_all(&mut cx.simulation, ghosts);
        self.spawn_groups.insert_all(cx, groups);
        self.players.resume_all(cx);
        self.heartbeats.hurry(cx.now_ms());
    }
}
