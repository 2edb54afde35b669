//! Keeps two supervisors off one database, where their zone nodes would take turns ending each other.

use std::{
    fs::{self, File},
    io,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use tessera_runtime::platform;

/// Longer than the children of a killed supervisor take to save and exit.
const ORPHANS_TIMEOUT: Duration = Duration::from_secs(15);
const ORPHANS_POLL: Duration = Duration::from_millis(50);

/// The OS lets go of both locks, however their holders end.
pub struct DataLock {
    _supervisor: File,
    /// Shared with the children, so it outlasts a supervisor that is killed.
    children: File,
}

impl DataLock {
    /// Refuses if another supervisor runs, and waits if only its children do.
    pub async fn take(database: &Path) -> anyhow::Result<Self> {
        if let Some(folder) = database.parent() {
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        let Some(supervisor) = try_lock(&database.with_added_extension("dev-lock"))? else {
            bail!(
                "{} is in use by another `tessera dev` or `serve`; stop that first, unless you meant another --data",
                database.display()
            );
        };
        let deadline = Instant::now() + ORPHANS_TIMEOUT;
        while Instant::now() < deadline {
            if let Some(children) = try_lock(&database.with_added_extension("children-lock"))? {
                return Ok(Self { _supervisor: supervisor, children });
            }
            tokio::time::sleep(ORPHANS_POLL).await;
        }
        bail!("{} is still in use by processes of an earlier run", database.display())
    }

    /// A handle that holds the children's lock for as long as it is open.
    pub fn share(&self) -> io::Result<File> {
        self.children.try_clone()
    }
}

fn try_lock(path: &Path) -> anyhow::Result<Option<File>> {
    platform::try_lock(path).with_context(|| format!("cannot lock {}", path.display()))
}
