//! What each kind of transaction loads, and which rule decides it.

use tessera_proto::{
    client::ResultCode,
    cluster::Changes,
    game::{Terms, Transaction, transaction::Kind},
};

use super::{Entry, Refusable, ground, parties, trade, want_inventory};
use crate::{
    batch::{Rows, Series},
    jobs::{
        required,
        variables::{self, NAME_BYTES_MAX},
    },
    rules::{ensure, loot},
    tables::{
        characters::{Character, OnceKey},
        goods::Heap,
        receipts::Cause,
    },
};

/// The most entries in each list of a `Terms`, since the whole batch waits while they are
/// processed. More is TOO_MANY.
pub const ENTRIES_MAX: usize = 32;

/// Asks for the rows that the transaction needs, other than the character's own inventory.
pub fn want(rows: &mut Rows, character: u64, transaction: &Transaction) {
    match &transaction.kind {
        Some(Kind::Collect(collect)) => rows.want_key::<Heap>(collect.entity),
        Some(Kind::Discard(_)) => ground::want_to_drop(rows, character),
        Some(Kind::Terms(take_and_give)) => {
            variables::want(rows, &take_and_give.swaps);
            if !take_and_give.once.is_empty() {
                rows.want_key::<OnceKey>((character, take_and_give.once.clone()));
            }
        }
        Some(Kind::Propose(terms)) => {
            rows.want_key::<Character>(character);
            rows.want_ids(Series::Offers, 1);
            want_inventory(rows, terms.partner);
        }
        Some(Kind::Invite(invite)) => {
            parties::want(rows, character);
            rows.want(Character::id_of(&invite.name));
        }
        Some(Kind::Answer(_)) => parties::want(rows, character),
        _ => {}
    }
}

/// Gives the changes to all but the character's own inventory. After a refusal, the caller must
/// undo what was done.
pub fn settle(
    rows: &mut Rows,
    character: u64,
    transaction: &Transaction,
    cause: Cause,
    time_ms: u64,
) -> Refusable<Changes> {
    let (kind, own, slots) =
        (required(&transaction.kind, "kind of transaction")?, [character], transaction.slots);
    let mut entry = Entry::open(rows, reason(kind), Some(cause));
    match kind {
        Kind::Grant(goods) => entry.with_bags(own, slots, |books, [bag]| {
            let taken = books.mint(goods)?;
            bag.put(books, taken, goods.stack_max)
        })?,
        Kind::Collect(collect) => {
            let heap = entry.rows.get::<Heap>(collect.entity)?.ok_or(ResultCode::NoTarget)?;
            loot::check_taking(
                &heap,
                character,
                &parties::party_of(entry.rows, character)?,
                time_ms,
            )?;
            entry.with_bags(own, slots, |books, [bag]| {
                let taken = loot::lift(books, &heap);
                bag.put(books, taken, collect.stack_max)
            })?;
            entry.remove_heap(&heap)?;
        }
        Kind::Discard(discard) => {
            let spot = Heap { dropped_by: Some(character), ..ground::spot(&discard.spot)? };
            let lying = ground::count_dropped_by(entry.rows, character)?;
            let heap = entry.with_bags(own, slots, |books, [bag]| {
                let taken = match discard.stack {
                    0 => bag.take_gold(books, discard.count)?,
                    stack => bag.take(books, stack, discard.count)?,
                };
                loot::check_dropping(lying, slots)?;
                Ok(loot::put_down(books, taken, &spot))
            })?;
            entry.add_heap(heap)?;
        }
        Kind::Consume(it) => {
            entry.with_bags(own, slots, |books, [bag]| bag.consume(books, it.stack))?
        }
        Kind::Wear(wear) => entry.with_bags(own, slots, |_, [bag]| match wear.slot.as_str() {
            "" => bag.take_off(wear.stack),
            slot => bag.put_on(wear.stack, slot),
        })?,
        Kind::Terms(terms) => {
            meet_conditions(entry.rows, character, terms, cause)?;
            entry.with_bags(own, slots, |books, [bag]| bag.take_and_give(books, terms))?;
        }
        Kind::Propose(terms) => trade::propose(&mut entry, character, terms, time_ms)?,
        Kind::Accept(accept) => trade::accept(&mut entry, character, accept.offer, slots, time_ms)?,
        Kind::Cancel(cancel) => trade::cancel(&mut entry, character, cancel.offer, time_ms)?,
        Kind::Invite(invite) => {
            parties::invite(&mut entry, character, &invite.name, transaction.party_size, time_ms)?
        }
        Kind::Answer(answer) => {
            parties::answer(&mut entry, character, answer, transaction.party_size, time_ms)?
        }
        Kind::Leave(leave) => parties::leave(&mut entry, character, leave.character, time_ms)?,
    }
    Ok(entry.close(Some(character))?)
}

/// Checks the once-only key and the swaps. They come before the goods, since the script may have
/// computed the goods from a value that has since changed.
fn meet_conditions(rows: &mut Rows, character: u64, terms: &Terms, cause: Cause) -> Refusable {
    let Terms { take, give, once, swaps, .. } = terms;
    if !once.is_empty() {
        ensure(once.len() <= NAME_BYTES_MAX, ResultCode::TooLong)?;
        let is_first = rows.get::<OnceKey>((character, once.clone()))?.is_none();
        ensure(is_first, ResultCode::AlreadyDone)?;
        let (name, operation, time_ms) = (once.clone(), cause.operation, rows.now_ms);
        rows.put(OnceKey { character, name, operation, time_ms })?;
    }
    ensure(take.len().max(give.len()).max(swaps.len()) <= ENTRIES_MAX, ResultCode::TooMany)?;
    swaps.iter().try_for_each(|swap| variables::swap(rows, swap))
}

/// What the ledger calls it.
fn reason(kind: &Kind) -> &'static str {
    match kind {
        Kind::Grant(_) => "grant",
        Kind::Collect(_) => "collect",
        Kind::Discard(_) => "discard",
        Kind::Consume(_) => "consume",
        Kind::Wear(_) => "wear",
        Kind::Propose(_) | Kind::Accept(_) | Kind::Cancel(_) => "trade",
        Kind::Terms(_) => "exchange",
        Kind::Invite(_) | Kind::Answer(_) | Kind::Leave(_) => "party",
    }
}
