//! The conventions by which map authors mark collision, and the marks that a grid cannot represent.

use std::{collections::BTreeSet, sync::LazyLock};

use super::{
    document::Document,
    labels::{Labels, Property, fold, truth},
    tileset::Tile,
};
use crate::map::{
    rule::{Kind, Rule, Term},
    text::quote,
};

/// All words here are folded. Each means blocked as a layer's whole name, a class or a true
/// property.
const BLOCKING: [&str; 17] = [
    "collision",
    "collisions",
    "collide",
    "collides",
    "collider",
    "colliders",
    "collidable",
    "gecollide",
    "solid",
    "solids",
    "blocked",
    "blocking",
    "blocker",
    "blockers",
    "impassable",
    "unwalkable",
    "nonwalkable",
];
/// These words may describe only how something looks.
const SCENERY: [&str; 4] = ["wall", "walls", "obstacle", "obstacles"];
/// As a false property, each means blocked.
const PASSABLE: [&str; 3] = ["walkable", "passable", "canwalk"];
const NEGATIONS: [&str; 4] = ["no", "non", "not", "without"];
const SIDES: [&str; 10] =
    ["up", "down", "left", "right", "top", "bottom", "north", "south", "east", "west"];

/// The folded name of each property that bears on collision, and the value that means blocked.
static COLLISION_PROPERTIES: LazyLock<Vec<(String, bool)>> = LazyLock::new(|| {
    let blocking =
        BLOCKING.iter().chain(&SCENERY).chain(&["block", "blocks"]).map(|name| (name, true));
    let names = blocking.chain(PASSABLE.iter().map(|name| (name, false)));
    let spellings =
        |(name, value)| ["", "is", "has"].map(|start| (format!("{start}{name}"), value));
    names.flat_map(spellings).collect()
});

/// The rules that a map's labels suggest.
pub struct Suggestions {
    /// Each claims to cover all tiles. The surest comes first.
    pub for_tiles: Vec<Rule>,
    /// Objects add to whichever of those is used.
    pub for_objects: Rule,
}

/// `used` are the described tiles that lie on the map.
pub fn suggest(document: &Document, used: &[&Tile]) -> Suggestions {
    let [mut layers, mut layer_properties, mut tiles, mut scenery, mut objects] =
        <[BTreeSet<Term>; 5]>::default();
    for layer in document.layers.iter().filter(|layer| !is_passable(&layer.labels)) {
        for name in layer.labels.names().chain(layer.labels.classes()) {
            match (layer.has_objects, names_collision(name), is_one_of(&SCENERY, name)) {
                (_, false, false) => false,
                (true, ..) => objects.insert(Term::new(Kind::ObjectLayer, name)),
                (false, true, _) => layers.insert(Term::new(Kind::TileLayer, name)),
                (false, false, true) => scenery.insert(Term::new(Kind::TileLayer, name)),
            };
        }
        let terms = if layer.has_objects { &mut objects } else { &mut layer_properties };
        terms
            .extend(conditions(&layer.labels).map(|name| Term { kind: Kind::LayerProperty, name }));
    }
    for object in document.layers.iter().flat_map(|layer| &layer.objects) {
        add_own(&mut objects, &object.labels, Kind::ObjectProperty, Kind::ObjectClass);
    }
    for tile in used {
        add_own(&mut tiles, &tile.labels, Kind::TileProperty, Kind::TileClass);
    }
    let has_shapes = used.iter().any(|tile| !tile.shapes.is_empty());
    let shapes = has_shapes.then(|| Term::new(Kind::TileShapes, "")).into_iter().collect();
    let rule = |terms: BTreeSet<Term>| Rule(terms.into_iter().collect());
    let for_tiles = [layer_properties, layers, tiles, scenery, shapes];
    Suggestions {
        for_tiles: for_tiles.into_iter().filter(|terms| !terms.is_empty()).map(rule).collect(),
        for_objects: rule(objects),
    }
}

/// Whether the nearest collision properties say that it does not block, as `collides=false` does.
pub fn is_passable(labels: &Labels) -> bool {
    let verdict = |level: Labels| {
        let mut verdicts = COLLISION_PROPERTIES.iter().filter_map(|(folded, blocks)| {
            let is_passable = truth(&level.property(folded)?.value)? != *blocks;
            // `wall=false` does not mean passable: something that is not a wall may still block.
            let is_scenery = SCENERY.iter().any(|word| folded.ends_with(word));
            (!is_passable || !is_scenery).then_some(is_passable)
        });
        Some(verdicts.next()? && verdicts.all(|is_passable| is_passable))
    };
    labels.levels().find_map(verdict).unwrap_or(false)
}

