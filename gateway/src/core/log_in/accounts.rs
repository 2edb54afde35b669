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
    client::{Disconnect, LogIn, LoggedIn, Refusal, server_message::Body as Message},
    cluster::{FindAccount, FindPassword, Name, Register, StoredPassword, job::Kind as Job},
};
use tessera_runtime::Secret;

use super::{Account, Denial, LogIns, Phase, refuse, refuse_for_rate};
use crate::{
    core::{
        config::Config,
        context::Context,
        io::{ConnectionId, Output},
        names,
        nodes::AdmissionQueue,
        traces::Work,
        writing::{Handled, Stage},
    },
    credentials::{Check, CheckResult},
};

const GUEST: &str = "guest";
const JWT: &str = "jwt";
const PASSWORD: &str = "password";
const PASSWORD_CHARS: RangeInclusive<usize> = 8..=128;

pub struct Attempt {
    method: Method,
    /// With a JWT, the name comes from checking the token, and the token may have none.
    name: Option<Name>,
    /// The password or token. It is empty once the check has started.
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
    fn read(
        LogIn { method, credential, name, register }: LogIn,
        config: &Config,
    ) -> Result<Self, Denial> {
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
        Ok(Self { method, name, secret: credential.into() })
    }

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

    /// The name of the account whose password this attempt may be guessing.
    fn target(&self) -> Option<String> {
        (self.method == Method::Password).then(|| self.subject())
    }
}

impl LogIns {
    pub(super) fn log_in(
        &mut self,
        id: ConnectionId,
        log_in: LogIn,
        admission: &AdmissionQueue,
        cx: &mut Context,
    ) -> Handled {
        let attempt = match Attempt::read(log_in, cx.config()) {
            Ok(attempt) => attempt,
            Err(denial) => return refuse(id, denial, cx),
        };
        let address = self.clients[&id].address;
        if attempt.method != Method::Guest
            && !self.allowances.take_attempt(address, attempt.target().as_ref(), cx.now_ms())
        {
            let detail = "too many attempts: try again in a minute";
            return refuse(id, (Refusal::TooManyAttempts, detail), cx);
        }
        cx.traces.begin_log_in(id, attempt.method.name());
        self.queue_up(id, Phase::LoggingIn(attempt), admission, cx)
    }

    pub(super) fn start_log_in(&mut self, id: ConnectionId, cx: &mut Context) -> Handled {
        let Some(attempt) = self.attempt(id) else { return Ok(()) };
        match attempt.method {
            Method::Guest => {
                let job = attempt.find_account(GUEST);
                self.find_account(id, job, cx)?;
            }
            Method::Password => {
                cx.start_job(id, Job::FindPassword(FindPassword { subject: attempt.subject() }));
            }
            Method::Jwt => {
                let token = mem::take(&mut attempt.secret);
                self.start_check(id, Check::Jwt(token), cx);
            }
            Method::Registration => {
                let password = mem::take(&mut attempt.secret);
                self.start_check(id, Check::NewPassword(password), cx);
            }
        }
        Ok(())
    }

    pub(super) fn check_password(
        &mut self,
        id: ConnectionId,
        stored: StoredPassword,
        cx: &mut Context,
    ) {
        let Some(attempt) = self.attempt(id) else { return };
        let password = mem::take(&mut attempt.secret);
        self.start_check(id, Check::Password { password, hash: stored.hash.into() }, cx);
    }

    fn start_check(&mut self, id: ConnectionId, check: Check, cx: &mut Context) {
        self.checks_in_flight += 1;
        cx.traces.begin_check(id);
        cx.output(Output::Check(id, check));
    }

    pub fn finish_check(
        &mut self,
        id: ConnectionId,
        result: CheckResult,
        cx: &mut Context,
    ) -> Handled {
        assert!(self.checks_in_flight > 0, "the driver answers each check once");
        self.checks_in_flight -= 1;
        cx.traces.end(Work::Check(id));
        let Some(attempt) = self.attempt(id) else { return Ok(()) };
        let target = attempt.target();
        let job = match result {
            CheckResult::Refused(detail) => {
                self.set_phase(id, Phase::Anonymous, cx);
                return refuse(id, (Refusal::BadCredential, detail), cx);
            }
            // A registration's attempt is not given back, since each registration adds a row.
            CheckResult::Hashed(hash) => {
                let (subject, name) = (attempt.subject(), attempt.shown_name());
                let register = Register { subject, hash: hash.reveal().into(), name };
                cx.start_job(id, Job::Register(register));
                return Ok(());
            }
            CheckResult::Genuine => attempt.find_account(PASSWORD),
            CheckResult::Identity { issuer, subject, name } => {
                attempt.name = name.and_then(|name| names::parse(&name).ok());
                FindAccount { method: JWT.into(), subject, issuer, name: String::new() }
            }
        };
        // If the account has logged in too often, the attempt counts as a failure. So further
        // attempts are soon refused before they cost a check.
        if self.find_account(id, job, cx)? {
            self.allowances.give_back_attempt(
                self.clients[&id].address,
                target.as_ref(),
                cx.now_ms(),
            );
        }
        Ok(())
    }

    /// Starts the job. If the account has logged in too often, refuses instead, and returns false.
    fn find_account(
        &mut self,
        id: ConnectionId,
        job: FindAccount,
        cx: &mut Context,
    ) -> Result<bool, Disconnect> {
        let may = self.allowances.take_log_in(&job, cx.now_ms());
        if may {
            cx.start_job(id, Job::FindAccount(job));
        } else {
            self.set_phase(id, Phase::Anonymous, cx);
            refuse_for_rate(id, "the account has logged in too often", cx)?;
        }
        Ok(may)
    }

    pub(super) fn finish_log_in(
        &mut self,
        id: ConnectionId,
        logged_in: LoggedIn,
        cx: &mut Context,
    ) -> Handled {
        let name = self.attempt(id).and_then(|attempt| attempt.name.take());
        let trace = cx.traces.note_account(id, logged_in.account);
        self.set_phase(id, Phase::LoggedIn(Account { id: logged_in.account, name, trace }), cx);
        cx.writer.advance(id, Stage::LoggedIn);
        cx.writer.send(id, Message::LoggedIn(logged_in))
    }

    fn attempt(&mut self, id: ConnectionId) -> Option<&mut Attempt> {
        match &mut self.clients.get_mut(&id)?.phase {
            Phase::LoggingIn(attempt) => Some(attempt),
            _ => None,
        }
    }
}
