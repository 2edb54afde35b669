//! From an anonymous connection to a session, through a bounded queue.

use std::{collections::VecDeque, mem};

use tessera_proto::{
    client::{DisconnectReason, Entered, LogIn, Queued, Refusal, server_message::Body as Message},
    cluster::{self, FindAccount, OpenSession, Whereabouts, job, outcome::Kind as Outcome},
};

use super::{
    ConnectionId, GatewayCore,
    connection::{Account, Phase},
    names,
    session::{Session, SessionKey},
};

const GUEST: &str = "guest";
/// Log-ins wait while this many jobs are in flight, so that a rush cannot crowd out saves.
const JOBS_IN_FLIGHT_MAX: usize = 256;
/// Past this, a log-in is refused as busy.
const QUEUED_MAX: usize = 20_000;
const PLACES_INTERVAL_MS: u64 = 1000;

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<ConnectionId>,
    places_told_ms: u64,
}

impl Queue {
    pub fn withdraw(&mut self, id: ConnectionId) {
        self.waiting.retain(|&waiting| waiting != id);
    }
}

impl GatewayCore {
    pub(super) fn log_in(&mut self, id: ConnectionId, log_in: &LogIn) {
        if log_in.method != GUEST || !self.config.guests {
            return self.refuse(
                id,
                Refusal::MethodNotOffered,
                "this server does not offer that way to log in",
            );
        }
        if self.log_ins.waiting.len() >= QUEUED_MAX {
            return self.refuse(id, Refusal::Busy, "too many are waiting to log in");
        }
        match names::parse(&log_in.credential) {
            Ok(name) => {
                self.set_phase(id, Phase::LoggingIn { name });
                self.log_ins.waiting.push_back(id);
            }
            Err(rule) => self.refuse(id, Refusal::BadName, rule),
        }
    }

    pub(super) fn admit_log_ins(&mut self) {
        while self.jobs.len() < JOBS_IN_FLIGHT_MAX
            && let Some(id) = self.log_ins.waiting.pop_front()
        {
            if let Some(Phase::LoggingIn { name }) =
                self.connections.get(&id).map(|connection| &connection.phase)
            {
                let find = FindAccount { method: GUEST.into(), subject: name.folded.clone() };
                self.start_job(id, job::Kind::FindAccount(find));
            }
        }
    }

    pub(super) fn tell_places(&mut self) {
        if !self.log_ins.waiting.is_empty()
            && self.log_ins.places_told_ms + PLACES_INTERVAL_MS <= self.now_ms
        {
            self.log_ins.places_told_ms = self.now_ms;
            for (id, place) in self.log_ins.waiting.clone().into_iter().zip(1..) {
                self.send(id, Message::Queued(Queued { place }));
            }
        }
    }

    pub(super) fn enter_world(&mut self, id: ConnectionId, account: Account, character: u64) {
        let open = OpenSession {
            account: account.id,
            character,
            default_name: Some(account.name.clone()),
            nonce: self.rng.u64(..),
        };
        self.start_job(id, job::Kind::OpenSession(open));
        self.set_phase(id, Phase::Entering(account));
    }

    pub(super) fn finish_job(&mut self, job: u64, outcome: cluster::Outcome) {
        let (Some(id), Some(outcome)) = (self.jobs.remove(&job), outcome.kind) else { return };
        let Some(connection) = self.connections.get(&id) else { return };
        match (&connection.phase, outcome) {
            (Phase::LoggingIn { name }, Outcome::Account(logged_in)) => {
                self.set_phase(
                    id,
                    Phase::LoggedIn(Account { id: logged_in.account, name: name.clone() }),
                );
                self.send(id, Message::LoggedIn(logged_in));
            }
            (Phase::Entering(_), Outcome::Whereabouts(whereabouts)) => {
                self.open_session(id, whereabouts)
            }
            (Phase::Entering(account), Outcome::Refused(refused)) => {
                self.set_phase(id, Phase::LoggedIn(account.clone()));
                self.send(id, Message::Refused(refused));
            }
            (Phase::Playing(_), Outcome::Whereabouts(whereabouts)) => {
                self.located(id, &whereabouts)
            }
            _ => {
                self.end(id, DisconnectReason::Unspecified, "the character can no longer be found")
            }
        }
    }

    fn open_session(&mut self, id: ConnectionId, mut whereabouts: Whereabouts) {
        let character = mem::take(&mut whereabouts.character).unwrap_or_default();
        let key = SessionKey { character: character.id, session: whereabouts.session };
        self.sessions.insert(key, id);
        self.set_phase(id, Phase::Playing(Session::new(key)));
        self.send(id, Message::Entered(Entered { character: Some(character), resume: None }));
        self.located(id, &whereabouts);
    }

    fn set_phase(&mut self, id: ConnectionId, phase: Phase) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.phase = phase;
        }
    }
}
