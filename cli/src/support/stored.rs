//! The commands for what scripts store: records and containers.

use serde_json::Value;
use tessera_gateway::shell::admin::support::Action;

use super::{Acting, List, json, player, text};
use crate::operator_api::encoded;

#[derive(clap::Subcommand)]
pub enum RecordCommand {
    /// Show one record
    Get(Which),
    /// Show a table's records in the order of their keys
    List {
        table: String,
        /// Only the keys that start so
        #[arg(long, value_name = "TEXT")]
        prefix: Option<String>,
        /// Only the keys that come after this one
        #[arg(long, value_name = "KEY")]
        after: Option<String>,
        /// How many to show. 0 is all
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
        #[command(flatten)]
        acting: Acting,
    },
    /// Make a record, or replace its value
    Put {
        #[command(flatten)]
        which: Which,
        /// JSON, such as '{"score": 3}'
        #[arg(allow_negative_numbers = true, value_parser = json)]
        value: Value,
        /// The character with which it is exported and deleted [default: the owner that it has]
        #[arg(long, value_name = "PLAYER", value_parser = player)]
        owner: Option<String>,
        /// Only if the record has this version. With 0, only if it does not exist
        #[arg(long, value_name = "VERSION")]
        if_version: Option<u64>,
    },
    /// Remove a record
    Remove {
        #[command(flatten)]
        which: Which,
        /// Only if the record has this version
        #[arg(long, value_name = "VERSION")]
        if_version: Option<u64>,
    },
}

#[derive(clap::Args)]
pub struct Which {
    /// World variables are in the table `variables`
    table: String,
    /// The record's key
    record: String,
    #[command(flatten)]
    acting: Acting,
}

#[derive(clap::Subcommand)]
pub enum ContainerCommand {
    /// Show what is in it
    Show {
        name: String,
        #[command(flatten)]
        acting: Acting,
    },
    /// Show the items and gold that have come to it and gone, the newest first
    Ledger {
        name: String,
        #[command(flatten)]
        list: List,
    },
}

impl RecordCommand {
    pub async fn call(self) -> anyhow::Result<()> {
        match self {
            Self::Get(Which { table, record, acting }) => {
                let read = Action::ReadRecord { table, record };
                acting.show(read, |it| text::record(&it["record"])).await
            }
            Self::List { table, prefix, after, limit, acting } => {
                let next = |last: Option<&Value>| Action::ReadTable {
                    table: table.clone(),
                    prefix: prefix.clone(),
                    after: last.map(|it| text::plain(&it["key"]).into()).or(after.clone()),
                };
                acting.list("records", limit, next, text::record).await
            }
            Self::Put { which: Which { table, record, acting }, value, owner, if_version } => {
                let (player, version) = (owner, if_version);
                acting.act(Action::PutRecord { table, record, value, player, version }).await
            }
            Self::Remove { which: Which { table, record, acting }, if_version } => {
                acting.act(Action::RemoveRecord { table, record, version: if_version }).await
            }
        }
    }
}

impl ContainerCommand {
    pub async fn call(self) -> anyhow::Result<()> {
        match self {
            Self::Show { name, acting } => {
                let read = Action::ReadContainer { name };
                acting.show(read, |it| text::container(&it["container"])).await
            }
            Self::Ledger { name, list: List { limit, asking } } => {
                let path = ledger_path(&name);
                asking.list(&path, "entries", limit, text::entry).await
            }
        }
    }
}

pub fn ledger_path(container: &str) -> String {
    format!("/v1/containers/{}/ledger", encoded(container))
}

/// Here and below: given the last row so far, the result makes the action that reads the next page.
pub fn containers_of(player: String) -> impl Fn(Option<&Value>) -> Action {
    move |last| Action::ReadOwnedContainers {
        player: player.clone(),
        after: last.map(|it| text::plain(&it["name"]).into()),
    }
}

pub fn records_of(player: String) -> impl Fn(Option<&Value>) -> Action {
    move |last| Action::ReadOwnedRecords {
        player: player.clone(),
        after: last.map(|it| ["table", "key"].map(|field| text::plain(&it[field]).into())),
    }
}
