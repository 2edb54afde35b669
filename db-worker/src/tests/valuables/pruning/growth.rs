//! The size of a world under steady hunting.

use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::{Postgres, new_schema};

use super::*;
use crate::{
    prune::DAY_MS,
    sql::{Access, Dialect, Step, Transaction},
    tables::ledger::Pruning,
};

const HUNTERS: u64 = 8;
const KILLS_PER_HUNTER: usize = 12;
/// Each round of hunting stands for this long.
const ROUND_DAYS: u64 = 15;

impl Realm {
    /// Each hunter kills, picks up, sells its pelts, and takes a new sword in place of the last.
    /// Some loot is left to expire.
    fn hunt(&mut self) {
        let mut kills = Vec::new();
        for kill in 0..HUNTERS as usize * KILLS_PER_HUNTER {
            let item = if kill < HUNTERS as usize { goods("sword", 1) } else { goods("pelt", 1) };
            self.serial += 1;
            kills.push(loot(self.serial, vec![goods("gold", 3), item, goods("bone", 2)]).into());
        }
        let mut transactions = Vec::new();
        for (outcome, hunter) in self.database.apply(&kills).into_iter().zip((1..=HUNTERS).cycle())
        {
            let Some(Outcome::Changes(changes)) = outcome.kind else { panic!("{outcome:?}") };
            let [gold, item, _] = &changes.ground[0].added[..] else { panic!() };
            let sale = Do::Terms(take_and_give(&[(&item.item, 1)], &[("gold", 1)]));
            // Before the pick-up, so that the newest is kept. The first of each is refused.
            transactions
                .extend([sale, collect(gold.entity), collect(item.entity)].map(|it| (hunter, it)));
        }
        let jobs = transactions
            .into_iter()
            .map(|(hunter, it)| Kind::Transact(self.job(hunter, it)).into());
        let jobs = Vec::from_iter(jobs);
        self.database.apply(&jobs);
        self.expire(EXPIRES_MS);
        for node in [1, 2, 1, 2] {
            self.news(node);
        }
    }

    /// Gives the last round's rows the time of that day, and prunes as a db-worker would then.
    fn end_day(&mut self, day: u64) {
        let now_ms = day * DAY_MS;
        for table in ["ledger", "receipts"] {
            self.change(&format!("UPDATE {table} SET time_ms = {now_ms} WHERE time_ms > {now_ms}"));
        }
        let stored = self.database.read(|rows| rows.one(Pruning::unlocked())).unwrap();
        let horizons = Horizons::at(now_ms, &stored, 256);
        while self.database.prune(horizons).unwrap() {}
        self.database.prune_feed().unwrap();
    }

    /// The rows of the tables that play writes, and the bytes of the database's files.
    fn size(&mut self) -> ([u64; 4], u64) {
        let rows = ["ledger", "receipts", "stacks", "heaps"]
            .map(|table| self.number(&format!("SELECT COUNT(*) FROM {table}")));
        if self.database.connection.dialect() == Dialect::Sqlite {
            let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
            return (rows, self.number(sql));
        }
        // As autovacuum would have in that time. It cannot run in a transaction.
        let script =
            ["COMMIT", "VACUUM ledger, receipts", "BEGIN"].map(|it| Step::Script(it.into()));
        let vacuum = |tx: &mut Transaction| script.into_iter().try_for_each(|step| tx.run(step));
        self.database.connection.slowly(Access::Write, vacuum).unwrap();
        let sql = "SELECT pg_total_relation_size('ledger') + pg_total_relation_size('receipts')";
        (rows, self.number(sql))
    }
}

fn check_levelling(database: Database) {
    let mut realm = Realm::within(database, HUNTERS);
    realm.time_ms = RESERVED_UNTIL_MS;
    let mut sizes = Vec::new();
    for round in 1..=24 {
        realm.hunt();
        realm.end_day(round * ROUND_DAYS);
        let gold = HUNTERS * (4 * KILLS_PER_HUNTER as u64 * round - 2);
        assert_eq!(realm.totals(), (2 * HUNTERS, gold), "round {round}");
        sizes.push(realm.size());
    }
    let [early, middle, last] = [2, 11, 23].map(|round| sizes[round]);
    assert!(early.0[0] < middle.0[0] && middle.0 == last.0, "{sizes:?}");
    assert!(last.1 <= middle.1 + middle.1 / 5, "{sizes:?}");
}

#[test]
fn a_world_under_steady_hunting_levels_off_and_its_audit_stays_exact() {
    check_levelling(Database::in_memory().unwrap());
}

/// On a server of its own, since other tests' transactions would hold up the vacuum.
#[test]
#[ignore = "needs PostgreSQL"]
fn a_world_on_postgres_levels_off_too() {
    let server = Postgres::start();
    let location = DatabaseLocation::Postgres(new_schema(&server.url()).into());
    check_levelling(Database::open(&location).unwrap());
}
