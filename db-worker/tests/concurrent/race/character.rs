//! One character as zone nodes see it: who owns it, and what it was last known to have.

use std::cmp::Ordering;

use tessera_proto::{
    client::Inventory,
    cluster::{job::Kind, outcome::Kind as Outcome, *},
    stored::{CharacterState, PendingMessage},
};

use super::tally::Tally;
use crate::{
    jobs::{self, PARTY_SIZE, SLOTS, STACK_MAX},
    worker::Player,
};

pub struct Character {
    pub name: String,
    /// The last that was claimed. Its node goes on sending jobs after it has ended.
    pub lease: Lease,
    pub inventory: Inventory,
    ownership: Ownership,
    /// The state in which the lease is known to have left it. Nobody may write another until the
    /// next claim.
    left_in: Option<Option<CharacterState>>,
    /// All that its claims have brought, in order.
    messages: Vec<PendingMessage>,
}

/// One job at a time changes hands.
enum Ownership {
    Settled,
    ToSend(Box<Kind>),
    Awaited,
}

impl Character {
    pub fn new(Player { name, lease }: Player) -> Self {
        let (inventory, ownership) = (Inventory::default(), Ownership::Settled);
        Self { name, lease, inventory, ownership, left_in: None, messages: Vec::new() }
    }

    /// The next step of a change of owner, which now and then begins here.
    pub fn draw_move(&mut self, target: u64) -> Option<Kind> {
        let job = match (&self.ownership, fastrand::u8(..100)) {
            (Ownership::ToSend(job), _) => (**job).clone(),
            (Ownership::Settled, 0..4) => jobs::hand_off(self.lease, target),
            (Ownership::Settled, 4) => jobs::release(self.lease),
            _ => return None,
        };
        self.ownership = Ownership::Awaited;
        Some(job)
    }

    /// Makes the job's state show the messages taken that its claims have brought.
    pub fn note_messages_in(&self, job: &mut Kind) {
        if let Kind::Transact(Transact { checkpoint: Some(Checkpoint { state, .. }), .. })
        | Kind::Checkpoint(Checkpoint { state, .. })
        | Kind::HandOff(HandOff { state, .. })
        | Kind::Release(Release { state, .. }) = job
        {
            state.as_mut().unwrap().last_message = self.messages.len() as u64;
        }
    }

    /// Takes the first outcome of one of its jobs. `node` is where it goes if it has no owner.
    pub fn hear(&mut self, job: &Kind, outcome: &Outcome, node: u64, tally: &Tally) {
        let id = self.lease.character;
        match (job, outcome) {
            (Kind::Transact(Transact { checkpoint: Some(job), .. }), Outcome::Fenced(_))
            | (Kind::Checkpoint(job), Outcome::Fenced(_)) => {
                tally.note("fenced");
                if job.lease == Some(self.lease) && matches!(self.ownership, Ownership::Settled) {
                    self.send(jobs::locate(id));
                }
            }
            (Kind::Transact(_), Outcome::Transacted(_))
            | (Kind::Checkpoint(_), Outcome::Done(_)) => {}
            (Kind::HandOff(job), Outcome::Done(_)) => {
                tally.note("hand-off");
                self.see_left_in(&job.state);
                self.send(jobs::claim(job.target, id));
            }
            (Kind::HandOff(_), Outcome::TargetDead(_)) => {
                tally.note("hand-off to the dead");
                self.ownership = Ownership::Settled;
            }
            (Kind::Release(job), Outcome::Done(_)) => {
                tally.note("release");
                self.see_left_in(&job.state);
                self.send(jobs::locate(id));
            }
            (Kind::HandOff(_) | Kind::Release(_) | Kind::Claim(_), Outcome::Fenced(_)) => {
                self.send(jobs::locate(id));
            }
            (Kind::Locate(_), Outcome::Whereabouts(found)) => {
                self.see_whereabouts(found);
                self.send(match found.owner {
                    0 => jobs::take(node, found),
                    owner => jobs::claim(owner, id),
                });
            }
            (Kind::Claim(job), Outcome::Claimed(claimed)) => {
                assert!(claimed.epoch > self.lease.epoch, "{:?} is back: {claimed:?}", self.lease);
                if job.take.is_some_and(|take| take.epoch == self.lease.epoch) {
                    tally.note("claim from the dead");
                }
                self.see_left_in(&claimed.state);
                self.see_messages(claimed, tally);
                self.see_inventory(claimed.inventory.as_ref().unwrap(), tally);
                self.lease = Lease { node: job.node, character: id, epoch: claimed.epoch };
                (self.ownership, self.left_in) = (Ownership::Settled, None);
            }
            _ => panic!("{job:?} gave {outcome:?}"),
        }
    }

    pub fn see_whereabouts(&mut self, found: &Whereabouts) {
        if found.owner == 0 && found.epoch >= self.lease.epoch {
            self.see_left_in(&found.state);
        }
    }

    /// It may be older than one that was seen before.
    pub fn see_inventory(&mut self, seen: &Inventory, tally: &Tally) {
        let members = seen.party.as_ref().map(|party| party.members.len() as u32);
        let is_within_bounds = seen.gold >= 0
            && seen.stacks.len() <= SLOTS as usize
            && seen.stacks.iter().all(|stack| (1..=STACK_MAX.into()).contains(&stack.count))
            && members.is_none_or(|members| (2..=PARTY_SIZE).contains(&members));
        assert!(is_within_bounds, "{} has {seen:?}", self.name);

        let known = &self.inventory;
        match seen.version.cmp(&known.version) {
            Ordering::Less => {}
            Ordering::Equal => assert_eq!(
                (seen.gold, &seen.stacks),
                (known.gold, &known.stacks),
                "{} has two inventories of one version",
                self.name
            ),
            Ordering::Greater => {
                if seen.last_traded_offer != known.last_traded_offer {
                    tally.note("side of a trade");
                }
                self.inventory = seen.clone();
            }
        }
    }

    /// A claim brings all that the saved state has not taken. No letter is announced twice.
    fn see_messages(&mut self, claimed: &Claimed, tally: &Tally) {
        let taken = claimed.state.as_ref().map_or(0, |state| state.last_message) as usize;
        let again = &self.messages[taken..];
        assert!(claimed.messages.starts_with(again), "{} has lost one of {again:?}", self.name);
        for message in &claimed.messages[again.len()..] {
            tally.note("message");
            assert_eq!(message.number, self.messages.len() as u64 + 1);
            assert!(self.messages.iter().all(|it| it.kind != message.kind), "twice: {message:?}");
            self.messages.push(message.clone());
        }
    }

    fn see_left_in(&mut self, state: &Option<CharacterState>) {
        let first = self.left_in.get_or_insert_with(|| state.clone());
        assert_eq!(state, first, "the fence is broken: {:?} wrote after its end", self.lease);
    }

    fn send(&mut self, job: Kind) {
        self.ownership = Ownership::ToSend(Box::new(job));
    }
}
