//! Sends each peer the ghosts of this node's entities.

use tessera_proto::cluster::{GhostChange, GhostRemoval, ghost_change::Kind as Change};

use super::{Ghosts, Peers, link::Link, links};
use crate::core::{
    journal::Journal,
    simulation::{Scene, Simulation, Slot},
};

impl Peers {
    /// Sends players' new motions before the tick, so that they are seen across a border as soon as
    /// on this side of it. The tick sends them again. A player with a one-shot event waits for the
    /// tick, so that the motion and the event stay in order.
    pub fn show_early(&mut self, simulation: &mut Simulation, ghosts: &Ghosts) {
        for slot in simulation.take_set_off() {
            let scene = simulation.scene();
            let (entity, changes) = (&scene[slot], scene.changes_of(slot));
            if entity.is_owned() && changes.motion && !changes.events && !changes.removed {
                self.tell_each(scene, ghosts, slot, |link| link.show(entity));
            }
        }
    }

    /// Sends what has changed in this tick: the sectors that this node wants, ghosts, and events.
    pub fn show(&mut self, simulation: &mut Simulation, ghosts: &Ghosts, journal: &Journal) {
        for sector in simulation.take_occupancy_changes() {
            self.interests.reconsider(&simulation.scene().sectors, sector);
        }
        let (scene, interests) = (simulation.scene(), self.interests.take_changes());
        for (node, link) in links(&mut self.peers) {
            if !interests.is_empty() {
                self.outbox.to(node).interests.extend(interests.iter().cloned());
            }
            let reconsidered = link.take_reconsidered();
            let members = reconsidered.iter().flat_map(|&id| scene.sectors[id].members());
            let unchanged = members
                .map(|member| member.slot)
                .filter(|&slot| scene.changes_of(slot) == Default::default());
            for slot in scene.changed().iter().copied().chain(unchanged) {
                if let Some(kind) = link.news_of(scene, slot) {
                    self.outbox.to(node).ghosts.push(change(scene, ghosts, slot, kind));
                }
            }
            for record in journal.fresh_own().filter(|record| link.wants(&scene[record.slot])) {
                self.outbox.to(node).events.push(record.event.clone());
            }
        }
    }

    /// Any peer may hold a ghost from the entity's last owner, so each gets its state or its removal.
    pub fn announce_arrival(&mut self, scene: &Scene, ghosts: &Ghosts, slot: Slot) {
        let removal = || Some(Change::Removal(GhostRemoval::OutOfRange.into()));
        self.tell_each(scene, ghosts, slot, |link| link.show(&scene[slot]).or_else(removal));
    }

    pub fn announce_departure(&mut self, scene: &Scene, ghosts: &Ghosts, slot: Slot) {
        self.tell_each(scene, ghosts, slot, |link| link.hide(&scene[slot], GhostRemoval::Moved));
    }

    fn tell_each(
        &mut self,
        scene: &Scene,
        ghosts: &Ghosts,
        slot: Slot,
        news: impl Fn(&mut Link) -> Option<Change>,
    ) {
        for (node, link) in links(&mut self.peers) {
            if let Some(kind) = news(link) {
                self.outbox.to(node).ghosts.push(change(scene, ghosts, slot, kind));
            }
        }
    }
}

fn change(scene: &Scene, ghosts: &Ghosts, slot: Slot, kind: Change) -> GhostChange {
    GhostChange { entity: scene[slot].body.id, epoch: ghosts.epoch_of(slot), kind: Some(kind) }
}
