//! Where the database is, and how much history it keeps.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{DatabaseUrl, Within};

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
