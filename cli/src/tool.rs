//! What the tools share, as commands that do one thing, report it and exit.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use tessera_world::FileError;

pub const CANNOT_PRINT: &str = "cannot write to standard output";

/// Runs `work` to its end on this thread.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// As `println!`, which would panic if the reader had gone.
pub fn print(line: impl Display) -> anyhow::Result<()> {
    writeln!(io::stdout(), "{line}").context(CANNOT_PRINT)
}

/// On standard error, if that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}");
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}

pub fn warn(warnings: &[FileError]) {
    for warning in warnings {
        eprintln!("warning: {warning}");
    }
}

/// For a tool whose report has said what is wrong.
pub fn exit_code(has_passed: bool) -> ExitCode {
    if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
