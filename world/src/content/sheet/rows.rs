//! Turns the rows under a header into the tree that the same table has in TOML.

use std::{collections::BTreeMap, mem::take, rc::Rc};

use super::{
    cell::{Cell, is_error},
    grid::{Address, Fault, Filled, Grid, Stored},
    header::{Column, HEADER_ROW_MAX, Header, is_note},
    layout::{Members, Row, entries, levels, lists},
    number::{Evidence, Notation, Readings},
};
use crate::{
    content::{
        node::{At, Node, Shape},
        texts::TEXTS_FOLDER,
    },
    map::text::quote,
};

/// What the row of sums under a table is called. It would pass for an entry.
const TOTALS: [&str; 10] =
    ["Total", "TOTAL", "Totals", "Subtotal", "Sum", "Summe", "Average", "Итого", "합계", "合計"];

/// `table` is the file's name without its ending.
pub fn tree(mut grid: Grid, table: &str) -> Result<Node, Vec<Fault>> {
    let usual_mark = grid.usual_mark;
    let mut lines = Vec::from_iter(grid.cells().chunk_by_mut(|one, next| one.row == next.row));
    // A translator cannot choose a phrase, so any text may be a key there.
    let has_phrases = table.starts_with(TEXTS_FOLDER);
    let header = take_header(&mut lines, has_phrases).map_err(|fault| vec![fault])?;
    let (notations, mut faults) = (notations(&lines, &header, usual_mark), Vec::new());
    let rows = lines.into_iter().map(|cells| row(cells, &header, &notations));
    let rows = Vec::from_iter(rows.filter_map(|row| row.map_err(|it| faults.push(it)).ok()?));
    if !has_phrases {
        faults.extend(totals(&rows).chain(section_titles(&rows)));
    }
    let members = match table {
        "loot" => lists(rows),
        "levels" if faults.is_empty() => levels(rows).map_err(|fault| vec![fault])?,
        _ => entries(rows, &mut faults),
    };
    let root = Node { at: At::Sheet(Address::default()), shape: Shape::Table(members) };
    if faults.is_empty() { Ok(root) } else { Err(faults) }
}

/// Leaves the lines that hold entries.
fn take_header(lines: &mut Vec<&mut [Filled]>, has_phrases: bool) -> Result<Header, Fault> {
    let mut headers = lines.iter().enumerate();
    let Some((index, header)) = headers.find_map(|(at, it)| Some((at, Header::read(it)?))) else {
        return Err(Fault::of_sheet(format!(
            "there is no header; one of the first {HEADER_ROW_MAX} rows must have the heading `key`"
        )));
    };
    let header = header?;
    let above = Vec::from_iter(lines.drain(..=index));
    check_titles(&above[..index], &header)?;
    // Two exports that were joined have the header twice.
    let is_header = |cells: &[Filled]| {
        cells.iter().map(|it| &it.text).eq(above[index].iter().map(|it| &it.text))
    };
    // Beside a key, a `#` is a value such as a colour.
    let is_remark = |cells: &[Filled]| match cells.iter().find(|it| it.column == header.key_column)
    {
        Some(key) => is_note(&key.text) && (cells.len() == 1 || !has_phrases),
        None => matches!(cells, [only] if only.column < header.key_column && is_note(&only.text)),
    };
    lines.retain(|cells| !is_remark(cells) && (cells.len() == 1 || !is_header(cells)));
    Ok(header)
}

/// Sorting a sheet may move its header down, and the entries above it must not pass for a title.
fn check_titles(above: &[&mut [Filled]], header: &Header) -> Result<(), Fault> {
    let is_word = |it: &str| it.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    let has_key = |cells: &[Filled]| {
        cells.len() > 1
            && cells.iter().any(|it| it.column == header.key_column && is_word(&it.text))
    };
    // A sort leaves no gap.
    let touching = above.iter().rev().zip((0..header.row).rev());
    let touching = touching.take_while(|(cells, row)| cells[0].row == *row && has_key(cells));
    let entries = Vec::from_iter(touching.map(|(cells, _)| cells));
    let has_number = |it: &[Filled]| it.iter().any(|it| Readings::of(&it.text, 0).is_number());
    match entries.last() {
        Some(first) if entries.len() > 2 || entries.iter().any(|cells| has_number(cells)) => {
            Err(Address::new(first[0].row, 0).fault(format!(
                "this looks like an entry, but the header is below it in row {}; move the header \
                 up, or leave an empty row above it",
                header.row
            )))
        }
        _ => Ok(()),
    }
}

