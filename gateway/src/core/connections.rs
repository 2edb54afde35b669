//! The reading side of each connection: its frames, its greeting, its rate limits, its pings and
//! its alarm.

use std::{borrow::Cow, collections::BTreeSet, mem};

use prost::Message as _;
use rustc_hash::FxHashMap;
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        ClientEnvelope, Disconnect, DisconnectReason, Ping, client_envelope::Body as Request,
        server_message::Body as Message,
    },
    frame::{self, CLIENT_ENVELOPE_BYTES_MAX},
};
use tessera_world::{Bucket, Rate};

use crate::core::{
    context::Context,
    io::ConnectionId,
    writing::{Handled, disconnect},
};

/// Counts messages of every kind, even refused ones. Past it the client is dropped, since even
/// refusing is work. The burst is twice what our clients hold back while they resume.
const MESSAGES: Rate = Rate { burst: 2048, interval_ms: 1 };

/// The connections that have not ended.
#[derive(Default)]
pub struct Connections {
    by_id: FxHashMap<ConnectionId, Connection>,
    /// One for each connection: the nearest of its deadlines, in any module. It may be too early.
    alarms: BTreeSet<(u64, ConnectionId)>,
}

pub struct Connection {
    has_said_hello: bool,
    /// The start of a frame whose rest has yet to come.
    partial: Vec<u8>,
    heard_ms: u64,
    next_ping_ms: u64,
    alarm_ms: u64,
    messages: Bucket,
    commands: Bucket,
    asset_chunks: Bucket,
}

/// What one read brought, after the start of a frame that earlier reads left.
pub struct Input<'a> {
    bytes: Cow<'a, [u8]>,
    taken: usize,
}

impl Connections {
    pub fn add(&mut self, id: ConnectionId, cx: &Context) {
        let connection = Connection {
            has_said_hello: false,
            partial: Vec::new(),
            heard_ms: cx.now_ms(),
            next_ping_ms: after(cx.now_ms(), cx.config().ping_interval_ms),
            alarm_ms: u64::MAX,
            messages: Bucket::default(),
            commands: Bucket::default(),
            asset_chunks: Bucket::default(),
        };
        self.by_id.insert(id, connection);
        self.set_alarm(id, u64::MAX, cx);
    }

    /// Returns false if the connection had ended already.
    pub fn remove(&mut self, id: ConnectionId) -> bool {
        let Some(connection) = self.by_id.remove(&id) else { return false };
        self.alarms.remove(&(connection.alarm_ms, id));
        true
    }

    pub fn contains(&self, id: ConnectionId) -> bool {
        self.by_id.contains_key(&id)
    }

    pub fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.by_id.get_mut(&id)
    }

    /// The connection whose request is being handled.
    pub fn sender(&mut self, id: ConnectionId) -> &mut Connection {
        self.get_mut(id).expect("nothing is read from a connection that has ended")
    }

    /// In order. It is a copy, since serving a connection may end it.
    pub fn ids(&self) -> BTreeSet<ConnectionId> {
        self.by_id.keys().copied().collect()
    }

    /// `others_ms` is the nearest deadline that other modules have for the connection.
    pub fn set_alarm(&mut self, id: ConnectionId, others_ms: u64, cx: &Context) {
        let Some(connection) = self.by_id.get_mut(&id) else { return };
        let silent_ms = after(connection.heard_ms, cx.config().silence_timeout_ms);
        let alarm_ms = others_ms.min(connection.next_ping_ms).min(silent_ms);
        self.alarms.remove(&(mem::replace(&mut connection.alarm_ms, alarm_ms), id));
        self.alarms.insert((alarm_ms, id));
    }

    /// Returns the connections whose alarm is due, earliest first. Each needs its alarm set again.
    pub fn take_due_alarms(&mut self, now_ms: u64) -> impl Iterator<Item = ConnectionId> + use<> {
        let later = self.alarms.split_off(&(now_ms + 1, 0));
        mem::replace(&mut self.alarms, later).into_iter().map(|(_, id)| id)
    }

    /// Pings a client that has been quiet, and drops one that has been quiet for too long.
    pub fn check_silence(&mut self, id: ConnectionId, cx: &mut Context) -> Handled {
        let Some(connection) = self.by_id.get_mut(&id) else { return Ok(()) };
        let (timeout_ms, interval_ms) =
            (cx.config().silence_timeout_ms, cx.config().ping_interval_ms);
        let now_ms = cx.now_ms();
        if after(connection.heard_ms, timeout_ms) <= now_ms {
            let detail = format!("nothing was heard for {timeout_ms} ms");
            return Err(disconnect(DisconnectReason::Silent, detail));
        }
        // Any message shows that the client is there, so it puts the next ping off.
        connection.next_ping_ms =
            connection.next_ping_ms.max(after(connection.heard_ms, interval_ms));
        if now_ms < connection.next_ping_ms {
            return Ok(());
        }
        connection.next_ping_ms = after(now_ms, interval_ms);
        cx.writer.send(id, Message::Ping(Ping { sent_ms: now_ms }))
    }
}

