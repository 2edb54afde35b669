//! `tessera gateway`, `zone-node`, `pathfind-node` and `db-worker`: one service each.

use std::process::ExitCode;

use tessera_proto::cluster::Role;
use tessera_runtime::{Node, process, registry::advertised_host, settings::Layers};

use crate::{
    allocator,
    flags::{ClusterFlags, DatabaseFlags, PortFlags, WorldFlags},
    secret_files, world_source,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run one gateway, which clients connect to
    Gateway {
        #[command(flatten)]
        ports: PortFlags,
        #[command(flatten)]
        service: ServiceFlags,
    },
    /// Run one zone node, which plays the game in the zones that it is given
    ZoneNode {
        #[command(flatten)]
        service: ServiceFlags,
    },
    /// Run one pathfind node, which searches for long routes
    PathfindNode(ServiceFlags),
    /// Run one db-worker, which stores what must last
    DbWorker {
        #[command(flatten)]
        database: DatabaseFlags,
        #[command(flatten)]
        world: Box<WorldFlags>,
        #[command(flatten)]
        service: ServiceFlags,
    },
}

#[derive(clap::Args)]
pub struct ServiceFlags {
    #[command(flatten)]
    member: MemberFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Stop when standard input speaks or closes
    #[arg(long, hide = true)]
    supervised: bool,
}

/// How a service joins its cluster.
#[derive(clap::Args)]
pub struct MemberFlags {
    /// The registry of the cluster to join, as on the `ready` line of `tessera dev`
    #[arg(long, value_name = "IP:PORT")]
    registry: Option<String>,
    /// Where other nodes call this one. A gateway is never called [default: 127.0.0.1:0]
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<String>,
    /// The address or name by which they reach it [default: the one it listens on; for 0.0.0.0, the
    /// one from which it reaches the registry]
    #[arg(long, value_name = "HOST")]
    advertise: Option<String>,
}

impl MemberFlags {
    pub fn over(self, layers: Layers) -> Layers {
        layers
            .flag("--registry", "cluster.registry", self.registry)
            .flag("--listen", "cluster.listen", self.listen)
            .flag("--advertise", "cluster.advertise", self.advertise)
    }
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Gateway { ports, service } => service.serve(
                Role::Gateway,
                |layers| ports.over(layers),
                tessera_gateway::shell::serve,
            ),
            Self::ZoneNode { service } => {
                service.serve(Role::ZoneNode, |layers| layers, serve_zone_node)
            }
            Self::PathfindNode(service) => {
                service.serve(Role::PathfindNode, |layers| layers, tessera_pathfind_node::serve)
            }
            Self::DbWorker { database, world, service } => {
                let flags = |layers| world.over(database.over(layers));
                service.serve(Role::DbWorker, flags, |node| {
                    tessera_db_worker::shell::serve(
                        node,
                        world_source::read_checked,
                        world_source::judge,
                    )
                })
            }
        }
    }
}

async fn serve_zone_node(node: Node) -> anyhow::Result<()> {
    let (discovery, shutdown) = (node.discovery.clone(), node.shutdown.clone());
    let idles = node.settings.zone_node.idle_when_drained;
    tessera_zone_node::shell::serve(node).await?;
    if idles {
        discovery.withdraw().await;
        tracing::info!("drained");
        shutdown.requested().await;
    }
    Ok(())
}

impl ServiceFlags {
    fn serve(
        self,
        role: Role,
        own_flags: impl FnOnce(Layers) -> Layers,
        service: impl AsyncFnOnce(Node) -> anyhow::Result<()>,
    ) -> anyhow::Result<ExitCode> {
        let layers = self.member.over(self.cluster.layers());
        let mut settings = own_flags(layers).load()?;
        secret_files::borrow(&mut settings);
        if role != Role::Gateway {
            settings.cluster.advertise = advertised_host(&settings)?;
        }
        process::serve(role, settings, self.supervised, async |node| {
            tokio::spawn(allocator::keep_trim());
            service(node).await
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
