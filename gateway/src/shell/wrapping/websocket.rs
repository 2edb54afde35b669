//! Turns WebSocket messages (RFC 6455) into TCP's frames, and back.
//!
//! A library's socket would keep buffers for each client. This holds only a message cut short.

use std::{io::Cursor, mem};

use tessera_proto::frame::CLIENT_ENVELOPE_BYTES_MAX;
use tungstenite::protocol::frame::{
    FrameHeader,
    coding::{CloseCode, Control, Data, OpCode},
};

use super::Ended;

const CONTROL_BYTES_MAX: u64 = 125;

type Fault = (CloseCode, &'static str);

#[derive(Default)]
pub struct WebSocket {
    /// The start of a WebSocket frame whose rest has yet to come.
    partial: Vec<u8>,
    /// A message whose last fragment has yet to come.
    fragments: Option<Vec<u8>>,
    /// Only the latest ping needs an answer.
    ping: Option<Vec<u8>>,
    /// Frames that carried no part of a message, since the core last heard of them.
    overhead: u32,
    /// The client's fault, which our close frame is to report.
    fault: Option<Fault>,
    /// The core has been shown a length that it will refuse, so nothing more matters.
    is_oversized: bool,
}

impl WebSocket {
    /// `early` is what came after the request to upgrade.
    pub fn new(early: Vec<u8>) -> Self {
        Self { partial: early, ..Self::default() }
    }

    pub fn unwrap(&mut self, received: &[u8], frames: &mut Vec<u8>) -> Result<(), Ended> {
        let mut joined = mem::take(&mut self.partial);
        let mut input = received;
        if !joined.is_empty() {
            joined.extend_from_slice(received);
            input = &joined;
        }
        let whole = input.len();
        while !self.is_oversized {
            match self.take(input, frames) {
                Ok(Some(rest)) => input = rest,
                // If nothing was taken, the buffer is kept. Otherwise a frame that comes a byte at
                // a time would be copied again for each byte.
                Ok(None) => {
                    let is_untouched = input.len() == whole && !joined.is_empty();
                    self.partial = if is_untouched { joined } else { input.to_vec() };
                    break;
                }
                Err(fault) => {
                    self.fault = Some(fault);
                    return Err(Ended);
                }
            }
        }
        Ok(())
    }

    /// Takes one WebSocket frame if it is all there, and gives what follows it.
    fn take<'a>(
        &mut self,
        input: &'a [u8],
        frames: &mut Vec<u8>,
    ) -> Result<Option<&'a [u8]>, Fault> {
        let mut cursor = Cursor::new(input);
        let parsed = FrameHeader::parse(&mut cursor);
        let parsed = parsed.map_err(|_| (CloseCode::Protocol, "the opcode is reserved"))?;
        let Some((header, length)) = parsed else { return Ok(None) };
        let mask = self.check(&header, length)?;
        let held = self.fragments.as_ref().map_or(0, Vec::len);
        let total = u32::try_from(length.saturating_add(held as u64)).unwrap_or(u32::MAX);
        if matches!(header.opcode, OpCode::Data(_)) && total as usize > CLIENT_ENVELOPE_BYTES_MAX {
            frames.extend(total.to_le_bytes());
            self.is_oversized = true;
            self.fault = Some((CloseCode::Size, "the message is too long"));
            return Ok(None);
        }
        let body = &input[cursor.position() as usize..];
        let Some((masked, rest)) = body.split_at_checked(length as usize) else { return Ok(None) };
        let payload = masked.iter().enumerate().map(|(index, byte)| byte ^ mask[index % 4]);
        let is_control = matches!(header.opcode, OpCode::Control(_));
        self.overhead += u32::from(is_control || (length == 0 && !header.is_final));
        match header.opcode {
            OpCode::Data(_) if header.is_final => {
                frames.extend(total.to_le_bytes());
                frames.extend(self.fragments.take().unwrap_or_default());
                frames.extend(payload);
            }
            OpCode::Data(_) => self.fragments.get_or_insert_default().extend(payload),
            OpCode::Control(Control::Ping) => self.ping = Some(payload.collect()),
            OpCode::Control(Control::Close) => return Err(answer_close(&Vec::from_iter(payload))),
            OpCode::Control(_) => {}
        }
        Ok(Some(rest))
    }

    /// Gives the mask of a frame that may come now.
    fn check(&self, header: &FrameHeader, length: u64) -> Result<[u8; 4], Fault> {
        let is_continuing = self.fragments.is_some();
        let broken = match header.opcode {
            OpCode::Data(Data::Text) => {
                return Err((CloseCode::Unsupported, "messages must be binary"));
            }
            _ if header.rsv1 || header.rsv2 || header.rsv3 => "no extension was agreed",
            OpCode::Data(kind) if (kind == Data::Continue) != is_continuing => {
                "fragments are out of order"
            }
            OpCode::Control(_) if !header.is_final || length > CONTROL_BYTES_MAX => {
                "a control frame must be short and whole"
            }
            _ => match header.mask {
                Some(mask) => return Ok(mask),
                None => "a client's frames must be masked",
            },
        };
        Err((CloseCode::Protocol, broken))
    }

    pub fn take_overhead(&mut self) -> u32 {
        mem::take(&mut self.overhead)
    }

    pub fn owes_pong(&self) -> bool {
        self.ping.is_some()
    }

    pub fn put_pong(&mut self, out: &mut Vec<u8>) {
        if let Some(ping) = self.ping.take() {
            put(OpCode::Control(Control::Pong), &ping, out);
        }
    }

    pub fn put_close(&self, out: &mut Vec<u8>) {
        let (code, reason) = self.fault.unwrap_or((CloseCode::Normal, ""));
        let payload = [&u16::from(code).to_be_bytes(), reason.as_bytes()].concat();
        put(OpCode::Control(Control::Close), &payload, out);
    }
}

/// It echoes the client's code, if the close is well formed (5.5.1, 7.4 and 8.1).
fn answer_close(payload: &[u8]) -> Fault {
    match payload.split_first_chunk() {
        None if payload.is_empty() => (CloseCode::Normal, ""),
        None => (CloseCode::Protocol, "a close's code has two bytes"),
        Some((&code, reason)) => match CloseCode::from(u16::from_be_bytes(code)) {
            code if !code.is_allowed() => (CloseCode::Protocol, "that close code may not be sent"),
            _ if str::from_utf8(reason).is_err() => (CloseCode::Invalid, "a reason must be UTF-8"),
            code => (code, ""),
        },
    }
}

pub fn put_binary(envelope: &[u8], out: &mut Vec<u8>) {
    put(OpCode::Data(Data::Binary), envelope, out);
}

fn put(opcode: OpCode, payload: &[u8], out: &mut Vec<u8>) {
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    header.format(payload.len() as u64, out).expect("a Vec grows as needed");
    out.extend_from_slice(payload);
}
