//! The classes and enums of a Tiled project. A map holds only the values that differ from a class's.

use std::{collections::BTreeMap, rc::Rc};

use serde_json::Value;

use super::{
    element::DEPTH_MAX,
    labels::{Label, Property, cut, fold},
    project::Definition,
};

/// The most members in all classes together. A nested class counts again each time that it is used.
const MEMBERS_MAX: usize = 1 << 20;

#[derive(Default)]
pub struct Types {
    /// Classes for different uses may share a name.
    classes: BTreeMap<String, Vec<Class>>,
    /// The names of the values of those that are saved as a number.
    enums: BTreeMap<String, Rc<[String]>>,
}

struct Class {
    uses: Option<Vec<String>>,
    defaults: Rc<Label>,
}

/// Replaces each member that has a class by that class's members.
struct Flattener<'a> {
    types: &'a Types,
    for_properties: BTreeMap<&'a str, &'a Definition>,
    members_left: usize,
    /// The classes that are being flattened. Tiled drops a member that closes a circle.
    open: Vec<&'a str>,
}

impl Types {
    pub fn new(definitions: &[Definition]) -> Result<Self, String> {
        let numbered =
            definitions.iter().filter(|it| it.storage_type == "int" && !it.values_as_flags);
        let enums =
            numbered.map(|it| (it.name.clone(), it.values.iter().map(|it| cut(it)).collect()));
        let types = Self { classes: BTreeMap::new(), enums: enums.collect() };
        let classes = definitions.iter().filter(|it| !it.members.is_empty());
        let nested = classes.clone().rev().filter(|it| allows(&it.use_as, "property"));
        let mut flattener = Flattener {
            types: &types,
            for_properties: nested.map(|it| (&it.name[..], it)).collect(),
            members_left: MEMBERS_MAX,
            open: Vec::new(),
        };
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for class in classes {
            let defaults = Rc::new(Label::of_defaults(flattener.flatten(class)?));
            all.entry(cut(&class.name))
                .or_default()
                .push(Class { uses: class.use_as.clone(), defaults });
        }
        Ok(Self { classes: all, ..types })
    }

    /// `usage` is `object`, `tile`, `layer` or `property`.
    pub fn defaults(&self, class: &str, usage: &str) -> Option<&Rc<Label>> {
        let class = self.classes.get(class)?.iter().find(|class| allows(&class.uses, usage))?;
        Some(&class.defaults)
    }

    pub fn choices(&self, kind: &str) -> Option<Rc<[String]>> {
        self.enums.get(kind).cloned()
    }
}

impl<'a> Flattener<'a> {
    fn flatten(&mut self, class: &'a Definition) -> Result<BTreeMap<String, Property>, String> {
        let left = self.members_left.checked_sub(class.members.len());
        self.members_left = left.filter(|_| self.open.len() < DEPTH_MAX).ok_or_else(|| {
            format!(
                "its classes have over {MEMBERS_MAX} members, or are nested over {DEPTH_MAX} deep"
            )
        })?;
        self.open.push(&class.name);
        let (mut nested, mut own) = (BTreeMap::new(), BTreeMap::new());
        for member in &class.members {
            let kind = &member.property_type[..];
            match self.for_properties.get(kind).copied() {
                Some(_) if self.open.contains(&kind) => {}
                Some(inner) => {
                    let mut members = self.flatten(inner)?;
                    assign(&mut members, "", &member.value, None);
                    nested.append(&mut members);
                }
                None => assign(&mut own, &member.name, &member.value, self.types.choices(kind)),
            }
        }
        self.open.pop();
        nested.append(&mut own);
        Ok(nested)
    }
}

/// A table's values have no types of their own, and keep those of the members that they replace.
fn assign(
    members: &mut BTreeMap<String, Property>,
    name: &str,
    value: &Value,
    choices: Option<Rc<[String]>>,
) {
    let value = match value {
        Value::Object(table) => {
            return table.iter().for_each(|(name, value)| assign(members, name, value, None));
        }
        Value::Array(_) | Value::Null => return,
        Value::String(text) => cut(text),
        other => other.to_string(),
    };
    let (name, key) = (cut(name), fold(name));
    let choices = choices.or_else(|| members.get(&key)?.choices.clone());
    members.insert(key, Property { name, value, choices, is_default: true });
}

fn allows(uses: &Option<Vec<String>>, usage: &str) -> bool {
    uses.as_ref().is_none_or(|uses| uses.iter().any(|it| it == usage))
}
