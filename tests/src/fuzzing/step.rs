//! An input is a row of steps: a byte that says who does what, a length, and that many bytes.

use std::iter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The payload is a `Command`, which is given its number and [aimed](super::aim).
    Command,
    /// The same, many times at once.
    Burst,
    /// The payload is sent as one frame.
    Envelope,
    /// It is sent as it is.
    Bytes,
    /// For as many ticks as its first byte says.
    Wait,
    /// In the way that its first byte says.
    Reconnect,
}

/// Commands reach the most code, so most byte values select them.
const KINDS: [Kind; 16] = {
    let mut kinds = [Kind::Command; 16];
    (kinds[1], kinds[2], kinds[3]) = (Kind::Burst, Kind::Envelope, Kind::Bytes);
    (kinds[4], kinds[5]) = (Kind::Wait, Kind::Reconnect);
    kinds
};
const SECOND_PLAYER: u8 = 0x10;
const HURRIED: u8 = 0x20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub kind: Kind,
    pub is_second_player: bool,
    /// No tick passes before the next.
    pub is_hurried: bool,
    pub payload: Vec<u8>,
}

impl Step {
    pub fn all_of(mut input: &[u8]) -> impl Iterator<Item = Self> {
        iter::from_fn(move || {
            let (&[head, length], rest) = input.split_first_chunk()?;
            let (payload, rest) = rest.split_at(rest.len().min(length.into()));
            input = rest;
            Some(Self {
                kind: KINDS[usize::from(head) % KINDS.len()],
                is_second_player: head & SECOND_PLAYER != 0,
                is_hurried: head & HURRIED != 0,
                payload: payload.into(),
            })
        })
    }

    pub fn put(&self, input: &mut Vec<u8>) {
        let kind = KINDS.iter().position(|&kind| kind == self.kind).expect("all are listed") as u8;
        let flags = (u8::from(self.is_second_player) * SECOND_PLAYER)
            | (u8::from(self.is_hurried) * HURRIED);
        input.extend([kind | flags, self.payload.len().try_into().expect("a payload is short")]);
        input.extend(&self.payload);
    }
}