/// A warning for each kind of label that bears on movement, but that no rule can follow.
pub fn passed_over(document: &Document, used: &[&Tile]) -> Vec<String> {
    let tiles = used.iter().map(|tile| (&tile.labels, &tile.shapes));
    let layers = document.layers.iter().map(|layer| (&layer.labels, &layer.objects));
    let all = tiles.chain(layers).flat_map(|(own, objects)| {
        [own].into_iter().chain(objects.iter().map(|object| &object.labels))
    });
    let mut found = [
        ("one-way tiles and objects are passed over, and block on all sides or on none", None),
        ("costs are passed over, and every step counts alike", None),
        ("a space has one floor, so all layers are taken together", None),
        ("a collision property that is neither true nor false blocks nothing", None),
    ];
    let mut note = |kind: usize, what: &str, name: &str| {
        found[kind].1.get_or_insert_with(|| format!("the {what} {}", quote(name)));
    };
    for labels in Labels::distinct(all) {
        for (folded, Property { name, value, .. }) in labels.properties() {
            let words = words(name);
            let has = |some: &[&str]| words.iter().any(|word| some.contains(&&word[..]));
            let blocks = has(&BLOCKING) || has(&["block", "blocks"]);
            let kind = match truth(value) {
                _ if has(&["cost", "weight"]) => 1,
                _ if folded == "gecharlayer" => 2,
                Some(false) => continue,
                _ if folded.contains("oneway") || blocks && has(&SIDES) => 0,
                None if BLOCKING.contains(&&folded[..]) => 3,
                _ => continue,
            };
            note(kind, "property", name);
        }
        let names = labels.names().map(|name| ("name", name));
        for (what, name) in names.chain(labels.classes().map(|class| ("class", class))) {
            // By words, or `Stone way` would count.
            let words = Vec::from_iter(words(name).into_iter().filter(|word| !word.is_empty()));
            let is_two_words = words.array_windows().any(|[a, b]| a == "one" && b == "way");
            if is_two_words || words.iter().any(|word| word.starts_with("oneway")) {
                note(0, what, name);
            } else if words.iter().any(|word| word == "cost" || word == "costs") {
                note(1, what, name);
            }
        }
    }
    found.into_iter().filter_map(|(what, label)| Some(format!("{what} ({})", label?))).collect()
}

fn conditions(labels: &Labels) -> impl Iterator<Item = String> {
    COLLISION_PROPERTIES.iter().filter_map(|(folded, blocks)| {
        let property = labels.property(folded).filter(|it| truth(&it.value) == Some(*blocks))?;
        Some(format!("{}{}", property.name, if *blocks { "" } else { "=false" }))
    })
}

fn add_own(terms: &mut BTreeSet<Term>, labels: &Labels, by_property: Kind, by_class: Kind) {
    let class =
        Some(labels.class()).filter(|it| is_one_of(&BLOCKING, it) || is_one_of(&SCENERY, it));
    let found = conditions(labels).map(|name| Term { kind: by_property, name });
    for term in found.chain(class.map(|class| Term::new(by_class, class))) {
        // The bound is for hostile files. A real map never spells these few words in so many ways.
        if terms.len() < 256 && !is_passable(labels) {
            terms.insert(term);
        }
    }
}

/// Such as `Collision`, `tree colliders` or `Blocked 2`, but not `No collision`.
fn names_collision(name: &str) -> bool {
    let words = words(name);
    let is_negated = words.iter().any(|word| NEGATIONS.contains(&&word[..]));
    let is_collision =
        |word: &String| ["collis", "collid", "colis"].iter().any(|it| word.starts_with(it));
    is_one_of(&BLOCKING, name) || !is_negated && words.iter().any(is_collision)
}

/// It may be numbered, and say that it is a layer.
fn is_one_of(known: &[&str], name: &str) -> bool {
    known.contains(
        &fold(name).trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches("layer"),
    )
}

/// Split at anything but a letter, and before a capital that follows a small letter.
fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let words = letters.chunk_by(|a, b| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    });
    words.map(|word| fold(&String::from_iter(word))).collect()
}
