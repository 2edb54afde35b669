//! A client's true address, as the proxies that we trust give it.

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, SocketAddr},
    sync::Once,
};

use axum::http::HeaderMap;
use ppp::{v1, v2};
use tessera_runtime::settings::{Gateway, Network};
use tokio::io::{AsyncRead, AsyncReadExt};

const V1_BYTES_MAX: usize = 107;
/// The signature, two bytes of kinds, and the length of the rest.
const V2_FIXED_BYTES: usize = 16;
/// Ample for the extensions that load balancers add.
const V2_BYTES_MAX: usize = 4096;

pub struct Proxies {
    trusted: Vec<Network>,
    send_headers: bool,
    warning: Once,
}

impl Proxies {
    pub fn new(settings: &Gateway) -> Self {
        let trusted = settings.trusted_proxies.0.clone();
        Self { trusted, send_headers: settings.proxy_protocol, warning: Once::new() }
    }

    /// Reads the PROXY header, if `peer` must send one. It reads no byte past the header.
    pub async fn read_header(
        &self,
        peer: IpAddr,
        stream: &mut (impl AsyncRead + Unpin),
    ) -> io::Result<IpAddr> {
        if !self.send_headers || !self.trusts(peer) {
            return Ok(peer);
        }
        let source = read_source(stream).await;
        if source.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidData) {
            self.warning.call_once(|| {
                tracing::warn!(%peer, "gateway.proxy_protocol is on, but a proxy sent no valid header")
            });
        }
        Ok(source?.unwrap_or(peer))
    }

    /// Each proxy appends the address of its own peer. So the list is read from its end, up to the
    /// first address that is not a trusted proxy. The client may have forged the rest.
    pub fn forwarded_for(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter();
        let mut hops = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).rev();
        let mut address = peer;
        while self.trusts(address)
            && let Some(earlier) = hops.next().and_then(parse_hop)
        {
            address = earlier;
        }
        address
    }

    pub fn trusts(&self, address: IpAddr) -> bool {
        self.trusted.iter().any(|network| network.contains(address))
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}

/// Returns `None` if the connection is the proxy's own, such as a health check.
async fn read_source(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<IpAddr>> {
    let invalid = || io::Error::new(ErrorKind::InvalidData, "the PROXY header is not valid");
    let mut header = vec![0; v1::PROTOCOL_PREFIX.len()];
    stream.read_exact(&mut header).await?;
    if header == v1::PROTOCOL_PREFIX.as_bytes() {
        while !header.ends_with(b"\n") && header.len() < V1_BYTES_MAX {
            header.push(stream.read_u8().await?);
        }
        return match v1::Header::try_from(&header[..]).map_err(|_| invalid())?.addresses {
            v1::Addresses::Tcp4(ends) => Ok(Some(ends.source_address.into())),
            v1::Addresses::Tcp6(ends) => Ok(Some(ends.source_address.into())),
            v1::Addresses::Unknown => Ok(None),
        };
    }
    if !v2::PROTOCOL_PREFIX.starts_with(&header) {
        return Err(invalid());
    }
    read_up_to(V2_FIXED_BYTES, &mut header, stream).await?;
    let rest = u16::from_be_bytes([header[V2_FIXED_BYTES - 2], header[V2_FIXED_BYTES - 1]]);
    let bytes = Some(V2_FIXED_BYTES + usize::from(rest)).filter(|&bytes| bytes <= V2_BYTES_MAX);
    read_up_to(bytes.ok_or_else(invalid)?, &mut header, stream).await?;
    let header = v2::Header::try_from(&header[..]).map_err(|_| invalid())?;
    Ok(match (header.command, header.addresses) {
        (v2::Command::Proxy, v2::Addresses::IPv4(ends)) => Some(ends.source_address.into()),
        (v2::Command::Proxy, v2::Addresses::IPv6(ends)) => Some(ends.source_address.into()),
        _ => None,
    })
}

async fn read_up_to(
    bytes: usize,
    header: &mut Vec<u8>,
    stream: &mut (impl AsyncRead + Unpin),
) -> io::Result<()> {
    let had = header.len();
    header.resize(bytes, 0);
    stream.read_exact(&mut header[had..]).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROXY: &str = "10.0.0.1";

    fn proxies() -> Proxies {
        let trusted = vec!["10.0.0.0/8".to_owned().try_into().unwrap()];
        Proxies { trusted, send_headers: true, warning: Once::new() }
    }

    /// The address, and what is left to read.
    async fn read(peer: &str, header: &[u8]) -> Option<(String, Vec<u8>)> {
        let mut stream = &[header, b"game"].concat()[..];
        let address = proxies().read_header(peer.parse().unwrap(), &mut stream).await.ok()?;
        Some((address.to_string(), stream.to_vec()))
    }

    fn v2(command: u8, family: u8, rest: &[u8]) -> Vec<u8> {
        let length = (rest.len() as u16).to_be_bytes();
        [v2::PROTOCOL_PREFIX, &[0x20 | command, family], &length, rest].concat()
    }

    #[tokio::test]
    async fn a_header_of_either_version_is_taken_exactly() {
        let ends = [192, 0, 2, 7, 10, 0, 0, 2, 1, 1, 2, 2];
        let extended = [&ends[..], &[4, 0, 1, 0]].concat();
        for (header, source) in [
            (b"PROXY TCP4 192.0.2.7 10.0.0.2 5000 7777\r\n".to_vec(), "192.0.2.7"),
            (b"PROXY TCP6 2001:db8::7 2001:db8::1 5000 7777\r\n".to_vec(), "2001:db8::7"),
            (b"PROXY UNKNOWN\r\n".to_vec(), PROXY),
            (v2(1, 0x11, &extended), "192.0.2.7"),
            (v2(0, 0x11, &ends), PROXY),
            (v2(0, 0, &[]), PROXY),
        ] {
            assert_eq!(read(PROXY, &header).await, Some((source.into(), b"game".into())));
        }
    }

    #[tokio::test]
    async fn only_a_trusted_proxy_owes_a_header() {
        let endless = [&b"PROXY UNKNOWN"[..], &[b' '; 200], b"\r\n"].concat();
        let (cut_short, huge) = (v2(1, 0x11, &[1, 2]), v2(1, 0x11, &[0; V2_BYTES_MAX]));
        for header in [&b"GET / "[..], b"PROXY TCP4 a b 1 2\r\n", &endless, &cut_short, &huge] {
            assert_eq!(read(PROXY, header).await, None, "{header:?}");
            let untouched = [header, b"game"].concat();
            assert_eq!(read("192.0.2.9", header).await, Some(("192.0.2.9".into(), untouched)));
        }
    }

    #[test]
    fn forwarded_addresses_are_believed_as_far_as_trust_goes() {
        for (peer, lines, expected) in [
            ("192.0.2.9", &["192.0.2.7"][..], "192.0.2.9"),
            (PROXY, &[], PROXY),
            (PROXY, &["192.0.2.1, 192.0.2.7"], "192.0.2.7"),
            (PROXY, &["192.0.2.1", "192.0.2.7:5000,10.0.0.5"], "192.0.2.7"),
            (PROXY, &["é, [2001:db8::7]:5000"], "2001:db8::7"),
            (PROXY, &["192.0.2.1, unknown"], PROXY),
            ("::ffff:10.0.0.1", &["192.0.2.7"], "192.0.2.7"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", line.as_bytes().try_into().unwrap());
            }
            let address = proxies().forwarded_for(peer.parse().unwrap(), &headers);
            assert_eq!(address.to_string(), expected, "{lines:?}");
        }
    }
}
