-- An operator's call, as a client.v1.Custom, until a zone node has answered it.
ALTER TABLE actions ADD COLUMN pending_call BYTEA;
CREATE INDEX actions_pending ON actions (id) WHERE pending_call IS NOT NULL;

-- The rest are each a client.v1.ScriptValue.

-- What the call's hook returned.
ALTER TABLE actions ADD COLUMN result BYTEA;
-- Of an edit of a variable or a record. They may be a player's own text, so they are not in `terms`,
-- and deleting the action's account erases them.
ALTER TABLE actions ADD COLUMN old_value BYTEA;
ALTER TABLE actions ADD COLUMN new_value BYTEA;

-- For a container's ledger.
CREATE INDEX ledger_from_container ON ledger (from_container, id) WHERE from_container IS NOT NULL;
CREATE INDEX ledger_to_container ON ledger (to_container, id) WHERE to_container IS NOT NULL;
