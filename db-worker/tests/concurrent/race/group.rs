//! A few characters on two nodes, who deal only with each other. It makes their jobs, for
//! whichever worker asks, and takes the outcomes.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
    sync::Arc,
};

use tessera_proto::{
    client::{Inventory, ResultCode as Code},
    cluster::{job::Kind, outcome::Kind as Outcome, *},
    game::*,
};

use super::{
    books::{Books, Totals},
    character::Character,
    economy::Economy,
    request::Request,
    tally::Tally,
    transactions::{self, HEAPS_MAX},
};
use crate::{
    jobs,
    worker::{Worker, extract},
};

const CHARACTERS: usize = 12;
/// How many jobs are remembered, to be sent again late.
const SENT_MAX: usize = 256;
/// A copy of one of the last so many is likely to race with the original.
const JUST_SENT: usize = 6;
/// So many jobs in a row with no transaction among them mean that the test would never end.
const IDLE_JOBS_MAX: u32 = 10_000;

pub struct Group<'a> {
    nodes: [u64; 2],
    last_dead: Option<u64>,
    characters: Vec<Character>,
    /// By character.
    jobs_in_flight: [u32; CHARACTERS],
    books: Books,
    economy: Economy,
    /// Newest first.
    sent: VecDeque<Arc<Request>>,
    failed: Vec<Arc<Request>>,
    idle_jobs: u32,
    tally: &'a Tally<'a>,
}

impl<'a> Group<'a> {
    pub fn enter(worker: &mut Worker, tally: &'a Tally) -> Self {
        let nodes = [worker.join(), worker.join()];
        let economy = Economy::open(worker, nodes[0]);
        let players = nodes.into_iter().flat_map(|node| worker.enter(node, CHARACTERS / 2));
        Self {
            nodes,
            last_dead: None,
            characters: players.map(Character::new).collect(),
            jobs_in_flight: [0; CHARACTERS],
            books: Books::new(),
            economy,
            sent: VecDeque::new(),
            failed: Vec::new(),
            idle_jobs: 0,
            tally,
        }
    }

    pub fn any_node(&self) -> u64 {
        fastrand::choice(self.nodes).unwrap()
    }

    pub fn character_ids(&self) -> Vec<u64> {
        self.characters.iter().map(|character| character.lease.character).collect()
    }

    pub fn posted(&self) -> &BTreeMap<u64, u64> {
        self.economy.posted()
    }

    /// All that have failed, and then others until there are as many as wanted.
    pub fn draw(&mut self, wanted: usize) -> Vec<Arc<Request>> {
        let mut batch = mem::take(&mut self.failed);
        while batch.len() < wanted {
            let copy = match fastrand::u8(..100) {
                0..8 => self.sent.get(fastrand::usize(..JUST_SENT)),
                8..12 => self.sent.get(fastrand::usize(..SENT_MAX)),
                _ => None,
            };
            batch.push(copy.cloned().unwrap_or_else(|| self.draw_new()));
        }
        batch
    }

    pub fn hear(&mut self, request: Arc<Request>, outcome: &Outcome) {
        if let Outcome::Failed(cause) = outcome {
            request.note_failure(cause);
            return self.failed.push(request);
        }
        if request.note_outcome(outcome) {
            self.hear_first(&request, outcome);
        } else {
            self.tally.note("repeat");
        }
        match (outcome, request.due_ms()) {
            (Outcome::Fetched(fetched), _) => self.economy.see_lot(fetched),
            (Outcome::WorldTransacted(run), Some(due_ms)) => {
                self.economy.see_run(due_ms, run, self.tally);
            }
            _ => {}
        }
        if let Outcome::Changes(changes)
        | Outcome::Transacted(Transacted { changes: Some(changes), .. }) = outcome
        {
            self.books.add_heaps(request.note_heaps(changes));
            for owned in &changes.inventories {
                let index = self.index_of(owned.character);
                self.characters[index].see_inventory(owned.inventory.as_ref().unwrap(), self.tally);
            }
        }
    }

