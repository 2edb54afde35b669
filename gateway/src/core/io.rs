//! All that passes between the gateway core and whatever drives it.

use std::net::IpAddr;

use tessera_proto::cluster::{Broadcast, GatewayBatch, Job, Outcome, Roster, ZoneBatch};

use crate::{
    core::content::Edition,
    credentials::{Check, CheckResult},
};

/// Chosen by the driver, and never used twice.
pub type ConnectionId = u64;
/// One incarnation of a zone node, as the database numbered it.
pub type NodeId = u64;

/// A link's batches come in order, between its `Up` and its `Down`. A link is `Down` before
/// another to the same node is `Up`.
#[derive(Clone, Debug)]
pub enum Event<'a> {
    Connected(ConnectionId, IpAddr),
    /// In place of `Connected`: there is no room for the client. The text tells it why.
    TurnedAway(ConnectionId, IpAddr, &'static str),
    /// Any piece of the client's stream of frames.
    Received(ConnectionId, &'a [u8]),
    /// The client sent this many frames of its transport that carry nothing, such as pings.
    Overhead(ConnectionId, u32),
    /// The socket closed or failed.
    Disconnected(ConnectionId),
    NodeUp(NodeId),
    NodeDown(NodeId),
    FromNode(NodeId, ZoneBatch),
    /// Each job is answered once, and never as `failed`: the driver sends it until it is decided.
    Outcomes(Vec<(u64, Outcome)>),
    /// Each check is answered once, even if its connection has gone.
    Checked(ConnectionId, CheckResult),
    /// From the registry's channel. Any may have been lost.
    Broadcasts(Vec<Broadcast>),
    Roster(Roster),
    /// A new edition. It may come before or after the roster that names it. An old one is ignored.
    Content(Edition),
    /// Tell every client, and close.
    Stop,
}

#[derive(Clone, Debug)]
pub enum Output {
    ToNode(NodeId, GatewayBatch),
    /// Each job has a number, which its outcome must carry.
    Jobs(Vec<(u64, Job)>),
    Check(ConnectionId, Check),
    Publish(Broadcast),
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
    pub edition: u64,
    /// The jobs that clients wait for.
    pub jobs_in_flight: usize,
    /// Received so far from clients that were in the world.
    pub commands: u64,
    /// Clients dropped so far for not reading.
    pub dropped_slow: u64,
    /// World lines of other gateways dropped so far, for want of room.
    pub dropped_chat: u64,
    pub refusals: Refusals,
}

/// How often each limit has refused or dropped a client so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Refusals {
    pub bad_frame: u64,
    pub commands: u64,
    pub messages: u64,
    pub log_in_time: u64,
    pub anonymous: u64,
}
