//! Each step as one statement, however many rows it has: their columns travel as arrays.

use super::{
    convert::{Parameter, placeholders},
    schema::Schema,
};
use crate::sql::{
    Access, Pace, Step, Values,
    step::{equations, numbered},
};

/// "tess" in ASCII. Migrations hold this lock, and so does every write of release 0.1.0.
const MIGRATION_LOCK: u32 = 0x7465_7373;
/// The first half of each lock's key. It keeps two worlds in one database apart.
const WORLD: &str = "'migrations'::regclass::oid";
const NOW_MS: &str = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/// A holder of locks that falls silent is cut off after 1 s. Every statement goes by keys, so
/// no plan may scan a table on the word of statistics that are out of date.
const QUICK_SETTINGS: &str = "
    SET LOCAL idle_in_transaction_session_timeout = '1s';
    SET LOCAL tcp_user_timeout = '2s';
    SET LOCAL lock_timeout = '400ms';
    SET LOCAL statement_timeout = '3s';
    SET LOCAL enable_seqscan = off;
    SET LOCAL enable_hashjoin = off;
    SET LOCAL enable_mergejoin = off;
    SET LOCAL plan_cache_mode = force_generic_plan;
    SET LOCAL jit = off";
/// The name also gives the transaction longer in [`evict_stalled_holders`].
const SLOW_SETTINGS: &str = "
    SET LOCAL application_name = 'tessera (slow work)';
    SET LOCAL idle_in_transaction_session_timeout = '30s';
    SET LOCAL tcp_user_timeout = '30s';
    SET LOCAL lock_timeout = '1min';
    SET LOCAL statement_timeout = 0;
    SET LOCAL client_min_messages = error";
/// A commit that is acknowledged must be on the disk, whatever the server's default.
const DURABLE: &str = "
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'";

/// Only a write shows whether the server's disk has room. This is about 4 MiB, and is not logged.
pub const TRY_FOR_ROOM: &str =
    "CREATE TEMPORARY TABLE room AS SELECT repeat('x', 1000) FROM generate_series(1, 4000)";

/// Their rows last seconds. Autovacuum would let them grow for a minute at a time, and every
/// reading of the feed or of what has expired would pass over the dead ones.
pub fn vacuum(schema: &Schema) -> String {
    format!("VACUUM (SKIP_LOCKED, TRUNCATE FALSE) {schema}.changes, {schema}.heaps")
}

pub struct Statement<'a> {
    pub sql: String,
    pub parameters: Vec<Parameter<'a>>,
    pub gives: Gives,
    /// Whether one plan serves it however the tables grow.
    pub may_be_prepared: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    /// It is a script, of any number of statements.
    Nothing,
    Rows,
    /// The last column of each row is the number of its run, from 1.
    Runs,
}

