//! What one character or container holds: stacking, room, binding, and what is worn.

use tessera_proto::{
    client::{Attributes, ResultCode, Stack},
    game::Goods,
};
use tessera_world::{COUNT_MAX, GOLD};

use super::{
    Ruling, attributes,
    books::{Account, Books, Holder, TakenGoods},
    ensure,
};
use crate::tables::containers::Container;

/// No world's bag and no container has more. It bounds the rows that one transaction can make.
pub const SLOTS_MAX: u32 = 256;

#[derive(Clone, PartialEq)]
pub struct Bag {
    pub holder: Holder,
    pub gold: i64,
    /// Oldest first.
    pub stacks: Vec<Stack>,
    /// The character whose bound items it may hold. The world's containers have none.
    owner: Option<u64>,
    /// How many stacks may be carried.
    room: usize,
}

impl Bag {
    /// A character that is already over the limit may keep as many stacks as it has.
    pub fn of_character(id: u64, gold: i64, stacks: Vec<Stack>, slots: u32) -> Self {
        let mut bag =
            Self { holder: Holder::Character(id), gold, stacks, owner: Some(id), room: 0 };
        bag.room = bag.carried().count().max(slots.min(SLOTS_MAX) as usize);
        bag
    }

    pub fn of_container(container: Container, stacks: Vec<Stack>) -> Self {
        let Container { name, owner, size, gold } = container;
        Self { holder: Holder::Container(name), gold, stacks, owner, room: size as usize }
    }

    pub fn is_empty(&self) -> bool {
        self.gold == 0 && self.stacks.is_empty()
    }

    pub fn check_gold(&self, count: i64) -> Ruling {
        ensure(count > 0, ResultCode::BadCount)?;
        ensure(count <= self.gold, ResultCode::NotOwned)
    }

    /// The stack, if `count` of it can be taken.
    pub fn check_stack(&self, id: u64, count: i64) -> Ruling<&Stack> {
        ensure(count > 0, ResultCode::BadCount)?;
        let stack = &self.stacks[self.index_of(id)?];
        ensure(stack.worn.is_empty(), ResultCode::NotUsable)?;
        ensure(count <= stack.count, ResultCode::NotOwned)?;
        Ok(stack)
    }

    pub fn take_gold(&mut self, books: &mut Books, count: i64) -> Ruling<TakenGoods> {
        self.check_gold(count)?;
        self.gold -= count;
        Ok(books.send(GOLD.into(), count, self.account(None), false))
    }

    pub fn take(&mut self, books: &mut Books, id: u64, count: i64) -> Ruling<TakenGoods> {
        let Stack { item, attributes, .. } = self.check_stack(id, count)?.clone();
        let index = self.index_of(id)?;
        self.stacks[index].count -= count;
        let is_whole = self.stacks[index].count == 0;
        if is_whole {
            self.stacks.remove(index);
        }
        Ok(books.send(item, count, self.account(Some(id)), is_whole).with(attributes, self.owner))
    }

    /// Takes of a stack, unless its item has been updated since it was at `revision`.
    pub fn take_unchanged(
        &mut self,
        books: &mut Books,
        id: u64,
        count: i64,
        revision: u64,
    ) -> Ruling<TakenGoods> {
        attributes::check_revision(self.check_stack(id, count)?, revision)?;
        self.take(books, id, count)
    }

    /// Takes gold, or items from the oldest stacks that are not worn. Unique items go last.
    pub fn take_any(
        &mut self,
        books: &mut Books,
        item: &str,
        count: i64,
    ) -> Ruling<Vec<TakenGoods>> {
        self.take_among(books, item, count, |_| true)
    }

    /// Destroys one of a stack.
    pub fn consume(&mut self, books: &mut Books, id: u64) -> Ruling {
        let taken = self.take(books, id, 1)?;
        books.burn([taken]);
        Ok(())
    }

    /// Destroys what is carried of an item, and then what is worn. Unless `id` is 0, of that stack
    /// alone.
    pub fn confiscate(&mut self, books: &mut Books, item: &str, count: i64, id: u64) -> Ruling {
        let is_meant = |stack: &Stack| stack.item == item && (id == 0 || stack.id == id);
        let carried = self.carried().filter(|it| is_meant(it)).map(|it| it.count);
        let mut lacking = count.saturating_sub(carried.sum());
        let mut worn =
            Vec::from_iter(self.stacks.iter_mut().filter(|it| is_meant(it) && !it.worn.is_empty()));
        worn.sort_by_key(|it| attributes::is_unique(it));
        for stack in worn {
            if lacking > 0 {
                lacking -= stack.count;
                stack.worn.clear();
            }
        }
        self.take_among(books, item, count, is_meant).map(|taken| books.burn(taken))
    }

    pub fn confiscate_all(&mut self, books: &mut Books) -> Ruling {
        while let Some(stack) = self.stacks.first_mut() {
            stack.worn.clear();
            let (id, count) = (stack.id, stack.count);
            let taken = self.take(books, id, count)?;
            books.burn([taken]);
        }
        if self.gold > 0 {
            let taken = self.take_gold(books, self.gold)?;
            books.burn([taken]);
        }
        Ok(())
    }

