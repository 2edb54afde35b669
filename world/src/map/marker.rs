//! Places that a map's editor marks for the game.

use std::collections::BTreeMap;

use crate::Footprint;

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// A marker with no role only names a place.
    pub role: Option<Role>,
    pub id: u32,
    pub name: String,
    pub line: usize,
    /// It may run off the map.
    pub area: Footprint,
    /// Those of its role's properties that it has.
    pub properties: Vec<(&'static str, String)>,
    /// Its properties that any entry may have, such as `icon` or `data.price`, by name.
    pub details: BTreeMap<String, String>,
}

impl Marker {
    /// Whether that property is text, even if it reads as a number.
    pub(crate) fn is_text(property: &str) -> bool {
        matches!(property, "monster" | "prop" | "name" | "to_space" | "to")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Start,
    Spawner,
    Portal,
    SafeArea,
    Door,
    Npc,
}

impl Role {
    pub const ALL: [Self; 6] =
        [Self::Start, Self::Spawner, Self::Portal, Self::SafeArea, Self::Door, Self::Npc];

    /// The class of the objects that have it.
    pub fn class(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Spawner => "spawner",
            Self::Portal => "portal",
            Self::SafeArea => "safe_area",
            Self::Door => "door",
            Self::Npc => "npc",
        }
    }

    pub(super) fn properties(self) -> &'static [&'static str] {
        match self {
            Self::Start | Self::SafeArea => &[],
            Self::Spawner => &["monster", "prop", "count", "respawn_seconds"],
            Self::Portal => &["to_space", "to", "to_x", "to_y"],
            Self::Door => &["open", "by_hand", "closes_after_seconds"],
            Self::Npc => &["name", "wander_range", "speed", "wander_seconds"],
        }
    }
}
