//! Framing on TCP: a little-endian `u32` length, then one envelope.

use prost::Message;

use crate::client::{ServerMessage, server_message};

pub const HEADER_BYTES: usize = 4;
/// The longest envelope that a client may send. Its longest is a log-in token.
pub const CLIENT_ENVELOPE_BYTES_MAX: usize = 16 * 1024;
/// The longest envelope that a gateway sends.
pub const SERVER_ENVELOPE_BYTES_MAX: usize = 4 * 1024 * 1024;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a frame of {bytes} bytes is over the limit of {limit}")]
pub struct Oversized {
    pub bytes: usize,
    pub limit: usize,
}

/// Appends one frame.
pub fn put(envelope: &impl Message, out: &mut Vec<u8>) {
    out.extend((envelope.encoded_len() as u32).to_le_bytes());
    envelope.encode(out).expect("a Vec grows as needed");
}

/// Takes the first envelope off `input`, if it is all there. The header alone shows an oversized one.
pub fn take<'a>(input: &mut &'a [u8], limit: usize) -> Result<Option<&'a [u8]>, Oversized> {
    let Some((header, rest)) = input.split_first_chunk::<HEADER_BYTES>() else { return Ok(None) };
    let bytes = u32::from_le_bytes(*header) as usize;
    if bytes > limit {
        return Err(Oversized { bytes, limit });
    }
    Ok(rest.split_at_checked(bytes).map(|(envelope, rest)| {
        *input = rest;
        envelope
    }))
}

/// Appends one message to an encoded `ServerEnvelope`. Encoded envelopes can be joined end to
/// end, which is how a message is encoded once and shared by all who get it.
pub fn put_message(body: server_message::Body, envelope: &mut Vec<u8>) {
    const MESSAGES_FIELD: u8 = 1 << 3 | 2;
    envelope.push(MESSAGES_FIELD);
    let message = ServerMessage { body: Some(body) };
    message.encode_length_delimited(envelope).expect("a Vec grows as needed");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::{Ping, ServerEnvelope};

    #[test]
    fn a_frame_is_taken_only_when_whole() {
        let mut bytes = Vec::new();
        put(&Ping { sent_ms: 7 }, &mut bytes);
        assert_eq!(bytes, [2, 0, 0, 0, 8, 7]);
        for cut in 0..bytes.len() {
            assert_eq!(take(&mut &bytes[..cut], 2), Ok(None));
        }
        let mut input = &bytes[..];
        assert_eq!(take(&mut input, 2), Ok(Some(&[8, 7][..])));
        assert!(input.is_empty());
        assert_eq!(take(&mut &bytes[..4], 1), Err(Oversized { bytes: 2, limit: 1 }));
    }

    #[test]
    fn appended_messages_form_an_envelope() {
        let bodies = [1, 2].map(|sent_ms| server_message::Body::Ping(Ping { sent_ms }));
        let mut bytes = Vec::new();
        bodies.iter().for_each(|body| put_message(body.clone(), &mut bytes));
        let messages = bodies.map(|body| ServerMessage { body: Some(body) }).to_vec();
        assert_eq!(bytes, ServerEnvelope { messages }.encode_to_vec());
    }
}
