//! `sslmode` and `sslrootcert`, as libpq means them.

use std::{env, path::PathBuf, sync::Arc};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

enum Roots {
    File(PathBuf),
    System,
}

pub struct Tls {
    mode: Mode,
    /// With none, any certificate will do.
    roots: Option<Roots>,
}

impl Tls {
    pub fn new(sslmode: Option<&str>, sslrootcert: Option<&str>) -> Result<Self> {
        let bad = |why: &str| Err(Error::BadUrl(why.into()));
        let is_system = sslrootcert == Some("system");
        let mode = match sslmode {
            None if is_system => Mode::VerifyFull,
            Some("verify-full") => Mode::VerifyFull,
            _ if is_system => return bad("sslrootcert=system needs sslmode=verify-full"),
            Some("disable") => Mode::Disable,
            None | Some("prefer") => Mode::Prefer,
            Some("require") => Mode::Require,
            Some("verify-ca") => Mode::VerifyCa,
            _ => return bad("sslmode must be disable, prefer, require, verify-ca or verify-full"),
        };
        let usual_file = || Some(env::home_dir()?.join(".postgresql/root.crt"));
        let roots = match sslrootcert {
            _ if mode == Mode::Disable => None,
            Some("system") => Some(Roots::System),
            Some(file) => Some(Roots::File(file.into())),
            None => usual_file().filter(|file| file.exists()).map(Roots::File),
        };
        if roots.is_none() && matches!(mode, Mode::VerifyCa | Mode::VerifyFull) {
            return bad("to verify the server, give sslrootcert=FILE or sslrootcert=system");
        }
        Ok(Self { mode, roots })
    }

    pub fn negotiation(&self) -> SslMode {
        match self.mode {
            Mode::Disable => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => SslMode::Require,
        }
    }

    /// Reads the roots each time, so that a renewed file needs no restart.
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is light to build"
        )]
        let provider = crypto::ring::default_provider();
        let verifier = Verifier {
            trusted: self.roots.as_ref().map(Roots::load).transpose()?,
            checks_name: self.mode == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let config = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        Ok(MakeRustlsConnect::new(config))
    }
}

#[derive(Debug)]
struct Trusted {
    certificates: Vec<CertificateDer<'static>>,
    anchors: RootCertStore,
}

impl Roots {
    fn load(&self) -> Result<Trusted> {
        let name = match self {
            Self::File(file) => file.display().to_string(),
            Self::System => "system".into(),
        };
        let bad = |why: String| Error::BadUrl(format!("sslrootcert {name}: {why}"));
        let certificates = match self {
            Self::File(file) => {
                let bytes = std::fs::read(file).map_err(|error| bad(error.to_string()))?;
                let pem = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
                CertificateDer::pem_slice_iter(pem).flatten().collect()
            }
            Self::System => rustls_native_certs::load_native_certs().certs,
        };
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(certificates.iter().cloned());
        if anchors.is_empty() {
            return Err(bad("it holds no certificate in PEM".into()));
        }
        Ok(Trusted { certificates, anchors })
    }
}

#[derive(Debug)]
struct Verifier {
    trusted: Option<Trusted>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verdict<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        let Some(Trusted { certificates, anchors }) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
        let (parsed, all) = (ParsedCertificate::try_from(own)?, self.algorithms.all);
        match verify_server_cert_signed_by_trust_anchor(&parsed, anchors, intermediates, now, all) {
            // A self-signed certificate is often marked as an authority's, which rustls refuses
            // of a server. If it is itself a root, that is no reason to doubt it.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if certificates.contains(own) => {}
            verdict => verdict?,
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
