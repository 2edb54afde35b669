//! The client of a gateway's operator API.

use std::{fmt, time::Duration};

use anyhow::{Context, anyhow, ensure};
use http_body_util::{BodyExt, Limited};
use hyper::{Method, Request, client::conn::http1, header};
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use tokio::{net::TcpStream, time::timeout};

use crate::flags::host_and_port;

const TIMEOUT: Duration = Duration::from_secs(5);
const ANSWER_BYTES_MAX: usize = 4 << 20;
const WRONG_PORT: &str = "it does not answer as an operator API, which is on the game port + 2";

#[derive(clap::Args)]
pub struct OperatorApi {
    /// A gateway's operator API: its game port + 2
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7779")]
    #[arg(value_parser = host_and_port)]
    admin: String,
}

impl OperatorApi {
    pub async fn call<T: DeserializeOwned>(&self, method: Method, path: &str) -> anyhow::Result<T> {
        let answer = timeout(TIMEOUT, self.exchange(method, path)).await;
        let body = answer.map_err(|_| anyhow!("no answer in {TIMEOUT:?}"))??;
        serde_json::from_str(&body).ok().context(WRONG_PORT)
    }

    async fn exchange(&self, method: Method, path: &str) -> anyhow::Result<String> {
        let socket = TcpStream::connect(&self.admin).await?;
        let (mut server, connection) = http1::handshake(TokioIo::new(socket)).await?;
        tokio::spawn(connection);
        let request = Request::builder().method(method).uri(path).header(header::HOST, &self.admin);
        let response = server.send_request(request.body(String::new())?).await;
        let (head, body) = response.ok().context(WRONG_PORT)?.into_parts();
        let body = Limited::new(body, ANSWER_BYTES_MAX).collect().await;
        let body = body.map_err(|error| anyhow!(error))?.to_bytes();
        let body = String::from_utf8_lossy(&body).into_owned();
        ensure!(head.status.is_success(), "{} ({})", excerpt(&body), head.status);
        Ok(body)
    }
}

impl fmt::Display for OperatorApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.admin)
    }
}

/// One short line, since the text is the server's and reaches a terminal.
fn excerpt(body: &str) -> String {
    body.chars().take(200).flat_map(char::escape_debug).collect()
}
