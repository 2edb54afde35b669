//! All that passes between the zone core and whatever drives it.

use std::{fmt, sync::Arc};

use tessera_proto::cluster::{
    FindPathsRequest, GatewayBatch, Job, Outcome, PathAnswer, PeerBatch, Roster, ZoneBatch,
};
pub use tessera_rules::boundary::ScriptLog;
use tessera_rules::boundary::Scripts;
use tessera_world::{FileError, World};

use super::load_level::LoadLevel;

/// One incarnation of a zone node, as the database numbered it.
pub type NodeId = u64;
/// One run of a gateway. Never 0.
pub type GatewayId = u64;

#[derive(Clone, Debug)]
pub struct Config {
    pub tick_ms: u64,
    /// How long a body stays after its client drops.
    pub linger_ms: u64,
    /// How far a claimed position may be from any that lag can explain.
    pub claim_tolerance_cells: u32,
    /// A client is banished at this many false claims, each within a minute of the last. 0 never banishes.
    pub claim_strikes: u32,
    /// Past this, updates of far entities wait.
    pub client_bytes_per_s: u64,
    /// Without it, zones move only when a node dies or someone else places them.
    pub plans_placement: bool,
}

/// One version of the world's content, ready to run.
#[derive(Clone)]
pub struct Edition {
    pub number: u64,
    pub world: Arc<World>,
    pub scripts: Option<Arc<Scripts>>,
}

impl Edition {
    /// It loads the scripts, which may take a while.
    pub fn new(number: u64, world: Arc<World>) -> Result<Self, FileError> {
        let scripts = Scripts::load(&world).map_err(|mut errors| errors.swap_remove(0))?;
        Ok(Self { number, world, scripts: scripts.map(Arc::new) })
    }
}

impl fmt::Debug for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "edition {}", self.number)
    }
}

/// A link's batches come in order, between its `Up` and its `Down`. A link is `Down` before
/// another to the same party is `Up`.
#[derive(Clone, Debug)]
pub enum Event {
    GatewayUp(GatewayId),
    GatewayDown(GatewayId),
    FromGateway(GatewayId, GatewayBatch),
    PeerUp(NodeId),
    PeerDown(NodeId),
    FromPeer(NodeId, PeerBatch),
    /// Each job is answered once, and never as `failed`: the driver sends it until it is decided.
    Outcomes(Vec<(u64, Outcome)>),
    /// Queries may go unanswered; the core asks again.
    Paths(Vec<PathAnswer>),
    Roster(Roster),
    /// It takes effect within a few ticks, unless the database is away.
    Content(Edition),
    /// Drain: hand everything to other nodes, or save it if there are none.
    Stop,
}

#[derive(Clone, Debug)]
pub enum Output {
    ToGateway(GatewayId, ZoneBatch),
    ToPeer(NodeId, PeerBatch),
    /// Each with the number that its outcome is to bear.
    Jobs(Vec<(u64, Job)>),
    Paths(FindPathsRequest),
    /// Repeats and floods have been left out.
    ScriptLog(ScriptLog),
    /// It has drained, and is to be retired.
    Stopped,
    /// It has drained because no gateway could reach it, and is to be retired.
    Unreachable,
    /// The roster says that this incarnation is dead. It can commit nothing more.
    Dead,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// It has its links, its zones and their monsters, and is not draining.
    pub is_serving: bool,
    pub is_draining: bool,
    pub zones: usize,
    pub players: usize,
    pub monsters: usize,
    pub ghosts: usize,
    /// Peers whose link is up.
    pub peers: usize,
    pub timers: usize,
    pub jobs_in_flight: usize,
    /// Committed so far, with this node as the source.
    pub hand_offs: u64,
    pub load_level: LoadLevel,
    /// Updates so far that had to wait, for a client's byte budget or because of overload.
    pub deferred_updates: u64,
    pub edition: u64,
    /// Calls of a script that have failed so far.
    pub script_errors: u64,
    /// Walks refused so far, because their player had too many path queries out.
    pub refused_walks: u64,
    /// Commands refused for an allowance, or for a backlog of transactions.
    pub throttled_commands: u64,
}
