//! Ends a connection whose account has entered with another character. The zone nodes cannot, as
//! none need see both, and a broadcast may be lost. So the database is asked.

use tessera_proto::cluster::{ListSwitches, Switches, job::Kind as Job};

use super::GatewayCore;

/// For up to this long, and a round trip, an account may play two characters.
const INTERVAL_MS: u64 = 500;

#[derive(Default)]
pub struct Watch {
    /// Where the next listing starts.
    after: Option<u64>,
    is_listing: bool,
    due_ms: u64,
}

impl Watch {
    /// A session's opening may be heard of after the switch that replaces it, so this can go back.
    pub fn watch_after(&mut self, switch: u64) {
        self.after = Some(self.after.map_or(switch, |after| after.min(switch)));
    }
}

impl GatewayCore {
    pub(super) fn watch_switches(&mut self) {
        if !self.switches.is_listing
            && self.switches.due_ms <= self.now_ms
            && let Some(after) = self.switches.after.take()
            && !self.sessions.is_empty()
        {
            self.number_job(Job::ListSwitches(ListSwitches { after }));
            self.switches.is_listing = true;
            self.switches.due_ms = self.now_ms + INTERVAL_MS;
        }
    }

    pub(super) fn end_switched(&mut self, Switches { sessions, last }: Switches) {
        self.switches.is_listing = false;
        self.switches.watch_after(last);
        if sessions.is_empty() {
            return;
        }
        for id in self.players() {
            if let Some(session) = self.session(id)
                && sessions.get(&session.grant.account).is_some_and(|&it| it > session.key.session)
            {
                self.end_replaced(id);
            }
        }
    }
}
