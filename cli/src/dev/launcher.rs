//! Runs a child process, and restarts it whenever it dies, unless it was drained.

use std::{
    fs::{self, File},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use anyhow::ensure;
use tessera_proto::cluster::Role;
use tessera_runtime::Backoff;
use tokio_util::sync::CancellationToken;

use super::{plan::ChildPlan, watcher::Watcher};
use crate::{
    child::{self, Child, is_own_failure},
    data_lock::DataLock,
};

/// The longest pause before a restart. A child that lived longer than this is restarted promptly.
const RESTART_DELAY_MAX: Duration = Duration::from_secs(5);

/// What all children are started from.
#[derive(Clone)]
pub struct Launcher {
    program: PathBuf,
    /// When `program` was last modified, as of this process's start.
    modified: SystemTime,
    watcher: Watcher,
    lock: Arc<File>,
}

impl Launcher {
    pub fn new(watcher: &Watcher, lock: &DataLock) -> anyhow::Result<Self> {
        let program = child::own_program()?;
        let modified = fs::metadata(&program)?.modified()?;
        Ok(Self { program, modified, watcher: watcher.clone(), lock: Arc::new(lock.share()?) })
    }

    /// Runs the child until `stop`. One that fails before it has ever served is not tried again.
    pub async fn supervise(
        self,
        mut plan: ChildPlan,
        stop: CancellationToken,
    ) -> anyhow::Result<()> {
        let mut backoff = Backoff::up_to(RESTART_DELAY_MAX);
        let mut has_served = false;
        loop {
            // Another release might migrate the database under the other children.
            ensure!(
                fs::metadata(&self.program).and_then(|it| it.modified()).ok()
                    == Some(self.modified),
                "{} has been replaced, so no child can be started from it: start again",
                self.program.display()
            );
            // A service prints nothing, so its standard output is free to hold the lock.
            let lock = self.lock.try_clone()?.into();
            let mut child = Child::spawn(&self.program, plan.role, &plan.settings, lock)?;
            let (name, pid, started) = (child.name, child.pid, Instant::now());
            self.watcher.handle_start(pid);
            let status = loop {
                tokio::select! {
                    biased;
                    () = stop.cancelled() => return child.stop().await,
                    member = self.watcher.wait_until_serving(pid), if !has_served => {
                        plan.settle(&member);
                        has_served = true;
                    }
                    status = child.wait() => break status?,
                }
            };
            self.watcher.handle_end(pid);
            // A zone node ends well only once it has been emptied, by `tessera drain` or a signal.
            if plan.role == Role::ZoneNode && status.success() {
                tracing::info!(pid, "a {name} was drained");
                stop.cancelled().await;
                return Ok(());
            }
            ensure!(has_served || !is_own_failure(status), "the {name} could not start");
            tracing::warn!(pid, "a {name} ended ({status}); starting another");
            if started.elapsed() > RESTART_DELAY_MAX {
                backoff.reset();
            }
            if stop.run_until_cancelled(backoff.wait()).await.is_none() {
                return Ok(());
            }
        }
    }
}
