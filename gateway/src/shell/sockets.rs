//! The sockets of clients that are past their handshakes.
//!
//! They have a poller of their own, which is polled and never waited on. So a client has no task
//! and no buffer here, and its bytes wake no thread.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    mem,
    net::{self, IpAddr, Shutdown},
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, net::TcpStream};
use rustc_hash::FxHashMap;
use socket2::SockRef;
use tessera_runtime::platform;

use super::{entrance::Place, wrapping::Wrapping};
use crate::core::{ConnectionId, Event, Sockets};

/// The most that is read from one client in one pass. The rest of a flood waits in its socket.
const READ_BYTES_MAX: usize = 4096;
/// Left to itself, the kernel would hold megabytes for a client that has stopped reading. This
/// still carries a megabyte a second over a round trip of 100 ms.
const KERNEL_SEND_BYTES: usize = 128 * 1024;
const EVENTS_PER_POLL: usize = 1024;
/// Closing a socket that has unread input resets it, which can destroy our last frame on its way.
/// So we stop writing, and read on until the client hangs up or this has passed.
const CLOSE_LINGER: Duration = Duration::from_secs(2);
/// How long a WebSocket pong waits for another write that can carry it.
const PONG_WAIT: Duration = Duration::from_millis(250);

pub struct Accepted {
    /// Set not to block.
    pub stream: net::TcpStream,
    pub wrapping: Option<Box<Wrapping>>,
    pub address: IpAddr,
    pub place: Place,
}

struct Client {
    stream: TcpStream,
    wrapping: Option<Box<Wrapping>>,
    _place: Place,
    /// Whether it is in `ClientSockets::readable`.
    queued: bool,
    /// The end of its input is waiting, and will raise no further event.
    hung_up: bool,
    /// The core has forgotten it.
    closing: bool,
}

/// What one read brought.
#[derive(Default)]
struct Heard<'a> {
    /// A piece of the client's frames.
    bytes: &'a [u8],
    /// As in [`Event::Overhead`].
    overhead: u32,
    has_ended: bool,
}

pub struct ClientSockets {
    poll: Poll,
    events: Events,
    clients: FxHashMap<ConnectionId, Client>,
    last_id: ConnectionId,
    /// Those that may have input, each once.
    readable: VecDeque<ConnectionId>,
    /// In order of deadline.
    closing: VecDeque<(Instant, ConnectionId)>,
    /// Also in order of deadline.
    pinged: VecDeque<(Instant, ConnectionId)>,
}

impl ClientSockets {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            poll: Poll::new()?,
            events: Events::with_capacity(EVENTS_PER_POLL),
            clients: FxHashMap::default(),
            last_id: 0,
            readable: VecDeque::new(),
            closing: VecDeque::new(),
            pinged: VecDeque::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.clients.is_empty()
    }

    /// Returns the event that tells the core of the new client.
    pub fn add(&mut self, accepted: Accepted) -> io::Result<Event<'static>> {
        let Accepted { stream, wrapping, address, place } = accepted;
        let mut stream = TcpStream::from_std(stream);
        // Where it cannot be set, the kernel's own limit serves.
        let _ = SockRef::from(&stream).set_send_buffer_size(KERNEL_SEND_BYTES);
        self.last_id += 1;
        self.poll.registry().register(
            &mut stream,
            Token(self.last_id as usize),
            Interest::READABLE,
        )?;
        // Its handshake may have read ahead, which raises no event.
        let queued = wrapping.is_some();
        self.readable.extend(queued.then_some(self.last_id));
        let arrival = match place.shortage() {
            None => Event::Connected(self.last_id, address),
            Some(shortage) => Event::TurnedAway(self.last_id, address, shortage.detail()),
        };
        let client =
            Client { stream, wrapping, _place: place, queued, hung_up: false, closing: false };
        self.clients.insert(self.last_id, client);
        Ok(arrival)
    }

    /// Reads once from each client that has input, and reports what came of it.
    pub fn read(&mut self, mut report: impl FnMut(Event<'_>, &mut Self)) -> io::Result<()> {
        self.find_readable()?;
        let (mut buffer, mut frames) = ([0; READ_BYTES_MAX], Vec::new());
        for _ in 0..self.readable.len() {
            let Some(id) = self.readable.pop_front() else { break };
            let Some(Heard { bytes, overhead, has_ended }) =
                self.read_one(id, &mut buffer, &mut frames)
            else {
                continue;
            };
            if !bytes.is_empty() {
                report(Event::Received(id, bytes), self);
            }
            if overhead > 0 {
                report(Event::Overhead(id, overhead), self);
            }
            if has_ended {
                self.close(id);
                report(Event::Disconnected(id), self);
            }
        }
        let now = Instant::now();
        while let Some((_, id)) = self.closing.pop_front_if(|(deadline, _)| *deadline <= now) {
            self.clients.remove(&id);
        }
        while let Some((_, id)) = self.pinged.pop_front_if(|(deadline, _)| *deadline <= now) {
            if let Some(Client { stream, wrapping: Some(wrapping), .. }) = self.clients.get_mut(&id)
            {
                wrapping.write_pong(stream);
            }
        }
        Ok(())
    }

    fn find_readable(&mut self) -> io::Result<()> {
        // Poll often enough to get one event for every client, and no more, however busy they are.
        for _ in 0..self.clients.len().div_ceil(EVENTS_PER_POLL) {
            match self.poll.poll(&mut self.events, Some(Duration::ZERO)) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            }
            for event in &self.events {
                let id = event.token().0 as ConnectionId;
                let Some(client) = self.clients.get_mut(&id) else { continue };
                client.hung_up |= event.is_read_closed() || event.is_error();
                if !mem::replace(&mut client.queued, true) {
                    self.readable.push_back(id);
                }
            }
            if self.events.iter().count() < EVENTS_PER_POLL {
                break;
            }
        }
        Ok(())
    }

    /// Returns `None` if there is nothing to tell the core.
    fn read_one<'a>(
        &mut self,
        id: ConnectionId,
        buffer: &'a mut [u8],
        frames: &'a mut Vec<u8>,
    ) -> Option<Heard<'a>> {
        let client = self.clients.get_mut(&id)?;
        let (bytes, more) = match client.stream.read(buffer) {
            Ok(bytes @ 1..) => {
                (bytes, bytes == buffer.len() || client.hung_up || !platform::SHORT_READ_REARMS)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => (0, false),
            Err(error) if error.kind() == ErrorKind::Interrupted => (0, true),
            Ok(0) | Err(_) => {
                let client = self.clients.remove(&id)?;
                return (!client.closing).then_some(Heard { has_ended: true, ..Heard::default() });
            }
        };
        client.queued = more;
        if more {
            self.readable.push_back(id);
        }
        let Some(wrapping) = &mut client.wrapping else {
            return (!client.closing)
                .then_some(Heard { bytes: &buffer[..bytes], ..Heard::default() });
        };
        frames.clear();
        let owed_pong = wrapping.owes_pong();
        let has_ended = wrapping.unwrap(&buffer[..bytes], frames).is_err();
        if wrapping.owes_pong() && !owed_pong {
            self.pinged.push_back((Instant::now() + PONG_WAIT, id));
        }
        Some(Heard { bytes: frames, overhead: wrapping.take_overhead(), has_ended })
    }
}

