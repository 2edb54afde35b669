//! The supervisor's view of its children, through the registry.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
};

use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    grpc::Trust,
    health, next_round,
    registry::{Discovery, Registry, subcommand},
};

/// How many ended children are remembered. It is more than a supervisor runs at once.
const ENDED_MAX: usize = 512;

/// Children are recognised by process id, since the registry may also list services that others
/// started.
#[derive(Clone)]
pub struct Watcher {
    registry: Arc<dyn Registry>,
    discovery: Discovery,
    running: Arc<Mutex<BTreeSet<u32>>>,
    /// The latest children to end.
    ended: Arc<Mutex<VecDeque<u32>>>,
}

impl Watcher {
    pub fn start(registry: Arc<dyn Registry>, trust: Trust) -> Self {
        let discovery = Discovery::start(registry.clone(), trust, Role::Unspecified);
        Self { registry, discovery, running: Arc::default(), ended: Arc::default() }
    }

    pub fn discovery(&self) -> &Discovery {
        &self.discovery
    }

    pub fn handle_start(&self, pid: u32) {
        self.running().insert(pid);
    }

    /// Withdraws the child's entry, which would otherwise stay until it expired.
    pub fn handle_end(&self, pid: u32) {
        self.running().remove(&pid);
        let mut ended = self.ended.lock().expect("a panic ends the process");
        ended.push_front(pid);
        ended.truncate(ENDED_MAX);
        let registry = self.registry.clone();
        tokio::spawn(async move {
            for member in registry.exchange(None).await? {
                if member.pid == pid {
                    registry.withdraw(member.id).await?;
                }
            }
            anyhow::Ok(())
        });
    }

    /// The children among the zone nodes, with those that ended in the last few seconds.
    pub fn zone_nodes(&self) -> Vec<Member> {
        let (running, ended) =
            (self.running(), self.ended.lock().expect("a panic ends the process"));
        let mut members = self.discovery.members_in(Role::ZoneNode);
        members.retain(|it| running.contains(&it.pid) || ended.contains(&it.pid));
        members
    }

    pub async fn wait_until_serving(&self, pid: u32) -> Member {
        self.discovery.find(|member| member.pid == pid).await
    }

    /// Waits until there are so many children, all ready, and all the world's zones are shared out.
    pub async fn wait_until_ready(&self, child_count: usize, zone_count: u64) -> Vec<Member> {
        let when_ready = |members: Vec<&Member>| {
            let running = self.running();
            let ready = members.iter().filter(|it| it.ready && running.contains(&it.pid));
            let ready: Vec<Member> = ready.map(|&member| member.clone()).collect();
            let zone_nodes = members.iter().filter(|it| it.role() == Role::ZoneNode);
            let (own, others): (Vec<&Member>, _) =
                zone_nodes.partition(|it| running.contains(&it.pid));
            let held = |nodes: Vec<&Member>| {
                Vec::from_iter(nodes.iter().map(|it| it.load.as_ref().map_or(0, |load| load.zones)))
            };
            let is_shared = is_shared_out(&held(own), &held(others), zone_count);
            (ready.len() >= child_count && is_shared).then_some(ready)
        };
        let children = self.discovery.wait_until(when_ready).await;
        self.discovery.set_ready(true);
        children
    }

    /// Keeps the supervisor's readiness probe up to date: it is ready while every role has a ready
    /// member.
    pub async fn report_readiness(&self) -> ! {
        let roles = [Role::DbWorker, Role::PathfindNode, Role::ZoneNode, Role::Gateway];
        let is_missing = |role: &Role| !self.discovery.members_in(*role).iter().any(|it| it.ready);
        loop {
            health::report_missing(roles.into_iter().find(is_missing).map(subcommand));
            next_round().await;
        }
    }

    fn running(&self) -> MutexGuard<'_, BTreeSet<u32>> {
        self.running.lock().expect("a panic ends the process")
    }
}

/// Whether every zone is held, and no child goes without while some node has two.
fn is_shared_out(held_by_children: &[u64], held_by_others: &[u64], zone_count: u64) -> bool {
    let all = || held_by_children.iter().chain(held_by_others);
    all().sum::<u64>() >= zone_count
        && (!held_by_children.contains(&0) || all().all(|&zones| zones <= 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_zone_node_has_zones_if_there_are_enough() {
        assert!(is_shared_out(&[3, 1], &[], 4));
        assert!(is_shared_out(&[1, 0, 1], &[], 2));
        assert!(is_shared_out(&[1, 1], &[2, 0], 4));
        assert!(!is_shared_out(&[4, 0], &[], 4));
        assert!(!is_shared_out(&[1, 0], &[], 2));
    }
}
