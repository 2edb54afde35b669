//! The threads that do the database's work, each on a connection of its own. A lane takes all that
//! waits in its queue, so batches grow with the load.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
    time::Instant,
};

use tessera_proto::cluster::{Decided, Job, Lineage, Outcome, outcome};
use tokio::{
    sync::{mpsc, oneshot},
    task::spawn_blocking,
};

use super::{
    call::{Answer, Call},
    meters::Meters,
    queue::{Queue, Ticket, Work},
};
use crate::{
    Database, Error,
    error::Result,
    lineage::Testimony,
    sql::{Access, Dialect},
    task::{self, Group, Task},
};

/// Batches of goods that one db-worker has in flight on PostgreSQL.
const GOODS_LANES: usize = 4;

/// Some of these may be one and the same.
struct Queues {
    cluster: Arc<Queue>,
    goods: Arc<Queue>,
    /// The jobs of those two that keep losing a key. Only their lanes ever wait for one.
    contended: [Arc<Queue>; 2],
    reads: Arc<Queue>,
    look_ups: Arc<Queue>,
    chores: Arc<Queue>,
}

pub struct Lanes {
    queues: Queues,
    threads: Mutex<Vec<JoinHandle<Database>>>,
    /// Rises with each batch that the database has answered.
    progress: AtomicU64,
    meters: Meters,
}

impl Lanes {
    pub fn start(database: Database) -> Result<Arc<Self>> {
        let (queues, plan) = Queues::plan(database.connection.dialect());
        let mut databases = Vec::new();
        for &(_, access) in &plan[1..] {
            databases.push(Database { connection: database.connection.sibling(access)? });
        }
        let meters = Meters::new(queues.goods.clone());
        let lanes =
            Arc::new(Self { queues, meters, threads: Mutex::default(), progress: 0.into() });
        for ((queue, _), database) in plan.into_iter().zip([database].into_iter().chain(databases))
        {
            let (own, thread) = (lanes.clone(), thread::Builder::new().name("database".into()));
            let thread = thread.spawn(move || own.work(&queue, database)).map_err(Error::Io)?;
            lanes.threads.lock().expect("a panic ends the process").push(thread);
        }
        Ok(lanes)
    }

    /// To drop the answers withdraws the jobs that still wait.
    pub fn decide(
        &self,
        jobs: Vec<Job>,
        seen: Option<Arc<Lineage>>,
    ) -> mpsc::UnboundedReceiver<Answer> {
        let (call, answers) = Call::new(seen);
        let ticket =
            |(job, index)| Ticket { task: Task::new(job).into(), call: call.clone(), index };
        let mut refused = self.queues.add(jobs.into_iter().zip(0..).map(ticket).collect(), false);
        self.meters.refusals.inc_by(refused.len() as u64);
        for Ticket { task, .. } in &mut refused {
            task.outcome = Some(outcome::Kind::Failed("the db-worker has too many jobs".into()));
        }
        answer(refused, None, &Testimony::default());
        answers
    }

    pub fn progress(&self) -> u64 {
        self.progress.load(Ordering::Relaxed)
    }

