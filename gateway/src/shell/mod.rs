//! Drives the gateway core with real sockets, links and time, all on one thread.

pub mod admin;
mod driver;
mod sockets;

use tessera_proto::cluster::Member;
use tessera_runtime::{Node, net, store::Store};

use self::driver::Driver;
use crate::core::{Config, GatewayCore};

pub async fn serve(node: Node) -> anyhow::Result<()> {
    let Node { settings, discovery, shutdown } = node;
    let game = net::listen(settings.gateway.game_address())?;
    let admin = net::listen(settings.gateway.admin_address())?;
    let start = async {
        let store = Store::connect(&discovery).await;
        anyhow::Ok((store.fetch_world().await?, store.watch_roster().await, store))
    };
    let Some(started) = shutdown.or_finish(start).await else { return Ok(()) };
    let (world, roster, store) = started?;

    discovery.announce(Member {
        address: game.local_addr()?.to_string(),
        admin_address: admin.local_addr()?.to_string(),
        ..Member::default()
    });
    admin::serve(admin, discovery.clone());
    let config = Config {
        tick_ms: settings.cluster.tick_ms.0.into(),
        ping_interval_ms: settings.gateway.ping_interval_ms.0.into(),
        silence_timeout_ms: settings.gateway.silence_timeout_ms.0.into(),
        guests: settings.gateway.guests,
    };
    let tick_ms = config.tick_ms;
    let driver = Driver::new(
        GatewayCore::new(config, world, fastrand::u64(..)),
        tick_ms,
        &store,
        discovery,
    )?;
    driver.run(game, roster, shutdown).await
}
