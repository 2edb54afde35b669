//! What bots do. A scenario decides, with no I/O, and the bot sends.

mod churn;
mod hunt;
mod interval;
mod roam;
mod shared_world;
#[cfg(test)]
mod stage;
#[cfg(test)]
mod tests;
mod travel;

use std::{
    str::FromStr,
    time::{Duration, Instant},
};

use fastrand::Rng;
use tessera_proto::client::{MoveTo, Respawn, command::Action};
use tessera_world::Cell;

pub use self::shared_world::SharedWorld;
use self::{churn::Churn, hunt::Hunt, roam::Roam, travel::Travel};
use crate::{Entity, Event, Mirror, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// Enters, answers pings, and watches.
    Idle,
    /// Every 2 s, picks a destination within 20 cells on both axes, mirrored at the map's edge.
    Roam,
    /// Walks to a random reachable cell, and picks another on arrival or after 20 s.
    Travel,
    /// Attacks the nearest monster, picks up loot, drinks when hurt, respawns when dead, and roams
    /// when it sees none.
    Hunt,
    /// Hunts, and every few seconds walks to another bot and trades items and gold. One trade in
    /// five is cancelled half-way.
    Trade,
    /// Roams, and every 5 to 15 s logs out or drops its socket, then logs in or resumes.
    Churn,
}

impl Scenario {
    pub const ALL: [Self; 6] =
        [Self::Idle, Self::Roam, Self::Travel, Self::Hunt, Self::Trade, Self::Churn];

    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Roam => "roam",
            Self::Travel => "travel",
            Self::Hunt => "hunt",
            Self::Trade => "trade",
            Self::Churn => "churn",
        }
    }

    /// At least five times the highest share that honest play was seen to have. Walkers have no
    /// refusals. Hunters and traders lose races for monsters and loot: 2% of their commands, on a
    /// server that was seconds behind.
    pub fn refused_percent_max(self) -> f64 {
        match self {
            Self::Idle | Self::Roam | Self::Travel | Self::Churn => 2.0,
            Self::Hunt | Self::Trade => 10.0,
        }
    }

    pub(super) fn behaviour(self, now: Instant, rng: &mut Rng) -> Box<dyn Behaviour> {
        // So that bots which entered together do not act together.
        let first_turn_at = now + PHASE_SPREAD.mul_f64(rng.f64());
        match self {
            Self::Idle => Box::new(Idle),
            Self::Roam => Box::new(Roam::new(first_turn_at)),
            Self::Travel => Box::new(Travel::new(first_turn_at)),
            Self::Hunt => Box::new(Hunt::new(first_turn_at)),
            Self::Trade => Box::new(Hunt::new(first_turn_at).with_trade(rng)),
            Self::Churn => Box::new(Churn::new(first_turn_at)),
        }
    }
}

const PHASE_SPREAD: Duration = roam::INTERVAL;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no scenario {0:?}")]
pub struct UnknownScenario(String);

impl FromStr for Scenario {
    type Err = UnknownScenario;

    fn from_str(name: &str) -> Result<Self, UnknownScenario> {
        let found = Self::ALL.into_iter().find(|scenario| scenario.name() == name);
        found.ok_or_else(|| UnknownScenario(name.to_owned()))
    }
}

/// One bot's part in a scenario.
pub trait Behaviour: Send {
    /// Called at the time that the last plan named, after an event that calls for it, and now and
    /// then besides.
    fn plan(&mut self, turn: Turn<'_>) -> Plan;

    /// Whether the event calls for another plan. It sees every event, so it must be quick.
    fn needs_new_plan(&mut self, _event: &Event, _view: &Mirror) -> bool {
        false
    }
}

/// All that a behaviour may base its plan on.
pub struct Turn<'a> {
    pub now: Instant,
    pub session: &'a Session,
    pub world: &'a SharedWorld,
    pub rng: &'a mut Rng,
}

impl<'a> Turn<'a> {
    /// The bot's space, and its cell there.
    fn place(&self) -> Option<(&'a str, Cell)> {
        let view = self.session.view();
        Some((view.space()?, view.player()?.position_at(self.session.time_ms(self.now)).cell()))
    }

    /// A dead bot respawns instead.
    fn walk(&self, destination: Option<Cell>, next_turn_at: Instant) -> Plan {
        let action = match self.session.view().player().is_some_and(Entity::is_dead) {
            true => Some(Action::Respawn(Respawn {})),
            false => destination.map(move_to),
        };
        Plan { action, ..Plan::wait_until(next_turn_at) }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    pub action: Option<Action>,
    pub next_turn_at: Option<Instant>,
    /// Ends the connection. The bot comes back on another.
    pub departure: Option<Departure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    /// Then it logs in again.
    LogOut,
    /// It closes its socket with no word, and then resumes.
    Drop,
}

impl Plan {
    fn wait_until(next_turn_at: Instant) -> Self {
        Self { next_turn_at: Some(next_turn_at), ..Self::default() }
    }
}

fn move_to(cell: Cell) -> Action {
    Action::MoveTo(MoveTo { destination: Some(cell.centre().into()) })
}

struct Idle;

impl Behaviour for Idle {
    fn plan(&mut self, _: Turn<'_>) -> Plan {
        Plan::default()
    }
}
