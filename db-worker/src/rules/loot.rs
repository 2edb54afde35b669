//! Who may take what lies on the ground, and how much one character may leave there.

use tessera_proto::client::ResultCode;

use super::{
    Ruling,
    books::{Account, Books, TakenGoods},
    ensure,
};
use crate::tables::{goods::Heap, social::Member};

/// A character may have a heap lying for each slot of its bag, and this many more, for its gold,
/// what it wore and stacks that it splits. A further drop is TOO_MANY.
const SPARE_HEAPS: u64 = 100;

/// `lying` counts the heaps that the character has dropped, in all spaces.
pub fn check_dropping(lying: u64, slots: u32) -> Ruling {
    ensure(lying < u64::from(slots) + SPARE_HEAPS, ResultCode::TooMany)
}

/// `party` is the taker's, and is empty if it has none.
pub fn check_taking(heap: &Heap, taker: u64, party: &[Member], time_ms: u64) -> Ruling {
    ensure(time_ms < heap.expires_ms && heap.quantity > 0, ResultCode::NoTarget)?;
    let may_take = [0, taker].contains(&heap.reserved_for)
        || time_ms >= heap.reserved_until_ms
        || party.iter().any(|member| member.character == heap.reserved_for);
    ensure(may_take, ResultCode::Reserved)
}

pub fn lift(books: &mut Books, heap: &Heap) -> TakenGoods {
    let from = Account { holder: None, stack: Some(heap.stack) };
    books.send(heap.item.clone(), heap.quantity, from, true).with(heap.attributes.clone(), None)
}

/// `spot` is an empty heap, with the place and the terms.
pub fn put_down(books: &mut Books, mut taken: TakenGoods, spot: &Heap) -> Heap {
    let quantity = taken.count;
    let (stack, entity) = (books.stack_id(&taken, quantity), books.heap_id());
    let (item, attributes) = (taken.item.clone(), taken.attributes.clone());
    let heap = Heap { entity, stack, item, quantity, attributes, ..spot.clone() };
    let to = Account { holder: None, stack: Some(stack) };
    books.deliver(&mut taken, quantity, to, Some(&heap));
    heap
}
