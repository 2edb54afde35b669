//! The support routes. `request` is all that they take and `views` all that they give.

mod orders;
mod request;
mod values;
mod views;

use std::time::Duration;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, State},
    http::{StatusCode, Uri},
    routing::get,
};
use serde_json::Value;
use tessera_proto::cluster::{
    AccessQuery, ActionRecord, Findings, LookUp, PlayerKey, Search, findings::Fault, job,
    look_up::Kind, outcome, player_key::Kind as KeyKind,
};
use tokio::time::{Instant, sleep, timeout_at};

pub use self::{
    orders::{act_of, player_key},
    request::{Action, Request},
};
use super::{Cluster, Refusal, in_time};
use crate::core::names;

/// The largest variable fits, even when JSON spells out each of its bytes in six.
const REQUEST_BYTES_MAX: usize = 256 << 10;
/// How long a request waits for a call's answer. The tools give up after 5 s.
const CALL_TIMEOUT: Duration = Duration::from_secs(4);
const CALL_POLL_INTERVAL: Duration = Duration::from_millis(100);

type Answer = Result<Json<Value>, Refusal>;

pub(super) fn routes() -> Router<Cluster> {
    Router::new()
        .route("/v1/players", get(search))
        .route("/v1/players/{player}", get(dossier))
        .route("/v1/players/{player}/ledger", get(ledger))
        .route("/v1/players/{player}/actions", get(actions_on))
        .route("/v1/stacks/{stack}/ledger", get(stack_ledger))
        .route("/v1/containers/{name}/ledger", get(container_ledger))
        .route("/v1/access", get(access))
        .route("/v1/actions", get(actions).post(act))
        .layer(DefaultBodyLimit::max(REQUEST_BYTES_MAX))
}

async fn search(State(cluster): State<Cluster>, uri: Uri) -> Answer {
    let typed = parameter(&uri, "name")?.map(|name| name.trim().to_owned());
    let typed = typed.filter(|name| !name.is_empty()).ok_or_else(|| wrong("give ?name=TEXT"))?;
    let search = Search { folded: names::fold(&typed), typed };
    Ok(Json(views::matches(&cluster.look_up(Kind::Search(search), 0).await?)))
}

async fn dossier(State(cluster): State<Cluster>, Path(player): Path<String>) -> Answer {
    let found = cluster.look_up(Kind::Dossier(cluster.key_of(&player)?), 0).await?;
    Ok(Json(views::dossier(&cluster.world(), &found.dossier.unwrap_or_default())))
}

async fn ledger(State(cluster): State<Cluster>, Path(player): Path<String>, uri: Uri) -> Answer {
    let found =
        cluster.look_up(Kind::LedgerOfCharacter(cluster.key_of(&player)?), before(&uri)?).await?;
    Ok(Json(views::ledger(&cluster.world(), &found)))
}

async fn stack_ledger(State(cluster): State<Cluster>, Path(stack): Path<u64>, uri: Uri) -> Answer {
    let found = cluster.look_up(Kind::LedgerOfStack(stack), before(&uri)?).await?;
    Ok(Json(views::ledger(&cluster.world(), &found)))
}

async fn container_ledger(
    State(cluster): State<Cluster>,
    Path(name): Path<String>,
    uri: Uri,
) -> Answer {
    let name = orders::script_name("name", &name).map_err(wrong)?;
    let found = cluster.look_up(Kind::LedgerOfContainer(name), before(&uri)?).await?;
    Ok(Json(views::ledger(&cluster.world(), &found)))
}

async fn actions_on(
    State(cluster): State<Cluster>,
    Path(player): Path<String>,
    uri: Uri,
) -> Answer {
    let found = cluster.look_up(Kind::Actions(cluster.key_of(&player)?), before(&uri)?).await?;
    Ok(Json(views::actions(&found)))
}

async fn actions(State(cluster): State<Cluster>, uri: Uri) -> Answer {
    let found = cluster.look_up(Kind::Actions(PlayerKey::default()), before(&uri)?).await?;
    Ok(Json(views::actions(&found)))
}

async fn access(State(cluster): State<Cluster>) -> Answer {
    let found = cluster.look_up(Kind::Access(AccessQuery {}), 0).await?;
    Ok(Json(views::access(&found.access.unwrap_or_default())))
}

