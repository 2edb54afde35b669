//! `tessera reload`: has a running cluster change to the world in a folder.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::Context;
use hyper::{Method, StatusCode};
use serde::de::IgnoredAny;
use serde_json::json;
use tessera_gateway::shell::admin::{Published, STATUS_PATH, Status, WORLD_PATH, ZONES_PATH};
use tessera_proto::cluster::Role;
use tessera_runtime::{registry::subcommand, text};
use tessera_world::{FileError, content::Content};

use crate::{
    check,
    operator_api::{OperatorApi, Refusal},
    tool,
    world_source::{self, WorldErrors},
};

pub const TIMEOUT_SECONDS: u32 = 60;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// The world's folder
    dir: PathBuf,
    #[command(flatten)]
    api: OperatorApi,
    /// Fail if a service does not run it after this long. The world stays published all the same
    #[arg(long, value_name = "SECONDS", default_value_t = TIMEOUT_SECONDS)]
    timeout: u32,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

/// How a reload ended.
#[derive(Default)]
pub struct Report {
    /// None if the world was refused.
    edition: Option<u64>,
    errors: Vec<FileError>,
    /// The live services that do not run the edition.
    behind: Vec<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let content = Content::read_dir(&self.dir).map_err(WorldErrors::from);
        let report = match content.and_then(|it| world_source::load(&it).map(|_| it)) {
            Ok(content) => tool::block_on(self.reload(content))
                .with_context(|| format!("cannot reload through {}", self.api))?,
            Err(faulty) => Report::refused(faulty),
        };
        match self.json {
            true => tool::print(report.to_json())?,
            false => report.print().context(tool::CANNOT_PRINT)?,
        }
        let is_done = report.edition.is_some() && report.behind.is_empty();
        Ok(tool::exit_code(is_done))
    }

    async fn reload(&self, content: Content) -> anyhow::Result<Report> {
        // A wrong port or token is told more clearly, and sooner, than in the midst of an upload.
        self.api.call::<IgnoredAny>(Method::GET, ZONES_PATH).await?;
        let edition = match self.api.put(WORLD_PATH, world_source::encode(content)).await {
            Ok(Published { edition }) => edition,
            Err(error) => match error.downcast_ref() {
                Some(Refusal { status: StatusCode::UNPROCESSABLE_ENTITY, body }) => {
                    return Ok(Report::refused(WorldErrors::parse(body)));
                }
                _ => return Err(error),
            },
        };
        let deadline = Instant::now() + Duration::from_secs(self.timeout.into());
        loop {
            // The gateway or the registry may be away for a while, and the reload still end well.
            let behind = self.behind(edition).await;
            if behind.as_ref().is_ok_and(Vec::is_empty) || Instant::now() >= deadline {
                let unknown =
                    || format!("edition {edition} is published, but who runs it is unknown");
                return Ok(Report::published(edition, behind.with_context(unknown)?));
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn behind(&self, edition: u64) -> anyhow::Result<Vec<String>> {
        let Status { mut nodes, .. } = self.api.call(Method::GET, STATUS_PATH).await?;
        nodes.retain(|node| node.role != subcommand(Role::DbWorker) && node.edition < edition);
        Ok(nodes.into_iter().map(|node| node.id).collect())
    }
}

impl Report {
    pub fn refused(WorldErrors(errors): WorldErrors) -> Self {
        Self { errors, ..Self::default() }
    }

    pub fn published(edition: u64, behind: Vec<String>) -> Self {
        Self { edition: Some(edition), behind, ..Self::default() }
    }

    fn to_json(&self) -> serde_json::Value {
        let Self { edition, errors, behind } = self;
        json!({ "edition": edition, "errors": check::to_json(errors), "behind": behind })
    }

    pub fn print(&self) -> io::Result<()> {
        let last = match self.edition {
            None => "the world is refused, and the old one runs on".into(),
            Some(edition) if self.behind.is_empty() => {
                return writeln!(io::stdout(), "running edition {edition}");
            }
            Some(edition) => format!(
                "edition {edition} is published, but these do not run it yet: {}; see their logs",
                self.behind.join(", ")
            ),
        };
        for error in self.errors.iter().map(ToString::to_string).chain([last]) {
            // The text may be the server's, and reaches a terminal.
            writeln!(io::stderr(), "error: {}", error.replace(text::is_control, " "))?;
        }
        Ok(())
    }
}
