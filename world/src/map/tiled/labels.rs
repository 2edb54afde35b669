//! The name, class and custom properties of a layer, a tile or an object.

use std::{collections::BTreeMap, rc::Rc};

use rustc_hash::FxHashSet;

use super::{element::Element, types::Types};
use crate::map::text;

/// Longer text is cut. No text that long means anything here, and everything that inherits it would
/// have to compare it.
const TEXT_CHARS_MAX: usize = 256;
/// The properties that any entry of a world may have. Their text is never cut.
pub const DETAILS: [&str; 5] = ["description", "data", "client", "icon", "sprite"];

/// Its own, and then those that it inherits from a group, a template, a tile or a class.
#[derive(Clone, Default)]
pub struct Labels(Vec<Rc<Label>>);

#[derive(Default)]
pub struct Label {
    name: String,
    class: String,
    /// By their folded names.
    properties: BTreeMap<String, Property>,
    /// The defaults of the classes that its properties have as their types.
    nested: Vec<Rc<Self>>,
    /// Whether it is a class's own.
    is_defaults: bool,
}

pub struct Property {
    pub name: String,
    pub value: String,
    /// The names of an enum's values, if `value` is the number of one.
    pub choices: Option<Rc<[String]>>,
    /// Whether it comes from a class.
    pub is_default: bool,
}

impl Labels {
    pub fn of(element: &Element, types: &Types) -> Self {
        // Tiled 1.9 alone wrote an object's or a tile's type as `class`.
        let has_type = matches!(&element.tag[..], "object" | "tile");
        let class = element.get("class").or(element.get("type").filter(|_| has_type));
        let (name, class) = (text_of(element, "name"), cut(class.unwrap_or_default()));
        let mut label = Label { name, class, ..Label::default() };
        label.add_properties(element, None, types);
        Self(vec![Rc::new(label)])
    }

    /// The defaults of a class, if it has any for that use.
    pub fn of_class(class: &str, usage: &str, types: &Types) -> Option<Self> {
        Some(Self(vec![types.defaults(class, usage)?.clone()]))
    }

    /// Followed by the defaults of its class.
    pub fn with_defaults(self, usage: &str, types: &Types) -> Self {
        let defaults = Self::of_class(self.class(), usage, types);
        self.over(&defaults.unwrap_or_default())
    }

    pub fn without_defaults(&self) -> Self {
        Self(self.0.iter().filter(|label| !label.is_defaults).cloned().collect())
    }

    pub fn over(mut self, inherited: &Self) -> Self {
        self.0.extend_from_slice(&inherited.0);
        self
    }

    /// Without what it inherits.
    pub fn nearest(&self) -> Self {
        Self(self.0.iter().take(1).cloned().collect())
    }

    /// Its own alone, and then each that it inherits.
    pub fn levels(&self) -> impl Iterator<Item = Self> {
        self.0.iter().map(|label| Self(vec![label.clone()]))
    }

    /// The levels of all, each once however many inherit it.
    pub fn distinct<'a>(all: impl Iterator<Item = &'a Self>) -> impl Iterator<Item = Self> {
        let mut seen = FxHashSet::default();
        all.flat_map(Self::levels).filter(move |level| seen.insert(Rc::as_ptr(&level.0[0])))
    }

    /// The nearest first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|label| &label.name[..]).filter(|name| !name.is_empty())
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|label| &label.class[..]).filter(|class| !class.is_empty())
    }

    pub fn class(&self) -> &str {
        self.classes().next().unwrap_or_default()
    }

    /// Whether it, or a group that it is in, has that name or class.
    pub fn is_called(&self, name: &str) -> bool {
        self.names().chain(self.classes()).any(|own| text::same(own, name))
    }

    pub fn property(&self, folded_name: &str) -> Option<&Property> {
        self.0.iter().find_map(|label| label.property(folded_name))
    }

    pub fn properties(&self) -> impl Iterator<Item = (&String, &Property)> {
        let all = self.0.iter().flat_map(|label| [label].into_iter().chain(&label.nested));
        all.flat_map(|label| &label.properties)
    }

    /// The nearest first.
    pub fn starting_with<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = &'a Property> {
        self.0.iter().flat_map(move |label| {
            let from = label.properties.range(folded.to_owned()..);
            from.take_while(move |(name, _)| name.starts_with(folded)).map(|(_, it)| it)
        })
    }

    /// Whether it meets `NAME=VALUE`, or has the property `NAME` and that is true.
    pub fn meets(&self, condition: &str) -> bool {
        let (name, wanted) = condition.split_once('=').unwrap_or((condition, "true"));
        self.property(&fold(name)).is_some_and(|it| match truth(wanted) {
            Some(wanted) => truth(&it.value) == Some(wanted),
            None => [&it.value, it.shown()].iter().any(|value| text::same(value, wanted.trim())),
        })
    }
}

impl Label {
    pub fn of_defaults(mut properties: BTreeMap<String, Property>) -> Self {
        // A member that is left empty does not hide what a layer says.
        properties.retain(|_, property| !property.value.is_empty());
        Self { properties, is_defaults: true, ..Self::default() }
    }

    fn property(&self, folded_name: &str) -> Option<&Property> {
        let nested = || self.nested.iter().find_map(|class| class.properties.get(folded_name));
        self.properties.get(folded_name).or_else(nested)
    }

    /// The members of a property that has a class count as properties too. JSON leaves out their
    /// types, which `class` then has.
    fn add_properties(&mut self, owner: &Element, class: Option<&Self>, types: &Types) {
        for property in owner.children("properties").flat_map(|it| it.children("property")) {
            let kind = property.get("propertytype").unwrap_or_default();
            let its_class = types.defaults(kind, "property");
            // The outermost class has the defaults of those within it.
            self.nested.extend(its_class.filter(|_| class.is_none()).cloned());
            if property.child("properties").is_some() {
                self.add_properties(property, class.or(its_class.map(Rc::as_ref)), types);
            } else {
                let name = text_of(property, "name");
                let first = name.split('.').next().unwrap_or_default();
                let value = match DETAILS.iter().any(|it| it.eq_ignore_ascii_case(first)) {
                    true => property.get("value").unwrap_or(&property.text).trim().into(),
                    false => text_of(property, "value"),
                };
                let key = fold(&name);
                let choices =
                    types.choices(kind).or_else(|| class?.property(&key)?.choices.clone());
                self.properties.insert(key, Property { name, value, choices, is_default: false });
            }
        }
    }
}

impl Property {
    /// Its value as Tiled shows it.
    pub fn shown(&self) -> &str {
        let choice = || self.choices.as_ref()?.get(self.value.parse::<usize>().ok()?);
        choice().unwrap_or(&self.value)
    }
}

/// What `safe_area`, `Safe Area` and `safeArea` have in common.
pub fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Before Tiled 0.16 every property was text.
pub fn truth(value: &str) -> Option<bool> {
    let is_one_of = |words: [&str; 3]| words.iter().any(|it| it.eq_ignore_ascii_case(value.trim()));
    let is_true = is_one_of(["true", "yes", "1"]);
    (is_true || is_one_of(["false", "no", "0"])).then_some(is_true)
}

fn text_of(element: &Element, attribute: &str) -> String {
    cut(element.get(attribute).unwrap_or_default())
}

pub fn cut(text: &str) -> String {
    text.trim().chars().take(TEXT_CHARS_MAX).collect()
}
