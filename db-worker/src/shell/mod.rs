//! Serves the database over gRPC.

mod service;
mod writer;

use std::{fs, path::Path, time::Duration};

use anyhow::Context;
use tessera_proto::{
    cluster::{Member, store_service_server::StoreServiceServer},
    stored,
};
use tessera_runtime::{Node, StopCause, grpc, net, settings};
use tessera_world::{FileError, content::Content};
use tokio::{sync::watch, task::spawn_blocking, time::timeout};
use tonic::service::Routes;

use self::{service::Service, writer::Writer};
use crate::Database;

/// Every zone node calls once a second, so this much silence means that all have ended.
const QUIET: Duration = Duration::from_millis(1500);
/// As long as a zone node tries to save.
const LINGER_WHEN_ORPHANED: Duration = Duration::from_secs(10);
/// The same signal may have gone to the zone nodes, or to this process alone.
const LINGER_WHEN_SIGNALLED: Duration = Duration::from_secs(3);

/// `read_world` is called only if the world of the settings is to be published.
pub async fn serve(
    node: Node,
    read_world: fn(&settings::World) -> Result<Content, FileError>,
) -> anyhow::Result<()> {
    let Node { settings, discovery, shutdown } = node;
    let listener = net::listen(settings.cluster.listen)?;
    let prepare = move || {
        let mut database = open(&settings.database.file())?;
        if settings.world.replace || database.content()?.is_none() {
            let files = read_world(&settings.world)?.files().clone();
            database.publish(&stored::Content { files })?;
        }
        anyhow::Ok(database)
    };
    let writer = Writer::start(spawn_blocking(prepare).await??)?;
    let (called, mut calls) = watch::channel(());
    let service = Service { writer: writer.clone(), called };
    discovery.announce(Member { address: listener.local_addr()?.to_string(), ..Member::default() });
    discovery.set_ready(true);
    grpc::serve(listener, Routes::new(StoreServiceServer::new(service)));

    let linger = match shutdown.requested().await {
        StopCause::Told => Duration::ZERO,
        StopCause::Orphaned => LINGER_WHEN_ORPHANED,
        StopCause::Signal => LINGER_WHEN_SIGNALLED,
    };
    let quiet = async { while let Ok(Ok(())) = timeout(QUIET, calls.changed()).await {} };
    let _ = timeout(linger, quiet).await;
    writer.close().await;
    Ok(())
}

/// Opens the database, making it and its folder if need be.
pub fn open(file: &Path) -> anyhow::Result<Database> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    Ok(Database::open(file)?)
}
