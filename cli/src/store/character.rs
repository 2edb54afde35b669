//! The jobs of one character: it logs in, gets its stacks, and then drops, picks up and uses them.

use anyhow::{Context, bail, ensure};
use tessera_proto::{
    client::{Position, ResultCode, ScriptValue, script_value},
    cluster::{
        Checkpoint, Claim, FindAccount, Lease, Name, OpenSession, Spot, Take, Transact, Transacted,
        Zone, job, outcome, transact::Decision,
    },
    game::{Collect, Consume, Discard, Goods, Terms, Transaction, transaction},
    stored::{ActiveBuff, CharacterState, Vitals},
};

pub const ZONES: u32 = 64;
const SPACE: &str = "overworld";
const ITEMS: [&str; 10] = [
    "health_potion",
    "mana_potion",
    "might_elixir",
    "ham",
    "stoneskin_potion",
    "rat_tail",
    "wolf_pelt",
    "old_bone",
    "arrow",
    "iron_ore",
];
/// No run uses up a stack.
const STACK_SIZE: u32 = 1_000_000_000;
/// From `Step::FindAccount` to `Step::Stock`.
const STEPS_TO_STOCK: u64 = 4;
const SLOTS: u32 = 24;
const DROP_LIFE_MS: u64 = 10 * 60 * 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// The next step of the set-up or, after that, the next transaction.
    Advance,
    Save,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    FindAccount,
    OpenSession { account: u64 },
    Claim { epoch: u64, session: u64 },
    Stock,
    Drop,
    PickUp { entity: u64 },
    Use,
}

pub struct Character {
    index: u32,
    lease: Lease,
    sequence: u64,
    step: Step,
    steps_done: u64,
    stacks: Vec<u64>,
}

pub fn zone(index: u32) -> Zone {
    Zone { space: SPACE.into(), index: index % ZONES }
}

fn anywhere() -> Position {
    Position { x: fastrand::i32(0..1 << 18), y: fastrand::i32(0..1 << 18), z: 0 }
}

impl Character {
    pub fn new(index: u32, node: u64) -> Self {
        let lease = Lease { node, ..Lease::default() };
        let (step, stacks) = (Step::FindAccount, Vec::new());
        Self { index, lease, sequence: 0, step, steps_done: 0, stacks }
    }

    /// A third of the characters start with each kind of transaction, so every batch is a mix.
    /// Those that start with a pick-up need one more job, to drop something.
    pub fn set_up_jobs(&self) -> u64 {
        STEPS_TO_STOCK + u64::from(self.index % 3 == 1)
    }

    pub fn is_set_up(&self) -> bool {
        self.steps_done >= self.set_up_jobs()
    }

    /// Its pick-ups, uses and drops that have committed.
    pub fn transactions(&self) -> u64 {
        self.steps_done.saturating_sub(STEPS_TO_STOCK)
    }

    pub fn job(&mut self, work: Work, now_ms: u64) -> job::Kind {
        if work == Work::Save {
            return job::Kind::Checkpoint(self.checkpoint());
        }
        let kind = match self.step {
            Step::FindAccount => {
                let find = FindAccount {
                    method: "guest".into(),
                    subject: self.name(),
                    ..Default::default()
                };
                return job::Kind::FindAccount(find);
            }
            Step::OpenSession { account } => {
                return job::Kind::OpenSession(OpenSession {
                    account,
                    default_name: Some(Name { shown: self.name(), folded: self.name() }),
                    nonce: fastrand::u64(1..),
                    asked_ms: now_ms,
                    ..OpenSession::default()
                });
            }
            Step::Claim { epoch, session } => {
                let Lease { node, character, .. } = self.lease;
                let take = Some(Take { epoch, session });
                return job::Kind::Claim(Claim { node, character, take });
            }
            Step::Stock => {
                let (count, stack_max) = (STACK_SIZE.into(), STACK_SIZE);
                let give = ITEMS
                    .map(|item| Goods { item: item.into(), count, stack_max, attributes: None })
                    .into();
                transaction::Kind::Terms(Terms { give, ..Terms::default() })
            }
            Step::Drop => {
                let spot = Some(Spot {
                    zone: Some(zone(self.index)),
                    position: Some(anywhere()),
                    expires_ms: now_ms + DROP_LIFE_MS,
                    ..Spot::default()
                });
                transaction::Kind::Discard(Discard { stack: self.stack(), count: 1, spot })
            }
            Step::PickUp { entity } => {
                transaction::Kind::Collect(Collect { entity, stack_max: STACK_SIZE })
            }
            Step::Use => transaction::Kind::Consume(Consume { stack: self.stack() }),
        };
        job::Kind::Transact(Transact {
            checkpoint: Some(self.checkpoint()),
            operation: fastrand::u64(1..),
            time_ms: now_ms,
            decision: Some(Decision::Transaction(Transaction {
                slots: SLOTS,
                kind: Some(kind),
                ..Transaction::default()
            })),
        })
    }

