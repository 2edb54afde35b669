//! The hooks that run for no entity: schedules, and operators' calls. The oldest node runs them.
//!
//! The database says which due times and calls are done, and commits each run once. So a run that a
//! crash cut short is simply repeated by the next oldest node.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{Custom, ResultCode},
    cluster::{
        CallAnswer, DueTime, Fetch, PendingCall, PrepareWorld, TransactForWorld, WorldPrepared,
        WorldTransacted, job, transact_for_world::Cause,
    },
    game::{Found, Publication, Spawn},
};
use tessera_rules::boundary::{Reads, Schedule, WorldEvent, WorldReply};

use super::Context;
use crate::core::store::Asker;

/// After an outage, a schedule runs for this many of its latest due times, and skips the earlier.
const CATCH_UP_MAX: u64 = 60;
/// How long runs rest after one has found the disk full.
const FULL_DISK_PAUSE_MS: u64 = 5000;

#[derive(Default)]
pub struct WorldHooks {
    /// The last edition for which the database has been made ready.
    prepared: Option<u64>,
    is_preparing: bool,
    /// By schedule: every due time up to this is done.
    done_ms: BTreeMap<String, u64>,
    /// By number. Each has a job in flight.
    runs: BTreeMap<u64, Run>,
    last_run: u64,
    /// The calls that were answered since the last heartbeat was sent, which may still list them.
    answered: BTreeSet<u64>,
    paused_until_ms: u64,
}

struct Run {
    event: WorldEvent,
    /// Of a call.
    action: Option<u64>,
    reads: Reads,
    /// They wait for the commit.
    publications: Vec<Publication>,
    spawns: Vec<Spawn>,
}

impl WorldHooks {
    /// Starts the runs that are due. To be called each tick, once the world variables are known.
    pub fn tick(&mut self, cx: &mut Context, edition: u64) {
        let Some(scripts) = cx.simulation.scripts().filter(|_| cx.membership.is_oldest()) else {
            return;
        };
        if self.prepared != Some(edition) {
            return self.prepare(cx, edition);
        }
        let now_ms = cx.now_ms();
        let due = scripts.schedules().iter().filter_map(|(name, &schedule)| {
            let due_ms = next_due_ms(schedule, *self.done_ms.get(name)?, now_ms)?;
            let is_it = |run: &Run| matches!(&run.event, WorldEvent::Due { schedule, .. } if schedule == name);
            (!self.runs.values().any(is_it)).then(|| WorldEvent::Due { schedule: name.clone(), due_ms })
        });
        Vec::from_iter(due).into_iter().for_each(|event| self.start(cx, event, None));
    }

    /// For each heartbeat that is sent: whether it is to bring the operators' calls.
    pub fn wants_calls(&mut self, cx: &Context) -> bool {
        self.answered.clear();
        cx.membership.is_oldest()
    }

    pub fn take_calls(&mut self, cx: &mut Context, calls: Vec<PendingCall>) {
        for PendingCall { action, name, fields } in calls {
            if !self.answered.contains(&action)
                && self.runs.values().all(|run| run.action != Some(action))
            {
                self.start(cx, WorldEvent::Call(Custom { name, fields }), Some(action));
            }
        }
    }

    pub fn finish_preparing(&mut self, edition: u64, prepared: WorldPrepared) {
        self.is_preparing = false;
        if prepared.is_finished {
            self.prepared = Some(edition);
            prepared.done_ms.into_iter().for_each(|(name, done_ms)| self.note_done(name, done_ms));
        }
    }

    pub fn finish_fetch(&mut self, cx: &mut Context, number: u64, found: Vec<Found>) {
        let mut run = self.runs.remove(&number).expect("its job was in flight");
        run.reads.load(found);
        self.advance(cx, run);
    }

