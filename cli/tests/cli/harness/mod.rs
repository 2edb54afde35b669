//! Runs the built binary in a folder of its own. The benchmarks use it too.

mod cluster;
mod endpoint;
pub mod memory;

use std::{
    env, fs,
    path::PathBuf,
    process::{Command, Output},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;
use tessera_runtime::{grpc::Trust, settings};

pub use self::{
    cluster::{Cluster, is_running, signal},
    endpoint::{Endpoint, http, sum},
};

/// Only a hang takes this long, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const CLUSTER_SECRET: &str = "the-cluster-secret-of-these-tests";
pub const ADMIN_TOKEN: &str = "the-operator-token-of-these-tests";

/// The working directory of commands, removed when it is dropped.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    /// Adds `open.map`, on which every cell is walkable.
    pub fn with_open_map(self, width: usize, height: usize) -> Self {
        let rows = (".".repeat(width) + "\n").repeat(height);
        self.with("open.map", &format!("type octile\nheight {height}\nwidth {width}\nmap\n{rows}"))
    }

    /// As [`bare_command`](Self::bare_command), with the secret that lets services join any cluster
    /// of these tests.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.bare_command(words);
        command
            .env("TESSERA_CLUSTER__SECRET", CLUSTER_SECRET)
            .env("TESSERA_ADMIN_TOKEN", ADMIN_TOKEN);
        command
    }

    /// `tessera` with these words as arguments, and none of the caller's own settings.
    pub fn bare_command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tessera"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        for (name, _) in env::vars_os() {
            if ["TESSERA_", "OTEL_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command
    }

    /// Runs a command to its end. Returns its exit code, and all that it printed.
    pub fn run(&self, words: &str) -> (i32, String) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        let Output { status, stdout, stderr } = self.command(words).arg("--json").output().unwrap();
        let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
        assert!(status.success(), "`tessera {words}` gave {status}:\n{stdout}{stderr}");
        serde_json::from_str(&stdout).unwrap()
    }
}

/// For a test that is itself a member of a cluster.
pub fn trust() -> Trust {
    let secret = Some(CLUSTER_SECRET.to_owned().into());
    Trust::load(&settings::Cluster { secret, ..Default::default() }).unwrap()
}

/// Asks again and again until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}
