//! Every setting, with its default. One file serves all services; each reads its own sections.

mod cluster;
mod database;
mod gateway;
mod layers;
mod mistyped;
mod players;
mod redis;
mod shown;
mod telemetry;
mod values;

use std::{
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use tessera_world::Bodies;

pub use self::{
    cluster::Cluster,
    database::Database,
    gateway::*,
    layers::{Layers, SettingError},
    mistyped::MistypedVariable,
    players::{Accounts, Chat, Jwt, JwtAlgorithm},
    redis::{Redis, RedisUrl},
    telemetry::*,
    values::{
        CollectorUrl, DatabaseLocation, DatabaseUrl, Host, LogLevel, Ratio, Within, secret_from,
    },
};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const DAY_MS: u32 = 24 * 60 * 60 * 1000;
const ZONE_NODES_MAX: u32 = 256;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Settings {
    pub accounts: Accounts,
    pub chat: Chat,
    pub cluster: Cluster,
    pub database: Database,
    pub gateway: Gateway,
    pub jwt: Jwt,
    /// How `world.map` is read.
    pub map: tessera_world::map::Options,
    pub pathfind_node: PathfindNode,
    pub redis: Redis,
    pub supervisor: Supervisor,
    pub telemetry: Telemetry,
    pub world: World,
    pub zone_node: ZoneNode,
}

/// How many of each process `dev` and `serve` run.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Supervisor {
    pub zone_nodes: Within<1, ZONE_NODES_MAX>,
    pub gateways: Within<1, 64>,
}

impl Default for Supervisor {
    fn default() -> Self {
        Self { zone_nodes: Within(2), gateways: Within(1) }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct PathfindNode {
    /// Left out, one per core.
    pub threads: Option<Within<1, 256>>,
    /// Memory for the tables of all spaces. One whose tables do not fit is searched without.
    pub tables_mb: Within<0, 1_048_576>,
}

impl PathfindNode {
    pub fn table_bytes_max(&self) -> usize {
        (self.tables_mb.0 as usize).saturating_mul(1 << 20)
    }
}

impl Default for PathfindNode {
    fn default() -> Self {
        Self { threads: None, tables_mb: Within(256) }
    }
}

/// What a start publishes. With neither `dir` nor `map`, the stored world runs, or else the demo.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct World {
    pub dir: Option<PathBuf>,
    /// The demo's rules on this one map.
    pub map: Option<PathBuf>,
    /// With `map`. Left out, 500, or fewer on a small map.
    pub monsters: Option<Within<0, 1_000_000>>,
    /// Left out, the world's own choice.
    pub bodies: Option<Bodies>,
    /// For a db-worker: publish over the stored world, unless a start has brought these files before.
    pub replace: bool,
    /// Publish over the stored world in any case.
    pub republish: bool,
}

impl World {
    pub fn is_named(&self) -> bool {
        self.dir.is_some() || self.map.is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ZoneNode {
    /// How long a body stays after its client drops.
    pub linger_ms: Within<0, DAY_MS>,
    /// How far a claimed position may be from any that lag can explain.
    pub claim_tolerance_cells: Within<0, 65_535>,
    /// A client is banished at this many false claims, each within a minute of the last. 0 never banishes.
    pub claim_strikes: Within<0, 1_000_000>,
    /// What a client is sent per second before updates of the far wait.
    pub client_bytes_per_s: Within<1000, 10_000_000>,
    /// Once drained, wait to be stopped. A container that ended would be started again, and take
    /// zones again.
    pub idle_when_drained: bool,
}

impl Default for ZoneNode {
    fn default() -> Self {
        Self {
            linger_ms: Within(30_000),
            claim_tolerance_cells: Within(3),
            claim_strikes: Within(5),
            client_bytes_per_s: Within(32_000),
            idle_when_drained: false,
        }
    }
}

impl Settings {
    /// The first pair of values that are each fine, but do not go together.
    fn conflict(&self) -> Option<&'static str> {
        let Self { gateway, world, .. } = self;
        let (ping_ms, silence_ms) = (gateway.ping_interval_ms.0, gateway.silence_timeout_ms.0);
        if world.dir.is_some() && world.map.is_some() {
            Some("world.dir (--world) and world.map (--map) cannot both be set")
        } else if world.monsters.is_some() && world.map.is_none() {
            Some("world.monsters (--monsters) needs world.map (--map)")
        } else if world.republish && !world.is_named() {
            Some("world.republish (--republish) needs world.dir (--world) or world.map (--map)")
        } else if self.map != Default::default() && world.map.is_none() {
            Some("the map.* settings (--collision, --cell-size...) need world.map (--map)")
        } else if (1..=ping_ms).contains(&silence_ms) {
            Some("gateway.silence_timeout_ms must be more than gateway.ping_interval_ms, or 0")
        } else if self.cluster.registry.is_some() && self.redis.url.is_some() {
            Some("cluster.registry (--registry) and redis.url (--redis) cannot both be set")
        } else {
            let inner = self.cluster.conflict().or(self.redis.conflict());
            inner.or(self.jwt.conflict()).or(gateway.conflict())
        }
    }
}
