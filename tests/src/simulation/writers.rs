//! One writer: each epoch of an entity has one holder, and nobody else's job changes anything.
//! The store is read around each job, so that nothing here rests on the jobs' own checks.

use std::collections::BTreeMap;

use tessera_proto::{
    client::Inventory,
    cluster::{
        Act, Checkpoint, ClaimSpawnGroup, Expire, HandOff, Heartbeat, Lease, Locate,
        PassSpawnGroup, Release, Transact, Whereabouts, act, job::Kind as Job,
        outcome::Kind as Outcome,
    },
};

use super::Simulation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// By character, not by entity, since two bodies of one character would be two writers.
    Character(u64),
    Entity(u64),
}

/// The node that has held each subject at each epoch.
#[derive(Default)]
pub struct Writers(BTreeMap<Subject, BTreeMap<u64, u64>>);

impl Simulation {
    pub(super) fn check_writers(&mut self) {
        let living =
            self.cluster.zones.iter().filter(|(node, _)| self.store.roster.living.contains(node));
        for (&node, core) in living {
            for (body, epoch) in core.owned() {
                let subject = body.character().map_or(Subject::Entity(body.id), Subject::Character);
                let holders = self.writers.0.entry(subject).or_default();
                // A ground item is only shown, and by a node that may have an old roster.
                let is_shown = core.world()[body.archetype].key.starts_with("item:");
                let is_newest = holders.range(epoch..).next().is_none();
                let is_sound =
                    holders.get(&epoch).map_or(is_newest || is_shown, |&holder| holder == node);
                assert!(
                    is_sound,
                    "node {node} has {subject:?} at epoch {epoch}, after {holders:?}"
                );
                holders.insert(epoch, node);
            }
        }
    }

    pub(super) fn apply_under_watch(&mut self, job: &Job) -> Outcome {
        match job {
            Job::Checkpoint(Checkpoint { lease: Some(lease), .. })
            | Job::HandOff(HandOff { lease: Some(lease), .. })
            | Job::Release(Release { lease: Some(lease), .. })
            | Job::Transact(Transact {
                checkpoint: Some(Checkpoint { lease: Some(lease), .. }),
                ..
            }) => self.apply_leased(job, lease),
            Job::Claim(claim) if self.is_dead(claim.node) => {
                self.apply_stale(job, |it| it.stored(claim.character))
            }
            Job::DropLoot(loot) if self.is_dead(loot.node) => {
                self.apply_stale(job, |it| it.cluster.database.audit_now().ok())
            }
            Job::DropLoot(loot) => {
                let is_first = self.books.mint_loot(loot);
                let is_spawned = loot.goods.iter().any(|it| it.item == "ore");
                self.tally.loot_drops += u64::from(is_first);
                self.tally.spawned_heaps += u64::from(is_first && is_spawned);
                let outcome = self.cluster.apply(job.clone());
                if let Outcome::Changes(changes) = &outcome {
                    self.heaps.follow(changes);
                }
                outcome
            }
            Job::TransactForWorld(world) if self.is_dead(world.node) => {
                self.apply_stale(job, Self::counts)
            }
            Job::Act(Act { kind: Some(act::Kind::Call(_)), .. }) => self.cluster.apply(job.clone()),
            Job::Act(act) => self.apply_order(act),
            Job::ClaimSpawnGroup(ClaimSpawnGroup { node, .. })
            | Job::PassSpawnGroup(PassSpawnGroup { node, .. })
            | Job::Expire(Expire { node, .. })
            | Job::Heartbeat(Heartbeat { node, .. })
                if self.is_dead(*node) =>
            {
                let outcome = self.cluster.apply(job.clone());
                assert!(matches!(outcome, Outcome::Fenced(_)), "a dead node was obeyed: {job:?}");
                outcome
            }
            Job::PassSpawnGroup(pass) => {
                let outcome = self.cluster.apply(job.clone());
                if matches!(outcome, Outcome::Done(_)) {
                    self.tally.passed_spawns += self.spawns.follow(pass);
                }
                outcome
            }
            Job::Expire(expire) => self.apply_expiry(expire),
            _ => self.cluster.apply(job.clone()),
        }
    }

    fn apply_leased(&mut self, job: &Job, lease: &Lease) -> Outcome {
        let Whereabouts { owner, epoch, .. } = self.locate(lease.character);
        if (owner, epoch) != (lease.node, lease.epoch) || self.is_dead(lease.node) {
            return self.apply_stale(job, |it| it.stored(lease.character));
        }
        match job {
            Job::Transact(transaction) => self.apply_transaction(transaction, lease),
            _ => {
                let outcome = self.cluster.apply(job.clone());
                if matches!((job, &outcome), (Job::HandOff(_), Outcome::Done(_))) {
                    self.pets.note_hand_off(lease.character, epoch + 1);
                    self.tally.hand_offs += 1;
                    self.tally.hand_offs_in_bursts +=
                        u64::from(self.actor_of(lease.character).is_in_burst());
                }
                outcome
            }
        }
    }

    fn apply_stale<T: PartialEq>(&mut self, job: &Job, read: impl Fn(&mut Self) -> T) -> Outcome {
        self.tally.stale_jobs += 1;
        let before = read(self);
        let outcome = self.cluster.apply(job.clone());
        assert!(read(self) == before, "a stale job was committed: {job:?}");
        outcome
    }

    fn is_dead(&mut self, node: u64) -> bool {
        self.refresh_roster();
        !self.store.roster.living.contains(&node)
    }

    fn stored(&mut self, character: u64) -> (Whereabouts, Inventory) {
        (self.locate(character), self.stored_inventory(character))
    }

    pub(super) fn locate(&mut self, character: u64) -> Whereabouts {
        match self.cluster.apply(Job::Locate(Locate { character })) {
            Outcome::Whereabouts(whereabouts) => whereabouts,
            other => panic!("character {character} is lost: {other:?}"),
        }
    }
}
