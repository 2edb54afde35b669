-- Identities by issuer, and bans that outlast an account.

-- Each name that a log-in service has had. Those with the same `current_name` are one service.
CREATE TABLE issuers (
    name TEXT PRIMARY KEY,
    current_name TEXT NOT NULL
);
-- Earlier releases stored no issuer. The first that a gateway presents becomes this one's name.
INSERT INTO issuers SELECT '', '' WHERE EXISTS (SELECT 1 FROM identities WHERE method = 'jwt');

CREATE TABLE new_identities (
    method TEXT NOT NULL,
    subject TEXT NOT NULL,
    -- For the method 'jwt', the name that the issuer had when the account was made. Else empty.
    issuer TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES accounts,
    -- A PHC string, for the method 'password'.
    password_hash TEXT,
    PRIMARY KEY (method, subject, issuer)
);
INSERT INTO new_identities SELECT method, subject, '', account, password_hash FROM identities;
DROP TABLE identities;
ALTER TABLE new_identities RENAME TO identities;
CREATE INDEX identities_by_account ON identities (account);

-- The identities of deleted accounts, for as long as a ban or a mute of the account lasts.
CREATE TABLE tombstones (
    -- An HMAC-SHA-256 of the identity under the secret 'tombstones', in hexadecimal.
    digest TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES accounts,
    until_ms BIGINT NOT NULL,
    PRIMARY KEY (digest, account)
);
CREATE INDEX tombstones_by_account ON tombstones (account);
CREATE INDEX tombstones_by_end ON tombstones (until_ms);
INSERT INTO secrets VALUES ('tombstones',
--sqlite: randomblob(32)
--postgres: uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
);
