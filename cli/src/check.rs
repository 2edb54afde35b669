//! `tessera check`: finds all that is wrong with a world, without running it.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde_json::{Value, json};
use tessera_rules::boundary::Scripts;
use tessera_sandbox::runner::syntax_error;
use tessera_world::{FileError, World, content::Content};

use crate::tool;

#[derive(clap::Args)]
pub struct Args {
    /// The world's folder
    dir: PathBuf,
    /// Exit with 1 for a warning too
    #[arg(long)]
    strict: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (errors, warnings) = match Content::read_dir(&self.dir) {
            Ok(read) => match linted(&read) {
                Ok((world, findings)) => (findings, world.warnings),
                Err(errors) => (errors, read.strays().to_vec()),
            },
            Err(error) => (vec![error], Vec::new()),
        };
        let text = if self.json {
            json!({ "errors": to_json(&errors), "warnings": to_json(&warnings) }).to_string()
        } else {
            let mut lines = Vec::from_iter(errors.iter().map(ToString::to_string));
            lines.extend(warnings.iter().map(|it| format!("warning: {it}")));
            let counts = [count(errors.len(), "error"), count(warnings.len(), "warning")];
            lines.push(counts.join(", "));
            lines.join("\n")
        };
        tool::print(text)?;
        let has_passed = errors.is_empty() && (warnings.is_empty() || !self.strict);
        Ok(tool::exit_code(has_passed))
    }
}

pub fn folder(folder: &Path) -> Result<(Content, World), Vec<FileError>> {
    let read = Content::read_dir(folder).map_err(|error| vec![error])?;
    content(&read).map(|world| (read, world))
}

/// The world with its warnings, or else every error that keeps it from running.
pub fn content(content: &Content) -> Result<World, Vec<FileError>> {
    load(content).map(|(world, _)| world)
}

/// The same, with the mistakes that would fail only once a hook reaches them. They fail `tessera
/// check`, but a server only warns of them, since a world that has run with them must still start.
pub fn linted(content: &Content) -> Result<(World, Vec<FileError>), Vec<FileError>> {
    let (world, scripts) = load(content)?;
    let findings = scripts.map_or(Vec::new(), |scripts| scripts.lint(&world));
    Ok((world, findings))
}

fn load(content: &Content) -> Result<(World, Option<Scripts>), Vec<FileError>> {
    let mut world = World::check(content).map_err(|mut errors| {
        // Scripts name the data as they load, so running them would repeat its errors.
        errors.extend(content.scripts().iter().flatten().filter_map(syntax_error));
        errors.sort();
        errors
    })?;
    let scripts = Scripts::load(&world)?;
    world.warnings.extend(scripts.iter().flat_map(Scripts::warnings).cloned());
    Ok((world, scripts))
}

pub fn to_json(errors: &[FileError]) -> Vec<Value> {
    let one = |it: &FileError| json!({ "file": it.file, "line": it.line, "message": it.message });
    errors.iter().map(one).collect()
}

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
