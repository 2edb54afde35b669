//! The world's variables, which change only by compare-and-swap and which every node mirrors.

use std::{collections::BTreeSet, slice};

use tessera_proto::{
    client::{ResultCode, ScriptValue},
    cluster::{Changes, SwapVariable, Transacted, WorldVariable},
    game::Swap,
};

use super::{
    FENCED, Outcome, nodes, required,
    valuables::{ENTRIES_MAX, Refusable, code_of},
};
use crate::{
    batch::{Attempt, Rows, Series},
    rules::{attributes::is_finite, ensure},
    tables::{
        cluster::Node,
        decode, encode,
        feed::Topic,
        receipts::{Cause, Receipt},
        world::Variable,
    },
};

/// Every node keeps them all in memory, so one more is TOO_MANY.
const VARIABLES_MAX: u64 = 4096;
/// Encoded. A longer one is TOO_LONG.
const VALUE_BYTES_MAX: usize = 1024;
/// Of a variable or a once-only key, which PostgreSQL must be able to index. More is TOO_LONG.
pub const NAME_BYTES_MAX: usize = 256;

pub fn swap_alone(rows: &mut Rows, job: &SwapVariable) -> Attempt<Outcome> {
    let terms = slice::from_ref(required(&job.swap, "swap")?);
    let cause = Cause::swap(job.node, job.number);
    rows.want_key::<Node>(job.node);
    want(rows, terms);
    let code = match cause.find(rows)? {
        Some(receipt) => receipt.code.unwrap_or_default(),
        None if !nodes::is_alive(rows, job.node)? => return Ok(FENCED),
        None => {
            let code = code_of(swap(rows, &terms[0]))?.into();
            let receipt = cause.receipt(rows.now_ms);
            rows.put(Receipt { code: Some(code), node: Some(job.node), ..receipt })?;
            code
        }
    };
    let (variables, commit) = (named_by(rows, terms)?, rows.commit());
    let changes = Some(Changes { variables, commit, ..Changes::default() });
    let is_fresh = code == i32::from(ResultCode::Ok);
    Ok(Outcome::Transacted(Transacted { code, is_fresh, changes }))
}

pub fn want(rows: &mut Rows, swaps: &[Swap]) {
    for swap in swaps.iter().take(ENTRIES_MAX) {
        rows.want_key::<Variable>(swap.name.clone());
        // One for the feed, and one for the answer.
        rows.want_ids(Series::Versions, 2);
    }
}

/// A refusal changes nothing.
pub fn swap(rows: &mut Rows, Swap { name, from, to }: &Swap) -> Refusable {
    let [from, to] = [from, to].map(|value| value.as_ref().filter(|value| value.kind.is_some()));
    let encoded = to.map(encode);
    ensure(name.len() <= NAME_BYTES_MAX, ResultCode::TooLong)?;
    ensure(encoded.as_ref().is_none_or(|it| it.len() <= VALUE_BYTES_MAX), ResultCode::TooLong)?;
    ensure(!name.is_empty() && to.is_none_or(is_finite), ResultCode::Malformed)?;
    ensure(value_of(rows, name)?.as_ref() == from, ResultCode::Changed)?;
    if from == to {
        return Ok(());
    }
    if from.is_none() {
        ensure(count(rows)? < VARIABLES_MAX, ResultCode::TooMany)?;
    }
    match encoded {
        Some(value) => rows.put(Variable { name: name.clone(), value })?,
        None => rows.remove(&Variable { name: name.clone(), ..Variable::default() })?,
    }
    let variables = vec![as_it_stands(rows, name)?];
    rows.post(Topic::World, &Changes { variables, ..Changes::default() });
    Ok(())
}

/// As they now stand, by name.
pub fn named_by(rows: &mut Rows, swaps: &[Swap]) -> Attempt<Vec<WorldVariable>> {
    let names = BTreeSet::from_iter(swaps.iter().take(ENTRIES_MAX).map(|swap| &swap.name));
    names.into_iter().map(|name| as_it_stands(rows, name)).collect()
}

/// They have no version, so that any word from the feed overrules them.
pub fn all(rows: &mut Rows) -> Attempt<Vec<WorldVariable>> {
    let shown = |Variable { name, value }| {
        Ok(WorldVariable { name, value: Some(decode(&value)?), version: 0 })
    };
    rows.view(Variable::all())?.into_iter().map(shown).collect()
}

fn as_it_stands(rows: &mut Rows, name: &str) -> Attempt<WorldVariable> {
    let value = value_of(rows, name)?;
    Ok(WorldVariable { name: name.into(), value, version: rows.new_id(Series::Versions) })
}

fn value_of(rows: &mut Rows, name: &str) -> Attempt<Option<ScriptValue>> {
    Ok(rows.get::<Variable>(name.into())?.map(|it| decode(&it.value)).transpose()?)
}

/// Others may remove some meanwhile, but add none.
fn count(rows: &mut Rows) -> Attempt<u64> {
    let stored = rows.one(Variable::count())?.number;
    let added = rows
        .changes::<Variable>()
        .map(|(old, new)| i64::from(new.is_some()) - i64::from(old.is_some()));
    Ok(stored.saturating_add_signed(added.sum()))
}
