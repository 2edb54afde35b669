//! What each kind of transaction loads, and which rule decides it.

use tessera_proto::{
    client::ResultCode,
    cluster::Changes,
    game::{Transaction, transaction::Kind},
};

use super::{
    Entry, Refusable, ground, parties,
    terms::{self, Actor},
    trade, want_inventory,
};
use crate::{
    batch::{Rows, Series},
    jobs::required,
    rules::loot,
    tables::{characters::Character, goods::Heap, receipts::Cause},
};

/// Asks for the rows that the transaction needs, other than the character's own inventory.
pub fn want(rows: &mut Rows, character: u64, transaction: &Transaction) {
    match &transaction.kind {
        Some(Kind::Collect(collect)) => rows.want_key::<Heap>(collect.entity),
        Some(Kind::Discard(_)) => ground::want_to_drop(rows, character),
        Some(Kind::Terms(it)) => terms::want(rows, Some(character), it),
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
        Kind::Grant(goods) => {
            entry.with_bags(own, slots, |books, [bag]| bag.grant(books, goods))?
        }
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
                taken.check_receiver(None)?;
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
        Kind::Terms(it) => terms::settle(&mut entry, Some(Actor { character, slots }), it)?,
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
