//! Why the database could not be used.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{database}: {cause}")]
    Open { database: String, cause: Box<Self> },
    /// If this ends a commit, that may have landed.
    #[error("{0}")]
    Disconnected(String),
    /// The database is busy, or short of something.
    #[error("{0}")]
    Unavailable(String),
    /// Another transaction held a lock for too long, or the two waited for each other.
    #[error("{0}")]
    Contended(String),
    /// The server is out of memory, as a rule in its table of locks. A smaller batch may fit.
    #[error("{0}; raise max_locks_per_transaction")]
    TooManyLocks(String),
    /// The disk has no room for a write.
    #[error("{0}")]
    Full(String),
    #[error("it is damaged, or is no SQLite file: {0}")]
    Corrupt(String),
    /// The database will not have this statement or this log-in, and waiting will not help.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    BadUrl(String),
    #[error("{0}")]
    Io(std::io::Error),
    #[error("the schema is at version {found}, and this release knows only up to {known}")]
    SchemaTooNew { found: u64, known: u64 },
    #[error(
        "the schema is at version {found}, which a db-worker must migrate before it is audited"
    )]
    SchemaTooOld { found: u64 },
    #[error("a stored value is damaged: {0}")]
    Damaged(prost::DecodeError),
    #[error("the column {column} holds {found}, which it never should")]
    Misfit { column: String, found: String },
    #[error("the database lacks {0}; run `tessera audit`")]
    Absent(String),
    #[error("the job lacks its {0}")]
    Incomplete(&'static str),
    #[error("{what} is {bytes} bytes, and at most {bytes_max} can be stored")]
    TooLarge { what: String, bytes: usize, bytes_max: usize },
    /// A bug of ours. It is no panic, since the job would be sent again and end every db-worker in
    /// turn. The job alone fails, and stores nothing.
    #[error("a bug in Tessera: {0}, so the job stored nothing")]
    Unbalanced(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn is_full(&self) -> bool {
        match self {
            Self::Open { cause, .. } => cause.is_full(),
            other => matches!(other, Self::Full(_)),
        }
    }

    /// Whether the same may succeed later, with nothing changed on this side.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Open { cause, .. } => cause.is_transient(),
            Self::Disconnected(_)
            | Self::Unavailable(_)
            | Self::Contended(_)
            | Self::TooManyLocks(_)
            | Self::Full(_) => true,
            _ => false,
        }
    }
}
