//! The secrets that a supervisor makes once and keeps in its data folder.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use tempfile::NamedTempFile;
use tessera_runtime::Settings;

const CLUSTER_SECRET: &str = "cluster-secret";
const ADMIN_TOKEN: &str = "admin-token";
const RANDOM_BYTES: usize = 32;

/// Gives a supervisor each secret that it needs and was not given.
pub fn provide(settings: &mut Settings) -> anyhow::Result<()> {
    let Settings { cluster, database, gateway, .. } = settings;
    if !cluster.has_secret() {
        cluster.secret_file = Some(kept(&database.data, CLUSTER_SECRET)?);
    }
    if !gateway.has_admin_token() {
        // Even where this one's gateways are open, one that joins by hand needs it.
        let file = kept(&database.data, ADMIN_TOKEN)?;
        gateway.admin_token_file = gateway.lacks_admin_token().then_some(file);
    }
    Ok(())
}

/// Lets a service that joins a supervisor, and has no secret, use those in the data folder.
pub fn borrow(settings: &mut Settings) {
    let Settings { cluster, database, gateway, .. } = settings;
    let find = |name| Some(database.data.join(name)).filter(|file| file.exists());
    if cluster.registry.is_some() && !cluster.has_secret() {
        cluster.secret_file = find(CLUSTER_SECRET);
    }
    if cluster.registry.is_some() && gateway.lacks_admin_token() {
        gateway.admin_token_file = find(ADMIN_TOKEN);
    }
}

fn kept(folder: &Path, name: &str) -> anyhow::Result<PathBuf> {
    let file = folder.join(name);
    if !file.exists() {
        generate(folder, &file).with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(file)
}

pub fn random_secret() -> io::Result<String> {
    let mut random = [0; RANDOM_BYTES];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    Ok(String::from_iter(random.map(|byte| format!("{byte:02x}"))))
}

/// The file appears whole or not at all, and only its owner can ever read it.
fn generate(folder: &Path, file: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{}", random_secret()?)?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(file) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
