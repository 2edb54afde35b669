//! Turns what a bot hears into measurements.

mod gains;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use tessera_proto::client::{ArchetypeKind, command::Action, event::Kind};

use self::gains::Gains;
use super::{
    Report,
    report::{Timeline, Waits, milliseconds},
    swarm::Swarm,
};
use crate::{
    Content, Entity, Event, Mirror, Outcome, RESULT_TIMEOUT, Session, ViewEvent, Violation,
};

/// The time that is measured.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub start: Instant,
    pub end: Instant,
}

impl Window {
    pub fn contains(&self, at: Instant) -> bool {
        (self.start..self.end).contains(&at)
    }

    pub fn overlap(&self, from: Instant, to: Instant) -> Duration {
        to.min(self.end).saturating_duration_since(from.max(self.start))
    }
}

/// The measurements of all bots.
#[derive(Default)]
pub struct Tally {
    /// Only its counters and `told` are kept up.
    pub counts: Report,
    exposure: Exposure,
    longest_stall: Duration,
    longest_valuable_stall: Duration,
    longest_action_stall: Duration,
    longest_hand_off_stall: Duration,
    latency: Waits,
    latency_by_period: Timeline,
    view_delay: Waits,
}

/// Sums over the time that bots spent in the window.
#[derive(Default)]
struct Exposure {
    seconds: f64,
    in_view_seconds: f64,
    bytes: u64,
}

impl Tally {
    pub fn report(&self) -> Report {
        let Exposure { seconds, in_view_seconds, bytes } = self.exposure;
        let per_second = |sum: f64| if seconds > 0.0 { sum / seconds } else { 0.0 };
        Report {
            mean_in_view: per_second(in_view_seconds),
            bytes_per_client_s: per_second(bytes as f64),
            longest_stall_ms: milliseconds(self.longest_stall),
            longest_valuable_stall_ms: milliseconds(self.longest_valuable_stall),
            longest_action_stall_ms: milliseconds(self.longest_action_stall),
            longest_hand_off_stall_ms: milliseconds(self.longest_hand_off_stall),
            latency_ms: self.latency.percentiles(),
            latency_ms_by_period: self.latency_by_period.percentiles(),
            view_delay_ms: self.view_delay.percentiles(),
            ..self.counts.clone()
        }
    }
}

/// Watches one bot's session.
pub struct Meter<'a> {
    swarm: &'a Swarm,
    name: &'a str,
    content: Content,
    node: Option<u64>,
    changed_node_at: Option<Instant>,
    /// The longest wait that the latest bytes ended. A change of node may follow in the same bytes.
    fresh_stall: Option<(Instant, Duration)>,
    /// Other players and monsters.
    in_view: usize,
    counted_until: Instant,
    counted_bytes: u64,
    exposure: Exposure,
    gains: Gains,
    /// The numbers of those that await their results.
    open_valuables: Vec<u64>,
    character: Option<u64>,
    /// Of the inventory on the bot's last connection, until this one has told another.
    earlier_version: Option<u64>,
}

impl<'a> Meter<'a> {
    pub fn new(swarm: &'a Swarm, name: &'a str, session: &Session) -> Self {
        let character = session.view().player().and_then(Entity::character);
        let earlier_version =
            character.and_then(|id| swarm.tally().counts.told.get(&id).map(|told| told.version));
        let content = swarm.world().content.clone();
        Self {
            swarm,
            name,
            node: None,
            changed_node_at: None,
            fresh_stall: None,
            in_view: count_company(session.view(), &content),
            content,
            counted_until: session.received_at(),
            counted_bytes: session.bytes_received(),
            exposure: Exposure::default(),
            gains: Gains::default(),
            open_valuables: Vec::new(),
            character,
            earlier_version,
        }
    }

    pub fn use_content(&mut self, content: &Content, view: &Mirror) {
        (self.content, self.in_view) = (content.clone(), count_company(view, content));
    }

    pub fn handle_command(&mut self, now: Instant, command: u64, action: &Action) {
        self.gains.handle_command(command, action);
        self.open_valuables.extend(action.is_valuable().then_some(command));
        self.swarm.tally().counts.commands += u64::from(self.swarm.is_measuring(now));
    }

    pub fn handle_event(&mut self, event: &Event, session: &Session) {
        self.advance(session.received_at(), session);
        match event {
            Event::View(change) => self.handle_view(change, session),
            Event::Outcome(outcome) => self.handle_outcome(outcome),
            Event::ConnectionLost { cause } => self.swarm.record_disconnect(cause),
            &Event::Resumed { after } => {
                let counts = &mut self.swarm.tally().counts;
                counts.resumes += 1;
                counts.longest_resume_ms = counts.longest_resume_ms.max(milliseconds(after));
            }
            Event::ContentFailed { cause } => self.swarm.record_violation(self.name, cause),
            Event::Violation(violation) => {
                self.swarm.record_violation(self.name, violation);
                if matches!(violation, Violation::MissingResult { .. }) {
                    let mut tally = self.swarm.tally();
                    tally.longest_stall = tally.longest_stall.max(RESULT_TIMEOUT);
                }
            }
            _ => {}
        }
    }

