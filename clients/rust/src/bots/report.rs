//! What a run came to.

use std::{collections::BTreeMap, fmt, time::Duration};

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};
use tessera_proto::client::{Inventory, ResultCode};

use super::Owned;

/// The step of [`Report::latency_ms_by_period`].
pub const PERIOD: Duration = Duration::from_secs(5);

/// This many refusals never fail a run. In a short run they may be a large share by chance.
const REFUSALS_BY_CHANCE_MAX: u64 = 5;

/// The figures down to `violations` count throughout, and the rest from when all had entered.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    pub count: u32,
    pub entered: u32,
    /// Bots that could not enter, or did not play to the end.
    pub lost: u64,
    /// Connections that the bot did not close itself.
    pub disconnects: u64,
    /// The same, by what the bot was told or noticed.
    pub disconnect_causes: BTreeMap<String, u64>,
    /// The times that a bot then got back by itself.
    pub resumes: u64,
    /// From noticing the loss of a connection to having a whole view again.
    pub longest_resume_ms: f64,
    pub violations: u64,
    pub commands: u64,
    /// Of those, the ones whose result did not say that they were applied.
    pub commands_failed: u64,
    /// The same, by result code. A few are a normal part of play.
    pub failures: BTreeMap<String, u64>,
    /// The run fails if a greater share of its commands was refused.
    pub refused_percent_max: f64,
    /// Set this for a run in which gateways are stopped on purpose.
    #[serde(skip)]
    pub allows_disconnects: bool,
    pub node_changes: u64,
    /// Times that a bot logged out or dropped its socket, and was in the world again.
    pub returns: u64,
    pub kills: u64,
    pub items_picked: u64,
    pub trades: u64,
    /// Other players and monsters, averaged over bots and time.
    pub mean_in_view: f64,
    pub bytes_per_client_s: f64,
    /// The longest that a command waited for its result, or in vain.
    pub longest_stall_ms: f64,
    /// The longest wait for a result of those that move items or gold, and so need the database.
    pub longest_valuable_stall_ms: f64,
    /// Of the others, such as walking and fighting, when the player changed nodes meanwhile.
    pub longest_hand_off_stall_ms: f64,
    /// And when it did not.
    pub longest_action_stall_ms: f64,
    /// From sending a command to its result.
    pub latency_ms: Percentiles,
    /// The same, for the results that came in each [`PERIOD`].
    pub latency_ms_by_period: Vec<Percentiles>,
    /// From the start of another player's motion to hearing of it.
    pub view_delay_ms: Percentiles,
    /// What each bot was last told that it owns, by character, to compare with what is stored.
    #[serde(skip)]
    pub told: BTreeMap<u64, Inventory>,
}

impl Report {
    /// [`Self::told`], in a form to write to a file.
    pub fn owned(&self) -> Vec<Owned> {
        self.told.iter().map(|(&character, inventory)| Owned::new(character, inventory)).collect()
    }

    /// Whether there are no [`Self::complaints`].
    pub fn is_clean(&self) -> bool {
        self.complaints().is_empty()
    }

    /// A line for each reason why the run has failed.
    pub fn complaints(&self) -> Vec<String> {
        let Self { count, entered, lost, violations, disconnects, commands, .. } = self;
        let mut complaints = Vec::new();
        if entered != count {
            complaints.push(format!("only {entered} of {count} bots entered"));
        }
        if *lost > 0 {
            complaints.push(format!("bots lost: {lost}"));
        }
        if *violations > 0 {
            complaints.push(format!("violations seen: {violations}"));
        }
        if *disconnects > 0 && !self.allows_disconnects {
            let causes = listed(self.disconnect_causes.iter());
            complaints.push(format!("disconnects that no bot caused: {disconnects} ({causes})"));
        }
        // An interrupted command was not refused: its outcome is unknown.
        let interrupted = format!("{:?}", ResultCode::Interrupted);
        let refusals = self.failures.iter().filter(|(code, _)| **code != interrupted);
        let refused = refusals.clone().map(|(_, count)| count).sum::<u64>();
        let (percent, max) = (100.0 * refused as f64 / *commands as f64, self.refused_percent_max);
        if refused > REFUSALS_BY_CHANCE_MAX && percent > max {
            complaints.push(format!(
                "{percent:.1}% of {commands} commands were refused, and the limit is {max}% ({})",
                listed(refusals)
            ));
        }
        complaints
    }
}

