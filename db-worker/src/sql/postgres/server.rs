//! What the connections to one database share: how to log in, and the world's schema.

use std::time::Instant;

use tessera_runtime::{RotatingSecret, Secret, health::Need};
use tokio_postgres::config::TargetSessionAttrs;

use super::{schema::Schema, session::Session, target::Target};
use crate::error::{Error, Result};

pub struct Server {
    url: RotatingSecret,
    /// As it was at first.
    target: Target,
    /// Found once, since a new user may have another search path.
    pub schema: Schema,
    log_ins: Need,
}

impl Server {
    /// Also gives the first connection.
    pub fn open(url: &RotatingSecret) -> Result<(Self, Session)> {
        let parses = |url: &Secret| Target::parse(url).map(drop).map_err(|it| it.to_string());
        let target = Target::parse(&url.renew(parses))?;
        let mut session = Session::connect(&target)?;
        let schema = session.find_schema(target.sets_search_path())?;
        session.settle_in(&schema)?;
        let log_ins = Need::new("cannot connect to the database");
        Ok((Self { url: url.clone(), target, schema, log_ins }, session))
    }

    /// It holds no password.
    pub fn name(&self) -> String {
        self.target.to_string()
    }

    /// With the credentials that the URL's file holds now.
    pub fn connect(&self) -> Result<Session> {
        let connect = || {
            let url = self.url.renew(|url| self.check_same_place(url));
            let mut target = Target::parse(&url)?;
            // A standby would let it in, and answer from the past.
            target.config.target_session_attrs(TargetSessionAttrs::ReadWrite);
            let mut session = Session::connect(&target)?;
            session.settle_in(&self.schema).map(|()| session)
        };
        match connect() {
            Ok(session) => {
                self.log_ins.handle_success();
                Ok(session)
            }
            // Even a refusal may pass, once the file or the server has the new password.
            Err(cause) => {
                let error = Error::Unavailable(format!("{}: {cause}", self.target));
                self.log_ins.handle_failure(&error, Instant::now());
                Err(error)
            }
        }
    }

    pub fn check_log_in(&self) {
        if self.log_ins.is_failing() {
            let _ = self.connect();
        }
    }

    /// The connections that are open would go on with the old database, and split the world.
    fn check_same_place(&self, url: &Secret) -> std::result::Result<(), String> {
        match Target::parse(url).map_err(|error| error.to_string())? {
            new if new.is_same_place(&self.target) => Ok(()),
            new => Err(format!(
                "it names another database or schema, at {new}; to move there, restart every db-worker"
            )),
        }
    }
}
