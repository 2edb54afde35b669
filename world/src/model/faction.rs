//! The sides that creatures are on.

use crate::FactionId;

/// The factions that every world has, in the order of their ids.
pub const BUILT_IN_FACTIONS: [&str; 2] = ["players", "monsters"];

#[derive(Clone, Debug)]
pub struct Faction {
    pub key: String,
    pub name: String,
    /// Toward each faction, by id.
    pub attitudes: Vec<Attitude>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attitude {
    /// It is always mutual.
    Friendly,
    Neutral,
    /// Its monsters attack the other faction on sight.
    Hostile,
}

impl FactionId {
    pub const PLAYERS: Self = Self(0);
    pub const MONSTERS: Self = Self(1);
}

impl Faction {
    /// What it thinks of `players` holds for a player of any faction toward which it is neutral.
    pub fn attitude(&self, other: FactionId, is_player: bool) -> Attitude {
        match self.attitudes[other.index()] {
            Attitude::Neutral if is_player => self.attitudes[FactionId::PLAYERS.index()],
            attitude => attitude,
        }
    }
}
