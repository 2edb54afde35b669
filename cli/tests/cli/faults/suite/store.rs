//! The cluster's PostgreSQL, and what its tables say, read with none of Tessera's own code.

use std::{thread, time::Duration};

use tessera_client::bots::Owned;
use tessera_test_postgres::{Postgres, Proxy, new_schema, psql};

use crate::harness::eventually;

/// As between two machines of a cluster.
const ROUND_TRIP: Duration = Duration::from_millis(2);
/// Each question starts a process and a connection, which takes from the cluster's CPU.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const INVENTORIES: &str = "
    SELECT json_agg(json_build_object(
        'character', character,
        'version', inventory_version,
        'gold', gold,
        'stacks', ARRAY(
            SELECT json_build_object('id', id, 'item', item, 'count', quantity, 'worn', COALESCE(worn, ''))
            FROM stacks WHERE holder = character ORDER BY id)))
    FROM saves";

pub struct Store {
    pub server: Postgres,
    proxy: Proxy,
}

impl Store {
    /// Commits take the time that they take in earnest.
    pub fn start() -> Self {
        let server = Postgres::start_with_defaults();
        Self { proxy: Proxy::start(&server, ROUND_TRIP), server }
    }

    /// For the db-workers, to which it is [`ROUND_TRIP`] away.
    pub fn distant_url(&self) -> String {
        self.proxy.url()
    }

    pub fn empty_database_url(&self) -> String {
        new_schema(&self.server.url())
    }

    /// Returns once a bot has picked up one more thing.
    pub fn await_pick_up(&self) {
        let pick_ups = || self.number("SELECT COUNT(*) FROM ledger WHERE reason = 'collect'");
        let before = pick_ups();
        eventually("a bot picks something up", || {
            thread::sleep(POLL_INTERVAL);
            (pick_ups() > before).then_some(())
        });
    }

    /// Rises with each log-in and each resume.
    pub fn sessions_begun(&self) -> u64 {
        self.number("SELECT SUM(number) FROM sessions")
    }

    pub fn zone_holders(&self) -> u64 {
        self.number("SELECT COUNT(DISTINCT node) FROM placement")
    }

    pub fn nodes_ended(&self) -> u64 {
        self.number("SELECT COUNT(ended_ms) FROM nodes")
    }

    /// Receipts, heartbeats and zones that a node has come by since its end.
    pub fn commits_of_the_dead(&self) -> u64 {
        self.number(
            "SELECT COUNT(*) FROM nodes WHERE ended_ms IS NOT NULL AND id IN (
                SELECT node FROM receipts WHERE time_ms > ended_ms
                UNION SELECT node FROM heartbeats UNION SELECT node FROM placement)",
        )
    }

    /// A line for each inventory whose gold and stacks are not stored exactly as they were told.
    /// Its version may have risen since, as a log-out ends the offers of a trade.
    pub fn differences(&self, told: Vec<Owned>) -> Vec<String> {
        let stored = psql(&self.server.url(), INVENTORIES);
        let stored: Vec<Owned> = serde_json::from_str(&stored).unwrap();
        let difference = |mut told: Owned| {
            told.stacks.sort_by_key(|stack| stack.id);
            let stored = stored.iter().find(|stored| stored.character == told.character);
            let is_kept = stored.is_some_and(|stored| {
                stored.version >= told.version
                    && (stored.gold, &stored.stacks) == (told.gold, &told.stacks)
            });
            (!is_kept).then(|| format!("owned: told {told:?}, stored {stored:?}"))
        };
        told.into_iter().filter_map(difference).collect()
    }

    fn number(&self, sql: &str) -> u64 {
        psql(&self.server.url(), sql).parse().unwrap()
    }
}
