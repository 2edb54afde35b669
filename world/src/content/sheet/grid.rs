//! The cells of a sheet that hold something, as text.

use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;

use crate::FileError;

/// Room for 100,000 rows of 20 values. A cell takes some 200 bytes of memory while it loads.
const CELLS_MAX: usize = 2_000_000;
/// A workbook keeps a text once, however many cells show it, so its size does not bound this.
const TEXT_MIB_MAX: usize = 64;

/// Rows and columns count from 1. A 0 stands for all of them.
#[derive(Clone, Copy, Default)]
pub struct Address {
    pub row: u32,
    pub column: u32,
    /// The row that names the columns, if it is known.
    pub header_row: u32,
}

impl Address {
    pub fn new(row: u32, column: u32) -> Self {
        Self { row, column, header_row: 0 }
    }

    /// The cell that names its column.
    pub fn heading(self) -> Self {
        Self { row: self.header_row, ..self }
    }

    pub fn fault(self, message: impl Display) -> Fault {
        Fault { at: self, message: message.to_string() }
    }
}

pub struct Fault {
    at: Address,
    message: String,
}

impl Fault {
    pub fn of_sheet(message: impl Display) -> Self {
        Address::default().fault(message)
    }

    pub fn in_file(self, file: &str) -> FileError {
        let Self { at: Address { row, column, .. }, message } = self;
        match (row, column) {
            (0, _) => FileError::new(file, message),
            (_, 0) => FileError::at(file, row as usize, message),
            _ => {
                let message = format!("cell {}{row}: {message}", letters(column));
                FileError::at(file, row as usize, message)
            }
        }
    }
}

/// What a spreadsheet calls the column.
pub fn letters(column: u32) -> String {
    match column.checked_sub(1) {
        Some(index) => format!("{}{}", letters(index / 26), char::from(b'A' + (index % 26) as u8)),
        None => String::new(),
    }
}

/// What a workbook says of a cell. In a CSV file all is `Text`.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    Text,
    /// Its text has a decimal point, and no thousands separator.
    Number,
    Date,
    /// A formula that no program has calculated.
    Formula,
}

#[derive(Clone)]
pub struct Filled {
    pub row: u32,
    pub column: u32,
    pub text: String,
    pub stored: Stored,
}

impl Filled {
    pub fn address(&self) -> Address {
        Address::new(self.row, self.column)
    }
}

#[derive(Default)]
pub struct Grid {
    cells: Vec<Filled>,
    text_bytes: usize,
    /// The decimal mark that goes with the file's delimiter, if any does.
    pub usual_mark: Option<char>,
}

impl Grid {
    /// Leaves out a blank cell.
    pub fn put(&mut self, at: Address, text: &str, stored: Stored) -> Result<(), Fault> {
        let text = trim(text);
        self.text_bytes += text.len();
        if self.text_bytes > TEXT_MIB_MAX << 20 {
            return Err(at.fault(format!("a sheet holds at most {TEXT_MIB_MAX} MiB of text")));
        }
        if !text.is_empty() {
            if self.cells.len() == CELLS_MAX {
                return Err(at.fault(format!("a sheet has at most {CELLS_MAX} filled cells")));
            }
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            // Text that is pasted on macOS may have its accents as separate characters.
            let text = if text.is_ascii() { text } else { text.nfc().collect() };
            self.cells.push(Filled { row: at.row, column: at.column, text, stored });
        }
        Ok(())
    }

    /// What `fill` puts takes the place of what is there.
    pub fn overwrite(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let earlier = self.cells.len();
        fill(self)?;
        self.cells.rotate_left(earlier);
        Ok(())
    }

    /// In the order of reading. Of two that were put at one address, the first stays.
    pub fn cells(&mut self) -> &mut [Filled] {
        self.cells.sort_by_key(|cell| (cell.row, cell.column));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
        &mut self.cells
    }
}

/// Also of the invisible characters that come along when text is pasted.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}