    /// Counts the time and the bytes since the last call.
    pub fn advance(&mut self, now: Instant, session: &Session) {
        if now <= self.counted_until {
            return;
        }
        self.count_stall();
        let window = self.swarm.window.get();
        let span = window.map_or(Duration::ZERO, |window| window.overlap(self.counted_until, now));
        if !span.is_zero() {
            self.exposure.seconds += span.as_secs_f64();
            self.exposure.in_view_seconds += span.as_secs_f64() * self.in_view as f64;
            self.exposure.bytes += session.bytes_received() - self.counted_bytes;
        }
        (self.counted_until, self.counted_bytes) = (now, session.bytes_received());
    }

    pub fn finish(mut self, now: Instant, session: &Session) {
        self.advance(now, session);
        self.count_stall();
        let mut tally = self.swarm.tally();
        tally.counts.told.extend(self.character.zip(session.view().inventory().cloned()));
        let total = &mut tally.exposure;
        total.seconds += self.exposure.seconds;
        total.in_view_seconds += self.exposure.in_view_seconds;
        total.bytes += self.exposure.bytes;
    }

    fn count_stall(&mut self) {
        let Some((sent_at, stall)) = self.fresh_stall.take() else { return };
        let mut tally = self.swarm.tally();
        let longest = match self.changed_node_at.is_some_and(|at| sent_at <= at) {
            true => &mut tally.longest_hand_off_stall,
            false => &mut tally.longest_action_stall,
        };
        *longest = stall.max(*longest);
    }

    fn handle_view(&mut self, change: &ViewEvent, session: &Session) {
        let (view, now) = (session.view(), session.received_at());
        let content = &self.content;
        let counts = |entity: &Entity| is_company(entity, view, content);
        match *change {
            ViewEvent::Entered { entity } if view.entity(entity).is_some_and(counts) => {
                self.in_view += 1;
            }
            ViewEvent::Left { ref entity, .. } if counts(entity) => {
                self.in_view = self.in_view.saturating_sub(1);
            }
            // The view is ahead of the events of the first snapshot, so those may miscount.
            ViewEvent::Complete { .. } => self.in_view = count_company(view, content),
            ViewEvent::Reset { node } => {
                let changed = self.node.replace(node).is_some_and(|last| last != node);
                self.changed_node_at = changed.then_some(now).or(self.changed_node_at);
                self.swarm.tally().counts.node_changes +=
                    u64::from(changed && self.swarm.is_measuring(now));
            }
            ViewEvent::Combat { kind: Kind::Death(death), .. }
                if Some(death.killer) == view.you() =>
            {
                self.swarm.tally().counts.kills += u64::from(self.swarm.is_measuring(now));
            }
            ViewEvent::Inventory { version } => self.handle_inventory(version, session),
            // A motion in a snapshot may be of any age.
            ViewEvent::Changed { entity, motion: true, .. }
                if view.is_complete()
                    && Some(entity) != view.you()
                    && self.swarm.is_measuring(now) =>
            {
                let is_player =
                    |it: &&Entity| content.kind_of(&it.archetype) == ArchetypeKind::Player;
                if let Some(player) = view.entity(entity).filter(is_player) {
                    let delay_ms = session.time_ms(now).saturating_sub(player.motion.start_ms);
                    self.swarm.tally().view_delay.record(Duration::from_millis(delay_ms));
                }
            }
            _ => {}
        }
    }

    fn handle_inventory(&mut self, version: u64, session: &Session) {
        if let Some(from) = self.earlier_version.take().filter(|&earlier| earlier > version) {
            let violation = Violation::InventoryWentBack { from, to: version };
            self.swarm.record_violation(self.name, violation);
        }
        if session.view().inventory().is_some_and(|inventory| self.gains.take_trade(inventory)) {
            let is_measuring = self.swarm.is_measuring(session.received_at());
            self.swarm.tally().counts.trades += u64::from(is_measuring);
        }
    }

    fn handle_outcome(&mut self, outcome: &Outcome) {
        let is_valuable = self.open_valuables.contains(&outcome.command);
        self.open_valuables.retain(|&command| command != outcome.command);
        if let Some(window) = self.swarm.window.get().filter(|it| it.contains(outcome.sent_at)) {
            (self.swarm.on_outcome)(outcome);
            let mut tally = self.swarm.tally();
            tally.latency.record(outcome.latency);
            let ended = outcome.sent_at + outcome.latency - window.start;
            tally.latency_by_period.record(ended, outcome.latency);
            tally.longest_stall = tally.longest_stall.max(outcome.latency);
            if is_valuable {
                tally.longest_valuable_stall = tally.longest_valuable_stall.max(outcome.latency);
            } else {
                // Results come in order, so the first waited longest.
                self.fresh_stall.get_or_insert((outcome.sent_at, outcome.latency));
            }
            if outcome.applied().is_err() {
                tally.counts.commands_failed += 1;
                *tally.counts.failures.entry(format!("{:?}", outcome.code)).or_default() += 1;
            }
            tally.counts.items_picked += u64::from(self.gains.is_pick_up(outcome));
        }
    }
}

/// Whether it is a monster or another player.
fn is_company(entity: &Entity, view: &Mirror, content: &Content) -> bool {
    let kind = content.kind_of(&entity.archetype);
    Some(entity.id) != view.you() && matches!(kind, ArchetypeKind::Player | ArchetypeKind::Monster)
}

fn count_company(view: &Mirror, content: &Content) -> usize {
    view.entities().filter(|entity| is_company(entity, view, content)).count()
}
