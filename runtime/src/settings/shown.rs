//! Settings as a person is shown them, with no secret.

use std::fmt::Write;

use serde::Serializer;

use super::{SettingError, Settings};
use crate::Secret;

const HIDDEN: &str = Secret::HIDDEN;

impl Settings {
    /// A settings file that has every key. One that is not set is a comment.
    pub fn to_toml(&self) -> anyhow::Result<String> {
        // Unlike TOML, JSON keeps the keys that have no value.
        let (sections, mut text) = (serde_json::to_value(self)?, String::new());
        for (section, values) in sections.as_object().into_iter().flatten() {
            writeln!(text, "[{section}]")?;
            for (key, value) in values.as_object().into_iter().flatten() {
                if value.is_null() {
                    writeln!(text, "# {key} is not set")?;
                } else {
                    writeln!(text, "{key} = {}", toml::Value::try_from(value)?)?;
                }
            }
            text.push('\n');
        }
        text.pop();
        Ok(text)
    }

    /// Refuses the placeholder that is shown in place of a secret. If it were pasted back and
    /// accepted, everyone would know the secret.
    pub(super) fn refuse_hidden(&self) -> Result<(), SettingError> {
        match self.revealed()?.into_iter().find(|(_, text)| text.contains(HIDDEN)) {
            None => Ok(()),
            Some((key, _)) => Err(SettingError(format!(
                "{key} holds {HIDDEN}, which `tessera config` prints in place of a secret: give the real value"
            ))),
        }
    }
}

/// For `serialize_with`: a URL that may hold a password.
pub(super) fn url<S: Serializer>(url: &Secret, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(url.shown_as(&without_password(url.reveal())))
}

/// It goes by the text, since PostgreSQL's lists of hosts are more than a URL parser takes.
fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://").filter(|(it, _)| *it != "sqlite") else {
        return url.into();
    };
    let (address, query) = rest.split_once('?').map_or((rest, None), |(a, q)| (a, Some(q)));
    let (user, place) = address.rsplit_once('@').map_or((None, address), |(u, p)| (Some(u), p));
    // A password that is not escaped, or has no host after it, may seem to be any other part.
    if query.is_some_and(|query| query.contains('@')) || !has_plain_ports(place) {
        return format!("{scheme}://{HIDDEN}");
    }
    let user = user.map(|user| match user.split_once(':') {
        Some((name, _)) => format!("{name}:{HIDDEN}@"),
        None => format!("{user}@"),
    });
    let query = query.map(|query| format!("?{}", up_to_password(query)));
    format!("{scheme}://{}{place}{}", user.unwrap_or_default(), query.unwrap_or_default())
}

fn has_plain_ports(place: &str) -> bool {
    let hosts = place.split('/').next().unwrap_or_default().split(',');
    let mut ports = hosts.filter_map(|host| Some(host.rsplit(']').next()?.split_once(':')?.1));
    ports.all(|port| port.parse::<u16>().is_ok())
}

/// What follows a password is hidden with it, since an `&` may be a part of it.
fn up_to_password(query: &str) -> String {
    let mut shown = String::new();
    for option in query.split_inclusive('&') {
        let key = option.split_once('=').map_or("", |(key, _)| key);
        if key.is_empty() || key.contains('%') || key.to_ascii_lowercase().contains("pass") {
            return format!("{shown}{key}={HIDDEN}");
        }
        shown.push_str(option);
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_loses_its_password_wherever_it_stands() {
        for (url, shown) in [
            ("postgres://ada:sesame@db/a?sslmode=require", "postgres://ada:*@db/a?sslmode=require"),
            ("postgres://ada:se/s:a@me@db:1/a", "postgres://ada:*@db:1/a"),
            ("postgres://db/a?user=ada&password=se&sa=me", "postgres://db/a?user=ada&password=*"),
            ("postgres://db/a?p%61ssword=sesame", "postgres://db/a?p%61ssword=*"),
            ("postgres://db/a?password=open@sesame", "postgres://*"),
            ("postgres://ada:1?sesame@db/a", "postgres://*"),
            ("postgres://ada:sesame/a", "postgres://*"),
            ("rediss://:sesame@[::1]:6380/2", "rediss://:*@[::1]:6380/2"),
            ("redis://cache?pass=sesame", "redis://cache?pass=*"),
        ] {
            assert_eq!(without_password(url), shown.replace('*', HIDDEN));
        }
    }

    #[test]
    fn a_url_with_no_password_is_shown_whole() {
        for url in [
            "postgresql://ada@[::1]:1,[::2],b:2/a?sslmode=verify-full&sslrootcert=ca.crt",
            "redis://cache",
            "sqlite://C:/a@b.db",
            r"C:\saves\a.db",
        ] {
            assert_eq!(without_password(url), url);
        }
    }

    #[test]
    fn a_secret_is_hidden_again_once_a_child_has_been_given_it() {
        let mut settings = Settings::default();
        settings.cluster.secret = Some("sesame".to_owned().into());
        let given = ("TESSERA_CLUSTER__SECRET".into(), "sesame".into());
        assert!(settings.to_variables().unwrap().contains(&given));
        assert!(settings.to_toml().unwrap().contains("\nsecret = \"(hidden)\"\n"));
    }
}
