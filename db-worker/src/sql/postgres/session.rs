//! One connection, behind calls that block. It drives the asynchronous client itself, since the
//! blocking one can neither pipeline statements nor give up on a silent server.

use std::{collections::HashMap, pin::pin, time::Duration};

use futures_util::{TryStreamExt, stream::FuturesOrdered};
use tokio::runtime::{self, Runtime};
use tokio_postgres::{Client, SimpleQueryMessage, Statement, config::SslMode};

use super::{convert, target::Target};
use crate::{
    error::{Error, Result},
    sql::{Row, Value, Visitor},
};

/// For each host of the URL, unless that gives `connect_timeout`.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// For TLS and the log-in.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Session {
    client: Client,
    /// By their SQL, so there are no more than the program has.
    statements: HashMap<String, Statement>,
    reactor: Reactor,
}

impl Session {
    pub fn connect(target: &Target) -> Result<Self> {
        let (tls, mut config) = (target.tls.connector()?, target.config.clone());
        let per_host = config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        let hosts = config.get_hosts().len().max(1) as u32;
        let timeout = per_host.saturating_add(HANDSHAKE_TIMEOUT).saturating_mul(hosts);
        let mut reactor = Reactor::new()?;
        let client = reactor.run(timeout, async {
            let (client, connection) = match config.connect(tls.clone()).await.map_err(Error::from)
            {
                Err(refusal @ Error::Refused(_)) if config.get_ssl_mode() == SslMode::Prefer => {
                    config.ssl_mode(SslMode::Disable).connect(tls).await.map_err(|_| refusal)?
                }
                other => other?,
            };
            // In any other, some names could never be stored.
            let encoding = connection.parameter("server_encoding").unwrap_or("UTF8");
            if !["UTF8", "SQL_ASCII"].contains(&encoding) {
                return Err(Error::Refused(format!("its encoding is {encoding}, not UTF8")));
            }
            tokio::spawn(connection);
            Ok(client)
        })?;
        Ok(Self { client, statements: HashMap::new(), reactor })
    }

    pub fn is_broken(&self) -> bool {
        self.reactor.is_broken || self.client.is_closed()
    }

    pub fn script(&mut self, sql: &str, timeout: Duration) -> Result<()> {
        self.reactor.run(timeout, async { Ok(self.client.batch_execute(sql).await?) })
    }

    /// Runs a script whose last row is one number.
    pub fn number(&mut self, sql: &str, timeout: Duration) -> Result<u64> {
        let messages =
            self.reactor.run(timeout, async { Ok(self.client.simple_query(sql).await?) })?;
        let number = messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.try_get(0).ok()??.parse().ok(),
            _ => None,
        });
        number.ok_or_else(|| Error::Refused("the server did not answer with a number".into()))
    }

    /// All runs are sent, in order, before any answer is awaited.
    pub fn execute_each(
        &mut self,
        sql: &str,
        runs: &[&[Value]],
        timeout: Duration,
    ) -> Result<Vec<u64>> {
        let Some(first) = runs.first() else { return Ok(Vec::new()) };
        let statement = self.prepare(sql, first, timeout)?;
        let runs = runs.iter().map(|&values| self.client.execute_raw(&statement, values));
        self.reactor
            .run(timeout, async { Ok(FuturesOrdered::from_iter(runs).try_collect().await?) })
    }

    pub fn query(
        &mut self,
        sql: &str,
        values: &[Value],
        visit: &mut Visitor,
        timeout: Duration,
    ) -> Result<()> {
        let statement = self.prepare(sql, values, timeout)?;
        self.reactor.run(timeout, async {
            let mut rows = pin!(self.client.query_raw(&statement, values).await?);
            while let Some(row) = rows.try_next().await? {
                visit(Row(&row))?;
            }
            Ok(())
        })
    }

    fn prepare(&mut self, sql: &str, values: &[Value], timeout: Duration) -> Result<Statement> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        let types = Vec::from_iter(values.iter().map(convert::type_of));
        let statement = self.reactor.run(timeout, async {
            Ok(self.client.prepare_typed(&convert::placeholders(sql), &types).await?)
        })?;
        self.statements.insert(sql.into(), statement.clone());
        Ok(statement)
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
