//! The host that a process gives the registry as its own.

use std::{
    io,
    net::{IpAddr, UdpSocket},
};

use anyhow::Context;

use crate::{
    Settings,
    settings::{Host, SettingError},
};

/// The host from the settings, if one is set. A process that listens on every address, as in a
/// container, defaults to the address from which it reaches the registry. That is the network that
/// the members share.
pub fn advertised_host(settings: &Settings) -> anyhow::Result<Option<Host>> {
    let (cluster, listened) = (&settings.cluster, settings.cluster.listen.ip());
    let redis = settings.redis.url.as_ref().map(ToString::to_string);
    let registry = redis.or(cluster.registry.map(|address| address.to_string()));
    let is_unknown = cluster.advertise.is_none() && listened.is_unspecified();
    let Some(registry) = registry.filter(|_| is_unknown) else {
        return Ok(cluster.advertise.clone());
    };
    let own = source_towards(&registry, listened).with_context(|| {
        format!("cluster.advertise (--advertise) is not set, and there is no route to {registry}")
    })?;
    match Host::try_from(own.to_string()) {
        Ok(host) if !own.is_loopback() => Ok(Some(host)),
        _ => Err(SettingError(
            "cluster.listen (--listen) on every address needs cluster.advertise (--advertise) \
             when the registry is on loopback"
                .into(),
        )
        .into()),
    }
}

/// Connecting a UDP socket sends nothing: it only has the OS choose a route.
fn source_towards(destination: &str, unspecified: IpAddr) -> io::Result<IpAddr> {
    let socket = UdpSocket::bind((unspecified, 0))?;
    socket.connect(destination)?;
    Ok(socket.local_addr()?.ip().to_canonical())
}
