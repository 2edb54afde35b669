//! What an entity's properties and the manifest tell together: its skills, its faction, and how it
//! stands to others.

use tessera_proto::client::{ArchetypeKind, Faction, PropertyKey};

use crate::{Content, Entity};

/// The faction that also stands for every player and player's pet.
const PLAYERS: &str = "players";

/// How two entities stand to each other, outside safe areas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Skills for friends work on it.
    Friend,
    /// Neither attacks on sight. A player may still attack a neutral monster.
    Neutral,
    Enemy,
}

impl Content {
    /// The keys of the player's skills, in order. For another entity, those of its archetype.
    pub fn skills_of<'a>(&'a self, entity: &'a Entity) -> Vec<&'a str> {
        let Some(places) = entity.table(PropertyKey::Skills) else {
            let keys = self.archetype(&entity.archetype).into_iter().flat_map(|it| &it.skills);
            return keys.map(String::as_str).collect();
        };
        let mut skills = Vec::from_iter(&places.fields);
        skills.sort_by_key(|(_, place)| place.as_number().map(|place| place as u32));
        skills.into_iter().map(|(key, _)| key.as_str()).collect()
    }

    /// Only players and monsters have one.
    pub fn faction_of(&self, entity: &Entity) -> Option<&Faction> {
        let of_archetype = || Some(self.archetype(&entity.archetype)?.faction.as_str());
        self.faction(entity.text(PropertyKey::Faction).or_else(of_archetype)?)
    }

    /// For two entities in the space with this key. Their order does not matter.
    pub fn standing(&self, space_key: &str, a: &Entity, b: &Entity) -> Standing {
        let fights = |it: &Entity| {
            matches!(self.kind_of(&it.archetype), ArchetypeKind::Player | ArchetypeKind::Monster)
        };
        let leader = |it: &Entity| it.owner().unwrap_or(it.id);
        if !fights(a) || !fights(b) {
            return Standing::Neutral;
        }
        if leader(a) == leader(b) || a.party().is_some() && a.party() == b.party() {
            return Standing::Friend;
        }
        let (Some(of_a), Some(of_b)) = (self.faction_of(a), self.faction_of(b)) else {
            return Standing::Neutral;
        };
        let (is_a_played, is_b_played) = (self.is_played(a), self.is_played(b));
        let attitudes = [
            attitude(of_a, of_b, is_b_played && !is_a_played),
            attitude(of_b, of_a, is_a_played && !is_b_played),
        ];
        let by_factions =
            [Standing::Enemy, Standing::Friend].into_iter().find(|it| attitudes.contains(it));
        if !is_a_played || !is_b_played {
            return by_factions.unwrap_or(Standing::Neutral);
        }
        let is_declared = of_a.key != PLAYERS || of_b.key != PLAYERS;
        match (self.space(space_key).is_some_and(|space| space.pvp), by_factions) {
            (true, Some(Standing::Friend)) if is_declared => Standing::Friend,
            (true, _) => Standing::Enemy,
            (false, Some(Standing::Enemy)) => Standing::Neutral,
            (false, _) => Standing::Friend,
        }
    }

    /// A player, or a player's pet.
    fn is_played(&self, entity: &Entity) -> bool {
        self.kind_of(&entity.archetype) == ArchetypeKind::Player
            || entity.owner_character().is_some()
    }
}

/// With `is_played`, what `own` thinks of "players" holds if `other` is in neither of its lists.
fn attitude(own: &Faction, other: &Faction, is_played: bool) -> Standing {
    let lists = [(&own.friendly, Standing::Friend), (&own.hostile, Standing::Enemy)];
    let listed = |key: &str| lists.iter().find(|(keys, _)| keys.iter().any(|it| it == key));
    let found = listed(&other.key).or_else(|| listed(PLAYERS).filter(|_| is_played));
    found.map_or(Standing::Neutral, |&(_, standing)| standing)
}