impl Sockets for ClientSockets {
    /// A socket that has failed takes nothing, and the next pass reports it.
    fn write(&mut self, connection: ConnectionId, bytes: &[u8]) -> usize {
        let Some(client) = self.clients.get_mut(&connection) else { return 0 };
        match &mut client.wrapping {
            Some(wrapping) => wrapping.write(bytes, &mut client.stream),
            None => client.stream.write(bytes).unwrap_or(0),
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        let Some(client) = self.clients.get_mut(&connection) else { return };
        if mem::replace(&mut client.closing, true) {
            return;
        }
        if let Some(wrapping) = client.wrapping.take() {
            wrapping.close(&mut client.stream);
        }
        match client.stream.shutdown(Shutdown::Write) {
            Ok(()) => self.closing.push_back((Instant::now() + CLOSE_LINGER, connection)),
            Err(_) => drop(self.clients.remove(&connection)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::shell::entrance::Places;

    fn connect(sockets: &mut ClientSockets) -> (ConnectionId, net::TcpStream) {
        let listener = net::TcpListener::bind("127.0.0.1:0").unwrap();
        let remote = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (local, peer) = listener.accept().unwrap();
        local.set_nonblocking(true).unwrap();
        let place = Places::new(&Default::default(), 1024).take().unwrap();
        let accepted = Accepted { stream: local, wrapping: None, address: peer.ip(), place };
        sockets.add(accepted).unwrap();
        (sockets.last_id, remote)
    }

    /// Each pass that had events, as who sent how many bytes. 0 is a disconnection.
    fn passes_until_empty(sockets: &mut ClientSockets) -> Vec<Vec<(ConnectionId, usize)>> {
        let mut passes = Vec::new();
        while !sockets.is_empty() {
            let mut pass = Vec::new();
            let report = |event: Event<'_>, _: &mut ClientSockets| match event {
                Event::Received(id, bytes) => pass.push((id, bytes.len())),
                Event::Disconnected(id) => pass.push((id, 0)),
                other => panic!("{other:?}"),
            };
            sockets.read(report).unwrap();
            passes.extend((!pass.is_empty()).then_some(pass));
            thread::yield_now();
        }
        passes
    }

    #[test]
    fn a_hang_up_that_comes_with_the_last_bytes_is_seen() {
        let mut sockets = ClientSockets::new().unwrap();
        let (id, mut remote) = connect(&mut sockets);
        remote.write_all(b"bye").unwrap();
        drop(remote);
        assert_eq!(passes_until_empty(&mut sockets), [[(id, 3)], [(id, 0)]]);
    }

    #[test]
    fn a_flood_is_read_a_share_at_a_time() {
        let mut sockets = ClientSockets::new().unwrap();
        let (_, mut remote) = connect(&mut sockets);
        remote.write_all(&[0; 5 * READ_BYTES_MAX]).unwrap();
        drop(remote);
        let passes = passes_until_empty(&mut sockets);
        assert!(passes.iter().all(|pass| pass.len() == 1 && pass[0].1 <= READ_BYTES_MAX));
        assert_eq!(passes.iter().map(|pass| pass[0].1).sum::<usize>(), 5 * READ_BYTES_MAX);
    }

    #[test]
    fn the_kernel_holds_little_for_a_client_that_does_not_read() {
        let mut sockets = ClientSockets::new().unwrap();
        let (id, remote) = connect(&mut sockets);
        let taken: usize = (0..256).map(|_| sockets.write(id, &[0; 1 << 16])).sum();
        let held_by_client = SockRef::from(&remote).recv_buffer_size().unwrap();
        assert!(taken > 0 && taken <= held_by_client + 3 * KERNEL_SEND_BYTES, "{taken}");
    }

    #[test]
    fn a_close_with_unread_input_ends_cleanly_after_the_last_frame() {
        let mut sockets = ClientSockets::new().unwrap();
        let (id, mut remote) = connect(&mut sockets);
        remote.write_all(b"unread").unwrap();
        assert_eq!(sockets.write(id, b"last"), 4);
        sockets.close(id);
        assert_eq!(io::read_to_string(remote).unwrap(), "last");
        assert!(passes_until_empty(&mut sockets).is_empty());
    }
}
