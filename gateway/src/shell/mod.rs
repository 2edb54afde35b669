//! Drives the gateway core with real sockets, links and time, all on one thread.

pub mod admin;
mod checks;
mod driver;
mod entrance;
mod http;
mod issuer;
mod report;
mod sockets;
mod wrapping;
mod zones;

use anyhow::{Context, bail};
use tessera_proto::cluster::{Member, Roster, SigningKey, job, outcome};
use tessera_runtime::{
    Node, Settings, net,
    store::{Editions, Store},
};
use tokio::sync::watch;

use self::{
    checks::Checker,
    driver::Driver,
    entrance::{Entrance, EntranceFiles},
    zones::ZoneMap,
};
use crate::{
    core::{Config, Edition, GatewayCore},
    credentials::JwtVerifier,
};

const SIGNING_KEY_BYTES: usize = 32;

/// Reads the files that the settings name, so that a supervisor can say once what is wrong.
pub fn check(settings: &Settings) -> anyhow::Result<()> {
    settings.gateway.check_exposure()?;
    JwtVerifier::load(&settings.jwt)?;
    if settings.gateway.has_admin_token() {
        settings.gateway.admin_token()?;
    }
    EntranceFiles::load(&settings.gateway).map(drop)
}

pub async fn serve(node: Node) -> anyhow::Result<()> {
    let Node { settings, discovery, shutdown } = node;
    settings.gateway.check_exposure()?;
    let admin_token = settings.gateway.admin_token()?;
    let tick_ms = settings.cluster.tick_ms.0.into();
    let jwt = JwtVerifier::load(&settings.jwt)?;
    let checker = Checker::new(jwt, settings.accounts.hash_threads.0 as usize);
    let files = EntranceFiles::load(&settings.gateway)?;
    let entrance = Entrance::bind(&settings.gateway)?;
    let admin = net::listen(settings.gateway.admin_address())?;
    let start = async {
        let store = Store::connect(&discovery).await;
        let prepare = |number, world| Ok(Edition::new(number, world));
        let (first, editions) = Editions::start_with_art(&store, prepare).await?;
        let (config, key) = (Config::from(&settings), agree_on_key(&store).await?);
        issuer::present(&store, &settings).await?;
        let core = GatewayCore::new(config, first.clone(), &key, fastrand::u64(..));
        let driver = Driver::new(core, tick_ms, checker, &store, discovery.clone()).await?;
        let roster = store.watch_roster().await;
        let edition = follow(first, editions, roster.clone());
        anyhow::Ok((driver, ZoneMap { edition, roster }, store))
    };
    let Some(started) = shutdown.or_finish(start).await else { return Ok(()) };
    let (driver, zone_map, store) = started?;

    discovery.announce(Member {
        address: entrance.game_address.to_string(),
        web_address: entrance.web_address.to_string(),
        admin_address: admin.local_addr()?.to_string(),
        ..Member::default()
    });
    let cluster = admin::Cluster {
        discovery,
        store,
        zone_map: zone_map.clone(),
        tick_ms,
        issuer: settings.jwt.issuer.clone().unwrap_or_default(),
        upload: Default::default(),
    };
    admin::serve(admin, admin_token, cluster);
    driver.run(entrance.open(&settings.gateway, files, zone_map.clone()), zone_map, &shutdown).await
}

fn follow(
    first: Edition,
    mut editions: Editions<Edition>,
    mut roster: watch::Receiver<Roster>,
) -> watch::Receiver<Edition> {
    let (sender, edition) = watch::channel(first);
    tokio::spawn(async move { while sender.send(editions.next(&mut roster).await).is_ok() {} });
    edition
}

/// The key of resume tokens. The first gateway ever to start makes it.
async fn agree_on_key(store: &Store) -> anyhow::Result<SigningKey> {
    let mut key = vec![0; SIGNING_KEY_BYTES];
    getrandom::fill(&mut key).context("cannot make a signing key")?;
    match store.decide(job::Kind::AgreeOnKey(SigningKey { key })).await {
        outcome::Kind::Key(agreed) => Ok(agreed),
        _ => bail!("the database gave no signing key"),
    }
}
