//! The window of history that a database keeps.

use std::{fs, path::Path};

use rustix::process::Signal;
use tessera_test_postgres::{Postgres, psql};

use crate::harness::{Cluster, Sandbox, eventually};

const DAY_MS: u64 = 24 * 60 * 60 * 1000;
const FILE: &str = "tessera-data/tessera.sqlite";
const DEV: &str = "dev --map open.map --zone-nodes 1";

struct Site {
    sandbox: Sandbox,
    server: Option<Postgres>,
}

impl Site {
    fn new(server: Option<Postgres>) -> Self {
        Self { sandbox: Sandbox::new().with_open_map(24, 24), server }
    }

    fn on_database(&self, words: &str) -> String {
        let flag = self.server.as_ref().map(|server| format!(" --database {}", server.url()));
        format!("{words}{}", flag.unwrap_or_default())
    }

    fn start(&self, words: &str, settings: &[(&str, &str)]) -> Cluster<'_> {
        let mut dev = self.sandbox.command(&self.on_database(words));
        Cluster::spawn(&self.sandbox, dev.envs(settings.iter().copied()))
    }

    fn change(&self, sql: &str) {
        match &self.server {
            Some(server) => drop(psql(&tables_of(server), sql)),
            None => self.sqlite().execute_batch(sql).unwrap(),
        }
    }

    fn number(&self, sql: &str) -> i64 {
        match &self.server {
            Some(server) => psql(&tables_of(server), sql).parse().unwrap(),
            None => self.sqlite().query_one(sql, [], |row| row.get(0)).unwrap(),
        }
    }

    fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.sandbox.path(FILE)).unwrap()
    }

    fn count(&self, rows: &str) -> i64 {
        self.number(&format!("SELECT COUNT(*) FROM {rows}"))
    }

    /// To the store, this is the same as its clock moving on.
    fn pass_days(&self, days: u64) {
        let ms = days * DAY_MS;
        self.change(&format!(
            "UPDATE ledger SET time_ms = time_ms - {ms};
             UPDATE receipts SET time_ms = time_ms - {ms} WHERE time_ms < {};
             UPDATE pruning SET receipts_ms = receipts_ms - {ms} WHERE receipts_ms > 0",
            i64::MAX
        ));
    }

    fn windows(&self) -> [i64; 2] {
        ["receipts_days", "ledger_days"].map(|it| self.number(&format!("SELECT {it} FROM pruning")))
    }
}

/// A URL under which the tables need no schema's name.
fn tables_of(server: &Postgres) -> String {
    let sql = "SELECT schemaname FROM pg_tables WHERE tablename = 'ledger'";
    format!("{}?options=-csearch_path%3D{}", server.url(), psql(&server.url(), sql))
}

fn stop(mut cluster: Cluster) {
    assert!(cluster.end(Signal::TERM).success());
}

fn check_new_database(site: &Site) {
    let dev = format!("{DEV} --monsters 0");
    let cluster = site.start(&dev, &[]);
    drop(crate::player::Player::enter(cluster.game(), "Ada"));
    for grant in ["kings_blade", "gold 5", "gold 7"] {
        cluster.operate(&format!("player grant Ada {grant} --by Grace"));
    }
    let sword = cluster.operate("item 1")["entries"].clone();
    assert!(cluster.operate("player ledger Ada")["folded_until_ms"].is_null());
    stop(cluster);

    site.pass_days(91);
    let cluster = site.start(&dev, &[]);
    eventually("the folding", || (site.count("ledger") == 2).then_some(()));
    let ledger = cluster.operate("player ledger Ada");
    let [gold, blade] = [0, 1].map(|index| &ledger["entries"][index]);
    assert_eq!((&gold["kind"], &gold["count"]), (&"opening".into(), &12.into()));
    assert_eq!((&blade["kind"], &blade["cause"]), (&"support".into(), &sword[0]["cause"]));
    assert_eq!(ledger["folded_until_ms"], gold["time_ms"]);
    assert_eq!(site.sandbox.json(&site.on_database("audit"))["discrepancies"], 0);
}

#[test]
fn a_new_database_keeps_90_days_and_all_of_a_sword() {
    check_new_database(&Site::new(None));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_new_postgres_database_keeps_90_days_and_all_of_a_sword() {
    check_new_database(&Site::new(Some(Postgres::start())));
}

#[test]
fn a_migrated_database_keeps_what_it_kept_until_a_setting_says_otherwise() {
    let site = Site::new(None);
    let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/releases/0.1.0");
    fs::create_dir(site.sandbox.path("tessera-data")).unwrap();
    fs::copy(release.join("tessera.sqlite"), site.sandbox.path(FILE)).unwrap();
    // As with `keep_receipts_days = 60`, which the first db-worker to start has not been given.
    site.change(&format!(
        "INSERT INTO receipts SELECT 'monster 1', MAX(time_ms) - 60 * {DAY_MS}, 1, 1, 0, 0 FROM receipts"
    ));
    let dev = format!("{DEV} --monsters 0");
    stop(site.start(&dev, &[]));
    assert_eq!(site.windows(), [60, 0]);

    let settings = [
        ("TESSERA_DATABASE__KEEP_RECEIPTS_DAYS", "0"),
        ("TESSERA_DATABASE__KEEP_LEDGER_DAYS", "7"),
    ];
    let cluster = site.start(&dev, &settings);
    eventually("the log's line", || cluster.log().find("database.keep_ledger_days"));
    stop(cluster);

    site.pass_days(400);
    let receipts = site.count("receipts");
    let _cluster = site.start(&dev, &[]);
    let unfolded = "ledger WHERE id > (SELECT folded FROM pruning) AND reason <> 'expiry'";
    eventually("the folding", || (site.count(unfolded) == 0).then_some(()));
    assert_eq!((site.windows(), site.count("receipts")), ([0, 7], receipts));
}
