//! The persistence jobs. Each is safe to apply twice, or late: `store.proto` says what it gives.

mod access;
mod accounts;
mod change_feed;
mod character_list;
mod characters;
mod doors;
mod encoding;
mod fetch;
mod heartbeat;
mod identities;
mod instances;
mod issuers;
pub(crate) mod messages;
mod names;
pub mod nodes;
mod placement;
pub(crate) mod records;
mod sessions;
mod spawn_groups;
mod support;
mod teleports;
pub(crate) mod valuables;
mod variables;
mod world;

pub use accounts::RESUME_KEY;
use tessera_proto::{
    client::{Refusal, Refused},
    cluster::{Done, Fenced, Job, TargetDead, job::Kind, outcome::Kind as Outcome},
};
pub use valuables::inventory_of;

use crate::{
    batch::{Attempt, Rows},
    error::{Error, Result},
};

const DONE: Outcome = Outcome::Done(Done {});
const FENCED: Outcome = Outcome::Fenced(Fenced {});
const TARGET_DEAD: Outcome = Outcome::TargetDead(TargetDead {});

pub fn decide(rows: &mut Rows, job: &Job) -> Attempt<Outcome> {
    match required(&job.kind, "kind")? {
        Kind::Join(job) => nodes::join(rows, job),
        Kind::Survey(job) => nodes::survey(rows, job),
        Kind::Retire(job) => nodes::end(rows, job.node).map(|()| DONE),
        Kind::Drain(job) => nodes::drain(rows, job.node),
        Kind::Place(job) => nodes::place(rows, job),
        Kind::Heartbeat(job) => heartbeat::beat(rows, job),
        Kind::Suspect(job) => heartbeat::suspect(rows, job),
        Kind::OpenInstance(job) => instances::open(rows, job),
        Kind::CloseInstance(job) => instances::close(rows, job),
        Kind::ClaimSpawnGroup(job) => spawn_groups::claim(rows, job),
        Kind::PassSpawnGroup(job) => spawn_groups::pass(rows, job),
        Kind::FindAccount(job) => accounts::find(rows, job),
        Kind::FindPassword(job) => accounts::find_password(rows, &job.subject),
        Kind::Register(job) => accounts::register(rows, job),
        Kind::AgreeOnKey(job) => accounts::agree_on_key(rows, job),
        Kind::PresentIssuer(job) => issuers::present(rows, job),
        Kind::ManageCharacters(job) => character_list::manage(rows, job),
        Kind::OpenSession(job) => sessions::open(rows, job),
        Kind::ResumeSession(job) => sessions::resume(rows, job),
        Kind::CloseSession(job) => sessions::close(rows, job),
        Kind::Locate(job) => sessions::locate(rows, job.character),
        Kind::ReadChangeFeed(job) => change_feed::read(rows, job),
        Kind::Claim(job) => characters::claim(rows, job),
        Kind::Checkpoint(job) => characters::checkpoint(rows, job),
        Kind::HandOff(job) => characters::hand_off(rows, job),
        Kind::Release(job) => characters::release(rows, job),
        Kind::Transact(job) => valuables::transact(rows, job),
        Kind::DropLoot(job) => valuables::drop_loot(rows, job),
        Kind::Expire(job) => valuables::expire(rows, job),
        Kind::MoveDoor(job) => doors::move_door(rows, job),
        Kind::Fetch(job) => fetch::fetch(rows, job),
        Kind::TransactForWorld(job) => world::transact(rows, job),
        Kind::PrepareWorld(job) => world::prepare(rows, job),
        Kind::Act(job) => support::act(rows, job),
        Kind::LookUp(job) => support::look_up(rows, job),
    }
}

fn required<'a, T>(field: &'a Option<T>, name: &'static str) -> Result<&'a T> {
    field.as_ref().ok_or(Error::Incomplete(name))
}

/// Tries all before it halts for any, so that one look brings what they all lack.
pub fn together<T>(attempts: impl Iterator<Item = Attempt<T>>) -> Attempt<Vec<T>> {
    Vec::from_iter(attempts).into_iter().collect()
}

fn refusal(reason: Refusal, detail: &str) -> Refused {
    Refused { reason: reason.into(), detail: detail.into() }
}

fn refused(reason: Refusal, detail: &str) -> Outcome {
    Outcome::Refused(refusal(reason, detail))
}
