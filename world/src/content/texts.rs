//! Reads the translations in `texts/`.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{
    Content, faults::Faults, load::description, sheet, source::Source, table::Table, value::Value,
};
use crate::{Entries, EntryText, FileError, Language, map::text::quote};

pub(super) const TEXTS_FOLDER: &str = "texts";
const LANGUAGES_MAX: usize = 64;
/// A client's time to match a phrase grows quickly with their number.
const PLACEHOLDERS_MAX: usize = 8;

pub fn is_translation(path: &str) -> bool {
    stem(path).is_some()
}

fn stem(path: &str) -> Option<&str> {
    let name = path.strip_prefix(TEXTS_FOLDER)?.strip_prefix('/')?;
    let (stem, ending) = name.rsplit_once('.')?;
    let mut endings = sheet::ENDINGS.iter().chain(&["toml"]);
    endings.any(|it| it.eq_ignore_ascii_case(ending)).then_some(stem)
}

/// A language tag in the letter case that browsers use, from a name such as `pt_br`.
fn code(stem: &str) -> Option<String> {
    let mut parts = stem.split(['-', '_']);
    let language = parts.next().filter(|it| (2..=3).contains(&it.len()))?;
    let mut code = language.to_ascii_lowercase();
    for part in parts {
        let capitals = match part.len() {
            2 => 2,
            4 => 1,
            3 | 5..=8 => 0,
            _ => return None,
        };
        let (start, rest) = part.split_at_checked(capitals)?;
        code += &format!("-{}{}", start.to_ascii_uppercase(), rest.to_ascii_lowercase());
    }
    let is_plain = code.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    (is_plain && language.bytes().all(|it| it.is_ascii_alphabetic())).then_some(code)
}

impl Content {
    /// Gives a warning for each file in the folder that is not read.
    pub(super) fn fetch_texts(&mut self) -> Result<Vec<FileError>, FileError> {
        let (mut names, mut warnings) = (self.files.names_in(TEXTS_FOLDER), Vec::new());
        names.sort();
        for path in names.iter().map(|name| format!("{TEXTS_FOLDER}/{name}")) {
            if stem(&path).and_then(code).is_some() {
                self.files.fetch(&path)?;
            } else if stem(&path).is_some_and(|it| !it.starts_with('~')) {
                let message = "this file is not read; a translation is named by the code of its \
                    language, such as ko.toml or pt-BR.toml";
                warnings.push(FileError::new(self.files.shown(&path), message));
            }
        }
        Ok(warnings)
    }
}

pub fn languages(
    content: &Content,
    faults: &Faults,
    known: &Entries,
    warnings: &mut Vec<FileError>,
) -> Vec<Language> {
    let stems = content.files().keys().filter_map(|path| stem(path));
    let (mut languages, mut codes) = (Vec::new(), BTreeSet::new());
    for (code, stem) in BTreeSet::from_iter(stems.filter_map(|it| Some((code(it)?, it)))) {
        let path = format!("{TEXTS_FOLDER}/{stem}.toml");
        let error = |message: String| Err(FileError::new(content.files.shown(&path), message));
        if codes.len() == LANGUAGES_MAX {
            _ = faults.note(error(format!("a world has at most {LANGUAGES_MAX} languages")));
            break;
        }
        let language =
            Language { name: code.clone(), code, entries: Vec::new(), phrases: Vec::new() };
        let mut reader = Reader { language, known, warnings };
        let result = match codes.insert(reader.language.code.clone()) {
            true => Source::optional(content, &path)
                .and_then(|it| it.read(faults, |it| reader.file(it))),
            false => error(format!("another file has the language {} too", reader.language.code)),
        };
        reader.language.phrases.sort_by_cached_key(|(original, _)| {
            Reverse(split(original).0.iter().map(|text| text.len()).sum::<usize>())
        });
        languages.extend(faults.note(result).map(|()| reader.language));
    }
    languages
}

struct Reader<'a> {
    language: Language,
    known: &'a Entries,
    warnings: &'a mut Vec<FileError>,
}

