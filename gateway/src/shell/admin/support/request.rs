//! The body of `POST /v1/actions`. It is public: add to it, and change nothing.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Deserialize, Serialize)]
pub struct Request {
    /// Who does it.
    pub by: String,
    /// For the record. The player does not see it.
    #[serde(default)]
    pub reason: String,
    /// Makes it safe to send again.
    pub key: Option<String>,
    #[serde(flatten)]
    pub action: Action,
}

impl Request {
    pub fn new_key() -> String {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).expect("the system has randomness");
        format!("{:032x}", u128::from_le_bytes(bytes))
    }
}

/// A `message` is for the player. With no `seconds`, there is no end. A `record` is a record's key.
#[derive(Debug, Deserialize, Serialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Kick {
        player: String,
        message: Option<String>,
    },
    Ban {
        player: String,
        seconds: Option<u64>,
        message: Option<String>,
    },
    Unban {
        player: String,
    },
    Mute {
        player: String,
        seconds: Option<u64>,
    },
    Unmute {
        player: String,
    },
    Teleport {
        player: String,
        to: Option<String>,
        at: Option<[f64; 2]>,
    },
    Grant {
        player: String,
        item: String,
        count: Option<i64>,
    },
    Take {
        player: String,
        item: String,
        count: Option<i64>,
        stack: Option<u64>,
    },
    Export {
        player: String,
    },
    Delete {
        player: String,
    },
    Announce {
        text: String,
    },
    MaxPlayers {
        count: u32,
    },
    StartMaintenance {
        message: Option<String>,
        kick: Option<bool>,
        allow: Option<Vec<String>>,
    },
    EndMaintenance {},
    Call {
        name: String,
        fields: Option<Map<String, Value>>,
    },
    ReadVariables {
        player: String,
    },
    SetVariable {
        player: String,
        name: String,
        value: Value,
    },
    RemoveVariable {
        player: String,
        name: String,
    },
    ReadRecord {
        table: String,
        record: String,
    },
    ReadTable {
        table: String,
        prefix: Option<String>,
        after: Option<String>,
    },
    /// `after` is a table and a key.
    ReadOwnedRecords {
        player: String,
        after: Option<[String; 2]>,
    },
    /// `player` is the owner.
    PutRecord {
        table: String,
        record: String,
        value: Value,
        player: Option<String>,
        version: Option<u64>,
    },
    RemoveRecord {
        table: String,
        record: String,
        version: Option<u64>,
    },
    ReadContainer {
        name: String,
    },
    ReadOwnedContainers {
        player: String,
        after: Option<String>,
    },
}
