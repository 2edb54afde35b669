//! The `tessera` binary: the services, the supervisor and the tools, a subcommand each.

mod map;
mod path;
mod picture;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(name = "tessera", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Look at a map file
    #[command(subcommand)]
    Map(map::Command),
    /// Search for paths on a map file
    #[command(subcommand)]
    Path(path::Command),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Map(command) => command.run(),
            Self::Path(command) => command.run(),
        }
    }
}

fn main() -> ExitCode {
    Cli::try_parse().unwrap_or_else(|error| error.exit()).command.run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
