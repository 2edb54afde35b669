//! The jobs that wait for a lane, and the order in which they go when there are too many.

use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use tessera_proto::{
    JobClass,
    cluster::{Job, Transact, job::Kind, transact::Decision},
    game::{Terms, Transaction, transaction},
};

use super::call::Call;
use crate::{
    Database,
    task::{Group, Task},
};

/// Of each class. Past it a job fails, and its sender tries again later.
pub const JOBS_MAX: usize = 65_536;
/// Whatever else waits, each of these gets up to one in so many of a batch's places.
const SHARES: [(JobClass, usize); 3] =
    [(JobClass::Command, 4), (JobClass::LogIn, 8), (JobClass::Loot, 32)];
/// That many records or moves of a script's cost about as much as an ordinary job.
const PARTS_PER_PLACE: usize = 4;
/// A batch costs the server as much as some twenty jobs do. So once batches start more often than
/// this, one joins those in flight only when it is full, or when its jobs have waited this long.
const FILLING_MAX: Duration = Duration::from_millis(20);
/// That rate is judged over this long, since calls from many nodes come at the same instant.
const LEAD_MAX: Duration = Duration::from_millis(300);

pub struct Ticket {
    pub task: Box<Task>,
    pub call: Arc<Call>,
    /// Of the job in its call.
    pub index: u32,
}

pub type Chore = Box<dyn FnOnce(&mut Database) + Send>;

pub enum Work {
    /// All of one group.
    Batch(Vec<Ticket>),
    Chore(Chore),
}

#[derive(Default)]
pub struct Queue {
    waiting: Mutex<Waiting>,
    filled: Condvar,
}

#[derive(Default)]
struct Waiting {
    by_class: [VecDeque<Ticket>; JobClass::ALL.len()],
    chores: VecDeque<Chore>,
    busy_lanes: usize,
    /// When the batches so far would have ended, had each taken `FILLING_MAX` in turn.
    paced_until: Option<Instant>,
    is_closed: bool,
}

impl Queue {
    /// Gives back those for which there is no room. Ones that are `returning` go first, and always fit.
    pub fn add(&self, tickets: Vec<Ticket>, returning: bool) -> Vec<Ticket> {
        let (mut waiting, mut refused) = (self.waiting(), Vec::new());
        if returning {
            tickets.into_iter().rev().for_each(|it| waiting.of(it.task.job.class()).push_front(it));
        } else {
            for ticket in tickets {
                let class = waiting.of(ticket.task.job.class());
                if class.len() < JOBS_MAX { class.push_back(ticket) } else { refused.push(ticket) }
            }
        }
        self.filled.notify_one();
        refused
    }

    pub fn add_chore(&self, chore: Chore) {
        self.waiting().chores.push_back(chore);
        self.filled.notify_one();
    }

    /// Waits for work, which lasts until `finish`. `None` once the queue is closed and empty.
    pub fn take(&self, jobs_max: usize) -> Option<Work> {
        let mut waiting = self.waiting();
        loop {
            waiting = match waiting.wait_left(jobs_max) {
                None if waiting.is_closed => return None,
                None => self.filled.wait(waiting).expect(NO_POISON),
                Some(Duration::ZERO) => break,
                Some(left) => self.filled.wait_timeout(waiting, left).expect(NO_POISON).0,
            };
        }
        waiting.note_start();
        let work = waiting.take(jobs_max);
        if waiting.wait_left(jobs_max).is_some() {
            self.filled.notify_one();
        }
        work
    }

    pub fn finish(&self) {
        self.waiting().busy_lanes -= 1;
    }

    pub fn close(&self) {
        self.waiting().is_closed = true;
        self.filled.notify_all();
    }

    /// Of the fullest class.
    pub fn depth(&self) -> usize {
        self.waiting().by_class.iter().map(VecDeque::len).max().unwrap_or(0)
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().expect(NO_POISON)
    }
}

const NO_POISON: &str = "a panic ends the process";

impl Waiting {
    fn of(&mut self, class: JobClass) -> &mut VecDeque<Ticket> {
        &mut self.by_class[class as usize]
    }

    fn note_start(&mut self) {
        let lead = (self.lead() + FILLING_MAX).min(LEAD_MAX);
        (self.busy_lanes, self.paced_until) = (self.busy_lanes + 1, Some(Instant::now() + lead));
    }

    /// How far the batches are ahead of one in each `FILLING_MAX`.
    fn lead(&self) -> Duration {
        self.paced_until.map_or(Duration::ZERO, |until| until - Instant::now())
    }

    /// How long a free lane should let the queue fill. `None` if it is empty.
    fn wait_left(&self, jobs_max: usize) -> Option<Duration> {
        let oldest = self.by_class.iter().filter_map(|it| Some(it.front()?.call.received)).min();
        let is_full = self.by_class.iter().map(VecDeque::len).sum::<usize>() >= jobs_max;
        let is_quiet = self.lead() < LEAD_MAX / 2;
        if !self.chores.is_empty()
            || oldest.is_some() && (is_full || is_quiet || self.busy_lanes == 0)
        {
            return Some(Duration::ZERO);
        }
        oldest.map(|received| FILLING_MAX.saturating_sub(received.elapsed()))
    }

