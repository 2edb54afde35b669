//! Turns the bytes of any file that a person saves into text.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use crate::FileError;

/// The error never quotes the file, which may hold a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {}", Self::ADVICE)]
pub struct NotText {
    line: usize,
}

impl NotText {
    const ADVICE: &str = "this is not UTF-8 text; save the file as UTF-8";

    pub fn in_file(self, file: &str) -> FileError {
        FileError::at(file, self.line, Self::ADVICE)
    }
}

/// UTF-8, or what a byte order mark says. A legacy code page is refused: it cannot be told from
/// another, and a guess would garble names and secrets.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    // UTF-16 with no mark passes for UTF-8 that is full of zeros.
    let fault = if is_malformed { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
    match fault {
        Some(at) => Err(NotText { line: 1 + text[..at].matches('\n').count() }),
        None => Ok(text),
    }
}

/// For a format whose data is all ASCII, such as PEM or OBJ. Undecodable bytes become U+FFFD, which
/// its parser skips in a comment and refuses anywhere else.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_names_the_encoding_and_nothing_is_guessed() {
        for saved in [
            &b"\xc3\xa9\n"[..],
            b"\xef\xbb\xbf\xc3\xa9\n",
            b"\xff\xfe\xe9\0\n\0",
            b"\xfe\xff\0\xe9\0\n",
        ] {
            assert_eq!(decode(saved).unwrap(), "é\n");
        }
        for (saved, line) in [
            (&b"a\n\xe9"[..], 2),
            (b"a\0\n\0", 1),
            (b"\xff\xfe\n\0\0\xd8", 2),
            (b"\xff\xfe\0\0a\0\0\0", 1),
        ] {
            assert_eq!(decode(saved), Err(NotText { line }));
        }
    }
}
