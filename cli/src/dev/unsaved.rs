//! Finds out, after a stop, whether everyone was saved.

use std::time::Duration;

use anyhow::bail;
use tessera_db_worker::Database;
use tessera_proto::cluster::Member;
use tessera_runtime::Settings;
use tokio::{task::spawn_blocking, time::timeout};

const COUNT_TIMEOUT: Duration = Duration::from_secs(5);

/// `zone_nodes` are as they were last heard of before the stop.
pub async fn check(settings: &Settings, zone_nodes: &[Member]) -> anyhow::Result<()> {
    let (database, ids) =
        (settings.database.clone(), Vec::from_iter(zone_nodes.iter().map(|it| it.incarnation)));
    let count = move || anyhow::Ok(Database::count_held_by(&database.location()?, &ids)?);
    let (count, about) = match timeout(COUNT_TIMEOUT, spawn_blocking(count)).await {
        Ok(Ok(Ok(count))) => (count, ""),
        _ => (zone_nodes.iter().flat_map(|it| &it.load).map(|load| load.players).sum(), "about "),
    };
    let characters = if count == 1 { "character was" } else { "characters were" };
    if count > 0 {
        bail!(
            "{about}{count} {characters} not saved: position, health, experience and variables are \
             as at the last checkpoint. No item or gold is lost"
        );
    }
    Ok(())
}
