-- Migrations keep to SQL that SQLite and PostgreSQL share. A released one is never edited.

-- The last value given out, so that none is ever given twice.
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

-- Each an encoded tessera.stored.v1.Content. At most one is current.
CREATE TABLE content (
    hash BYTEA PRIMARY KEY,
    is_current BOOLEAN NOT NULL,
    files BYTEA NOT NULL
);

-- One row per incarnation of a zone node. `ended_ms` is set once, and then it can write nothing.
CREATE TABLE nodes (
    id BIGINT PRIMARY KEY,
    nonce BIGINT NOT NULL UNIQUE,
    started_ms BIGINT NOT NULL,
    ended_ms BIGINT
);
CREATE INDEX living_nodes ON nodes (id) WHERE ended_ms IS NULL;

CREATE TABLE placement (
    space TEXT NOT NULL,
    zone BIGINT NOT NULL,
    node BIGINT NOT NULL REFERENCES nodes,
    PRIMARY KEY (space, zone)
);

CREATE TABLE accounts (
    id BIGINT PRIMARY KEY,
    created_ms BIGINT NOT NULL
);

CREATE TABLE identities (
    method TEXT NOT NULL,
    subject TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES accounts,
    PRIMARY KEY (method, subject)
);

CREATE TABLE characters (
    id BIGINT PRIMARY KEY,
    account BIGINT NOT NULL REFERENCES accounts,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    created_ms BIGINT NOT NULL,
    -- Only `owner`, while it lives and `epoch` stands, may write the columns below.
    owner BIGINT REFERENCES nodes,
    epoch BIGINT NOT NULL DEFAULT 0,
    -- Of the last checkpoint in this epoch.
    sequence BIGINT NOT NULL DEFAULT 0,
    -- Encoded tessera.stored.v1.CharacterState and Transfer.
    state BYTEA,
    transfer BYTEA
);
CREATE INDEX characters_by_account ON characters (account);

-- The newest of a character's sessions is the one that counts. Older rows let a late repeat of
-- the job that opened them be recognised.
CREATE TABLE sessions (
    character BIGINT NOT NULL REFERENCES characters,
    number BIGINT NOT NULL,
    nonce BIGINT NOT NULL,
    opened_ms BIGINT NOT NULL,
    PRIMARY KEY (character, number)
);