fn listed<'a>(counts: impl Iterator<Item = (&'a String, &'a u64)>) -> String {
    Vec::from_iter(counts.map(|(what, count)| format!("{what}: {count}"))).join("; ")
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "entered        {} of {}", self.entered, self.count)?;
        writeln!(f, "lost           {}", self.lost)?;
        writeln!(f, "disconnects    {}", self.disconnects)?;
        writeln!(f, "resumes        {} (longest {:.1} ms)", self.resumes, self.longest_resume_ms)?;
        writeln!(f, "violations     {}", self.violations)?;
        writeln!(f, "commands       {} ({} failed)", self.commands, self.commands_failed)?;
        for (code, count) in &self.failures {
            writeln!(f, "               {count} {code}")?;
        }
        writeln!(f, "node changes   {}", self.node_changes)?;
        writeln!(f, "returns        {}", self.returns)?;
        writeln!(f, "kills          {}", self.kills)?;
        writeln!(f, "items picked   {}", self.items_picked)?;
        writeln!(f, "trades         {}", self.trades)?;
        writeln!(f, "mean in view   {:.1}", self.mean_in_view)?;
        writeln!(f, "received       {:.0} bytes/s per bot", self.bytes_per_client_s)?;
        writeln!(f, "longest stall  {:.1} ms", self.longest_stall_ms)?;
        writeln!(f, "latency        {}", self.latency_ms)?;
        write!(f, "view delay     {}", self.view_delay_ms)
    }
}

/// In milliseconds, to three figures. All 0 when nothing was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p50 {:.1} ms, p99 {:.1} ms, max {:.1} ms", self.p50, self.p99, self.max)
    }
}

/// Waiting times, in steps of 0.1 ms. Percentiles go no higher than an hour.
pub struct Waits {
    histogram: Histogram<u64>,
    /// Exact, where the histogram rounds up.
    longest: Duration,
}

const STEPS_PER_MS: f64 = 10.0;

/// Rounded to the step that [`Waits`] keeps.
pub fn milliseconds(wait: Duration) -> f64 {
    steps(wait) as f64 / STEPS_PER_MS
}

fn steps(wait: Duration) -> u64 {
    (wait.as_secs_f64() * 1000.0 * STEPS_PER_MS).round() as u64
}

impl Default for Waits {
    fn default() -> Self {
        let histogram = Histogram::new_with_max(steps(Duration::from_hours(1)), 3);
        Self { histogram: histogram.expect("the bounds are valid"), longest: Duration::ZERO }
    }
}

impl Waits {
    pub fn record(&mut self, wait: Duration) {
        self.histogram.saturating_record(steps(wait));
        self.longest = self.longest.max(wait);
    }

    pub fn percentiles(&self) -> Percentiles {
        let max = milliseconds(self.longest);
        let at =
            |quantile| max.min(self.histogram.value_at_quantile(quantile) as f64 / STEPS_PER_MS);
        Percentiles { p50: at(0.5), p99: at(0.99), max }
    }
}

/// Waiting times, period by period. Only the last period needs a histogram.
#[derive(Default)]
pub struct Timeline {
    past: Vec<Percentiles>,
    present: Waits,
}

impl Timeline {
    /// The wait ended this long after the first period began.
    pub fn record(&mut self, ended: Duration, wait: Duration) {
        while ended >= PERIOD * (self.past.len() as u32 + 1) {
            self.past.push(std::mem::take(&mut self.present).percentiles());
        }
        self.present.record(wait);
    }

    pub fn percentiles(&self) -> Vec<Percentiles> {
        [&self.past[..], &[self.present.percentiles()]].concat()
    }
}

#[test]
fn a_run_fails_on_a_share_of_refusals_but_not_on_a_few_or_on_interruptions() {
    let is_clean = |commands, failures: &[(&str, u64)]| {
        let failures = failures.iter().map(|&(code, count)| (code.into(), count)).collect();
        Report { commands, failures, refused_percent_max: 10.0, ..Report::default() }.is_clean()
    };
    assert!(is_clean(100, &[("NoTarget", 6), ("TooEarly", 4)]));
    assert!(!is_clean(100, &[("NoTarget", 6), ("TooEarly", 5)]));
    assert!(is_clean(10, &[("NoTarget", 5)]) && !is_clean(10, &[("NoTarget", 6)]));
    assert!(is_clean(100, &[("Interrupted", 50)]) && is_clean(0, &[]));
}

#[test]
fn a_wait_counts_in_the_period_in_which_it_ended() {
    let mut timeline = Timeline::default();
    for (ended_s, wait_ms) in [(0, 30), (4, 20), (10, 7)] {
        timeline.record(Duration::from_secs(ended_s), Duration::from_millis(wait_ms));
    }
    assert_eq!(Vec::from_iter(timeline.percentiles().iter().map(|it| it.max)), [30.0, 0.0, 7.0]);
}
