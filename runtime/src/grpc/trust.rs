//! How the members of a cluster know one another: by its secret, and maybe by certificates too.

use std::{path::Path, time::Duration};

use anyhow::Context;
use hmac::{Hmac, Mac};
use sha2::Sha256;
use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::Interceptor,
    transport::{Certificate, ClientTlsConfig, Endpoint, Identity, Server, ServerTlsConfig},
};

use crate::{Secret, pem, settings};

const CREDENTIAL_KEY: &str = "authorization";
const CREDENTIAL_PREFIX: &str = "Bearer ";
/// Addresses come and go, so every member's certificate is for this name.
const CERTIFICATE_NAME: &str = "tessera";
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Trust {
    secret: Secret,
    pub(super) pass: SecretInterceptor,
    tls: Option<(ClientTlsConfig, ServerTlsConfig)>,
}

/// Adds the secret to each call.
#[derive(Clone)]
pub struct SecretInterceptor(AsciiMetadataValue);

impl Trust {
    /// Reads the files that the settings name, and finds all that is wrong with them.
    pub fn load(settings: &settings::Cluster) -> anyhow::Result<Self> {
        let secret = settings.secret()?;
        let mut credential: AsciiMetadataValue =
            format!("{CREDENTIAL_PREFIX}{}", secret.reveal()).parse()?;
        credential.set_sensitive(true);
        let trust = Self { secret, pass: SecretInterceptor(credential), tls: read_tls(settings)? };
        trust.server().context(
            "cluster.tls_certificate, cluster.tls_key and cluster.tls_ca are not a certificate, \
             its key and an authority, in PEM",
        )?;
        Ok(trust)
    }

    /// A key that only the members know, and that tells nothing of the secret or of other keys.
    pub(crate) fn key_for(&self, purpose: &str) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(self.secret.reveal().as_bytes());
        mac.expect("a key may have any length").chain_update(purpose).finalize().into_bytes().into()
    }

    pub(super) fn endpoint(&self, address: &str) -> Result<Endpoint, tonic::transport::Error> {
        match &self.tls {
            Some((tls, _)) => {
                Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls.clone())
            }
            None => Endpoint::from_shared(format!("http://{address}")),
        }
    }

    pub(super) fn server(&self) -> Result<Server, tonic::transport::Error> {
        match &self.tls {
            Some((_, tls)) => Server::builder().tls_config(tls.clone()),
            None => Ok(Server::builder()),
        }
    }

    /// Lets a call through if it has the secret, which no service then sees.
    pub(super) fn admit(&self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let credential = request.metadata_mut().remove(CREDENTIAL_KEY);
        let offered = credential.as_ref().map(AsciiMetadataValue::as_bytes);
        match offered.and_then(|bytes| bytes.strip_prefix(CREDENTIAL_PREFIX.as_bytes())) {
            Some(offered) if self.secret.matches(offered) => Ok(request),
            Some(_) => Err(Status::unauthenticated("the two ends differ in cluster.secret")),
            None => Err(Status::unauthenticated(
                "a call needs cluster.secret, as `authorization: Bearer SECRET`",
            )),
        }
    }
}

impl Interceptor for SecretInterceptor {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert(CREDENTIAL_KEY, self.0.clone());
        Ok(request)
    }
}

fn read_tls(
    settings: &settings::Cluster,
) -> anyhow::Result<Option<(ClientTlsConfig, ServerTlsConfig)>> {
    let (Some(certificate), Some(key), Some(authority)) =
        (&settings.tls_certificate, &settings.tls_key, &settings.tls_ca)
    else {
        return Ok(None);
    };
    let identity =
        Identity::from_pem(read_pem(certificate, "tls_certificate")?, read_pem(key, "tls_key")?);
    let authority = Certificate::from_pem(read_pem(authority, "tls_ca")?);
    let client = ClientTlsConfig::new()
        .identity(identity.clone())
        .ca_certificate(authority.clone())
        .domain_name(CERTIFICATE_NAME)
        .timeout(HANDSHAKE_TIMEOUT);
    let server = ServerTlsConfig::new()
        .identity(identity)
        .client_ca_root(authority)
        .timeout(HANDSHAKE_TIMEOUT);
    Ok(Some((client, server)))
}

fn read_pem(file: &Path, key: &str) -> anyhow::Result<Vec<u8>> {
    pem::read(file).with_context(|| format!("{} (cluster.{key})", file.display()))
}
