//! The routes of the web port.

use std::sync::{Arc, OnceLock};

use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use tessera_runtime::settings::{Gateway, List, Origin};
use tungstenite::{Error, error::ProtocolError, handshake::server::create_response_with_body};

use super::places::Shortage;
use crate::shell::{
    http::{self, Site},
    zones::ZoneMap,
};

const WEBSOCKET_PATH: &str = "/ws";

/// How `/ws` tells its connection that a WebSocket follows, and by what request.
#[derive(Clone, Default)]
pub struct Upgrade(Arc<OnceLock<HeaderMap>>);

impl Upgrade {
    pub fn granted(&self) -> Option<&HeaderMap> {
        self.0.get()
    }
}

pub fn routes(settings: &Gateway, site: Site, zone_map: ZoneMap) -> Router {
    let mut routes = Router::new()
        .route(WEBSOCKET_PATH, get(upgrade))
        .with_state(Arc::new(settings.origins.clone()))
        .fallback_service(site.into_route());
    if settings.show_zones {
        routes = routes.route("/zones", get(async move || Json(zone_map.zones())));
    }
    http::hardened(routes)
}

/// A WebSocket still opens, and is told by `Disconnect`: a page cannot see why a handshake failed.
pub fn refusing(routes: Router, shortage: Shortage) -> Router {
    let status = match shortage {
        Shortage::Files => StatusCode::SERVICE_UNAVAILABLE,
        Shortage::Address => StatusCode::TOO_MANY_REQUESTS,
    };
    let refuse = move |request: Request, next: Next| async move {
        match request.uri().path() {
            WEBSOCKET_PATH => next.run(request).await,
            _ => (status, [(header::CONNECTION, "close")], shortage.detail()).into_response(),
        }
    };
    http::hardened(routes.layer(middleware::from_fn(refuse)))
}

async fn upgrade(
    State(origins): State<Arc<List<Origin>>>,
    Extension(upgrade): Extension<Upgrade>,
    request: Request,
) -> Response {
    // The library leaves this check to us (RFC 6455, 4.2.1).
    if !request.headers().contains_key(header::HOST) {
        return (StatusCode::BAD_REQUEST, "Host must name this server").into_response();
    }
    if let Some(page) = http::foreign_origin(request.headers())
        && !origins.0.iter().any(|origin| origin.admits(page))
    {
        let why = "this page's origin is not in gateway.origins";
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    match create_response_with_body(&request, Body::empty) {
        Ok(response) => {
            upgrade.0.get_or_init(|| request.into_parts().0.headers);
            response
        }
        // The answer must name the version that we do speak (4.2.2).
        Err(Error::Protocol(ProtocolError::MissingSecWebSocketVersionHeader)) => {
            let wanted = [(header::SEC_WEBSOCKET_VERSION, "13"), (header::UPGRADE, "websocket")];
            (StatusCode::UPGRADE_REQUIRED, wanted, "WebSocket's version must be 13").into_response()
        }
        Err(error) => (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    }
}
