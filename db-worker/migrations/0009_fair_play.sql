-- Refusals

CREATE INDEX receipts_refused ON receipts (subject, time_ms) WHERE code <> 1;

-- Names

-- What each name in use looks like, in up to four spellings. Only names that are older than this
-- table can share a skeleton.
CREATE TABLE skeletons (
    -- 'character' or a method of logging in, a colon, and a skeleton by Unicode TS 39.
    skeleton TEXT NOT NULL,
    -- The character or the account that has the name.
    holder BIGINT NOT NULL,
    account BIGINT NOT NULL,
    PRIMARY KEY (skeleton, holder)
)
--sqlite: WITHOUT ROWID
;
CREATE INDEX skeletons_by_account ON skeletons (account);

-- Invitations

ALTER TABLE invitations ADD COLUMN made_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE members ADD COLUMN joined_ms BIGINT NOT NULL DEFAULT 0;

-- What a character has lately sent another unasked. Once all three times have passed, the sender's
-- next invitation or offer removes the row.
CREATE TABLE approaches (
    sender BIGINT NOT NULL,
    recipient BIGINT NOT NULL,
    -- When the sender has its whole allowance back.
    rested_ms BIGINT NOT NULL,
    -- When it may next invite the recipient, and next make it an offer.
    next_invitation_ms BIGINT NOT NULL,
    next_offer_ms BIGINT NOT NULL,
    PRIMARY KEY (sender, recipient)
)
--sqlite: WITHOUT ROWID
;

-- Grants

-- A key may now have several actions: those that were refused, and at most one that was done.
CREATE TABLE new_actions (
    id BIGINT PRIMARY KEY,
    request_key TEXT NOT NULL,
    time_ms BIGINT NOT NULL,
    operator TEXT NOT NULL,
    reason TEXT NOT NULL,
    name TEXT NOT NULL,
    -- A JSON object, as the operator API took it.
    terms TEXT NOT NULL,
    account BIGINT REFERENCES accounts,
    character BIGINT REFERENCES characters,
    refusal TEXT,
    -- Of the request, to tell a repeat from another with the same key.
    digest BYTEA NOT NULL
);
INSERT INTO new_actions SELECT * FROM actions;
DROP TABLE actions;
ALTER TABLE new_actions RENAME TO actions;
CREATE INDEX actions_by_account ON actions (account, id) WHERE account IS NOT NULL;
CREATE UNIQUE INDEX actions_done ON actions (request_key) WHERE refusal IS NULL;

-- Instances

-- The only characters that may be in it, oldest first, with commas between. Every reading of the
-- roster needs them all, so they are not rows of their own.
ALTER TABLE instances ADD COLUMN visitors TEXT NOT NULL DEFAULT '';
-- When it last lost one of them.
ALTER TABLE instances ADD COLUMN vacated_ms BIGINT NOT NULL DEFAULT 0;
UPDATE instances SET visitors = COALESCE(
    (SELECT string_agg(CAST(members.character AS TEXT), ',') FROM members
        WHERE members.party = instances.party),
    CAST(NULLIF(instances.character, 0) AS TEXT),
    ''
);

-- The ground

-- The character that dropped a heap, which may have only so many lying. NULL for a monster's loot.
ALTER TABLE heaps ADD COLUMN dropped_by BIGINT;
CREATE INDEX heaps_by_dropper ON heaps (dropped_by) WHERE dropped_by IS NOT NULL;
