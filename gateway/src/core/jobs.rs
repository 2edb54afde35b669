//! Sends persistence jobs, and takes each outcome to the step that waits for it.

use std::mem;

use tessera_proto::{
    client::{DisconnectReason, server_message::Body as Message},
    cluster::{Job, job, outcome::Kind as Outcome},
};

use super::{ConnectionId, GatewayCore, Output, connection::Phase, resume::Grant};

impl GatewayCore {
    pub(super) fn start_job(&mut self, id: ConnectionId, kind: job::Kind) {
        let mut job = Job::from(kind);
        self.trace_job(id, &mut job);
        let number = self.number_job(job);
        self.jobs.insert(number, id);
    }

    /// Sends a job, and gives the number that its outcome will bear.
    pub(super) fn number_job(&mut self, job: impl Into<Job>) -> u64 {
        self.last_job += 1;
        self.unsent_jobs.push((self.last_job, job.into()));
        self.last_job
    }

    pub(super) fn send_jobs(&mut self) {
        self.admit_from_queue();
        if !self.unsent_jobs.is_empty() {
            self.outputs.push_back(Output::Jobs(mem::take(&mut self.unsent_jobs)));
        }
    }

    pub(super) fn finish_job(&mut self, job: u64, outcome: Option<Outcome>) {
        match (self.jobs.remove(&job), outcome) {
            (Some(id), Some(outcome)) => self.continue_with(id, outcome),
            (None, Some(Outcome::ChangeFeedPage(bulletin))) => self.heed_bulletin(bulletin),
            (None, Some(outcome)) if let Some(node) = self.suspects.remove(&job) => {
                if let Some(roster) = self.watch.take_outcome(self.now_ms, node, outcome) {
                    self.adopt_roster(roster);
                }
            }
            _ => {}
        }
    }

    fn continue_with(&mut self, id: ConnectionId, outcome: Outcome) {
        let Some(connection) = self.connections.get(&id) else { return };
        match (&connection.phase, &outcome) {
            (Phase::Asking(_), Outcome::NoRoom(_)) => return self.wait_for_place(id),
            (Phase::Asking(_), _) => self.entries.withdraw(id),
            _ => {}
        }
        let (phase, answer) = match (&connection.phase, outcome) {
            (Phase::LoggingIn(_), Outcome::Password(stored)) => {
                return self.check_password(id, stored);
            }
            (Phase::LoggingIn(_), Outcome::Account(account)) => {
                return self.finish_log_in(id, account);
            }
            (Phase::Asking(account), Outcome::Whereabouts(found)) => {
                let (account_created_ms, log_in) = (found.account_created_ms, found.session);
                let grant = Grant { account: account.id, account_created_ms, log_in };
                return self.start_playing(id, grant, &found);
            }
            (&Phase::Resuming(grant), Outcome::Whereabouts(found)) => {
                return self.start_playing(id, grant, &found);
            }
            (Phase::Playing(_), Outcome::Whereabouts(found)) => return self.located(id, &found),
            (Phase::LoggingIn(_) | Phase::Resuming(_), Outcome::Refused(refused)) => {
                (Phase::Anonymous, Message::Refused(refused))
            }
            (Phase::Asking(account), Outcome::Refused(refused)) => {
                (Phase::LoggedIn(account.clone()), Message::Refused(refused))
            }
            (Phase::Asking(account), Outcome::Characters(list)) => {
                (Phase::LoggedIn(account.clone()), Message::CharacterList(list))
            }
            _ => {
                let detail = "the character can no longer be found";
                return self.end(id, DisconnectReason::Unspecified, detail);
            }
        };
        self.set_phase(id, phase);
        self.send(id, answer);
    }
}
