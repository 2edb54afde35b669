//! The PostgreSQL driver. Its settings last for one transaction, and behind a pooler it prepares no
//! statement. So a pooler may give each transaction another server process.

mod convert;
mod options;
mod pooler;
mod schema;
mod server;
mod session;
mod statements;
mod target;
mod tls;

use std::{sync::Arc, time::Duration};

use tessera_runtime::RotatingSecret;

use self::{
    schema::{HOW_TO_CHOOSE, Schema},
    server::Server,
    session::Session,
    target::Target,
};
use super::{Access, Dialect, Driver, Pace, Step, Visitor, values};
use crate::error::{Error, Result};

/// Longer than `statement_timeout`, so only a server that is frozen or cut off takes this long.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(4);
const SLOW_ANSWER_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Postgres {
    server: Arc<Server>,
    /// `None` until a transaction begins, and from its loss until the next does.
    session: Option<Session>,
    was_lost: bool,
    /// Of the transaction that began last.
    pace: Pace,
}

pub fn name_of(url: &RotatingSecret) -> String {
    Target::parse(&url.last()).map_or_else(|_| "database.url".into(), |target| target.to_string())
}

impl Postgres {
    pub fn open(url: &RotatingSecret) -> Result<Self> {
        let (server, session) = Server::open(url)?;
        Ok(Self { session: Some(session), ..Self::unconnected(Arc::new(server)) })
    }

    fn unconnected(server: Arc<Server>) -> Self {
        Self { server, session: None, was_lost: false, pace: Pace::Quick }
    }

    fn reconnect(&mut self) -> Result<()> {
        self.session = Some(self.server.connect()?);
        if self.was_lost {
            tracing::info!(database = self.server.name(), "connected to the database again");
        }
        Ok(())
    }

    fn send_once(&mut self, steps: &[Step], visit: &mut Visitor) -> Result<()> {
        let lost = || Error::Disconnected("the connection to the database is lost".into());
        let session = self.session.as_mut().ok_or_else(lost)?;
        let schema = &self.server.schema;
        let result = match self.pace {
            Pace::Quick => session.send(schema, steps, visit, ANSWER_TIMEOUT, true),
            Pace::Slow => session.send(schema, steps, visit, SLOW_ANSWER_TIMEOUT, false),
        };
        if let Err(error) = &result
            && session.is_broken()
        {
            let (database, cause) = (self.server.name(), error.to_string());
            tracing::warn!(database, cause, "lost the connection to the database");
            (self.session, self.was_lost) = (None, true);
        }
        result
    }

    fn script(&mut self, sql: String) -> Result<()> {
        self.send_once(&[Step::Script(sql)], &mut |_, _, _| Ok(()))
    }

    /// `None` if the schema does not exist.
    fn schema_holds_world(&mut self) -> Result<Option<bool>> {
        let values = values![self.server.schema.name().to_owned()];
        let (step, mut found) =
            (Step::Statement { sql: Schema::holds_world_query(), values }, None);
        self.send_once(&[step], &mut |_, _, row| row.get(0).map(|it| found = it))?;
        Ok(found)
    }
}

impl Driver for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn sibling(&self, _: Access) -> Result<Box<dyn Driver>> {
        Ok(Box::new(Self::unconnected(self.server.clone())))
    }

    fn has_tables(&mut self) -> Result<bool> {
        Ok(self.schema_holds_world()? == Some(true))
    }

    /// `IF NOT EXISTS` would need the right to make a schema, even where there is one.
    fn prepare_for_tables(&mut self) -> Result<()> {
        if self.schema_holds_world()?.is_some() {
            return Ok(());
        }
        self.script(format!("CREATE SCHEMA {}", self.server.schema)).map_err(|error| match error {
            Error::Refused(cause) => Error::Refused(format!("{cause}; {HOW_TO_CHOOSE}")),
            other => other,
        })
    }

    fn check_log_in(&mut self) {
        self.server.check_log_in();
    }

    fn send(&mut self, steps: &[Step], visit: &mut Visitor) -> Result<()> {
        if let Some(&Step::Begin(_, pace)) = steps.first() {
            self.pace = pace;
            // A connection may have died unnoticed while idle.
            if self.session.as_mut().is_some_and(Session::has_closed) {
                (self.session, self.was_lost) = (None, true);
            }
            if self.session.is_none() {
                self.reconnect()?;
            }
        }
        let result = self.send_once(steps, visit);
        if matches!(result, Err(Error::Contended(_))) {
            // If it fails, the next to wait tries again.
            let _ = self.script(statements::evict_stalled_holders(&self.server.schema));
        }
        result
    }

    fn roll_back(&mut self) {
        if self.script("ROLLBACK".into()).is_err() {
            self.session = None;
        }
    }

    fn reclaim(&mut self) -> Result<()> {
        self.script(statements::vacuum(&self.server.schema))
    }

    /// The disk is the server's.
    fn make_do(&mut self) {}

    fn has_room(&mut self, was_full: bool) -> bool {
        if !was_full {
            return true;
        }
        let steps = [
            Step::Begin(Access::Write, Pace::Quick),
            Step::Script(statements::TRY_FOR_ROOM.into()),
        ];
        let tried = self.send(&steps, &mut |_, _, _| Ok(()));
        self.roll_back();
        // For a user who may make no temporary table, the next valuable is the test.
        !tried.is_err_and(|error| error.is_transient())
    }
}
