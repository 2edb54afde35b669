//! One job's bookkeeping. Goods are stored only through an [`Entry`]. So every move is entered in
//! the ledger, and every change is posted to the nodes that show it.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::cluster::{Changes, GroundChange};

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
        books::{Books, New},
    },
    tables::{characters::Save, feed::Topic, goods::Heap, ledger::NewEntry, receipts::Cause},
};

pub struct Entry<'a> {
    pub rows: &'a mut Rows,
    reason: &'static str,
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
            reason,
            cause,
            touched: BTreeSet::new(),
            ground: BTreeMap::new(),
            balance: Balance::default(),
        }
    }

    pub fn bag(&mut self, holder: u64, slots: u32) -> Attempt<Bag> {
        let (stacks, save) = (stacks_of(self.rows, holder), self.rows.expect::<Save>(holder)?);
        Ok(Bag::new(holder, save.gold, stacks?, slots))
    }

    /// Runs a rule on these characters' bags, and stores what it leaves in them.
    pub fn with_bags<const N: usize, T>(
        &mut self,
        holders: [u64; N],
        slots: u32,
        rule: impl FnOnce(&mut Books, &mut [Bag; N]) -> Ruling<T>,
    ) -> Refusable<T> {
        let bags = together(holders.into_iter().map(|holder| self.bag(holder, slots)))?;
        let before = Vec::from_iter(bags.iter().map(|bag| bag.stacks.clone()));
        let mut bags = bags.try_into().ok().expect("there is one for each holder");
        let value = self.with_books(|books| rule(books, &mut bags))?;
        for (bag, before) in bags.into_iter().zip(before) {
            let Bag { holder, gold, ref stacks, .. } = bag;
            let save = self.rows.expect::<Save>(holder)?;
            if *stacks != before || gold != save.gold {
                self.balance.note_bag(save.gold, &before, &bag)?;
                self.rows.replace(&before, stacks)?;
                self.touched.insert(holder);
                self.rows.put(Save { gold, ..save })?;
            }
        }
        Ok(value)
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
        for entry in books.close()? {
            self.balance.note_entry(&entry);
            let (time_ms, reason) = (self.rows.now_ms, self.reason.into());
            self.rows.enter(NewEntry { time_ms, reason, subject, operation, ..entry });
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
        let Self { rows, touched, ground, balance, .. } = self;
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
        let mut changes = Changes { inventories, ..Changes::default() };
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
