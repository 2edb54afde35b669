//! Follows which zone nodes live and what each holds. The same polls keep the clock true.

use tessera_proto::cluster::{Roster, Survey, job, outcome};
use tokio::sync::watch;

use super::Store;
use crate::placement::update_roster;

impl Store {
    pub async fn roster(&self) -> Roster {
        self.survey(0).await.unwrap_or_default()
    }

    /// The roster as it is now, and as it changes for as long as anyone looks.
    pub async fn watch_roster(&self) -> watch::Receiver<Roster> {
        let (sender, mut roster) = watch::channel(self.roster().await);
        let store = self.clone();
        tokio::spawn(async move {
            let mut pauses = store.discovery.pauses();
            while !sender.is_closed() {
                pauses.next().await;
                let known_version = sender.borrow().version;
                if let Some(newer) = store.survey(known_version).await {
                    sender.send_modify(|roster| update_roster(roster, newer));
                    // A new node is in the roster just before it is in the registry.
                    store.discovery.hurry();
                }
            }
        });
        roster.mark_changed();
        roster
    }

    /// The roster, if it is newer than the known one.
    async fn survey(&self, known_version: u64) -> Option<Roster> {
        let survey = job::Kind::Survey(Survey { known_version });
        match self.decide_timed("read the roster", survey).await {
            outcome::Kind::Roster(roster) if roster.version > known_version => Some(roster),
            _ => None,
        }
    }
}
