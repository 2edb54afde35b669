//! What one character holds: stacking, room, and what is worn.

use tessera_proto::{client::ResultCode, game::Terms};
use tessera_world::{COUNT_MAX, GOLD};

use super::{
    Ruling,
    books::{Account, Books, TakenGoods},
    ensure,
};
use crate::tables::goods::Stack;

/// No world has more, and it bounds the rows that one transaction can make.
const SLOTS_MAX: u32 = 256;

pub struct Bag {
    pub holder: u64,
    pub gold: i64,
    /// Oldest first.
    pub stacks: Vec<Stack>,
    /// How many stacks may be carried. A character that is already over the limit may keep as many
    /// as it has.
    room: usize,
}

impl Bag {
    pub fn new(holder: u64, gold: i64, stacks: Vec<Stack>, slots: u32) -> Self {
        let mut bag = Self { holder, gold, stacks, room: 0 };
        bag.room = bag.carried().count().max(slots.min(SLOTS_MAX) as usize);
        bag
    }

    pub fn check_gold(&self, count: i64) -> Ruling {
        ensure(count > 0, ResultCode::BadCount)?;
        ensure(count <= self.gold, ResultCode::NotOwned)
    }

    /// The stack, if `count` of it can be taken.
    pub fn check_stack(&self, id: u64, count: i64) -> Ruling<&Stack> {
        ensure(count > 0, ResultCode::BadCount)?;
        let stack = &self.stacks[self.index_of(id)?];
        ensure(stack.worn.is_none(), ResultCode::NotUsable)?;
        ensure(count <= stack.quantity, ResultCode::NotOwned)?;
        Ok(stack)
    }

    pub fn take_gold(&mut self, books: &mut Books, count: i64) -> Ruling<TakenGoods> {
        self.check_gold(count)?;
        self.gold -= count;
        Ok(books.send(GOLD.into(), count, self.account(None), false))
    }

    pub fn take(&mut self, books: &mut Books, id: u64, count: i64) -> Ruling<TakenGoods> {
        let item = self.check_stack(id, count)?.item.clone();
        let index = self.index_of(id)?;
        self.stacks[index].quantity -= count;
        let is_whole = self.stacks[index].quantity == 0;
        if is_whole {
            self.stacks.remove(index);
        }
        Ok(books.send(item, count, self.account(Some(id)), is_whole))
    }

    /// Destroys one of a stack.
    pub fn consume(&mut self, books: &mut Books, id: u64) -> Ruling {
        let taken = self.take(books, id, 1)?;
        books.burn([taken]);
        Ok(())
    }

    /// The goods of a script's transaction. It takes before it gives.
    pub fn take_and_give(&mut self, books: &mut Books, terms: &Terms) -> Ruling {
        if terms.consume != 0 {
            self.consume(books, terms.consume)?;
        }
        for goods in &terms.take {
            self.destroy(books, &goods.item, goods.count, |_| true)?;
        }
        terms.give.iter().try_for_each(|goods| {
            let taken = books.mint(goods)?;
            self.put(books, taken, goods.stack_max)
        })
    }

    /// Destroys what is carried of an item, and then what is worn. Unless `id` is 0, of that stack
    /// alone.
    pub fn confiscate(&mut self, books: &mut Books, item: &str, count: i64, id: u64) -> Ruling {
        let is_meant = |stack: &Stack| stack.item == item && (id == 0 || stack.id == id);
        let carried = self.carried().filter(|it| is_meant(it)).map(|it| it.quantity);
        let mut lacking = count.saturating_sub(carried.sum());
        for stack in self.stacks.iter_mut().filter(|it| is_meant(it) && it.worn.is_some()) {
            if lacking > 0 {
                (lacking, stack.worn) = (lacking - stack.quantity, None);
            }
        }
        self.destroy(books, item, count, is_meant)
    }

