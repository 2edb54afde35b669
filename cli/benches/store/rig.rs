//! What the cases run on: one PostgreSQL server, a new database for each measurement, and clusters.

use std::{process::Command, sync::OnceLock, time::Duration};

use tessera_test_postgres::{Postgres, Proxy, psql};

use crate::{
    Options,
    cases::{Case, HUNT},
    harness::Sandbox,
    tessera,
};

pub struct Rig {
    pub options: Options,
    pub server: Postgres,
    /// Set once the server's own database has pgbench's tables.
    pub has_pgbench_tables: OnceLock<()>,
}

/// A database that starts empty. It is removed when this is dropped, so that its vacuuming does not
/// slow the next measurement.
pub struct Scratch<'a>(&'a Postgres);

/// A way to the server.
pub struct Route {
    _proxy: Option<Proxy>,
    /// Of the server's own database.
    pub url: String,
}

impl Rig {
    pub fn new(options: Options) -> Self {
        let server = Postgres::start_with_defaults();
        Self { options, server, has_pgbench_tables: OnceLock::new() }
    }

    pub fn seconds_or(&self, default: u16) -> u16 {
        self.options.seconds.unwrap_or(default)
    }

    pub fn delay(&self) -> Duration {
        Duration::from_millis(self.options.delay_ms.into())
    }

    pub fn hunt(&self) -> Case {
        Case { players: self.options.players, ..HUNT }
    }

    pub fn scratch(&self) -> Scratch<'_> {
        psql(&self.server.url(), "CREATE DATABASE scratch");
        Scratch(&self.server)
    }

    pub fn route(&self, round_trip: Duration) -> Route {
        let proxy = (!round_trip.is_zero()).then(|| Proxy::start(&self.server, round_trip));
        Route { url: proxy.as_ref().map_or_else(|| self.server.url(), Proxy::url), _proxy: proxy }
    }

    /// The `tessera dev` of a case, and its folder. With no URL it runs on SQLite.
    pub fn prepare(&self, case: &Case, url: Option<String>) -> (Sandbox, Command) {
        let flags = url.map_or(String::new(), |url| format!("--database {url}"));
        let (sandbox, dev) = tessera::prepare(case, &self.options.city, &flags);
        let Some(binary) = &self.options.binary else { return (sandbox, dev) };
        let mut other = Command::new(binary);
        other.args(dev.get_args()).current_dir(sandbox.path(""));
        for (name, value) in dev.get_envs() {
            match value {
                Some(value) => other.env(name, value),
                None => other.env_remove(name),
            };
        }
        (sandbox, other)
    }
}

impl Scratch<'_> {
    /// Its URL, by the same way as that of the server's own database.
    pub fn url_like(&self, url: &str) -> String {
        format!("{}/scratch", url.rsplit_once('/').expect("it names a database").0)
    }

    pub fn direct_url(&self) -> String {
        self.url_like(&self.0.url())
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        psql(&self.0.url(), "DROP DATABASE scratch WITH (FORCE)");
    }
}
