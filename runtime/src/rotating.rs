//! A secret whose file may be replaced while the process runs.

use std::{
    mem,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard},
};

use crate::Secret;

/// Its clones share what was last read.
#[derive(Clone, Debug)]
pub struct RotatingSecret {
    file: Option<PathBuf>,
    state: Arc<Mutex<State>>,
}

#[derive(Debug)]
struct State {
    last: Secret,
    has_warned: bool,
}

impl RotatingSecret {
    /// `file` is where the secret came from. A pipe can be read only once, and is not followed.
    pub(crate) fn following(self, file: Option<PathBuf>) -> Self {
        Self { file: file.filter(|file| file.is_file()), ..self }
    }

    pub fn last(&self) -> Secret {
        self.state().last.clone()
    }

    /// Reads the file again. If that fails, as it may while the file is replaced, or if `check`
    /// objects to what it holds, the last secret stays in use.
    pub fn renew(&self, check: impl FnOnce(&Secret) -> Result<(), String>) -> Secret {
        let Some(file) = &self.file else { return self.last() };
        let mut state = self.state();
        let read = Secret::read(file).map_err(|error| error.message);
        match read.and_then(|secret| check(&secret).map(|()| secret)) {
            Ok(last) => *state = State { last, has_warned: false },
            Err(cause) if !mem::replace(&mut state.has_warned, true) => {
                let file = file.display().to_string();
                tracing::warn!(file, cause, "going on with what a secret's file held before");
            }
            Err(_) => {}
        }
        state.last.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic ends the process")
    }
}

impl<T: Into<Secret>> From<T> for RotatingSecret {
    fn from(secret: T) -> Self {
        let state = State { last: secret.into(), has_warned: false };
        Self { file: None, state: Arc::new(Mutex::new(state)) }
    }
}

impl PartialEq for RotatingSecret {
    fn eq(&self, other: &Self) -> bool {
        self.file == other.file && self.last() == other.last()
    }
}

impl Eq for RotatingSecret {}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_that_is_missing_empty_or_unfit_leaves_the_last_secret() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("password");
        fs::write(&file, "first").unwrap();
        let secret = RotatingSecret::from("first".to_owned()).following(Some(file.clone()));
        let check = |it: &Secret| if it.matches(b"unfit") { Err("no".into()) } else { Ok(()) };
        for (text, expected) in [("second\n", "second"), ("", "second"), ("unfit", "second")] {
            fs::write(&file, text).unwrap();
            assert_eq!(secret.renew(check).reveal(), expected);
        }
        fs::remove_file(&file).unwrap();
        assert_eq!(secret.renew(check).reveal(), "second");
        fs::write(&file, "third").unwrap();
        assert_eq!(secret.renew(check).reveal(), "third");
    }
}
