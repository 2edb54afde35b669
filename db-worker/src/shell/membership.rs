//! Keeps a db-worker out of a cluster that runs on another database, or on a later state of its own.

use std::{mem, sync::Arc, time::Duration};

use anyhow::anyhow;
use tessera_proto::cluster::{Lineage, Member, Role};
use tessera_runtime::{
    registry::{Discovery, EXPIRY},
    settings::DatabaseLocation,
    store::Store,
};
use tokio::time::{Instant, sleep};
use tonic::Code;

use super::{RETRY, lanes::Lanes, once_available};
use crate::{
    Database,
    lineage::{self, Mismatch},
    sql,
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Marks last for two to three of these, which is how long a caller has to show one.
const PRUNE_INTERVAL: Duration = Duration::from_secs(30);
const ADVICE: &str = "give it the same database.url (--database) or database.data (--data) as the \
    other db-workers, or else stop every service first";

/// Fails if a cluster runs on another database than this. It changes nothing there, and makes none.
pub async fn admit(discovery: &Discovery, location: &DatabaseLocation) -> anyhow::Result<()> {
    let find = |marks: Vec<u64>| {
        let location = location.clone();
        once_available(move || Ok(Database::identify(&location, &marks)?))
    };
    // A wrong password is told at once, even while the registry is away.
    find(Vec::new()).await?;
    let mut members = listing(discovery).await;
    let (began, mut has_warned) = (Instant::now(), false);
    loop {
        let mut has_worker = members.iter().any(|it| it.role() == Role::DbWorker && it.ready);
        if has_worker {
            match Store::probe(discovery).await {
                Ok(fresh) => return compare(&fresh, location, find(fresh.marks.clone()).await?),
                // One that was killed stays listed for a while.
                Err(status) => has_worker = status.code() != Code::Unavailable,
            }
        }
        if members.is_empty() {
            return Ok(());
        }
        let found = find(Vec::new()).await?.map(|it| it.database);
        match members.iter().find(|it| Some(it.database) != found) {
            // It may be what is left of a cluster that was killed.
            Some(stranger) if began.elapsed() > EXPIRY + POLL_INTERVAL => {
                return Err(refusal(stranger.database, location, found));
            }
            // A copy has the same id, so only a db-worker's word tells it from the original.
            None if !has_worker => return Ok(()),
            None if began.elapsed() > 2 * EXPIRY && !mem::replace(&mut has_warned, true) => {
                tracing::warn!(
                    "waiting for a db-worker that is listed as ready, and commits nothing"
                );
            }
            _ => {}
        }
        sleep(POLL_INTERVAL).await;
        members = listing(discovery).await;
    }
}

fn compare(
    fresh: &Lineage,
    location: &DatabaseLocation,
    found: Option<Lineage>,
) -> anyhow::Result<()> {
    match found {
        Some(found) if (found.database, &found.marks) == (fresh.database, &fresh.marks) => Ok(()),
        found => Err(refusal(fresh.database, location, found.map(|it| it.database))),
    }
}

async fn listing(discovery: &Discovery) -> Vec<Member> {
    let mut backoff = RETRY;
    loop {
        // The registry's own poll tells of a failure.
        match discovery.refresh().await {
            Ok(members) => return members,
            Err(_) => backoff.wait().await,
        }
    }
}

fn refusal(expected: u64, location: &DatabaseLocation, found: Option<u64>) -> anyhow::Error {
    let found = match found {
        None => "does not hold it".into(),
        Some(found) if found == expected => "is a copy of it that lacks its latest commits".into(),
        Some(found) => format!("is another, with the id {found:016x}"),
    };
    let name = sql::name_of(location);
    anyhow!(
        "the cluster runs on the database with the id {expected:016x}, but {name} {found}: {ADVICE}"
    )
}

/// A db-worker that has been admitted.
pub struct Membership {
    pub database: u64,
    pub location: DatabaseLocation,
    pub discovery: Discovery,
}

impl Membership {
    /// For a db-worker that was admitted to a registry that seemed empty. Another may have started
    /// at the same instant, or the registry may just have been wiped.
    pub async fn check_for_strangers(&self) -> anyhow::Result<()> {
        let members = listing(&self.discovery).await;
        let (own, strangers): (Vec<_>, Vec<_>) =
            members.iter().partition(|it| it.database == self.database);
        match strangers.first() {
            Some(stranger) if own.iter().all(|it| it.role() == Role::DbWorker) => {
                Err(refusal(stranger.database, &self.location, Some(self.database)))
            }
            _ => Ok(()),
        }
    }

    /// Goes on checking for as long as a wiped registry takes to refill.
    pub async fn watch_for_strangers(self: Arc<Self>) {
        let end = Instant::now() + EXPIRY;
        while Instant::now() < end {
            sleep(POLL_INTERVAL).await;
            if let Err(refusal) = self.check_for_strangers().await {
                return self.discovery.expel(refusal.to_string());
            }
        }
    }

    /// For a caller in a batch that the database contradicted. If the caller's era is over, it
    /// gives the new one, which makes the caller stop. On a failure, the caller will ask again.
    pub async fn confront(&self, lanes: &Lanes, seen: Arc<Lineage>) -> Option<Lineage> {
        let confront = move |database: &mut Database| {
            let mismatch = database.exclusively(|rows| lineage::confront(rows, &seen))?;
            // Here, since the caller may have gone by the time that this is done.
            if mismatch == Some(Mismatch::LostCommits) {
                tracing::error!(
                    "the database has gone back in time, as after a failover to a standby that \
                     lagged: commits that were acknowledged are lost. The other services now stop, \
                     to start again from what is stored, and every player must log in again"
                );
            }
            Ok((mismatch, database.read(lineage::current)?))
        };
        let (mismatch, current) = lanes.run(confront).await.ok()?;
        if mismatch? == Mismatch::OtherDatabase {
            let cause = refusal(self.database, &self.location, Some(current.database));
            self.discovery.expel(cause.to_string());
            return None;
        }
        Some(current)
    }
}

/// It goes by rounds that succeed and not by the clock, so that marks outlast an outage.
pub async fn prune_marks(lanes: Arc<Lanes>) {
    let (mut older, mut newer) = (0, 0);
    loop {
        sleep(PRUNE_INTERVAL).await;
        let prune =
            move |it: &mut Database| it.exclusively(|rows| lineage::prune_marks(rows, older));
        if let Ok(newest) = lanes.run(prune).await {
            (older, newer) = (newer, newest);
        }
    }
}
