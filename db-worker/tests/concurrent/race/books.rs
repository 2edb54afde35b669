//! What a group should have, worked out from the outcomes of its jobs alone.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{Inventory, ScriptValue},
    cluster::{job::Kind, *},
    game::{r#move::What, transaction::Kind as Do, *},
};
use tessera_world::GOLD;

use super::request::Request;
use crate::{
    jobs,
    terms::{BAG, name_of},
};

/// As the audit counts them: in bags, in containers or on the ground, where gold is a stack too.
#[derive(Debug, Default, PartialEq)]
pub struct Totals {
    pub stacks: i64,
    pub gold: i64,
    pub containers: u64,
}

pub struct Books {
    /// By item, over all characters, so a trade changes nothing.
    held: BTreeMap<String, i64>,
    ground: Totals,
    /// Those on the ground whose entities are known, oldest first.
    heaps: Vec<GroundItem>,
    /// A world variable that each swap raises by one.
    counter: String,
    swaps: u64,
    /// The once-only keys of this round, by character.
    paid: BTreeSet<(usize, String)>,
    round: u64,
}

impl Books {
    pub fn new() -> Self {
        let (held, ground, heaps, paid) = Default::default();
        let counter = format!("counter {}", jobs::serial());
        Self { held, ground, heaps, counter, swaps: 0, paid, round: 0 }
    }

    pub fn heaps(&self) -> &[GroundItem] {
        &self.heaps
    }

    /// Succeeds unless another is ahead of it.
    pub fn next_swap(&self) -> Swap {
        let value = |count: u64| (count > 0).then(|| ScriptValue::from(count as f64));
        Swap { name: self.counter.clone(), from: value(self.swaps), to: value(self.swaps + 1) }
    }

    pub fn any_once_key(&self) -> String {
        format!("quest {} of round {}", fastrand::u8(..2), self.round)
    }

    pub fn add_heaps(&mut self, heaps: Vec<GroundItem>) {
        self.heaps.extend(heaps);
    }

    /// Enters a transaction that has committed.
    pub fn post(&mut self, request: &Request) {
        match (&request.job, request.transaction()) {
            (Kind::DropLoot(loot), _) => {
                loot.goods.iter().for_each(|goods| self.lay(1, &goods.item, goods.count));
            }
            (Kind::TransactForWorld(job), _) => {
                job.transactions[0].swaps.iter().for_each(|swap| self.count(swap));
            }
            (_, Some(Do::Grant(goods))) => self.hold(&goods.item, goods.count),
            (_, Some(Do::Consume(_))) => self.hold(&request.stack_item, -1),
            (_, Some(Do::Discard(discard))) => {
                self.hold(&request.stack_item, -discard.count);
                self.lay(1, &request.stack_item, discard.count);
            }
            (_, Some(Do::Collect(Collect { entity, .. }))) => {
                let index = self.heaps.iter().position(|heap| heap.entity == *entity);
                let index = index.unwrap_or_else(|| panic!("heap {entity} was collected twice"));
                let heap = self.heaps.remove(index);
                self.lay(-1, &heap.item, heap.count);
                self.hold(&heap.item, heap.count);
            }
            (_, Some(Do::Terms(Terms { take, give, once, swaps, moves, .. }))) => {
                for Move { from, to, what } in moves {
                    let Some(What::Goods(goods)) = what else { continue };
                    let [from, to] = [from, to].map(|place| i64::from(name_of(place) == BAG));
                    self.hold(&goods.item, (to - from) * goods.count);
                }
                take.iter().for_each(|goods| self.hold(&goods.item, -goods.count));
                give.iter().for_each(|goods| self.hold(&goods.item, goods.count));
                swaps.iter().for_each(|swap| self.count(swap));
                let key = (request.actor.unwrap(), once.clone());
                assert!(once.is_empty() || self.paid.insert(key), "`{once}` was paid twice");
            }
            _ => {}
        }
    }

    /// Compares with what is stored, while no job is in flight, and starts the next round.
    pub fn close_round(
        &mut self,
        stored: &[Inventory],
        containers: &[Container],
        counter: Option<&ScriptValue>,
    ) -> Totals {
        assert_eq!(counter, self.next_swap().from.as_ref(), "the counter (left) is not its swaps");
        let stacks = Vec::from_iter(stored.iter().flat_map(|inventory| &inventory.stacks));
        let gold = stored.iter().map(|inventory| inventory.gold).sum();
        let mut held = BTreeMap::from([(GOLD.to_owned(), gold)]);
        stacks.iter().for_each(|it| *held.entry(it.item.clone()).or_default() += it.count);
        [&mut held, &mut self.held].into_iter().for_each(|it| it.retain(|_, count| *count != 0));
        assert_eq!(held, self.held, "the inventories (left) differ from the books");

        self.paid.clear();
        self.round += 1;
        let contained: usize = containers.iter().map(|it| it.stacks.len()).sum();
        Totals {
            stacks: self.ground.stacks + (stacks.len() + contained) as i64,
            gold: self.ground.gold + gold + containers.iter().map(|it| it.gold).sum::<i64>(),
            containers: containers.len() as u64,
        }
    }

    fn hold(&mut self, item: &str, count: i64) {
        *self.held.entry(item.into()).or_default() += count;
    }

    /// `heaps` is 1 for one that is put down, and -1 for one that is taken.
    fn lay(&mut self, heaps: i64, item: &str, count: i64) {
        self.ground.stacks += heaps;
        self.ground.gold += if item == GOLD { heaps * count } else { 0 };
    }

    fn count(&mut self, swap: &Swap) {
        assert_eq!(swap, &self.next_swap(), "two swaps from one value have succeeded");
        self.swaps += 1;
    }
}
