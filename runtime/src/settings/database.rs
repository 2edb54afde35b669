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
    /// 0 keeps them for good.
    pub keep_receipts_days: Within<0, 36_500>,
    /// Older entries are folded into openings. 0 keeps them for good.
    pub keep_ledger_days: Within<0, 36_500>,
}

impl Default for Database {
    fn default() -> Self {
        Self {
            data: "tessera-data".into(),
            url: None,
            url_file: None,
            keep_receipts_days: Within(30),
            keep_ledger_days: Within(0),
        }
    }
}