impl Reader<'_> {
    fn file(&mut self, file: Value) -> Result<(), FileError> {
        if !file.is_in_sheet() {
            return file.table(|file| {
                self.tables(file);
                Ok(())
            });
        }
        for row in file.children()? {
            _ = file.faults.note(row.table(|row| self.row(row)));
        }
        Ok(())
    }

    fn tables(&mut self, file: &mut Table) {
        self.name(file, "language");
        for (table, kind) in Entries::TABLES {
            let values = match table {
                Entries::WORLD => Vec::from_iter(file.get(table)),
                _ => file.optional(table, Value::children).unwrap_or_default(),
            };
            for value in values {
                let key = if table == Entries::WORLD { "" } else { value.key };
                _ = file.note(value.table(|it| {
                    self.entry(it, (table, kind), key);
                    Ok(())
                }));
            }
        }
        for value in file.optional("phrases", Value::children).unwrap_or_default() {
            self.language.phrases.extend(file.note(phrase(value.key, value)).ok().flatten());
        }
    }

    /// A sheet is flat. A row is a phrase if it has `text`, and else its key is `TABLE.KEY`.
    fn row(&mut self, row: &mut Table) -> Result<(), FileError> {
        let key = row.itself.key;
        let (text, others) = (row.get("text"), row.get("name").or(row.get("description")));
        let (table, entry) = key.split_once('.').unwrap_or((key, ""));
        match (text, others, Entries::TABLES.into_iter().find(|(name, _)| *name == table)) {
            (None, None, _) => {}
            (Some(text), None, _) => self.language.phrases.extend(phrase(key, text)?),
            (None, Some(_), _) if key == "language" => self.name(row, "name"),
            (None, Some(_), Some(table)) => self.entry(row, table, entry),
            _ => {
                return Err(row.itself.error(
                    "a phrase has only `text`; `name` and `description` need a key such as items.potion",
                ));
            }
        }
        Ok(())
    }

    fn name(&mut self, table: &mut Table, key: &str) {
        if let Some(name) = table.optional(key, Value::name) {
            self.language.name = name;
        }
    }

    fn entry(&mut self, texts: &mut Table, (table, kind): (&'static str, &str), key: &str) {
        let name = texts.optional("name", |it| unless_empty(it, Value::name)).flatten();
        let description =
            texts.optional("description", |it| unless_empty(it, description)).flatten();
        if !self.known.contains(table, key) {
            let message = format!("there is no {kind} {} to translate", quote(key));
            self.warnings.push(texts.itself.error(message));
        } else if !self.known.is_secret(table, key) {
            self.language.entries.push(EntryText { table, key: key.into(), name, description });
        }
    }
}

/// A translator leaves empty what is still to be done.
fn unless_empty<'a>(
    value: Value<'a>,
    read: fn(Value<'a>) -> Result<String, FileError>,
) -> Result<Option<String>, FileError> {
    if value.text()?.is_empty() { Ok(None) } else { read(value).map(Some) }
}

fn phrase(original: &str, value: Value) -> Result<Option<(String, String)>, FileError> {
    let Some(translation) = unless_empty(value, description)? else { return Ok(None) };
    let (texts, words) = split(original);
    let fault = if words.len() > PLACEHOLDERS_MAX {
        format!("a phrase has at most {PLACEHOLDERS_MAX} words in braces")
    } else if texts.iter().take(words.len()).skip(1).any(|text| text.is_empty()) {
        "two words in braces need some text between them".into()
    } else if BTreeSet::from_iter(&words).len() < words.len() {
        "the original has the same word in braces twice".into()
    } else if let Some(word) = split(&translation).1.iter().find(|it| !words.contains(it)) {
        format!("the translation has {{{word}}}, but the original does not")
    } else {
        return Ok(Some((original.into(), translation)));
    };
    Err(value.error(fault))
}

/// The texts around the words in braces, and those words. There is one more text than words.
fn split(phrase: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut texts, mut words, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, _) in phrase.match_indices('{') {
        let rest = &phrase[at + 1..];
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0);
        if length > 0 && rest[length..].starts_with('}') {
            texts.push(&phrase[start..at]);
            words.push(&rest[..length]);
            start = at + length + 2;
        }
    }
    texts.push(&phrase[start..]);
    (texts, words)
}
