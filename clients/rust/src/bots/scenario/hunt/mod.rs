//! Playing the game, by the manifest alone. On each turn the most urgent job that has anything to
//! do takes one step.

mod bag;
mod fight;
mod loot;
mod pursuit;
mod search;
mod sight;
#[cfg(test)]
mod tests;
mod trade;

use std::time::{Duration, Instant};

use fastrand::Rng;
use tessera_proto::client::{CreatureState, Respawn, ResultCode, command::Action};
use tessera_world::Cell;

use self::{bag::Bag, fight::Fight, loot::Loot, search::Search, sight::Sight, trade::Trade};
use super::{Behaviour, Plan, Turn, interval::Interval, move_to};
use crate::{Event, Mirror};

/// A bot sends at most one command a turn, and none while another awaits its result.
const TURN: Duration = Duration::from_millis(400);
/// A walk is ordered again after this many turns, and sooner if it has come to a halt.
const WALK_TURNS: u32 = 5;
const HALTED_WALK_TURNS: u32 = 2;

trait Job: Send {
    /// `None` leaves the turn to the next job.
    fn step(&mut self, sight: &Sight<'_>, rng: &mut Rng) -> Option<Step>;

    /// The last command, which was this job's, was not applied.
    fn handle_refusal(&mut self, code: ResultCode, sight: &Sight<'_>);
}

enum Step {
    Send(Action),
    /// Costs a command only when the present walk will not do.
    Approach(Cell),
    Wait,
}

pub struct Hunt {
    turns: Interval,
    /// The most urgent first.
    jobs: Vec<Box<dyn Job>>,
    /// Which of them sent the last command.
    last_job: Option<usize>,
    refusal: Option<ResultCode>,
    /// Where the last command led, if it was an approach, and how many turns ago.
    approach: Option<(Cell, u32)>,
}

impl Hunt {
    pub fn new(first_turn_at: Instant) -> Self {
        let jobs: Vec<Box<dyn Job>> = vec![
            Box::new(Bag::new(first_turn_at)),
            Box::new(Loot::default()),
            Box::new(Fight::default()),
            Box::new(Search::new(first_turn_at)),
        ];
        let turns = Interval::new(first_turn_at, TURN);
        Self { turns, jobs, last_job: None, refusal: None, approach: None }
    }

    /// Trading comes right after the inventory, which drinks potions, since a partner is waiting.
    pub fn with_trade(mut self, rng: &mut Rng) -> Self {
        self.jobs.insert(1, Box::new(Trade::new(self.turns.next_at, rng)));
        self
    }

    fn act(&mut self, sight: &Sight<'_>, rng: &mut Rng) -> Option<Action> {
        if let (Some(job), Some(code)) = (self.last_job.take(), self.refusal.take()) {
            self.jobs[job].handle_refusal(code, sight);
        }
        match sight.me.state() {
            Some(CreatureState::Dead) => return Some(Action::Respawn(Respawn {})),
            // A step would break off the cast.
            Some(CreatureState::Skill) => return None,
            _ => {}
        }
        let mut jobs = self.jobs.iter_mut().enumerate();
        let (job, step) = jobs.find_map(|(index, job)| Some((index, job.step(sight, rng)?)))?;
        self.last_job = Some(job);
        match step {
            Step::Send(action) => {
                self.approach = None;
                Some(action)
            }
            Step::Approach(goal) => self.approach(goal, sight),
            Step::Wait => None,
        }
    }

    fn approach(&mut self, goal: Cell, sight: &Sight<'_>) -> Option<Action> {
        if let Some((aim, turns)) = &mut self.approach {
            *turns += 1;
            let has_halted = sight.me.motion.end_ms() <= sight.time_ms;
            let turns_max = if has_halted { HALTED_WALK_TURNS } else { WALK_TURNS };
            // From afar, a goal that has moved a little lies the same way.
            if *turns < turns_max && aim.reach(goal) <= sight.here.reach(goal) / 3 {
                return None;
            }
        }
        self.approach = Some((goal, 0));
        Some(move_to(goal))
    }
}

impl Behaviour for Hunt {
    fn plan(&mut self, turn: Turn<'_>) -> Plan {
        let is_free = self.turns.take(turn.now) && turn.session.open_commands().next().is_none();
        let sight = is_free.then(|| Sight::new(&turn)).flatten();
        let action = sight.and_then(|sight| self.act(&sight, turn.rng));
        Plan { action, ..Plan::wait_until(self.turns.next_at) }
    }

    fn needs_new_plan(&mut self, event: &Event, _: &Mirror) -> bool {
        if let Event::Outcome(outcome) = event {
            self.refusal = outcome.applied().is_err().then_some(outcome.code);
        }
        false
    }
}
