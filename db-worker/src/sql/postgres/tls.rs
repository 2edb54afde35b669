//! TLS, with its options as libpq means them.

use std::{env, fmt::Display, path::Path, sync::Arc};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    SupportedProtocolVersion,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
    version::{TLS12, TLS13},
};
use tessera_runtime::pem;
use tokio_postgres::{
    Config,
    config::{ChannelBinding, Host, SslMode, SslNegotiation},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::options::{Given, Options, UPGRADE_STEP};
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// `allow` differs from `prefer` only in which it tries first.
const MODES: [(&str, Mode); 6] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Prefer),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];
const BINDINGS: [(&str, ChannelBinding); 3] = [
    ("disable", ChannelBinding::Disable),
    ("prefer", ChannelBinding::Prefer),
    ("require", ChannelBinding::Require),
];
/// With the number after the dot. Only the last two are ever spoken.
const VERSIONS: [(&str, u8); 4] = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
/// In place of a file of roots.
const SYSTEM: &str = "system";

pub struct Tls {
    checks_name: bool,
    /// With none, any certificate will do.
    roots: Option<Given>,
    revocations: Option<Given>,
    /// A client's certificate and its key.
    identity: Option<(Given, Given)>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
    /// The handshake starts at once, with no request for it.
    is_direct: bool,
    variables: Vec<&'static str>,
}

impl Tls {
    /// Also tells `config` what the client itself must know.
    pub fn new(options: &Options, config: &mut Config) -> Result<Self> {
        let bad = |why: String| Err(Error::BadUrl(why));
        let name = |option| options.get(option).map_or(option, |it| it.name);
        let is_system = options.get("sslrootcert").is_some_and(|it| it.value == SYSTEM);
        let mode = match options.choice("sslmode", &MODES)? {
            _ if is_local(config) => Mode::Disable,
            None | Some(Mode::VerifyFull) if is_system => Mode::VerifyFull,
            _ if is_system => {
                return bad(format!(
                    "{}=system needs {}=verify-full",
                    name("sslrootcert"),
                    name("sslmode")
                ));
            }
            mode => mode.unwrap_or(Mode::Prefer),
        };
        let file = |option, usual| {
            let given = options.get(option).cloned().or_else(|| usual_file(option, usual));
            given.filter(|_| mode != Mode::Disable)
        };
        let roots = file("sslrootcert", "root.crt");
        if roots.is_none() {
            let advice = "give sslrootcert=FILE or sslrootcert=system";
            if mode >= Mode::VerifyCa {
                return bad(format!("to verify the server as {} asks, {advice}", name("sslmode")));
            } else if mode != Mode::Disable && options.get("sslcrl").is_some() {
                return bad(format!("to check revocations as {} asks, {advice}", name("sslcrl")));
            }
        }
        let offers = options.choice("sslcertmode", &[("disable", false), ("allow", true)])?;
        let certificate = file("sslcert", "postgresql.crt").filter(|_| offers != Some(false));
        let identity = match (certificate, file("sslkey", "postgresql.key")) {
            (Some(it), None) => return bad(format!("{} {} needs sslkey=FILE", it.name, it.value)),
            (certificate, key) => certificate.zip(key),
        };
        let negotiations = [("postgres", false), ("direct", true)];
        let is_direct =
            options.choice("sslnegotiation", &negotiations)? == Some(true) && !is_local(config);
        if is_direct && mode < Mode::Require {
            return bad(format!(
                "{}=direct needs sslmode=require or stronger",
                name("sslnegotiation")
            ));
        }
        config.ssl_mode(match mode {
            Mode::Disable => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => SslMode::Require,
        });
        if is_direct {
            config.ssl_negotiation(SslNegotiation::Direct);
        }
        if let Some(binding) = options.choice("channel_binding", &BINDINGS)? {
            config.channel_binding(binding);
        }
        Ok(Self {
            checks_name: mode == Mode::VerifyFull,
            revocations: file("sslcrl", "root.crl"),
            roots,
            identity,
            versions: versions(options)?,
            sends_name: options.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true),
            is_direct,
            variables: options.variables(),
        })
    }

    /// Reads the files each time, so that a renewed one needs no restart.
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is light to build"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let verifier = Verifier {
            trusted: self.roots.as_ref().map(|it| self.trust(it, &provider)).transpose()?,
            checks_name: self.checks_name,
            algorithms: provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&self.versions)
            .expect("ring supports both versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.identity {
            None => builder.with_no_client_auth(),
            // Unlike `with_client_auth_cert`, this takes X.509 version 1, which OpenSSL often
            // makes.
            Some((certificate, key)) => {
                let secret: PrivateKeyDer = read(key, "unencrypted key")?.remove(0);
                let signer = provider.key_provider.load_private_key(secret);
                let signer = signer.map_err(|error| fault(key, error))?;
                let own = CertifiedKey::new(read(certificate, "certificate")?, signer);
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(own)))
            }
        };
        config.enable_sni = self.sends_name;
        if self.is_direct {
            config.alpn_protocols = vec![b"postgresql".to_vec()];
        }
        Ok(MakeRustlsConnect::new(config))
    }

    /// Adds to the error of a log-in what the URL does not show.
    pub fn explain(&self, error: Error) -> Error {
        let text = error.to_string();
        let is_handshake = text.contains("TLS handshake");
        match error {
            // An older server takes the handshake for nonsense, and hangs up.
            Error::Disconnected(_) if is_handshake && self.is_direct => Error::Refused(format!(
                "{text}; sslnegotiation=direct (PGSSLNEGOTIATION) needs PostgreSQL 17 or later, with TLS on"
            )),
            Error::Refused(_)
                if (is_handshake || text.contains("channel binding"))
                    && !self.variables.is_empty() =>
            {
                let variables = self.variables.join(", ");
                Error::Refused(format!("{text}; check {variables} ({UPGRADE_STEP})"))
            }
            other => other,
        }
    }

    fn trust(&self, roots: &Given, provider: &Arc<CryptoProvider>) -> Result<Trusted> {
        let certificates = match &*roots.value {
            SYSTEM => rustls_native_certs::load_native_certs().certs,
            _ => read(roots, "certificate")?,
        };
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(certificates.iter().cloned());
        if anchors.is_empty() {
            return Err(fault(roots, "it holds no certificate in PEM"));
        }
        let lists = self.revocations.as_ref().map(|it| read(it, "revocation list")).transpose()?;
        let chains = WebPkiServerVerifier::builder_with_provider(anchors.into(), provider.clone())
            .with_crls(lists.unwrap_or_default())
            .enforce_revocation_expiration()
            .build()
            .map_err(|error| fault(self.revocations.as_ref().unwrap_or(roots), error))?;
        Ok(Trusted { certificates, chains })
    }
}

