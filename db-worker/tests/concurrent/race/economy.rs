//! A group's scripts: a vault, letters, records and a schedule. It makes their transactions, and
//! works out from the outcomes alone what they should have stored.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{ResultCode as Code, Stack, script_value},
    cluster::{Fetched, WorldTransacted, job::Kind},
    game::{r#move::What, *},
};
use tessera_world::GOLD;

use super::{tally::Tally, transactions::any_goods};
use crate::{
    jobs::{self, goods},
    terms::{self, BAG, NOWHERE, step},
    worker::{Worker, extract},
};

const VAULT_STACKS: u32 = 4;
/// While so many are known to wait, no more are sent. So several reach for each.
const LETTERS_MAX: usize = 3;
/// If all transactions added to one record, its lock would hide any other that is missing.
const COUNTERS: usize = 8;

pub struct Economy {
    /// A container of the world's. The schedule has the same name.
    vault: String,
    /// By container and item.
    contents: BTreeMap<String, BTreeMap<String, i64>>,
    /// Those known to wait, with what is in each.
    letters: BTreeMap<String, Goods>,
    /// By reason, the transactions that were done. Each adds 1 to that field of any counter.
    counts: BTreeMap<String, f64>,
    /// A record that each bid raises by one, if it is still as it was read.
    lot: String,
    /// Its newest version that was fetched, and its value then.
    lot_as_read: (u64, f64),
    /// The versions from which a bid has succeeded.
    outbid: BTreeSet<u64>,
    /// Each stack and revision from which an update has succeeded.
    refined: BTreeSet<(u64, u64)>,
    /// By character.
    posted: BTreeMap<u64, u64>,
    /// Every due time up to this is known to be done. They count up from 1.
    done_ms: u64,
}

impl Economy {
    pub fn open(worker: &mut Worker, node: u64) -> Self {
        let [vault, lot] = ["vault", "lot"].map(|name| format!("{name} {}", jobs::serial()));
        let opens = vec![terms::open(&vault, 0, VAULT_STACKS)];
        worker.apply(jobs::transact_for_world(node, Terms { opens, ..Terms::default() }));
        let (contents, letters, counts, lot_as_read, outbid, refined, posted) = Default::default();
        Self {
            vault,
            contents,
            letters,
            counts,
            lot,
            lot_as_read,
            outbid,
            refined,
            posted,
            done_ms: 0,
        }
    }

    /// For a character that has this stack, or this much gold.
    pub fn draw(&self, stack: &Stack, recipient: u64) -> Terms {
        let own = goods(&stack.item, fastrand::i64(1..=stack.count.max(1)));
        let moving = |from, to, goods| Terms {
            moves: vec![step(from, to, What::Goods(goods))],
            ..Terms::default()
        };
        let (reason, terms) = match fastrand::u8(..12) {
            0..2 => ("deposit", moving(BAG, &self.vault, own)),
            2..4 => ("withdrawal", moving(&self.vault, BAG, any_goods())),
            4..6 => ("bid", self.bid()),
            6 if stack.id != 0 => ("refinement", refinement(stack)),
            _ if self.letters.len() >= LETTERS_MAX => ("collection", self.empty_a_letter(BAG)),
            _ => {
                let letter = format!("letter {}", jobs::serial());
                let opens = vec![terms::open(&letter, recipient, 1)];
                let posts = vec![terms::post(recipient, &letter)];
                ("letter", Terms { opens, posts, ..moving(BAG, &letter, own) })
            }
        };
        self.counted(reason, terms)
    }

    pub fn draw_for_node(&self, node: u64) -> Kind {
        match fastrand::u8(..4) {
            0 if !self.letters.is_empty() => {
                jobs::transact_for_world(node, self.counted("expiry", self.empty_a_letter(NOWHERE)))
            }
            0 | 1 => self.next_run(node),
            _ => terms::fetch(query::Kind::Record(terms::key(&self.lot))),
        }
    }

    /// Enters a transaction that has committed.
    pub fn post(&mut self, terms: &Terms) {
        for Move { from, to, what } in &terms.moves {
            let Some(What::Goods(goods)) = what else { unreachable!("no stack is moved by id") };
            for (name, sign) in [(terms::name_of(from), -1), (terms::name_of(to), 1)] {
                if ![BAG, NOWHERE].contains(&name) {
                    let contents = self.contents.entry(name.into()).or_default();
                    *contents.entry(goods.item.clone()).or_default() += sign * goods.count;
                }
            }
            self.letters.extend(terms.opens.iter().map(|it| (it.name.clone(), goods.clone())));
        }
        for letter in &terms.closes {
            assert!(self.letters.remove(letter).is_some(), "{letter} was emptied twice");
            self.contents.remove(letter);
        }
        for Condition { version, .. } in &terms.conditions {
            assert!(self.outbid.insert(*version), "two bids from one version have succeeded");
        }
        for Update { stack, attributes } in &terms.updates {
            let from = (*stack, attributes.as_ref().unwrap().revision);
            assert!(self.refined.insert(from), "two updates from one revision have succeeded");
        }
        terms.posts.iter().for_each(|it| *self.posted.entry(it.character).or_default() += 1);
        if !terms.reason.is_empty() {
            *self.counts.entry(terms.reason.clone()).or_default() += 1.0;
        }
    }

