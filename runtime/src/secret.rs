//! Text that must not be shown.

use std::{cell::Cell, fmt, path::Path};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tessera_world::FileError;

use crate::small_file;

const BYTES_MAX: usize = 4096;
/// A random token of this length cannot be guessed.
const TOKEN_CHARS_MIN: usize = 16;

thread_local! {
    /// A thread-local flag, since serde cannot pass context to a value that it serialises.
    static IS_REVEALING: Cell<bool> = const { Cell::new(false) };
}

/// It prints as dots, is serialised as [`Secret::HIDDEN`], and no error repeats it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub(crate) const HIDDEN: &str = "(hidden)";

    /// Within `write`, secrets are serialised as they are.
    pub(crate) fn revealing<T>(write: impl FnOnce() -> T) -> T {
        let before = IS_REVEALING.replace(true);
        let written = write();
        IS_REVEALING.set(before);
        written
    }

    /// `stand_in`, or within [`Self::revealing`] the secret itself.
    pub(crate) fn shown_as<'a>(&'a self, stand_in: &'a str) -> &'a str {
        if IS_REVEALING.get() { &self.0 } else { stand_in }
    }

    /// The file's text, without the blanks and line ends that editors and shells put around it.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let fault = |cause: &dyn fmt::Display| FileError::new(path.display(), cause);
        match small_file::read_text(path, BYTES_MAX).map_err(|error| fault(&error))?.trim() {
            "" => Err(fault(&"the file is empty")),
            secret => Ok(Self(secret.into())),
        }
    }

    /// Whether it can serve as a bearer token: long enough, and fit for a header.
    pub fn check_token(&self) -> Result<(), &'static str> {
        let fits = (TOKEN_CHARS_MIN..=BYTES_MAX).contains(&self.0.len())
            && self.0.bytes().all(|byte| byte.is_ascii_graphic());
        fits.then_some(()).ok_or("expected 16 to 4096 ASCII characters, with no space")
    }

    /// The time that this takes tells nothing of how near `offered` is, even in length.
    pub fn matches(&self, offered: &[u8]) -> bool {
        Sha256::digest(&self.0).ct_eq(&Sha256::digest(offered)).into()
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.shown_as(Self::HIDDEN))
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self).map_err(|_| de::Error::custom("expected text"))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn read(text: &str) -> Result<Secret, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        Secret::read(file.path()).map_err(|error| error.message)
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for text in ["sesame", "sesame\n", "\u{feff}sesame \r\n\r\n"] {
            assert_eq!(read(text).unwrap().reveal(), "sesame");
        }
        assert_eq!(read("\r\n"), Err("the file is empty".into()));
        assert!(read(&"a".repeat(BYTES_MAX + 1)).unwrap_err().contains("over the limit"));
    }

    #[test]
    fn only_the_whole_secret_matches() {
        let secret = Secret::from("sesame".to_owned());
        assert!(secret.matches(b"sesame"));
        assert!(!["", "sesam", "sesame ", "Sesame"].iter().any(|it| secret.matches(it.as_bytes())));
    }
}
