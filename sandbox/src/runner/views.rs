//! What a test can read: only what its players have been told, and the world's data.

use std::collections::BTreeMap;

use tessera_client::{Entity, Mirror, ViewEvent};
use tessera_proto::client::{
    Custom, Event, PropertyKey, ScriptValue, Stack, event, property, server_message::Body,
};
use tessera_world::{Archetype, Area, GOLD, Kind, Nature, Space, World};

use super::{
    fields::{Answer, Fields, or_nil, table},
    items, places,
};
use crate::{Cluster, Who};

pub struct Viewer<'a> {
    pub cluster: &'a Cluster,
    pub who: Who,
}

impl Viewer<'_> {
    /// Nil until it has come.
    pub fn result(&self, number: u64) -> ScriptValue {
        let result = self.cluster[self.who].results.get(&number);
        or_nil(result.map(|it| word(it.code().as_str_name(), "RESULT_CODE_")).as_deref())
    }

    pub fn status(&self) -> ScriptValue {
        let (client, tuning) = (&self.cluster[self.who], &self.world().tuning);
        let inventory = self.mirror().inventory().cloned().unwrap_or_default();
        let mut bag = BTreeMap::from_iter((inventory.gold > 0).then_some((GOLD, inventory.gold)));
        inventory.stacks.iter().for_each(|it| *bag.entry(&it.item).or_default() += it.count);
        let members = inventory.party.iter().flat_map(|party| &party.members);
        let ending = client.disconnect.as_ref();
        let ending = ending.map(|it| word(it.reason().as_str_name(), "DISCONNECT_REASON_"));
        table([
            ("id", or_nil(self.mirror().you().map(ScriptValue::entity))),
            ("character", ScriptValue::entity(self.cluster.character_of(self.who))),
            ("ending", or_nil(ending.as_deref())),
            ("is_complete", self.mirror().is_complete().into()),
            ("space", or_nil(self.mirror().space())),
            ("instance", or_nil(self.mirror().instance().map(|id| id as f64))),
            ("party", Vec::from_iter(members.map(|it| it.name.as_str().into())).into()),
            ("bag", table(bag.into_iter().map(|(item, count)| (item, (count as f64).into())))),
            ("channels", self.channels()),
            ("interact_range", f64::from(tuning.interact_range_cells).into()),
            ("pick_up_range", f64::from(tuning.pick_up_range_cells).into()),
        ])
    }

    pub fn stacks(&self) -> ScriptValue {
        items::describe(self.world(), self.mirror().inventory().map_or(&[], |it| &it.stacks))
    }

    fn channels(&self) -> ScriptValue {
        let labels = self.mirror().player().into_iter().flat_map(Entity::channels);
        Vec::from_iter(labels.map(Into::into)).into()
    }

    /// No client is told when a body that lingered has gone.
    pub fn is_in_world(&self) -> bool {
        !self.cluster.owners_of(self.cluster.entity_of(self.who)).is_empty()
    }

    /// As last seen. Nil if it never was.
    pub fn entity(&self, id: u64) -> ScriptValue {
        if let Some(entity) = self.mirror().entity(id) {
            return self.describe(entity, self.cluster.now_ms, true, !entity.is_dead());
        }
        let events = self.cluster[self.who].view_events.iter().rev();
        let has_died = events.clone().any(|(_, event)| {
            matches!(event, ViewEvent::Combat { entity, kind: event::Kind::Death(_) } if *entity == id)
        });
        or_nil(events.into_iter().find_map(|(time_ms, event)| match event {
            ViewEvent::Left { entity, .. } if entity.id == id => {
                Some(self.describe(entity, *time_ms, false, !has_died && !entity.is_dead()))
            }
            _ => None,
        }))
    }

    /// The ids of the living, the nearest first. The kind `item:` is any item on the ground.
    pub fn near(&self, kind: &str) -> ScriptValue {
        self.living(|it| it.archetype == kind || kind == "item:" && it.archetype.starts_with(kind))
    }

    pub fn pets(&self) -> ScriptValue {
        self.living(|it| it.owner() == self.mirror().you())
    }

    fn living(&self, is_wanted: impl Fn(&Entity) -> bool) -> ScriptValue {
        let (mirror, now_ms) = (self.mirror(), self.cluster.now_ms);
        let Some(me) = mirror.player() else { return Vec::new().into() };
        let found = mirror.entities().filter(|it| is_wanted(it) && !it.is_dead());
        let distance = |it: &Entity| it.position_at(now_ms).distance(me.position_at(now_ms));
        let mut found = Vec::from_iter(found.filter(|it| it.id != me.id));
        found.sort_by_key(|it| (distance(it), it.id));
        Vec::from_iter(found.iter().map(|it| ScriptValue::entity(it.id))).into()
    }

    pub fn door(&self, key: &str) -> Answer {
        let space = self.space();
        let unknown = || format!("there is no door {key:?} in {:?}", space.key);
        let door = &space.doors[space.door_index(key).ok_or_else(unknown)?];
        let is_open = self.mirror().is_door_open(key).unwrap_or(door.open);
        let here = self.mirror().player().map(|me| me.position_at(self.cluster.now_ms).cell());
        let nearest = Area::around(door.area.nearest_to(here.unwrap_or_default()), 0);
        Ok(table([("is_open", is_open.into()), ("area", places::describe(nearest))]))
    }

    /// The events and the chat after the first `told` messages.
    pub fn news(&self, told: &mut usize) -> ScriptValue {
        let messages = &self.cluster[self.who].messages;
        let event = |Custom { name, fields }: &Custom| {
            table([("event", name.as_str().into()), ("fields", fields.clone().into())])
        };
        let unread = &messages[std::mem::replace(told, messages.len())..];
        Vec::from_iter(unread.iter().filter_map(|(_, body)| match body {
            Body::Custom(custom)
            | Body::Event(Event { kind: Some(event::Kind::Custom(custom)), .. }) => {
                Some(event(custom))
            }
            Body::ChatLine(line) => Some(table([("text", line.text.as_str().into())])),
            _ => None,
        }))
        .into()
    }

    fn describe(&self, it: &Entity, time_ms: u64, is_in_view: bool, is_alive: bool) -> ScriptValue {
        let cell = it.position_at(time_ms).cell();
        let [x, y] = self.space().coordinates.position(cell);
        let archetype = self.world().archetype_id(&it.archetype).map(|id| &self.world()[id]);
        let scripted = [PropertyKey::Scripted, PropertyKey::OwnScripted].into_iter();
        let properties = scripted.filter_map(|key| match it.property(key as u32)? {
            property::Value::Table(table) => Some(table.fields.clone()),
            _ => None,
        });
        let buffs = it.buffs().filter(|&(_, ends_ms)| time_ms < ends_ms);
        let buffs = buffs.map(|(key, _)| (key, f64::from(it.stacks(key)).into()));
        let nature = archetype.and_then(Archetype::nature);
        let is_player = archetype.is_some_and(|it| matches!(it.kind, Kind::Class(_)));
        let faction = match it.property(PropertyKey::Faction as u32) {
            _ if !is_player && nature != Some(Nature::Monster) => None,
            Some(property::Value::Text(key)) => Some(key),
            _ => archetype.and_then(Archetype::faction).map(|id| &self.world()[id].key),
        };
        let number = |number: Option<i64>| or_nil(number.map(|number| number as f64));
        table([
            ("kind", it.archetype.as_str().into()),
            ("name", or_nil(it.name().or(archetype.map(|it| &it.name[..])))),
            ("is_in_view", is_in_view.into()),
            ("is_alive", is_alive.into()),
            ("is_moving", (time_ms < it.motion.end_ms()).into()),
            ("is_player", is_player.into()),
            ("is_monster", (nature == Some(Nature::Monster)).into()),
            ("is_npc", (nature == Some(Nature::Npc)).into()),
            ("is_prop", (nature == Some(Nature::Prop)).into()),
            ("is_hidden", it.is_hidden().into()),
            ("faction", or_nil(faction.map(String::as_str))),
            ("owner", or_nil(it.owner().map(ScriptValue::entity))),
            ("jumps", f64::from(it.motion.jumps).into()),
            ("cell", places::describe(Area::around(cell, 0))),
            ("x", x.into()),
            ("y", y.into()),
            ("health", number(it.health())),
            ("health_max", number(it.health_max())),
            ("level", number(it.level().map(Into::into))),
            ("mana", number(it.mana())),
            ("attack", number(it.attack())),
            ("defence", number(it.defence())),
            ("experience", number(it.experience().map(u64::cast_signed))),
            ("properties", BTreeMap::from_iter(properties.flatten()).into()),
            ("items", items::describe(self.world(), &stacks_of(it))),
            ("buffs", table(buffs)),
        ])
    }

    pub fn world(&self) -> &World {
        &self.cluster.setup.world
    }

    pub fn mirror(&self) -> &Mirror {
        &self.cluster[self.who].mirror
    }

    fn space(&self) -> &Space {
        self.mirror().space().and_then(|key| self.world().space(key)).expect("it has entered")
    }
}

