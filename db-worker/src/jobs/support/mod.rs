//! What operators do to players and ask about them.

mod acts;
pub mod calls;
mod dossier;
mod edits;
mod history;
mod players;
mod reads;

pub use acts::act;
use tessera_proto::cluster::{Findings, LookUp, findings::Fault, look_up::Kind};

use super::{Outcome, access, required};
use crate::{
    batch::{Attempt, Halt, Rows},
    error::Error,
};

const DISK_FULL: &str = "the database's disk is full";

/// Why a request is not met.
enum Stop {
    Fault(Fault),
    Halted(Halt),
}

type Answer<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Halted(error.into())
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

fn unknown<T>(what: &str) -> Answer<T> {
    Err(Stop::Fault(Fault::Unknown(what.into())))
}

fn conflict<T>(why: &str) -> Answer<T> {
    Err(Stop::Fault(Fault::Conflict(why.into())))
}

fn outcome(answer: Answer<Findings>) -> Attempt<Outcome> {
    Ok(Outcome::Findings(match answer {
        Ok(findings) => findings,
        Err(Stop::Fault(fault)) => Findings { fault: Some(fault), ..Findings::default() },
        Err(Stop::Halted(halt)) => return Err(halt),
    }))
}

pub fn look_up(rows: &mut Rows, job: &LookUp) -> Attempt<Outcome> {
    outcome(find(rows, required(&job.kind, "kind of look-up")?, job.before))
}

fn find(rows: &mut Rows, kind: &Kind, before: u64) -> Answer<Findings> {
    Ok(match kind {
        Kind::Search(search) => players::search(rows, search)?,
        Kind::Dossier(key) => {
            let account = players::resolve(rows, key)?.account;
            Findings { dossier: Some(dossier::of(rows, account, false)?), ..Findings::default() }
        }
        Kind::LedgerOfCharacter(key) => {
            let character = players::resolve(rows, key)?.character()?;
            history::of_character(rows, character, before)?
        }
        &Kind::LedgerOfStack(stack) => match history::of_stack(rows, stack, before)? {
            none if none.entries.is_empty() && before == 0 => {
                unknown("the ledger has no such stack")?
            }
            history => history,
        },
        Kind::LedgerOfContainer(name) => match history::of_container(rows, name, before)? {
            none if none.entries.is_empty() && before == 0 => {
                reads::container(rows, name).map(|_| none)?
            }
            history => history,
        },
        Kind::Actions(key) if key.kind.is_none() => history::actions(rows, None, before)?,
        Kind::Actions(key) => {
            let account = players::resolve(rows, key)?.account;
            history::actions(rows, Some(account), before)?
        }
        &Kind::Action(id) => match rows.get(id)? {
            Some(action) => {
                Findings { actions: vec![history::record(action)?], ..Findings::default() }
            }
            None => unknown("no action has that id")?,
        },
        Kind::Access(_) => Findings { access: Some(access::current(rows)?), ..Findings::default() },
    })
}
