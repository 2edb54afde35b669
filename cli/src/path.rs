//! `tessera path`: runs the path search on a map file.

mod bench;
mod find;

use std::process::ExitCode;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Find a shortest eight-way path; exit with 1 if there is none
    Find(find::Find),
    /// Time a Moving AI scenario file; exit with 1 if a length is not the published one
    Bench(bench::Bench),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Find(find) => find.run(),
            Self::Bench(bench) => bench.run(),
        }
    }
}
