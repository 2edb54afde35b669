//! `tessera backup` and `restore`, of a world in SQLite.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail};
use serde::Serialize;
use tessera_db_worker::{Audit, Database, Restoration, back_up};
use tessera_runtime::settings::{DatabaseLocation, SettingError};

use crate::{audit::describe, data_lock::DataLock, flags::DatabaseToolFlags, tool};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write, which must not exist
    file: PathBuf,
    #[command(flatten)]
    flags: DatabaseToolFlags,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// The backup to read
    file: PathBuf,
    /// Restore it even if its audit finds discrepancies
    #[arg(long)]
    ignore_audit: bool,
    #[command(flatten)]
    flags: DatabaseToolFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    written: &'a Path,
    /// Where the database that a restore has replaced is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<PathBuf>,
    #[serde(flatten)]
    audit: &'a Audit,
}

impl BackupArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { file, flags } = self;
        let json = flags.json;
        back_up(&sqlite_file(flags, "pg_dump")?, &file)?;
        let audit = Database::audit(&DatabaseLocation::Sqlite(file.clone()))
            .context("the backup is written, but cannot be audited")?;
        Report { written: &file, kept: None, audit: &audit }.print(json)?;
        Ok(tool::exit_code(audit.discrepancies == 0))
    }
}

impl RestoreArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { file, ignore_audit, flags } = self;
        let json = flags.json;
        let database = sqlite_file(flags, "pg_restore")?;
        let _lock = tool::block_on(DataLock::take(&database))?;
        let restoration = Restoration::prepare(&file, &database)?;
        let audit = restoration.audit.clone();
        if let Some(first) = audit.findings.first().filter(|_| !ignore_audit) {
            bail!(
                "{0} fails its audit: {first}\n\
                 `tessera audit --database {0}` lists all; --ignore-audit restores it anyway",
                file.display()
            );
        }
        let kept = restoration.install()?;
        Report { written: &database, kept, audit: &audit }.print(json)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn sqlite_file(flags: DatabaseToolFlags, postgres_tool: &str) -> anyhow::Result<PathBuf> {
    match flags.location()? {
        DatabaseLocation::Sqlite(file) => Ok(file),
        DatabaseLocation::Postgres(_) => Err(SettingError(format!(
            "database.url (--database) names PostgreSQL: use {postgres_tool}, as in docs/backup.md"
        ))
        .into()),
    }
}

impl Report<'_> {
    fn print(&self, json: bool) -> anyhow::Result<()> {
        let line = |name, file: &Path| format!("{name:<15}{}\n", file.display());
        let text = if json {
            serde_json::to_string(self)?
        } else {
            let kept = self.kept.as_deref().map(|file| line("old one kept", file));
            line("written", self.written) + &kept.unwrap_or_default() + &describe(self.audit)
        };
        tool::print(text)
    }
}
