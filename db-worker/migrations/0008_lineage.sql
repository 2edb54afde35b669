-- What tells this database from another, and from an earlier copy of itself.

-- It has one row.
CREATE TABLE lineage (
    id BIGINT PRIMARY KEY,
    -- Random, and never 0.
    database_id BIGINT NOT NULL,
    -- When the database was last restored, or found to have lost commits.
    era BIGINT NOT NULL,
    -- Marks below this one have been pruned.
    first_mark BIGINT NOT NULL
);
INSERT INTO lineage VALUES (1,
--sqlite:    (random() & 1152921504606846975) | 1,
--postgres:    ('x' || left(md5(gen_random_uuid()::text), 15))::bit(60)::bigint | 1,
    0, 0);

-- One for each recent batch that wrote: a count, shifted left, and some random bits.
CREATE TABLE marks (
    id BIGINT PRIMARY KEY
)
--sqlite: WITHOUT ROWID
;

-- The worlds that the start of a service has published. A reload is not among them.
CREATE TABLE started_worlds (
    -- As in `content`, in hexadecimal.
    hash TEXT PRIMARY KEY,
    -- The edition that it last became.
    edition BIGINT NOT NULL,
    is_demo BOOLEAN NOT NULL
);
