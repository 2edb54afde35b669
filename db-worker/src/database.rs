//! The database, as the service and the simulator use it. Every call blocks.

use std::{fs, path::Path};

use prost::Message;
use sha2::{Digest, Sha256};
use tessera_proto::{
    cluster::{Job, Outcome, outcome},
    stored,
};

use crate::{
    audit::{self, Audit},
    error::{Error, Result},
    jobs,
    migrate::{known_version, migrate},
    sql::{Connection, values},
};

pub struct Database {
    pub(crate) connection: Connection,
}

impl Database {
    /// Makes the file if need be, and migrates it.
    pub fn open(path: &Path) -> Result<Self> {
        Connection::open(path).and_then(Self::migrated).map_err(|cause| naming(path, cause))
    }

    pub fn in_memory() -> Result<Self> {
        Self::migrated(Connection::in_memory()?)
    }

    fn migrated(mut connection: Connection) -> Result<Self> {
        connection.write(migrate)?;
        Ok(Self { connection })
    }

    /// Checks a database, which may be in use, without changing it.
    pub fn audit(path: &Path) -> Result<Audit> {
        let check = |mut connection: Connection| {
            connection.read(|tx| known_version(tx).and_then(|_| audit::run(tx)))
        };
        let present = fs::metadata(path).map_err(Error::Io);
        present
            .and_then(|_| Connection::open_read_only(path))
            .and_then(check)
            .map_err(|cause| naming(path, cause))
    }

    pub fn audit_now(&mut self) -> Result<Audit> {
        self.connection.read(audit::run)
    }

    /// Makes this the current content. Zone nodes that run another are dead from then on, since
    /// nodes name spaces and zones to one another by index.
    pub fn publish(&mut self, content: &stored::Content) -> Result<()> {
        let files = content.encode_to_vec();
        let hash = Sha256::digest(&files).to_vec();
        self.connection.write(|tx| {
            if tx.number(
                "SELECT COUNT(*) FROM content WHERE hash = ?1 AND is_current",
                values![&hash],
            )? == 0
            {
                tx.execute("DELETE FROM content", &[])?;
                tx.execute("INSERT INTO content VALUES (?1, TRUE, ?2)", values![&hash, &files])?;
                jobs::nodes::end_all(tx)?;
            }
            Ok(())
        })
    }

    /// The current `stored::Content`, encoded.
    pub fn content(&mut self) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT files FROM content WHERE is_current";
        Ok(self.connection.read(|tx| tx.one(sql, &[], |row| row.bytes(0)))?.flatten())
    }

    pub fn time_ms(&mut self) -> Result<u64> {
        self.connection.time_ms()
    }

    /// Applies the jobs, the urgent first, and gives their outcomes in the order of `batch`.
    pub fn apply(&mut self, batch: &[Job]) -> Vec<Outcome> {
        let mut order: Vec<usize> = (0..batch.len()).collect();
        order.sort_by_key(|&index| jobs::priority(&batch[index]));
        let mut outcomes = vec![Outcome::default(); batch.len()];
        self.apply_together(batch, &order, &mut outcomes);
        outcomes
    }

    /// One transaction for all. If a job fails, the rest are tried again without it.
    fn apply_together(&mut self, batch: &[Job], order: &[usize], outcomes: &mut [Outcome]) {
        let mut pending = vec![order];
        while let Some(together) = pending.pop() {
            let mut started = 0;
            let result = self.connection.write(|tx| {
                for &index in together {
                    started += 1;
                    outcomes[index].kind = Some(jobs::apply(tx, &batch[index])?);
                }
                // A commit that fails is no job's fault.
                started = 0;
                Ok(())
            });
            let Err(error) = result else { continue };
            let failed = if started == 0 { together } else { &together[started - 1..started] };
            for &index in failed {
                outcomes[index].kind = Some(outcome::Kind::Failed(error.to_string()));
            }
            if started > 0 {
                pending.extend([&together[started..], &together[..started - 1]]);
            }
        }
    }
}

fn naming(path: &Path, cause: Error) -> Error {
    Error::Open { path: path.into(), cause: Box::new(cause) }
}
