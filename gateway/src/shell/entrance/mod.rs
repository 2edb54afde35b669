//! Takes clients from the game port and the web port through their handshakes.
//!
//! It has a thread of its own, so that a storm of TLS handshakes or downloads delays no tick.

mod address_counts;
mod certificate;
mod handshake;
mod places;
mod proxies;
mod turns;
mod web;

use std::{net::SocketAddr, pin::pin, sync::Arc, thread};

use anyhow::Context;
use tessera_runtime::{metrics, net, settings::Gateway};
use tokio::{
    net::TcpListener,
    runtime::{self, Handle},
    sync::oneshot,
};

pub use self::places::{Place, Places};
use self::{
    certificate::Certificate,
    handshake::{Handshakes, Port},
    proxies::Proxies,
    turns::Turns,
};
use super::{http::Site, sockets::Accepted, zones::ZoneMap};

/// When it is full, handshakes that have finished wait.
const ARRIVALS_MAX: usize = 256;
const DISK_THREADS_MAX: usize = 4;

/// What the entrance reads from disk.
pub struct EntranceFiles {
    certificate: Option<Arc<Certificate>>,
    site: Site,
}

impl EntranceFiles {
    pub fn load(settings: &Gateway) -> anyhow::Result<Self> {
        let site = match &settings.web_dir {
            Some(path) => Site::folder(path)
                .with_context(|| format!("cannot serve gateway.web_dir {}", path.display()))?,
            None => Site::embedded(tessera_web::game()),
        };
        Ok(Self { certificate: Certificate::load(settings)?, site })
    }
}

/// Both ports are bound, and clients wait in their backlogs.
pub struct Entrance {
    pub game_address: SocketAddr,
    pub web_address: SocketAddr,
    listeners: [(Port, TcpListener); 2],
    thread: Thread,
}

/// Clients that are ready to play. Dropping it closes the ports.
pub struct Arrivals {
    accepted: flume::Receiver<Accepted>,
    _thread: Thread,
}

impl Entrance {
    pub fn bind(settings: &Gateway) -> anyhow::Result<Self> {
        let thread = Thread::start().context("cannot start the thread for handshakes")?;
        let (game, web) = {
            let _on_its_thread = thread.runtime.enter();
            (net::listen(settings.game_address())?, net::listen(settings.web_address())?)
        };
        Ok(Self {
            game_address: game.local_addr()?,
            web_address: web.local_addr()?,
            listeners: [(Port::Game, game), (Port::Web, web)],
            thread,
        })
    }

    pub fn open(self, settings: &Gateway, files: EntranceFiles, zone_map: ZoneMap) -> Arrivals {
        let (EntranceFiles { certificate, site }, runtime) = (files, &self.thread.runtime);
        let (arrivals, accepted) = flume::bounded(ARRIVALS_MAX);
        metrics::watch_channel("arrivals", &arrivals);
        let handshakes = Arc::new(Handshakes {
            proxies: Proxies::new(settings),
            tls: certificate.clone().map(Certificate::acceptor),
            routes: web::routes(settings, site, zone_map),
            arrivals,
        });
        if let Some(certificate) = certificate {
            runtime.spawn(certificate.keep_fresh());
        }
        let places = Places::new(settings, net::raise_open_file_limit().unwrap_or(u64::MAX));
        for (port, listener) in self.listeners {
            runtime.spawn(admit(port, listener, places.clone(), handshakes.clone()));
        }
        Arrivals { accepted, _thread: self.thread }
    }
}

impl Arrivals {
    pub async fn send_to<E>(self, sink: flume::Sender<E>, wrap: fn(Accepted) -> E) {
        while let Ok(accepted) = self.accepted.recv_async().await
            && sink.send_async(wrap(accepted)).await.is_ok()
        {}
    }
}

async fn admit(
    port: Port,
    listener: TcpListener,
    places: Arc<Places>,
    handshakes: Arc<Handshakes>,
) {
    let mut turns = Turns::new(match port {
        Port::Game => "game_handshakes",
        Port::Web => "web_handshakes",
    });
    loop {
        // `accept` waits after an error. The future is kept while handshakes end, so that they do
        // not cut that wait short.
        let mut accepting = pin!(net::accept(&listener));
        let stream = loop {
            tokio::select! {
                biased;
                () = turns.reap() => {}
                stream = &mut accepting => break stream,
            }
        };
        let (Some(place), handshakes) = (places.take(), handshakes.clone()) else { continue };
        let handshake = async move {
            if let Err(error) = handshakes.run(port, stream, place).await {
                tracing::debug!(%error, ?port, "a client's handshake failed");
            }
        };
        turns.start(handshake).await;
    }
}

/// Dropping it ends the thread, and every task on it.
struct Thread {
    runtime: Handle,
    _alive: oneshot::Sender<()>,
}

impl Thread {
    fn start() -> std::io::Result<Self> {
        let mut builder = runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().max_blocking_threads(DISK_THREADS_MAX).build()?;
        let (alive, dropped) = oneshot::channel();
        let started = Self { runtime: runtime.handle().clone(), _alive: alive };
        thread::Builder::new().name("entrance".into()).spawn(move || runtime.block_on(dropped))?;
        Ok(started)
    }
}
