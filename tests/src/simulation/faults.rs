//! The faults that are injected, and how each one ends.

use std::mem;

use tessera_gateway::core as gateway;
use tessera_proto::{
    cluster::{Transact, TransactForWorld, job, transact::Decision, transact_for_world::Cause},
    game::{Transaction, transaction},
};

use super::{
    GATEWAYS_MAX, NODES_MAX, Plan, Simulation,
    links::{self, KEEP_ALIVE_MS},
    world,
};
use crate::{Cluster, Host, Message, TICK_MS};

/// Some faults end before anyone notices, and some outlast keep-alive and the death watch.
const DURATIONS_MS_MAX: [u64; 3] = [500, 3000, 7000];
const DELAY_MS_MAX: u64 = 600;

pub struct Faults {
    /// Each with the time at which it is due.
    recoveries: Vec<(u64, Recovery)>,
    armed: Option<ArmedFault>,
    last_gateway: u64,
}

#[derive(Clone, Copy)]
enum Recovery {
    Release(Host, Host),
    Hasten(Host, Host),
    Wake(Host),
    /// The end of a gateway that was told to stop.
    Crash(Host),
    StartNode,
    StartGateway,
    /// The process has fetched the newest edition.
    Reload(Host),
}

/// A fault that waits for the next job of some kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArmedFault {
    step: Step,
    moment: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    HandOff,
    PassSpawnGroup,
    Claim,
    Accept,
    AnyTransaction,
    /// A script's read, between the two runs of its hook.
    Fetch,
    /// A due time, or an operator's call.
    WorldHook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    BeforeCommit,
    AfterCommit,
}

impl Faults {
    pub fn new(cluster: &Cluster) -> Self {
        Self { recoveries: Vec::new(), armed: None, last_gateway: cluster.setup.gateways }
    }

    /// If a fault is holding messages up: how long they may still take once it has ended.
    pub fn delay_ms(&self) -> Option<u64> {
        let delays = self.recoveries.iter().filter_map(|(_, recovery)| match recovery {
            Recovery::Hasten(..) => Some(DELAY_MS_MAX),
            Recovery::Release(..) | Recovery::Wake(_) => Some(0),
            _ => None,
        });
        delays.max()
    }
}

impl Simulation {
    pub(super) fn strike_at_random(&mut self) {
        if self.plan.fault_interval_ms.is_none_or(|mean_ms| self.rng.u64(..mean_ms) >= TICK_MS) {
            return;
        }
        let Some(host) = self.rng.choice(self.cluster.processes()) else { return };
        let pair = self.rng.choice(links::pairs(&self.cluster)).filter(|_| self.rng.u32(..4) != 0);
        let ends @ (one, other) = pair.unwrap_or((host, Host::Database));
        let (from, to) = if self.rng.bool() { ends } else { (other, one) };
        self.tally.faults += 1;
        let kinds = match self.plan {
            Plan { has_scripts: true, .. } => 26,
            Plan { has_creatures: true, .. } => 23,
            _ => 20,
        };
        match self.rng.u32(..kinds) {
            0 => {
                let jitter_ms = [0, 5, 40, 150][self.rng.usize(..4)];
                self.note(format_args!("jitter is {jitter_ms} ms"));
                self.cluster.network.jitter_ms = jitter_ms;
            }
            1 => {
                let (delay_ms, for_ms) =
                    (self.rng.u64(..DELAY_MS_MAX), self.recover_later(Recovery::Hasten(from, to)));
                self.note(format_args!("{from:?} to {to:?} takes {delay_ms} ms, for {for_ms} ms"));
                self.cluster.network.delay(from, to, delay_ms);
            }
            2..4 => {
                let for_ms = self.recover_later(Recovery::Release(from, to));
                self.note(format_args!("nothing gets from {from:?} to {to:?} for {for_ms} ms"));
                self.cluster.network.hold(from, to);
            }
            4..6 => {
                self.note(format_args!("the link of {one:?} and {other:?} breaks"));
                self.break_link(ends, 300);
            }
            6..8 => self.drop_client(),
            8 => self.pause(host),
            9 => self.crash(host),
            10 => self.drain(host),
            11 => self.start_node(),
            12 => {
                let for_ms = self.duration_ms();
                self.note(format_args!("the database is away for {for_ms} ms"));
                self.store.away_until_ms = self.cluster.now_ms + for_ms;
            }
            13..16 => {
                let for_ms = self.duration_ms();
                self.note(format_args!("calls to the database fail at random for {for_ms} ms"));
                self.store.flaky_until_ms = self.cluster.now_ms + for_ms;
            }
            16 => self.skew_clock(host),
            20..23 => self.reload(),
            23 => self.arm(Step::Fetch),
            24.. => self.arm(Step::WorldHook),
            _ => {
                let steps = [
                    Step::HandOff,
                    Step::PassSpawnGroup,
                    Step::Claim,
                    Step::Accept,
                    Step::AnyTransaction,
                ];
                let step = steps[self.rng.usize(..steps.len())];
                self.arm(step);
                if step == Step::PassSpawnGroup {
                    self.start_node();
                }
            }
        }
    }

