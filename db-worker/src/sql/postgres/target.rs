//! Reads a `postgres://` URL. No error repeats it, since it may hold a password.

use std::{env, fmt, time::Duration};

use percent_encoding::percent_decode_str;
use tessera_runtime::Secret;
use tokio_postgres::{Config, config::Host};

use super::{session::CONNECT_TIMEOUT, tls::Tls};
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
        let (address, query) = url.reveal().split_once('?').unwrap_or((url.reveal(), ""));
        // Otherwise a piece of a password could be taken for the host, and shown.
        if query.contains('@') || address.matches('@').count() > 1 {
            let advice = "in a name, password or option, write @ as %40 and ? as %3F";
            return Err(Error::BadUrl(advice.into()));
        }
        // The client knows neither the modes that verify nor `sslrootcert`.
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for option in query.split('&').filter(|option| !option.is_empty()) {
            let decoded = |value| Some(percent_decode_str(value).decode_utf8_lossy());
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = decoded(value),
                Some(("sslrootcert", value)) => roots = decoded(value),
                _ => others.push(option),
            }
        }
        let tls = Tls::new(mode.as_deref(), roots.as_deref())?;
        let mut config: Config = format!("{address}?{}", others.join("&")).parse()?;
        config.ssl_mode(tls.negotiation());
        if config.get_hosts().is_empty() {
            return Err(Error::BadUrl("the URL names no host".into()));
        }
        if let (None, Ok(password)) = (config.get_password(), env::var("PGPASSWORD")) {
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
    }
}
