-- Refusals

CREATE INDEX receipts_refused ON receipts (subject, time_ms) WHERE code <> 1;

-- Names

-- Invitations

-- Grants

-- Instances

-- The ground
