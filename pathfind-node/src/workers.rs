//! The threads that search. One set answers what takes little work, and passes the rest to
//! another, so that no quick query waits behind a slow one.

use std::{io, sync::Arc, thread};

use tessera_proto::cluster::{ClosedDoors, FindPathsRequest, PathAnswer, PathQuery};
use tessera_runtime::metrics::{self, Counter};
use tokio::sync::{mpsc, oneshot};

use crate::spaces::Spaces;

/// About half a millisecond. A search that needs more starts again as a slow one.
const QUICK_BUDGET: u32 = 100_000;
/// A batch is split into tasks of this many queries, enough work to be worth waking a thread.
const TASK_QUERIES_MAX: usize = 32;
/// The bound of the task queue. When it is full, the rest of a batch goes unanswered.
const TASKS_MAX: usize = 512;
/// The bound of the slow queue. When it is full, a slow query goes unanswered.
const SLOW_QUERIES_MAX: usize = 1024;

/// What all the queries of a batch have in common.
struct Batch {
    spaces: Arc<Spaces>,
    closed_doors: Vec<ClosedDoors>,
    /// Has room for every answer.
    late: mpsc::Sender<PathAnswer>,
}

struct Task {
    batch: Arc<Batch>,
    queries: Vec<PathQuery>,
    reply: oneshot::Sender<Vec<PathAnswer>>,
}

pub struct Answers {
    pub quick: Vec<PathAnswer>,
    /// Ends with the last of the slow ones. Dropping it cancels those that have not begun.
    pub late: mpsc::Receiver<PathAnswer>,
}

/// The threads end when this is dropped.
pub struct Workers {
    tasks: flume::Sender<Task>,
    refusals: Counter,
}

impl Workers {
    /// Starts `threads` of each kind.
    pub fn start(threads: usize) -> io::Result<Self> {
        let (tasks, waiting_tasks) = flume::bounded(TASKS_MAX);
        let (queries, waiting_queries) = flume::bounded(SLOW_QUERIES_MAX);
        let slow =
            SlowLane { refusals: metrics::watch_channel("slow_searches", &queries), queries };
        for _ in 0..threads {
            let (tasks, slow) = (waiting_tasks.clone(), slow.clone());
            spawn("search", move || search_quickly(tasks, &slow))?;
            let queries = waiting_queries.clone();
            spawn("slow-search", move || search_to_the_end(queries))?;
        }
        Ok(Self { refusals: metrics::watch_channel("searches", &tasks), tasks })
    }

    /// Accepts queries from the start of the batch while there is room. `None` if it accepts none.
    pub async fn answer(&self, spaces: Arc<Spaces>, request: FindPathsRequest) -> Option<Answers> {
        let (sender, late) = mpsc::channel(request.queries.len().max(1));
        let batch = Arc::new(Batch { spaces, closed_doors: request.closed_doors, late: sender });
        let (mut queries, mut replies) = (request.queries.into_iter(), Vec::new());
        while queries.len() > 0 {
            let (reply, answers) = oneshot::channel();
            let queries = queries.by_ref().take(TASK_QUERIES_MAX).collect();
            if self.tasks.try_send(Task { batch: batch.clone(), queries, reply }).is_err() {
                self.refusals.inc();
                replies.first()?;
                break;
            }
            replies.push(answers);
        }
        let mut quick = Vec::new();
        for reply in replies {
            quick.extend(reply.await.unwrap_or_default());
        }
        Some(Answers { quick, late })
    }
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).spawn(work).map(drop)
}

#[derive(Clone)]
struct SlowLane {
    queries: flume::Sender<(Arc<Batch>, PathQuery)>,
    refusals: Counter,
}

