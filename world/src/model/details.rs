//! What any entry of a world's tables may have, whatever it describes.

use std::collections::BTreeMap;

use super::{Nature, Picture, Sprite};
use crate::{Archetype, Kind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub description: Option<String>,
    /// For scripts. It must never reach a client.
    pub data: Option<serde_json::Value>,
    /// For clients, as JSON.
    pub client: Option<String>,
    pub icon: Option<Picture>,
    pub sprite: Option<Sprite>,
}

/// Every entry of every table, by the table's name and the entry's key.
#[derive(Default)]
pub struct Entries(BTreeMap<&'static str, BTreeMap<String, Option<Box<Details>>>>);

impl Entries {
    /// The table that has one entry, with an empty key: the world itself.
    pub const WORLD: &str = "world";
    /// Each table's name, and what messages call one of its entries.
    pub const TABLES: [(&str, &str); 15] = [
        ("buffs", "buff"),
        ("classes", "class"),
        ("doors", "door"),
        ("factions", "faction"),
        ("items", "item"),
        ("loot", "row of loot"),
        ("monsters", "monster"),
        ("npcs", "npc"),
        ("portals", "portal"),
        ("props", "prop"),
        ("skills", "skill"),
        ("spaces", "space"),
        ("spawners", "spawner"),
        ("stats", "stat"),
        (Self::WORLD, "world"),
    ];

    /// Clients learn of an entry of these only if it has `client`.
    pub const SECRET_TABLES: [&str; 2] = ["loot", "spawners"];

    pub(crate) fn insert(&mut self, table: &'static str, key: String, details: Details) {
        let entry = self.0.entry(table).or_default().entry(key).or_default();
        if details != Details::default() {
            *entry = Some(Box::new(details));
        }
    }

    /// In their order.
    pub fn keys(&self, table: &str) -> impl Iterator<Item = &str> {
        self.0.get(table).into_iter().flat_map(|entries| entries.keys().map(String::as_str))
    }

    pub fn contains(&self, table: &str, key: &str) -> bool {
        self.0.get(table).is_some_and(|entries| entries.contains_key(key))
    }

    pub fn details(&self, table: &str, key: &str) -> Option<&Details> {
        self.0.get(table)?.get(key)?.as_deref()
    }

    /// Whether clients must not learn that it exists.
    pub fn is_secret(&self, table: &str, key: &str) -> bool {
        Self::SECRET_TABLES.contains(&table)
            && self.details(table, key).is_none_or(|it| it.client.is_none())
    }

    /// The key of the entry for a spawner, a portal or a door that is an object in a map. Its own
    /// key is unique only within its space.
    pub fn object_key(space: &str, key: &str) -> String {
        format!("{space}/{key}")
    }
}

impl Archetype {
    /// The table that declares it under its own key. A projectile and a ground item have none.
    pub fn table(&self) -> Option<&'static str> {
        match &self.kind {
            Kind::Class(_) => Some("classes"),
            Kind::Monster(monster) => Some(match monster.nature {
                Nature::Monster => "monsters",
                Nature::Npc => "npcs",
                Nature::Prop => "props",
            }),
            Kind::Projectile(_) | Kind::GroundItem(_) => None,
        }
    }
}