    /// Makes new goods here.
    pub fn grant(&mut self, books: &mut Books, goods: &Goods) -> Ruling {
        let taken = books.mint(goods)?;
        self.put(books, taken, goods.stack_max)
    }

    /// Tops up the stacks that are not worn, and then starts others. An item with attributes is
    /// always a stack of its own.
    pub fn put(&mut self, books: &mut Books, mut taken: TakenGoods, stack_max: u32) -> Ruling {
        taken.check_receiver(self.owner)?;
        if taken.item == GOLD {
            let count = taken.count;
            let gold = self.gold.checked_add(count).filter(|&gold| gold <= COUNT_MAX);
            self.gold = gold.ok_or(ResultCode::BadCount)?;
            books.deliver(&mut taken, count, self.account(None), None);
        }
        let stack_max = if taken.attributes.is_some() { 1 } else { i64::from(stack_max.max(1)) };
        while taken.count > 0 {
            let has_room = |stack: &Stack| {
                let is_alike = stack.item == taken.item && stack.attributes.is_none();
                is_alike && stack.worn.is_empty() && stack.count < stack_max
            };
            let index = match self.stacks.iter().position(has_room) {
                Some(index) => index,
                None => self.start_stack(books, &taken, stack_max)?,
            };
            let stack = &mut self.stacks[index];
            let (id, count) = (stack.id, taken.count.min(stack_max.saturating_sub(stack.count)));
            stack.count += count;
            books.deliver(&mut taken, count, self.account(Some(id)), None);
        }
        Ok(())
    }

    /// Replaces the attributes of a stack of one, worn or not.
    pub fn update(&mut self, books: &mut Books, id: u64, wanted: &Attributes) -> Ruling {
        let (index, account) = (self.index_of(id)?, self.account(Some(id)));
        let stack = &mut self.stacks[index];
        stack.attributes = Some(attributes::updated(stack, wanted)?);
        books.note_update(account, stack);
        Ok(())
    }

    /// Puts a stack on, in place of what is in that slot.
    pub fn put_on(&mut self, id: u64, slot: &str) -> Ruling {
        self.check_stack(id, 1)?;
        for stack in &mut self.stacks {
            if stack.id == id {
                stack.worn = slot.into();
            } else if stack.worn == slot {
                stack.worn.clear();
            }
        }
        Ok(())
    }

    pub fn take_off(&mut self, id: u64) -> Ruling {
        let index = self.index_of(id)?;
        ensure(!self.stacks[index].worn.is_empty(), ResultCode::NotUsable)?;
        self.check_room()?;
        self.stacks[index].worn.clear();
        Ok(())
    }

    /// As `take_any`, from the stacks that `is_meant` accepts.
    fn take_among(
        &mut self,
        books: &mut Books,
        item: &str,
        mut count: i64,
        is_meant: impl Fn(&Stack) -> bool,
    ) -> Ruling<Vec<TakenGoods>> {
        ensure(count > 0, ResultCode::BadCount)?;
        let mut taken_goods = Vec::new();
        while count > 0 {
            let meant = self.carried().filter(|it| it.item == item && is_meant(it));
            let first = meant.min_by_key(|it| attributes::is_unique(it));
            let taken = match first.map(|stack| (stack.id, stack.count)) {
                _ if item == GOLD => self.take_gold(books, count)?,
                Some((id, held)) => self.take(books, id, count.min(held))?,
                None => return Err(ResultCode::NotOwned),
            };
            count -= taken.count;
            taken_goods.push(taken);
        }
        Ok(taken_goods)
    }

    /// Adds an empty stack for the item of `taken`, and gives its index.
    fn start_stack(
        &mut self,
        books: &mut Books,
        taken: &TakenGoods,
        stack_max: i64,
    ) -> Ruling<usize> {
        self.check_room()?;
        let id = books.stack_id(taken, taken.count.min(stack_max));
        let (item, attributes) = (taken.item.clone(), taken.attributes.clone());
        self.stacks.push(Stack { id, item, attributes, ..Stack::default() });
        Ok(self.stacks.len() - 1)
    }

    fn check_room(&self) -> Ruling {
        let full = match self.holder {
            Holder::Character(_) => ResultCode::InventoryFull,
            Holder::Container(_) => ResultCode::ContainerFull,
        };
        ensure(self.carried().count() < self.room, full)
    }

    fn carried(&self) -> impl Iterator<Item = &Stack> {
        self.stacks.iter().filter(|stack| stack.worn.is_empty())
    }

    fn index_of(&self, id: u64) -> Ruling<usize> {
        self.stacks.iter().position(|stack| stack.id == id).ok_or(ResultCode::NotOwned)
    }

    fn account(&self, stack: Option<u64>) -> Account {
        Account { holder: Some(self.holder.clone()), stack }
    }
}
