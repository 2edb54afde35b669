//! Accounts of a studio's own log-in service, and bans.
