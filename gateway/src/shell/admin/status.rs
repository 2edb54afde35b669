//! The live cluster, as the registry has it.

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use tessera_proto::cluster::{Member, Role, Roster};
use tessera_runtime::registry::subcommand;

use super::{Cluster, Refusal};

pub const STATUS_PATH: &str = "/v1/status";

#[derive(Debug, Deserialize, Serialize)]
pub struct Status {
    /// By the cluster's clock.
    pub time_ms: u64,
    pub tick_ms: u64,
    /// The current one, which a node that is still loading it does not run yet.
    pub edition: u64,
    /// The live ones.
    pub nodes: Vec<NodeStatus>,
}

/// A registry entry, whose figures are at most about a second old. See `registry.proto`.
#[derive(Debug, Deserialize, Serialize)]
pub struct NodeStatus {
    pub id: String,
    pub role: String,
    pub pid: u32,
    pub address: String,
    pub ready: bool,
    pub draining: bool,
    pub edition: u64,
    pub zones: u64,
    pub instances: u64,
    pub players: u64,
    pub monsters: u64,
    pub ghosts: u64,
    pub hand_offs: u64,
    pub path_queries: u64,
    pub tick_ms_p99: f64,
    pub connections: u64,
    pub dropped_slow: u64,
    pub dropped_chat: u64,
    pub queues: Vec<Queue>,
    pub zone_players: Vec<ZonePlayers>,
    pub recent_hand_offs: Vec<HandOff>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Queue {
    pub name: String,
    pub depth: u64,
    pub bound: u64,
    pub drops: u64,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct ZonePlayers {
    pub space: String,
    pub zone: u32,
    pub players: u32,
}

/// From the node that lists it.
#[derive(Debug, Deserialize, Serialize)]
pub struct HandOff {
    pub time_ms: u64,
    pub character: u64,
    /// A node's id.
    pub to: String,
}

pub(super) async fn status(State(cluster): State<Cluster>) -> Result<Json<Status>, Refusal> {
    let members = cluster.discovery.refresh().await;
    let mut members =
        members.map_err(|error| (StatusCode::SERVICE_UNAVAILABLE, error.to_string()))?;
    members.sort_by_key(|member| (member.role, member.incarnation));
    let roster = cluster.zone_map.roster.borrow();
    let nodes = members.into_iter().map(|member| NodeStatus::new(member, &roster)).collect();
    let (time_ms, tick_ms) = (cluster.store.clock().now_ms(), cluster.tick_ms);
    Ok(Json(Status { time_ms, tick_ms, edition: roster.edition, nodes }))
}

impl NodeStatus {
    fn new(mut member: Member, roster: &Roster) -> Self {
        let load = member.load.take().unwrap_or_default();
        let queues = load.queues.into_iter().map(|it| Queue {
            name: it.name,
            depth: it.depth,
            bound: it.bound,
            drops: it.drops,
        });
        let zone_players = load.zone_players.into_iter().map(|it| ZonePlayers {
            space: it.space,
            zone: it.zone,
            players: it.players,
        });
        let hand_offs = load.recent_hand_offs.into_iter().map(|it| HandOff {
            time_ms: it.time_ms,
            character: it.character,
            to: format!("{}-{}", subcommand(Role::ZoneNode), it.to),
        });
        let instances = roster.instances.iter().filter(|it| it.node == member.incarnation);
        Self {
            role: subcommand(member.role()).into(),
            id: member.id,
            pid: member.pid,
            address: member.address,
            ready: member.ready,
            draining: roster.draining.contains(&member.incarnation),
            edition: load.edition,
            zones: load.zones,
            instances: instances.count() as u64,
            players: load.players,
            monsters: load.monsters,
            ghosts: load.ghosts,
            hand_offs: load.hand_offs,
            path_queries: load.path_queries,
            tick_ms_p99: load.tick_ms_p99,
            connections: load.connections,
            dropped_slow: load.dropped_slow,
            dropped_chat: load.dropped_chat,
            queues: queues.collect(),
            zone_players: zone_players.collect(),
            recent_hand_offs: hand_offs.collect(),
        }
    }
}
