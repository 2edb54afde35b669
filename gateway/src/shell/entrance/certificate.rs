//! The certificate that clients are shown. It follows its files, so a renewal needs no restart.

use std::{
    path::PathBuf,
    sync::{Arc, RwLock},
    time::Duration,
};

use anyhow::{Context, anyhow};
use rustls::{
    ServerConfig,
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use tessera_runtime::{settings::Gateway, small_file};
use tokio::{task::spawn_blocking, time::sleep};
use tokio_rustls::TlsAcceptor;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const FILE_BYTES_MAX: usize = 1 << 20;

#[derive(Debug)]
pub struct Certificate {
    files: Files,
    current: RwLock<Arc<CertifiedKey>>,
}

#[derive(Clone, Debug)]
struct Files {
    chain: PathBuf,
    key: PathBuf,
}

/// What the two files hold. The content is compared, since timestamps and links can miss a change.
#[derive(PartialEq)]
struct Pair {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl Certificate {
    pub fn load(settings: &Gateway) -> anyhow::Result<Option<Arc<Self>>> {
        let (Some(chain), Some(key)) = (&settings.tls_certificate, &settings.tls_key) else {
            return Ok(None);
        };
        let files = Files { chain: chain.clone(), key: key.clone() };
        let current = RwLock::new(Arc::new(files.parse(&files.read()?)?));
        Ok(Some(Arc::new(Self { files, current })))
    }

    pub fn acceptor(self: Arc<Self>) -> TlsAcceptor {
        let config = ServerConfig::builder_with_provider(provider().into())
            .with_safe_default_protocol_versions()
            .expect("ring has the default versions");
        Arc::new(config.with_no_client_auth().with_cert_resolver(self)).into()
    }

    pub async fn keep_fresh(self: Arc<Self>) {
        let mut last = None;
        loop {
            sleep(CHECK_INTERVAL).await;
            let files = self.files.clone();
            let Ok(read) = spawn_blocking(move || files.read()).await else { return };
            let read = read.map_err(|error| format!("{error:#}"));
            if last.as_ref() == Some(&read) {
                continue;
            }
            let parse = |pair| self.files.parse(pair).map_err(|error| format!("{error:#}"));
            match read.as_ref().map_err(String::clone).and_then(parse) {
                Ok(renewed) => self.adopt(renewed),
                Err(error) => tracing::warn!("keeping the old TLS certificate: {error}"),
            }
            last = Some(read);
        }
    }

    fn adopt(&self, renewed: CertifiedKey) {
        let mut current = self.current.write().expect("a panic ends the process");
        if current.cert != renewed.cert {
            *current = Arc::new(renewed);
            tracing::info!("took the new TLS certificate in {}", self.files.chain.display());
        }
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.current.read().ok().map(|current| current.clone())
    }
}

impl Files {
    fn read(&self) -> anyhow::Result<Pair> {
        Ok(Pair {
            chain: small_file::read(&self.chain, FILE_BYTES_MAX)
                .with_context(|| self.name_chain())?,
            key: small_file::read(&self.key, FILE_BYTES_MAX).with_context(|| self.name_key())?,
        })
    }

    /// The parser's own errors are left out, since they may quote the key.
    fn parse(&self, pair: &Pair) -> anyhow::Result<CertifiedKey> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pair.chain).collect();
        let chain = (chain.ok().filter(|chain| !chain.is_empty()))
            .with_context(|| format!("{}: expected certificates in PEM", self.name_chain()))?;
        let key = PrivateKeyDer::from_pem_slice(&pair.key).map_err(|_| {
            anyhow!("{}: expected a private key in PEM, unencrypted", self.name_key())
        })?;
        CertifiedKey::from_der(chain, key, &provider()).map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => {
                anyhow!("{} is not the key of {}", self.name_key(), self.name_chain())
            }
            other => anyhow!("cannot use {} with {}: {other}", self.name_chain(), self.name_key()),
        })
    }

    fn name_chain(&self) -> String {
        format!("gateway.tls_certificate {}", self.chain.display())
    }

    fn name_key(&self) -> String {
        format!("gateway.tls_key {}", self.key.display())
    }
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is light to build")]
fn provider() -> CryptoProvider {
    ring::default_provider()
}
