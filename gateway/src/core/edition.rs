//! The world that the gateway serves, and the change to another.

use std::{collections::BTreeSet, fmt, mem, sync::Arc};

use tessera_proto::client::{ContentChanged, server_message::Body as Message};
use tessera_world::{Bucket, World};

use super::{GatewayCore, assets::Assets};

#[derive(Clone)]
pub struct Edition {
    pub number: u64,
    pub world: Arc<World>,
    pub(super) assets: Arc<Assets>,
}

impl Edition {
    /// It encodes and hashes every map, so it is no work for the core's thread.
    pub fn new(number: u64, world: Arc<World>) -> Self {
        Self { number, assets: Arc::new(Assets::new(&world)), world }
    }
}

impl fmt::Debug for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Edition({})", self.number)
    }
}

impl GatewayCore {
    pub(super) fn adopt_edition(&mut self, edition: Edition) {
        if edition.number <= self.edition.number {
            return;
        }
        let former = mem::replace(&mut self.edition, edition);
        let content_hash = self.edition.assets.manifest_hash().to_vec();
        if former.assets.manifest_hash() != content_hash {
            self.former_assets = former.assets;
        }
        self.anteroom.change_world(&former.world, &self.edition.world);
        self.lay_out_roster();
        let changed = ContentChanged { content_hash, edition: self.edition.number };
        for id in BTreeSet::from_iter(self.connections.keys().copied()) {
            if let Some(connection) = self.connections.get_mut(&id) {
                connection.allowance.asset_chunks = Bucket::default();
            }
            self.send(id, Message::ContentChanged(changed.clone()));
        }
    }
}
