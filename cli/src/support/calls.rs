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

use super::{stored, text};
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

    async fn gather(&self, path: &str, name: &str, limit: usize) -> anyhow::Result<Value> {
        gather(name, limit, Vec::new(), async |rows| {
            let query = rows.last().map(|last| format!("?before={}", last["id"]));
            self.get(&format!("{path}{}", query.unwrap_or_default())).await
        })
        .await
    }

    async fn whole_ledger(&self, path: &str) -> anyhow::Result<Value> {
        Ok(self.gather(path, "entries", 0).await?["entries"].take())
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
        self.show(action, |record| vec![text::action(record)]).await
    }

    pub async fn show(
        &self,
        action: Action,
        lines: fn(&Value) -> Vec<String>,
    ) -> anyhow::Result<()> {
        self.asking.print(&self.send(action, self.key.clone()).await?, lines)
    }

    /// `name` is that of the list in each page. `next` is given the last row so far, and makes the
    /// action that reads the next page.
    pub async fn list(
        &self,
        name: &str,
        limit: usize,
        next: impl Fn(Option<&Value>) -> Action,
        lines: fn(&Value) -> Vec<String>,
    ) -> anyhow::Result<()> {
        let all = self.gather(name, limit, Vec::new(), next).await?;
        self.asking.print(&all, |all| text::list(&all[name]).iter().flat_map(lines).collect())?;
        if all["more"] == true && !self.asking.json {
            eprintln!("there are more: --limit 0 shows all");
        }
        Ok(())
    }

    pub async fn export(mut self, player: String) -> anyhow::Result<()> {
        let mut export =
            self.send(Action::Export { player }, self.key.clone()).await?["export"].take();
        for character in each(&mut export["characters"]) {
            let player = format!("character:{}", character["character"]);
            let path = format!("/v1/players/{player}/ledger");
            character["ledger"] = self.asking.whole_ledger(&path).await?;
            self.complete(character, "containers", stored::containers_of(player.clone())).await?;
            self.complete(character, "records", stored::records_of(player)).await?;
            for container in each(&mut character["containers"]) {
                let path = stored::ledger_path(container["name"].as_str().unwrap_or_default());
                container["ledger"] = self.asking.whole_ledger(&path).await?;
            }
        }
        let path = format!("/v1/players/account:{}/actions", export["account"]);
        export["actions"] = self.asking.gather(&path, "actions", 0).await?["actions"].take();
        leave_out_others(&mut export);
        self.asking.json = true;
        self.asking.print(&export, |_| Vec::new())
    }

    /// Reads the rest of an exported character's list, if the export has only its first page.
    async fn complete(
        &self,
        character: &mut Value,
        name: &str,
        next: impl Fn(Option<&Value>) -> Action,
    ) -> anyhow::Result<()> {
        let more = character.as_object_mut().and_then(|it| it.remove(&format!("more_{name}")));
        if more == Some(true.into()) {
            let first = text::list(&character[name]).to_vec();
            character[name] = self.gather(name, 0, first, next).await?[name].take();
        }
        Ok(())
    }

    async fn gather(
        &self,
        name: &str,
        limit: usize,
        rows: Vec<Value>,
        next: impl Fn(Option<&Value>) -> Action,
    ) -> anyhow::Result<Value> {
        // Each page is an action, and a key serves only one.
        gather(name, limit, rows, async |rows| {
            self.send(next(rows.last()), self.key.clone().filter(|_| rows.is_empty())).await
        })
        .await
    }

    async fn send(&self, action: Action, key: Option<String>) -> anyhow::Result<Value> {
        let named = |variable| env::var(variable).ok().filter(|name| !name.is_empty());
        let by = self.by.clone().or_else(|| OPERATOR_VARIABLES.into_iter().find_map(named));
        let key = key.unwrap_or_else(Request::new_key);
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

/// Adds page after page to `rows`, up to `limit` unless that is 0, and gives them as one page.
async fn gather(
    name: &str,
    limit: usize,
    mut rows: Vec<Value>,
    page_after: impl AsyncFn(&[Value]) -> anyhow::Result<Value>,
) -> anyhow::Result<Value> {
    let limit = if limit == 0 { usize::MAX } else { limit };
    loop {
        let mut page = page_after(&rows).await?;
        rows.extend_from_slice(text::list(&page[name]));
        let has_more = page["more"] == true || rows.len() > limit;
        if !has_more || rows.len() >= limit {
            rows.truncate(limit);
            (page[name], page["more"]) = (rows.into(), has_more.into());
            return Ok(page);
        }
    }
}

/// An export is for the player, who is not to learn the staff's names and notes, or others' names.
fn leave_out_others(export: &mut Value) {
    for action in each(&mut export["actions"]) {
        (action["by"], action["reason"]) = (Value::Null, Value::Null);
    }
    let own = Vec::from_iter(each(&mut export["characters"]).map(|it| it["character"].clone()));
    let hide_names = |holder: &mut Value| {
        for entry in each(&mut holder["ledger"]) {
            for side in ["from", "to"] {
                if entry[side].is_object() && !own.contains(&entry[side]["character"]) {
                    entry[side]["name"] = Value::Null;
                }
            }
        }
    };
    for character in each(&mut export["characters"]) {
        hide_names(character);
        each(&mut character["containers"]).for_each(hide_names);
    }
}

fn each(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}
