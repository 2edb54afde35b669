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
    let counted = |total: u64, contained: u64| match contained {
        0 => total.to_string(),
        _ => format!("{total} ({contained} in containers)"),
    };
    let counts = [
        ("characters", audit.characters.to_string()),
        ("containers", audit.containers.to_string()),
        ("items", counted(audit.items, audit.container_items)),
        ("gold", counted(audit.gold, audit.container_gold)),
        ("discrepancies", audit.discrepancies.to_string()),
    ];
    let counts = counts.map(|(name, count)| format!("{name:<15}{count}"));
    [&counts[..], &audit.findings].concat().join("\n")
}
