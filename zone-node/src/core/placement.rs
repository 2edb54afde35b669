//! Which zones this node takes at start-up, and what it does when the roster changes.

use tessera_proto::{
    Placement,
    cluster::{Roster, Zone},
};
use tessera_world::World;

use super::{Life, Output, ZoneCore, curve};

/// The share of node `seat` of `seats`: a run of zones along a space-filling curve, so a
/// contiguous region, with about its share of the walkable area.
pub fn zones_of_seat(world: &World, seat: u32, seats: u32) -> Vec<Zone> {
    let mut weighed = Vec::new();
    for space in &world.spaces {
        for [column, row] in curve::through_grid(space.zones.columns(), space.zones.rows()) {
            let index = row as u32 * space.zones.columns() + column as u32;
            let walkable =
                space.zones.area_of(index).cells().filter(|&cell| space.grid().is_walkable(cell));
            weighed.push((Zone { space: space.key.clone(), index }, walkable.count() as u64));
        }
    }
    let total: u64 = weighed.iter().map(|(_, cells)| cells).sum();
    let (mut cells_before, mut zones_left, mut holder) = (0, weighed.len() as u64, None);
    let (seat, seats) = (u64::from(seat), u64::from(seats));
    weighed.retain(|(_, cells)| {
        let by_area = ((cells_before + cells / 2) * seats / total).min(seats - 1);
        // While there are zones enough, no seat is skipped and none is left without.
        let earliest = seats.saturating_sub(zones_left);
        holder = Some(holder.map_or(0, |last: u64| by_area.max(earliest).clamp(last, last + 1)));
        (cells_before, zones_left) = (cells_before + cells, zones_left - 1);
        holder == Some(seat)
    });
    weighed.into_iter().map(|(zone, _)| zone).collect()
}

impl ZoneCore {
    pub(super) fn adopt_roster(&mut self, roster: &Roster) {
        if roster.version <= self.placement.version() {
            return;
        }
        self.placement = Placement::new(roster, &self.world);
        if self.placement.is_dead(self.node) {
            self.life = Life::Over;
            return self.outbox.push(Output::Dead);
        }
        self.forget_dead_peers();
        for id in self.scene.sectors.ids() {
            let mut zones = self.world[id.space].zones.tiles_in(self.scene.sectors.area_of(id));
            let is_home =
                zones.any(|zone| self.placement.holder(id.space, zone) == Some(self.node));
            self.interests.set_home(&self.scene.sectors, id, is_home);
        }
        self.fill_spawners();
    }
}
