//! What a test can read of a player's skills and stats, and of the fights that it has seen.

use tessera_client::{Entity, ViewEvent};
use tessera_proto::client::{PropertyKey, ScriptValue, event, property};
use tessera_world::{Kind, Shape, StatId};

use super::{
    fields::{Answer, Fields, or_nil, table},
    views::Viewer,
};

impl Viewer<'_> {
    pub fn skills(&self) -> ScriptValue {
        Vec::from_iter(self.skill_keys().into_iter().map(Into::into)).into()
    }

    /// The `skill`, or else the player's first that does damage, with how near it must be used.
    pub fn skill(&self, fields: Fields) -> Answer {
        let world = self.world();
        let id = match fields.optional("skill", Fields::text)? {
            Some(key) => world.skill_id(key).ok_or_else(|| format!("there is no skill {key:?}"))?,
            None => {
                let mut skills = self.skill_keys().into_iter().filter_map(|it| world.skill_id(it));
                let found = skills.find(|&skill| world[skill].damage > 0);
                found.ok_or("the player has no skill that does damage")?
            }
        };
        let (range_cells, is_aimed) = match (world[id].shape, world[id].range_cells) {
            (Shape::Area { radius_cells }, 0) => (radius_cells, false),
            (_, range_cells) => (range_cells, true),
        };
        Ok(table([
            ("key", world[id].key.as_str().into()),
            ("range", f64::from(range_cells).into()),
            ("is_aimed", is_aimed.into()),
            ("seconds", (world[id].cast_ms as f64 / 1000.0).into()),
        ]))
    }

    /// As a script's `stat`: health and mana are the maximums, and speed is in cells.
    pub fn stat(&self, key: &str) -> Answer {
        let id = self.world().stat_id(key).ok_or_else(|| format!("there is no stat {key:?}"))?;
        let read = |me: &Entity| match id {
            StatId::HEALTH => me.health_max(),
            StatId::MANA => me.mana_max(),
            StatId::ATTACK => me.attack(),
            StatId::DEFENCE => me.defence(),
            StatId::SPEED => me.speed().map(Into::into),
            _ => me.stat(key),
        };
        Ok((self.mirror().player().and_then(read).unwrap_or(0) as f64 / id.scale()).into())
    }

    /// The "hits" or the "heals" that the player has seen on an entity, oldest first.
    pub fn combat(&self, id: u64, sort: &str) -> ScriptValue {
        let describe = |(_, event): &(u64, ViewEvent)| match event {
            ViewEvent::Combat { entity, kind } if *entity == id => match (kind, sort) {
                (event::Kind::Hit(hit), "hits") => Some(table([
                    ("source", or_nil((hit.source != 0).then(|| ScriptValue::entity(hit.source)))),
                    ("cause", hit.cause.as_str().into()),
                    ("damage", (hit.damage as f64).into()),
                    ("missed", hit.missed.into()),
                    ("label", or_nil((!hit.label.is_empty()).then_some(hit.label.as_str()))),
                ])),
                (event::Kind::Heal(heal), "heals") => Some(table([
                    ("cause", heal.cause.as_str().into()),
                    ("health", (heal.health as f64).into()),
                ])),
                _ => None,
            },
            _ => None,
        };
        Vec::from_iter(self.cluster[self.who].view_events.iter().filter_map(describe)).into()
    }

    fn skill_keys(&self) -> Vec<&str> {
        let (world, Some(me)) = (self.world(), self.mirror().player()) else { return Vec::new() };
        if let Some(property::Value::Table(places)) = me.property(PropertyKey::Skills as u32) {
            let mut skills = Vec::from_iter(&places.fields);
            skills.sort_by_key(|(_, place)| place.as_number().map(|place| place as u32));
            return skills.into_iter().map(|(key, _)| key.as_str()).collect();
        }
        match world.class_id(&me.archetype).map(|id| &world[id].kind) {
            Some(Kind::Class(class)) => class.skills.iter().map(|&id| &world[id].key[..]).collect(),
            _ => Vec::new(),
        }
    }
}
