-- From one writer at a time to many. A line that starts with a database's name is for it alone.
--
-- A db-worker of release 0.1.0 trusts a lock that later ones do not take, so it must commit nothing
-- from here on. Each of its writing jobs names a table or a column that this removes or renames.

ALTER TABLE herds RENAME TO spawn_groups;
ALTER TABLE secrets RENAME COLUMN value TO secret;
ALTER TABLE sessions RENAME COLUMN log_in TO log_in_number;

-- Ids come from sequences, which make no transaction wait for another.
INSERT INTO counters VALUES ('accounts', 0), ('actions', 0), ('characters', 0), ('editions', 0),
    ('ground entities', 0), ('items', 0), ('ledger', 0), ('ledger folded', 0), ('nodes', 0),
    ('offers', 0), ('parties', 0), ('roster', 0), ('versions', 0), ('commits', 0)
    ON CONFLICT (name) DO NOTHING;
UPDATE counters SET name = 'heaps' WHERE name = 'ground entities';
UPDATE counters SET name = 'stacks' WHERE name = 'items';
--sqlite: CREATE TABLE sequences (name TEXT PRIMARY KEY, value BIGINT NOT NULL) WITHOUT ROWID;
--sqlite: INSERT INTO sequences SELECT name, value FROM counters WHERE name IN ('accounts', 'actions',
--sqlite:     'characters', 'commits', 'heaps', 'nodes', 'offers', 'parties', 'stacks', 'versions');
--postgres: DO $$ DECLARE it record; BEGIN
--postgres:     FOR it IN SELECT name, value FROM counters WHERE name IN ('accounts', 'actions',
--postgres:         'characters', 'heaps', 'ledger', 'nodes', 'offers', 'parties', 'stacks', 'versions')
--postgres:     LOOP
--postgres:         EXECUTE format('CREATE SEQUENCE %s_sequence START %s CACHE 1', it.name, it.value + 1);
--postgres:     END LOOP;
--postgres: END $$;

-- In exactly one row, as are `access` and `pruning`.
CREATE TABLE roster (
    id BIGINT PRIMARY KEY,
    version BIGINT NOT NULL,
    -- The last version that did more than open or close an instance.
    placement_version BIGINT NOT NULL,
    edition BIGINT NOT NULL,
    newest_node BIGINT NOT NULL
);
INSERT INTO roster SELECT 1, value + 1, value + 1,
    (SELECT value FROM counters WHERE name = 'editions'), (SELECT COALESCE(MAX(id), 0) FROM nodes)
    FROM counters WHERE name = 'roster';

ALTER TABLE access ADD COLUMN id BIGINT NOT NULL DEFAULT 1;
ALTER TABLE access ADD COLUMN last_proclamation BIGINT NOT NULL DEFAULT 0;

CREATE TABLE pruning (
    id BIGINT PRIMARY KEY,
    -- The time of the newest receipt that has gone, or -1. The audit reads it.
    receipts_ms BIGINT NOT NULL,
    -- The last entry of the ledger that has been dealt with.
    folded BIGINT NOT NULL
);
INSERT INTO pruning SELECT 1,
    (SELECT COALESCE(MAX(value), -1) FROM counters WHERE name = 'receipts pruned'), value
    FROM counters WHERE name = 'ledger folded';

-- The change feed: what one commit changed of one topic, until all its readers have read it.
CREATE TABLE changes (
    topic TEXT NOT NULL,
    commit_id BIGINT NOT NULL,
    -- For readers that do not say how far they have read.
    kept_until_ms BIGINT NOT NULL,
    -- An encoded tessera.stored.v1.Changes.
    body BYTEA NOT NULL,
    PRIMARY KEY (topic, commit_id)
)
--sqlite: WITHOUT ROWID
;
-- Every commit below `next_id` has ended, but for each `open_id`.
CREATE VIEW commits AS
--sqlite: SELECT value + 1 AS next_id, NULL AS open_id FROM sequences WHERE name = 'commits';
--postgres: SELECT pg_snapshot_xmax(seen)::text::bigint AS next_id, open::text::bigint AS open_id
--postgres: FROM pg_current_snapshot() AS seen LEFT JOIN LATERAL pg_snapshot_xip(seen) AS open ON TRUE;

-- The node has read every commit below this.
ALTER TABLE heartbeats RENAME COLUMN known_variables TO first_unread;
UPDATE heartbeats SET first_unread = 0;
DROP INDEX sessions_by_bulletin;
ALTER TABLE sessions DROP COLUMN bulletin;
DROP TABLE proclamations;
DROP TABLE grounds;

ALTER TABLE doors RENAME TO old_doors;
-- A door with no row is as the world's content has it.
CREATE TABLE doors (
    space TEXT NOT NULL,
    door TEXT NOT NULL,
    is_open BOOLEAN NOT NULL,
    moved_ms BIGINT NOT NULL,
    version BIGINT NOT NULL,
    -- 0 in an ordinary space.
    instance BIGINT NOT NULL,
    PRIMARY KEY (space, door)
);
INSERT INTO doors SELECT * FROM old_doors;
DROP TABLE old_doors;

