//! Who is running, where, and under what load. These are hints: the truth is in the database.

mod advertise;
mod bus;
mod discovery;
mod embedded;
mod embedded_bus;
mod fan_out;
mod known;
mod redis;
mod redis_client;
mod remote;
mod signing;

use std::{sync::Arc, time::Duration};

use futures_util::stream::BoxStream;
use tessera_proto::cluster::{Broadcast, Member, Role, SubscribeResponse};

pub use self::{
    advertise::advertised_host, bus::Bus, discovery::Discovery, embedded::EmbeddedRegistry,
    redis::RedisRegistry, remote::RemoteRegistry,
};
use crate::{Settings, grpc::Trust, settings::SettingError};

/// Members renew once a second, so a few renewals may be late.
pub const EXPIRY: Duration = Duration::from_secs(5);
/// Past it, newcomers are refused.
const MEMBERS_MAX: usize = 1024;

pub type Subscription = BoxStream<'static, SubscribeResponse>;

/// A store of members that forgets each one that falls silent, and a channel between them.
#[tonic::async_trait]
pub trait Registry: Send + Sync {
    /// Renews the caller's own entry, if it has one, and lists all members in order of id.
    async fn exchange(&self, own: Option<Member>) -> anyhow::Result<Vec<Member>>;

    async fn withdraw(&self, id: String) -> anyhow::Result<()>;

    /// Sends to all who subscribe at this moment, the caller included.
    async fn publish(&self, broadcasts: Vec<Broadcast>) -> anyhow::Result<()>;

    /// Gives what is published from now on, and ends if the registry is lost.
    async fn subscribe(&self) -> anyhow::Result<Subscription>;
}

/// The registry that the settings name. It connects at first use, and again after a failure.
pub fn open(settings: &Settings, trust: &Trust) -> anyhow::Result<Arc<dyn Registry>> {
    match (&settings.redis.url, settings.cluster.registry) {
        (Some(url), _) => Ok(Arc::new(RedisRegistry::new(url, &settings.redis, trust)?)),
        (None, Some(address)) => Ok(Arc::new(RemoteRegistry::new(address, trust)?)),
        (None, None) => {
            let hint = "give --redis a URL, or --registry the address that `tessera dev` prints";
            Err(SettingError(format!("cluster.registry is not set: {hint}")).into())
        }
    }
}

/// The role's name, on the command line and everywhere else that people see it.
pub fn subcommand(role: Role) -> &'static str {
    match role {
        Role::Gateway => "gateway",
        Role::ZoneNode => "zone-node",
        Role::PathfindNode => "pathfind-node",
        Role::DbWorker => "db-worker",
        Role::Unspecified => "unknown",
    }
}
