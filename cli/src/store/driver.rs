//! Stands in for a few zone nodes: it sends their characters' jobs, and takes the outcomes.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use tessera_proto::cluster::{Holding, Job, Join, Outcome, Place, Retire, job, outcome};
use tessera_runtime::store::{JobQueue, Store};
use tokio::time::timeout;

use super::character::{Character, Work, ZONES, zone};

/// Each sends batches of its own, so the db-worker has one to work on while another is answered.
const NODES: u32 = 4;
/// The store is sent each job until it answers, so only a time-out shows that it has gone.
const SILENCE_MAX: Duration = Duration::from_secs(30);

pub struct Driver {
    store: Store,
    nodes: Vec<Node>,
    /// A job's number is its character's index here.
    characters: Vec<Character>,
    sent: Vec<Instant>,
    outcomes: flume::Receiver<Vec<(u64, Outcome)>>,
}

struct Node {
    id: u64,
    queue: JobQueue,
    /// Its characters that wait for their turn.
    idle: VecDeque<usize>,
    in_flight: usize,
}

impl Driver {
    /// The nodes join, and share the zones.
    pub async fn start(store: &Store, character_count: u32) -> anyhow::Result<Self> {
        let (sink, outcomes) = flume::unbounded();
        let (mut nodes, mut placement) = (Vec::new(), Vec::new());
        for first_zone in 0..NODES {
            let join = job::Kind::Join(Join { nonce: fastrand::u64(1..) });
            let id = match answer(store.decide(join)).await? {
                outcome::Kind::Joined(joined) => joined.node,
                other => bail!("the store refused a zone node: {other:?}"),
            };
            let queue = JobQueue::start(store, sink.clone(), |outcomes| outcomes);
            nodes.push(Node { id, queue, idle: VecDeque::new(), in_flight: 0 });
            let zones = (first_zone..ZONES).step_by(NODES as usize).map(zone).collect();
            placement.push(Holding { node: id, zones });
        }
        let version = answer(store.roster()).await?.version;
        answer(store.decide(job::Kind::Place(Place { version, placement }))).await?;
        let character = |index| Character::new(index, nodes[(index % NODES) as usize].id);
        let characters = Vec::from_iter((0..character_count).map(character));
        let sent = vec![Instant::now(); characters.len()];
        let mut driver = Self { store: store.clone(), nodes, characters, sent, outcomes };
        driver.line_up();
        Ok(driver)
    }

    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Gives every character a turn again. No job may be in flight.
    pub fn line_up(&mut self) {
        for (first, node) in self.nodes.iter_mut().enumerate() {
            node.idle = (first..self.characters.len()).step_by(NODES as usize).collect();
        }
    }

    pub fn has_jobs_in_flight(&self) -> bool {
        self.nodes.iter().any(|node| node.in_flight > 0)
    }

    /// Sends jobs until `size` are in flight, or no character is idle. No node exceeds its share.
    pub fn send(&mut self, work: Work, size: usize) {
        let (now, now_ms) = (Instant::now(), self.store.clock().now_ms());
        let mut room = size.saturating_sub(self.nodes.iter().map(|node| node.in_flight).sum());
        for node in &mut self.nodes {
            let share = size.div_ceil(NODES as usize).saturating_sub(node.in_flight);
            let count = share.min(room).min(node.idle.len());
            room -= count;
            let jobs = Vec::from_iter(node.idle.drain(..count).map(|index| {
                self.sent[index] = now;
                (index as u64, Job::from(self.characters[index].job(work, now_ms)))
            }));
            if !jobs.is_empty() {
                node.in_flight += jobs.len();
                node.queue.submit(jobs);
            }
        }
    }

    /// Takes one batch of outcomes, and gives the time at which it came. `goes_on` hears of each
    /// job's character, latency and that time. It says whether the character gets another turn.
    pub async fn receive(
        &mut self,
        work: Work,
        mut goes_on: impl FnMut(&Character, Duration, Instant) -> bool,
    ) -> anyhow::Result<Instant> {
        let outcomes = answer(self.outcomes.recv_async()).await??;
        let now = Instant::now();
        for (number, outcome) in outcomes {
            let index = number as usize;
            let character = &mut self.characters[index];
            character.handle_outcome(work, outcome.kind.context("an outcome is empty")?)?;
            let node = &mut self.nodes[index % NODES as usize];
            node.in_flight -= 1;
            if goes_on(character, now - self.sent[index], now) {
                node.idle.push_back(index);
            }
        }
        Ok(now)
    }

    /// The nodes end, so that the database does not list them as living.
    pub async fn retire(self) -> anyhow::Result<()> {
        for node in &self.nodes {
            answer(self.store.decide(job::Kind::Retire(Retire { node: node.id }))).await?;
        }
        Ok(())
    }
}

async fn answer<T>(request: impl Future<Output = T>) -> anyhow::Result<T> {
    let answer = timeout(SILENCE_MAX, request).await.ok();
    answer.with_context(|| format!("the database has committed no job for {SILENCE_MAX:?}"))
}