ALTER TABLE variables RENAME TO old_variables;
CREATE TABLE variables (
    name TEXT PRIMARY KEY,
    -- An encoded tessera.client.v1.ScriptValue.
    value BYTEA NOT NULL
);
INSERT INTO variables SELECT name, value FROM old_variables WHERE value IS NOT NULL;
DROP TABLE old_variables;

-- What play changes of a character. The tables that play writes have no foreign keys, which would
-- double the cost of a row: the audit checks them.
CREATE TABLE saves (
--sqlite: character INTEGER PRIMARY KEY,
--postgres: character BIGINT PRIMARY KEY,
    -- Only `owner`, while it lives and `epoch` stands, may write `state`.
    owner BIGINT,
    epoch BIGINT NOT NULL,
    -- Of the last checkpoint in this epoch.
    sequence BIGINT NOT NULL,
    gold BIGINT NOT NULL,
    inventory_version BIGINT NOT NULL,
    last_traded_offer BIGINT,
    -- Encoded tessera.stored.v1.CharacterState and Transfer.
    state BYTEA,
    transfer BYTEA
)
-- With room on its page, a save changes no index.
--postgres: WITH (fillfactor = 70)
;
INSERT INTO saves
    SELECT id, owner, epoch, sequence, COALESCE(gold, 0), COALESCE(version, 0), last_traded_offer,
        state, transfer
    FROM characters
    LEFT JOIN balances ON balances.holder = id LEFT JOIN inventories ON inventories.holder = id;
CREATE INDEX saves_by_owner ON saves (owner) WHERE owner IS NOT NULL;
DROP TABLE balances;
DROP TABLE inventories;
DROP INDEX characters_by_owner;
ALTER TABLE characters DROP COLUMN owner;
ALTER TABLE characters DROP COLUMN epoch;
ALTER TABLE characters DROP COLUMN sequence;
ALTER TABLE characters DROP COLUMN state;
ALTER TABLE characters DROP COLUMN transfer;

-- A stack is in `stacks` while a character holds it, and in `heaps` while it lies on the ground.
-- One that is destroyed is only in the ledger.
CREATE TABLE stacks (
    holder BIGINT NOT NULL,
    id BIGINT NOT NULL,
    quantity BIGINT NOT NULL,
    item TEXT NOT NULL,
    -- The slot in which its holder wears it.
    worn TEXT,
    PRIMARY KEY (holder, id)
)
--sqlite: WITHOUT ROWID
--postgres: WITH (fillfactor = 90)
;
INSERT INTO stacks SELECT holder, id, quantity, item, worn FROM items
    WHERE holder IS NOT NULL ORDER BY holder, id;

CREATE TABLE heaps (
--sqlite: entity INTEGER PRIMARY KEY,
--postgres: entity BIGINT PRIMARY KEY,
    stack BIGINT NOT NULL,
    quantity BIGINT NOT NULL,
    expires_ms BIGINT NOT NULL,
    reserved_for BIGINT NOT NULL,
    reserved_until_ms BIGINT NOT NULL,
    zone BIGINT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    z INTEGER NOT NULL,
    space TEXT NOT NULL,
    item TEXT NOT NULL
);
INSERT INTO heaps
    SELECT entity, id, quantity, expires_ms, reserved_for, reserved_until_ms, zone, x, y, z, space, item
    FROM items WHERE entity IS NOT NULL;
CREATE INDEX heaps_by_zone ON heaps (zone, space);
CREATE INDEX heaps_by_expiry ON heaps (expires_ms);
DROP TABLE items;

-- An inventory shows these names, and a name never changes while its character exists.
ALTER TABLE members ADD COLUMN name TEXT NOT NULL DEFAULT '';
UPDATE members SET name = (SELECT name FROM characters WHERE id = members.character);
ALTER TABLE invitations ADD COLUMN host_name TEXT NOT NULL DEFAULT '';
UPDATE invitations SET host_name = (SELECT name FROM characters WHERE id = host);

-- A cause was text such as 'character 7 operation 12'. It is now two numbers. `subject` is 8 times
-- an id, plus 0 for a character, 1 for a monster, 2 for a node, 3 for an operator's action, 4 for an
-- account, or 5 for the hash of an operator's key. `operation` has the bits of an unsigned number.
CREATE TABLE causes (cause TEXT PRIMARY KEY, subject BIGINT NOT NULL, operation BIGINT NOT NULL);
INSERT INTO causes
    SELECT cause, subject, CASE
        WHEN high < 922337203 OR high = 922337203 AND low < 6854775808 THEN high * 10000000000 + low
        ELSE (high - 1844674406) * 10000000000 + (low - 13709551616) END
    FROM (
        SELECT cause, CAST(substr(digits, 1, 10) AS BIGINT) AS high,
            CAST(substr(digits, 11) AS BIGINT) AS low,
            8 * CAST('0' || id AS BIGINT)
                + CASE substr(cause, 1, 1) WHEN 'c' THEN 0 WHEN 'm' THEN 1 WHEN 'n' THEN 2 ELSE 3 END
                AS subject
        FROM (
            SELECT cause, ltrim(rtrim(head, ' acehimnoprstw'), ' acdehnort') AS id,
                substr('00000000000000000000' || substr(cause, length(head) + 1),
                    length(cause) - length(head) + 1) AS digits
            FROM (
                SELECT cause, rtrim(cause, '0123456789') AS head FROM (
                    SELECT cause FROM receipts UNION SELECT cause FROM once_keys
                    UNION SELECT cause FROM ledger WHERE cause IS NOT NULL
                ) AS texts
            ) AS heads
        ) AS parts
    ) AS numbers;

