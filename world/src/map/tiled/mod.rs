//! Maps of the Tiled editor, as TMX or JSON.

mod chunk;
mod conventions;
mod document;
mod element;
mod images;
mod json;
mod labels;
mod library;
mod looks;
mod markers;
mod object;
mod paint;
mod project;
mod projection;
mod scenery;
mod tileset;
mod types;
mod xml;

use rustc_hash::FxHashSet;

use self::{
    document::Document,
    element::Element,
    labels::{Labels, fold},
    object::Shape,
    paint::{paint, paint_layers},
    tileset::{GID_MASK, Tile},
};
pub use self::{
    library::links,
    project::{fetch_project, is_project, types_paths},
    scenery::Painter,
};
use super::{
    Coordinates, Files, Format, Map, Options, Role,
    mask::Mask,
    rule::{Kind, Rule, Term},
    text::{quote, same},
};
use crate::FileError;

/// The most tilesets and templates that one map may refer to.
pub const LINKED_FILES_MAX: usize = 4096;
/// The most layers that one message names.
const LAYERS_NAMED_MAX: usize = 12;

pub fn parse(
    files: &Files,
    path: &str,
    options: &Options,
    painter: Option<&mut Painter>,
) -> Result<Map, FileError> {
    let root = Element::read(files, path)?;
    let mut warnings = Vec::new();
    let types = project::read_types(files, path, &mut warnings)?;
    let document = Document::read(files, path, &root, &types)?;
    let (tiled_cells, used) = survey(&document)?;
    let mut notes = Vec::new();
    let rule = match &options.collision {
        Some(rule) => {
            rule.0.iter().try_for_each(|term| check_term(&document, term))?;
            rule.clone()
        }
        None => choose_rule(&document, &used, &mut notes)?,
    };
    let painted = paint(&document, &rule)?;
    if let Some((count, first)) = painted.missed_tiles.outside(&painted.blocked) {
        let [left, top] = document.first_cell;
        notes.push(format!(
            "the collision shapes of {count} tiles hold no cell's centre, so block nothing; the \
             first is at x {}, y {}",
            left + i64::from(first.x),
            top + i64::from(first.y)
        ));
    }
    notes.extend(conventions::passed_over(&document, &used));
    warnings.extend(notes.iter().map(|note| FileError::new(&root.file, note)));
    if let [line, others @ ..] = &painted.missed[..] {
        let others =
            if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
        let message =
            format!("this collision object{others} holds no cell's centre, so blocks nothing");
        warnings.push(FileError::at(&root.file, *line, message));
    }

    let markers = markers::markers(&document)?;
    if let Some(second) = markers.iter().filter(|it| it.role == Some(Role::Start)).nth(1) {
        let message = "a second start, which is used only if `start.area` names it";
        warnings.push(FileError::at(&root.file, second.line, message));
    }

    let scenery = painter.map(|it| it.scenery(&document, path, &types)).transpose();
    let scenery = scenery.unwrap_or_else(|error| {
        let message = format!(
            "{}. Clients will draw this map without its art; if that is meant, give the space \
            `art = false`",
            error.message
        );
        warnings.push(FileError { message, ..error });
        None
    });

    let grid = painted.blocked.to_grid(options.empty_cells_block.then_some(&tiled_cells));
    let first_cell = document.first_cell.map(|at| at as f64);
    Ok(Map {
        rule: Some(rule.to_string()),
        warnings,
        coordinates: Coordinates::cells(first_cell, 1.0),
        frame: document.projection.frame(first_cell),
        markers,
        scenery: scenery.flatten(),
        drawn: tiled_cells.to_footprint(),
        ..Map::plain(Format::Tiled, grid)
    })
}

/// Whether Tiled wrote it. Such a file may hold secrets, such as spawners and `data`.
pub fn is_own_file(files: &Files, path: &str) -> bool {
    const ENDINGS: [&str; 7] = ["tmx", "tmj", "tsx", "tsj", "tx", "tj", "tiled-project"];
    const TAGS: [&str; 4] = ["map", "tileset", "template", "objecttypes"];
    let ending = path.rsplit_once('.').unwrap_or_default().1;
    ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending))
        || Element::read(files, path).is_ok_and(|root| TAGS.contains(&&root.tag[..]))
}

