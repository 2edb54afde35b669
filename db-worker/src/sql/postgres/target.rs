//! Reads a `postgres://` URL. No error repeats it, since it may hold a password.

use std::{env, fmt, time::Duration};

use tessera_runtime::Secret;
use tokio_postgres::{Config, config::Host};

use super::{
    options::{Options, UPGRADE_STEP},
    session::CONNECT_TIMEOUT,
    tls::Tls,
};
use crate::error::{Error, Result};

const DEFAULT_PORT: u16 = 5432;
/// Slow work has no time limit to speak of, so only these probes find a server that has vanished.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Target {
    pub config: Config,
    pub tls: Tls,
}

impl Target {
    pub fn parse(url: &Secret) -> Result<Self> {
        match Self::parse_with(url, |name| Some(env::var_os(name)?.to_string_lossy().into())) {
            Err(Error::BadUrl(why)) if why.contains("PG") => {
                Err(Error::BadUrl(format!("{why} ({UPGRADE_STEP})")))
            }
            other => other,
        }
    }

    fn parse_with(url: &Secret, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        // The client would read any other text as `key=value` pairs, and repeat them in its errors.
        if !["postgres://", "postgresql://"].iter().any(|it| url.reveal().starts_with(it)) {
            return Err(Error::BadUrl("expected a postgres:// URL".into()));
        }
        let (address, query) = url.reveal().split_once('?').unwrap_or((url.reveal(), ""));
        // Otherwise a piece of a password could be taken for the host, and shown.
        if query.contains('@') || address.matches('@').count() > 1 {
            let advice = "in a name, password or option, write @ as %40 and ? as %3F";
            return Err(Error::BadUrl(advice.into()));
        }
        // The client knows few of libpq's options for TLS, and none of its variables.
        let (options, rest) = Options::take(query, &variable)?;
        let mut config: Config = format!("{address}?{rest}").parse()?;
        if config.get_hosts().is_empty() {
            return Err(Error::BadUrl("the URL names no host".into()));
        }
        let tls = Tls::new(&options, &mut config)?;
        if let (None, Some(password)) = (config.get_password(), variable("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        if !query.contains("keepalives") {
            config.keepalives_idle(KEEPALIVE_INTERVAL).keepalives_interval(KEEPALIVE_INTERVAL);
        }
        if config.get_application_name().is_none() {
            config.application_name("tessera");
        }
        Ok(Self { config, tls })
    }

    pub fn sets_search_path(&self) -> bool {
        let options = self.config.get_options().unwrap_or_default();
        options.to_ascii_lowercase().replace('-', "_").contains("search_path")
    }

    /// Whether both lead to the same tables, whoever logs in.
    pub fn is_same_place(&self, other: &Self) -> bool {
        let place = |it: &Self| {
            // With no name, the database is the one that is named after the user.
            let database = it.config.get_dbname().or(it.config.get_user()).map(String::from);
            let options = it.config.get_options().map(String::from);
            (it.to_string(), it.config.get_hostaddrs().to_vec(), database, options)
        };
        place(self) == place(other)
    }
}

/// The URL without its user, password and options.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = self.config.get_ports();
        let hosts = self.config.get_hosts().iter().enumerate().map(|(index, host)| {
            let port = ports.get(index).or(ports.first()).unwrap_or(&DEFAULT_PORT);
            match host {
                Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
                Host::Tcp(name) => format!("{name}:{port}"),
                #[cfg(unix)]
                Host::Unix(folder) => format!("{}:{port}", folder.display()),
            }
        });
        let (hosts, name) = (Vec::from_iter(hosts).join(","), self.config.get_dbname());
        let url = format!("postgres://{hosts}/{}", name.unwrap_or_default());
        f.write_str(&url.replace(char::is_control, " "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(url: &str, expected: &str) {
        let target = Target::parse(&url.to_owned().into());
        let shown = target.map_or_else(|error| error.to_string(), |target| target.to_string());
        assert!(shown.contains(expected) && !shown.contains("sesame"), "{shown}");
    }

    #[test]
    fn neither_a_name_nor_an_error_shows_the_password() {
        check("postgres://ada:sesame@db/game?sslmode=require", "postgres://db:5432/game");
        check("postgresql://[::1]:1,b:2/game?password=sesame", "postgres://[::1]:1,b:2/game");
        check("postgres://ada:open@sesame@db/game", "write @ as %40");
        check("postgres://ada:open?sesame@db/game", "? as %3F");
        check("postgres://db/game?password=open@sesame", "write @ as %40");
        check("postgres://ada:sesame/game", "invalid value for option `port`");
        check("postgres://ada:sesame@/game", "names no host");
        check("postgres://ada:sesame@db/game?sslmode=on", "sslmode must be");
        check("postgres://ada:sesame@db/game?colour=red", "unknown option `colour`");
        check("postgres://db/game?sslpassword=sesame", "unknown option `sslpassword`");
        check("sesame=1", "expected a postgres:// URL");
    }

    /// `variables` is as `A=1 B=2`.
    fn parse(query: &str, variables: &str) -> Result<Target> {
        let variable = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
        };
        Target::parse_with(&format!("postgres://ada@{query}").into(), variable)
    }

    #[test]
    fn the_url_wins_over_a_variable_and_sslmode_over_its_older_form() {
        use tokio_postgres::config::SslMode::{Disable, Prefer, Require};
        for (query, variables, expected) in [
            ("db", "PGSSLMODE=", Prefer),
            ("db", "PGSSLMODE=require", Require),
            ("db", "PGREQUIRESSL=1", Require),
            ("db", "PGREQUIRESSL=0", Prefer),
            ("db", "PGREQUIRESSL=1 PGSSLMODE=disable", Disable),
            ("db", "PGSSLROOTCERT=system", Require),
            ("db?sslmode=disable", "PGSSLMODE=require", Disable),
            ("db?requiressl=1", "PGSSLMODE=disable", Require),
            ("db?ssl%6Dode=require", "", Require),
            #[cfg(unix)]
            ("%2Frun%2Fpostgresql", "PGSSLMODE=verify-full", Disable),
        ] {
            let mode = parse(query, variables).unwrap().config.get_ssl_mode();
            assert_eq!(mode, expected, "{query} {variables}");
        }
    }

    #[test]
    fn a_protection_that_cannot_be_given_is_refused_by_its_name() {
        for (option, variable, value) in [
            ("gssencmode", "PGGSSENCMODE", "require"),
            ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
            ("requirepeer", "PGREQUIREPEER", "postgres"),
            ("service", "PGSERVICE", "game"),
            ("sslcertmode", "PGSSLCERTMODE", "require"),
            ("sslcrldir", "PGSSLCRLDIR", "lists"),
            ("sslmode", "PGSSLMODE", "verify_full"),
            ("sslnegotiation", "PGSSLNEGOTIATION", "direct"),
            ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", "TLSv1.1"),
            ("channel_binding", "PGCHANNELBINDING", "yes"),
        ] {
            let in_url = parse(&format!("db?{option}={value}"), "");
            let in_variable = parse("db", &format!("{variable}={value}"));
            for (name, target) in [(option, in_url), (variable, in_variable)] {
                let error = target.err().expect(name).to_string();
                assert!(error.starts_with(name), "{error}");
            }
        }
    }
}
