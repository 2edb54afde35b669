//! Reads xlsx. A cell becomes the text that a spreadsheet shows for it, but with all its digits.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::{
    grid::{Address, Fault, Grid, Stored},
    header::{self, HEADER_ROW_MAX, is_same_heading},
};
use crate::map::text::quote;

/// Room for a full sheet. A small archive can unpack to a thousand times its size.
const UNPACKED_MIB_MAX: u64 = 128;
/// Each may be searched for a header.
const SHEETS_MAX: usize = 256;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

impl From<XlsxError> for Fault {
    fn from(error: XlsxError) -> Self {
        let cause = String::from_iter(error.to_string().escape_debug().take(200));
        Self::of_sheet(format!("this cannot be read as an xlsx workbook ({cause})"))
    }
}

pub fn read(bytes: &[u8], table: &str) -> Result<Grid, Fault> {
    check_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let sheet = choose_sheet(&mut workbook, table)?;
    let mut grid = values(&mut workbook, &sheet, u32::MAX)?;
    let mut cells = workbook.worksheet_cells_reader(&sheet)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            grid.put(address(cell.pos), "=", Stored::Formula)?;
        }
    }
    drop(cells);
    fill_merged(&mut workbook, &sheet, &mut grid)?;
    Ok(grid)
}

/// Unpacks all of it, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8]) -> Result<(), Fault> {
    // What is no archive is left to calamine, which knows a workbook with a password.
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut room = UNPACKED_MIB_MAX << 20;
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(XlsxError::Zip)?;
        let size = io::copy(&mut file.take(room + 1), &mut io::sink()).map_err(XlsxError::Io)?;
        room = room.checked_sub(size).ok_or_else(|| {
            Fault::of_sheet(format!("it unpacks to more than the limit of {UNPACKED_MIB_MAX} MiB"))
        })?;
    }
    Ok(())
}

/// The sheet that has the table's name, or else the only visible one that has a header.
fn choose_sheet(workbook: &mut Workbook, table: &str) -> Result<String, Fault> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    if sheets.len() > SHEETS_MAX {
        return Err(Fault::of_sheet(format!("a workbook has at most {SHEETS_MAX} sheets")));
    }
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(named) = sheets.iter().find(|sheet| is_same_heading(&sheet.name, table)) {
        return Ok(named.name.clone());
    }
    let (mut headed, mut filled) = (Vec::new(), Vec::new());
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        match values(workbook, &sheet.name, HEADER_ROW_MAX)?.cells() {
            [] => {}
            cells if cells.iter().any(|cell| header::is_key(&cell.text)) => headed.push(sheet),
            _ => filled.push(sheet),
        }
    }
    if let [one, other, ..] = headed[..] {
        let (one, other) = (quote(&one.name), quote(&other.name));
        return Err(Fault::of_sheet(format!(
            "the sheets {one} and {other} both have a `key` column; name the one to read {table:?}"
        )));
    }
    let sheet = headed.into_iter().chain(filled).chain(&sheets).next();
    sheet.map(|it| it.name.clone()).ok_or_else(|| Fault::of_sheet("the workbook has no sheet"))
}

fn values(workbook: &mut Workbook, sheet: &str, last_row: u32) -> Result<Grid, Fault> {
    let (mut cells, mut grid) = (workbook.worksheet_cells_reader(sheet)?, Grid::default());
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let at = address(cell.get_position());
        if at.row > last_row {
            break;
        }
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let format = format.map_or("", |format| &format.format_code);
        match cell.get_value() {
            DataRef::Empty => Ok(()),
            DataRef::String(text) => grid.put(at, text, Stored::Text),
            DataRef::SharedString(text) => grid.put(at, text, Stored::Text),
            DataRef::Bool(flag) => grid.put(at, if *flag { "TRUE" } else { "FALSE" }, Stored::Text),
            DataRef::Int(whole) => grid.put(at, &number(*whole as f64, format), Stored::Number),
            DataRef::Float(float) => grid.put(at, &number(*float, format), Stored::Number),
            DataRef::DateTime(time) => grid.put(at, &date(time), Stored::Date),
            DataRef::DateTimeIso(it) | DataRef::DurationIso(it) => grid.put(at, it, Stored::Date),
            DataRef::Error(error) => grid.put(at, &error.to_string(), Stored::Text),
        }?;
    }
    Ok(grid)
}

/// Cells that are merged down a column each have its value, as the rows of a loot table may.
fn fill_merged(workbook: &mut Workbook, sheet: &str, grid: &mut Grid) -> Result<(), Fault> {
    let cells = grid.cells();
    let Some(header_row) = cells.iter().find(|it| header::is_key(&it.text)).map(|it| it.row) else {
        return Ok(());
    };
    let mut columns = Vec::new();
    for merged in workbook.merge_cells_by_sheet_name(sheet)? {
        let (first, last) = (address(merged.start), address(merged.end));
        let found =
            cells.binary_search_by_key(&(first.row, first.column), |it| (it.row, it.column));
        match found {
            Ok(_) if first.row < header_row => {}
            Ok(index) if first.column != last.column && header::is_note(&cells[index].text) => {}
            Ok(_) if first.column != last.column => {
                return Err(first.fault(
                    "this cell is merged across columns; split it, or start a note with `#`",
                ));
            }
            Ok(index) if first.row > header_row => columns.push((index, last.row)),
            _ => {}
        }
    }
    // Overlapping merges, which no spreadsheet writes, would copy one text without bound.
    columns.sort();
    columns.dedup_by_key(|(index, _)| *index);
    let columns = Vec::from_iter(columns.into_iter().map(|(it, last)| (cells[it].clone(), last)));
    // A merge may hide other values that the file still holds.
    grid.overwrite(|grid| {
        for (cell, last_row) in columns {
            for row in (cell.row..=last_row).skip(1) {
                grid.put(Address::new(row, cell.column), &cell.text, cell.stored)?;
            }
        }
        Ok(())
    })
}

fn address((row, column): (u32, u32)) -> Address {
    Address::new(row.saturating_add(1), column.saturating_add(1))
}

/// Follows the formats that change what a number means: a percentage, and the zeros of `007`.
fn number(value: f64, format: &str) -> String {
    // A spreadsheet shows 15 digits, so its 100 * 1.1 is 110.
    let shown = |value: f64| match value.fract() == 0.0 {
        true => value,
        false => format!("{value:.14e}").parse().unwrap_or(value),
    };
    let mut outside_quotes = format.split('"').step_by(2);
    if outside_quotes.any(|part| part.contains('%') && !part.contains("\\%")) {
        format!("{}%", shown(value * 100.0))
    } else if format.bytes().all(|byte| byte == b'0') {
        format!("{:01$}", shown(value), format.len().min(64))
    } else {
        shown(value).to_string()
    }
}

fn date(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let day = format!("{year:04}-{month:02}-{day:02}");
    match time.as_f64() {
        days if time.is_duration() || days < 1.0 => {
            let seconds = (days * 86_400.0).round() as u64;
            format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        days if days.fract() == 0.0 => day,
        _ => format!("{day}T{hour:02}:{minute:02}:{second:02}"),
    }
}
