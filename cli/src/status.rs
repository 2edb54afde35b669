//! `tessera status`: the live cluster, as a gateway's operator API tells it.

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use http_body_util::{BodyExt, Limited};
use hyper::{Request, body::Bytes, client::conn::http1, header};
use hyper_util::rt::TokioIo;
use tessera_gateway::shell::admin::{NodeStatus, STATUS_PATH, Status};
use tokio::{net::TcpStream, time::timeout};

use crate::flags::host_and_port;

const TIMEOUT: Duration = Duration::from_secs(5);
const ANSWER_BYTES_MAX: usize = 4 << 20;

type Column = (&'static str, fn(&NodeStatus) -> String);

const COLUMNS: [Column; 12] = [
    ("NODE", |node| node.id.escape_debug().to_string()),
    ("PID", |node| node.pid.to_string()),
    ("ADDRESS", |node| node.address.escape_debug().to_string()),
    ("READY", |node| if node.ready { "yes" } else { "no" }.into()),
    ("CLIENTS", |node| node.connections.to_string()),
    ("ZONES", |node| node.zones.to_string()),
    ("PLAYERS", |node| node.players.to_string()),
    ("MONSTERS", |node| node.monsters.to_string()),
    ("GHOSTS", |node| node.ghosts.to_string()),
    ("HAND-OFFS", |node| node.hand_offs.to_string()),
    ("PATHS", |node| node.path_queries.to_string()),
    ("TICK P99", |node| format!("{:.2} ms", node.tick_ms_p99)),
];

#[derive(clap::Args)]
pub struct Args {
    /// A gateway's operator API: its game port + 2
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7779")]
    #[arg(value_parser = host_and_port)]
    admin: String,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let status = runtime
            .block_on(async { timeout(TIMEOUT, fetch(&self.admin)).await })
            .unwrap_or_else(|_| Err(anyhow!("no answer in {TIMEOUT:?}")))
            .with_context(|| format!("cannot get the status from {}", self.admin))?;
        let text = if self.json { serde_json::to_string(&status)? } else { table(&status.nodes) };
        writeln!(io::stdout(), "{text}").context("cannot write to standard output")?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn fetch(admin: &str) -> anyhow::Result<Status> {
    const WRONG_PORT: &str = "it does not answer as an operator API, which is on the game port + 2";
    let (mut server, connection) =
        http1::handshake(TokioIo::new(TcpStream::connect(admin).await?)).await?;
    tokio::spawn(connection);
    let request = Request::get(STATUS_PATH).header(header::HOST, admin).body(String::new())?;
    let (head, body) = server.send_request(request).await.ok().context(WRONG_PORT)?.into_parts();
    let body =
        Limited::new(body, ANSWER_BYTES_MAX).collect().await.map_err(|error| anyhow!(error))?;
    let body = body.to_bytes();
    ensure!(head.status.is_success(), "{}: {:?}", head.status, excerpt(&body));
    serde_json::from_slice(&body).ok().context(WRONG_PORT)
}

fn excerpt(body: &Bytes) -> String {
    String::from_utf8_lossy(body).chars().take(200).collect()
}

fn table(nodes: &[NodeStatus]) -> String {
    let mut lines = vec![String::new(); nodes.len() + 1];
    for (title, cell) in COLUMNS {
        let cells: Vec<String> = [title.into()].into_iter().chain(nodes.iter().map(cell)).collect();
        let width = cells.iter().map(String::len).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if line.is_empty() {
                format!("{cell:<width$}")
            } else {
                format!("  {cell:>width$}")
            };
        }
    }
    lines.join("\n")
}
