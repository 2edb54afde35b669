//! TLS, WebSocket or both, between a client's socket and the core, which knows only TCP's frames.

mod websocket;

use std::{
    io::{self, BufRead, ErrorKind, Write},
    mem,
};

use rustls::ServerConnection;
use tessera_proto::frame;

pub use self::websocket::WebSocket;

/// No further frame is wrapped while this much is unsent. The rest waits in the core, which drops
/// a client that is too far behind.
const UNSENT_BYTES_MAX: usize = 128 * 1024;

/// The client has closed, or has broken the rules of TLS or WebSocket.
#[derive(Debug, PartialEq, Eq)]
pub struct Ended;

pub struct Wrapping {
    tls: Option<Box<ServerConnection>>,
    websocket: Option<WebSocket>,
    /// Wrapped, and yet to be taken by the socket.
    unsent: Vec<u8>,
    /// The core calls `write` again only while it has bytes left. So while wrapped bytes are
    /// unsent, the core is told that one byte fewer was taken, and it offers that byte again.
    holds_a_byte: bool,
}

impl Wrapping {
    /// `None` for plain TCP.
    pub fn new(tls: Option<ServerConnection>, websocket: Option<WebSocket>) -> Option<Box<Self>> {
        let mut tls = tls.map(Box::new);
        tls.iter_mut().for_each(|tls| tls.set_buffer_limit(None));
        (tls.is_some() || websocket.is_some())
            .then(|| Box::new(Self { tls, websocket, unsent: Vec::new(), holds_a_byte: false }))
    }

    /// Appends what `received` adds to the client's frames, and what came with its handshake.
    pub fn unwrap(&mut self, mut received: &[u8], frames: &mut Vec<u8>) -> Result<(), Ended> {
        let mut hear = |plain: &[u8]| match &mut self.websocket {
            Some(websocket) => websocket.unwrap(plain, frames),
            None => frames.write_all(plain).map_err(|_| Ended),
        };
        let Some(tls) = &mut self.tls else { return hear(received) };
        hear(&[])?;
        loop {
            match tls.reader().into_first_chunk() {
                Ok(plain @ [_, ..]) => {
                    let (bytes, heard) = (plain.len(), hear(plain));
                    tls.reader().consume(bytes);
                    heard?;
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    if received.is_empty() {
                        return Ok(());
                    }
                    tls.read_tls(&mut received).map_err(|_| Ended)?;
                    tls.process_new_packets().map_err(|_| Ended)?;
                }
                _ => return Err(Ended),
            }
        }
    }

    pub fn owes_pong(&self) -> bool {
        self.websocket.as_ref().is_some_and(WebSocket::owes_pong)
    }

    pub fn take_overhead(&mut self) -> u32 {
        self.websocket.as_mut().map_or(0, WebSocket::take_overhead)
    }

    /// Makes one write, and returns how much of `frames` is not to be offered again.
    pub fn write(&mut self, frames: &[u8], socket: &mut impl Write) -> usize {
        let mut rest = &frames[usize::from(self.holds_a_byte)..];
        let mut plain = Vec::with_capacity(rest.len().min(UNSENT_BYTES_MAX));
        self.add_pong(&mut plain);
        while self.unsent.len() + plain.len() < UNSENT_BYTES_MAX {
            let start = rest;
            let Ok(Some(envelope)) = frame::take(&mut rest, usize::MAX) else { break };
            match self.websocket {
                Some(_) => websocket::put_binary(envelope, &mut plain),
                None => plain.extend_from_slice(&start[..start.len() - rest.len()]),
            }
        }
        self.send(plain, socket);
        let taken = frames.len() - rest.len();
        self.holds_a_byte = taken > 0 && !self.unsent.is_empty();
        taken - usize::from(self.holds_a_byte)
    }

    /// Sends a pong that no other write has carried.
    pub fn write_pong(&mut self, socket: &mut impl Write) {
        let mut plain = Vec::new();
        self.add_pong(&mut plain);
        if !plain.is_empty() {
            self.send(plain, socket);
        }
    }

    /// Sends each layer's closing message, if the socket takes them at once.
    pub fn close(mut self, socket: &mut impl Write) {
        let mut plain = Vec::new();
        self.add_pong(&mut plain);
        self.websocket.iter().for_each(|websocket| websocket.put_close(&mut plain));
        self.seal(plain);
        self.tls.iter_mut().for_each(|tls| tls.send_close_notify());
        self.send(Vec::new(), socket);
    }

    fn add_pong(&mut self, plain: &mut Vec<u8>) {
        if let Some(websocket) = &mut self.websocket
            && self.unsent.len() < UNSENT_BYTES_MAX
        {
            websocket.put_pong(plain);
        }
    }

    fn send(&mut self, plain: Vec<u8>, socket: &mut impl Write) {
        self.seal(plain);
        // A socket that has failed takes nothing, and the next pass reports it.
        match socket.write(&self.unsent).unwrap_or(0) {
            all if all == self.unsent.len() => drop(mem::take(&mut self.unsent)),
            some => drop(self.unsent.drain(..some)),
        }
    }

    fn seal(&mut self, plain: Vec<u8>) {
        match &mut self.tls {
            // This fails only after reading has failed, and the connection is then being closed.
            Some(tls) => _ = encrypt(tls, &plain, &mut self.unsent),
            None if self.unsent.is_empty() => self.unsent = plain,
            None => self.unsent.extend(plain),
        }
    }
}

fn encrypt(tls: &mut ServerConnection, plain: &[u8], sealed: &mut Vec<u8>) -> io::Result<()> {
    let taken = tls.writer().write_all(plain);
    while tls.wants_write() {
        tls.write_tls(sealed)?;
    }
    taken
}

#[cfg(test)]
mod tests;
