//! The edition of the world that the gateway serves, and the change to another.

mod art;
mod assets;
mod manifest;

use std::{fmt, mem, sync::Arc};

use tessera_proto::client::{AssetChunk, FetchAsset};
use tessera_world::{Rate, World};

use self::assets::Assets;

#[derive(Clone)]
pub struct Edition {
    pub number: u64,
    pub world: Arc<World>,
    assets: Arc<Assets>,
}

impl Edition {
    /// Encodes and hashes every map and image. That is slow, so do not call it on the core's thread.
    pub fn new(number: u64, world: Arc<World>) -> Self {
        Self { number, assets: Arc::new(Assets::new(&world)), world }
    }
}

impl fmt::Debug for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Edition({})", self.number)
    }
}

pub struct Content {
    edition: Edition,
    /// The last assets that differed from the edition's, kept so that a download can finish.
    former_assets: Arc<Assets>,
}

impl Content {
    pub fn new(edition: Edition) -> Self {
        Self { edition, former_assets: Arc::default() }
    }

    /// Returns false, and changes nothing, if the edition is no newer than the current one.
    pub fn adopt(&mut self, edition: Edition) -> bool {
        if edition.number <= self.edition.number {
            return false;
        }
        let former = mem::replace(&mut self.edition, edition);
        if former.assets.manifest_hash() != self.hash() {
            self.former_assets = former.assets;
        }
        true
    }

    pub fn edition(&self) -> &Edition {
        &self.edition
    }

    /// The hash of the manifest, which is the first asset that a client fetches.
    pub fn hash(&self) -> &[u8] {
        self.edition.assets.manifest_hash()
    }

    /// How fast one connection may fetch chunks.
    pub fn chunk_rate(&self) -> Rate {
        self.edition.assets.rate()
    }

    pub fn chunk(&self, FetchAsset { hash, offset }: &FetchAsset) -> Option<AssetChunk> {
        self.edition.assets.chunk(hash, *offset).or_else(|| self.former_assets.chunk(hash, *offset))
    }
}
