//! The support tools' calls to the operator API.

use std::{
    env,
    io::{self, Write},
};

use anyhow::Context;
use hyper::Method;
use serde_json::Value;
use tessera_gateway::shell::admin::support::{Action, Request};
use tessera_runtime::settings::SettingError;
use tessera_runtime::text::printable;

use super::text;
use crate::{
    operator_api::{OperatorApi, had_no_effect},
    tool,
};

const OPERATOR_VARIABLES: [&str; 3] = ["TESSERA_OPERATOR", "USER", "USERNAME"];

#[derive(clap::Args)]
pub struct Asking {
    #[command(flatten)]
    api: OperatorApi,
    /// Print the answer as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Acting {
    /// Who is doing it, for the record [default: TESSERA_OPERATOR, or the user's name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Why, for the record. The player does not see it
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Any text, such as a ticket's number. With the same key again, it is not done twice
    #[arg(long, value_name = "TEXT")]
    key: Option<String>,
    #[command(flatten)]
    asking: Asking,
}

impl Asking {
    pub async fn show(&self, path: &str, lines: fn(&Value) -> Vec<String>) -> anyhow::Result<()> {
        self.print(&self.get(path).await?, lines)
    }

    /// `name` is that of the list in each page.
    pub async fn list(
        &self,
        path: &str,
        name: &str,
        limit: usize,
        line: fn(&Value) -> String,
    ) -> anyhow::Result<()> {
        let all = self.gather(path, name, limit).await?;
        self.print(&all, |all| text::list(&all[name]).iter().map(line).collect())?;
        if all["more"] == true && !self.json {
            eprintln!("there are older ones: --limit 0 shows all");
        }
        if let Some(time) = text::time(&all["folded_until_ms"]).filter(|_| !self.json) {
            eprintln!("up to {time}, only openings and the entries of single items are left");
        }
        Ok(())
    }

    /// Page after page, up to `limit` unless that is 0, as one page.
    async fn gather(&self, path: &str, name: &str, limit: usize) -> anyhow::Result<Value> {
        let limit = if limit == 0 { usize::MAX } else { limit };
        let mut rows: Vec<Value> = Vec::new();
        loop {
            let query = rows.last().map(|last| format!("?before={}", last["id"]));
            let mut page = self.get(&format!("{path}{}", query.unwrap_or_default())).await?;
            rows.extend_from_slice(text::list(&page[name]));
            let has_more = page["more"] == true || rows.len() > limit;
            if !has_more || rows.len() >= limit {
                rows.truncate(limit);
                (page[name], page["more"]) = (rows.into(), has_more.into());
                return Ok(page);
            }
        }
    }

    async fn get(&self, path: &str) -> anyhow::Result<Value> {
        self.api
            .call(Method::GET, path)
            .await
            .with_context(|| format!("the look-up through {} failed", self.api))
    }

    fn print(
        &self,
        answer: &Value,
        lines: impl FnOnce(&Value) -> Vec<String>,
    ) -> anyhow::Result<()> {
        let mut out = io::stdout().lock();
        let written = match self.json {
            true => writeln!(out, "{}", printable(&answer.to_string())),
            false => lines(answer).iter().try_for_each(|it| writeln!(out, "{}", printable(it))),
        };
        match written {
            // The reader has closed the pipe, as `head` does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context(tool::CANNOT_PRINT),
        }
    }
}

impl Acting {
    pub async fn act(&self, action: Action) -> anyhow::Result<()> {
        self.asking.print(&self.send(action).await?, |record| vec![text::action(record)])
    }

    pub async fn export(mut self, player: String) -> anyhow::Result<()> {
        let mut export = self.send(Action::Export { player }).await?["export"].take();
        let path = format!("/v1/players/account:{}/actions", export["account"]);
        export["actions"] = self.asking.gather(&path, "actions", 0).await?["actions"].take();
        for character in export["characters"].as_array_mut().into_iter().flatten() {
            let path = format!("/v1/players/character:{}/ledger", character["character"]);
            character["ledger"] = self.asking.gather(&path, "entries", 0).await?["entries"].take();
        }
        leave_out_others(&mut export);
        self.asking.json = true;
        self.asking.print(&export, |_| Vec::new())
    }

    async fn send(&self, action: Action) -> anyhow::Result<Value> {
        let named = |variable| env::var(variable).ok().filter(|name| !name.is_empty());
        let by = self.by.clone().or_else(|| OPERATOR_VARIABLES.into_iter().find_map(named));
        let key = self.key.clone().unwrap_or_else(Request::new_key);
        let request = Request {
            by: by.ok_or_else(|| {
                SettingError("say who you are, with --by or TESSERA_OPERATOR".into())
            })?,
            reason: self.reason.clone().unwrap_or_default(),
            key: Some(key.clone()),
            action,
        };
        let api = &self.asking.api;
        api.post("/v1/actions", serde_json::to_vec(&request)?.into()).await.map_err(|error| {
            let outcome = match had_no_effect(&error) {
                true => format!("not done through {api}"),
                false => format!("{api} may or may not have done it; repeat it with --key {key}"),
            };
            error.context(outcome)
        })
    }
}

/// An export is for the player, who is not to learn the staff's names and notes, or others' names.
fn leave_out_others(export: &mut Value) {
    fn each(list: &mut Value) -> impl Iterator<Item = &mut Value> {
        list.as_array_mut().into_iter().flatten()
    }
    for action in each(&mut export["actions"]) {
        (action["by"], action["reason"]) = (Value::Null, Value::Null);
    }
    let own = Vec::from_iter(each(&mut export["characters"]).map(|it| it["character"].clone()));
    for entry in each(&mut export["characters"]).flat_map(|it| each(&mut it["ledger"])) {
        for side in ["from", "to"] {
            if entry[side].is_object() && !own.contains(&entry[side]["character"]) {
                entry[side]["name"] = Value::Null;
            }
        }
    }
}
