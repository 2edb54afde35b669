//! Scripts' spawns on their way to the spawn group of their zone. Each is made once, as long as the
//! nodes on its way live.

use std::collections::VecDeque;

use tessera_proto::{
    cluster::{RoutedSpawn, mail},
    game::Spawn,
};

use super::Context;
use crate::core::zone::ZoneId;

/// Past this many, a spawn is dropped. They wait only while a group is claimed or handed off.
const WAITING_MAX: usize = 4096;
const WAIT_MS_MAX: u64 = 30_000;
/// Two nodes may disagree for a moment on who holds a zone, and a claim may be refused until the
/// group's hand-off has committed.
const RETRY_MS: u64 = 100;

/// Each with the time before which nothing is sent for it.
#[derive(Default)]
pub struct Spawns(VecDeque<(RoutedSpawn, u64)>);

impl Spawns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Context {
    /// For a spawn by one of this node's hooks.
    pub(super) fn spawn(&mut self, spawn: Spawn) {
        let expires_ms = self.now_ms() + WAIT_MS_MAX;
        self.hold_spawn(RoutedSpawn { spawn: Some(spawn), expires_ms }, 0);
    }

    pub fn receive_spawn(&mut self, routed: RoutedSpawn) {
        let zone = routed.spawn.as_ref().and_then(|spawn| self.simulation.zone_for(spawn));
        let is_ours = zone.is_some_and(|zone| self.membership.holds(zone));
        self.hold_spawn(routed, if is_ours { 0 } else { self.now_ms() + RETRY_MS });
    }

    fn hold_spawn(&mut self, routed: RoutedSpawn, due_ms: u64) {
        let Some(spawn) = &routed.spawn else { return };
        if self.simulation.zone_for(spawn).is_none_or(|zone| self.simulation.try_spawn(zone, spawn))
        {
            return;
        }
        if self.spawns.0.len() == WAITING_MAX {
            return self
                .simulation
                .refuse_spawn(&spawn.kind, &format!("{WAITING_MAX} spawns were waiting"));
        }
        self.spawns.0.push_back((routed, due_ms));
    }

    /// Makes the waiting spawns whose group has come, and passes on those of other nodes' zones.
    /// Gives the zones whose groups this node must claim for the rest.
    pub(super) fn route_spawns(&mut self) -> Vec<ZoneId> {
        let (now_ms, mut wanted) = (self.now_ms(), Vec::new());
        for (routed, mut due_ms) in std::mem::take(&mut self.spawns.0) {
            let spawn = routed.spawn.as_ref().expect("it was held");
            let Some(zone) = self.simulation.zone_for(spawn) else { continue };
            let holder = self.membership.holder(zone);
            let has_closed = holder.is_none() && !self.world()[zone.space].is_shared();
            if has_closed || self.simulation.try_spawn(zone, spawn) {
                continue;
            }
            match holder {
                _ if routed.expires_ms <= now_ms => {
                    self.simulation.refuse_spawn(&spawn.kind, "no node took its zone in time");
                    continue;
                }
                _ if now_ms < due_ms => {}
                Some(node) if node != self.node() => {
                    self.post(node, mail::Kind::Spawn(routed));
                    continue;
                }
                _ => {
                    wanted.extend(holder.map(|_| zone));
                    due_ms = now_ms + RETRY_MS;
                }
            }
            self.spawns.0.push_back((routed, due_ms));
        }
        wanted
    }
}
