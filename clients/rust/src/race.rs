//! Which of a name's addresses to use: the first at which a gateway speaks.

use std::{io, net::SocketAddr, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{net, sync::Notify, time::timeout};

use crate::{Tls, socket::Socket};

/// How long an address is tried alone before the next joins it. Longer than RFC 8305 advises, as
/// it covers the handshakes too.
const HEAD_START: Duration = Duration::from_millis(500);

pub struct Race<'a> {
    /// `HOST:PORT`.
    name: &'a str,
    addresses: Vec<SocketAddr>,
}

impl<'a> Race<'a> {
    pub async fn look_up(name: &'a str) -> io::Result<Self> {
        Ok(Self { name, addresses: by_turns(net::lookup_host(name).await?.collect()) })
    }

    /// When the last address is begun, at the latest.
    pub fn last_start(&self) -> Duration {
        HEAD_START * self.addresses.len().saturating_sub(1) as u32
    }

    /// Nothing is sent before there is a winner. The last one left wins by connecting, so that
    /// the session can say what is wrong with it.
    pub async fn run(&self, tls: Option<&Tls>) -> io::Result<Socket> {
        let is_last = Notify::new();
        let (mut waiting, mut attempts) = (self.addresses.iter(), FuturesUnordered::new());
        let mut failure = io::Error::other("the name has no address");
        loop {
            let next = waiting.next();
            attempts.extend(next.map(|&it| Socket::open(self.name, it, tls, is_last.notified())));
            let ended = if waiting.len() > 0 {
                let Ok(ended) = timeout(HEAD_START, attempts.next()).await else { continue };
                ended
            } else {
                if attempts.len() == 1 {
                    is_last.notify_one();
                }
                attempts.next().await
            };
            match ended {
                Some(Ok(socket)) => return Ok(socket),
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            }
        }
    }
}

/// IPv6 and IPv4 alternate, since a broken network silences a whole family.
fn by_turns(addresses: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let mut counts = [0; 2];
    let mut ranked = Vec::from_iter(addresses.into_iter().map(|address| {
        let count = &mut counts[usize::from(address.is_ipv6())];
        *count += 1;
        (*count, address)
    }));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, address)| address).collect()
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::AsyncWriteExt,
        net::{TcpListener, TcpSocket, TcpStream},
    };

    use super::*;

    fn bind() -> (TcpSocket, SocketAddr) {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = socket.local_addr().unwrap();
        (socket, address)
    }

    fn listen(backlog: u32) -> (TcpListener, SocketAddr) {
        let (socket, address) = bind();
        (socket.listen(backlog).unwrap(), address)
    }

    async fn winner(addresses: &[SocketAddr]) -> io::Result<SocketAddr> {
        let race = Race { name: "localhost:1", addresses: addresses.into() };
        let socket = timeout(Duration::from_secs(60), race.run(None)).await.expect("it hangs");
        Ok(socket?.peer)
    }

    #[tokio::test]
    async fn addresses_that_refuse_hang_close_or_say_nothing_are_passed_over() {
        let ((_bound, refusing), (_unread, silent)) = (bind(), listen(8));
        // Once a listener's backlog is full, a connect gets no answer.
        let ((_full, hanging), mut backlog) = (listen(1), Vec::new());
        while let Ok(Ok(held)) = timeout(HEAD_START, TcpStream::connect(hanging)).await {
            backlog.push(held);
        }
        let ((closer, closing), (gateway, speaking)) = (listen(8), listen(8));
        tokio::spawn(async move { closer.accept().await.map(drop) });
        tokio::spawn(async move { gateway.accept().await?.0.write_all(b"welcome").await });

        let all = [refusing, hanging, silent, closing, speaking];
        assert_eq!(winner(&all).await.unwrap(), speaking);
        assert_eq!(winner(&[silent, refusing]).await.unwrap(), silent);
        assert_eq!(
            winner(&[refusing; 2]).await.unwrap_err().kind(),
            io::ErrorKind::ConnectionRefused
        );
    }

    #[test]
    fn the_families_take_turns() {
        let parse = |text: &str| Vec::from_iter(text.split(' ').map(|it| it.parse().unwrap()));
        let found = parse("[::1]:1 [::1]:2 [::1]:3 127.0.0.1:4 127.0.0.1:5");
        assert_eq!(by_turns(found), parse("[::1]:1 127.0.0.1:4 [::1]:2 127.0.0.1:5 [::1]:3"));
    }
}
