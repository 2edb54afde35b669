//! Goods move in two steps: they are taken, and then delivered. Each delivery is an entry in the
//! ledger.

use std::fmt;

use tessera_proto::{
    client::{Attributes, ResultCode, Stack},
    game::Goods,
};
use tessera_world::COUNT_MAX;

use super::{Ruling, attributes, ensure};
use crate::{
    error::{Error, Result},
    tables::{
        encode,
        goods::Heap,
        ledger::{NewEntry, UPDATE},
    },
};

/// Goods that have left their place. All of them must be delivered before the job ends.
#[must_use]
pub struct TakenGoods {
    pub item: String,
    /// What is still to be delivered.
    pub count: i64,
    pub attributes: Option<Attributes>,
    from: Account,
    /// The character whose bag or container they left. New goods and those from the ground have none.
    owner: Option<u64>,
    /// Nothing is left of the stack that it came from, so that stack's id may go along.
    is_whole: bool,
}

impl TakenGoods {
    pub fn with(self, attributes: Option<Attributes>, owner: Option<u64>) -> Self {
        Self { attributes, owner, ..self }
    }

    /// A bound item goes only to its owner, or becomes the receiver's if it has none yet. The
    /// receiver `None` is the world: one of its containers, or the ground.
    pub fn check_receiver(&self, receiver: Option<u64>) -> Ruling {
        let is_own = receiver.is_some() && self.owner.is_none_or(|it| Some(it) == receiver);
        ensure(is_own || !attributes::is_bound(&self.attributes), ResultCode::Bound)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Character(u64),
    Container(String),
}

impl Holder {
    /// From the two columns of one end of an entry.
    pub fn of(character: Option<u64>, container: &Option<String>) -> Option<Self> {
        character.map(Self::Character).or_else(|| container.clone().map(Self::Container))
    }

    fn columns(holder: Option<Self>) -> (Option<u64>, Option<String>) {
        match holder {
            Some(Self::Character(id)) => (Some(id), None),
            Some(Self::Container(name)) => (None, Some(name)),
            None => (None, None),
        }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Character(id) => write!(f, "character {id}"),
            Self::Container(name) => write!(f, "container {name:?}"),
        }
    }
}

/// One end of an entry: a stack (on the ground, if it has no holder), a holder's gold, or nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Account {
    pub holder: Option<Holder>,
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
    /// Still with no time or cause, and only an update with a reason.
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
        let attributes = attributes::of_new(goods)?;
        let made = self.send(goods.item.clone(), goods.count, Account::default(), false);
        Ok(made.with(attributes, None))
    }

    /// Records that goods have left `from`.
    pub fn send(&mut self, item: String, count: i64, from: Account, is_whole: bool) -> TakenGoods {
        self.in_transit += i128::from(count);
        TakenGoods { item, count, attributes: None, from, owner: None, is_whole }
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
        let starts_stack = to.stack.is_some() && to.stack != taken.from.stack;
        self.entries.push(NewEntry {
            item: taken.item.clone(),
            quantity: count,
            attributes: taken.attributes.as_ref().filter(|_| starts_stack).map(encode),
            to_entity: heap.map(|heap| heap.entity),
            to_space: heap.map(|heap| heap.space.clone()),
            to_zone: heap.map(|heap| heap.zone),
            to_x: heap.map(|heap| heap.x),
            to_y: heap.map(|heap| heap.y),
            ..entry_between(taken.from.clone(), to)
        });
    }

    /// Records that the stack, which is in `account`, has new attributes.
    pub fn note_update(&mut self, account: Account, stack: &Stack) {
        self.entries.push(NewEntry {
            reason: UPDATE.into(),
            item: stack.item.clone(),
            quantity: stack.count,
            attributes: stack.attributes.as_ref().map(encode),
            ..entry_between(account.clone(), account)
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

fn entry_between(from: Account, to: Account) -> NewEntry {
    let (from_character, from_container) = Holder::columns(from.holder);
    let (to_character, to_container) = Holder::columns(to.holder);
    NewEntry {
        from_character,
        from_container,
        from_stack: from.stack,
        to_character,
        to_container,
        to_stack: to.stack,
        ..NewEntry::default()
    }
}
