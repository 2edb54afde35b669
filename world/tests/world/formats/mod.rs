//! Each map format, on small files that show one thing each.

mod areas;
mod drawn;
mod image;
mod mesh;
mod projects;
mod real;
mod shapes;
mod stored;
mod tiled;
mod tiled_refusals;
mod unity;
mod worlds;

use tessera_world::{
    Cell, FileError, Grid, Space, World,
    content::Content,
    map::{Files, Map, Options},
};

/// `options` is `KEY=VALUE`, any number of times with spaces between.
fn options(options: &str) -> Options {
    let mut all = Options::default();
    for (key, value) in options.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        all.set(key, value).unwrap();
    }
    all
}

/// Reads the first of `files`.
fn read(files: &[(&str, impl AsRef<[u8]>)], given: &str) -> Result<Map, FileError> {
    let all = Files::from_iter(files.iter().map(|(name, it)| ((*name).into(), it.as_ref().into())));
    Map::parse(&all, files[0].0, &options(given))
}

const RULES: [(&str, &str); 2] = [("classes.toml", "[hero]"), ("monsters.toml", "[rat]\n[wolf]")];

fn load(files: &[(&str, &str)]) -> Result<World, FileError> {
    let files = RULES.iter().chain(files).map(|&(name, text)| (name.into(), text.into()));
    World::load(&Content::from_files(files.collect()))
}

/// With `#` for each cell that `is_marked`, and spaces between the rows.
fn draw(space: &Space, is_marked: impl Fn(Cell) -> bool) -> String {
    let last = space.grid().area().last();
    let mark = |x, y| if is_marked(Cell::new(x, y)) { '#' } else { '.' };
    let rows = (0..=last.y).map(|y| String::from_iter((0..=last.x).map(|x| mark(x, y))));
    Vec::from_iter(rows).join(" ")
}

/// `picture` has `#` for a blocked cell, and spaces between its rows.
#[track_caller]
fn check_grid(map: &Map, picture: &str) {
    assert_eq!(map.grid, Grid::from_ascii(&picture.replace(' ', "\n")));
}

/// Each warning starts as expected.
#[track_caller]
fn check_warnings(map: &Map, expected: &[&str]) {
    let found = Vec::from_iter(map.warnings.iter().map(ToString::to_string));
    let all_fit = found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(all_fit && found.len() == expected.len(), "{found:#?}");
}

#[track_caller]
fn check_refused<T>(result: Result<T, FileError>, expected: &str) {
    let error = result.err().expect("refused").to_string();
    assert!(error.starts_with(expected), "{error}");
}

/// A map of 10-pixel cells. Its `body` starts on line 2.
fn tmx(width: u32, height: u32, body: &str) -> String {
    format!(
        "<map width='{width}' height='{height}' tilewidth='10' tileheight='10'>\n{body}\n</map>"
    )
}

fn layer(attributes: &str, csv: &str) -> String {
    format!("<layer {attributes}><data encoding='csv'>{csv}</data></layer>")
}

/// From `NAME=VALUE`, any number of times with spaces between.
fn properties(pairs: &str) -> String {
    let pairs = pairs.split_whitespace().filter_map(|pair| pair.split_once('='));
    let each = pairs.map(|(name, value)| format!("<property name='{name}' value='{value}'/>"));
    format!("<properties>{}</properties>", String::from_iter(each))
}