impl Connection {
    /// Copies `bytes` only if they continue a frame.
    pub fn start_reading<'a>(&mut self, bytes: &'a [u8]) -> Input<'a> {
        if self.partial.is_empty() {
            return Input { bytes: Cow::Borrowed(bytes), taken: 0 };
        }
        let mut joined = mem::take(&mut self.partial);
        joined.extend_from_slice(bytes);
        Input { bytes: Cow::Owned(joined), taken: 0 }
    }

    /// Returns `None` when no whole frame is left. Then call [`Self::finish_reading`].
    pub fn next_request(
        &mut self,
        input: &mut Input,
        cx: &mut Context,
    ) -> Result<Option<Request>, Disconnect> {
        while let Some(envelope) = self.next_envelope(input, cx)? {
            match envelope.body {
                // A client may be pinged before it has said Hello.
                pong @ Some(Request::Pong(_)) => return Ok(pong),
                first if !self.has_said_hello => {
                    check_hello(first)?;
                    self.has_said_hello = true;
                }
                // A newer client has sent a request that this version does not know.
                None => {}
                request => return Ok(request),
            }
        }
        Ok(None)
    }

    /// Keeps the start of the next frame.
    pub fn finish_reading(&mut self, Input { bytes, taken }: Input) {
        // If nothing was taken, the buffer is moved. Otherwise a frame that comes a byte at a time
        // would be copied again for each byte.
        self.partial = if taken == 0 { bytes.into_owned() } else { bytes[taken..].to_vec() };
    }

    fn next_envelope(
        &mut self,
        input: &mut Input,
        cx: &mut Context,
    ) -> Result<Option<ClientEnvelope>, Disconnect> {
        let mut rest = &input.bytes[input.taken..];
        let frame = frame::take(&mut rest, CLIENT_ENVELOPE_BYTES_MAX);
        let Some(frame) = frame.map_err(|error| bad_frame(error, cx))? else { return Ok(None) };
        input.taken = input.bytes.len() - rest.len();
        self.count_messages(1, cx)?;
        let envelope = ClientEnvelope::decode(frame).map_err(|error| bad_frame(error, cx))?;
        self.heard_ms = cx.now_ms();
        Ok(Some(envelope))
    }

    pub fn count_messages(&mut self, count: u32, cx: &mut Context) -> Handled {
        if (0..count).all(|_| self.messages.take(MESSAGES, cx.now_ms())) {
            return Ok(());
        }
        cx.refusals.messages += 1;
        let detail = format!("over {} messages a second", 1000 / MESSAGES.interval_ms);
        Err(disconnect(DisconnectReason::Flooding, detail))
    }

    /// Whether the client may send another command now.
    pub fn take_command(&mut self, cx: &mut Context) -> bool {
        let may = self.commands.take(cx.config().commands, cx.now_ms());
        cx.refusals.commands += u64::from(!may);
        may
    }

    /// Whether the client may fetch another chunk now.
    pub fn take_asset_chunk(&mut self, rate: Rate, cx: &mut Context) -> bool {
        let may = self.asset_chunks.take(rate, cx.now_ms());
        cx.refusals.commands += u64::from(!may);
        may
    }

    pub fn refill_asset_chunks(&mut self) {
        self.asset_chunks = Bucket::default();
    }
}

fn check_hello(first: Option<Request>) -> Handled {
    match first {
        Some(Request::Hello(hello)) if hello.protocol_version == PROTOCOL_VERSION => Ok(()),
        Some(Request::Hello(hello)) => {
            let theirs = hello.protocol_version;
            let detail = format!("this server speaks protocol {PROTOCOL_VERSION}, not {theirs}");
            Err(disconnect(DisconnectReason::WrongVersion, detail))
        }
        _ => Err(disconnect(DisconnectReason::BadFrame, "the first message must be Hello")),
    }
}

fn bad_frame(error: impl ToString, cx: &mut Context) -> Disconnect {
    cx.refusals.bad_frame += 1;
    disconnect(DisconnectReason::BadFrame, error.to_string())
}

/// An interval of 0 means never.
fn after(start_ms: u64, interval_ms: u64) -> u64 {
    if interval_ms == 0 { u64::MAX } else { start_ms.saturating_add(interval_ms) }
}
