//! `tessera audit`: checks what is stored.

use std::process::ExitCode;

use tessera_db_worker::{Audit, Database};

use crate::{flags::DatabaseToolFlags, tool};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: DatabaseToolFlags,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let json = self.flags.json;
        let audit = Database::audit(&self.flags.location()?)?;
        let text = if json { serde_json::to_string(&audit)? } else { describe(&audit) };
        tool::print(text)?;
        Ok(tool::exit_code(audit.discrepancies == 0))
    }
}

pub fn describe(audit: &Audit) -> String {
    let counts = [
        ("characters", audit.characters),
        ("items", audit.items),
        ("gold", audit.gold),
        ("discrepancies", audit.discrepancies),
    ];
    let counts = counts.map(|(name, count)| format!("{name:<15}{count}"));
    [&counts[..], &audit.findings].concat().join("\n")
}
