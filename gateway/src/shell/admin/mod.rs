//! The operator API, and the page that shows it.

mod drain;
mod guard;
mod reload;
mod status;
pub mod support;
mod terrain;
mod trace;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    middleware::from_fn_with_state,
    routing::{get, post, put},
};
use tessera_runtime::{Secret, http::converse, net, registry::Discovery, store::Store};
use tessera_world::World;
use tokio::{
    net::TcpListener,
    sync::{Mutex, Semaphore},
    time::timeout,
};

pub use self::{
    drain::{DRAIN_PATH, Remainder},
    reload::{Published, WORLD_PATH},
    status::{NodeStatus, STATUS_PATH, Status},
    trace::{TRACE_PATH, Tracing},
};
use super::{
    http::{self, Site},
    zones::ZoneMap,
};

pub const ZONES_PATH: &str = "/v1/zones";
/// Half of the files that clients cannot take. Further callers wait in the backlog.
const CONNECTIONS_MAX: usize = 64;
const DATABASE_TIMEOUT: Duration = Duration::from_secs(3);

type Refusal = (StatusCode, String);

#[derive(Clone)]
pub(super) struct Cluster {
    pub discovery: Discovery,
    pub store: Store,
    pub zone_map: ZoneMap,
    pub tick_ms: u64,
    /// The issuer whose user `jwt:SUBJECT` names.
    pub issuer: String,
    /// Held by the one upload that may be in memory. The others wait, unread.
    pub upload: Arc<Mutex<()>>,
}

impl Cluster {
    fn world(&self) -> Arc<World> {
        self.zone_map.edition.borrow().world.clone()
    }
}

/// Serves in the background for as long as the process runs.
pub(super) fn serve(listener: TcpListener, token: Option<Secret>, cluster: Cluster) {
    let zones = async |State(cluster): State<Cluster>| Json(cluster.zone_map.zones());
    let routes = Router::new()
        .route(STATUS_PATH, get(status::status))
        .route(DRAIN_PATH, get(drain::progress).post(drain::start))
        .route(TRACE_PATH, post(trace::order))
        .route(WORLD_PATH, put(reload::publish))
        .route(ZONES_PATH, get(zones))
        .route("/v1/spaces/{space}/terrain", get(terrain::terrain))
        .merge(support::routes())
        .with_state(cluster)
        .route_layer(from_fn_with_state(token.clone(), guard::require_token))
        // The page's files hold no secret, and must load before it can ask for the token.
        .fallback_service(Site::embedded(tessera_web::operator_page()).into_route())
        .layer(from_fn_with_state(token.is_some(), guard::refuse_other_pages));
    tokio::spawn(admit(listener, http::hardened(routes)));
}

async fn admit(listener: TcpListener, routes: Router) {
    let turns = Arc::new(Semaphore::new(CONNECTIONS_MAX));
    while let Ok(turn) = turns.clone().acquire_owned().await {
        let (mut stream, routes) = (net::accept(&listener).await, routes.clone());
        tokio::spawn(async move {
            converse(&mut stream, routes).await;
            drop(turn);
        });
    }
}

async fn in_time<T>(job: impl Future<Output = T>) -> Result<T, Refusal> {
    let late = format!("the database gave no answer in {DATABASE_TIMEOUT:?}");
    timeout(DATABASE_TIMEOUT, job).await.map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, late))
}