ALTER TABLE receipts RENAME TO old_receipts;
-- What was decided for a cause, so that it is decided only once.
CREATE TABLE receipts (
    subject BIGINT NOT NULL,
    operation BIGINT NOT NULL,
    -- The greatest there is, in one that is kept for good.
    time_ms BIGINT NOT NULL,
    -- The session, character or action that it made. For a character's transaction, the job that
    -- it was written for: its epoch times 2^32, plus its sequence.
    made BIGINT,
    -- The zone node that sent the job.
    node INTEGER,
    -- A tessera.client.v1.ResultCode or, for an account, a Refused, encoded.
    code SMALLINT,
    refusal BYTEA,
    PRIMARY KEY (subject, operation)
)
--sqlite: WITHOUT ROWID
;
INSERT INTO receipts
    SELECT subject, operation, time_ms, NULLIF(epoch * 4294967296 + sequence, 0), node, code, NULL
    FROM old_receipts JOIN causes USING (cause) WHERE subject % 8 <> 3;
INSERT INTO receipts
    SELECT 8 * decisions.account + 4, nonce, COALESCE(opened_ms, created_ms), made, NULL, NULL, refusal
    FROM decisions JOIN accounts ON id = decisions.account LEFT JOIN sessions ON sessions.account = id;
DROP TABLE old_receipts;
DROP TABLE decisions;
ALTER TABLE accounts DROP COLUMN last_decision;
CREATE INDEX receipts_by_time ON receipts (time_ms);

-- With `time_ms`, those of the exchange's receipt, which may since have been pruned.
ALTER TABLE once_keys ADD COLUMN operation BIGINT NOT NULL DEFAULT 0;
UPDATE once_keys SET operation = (SELECT operation FROM causes WHERE causes.cause = once_keys.cause);
ALTER TABLE once_keys DROP COLUMN cause;

ALTER TABLE ledger RENAME TO old_ledger;
-- One row per move, mint (from nothing) or burn (to nothing). A character with no stack is its
-- balance, and a stack with no character lies on the ground. Jobs only add rows. Pruning folds
-- the oldest into one with the reason 'opening' for each stack or balance that they leave filled.
CREATE TABLE ledger (
    -- Drawn while the job holds its locks, so a stack's highest is its last move.
--sqlite: id INTEGER PRIMARY KEY AUTOINCREMENT,
--postgres: id BIGINT PRIMARY KEY DEFAULT nextval('ledger_sequence'),
    time_ms BIGINT NOT NULL,
    -- Its cause. An expiry and an opening have none.
    subject BIGINT,
    operation BIGINT,
    quantity BIGINT NOT NULL,
    from_character BIGINT,
    from_stack BIGINT,
    to_character BIGINT,
    to_stack BIGINT,
    -- Where on the ground.
    to_entity BIGINT,
    to_zone INTEGER,
    to_x INTEGER,
    to_y INTEGER,
    to_space TEXT,
    -- 'loot', 'grant', 'collect', 'discard', 'consume', 'exchange', 'trade', 'support' or 'expiry'.
    reason TEXT NOT NULL,
    item TEXT NOT NULL
);
INSERT INTO ledger
    SELECT id, time_ms, subject, operation, quantity, from_character, from_stack, to_character,
        to_stack, to_entity, to_zone, to_x, to_y, to_space, reason, item
    FROM old_ledger LEFT JOIN causes USING (cause) ORDER BY id;
--sqlite: DELETE FROM sqlite_sequence WHERE name = 'ledger';
--sqlite: INSERT INTO sqlite_sequence SELECT name, value FROM counters WHERE name = 'ledger';
DROP TABLE old_ledger;
DROP TABLE causes;
DROP TABLE counters;
-- With `reason` in it, SQLite prefers this to an index of all of a stack's entries.
CREATE INDEX openings ON ledger (reason, to_stack, to_character) WHERE reason = 'opening';
CREATE INDEX ledger_from_character ON ledger (from_character, id) WHERE from_character IS NOT NULL;
CREATE INDEX ledger_to_character ON ledger (to_character, id) WHERE to_character IS NOT NULL;
-- A stack that moves whole is found by the other index.
CREATE INDEX ledger_from_stack ON ledger (from_stack) WHERE from_stack <> COALESCE(to_stack, 0);
CREATE INDEX ledger_to_stack ON ledger (to_stack) WHERE to_stack IS NOT NULL;
