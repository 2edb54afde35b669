//! Copies an SQLite world to one file, and puts such a file in a world's place.

use std::{
    fs::{self, File},
    io,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use tempfile::{NamedTempFile, TempDir, TempPath};
use tessera_runtime::settings::DatabaseLocation;

use crate::{
    Audit, Database, Error, lineage,
    migrate::known_version,
    sql::{
        Access, Connection,
        sqlite::files::{self, SIDE_SUFFIXES},
    },
};

/// The database may be in use. `backup` appears whole or not at all, and must not exist.
pub fn back_up(database: &Path, backup: &Path) -> anyhow::Result<()> {
    if let Some((_, taken)) = parts(backup).find(|(_, part)| part.symlink_metadata().is_ok()) {
        bail!("{} exists; a backup replaces nothing", taken.display());
    }
    recognise(database).with_context(|| name(database))?;
    let draft = Draft::copy(database, backup)?;
    draft.put_at(backup, |file| file.persist_noclobber(backup))
}

/// A backup that has been checked, and lies ready beside the database.
pub struct Restoration {
    draft: Draft,
    database: PathBuf,
    pub audit: Audit,
}

impl Restoration {
    /// Changes neither file.
    pub fn prepare(backup: &Path, database: &Path) -> anyhow::Result<Self> {
        let checked = recognise(backup).and_then(|()| Ok(files::check_integrity(backup)?));
        checked.with_context(|| name(backup))?;
        // A link stays, and what it leads to is replaced.
        let database = match database.is_symlink() {
            true => fs::canonicalize(database).with_context(|| name(database))?,
            false => database.into(),
        };
        let draft = Draft::copy(backup, &database)?;
        let revive = || {
            let mut restored = Database::open(&DatabaseLocation::Sqlite(draft.file.to_path_buf()))?;
            let audit = restored.audit_now()?;
            restored.exclusively(|rows| lineage::begin_era(rows, 0))?;
            drop(restored);
            files::close_log(&draft.file).map(|()| audit)
        };
        let audit = revive().with_context(|| name(backup))?;
        Ok(Self { draft, database, audit })
    }

    /// Refuses if the database is open anywhere. Says where what was there is now kept.
    pub fn install(self) -> anyhow::Result<Option<PathBuf>> {
        let Self { draft, database, .. } = self;
        if database.metadata().is_ok_and(|file| file.len() > 0) {
            match files::close_log(&database) {
                // Damage may be the very reason for the restore.
                Ok(()) | Err(Error::Corrupt(_)) => {}
                Err(Error::Unavailable(cause)) => {
                    bail!("{} is in use ({cause}); stop every service first", database.display())
                }
                Err(error) => return Err(error).context(name(&database)),
            }
        }
        let kept = set_aside(&database).with_context(|| name(&database))?;
        draft.put_at(&database, |file| file.persist(&database))?;
        Ok(kept)
    }
}

/// Fails unless this release can run the world in the file.
fn recognise(file: &Path) -> anyhow::Result<()> {
    let sql =
        "SELECT COUNT(*) FROM sqlite_schema WHERE name IN ('migrations', 'ledger', 'placement')";
    let mut connection = Connection::open(&DatabaseLocation::Sqlite(file.into()), Access::Read)?;
    let found = connection.slowly(Access::Read, |tx| tx.number(sql))?;
    ensure!(found == Some(3), "it holds no Tessera world");
    connection.slowly(Access::Read, known_version)?;
    Ok(())
}

/// Gives the database another name, and takes its side files along, which would otherwise be
/// applied to its successor. The old name stays where links allow, so that it is never missing.
fn set_aside(database: &Path) -> io::Result<Option<PathBuf>> {
    let present = Vec::from_iter(parts(database).filter(|(_, part)| part.exists()));
    if present.is_empty() {
        return Ok(None);
    }
    let kept = (1u64..)
        .map(|number| database.with_added_extension(format!("replaced-{number}")))
        .find(|kept| parts(kept).all(|(_, part)| !part.exists()))
        .expect("a folder has fewer files than there are numbers");
    for (suffix, part) in present {
        if !suffix.is_empty() || fs::hard_link(&part, &kept).is_err() {
            fs::rename(part, suffixed(&kept, suffix))?;
        }
    }
    sync_folder_of(database);
    Ok(Some(kept))
}

/// A copy that only its owner can read, on the disk where it will go. Dropped, it is removed.
struct Draft {
    file: TempPath,
    _folder: TempDir,
}

impl Draft {
    fn copy(source: &Path, destination: &Path) -> anyhow::Result<Self> {
        let copy = || {
            let mut builder = tempfile::Builder::new();
            let folder = builder.prefix("tessera-partial-").tempdir_in(folder_of(destination)?)?;
            let file = NamedTempFile::new_in(&folder)?.into_temp_path();
            files::copy(source, &file)?;
            anyhow::Ok(Self { file, _folder: folder })
        };
        copy().with_context(|| format!("cannot copy {} to {}", name(source), name(destination)))
    }

    fn put_at(
        self,
        destination: &Path,
        rename: impl FnOnce(TempPath) -> Result<(), tempfile::PathPersistError>,
    ) -> anyhow::Result<()> {
        let synced = File::options().write(true).open(&self.file).and_then(|file| file.sync_all());
        synced.and_then(|()| Ok(rename(self.file)?)).with_context(|| name(destination))?;
        sync_folder_of(destination);
        Ok(())
    }
}

/// Every name that a part of the database may have, with its suffix.
fn parts(database: &Path) -> impl Iterator<Item = (&'static str, PathBuf)> {
    [""].into_iter().chain(SIDE_SUFFIXES).map(move |suffix| (suffix, suffixed(database, suffix)))
}

fn suffixed(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let mut folder = path::absolute(file)?;
    folder.pop();
    Ok(folder)
}

/// So that a change of name outlives a power cut. Not every system can.
fn sync_folder_of(file: &Path) {
    let _ = folder_of(file).and_then(File::open).and_then(|folder| folder.sync_all());
}

fn name(file: &Path) -> String {
    file.display().to_string()
}
