//! An entity's typed values, and which of them its watchers have yet to hear of.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use tessera_proto::client::{Property, PropertyKey, ScriptTable, property::Value};

#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// Sorted by key.
    values: Vec<Property>,
    changed: SmallVec<[u32; 4]>,
    /// The keys that have had a value, and have none now.
    removed: SmallVec<[u32; 4]>,
}

impl Properties {
    pub fn all(&self) -> &[Property] {
        &self.values
    }

    pub fn get(&self, key: PropertyKey) -> Option<&Value> {
        self.value(key as u32)
    }

    pub fn table(&self, key: PropertyKey) -> Option<&ScriptTable> {
        if let Some(Value::Table(table)) = self.get(key) { Some(table) } else { None }
    }

    /// 0 if it is absent.
    pub fn integer(&self, key: PropertyKey) -> i64 {
        if let Some(&Value::Integer(integer)) = self.value(key as u32) { integer } else { 0 }
    }

    pub fn entity(&self, key: PropertyKey) -> Option<u64> {
        if let Some(&Value::Entity(entity)) = self.value(key as u32) { Some(entity) } else { None }
    }

    pub fn set_integer(&mut self, key: PropertyKey, integer: i64) {
        self.set(key, Some(Value::Integer(integer)));
    }

    /// A flag that is false is absent.
    pub fn set_flag(&mut self, key: PropertyKey, flag: bool) {
        self.set(key, flag.then_some(Value::Flag(true)));
    }

    /// Sets a table of numbers, whose keys must come in order. It builds none if nothing differs.
    pub fn set_numbers<'a>(
        &mut self,
        key: PropertyKey,
        numbers: impl Iterator<Item = (&'a String, f64)> + Clone,
    ) {
        let shown = self.table(key).into_iter().flat_map(|table| &table.fields);
        let wanted = numbers.clone().map(|(name, number)| (name, Some(number)));
        if !wanted.eq(shown.map(|(name, value)| (name, value.as_number()))) {
            let fields = BTreeMap::from_iter(numbers.map(|(name, it)| (name.clone(), it.into())));
            self.set(key, (!fields.is_empty()).then_some(Value::Table(ScriptTable { fields })));
        }
    }

    /// `None` removes it.
    pub fn set(&mut self, key: PropertyKey, value: Option<Value>) {
        self.put(Property { key: key as u32, value });
    }

    /// Becomes `properties`, noting only the differences.
    pub fn replace(&mut self, properties: Vec<Property>) {
        let held = self.values.iter().map(|held| held.key);
        let dropped: Vec<u32> =
            held.filter(|&key| properties.iter().all(|kept| kept.key != key)).collect();
        dropped
            .into_iter()
            .map(|key| Property { key, value: None })
            .chain(properties)
            .for_each(|next| self.put(next));
    }

    #[inline]
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    pub fn changes(&self) -> impl Iterator<Item = Property> {
        self.changed.iter().map(|&key| Property { key, value: self.value(key).cloned() })
    }

    /// What brings a copy of any age up to date.
    pub fn all_changes(&self) -> impl Iterator<Item = Property> {
        let removals = self.removed.iter().map(|&key| Property { key, value: None });
        self.values.iter().cloned().chain(removals)
    }

    #[inline]
    pub fn forget_changes(&mut self) {
        self.changed.clear();
    }

    fn value(&self, key: u32) -> Option<&Value> {
        self.values[self.place(key).ok()?].value.as_ref()
    }

    fn place(&self, key: u32) -> Result<usize, usize> {
        self.values.binary_search_by_key(&key, |held| held.key)
    }

    fn put(&mut self, property: Property) {
        let key = property.key;
        match (self.place(key), property.value.is_some()) {
            (Ok(place), true) if self.values[place] == property => return,
            (Ok(place), true) => self.values[place] = property,
            (Ok(place), false) => self.removed.push(self.values.remove(place).key),
            (Err(place), true) => {
                self.removed.retain(|removed| *removed != key);
                self.values.insert(place, property);
            }
            (Err(_), false) => return,
        }
        if !self.changed.contains(&key) {
            self.changed.push(key);
        }
    }
}

impl From<Vec<Property>> for Properties {
    fn from(mut values: Vec<Property>) -> Self {
        values.sort_by_key(|property| property.key);
        Self { values, ..Self::default() }
    }
}

impl From<Properties> for Vec<Property> {
    fn from(properties: Properties) -> Self {
        properties.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(key: u32, value: i64) -> Property {
        Property { key, value: Some(Value::Integer(value)) }
    }

    #[test]
    fn replacing_notes_only_the_differences() {
        let mut properties = Properties::default();
        properties.replace(vec![number(3, 30), number(1, 10), number(2, 20)]);
        properties.forget_changes();
        properties.replace(vec![number(1, 10), number(3, 31)]);
        assert_eq!(properties.all(), [number(1, 10), number(3, 31)]);
        assert_eq!(
            Vec::from_iter(properties.changes()),
            [Property { key: 2, value: None }, number(3, 31)]
        );
    }
}