fn totals(rows: &[Row]) -> impl Iterator<Item = Fault> {
    rows.iter().filter(|row| TOTALS.contains(&&row.key[..])).map(|Row { key, at, .. }| {
        at.fault(format!("{key:?} looks like a row of sums; start it with `#`, or use another key"))
    })
}

/// A title such as `Weapons` between the rows would pass for an entry with every default.
fn section_titles(rows: &[Row]) -> Vec<Fault> {
    let (bare, full): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.members.is_empty());
    let is_capitalised = |row: &&Row| row.key.starts_with(char::is_uppercase);
    if full.is_empty() || full.iter().any(is_capitalised) {
        return Vec::new();
    }
    let advice = "start it with `#`, or give the entry a value";
    let fault =
        |row: &Row| row.at.fault(format!("{} looks like a title; {advice}", quote(&row.key)));
    bare.into_iter().filter(is_capitalised).map(fault).collect()
}

/// By column.
fn notations(
    lines: &[&mut [Filled]],
    header: &Header,
    usual_mark: Option<char>,
) -> BTreeMap<u32, Notation> {
    let values = header.columns.iter().filter(|(_, it)| matches!(it, Column::Values(_)));
    let mut columns = BTreeMap::from_iter(values.map(|(&column, _)| (column, Evidence::default())));
    for cell in lines.iter().flat_map(|it| it.iter()).filter(|it| it.stored == Stored::Text) {
        columns.entry(cell.column).and_modify(|evidence| evidence.add(&cell.text));
    }
    let sheet = columns.values().copied().fold(Evidence::default(), Evidence::join);
    columns.into_iter().map(|(at, it)| (at, Notation::new(it, sheet, usual_mark))).collect()
}

/// `None` if it has only notes.
fn row(
    cells: &mut [Filled],
    header: &Header,
    notations: &BTreeMap<u32, Notation>,
) -> Result<Option<Row>, Fault> {
    let key_at = Address { row: cells[0].row, column: header.key_column, header_row: header.row };
    let (mut key, mut values) = (None, Vec::new());
    for cell in cells {
        let (at, text) = (Address { column: cell.column, ..key_at }, take(&mut cell.text));
        let fault = match header.columns.get(&cell.column) {
            Some(Column::Notes) => continue,
            None if is_note(&text) => continue,
            None => format!("{} is under no heading; for notes, use the heading `#`", quote(&text)),
            _ if is_error(&text) => format!("its formula gives the error {}", quote(&text)),
            _ if cell.stored == Stored::Formula => {
                "its formula has no saved value; open the file in a spreadsheet, and save it".into()
            }
            Some(Column::Key) => {
                let cell = Cell::new(text, cell.stored, Notation::POINT);
                let is_date = || at.fault(format!("`key` must be text, not {}", cell.describe()));
                key = Some(cell.text().ok_or_else(is_date)?.to_owned());
                continue;
            }
            Some(Column::Values(path)) => {
                values.push((&path[..], at, Cell::new(text, cell.stored, notations[&cell.column])));
                continue;
            }
        };
        return Err(at.fault(fault));
    }
    let Some(key) = key else {
        return if values.is_empty() { Ok(None) } else { Err(key_at.fault("`key` is empty")) };
    };
    values.sort_by_key(|&(path, ..)| path);
    let mut members = Vec::new();
    values.into_iter().try_for_each(|(path, at, cell)| insert(&mut members, path, at, cell))?;
    Ok(Some(Row { key, at: key_at, members }))
}

/// Paths come in their order, so a table that is already there is the last.
fn insert(members: &mut Members, path: &[Rc<str>], at: Address, cell: Cell) -> Result<(), Fault> {
    let (key, rest) = path.split_first().expect("a heading has a name");
    let node = |shape| (key.clone(), Node { at: At::Sheet(at), shape });
    if rest.is_empty() {
        members.push(node(Shape::Cell(cell)));
        return Ok(());
    }
    if members.last().is_none_or(|(last, _)| last != key) {
        members.push(node(Shape::Table(Vec::new())));
    }
    match members.last_mut().map(|(_, node)| &mut node.shape) {
        Some(Shape::Table(members)) => insert(members, rest, at, cell),
        _ => Err(at.fault(format!("this row also gives {} as a whole; empty one", quote(key)))),
    }
}
