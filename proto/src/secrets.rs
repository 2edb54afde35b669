//! Messages that hold a secret print as their name alone, so that no log can show one.

use std::fmt;

macro_rules! conceal {
    ($package:ident: $($message:ident),*) => {$(
        impl fmt::Debug for crate::$package::$message {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($message)).finish_non_exhaustive()
            }
        }
    )*};
}

conceal!(client: LogIn, Resume, ResumeToken);
#[cfg(feature = "cluster")]
conceal!(cluster: Register, SigningKey, StoredPassword);

#[cfg(test)]
mod tests {
    use crate::client::{LogIn, client_envelope::Body};

    #[test]
    fn a_credential_is_not_printed() {
        let log_in = Body::LogIn(LogIn { credential: "sesame".into(), ..LogIn::default() });
        assert_eq!(format!("{log_in:?}"), "LogIn(LogIn { .. })");
    }
}