pub fn of<'a>(step: &'a Step, schema: &Schema) -> Statement<'a> {
    let query =
        |sql, parameters| Statement { sql, parameters, gives: Gives::Rows, may_be_prepared: true };
    // A plan that was made while the table was tiny would read all of it for each row given.
    let join = |sql, parameters| Statement { may_be_prepared: false, ..query(sql, parameters) };
    let script = |sql| Statement { gives: Gives::Nothing, ..join(sql, Vec::new()) };
    let single = |sql, values| query(placeholders(sql, "$"), scalars(values));
    match step {
        &Step::Begin(access, pace) => script(begin(access, pace, schema)),
        Step::Clock => query(format!("SELECT {NOW_MS}"), Vec::new()),
        Step::Stamp => {
            let commit = "pg_current_xact_id()::text::bigint";
            query(format!("SELECT {NOW_MS}, {commit}, MAX(version) FROM migrations"), Vec::new())
        }
        Step::Lock { keys, waits } => query(lock(*waits), arrays(keys)),
        Step::Exclude { and_batches: false } => {
            script(format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
        }
        // Each batch's stamp reads this table.
        Step::Exclude { and_batches: true } => script("LOCK TABLE migrations".into()),
        Step::Draw(values) => {
            single("SELECT nextval(?1 || '_sequence') FROM generate_series(1, ?2)", values)
        }
        Step::Select { sql, runs } if runs.len() == 1 => single(sql, &runs[0]),
        Step::Select { sql, runs } => {
            let (count, sql) = (runs[0].len(), placeholders(sql, "given.c"));
            let (arrays_named, columns) = (numbered("$", count), numbered("c", count));
            // The offset keeps the planner from making a join of it. `sql` may have an offset of its own.
            let sql = format!(
                "SELECT found.*, run
                 FROM unnest({arrays_named}) WITH ORDINALITY AS given ({columns}, run),
                 LATERAL (SELECT * FROM ({sql}) AS one OFFSET 0) AS found"
            );
            Statement { gives: Gives::Runs, ..query(sql, arrays(runs)) }
        }
        Step::Statement { sql, values } => single(sql, values),
        Step::Script(sql) => script(sql.clone()),
        Step::Insert { table, columns, rows } => {
            let (columns, given) = (columns.join(", "), given(rows));
            query(format!("INSERT INTO {table} ({columns}) SELECT * FROM {given}"), arrays(rows))
        }
        Step::Update { table, keys, columns, rows } => {
            let set = equations(columns, "c", keys.len() + 1, ", ");
            let (given, same) = (given(rows), equations(keys, "c", 1, " AND "));
            join(format!("UPDATE {table} SET {set} FROM {given} WHERE {same}"), arrays(rows))
        }
        Step::Delete { table, keys, rows } => {
            let (given, same) = (given(rows), equations(keys, "c", 1, " AND "));
            join(format!("DELETE FROM {table} USING {given} WHERE {same}"), arrays(rows))
        }
        // By itself, COMMIT reports success for an aborted transaction, which it rolls back.
        Step::Commit { .. } => script("SELECT; COMMIT".into()),
    }
}

/// The server's own time-outs miss a client that froze halfway through sending a statement.
pub fn evict_stalled_holders(schema: &Schema) -> String {
    format!(
        "ROLLBACK;
         SET LOCAL search_path = {schema};
         SELECT pg_terminate_backend(pid) FROM pg_stat_activity
         WHERE datname = current_database() AND wait_event_type = 'Client'
         AND state_change < clock_timestamp() - CASE application_name
             WHEN 'tessera (slow work)' THEN interval '30s' ELSE interval '1s' END
         AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted
                     AND (classid = {WORLD} OR (classid, objid) = (0, {MIGRATION_LOCK})))"
    )
}

fn begin(access: Access, pace: Pace, schema: &Schema) -> String {
    let settings = if pace == Pace::Slow { SLOW_SETTINGS } else { QUICK_SETTINGS };
    let settings = format!("SET LOCAL search_path = {schema}; {settings}");
    match access {
        Access::Read => format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {settings}"),
        Access::Write => format!("BEGIN ISOLATION LEVEL READ COMMITTED; {settings}; {DURABLE}"),
    }
}

fn lock(waits: bool) -> String {
    let (name, is_lost) = match waits {
        true => ("pg_advisory_xact_lock", "IS NULL"),
        false => ("pg_try_advisory_xact_lock", "IS FALSE"),
    };
    let key = format!("({WORLD}::int, key::int)");
    format!(
        "SELECT key FROM unnest($1, $2) AS wanted (key, is_alone)
         WHERE CASE WHEN is_alone THEN {name}{key} {is_lost} ELSE {name}_shared{key} {is_lost} END"
    )
}

fn scalars(values: &Values) -> Vec<Parameter<'_>> {
    values.iter().map(Parameter::One).collect()
}

/// The rows as a table, whose columns are `c1`, `c2`...
fn given(rows: &[Values]) -> String {
    let count = rows[0].len();
    format!("unnest({}) AS given ({})", numbered("$", count), numbered("c", count))
}

fn arrays(rows: &[Values]) -> Vec<Parameter<'_>> {
    let array = |column| Parameter::Many(rows.iter().map(|row| &row[column]).collect());
    (0..rows[0].len()).map(array).collect()
}
