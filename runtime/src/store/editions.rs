//! Follows the editions of the world. Each is loaded off the caller's thread.

use std::{future::pending, sync::Arc, time::Duration};

use anyhow::Context;
use prost::Message;
use tessera_proto::{cluster::Roster, stored};
use tessera_world::{FileError, World, content::Content};
use tokio::{sync::watch, task::spawn_blocking, time::timeout};

use super::Store;
use crate::metrics::{self, Counter};

/// A load may fail only because the machine is busy, as scripts have a time limit.
const RETRY_DELAY_MIN: Duration = Duration::from_secs(2);
const RETRY_DELAY_MAX: Duration = Duration::from_secs(600);

/// Makes what a service runs, of an edition's number and its world.
type Prepare<T> = fn(u64, Arc<World>) -> Result<T, FileError>;

pub struct Editions<T> {
    store: Store,
    prepare: Prepare<T>,
    without_art: bool,
    /// The last that was fetched, whether or not it could be loaded.
    tried: u64,
    failures: Counter,
}

impl<T: Send + 'static> Editions<T> {
    /// Gives the current edition too. A process does this once. Its worlds have no art.
    pub async fn start(store: &Store, prepare: Prepare<T>) -> anyhow::Result<(T, Self)> {
        Self::begin(store, prepare, true).await
    }

    /// As [`Self::start`], for a service that serves clients.
    pub async fn start_with_art(store: &Store, prepare: Prepare<T>) -> anyhow::Result<(T, Self)> {
        Self::begin(store, prepare, false).await
    }

    async fn begin(
        store: &Store,
        prepare: Prepare<T>,
        without_art: bool,
    ) -> anyhow::Result<(T, Self)> {
        let failures = metrics::counter("edition_failures", "Failed attempts to load an edition");
        let mut editions = Self { store: store.clone(), prepare, without_art, tried: 0, failures };
        let first = editions.load().await.context("the world in the database cannot be loaded")?;
        Ok((first, editions))
    }

    /// Waits for a newer edition that loads. Those that are replaced meanwhile are skipped. It is
    /// not to be cancelled.
    pub async fn next(&mut self, roster: &mut watch::Receiver<Roster>) -> T {
        self.await_newer(roster).await;
        let mut delay = RETRY_DELAY_MIN;
        loop {
            match self.load().await {
                Ok(edition) => return edition,
                Err(error) => {
                    self.failures.inc();
                    tracing::error!(
                        edition = self.tried,
                        cause = format!("{error:#}"),
                        "cannot load the new world; running on with the old"
                    );
                }
            }
            delay = match timeout(delay, self.await_newer(roster)).await {
                Ok(()) => RETRY_DELAY_MIN,
                Err(_) => RETRY_DELAY_MAX.min(4 * delay),
            };
        }
    }

    async fn await_newer(&mut self, roster: &mut watch::Receiver<Roster>) {
        let named = roster.wait_for(|it| it.edition > self.tried).await.map(|it| it.edition);
        match named {
            Ok(named) => self.tried = named,
            Err(_) => pending().await,
        }
    }

    async fn load(&mut self) -> anyhow::Result<T> {
        let Self { prepare, without_art, .. } = *self;
        let (number, bytes) = self.store.fetch_content(without_art).await;
        self.tried = self.tried.max(number);
        let load = move || {
            let content = Content::from_files(stored::Content::decode(&bytes[..])?.files);
            drop(bytes);
            let content = if without_art { content.without_art() } else { content };
            Ok(prepare(number, Arc::new(World::load(&content)?))?)
        };
        spawn_blocking(load).await?
    }
}
