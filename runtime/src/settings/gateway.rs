//! Where and how a gateway meets clients and operators.

mod lists;

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

pub use self::lists::{List, Network, Origin};
use super::{DAY_MS, LOOPBACK, SettingError, Within, secret_from};
use crate::Secret;

/// Game TCP, the web client, and the operator API.
pub const PORTS_PER_GATEWAY: u16 = 3;
const GATEWAY_PORT_MAX: u32 = (u16::MAX - PORTS_PER_GATEWAY + 1) as u32;

pub const HOW_TO_GO_PUBLIC: &str = "set gateway.tls_certificate and gateway.tls_key, or \
    gateway.allow_plaintext = true if a proxy encrypts or the network is private (see the upgrade \
    step \"Open the game's ports\" in CHANGELOG.md)";

type Port = Within<0, { u16::MAX as u32 }>;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Gateway {
    /// For the game port and the web port. Left out, loopback.
    pub bind: Option<IpAddr>,
    /// The operator's word that a proxy encrypts, or that the network is private. Without it or
    /// TLS, `bind` must be loopback.
    pub allow_plaintext: bool,
    /// 0 lets the OS pick.
    pub port: Within<0, GATEWAY_PORT_MAX>,
    /// Left out, it is `port` + 1.
    pub web_port: Option<Port>,
    /// Left out, it is `port` + 2.
    pub admin_port: Option<Port>,
    pub admin_bind: IpAddr,
    /// What callers of the operator API must bear.
    pub admin_token: Option<Secret>,
    pub admin_token_file: Option<PathBuf>,
    /// Whether the operator API may go without a token, which it can only on loopback.
    pub admin_open: bool,
    /// 0 sends none.
    pub ping_interval_ms: Within<0, DAY_MS>,
    /// 0 drops nobody.
    pub silence_timeout_ms: Within<0, DAY_MS>,
    /// Of each connection. 0 is no limit.
    pub commands_per_s: Within<0, 500>,
    /// Over the game port and the web port. 0 is no limit.
    pub connections_per_address: Within<0, 1_000_000>,
    /// Connections that have yet to ask to log in.
    pub anonymous_max: Within<1, 1_000_000>,
    /// How long a connection has to ask. 0 is no limit.
    pub log_in_timeout_ms: Within<0, DAY_MS>,
    /// Whether anyone may log in by a name alone.
    pub guests: bool,
    /// Whether clients on this machine are free of the limits per address.
    pub exempt_loopback: bool,
    /// A chain in PEM. With it, the game port and the web port speak only TLS.
    pub tls_certificate: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    /// Those whose word on a client's address is believed.
    pub trusted_proxies: List<Network>,
    /// Whether they start each connection with a PROXY header.
    pub proxy_protocol: bool,
    /// Of other servers, whose pages may open a WebSocket.
    pub origins: List<Origin>,
    /// Served in place of the browser game.
    pub web_dir: Option<PathBuf>,
    /// Whether anyone may ask which node holds each zone.
    pub show_zones: bool,
}

impl Default for Gateway {
    fn default() -> Self {
        Self {
            bind: None,
            allow_plaintext: false,
            port: Within(7777),
            web_port: None,
            admin_port: None,
            admin_bind: LOOPBACK,
            admin_token: None,
            admin_token_file: None,
            admin_open: false,
            ping_interval_ms: Within(5_000),
            silence_timeout_ms: Within(30_000),
            commands_per_s: Within(100),
            connections_per_address: Within(1024),
            anonymous_max: Within(10_000),
            log_in_timeout_ms: Within(60_000),
            guests: false,
            exempt_loopback: false,
            tls_certificate: None,
            tls_key: None,
            trusted_proxies: List(Vec::new()),
            proxy_protocol: false,
            origins: List(Vec::new()),
            web_dir: None,
            show_zones: false,
        }
    }
}

