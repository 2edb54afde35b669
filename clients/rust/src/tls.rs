//! Whom a client trusts to vouch for a gateway.

use std::{io, sync::Arc};

use tessera_world::text;
use tokio::net::TcpStream;
use tokio_rustls::{
    TlsConnector,
    client::TlsStream,
    rustls::{
        self, ClientConfig, RootCertStore,
        crypto::ring,
        pki_types::{CertificateDer, ServerName, pem::PemObject},
    },
};

use crate::Error;

/// For [`Client::connect_tls`](crate::Client::connect_tls). Any number of clients can share one.
#[derive(Clone, Debug)]
pub struct Tls(Arc<ClientConfig>);

impl Tls {
    /// Trusts the operating system's certificate authorities.
    pub fn system() -> Result<Self, Error> {
        Self::trusting(rustls_native_certs::load_native_certs().certs, "the system has none")
    }

    /// Trusts only the certificates in the text of a PEM file.
    pub fn with_authorities(pem: &[u8]) -> Result<Self, Error> {
        let pem = text::decode_lossy(pem);
        let certificates = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>();
        let certificates =
            certificates.map_err(|cause| Error::NoAuthority(format!("bad PEM: {cause}")))?;
        Self::trusting(certificates, "expected a certificate in PEM")
    }

    fn trusting(certificates: Vec<CertificateDer>, if_none: &str) -> Result<Self, Error> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        if roots.is_empty() {
            return Err(Error::NoAuthority(if_none.to_owned()));
        }
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
        let provider = ring::default_provider();
        let config = ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .expect("ring has the default versions")
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self(config.into()))
    }

    pub(crate) async fn secure(
        &self,
        address: &str,
        tcp: TcpStream,
    ) -> io::Result<TlsStream<TcpStream>> {
        let host = address.rsplit_once(':').map_or(address, |(host, _)| host);
        let name = ServerName::try_from(host.trim_matches(['[', ']']).to_owned());
        let handshake =
            TlsConnector::from(self.0.clone()).connect(name.map_err(io::Error::other)?, tcp);
        handshake.await.map_err(|error| match error.get_ref().and_then(|it| it.downcast_ref()) {
            Some(rustls::Error::InvalidMessage(_)) => io::Error::other("it does not speak TLS"),
            _ => error,
        })
    }
}
