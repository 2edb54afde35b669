//! The options that protect a connection. As in libpq, one that the URL lacks is taken from its
//! `PG*` variable.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};

const VARIABLES: [(&str, &str); 17] = [
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("requiressl", "PGREQUIRESSL"),
    ("service", "PGSERVICE"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
];

/// Release 0.1.0 read none of the variables.
pub const UPGRADE_STEP: &str = "see the upgrade step \"Check the PG* variables\" in CHANGELOG.md";

/// Each with what to use in its place. A service's file may hold any of the others.
const LACKING: [(&str, &str); 4] = [
    ("require_auth", "channel_binding=require, which insists on SCRAM"),
    ("requirepeer", "the permissions of the socket's folder"),
    ("service", "options in the URL"),
    ("sslcrldir", "sslcrl=FILE"),
];

/// By the option's name. None is empty.
pub struct Options(BTreeMap<&'static str, Given>);

#[derive(Clone)]
pub struct Given {
    /// The option or the variable, whichever it came from.
    pub name: &'static str,
    pub value: String,
}

impl Options {
    /// Also gives the rest of the query.
    pub fn take(query: &str, variable: impl Fn(&str) -> Option<String>) -> Result<(Self, String)> {
        let (mut given, mut rest) = (BTreeMap::new(), Vec::new());
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or_default();
            match VARIABLES.iter().find(|(option, _)| *option == decoded(key)) {
                Some(&(name, _)) => {
                    drop(given.insert(name, Given { name, value: decoded(value).into() }))
                }
                None => rest.push(pair),
            }
        }
        // The URL wins over a variable, and then `sslmode` over its older form.
        let settle_mode = |given: &mut BTreeMap<_, Given>| {
            if let Some(old) = given.remove("requiressl").filter(|it| it.value.starts_with('1')) {
                given.entry("sslmode").or_insert(Given { value: "require".into(), ..old });
            }
        };
        settle_mode(&mut given);
        for (option, name) in VARIABLES {
            if let Some(value) = variable(name).filter(|value| !value.is_empty()) {
                given.entry(option).or_insert(Given { name, value });
            }
        }
        settle_mode(&mut given);
        given.retain(|_, it| !it.value.is_empty());
        let options = Self(given);
        options.refuse_lacking().map(|()| (options, rest.join("&")))
    }

    pub fn get(&self, option: &str) -> Option<&Given> {
        self.0.get(option)
    }

    /// What its value stands for. Any value but these is refused.
    pub fn choice<T: Copy>(&self, option: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(Given { name, value }) = self.get(option) else { return Ok(None) };
        let chosen = choices.iter().find(|(text, _)| text.eq_ignore_ascii_case(value));
        chosen.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
            let texts = Vec::from_iter(choices.iter().map(|&(text, _)| text));
            Error::BadUrl(format!("{name} must be one of: {}", texts.join(", ")))
        })
    }

    /// Those that are in effect.
    pub fn variables(&self) -> Vec<&'static str> {
        self.0.values().map(|it| it.name).filter(|name| name.starts_with("PG")).collect()
    }

    fn refuse_lacking(&self) -> Result<()> {
        for (option, instead) in LACKING {
            if let Some(Given { name, .. }) = self.get(option) {
                let text = format!("{name} is not supported; remove it, and use {instead}");
                return Err(Error::BadUrl(text));
            }
        }
        self.choice("gssencmode", &[("disable", ()), ("prefer", ())]).map(drop)
    }
}
