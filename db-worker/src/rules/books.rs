//! Goods move in two steps: they are taken, and then delivered. Each delivery is an entry in the
//! ledger.

use tessera_proto::{client::ResultCode, game::Goods};
use tessera_world::COUNT_MAX;

use super::{Ruling, ensure};
use crate::{
    error::{Error, Result},
    tables::{goods::Heap, ledger::NewEntry},
};

/// Goods that have left their place. All of them must be delivered before the job ends.
#[must_use]
pub struct TakenGoods {
    pub item: String,
    /// What is still to be delivered.
    pub count: i64,
    from: Account,
    /// Nothing is left of the stack that it came from, so that stack's id may go along.
    is_whole: bool,
}

/// One end of an entry: a stack (on the ground, if it has no character), a character's balance,
/// or nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Account {
    pub character: Option<u64>,
    pub stack: Option<u64>,
}

/// What a rule can ask a new id for.
#[derive(Clone, Copy)]
pub enum New {
    Stack,
    Heap,
}

pub struct Books<'a> {
    new_id: &'a mut dyn FnMut(New) -> u64,
    /// Still with no time, reason or cause.
    entries: Vec<NewEntry>,
    /// Taken, and not delivered yet.
    in_transit: i128,
    /// Whether a delivery was of nothing, or of more than was taken.
    has_wrong_delivery: bool,
}

impl<'a> Books<'a> {
    pub fn open(new_id: &'a mut dyn FnMut(New) -> u64) -> Self {
        Self { new_id, entries: Vec::new(), in_transit: 0, has_wrong_delivery: false }
    }

    /// Gives the entries. It fails unless exactly the goods that were taken have been delivered.
    pub fn close(self) -> Result<Vec<NewEntry>> {
        let fault = match self.in_transit {
            _ if self.has_wrong_delivery => "goods were delivered that were not taken".into(),
            0 => return Ok(self.entries),
            count => format!("{count} goods were taken and not delivered"),
        };
        Err(Error::Unbalanced(fault))
    }

    /// Makes new goods.
    pub fn mint(&mut self, goods: &Goods) -> Ruling<TakenGoods> {
        ensure(!goods.item.is_empty(), ResultCode::Malformed)?;
        ensure((1..=COUNT_MAX).contains(&goods.count), ResultCode::BadCount)?;
        Ok(self.send(goods.item.clone(), goods.count, Account::default(), false))
    }

    /// Records that goods have left `from`.
    pub fn send(&mut self, item: String, count: i64, from: Account, is_whole: bool) -> TakenGoods {
        self.in_transit += i128::from(count);
        TakenGoods { item, count, from, is_whole }
    }

    /// The id for a new stack of `count` out of `taken`. A whole stack keeps its own.
    pub fn stack_id(&mut self, taken: &TakenGoods, count: i64) -> u64 {
        let own = taken.from.stack.filter(|_| taken.is_whole && count == taken.count);
        own.unwrap_or_else(|| (self.new_id)(New::Stack))
    }

    pub fn heap_id(&mut self) -> u64 {
        (self.new_id)(New::Heap)
    }

    /// Records that `count` of `taken` have arrived at `to`.
    pub fn deliver(
        &mut self,
        taken: &mut TakenGoods,
        count: i64,
        to: Account,
        heap: Option<&Heap>,
    ) {
        self.has_wrong_delivery |= count != taken.count && !(1..taken.count).contains(&count);
        taken.count -= count;
        self.in_transit -= i128::from(count);
        self.entries.push(NewEntry {
            item: taken.item.clone(),
            quantity: count,
            from_character: taken.from.character,
            from_stack: taken.from.stack,
            to_character: to.character,
            to_stack: to.stack,
            to_entity: heap.map(|heap| heap.entity),
            to_space: heap.map(|heap| heap.space.clone()),
            to_zone: heap.map(|heap| heap.zone),
            to_x: heap.map(|heap| heap.x),
            to_y: heap.map(|heap| heap.y),
            ..NewEntry::default()
        });
    }

    /// Destroys the goods.
    pub fn burn(&mut self, taken_goods: impl IntoIterator<Item = TakenGoods>) {
        for mut taken in taken_goods {
            let count = taken.count;
            self.deliver(&mut taken, count, Account::default(), None);
        }
    }
}