    pub fn see_lot(&mut self, fetched: &Fetched) {
        if let Some(found::Kind::Record(lot)) = &fetched.found[0].kind
            && lot.version > self.lot_as_read.0
        {
            self.lot_as_read = (lot.version, terms::number_in(value_of(lot)));
        }
    }

    /// Either this job has done the due time, or another did, whose outcome may have been lost.
    pub fn see_run(&mut self, due_ms: u64, outcome: &WorldTransacted, tally: &Tally) {
        assert!(outcome.codes().all(|code| code == Code::Ok), "{outcome:?}");
        tally.note(if outcome.codes.is_empty() { "due time: done before" } else { "due time" });
        if due_ms > self.done_ms {
            self.done_ms = due_ms;
            self.post(&self.interest());
        }
    }

    /// Compares with what is stored, while no job is in flight, and gives the containers.
    pub fn check(&mut self, worker: &mut Worker, node: u64, tally: &Tally) -> Vec<Container> {
        // After this, it no longer matters whether a job that was fenced had committed before.
        let outcome = extract!(WorldTransacted, worker.apply(self.next_run(node)));
        self.see_run(self.done_ms + 1, &outcome, tally);

        let mut sums = BTreeMap::<String, f64>::new();
        for record in (0..COUNTERS).filter_map(|index| worker.record(&self.counter(index))) {
            let script_value::Kind::Table(table) = value_of(&record) else { panic!("{record:?}") };
            for (reason, sum) in &table.fields {
                *sums.entry(reason.clone()).or_default() +=
                    terms::number_in(sum.kind.as_ref().unwrap());
            }
        }
        assert_eq!(sums, self.counts, "the sums (left) are not their adds");
        let price = worker.record(&self.lot).map_or(0.0, |lot| terms::number_in(value_of(&lot)));
        assert_eq!(price, self.outbid.len() as f64, "the price (left) is not its bids");

        let check_one = |(name, expected): (&String, &mut BTreeMap<String, i64>)| {
            let container = worker.container(name).unwrap_or_else(|| panic!("{name} is lost"));
            let mut held = BTreeMap::from([(GOLD.to_owned(), container.gold)]);
            for stack in &container.stacks {
                *held.entry(stack.item.clone()).or_default() += stack.count;
            }
            [&mut held, expected].into_iter().for_each(|it| it.retain(|_, count| *count != 0));
            assert_eq!(held, *expected, "{name} (left) differs from the books");
            assert!(container.stacks.len() <= container.size as usize, "{container:?}");
            container
        };
        self.contents.iter_mut().map(check_one).collect()
    }

    /// How many messages each character has been posted, if any.
    pub fn posted(&self) -> &BTreeMap<u64, u64> {
        &self.posted
    }

    fn counted(&self, reason: &str, mut terms: Terms) -> Terms {
        terms.writes.push(terms::add_one(&self.counter(fastrand::usize(..COUNTERS)), reason));
        Terms { reason: reason.into(), ..terms }
    }

    fn counter(&self, index: usize) -> String {
        format!("counter {index} of {}", self.vault)
    }

    fn bid(&self) -> Terms {
        let (version, price) = self.lot_as_read;
        Terms {
            conditions: vec![terms::condition(&self.lot, version)],
            moves: vec![step(BAG, &self.vault, What::Goods(goods(GOLD, 1)))],
            writes: vec![terms::put(&self.lot, price + 1.0)],
            ..Terms::default()
        }
    }

    fn empty_a_letter(&self, to: &str) -> Terms {
        let (letter, goods) = fastrand::choice(&self.letters).unwrap();
        let moves = vec![step(letter, to, What::Goods(goods.clone()))];
        Terms { moves, closes: vec![letter.clone()], ..Terms::default() }
    }

    fn next_run(&self, node: u64) -> Kind {
        jobs::run_schedule(node, &self.vault, self.done_ms + 1, self.interest())
    }

    /// What the schedule does at each due time. Nothing refuses it.
    fn interest(&self) -> Terms {
        let moves = vec![step(NOWHERE, &self.vault, What::Goods(goods(GOLD, 1)))];
        self.counted("interest", Terms { moves, ..Terms::default() })
    }
}

fn refinement(stack: &Stack) -> Terms {
    let attributes = Some(stack.attributes.clone().unwrap_or_default());
    Terms { updates: vec![Update { stack: stack.id, attributes }], ..Terms::default() }
}

fn value_of(record: &Record) -> &script_value::Kind {
    record.value.as_ref().and_then(|value| value.kind.as_ref()).unwrap()
}
