//! Reads a page of a table, by key or in one of its sorts.

use bytes::Bytes;
use tessera_proto::game::{Page, PageQuery};

use crate::{
    batch::{Attempt, Record, Rows},
    rules::order::{self, END},
    tables::records::{Ranked, Sort},
};

/// A query that asks for more gets this many.
const RECORDS_MAX: u32 = 100;
/// A page ends early once it has this much of keys and values, so that answers stay small.
const BYTES_MAX: usize = 256 << 10;

/// It shows nothing of the batch's own changes.
pub fn page(rows: &mut Rows, query: &PageQuery) -> Attempt<Page> {
    let &PageQuery { ref table, is_descending, .. } = query;
    let sort = query.sort.as_ref().filter(|it| !it.fields.is_empty());
    let sort = sort.map(|sort| Sort::new(table, sort));
    let Some(ranks) = order::range(query) else { return Ok(Page::default()) };
    let limit = query.limit.clamp(1, RECORDS_MAX) as usize;
    // One more, to see whether another page follows.
    let (id, count) = (sort.as_ref().map(|it| it.id), limit as u64 + 1);
    let found = rows.view(Ranked::page(table, id, &ranks, is_descending, count));
    if let Some(sort) = sort
        && !rows.get::<Sort>(sort.key())?.is_some_and(|it| it.is_complete())
    {
        let any = rows.view(Ranked::page(table, None, &(Bytes::new()..END.into()), false, 1))?;
        return Ok(Page { is_sorting: !any.is_empty(), ..Page::default() });
    }

    let mut found = found?;
    // SQL does not promise that a subquery's order outlasts it.
    found.sort_by(|a, b| if is_descending { b.rank.cmp(&a.rank) } else { a.rank.cmp(&b.rank) });
    let (mut page, mut bytes, mut last_rank) = (Page::default(), 0, Bytes::new());
    for record in found {
        if page.records.len() == limit || bytes >= BYTES_MAX {
            page.next = order::cursor(&last_rank, is_descending);
            break;
        }
        bytes += record.key.len() + record.value.len();
        last_rank = record.rank.clone();
        page.records.push(record.shown()?);
    }
    Ok(page)
}
