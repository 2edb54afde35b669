//! All that passes between the gateway core and whatever drives it.

use tessera_proto::cluster::{GatewayBatch, Job, Outcome, Roster, ZoneBatch};

/// Chosen by the driver, and never used twice.
pub type ConnectionId = u64;
/// One incarnation of a zone node, as the database numbered it.
pub type NodeId = u64;

#[derive(Clone, Debug)]
pub struct Config {
    pub tick_ms: u64,
    /// 0 sends none.
    pub ping_interval_ms: u64,
    /// 0 drops nobody.
    pub silence_timeout_ms: u64,
    pub guests: bool,
}

/// A link's batches come in order, between its `Up` and its `Down`. A link is `Down` before
/// another to the same node is `Up`.
#[derive(Clone, Debug)]
pub enum Event<'a> {
    Connected(ConnectionId),
    /// Any piece of the client's stream of frames.
    Received(ConnectionId, &'a [u8]),
    /// The socket closed or failed.
    Disconnected(ConnectionId),
    NodeUp(NodeId),
    NodeDown(NodeId),
    FromNode(NodeId, ZoneBatch),
    /// Each job is answered once, and never as `failed`: the driver sends it until it is decided.
    Outcomes(Vec<(u64, Outcome)>),
    Roster(Roster),
    /// Tell every client, and close.
    Stop,
}

#[derive(Clone, Debug)]
pub enum Output {
    ToNode(NodeId, GatewayBatch),
    /// Each with the number that its outcome is to bear.
    Jobs(Vec<(u64, Job)>),
}

/// The clients' sockets. Bytes go straight from the core's buffers, and so cost no copy.
pub trait Sockets {
    /// Makes one write without waiting, and returns how many bytes it took.
    fn write(&mut self, connection: ConnectionId, bytes: &[u8]) -> usize;
    /// Closes after what was written. The core has forgotten the connection.
    fn close(&mut self, connection: ConnectionId);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub connections: usize,
    pub players: usize,
    /// Whether every zone has a node, and a link to it is up.
    pub ready: bool,
    /// Clients dropped so far for not reading.
    pub dropped_slow: u64,
}
