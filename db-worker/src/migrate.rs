//! Brings the schema up to this release's version.

use bytes::Bytes;

use crate::{
    batch::Series,
    error::{Error, Result},
    sql::{Access, Connection, Dialect, Step, Transaction, Typed, row, values},
    tables::{
        feed::FORGET_FOREIGN_ENTRIES,
        names::Skeleton,
        receipts::{Cause, FOR_GOOD_MS, Receipt},
        records::{StoredRecord, VARIABLES},
    },
};

/// What a migration does that SQL cannot, after its script.
type Finish = fn(&mut Transaction) -> Result<()>;

const MIGRATIONS: [(&str, Option<Finish>); 12] = [
    (include_str!("../migrations/0001_characters.sql"), None),
    (include_str!("../migrations/0002_valuables.sql"), None),
    (include_str!("../migrations/0003_world.sql"), None),
    (include_str!("../migrations/0004_support.sql"), None),
    (include_str!("../migrations/0005_batches.sql"), Some(give_actions_receipts)),
    (include_str!("../migrations/0006_identities.sql"), None),
    (include_str!("../migrations/0007_history.sql"), None),
    (include_str!("../migrations/0008_lineage.sql"), None),
    (include_str!("../migrations/0009_fair_play.sql"), Some(give_names_skeletons)),
    (include_str!("../migrations/0010_containers.sql"), None),
    (include_str!("../migrations/0011_records.sql"), Some(make_variables_records)),
    (include_str!("../migrations/0012_calls.sql"), None),
];
const KNOWN: u64 = MIGRATIONS.len() as u64;
/// The drivers know a database for Tessera's by `applied_ms`, and by the table `placement`.
const CREATE_MIGRATIONS: &str =
    "CREATE TABLE migrations (version BIGINT PRIMARY KEY, applied_ms BIGINT NOT NULL)";

pub fn migrate(connection: &mut Connection) -> Result<()> {
    let dialect = connection.dialect();
    connection.slowly(Access::Write, |tx| {
        tx.run(Step::Exclude { and_batches: false })?;
        if !tx.has_tables()? {
            tx.prepare_for_tables()?;
            tx.run(Step::Script(CREATE_MIGRATIONS.into()))?;
        }
        let found = last_migration(tx)?;
        check_version(found)?;
        if (1..KNOWN).contains(&found) {
            tracing::info!(from = found, to = KNOWN, "migrating the database");
            tx.run(Step::Exclude { and_batches: true })?;
        }
        for (version, (script, finish)) in (1u64..).zip(MIGRATIONS).skip(found as usize) {
            let mut now_ms = 0u64;
            let steps = [Step::Script(written_for(dialect, script)), Step::Clock];
            tx.send(&steps, &mut |_, _, row| row.get(0).map(|it| now_ms = it))?;
            finish.map_or(Ok(()), |finish| finish(tx))?;
            let sql = "INSERT INTO migrations VALUES (?1, ?2)".into();
            tx.run(Step::Statement { sql, values: values![version, now_ms] })?;
        }
        tx.run(Step::Script(FORGET_FOREIGN_ENTRIES.into()))
    })
}

/// The schema's version, unless a later release made it.
pub fn known_version(tx: &mut Transaction) -> Result<u64> {
    let none = || Error::Refused("it holds no Tessera world".into());
    let found = version_if_any(tx)?.ok_or_else(none)?;
    check_version(found).map(|()| found)
}

/// The schema's version, even a later release's. `None` if there is no schema of Tessera's.
pub fn version_if_any(tx: &mut Transaction) -> Result<Option<u64>> {
    tx.has_tables()?.then(|| last_migration(tx)).transpose()
}

fn last_migration(tx: &mut Transaction) -> Result<u64> {
    Ok(tx.number("SELECT MAX(version) FROM migrations")?.unwrap_or(0))
}

pub fn check_version(found: u64) -> Result<()> {
    if found > KNOWN { Err(Error::SchemaTooNew { found, known: KNOWN }) } else { Ok(()) }
}

pub fn is_current(version: u64) -> bool {
    version == KNOWN
}

/// With the lines that are for this database no longer comments.
fn written_for(dialect: Dialect, script: &str) -> String {
    script.replace(if dialect == Dialect::Sqlite { "\n--sqlite:" } else { "\n--postgres:" }, "\n")
}

fn give_actions_receipts(tx: &mut Transaction) -> Result<()> {
    row! {
        struct Keyed { id: u64, request_key: String }
    }
    for actions in tx.all::<Keyed>("actions")?.chunks(10_000) {
        let receipt = |it: &Keyed| Receipt {
            made: Some(it.id),
            ..Cause::operator_key(&it.request_key).receipt(FOR_GOOD_MS)
        };
        let rows = actions.iter().map(|it| receipt(it).values()).collect();
        tx.run(Step::Insert { table: "receipts", columns: Receipt::COLUMNS, rows })?;
    }
    Ok(())
}

/// Names that look alike all stay, and share a skeleton.
fn give_names_skeletons(tx: &mut Transaction) -> Result<()> {
    row! {
        struct Named { kind: String, holder: u64, account: u64, name: String, is_folded: bool }
    }
    // How an account's name was typed is known only from the character that was named after it.
    let source = "(
        SELECT 'character' AS kind, id AS holder, account, name, FALSE AS is_folded FROM characters
        WHERE folded_name IS NOT NULL
        UNION ALL
        SELECT method, identities.account, identities.account, COALESCE(name, subject), name IS NULL
        FROM identities
        LEFT JOIN characters ON folded_name = subject AND characters.account = identities.account
        WHERE method <> 'jwt'
    ) AS named";
    for names in tx.all::<Named>(source)?.chunks(10_000) {
        let mut rows = Vec::new();
        for &Named { ref kind, holder, account, ref name, is_folded } in names {
            let name = if is_folded { &capitalised(name) } else { name };
            let row = |skeleton| Skeleton { skeleton, holder, account }.values();
            rows.extend(Skeleton::of_name(kind, name).map(row));
        }
        tx.run(Step::Insert { table: "skeletons", columns: Skeleton::COLUMNS, rows })?;
    }
    Ok(())
}

/// The likeliest spelling of a name, beside all small letters and all capitals.
fn capitalised(folded: &str) -> String {
    let mut letters = folded.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Not in SQL, since PostgreSQL holds a NUL in a text in an escaped form.
fn make_variables_records(tx: &mut Transaction) -> Result<()> {
    row! {
        struct Variable { name: String, value: Bytes }
    }
    let variables = tx.all::<Variable>("variables")?;
    if !variables.is_empty() {
        let mut version = 0;
        let draw = Step::Draw(values![Series::Versions.sequence().to_owned(), 1u64]);
        tx.send(&[draw], &mut |_, _, row| row.get(0).map(|drawn| version = drawn))?;
        let record = |Variable { name, value }| {
            let (table_name, key) = StoredRecord::key_of(VARIABLES, &name);
            StoredRecord { table_name, key, version, owner: None, value }.values()
        };
        let rows = variables.into_iter().map(record).collect();
        tx.run(Step::Insert { table: "records", columns: StoredRecord::COLUMNS, rows })?;
    }
    tx.run(Step::Script("DROP TABLE variables".into()))
}