    /// `found` is where each character was, just after the node's death was acknowledged.
    pub fn bury(&mut self, node: u64, heir: u64, found: &[Whereabouts]) {
        self.tally.note("death");
        self.nodes = self.nodes.map(|it| if it == node { heir } else { it });
        self.last_dead = Some(node);
        for (character, found) in self.characters.iter_mut().zip(found) {
            assert_ne!(found.owner, node, "a dead node owns {}", character.name);
            character.see_whereabouts(found);
        }
    }

    /// No job may be in flight.
    pub fn check_books(&mut self, worker: &mut Worker) -> Totals {
        let ids = self.character_ids().into_iter();
        let stored = Vec::from_iter(ids.map(|id| worker.database.inventory(id).unwrap()));
        for (character, stored) in self.characters.iter_mut().zip(&stored) {
            assert!(stored.version >= character.inventory.version, "{stored:?} has gone back");
            character.see_inventory(stored, self.tally);
        }
        self.check_parties(&stored);
        // A swap that changes nothing still tells the value.
        let look = Swap { from: None, to: None, ..self.books.next_swap() };
        let looked =
            extract!(WorldTransacted, worker.apply(jobs::swap_variable(self.any_node(), look)));
        let counter = looked.changes.unwrap().variables.remove(0).value;
        let containers = self.economy.check(worker, self.nodes[0], self.tally);
        self.books.close_round(&stored, &containers, counter.as_ref())
    }

    fn check_parties(&self, stored: &[Inventory]) {
        for party in stored.iter().filter_map(|inventory| inventory.party.as_ref()) {
            for member in &party.members {
                let theirs = stored[self.index_of(member.character)].party.as_ref();
                assert_eq!(theirs, Some(party), "two members see different parties");
            }
        }
    }

    fn draw_new(&mut self) -> Arc<Request> {
        let of_node = |job| Request::new(job, None, String::new());
        let request = Arc::new(match fastrand::u8(..100) {
            0..3 => of_node(jobs::swap_variable(self.any_node(), self.books.next_swap())),
            3..8 if self.books.heaps().len() < HEAPS_MAX => of_node(jobs::kill(
                self.any_node(),
                vec![transactions::any_goods(), transactions::any_goods()],
            )),
            8..15 => of_node(self.economy.draw_for_node(self.any_node())),
            _ => self.draw_for_character(),
        });
        self.sent.truncate(SENT_MAX - 1);
        self.sent.push_front(request.clone());
        request
    }

    fn draw_for_character(&mut self) -> Request {
        // Mostly one that is idle, since a job that another overtakes does nothing.
        let candidates = (0..4).map(|_| fastrand::usize(..CHARACTERS));
        let actor = candidates.min_by_key(|&index| self.jobs_in_flight[index]).unwrap();
        self.jobs_in_flight[actor] += 1;
        let lease = self.characters[actor].lease;
        let neighbour = self.nodes[usize::from(self.nodes[0] == lease.node)];
        let target = self.last_dead.filter(|_| fastrand::u8(..3) == 0).unwrap_or(neighbour);
        let (mut job, stack_item) = match self.characters[actor].draw_move(target) {
            Some(job) => (job, String::new()),
            None if fastrand::u8(..10) == 0 => {
                (Kind::Checkpoint(jobs::checkpoint(lease)), String::new())
            }
            None => {
                let (transaction, stack_item) =
                    transactions::draw(actor, &self.characters, &self.books, &self.economy);
                (jobs::transact(lease, transaction), stack_item)
            }
        };
        self.characters[actor].note_messages_in(&mut job);
        Request::new(job, Some(actor), stack_item)
    }

    fn hear_first(&mut self, request: &Request, outcome: &Outcome) {
        if let Some(actor) = request.actor {
            self.jobs_in_flight[actor] -= 1;
            let node = self.any_node();
            self.characters[actor].hear(&request.job, outcome, node, self.tally);
        }
        let Some(code) = request.code() else {
            self.idle_jobs += 1;
            return assert!(self.idle_jobs < IDLE_JOBS_MAX, "nothing commits: {outcome:?}");
        };
        self.idle_jobs = 0;
        self.tally.note_transaction(request.name(), code);
        if code == Code::Ok {
            self.books.post(request);
            request.terms().into_iter().for_each(|terms| self.economy.post(terms));
        }
    }

    fn index_of(&self, id: u64) -> usize {
        self.characters.iter().position(|character| character.lease.character == id).unwrap()
    }
}
