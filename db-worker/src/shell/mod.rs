//! Serves the database over gRPC.

mod call;
mod lanes;
mod membership;
mod meters;
mod publishing;
mod queue;
mod service;
mod upkeep;

use std::{sync::Arc, time::Duration};

use tessera_proto::{
    cluster::{Member, store_service_server::StoreServiceServer},
    stored,
};
use tessera_runtime::{
    Backoff, Node, Settings, StopCause,
    grpc::{self, Services},
    net,
};
use tessera_world::content::Content;
use tokio::{sync::watch, task::spawn_blocking, time::timeout};

pub use self::membership::admit;
use self::{
    lanes::Lanes, membership::Membership, publishing::Publisher, service::Service, upkeep::Upkeep,
};
use crate::{Database, Error, Publishing, lineage};

const RETRY: Backoff = Backoff::up_to(Duration::from_secs(1));
/// Every zone node calls once a second, so this much silence means that all have ended.
const QUIET: Duration = Duration::from_millis(1500);
/// As long as a zone node tries to save.
const LINGER_WHEN_ORPHANED: Duration = Duration::from_secs(10);
/// The same signal may have gone to the zone nodes, or to this process alone.
const LINGER_WHEN_SIGNALLED: Duration = Duration::from_secs(3);

/// `read_world` is called only if the world of the settings is to be published. `check` judges
/// each world that a caller publishes, and may take its time.
pub async fn serve(
    node: Node,
    read_world: fn(&Settings) -> anyhow::Result<Content>,
    check: fn(&Content) -> Result<(), String>,
) -> anyhow::Result<()> {
    let Node { settings, discovery, shutdown } = node;
    let listener = net::listen(settings.cluster.listen)?;
    let upkeep = Upkeep::new(&settings.database);
    let location = settings.database.location()?;
    let start = async {
        admit(&discovery, &location).await?;
        let location = location.clone();
        once_available(move || {
            let mut database = Database::open(&location)?;
            let publishing = Publishing::for_db_worker(&settings.world);
            if publishing != Publishing::IntoEmpty || !database.has_content()? {
                let content = stored::Content { files: read_world(&settings)?.files().clone() };
                database.start_with(&content, publishing, !settings.world.is_named())?;
            } else if settings.world.is_named() {
                tracing::info!("the database has a world already, and world.replace is not set");
            }
            Ok((database.read(lineage::current)?.database, database))
        })
        .await
    };
    let Some(started) = shutdown.or_finish(start).await else { return Ok(()) };
    let (id, database) = started?;
    let membership = Arc::new(Membership { database: id, location, discovery: discovery.clone() });
    discovery.set_database(id);
    discovery.announce(Member { address: listener.local_addr()?.to_string(), ..Member::default() });
    shutdown.or_finish(membership.check_for_strangers()).await.transpose()?;
    tokio::spawn(membership.clone().watch_for_strangers());

    let lanes = Lanes::start(database)?;
    let chores = [
        tokio::spawn(upkeep.run(lanes.clone())),
        tokio::spawn(membership::prune_marks(lanes.clone())),
    ];
    let (called, mut calls) = watch::channel(());
    let service =
        Service { lanes: lanes.clone(), membership, publisher: Publisher::new(check), called };
    // A job that is too large to store must get as far as being told so.
    let service =
        StoreServiceServer::new(service).max_decoding_message_size(grpc::MESSAGE_BYTES_MAX);
    discovery.set_ready(true);
    discovery.hurry();
    discovery.serve(listener, Services::default().with(service));

    let linger = match shutdown.requested().await {
        StopCause::Told => Duration::ZERO,
        StopCause::Orphaned => LINGER_WHEN_ORPHANED,
        StopCause::Signal => LINGER_WHEN_SIGNALLED,
    };
    let quiet = async { while let Ok(Ok(())) = timeout(QUIET, calls.changed()).await {} };
    let _ = timeout(linger, quiet).await;
    chores.iter().for_each(|chore| chore.abort());
    lanes.close().await;
    Ok(())
}

/// Opens the database, and waits for one that is not up yet.
#[cfg(test)]
pub async fn open(
    location: tessera_runtime::settings::DatabaseLocation,
) -> anyhow::Result<Database> {
    once_available(move || Ok(Database::open(&location)?)).await
}

/// Tries again for as long as the database is away or busy, and warns once if that takes long.
pub async fn once_available<T: Send + 'static>(
    open: impl Fn() -> anyhow::Result<T> + Send + Sync + 'static,
) -> anyhow::Result<T> {
    let (open, mut backoff, mut warned) = (Arc::new(open), RETRY, false);
    loop {
        let open = open.clone();
        match spawn_blocking(move || open()).await? {
            Err(error) if error.downcast_ref().is_some_and(Error::is_transient) => {
                if backoff.is_at_longest() && !warned {
                    tracing::warn!(cause = error.to_string(), "waiting for the database");
                    warned = true;
                }
            }
            result => return result,
        }
        backoff.wait().await;
    }
}
