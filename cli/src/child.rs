//! A service that runs as a child of this process, and ends with it.

use std::{
    env, io,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use tessera_proto::cluster::Role;
use tessera_runtime::{Settings, platform, registry::subcommand, settings::Layers};
use tokio::{
    io::AsyncWriteExt,
    process::{self, ChildStdin, Command},
    time::timeout,
};

/// Longer than any service gives itself to stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Child {
    pub name: &'static str,
    pub pid: u32,
    process: process::Child,
    /// The child's standard input. A byte on it tells the child to stop. So does its closing, when
    /// this process dies.
    stdin: ChildStdin,
}

pub fn own_program() -> anyhow::Result<PathBuf> {
    env::current_exe().context("cannot find this program's own file")
}

impl Child {
    /// It gets exactly these settings: none comes from this process's environment.
    pub fn spawn(
        program: &Path,
        role: Role,
        settings: &Settings,
        stdout: Stdio,
    ) -> anyhow::Result<Self> {
        let name = subcommand(role);
        let mut command = Command::new(program);
        for (name, _) in env::vars_os().filter(|(name, value)| Layers::reads_variable(name, value))
        {
            command.env_remove(name);
        }
        command.args([name, "--supervised"]).envs(settings.to_variables()?);
        command.stdin(Stdio::piped()).stdout(stdout);
        platform::leave_process_group(&mut command);
        let mut process =
            command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
        let stdin = process.stdin.take().expect("standard input is piped");
        Ok(Self { name, pid: process.id().expect("it has not been waited for"), process, stdin })
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }

    pub async fn stop(mut self) -> anyhow::Result<()> {
        // If this fails, it has ended already.
        let _ = self.stdin.write_all(b"\n").await;
        let Self { name, pid, mut process, .. } = self;
        let Ok(status) = timeout(STOP_TIMEOUT, process.wait()).await else {
            process.kill().await?;
            bail!("the {name} with pid {pid} did not stop in {STOP_TIMEOUT:?}, and was killed");
        };
        let status = status?;
        ensure!(!is_own_failure(status), "the {name} with pid {pid} failed as it stopped");
        if !status.success() {
            tracing::warn!(pid, "a {name} ended ({status}) before it had stopped");
        }
        Ok(())
    }
}

/// Whether the child exited by itself, in which case it has logged why. A signal came from outside.
pub fn is_own_failure(status: ExitStatus) -> bool {
    status.code().is_some_and(|code| code != 0)
}
