//! One connection through the proxy. The whole delay is spent on the way to the server. It uses
//! threads, since tokio's timers round up to a millisecond.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Shutdown, TcpStream},
    sync::{
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use super::{Shared, commits::Fate, messages};

const READ_BYTES: usize = 64 << 10;
const CHUNKS_IN_FLIGHT_MAX: usize = 4096;
/// The least that the proxy adds unasked: Linux's timer slack of 50 µs, and three threads to wake.
const OVERHEAD: Duration = Duration::from_micros(100);

/// Whole messages that arrived together.
struct Chunk {
    due: Instant,
    bytes: Vec<u8>,
}

struct Link<'a> {
    client: &'a TcpStream,
    server: &'a TcpStream,
    shared: &'a Shared,
    client_spoke_last: AtomicBool,
    /// The client hears nothing more.
    is_cut: AtomicBool,
}

/// Returns once the connection has ended.
pub fn serve(client: &TcpStream, server_port: u16, shared: &Shared) -> io::Result<()> {
    let server = &TcpStream::connect((Ipv4Addr::LOCALHOST, server_port))?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let link =
        Link { client, server, shared, client_spoke_last: false.into(), is_cut: false.into() };
    let (sender, receiver) = mpsc::sync_channel(CHUNKS_IN_FLIGHT_MAX);
    thread::scope(|scope| {
        scope.spawn(|| link.read_requests(sender));
        scope.spawn(|| {
            let _ = link.deliver_requests(receiver);
            // The server runs what it has been sent, and then closes its side.
            server.shutdown(Shutdown::Write)
        });
        let _ = link.relay_answers();
        let _ = server.shutdown(Shutdown::Both);
        client.shutdown(Shutdown::Both)
    })
}

impl Link<'_> {
    fn read_requests(&self, chunks: SyncSender<Chunk>) {
        let (mut client, mut buffer, mut unsent) = (self.client, vec![0; READ_BYTES], Vec::new());
        while let Ok(count @ 1..) = client.read(&mut buffer) {
            let due = Instant::now() + *self.shared.round_trip.lock().unwrap();
            if !self.client_spoke_last.swap(true, SeqCst) {
                self.shared.round_trips.fetch_add(1, SeqCst);
            }
            unsent.extend_from_slice(&buffer[..count]);
            let whole = messages::split(&unsent).map(<[u8]>::len).sum();
            if whole > 0 {
                let rest = unsent.split_off(whole);
                let bytes = std::mem::replace(&mut unsent, rest);
                if chunks.send(Chunk { due, bytes }).is_err() {
                    return;
                }
            }
        }
    }

    /// Returns when the client has gone, or is to be cut off.
    fn deliver_requests(&self, chunks: Receiver<Chunk>) -> io::Result<()> {
        let (mut server, commits) = (self.server, &self.shared.commits);
        for Chunk { due, bytes } in chunks {
            thread::sleep(due.saturating_duration_since(Instant::now() + OVERHEAD));
            let (mut sent, mut end) = (0, 0);
            for message in messages::split(&bytes) {
                let start = end;
                end += message.len();
                if !messages::is_commit(message) {
                    continue;
                }
                if commits.are_held() {
                    server.write_all(&bytes[sent..start])?;
                    sent = start;
                    commits.await_release();
                }
                let last = match commits.draw_fate() {
                    Fate::Pass => continue,
                    Fate::CutBefore => start,
                    Fate::CutAfter => end,
                };
                self.is_cut.store(true, SeqCst);
                return server.write_all(&bytes[sent..last]);
            }
            server.write_all(&bytes[sent..])?;
        }
        Ok(())
    }

    fn relay_answers(&self) -> io::Result<()> {
        let (mut client, mut server, mut buffer) = (self.client, self.server, vec![0; READ_BYTES]);
        while let count @ 1.. = server.read(&mut buffer)? {
            if !self.is_cut.load(SeqCst) {
                self.client_spoke_last.store(false, SeqCst);
                client.write_all(&buffer[..count])?;
            }
        }
        Ok(())
    }
}
