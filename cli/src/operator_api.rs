//! The client of a gateway's operator API.

use std::{env, fmt, io, time::Duration};

use anyhow::{Context, anyhow, ensure};
use http_body_util::{BodyExt, Full, Limited};
use hyper::{Method, Request, StatusCode, body::Bytes, client::conn::http1, header};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use tessera_runtime::{Secret, text::printable};
use tokio::{net::TcpStream, time::timeout};

use crate::flags::host_and_port;

const TIMEOUT: Duration = Duration::from_secs(5);
/// A gateway keeps a connection open no longer than this.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(120);
const ANSWER_BYTES_MAX: usize = 64 << 20;
const TOKEN_VARIABLE: &str = "TESSERA_ADMIN_TOKEN";
/// The gateway's own setting, so that the tools work as they are in its container.
const TOKEN_FILE_VARIABLE: &str = "TESSERA_GATEWAY__ADMIN_TOKEN_FILE";
const WRONG_PORT: &str = "it does not answer as an operator API, which is on the game port + 2";

#[derive(clap::Args)]
pub struct OperatorApi {
    /// A gateway's operator API: its game port + 2
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7779")]
    #[arg(value_parser = host_and_port)]
    admin: String,
    /// A file with its token, if it has one and TESSERA_ADMIN_TOKEN does not hold it
    #[arg(long = "token-file", value_name = "FILE", value_parser = read_token)]
    token: Option<Secret>,
}

/// An answer that is no success.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub body: String,
}

impl OperatorApi {
    pub async fn call<T: DeserializeOwned>(&self, method: Method, path: &str) -> anyhow::Result<T> {
        within(TIMEOUT, self.exchange(method, path, Bytes::new())).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: Bytes) -> anyhow::Result<T> {
        within(TIMEOUT, self.exchange(Method::POST, path, body)).await
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: Bytes) -> anyhow::Result<T> {
        within(UPLOAD_TIMEOUT, self.exchange(Method::PUT, path, body)).await
    }

    async fn exchange(&self, method: Method, path: &str, body: Bytes) -> anyhow::Result<String> {
        let token = self.token()?;
        let socket = TcpStream::connect(&self.admin).await?;
        let (mut server, connection) = http1::handshake(TokioIo::new(socket)).await?;
        tokio::spawn(connection);
        let mut request =
            Request::builder().method(method).uri(path).header(header::HOST, &self.admin);
        if let Some(token) = token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", token.reveal()));
        }
        let response = server.send_request(request.body(Full::new(body))?).await;
        let (head, body) = response.ok().context(WRONG_PORT)?.into_parts();
        let body = Limited::new(body, ANSWER_BYTES_MAX).collect().await;
        let body = body.map_err(|error| anyhow!(error))?.to_bytes();
        let body = String::from_utf8_lossy(&body).into_owned();
        ensure!(head.status.is_success(), Refusal { status: head.status, body });
        Ok(body)
    }

    fn token(&self) -> anyhow::Result<Option<Secret>> {
        let variable = env::var_os(TOKEN_VARIABLE).unwrap_or_default();
        let text = variable.to_string_lossy().trim().to_owned();
        match (&self.token, env::var(TOKEN_FILE_VARIABLE)) {
            (Some(token), _) => Ok(Some(token.clone())),
            _ if !text.is_empty() => checked(text.into()).map(Some).context(TOKEN_VARIABLE),
            (_, Ok(path)) => read_token(&path).map(Some).context(TOKEN_FILE_VARIABLE),
            _ => Ok(None),
        }
    }
}

/// Whether the call that failed with this error is sure to have changed nothing.
pub fn had_no_effect(error: &anyhow::Error) -> bool {
    // Only connecting gives a bare I/O error.
    error.is::<io::Error>()
        || error.downcast_ref().is_some_and(|it: &Refusal| it.status.is_client_error())
}

async fn within<T: DeserializeOwned>(
    limit: Duration,
    exchange: impl Future<Output = anyhow::Result<String>>,
) -> anyhow::Result<T> {
    let body = timeout(limit, exchange).await.map_err(|_| anyhow!("no answer in {limit:?}"))??;
    serde_json::from_str(&body).ok().context(WRONG_PORT)
}

fn read_token(path: &str) -> anyhow::Result<Secret> {
    checked(Secret::read(path.as_ref()).map_err(|error| anyhow!(error.message))?)
}

fn checked(token: Secret) -> anyhow::Result<Secret> {
    token.check_token().map(|()| token).map_err(anyhow::Error::msg)
}

impl fmt::Display for OperatorApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.admin)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = excerpt(&self.body);
        match self.status {
            StatusCode::UNAUTHORIZED => {
                write!(f, "{why}: give gateway.admin_token by --token-file or {TOKEN_VARIABLE}")
            }
            status => write!(f, "{why} ({status})"),
        }
    }
}

/// One short line, since the text is the server's and reaches a terminal.
fn excerpt(body: &str) -> String {
    printable(&String::from_iter(body.chars().take(300)))
}

/// For a path or a query.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
