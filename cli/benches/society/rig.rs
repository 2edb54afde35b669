//! A cluster of two zone nodes and two gateways, on a PostgreSQL of its own behind a proxy.

use std::{fs, io, path::Path, time::Duration};

use anyhow::{Context, bail, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use tessera_client::{Client, proto::ResultCode};
use tessera_proto::{
    cluster::{Fetch, Role, TransactForWorld, job, outcome, transact_for_world::Cause},
    game::{Page, PageQuery, Query, Terms, found, query},
};
use tessera_runtime::{Settings, registry::Discovery, store::Store};
use tessera_test_postgres::{Postgres, Proxy, psql};

use crate::{
    harness::{CLUSTER_SECRET, Cluster, Sandbox},
    lists::WARES,
    races::PRIZE,
    yard,
};

const SIDE_CELLS: usize = 512;
const CLASS: &str = "hero";
const LOG_INS_AT_ONCE: usize = 32;
/// A client answers pings only while it is awaited, and most of them wait while others race.
const SETTINGS: &str = "[gateway]\nsilence_timeout_ms = 600000\n";
/// The jobs that fill the tables borrow a zone node's id. It numbers its own from far below this.
const FIRST_JOB_NUMBER: u64 = 1 << 50;

pub struct Rig<'a> {
    server: &'a Postgres,
    proxy: &'a Proxy,
    sandbox: &'a Sandbox,
    cluster: &'a Cluster<'a>,
    /// The cluster's own db-worker.
    store: Store,
    node: u64,
}

impl Rig<'_> {
    /// The database is near at first, so that it fills quickly.
    pub async fn run<T>(
        work: impl AsyncFnOnce(&Rig<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let server = Postgres::start_with_defaults();
        let proxy = Proxy::start(&server, Duration::ZERO);
        let sandbox = Sandbox::new().with("a.toml", SETTINGS).with_open_map(SIDE_CELLS, SIDE_CELLS);
        write_world(&sandbox)?;
        let flags = "--config a.toml --world world --zone-nodes 2 --gateways 2";
        let cluster = Cluster::start(&sandbox, &format!("dev {flags} --database {}", proxy.url()));

        let mut settings = Settings::default();
        settings.cluster.registry = Some(cluster.addresses("registry")[0].parse()?);
        settings.cluster.secret = Some(CLUSTER_SECRET.to_owned().into());
        let discovery = Discovery::open(&settings, Role::Unspecified)?;
        let store = Store::connect(&discovery).await;
        // Until then it polls the registry quickly.
        discovery.set_ready(true);
        let node = *store.roster().await.living.first().context("no zone node lives")?;

        let (server, proxy, sandbox, cluster) = (&server, &proxy, &sandbox, &cluster);
        let result = work(&Rig { server, proxy, sandbox, cluster, store, node }).await;
        let log = cluster.log();
        log.lines().filter(|line| !line.contains("INFO")).for_each(|line| eprintln!("{line}"));
        result
    }

    /// Does now what PostgreSQL would do about the new rows during the measurement, and then puts
    /// it that far away.
    pub fn settle(&self, round_trip: Duration) {
        psql(&self.server.url(), "VACUUM ANALYZE");
        psql(&self.server.url(), "CHECKPOINT");
        self.proxy.set_round_trip(round_trip);
    }

    /// Gives their ids.
    pub async fn create_characters(&self, count: u32) -> anyhow::Result<Vec<u64>> {
        let create = async |player| {
            let mut client = self.log_in(player).await?;
            anyhow::Ok(client.create_character(&name_of(player), CLASS, "").await?.id)
        };
        stream::iter(0..count).map(create).buffered(LOG_INS_AT_ONCE).try_collect().await
    }

    /// The first so many characters. They appear anywhere on the map, and so on both nodes.
    pub async fn enter(&self, count: u32) -> anyhow::Result<Vec<Client>> {
        let enter = async |player| {
            let mut client = self.log_in(player).await?;
            client.enter_world().await?;
            anyhow::Ok(client)
        };
        stream::iter(0..count).map(enter).buffered(LOG_INS_AT_ONCE).try_collect().await
    }

    /// Makes a transaction of the world's own. Each needs another `number`.
    pub async fn transact(&self, number: u64, terms: Terms) -> anyhow::Result<()> {
        let cause = Some(Cause::Number(FIRST_JOB_NUMBER + number));
        let job = TransactForWorld {
            node: self.node,
            transactions: vec![terms],
            cause,
            conditions: Vec::new(),
        };
        match self.store.decide(job::Kind::TransactForWorld(job)).await {
            outcome::Kind::WorldTransacted(it) if it.codes().eq([ResultCode::Ok]) => Ok(()),
            other => bail!("the store refused a transaction: {other:?}"),
        }
    }

    /// The page must have records.
    pub async fn fetch(&self, query: PageQuery) -> anyhow::Result<Page> {
        let queries = vec![Query { kind: Some(query::Kind::Page(query.clone())) }];
        let found = match self.store.decide(job::Kind::Fetch(Fetch { queries })).await {
            outcome::Kind::Fetched(mut it) => it.found.pop().and_then(|found| found.kind),
            _ => None,
        };
        let Some(found::Kind::Page(page)) = found else { bail!("no page came for {query:?}") };
        ensure!(!page.records.is_empty(), "the page is empty for {query:?}");
        Ok(page)
    }

    /// Gives the number of discrepancies, and prints them.
    pub fn audit(&self) -> anyhow::Result<usize> {
        let words = format!("audit --json --database {}", self.server.url());
        let output = self.sandbox.command(&words).output()?;
        let audit: serde_json::Value = serde_json::from_slice(&output.stdout)
            .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        if !output.status.success() {
            eprintln!("{audit:#}");
        }
        Ok(audit["discrepancies"].as_u64().context("the audit has no count")? as usize)
    }

    async fn log_in(&self, player: u32) -> anyhow::Result<Client> {
        let gateways = self.cluster.addresses("game");
        Ok(yard::log_in(gateways[player as usize % gateways.len()], &name_of(player)).await?)
    }
}

pub fn name_of(player: u32) -> String {
    format!("Player{player}")
}

/// An empty field, with the demo's library.
fn write_world(sandbox: &Sandbox) -> io::Result<()> {
    let (world, lib) = (sandbox.path("world"), sandbox.path("world/scripts/lib"));
    fs::create_dir_all(&lib)?;
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../worlds/demo");
    for module in fs::read_dir(demo.join("scripts/lib"))? {
        let module = module?;
        fs::copy(module.path(), lib.join(module.file_name()))?;
    }
    fs::rename(sandbox.path("open.map"), world.join("open.map"))?;
    let items = WARES.iter().chain([&PRIZE]).map(|item| format!("{item} = {{ slot = 'hand' }}\n"));
    let files = [
        ("world.toml", "[spaces.field]\nmap = 'open.map'\n".into()),
        ("classes.toml", format!("[{CLASS}]\nhealth = 100\n")),
        ("items.toml", String::from_iter(items)),
        ("scripts/society.luau", include_str!("society.luau").into()),
    ];
    files.into_iter().try_for_each(|(file, text)| fs::write(world.join(file), text))
}
