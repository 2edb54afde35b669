//! One job's bookkeeping. Goods are stored only through an [`Entry`]. So every move is entered in
//! the ledger, and every change is posted to the nodes that show it.

use std::{
    array,
    collections::{BTreeMap, BTreeSet},
};

use tessera_proto::{
    cluster::{Changes, GroundChange},
    stored::PendingMessage,
};

use super::{
    Refusable,
    inventory::{inventory_of, stacks_of, want_inventory},
};
use crate::{
    batch::{Attempt, Rows, Series},
    jobs::together,
    rules::{
        Ruling,
        bag::Bag,
        balance::Balance,
        books::{Books, Holder, New},
    },
    tables::{
        characters::Save,
        containers::{ContainedStack, Container},
        feed::Topic,
        goods::{Heap, Stack},
        ledger::NewEntry,
        receipts::Cause,
    },
};

pub struct Entry<'a> {
    pub rows: &'a mut Rows,
    /// Those that the job has posted, for its `Changes`.
    pub messages: Vec<PendingMessage>,
    reason: &'static str,
    script_reason: Option<String>,
    cause: Option<Cause>,
    /// The characters whose `Inventory` has changed.
    touched: BTreeSet<u64>,
    ground: BTreeMap<Topic, GroundChange>,
    balance: Balance,
}

impl<'a> Entry<'a> {
    pub fn open(rows: &'a mut Rows, reason: &'static str, cause: Option<Cause>) -> Self {
        Self {
            rows,
            messages: Vec::new(),
            reason,
            script_reason: None,
            cause,
            touched: BTreeSet::new(),
            ground: BTreeMap::new(),
            balance: Balance::default(),
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        self.cause
    }

    /// Gives the entries from here on a script's reason, or none if it is empty.
    pub fn explain(&mut self, script_reason: &str) {
        self.script_reason = (!script_reason.is_empty()).then(|| script_reason.into());
    }

    pub fn bag(&mut self, holder: u64, slots: u32) -> Attempt<Bag> {
        let (stacks, save) = (stacks_of(self.rows, holder), self.rows.expect::<Save>(holder)?);
        let stacks = stacks?.into_iter().map(Stack::shown).collect();
        Ok(Bag::of_character(holder, save.gold, stacks, slots))
    }

    /// Runs a rule on these characters' bags, and stores what it leaves in them.
    pub fn with_bags<const N: usize, T>(
        &mut self,
        holders: [u64; N],
        slots: u32,
        rule: impl FnOnce(&mut Books, &mut [Bag; N]) -> Ruling<T>,
    ) -> Refusable<T> {
        let before = together(holders.into_iter().map(|holder| self.bag(holder, slots)))?;
        let mut bags = array::from_fn(|index| before[index].clone());
        let value = self.with_books(|books| rule(books, &mut bags))?;
        before.into_iter().zip(bags).try_for_each(|(before, after)| self.store(before, after))?;
        Ok(value)
    }

    /// Stores what a rule has left in a bag or a container.
    pub fn store(&mut self, before: Bag, after: Bag) -> Attempt {
        if before == after {
            return Ok(());
        }
        self.balance.note_bag(&before, &after)?;
        let (gold, stacks) = (after.gold, [before.stacks, after.stacks].map(Vec::into_iter));
        match after.holder {
            Holder::Character(id) => {
                let [old, new] = stacks.map(|all| Vec::from_iter(all.map(|it| Stack::of(id, it))));
                self.rows.replace(&old, &new)?;
                self.touched.insert(id);
                let save = self.rows.expect::<Save>(id)?;
                self.rows.put(Save { gold, ..save })
            }
            Holder::Container(name) => {
                let [old, new] =
                    stacks.map(|all| Vec::from_iter(all.map(|it| ContainedStack::of(&name, it))));
                self.rows.replace(&old, &new)?;
                let container = self.rows.get(name)?.expect("its goods were loaded with it");
                self.rows.put(Container { gold, ..container })
            }
        }
    }

    pub fn with_books<T>(&mut self, rule: impl FnOnce(&mut Books) -> Ruling<T>) -> Refusable<T> {
        let mut new_id = |new| {
            self.rows.new_id(match new {
                New::Stack => Series::Stacks,
                New::Heap => Series::Heaps,
            })
        };
        let mut books = Books::open(&mut new_id);
        let value = rule(&mut books)?;
        let (subject, operation) = self.cause.map(|it| (it.subject, it.operation)).unzip();
        for mut entry in books.close()? {
            self.balance.note_entry(&entry);
            if entry.reason.is_empty() {
                entry.reason = self.reason.into();
            }
            let (time_ms, script_reason) = (self.rows.now_ms, self.script_reason.clone());
            self.rows.enter(NewEntry { time_ms, script_reason, subject, operation, ..entry });
        }
        Ok(value)
    }

    /// Notes that the character's inventory has changed in something other than goods, such as an
    /// offer.
    pub fn touch(&mut self, character: u64) {
        want_inventory(self.rows, character);
        self.touched.insert(character);
    }

    pub fn add_heap(&mut self, heap: Heap) -> Attempt {
        self.balance.note_heap_added(&heap);
        self.ground_change(&heap).added.push(heap.clone().shown());
        self.rows.put(heap)
    }

    pub fn remove_heap(&mut self, heap: &Heap) -> Attempt {
        self.balance.note_heap_removed(heap);
        self.ground_change(heap).removed.push(heap.entity);
        self.rows.remove(heap)
    }

    /// Checks that the books balance, raises the versions of the inventories, posts all that has
    /// changed, and gives it. The inventory of `actor` is left out, since its owner has it from the
    /// job's outcome.
    pub fn close(self, actor: Option<u64>) -> Attempt<Changes> {
        let Self { rows, messages, touched, ground, balance, .. } = self;
        balance.check()?;
        let others = touched.iter().copied().filter(|&character| Some(character) != actor);
        for &character in &touched {
            let save = rows.expect::<Save>(character)?;
            rows.put(Save { inventory_version: save.inventory_version + 1, ..save })?;
        }
        let inventories = together(others.map(|character| inventory_of(rows, character)))?;
        for owned in inventories.iter().filter(|owned| owned.owner != 0) {
            let changes = Changes { inventories: vec![owned.clone()], ..Changes::default() };
            rows.post(Topic::Node(owned.owner), &changes);
        }
        let mut changes = Changes { inventories, messages, ..Changes::default() };
        for (topic, change) in ground {
            let posted = Changes { ground: vec![change], ..Changes::default() };
            rows.post(topic, &posted);
            changes.ground.extend(posted.ground);
            changes.commit = rows.commit();
        }
        Ok(changes)
    }

    fn ground_change(&mut self, heap: &Heap) -> &mut GroundChange {
        let zone = heap.in_zone();
        let change = self.ground.entry(Topic::of(&zone));
        change.or_insert(GroundChange { zone: Some(zone), ..GroundChange::default() })
    }
}
