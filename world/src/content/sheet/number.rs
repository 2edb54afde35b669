//! Numbers as people write them, with a decimal point or a decimal comma.

/// They only ever separate thousands.
const SEPARATORS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

/// A text's value if its decimal mark is a point, and if it is a comma. `1,234` has both.
#[derive(Clone, Copy)]
pub struct Readings {
    by_point: Option<f64>,
    by_comma: Option<f64>,
}

impl Readings {
    /// The value is multiplied by 10 to the power of `shift`, which rounds only once.
    pub fn of(text: &str, shift: i32) -> Self {
        Self { by_point: read(text, ['.', ','], shift), by_comma: read(text, [',', '.'], shift) }
    }

    pub fn is_number(self) -> bool {
        self.by_point.or(self.by_comma).is_some()
    }
}

fn read(text: &str, [mark, separator]: [char; 2], shift: i32) -> Option<f64> {
    let (sign, text) = match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, "0"));
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let mut groups = whole.split(|c| c == separator || SEPARATORS.contains(&c));
    let first = groups.next()?;
    let is_grouped = is_digits(first) && first.len() <= 3 && !first.starts_with('0');
    let is_whole = is_digits(whole)
        || whole.is_empty() && !text.is_empty()
        || is_grouped && groups.all(|group| group.len() == 3 && is_digits(group));
    if !is_whole || !is_digits(fraction) {
        return None;
    }
    let exponent = i32::from(exponent.parse::<i16>().ok()?) + shift;
    let whole = whole.replace(|c: char| !c.is_ascii_digit(), "");
    format!("{sign}{whole}.{fraction}e{exponent}").parse().ok()
}

/// What the cells of a column, or of a whole sheet, show of how its numbers are written.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    has_point: bool,
    has_comma: bool,
    /// Some number has no decimals, so the format does not add `.000` to each.
    has_bare: bool,
}

impl Evidence {
    pub fn add(&mut self, text: &str) {
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.has_bare = true;
        } else if text.contains(['.', ',']) {
            let Readings { by_point, by_comma } =
                Readings::of(text.trim_end_matches(['%', ' ']), 0);
            self.has_point |= by_point.is_some() && by_comma.is_none();
            self.has_comma |= by_comma.is_some() && by_point.is_none();
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            has_point: self.has_point || other.has_point,
            has_comma: self.has_comma || other.has_comma,
            has_bare: self.has_bare || other.has_bare,
        }
    }

    fn mark(self) -> Option<char> {
        (self.has_point != self.has_comma).then_some(if self.has_point { '.' } else { ',' })
    }
}

/// How to read a number of one column that has two [`Readings`].
#[derive(Clone, Copy)]
pub struct Notation {
    /// The decimal mark, if the sheet shows it.
    mark: Option<char>,
    /// The decimal mark to assume for a whole number, where nothing speaks against it.
    likely_mark: Option<char>,
    has_bare: bool,
}

impl Notation {
    pub const POINT: Self = Self { mark: Some('.'), likely_mark: None, has_bare: false };

    /// `usual` is the decimal mark that goes with the file's delimiter.
    pub fn new(column: Evidence, sheet: Evidence, usual: Option<char>) -> Self {
        // Another column may hold no numbers but a list such as `1,2`, so it needs a second witness.
        let elsewhere = sheet.mark().filter(|&mark| usual == Some(mark));
        let is_silent = !sheet.has_point && !sheet.has_comma;
        let unwitnessed = sheet.mark().filter(|_| usual.is_none());
        Self {
            mark: column.mark().or(elsewhere),
            likely_mark: is_silent.then_some(usual.unwrap_or('.')).or(unwitnessed),
            has_bare: column.has_bare,
        }
    }

    /// `None` if it is no number. The error has the two values that it may have, the smaller first.
    pub fn choose(self, readings: Readings, is_whole: bool) -> Result<Option<f64>, [f64; 2]> {
        let Readings { by_point: Some(by_point), by_comma: Some(by_comma) } = readings else {
            return Ok(readings.by_point.or(readings.by_comma));
        };
        let by = |mark| if mark == '.' { by_point } else { by_comma };
        let [small, large] = if by_point.abs() < by_comma.abs() {
            [by_point, by_comma]
        } else {
            [by_comma, by_point]
        };
        match (self.mark, self.likely_mark) {
            _ if small == large => Ok(Some(small)),
            (Some(mark), _) => Ok(Some(by(mark))),
            // `5.000` may also be a 5 that a program wrote with three decimals.
            (None, Some(mark))
                if is_whole
                    && by(mark) == large
                    && (mark == '.' || self.has_bare || small.fract() != 0.0) =>
            {
                Ok(Some(large))
            }
            _ => Err([small, large]),
        }
    }
}
