//! Keeps the chat of those whom a player ignores out of what the player is sent.

use std::iter;

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

/// The field numbers of `ServerMessage.chat_line` and `ChatLine.from`.
const CHAT_LINE: u32 = 10;
const FROM: u32 = 2;

#[derive(Default)]
pub struct IgnoreList {
    /// Sorted.
    names: Box<[String]>,
}

impl IgnoreList {
    pub fn new(mut names: Vec<String>) -> Self {
        names.sort_unstable();
        Self { names: names.into() }
    }

    /// Gives `keep` the runs of an encoded envelope that lie between ignored lines. Nothing is
    /// decoded: a message that is not chat costs a look at its length and its first byte.
    pub fn filter(&self, envelope: &[u8], mut keep: impl FnMut(&[u8])) {
        let (mut run, mut rest) = (envelope, envelope);
        while !self.names.is_empty() {
            let kept = &run[..run.len() - rest.len()];
            let Some((_, message)) = take_field(&mut rest) else { break };
            if speaker(message).is_some_and(|name| self.contains(name)) {
                if !kept.is_empty() {
                    keep(kept);
                }
                run = rest;
            }
        }
        if !run.is_empty() {
            keep(run);
        }
    }

    fn contains(&self, name: &[u8]) -> bool {
        self.names.binary_search_by(|it| it.as_bytes().cmp(name)).is_ok()
    }
}

/// Of an encoded `ServerMessage`, if it is a line of chat and not a notice.
fn speaker(mut message: &[u8]) -> Option<&[u8]> {
    let (CHAT_LINE, mut line) = take_field(&mut message)? else { return None };
    iter::from_fn(|| take_field(&mut line)).find_map(|(number, it)| (number == FROM).then_some(it))
}

/// Takes one field off an encoded message. Returns its number, and its bytes if it has a length.
fn take_field<'a>(message: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    if message.is_empty() {
        return None;
    }
    let (number, wire_type) = decode_key(message).ok()?;
    if wire_type != WireType::LengthDelimited {
        skip_field(wire_type, number, message, DecodeContext::default()).ok()?;
        return Some((number, &[]));
    }
    let length = usize::try_from(decode_varint(message).ok()?).ok()?;
    Some((number, message.split_off(..length)?))
}

#[cfg(test)]
mod tests {
    use tessera_proto::{
        client::{ChatChannel, ChatLine, Custom, server_message::Body as Message},
        frame::put_message,
    };

    use super::*;

    /// A word that starts with a capital is a line by that speaker, and `-` is a notice. Any other
    /// word is an event of that name, which has the word where a line has its speaker.
    fn envelope(words: &str) -> Vec<u8> {
        let line = |from: &str| {
            let (channel, text) = (ChatChannel::Near.into(), "Troll".repeat(40));
            Message::ChatLine(ChatLine { channel, from: from.into(), text, ..ChatLine::default() })
        };
        let mut bytes = Vec::new();
        for word in words.split_whitespace() {
            let message = match word {
                "-" => line(""),
                _ if word.starts_with(char::is_uppercase) => line(word),
                _ => Message::Custom(Custom::new(word, [("Troll", true.into())])),
            };
            put_message(message, &mut bytes);
        }
        bytes
    }

    fn check(ignored: &[&str], sent: &str, received: &str) {
        let list = IgnoreList::new(ignored.iter().map(|&name| name.into()).collect());
        let mut kept = Vec::new();
        list.filter(&envelope(sent), |run| kept.extend_from_slice(run));
        assert_eq!(kept, envelope(received), "{sent}");
    }

    #[test]
    fn only_the_lines_of_the_ignored_are_left_out() {
        check(&[], "Troll event", "Troll event");
        check(&["Troll"], "Troll Troll", "");
        check(&["Troll", "Imp"], "Imp Ada event Troll Trollope Imp -", "Ada event Trollope -");
        check(&["", "event"], "- event", "- event");
    }
}
