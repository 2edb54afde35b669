//! The `tessera` binary: the services, the supervisor and the tools, a subcommand each.

mod allocator;
mod audit;
mod backup;
mod bots;
mod check;
mod child;
mod completions;
mod config;
mod data_lock;
mod dev;
mod drain;
mod flags;
mod health;
mod library;
mod map;
mod map_flags;
mod new;
mod operator_api;
mod path;
mod picture;
mod reload;
mod secret_files;
mod service;
mod status;
mod store;
mod support;
mod test;
mod tool;
mod trace;
mod world_source;

use std::process::ExitCode;

use clap::{Parser, Subcommand, error::ErrorKind};
use tessera_runtime::{platform, process::Logged, settings::SettingError};

/// Decoding and encoding messages is mostly allocating small vectors, at which it is the quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WRONG_CALL: u8 = 2;

#[derive(Parser)]
#[command(name = "tessera", version, about, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "With no command, the options of `dev`")]
    dev: dev::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the whole cluster on this machine (the default)
    Dev(dev::Args),
    /// Run the whole cluster on this machine for real players: with no guests, with a token on
    /// the operator API, and on every address once it has TLS
    Serve(dev::Args),
    #[command(flatten)]
    Service(service::Command),
    /// Write a small world to start from
    New(new::Args),
    /// Show how this release's Luau library differs from a world's copy, or update that copy
    Library(library::Args),
    /// Report every error in a world, and what nobody can reach
    Check(check::Args),
    /// Run a world's own tests on a cluster in memory
    Test(test::Args),
    /// Play with many real clients, and report what they saw
    Bots(bots::Args),
    /// Show the live cluster
    Status(status::Args),
    /// Move a zone node's zones and players to the others, and end it
    Drain(drain::Args),
    /// Have a running cluster change to the world in a folder, with nobody disconnected
    Reload(reload::Args),
    /// Ask the service on this machine whether it is ready
    Health(health::Args),
    /// Trace every command of one character
    Trace(trace::Args),
    #[command(flatten)]
    Support(support::Command),
    /// Check what is stored
    Audit(audit::Args),
    /// Copy an SQLite world, which may be running, to one file
    Backup(backup::BackupArgs),
    /// Put a backup in the place of an SQLite world, which is kept beside it
    Restore(backup::RestoreArgs),
    /// Try out a database
    #[command(subcommand)]
    Store(store::Command),
    /// Look at a map file
    #[command(subcommand)]
    Map(map::Command),
    /// Search for paths on a map file
    #[command(subcommand)]
    Path(path::Command),
    /// Print the settings in force, with no secret
    Config(Box<config::Args>),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Dev(args) => args.dev(),
            Self::Serve(args) => args.serve(),
            Self::Service(command) => command.run(),
            Self::New(args) => args.run(),
            Self::Library(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Bots(args) => args.run(),
            Self::Status(args) => args.run(),
            Self::Drain(args) => args.run(),
            Self::Reload(args) => args.run(),
            Self::Health(args) => args.run(),
            Self::Trace(args) => args.run(),
            Self::Support(command) => command.run(),
            Self::Audit(args) => args.run(),
            Self::Backup(args) => args.run(),
            Self::Restore(args) => args.run(),
            Self::Store(command) => command.run(),
            Self::Map(command) => command.run(),
            Self::Path(command) => command.run(),
            Self::Config(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

fn main() -> ExitCode {
    platform::with_full_stack(run)
}

fn run() -> ExitCode {
    let Cli { command, dev } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.kind() == ErrorKind::ValueValidation => {
            // One line, as for a bad setting. The rest only points to --help.
            eprintln!("{}", error.to_string().lines().next().unwrap_or_default());
            return WRONG_CALL.into();
        }
        Err(error) => error.exit(),
    };
    command.unwrap_or(Command::Dev(dev)).run().unwrap_or_else(|error| {
        if !error.is::<Logged>() {
            format!("{error:#}").lines().for_each(|line| eprintln!("error: {line}"));
        }
        if error.is::<SettingError>() { WRONG_CALL.into() } else { ExitCode::FAILURE }
    })
}
