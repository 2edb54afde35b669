//! Where the database is, and how much history it keeps.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{DatabaseLocation, DatabaseUrl, SettingError, Within, secret_from};
use crate::Secret;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Database {
    /// The folder of the embedded database.
    pub data: PathBuf,
    /// A database to use in its place.
    pub url: Option<DatabaseUrl>,
    pub url_file: Option<PathBuf>,
    /// Each replaces the window that the database stores. 0 is for good.
    pub keep_receipts_days: Option<Within<0, 36_500>>,
    pub keep_ledger_days: Option<Within<0, 36_500>>,
}

impl Default for Database {
    fn default() -> Self {
        Self {
            data: "tessera-data".into(),
            url: None,
            url_file: None,
            keep_receipts_days: None,
            keep_ledger_days: None,
        }
    }
}

impl Database {
    pub fn location(&self) -> Result<DatabaseLocation, SettingError> {
        let url = self.url.clone().map(Secret::from);
        let Some(url) = secret_from("database.url", &url, &self.url_file)? else {
            return Ok(DatabaseLocation::Sqlite(self.data.join("tessera.sqlite")));
        };
        let url = DatabaseUrl::try_from(url)
            .map_err(|cause| SettingError(format!("database.url_file: {cause}")))?;
        Ok(match url.location() {
            DatabaseLocation::Postgres(url) => {
                DatabaseLocation::Postgres(url.following(self.url_file.clone()))
            }
            file => file,
        })
    }
}
