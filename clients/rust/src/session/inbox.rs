//! Received bytes, decoded one message at a time so that an envelope is never held in full.

use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, WireType, decode_key, skip_field},
};
use tessera_proto::{
    client::{ServerMessage, server_message::Body},
    frame::{self, HEADER_BYTES, SERVER_ENVELOPE_BYTES_MAX},
};

use crate::Error;

/// Holds an ordinary tick. More is given back once it is read.
const IDLE_CAPACITY_BYTES: usize = 2048;
/// The number of `ServerEnvelope.messages`.
const MESSAGES_FIELD: u32 = 1;

#[derive(Default)]
pub struct Inbox {
    bytes: Vec<u8>,
    read_to: usize,
    /// Equals `read_to` between envelopes.
    envelope_end: usize,
}

impl Inbox {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// The next message of a kind that this client knows.
    pub fn pop(&mut self) -> Result<Option<Body>, Error> {
        while self.read_to < self.envelope_end || self.open_envelope()? {
            let mut fields = &self.bytes[self.read_to..self.envelope_end];
            let body = take_field(&mut fields).map_err(bad_frame)?;
            self.read_to = self.envelope_end - fields.len();
            if body.is_some() {
                return Ok(body);
            }
        }
        self.discard_read();
        Ok(None)
    }

    /// Moves to the next envelope with anything in it, if that has arrived whole.
    fn open_envelope(&mut self) -> Result<bool, Error> {
        let mut unread = &self.bytes[self.read_to..];
        while self.read_to == self.envelope_end {
            let envelope = frame::take(&mut unread, SERVER_ENVELOPE_BYTES_MAX);
            let Some(envelope) = envelope.map_err(bad_frame)? else { return Ok(false) };
            self.read_to += HEADER_BYTES;
            self.envelope_end = self.read_to + envelope.len();
        }
        Ok(true)
    }

    fn discard_read(&mut self) {
        self.bytes.drain(..self.read_to);
        (self.read_to, self.envelope_end) = (0, 0);
        if self.bytes.is_empty() {
            self.bytes.shrink_to(IDLE_CAPACITY_BYTES);
        }
    }
}

fn take_field(fields: &mut &[u8]) -> Result<Option<Body>, DecodeError> {
    match decode_key(fields)? {
        (MESSAGES_FIELD, WireType::LengthDelimited) => {
            Ok(ServerMessage::decode_length_delimited(fields)?.body)
        }
        (number, wire_type) => {
            skip_field(wire_type, number, fields, DecodeContext::default()).map(|()| None)
        }
    }
}

fn bad_frame(cause: impl ToString) -> Error {
    Error::BadFrame(cause.to_string())
}
