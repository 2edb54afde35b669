//! A script's transaction, which is a character's or the world's.

use tessera_proto::{
    client::ResultCode,
    game::{Goods, Move, Terms, r#move::What},
};
use tessera_world::GOLD;

use super::{Entry, Refusable, containers, want_inventory};
use crate::{
    batch::{Rows, Series},
    jobs::{
        messages, records,
        variables::{self, NAME_BYTES_MAX},
    },
    rules::{
        bag::SLOTS_MAX,
        ensure,
        terms::{Holders, check_limits, kind_of},
    },
    tables::{
        characters::{Character, OnceKey},
        receipts::{Cause, Receipt},
    },
};

/// The character whose transaction it is.
#[derive(Clone, Copy)]
pub struct Actor {
    pub character: u64,
    /// How many stacks its bag holds.
    pub slots: u32,
}

/// Asks for all that `settle` will read, so that one look brings it.
pub fn want(rows: &mut Rows, character: Option<u64>, terms: &Terms) {
    variables::want(rows, &terms.swaps);
    records::want(rows, &terms.conditions, &terms.writes);
    messages::want(rows, &terms.posts);
    terms.claims.iter().for_each(|&entity| Cause::claim(entity).want(rows));
    if let Some(character) = character {
        want_inventory(rows, character);
        if !terms.once.is_empty() {
            rows.want_key::<OnceKey>((character, terms.once.clone()));
        }
    }
    let Ok(names) = check_limits(terms) else { return };
    names.into_iter().for_each(|name| containers::want(rows, name));
    for open in terms.opens.iter().filter(|it| it.owner != 0) {
        rows.want_key::<Character>(open.owner);
    }
    rows.want_ids(Series::Stacks, expected_new_stacks(terms));
}

/// With no `actor`, terms that need a bag or have a `once` are MALFORMED. After a refusal, the
/// caller must undo what was done.
pub fn settle(entry: &mut Entry, actor: Option<Actor>, terms: &Terms) -> Refusable {
    // These come before the goods, which the script may have computed from a value that has since
    // changed.
    use_once_key(entry, actor, &terms.once)?;
    let names = check_limits(terms)?;
    terms.claims.iter().try_for_each(|&entity| claim(entry, entity))?;
    records::check_all(entry.rows, &terms.conditions)?;
    terms.swaps.iter().try_for_each(|swap| variables::swap(entry.rows, swap))?;

    entry.explain(&terms.reason);
    let bag = actor.map(|it| entry.bag(it.character, it.slots)).transpose()?;
    let mut before = Holders { bag, ..Holders::default() };
    let mut after = before.clone();
    entry.with_books(|books| after.take_and_update(books, terms))?;
    terms.opens.iter().try_for_each(|open| containers::open(entry.rows, open))?;
    for name in names {
        before.containers.extend(containers::load(entry.rows, name)?.map(|it| (name.clone(), it)));
    }
    after.containers.clone_from(&before.containers);
    entry.with_books(|books| after.move_and_give(books, terms))?;
    before.into_bags().zip(after.into_bags()).try_for_each(|(old, new)| entry.store(old, new))?;
    terms.closes.iter().try_for_each(|name| containers::close(entry.rows, name))?;

    records::write_all(entry.rows, &terms.writes)?;
    entry.messages.extend(messages::post_all(entry.rows, &terms.posts)?);
    Ok(())
}

fn use_once_key(entry: &mut Entry, actor: Option<Actor>, name: &str) -> Refusable {
    if name.is_empty() {
        return Ok(());
    }
    let (Actor { character, .. }, cause) = actor.zip(entry.cause()).ok_or(ResultCode::Malformed)?;
    ensure(name.len() <= NAME_BYTES_MAX, ResultCode::TooLong)?;
    let is_first = entry.rows.get::<OnceKey>((character, name.into()))?.is_none();
    ensure(is_first, ResultCode::AlreadyDone)?;
    let (name, operation, time_ms) = (name.into(), cause.operation, entry.rows.now_ms);
    Ok(entry.rows.put(OnceKey { character, name, operation, time_ms })?)
}

fn claim(entry: &mut Entry, entity: u64) -> Refusable {
    let cause = Cause::claim(entity);
    ensure(cause.find(entry.rows)?.is_none(), ResultCode::Claimed)?;
    let receipt = cause.receipt(entry.rows.now_ms);
    Ok(entry.rows.put(Receipt { code: Some(ResultCode::Ok.into()), ..receipt })?)
}

/// Too few ids cost another look, and too many only leave a gap. None are drawn for a `give` that
/// stacks, which as a rule tops up.
fn expected_new_stacks(terms: &Terms) -> usize {
    let of_goods = |goods: &Goods| match goods.item.as_str() {
        GOLD => 0,
        _ => goods.count.unsigned_abs().div_ceil(goods.stack_max.max(1).into()),
    };
    let of_move = |it: &Move| match &it.what {
        _ if kind_of(&it.to).is_none() => 0,
        Some(What::Goods(goods)) => of_goods(goods),
        Some(What::Portion(portion)) => u64::from(portion.stack_max > 1),
        None => 0,
    };
    let given = terms.give.iter().filter(|it| it.stack_max <= 1).map(of_goods);
    let count = given.chain(terms.moves.iter().map(of_move)).fold(0, u64::saturating_add);
    count.min(SLOTS_MAX.into()) as usize
}
