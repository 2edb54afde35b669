//! The one place that knows the database drivers. All work is sent as steps, many to a round trip.

mod postgres;
pub mod sqlite;
mod step;
mod value;

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use tessera_runtime::{health::Need, settings::DatabaseLocation};

pub(crate) use self::value::{row, values};
use self::{postgres::Postgres, sqlite::Sqlite};
pub use self::{
    step::{Access, Pace, Step, equations},
    value::{Column, Row, Typed, Value, Values},
};
use crate::error::{Error, Result};

trait Driver: Send {
    fn dialect(&self) -> Dialect;
    /// Another connection to the same database.
    fn sibling(&self, access: Access) -> Result<Box<dyn Driver>>;
    fn has_tables(&mut self) -> Result<bool>;
    /// Before the first table is made.
    fn prepare_for_tables(&mut self) -> Result<()>;
    /// Tries to log in, if the last try of any sibling failed.
    fn check_log_in(&mut self);
    /// Stops at the first step that fails.
    fn send(&mut self, steps: &[Step], visit: &mut Visitor) -> Result<()>;
    /// Leaves no transaction open, whatever state the connection is in.
    fn roll_back(&mut self);
    /// Outside a transaction: lets the room of short-lived rows be used again.
    fn reclaim(&mut self) -> Result<()>;
    /// Does what it can, outside a transaction, for writes to go on although the disk is full.
    fn make_do(&mut self);
    /// Outside a transaction. It may take a moment.
    fn has_room(&mut self, was_full: bool) -> bool;
}

/// Takes each row, with the index of its step and of that step's run.
pub type Visitor<'a> = dyn FnMut(usize, usize, Row) -> Result<()> + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// It has one writer at a time, and so needs no locks.
    Sqlite,
    Postgres,
}

pub struct Connection {
    driver: Box<dyn Driver>,
    condition: Arc<Condition>,
}

/// What siblings have found out about their database.
struct Condition {
    shortage: Mutex<Option<String>>,
    /// A db-worker writes every few seconds, even when it is idle.
    writes: Need,
}

/// What to call the database in a message. It holds no password.
pub fn name_of(location: &DatabaseLocation) -> String {
    match location {
        DatabaseLocation::Sqlite(path) => path.display().to_string(),
        DatabaseLocation::Postgres(url) => postgres::name_of(url),
    }
}

impl Connection {
    /// For writing, an SQLite file and its folder are made if need be.
    pub fn open(location: &DatabaseLocation, access: Access) -> Result<Self> {
        let driver: Box<dyn Driver> = match location {
            DatabaseLocation::Sqlite(path) => Box::new(Sqlite::open(path, access)?),
            DatabaseLocation::Postgres(url) => Box::new(Postgres::open(url)?),
        };
        Ok(Self::new(driver))
    }

    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(Box::new(Sqlite::in_memory()?)))
    }

    fn new(driver: Box<dyn Driver>) -> Self {
        let writes = Need::new("cannot write to the database");
        Self { driver, condition: Arc::new(Condition { shortage: Mutex::default(), writes }) }
    }

    pub fn sibling(&self, access: Access) -> Result<Self> {
        Ok(Self { driver: self.driver.sibling(access)?, condition: self.condition.clone() })
    }

    pub fn dialect(&self) -> Dialect {
        self.driver.dialect()
    }

    /// `work` sends a transaction's steps, from `Begin` to `Commit`. If it fails, all is rolled back.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let mut tx = Transaction { driver: &mut *self.driver, writes: false };
        let result = work(&mut tx);
        match &result {
            _ if !tx.writes => {}
            // Neither keeps play from going on.
            Ok(_) | Err(Error::Contended(_) | Error::Full(_)) => {
                self.condition.writes.handle_success();
            }
            Err(error) => self.condition.writes.handle_failure(error, Instant::now()),
        }
        result.inspect_err(|error| {
            self.driver.roll_back();
            if let Error::Full(cause) = error {
                self.run_short(cause);
            }
        })
    }

    /// A transaction with no time limit, outside the batches and their locks.
    pub fn slowly<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        self.guarded(|tx| {
            tx.run(Step::Begin(access, Pace::Slow))?;
            let value = work(tx)?;
            tx.run(Step::Commit { has_used_id: false }).map(|()| value)
        })
    }

    /// Why the disk counts as full: from a write that found no room, until a check finds some.
    pub fn shortage(&self) -> Option<String> {
        self.lock_shortage().clone()
    }

    pub fn reclaim(&mut self) -> Result<()> {
        self.driver.reclaim()
    }

    /// The sibling whose log-in failed may be idle, and readiness must not wait for its next job.
    pub fn check_log_in(&mut self) {
        self.driver.check_log_in();
    }

    pub fn check_room(&mut self) {
        let was_full = self.shortage().is_some();
        match (was_full, self.driver.has_room(was_full)) {
            (true, true) => *self.lock_shortage() = None,
            (false, false) => self.run_short("there is no room for the reserve"),
            _ => {}
        }
    }

    fn run_short(&mut self, cause: &str) {
        self.lock_shortage().get_or_insert_with(|| cause.into());
        self.driver.make_do();
    }

    fn lock_shortage(&self) -> MutexGuard<'_, Option<String>> {
        self.condition.shortage.lock().expect("a panic ends the process")
    }
}

pub struct Transaction<'a> {
    driver: &'a mut dyn Driver,
    writes: bool,
}

impl Transaction<'_> {
    /// One round trip.
    pub fn send(&mut self, steps: &[Step], visit: &mut Visitor) -> Result<()> {
        self.writes |= matches!(steps.first(), Some(Step::Begin(Access::Write, _)));
        self.driver.send(steps, visit)
    }

    /// Whether Tessera's tables are there. Another program's `migrations` does not count.
    pub fn has_tables(&mut self) -> Result<bool> {
        self.driver.has_tables()
    }

    pub fn prepare_for_tables(&mut self) -> Result<()> {
        self.driver.prepare_for_tables()
    }

    pub fn run(&mut self, step: Step) -> Result<()> {
        self.send(&[step], &mut |_, _, _| Ok(()))
    }

    /// Hands over the rows of `SELECT columns FROM source` as they come.
    pub fn each<R: Typed>(&mut self, source: &str, mut visit: impl FnMut(R)) -> Result<()> {
        let step = Step::Statement { sql: R::select(source), values: Values::new() };
        self.send(&[step], &mut |_, _, row| R::read(&row).map(&mut visit))
    }

    pub fn all<R: Typed>(&mut self, source: &str) -> Result<Vec<R>> {
        let mut all = Vec::new();
        self.each(source, |row| all.push(row)).map(|()| all)
    }

    /// For a query that gives one number. No row is `None`.
    pub fn number(&mut self, sql: &str) -> Result<Option<u64>> {
        let (step, mut number) = (Step::Statement { sql: sql.into(), values: Values::new() }, None);
        self.send(&[step], &mut |_, _, row| row.get(0).map(|found| number = found))?;
        Ok(number)
    }
}
