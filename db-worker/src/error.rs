//! Why the database could not be used.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Open { path: PathBuf, cause: Box<Self> },
    #[error("{0}")]
    Sqlite(rusqlite::Error),
    #[error("{0}")]
    Io(std::io::Error),
    #[error("the schema is at version {found}, and this release knows only up to {known}")]
    SchemaTooNew { found: u64, known: u64 },
    #[error("a stored value is damaged: {0}")]
    Damaged(prost::DecodeError),
    #[error("the job lacks its {0}")]
    Incomplete(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;

// Not `#[from]`, which would also make it the source, and so print it twice.
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}