    pub fn finish_commit(&mut self, cx: &mut Context, number: u64, decided: &WorldTransacted) {
        let Run { event, action, publications, spawns, .. } =
            self.runs.remove(&number).expect("its job was in flight");
        if decided.is_put_off {
            self.paused_until_ms = cx.now_ms() + FULL_DISK_PAUSE_MS;
        }
        // The next tick starts the schedule's run again, and the next heartbeat the call's.
        if decided.is_put_off || decided.is_stale {
            return;
        }
        self.answered.extend(action);
        let refusal = decided.codes().find(|&code| code != ResultCode::Ok);
        if let WorldEvent::Due { schedule, due_ms } = event {
            if let (Some(code), Some(scripts)) = (refusal, cx.simulation.scripts()) {
                let text =
                    format!("a transaction of the schedule `{schedule}` was refused as {code:?}");
                scripts.print(cx.now_ms(), &text);
            }
            self.note_done(schedule, due_ms);
        }
        if decided.is_fresh && refusal.is_none() {
            publications.into_iter().for_each(|publication| cx.publish(publication));
            spawns.into_iter().for_each(|spawn| cx.spawn(spawn));
        }
    }

    /// A world with no tables and no schedules needs no job.
    fn prepare(&mut self, cx: &mut Context, edition: u64) {
        let Some(scripts) = cx.simulation.scripts().filter(|_| !self.is_preparing) else { return };
        let (tables, schedules) =
            (scripts.tables(), Vec::from_iter(scripts.schedules().keys().cloned()));
        if tables.is_empty() && schedules.is_empty() {
            self.prepared = Some(edition);
            return;
        }
        self.is_preparing = true;
        let job =
            PrepareWorld { node: cx.node(), edition, tables, schedules, time_ms: cx.now_ms() };
        cx.jobs.ask(Asker::Preparation(edition), job::Kind::PrepareWorld(job));
    }

    fn note_done(&mut self, schedule: String, done_ms: u64) {
        self.done_ms.entry(schedule).and_modify(|it| *it = done_ms.max(*it)).or_insert(done_ms);
    }

    fn start(&mut self, cx: &mut Context, event: WorldEvent, action: Option<u64>) {
        if self.paused_until_ms <= cx.now_ms() {
            self.advance(
                cx,
                Run {
                    event,
                    action,
                    reads: Reads::default(),
                    publications: Vec::new(),
                    spawns: Vec::new(),
                },
            );
        }
    }

    /// Calls the hook, and sends the job that fetches what it lacks, or that commits what it did.
    /// A due time whose hook has failed is done too, or the schedule would never get past it.
    fn advance(&mut self, cx: &mut Context, mut run: Run) {
        let job = match cx.simulation.run_for_world(&run.event, &run.reads) {
            Err(reads) => {
                run.reads = *reads;
                job::Kind::Fetch(Fetch { queries: run.reads.missing().into() })
            }
            Ok(WorldReply { transactions, conditions, publications, spawns, result, refusal }) => {
                (run.publications, run.spawns) = (publications, spawns);
                let cause = match run.event.clone() {
                    WorldEvent::Due { schedule, due_ms } => {
                        Cause::Due(DueTime { schedule, due_ms })
                    }
                    WorldEvent::Call(_) => Cause::Answer(CallAnswer {
                        action: run.action.unwrap_or(0),
                        refusal,
                        result,
                    }),
                };
                job::Kind::TransactForWorld(TransactForWorld {
                    node: cx.node(),
                    transactions,
                    conditions,
                    cause: Some(cause),
                })
            }
        };
        self.last_run += 1;
        self.runs.insert(self.last_run, run);
        cx.jobs.ask(Asker::WorldHook(self.last_run), job);
    }
}

fn next_due_ms(schedule: Schedule, done_ms: u64, now_ms: u64) -> Option<u64> {
    let skipped_ms = now_ms.saturating_sub(CATCH_UP_MAX * schedule.period_ms);
    Some(schedule.due_after(done_ms.max(skipped_ms))).filter(|&due_ms| due_ms <= now_ms)
}