async fn act(State(cluster): State<Cluster>, body: Bytes) -> Answer {
    let text = tessera_world::text::decode(&body).map_err(wrong)?;
    let mut request: Request = serde_json::from_str(&text).map_err(wrong)?;
    request.key.get_or_insert_with(Request::new_key);
    let world = cluster.world();
    let mut act = act_of(&request, &world).map_err(wrong)?;
    // The record outlasts a deleted account, and so names players by id alone.
    if let Action::StartMaintenance { allow: Some(allowed), .. } = &mut request.action {
        for player in allowed {
            let found = cluster.look_up(Kind::Dossier(cluster.key_of(player)?), 0).await;
            let found = found.map_err(|(status, why)| (status, format!("{player:?}: {why}")))?;
            *player = format!("account:{}", found.dossier.unwrap_or_default().account);
        }
        act = act_of(&request, &world).map_err(wrong)?;
    }
    act.player = act.player.map(|key| cluster.with_issuer(key));
    let deadline = Instant::now() + CALL_TIMEOUT;
    let mut found = cluster.ask(job::Kind::Act(act)).await?;
    let record = found.actions.pop().expect("an action gives its record");
    let record = timeout_at(deadline, cluster.answered(record)).await.map_err(|_| {
        let why = "the call is still pending, and is safe to repeat with the same key";
        (StatusCode::SERVICE_UNAVAILABLE, why.into())
    })??;
    if !record.refusal.is_empty() {
        return Err((StatusCode::CONFLICT, record.refusal));
    }
    Ok(Json(views::done(&world, &request.action, &record, &found)))
}

impl Cluster {
    fn key_of(&self, player: &str) -> Result<PlayerKey, Refusal> {
        player_key(player).map(|key| self.with_issuer(key)).map_err(wrong)
    }

    fn with_issuer(&self, mut key: PlayerKey) -> PlayerKey {
        if let Some(KeyKind::Identity(identity)) = &mut key.kind
            && identity.method == "jwt"
        {
            identity.issuer.clone_from(&self.issuer);
        }
        key
    }

    /// The action once it is no longer pending.
    async fn answered(&self, mut record: ActionRecord) -> Result<ActionRecord, Refusal> {
        while record.is_pending {
            sleep(CALL_POLL_INTERVAL).await;
            // The action is stored, so no fault of a look-up may pass for its refusal.
            let found = self.look_up(Kind::Action(record.id), 0).await;
            let mut found = found.map_err(|(_, why)| (StatusCode::SERVICE_UNAVAILABLE, why))?;
            record = found.actions.pop().expect("a look-up gives the action or a fault");
        }
        Ok(record)
    }

    async fn look_up(&self, kind: Kind, before: u64) -> Result<Findings, Refusal> {
        self.ask(job::Kind::LookUp(LookUp { kind: Some(kind), before })).await
    }

    async fn ask(&self, job: job::Kind) -> Result<Findings, Refusal> {
        let outcome::Kind::Findings(mut found) = in_time(self.store.decide(job)).await? else {
            return Err((
                StatusCode::SERVICE_UNAVAILABLE,
                "the database cannot do that now".into(),
            ));
        };
        match found.fault.take() {
            Some(Fault::Unknown(what)) => Err((StatusCode::NOT_FOUND, what)),
            Some(Fault::Conflict(why)) => Err((StatusCode::CONFLICT, why)),
            Some(Fault::Wrong(why)) => Err(wrong(why)),
            None => Ok(found),
        }
    }
}

fn before(uri: &Uri) -> Result<u64, Refusal> {
    let id = parameter(uri, "before")?.map(|id| id.parse().ok().filter(|&id| id > 0));
    id.unwrap_or(Some(0)).ok_or_else(|| wrong("`before` must be an id"))
}

/// The query's only parameter, if it has one.
fn parameter(uri: &Uri, wanted: &str) -> Result<Option<String>, Refusal> {
    let query = uri.query().unwrap_or_default();
    match &Vec::from_iter(form_urlencoded::parse(query.as_bytes()))[..] {
        [] => Ok(None),
        [(name, value)] if name == wanted => Ok(Some(value.to_string())),
        _ => Err(wrong(format!("the only parameter is `{wanted}`"))),
    }
}

fn wrong(why: impl ToString) -> Refusal {
    (StatusCode::BAD_REQUEST, why.to_string())
}
