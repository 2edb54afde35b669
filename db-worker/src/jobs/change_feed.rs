//! The gateways' topic of the change feed, which each reads twice a second.

use std::collections::BTreeSet;

use tessera_proto::cluster::{ChangeFeedPage, Changes, Proclamation, ReadChangeFeed, Standing};

use super::{Outcome, access, together};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        ONLY,
        accounts::{Access, Account, Session},
        decode_any,
        feed::{self, Topic},
    },
};

pub fn read(rows: &mut Rows, job: &ReadChangeFeed) -> Attempt<Outcome> {
    let vacancies = if job.wants_vacancies { access::vacancies(rows) } else { Ok(0) };
    let cursor = feed::cursor(rows)?;
    let news =
        feed::read(rows, &[Topic::Gateways], job.cursor.as_ref().unwrap_or(&cursor), &cursor)?;
    let accounts = BTreeSet::from_iter(news.iter().flat_map(|it| &it.accounts).copied());
    let standings = together(accounts.into_iter().map(|account| standing(rows, account)))?;
    let mut proclamations = Vec::from_iter(news.into_iter().flat_map(|it| it.proclamations));
    proclamations.sort_by_key(|it| it.number);
    Ok(Outcome::ChangeFeedPage(ChangeFeedPage {
        standings: standings.into_iter().flatten().collect(),
        cursor: Some(cursor),
        proclamations,
        vacancies: vacancies?,
    }))
}

/// Has gateways hear of the account's standing.
pub fn post(rows: &mut Rows, account: u64) {
    rows.post(Topic::Gateways, &Changes { accounts: vec![account], ..Changes::default() });
}

/// With `spared`, it sends all other accounts out.
pub fn proclaim(rows: &mut Rows, text: &str, spared: Option<Vec<u64>>) -> Attempt {
    let access = rows.expect::<Access>(ONLY)?;
    let (number, is_closing) = (access.last_proclamation + 1, spared.is_some());
    let made =
        Proclamation { number, text: text.into(), is_closing, spared: spared.unwrap_or_default() };
    rows.post(Topic::Gateways, &Changes { proclamations: vec![made], ..Changes::default() });
    rows.put(Access { last_proclamation: number, ..access })
}

/// `None` if it has never played.
fn standing(rows: &mut Rows, account: u64) -> Attempt<Option<(u64, Standing)>> {
    rows.want_key::<Account>(account);
    let Some(session) = rows.get::<Session>(account)? else { return Ok(None) };
    let (ending, muted_until_ms) =
        (decode_any(&session.ending)?, rows.expect::<Account>(account)?.muted_until_ms);
    Ok(Some((account, Standing { session: session.number, ending, muted_until_ms })))
}