    /// Anything but success is an error.
    pub fn handle_outcome(&mut self, work: Work, outcome: outcome::Kind) -> anyhow::Result<()> {
        self.step = match (work, outcome) {
            (Work::Save, outcome::Kind::Done(_)) => return Ok(()),
            (Work::Advance, outcome::Kind::Account(found)) => {
                Step::OpenSession { account: found.account }
            }
            (Work::Advance, outcome::Kind::Whereabouts(found)) => {
                self.lease.character = found.character.context("a session has no character")?.id;
                Step::Claim { epoch: found.epoch, session: found.session }
            }
            (Work::Advance, outcome::Kind::Claimed(claimed)) => {
                self.lease.epoch = claimed.epoch;
                Step::Stock
            }
            (Work::Advance, outcome::Kind::Transacted(done)) => self.step_after(done)?,
            (_, other) => bail!("the store refused a job of {}: {other:?}", self.name()),
        };
        self.steps_done += 1;
        Ok(())
    }

    fn step_after(&mut self, done: Transacted) -> anyhow::Result<Step> {
        let (step, code) = (self.step, done.code());
        ensure!(code == ResultCode::Ok, "the store refused {step:?} of {}: {code:?}", self.name());
        let changes = done.changes.unwrap_or_default();
        Ok(match step {
            Step::Stock => {
                let inventories = changes.inventories.into_iter().filter_map(|it| it.inventory);
                self.stacks = inventories.flat_map(|it| it.stacks).map(|it| it.id).collect();
                ensure!(self.stacks.len() == ITEMS.len(), "{} lacks its stacks", self.name());
                if self.index % 3 == 2 { Step::Use } else { Step::Drop }
            }
            // The answer to a job that was sent twice does not say where the item lies. It stays there.
            Step::Drop => match changes.ground.iter().flat_map(|it| &it.added).next() {
                Some(item) => Step::PickUp { entity: item.entity },
                None => Step::Use,
            },
            Step::PickUp { .. } => Step::Use,
            _ => Step::Drop,
        })
    }

    fn name(&self) -> String {
        format!("bench-{}", self.index)
    }

    fn stack(&self) -> u64 {
        self.stacks[fastrand::usize(..self.stacks.len())]
    }

    /// That of a player in a fight, with a buff and two quests. Each differs from the last.
    fn checkpoint(&mut self) -> Checkpoint {
        self.sequence += 1;
        let timer_ms = || fastrand::u64(200..10_000);
        let number = |value| ScriptValue { kind: Some(script_value::Kind::Number(value)) };
        let buff =
            ActiveBuff { key: "well_fed".into(), remaining_ms: timer_ms(), ..Default::default() };
        let vitals = Vitals {
            health: fastrand::i64(1..300),
            mana: fastrand::i64(1..100),
            experience: 10 * self.sequence,
            cooldowns_remaining_ms: [("slash".into(), timer_ms())].into(),
            buffs: vec![buff],
            combat_remaining_ms: timer_ms(),
            variables: [("rats".into(), number(7.0)), ("barrow".into(), number(2.0))].into(),
            ..Vitals::default()
        };
        let state = CharacterState {
            space: SPACE.into(),
            position: Some(anywhere()),
            facing: fastrand::u32(..256),
            vitals: Some(vitals),
            ..CharacterState::default()
        };
        Checkpoint { lease: Some(self.lease), sequence: self.sequence, state: Some(state) }
    }
}
