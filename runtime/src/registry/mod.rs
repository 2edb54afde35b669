//! Who is running, where, and under what load. These are hints: the truth is in the database.

mod discovery;
mod embedded;
mod remote;

use tessera_proto::cluster::{Member, Role};

pub use self::{discovery::Discovery, embedded::EmbeddedRegistry, remote::RemoteRegistry};

/// A store of members that forgets each one that falls silent.
#[tonic::async_trait]
pub trait Registry: Send + Sync {
    /// Renews the caller's own entry, if it has one, and lists all members in order of id.
    async fn exchange(&self, own: Option<Member>) -> anyhow::Result<Vec<Member>>;

    async fn withdraw(&self, id: String) -> anyhow::Result<()>;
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
