//! All the SQL by which the benchmark looks into a cluster's database, on either store.

use std::path::Path;

use rusqlite::OpenFlags;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{Client, NoTls};

pub struct Database {
    connection: Connection,
    /// Lists the characters that a zone node holds, with their stored states.
    held_sql: &'static str,
}

enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(Client, Runtime),
}

const HELD: &str = "SELECT character, state FROM saves WHERE owner > 0";
const HELD_IN_RELEASE_0_1: &str = "SELECT id, state FROM characters WHERE owner > 0";

impl Database {
    pub fn sqlite(file: &Path) -> anyhow::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
        Ok(Self::new(Connection::Sqlite(rusqlite::Connection::open_with_flags(file, flags)?)))
    }

    pub fn postgres(url: &str) -> anyhow::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (client, connection) = runtime.block_on(tokio_postgres::connect(url, NoTls))?;
        runtime.spawn(connection);
        Ok(Self::new(Connection::Postgres(client, runtime)))
    }

    fn new(connection: Connection) -> Self {
        let has_saves = connection.numbers("SELECT COUNT(*) FROM saves").is_ok();
        Self { connection, held_sql: if has_saves { HELD } else { HELD_IN_RELEASE_0_1 } }
    }

    /// Each character that a zone node holds, with its encoded state. That is empty until a save.
    pub fn held_characters(&self) -> anyhow::Result<Vec<(i64, Vec<u8>)>> {
        let held = |id, state: Option<Vec<u8>>| (id, state.unwrap_or_default());
        Ok(match &self.connection {
            Connection::Sqlite(sqlite) => sqlite
                .prepare(self.held_sql)?
                .query_map([], |row| Ok(held(row.get(0)?, row.get(1)?)))?
                .collect::<Result<_, _>>()?,
            Connection::Postgres(client, runtime) => {
                let rows = runtime.block_on(client.query(self.held_sql, &[]))?;
                rows.iter().map(|row| held(row.get(0), row.get(1))).collect()
            }
        })
    }

    /// Of tables and indexes, without the write-ahead log.
    pub fn bytes(&self) -> anyhow::Result<f64> {
        self.connection.number(match self.connection {
            Connection::Sqlite(_) => {
                "SELECT (page_count - freelist_count) * page_size
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            }
            Connection::Postgres(..) => "SELECT pg_database_size(current_database())",
        })
    }

    pub fn ended_nodes(&self) -> anyhow::Result<f64> {
        self.connection.number("SELECT COUNT(*) FROM nodes WHERE ended_ms IS NOT NULL")
    }

    /// PostgreSQL's processes, except the one that answers these queries. SQLite has none.
    pub fn server_pids(&self) -> anyhow::Result<Vec<u32>> {
        let Connection::Postgres(..) = self.connection else { return Ok(Vec::new()) };
        let sql = "SELECT pid::bigint FROM pg_stat_activity WHERE pid <> pg_backend_pid()";
        Ok(self.connection.numbers(sql)?.into_iter().map(|pid| pid as u32).collect())
    }
}

impl Connection {
    fn number(&self, sql: &str) -> anyhow::Result<f64> {
        Ok(self.numbers(sql)?[0] as f64)
    }

    fn numbers(&self, sql: &str) -> anyhow::Result<Vec<i64>> {
        Ok(match self {
            Self::Sqlite(sqlite) => {
                sqlite.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?
            }
            Self::Postgres(client, runtime) => {
                runtime.block_on(client.query(sql, &[]))?.iter().map(|row| row.get(0)).collect()
            }
        })
    }
}