    fn arm(&mut self, step: Step) {
        let moment = if self.rng.bool() { Moment::BeforeCommit } else { Moment::AfterCommit };
        self.faults.armed = Some(ArmedFault { step, moment });
    }

    /// Fires the armed fault if it was waiting for this job. Returns the process that it struck.
    pub(super) fn fire_armed_fault(
        &mut self,
        sender: Host,
        job: &job::Kind,
        moment: Moment,
    ) -> Option<Host> {
        let (step, target) = match job {
            job::Kind::HandOff(job) => (Step::HandOff, Some(job.target)),
            job::Kind::PassSpawnGroup(job) => (Step::PassSpawnGroup, Some(job.target)),
            job::Kind::Claim(_) => (Step::Claim, None),
            job::Kind::Transact(Transact {
                decision: Some(Decision::Transaction(Transaction { kind, .. })),
                ..
            }) => {
                let is_accept = matches!(kind, Some(transaction::Kind::Accept(_)));
                (if is_accept { Step::Accept } else { Step::AnyTransaction }, None)
            }
            job::Kind::Fetch(_) => (Step::Fetch, None),
            job::Kind::TransactForWorld(TransactForWorld {
                node,
                cause: Some(Cause::Due(_) | Cause::Answer(_)),
                ..
            }) => (Step::WorldHook, Some(*node)),
            _ => return None,
        };
        let armed = self.faults.armed.take_if(|armed| *armed == ArmedFault { step, moment })?;
        let anyone = self.rng.choice(self.cluster.processes())?;
        let victim =
            self.rng.choice([sender, sender, target.map_or(anyone, Host::Zone), anyone])?;
        self.note(format_args!("{armed:?} of {sender:?}"));
        self.tally.world_hook_faults += u64::from(step == Step::WorldHook && victim == sender);
        if self.rng.u32(..3) == 0 {
            self.pause(victim)
        } else {
            self.crash(victim)
        }
        Some(victim)
    }

    pub(super) fn skew_clock(&mut self, host: Host) {
        let ahead_ms = self.rng.i64(-self.plan.skew_ms_max..=self.plan.skew_ms_max);
        if ahead_ms != 0 {
            self.note(format_args!("{host:?} reads a clock that is {ahead_ms} ms ahead"));
        }
        self.cluster.read_clock(host, ahead_ms);
    }

    pub(super) fn recover_what_is_due(&mut self) {
        let now_ms = self.cluster.now_ms;
        let due =
            Vec::from_iter(self.faults.recoveries.extract_if(.., |(due_ms, _)| *due_ms <= now_ms));
        due.into_iter().for_each(|(_, recovery)| self.recover(recovery));
    }

    /// Clocks stay as they are, and late copies of jobs still come.
    pub(super) fn stop_faults(&mut self) {
        self.note(format_args!("the faults stop"));
        while !self.faults.recoveries.is_empty() {
            mem::take(&mut self.faults.recoveries)
                .into_iter()
                .for_each(|(_, recovery)| self.recover(recovery));
        }
        (self.store.away_until_ms, self.store.flaky_until_ms) = (0, 0);
        (self.faults.armed, self.cluster.network.jitter_ms) = (None, 0);
    }

