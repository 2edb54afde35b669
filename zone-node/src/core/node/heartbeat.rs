//! The node's own job. It shows that the game thread lives, reports the node's load, and reads what
//! others have changed in the rows that this node shows.

use std::mem;

use tessera_proto::{
    cluster::{Beat, Cursor, Heartbeat, PeerStatus, job},
    stored::NodeReport,
};
use tessera_runtime::death_watch::{HEARTBEAT_MS, SIGN_OF_LIFE_MS};

use super::ZoneCore;
use crate::core::{placement::Planner, store::Asker};

/// One change of the roster tends to bring another, so for this long after it every tick beats.
const HURRY_MS: u64 = 500;

#[derive(Default)]
pub struct Heartbeats {
    is_in_flight: bool,
    /// The heartbeat in flight has respawn times to store.
    is_saving: bool,
    sequence: u64,
    /// How far the change feed has been read. `None` until the first heartbeat is answered.
    cursor: Option<Cursor>,
    last_beat_ms: u64,
    last_sign_ms: u64,
    hurry_until_ms: u64,
}

impl Heartbeats {
    pub fn is_in_flight(&self) -> bool {
        self.is_in_flight
    }

    pub fn is_saving(&self) -> bool {
        self.is_saving
    }

    pub fn cursor(&self) -> Option<&Cursor> {
        self.cursor.as_ref()
    }

    pub fn hurry(&mut self, now_ms: u64) {
        self.hurry_until_ms = now_ms + HURRY_MS;
    }
}

impl ZoneCore {
    /// Sends whatever is due of the heartbeat, the signs of life on each link, and the death watch.
    pub(super) fn show_life(&mut self) {
        let now_ms = self.cx.now_ms();
        let is_due = |last_ms: u64, interval_ms: u64| last_ms / interval_ms != now_ms / interval_ms;
        if is_due(self.heartbeats.last_beat_ms, HEARTBEAT_MS)
            || now_ms < self.heartbeats.hurry_until_ms
        {
            self.beat();
        }
        let cx = &mut self.cx;
        self.ground.expire_if_due(cx);
        let is_sign_due = is_due(self.heartbeats.last_sign_ms, SIGN_OF_LIFE_MS);
        if is_sign_due {
            self.heartbeats.last_sign_ms = now_ms;
            cx.gateways.send_sign_of_life();
        }
        let gateways = cx.gateways.linked().iter().copied().collect();
        cx.peers.tell_status(
            PeerStatus { roster_version: cx.membership.version(), gateways },
            is_sign_due,
        );
        for suspect in self.death_watch.questions(now_ms) {
            cx.jobs.ask(Asker::DeathWatch(suspect.node), job::Kind::Suspect(suspect));
        }
    }

    /// Does nothing while a heartbeat is in flight.
    pub(super) fn beat(&mut self) {
        let Self { cx, heartbeats, .. } = self;
        if mem::replace(&mut heartbeats.is_in_flight, true) {
            return;
        }
        (heartbeats.sequence, heartbeats.last_beat_ms) = (heartbeats.sequence + 1, cx.now_ms());
        let (followed_zones, new_zones) = self.ground.zones_to_follow(cx);
        let (players, monsters) =
            (self.players.zones(&cx.simulation), cx.simulation.awake_monsters());
        let report = NodeReport {
            is_ready: self.lifecycle.is_ready(),
            gateways: cx.gateways.linked().len() as u32,
            loads: Planner::measure_loads(&cx.membership, players, monsters),
            empty_since_ms: self.empty_instances.known(cx.now_ms()),
        };
        let heartbeat = Heartbeat {
            node: cx.node(),
            sequence: heartbeats.sequence,
            known_roster: cx.membership.version(),
            cursor: heartbeats.cursor.clone(),
            followed_zones,
            new_zones,
            wants_doors: !cx.doors.are_known(),
            // An idle node must cost the database the same however many others there are.
            wants_reports: cx.membership.is_oldest() || self.lifecycle.is_unsure_of_links(cx),
            report: Some(report),
            respawns: self.spawn_groups.take_unsaved_respawns(cx),
            wants_calls: self.world_hooks.wants_calls(cx),
        };
        heartbeats.is_saving = !heartbeat.respawns.is_empty();
        cx.jobs.ask(Asker::Heartbeat, job::Kind::Heartbeat(heartbeat));
    }

    pub(super) fn finish_beat(&mut self, beat: Beat) {
        let Beat { roster, reports, spawn_groups, cursor, wholes, changes, calls } = beat;
        (self.heartbeats.is_in_flight, self.heartbeats.is_saving) = (false, false);
        roster.into_iter().for_each(|roster| self.adopt_roster(roster));
        let cursor = cursor.unwrap_or_default();
        self.apply_feed(&cursor, wholes.unwrap_or_default(), changes);
        self.heartbeats.cursor = Some(cursor);
        self.spawn_groups.expect_stored(&mut self.cx, &spawn_groups);
        self.world_hooks.take_calls(&mut self.cx, calls);
        // If reports were wanted, this node's own is among them.
        if !reports.is_empty() {
            self.compare_links(&reports);
            self.plan_placement(&reports);
        }
    }
}
