//! The protocol's own properties, by name and type. One that is missing, or of another type, is
//! `None`.

use tessera_proto::client::{
    Attributes, CreatureState, PropertyKey, ScriptTable, ScriptValue, Stack, property::Value,
};

use super::Entity;

/// What all who see the entity are told.
impl Entity {
    pub fn name(&self) -> Option<&str> {
        self.text(PropertyKey::Name)
    }

    /// A player's character id, which outlasts its entity.
    pub fn character(&self) -> Option<u64> {
        self.unsigned(PropertyKey::Character)
    }

    pub fn appearance(&self) -> Option<&str> {
        self.text(PropertyKey::Appearance)
    }

    pub fn health(&self) -> Option<i64> {
        self.integer(PropertyKey::Health)
    }

    pub fn health_max(&self) -> Option<i64> {
        self.integer(PropertyKey::HealthMax)
    }

    pub fn level(&self) -> Option<u32> {
        self.unsigned(PropertyKey::Level)
    }

    pub fn state(&self) -> Option<CreatureState> {
        i32::try_from(self.integer(PropertyKey::State)?).ok()?.try_into().ok()
    }

    pub fn is_dead(&self) -> bool {
        self.state() == Some(CreatureState::Dead)
    }

    /// The id of a player's party.
    pub fn party(&self) -> Option<u64> {
        self.unsigned(PropertyKey::Party).filter(|&party| party != 0)
    }

    /// The entity that it is fighting.
    pub fn target(&self) -> Option<u64> {
        self.entity(PropertyKey::Target)
    }

    /// The entity whose pet it is.
    pub fn owner(&self) -> Option<u64> {
        self.entity(PropertyKey::Owner)
    }

    /// The character whose pet it is.
    pub fn owner_character(&self) -> Option<u64> {
        self.unsigned(PropertyKey::OwnerCharacter).filter(|&character| character != 0)
    }

    /// Whether only some have it in view, such as its party.
    pub fn is_hidden(&self) -> bool {
        self.flag(PropertyKey::Hidden)
    }

    pub fn sees_hidden(&self) -> bool {
        self.flag(PropertyKey::SeesHidden)
    }

    /// Each buff's key, and when it ends.
    pub fn buffs(&self) -> impl Iterator<Item = (&str, u64)> {
        self.deadlines(PropertyKey::Buffs)
    }

    /// 0 if it does not have the buff.
    pub fn stacks(&self, buff: &str) -> u32 {
        let has_it = self.buffs().any(|(key, _)| key == buff);
        if has_it { self.number_in(PropertyKey::BuffStacks, buff).unwrap_or(1.0) as u32 } else { 0 }
    }

    /// How many of an item lie here.
    pub fn count(&self) -> Option<i64> {
        self.integer(PropertyKey::Count)
    }

    /// What the item that lies here has beside its kind.
    pub fn attributes(&self) -> Option<&Attributes> {
        match self.property(PropertyKey::Attributes as u32)? {
            Value::Attributes(attributes) => Some(attributes),
            _ => None,
        }
    }

    /// What a player wears.
    pub fn equipment(&self) -> &[Stack] {
        match self.property(PropertyKey::Equipment as u32) {
            Some(Value::Equipment(equipment)) => &equipment.stacks,
            _ => &[],
        }
    }

    /// The character that alone, with its party, may pick the item up at that time.
    pub fn reserved_for(&self, time_ms: u64) -> Option<u64> {
        let until_ms: u64 = self.unsigned(PropertyKey::ReservedUntilMs)?;
        let character = self.unsigned(PropertyKey::ReservedFor)?;
        (character != 0 && time_ms < until_ms).then_some(character)
    }
}

/// What only the entity's own player is told.
impl Entity {
    pub fn mana(&self) -> Option<i64> {
        self.integer(PropertyKey::Mana)
    }

    pub fn mana_max(&self) -> Option<i64> {
        self.integer(PropertyKey::ManaMax)
    }

    pub fn experience(&self) -> Option<u64> {
        self.unsigned(PropertyKey::Experience)
    }

    pub fn attack(&self) -> Option<i64> {
        self.integer(PropertyKey::Attack)
    }

    pub fn defence(&self) -> Option<i64> {
        self.integer(PropertyKey::Defence)
    }

    /// In subcells per second.
    pub fn speed(&self) -> Option<u32> {
        self.unsigned(PropertyKey::Speed)
    }

    /// One of the manifest's `stats`, with all bonuses.
    pub fn stat(&self, key: &str) -> Option<i64> {
        self.number_in(PropertyKey::Stats, key).map(|value| value as i64)
    }

    /// Each skill's key, and when it is ready again, which may have passed.
    pub fn cooldowns(&self) -> impl Iterator<Item = (&str, u64)> {
        self.deadlines(PropertyKey::Cooldowns)
    }

    /// 0 for a skill that is ready.
    pub fn cooldown_left_ms(&self, skill: &str, time_ms: u64) -> u64 {
        let cooldown = self.cooldowns().find(|&(key, _)| key == skill);
        cooldown.map_or(0, |(_, ends_ms)| ends_ms.saturating_sub(time_ms))
    }

    /// The labels of the named channels in which the player may speak, sorted.
    pub fn channels(&self) -> impl Iterator<Item = &str> {
        let labels = self.table(PropertyKey::Channels).map(|table| table.fields.keys());
        labels.into_iter().flatten().map(String::as_str)
    }
}

/// What the world's scripts have set: the public properties and, on the player, the owner-only.
impl Entity {
    pub fn scripted(&self, name: &str) -> Option<&ScriptValue> {
        self.scripted_tables().find_map(|table| table.fields.get(name))
    }

    pub fn all_scripted(&self) -> impl Iterator<Item = (&str, &ScriptValue)> {
        let fields = self.scripted_tables().flat_map(|table| &table.fields);
        fields.map(|(name, value)| (name.as_str(), value))
    }
}

impl Entity {
    fn scripted_tables(&self) -> impl Iterator<Item = &ScriptTable> {
        let keys = [PropertyKey::OwnScripted, PropertyKey::Scripted];
        keys.into_iter().filter_map(|key| self.table(key))
    }

    pub(crate) fn table(&self, key: PropertyKey) -> Option<&ScriptTable> {
        match self.property(key as u32)? {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    fn number_in(&self, key: PropertyKey, name: &str) -> Option<f64> {
        self.table(key)?.fields.get(name)?.as_number()
    }

    fn flag(&self, key: PropertyKey) -> bool {
        matches!(self.property(key as u32), Some(Value::Flag(true)))
    }

    fn entity(&self, key: PropertyKey) -> Option<u64> {
        match self.property(key as u32)? {
            &Value::Entity(entity) => Some(entity),
            _ => None,
        }
    }

    fn integer(&self, key: PropertyKey) -> Option<i64> {
        match self.property(key as u32)? {
            &Value::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    fn unsigned<T: TryFrom<i64>>(&self, key: PropertyKey) -> Option<T> {
        self.integer(key)?.try_into().ok()
    }

    pub(crate) fn text(&self, key: PropertyKey) -> Option<&str> {
        match self.property(key as u32)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    fn deadlines(&self, key: PropertyKey) -> impl Iterator<Item = (&str, u64)> {
        let deadlines = match self.property(key as u32) {
            Some(Value::Deadlines(deadlines)) => Some(&deadlines.ends_ms),
            _ => None,
        };
        deadlines.into_iter().flatten().map(|(name, &ends_ms)| (name.as_str(), ends_ms))
    }
}