    /// Does it between two batches, unless the caller has gone by then.
    pub async fn run<T: Send + 'static>(
        &self,
        chore: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, done) = oneshot::channel();
        self.queues.chores.add_chore(Box::new(move |database| {
            if !reply.is_closed() {
                let _ = reply.send(chore(database));
            }
        }));
        done.await.map_err(|_| Error::Unavailable("the db-worker is stopping".into()))?
    }

    /// Finishes what is queued, and closes the database.
    pub async fn close(&self) {
        self.queues.all().for_each(|queue| queue.close());
        let threads = std::mem::take(&mut *self.threads.lock().expect("a panic ends the process"));
        // The first lane's connection closes last: only one that writes can leave an SQLite file
        // whole, with nothing in its log.
        let close = || threads.into_iter().rev().for_each(|thread| drop(thread.join()));
        let _ = spawn_blocking(close).await;
    }

    fn work(&self, queue: &Queue, mut database: Database) -> Database {
        let jobs_max = task::jobs_per_batch_max(database.connection.dialect());
        while let Some(work) = queue.take(jobs_max) {
            match work {
                Work::Chore(chore) => chore(&mut database),
                Work::Batch(tickets) if tickets.is_empty() => {}
                Work::Batch(tickets) => self.apply(tickets, &mut database),
            }
            queue.finish();
        }
        database
    }

    fn apply(&self, mut tickets: Vec<Ticket>, database: &mut Database) {
        self.meters.note_waits(&tickets);
        let start = Instant::now();
        let mut seen = Vec::from_iter(tickets.iter().filter_map(|it| it.call.seen.clone()));
        seen.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let mut testimony = Testimony { seen, ..Testimony::default() };
        let mut tasks = Vec::from_iter(tickets.iter_mut().map(|ticket| &mut *ticket.task));
        let clock = task::attempt(&mut database.connection, &mut tasks, Some(&mut testimony));
        self.progress.fetch_add(clock.is_some().into(), Ordering::Relaxed);
        self.meters.note_batch(&tickets, start);
        let (decided, lost) = tickets.into_iter().partition(|it| it.task.outcome.is_some());
        self.queues.add(lost, true);
        answer(decided, clock, &testimony);
    }
}

/// One answer for each call, unless that would be very large.
fn answer(tickets: Vec<Ticket>, clock: Option<(u64, Instant)>, testimony: &Testimony) {
    let mut by_call = BTreeMap::<_, (Arc<Call>, Vec<Decided>)>::new();
    for Ticket { task, call, index } in tickets {
        let (_, decided) = by_call.entry(Arc::as_ptr(&call)).or_insert((call, Vec::new()));
        decided.push(Decided { index, outcome: Some(Outcome { kind: task.outcome }) });
    }
    by_call.into_values().for_each(|(call, decided)| call.answer(decided, clock, testimony));
}

impl Queues {
    /// Also gives each lane's queue and access. The first lane writes.
    fn plan(dialect: Dialect) -> (Self, Vec<(Arc<Queue>, Access)>) {
        let mut lanes = Vec::new();
        let mut queue = |count, access| {
            let queue = Arc::<Queue>::default();
            lanes.extend(vec![(queue.clone(), access); count]);
            queue
        };
        let queues = match dialect {
            Dialect::Sqlite => {
                let (writes, reads) = (queue(1, Access::Write), queue(1, Access::Read));
                let [cluster, goods, chores] = [(); 3].map(|()| writes.clone());
                let contended = [writes.clone(), writes];
                Self { cluster, goods, contended, chores, look_ups: reads.clone(), reads }
            }
            Dialect::Postgres => {
                let (cluster, goods) = (queue(1, Access::Write), queue(GOODS_LANES, Access::Write));
                let contended = [(); 2].map(|()| queue(1, Access::Write));
                let chores = queue(1, Access::Write);
                let reads = queue(1, Access::Read);
                Self { cluster, goods, contended, reads, look_ups: chores.clone(), chores }
            }
        };
        (queues, lanes)
    }

    fn all(&self) -> impl Iterator<Item = &Arc<Queue>> {
        let Self { cluster, goods, contended, reads, look_ups, chores } = self;
        [cluster, goods, reads, look_ups, chores].into_iter().chain(contended)
    }

    fn of(&self, group: Group) -> &Arc<Queue> {
        match group {
            Group::Cluster => &self.cluster,
            Group::Goods => &self.goods,
            Group::Reads => &self.reads,
            Group::LookUps => &self.look_ups,
        }
    }

    /// As [`Queue::add`].
    fn add(&self, mut tickets: Vec<Ticket>, returning: bool) -> Vec<Ticket> {
        let queue_of = |Ticket { task, .. }: &Ticket| match task.keeps_losing() {
            true => &self.contended[usize::from(task.group() != Group::Cluster)],
            false => self.of(task.group()),
        };
        let mut refused = Vec::new();
        while let Some(queue) = tickets.first().map(queue_of) {
            let alike = tickets.extract_if(.., |ticket| Arc::ptr_eq(queue_of(ticket), queue));
            refused.extend(queue.add(alike.collect(), returning));
        }
        refused
    }
}
