//! `tessera config`: prints the settings in force.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Context;

use crate::{
    dev::{Mode, SupervisorFlags},
    service::MemberFlags,
    tool,
};

#[derive(clap::Args)]
pub struct Args {
    /// Take this command's own defaults too [default: those of a single service]
    command: Option<Mode>,
    /// Print one JSON object, and not TOML
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    member: MemberFlags,
    #[command(flatten)]
    supervisor: SupervisorFlags,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let layers = self.member.over(self.supervisor.layers());
        let settings = match self.command {
            Some(mode) => mode.load(layers)?,
            None => layers.load()?,
        };
        let text = if self.json {
            serde_json::to_string(&settings)? + "\n"
        } else {
            settings.to_toml()?
        };
        io::stdout().write_all(text.as_bytes()).context(tool::CANNOT_PRINT)?;
        Ok(ExitCode::SUCCESS)
    }
}