/// Checks every layer's data. Gives the cells that have a tile, and the described tiles in use.
fn survey<'a>(document: &'a Document) -> Result<(Mask, Vec<&'a Tile>), FileError> {
    let (mut cells, mut seen, mut used) = (document.mask(), FxHashSet::default(), Vec::new());
    let mut note = |tile: Option<&'a Tile>| {
        used.extend(tile.filter(|&tile| seen.insert(std::ptr::from_ref(tile))));
    };
    for layer in &document.layers {
        let [right, down] = layer.shift(document.projection);
        document.runs(layer, |row, columns, gid| {
            if gid & GID_MASK != 0 {
                cells.fill(row + down, columns.start + right..columns.end + right);
                note(document.tilesets.tile(gid));
            }
        })?;
        for object in &layer.objects {
            if let Shape::Tile(placed) = &object.shape {
                note(placed.tile());
            }
        }
    }
    Ok((cells, used))
}

/// The surest rule for tiles that blocks anything, with the rule for objects.
fn choose_rule(
    document: &Document,
    used: &[&Tile],
    notes: &mut Vec<String>,
) -> Result<Rule, FileError> {
    let suggestions = conventions::suggest(document, used);
    let objects = paint_layers(document, &suggestions.for_objects, |it| it.has_objects)?.blocked;
    let mut chosen = None::<(Rule, Mask)>;
    for rule in suggestions.for_tiles {
        let mut blocked = paint(document, &rule)?.blocked;
        if blocked.is_empty() {
            if rule.has(Kind::TileShapes) {
                notes.push("tiles have collision shapes, but none holds a cell's centre".into());
            }
            continue;
        }
        blocked.add(&objects);
        match &chosen {
            None => chosen = Some((rule, blocked)),
            Some((first, its)) if let count @ 1.. = its.differences(&blocked) => notes.push(format!(
                "the rules `{first}` and `{rule}` disagree on {count} cells; the first is used. \
                 Name one, or both joined by `+`, as the `collision` rule"
            )),
            Some(_) => {}
        }
    }
    let mut rule = suggestions.for_objects;
    if let Some((for_tiles, _)) = chosen {
        rule.0.retain(|term| !for_tiles.0.contains(term));
        rule.0.splice(..0, for_tiles.0);
    }
    if rule.0.is_empty() {
        notes.push(format!(
            "no collision was found, so no tile or object blocks. Name a `collision` rule, such \
             as `tile-layer:NAME`; {}",
            layer_names(document)
        ));
    }
    Ok(rule)
}

/// Refuses a term that names something the map lacks, since that is probably a typo.
fn check_term(document: &Document, term: &Term) -> Result<(), FileError> {
    let layers = || document.layers.iter();
    let objects = || layers().flat_map(|layer| &layer.objects).map(|object| &object.labels);
    let tilesets = document.tilesets.0.iter().map(|(_, tileset)| tileset);
    let mut seen = FxHashSet::default();
    let distinct = tilesets.filter(|&tileset| seen.insert(std::rc::Rc::as_ptr(tileset)));
    let mut tiles = distinct.flat_map(|tileset| tileset.tiles.values()).map(|tile| &tile.labels);
    let property = fold(term.name.split('=').next().unwrap_or_default());
    let has_property = |labels: &Labels| labels.property(&property).is_some();
    let has_class = |labels: &Labels| same(labels.class(), &term.name);
    let has_layer = |of_objects| {
        layers().any(|it| it.has_objects == of_objects && it.labels.is_called(&term.name))
    };
    let is_found = match term.kind {
        Kind::TileLayer => has_layer(false),
        Kind::ObjectLayer => has_layer(true),
        Kind::LayerProperty => layers().any(|layer| has_property(&layer.labels)),
        Kind::TileProperty => tiles.any(has_property),
        Kind::TileClass => tiles.any(has_class),
        Kind::ObjectProperty => objects().any(has_property),
        Kind::ObjectClass => objects().any(has_class),
        _ => true,
    };
    if is_found {
        return Ok(());
    }
    let message = format!("nothing in the map fits the rule `{term}`; {}", layer_names(document));
    Err(FileError::new(&document.root.file, message))
}

fn layer_names(document: &Document) -> String {
    let names = document.layers.iter().filter_map(|layer| layer.labels.names().next());
    let mut names = Vec::from_iter(names.take(LAYERS_NAMED_MAX + 1).map(quote));
    if let Some(last) = names.get_mut(LAYERS_NAMED_MAX) {
        *last = "...".into();
    }
    if names.is_empty() {
        "it has no named layers".into()
    } else {
        format!("its layers are {}", names.join(", "))
    }
}
