//! What a driver can be asked to do. Each writes these in its own SQL.

use super::Values;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It sees one instant of the database, and keeps nobody waiting.
    Read,
    /// Each statement sees all that has been committed before it.
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// It is cut off if it takes seconds.
    Quick,
    /// For work that may rightly take minutes, such as a migration or an audit.
    Slow,
}

/// In SQL that is given as text, a parameter is written `?1`, `?2`...
pub enum Step {
    Begin(Access, Pace),
    /// Gives the database's time in milliseconds.
    Clock,
    /// Gives the time, the id of this transaction's commit, and the schema's version.
    Stamp,
    /// Each is a key, and whether it is wanted alone. Gives the keys that others hold. One that
    /// `waits` takes them in order, and fails with `Contended` if that takes long.
    Lock {
        keys: Vec<Values>,
        waits: bool,
    },
    /// Waits for all other migrations and, with `and_batches`, for all batches.
    Exclude {
        and_batches: bool,
    },
    /// The name of a sequence, and a count. Gives that many ids, rising.
    Draw(Values),
    /// A query, run once for each set of values.
    Select {
        sql: String,
        runs: Vec<Values>,
    },
    Statement {
        sql: String,
        values: Values,
    },
    /// Any number of statements, which give no rows.
    Script(String),
    Insert {
        table: &'static str,
        columns: &'static [&'static str],
        rows: Vec<Values>,
    },
    /// Each row has its `keys` first.
    Update {
        table: &'static str,
        keys: &'static [&'static str],
        columns: Vec<&'static str>,
        rows: Vec<Values>,
    },
    Delete {
        table: &'static str,
        keys: &'static [&'static str],
        rows: Vec<Values>,
    },
    /// An id that nobody has been told of may be given again.
    Commit {
        has_used_id: bool,
    },
}

/// Such as `a = ?3 AND b = ?4`, with `prefix` in place of `?`.
pub fn equations(columns: &[&str], prefix: &str, first: usize, joint: &str) -> String {
    let equation = |(column, number)| format!("{column} = {prefix}{number}");
    Vec::from_iter(columns.iter().zip(first..).map(equation)).join(joint)
}

/// Such as `?1, ?2, ?3`.
pub fn numbered(prefix: &str, count: usize) -> String {
    Vec::from_iter((1..=count).map(|number| format!("{prefix}{number}"))).join(", ")
}
