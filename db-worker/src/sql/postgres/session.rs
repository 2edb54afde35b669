//! One connection, behind calls that block. It drives the asynchronous client itself, since the
//! blocking one can neither pipeline statements nor give up on a silent server.

use std::{collections::HashMap, pin::pin, time::Duration};

use futures_util::{
    FutureExt, TryStreamExt,
    future::{join_all, try_join},
    stream::FuturesOrdered,
};
use tokio::{
    runtime::{self, Runtime},
    task::yield_now,
};
use tokio_postgres::{Client, config::SslMode};

use super::{
    ANSWER_TIMEOUT,
    convert::Parameter,
    pooler,
    schema::Schema,
    statements::{self, Gives, Statement},
    target::Target,
};
use crate::{
    error::{Error, Result},
    sql::{Row, Step, Visitor},
};

/// For each host of the URL, unless that gives `connect_timeout`.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// For TLS and the log-in.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Session {
    client: Client,
    /// By their SQL, so there are no more than the program has. `None` behind a pooler, where the
    /// next transaction may meet another server process.
    prepared: Option<HashMap<String, tokio_postgres::Statement>>,
    reactor: Reactor,
}

impl Session {
    pub fn connect(target: &Target) -> Result<Self> {
        let (tls, mut config) = (target.tls.connector()?, target.config.clone());
        let per_host = config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        let hosts = config.get_hosts().len().max(1) as u32;
        let timeout = per_host.saturating_add(HANDSHAKE_TIMEOUT).saturating_mul(hosts);
        let mut reactor = Reactor::new()?;
        let (is_direct, client) = reactor.run(timeout, async {
            let (client, connection) = match config.connect(tls.clone()).await.map_err(Error::from)
            {
                Err(refusal @ Error::Refused(_)) if config.get_ssl_mode() == SslMode::Prefer => {
                    let plain = config.ssl_mode(SslMode::Disable).connect(tls).await;
                    plain.map_err(|_| target.tls.explain(refusal))?
                }
                other => other.map_err(|error| target.tls.explain(error))?,
            };
            // In any other, some names could never be stored.
            let encoding = connection.parameter("server_encoding").unwrap_or("UTF8");
            if !["UTF8", "SQL_ASCII"].contains(&encoding) {
                return Err(Error::Refused(format!("its encoding is {encoding}, not UTF8")));
            }
            tokio::spawn(connection);
            Ok((pooler::is_direct(&client).await?, client))
        })?;
        Ok(Self { client, prepared: is_direct.then(HashMap::new), reactor })
    }

    pub fn find_schema(&mut self, url_sets_path: bool) -> Result<Schema> {
        self.reactor.run(ANSWER_TIMEOUT, Schema::find(&self.client, url_sets_path))
    }

    /// Each transaction sets its own search path, but a statement may be prepared after a commit.
    pub fn settle_in(&mut self, schema: &Schema) -> Result<()> {
        if self.prepared.is_none() {
            return Ok(());
        }
        let sql = format!("SET search_path = {schema}");
        self.reactor.run(ANSWER_TIMEOUT, async { Ok(self.client.batch_execute(&sql).await?) })
    }

    pub fn is_broken(&self) -> bool {
        self.reactor.is_broken || self.client.is_closed()
    }

    /// Takes in whatever the server has said since the last call, such as that it is stopping.
    pub fn has_closed(&mut self) -> bool {
        let _ = self.reactor.run(HANDSHAKE_TIMEOUT, async {
            // The first lets the runtime look at the socket, and the second the connection read it.
            yield_now().await;
            yield_now().await;
            Ok(())
        });
        self.is_broken()
    }

    /// All steps are sent, in order, before any answer is awaited. With `keeps_plans`, a statement
    /// that is new is also prepared, at the end of the same round trip, for its next use.
    pub fn send(
        &mut self,
        schema: &Schema,
        steps: &[Step],
        visit: &mut Visitor,
        timeout: Duration,
        keeps_plans: bool,
    ) -> Result<()> {
        let client = &self.client;
        let statements = Vec::from_iter(steps.iter().map(|step| statements::of(step, schema)));
        let prepared = self.prepared.as_ref().filter(|_| keeps_plans);
        let start = async |statement: &Statement| {
            let (sql, parameters) =
                (&statement.sql, statement.parameters.iter().map(Parameter::typed));
            match prepared.and_then(|prepared| prepared.get(sql)) {
                _ if statement.gives == Gives::Nothing => {
                    client.batch_execute(sql).await.map(|()| None)
                }
                Some(kept) => client.query_raw(kept, parameters.map(|it| it.0)).await.map(Some),
                None => client.query_typed_raw(sql, parameters).await.map(Some),
            }
        };
        let answers = async {
            let mut answers = FuturesOrdered::from_iter(statements.iter().map(start));
            for (step, statement) in statements.iter().enumerate() {
                let Some(rows) = answers.try_next().await?.flatten() else { continue };
                let mut rows = pin!(rows);
                while let Some(row) = rows.try_next().await? {
                    let run = match statement.gives {
                        Gives::Runs => row.try_get::<_, i64>(row.len() - 1)? as usize - 1,
                        _ => 0,
                    };
                    visit(step, run, Row(&row))?;
                }
            }
            Ok(())
        };
        let is_new = |it: &&Statement| {
            it.may_be_prepared && prepared.is_some_and(|all| !all.contains_key(&it.sql))
        };
        let new = join_all(statements.iter().filter(is_new).map(async |statement| {
            let types = Vec::from_iter(statement.parameters.iter().map(|it| it.typed().1));
            Some((statement.sql.clone(), client.prepare_typed(&statement.sql, &types).await.ok()?))
        }));
        let ((), new) = self.reactor.run(timeout, try_join(answers, new.map(Ok)))?;
        if let Some(prepared) = &mut self.prepared {
            prepared.extend(new.into_iter().flatten());
        }
        Ok(())
    }
}

/// Runs the connection's task during calls, and closes its socket when dropped.
struct Reactor {
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
    is_broken: bool,
}

impl Reactor {
    fn new() -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { runtime: Some(runtime.map_err(Error::Io)?), is_broken: false })
    }

    fn run<T>(&mut self, timeout: Duration, call: impl Future<Output = Result<T>>) -> Result<T> {
        let runtime = self.runtime.as_ref().expect("it has not been dropped");
        let answer = runtime.block_on(async { tokio::time::timeout(timeout, call).await });
        let result = answer
            .unwrap_or_else(|_| Err(Error::Disconnected(format!("no answer in {timeout:?}"))));
        self.is_broken |= matches!(result, Err(Error::Disconnected(_)));
        result
    }
}

impl Drop for Reactor {
    /// A plain drop would wait for a look-up of a name, and panic inside another runtime.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
