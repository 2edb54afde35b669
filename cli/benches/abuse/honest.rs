//! The honest players of the yard, and what all honest players have measured.
//!
//! Sentinels pace within the victims' range, and each knows its own entity. So a victim's view is
//! checked against something other than itself.

use std::{
    collections::BTreeSet,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use tessera_client::{Cell, Client, Event, ViewEvent, bots::Waits};
use tokio::task::JoinSet;

use crate::{
    kinds::{move_to, victim_name},
    yard::{self, LANE_CELLS, NPCS, PEBBLE, SENTINELS, VICTIMS},
};

/// Between a sentinel's moves.
const PACE_MS: Range<u64> = 200..400;
const RECOVERED_DELAY_MAX: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Record {
    /// By when the motion started.
    pub view_delays: Samples,
    /// By when the hunter sent its command.
    pub latencies: Samples,
    /// The times that a creature in range has left a victim's view.
    pub lost_sight: u64,
    /// The abusers' heaps that the first victim sees.
    pub litter: usize,
    /// By victim: when the last motion that it has heard of started.
    pub heard_until: [Option<Instant>; VICTIMS],
}

impl Record {
    /// Whether the last abuse has left nothing behind that would spoil the next quiet phase.
    pub fn has_recovered(&self) -> bool {
        let is_recent = |at: Instant| at.elapsed() < RECOVERED_DELAY_MAX;
        self.litter == 0 && self.heard_until.iter().all(|at| at.is_some_and(is_recent))
    }
}

#[derive(Default)]
pub struct Samples(Vec<(Instant, Duration)>);

impl Samples {
    pub fn add(&mut self, began: Instant, wait: Duration) {
        self.0.push((began, wait));
    }

    /// The p99 in milliseconds of those that began in any of the spans, and how many they are.
    pub fn p99_within(&self, spans: &[Range<Instant>]) -> (f64, usize) {
        let mut waits = Waits::default();
        let within = self.0.iter().filter(|(at, _)| spans.iter().any(|span| span.contains(at)));
        let count = within.map(|&(_, wait)| waits.record(wait)).count();
        (waits.percentiles().p99, count)
    }
}

#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<Record>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Record> {
        self.0.lock().expect("nothing panics with it")
    }
}

/// Returns once each victim sees all that it should. The tasks end only if they fail.
pub async fn enter(game: &str, record: &Shared) -> anyhow::Result<JoinSet<anyhow::Result<()>>> {
    let (mut tasks, mut players) = (JoinSet::new(), BTreeSet::new());
    for index in 0..SENTINELS {
        let home = yard::sentinel_cell(index);
        let client = yard::enter(game, &format!("Sentinel{index}"), Some(home)).await?;
        players.extend(client.view().you());
        tasks.spawn(pace(client, home));
    }
    let mut victims = Vec::new();
    for index in 0..VICTIMS {
        let client = yard::enter(game, &victim_name(index), Some(yard::victim_cell(index))).await?;
        victims.push(client);
    }
    for (index, mut client) in victims.into_iter().enumerate() {
        let sees_all = |client: &Client| {
            let view = client.view();
            players.iter().all(|&id| view.entity(id).is_some())
                && NPCS.iter().all(|npc| view.entities().any(|it| it.archetype == *npc))
        };
        yard::wait_until(&mut client, "a victim sees the whole yard", sees_all).await?;
        // What it was told on its way here is no measurement.
        yard::idle(&mut client, Duration::from_millis(100)).await?;
        tasks.spawn(watch(client, index, players.clone(), record.clone()));
    }
    Ok(tasks)
}

async fn pace(mut client: Client, home: Cell) -> anyhow::Result<()> {
    loop {
        let is_home = client.position().is_some_and(|it| it.cell().x < home.x + LANE_CELLS / 2);
        client.send(move_to(Cell::new(home.x + if is_home { LANE_CELLS } else { 0 }, home.y)))?;
        let pause = Duration::from_millis(fastrand::u64(PACE_MS));
        yard::idle(&mut client, pause).await.context("a sentinel")?;
    }
}

async fn watch(
    mut client: Client,
    index: usize,
    sentinels: BTreeSet<u64>,
    record: Shared,
) -> anyhow::Result<()> {
    loop {
        let event = client.next_event().await.context("a victim")?;
        let (session, view) = (client.session(), client.view());
        match event {
            // As the bots measure it. A motion in a snapshot may be of any age.
            Event::View(ViewEvent::Changed { entity, motion: true, .. })
                if sentinels.contains(&entity) && view.is_complete() =>
            {
                let (now, sentinel) = (session.received_at(), view.entity(entity));
                let start_ms = sentinel.expect("it has just changed").motion.start_ms;
                let delay = Duration::from_millis(session.time_ms(now).saturating_sub(start_ms));
                let mut record = record.lock();
                record.view_delays.add(now - delay, delay);
                record.heard_until[index] = Some(now - delay);
            }
            Event::View(ViewEvent::Left { entity, .. }) => {
                let is_honest = sentinels.contains(&entity.id)
                    || NPCS.contains(&&*entity.archetype)
                    || (0..VICTIMS).any(|victim| entity.name() == Some(&victim_name(victim)));
                let mut record = record.lock();
                record.lost_sight += u64::from(is_honest);
                record.litter -= usize::from(index == 0 && entity.archetype == PEBBLE);
            }
            Event::View(ViewEvent::Entered { entity }) if index == 0 => {
                let is_litter = view.entity(entity).is_some_and(|it| it.archetype == PEBBLE);
                record.lock().litter += usize::from(is_litter);
            }
            Event::Violation(violation) => bail!("a victim saw a violation: {violation}"),
            _ => {}
        }
    }
}
