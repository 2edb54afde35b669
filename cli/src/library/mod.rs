//! `tessera library`: brings a world's copy of the Luau library up to this release.

mod comparison;
pub mod files;

use std::{path::PathBuf, process::ExitCode};

use anyhow::ensure;
use serde_json::{Value, json};

use self::{
    comparison::{Comparison, Status},
    files::{HASHES_PATH, Hashes},
};
use crate::{check, tool};

#[derive(clap::Args)]
pub struct Args {
    /// The world's folder
    dir: PathBuf,
    /// Add the new files, and replace those that you have not edited
    #[arg(long)]
    update: bool,
    /// Also replace this file, such as scripts/lib/shop.luau, and lose your edits in it. May be
    /// repeated
    #[arg(long, value_name = "FILE", requires = "update", value_parser = library_path)]
    overwrite: Vec<String>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let is_world = files::read(&self.dir.join("world.toml"))?.is_some();
        ensure!(is_world, "{} is not a world: it has no world.toml", self.dir.display());
        let written = Hashes::read(&self.dir)?;
        let compare = |(path, text)| Comparison::read(&self.dir, &written, path, text);
        let files =
            files::shipped().into_iter().map(compare).collect::<anyhow::Result<Vec<_>>>()?;
        if self.update {
            self.write(&files, &written)?;
        }
        if self.json {
            let files = Vec::from_iter(files.iter().map(|file| self.to_json(file)));
            tool::print(json!({ "files": files }))?;
        } else {
            tool::print(self.describe(&files))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Whether an update writes the file.
    fn takes(&self, file: &Comparison) -> bool {
        let is_named = file.status != Status::Current && self.overwrite.contains(&file.path);
        file.status.is_safe_to_update() || is_named
    }

    /// The hashes go last. If it stops before them, the next run finds the written files current.
    fn write(&self, files: &[Comparison], written: &Hashes) -> anyhow::Result<()> {
        let mut hashes = written.clone();
        for file in files {
            if self.takes(file) {
                file.replace()?;
            }
            if self.takes(file) || matches!(file.status, Status::Current | Status::Edited) {
                hashes.set(&file.path, &file.shipped);
            }
        }
        if hashes != *written {
            files::write(&self.dir.join(HASHES_PATH), &hashes.to_string())?;
        }
        Ok(())
    }

    fn to_json(&self, file: &Comparison) -> Value {
        json!({
            "path": file.path,
            "status": file.status,
            "diff": file.diff(),
            "written": self.update && self.takes(file),
        })
    }

    fn describe(&self, files: &[Comparison]) -> String {
        let differing = Vec::from_iter(files.iter().filter(|it| it.status != Status::Current));
        if differing.is_empty() {
            return "The library is up to date.".into();
        }
        let mut lines = Vec::new();
        if !self.update {
            lines.extend(differing.iter().filter(|it| it.is_present()).map(|it| it.diff()));
        }
        lines.extend(differing.iter().map(|it| format!("{}: {}", it.path, self.fate(it))));

        let taken = differing.iter().filter(|it| self.takes(it)).count();
        let count = check::count(taken, "file");
        lines.push(match self.update {
            true => format!("\nWrote {count}."),
            false => format!("\nNothing was written. --update would write {count}."),
        });
        if taken < differing.len() {
            lines.push("To give up your change to a file, use --update --overwrite FILE.".into());
        }
        lines.join("\n")
    }

    fn fate(&self, file: &Comparison) -> &'static str {
        match (file.status, self.update && self.takes(file)) {
            (Status::New | Status::Deleted, true) => "added",
            (Status::Outdated, true) => "updated",
            (_, true) => "overwritten",
            (Status::Current, _) => "up to date",
            (Status::New, _) => "new",
            (Status::Outdated, _) => "outdated",
            (Status::Edited, _) => "left alone: you edited it",
            (Status::Conflict, _) => "left alone: you edited it, and the library changed it too",
            (Status::Deleted, _) => "left alone: you deleted it",
        }
    }
}

/// It may come with the world's folder before it, as a shell completes it.
fn library_path(given: &str) -> Result<String, String> {
    let given = format!("/{}", given.replace('\\', "/"));
    let found = files::shipped().into_keys().find(|path| given.ends_with(&format!("/{path}")));
    found.ok_or_else(|| "expected a file of the library, such as scripts/lib/shop.luau".into())
}
