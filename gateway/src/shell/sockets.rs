//! The clients' TCP sockets.
//!
//! They have a poller of their own, which is asked and never waited on. So a client has no task
//! and no buffer here, and its bytes wake nobody.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    mem,
    net::{IpAddr, Shutdown},
    sync::Arc,
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, net::TcpStream};
use rustc_hash::FxHashMap;
use socket2::SockRef;
use tessera_runtime::{net, platform};
use tokio::{
    net::TcpListener,
    sync::{OwnedSemaphorePermit, Semaphore},
};

use crate::core::{ConnectionId, Event, Sockets};

/// The most that one client is heard in one pass. A flood waits in its own socket.
const READ_BYTES_MAX: usize = 4096;
/// Left to itself, the kernel would hold megabytes for a client that has stopped reading. This
/// still carries a megabyte a second over a round trip of 100 ms.
const KERNEL_SEND_BYTES: usize = 128 * 1024;
const EVENTS_PER_POLL: usize = 1024;
/// Closing a socket that has unread input resets it, which can destroy our last frame on its way.
/// So we stop writing, and read on until the client hangs up or this has passed.
const CLOSE_LINGER: Duration = Duration::from_secs(2);
/// Files that clients cannot take, so that links and the operator API always get one.
const FILES_RESERVED: u64 = 128;

pub struct Accepted {
    stream: TcpStream,
    address: IpAddr,
    file: OwnedSemaphorePermit,
}

/// Sends each new client to `sink`. While files run short, they wait in the listener's backlog.
pub async fn accept<E>(listener: TcpListener, sink: flume::Sender<E>, wrap: fn(Accepted) -> E) {
    let limit = net::raise_open_file_limit().unwrap_or(u64::MAX);
    let spare = limit - FILES_RESERVED.min(limit / 2);
    let files = Arc::new(Semaphore::new(spare.min(Semaphore::MAX_PERMITS as u64) as usize));
    let mut warned = false;
    while let Ok(file) = files.clone().acquire_owned().await {
        let Ok(stream) = net::accept(&listener).await.into_std() else { continue };
        // It fails if the client has gone already.
        let Ok(peer) = stream.peer_addr() else { continue };
        if files.available_permits() == 0 && !mem::replace(&mut warned, true) {
            tracing::warn!(limit, "the open-file limit is reached, so further clients must wait");
        }
        let accepted = Accepted { stream: TcpStream::from_std(stream), address: peer.ip(), file };
        if sink.send_async(wrap(accepted)).await.is_err() {
            return;
        }
    }
}

struct Client {
    stream: TcpStream,
    _file: OwnedSemaphorePermit,
    /// Whether it is in `ClientSockets::readable`.
    queued: bool,
    /// The end of its input is waiting, and will raise no further event.
    hung_up: bool,
    /// The core has forgotten it.
    closing: bool,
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
        })
    }

    pub fn is_empty(&self) -> bool {
        self.clients.is_empty()
    }

    pub fn add(&mut self, accepted: Accepted) -> io::Result<(ConnectionId, IpAddr)> {
        let Accepted { mut stream, address, file } = accepted;
        // Where it cannot be set, the kernel's own limit serves.
        let _ = SockRef::from(&stream).set_send_buffer_size(KERNEL_SEND_BYTES);
        self.last_id += 1;
        self.poll.registry().register(
            &mut stream,
            Token(self.last_id as usize),
            Interest::READABLE,
        )?;
        let client = Client { stream, _file: file, queued: false, hung_up: false, closing: false };
        self.clients.insert(self.last_id, client);
        Ok((self.last_id, address))
    }

    /// Reads once from each client that has input, and reports `Received` or `Disconnected`.
    pub fn read(&mut self, mut report: impl FnMut(Event<'_>, &mut Self)) -> io::Result<()> {
        self.find_readable()?;
        let mut buffer = [0; READ_BYTES_MAX];
        for _ in 0..self.readable.len() {
            if let Some(id) = self.readable.pop_front()
                && let Some(event) = self.read_one(id, &mut buffer)
            {
                report(event, self);
            }
        }
        let now = Instant::now();
        while let Some((_, id)) = self.closing.pop_front_if(|(deadline, _)| *deadline <= now) {
            self.clients.remove(&id);
        }
        Ok(())
    }

    fn find_readable(&mut self) -> io::Result<()> {
        // Enough polls to hear of everyone once, and no more however busy they are.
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

    fn read_one<'a>(&mut self, id: ConnectionId, buffer: &'a mut [u8]) -> Option<Event<'a>> {
        let client = self.clients.get_mut(&id)?;
        let (bytes, more) = match client.stream.read(buffer) {
            Ok(bytes @ 1..) => {
                (bytes, bytes == buffer.len() || client.hung_up || !platform::SHORT_READ_REARMS)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => (0, false),
            Err(error) if error.kind() == ErrorKind::Interrupted => (0, true),
            Ok(0) | Err(_) => {
                let client = self.clients.remove(&id)?;
                return (!client.closing).then_some(Event::Disconnected(id));
            }
        };
        client.queued = more;
        if more {
            self.readable.push_back(id);
        }
        (bytes > 0 && !client.closing).then_some(Event::Received(id, &buffer[..bytes]))
    }
}

impl Sockets for ClientSockets {
    /// A socket that has failed takes nothing, and the next pass reports it.
    fn write(&mut self, connection: ConnectionId, bytes: &[u8]) -> usize {
        let client = self.clients.get_mut(&connection);
        client.and_then(|client| client.stream.write(bytes).ok()).unwrap_or(0)
    }

    fn close(&mut self, connection: ConnectionId) {
        let Some(client) = self.clients.get_mut(&connection) else { return };
        client.closing = true;
        match client.stream.shutdown(Shutdown::Write) {
            Ok(()) => self.closing.push_back((Instant::now() + CLOSE_LINGER, connection)),
            Err(_) => drop(self.clients.remove(&connection)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{net, thread};

    use super::*;

    fn connect(sockets: &mut ClientSockets) -> (ConnectionId, net::TcpStream) {
        let listener = net::TcpListener::bind("127.0.0.1:0").unwrap();
        let remote = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (local, peer) = listener.accept().unwrap();
        local.set_nonblocking(true).unwrap();
        let file = Arc::new(Semaphore::new(1)).try_acquire_owned().unwrap();
        let accepted = Accepted { stream: TcpStream::from_std(local), address: peer.ip(), file };
        (sockets.add(accepted).unwrap().0, remote)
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