    pub(super) fn start_node(&mut self) {
        if self.cluster.zones.len() < NODES_MAX {
            let next = Host::Zone(self.cluster.roster().newest_node + 1);
            self.note(format_args!("{next:?} starts"));
            self.skew_clock(next);
            self.cluster.join();
        }
    }

    fn start_gateway(&mut self) {
        if self.cluster.gateways.len() < GATEWAYS_MAX {
            self.faults.last_gateway += 1;
            let id = self.faults.last_gateway;
            self.note(format_args!("Gateway({id}) starts"));
            self.skew_clock(Host::Gateway(id));
            self.cluster.start_gateway(id);
            let roster = Message::roster(Host::Gateway(id), self.cluster.roster());
            self.cluster.deliver(Host::Database, Host::Gateway(id), roster);
        }
    }

    fn reload(&mut self) {
        let edition = self.cluster.publish(world::of(&self.plan, self.cluster.edition() + 1));
        self.tally.reloads += 1;
        for host in self.cluster.processes() {
            let after_ms = self.recover_later(Recovery::Reload(host));
            self.note(format_args!("{host:?} is to have edition {edition} in {after_ms} ms"));
        }
    }

    fn drop_client(&mut self) {
        let actor = &self.actors[self.rng.usize(..self.actors.len())];
        let (who, character, is_noticed) = (actor.who, actor.character, self.rng.bool());
        self.note(format_args!("character {character} loses its connection"));
        self.cluster.network.cut(who.host(), Host::Gateway(self.cluster[who].gateway));
        self.cluster[who].is_open = false;
        if is_noticed {
            self.cluster.close(who);
        }
    }

    fn pause(&mut self, host: Host) {
        let for_ms = self.recover_later(Recovery::Wake(host));
        self.note(format_args!("{host:?} pauses for {for_ms} ms"));
        self.cluster.network.pause(host);
    }

    fn drain(&mut self, host: Host) {
        self.note(format_args!("{host:?} is told to stop"));
        if let Host::Zone(node) = host {
            self.cluster.stop_node(node);
            self.recover_later(Recovery::StartNode);
        } else {
            self.cluster.send(Host::Registry, host, Message::Gateway(gateway::Event::Stop));
            self.faults.recoveries.push((self.cluster.now_ms + 4 * TICK_MS, Recovery::Crash(host)));
        }
    }

    fn crash(&mut self, host: Host) {
        // A process that is killed has its sockets closed. A machine that fails does not.
        let notice_ms = if self.rng.u32(..4) == 0 { KEEP_ALIVE_MS } else { 0 };
        self.note(format_args!("{host:?} crashes, which others notice within {notice_ms} ms"));
        self.break_links_of(host, notice_ms);
        let successor = match host {
            Host::Gateway(id) => {
                self.cluster.gateways.remove(&id);
                let clients = self.cluster.clients.iter_mut();
                clients
                    .filter(|client| client.gateway == id)
                    .for_each(|client| client.is_open = false);
                Recovery::StartGateway
            }
            _ => {
                self.cluster.zones.retain(|&node, _| Host::Zone(node) != host);
                Recovery::StartNode
            }
        };
        self.faults.recoveries.push((self.cluster.now_ms + self.rng.u64(..2000), successor));
    }

    fn duration_ms(&mut self) -> u64 {
        let most_ms = DURATIONS_MS_MAX[self.rng.usize(..DURATIONS_MS_MAX.len())];
        self.rng.u64(..most_ms)
    }

    /// Schedules the end of a fault. Returns the delay.
    fn recover_later(&mut self, recovery: Recovery) -> u64 {
        let duration_ms = self.duration_ms();
        self.faults.recoveries.push((self.cluster.now_ms + duration_ms, recovery));
        duration_ms
    }

    fn recover(&mut self, recovery: Recovery) {
        match recovery {
            Recovery::Release(from, to) => self.cluster.network.release(from, to),
            Recovery::Hasten(from, to) => self.cluster.network.delay(from, to, 0),
            Recovery::Wake(host) => self.cluster.network.wake(host),
            Recovery::Crash(host) => self.crash(host),
            Recovery::StartNode => self.start_node(),
            Recovery::StartGateway => self.start_gateway(),
            Recovery::Reload(host) => {
                let edition = self.cluster.edition_for(host);
                self.cluster.deliver(Host::Database, host, edition);
            }
        }
    }
}
