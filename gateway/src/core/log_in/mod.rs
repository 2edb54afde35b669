//! Takes a client from its first request to an open session. The client logs in to an account and
//! enters the world with a character, or it resumes with a token.

mod accounts;
mod allowances;
mod anonymous;
mod characters;
mod entries;
mod queue;

use std::net::IpAddr;

use rustc_hash::FxHashMap;
use tessera_proto::{
    client::{
        Disconnect, DisconnectReason, Refusal, Refused, client_envelope::Body as Request,
        server_message::Body as Message,
    },
    cluster::{
        Name, ResumeSession, TraceContext, Whereabouts, job::Kind as Job,
        manage_characters::Change, outcome::Kind as Outcome,
    },
};
use tessera_runtime::metrics::QueueStats;
use tessera_world::World;

use self::{
    accounts::Attempt,
    allowances::Allowances,
    anonymous::{AnonymousClients, LogInClock},
    entries::Entries,
    queue::LogInQueue,
};
use crate::core::{
    config::Config,
    context::Context,
    io::ConnectionId,
    nodes::AdmissionQueue,
    sessions::Grant,
    writing::{Handled, disconnect},
};

/// Log-ins wait while this many jobs and checks are in flight, so a rush cannot crowd out saves.
const IN_FLIGHT_MAX: usize = 256;
/// For the log-in queue, the entries that wait for a vacancy and the admission queue together. Past
/// it, a client is refused as busy.
const QUEUED_MAX: usize = 20_000;
/// How often clients are told their places in those queues.
const PLACES_INTERVAL_MS: u64 = 1000;

pub struct LogIns {
    /// The connections that are not in the world yet.
    clients: FxHashMap<ConnectionId, Client>,
    anonymous: AnonymousClients,
    queue: LogInQueue,
    entries: Entries,
    allowances: Allowances,
    checks_in_flight: usize,
    places_told_ms: u64,
    refused_as_busy: u64,
    /// For the nonces that make jobs safe to repeat.
    rng: fastrand::Rng,
}

struct Client {
    phase: Phase,
    address: IpAddr,
    clock: LogInClock,
}

enum Phase {
    /// It has not asked to log in yet, or it was refused.
    Anonymous,
    /// It waits in the log-in queue, or for a job or a check.
    LoggingIn(Attempt),
    /// It waits in the log-in queue, or for its session to be opened.
    Resuming(Grant),
    LoggedIn(Account),
    /// The database has yet to answer its request about characters, or to enter the world.
    Asking(Account),
}

#[derive(Clone)]
struct Account {
    id: u64,
    /// The name for its first character.
    name: Option<Name>,
    /// The trace of its log-in, which goes on as it enters the world.
    trace: Option<TraceContext>,
}

