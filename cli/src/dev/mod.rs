//! `tessera dev` and `serve`: the whole cluster as child processes, and their registry.

mod launcher;
mod plan;
mod settings;
mod stamps;
mod supervisor;
mod unsaved;
mod watch;
mod watcher;
mod world;

use std::{
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
};

use anyhow::{Context, bail};
use tessera_db_worker::shell;
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    Settings, Shutdown,
    grpc::Trust,
    health, net, process,
    registry::{self, Discovery, EmbeddedRegistry},
    settings::{DatabaseLocation, SettingError},
    telemetry::endpoints,
};
use tokio::task::spawn_blocking;

pub use self::settings::{Mode, SupervisorFlags};
use self::{
    launcher::Launcher, plan::Plan, supervisor::Supervisor, watcher::Watcher, world::Given,
};
use crate::{data_lock::DataLock, secret_files};

#[derive(clap::Args)]
pub struct Args {
    /// Reload the world whenever its files are saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    flags: SupervisorFlags,
}

impl Args {
    pub fn dev(self) -> anyhow::Result<ExitCode> {
        self.run("dev", Mode::Dev)
    }

    pub fn serve(self) -> anyhow::Result<ExitCode> {
        self.run("serve", Mode::Serve)
    }

    fn run(self, name: &'static str, mode: Mode) -> anyhow::Result<ExitCode> {
        let settings = mode.load(self.flags.layers())?;
        if self.watch && !settings.world.is_named() {
            let hint = "the demo is built in, and `tessera new DIR` writes a world to edit";
            return Err(SettingError(format!("--watch needs --world or --map: {hint}")).into());
        }
        settings.telemetry.listen.map(endpoints::serve).transpose()?;
        process::run(name, &settings.telemetry.clone(), supervise(settings, mode, self.watch))?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn supervise(mut settings: Settings, mode: Mode, watches: bool) -> anyhow::Result<()> {
    let shutdown = Shutdown::listen(false).context("cannot listen for signals")?;
    let checked = shutdown.or_finish(check_files(&settings, mode, watches)).await.transpose()?;
    let Some(world) = checked else { return Ok(()) };
    let watched = watches.then(|| world.content.clone());
    secret_files::provide(&mut settings)?;
    let trust = Trust::load(&settings.cluster)?;
    if settings.redis.url.is_none() {
        let listener = net::listen((Ipv4Addr::LOCALHOST, 0).into())?;
        settings.cluster.registry = Some(listener.local_addr()?);
        EmbeddedRegistry::default().serve(listener, &trust);
    }
    let (registry, embedded) = (registry::open(&settings, &trust)?, settings.cluster.registry);
    let plan = Plan::new(&settings)?;
    // Unlike a service, it does not wait for Redis.
    if shutdown.or_finish(registry.exchange(None)).await.transpose()?.is_none() {
        return Ok(());
    }
    let watcher = Watcher::start(registry, trust);
    let claim = claim(&settings, &plan, watcher.discovery(), world);
    let Some((lock, zone_count)) = shutdown.or_finish(claim).await.transpose()? else {
        return Ok(());
    };
    mode.warn_of_reach(&settings.gateway);

    let child_count = plan.children.len();
    let mut supervisor = Supervisor::start(plan, &Launcher::new(&watcher, &lock)?);
    let scheme = if settings.gateway.tls_certificate.is_some() { "https" } else { "http" };
    let announce = async {
        let members = watcher.wait_until_ready(child_count, zone_count).await;
        let line = ready_line(&members, scheme, embedded);
        // A closed standard output must not stop the cluster.
        let _ = writeln!(io::stdout(), "{line}");
        match watched {
            None => watcher.report_readiness().await,
            Some(content) => tokio::select! {
                never = watcher.report_readiness() => never,
                never = watch::reload_on_save(settings.clone(), content, watcher.discovery()) => never,
            },
        }
    };
    let result = tokio::select! {
        error = supervisor.failure() => Err(error),
        _ = shutdown.requested() => Ok(()),
        never = announce => never,
    };
    health::start_draining();
    let zone_nodes = watcher.zone_nodes();
    let stopped = supervisor.stop().await;
    match (result.and(stopped), unsaved::check(&settings, &zone_nodes).await) {
        (Err(cause), Err(loss)) => bail!("{cause:#}\n{loss}"),
        (result, saved) => result.and(saved),
    }
}

/// Finds errors before any child does, so that each is reported only once.
async fn check_files(settings: &Settings, mode: Mode, watches: bool) -> anyhow::Result<Given> {
    tessera_gateway::shell::check(settings)?;
    let settings = settings.clone();
    spawn_blocking(move || Given::read(&settings, mode, watches)).await?
}

/// Makes sure that the stores and the ports are there for this cluster alone, and settles which
/// world runs. It also gives the number of its zones.
async fn claim(
    settings: &Settings,
    plan: &Plan,
    discovery: &Discovery,
    world: Given,
) -> anyhow::Result<(DataLock, u64)> {
    let database = settings.database.location()?;
    let lock = match &database {
        DatabaseLocation::Sqlite(file) => DataLock::take(file).await?,
        DatabaseLocation::Postgres(_) => {
            DataLock::take(&settings.database.data.join("postgres")).await?
        }
    };
    for address in plan.public_addresses() {
        net::listen(address)?;
    }
    shell::admit(discovery, &database).await?;
    let settings = settings.clone();
    Ok((lock, shell::once_available(move || world.start(&settings)).await?))
}

fn ready_line(members: &[Member], scheme: &str, embedded: Option<SocketAddr>) -> String {
    let mut gateways: Vec<_> =
        members.iter().filter(|member| member.role() == Role::Gateway).collect();
    gateways.sort_by_key(|gateway| gateway.address.parse::<SocketAddr>().ok());
    let ports = gateways.iter().map(|it| {
        format!(" game={} web={scheme}://{} admin={}", it.address, it.web_address, it.admin_address)
    });
    let registry = embedded.map(|address| format!(" registry={address}"));
    format!("ready{}", String::from_iter(ports.chain(registry)))
}
