//! What a client has yet to be sent: whole frames, and one that is still growing.

use tessera_proto::{
    client::server_message::Body as Message,
    frame::{HEADER_BYTES, put_message},
};

/// An empty buffer that is larger than this is freed, so that an idle connection costs little.
const KEPT_BYTES_MAX: usize = 1024;

#[derive(Default)]
pub struct SendBuffer {
    bytes: Vec<u8>,
    /// Where the header of the growing frame is.
    open_frame: Option<usize>,
}

impl SendBuffer {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn push_message(&mut self, message: Message) {
        put_message(message, self.frame());
    }

    pub fn push_envelope(&mut self, envelope: &[u8]) {
        self.frame().extend_from_slice(envelope);
    }

    /// Offers all of it to `write`, and keeps what that does not take.
    pub fn drain(&mut self, write: impl FnOnce(&[u8]) -> usize) {
        if let Some(start) = self.open_frame.take() {
            let (header, envelope) = self.bytes[start..].split_at_mut(HEADER_BYTES);
            header.copy_from_slice(&(envelope.len() as u32).to_le_bytes());
        }
        let taken = write(&self.bytes);
        self.bytes.drain(..taken);
        if self.bytes.is_empty() && self.bytes.capacity() > KEPT_BYTES_MAX {
            self.bytes = Vec::new();
        }
    }

    fn frame(&mut self) -> &mut Vec<u8> {
        if self.open_frame.is_none() {
            self.open_frame = Some(self.bytes.len());
            self.bytes.extend([0; HEADER_BYTES]);
        }
        &mut self.bytes
    }
}
