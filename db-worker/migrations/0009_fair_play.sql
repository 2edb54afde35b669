-- Refusals

CREATE INDEX receipts_refused ON receipts (subject, time_ms) WHERE code <> 1;

-- Names

-- Invitations

-- Grants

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
