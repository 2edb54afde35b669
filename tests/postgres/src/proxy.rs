//! A TCP proxy on loopback that puts a server at a distance, and interferes with commits.
//! It reads what clients send, so they cannot use TLS.

mod commits;
mod link;
mod messages;

use std::{
    net::{Ipv4Addr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use self::commits::Commits;
pub use self::commits::{CommitCounts, Hold};
use crate::{Postgres, url_at};

/// Takes connections until it is dropped. While the server is stopped, it closes them at once.
pub struct Proxy {
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    round_trip: Mutex<Duration>,
    round_trips: AtomicU64,
    commits: Commits,
    is_dropped: AtomicBool,
}

impl Proxy {
    /// Adds `round_trip` to the time that each answer of the server takes.
    pub fn start(server: &Postgres, round_trip: Duration) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        proxy.set_round_trip(round_trip);
        let (server_port, shared) = (server.port(), proxy.shared.clone());
        thread::spawn(move || {
            let clients = listener.incoming().take_while(|_| !shared.is_dropped.load(SeqCst));
            for client in clients.flatten() {
                let shared = shared.clone();
                thread::spawn(move || link::serve(&client, server_port, &shared));
            }
        });
        proxy
    }

    /// As [`Postgres::url`], through the proxy.
    pub fn url(&self) -> String {
        url_at(self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Counts for open connections too.
    pub fn set_round_trip(&self, round_trip: Duration) {
        *self.shared.round_trip.lock().unwrap() = round_trip;
    }

    /// How often, over all connections, a client has spoken first or after the server. A pipeline
    /// counts once if it is sent within the added time.
    pub fn round_trips(&self) -> u64 {
        self.shared.round_trips.load(SeqCst)
    }

    /// Sets the chances, from 0 to 1, that a `COMMIT` costs its connection: `before` it reaches
    /// the server, or `after` the server has run it and before the client hears so.
    pub fn cut_commits(&self, before: f64, after: f64) {
        self.shared.commits.cut(before, after);
    }

    /// Keeps every `COMMIT` from the server until the hold is dropped. What came before it passes.
    pub fn hold_commits(&self) -> Hold<'_> {
        self.shared.commits.hold()
    }

    pub fn commits(&self) -> CommitCounts {
        self.shared.commits.counts()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.is_dropped.store(true, SeqCst);
        // Wakes the thread that accepts.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}