/// Why a request is refused, and the detail for the client.
type Denial = (Refusal, &'static str);

/// A session that the database has opened. [`LogIns`] has forgotten its client.
pub struct Opened {
    pub grant: Grant,
    pub found: Whereabouts,
}

/// The last message of a client whose job had an outcome that it cannot go on from.
pub fn character_not_found() -> Disconnect {
    disconnect(DisconnectReason::Unspecified, "the character can no longer be found")
}

pub fn refuse_out_of_turn(id: ConnectionId, cx: &mut Context) -> Handled {
    cx.refuse(id, Refusal::OutOfTurn, "the request does not fit this step of logging in")
}

impl LogIns {
    pub fn new(config: &Config, rng: fastrand::Rng) -> Self {
        Self {
            clients: FxHashMap::default(),
            anonymous: AnonymousClients::default(),
            queue: LogInQueue::default(),
            entries: Entries::default(),
            allowances: Allowances::new(config),
            checks_in_flight: 0,
            places_told_ms: 0,
            refused_as_busy: 0,
            rng,
        }
    }

    pub fn add(&mut self, id: ConnectionId, address: IpAddr, now_ms: u64) {
        let mut clock = LogInClock::default();
        self.anonymous.set(id, &mut clock, true, now_ms);
        self.clients.insert(id, Client { phase: Phase::Anonymous, address, clock });
    }

    /// Returns false if the client is not here.
    pub fn remove(&mut self, id: ConnectionId, now_ms: u64) -> bool {
        let Some(mut client) = self.clients.remove(&id) else { return false };
        match client.phase {
            Phase::Anonymous => self.anonymous.set(id, &mut client.clock, false, now_ms),
            Phase::LoggingIn(_) | Phase::Resuming(_) => self.queue.withdraw(id),
            Phase::Asking(_) => self.entries.withdraw(id),
            Phase::LoggedIn(_) => {}
        }
        true
    }

    pub fn is_logging_in(&self, id: ConnectionId) -> bool {
        matches!(self.phase(id), Some(Phase::LoggingIn(_)))
    }

    pub fn is_logged_in(&self, id: ConnectionId) -> bool {
        matches!(self.phase(id), Some(Phase::LoggedIn(_) | Phase::Asking(_)))
    }

    /// Whether the client waits for an outcome that may open its session.
    pub fn may_be_entering(&self, id: ConnectionId) -> bool {
        matches!(self.phase(id), Some(Phase::Asking(_) | Phase::Resuming(_)))
    }

    /// Takes a request to log in, to resume, about characters, or to enter the world.
    pub fn receive(
        &mut self,
        id: ConnectionId,
        request: Request,
        world: &World,
        admission: &AdmissionQueue,
        cx: &mut Context,
    ) -> Handled {
        match (request, self.phase(id)) {
            (Request::LogIn(log_in), Some(Phase::Anonymous)) => {
                self.log_in(id, log_in, admission, cx)
            }
            (Request::Resume(resume), Some(Phase::Anonymous)) => {
                self.resume(id, &resume.token, admission, cx)
            }
            (Request::ListCharacters(_), Some(Phase::LoggedIn(account))) => {
                self.manage_characters(id, account.clone(), None, cx)
            }
            (Request::CreateCharacter(create), Some(Phase::LoggedIn(account))) => {
                self.create_character(id, account.clone(), create, world, cx)
            }
            (Request::DeleteCharacter(delete), Some(Phase::LoggedIn(account))) => self
                .manage_characters(id, account.clone(), Some(Change::Delete(delete.character)), cx),
            (Request::EnterWorld(enter), Some(Phase::LoggedIn(account))) => {
                self.enter_world(id, account.clone(), enter.character, world, cx)
            }
            _ => refuse_out_of_turn(id, cx),
        }
    }

    /// Takes the outcome of a client's job. Returns the session, if the job opened one.
    pub fn take_outcome(
        &mut self,
        id: ConnectionId,
        outcome: Outcome,
        admission: &AdmissionQueue,
        cx: &mut Context,
    ) -> Result<Option<Opened>, Disconnect> {
        let Some(Client { phase, .. }) = self.clients.get(&id) else { return Ok(None) };
        if matches!(phase, Phase::Asking(_)) && !matches!(outcome, Outcome::NoRoom(_)) {
            self.entries.withdraw(id);
        }
        match (phase, outcome) {
            (Phase::LoggingIn(_), Outcome::Password(stored)) => self.check_password(id, stored, cx),
            (Phase::LoggingIn(_), Outcome::Account(account)) => {
                self.finish_log_in(id, account, cx)?
            }
            (Phase::LoggingIn(_) | Phase::Resuming(_), Outcome::Refused(refused)) => {
                self.set_phase(id, Phase::Anonymous, cx);
                send_refusal(id, refused, cx)?;
            }
            (&Phase::Resuming(grant), Outcome::Whereabouts(found)) => {
                self.clients.remove(&id);
                return Ok(Some(Opened { grant, found }));
            }
            (Phase::Asking(account), Outcome::Whereabouts(found)) => {
                let (account_created_ms, log_in) = (found.account_created_ms, found.session);
                let grant = Grant { account: account.id, account_created_ms, log_in };
                self.clients.remove(&id);
                return Ok(Some(Opened { grant, found }));
            }
            (Phase::Asking(account), Outcome::NoRoom(_)) => {
                self.wait_for_vacancy(id, account.clone(), admission, cx)?;
            }
            (Phase::Asking(account), Outcome::Characters(list)) => {
                self.set_phase(id, Phase::LoggedIn(account.clone()), cx);
                cx.writer.send(id, Message::CharacterList(list))?;
            }
            (Phase::Asking(account), Outcome::Refused(refused)) => {
                self.set_phase(id, Phase::LoggedIn(account.clone()), cx);
                send_refusal(id, refused, cx)?;
            }
            _ => return Err(character_not_found()),
        }
        Ok(None)
    }

    fn resume(
        &mut self,
        id: ConnectionId,
        token: &[u8],
        admission: &AdmissionQueue,
        cx: &mut Context,
    ) -> Handled {
        let Some(grant) = cx.sessions.verify_token(token, cx.now_ms()) else {
            return refuse(id, (Refusal::BadCredential, "the token is expired or not genuine"), cx);
        };
        if !self.allowances.take_entry(grant.account, cx.now_ms()) {
            return refuse_for_rate(id, "the account has entered too often", cx);
        }
        let parent = cx.traces.sample_entry();
        cx.traces.begin_entry(id, "resume", parent);
        self.queue_up(id, Phase::Resuming(grant), admission, cx)
    }

    /// `phase` is `LoggingIn` or `Resuming`.
    fn queue_up(
        &mut self,
        id: ConnectionId,
        phase: Phase,
        admission: &AdmissionQueue,
        cx: &mut Context,
    ) -> Handled {
        if self.queued(admission) >= QUEUED_MAX {
            self.refused_as_busy += 1;
            return refuse(id, (Refusal::Busy, "too many are waiting to log in"), cx);
        }
        match phase {
            Phase::Resuming(_) => self.queue.push_resume(id),
            _ => self.queue.push_log_in(id),
        }
        self.set_phase(id, phase, cx);
        Ok(())
    }

    /// Takes the next client from the log-in queue, if there is room. Pass it to [`Self::start`].
    pub fn next_in_queue(&mut self, cx: &Context) -> Option<ConnectionId> {
        let has_room = cx.jobs.awaited_by_clients() + self.checks_in_flight < IN_FLIGHT_MAX;
        has_room.then(|| self.queue.pop()).flatten()
    }

    /// Starts the first job or check of a log-in or a resume.
    pub fn start(&mut self, id: ConnectionId, cx: &mut Context) -> Handled {
        match self.phase(id) {
            Some(Phase::LoggingIn(_)) => self.start_log_in(id, cx),
            Some(&Phase::Resuming(Grant { account, account_created_ms, log_in })) => {
                let (nonce, asked_ms) = (self.rng.u64(..), cx.now_ms());
                let resume = ResumeSession { account, account_created_ms, log_in, nonce, asked_ms };
                cx.start_job(id, Job::ResumeSession(resume));
                Ok(())
            }
            _ => unreachable!("a client that leaves is withdrawn from the log-in queue"),
        }
    }

    /// Returns a client that is to be dropped because it has not logged in.
    pub fn next_to_drop(&self, cx: &mut Context) -> Option<(ConnectionId, Disconnect)> {
        self.anonymous.next_to_drop(cx)
    }

    /// Returns each waiting client with its place in its queue, if they are due to be told.
    pub fn take_due_places(
        &mut self,
        admission: &AdmissionQueue,
        now_ms: u64,
    ) -> Vec<(ConnectionId, u32)> {
        if self.queued(admission) == 0 || now_ms < self.places_told_ms + PLACES_INTERVAL_MS {
            return Vec::new();
        }
        self.places_told_ms = now_ms;
        self.queue.places().chain(self.entries.places()).chain(admission.places()).collect()
    }

    pub fn queue_stats(&self, admission: &AdmissionQueue) -> QueueStats {
        QueueStats::fullest("log_ins", [self.queued(admission)], QUEUED_MAX, self.refused_as_busy)
    }

    fn queued(&self, admission: &AdmissionQueue) -> usize {
        self.queue.len() + self.entries.waiting() + admission.len()
    }

    fn phase(&self, id: ConnectionId) -> Option<&Phase> {
        self.clients.get(&id).map(|client| &client.phase)
    }

    fn set_phase(&mut self, id: ConnectionId, phase: Phase, cx: &Context) {
        let client = self.clients.get_mut(&id).expect("the caller has seen its former phase");
        self.anonymous.set(id, &mut client.clock, matches!(phase, Phase::Anonymous), cx.now_ms());
        client.phase = phase;
    }
}

fn refuse(id: ConnectionId, (reason, detail): Denial, cx: &mut Context) -> Handled {
    send_refusal(id, Refused { reason: reason.into(), detail: detail.into() }, cx)
}

fn refuse_for_rate(id: ConnectionId, detail: &'static str, cx: &mut Context) -> Handled {
    cx.refusals.commands += 1;
    refuse(id, (Refusal::TooManyAttempts, detail), cx)
}

fn send_refusal(id: ConnectionId, refused: Refused, cx: &mut Context) -> Handled {
    cx.traces.note_refusal(id, refused.reason());
    cx.writer.send(id, Message::Refused(refused))
}
