//! The database, as the service and the simulator use it. Every call blocks.

use std::path::Path;

use bytes::Bytes;
use tempfile::NamedTempFile;
use tessera_proto::{
    client::Inventory,
    cluster::{Job, Lineage, Outcome},
    stored,
};
use tessera_runtime::settings::DatabaseLocation;

use crate::{
    audit::{self, Audit},
    batch::{self, Attempt, Manner, Rows, View},
    content::{self, Packed, Publishing},
    error::{Error, Result},
    jobs::{self, together},
    lineage,
    migrate::{is_current, known_version, migrate, version_if_any},
    prune::{self, Horizons},
    sql::{self, Access, Connection, Pace, values},
    tables::{Number, cluster::RosterHead, feed, world::Content},
    task::{self, Group, Task},
};

pub struct Database {
    pub(crate) connection: Connection,
}

impl Database {
    /// Migrates it, and makes an SQLite file if need be.
    pub fn open(location: &DatabaseLocation) -> Result<Self> {
        let opened = Connection::open(location, Access::Write).and_then(Self::migrated);
        opened.map_err(|cause| naming(location, cause))
    }

    pub fn in_memory() -> Result<Self> {
        Self::migrated(Connection::in_memory()?)
    }

    fn migrated(mut connection: Connection) -> Result<Self> {
        migrate(&mut connection).map(|()| Self { connection })
    }

    /// Checks a database, which may be in use, without changing it.
    pub fn audit(location: &DatabaseLocation) -> Result<Audit> {
        let audit = inspect(location, |tx| match known_version(tx)? {
            found if is_current(found) => audit::run(tx).map(Ok),
            found => Ok(Err(Error::SchemaTooOld { found })),
        })?;
        let audit = match location {
            DatabaseLocation::Sqlite(file) => audit.or_else(|_| audit_migrated_copy(file)),
            DatabaseLocation::Postgres(_) => audit,
        };
        audit.map_err(|cause| naming(location, cause))
    }

    /// Whether anything has been published or played there, by any release. It changes nothing.
    pub fn holds_world(location: &DatabaseLocation) -> Result<bool> {
        inspect(location, |tx| {
            let is_used = "SELECT 1 FROM content UNION ALL SELECT 1 FROM accounts LIMIT 1";
            Ok(version_if_any(tx)?.is_some() && tx.number(is_used)?.is_some())
        })
    }

    /// Its lineage, with those of `marks` that it has. `None` if it has none yet, or does not
    /// exist. It changes nothing.
    pub fn identify(location: &DatabaseLocation, marks: &[u64]) -> Result<Option<Lineage>> {
        let read = |database: &mut Self| {
            let version = database.connection.slowly(Access::Read, version_if_any)?;
            let find = |rows: &mut Rows| {
                let found = marks.iter().map(|&it| Ok(lineage::has_mark(rows, it)?.then_some(it)));
                let marks = together(found)?.into_iter().flatten().collect();
                Ok(Lineage { marks, ..lineage::current(rows)? })
            };
            (version >= Some(lineage::FIRST_VERSION)).then(|| database.read(find)).transpose()
        };
        match location {
            DatabaseLocation::Sqlite(file) if !file.exists() => Ok(None),
            // Only one that writes draws on the reserve, and even reading needs some room.
            _ => {
                Self::look_at(location, Access::Read, read).or_else(|error| match error.is_full() {
                    true => Self::look_at(location, Access::Write, read),
                    false => Err(error),
                })
            }
        }
    }

    /// How many characters these zone nodes have not yet saved and let go. It changes nothing.
    pub fn count_held_by(location: &DatabaseLocation, nodes: &[u64]) -> Result<u64> {
        let held = "(SELECT COUNT(*) AS number FROM saves WHERE owner = ?1) AS held";
        let count = |rows: &mut Rows| {
            let counts =
                nodes.iter().map(|&node| rows.one(View::<Number>::new(held, values![node])));
            Ok(together(counts)?.iter().map(|it| it.number).sum())
        };
        // One that only reads could not remove SQLite's side files as it closes.
        Self::look_at(location, Access::Write, |database| database.read(count))
    }

    /// It migrates nothing.
    fn look_at<T>(
        location: &DatabaseLocation,
        access: Access,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let opened = Connection::open(location, access);
        opened
            .and_then(|connection| read(&mut Self { connection }))
            .map_err(|cause| naming(location, cause))
    }

    pub fn audit_now(&mut self) -> Result<Audit> {
        self.connection.slowly(Access::Read, audit::run)
    }

    /// What is stored for a character, whoever has its body.
    pub fn inventory(&mut self, character: u64) -> Result<Inventory> {
        let owned = self.read(|rows| jobs::inventory_of(rows, character))?;
        Ok(owned.inventory.unwrap_or_default())
    }

    /// Makes this the current content, unchecked, and gives its edition: a new one, unless it is
    /// current already.
    pub fn publish(&mut self, content: &stored::Content) -> Result<u64> {
        self.publish_packed(&Packed::new(content))
    }

