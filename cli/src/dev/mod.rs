//! `tessera dev`: the whole cluster as child processes, and the registry that joins them.

mod child;
mod lock;
mod plan;
mod supervisor;

use std::{
    future,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
};

use anyhow::Context;
use tessera_gateway::credentials::JwtVerifier;
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    Settings, Shutdown, net, process, registry::EmbeddedRegistry, settings::DatabaseLocation,
};
use tokio::task::spawn_blocking;

use self::{child::Nursery, lock::DataLock, plan::Plan, supervisor::Supervisor};
use crate::{
    flags::{ClusterFlags, DatabaseFlags, PortFlags, WorldFlags},
    world_source,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// How many zone nodes share the world [default: 2]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    zone_nodes: Option<String>,
    /// How many gateways run. Each further one takes the next three ports [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gateways: Option<String>,
    #[command(flatten)]
    ports: PortFlags,
    #[command(flatten)]
    database: DatabaseFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let layers = self
            .cluster
            .layers()?
            .default_to("gateway.guests", true)
            .default_to("gateway.exempt_loopback", true)
            .default_to("telemetry.sample_ratio", 1)
            .flag("--zone-nodes", "dev.zone_nodes", self.zone_nodes)
            .flag("--gateways", "dev.gateways", self.gateways);
        let settings = self.world.over(self.ports.over(self.database.over(layers))).load()?;
        process::run("dev", &settings.telemetry.clone(), supervise(settings))?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn supervise(settings: Settings) -> anyhow::Result<()> {
    let shutdown = Shutdown::listen(false).context("cannot listen for signals")?;
    let listener = net::listen((Ipv4Addr::LOCALHOST, 0).into())?;
    let registry_address = listener.local_addr()?;
    let plan = Plan::new(&settings, registry_address)?;
    let Some(lock) = shutdown.or_finish(check(settings, &plan)).await else { return Ok(()) };
    let lock = lock?;

    let registry = EmbeddedRegistry::default();
    registry.serve(listener);
    let child_count = plan.children.len();
    let mut supervisor = Supervisor::start(plan, &Nursery::new(&registry, &lock)?);
    let all_ready = registry.wait_for(|members| {
        let ready = members.iter().filter(|member| member.ready).count() >= child_count;
        ready.then(|| ready_line(members, registry_address))
    });
    let announce = async {
        let line = all_ready.await;
        // A reader that has gone is no reason to stop the world.
        let _ = writeln!(io::stdout(), "{line}");
        future::pending().await
    };
    let result = tokio::select! {
        error = supervisor.failure() => Err(error),
        _ = shutdown.requested() => Ok(()),
        never = announce => never,
    };
    result.and(supervisor.stop().await)
}

/// Finds what is wrong before any child does, so that it is said once.
async fn check(settings: Settings, plan: &Plan) -> anyhow::Result<DataLock> {
    JwtVerifier::load(&settings.jwt)?;
    spawn_blocking(move || world_source::read_checked(&settings.world)).await??;
    let database = settings.database.location();
    let lock = match &database {
        DatabaseLocation::Sqlite(file) => DataLock::take(file).await?,
        DatabaseLocation::Postgres(_) => {
            DataLock::take(&settings.database.data.join("postgres")).await?
        }
    };
    for address in plan.public_addresses() {
        net::listen(address)?;
    }
    tessera_db_worker::shell::open(database).await?;
    Ok(lock)
}

fn ready_line(members: &[Member], registry: SocketAddr) -> String {
    let mut gateways: Vec<_> =
        members.iter().filter(|member| member.role() == Role::Gateway).collect();
    gateways.sort_by_key(|gateway| gateway.address.parse::<SocketAddr>().ok());
    let ports =
        gateways.iter().map(|it| format!("game={} admin={} ", it.address, it.admin_address));
    format!("ready {}registry={registry}", ports.collect::<String>())
}
