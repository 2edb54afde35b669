//! Decides when a zone node is dead: when this process has itself watched both its link and its
//! heartbeat in the database stop. It has no I/O, and the gateway and zone cores each keep one.

use std::collections::BTreeMap;

use tessera_proto::cluster::{Pulse, Roster, Suspect, outcome};

/// A zone node sends something on each link this often.
pub const SIGN_OF_LIFE_MS: u64 = 250;
/// A zone node writes a heartbeat to the database this often.
pub const HEARTBEAT_MS: u64 = 500;
const ASK_INTERVAL_MS: u64 = 200;
/// A longer gap between answers means that the database or this process was slow. It says nothing
/// about the watched node, so the watch starts again.
const ANSWER_GAP_MS_MAX: u64 = 800;

/// After an outage of the database a healthy node's heartbeat may wait out a back-off and a backlog.
const PATIENCE_AFTER_OUTAGE_MS: u64 = 6 * HEARTBEAT_MS;

/// What the link says.
#[derive(Clone, Copy)]
enum Link {
    NeverUp,
    Up,
    Down,
}

struct Watched {
    link: Link,
    heard_ms: u64,
    /// When to ask the database next. `u64::MAX` while a question is unanswered.
    ask_ms: u64,
    asked_ms: u64,
    stall: Option<Stall>,
}

/// A heartbeat that has stayed the same through an unbroken run of answers.
#[derive(Clone, Copy)]
struct Stall {
    pulse: Pulse,
    since_ms: u64,
    seen_ms: u64,
    follows_outage: bool,
}

pub struct DeathWatch {
    /// The watching zone node, or 0 for a gateway.
    accuser: u64,
    tick_ms: u64,
    nodes: BTreeMap<u64, Watched>,
}

impl DeathWatch {
    pub fn new(accuser: u64, tick_ms: u64) -> Self {
        Self { accuser, tick_ms, nodes: BTreeMap::new() }
    }

    pub fn watch(&mut self, now_ms: u64, living: &[u64]) {
        self.nodes.retain(|node, _| living.contains(node));
        for &node in living.iter().filter(|&&node| node != self.accuser) {
            self.nodes.entry(node).or_insert(Watched {
                link: Link::NeverUp,
                heard_ms: now_ms,
                ask_ms: 0,
                asked_ms: 0,
                stall: None,
            });
        }
    }

    pub fn heard(&mut self, now_ms: u64, node: u64) {
        if let Some(watched) = self.nodes.get_mut(&node) {
            (watched.link, watched.heard_ms, watched.stall) = (Link::Up, now_ms, None);
        }
    }

    pub fn link_down(&mut self, node: u64) {
        if let Some(watched @ Watched { link: Link::Up, .. }) = self.nodes.get_mut(&node) {
            watched.link = Link::Down;
        }
    }

    /// The jobs to send now. Pass the outcome of each to [`Self::take_outcome`].
    pub fn questions(&mut self, now_ms: u64) -> Vec<Suspect> {
        let mut questions = Vec::new();
        for (&node, watched) in
            self.nodes.iter_mut().filter(|(_, watched)| watched.ask_ms <= now_ms)
        {
            // A closed link nearly always means a death. A link that never opened usually means a
            // slow start.
            let (quiet_ms, patience_ms) = match watched.link {
                Link::Down => (0, 2 * HEARTBEAT_MS),
                Link::Up => (2 * SIGN_OF_LIFE_MS + self.tick_ms, 4 * HEARTBEAT_MS),
                Link::NeverUp => (2 * SIGN_OF_LIFE_MS, 6 * HEARTBEAT_MS),
            };
            if watched.heard_ms + quiet_ms <= now_ms {
                let is_over = |stall: &Stall| {
                    let patience_ms =
                        if stall.follows_outage { PATIENCE_AFTER_OUTAGE_MS } else { patience_ms };
                    stall.since_ms + patience_ms + self.tick_ms <= stall.seen_ms
                };
                (watched.asked_ms, watched.ask_ms) = (now_ms, u64::MAX);
                questions.push(Suspect {
                    node,
                    accuser: self.accuser,
                    stopped: watched.stall.filter(is_over).map(|stall| stall.pulse),
                });
            }
        }
        questions
    }

    /// Takes the outcome of a question about `node`. If the node is dead, it gives the roster that
    /// says so, for the caller to adopt.
    pub fn take_outcome(
        &mut self,
        now_ms: u64,
        node: u64,
        outcome: outcome::Kind,
    ) -> Option<Roster> {
        match outcome {
            outcome::Kind::Pulse(pulse) => self.answered(now_ms, node, pulse),
            outcome::Kind::Roster(roster) => return Some(roster),
            _ => {}
        }
        None
    }

    fn answered(&mut self, now_ms: u64, node: u64, pulse: Pulse) {
        let Some(watched) = self.nodes.get_mut(&node) else { return };
        let gap_ms_max = ANSWER_GAP_MS_MAX + self.tick_ms;
        let unbroken = watched
            .stall
            .filter(|stall| stall.pulse == pulse && now_ms <= stall.seen_ms + gap_ms_max);
        let is_late = now_ms > watched.asked_ms + ANSWER_GAP_MS_MAX - ASK_INTERVAL_MS;
        watched.stall = Some(Stall {
            pulse,
            since_ms: unbroken.map_or(now_ms, |stall| stall.since_ms),
            seen_ms: now_ms,
            follows_outage: unbroken.map_or(is_late, |stall| stall.follows_outage),
        });
        // A node that has missed a whole heartbeat is probably dead, so ask again at once.
        let is_likely = unbroken.is_some_and(|stall| stall.since_ms + HEARTBEAT_MS < now_ms);
        watched.ask_ms = now_ms + if is_likely { 0 } else { ASK_INTERVAL_MS };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When node 1, silent from time 0, is condemned. `pulse_at` is None while the database is away.
    fn declared_dead_ms(is_closed: bool, pulse_at: impl Fn(u64) -> Option<u64>) -> Option<u64> {
        let mut watch = DeathWatch::new(0, 50);
        watch.watch(0, &[1]);
        watch.heard(0, 1);
        if is_closed {
            watch.link_down(1);
        }
        let mut asked = None;
        (0..60_000).step_by(50).find(|&now_ms| {
            asked = asked.or(watch.questions(now_ms).pop());
            let Some((question, sequence)) = asked.zip(pulse_at(now_ms)) else { return false };
            asked = None;
            watch.answered(now_ms, 1, Pulse { sequence });
            question.stopped == Some(Pulse { sequence })
        })
    }

    #[test]
    fn a_node_is_dead_when_both_signs_have_stopped() {
        assert_eq!(
            (declared_dead_ms(true, |_| Some(7)), declared_dead_ms(false, |_| Some(7))),
            (Some(1100), Some(2650))
        );
    }

    #[test]
    fn one_that_beats_on_lives() {
        assert_eq!(declared_dead_ms(true, |now_ms| Some(now_ms / HEARTBEAT_MS)), None);
    }

    #[test]
    fn time_without_the_database_does_not_count() {
        let is_away = |now_ms| (300..30_000).contains(&now_ms);
        assert_eq!(
            declared_dead_ms(true, |now_ms| (!is_away(now_ms))
                .then_some(now_ms.max(30_100) / HEARTBEAT_MS * u64::from(now_ms > 32_500))),
            None
        );
    }
}
