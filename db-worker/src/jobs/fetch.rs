//! Answers what a hook reads. All of one job's answers show the same instant of the database.

use prost::Message;
use tessera_proto::{
    cluster::{Fetch, Fetched},
    game::{CharacterSummary, Found, Query, found, query},
    stored::CharacterState,
};
use tessera_runtime::{grpc, text::fold};

use super::{Outcome, records, required, together, valuables::containers};
use crate::{
    batch::{Attempt, Rows, View},
    error::Error,
    tables::{characters::Summary, decode_any},
};

/// No hook reads as much at once: 128 of the fullest containers are about 40 MiB. Past it the job
/// fails, and the other answers of its call still arrive.
const ANSWER_BYTES_MAX: usize = grpc::MESSAGE_BYTES_MAX / 2;
/// Far above any spelling of a name, which has 24 characters. A longer one is not worth folding.
const TYPED_NAME_BYTES_MAX: usize = 1024;

pub fn fetch(rows: &mut Rows, job: &Fetch) -> Attempt<Outcome> {
    let fetched = Fetched { found: together(job.queries.iter().map(|query| find(rows, query)))? };
    let (bytes, bytes_max) = (fetched.encoded_len(), ANSWER_BYTES_MAX);
    if bytes > bytes_max {
        return Err(Error::TooLarge { what: "what a hook reads".into(), bytes, bytes_max }.into());
    }
    Ok(Outcome::Fetched(fetched))
}

fn find(rows: &mut Rows, query: &Query) -> Attempt<Found> {
    let kind = match required(&query.kind, "kind of query")? {
        query::Kind::Record(key) => records::read(rows, key)?.map(found::Kind::Record),
        query::Kind::Page(query) => Some(found::Kind::Page(records::page(rows, query)?)),
        query::Kind::Container(name) => containers::read(rows, name)?.map(found::Kind::Container),
        &query::Kind::Character(id) => character(rows, Summary::of(id))?,
        query::Kind::CharacterName(typed) if typed.len() > TYPED_NAME_BYTES_MAX => None,
        query::Kind::CharacterName(typed) => character(rows, Summary::named(&fold(typed.trim())))?,
    };
    Ok(Found { kind })
}

fn character(rows: &mut Rows, view: View<Summary>) -> Attempt<Option<found::Kind>> {
    let Some(Summary { id, name, class, state, is_online, muted_until_ms }) =
        rows.view(view)?.pop()
    else {
        return Ok(None);
    };
    let vitals = decode_any::<CharacterState>(&state)?.and_then(|state| state.vitals);
    let experience = vitals.map_or(0, |vitals| vitals.experience);
    let is_muted = muted_until_ms > rows.now_ms;
    let summary = CharacterSummary { id, name, class, experience, is_online, is_muted };
    Ok(Some(found::Kind::Character(summary)))
}
