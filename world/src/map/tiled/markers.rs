//! The objects of a map, as places for the game.

use std::collections::BTreeMap;

use super::{
    document::{Document, Layer},
    labels::{DETAILS, Labels, Property, fold},
    object::Object,
};
use crate::{
    FileError,
    map::{
        Marker, Role,
        limits::{TooMuchWork, Work},
    },
};

/// By its class, or else its layer's.
pub fn role(object: &Object, layer: &Layer) -> Option<Role> {
    let labels = object.all_labels();
    let class = fold(labels.classes().chain(layer.labels.classes()).next()?);
    Role::ALL.into_iter().find(|role| fold(role.class()) == class)
}

pub fn markers(document: &Document) -> Result<Vec<Marker>, FileError> {
    let (mut markers, mut work) = (Vec::new(), Work::new());
    for layer in &document.layers {
        let to_grid = document.to_grid(layer);
        for object in &layer.objects {
            let area = object.footprint(document.projection, to_grid, &mut work);
            let area = area.map_err(|_| document.root.error("the objects have too many points"))?;
            let (role, labels) = (role(object, layer), object.all_labels().over(&layer.labels));
            let is_entry = role.is_some_and(|role| !role.properties().is_empty());
            let details = if is_entry { details(&labels, &mut work) } else { Ok(BTreeMap::new()) };
            markers.push(Marker {
                details: details
                    .map_err(|_| document.root.error("the objects have too much data"))?,
                role,
                id: object.id,
                name: object.labels.names().next().unwrap_or_default().into(),
                line: object.line,
                area,
                properties: role.map_or(Vec::new(), |role| properties(role, &labels)),
            });
        }
    }
    Ok(markers)
}

/// Each object has a copy of what it inherits, so the copies count as work.
fn details(labels: &Labels, work: &mut Work) -> Result<BTreeMap<String, String>, TooMuchWork> {
    let mut details = BTreeMap::new();
    for key in DETAILS {
        for property in labels.starting_with(key) {
            work.spend(8 * (64 + property.name.len() + property.value.len()) as u64)?;
            let (first, rest) =
                property.name.split_at(property.name.find('.').unwrap_or(property.name.len()));
            if first.eq_ignore_ascii_case(key) && !property.value.is_empty() {
                details.entry(format!("{key}{rest}")).or_insert_with(|| property.shown().into());
            }
        }
    }
    Ok(details)
}

fn properties(role: Role, labels: &Labels) -> Vec<(&'static str, String)> {
    let given = |key: &str| {
        // Each member of a class has a value, so 0 stands for none where it can mean nothing else.
        let is_blank = |it: &Property| {
            let is_never_zero = ["to", "closes_after_seconds", "wander_seconds"].contains(&key);
            it.is_default && is_never_zero && it.shown() == "0"
        };
        labels.property(&fold(key)).filter(|it| !it.value.is_empty() && !is_blank(it))
    };
    let position = ["to_x", "to_y"];
    let goes_by_name = given("to").is_some()
        && position.iter().all(|key| given(key).is_none_or(|it| it.is_default));
    let keys = role.properties().iter().filter(|key| !(goes_by_name && position.contains(key)));
    let text = |key, it: &Property| {
        if Marker::is_text(key) { it.shown().into() } else { it.value.clone() }
    };
    keys.filter_map(|&key| Some((key, text(key, given(key)?)))).collect()
}
