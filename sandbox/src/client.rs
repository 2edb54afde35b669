//! A client that remembers all it is told, and fails the test at any violation.

use std::{collections::BTreeMap, sync::Arc};

use prost::Message as _;
use tessera_client::{Mirror, ViewEvent};
use tessera_proto::{
    client::{
        ClientEnvelope, CommandResult, Disconnect, Pong, ServerEnvelope, client_envelope,
        server_message::Body,
    },
    frame,
};
use tessera_world::World;

pub struct TestClient {
    pub gateway: u64,
    pub is_open: bool,
    pub answers_pings: bool,
    /// The test sends raw bytes on this connection, so two commands may have the same number.
    pub sends_raw_bytes: bool,
    /// What the socket takes at once. 0 is a client that has stopped reading.
    pub bytes_per_write_max: usize,
    pub mirror: Mirror,
    /// Each with the time at which it came.
    pub messages: Vec<(u64, Body)>,
    pub view_events: Vec<(u64, ViewEvent)>,
    pub results: BTreeMap<u64, CommandResult>,
    pub disconnect: Option<Disconnect>,
    pub last_command: u64,
    pub(crate) writes_this_tick: u32,
    unread: Vec<u8>,
}

impl TestClient {
    pub(crate) fn new(gateway: u64) -> Self {
        Self {
            gateway,
            is_open: true,
            answers_pings: true,
            sends_raw_bytes: false,
            bytes_per_write_max: usize::MAX,
            mirror: Mirror::default(),
            messages: Vec::new(),
            view_events: Vec::new(),
            results: BTreeMap::new(),
            disconnect: None,
            last_command: 0,
            writes_this_tick: 0,
            unread: Vec::new(),
        }
    }

    /// Motions are checked against its maps.
    pub(crate) fn use_world(&mut self, edition: u64, world: &World) {
        for space in world.declared_spaces() {
            self.mirror.set_map(&space.key, Arc::new(space.grid().clone()));
        }
        self.mirror.set_edition(edition);
    }

    /// In a world whose doors all start closed.
    pub fn sees_open(&self, door: &str) -> bool {
        self.mirror.is_door_open(door) == Some(true)
    }

    /// The nodes that have served it, in order.
    pub fn nodes(&self) -> Vec<u64> {
        let reset = |(_, event): &(u64, ViewEvent)| {
            if let ViewEvent::Reset { node } = event { Some(*node) } else { None }
        };
        self.view_events.iter().filter_map(reset).collect()
    }

    /// When the entity came into view, and when it left.
    pub fn sightings(&self, id: u64) -> (Vec<u64>, Vec<u64>) {
        let times = |is_it: &dyn Fn(&ViewEvent) -> bool| {
            self.view_events
                .iter()
                .filter(|(_, event)| is_it(event))
                .map(|(time_ms, _)| *time_ms)
                .collect()
        };
        (
            times(&|event| *event == ViewEvent::Entered { entity: id }),
            times(&|event| matches!(event, ViewEvent::Left { entity, .. } if entity.id == id)),
        )
    }

    /// Returns the bytes of its replies.
    pub(crate) fn receive(&mut self, now_ms: u64, bytes: &[u8]) -> Vec<u8> {
        let mut replies = Vec::new();
        if !self.is_open {
            return replies;
        }
        let unread = [&self.unread, bytes].concat();
        let mut input = &unread[..];
        while let Some(envelope) = frame::take(&mut input, frame::SERVER_ENVELOPE_BYTES_MAX)
            .expect("a frame within the limit")
        {
            for message in ServerEnvelope::decode(envelope).expect("an envelope").messages {
                self.take(now_ms, message.body.expect("a known message"), &mut replies);
            }
        }
        self.unread = input.to_vec();
        replies
    }

    fn take(&mut self, now_ms: u64, body: Body, replies: &mut Vec<u8>) {
        assert_eq!(self.disconnect, None, "{body:?} came after the last message");
        self.messages.push((now_ms, body.clone()));
        match body {
            Body::Ping(ping) if self.answers_pings => {
                let pong = client_envelope::Body::Pong(Pong {
                    ping_sent_ms: ping.sent_ms,
                    ..Pong::default()
                });
                frame::put(&ClientEnvelope { body: Some(pong) }, replies);
            }
            Body::Result(result) => {
                let first = self.results.insert(result.number, result);
                assert!(first.is_none() || self.sends_raw_bytes, "{result:?} came after {first:?}");
            }
            Body::Disconnect(disconnect) => self.disconnect = Some(disconnect),
            body => self.mirror.apply(body, |event| {
                assert!(!matches!(event, ViewEvent::Violation(_)), "{event:?} at {now_ms}");
                self.view_events.push((now_ms, event));
            }),
        }
    }
}