/// Over a Unix socket a server speaks no TLS, and libpq asks for none.
fn is_local(config: &Config) -> bool {
    config.get_hostaddrs().is_empty()
        && !config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)))
}

fn usual_file(name: &'static str, file_name: &str) -> Option<Given> {
    let file = env::home_dir()?.join(".postgresql").join(file_name);
    file.exists().then(|| Given { name, value: file.to_string_lossy().into() })
}

fn versions(options: &Options) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let min = options.choice("ssl_min_protocol_version", &VERSIONS)?.unwrap_or(2);
    let max = options.choice("ssl_max_protocol_version", &VERSIONS[min.max(2).into()..])?;
    let allowed = min..=max.unwrap_or(3);
    let spoken = [(3, &TLS13), (2, &TLS12)].into_iter();
    Ok(spoken.filter(|(number, _)| allowed.contains(number)).map(|(_, it)| it).collect())
}

/// At least one.
fn read<T: PemObject>(file: &Given, what: &str) -> Result<Vec<T>> {
    let pem = pem::read(Path::new(&file.value)).map_err(|error| fault(file, error))?;
    let all = Vec::from_iter(T::pem_slice_iter(&pem).flatten());
    if all.is_empty() { Err(fault(file, format!("it holds no {what} in PEM"))) } else { Ok(all) }
}

fn fault(Given { name, value }: &Given, why: impl Display) -> Error {
    Error::BadUrl(format!("{name} {value}: {why}"))
}

#[derive(Debug)]
struct Trusted {
    certificates: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
}

#[derive(Debug)]
struct Verifier {
    trusted: Option<Trusted>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type TlsResult<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> TlsResult<ServerCertVerified> {
        use CertificateError::{NotValidForName, NotValidForNameContext, Other};
        use rustls::Error::InvalidCertificate;

        let Some(Trusted { certificates, chains }) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
        match chains.verify_server_cert(own, intermediates, name, ocsp, now) {
            // A self-signed certificate is often marked as an authority's, which rustls refuses
            // of a server. If it is itself a root, that is no reason to doubt it.
            Err(InvalidCertificate(Other(_))) if certificates.contains(own) => {}
            // The name is checked last, so the chain is good.
            Err(InvalidCertificate(NotValidForName | NotValidForNameContext { .. })) => {}
            result => return result,
        }
        if self.checks_name {
            verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
