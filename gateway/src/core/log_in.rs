//! From an anonymous connection to an account.
//!
//! | Method | Steps |
//! |---|---|
//! | guest | find the account |
//! | jwt | check the token, find the account |
//! | password | find the hash, check the password, find the account |
//! | password, to register | hash the password, make the account |

use std::{mem, ops::RangeInclusive};

use tessera_proto::{
    client::{LogIn, LoggedIn, Refusal, server_message::Body as Message},
    cluster::{FindAccount, FindPassword, Name, Register, StoredPassword, job::Kind as Job},
};
use tessera_runtime::Secret;

use super::{
    ConnectionId, GatewayCore, Output,
    connection::{Account, Phase},
    names,
    requests::Denial,
    traces::Work,
};
use crate::credentials::{Check, Verdict};

const GUEST: &str = "guest";
const JWT: &str = "jwt";
const PASSWORD: &str = "password";
const PASSWORD_CHARS: RangeInclusive<usize> = 8..=128;

pub struct Attempt {
    method: Method,
    /// With a token, not known until it is checked, if then.
    name: Option<Name>,
    /// Until its check takes it.
    secret: Secret,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Guest,
    Jwt,
    Password,
    Registration,
}

impl Method {
    fn name(self) -> &'static str {
        match self {
            Self::Guest => GUEST,
            Self::Jwt => JWT,
            Self::Password => PASSWORD,
            Self::Registration => "registration",
        }
    }
}

impl Attempt {
    fn subject(&self) -> String {
        self.name.as_ref().map(|name| name.folded.clone()).unwrap_or_default()
    }

    fn shown_name(&self) -> String {
        self.name.as_ref().map(|name| name.shown.clone()).unwrap_or_default()
    }

    fn find_account(&self, method: &str) -> FindAccount {
        let (subject, name) = (self.subject(), self.shown_name());
        FindAccount { method: method.into(), subject, issuer: String::new(), name }
    }

    /// The account whose password this may be a guess at.
    fn target(&self) -> Option<String> {
        (self.method == Method::Password).then(|| self.subject())
    }
}

impl GatewayCore {
    pub(super) fn log_in(&mut self, id: ConnectionId, log_in: LogIn) {
        match self.read_log_in(log_in).and_then(|attempt| self.count_attempt(id, attempt)) {
            Ok(attempt) => {
                self.trace_log_in(id, attempt.method.name());
                self.queue_up(id, Phase::LoggingIn(attempt));
            }
            Err((reason, detail)) => self.refuse(id, reason, detail),
        }
    }

    fn read_log_in(&self, log_in: LogIn) -> Result<Attempt, Denial> {
        let LogIn { method, credential, name, register } = log_in;
        let config = &self.config;
        let (method, name) = match (method.as_str(), register) {
            (GUEST, false) if config.guests => (Method::Guest, Some(&credential)),
            (JWT, false) if config.jwt => (Method::Jwt, None),
            (PASSWORD, false) if config.passwords => (Method::Password, Some(&name)),
            (PASSWORD, true) if config.registration => (Method::Registration, Some(&name)),
            (_, true) => {
                Err((Refusal::MethodNotOffered, "this server takes no such registration"))?
            }
            _ => Err((Refusal::MethodNotOffered, "this server does not offer that way to log in"))?,
        };
        let name = name.map(|name| names::parse(name)).transpose();
        let name = name.map_err(|rule| (Refusal::BadName, rule))?;
        if method == Method::Registration && !PASSWORD_CHARS.contains(&credential.chars().count()) {
            return Err((Refusal::BadPassword, "a password has 8 to 128 characters"));
        }
        Ok(Attempt { method, name, secret: credential.into() })
    }

    fn count_attempt(&mut self, id: ConnectionId, attempt: Attempt) -> Result<Attempt, Denial> {
        let address = self.connections[&id].address;
        let is_allowed = attempt.method == Method::Guest
            || self.attempts.count(address, attempt.target().as_ref(), self.now_ms);
        is_allowed
            .then_some(attempt)
            .ok_or((Refusal::TooManyAttempts, "too many attempts: try again in a minute"))
    }

    /// Its turn in the queue has come.
    pub(super) fn start_log_in(&mut self, id: ConnectionId) {
        let Some(attempt) = self.attempt(id) else { return };
        let check = match attempt.method {
            Method::Guest => {
                let job = attempt.find_account(GUEST);
                self.look_for_account(id, job);
                return;
            }
            Method::Password => {
                let subject = attempt.subject();
                return self.start_job(id, Job::FindPassword(FindPassword { subject }));
            }
            Method::Jwt => Check::Jwt(mem::take(&mut attempt.secret)),
            Method::Registration => Check::NewPassword(mem::take(&mut attempt.secret)),
        };
        self.start_check(id, check);
    }

    pub(super) fn check_password(&mut self, id: ConnectionId, stored: StoredPassword) {
        let Some(attempt) = self.attempt(id) else { return };
        let password = mem::take(&mut attempt.secret);
        self.start_check(id, Check::Password { password, hash: stored.hash.into() });
    }

    fn start_check(&mut self, id: ConnectionId, check: Check) {
        self.checks_in_flight += 1;
        self.trace_check(id);
        self.outputs.push_back(Output::Check(id, check));
    }

    pub(super) fn finish_check(&mut self, id: ConnectionId, verdict: Verdict) {
        self.checks_in_flight -= 1;
        self.tracer.end(&Work::Check(id));
        let Some(attempt) = self.attempt(id) else { return };
        let target = attempt.target();
        let job = match verdict {
            Verdict::Refused(detail) => {
                self.set_phase(id, Phase::Anonymous);
                return self.refuse(id, Refusal::BadCredential, detail);
            }
            // A registration stays counted, since each one takes a row.
            Verdict::Hashed(hash) => {
                let (subject, name) = (attempt.subject(), attempt.shown_name());
                let register = Register { subject, hash: hash.reveal().into(), name };
                return self.start_job(id, Job::Register(register));
            }
            Verdict::Genuine => attempt.find_account(PASSWORD),
            Verdict::Identity { issuer, subject, name } => {
                attempt.name = name.and_then(|name| names::parse(&name).ok());
                FindAccount { method: JWT.into(), subject, issuer, name: String::new() }
            }
        };
        // One too many stays counted as failed, so that the next are refused before they are checked.
        let address = self.connections[&id].address;
        if self.look_for_account(id, job) {
            self.attempts.forgive(address, target.as_ref(), self.now_ms);
        }
    }

    /// Refuses the log-in, and says so, if that identity has logged in too often.
    fn look_for_account(&mut self, id: ConnectionId, job: FindAccount) -> bool {
        let identity = (job.method.clone(), job.subject.clone());
        let may = self.accounts.log_ins.take(&identity, self.now_ms);
        if may {
            self.start_job(id, Job::FindAccount(job));
        } else {
            self.set_phase(id, Phase::Anonymous);
            self.refuse_for_rate(id, "the account has logged in too often");
        }
        may
    }

    pub(super) fn finish_log_in(&mut self, id: ConnectionId, logged_in: LoggedIn) {
        let name = self.attempt(id).and_then(|attempt| attempt.name.take());
        let trace = self.trace_account(id, logged_in.account);
        self.set_phase(id, Phase::LoggedIn(Account { id: logged_in.account, name, trace }));
        self.send(id, Message::LoggedIn(logged_in));
    }

    fn attempt(&mut self, id: ConnectionId) -> Option<&mut Attempt> {
        match &mut self.connections.get_mut(&id)?.phase {
            Phase::LoggingIn(attempt) => Some(attempt),
            _ => None,
        }
    }
}
