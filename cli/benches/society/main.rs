//! The library's guilds, mail, auction and leaderboards at a large game's size, as Markdown tables.
//!
//! `cargo bench --bench society -- --help` lists the options. It needs Linux and PostgreSQL's
//! programs.

mod chat;
mod fill;
#[path = "../../tests/cli/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod lists;
mod pages;
mod panel;
mod races;
mod report;
mod rig;
#[path = "../common/target.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod target;
#[path = "../abuse/yard.rs"]
#[expect(dead_code, reason = "the benchmark of abuse uses the rest")]
mod yard;

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use clap::{Parser, value_parser};

use crate::{
    lists::{List, Scale},
    pages::{PAGES, Timing},
    report::Findings,
    rig::Rig,
};

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench society --")]
struct Options {
    /// Divide the sizes of the auction and the leaderboard by this, for a trial
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=100))]
    shrink: u32,
    /// How often each page is timed, at each size
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u16).range(1..))]
    requests: u16,
    /// The round trip to PostgreSQL
    #[arg(long, value_name = "MS", default_value_t = 2)]
    delay_ms: u16,
    /// `cargo bench` passes this, and `cargo test` does not
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let options = Options::parse();
    tessera_runtime::net::raise_open_file_limit();
    let (small, large) = (Scale::small(options.shrink), Scale::large(options.shrink));

    // Each size has a database of its own, so that the small lists are in small tables too.
    let of_small = Rig::run(async |rig| time_pages(rig, small, &options).await).await?;
    let (of_large, mut findings) = Rig::run(async |rig| {
        let timings = time_pages(rig, large, &options).await?;
        anyhow::Ok((timings, play_together(rig, large).await?))
    })
    .await?;

    findings.compare_pages([small, large], [&of_small, &of_large]);
    Ok(if findings.print() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// One timing for each of [`PAGES`].
async fn time_pages(rig: &Rig<'_>, scale: Scale, options: &Options) -> anyhow::Result<Vec<Timing>> {
    let start = Instant::now();
    let players = scale.of(List::Guild).max(PAGES.len() as u32);
    let characters = rig.create_characters(players + 1).await?;
    fill::all(rig, scale, &characters).await?;
    rig.settle(Duration::from_millis(options.delay_ms.into()));
    eprintln!("filled in {:.0?}", start.elapsed());
    let timings = pages::time_all(rig, scale, &characters, options.requests).await?;
    eprintln!("timed the pages after {:.0?}", start.elapsed());
    Ok(timings)
}

/// The whole guild enters the world, chats and races. Then the books are checked.
async fn play_together(rig: &Rig<'_>, scale: Scale) -> anyhow::Result<Findings> {
    let mut findings = Findings::default();
    let mut members = rig.enter(scale.of(List::Guild)).await?;
    chat::measure(&mut members, &mut findings).await?;
    races::measure(members, &mut findings).await?;
    findings.forbid("Discrepancies in the audit", rig.audit()?);
    Ok(findings)
}
