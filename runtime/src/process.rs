//! The life of a process: its runtime, its telemetry and its place in the registry.

use std::{panic, process};

use anyhow::Context;
use tessera_proto::cluster::Role;

use crate::{
    Settings, Shutdown, health, metrics, next_round,
    registry::{Discovery, subcommand},
    settings,
    telemetry::{self, endpoints},
};

/// Marks an error that is in the log already, and so is not to be printed.
#[derive(Debug, thiserror::Error)]
#[error("the process failed")]
pub struct Logged;

/// What a service starts with.
pub struct Node {
    pub settings: Settings,
    pub discovery: Discovery,
    pub shutdown: Shutdown,
}

/// Runs `main` with all its tasks on this one thread, so that no message changes threads twice.
pub fn run(
    subcommand: &'static str,
    telemetry: &settings::Telemetry,
    main: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    exit_on_panic();
    telemetry::start(subcommand, telemetry)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("cannot start the runtime")?;
    let result = runtime.block_on(main);
    // Do not wait for background work, such as a world that is still loading.
    runtime.shutdown_background();
    telemetry::flush();
    match result {
        Err(error) if telemetry.format == settings::LogFormat::Json => {
            tracing::error!(cause = format!("{error:#}"), "exiting");
            Err(error.context(Logged))
        }
        result => result,
    }
}

/// Runs one service of the cluster to its end.
pub fn serve(
    role: Role,
    settings: Settings,
    supervised: bool,
    service: impl AsyncFnOnce(Node) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    if supervised {
        telemetry::leave_warnings_to_supervisor();
    }
    let probes = settings.telemetry.listen.map(endpoints::serve).transpose()?;
    run(subcommand(role), &settings.telemetry.clone(), async {
        let shutdown = Shutdown::listen(supervised).context("cannot listen for signals")?;
        let discovery = Discovery::open(&settings, role)?;
        if let Some(address) = probes {
            tracing::info!(%address, pid = process::id(), "serving metrics and probes");
        }
        health::exit_when_stuck()?;
        tokio::spawn(report(discovery.clone(), shutdown.clone()));
        let result = tokio::select! {
            result = service(Node { settings, discovery: discovery.clone(), shutdown }) => result,
            cause = discovery.expelled() => Err(cause),
        };
        discovery.withdraw().await;
        result
    })
}

/// It shares its thread with the links and with a gateway's loop, and so shows that they run.
async fn report(discovery: Discovery, shutdown: Shutdown) {
    tokio::spawn(async move {
        shutdown.requested().await;
        health::start_draining();
    });
    loop {
        health::show_life("network thread");
        let queues = metrics::queue_loads();
        discovery.update_load(|load| load.queues = queues);
        next_round().await;
    }
}

/// Makes any panic end the process. One that had lost a thread or a task would run on half broken,
/// while a dead one is replaced.
fn exit_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        report(info);
        process::exit(101);
    }));
}
