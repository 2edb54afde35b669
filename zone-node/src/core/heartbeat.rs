//! The node's own job. It shows that the game thread lives, reports its load, and finds what
//! others have changed in the rows that this node shows.

use std::mem;

use tessera_proto::{
    cluster::{Beat, Heartbeat, job, outcome::Kind as Outcome},
    stored::NodeReport,
};
use tessera_runtime::death_watch::{HEARTBEAT_MS, SIGN_OF_LIFE_MS};

use super::{Asker, ZoneCore};

/// One change of the roster tends to bring another, so for this long after it each tick beats.
const HURRY_MS: u64 = 500;

#[derive(Default)]
pub struct Pulse {
    pub is_in_flight: bool,
    /// Whether the heartbeat in flight has respawn times to store.
    pub is_saving: bool,
    sequence: u64,
    beat_ms: u64,
    sign_ms: u64,
    hurry_until_ms: u64,
}

impl ZoneCore {
    pub(super) fn show_life(&mut self) {
        let is_due =
            |last_ms: u64, interval_ms: u64| last_ms / interval_ms != self.now_ms / interval_ms;
        let is_sign_due = is_due(self.pulse.sign_ms, SIGN_OF_LIFE_MS);
        if is_due(self.pulse.beat_ms, HEARTBEAT_MS) || self.now_ms < self.pulse.hurry_until_ms {
            self.beat();
        }
        self.expire_ground_if_due();
        if is_sign_due {
            self.pulse.sign_ms = self.now_ms;
            self.gateways.iter().for_each(|&gateway| self.outbox.sign_of_life(gateway));
        }
        self.tell_status(is_sign_due);
        for suspect in self.watch.questions(self.now_ms) {
            self.ask(Asker::Watch(suspect.node), job::Kind::Suspect(suspect));
        }
    }

    pub(super) fn hurry_beats(&mut self) {
        self.pulse.hurry_until_ms = self.now_ms + HURRY_MS;
    }

    pub(super) fn beat(&mut self) {
        if mem::replace(&mut self.pulse.is_in_flight, true) {
            return;
        }
        (self.pulse.sequence, self.pulse.beat_ms) = (self.pulse.sequence + 1, self.now_ms);
        let (followed_zones, new_zones) = self.zones_to_follow();
        let heartbeat = Heartbeat {
            node: self.node,
            sequence: self.pulse.sequence,
            known_roster: self.placement.version(),
            cursor: self.feed.cursor.clone(),
            followed_zones,
            new_zones,
            wants_doors: !self.doors.are_known,
            // An idle node must cost the database the same however many others there are.
            wants_reports: self.is_oldest() || self.is_unsure_of_links(),
            report: Some(NodeReport {
                is_ready: self.life.is_ready,
                gateways: self.gateways.len() as u32,
                loads: self.measure_loads(),
                empty_since_ms: self.instances.known_to_be_empty(self.now_ms),
            }),
            respawns: self.take_unsaved_respawns(),
        };
        self.pulse.is_saving = !heartbeat.respawns.is_empty();
        self.ask(Asker::Heartbeat, job::Kind::Heartbeat(heartbeat));
    }

    pub(super) fn finish_beat(&mut self, outcome: Outcome) {
        (self.pulse.is_in_flight, self.pulse.is_saving) = (false, false);
        let Outcome::Beat(Beat { roster, reports, spawn_groups: herds, cursor, wholes, changes }) =
            outcome
        else {
            return self.die();
        };
        if let Some(roster) = roster {
            self.adopt_roster(roster);
        }
        self.doors.are_known = true;
        self.catch_up(cursor.unwrap_or_default(), wholes.unwrap_or_default(), changes);
        self.expect_herds(&herds);
        // If they were wanted, this node's own is among them.
        if !reports.is_empty() {
            self.compare_links(&reports);
            self.plan_placement(&reports);
        }
    }
}
