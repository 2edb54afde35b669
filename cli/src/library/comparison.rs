//! A world's copy of one file of the library, beside this release's.

use std::path::{Path, PathBuf};

use serde::Serialize;
use similar::TextDiff;

use super::files::{self, Hashes};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Current,
    /// The world has never had it.
    New,
    /// It is as an earlier release wrote it.
    Outdated,
    /// The studio has changed it, and the library has not.
    Edited,
    /// Both have changed it, or the studio has a file of its own by that name.
    Conflict,
    /// The studio has removed it.
    Deleted,
}

impl Status {
    /// Whether an update of the file loses nothing that the studio did.
    pub fn is_safe_to_update(self) -> bool {
        matches!(self, Self::New | Self::Outdated)
    }
}

pub struct Comparison {
    /// Within the world.
    pub path: String,
    pub status: Status,
    pub shipped: String,
    file: PathBuf,
    found: Option<Vec<u8>>,
}

impl Comparison {
    pub fn read(
        world: &Path,
        written: &Hashes,
        path: String,
        shipped: String,
    ) -> anyhow::Result<Self> {
        let (file, first) = (world.join(&path), Hashes::of_first_release());
        let found = files::read(&file)?;
        let origin = if written.has(&path) { written } else { &first };
        let status = match found.as_deref().map(files::plain) {
            None if written.has(&path) => Status::Deleted,
            None => Status::New,
            Some(text) if text == shipped => Status::Current,
            Some(text) if origin.is_of(&path, &text) => Status::Outdated,
            Some(_) if origin.is_of(&path, &shipped) => Status::Edited,
            Some(_) => Status::Conflict,
        };
        Ok(Self { path, status, shipped, file, found })
    }

    pub fn is_present(&self) -> bool {
        self.found.is_some()
    }

    /// From the world's text to this release's, in the unified format.
    pub fn diff(&self) -> String {
        let found = self.found.as_deref().map(files::plain);
        let from = if found.is_some() { format!("a/{}", self.path) } else { "/dev/null".into() };
        let found = found.unwrap_or_default();
        let diff = TextDiff::from_lines(&found, &self.shipped);
        diff.unified_diff().header(&from, &format!("b/{}", self.path)).to_string()
    }

    /// The file keeps its line ends, so that version control shows only the real changes.
    pub fn replace(&self) -> anyhow::Result<()> {
        let has_crlf = self.found.as_ref().is_some_and(|bytes| bytes.contains(&b'\r'));
        files::write(&self.file, &self.shipped.replace('\n', if has_crlf { "\r\n" } else { "\n" }))
    }
}
