//! Offers, and the swap that two acceptances authorise. An offer holds nothing back: the goods
//! are checked when it is made, and again when they change hands.

use std::{cmp::Reverse, collections::BTreeSet};

use prost::Message;
use tessera_proto::{
    client::{self, ResultCode, Stack},
    stored::Propose,
};

use super::{
    Ruling,
    approach::RECEIVED_MAX,
    attributes::{is_bound, revision_of},
    bag::Bag,
    books::{Books, TakenGoods},
    ensure,
};
use crate::tables::social::Offer;

/// A player is sent its received offers again with each change to its inventory. Once they hold
/// this many stacks, further offers are left out.
const STACKS_SHOWN_MAX: usize = 64;
/// The most that the stacks of one offer may be, encoded: more is TOO_LONG. It is also the most for
/// all the offers that a player is sent, beside its partner's. Only attributes can come near it.
const OFFERED_BYTES_MAX: usize = 64 << 10;

/// If the bag may give all that is offered: the terms with their items' revisions, and the stacks as
/// the partner is to see them.
pub fn check_terms(bag: &Bag, terms: &Propose) -> Ruling<(Propose, Vec<Stack>)> {
    if terms.gold != 0 {
        bag.check_gold(terms.gold)?;
    }
    let (mut terms, mut stacks, mut named) = (terms.clone(), Vec::new(), BTreeSet::new());
    for portion in &mut terms.portions {
        ensure(named.insert(portion.stack), ResultCode::Malformed)?;
        let stack = bag.check_stack(portion.stack, portion.count)?;
        ensure(!is_bound(&stack.attributes), ResultCode::Bound)?;
        portion.revision = revision_of(stack);
        stacks.push(Stack { count: portion.count, ..stack.clone() });
    }
    ensure(bytes_of(&stacks) <= OFFERED_BYTES_MAX, ResultCode::TooLong).map(|()| (terms, stacks))
}

/// Whether they differ at most in the order of their stacks.
pub fn are_same_terms(one: &Propose, other: &Propose) -> bool {
    (one.partner, one.gold, one.portions.len()) == (other.partner, other.gold, other.portions.len())
        && one.portions.iter().all(|portion| other.portions.contains(portion))
}

/// Whether the partner has made the maker an offer, and so wants one in return. If it has not, it
/// must have room for the maker's. `offers` are those by and to the partner.
pub fn check_wanted(offers: &[Offer], maker: u64, partner: u64) -> Ruling<bool> {
    let is_wanted = offers.iter().any(|it| (it.maker, it.partner) == (partner, maker));
    let has_one = offers.iter().any(|it| it.maker == maker);
    let received = offers.iter().filter(|it| it.partner == partner).count();
    // Strangers can fill only half of the room, and so cannot keep a player from trading.
    let room = if is_wanted { 2 * RECEIVED_MAX } else { RECEIVED_MAX };
    ensure(has_one || received < room, ResultCode::TooMany).map(|()| is_wanted)
}

/// The character's own offer, and the one that it accepts in return. `offers` are those by and to
/// it.
pub fn pair(offers: &[Offer], character: u64, accepted: u64) -> Ruling<[&Offer; 2]> {
    let theirs = offers.iter().find(|it| it.id == accepted && it.partner == character);
    let theirs = theirs.ok_or(ResultCode::NoTarget)?;
    let own = offers.iter().find(|it| it.maker == character && it.partner == theirs.maker);
    Ok([own.ok_or(ResultCode::NoTarget)?, theirs])
}

/// That offer, and the one in return for it.
pub fn cancelled(offers: &[Offer], id: u64) -> Ruling<Vec<Offer>> {
    let named = offers.iter().find(|offer| offer.id == id).ok_or(ResultCode::NoTarget)?;
    let is_in_return = |it: &Offer| (it.maker, it.partner) == (named.partner, named.maker);
    Ok(offers.iter().filter(|it| it.id == id || is_in_return(it)).cloned().collect())
}

/// Both give before either receives, so that what leaves makes room for what comes.
pub fn swap(books: &mut Books, bags: &mut [Bag; 2], terms: &[Propose; 2]) -> Ruling {
    let given = [give(books, &mut bags[0], &terms[0])?, give(books, &mut bags[1], &terms[1])?];
    for (taken_goods, bag) in given.into_iter().zip(bags.iter_mut().rev()) {
        for (taken, stack_max) in taken_goods {
            bag.put(books, taken, stack_max)?;
        }
    }
    Ok(())
}

/// Of the offers that a character has received, those that it is sent, newest first. Its partner's
/// is always among them, and the smallest come next, so that large ones crowd nobody out.
pub fn shown(mut received: Vec<client::Offer>, partner: Option<u64>) -> Vec<client::Offer> {
    received.sort_by_cached_key(|it| (bytes_of(&it.stacks), Reverse(it.id)));
    let (mut stacks, mut bytes) = (0, 0);
    received.retain(|it| {
        if Some(it.from) == partner {
            return true;
        }
        let has_room = stacks < STACKS_SHOWN_MAX;
        (stacks, bytes) = (stacks + it.stacks.len(), bytes + bytes_of(&it.stacks));
        has_room && bytes <= OFFERED_BYTES_MAX
    });
    received.sort_by_key(|it| Reverse(it.id));
    received
}

fn bytes_of(stacks: &[Stack]) -> usize {
    stacks.iter().map(Stack::encoded_len).sum()
}

/// Takes all that `terms` offers out of the bag. Each part comes with its `stack_max`.
fn give(books: &mut Books, bag: &mut Bag, terms: &Propose) -> Ruling<Vec<(TakenGoods, u32)>> {
    let mut taken_goods = Vec::new();
    for portion in &terms.portions {
        let taken = bag.take_unchanged(books, portion.stack, portion.count, portion.revision)?;
        taken_goods.push((taken, portion.stack_max));
    }
    if terms.gold != 0 {
        taken_goods.push((bag.take_gold(books, terms.gold)?, 0));
    }
    Ok(taken_goods)
}