    pub fn confiscate_all(&mut self, books: &mut Books) -> Ruling {
        while let Some(stack) = self.stacks.first_mut() {
            stack.worn = None;
            let (id, count) = (stack.id, stack.quantity);
            let taken = self.take(books, id, count)?;
            books.burn([taken]);
        }
        if self.gold > 0 { self.destroy(books, GOLD, self.gold, |_| true) } else { Ok(()) }
    }

    /// Tops up the stacks that are not worn, and then starts others.
    pub fn put(&mut self, books: &mut Books, mut taken: TakenGoods, stack_max: u32) -> Ruling {
        if taken.item == GOLD {
            let count = taken.count;
            let gold = self.gold.checked_add(count).filter(|&gold| gold <= COUNT_MAX);
            self.gold = gold.ok_or(ResultCode::BadCount)?;
            books.deliver(&mut taken, count, self.account(None), None);
        }
        let stack_max = i64::from(stack_max.max(1));
        while taken.count > 0 {
            let has_room = |stack: &Stack| {
                stack.item == taken.item && stack.worn.is_none() && stack.quantity < stack_max
            };
            let index = match self.stacks.iter().position(has_room) {
                Some(index) => index,
                None => self.start_stack(books, &taken, stack_max)?,
            };
            let stack = &mut self.stacks[index];
            let (id, count) = (stack.id, taken.count.min(stack_max.saturating_sub(stack.quantity)));
            stack.quantity += count;
            books.deliver(&mut taken, count, self.account(Some(id)), None);
        }
        Ok(())
    }

    /// Puts a stack on, in place of what is in that slot.
    pub fn put_on(&mut self, id: u64, slot: &str) -> Ruling {
        self.check_stack(id, 1)?;
        for stack in &mut self.stacks {
            if stack.id == id {
                stack.worn = Some(slot.into());
            } else if stack.worn.as_deref() == Some(slot) {
                stack.worn = None;
            }
        }
        Ok(())
    }

    pub fn take_off(&mut self, id: u64) -> Ruling {
        let index = self.index_of(id)?;
        ensure(self.stacks[index].worn.is_some(), ResultCode::NotUsable)?;
        self.check_room()?;
        self.stacks[index].worn = None;
        Ok(())
    }

    /// Destroys gold, or items from the oldest stacks that `is_meant` accepts and that are not
    /// worn.
    fn destroy(
        &mut self,
        books: &mut Books,
        item: &str,
        mut count: i64,
        is_meant: impl Fn(&Stack) -> bool,
    ) -> Ruling {
        ensure(count > 0, ResultCode::BadCount)?;
        while count > 0 {
            let oldest = self.carried().find(|it| it.item == item && is_meant(it));
            let taken = match oldest.map(|stack| (stack.id, stack.quantity)) {
                _ if item == GOLD => self.take_gold(books, count)?,
                Some((id, held)) => self.take(books, id, count.min(held))?,
                None => return Err(ResultCode::NotOwned),
            };
            count -= taken.count;
            books.burn([taken]);
        }
        Ok(())
    }

    /// Adds an empty stack for the item of `taken`, and gives its index.
    fn start_stack(
        &mut self,
        books: &mut Books,
        taken: &TakenGoods,
        stack_max: i64,
    ) -> Ruling<usize> {
        self.check_room()?;
        let (id, item) = (books.stack_id(taken, taken.count.min(stack_max)), taken.item.clone());
        self.stacks.push(Stack { holder: self.holder, id, item, quantity: 0, worn: None });
        Ok(self.stacks.len() - 1)
    }

    fn check_room(&self) -> Ruling {
        ensure(self.carried().count() < self.room, ResultCode::InventoryFull)
    }

    fn carried(&self) -> impl Iterator<Item = &Stack> {
        self.stacks.iter().filter(|stack| stack.worn.is_none())
    }

    fn index_of(&self, id: u64) -> Ruling<usize> {
        self.stacks.iter().position(|stack| stack.id == id).ok_or(ResultCode::NotOwned)
    }

    fn account(&self, stack: Option<u64>) -> Account {
        Account { character: Some(self.holder), stack }
    }
}
