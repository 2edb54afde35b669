//! What abusive clients cost the players beside them, as Markdown tables.
//!
//! `cargo bench --bench abuse -- --help` lists the options. It needs Linux and PostgreSQL.

mod abuser;
#[path = "../../tests/cli/abusive_clients.rs"]
mod abusive_clients;
mod commands;
mod connections;
#[path = "../../tests/cli/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod honest;
mod kinds;
#[path = "../../tests/cli/service.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod service;
mod yard;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The hunters run in this process, and must cost what they do in `tessera bots`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Beside hunters, abusers send each kind of command in turn, as fast as the gateway allows
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench abuse --")]
struct Options {
    #[command(flatten)]
    commands: commands::Options,
    #[command(subcommand)]
    other: Option<Other>,
    /// Cargo passes this
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Other {
    /// Instead, connections send garbage, flood, or never read
    Connections(connections::Options),
}

fn main() -> anyhow::Result<ExitCode> {
    let Options { commands, other, bench } = Options::parse();
    if !bench {
        return Ok(ExitCode::SUCCESS);
    }
    tessera_runtime::net::raise_open_file_limit();
    let is_met = match other {
        Some(Other::Connections(options)) => connections::measure(options),
        None => commands::measure(&commands)?,
    };
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