    fn take(&mut self, jobs_max: usize) -> Option<Work> {
        let first = JobClass::ALL.into_iter().find(|&class| !self.of(class).is_empty());
        if first != Some(JobClass::Cluster)
            && let Some(chore) = self.chores.pop_front()
        {
            return Some(Work::Chore(chore));
        }
        let group = Group::of(first?);
        let shares = SHARES.map(|(class, one_in)| (class, jobs_max / one_in));
        let rest = JobClass::ALL.map(|class| (class, jobs_max));
        let (mut batch, mut free) = (Vec::new(), jobs_max);
        for (class, places) in shares.into_iter().chain(rest).filter(|it| Group::of(it.0) == group)
        {
            let left_for_others = free.saturating_sub(places);
            while free > left_for_others
                && let Some(ticket) = self.of(class).pop_front()
            {
                free = free.saturating_sub(places_for(&ticket.task.job));
                batch.push(ticket);
            }
        }
        // Its caller has had its answer from another db-worker, or will ask again.
        batch.retain(|ticket| !ticket.call.is_withdrawn());
        batch.sort_by_key(|ticket| ticket.task.job.class());
        Some(Work::Batch(batch))
    }
}

/// A script's job may do the work of a hundred others. A batch of such jobs must still commit within
/// its time-out, and its locks must fit in the database's table.
fn places_for(job: &Job) -> usize {
    let parts = |terms: &Terms| terms.conditions.len() + terms.writes.len() + terms.moves.len();
    let parts = match &job.kind {
        Some(Kind::Transact(Transact {
            decision:
                Some(Decision::Transaction(Transaction {
                    kind: Some(transaction::Kind::Terms(terms)),
                    ..
                })),
            ..
        })) => parts(terms),
        Some(Kind::TransactForWorld(job)) => {
            job.conditions.len() + job.transactions.iter().map(parts).sum::<usize>()
        }
        Some(Kind::Fetch(job)) => job.queries.len(),
        _ => 0,
    };
    1 + parts / PARTS_PER_PLACE
}

#[cfg(test)]
mod tests {
    use tessera_proto::cluster::TransactForWorld;

    use super::*;

    fn add(queue: &Queue, call: &Arc<Call>, kind: Kind, count: usize) -> usize {
        let ticket = |_| Ticket {
            task: Task::new(kind.clone().into()).into(),
            call: call.clone(),
            index: 0,
        };
        queue.add((0..count).map(ticket).collect(), false).len()
    }

    /// How many of each class the next batch has.
    fn take(queue: &Queue) -> Vec<(&'static str, usize)> {
        let Some(Work::Batch(batch)) = queue.take(64) else { panic!() };
        queue.finish();
        let classes = Vec::from_iter(batch.iter().map(|ticket| ticket.task.job.class()));
        classes.chunk_by(JobClass::eq).map(|run| (run[0].name(), run.len())).collect()
    }

    #[test]
    fn heartbeats_go_alone_and_then_saves_commands_log_ins_and_loot_with_a_share_for_each() {
        let (queue, (call, _answers)) = (Queue::default(), Call::new(None));
        add(&queue, &call, Kind::DropLoot(Default::default()), 70);
        add(&queue, &call, Kind::OpenSession(Default::default()), 30);
        add(&queue, &call, Kind::Transact(Default::default()), 60);
        add(&queue, &call, Kind::Checkpoint(Default::default()), 60);
        add(&queue, &call, Kind::Heartbeat(Default::default()), 2);
        assert_eq!(take(&queue), [("cluster", 2)]);
        assert_eq!(take(&queue), [("save", 38), ("command", 16), ("log_in", 8), ("loot", 2)]);
        assert_eq!(take(&queue), [("save", 22), ("command", 32), ("log_in", 8), ("loot", 2)]);
        assert_eq!(take(&queue), [("command", 12), ("log_in", 14), ("loot", 38)]);
    }

    #[test]
    fn a_job_with_many_writes_takes_the_places_of_many() {
        let (queue, (call, _answers)) = (Queue::default(), Call::new(None));
        for (writes, count) in [(1000, 2), (60, 5)] {
            let transactions =
                vec![Terms { writes: vec![Default::default(); writes], ..Terms::default() }];
            add(
                &queue,
                &call,
                Kind::TransactForWorld(TransactForWorld { transactions, ..Default::default() }),
                count,
            );
        }
        assert_eq!([(); 4].map(|()| take(&queue)), [1, 1, 4, 1].map(|count| [("command", count)]));
    }

    #[test]
    fn a_full_class_refuses_only_its_own_and_a_withdrawn_call_is_not_applied() {
        let (queue, (call, answers)) = (Queue::default(), Call::new(None));
        assert_eq!(add(&queue, &call, Kind::DropLoot(Default::default()), JOBS_MAX + 3), 3);
        assert_eq!(add(&queue, &call, Kind::Checkpoint(Default::default()), 1), 0);
        drop(answers);
        assert_eq!(take(&queue), []);
    }
}
