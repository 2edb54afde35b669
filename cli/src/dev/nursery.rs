//! One child process, started again whenever it dies, unless it was drained.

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

use super::{lookout::Lookout, plan::ChildPlan};
use crate::{
    child::{self, Child, is_own_failure},
    data_lock::DataLock,
};

/// Also how long a child must live for its next restart to be prompt.
const RESTART_DELAY_MAX: Duration = Duration::from_secs(5);

/// What all children are started from.
#[derive(Clone)]
pub struct Nursery {
    program: PathBuf,
    /// Of that file, when this process started.
    modified: SystemTime,
    lookout: Lookout,
    lock: Arc<File>,
}

impl Nursery {
    pub fn new(lookout: &Lookout, lock: &DataLock) -> anyhow::Result<Self> {
        let program = child::own_program()?;
        let modified = fs::metadata(&program)?.modified()?;
        Ok(Self { program, modified, lookout: lookout.clone(), lock: Arc::new(lock.share()?) })
    }

    /// Runs the child until `stop`. One that fails before it has ever served is not tried again.
    pub async fn keep(self, mut plan: ChildPlan, stop: CancellationToken) -> anyhow::Result<()> {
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
            self.lookout.handle_start(pid);
            let status = loop {
                tokio::select! {
                    biased;
                    () = stop.cancelled() => return child.stop().await,
                    member = self.lookout.wait_until_serving(pid), if !has_served => {
                        plan.settle(&member);
                        has_served = true;
                    }
                    status = child.wait() => break status?,
                }
            };
            self.lookout.handle_end(pid);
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
