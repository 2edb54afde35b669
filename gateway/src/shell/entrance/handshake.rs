//! One connection's way in: a PROXY header, TLS and HTTP, each where it applies.

use std::{io, net::IpAddr, time::Duration};

use axum::{Extension, Router};
use tessera_runtime::http;
use tokio::{
    io::AsyncWriteExt,
    net::TcpStream,
    time::{Instant, timeout, timeout_at},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::either::Either;

use super::{
    Place,
    proxies::Proxies,
    web::{self, Upgrade},
};
use crate::shell::{
    sockets::Accepted,
    wrapping::{WebSocket, Wrapping},
};

/// For the PROXY header and TLS together.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// For all the handshakes of a connection that is only to be told why it is refused.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);

type Stream = Either<TcpStream, TlsStream<TcpStream>>;

#[derive(Clone, Copy, Debug)]
pub enum Port {
    Game,
    Web,
}

pub struct Handshakes {
    pub proxies: Proxies,
    pub tls: Option<TlsAcceptor>,
    pub routes: Router,
    pub arrivals: flume::Sender<Accepted>,
}

impl Handshakes {
    pub async fn run(&self, port: Port, mut stream: TcpStream, place: Place) -> io::Result<()> {
        let deadline = Instant::now() + HANDSHAKE_TIMEOUT;
        let header = self.proxies.read_header(stream.peer_addr()?.ip(), &mut stream);
        let address = timeout_at(deadline, header).await??;
        let place = self.count(place, address)?;
        let patience = place.shortage().map_or(Duration::MAX, |_| REFUSAL_TIMEOUT);
        let rest = async {
            let stream = timeout_at(deadline, self.secure(stream)).await??;
            self.upgrade(port, stream, address, place).await
        };
        if let Some(accepted) = timeout(patience, rest).await?? {
            // It fails only when the gateway is stopping.
            let _ = self.arrivals.send_async(accepted).await;
        }
        Ok(())
    }

    /// A proxy carries many clients, so their addresses count and its own does not.
    fn count(&self, place: Place, address: IpAddr) -> io::Result<Place> {
        if self.proxies.trusts(address) {
            return Ok(place);
        }
        place.count_against(address).ok_or_else(|| io::Error::other("too many are being refused"))
    }

    async fn secure(&self, stream: TcpStream) -> io::Result<Stream> {
        match &self.tls {
            Some(tls) => Ok(Either::Right(tls.accept(stream).await?)),
            None => Ok(Either::Left(stream)),
        }
    }

    /// Returns `None` if the client only fetched files.
    async fn upgrade(
        &self,
        port: Port,
        mut stream: Stream,
        mut address: IpAddr,
        mut place: Place,
    ) -> io::Result<Option<Accepted>> {
        let mut websocket = None;
        if let Port::Web = port {
            let upgrade = Upgrade::default();
            let mut routes = self.routes.clone().layer(Extension(upgrade.clone()));
            if let Some(shortage) = place.shortage() {
                routes = web::refusing(routes, shortage);
            }
            let Some(early) = http::converse(&mut stream, routes).await else { return Ok(None) };
            let Some(headers) = upgrade.granted() else {
                return timeout(HANDSHAKE_TIMEOUT, stream.shutdown()).await?.map(|()| None);
            };
            address = self.proxies.forwarded_for(address, headers);
            place = self.count(place, address)?;
            websocket = Some(WebSocket::new(early.to_vec()));
        }
        place.note_client(address);
        let (stream, tls) = match stream {
            Either::Left(stream) => (stream, None),
            Either::Right(secured) => {
                let (stream, tls) = secured.into_inner();
                (stream, Some(tls))
            }
        };
        let wrapping = Wrapping::new(tls, websocket);
        Ok(Some(Accepted { stream: stream.into_std()?, wrapping, address, place }))
    }
}
