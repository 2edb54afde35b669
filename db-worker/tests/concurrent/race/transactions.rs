//! Picks what a character tries next. It goes by what was last heard, which may be stale.

use tessera_proto::{
    client::{AcceptTrade, AnswerInvitation, CancelTrade, Inventory, Invite, LeaveParty, Stack},
    cluster::*,
    game::{transaction::Kind as Do, *},
};
use tessera_world::GOLD;

use super::{books::Books, character::Character, economy::Economy};
use crate::jobs::{self, STACK_MAX, goods};

/// While so many are known to lie about, nothing more is dropped.
pub const HEAPS_MAX: usize = 8;
/// Only the oldest are picked up, so that several reach for each.
const HOT_HEAPS: usize = 3;

pub fn any_goods() -> Goods {
    goods(fastrand::choice([GOLD, "potion", "sword"]).unwrap(), fastrand::i64(1..8))
}

/// Gives the item of the stack that it names, too.
pub fn draw(
    actor: usize,
    characters: &[Character],
    books: &Books,
    economy: &Economy,
) -> (Do, String) {
    let (own, heaps) = (&characters[actor].inventory, books.heaps());
    // Gold is dropped as stack 0.
    let purse = Stack { item: GOLD.into(), count: own.gold, ..Default::default() };
    let stack = fastrand::choice(&own.stacks).filter(|_| fastrand::u8(..4) > 0).unwrap_or(&purse);
    let count = if fastrand::bool() { stack.count } else { fastrand::i64(1..4) };
    let transaction = match fastrand::u8(..56) {
        0..8 if !heaps.is_empty() => {
            jobs::collect(heaps[fastrand::usize(..heaps.len().min(HOT_HEAPS))].entity)
        }
        0..10 => Do::Grant(any_goods()),
        10..12 if heaps.len() < HEAPS_MAX => {
            Do::Discard(Discard { stack: stack.id, count, spot: jobs::spot() })
        }
        10..14 => Do::Consume(Consume { stack: stack.id }),
        14..16 => Do::Terms(Terms {
            give: vec![any_goods()],
            once: books.any_once_key(),
            ..Default::default()
        }),
        16..19 => Do::Terms(Terms {
            take: vec![goods(&stack.item, count)],
            give: vec![goods(GOLD, 2)],
            swaps: vec![books.next_swap()],
            ..Default::default()
        }),
        19..29 => party_step(own, fastrand::choice(characters).unwrap()),
        29..45 => {
            Do::Terms(economy.draw(stack, fastrand::choice(characters).unwrap().lease.character))
        }
        _ => trade_step(own, characters[actor ^ 1].lease.character, stack),
    };
    (transaction, stack.item.clone())
}

/// Each has one usual partner, or few trades would ever be completed.
fn trade_step(own: &Inventory, partner: u64, stack: &Stack) -> Do {
    match (&own.offer, own.offers_received.first(), fastrand::u8(..10)) {
        (Some(offer), _, 0) => Do::Cancel(CancelTrade { offer: offer.id }),
        (Some(_), Some(theirs), 2..) => Do::Accept(AcceptTrade { offer: theirs.id }),
        _ => {
            let portion =
                OfferedPortion { stack: stack.id, count: 1, stack_max: STACK_MAX, revision: 0 };
            let portions = Vec::from_iter((stack.id != 0).then_some(portion));
            Do::Propose(Propose { partner, portions, gold: fastrand::i64(0..=own.gold / 2) })
        }
    }
}

fn party_step(own: &Inventory, guest: &Character) -> Do {
    match (&own.party, fastrand::choice(&own.invitations)) {
        (Some(_), _) if fastrand::u8(..3) == 0 => Do::Leave(LeaveParty::default()),
        (None, Some(host)) => Do::Answer(AnswerInvitation { host: host.character, accept: true }),
        _ => Do::Invite(Invite { name: guest.name.clone() }),
    }
}
