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

const FIND_SCHEMA: &str =
    "SELECT set_config('search_path', schemaname, false) FROM pg_tables WHERE tablename = 'ledger'";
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
        runtime.block_on(client.batch_execute(FIND_SCHEMA))?;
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

    /// Of a table on PostgreSQL, with its indexes.
    pub fn rows_and_bytes(&self, table: &str) -> anyhow::Result<[f64; 2]> {
        let rows = self.connection.number(&format!("SELECT COUNT(*) FROM {table}"))?;
        Ok([rows, self.connection.number(&format!("SELECT pg_total_relation_size('{table}')"))?])
    }

    /// In days, of the ledger and of receipts.
    pub fn windows(&self) -> anyhow::Result<[f64; 2]> {
        self.of_pruning(["ledger_days", "receipts_days"])
    }

    pub fn set_windows(&self, [ledger, receipts]: [f64; 2]) -> anyhow::Result<()> {
        let sql = format!("UPDATE pruning SET ledger_days = {ledger}, receipts_days = {receipts}");
        self.connection.numbers(&sql).map(drop)
    }

    /// How many entries and receipts of a backlog have been dealt with.
    pub fn pruned(&self) -> anyhow::Result<[f64; 2]> {
        self.of_pruning(["folded", "receipts_ms"])
    }

    /// On PostgreSQL. It makes all history due, and adds to it. Each kill drops gold and a pelt,
    /// which join a balance and a lasting stack. At the end all is spent, so the audit stays clean.
    /// A receipt's time is its number, which lets `pruned` count them.
    pub fn add_backlog(&self, hunters: u16, kills_each: u64) -> anyhow::Result<()> {
        let kills = u64::from(hunters) * kills_each;
        // Above every id that play uses.
        let far = 1u64 << 60;
        let script = [
            // In this order, so that a commit between the two leaves no young entry without its receipt.
            "UPDATE receipts SET time_ms = 0".into(),
            "UPDATE ledger SET time_ms = 0".into(),
            format!(
                "INSERT INTO ledger (time_ms, subject, operation, reason, item, quantity,
                     from_stack, to_character, to_stack)
                 SELECT 0, subject, {far} + 3 * kill + job, reason, item, 1, source, taker, target
                 FROM generate_series(1::bigint, {kills}) AS kill,
                 LATERAL (SELECT 1 + kill % {hunters} AS hunter, 2 * {far} + 2 * kill AS heap) AS ids,
                 LATERAL (VALUES
                     (1, 0, 'loot', 'gold', NULL, NULL, heap),
                     (1, 0, 'loot', 'pelt', NULL, NULL, heap + 1),
                     (8 * hunter, 1, 'collect', 'gold', heap, hunter, NULL),
                     (8 * hunter, 2, 'collect', 'pelt', heap + 1, hunter, {far} + hunter)
                 ) AS entries (subject, job, reason, item, source, taker, target)"
            ),
            format!(
                "INSERT INTO ledger (time_ms, reason, item, quantity, from_character, from_stack)
                 SELECT 0, 'expiry', item, {kills_each}, hunter, source
                 FROM generate_series(1, {hunters}) AS hunter,
                 LATERAL (VALUES ('gold', NULL), ('pelt', {far} + hunter)) AS spent (item, source)"
            ),
            format!(
                "INSERT INTO receipts (subject, operation, time_ms, node, code)
                 SELECT DISTINCT ON (operation) subject, operation, operation - {far}, 1, 1 FROM ledger
                 WHERE to_stack >= {far} OR from_stack >= 2 * {far} ORDER BY operation"
            ),
            "VACUUM ANALYZE ledger, receipts".into(),
            "CHECKPOINT".into(),
        ];
        script.iter().try_for_each(|sql| self.connection.numbers(sql).map(drop))
    }

    fn of_pruning(&self, columns: [&str; 2]) -> anyhow::Result<[f64; 2]> {
        let [one, other] =
            columns.map(|it| self.connection.number(&format!("SELECT {it} FROM pruning")));
        Ok([one?, other?])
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
