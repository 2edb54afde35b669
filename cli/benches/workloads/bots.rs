//! A run of `tessera bots` in the background.

use std::{
    io::{self, BufRead, BufReader},
    process::{Child, Stdio},
    thread,
    time::Instant,
};

use anyhow::{Context, ensure};
use serde::Deserialize;
use tessera_client::bots::Percentiles;

use crate::harness::{Cluster, Sandbox};

#[derive(Deserialize)]
pub struct BotsReport {
    pub entered: f64,
    pub lost: f64,
    pub disconnects: f64,
    pub violations: f64,
    pub commands: f64,
    pub kills: f64,
    pub items_picked: f64,
    pub mean_in_view: f64,
    pub bytes_per_client_s: f64,
    pub latency_ms: Percentiles,
    pub latency_ms_by_period: Vec<Percentiles>,
    pub view_delay_ms: Percentiles,
}

/// Killed when it is dropped.
pub struct Bots {
    process: Child,
    /// From the start of the process until all had entered.
    pub entry_seconds: f64,
}

impl Bots {
    /// Returns once all have entered. What they say goes to standard error.
    pub fn enter(
        sandbox: &Sandbox,
        cluster: &Cluster,
        count: u16,
        flags: &str,
    ) -> anyhow::Result<Self> {
        let words = format!("bots --gateway {} --count {count} {flags} --json", cluster.game());
        let (mut command, start) = (sandbox.command(&words), Instant::now());
        let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut bots = Self { process, entry_seconds: 0.0 };
        let stderr = BufReader::new(bots.process.stderr.take().expect("it is piped"));
        let mut lines = stderr.lines().map_while(Result::ok).inspect(|line| eprintln!("{line}"));
        ensure!(lines.any(|it| it == format!("all {count} bots entered")), "not all bots entered");
        bots.entry_seconds = start.elapsed().as_secs_f64();
        thread::spawn(move || lines.count());
        Ok(bots)
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Waits until they have played and left.
    pub fn finish(mut self) -> anyhow::Result<BotsReport> {
        let report = io::read_to_string(self.process.stdout.take().expect("it is piped"))?;
        serde_json::from_str(&report).context("the bots gave no report")
    }
}

impl Drop for Bots {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
