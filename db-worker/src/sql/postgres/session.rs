//! One connection, behind calls that block. It drives the asynchronous client itself, since the
//! blocking one can neither pipeline statements nor give up on a silent server.

use std::{pin::pin, time::Duration};

use futures_util::{TryStreamExt, stream::FuturesOrdered};
use tokio::{
    runtime::{self, Runtime},
    task::yield_now,
};
use tokio_postgres::{Client, config::SslMode};

use super::{
    convert::Parameter,
    statements::{self, Statement},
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
        Ok(Self { client, reactor })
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

    /// All steps are sent, in order, before any answer is awaited.
    pub fn send(&mut self, steps: &[Step], visit: &mut Visitor, timeout: Duration) -> Result<()> {
        let (client, statements) = (&self.client, Vec::from_iter(steps.iter().map(statements::of)));
        let start = async |statement: &Statement| match statement {
            Statement::Script(sql) => client.batch_execute(sql).await.map(|()| None),
            Statement::Query(sql, parameters) | Statement::Runs(sql, parameters) => {
                client.query_typed_raw(sql, parameters.iter().map(Parameter::typed)).await.map(Some)
            }
        };
        self.reactor.run(timeout, async {
            let mut answers = FuturesOrdered::from_iter(statements.iter().map(start));
            for (step, statement) in statements.iter().enumerate() {
                let Some(rows) = answers.try_next().await?.flatten() else { continue };
                let mut rows = pin!(rows);
                while let Some(row) = rows.try_next().await? {
                    let run = match statement {
                        Statement::Runs(..) => row.try_get::<_, i64>(row.len() - 1)? as usize - 1,
                        _ => 0,
                    };
                    visit(step, run, Row(&row))?;
                }
            }
            Ok(())
        })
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