/// What a player wears, or what a ground item is.
fn stacks_of(entity: &Entity) -> Vec<Stack> {
    let Some(item) = entity.archetype.strip_prefix("item:") else {
        return entity.equipment().to_vec();
    };
    let (count, attributes) = (entity.count().unwrap_or(1), entity.attributes().cloned());
    vec![Stack { id: entity.id, item: item.into(), count, attributes, ..Stack::default() }]
}

/// Refuses a `key` that names nothing of its `sort`, so that a misspelt key cannot make a test
/// pass.
pub fn know(world: &World, tables: &[String], fields: Fields) -> Answer {
    let (sort, key) = (fields.text("sort")?, fields.text("key")?);
    let is_known = match sort {
        "item" => world.item_id(key).is_some(),
        "buff" => world.buff_id(key).is_some(),
        "skill" => world.skill_id(key).is_some(),
        "faction" => world.faction_id(key).is_some(),
        "table" => tables.iter().any(|it| it == key),
        _ => world.archetype_id(key).is_some(),
    };
    if is_known { Ok(true.into()) } else { Err(format!("there is no {sort} {key:?}")) }
}

/// Of a value of one of the protocol's enums.
pub fn word(name: &str, prefix: &str) -> String {
    name.trim_start_matches(prefix).to_lowercase()
}
