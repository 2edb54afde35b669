//! `/metrics`, `/livez` and `/readyz`. They have a thread of their own, which answers while another
//! is stuck and takes no time from the game.

use std::{collections::VecDeque, net::SocketAddr, thread, time::Duration};

use anyhow::Context;
use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};
use tokio::{
    net::TcpListener,
    task::JoinHandle,
    time::{Instant, sleep_until},
};

use crate::{health, http, metrics, net};

/// Past this, the oldest connection is closed. Otherwise idle connections could keep a probe
/// waiting, and the process would be restarted.
const CONNECTIONS_MAX: usize = 32;
/// A connection is not closed for another until it has had this long. Otherwise none would be
/// answered in a rush.
const TURN_MIN: Duration = Duration::from_millis(100);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves for as long as the process runs. Call it outside any runtime.
pub fn serve(address: SocketAddr) -> anyhow::Result<SocketAddr> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { net::listen(address) }).context("telemetry.listen")?;
    let bound = listener.local_addr()?;
    let routes = Router::new()
        .route(
            "/metrics",
            get(async || ([(header::CONTENT_TYPE, OPEN_METRICS)], metrics::render())),
        )
        .route("/livez", get(async || probe_response(health::liveness())))
        .route("/readyz", get(async || probe_response(health::readiness())));
    let serve = move || runtime.block_on(admit(listener, routes));
    thread::Builder::new().name("probes".into()).spawn(serve)?;
    Ok(bound)
}

async fn admit(listener: TcpListener, routes: Router) {
    let mut open = VecDeque::<(Instant, JoinHandle<()>)>::new();
    loop {
        let (mut stream, routes) = (net::accept(&listener).await, routes.clone());
        open.retain(|(_, task)| !task.is_finished());
        if open.len() == CONNECTIONS_MAX
            && let Some((since, oldest)) = open.pop_front()
        {
            sleep_until(since + TURN_MIN).await;
            oldest.abort();
            // Its socket is closed once this returns.
            let _ = oldest.await;
        }
        let task = tokio::spawn(async move { drop(http::converse(&mut stream, routes).await) });
        open.push_back((Instant::now(), task));
    }
}

fn probe_response(health: Result<(), String>) -> (StatusCode, String) {
    match health {
        Ok(()) => (StatusCode::OK, format!("ok, watching {:?}\n", health::watched_loops())),
        Err(why) => (StatusCode::SERVICE_UNAVAILABLE, why + "\n"),
    }
}