fn search_quickly(tasks: flume::Receiver<Task>, slow: &SlowLane) {
    for Task { batch, queries, reply } in tasks {
        let mut answers = Vec::with_capacity(queries.len());
        batch.spaces.with_searcher(|searcher| {
            // A caller that has given up gets no more searching.
            for query in queries.into_iter().take_while(|_| !reply.is_closed()) {
                if let Ok(answer) = searcher.answer(&query, &batch.closed_doors, Some(QUICK_BUDGET))
                {
                    answers.push(answer);
                } else if slow.queries.try_send((batch.clone(), query)).is_err() {
                    slow.refusals.inc();
                }
            }
        });
        let _ = reply.send(answers);
    }
}

fn search_to_the_end(queries: flume::Receiver<(Arc<Batch>, PathQuery)>) {
    for (batch, query) in queries {
        if !batch.late.is_closed()
            && let Ok(answer) =
                batch.spaces.with_searcher(|it| it.answer(&query, &batch.closed_doors, None))
        {
            let _ = batch.late.try_send(answer);
        }
    }
}

#[cfg(test)]
mod tests {
    use tessera_world::{Area, Cell, Grid, Movement, path::Terrain};

    use super::*;

    fn query(id: u64, space: &str, start: Cell, goal: Cell) -> PathQuery {
        let (start, goal) = (Some(start.into()), Some(goal.into()));
        PathQuery { id, space: space.into(), start, goal, ..PathQuery::default() }
    }

    fn end_of(answer: &PathAnswer) -> Option<Cell> {
        answer.corners.last().map(|&cell| cell.into())
    }

    #[tokio::test]
    async fn a_slow_query_is_answered_after_the_rest_of_its_batch() {
        // Pillars, and a wall with its only gap at the far end.
        let is_blocked = |Cell { x, y }| x % 3 == 1 && y % 3 == 1 || x == 254 && y < 510;
        let terrain = Terrain::new(Grid::from_fn(512, 512, |cell| !is_blocked(cell)));
        let spaces = Arc::new(Spaces::new(Movement::EightWay, [("hall", &terrain)], None));
        let goals = [300, 5, 9].map(|x| Cell::new(x, 0));
        let queries = (0..).zip(goals).map(|(id, goal)| query(id, "hall", Cell::new(0, 3), goal));
        let request = FindPathsRequest { queries: queries.collect(), ..Default::default() };

        let workers = Workers::start(1).unwrap();
        let Answers { quick, mut late } = workers.answer(spaces, request).await.unwrap();
        assert_eq!(Vec::from_iter(quick.iter().flat_map(end_of)), goals[1..]);
        let slow = late.recv().await.unwrap();
        assert_eq!((slow.id, end_of(&slow)), (0, Some(goals[0])));
        assert_eq!(late.recv().await, None);
    }

    #[tokio::test]
    async fn each_batch_is_answered_for_its_own_doors() {
        let door = Area { x: 2, y: 0, width: 1, height: 1 };
        let terrain = Terrain::with_doors(Grid::from_ascii("....."), vec![door]);
        let spaces =
            Arc::new(Spaces::new(Movement::EightWay, [("a", &terrain), ("b", &terrain)], None));
        spaces.build_tables(1 << 20);
        let workers = Workers::start(1).unwrap();
        for (closed_in, ends) in
            [("a", [1, 4, 4]), ("b#1", [4, 1, 4]), ("b#2", [4, 4, 1]), ("b", [4, 4, 4])]
        {
            let across = |space| query(0, space, Cell::new(0, 0), Cell::new(4, 0));
            let request = FindPathsRequest {
                queries: ["a", "b#1", "b#2", "unknown"].map(across).into(),
                closed_doors: vec![ClosedDoors { space: closed_in.into(), doors: vec![0, 9] }],
                edition: 0,
            };
            let answers = workers.answer(spaces.clone(), request).await.unwrap().quick;
            let found = Vec::from_iter(answers.iter().map(|it| end_of(it).map(|cell| cell.x)));
            assert_eq!(found, [Some(ends[0]), Some(ends[1]), Some(ends[2]), None]);
        }
    }
}
