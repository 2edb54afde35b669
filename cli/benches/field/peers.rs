//! Builds and runs the servers in `peers/`, which measure themselves.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, ensure};
use serde::Deserialize;

use crate::Options;

pub struct Peers {
    program: PathBuf,
}

#[derive(Deserialize)]
pub struct PeerRun {
    pub players_per_core_20hz: f64,
    pub tick_hz: f64,
    pub bytes_per_client_s: f64,
    pub mean_in_view: Option<f64>,
    pub rss_mb: f64,
}

impl Peers {
    /// Into `PEERS_TARGET_DIR` if that is set, and otherwise `peers/target`.
    pub fn build() -> anyhow::Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let target = root.join(env::var_os("PEERS_TARGET_DIR").unwrap_or("peers/target".into()));
        let status = Command::new(env!("CARGO"))
            .args(["build", "--release", "--locked", "--target-dir"])
            .arg(&target)
            .current_dir(root.join("peers"))
            .status()
            .context("cannot run cargo")?;
        ensure!(status.success(), "peers/ did not build");
        Ok(Self { program: target.join("release/peers") })
    }

    pub fn measure(&self, words: &str, options: &Options) -> anyhow::Result<PeerRun> {
        let Options { players, seconds, .. } = options;
        let words = format!("{words} --players {players} --seconds {seconds} --json");
        let output = Command::new(&self.program)
            .args(words.split(' '))
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        ensure!(output.status.success(), "`peers {words}` gave {}", output.status);
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
