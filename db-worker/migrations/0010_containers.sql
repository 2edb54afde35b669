-- Attributes

-- An encoded tessera.client.v1.Attributes. NULL if the item is like any other of its kind. A stack
-- that has them is a stack of one. A heap may be of several items, each of which has them.
ALTER TABLE stacks ADD COLUMN attributes BYTEA;
ALTER TABLE heaps ADD COLUMN attributes BYTEA;

-- Containers

CREATE TABLE containers (
--sqlite: name TEXT PRIMARY KEY,
--postgres: name TEXT COLLATE "C" PRIMARY KEY,
    -- A character, or NULL for the world. It never changes.
    owner BIGINT,
    -- In stacks.
    size INTEGER NOT NULL,
    gold BIGINT NOT NULL
)
--sqlite: WITHOUT ROWID
--postgres: WITH (fillfactor = 90)
;
CREATE INDEX containers_by_owner ON containers (owner) WHERE owner IS NOT NULL;

-- A stack is here, and not in `stacks` or `heaps`, while a container holds it.
CREATE TABLE contained_stacks (
--sqlite: container TEXT NOT NULL,
--postgres: container TEXT COLLATE "C" NOT NULL,
    id BIGINT NOT NULL,
    quantity BIGINT NOT NULL,
    item TEXT NOT NULL,
    attributes BYTEA,
    PRIMARY KEY (container, id)
)
--sqlite: WITHOUT ROWID
--postgres: WITH (fillfactor = 90)
;

-- The ledger

-- An end of an entry has a container or a character, never both. A container with no stack is its
-- gold.
ALTER TABLE ledger ADD COLUMN from_container TEXT;
ALTER TABLE ledger ADD COLUMN to_container TEXT;
-- A script's own words. They are apart from `reason`, so that no script can pass for the engine.
ALTER TABLE ledger ADD COLUMN script_reason TEXT;
-- Those of `to_stack` from here on. They are in the entry that starts a stack, and in each entry
-- with the reason 'update', which goes from a stack to itself.
ALTER TABLE ledger ADD COLUMN attributes BYTEA;

DROP INDEX openings;
--sqlite: CREATE INDEX openings ON ledger (reason, to_stack, to_character, to_container)
--postgres: CREATE INDEX openings ON ledger (to_stack, to_character, to_container)
    WHERE reason = 'opening';
