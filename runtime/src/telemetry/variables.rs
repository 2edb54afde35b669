//! The `OTEL_*` variables. What is wrong with one is a warning, as the specification says.
//!
//! No warning repeats a value, since any of them may hold a password.

use std::{collections::BTreeMap, ffi::OsString, ops::RangeInclusive};

use percent_encoding::percent_decode_str;

/// Each is taken once, so those that nothing reads are left over.
pub struct Variables {
    unread: BTreeMap<String, OsString>,
    warnings: Vec<String>,
}

pub struct Variable {
    pub name: String,
    pub value: OsString,
}

impl Variable {
    pub fn text(&self) -> Result<&str, &'static str> {
        self.value.to_str().ok_or("the value is not UTF-8")
    }
}

impl Variables {
    /// An empty one counts as not set.
    pub fn new(all: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let trimmed = all.into_iter().map(|(name, value)| {
            let text = value.to_str().map(|text| text.trim().into());
            (name.to_string_lossy().into_owned(), text.unwrap_or(value))
        });
        let unread = trimmed.filter(|(name, value)| name.starts_with("OTEL_") && !value.is_empty());
        Self { unread: unread.collect(), warnings: Vec::new() }
    }

    pub fn take(&mut self, name: &str) -> Option<Variable> {
        self.unread.remove_entry(name).map(|(name, value)| Variable { name, value })
    }

    /// The exporter's variable for traces, or else that for all signals.
    pub fn take_of_exporter(&mut self, key: &str) -> Option<Variable> {
        let [for_traces, for_all] = of_exporter(key).map(|name| self.take(&name));
        for_traces.or(for_all)
    }

    /// A value that cannot be read counts as not set.
    pub fn read<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let value = self.take(name)?.text().map_err(String::from).and_then(parse);
        value.map_err(|why| self.warn(name, &why, "it is ignored")).ok()
    }

    pub fn read_of_exporter<T>(
        &mut self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Option<T> {
        let [for_traces, for_all] = of_exporter(key).map(|name| self.read(&name, &parse));
        for_traces.or(for_all)
    }

    pub fn warn(&mut self, name: &str, why: &str, consequence: &str) {
        self.warnings.push(format!("{name}: {why}; {consequence}"));
    }

    /// Names all that are left in one line, since a platform may set dozens. A feature that is
    /// set to `none` is not missed.
    pub fn warn_of_unread(&mut self) {
        let unread = self.unread.iter().filter(|(_, value)| !value.eq_ignore_ascii_case("none"));
        let names = Vec::from_iter(unread.map(|(name, _)| name.as_str())).join(", ");
        if !names.is_empty() {
            self.warn(&names, "not supported", "ignored");
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
    }
}

fn of_exporter(key: &str) -> [String; 2] {
    ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{key}"))
}

/// In any letter case.
pub fn one_of<T: Copy>(choices: &[(&str, T)]) -> impl Fn(&str) -> Result<T, String> {
    move |text| {
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| format!("`{name}`")));
            format!("expected {}", names.join(" or "))
        })
    }
}

pub fn flag(text: &str) -> Result<bool, String> {
    one_of(&[("true", true), ("false", false)])(text)
}

pub fn whole(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32, String> {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or(format!("expected a whole number from {} to {}", range.start(), range.end()))
    }
}

pub const EXPECTED_PAIRS: &str = "expected KEY=VALUE, with commas between pairs";

/// `KEY=VALUE,KEY=VALUE`, with `%` escapes. A pair that is malformed is `None`.
pub fn pairs(text: &str) -> impl Iterator<Item = Option<(String, String)>> {
    let decode = |part: &str| Some(percent_decode_str(part.trim()).decode_utf8().ok()?.into());
    text.split(',').filter(|pair| !pair.trim().is_empty()).map(move |pair| {
        let (key, value) = pair.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
        decode(key).zip(decode(value))
    })
}
