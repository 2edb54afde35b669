-- The windows of history, which the database keeps so that every db-worker prunes alike.

-- 0 is for good.
ALTER TABLE pruning ADD COLUMN receipts_days BIGINT NOT NULL DEFAULT 30;
ALTER TABLE pruning ADD COLUMN ledger_days BIGINT NOT NULL DEFAULT 90;
-- Release 0.1.0 had the windows only in its settings. Until a db-worker brings those, a world that
-- it has run keeps its ledger, and receipts for as many days as they span now. Those of operators
-- and accounts say nothing of that, since they were never pruned by age.
UPDATE pruning SET ledger_days = 0, receipts_days = COALESCE((
    SELECT days FROM (
        SELECT (MAX(time_ms) - MIN(time_ms) + 43200000) / 86400000 AS days
        FROM receipts WHERE subject % 8 IN (0, 1, 2) AND time_ms < 9223372036854775807
    ) AS span WHERE days > 30
), 30) WHERE EXISTS (SELECT 1 FROM content) OR EXISTS (SELECT 1 FROM accounts);

-- The ledger has every entry that is later than this.
ALTER TABLE pruning ADD COLUMN ledger_ms BIGINT NOT NULL DEFAULT 0;
UPDATE pruning SET ledger_ms = COALESCE(
    (SELECT time_ms - 1 FROM ledger WHERE id > folded ORDER BY id LIMIT 1),
    (SELECT MAX(applied_ms) FROM migrations)
) WHERE folded > 0;

-- Pruning goes on from where it stopped.
DELETE FROM receipts WHERE time_ms <= (SELECT receipts_ms FROM pruning);

-- It reads a stack's oldest entries, of however many. SQLite's indexes all end in the id.
--postgres: DROP INDEX ledger_to_stack;
--postgres: CREATE INDEX ledger_to_stack ON ledger (to_stack, id) WHERE to_stack IS NOT NULL;
-- PostgreSQL drops the condition on `reason`, and so read all of an index that began with it.
--postgres: DROP INDEX openings;
--postgres: CREATE INDEX openings ON ledger (to_stack, to_character) WHERE reason = 'opening';
-- By default a fifth of a table is dead before its room is used again.
--postgres: ALTER TABLE ledger SET (autovacuum_vacuum_scale_factor = 0.05);
--postgres: ALTER TABLE receipts SET (autovacuum_vacuum_scale_factor = 0.05);