impl Gateway {
    pub fn game_address(&self) -> SocketAddr {
        SocketAddr::new(self.host(), self.port.0 as u16)
    }

    pub fn web_address(&self) -> SocketAddr {
        SocketAddr::new(self.host(), self.port_or_next(self.web_port, 1))
    }

    pub fn admin_address(&self) -> SocketAddr {
        SocketAddr::new(self.admin_bind, self.port_or_next(self.admin_port, 2))
    }

    fn host(&self) -> IpAddr {
        self.bind.unwrap_or(LOOPBACK)
    }

    fn port_or_next(&self, given: Option<Port>, offset: u16) -> u16 {
        match (given, self.port.0) {
            (Some(port), _) => port.0 as u16,
            (None, 0) => 0,
            (None, game_port) => game_port as u16 + offset,
        }
    }

    /// Whether the game may be offered to other machines.
    pub fn may_be_public(&self) -> bool {
        self.tls_certificate.is_some() || self.allow_plaintext
    }

    /// Whether other machines can reach the game without TLS. An address that looks private
    /// counts too, since a cloud or a router may forward a public one to it.
    pub fn exposes_plaintext(&self) -> bool {
        self.tls_certificate.is_none() && !self.host().to_canonical().is_loopback()
    }

    /// Only for a process that takes clients: the other services may share these settings.
    pub fn check_exposure(&self) -> anyhow::Result<()> {
        if self.exposes_plaintext() && !self.allow_plaintext {
            anyhow::bail!(
                "gateway.bind (--bind) is {}, and without TLS passwords would cross the network in \
                 the clear: {HOW_TO_GO_PUBLIC}",
                self.host()
            );
        }
        Ok(())
    }

    pub fn has_admin_token(&self) -> bool {
        self.admin_token.is_some() || self.admin_token_file.is_some()
    }

    /// Whether the operator API needs a token, and none is set.
    pub fn lacks_admin_token(&self) -> bool {
        let is_open = self.admin_open && self.admin_bind.is_loopback();
        !is_open && !self.has_admin_token()
    }

    /// `None` if the operator API is open.
    pub fn admin_token(&self) -> Result<Option<Secret>, SettingError> {
        if self.lacks_admin_token() {
            return Err(SettingError(
                "gateway.admin_token is not set: give the operator API one, such as the output of \
                 `openssl rand -hex 32`, by gateway.admin_token_file or TESSERA_GATEWAY__ADMIN_TOKEN"
                    .into(),
            ));
        }
        let token = secret_from("gateway.admin_token", &self.admin_token, &self.admin_token_file)?;
        let checked = token.as_ref().map_or(Ok(()), Secret::check_token);
        checked.map(|()| token).map_err(|why| SettingError(format!("gateway.admin_token: {why}")))
    }

    pub(super) fn conflict(&self) -> Option<&'static str> {
        if self.tls_certificate.is_some() != self.tls_key.is_some() {
            Some("gateway.tls_certificate and gateway.tls_key must be set together")
        } else if self.proxy_protocol && self.trusted_proxies.0.is_empty() {
            Some("gateway.proxy_protocol needs gateway.trusted_proxies")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_loopback_may_go_without_tls() {
        for bind in ["127.0.0.1", "127.8.0.2", "::1", "::ffff:127.0.0.1"] {
            let settings = Gateway { bind: bind.parse().ok(), ..Gateway::default() };
            assert!(settings.check_exposure().is_ok(), "{bind}");
        }
    }

    #[test]
    fn the_operator_api_is_open_only_if_asked_and_on_loopback() {
        let token = |admin_open, bind: &str| {
            Gateway { admin_open, admin_bind: bind.parse().unwrap(), ..Gateway::default() }
                .admin_token()
        };
        assert_eq!(token(true, "::1"), Ok(None));
        assert!(token(true, "0.0.0.0").is_err() && token(false, "127.0.0.1").is_err());
    }
}