    pub(crate) fn publish_packed(&mut self, packed: &Packed) -> Result<u64> {
        self.exclusively(|rows| content::publish(rows, packed))
    }

    /// Publishes the world that a service was started with, if that is due. Says whether it is now
    /// the current one.
    pub fn start_with(
        &mut self,
        content: &stored::Content,
        publishing: Publishing,
        is_demo: bool,
    ) -> Result<bool> {
        let packed = Packed::new(content);
        let kept =
            self.exclusively(|rows| content::start_with(rows, &packed, publishing, is_demo))?;
        match (kept, publishing) {
            (None, _) => {}
            (Some(edition), Publishing::IfNew | Publishing::IfChanged) => tracing::warn!(
                edition,
                "running the stored world, and not the files given: an earlier start published \
                 them, and they have since been replaced. To publish them again, use `tessera \
                 reload` or --republish"
            ),
            (Some(edition), _) => tracing::info!(edition, "running the stored world"),
        }
        Ok(kept.is_none())
    }

    pub fn has_content(&mut self) -> Result<bool> {
        Ok(self.read(|rows| rows.one(RosterHead::unlocked()))?.edition > 0)
    }

    /// The current edition, and its `stored::Content`, encoded.
    pub fn content(&mut self) -> Result<Option<(u64, Bytes)>> {
        let current = self.run(Access::Read, Pace::Slow, |rows| rows.view(Content::current()))?;
        Ok(current.and_then(|mut all| all.pop()).map(|it| (it.edition, it.files)))
    }

    pub fn time_ms(&mut self) -> Result<u64> {
        self.read(|rows| Ok(rows.now_ms))
    }

    /// One short step, unless another db-worker is taking one. Says whether more may be due.
    pub(crate) fn prune(&mut self, horizons: Horizons) -> Result<bool> {
        Ok(self.unless_busy(|rows| prune::step(rows, horizons))?.unwrap_or(false))
    }

    pub(crate) fn prune_feed(&mut self) -> Result<()> {
        self.unless_busy(feed::prune).map(drop)
    }

    /// Decides the jobs, the urgent first, and gives their outcomes in the order of `jobs`.
    pub fn apply(&mut self, jobs: &[Job]) -> Vec<Outcome> {
        let mut tasks = Vec::from_iter(jobs.iter().cloned().map(Task::new));
        let jobs_max = task::jobs_per_batch_max(self.connection.dialect());
        loop {
            let mut due = Vec::from_iter(tasks.iter_mut().filter(|task| task.outcome.is_none()));
            let kind = |task: &Task| -> (Group, bool) { (task.group(), task.keeps_losing()) };
            due.sort_by_key(|task| (kind(task), task.job.class()));
            let Some(first) = due.first().map(|task| kind(task)) else { break };
            due.retain(|task| kind(task) == first);
            due.truncate(jobs_max);
            task::attempt(&mut self.connection, &mut due, None);
        }
        tasks.into_iter().map(|task| Outcome { kind: task.outcome }).collect()
    }

    pub(crate) fn read<T>(&mut self, work: impl Fn(&mut Rows) -> Attempt<T>) -> Result<T> {
        self.run(Access::Read, Pace::Quick, work)?.ok_or_else(busy)
    }

    /// It may take long, and waits for the keys that it asks for at first.
    pub(crate) fn exclusively<T>(&mut self, work: impl Fn(&mut Rows) -> Attempt<T>) -> Result<T> {
        self.run(Access::Write, Pace::Slow, work)?.ok_or_else(busy)
    }

    fn unless_busy<T>(&mut self, work: impl Fn(&mut Rows) -> Attempt<T>) -> Result<Option<T>> {
        self.run(Access::Write, Pace::Quick, work)
    }

    fn run<T>(
        &mut self,
        access: Access,
        pace: Pace,
        work: impl Fn(&mut Rows) -> Attempt<T>,
    ) -> Result<Option<T>> {
        let manner = Manner { access, pace, waits: pace == Pace::Slow, is_brief: false };
        batch::run_one(&mut self.connection, manner, work)
    }
}

/// For a file of an earlier release, such as a backup.
fn audit_migrated_copy(file: &Path) -> Result<Audit> {
    let folder = tempfile::tempdir().map_err(Error::Io)?;
    let copy = NamedTempFile::new_in(&folder).map_err(Error::Io)?.into_temp_path();
    sql::sqlite::files::copy(file, &copy)?;
    Database::open(&DatabaseLocation::Sqlite(copy.to_path_buf()))?.audit_now()
}

fn inspect<T>(
    location: &DatabaseLocation,
    work: impl FnOnce(&mut sql::Transaction) -> Result<T>,
) -> Result<T> {
    Database::look_at(location, Access::Read, |database| {
        database.connection.slowly(Access::Read, work)
    })
}

fn busy() -> Error {
    Error::Contended("another db-worker holds a lock that this needs".into())
}

fn naming(location: &DatabaseLocation, cause: Error) -> Error {
    Error::Open { database: sql::name_of(location), cause: Box::new(cause) }
}
