//! Reads an entry's `icon` and `sprite`.

use crate::{
    Animation, FileError, Picture, Sprite,
    content::{gallery::Gallery, source::BACKSLASH_HINT, table::Table, value::Value},
    map::text::quote,
};

const DIRECTIONS: [&str; 8] =
    ["down", "left", "right", "up", "down-left", "down-right", "up-left", "up-right"];
/// The rows of the usual sheet.
const USUAL_DIRECTIONS: usize = 4;
const FRAMES_MAX: usize = 256;
const FRAME_SECONDS: f64 = 0.15;
const OFFSET_PIXELS_MAX: i32 = 16_384;

/// An image that is cut into equal cells.
struct Sheet {
    image: Picture,
    cell_size: [u32; 2],
    columns: u32,
    rows: u32,
}

impl Sheet {
    fn new(image: Picture, cell_size: [u32; 2]) -> Self {
        let [columns, rows] = [0, 1].map(|i| image.size[i] / cell_size[i]);
        Self { image, cell_size, columns, rows }
    }

    /// Hands `read` the sheet that `value` names, and the table of its other keys.
    fn read<'a, T>(
        value: Value<'a>,
        gallery: &Gallery,
        other_keys: &[&str],
        read: impl FnOnce(Self, &mut Table<'a>) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        if value.is_text() {
            let image = image(value, gallery)?;
            return read(Self::new(image.clone(), image.size), &mut Table::new(value, Vec::new()));
        }
        value.table(|table| {
            let image = table.required("image", |it| image(it, gallery));
            ["width", "height"].iter().chain(other_keys).for_each(|key| _ = table.get(key));
            read(Self::cut(image?, table)?, table)
        })
    }

    fn cut(image: Picture, table: &mut Table) -> Result<Self, FileError> {
        let mut side = |key, most| table.get(key).map(|it| it.whole(1..=most)).transpose();
        let cell_size = match (side("width", image.size[0])?, side("height", image.size[1])?) {
            (width, Some(height)) => [width.unwrap_or(image.size[0]), height],
            (Some(width), None) if image.size[1].is_multiple_of(width) => [width; 2],
            (Some(width), None) => {
                let height = image.size[1];
                let why = format!("give `height`: the image's {height} is no multiple of {width}");
                return Err(table.error("width", why));
            }
            (None, None) => image.size,
        };
        Ok(Self::new(image, cell_size))
    }

    fn cell(&self, column: u32, row: u32) -> Picture {
        let corner = [column * self.cell_size[0], row * self.cell_size[1]];
        Picture { corner, size: self.cell_size, ..self.image.clone() }
    }
}

fn image(value: Value, gallery: &Gallery) -> Result<Picture, FileError> {
    let path = value.text()?;
    gallery.asset_image(path).map_err(|why| {
        let hint = if path.contains(char::is_control) { BACKSLASH_HINT } else { "" };
        value.error(format!("cannot use the image {} in assets/: {why}{hint}", quote(path)))
    })
}

pub fn icon(value: Value, gallery: &Gallery) -> Result<Picture, FileError> {
    Sheet::read(value, gallery, &["cell", "column", "row"], |sheet, table| {
        let cell = table.optional("cell", |it| it.whole(0..=sheet.columns * sheet.rows - 1));
        let column = table.optional("column", |it| it.whole(0..=sheet.columns - 1));
        let row = table.optional("row", |it| it.whole(0..=sheet.rows - 1));
        match cell {
            Some(_) if column.or(row).is_some() => {
                Err(table.error("cell", "give `cell`, or `column` and `row`, but not both"))
            }
            Some(cell) => Ok(sheet.cell(cell % sheet.columns, cell / sheet.columns)),
            None => Ok(sheet.cell(column.unwrap_or(0), row.unwrap_or(0))),
        }
    })
}

pub fn sprite(value: Value, gallery: &Gallery) -> Result<Sprite, FileError> {
    let keys = ["directions", "idle", "walk", "attack", "death", "cells", "offset"];
    Sheet::read(value, gallery, &keys, |sheet, table| {
        let directions = directions(table, &sheet)?;
        let every = Vec::from_iter((0..sheet.columns).take(FRAMES_MAX));
        // Sheets of three columns show a step, standing, and the other step.
        let (idle, walk) = match sheet.columns {
            3 => (vec![1], vec![0, 1, 2, 1]),
            _ => (vec![0], every.clone()),
        };
        let usual = [("idle", idle), ("walk", walk), ("attack", every.clone()), ("death", every)];
        let mut animations = Vec::new();
        for (name, columns) in usual {
            let rows = (0..directions.len() as u32).collect();
            let usual = Animation { name, rows, columns, frame_ms: milliseconds(FRAME_SECONDS) };
            match table.get(name) {
                Some(value) => animations.push(animation(value, usual, &sheet)?),
                None if ["idle", "walk"].contains(&name) => animations.push(usual),
                None => {}
            }
        }
        Ok(Sprite {
            first_frame: sheet.cell(0, 0),
            directions,
            animations,
            width_cells: table.optional("cells", |it| it.decimal(0.05..=64.0)),
            offset: table.optional("offset", offset).unwrap_or_default(),
        })
    })
}

fn directions(table: &mut Table, sheet: &Sheet) -> Result<Vec<&'static str>, FileError> {
    let Some(value) = table.get("directions") else {
        let count = if sheet.rows as usize >= USUAL_DIRECTIONS { USUAL_DIRECTIONS } else { 1 };
        return Ok(DIRECTIONS[..count].into());
    };
    let mut directions = Vec::new();
    for word in value.list(DIRECTIONS.len())? {
        let direction = word.choice(&DIRECTIONS.map(|it| (it, it)))?;
        if directions.contains(&direction) {
            return Err(word.error(format!("the direction {direction:?} is listed twice")));
        }
        directions.push(direction);
    }
    if directions.is_empty() || directions.len() > sheet.rows as usize {
        return Err(value.must_be(format!("a list of 1 to {}, the rows of the sheet", sheet.rows)));
    }
    Ok(directions)
}

fn animation(value: Value, usual: Animation, sheet: &Sheet) -> Result<Animation, FileError> {
    if value.is_list() {
        return Ok(Animation { columns: columns(value, sheet)?, ..usual });
    }
    value.table(|table| {
        let turns = table.optional("turns", Value::flag).unwrap_or(true);
        let rows_used = if turns { usual.rows.len() as u32 } else { 1 };
        let first = table.whole("row", 0, 0..=sheet.rows - rows_used);
        Ok(Animation {
            name: usual.name,
            rows: usual.rows.iter().map(|row| first + row % rows_used).collect(),
            columns: table.optional("frames", |it| columns(it, sheet)).unwrap_or(usual.columns),
            frame_ms: milliseconds(table.decimal("seconds", FRAME_SECONDS, 0.01..=60.0)),
        })
    })
}

fn columns(value: Value, sheet: &Sheet) -> Result<Vec<u32>, FileError> {
    match value.list(FRAMES_MAX)? {
        list if list.is_empty() => Err(value.must_be("a list of at least one column")),
        list => list.into_iter().map(|it| it.whole(0..=sheet.columns - 1)).collect(),
    }
}

fn offset(value: Value) -> Result<[i32; 2], FileError> {
    let [x, y] = value.list(2)?[..] else { return Err(value.must_be("[X, Y]")) };
    let pixels = |it: Value| it.whole(-OFFSET_PIXELS_MAX..=OFFSET_PIXELS_MAX);
    Ok([pixels(x)?, pixels(y)?])
}

fn milliseconds(seconds: f64) -> u32 {
    (seconds * 1000.0).round() as u32
}
