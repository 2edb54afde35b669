//! What a test does as an operator, by the same jobs: it reads and writes the database, mutes
//! players, and calls the world's hooks.

use prost::Message;
use tessera_proto::{
    client::{Custom, ResultCode, ScriptValue},
    cluster::{
        Act, ActionRecord, LookUp, PlayerKey, TransactForWorld, act, findings::Fault, job, look_up,
        outcome, player_key, transact_for_world::Cause,
    },
    game::{PageQuery, RecordKey, Terms, Write, write},
};

use super::{
    fields::{Answer, Fields, or_nil, table},
    items,
    views::word,
};
use crate::Cluster;

const PAGE_RECORDS_DEFAULT: i64 = 20;
const PAGE_RECORDS_MAX: i64 = 100;

#[derive(Default)]
pub struct Store {
    /// How many puts, mutes and calls there have been, which tells them apart.
    writes: u64,
    /// The `next` of each page so far. A test gets its index, since it is not text.
    cursors: Vec<Vec<u8>>,
}

impl Store {
    pub fn call(&mut self, cluster: &mut Cluster, name: &str, fields: Fields) -> Answer {
        match name {
            "record" => record(cluster, fields),
            "page" => self.page(cluster, fields),
            "container" => container(cluster, fields),
            "put" => self.put(cluster, fields),
            "call" => self.call_hook(cluster, fields),
            "mute" => self.mute(cluster, fields),
            "answer" => answer(cluster, fields),
            _ => unreachable!("only the API has the host"),
        }
    }

    fn page(&mut self, cluster: &mut Cluster, fields: Fields) -> Answer {
        let limit = fields.optional("limit", Fields::whole)?.unwrap_or(PAGE_RECORDS_DEFAULT);
        if !(1..=PAGE_RECORDS_MAX).contains(&limit) {
            return Err(format!("`limit` must be from 1 to {PAGE_RECORDS_MAX}, not {limit}"));
        }
        let after = fields.optional("after", |fields, name| {
            let known = fields.id(name).ok().and_then(|index| self.cursors.get(index as usize));
            known.cloned().ok_or_else(|| "`after` must be the `next` of a page".into())
        })?;
        let query = PageQuery {
            table: fields.text("table")?.into(),
            prefix: fields.optional("prefix", Fields::text)?.unwrap_or_default().into(),
            is_descending: fields.optional("descending", Fields::flag)?.unwrap_or(false),
            after: after.unwrap_or_default(),
            limit: limit as u32,
            ..PageQuery::default()
        };
        let page = cluster.fetch_page(query);
        let next = (!page.next.is_empty()).then(|| {
            self.cursors.push(page.next);
            ScriptValue::entity(self.cursors.len() as u64 - 1)
        });
        let records = page.records.into_iter();
        let records =
            records.map(|it| table([("key", it.key.as_str().into()), ("value", or_nil(it.value))]));
        Ok(table([("records", Vec::from_iter(records).into()), ("next", or_nil(next))]))
    }

    fn put(&mut self, cluster: &mut Cluster, fields: Fields) -> Answer {
        let write = Write {
            record: Some(record_key(fields)?),
            change: fields.0.get("value").cloned().map(write::Change::Put),
            owner: fields.optional("owner", Fields::id)?.unwrap_or(0),
        };
        self.writes += 1;
        let job = TransactForWorld {
            node: *cluster.zones.keys().next().expect("a test ends no node"),
            transactions: vec![Terms { writes: vec![write], ..Terms::default() }],
            // The node's own numbers count up from 0.
            cause: Some(Cause::Number(u64::MAX - self.writes)),
            conditions: Vec::new(),
        };
        let outcome::Kind::WorldTransacted(done) = cluster.apply(job::Kind::TransactForWorld(job))
        else {
            panic!("a living node is not fenced");
        };
        match done.codes().next() {
            Some(ResultCode::Ok) => Ok(ScriptValue::default()),
            code => {
                let reason = word(code.unwrap_or_default().as_str_name(), "RESULT_CODE_");
                Err(format!("the record {:?} was refused as {reason:?}", fields.text("key")?))
            }
        }
    }

    fn mute(&mut self, cluster: &mut Cluster, fields: Fields) -> Answer {
        // The database's clock is not the test's, so a mute has no end of its own.
        let duration_ms = if fields.flag("is_muted")? { u64::MAX } else { 0 };
        self.writes += 1;
        let act = Act {
            key: format!("new {}", self.writes),
            operator: "test".into(),
            name: "mute".into(),
            terms: "{}".into(),
            player: Some(PlayerKey {
                kind: Some(player_key::Kind::Character(fields.id("character")?)),
            }),
            kind: Some(act::Kind::Mute(duration_ms)),
            ..Act::default()
        };
        action(cluster, job::Kind::Act(act)).map(|_| ScriptValue::default())
    }

    /// Gives the id of the action.
    fn call_hook(&mut self, cluster: &mut Cluster, fields: Fields) -> Answer {
        let call =
            Custom { name: fields.text("name")?.into(), fields: fields.table("fields")?.clone() };
        self.writes += 1;
        let key = fields.optional("key", Fields::text)?;
        let act = Act {
            key: key.map_or_else(|| format!("new {}", self.writes), |key| format!("given {key}")),
            attempt: self.writes,
            operator: "test".into(),
            name: "call".into(),
            terms: "{}".into(),
            digest: call.encode_to_vec(),
            kind: Some(act::Kind::Call(call)),
            ..Act::default()
        };
        action(cluster, job::Kind::Act(act)).map(|it| ScriptValue::entity(it.id))
    }
}

fn record_key(fields: Fields) -> Result<RecordKey, String> {
    Ok(RecordKey { table: fields.text("table")?.into(), key: fields.text("key")?.into() })
}

fn record(cluster: &mut Cluster, fields: Fields) -> Answer {
    Ok(or_nil(cluster.fetch_record(record_key(fields)?).and_then(|it| it.value)))
}

fn container(cluster: &mut Cluster, fields: Fields) -> Answer {
    Ok(or_nil(cluster.fetch_container(fields.text("name")?).map(|it| {
        table([
            ("name", it.name.as_str().into()),
            ("owner", or_nil((it.owner != 0).then(|| ScriptValue::entity(it.owner)))),
            ("size", f64::from(it.size).into()),
            ("gold", (it.gold as f64).into()),
            ("items", items::describe(&cluster.setup.world, &it.stacks)),
        ])
    })))
}

/// Nil until the call has been answered.
fn answer(cluster: &mut Cluster, fields: Fields) -> Answer {
    let kind = Some(look_up::Kind::Action(fields.id("action")?));
    let action = action(cluster, job::Kind::LookUp(LookUp { kind, before: 0 }))?;
    let refusal = Some(action.refusal.as_str()).filter(|it| !it.is_empty());
    let answer = table([("refusal", or_nil(refusal)), ("result", or_nil(action.result))]);
    Ok(or_nil((!action.is_pending).then_some(answer)))
}

fn action(cluster: &mut Cluster, job: job::Kind) -> Result<ActionRecord, String> {
    let outcome::Kind::Findings(mut findings) = cluster.apply(job) else {
        panic!("a support job gives findings");
    };
    match findings.fault {
        Some(Fault::Unknown(why) | Fault::Conflict(why) | Fault::Wrong(why)) => Err(why),
        None => Ok(findings.actions.remove(0)),
    }
}
