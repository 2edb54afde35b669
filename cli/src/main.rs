//! The `tessera` binary: the services, the supervisor and the tools, a subcommand each.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(name = "tessera", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {}
    }
}

fn main() -> ExitCode {
    Cli::try_parse().unwrap_or_else(|error| error.exit()).command.run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
