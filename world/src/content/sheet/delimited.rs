//! Reads CSV and TSV.

use csv::{ReaderBuilder, StringRecord};

use super::{
    grid::{Address, Fault, Grid, Stored},
    header::{self, HEADER_ROW_MAX},
};
use crate::text::decode;

const DELIMITERS: [u8; 4] = *b",;\t|";

pub fn read(bytes: &[u8], is_tsv: bool) -> Result<Grid, Fault> {
    let text = decode(bytes).map_err(|error| {
        let hint = "Excel calls that \"CSV UTF-8\"";
        let error = error.in_file("");
        Address::new(error.line.unwrap_or(0) as u32, 0).fault(format!("{} ({hint})", error.message))
    })?;
    // The csv crate would skip a second mark, and count its bytes.
    let text = text.trim_start_matches('\u{feff}');
    let usual = if is_tsv { b'\t' } else { b',' };
    // The header shows the delimiter. Excel's `sep=;` above it is then a title like any other.
    let delimiter = [usual].into_iter().chain(DELIMITERS).filter_map(|delimiter| {
        let mut rows = records(text, delimiter, true).take(HEADER_ROW_MAX as usize);
        let (row, fields, _) = rows.find(|(_, fields, _)| is_header(fields))?;
        Some((delimiter, (row, fields.len() == 1)))
    });
    let delimiter = delimiter.min_by_key(|&(_, rank)| rank).map_or(usual, |(it, _)| it);
    let mut grid = match grid(text, delimiter, true) {
        // Google Sheets never quotes a cell of a TSV file, so a quote there is the cell's own.
        Err(fault) if delimiter == b'\t' => grid(text, delimiter, false).map_err(|_| fault),
        read => read,
    }?;
    grid.usual_mark = match delimiter {
        b',' => Some('.'),
        b';' => Some(','),
        _ => None,
    };
    Ok(grid)
}

fn is_header(fields: &StringRecord) -> bool {
    fields.iter().any(header::is_key)
}

fn grid(text: &str, delimiter: u8, has_quotes: bool) -> Result<Grid, Fault> {
    let mut grid = Grid::default();
    // The number of fields in the header, and the first row that has that many or more.
    let (mut width, mut fitting, mut longer) = (None, None, None);
    for (row, fields, mut written) in records(text, delimiter, has_quotes) {
        for (column, mut field) in (1..).zip(&fields) {
            let at = Address::new(row, column);
            if has_quotes {
                (field, written) = unquoted(field, written).ok_or_else(|| {
                    at.fault(
                        "the quotes here do not enclose the cell; put one right after the \
                         delimiter and one right before the next, and double those between",
                    )
                })?;
            }
            grid.put(at, field, Stored::Text)?;
        }
        let is_note = fields.iter().find(|it| !it.is_empty()).is_none_or(header::is_note);
        match width {
            None => width = is_header(&fields).then_some(fields.len()),
            Some(_) if is_note => {}
            Some(width) if fields.len() == width => fitting = fitting.or(Some(row)),
            Some(width) if fields.len() > width => longer = longer.or(Some(row)),
            Some(_) => {}
        }
    }
    // Its last cells may be empty, and then nothing else shows that the others have shifted.
    if let (Some(row), Some(_)) = (longer, fitting) {
        let delimiter = char::from(delimiter);
        return Err(Address::new(row, 0).fault(format!(
            "this row has more cells than the header; put a cell that holds {delimiter:?} in quotes"
        )));
    }
    Ok(grid)
}

/// Each with its row as a spreadsheet numbers it, and with the text that it was read from.
fn records(
    text: &str,
    delimiter: u8,
    has_quotes: bool,
) -> impl Iterator<Item = (u32, StringRecord, &str)> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(has_quotes).has_headers(false).flexible(true);
    let (mut reader, mut row, mut end) = (builder.from_reader(text.as_bytes()), 1, 0);
    std::iter::from_fn(move || {
        let mut fields = StringRecord::new();
        reader.read_record(&mut fields).ok().filter(|&is_read| is_read)?;
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        let start = text.len() - text[end..].trim_start_matches(['\r', '\n']).len();
        let breaks = &text[end..start];
        row += breaks.matches(if breaks.contains('\n') { '\n' } else { '\r' }).count() as u32;
        let written = text[start..reader.position().byte() as usize].trim_end_matches(['\r', '\n']);
        end = start + written.len();
        Some((row, fields, written))
    })
}

/// The field's own text, and what is `written` after it. The csv crate takes any quotes, so that one
/// which is never closed would swallow the rows below it unseen. This takes only whole pairs.
fn unquoted<'a, 'w>(field: &'a str, written: &'w str) -> Option<(&'a str, &'w str)> {
    let (text, rest) = if let Some(inside) = written.strip_prefix('"') {
        let closed =
            |text: &str| inside.strip_prefix(&text.replace('"', "\"\""))?.strip_prefix('"');
        // Spaces may follow the closing quote, and the reader has added them to the field.
        let text = field.trim_end_matches(' ');
        let spaced = || closed(text)?.strip_prefix(&field[text.len()..]);
        (field, closed(field).or_else(spaced)?)
    } else if let Some(inside) = field.trim_matches(' ').strip_prefix('"') {
        (inside.strip_suffix('"').filter(|it| !it.contains('"'))?, written.strip_prefix(field)?)
    } else {
        (field, written.strip_prefix(field)?)
    };
    Some((text, rest.get(1..).unwrap_or_default()))
}
