-- Records

-- What scripts store in their tables. The world's variables are the table 'variables'.
CREATE TABLE records (
    table_name TEXT NOT NULL,
    -- UTF-8. As bytes, keys have the same order in every database and every locale.
    key BYTEA NOT NULL,
    -- From the sequence 'versions'.
    version BIGINT NOT NULL,
    -- The character with which it is exported and deleted.
    owner BIGINT,
    -- An encoded tessera.client.v1.ScriptValue.
    value BYTEA NOT NULL,
    PRIMARY KEY (table_name, key)
)
--postgres: WITH (fillfactor = 90)
;
CREATE INDEX records_by_owner ON records (owner) WHERE owner IS NOT NULL;

-- The orders in which a table's records can be read, other than that of their keys.
CREATE TABLE sorts (
    table_name TEXT NOT NULL,
    -- A hash of `fields`.
    id BIGINT NOT NULL,
    -- An encoded tessera.client.v1.ScriptValue: a list of the fields' names.
    fields BYTEA NOT NULL,
    -- Exactly the records with lower keys have their entries. It rises from no bytes to the byte 255
    -- as the sort is built, and falls again as the sort is dropped.
    sorted_below BYTEA NOT NULL,
    PRIMARY KEY (table_name, id)
);

-- Where one record stands in one sort.
CREATE TABLE sort_entries (
    table_name TEXT NOT NULL,
    sort BIGINT NOT NULL,
    -- The record's fields and then its key, as src/rules/order.rs encodes them.
    rank BYTEA NOT NULL,
    key BYTEA NOT NULL,
    PRIMARY KEY (table_name, sort, rank)
)
--sqlite: WITHOUT ROWID
;

-- Messages

CREATE TABLE messages (
    character BIGINT NOT NULL,
    number BIGINT NOT NULL,
    -- An encoded tessera.stored.v1.PendingMessage.
    body BYTEA NOT NULL,
    PRIMARY KEY (character, number)
);
-- A character has the messages with numbers above the first of these, and up to the second. So a
-- claim needs no query to see that there are none.
ALTER TABLE saves ADD COLUMN messages_removed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE saves ADD COLUMN messages_posted BIGINT NOT NULL DEFAULT 0;

-- Schedules

-- The cause of a schedule's run has the subject 8 times a hash of its name, plus 6. Its operation is
-- the due time.
CREATE TABLE schedules (
    name TEXT PRIMARY KEY,
    -- Every due time up to this is done.
    done_ms BIGINT NOT NULL
);
