//! Reads settings from defaults, then a file, then the environment, then flags.
//!
//! Each source is first checked by itself, so that an error can say which one is at fault.

use std::{
    env,
    ffi::{OsStr, OsString},
    fmt::Display,
    mem,
    path::{Path, PathBuf},
};

use config::{Config, ConfigError, FileFormat};
use tessera_world::FileError;

use super::{MistypedVariable, Settings};
use crate::{Secret, small_file};

const FILE_BYTES_MAX: usize = 1 << 20;
const VARIABLE_PREFIX: &str = "TESSERA_";
const VARIABLE_SEPARATOR: &str = "__";

/// One line that names the setting and where it came from.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(pub String);

#[derive(Default)]
pub struct Layers {
    /// Defaults of the command, by key, which replace the built-in ones.
    defaults: Vec<(&'static str, String)>,
    file: Option<PathBuf>,
    /// Later ones win.
    overrides: Vec<Override>,
    mistyped: Vec<MistypedVariable>,
}

struct Override {
    /// The variable or flag.
    origin: String,
    key: String,
    value: OsString,
}

impl Layers {
    /// The file, if any, and this process's environment.
    pub fn new(file: Option<PathBuf>) -> Self {
        Self { file, ..Self::default() }.variables(env::vars_os())
    }

    /// Takes `TESSERA_SECTION__KEY`. Names of another shape belong to others, unless they look like
    /// a setting's.
    fn variables(mut self, variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        for (name, value) in variables {
            let Ok(origin) = name.into_string() else { continue };
            match origin
                .strip_prefix(VARIABLE_PREFIX)
                .and_then(|it| it.split_once(VARIABLE_SEPARATOR))
            {
                Some((section, key)) => {
                    let key = format!("{section}.{key}").to_lowercase();
                    self.overrides.push(Override { key, origin, value });
                }
                None => self.mistyped.extend(MistypedVariable::find(&origin, &value)),
            }
        }
        self
    }

    /// Whether this variable has a say in the settings.
    pub fn reads_variable(name: &OsStr, value: &OsStr) -> bool {
        let alone = Self::default().variables([(name.into(), value.into())]);
        !alone.overrides.is_empty() || !alone.mistyped.is_empty()
    }

    pub fn default_to(mut self, key: &'static str, value: impl ToString) -> Self {
        self.defaults.push((key, value.to_string()));
        self
    }

    /// Sets `key` if the flag was given.
    pub fn flag(mut self, flag: &str, key: &str, value: Option<impl Into<OsString>>) -> Self {
        let given = |value| Override { origin: flag.into(), key: key.into(), value };
        self.overrides.extend(value.map(Into::into).map(given));
        self
    }

    /// An error is a [`SettingError`] or a [`MistypedVariable`].
    pub fn load(mut self) -> anyhow::Result<Settings> {
        let mut mistyped = mem::take(&mut self.mistyped);
        let merged = self.merge()?;
        // If the setting already has the variable's value, the user passed it on purpose, as in
        // `--database $VARIABLE`.
        mistyped.retain(|it| !merged.get_string(it.key).is_ok_and(|value| it.has_value(&value)));
        if let Some(variable) = mistyped.pop() {
            return Err(variable.into());
        }
        let settings: Settings = merged.try_deserialize().map_err(merge_failed)?;
        settings.refuse_hidden()?;
        settings.conflict().map_or(Ok(settings), |it| Err(SettingError(it.into()).into()))
    }

    fn merge(self) -> Result<Config, SettingError> {
        let mut merged = Config::builder();
        for (key, value) in self.defaults {
            merged = merged.set_default(key, value).map_err(merge_failed)?;
        }
        if let Some(path) = &self.file {
            let text = read_checked(path).map_err(|error| SettingError(error.to_string()))?;
            merged = merged.add_source(config::File::from_str(&text, FileFormat::Toml));
        }
        for given in &self.overrides {
            merged = merged.set_override(&given.key, given.checked()?).map_err(merge_failed)?;
        }
        merged.build().map_err(merge_failed)
    }
}

fn merge_failed(error: ConfigError) -> SettingError {
    SettingError(error.to_string())
}

pub(super) fn variable_of(key: &str) -> String {
    format!("{VARIABLE_PREFIX}{}", key.replace('.', VARIABLE_SEPARATOR)).to_uppercase()
}

impl Override {
    fn checked(&self) -> Result<&str, SettingError> {
        let fault =
            |cause: &dyn Display| SettingError(format!("{}: {}", self.origin, one_line(cause)));
        let value = self.value.to_str().ok_or_else(|| fault(&"the value is not UTF-8"))?;
        let alone = Config::builder().set_override(&self.key, value).and_then(|one| one.build());
        match alone.and_then(Config::try_deserialize::<Settings>) {
            Ok(_) => Ok(value),
            Err(error) => Err(fault(&format!("{}: {}", self.key, cause_of(error)))),
        }
    }
}

/// The error without the key, which `config` gives for some errors only.
fn cause_of(error: ConfigError) -> String {
    match error {
        ConfigError::At { error, .. } => cause_of(*error),
        ConfigError::Type { expected, .. } => format!("expected {expected}"),
        other => other.to_string(),
    }
}

/// The file's text, once it is known to hold valid settings.
fn read_checked(path: &Path) -> Result<String, FileError> {
    let text = small_file::read_text(path, FILE_BYTES_MAX)
        .map_err(|error| FileError::new(path.display(), error))?;
    let fault = |key: &str, error: &toml::de::Error| FileError {
        line: error
            .span()
            .map(|span| text.bytes().take(span.start).filter(|&b| b == b'\n').count() + 1),
        ..FileError::new(path.display(), one_line(&format!("{key}{}", error.message())))
    };
    let document = toml::Deserializer::parse(&text).map_err(|error| fault("", &error))?;
    serde_path_to_error::deserialize::<_, Settings>(document)
        .map_err(|error| fault(&format!("{}: ", error.path()), error.inner()))?;
    Ok(text)
}

fn one_line(text: &dyn Display) -> String {
    text.to_string().replace(char::is_control, " ")
}

impl Settings {
    /// The variables that give another process exactly these settings.
    pub fn to_variables(&self) -> Result<Vec<(String, String)>, SettingError> {
        Ok(self.revealed()?.into_iter().map(|(key, text)| (variable_of(&key), text)).collect())
    }

    /// Each `section.key` that is set, with its value as text. Secrets are not hidden.
    pub(super) fn revealed(&self) -> Result<Vec<(String, String)>, SettingError> {
        let sections = Secret::revealing(|| toml::Table::try_from(self))
            .map_err(|error| SettingError(error.to_string()))?;
        let mut revealed = Vec::new();
        for (section, values) in &sections {
            for (key, value) in values.as_table().into_iter().flatten() {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                revealed.push((format!("{section}.{key}"), text));
            }
        }
        Ok(revealed)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::settings::{DatabaseLocation, Within};

    fn load(
        file: &str,
        variables: &[(&str, &str)],
        port: Option<&str>,
    ) -> Result<Settings, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        fs::write(&path, file).unwrap();
        Layers { file: Some(path), ..Layers::default() }
            .default_to("gateway.guests", true)
            .variables(variables.iter().map(|(name, value)| (name.into(), value.into())))
            .flag("--port", "gateway.port", port)
            .load()
            .map_err(|error| {
                error.to_string().replace(&format!("{}/", folder.path().display()), "")
            })
    }

    #[track_caller]
    fn check_refused(file: &str, variables: &[(&str, &str)], expected: &str) {
        let error = load(file, variables, None).unwrap_err();
        assert!(error.starts_with(expected) && !error.contains('\n'), "{error}");
    }

    #[test]
    fn each_layer_wins_over_the_one_before() {
        let file = "[gateway]\nport = 1\nguests = false\n[zone_node]\nlinger_ms = 1";
        let variables = [
            ("TESSERA_GATEWAY__PORT", "2"),
            ("TESSERA_ZONE_NODE__LINGER_MS", "2"),
            ("TESSERA_PORT", "tcp://elsewhere"),
        ];
        let Settings { gateway, zone_node, cluster, .. } =
            load(file, &variables, Some("3")).unwrap();
        assert_eq!((gateway.port, gateway.guests), (Within(3), false));
        assert_eq!((zone_node.linger_ms, cluster.tick_ms), (Within(2), Within(50)));
        assert!(load("", &[], None).unwrap().gateway.guests);
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let settings = load("\u{feff}[cluster]\r\ntick_ms = 25\r\n\r\n", &[], None).unwrap();
        assert_eq!(settings.cluster.tick_ms, Within(25));
    }

    #[test]
    fn a_fault_in_the_file_names_its_line_and_key() {
        let tick = "a.toml:3: cluster.tick_ms: expected a whole number from 10 to 1000";
        check_refused("\n[cluster]\ntick_ms = 0", &[], tick);
        check_refused("\u{feff}\r\n[cluster]\r\ntick_ms = 'fast'", &[], tick);
        check_refused("[gateway]\nprot = 1", &[], "a.toml:2: gateway.prot: unknown field `prot`");
        check_refused("[gatway]", &[], "a.toml:1: gatway: unknown field `gatway`");
        check_refused("[gateway]\n\nport", &[], "a.toml:3: ");
    }

    #[test]
    fn a_fault_in_a_variable_or_flag_names_it() {
        for (name, value, cause) in [
            ("TESSERA_GATEWAY__PROT", "1", "gateway.prot: unknown field `prot`"),
            ("TESSERA_GATEWAY__GUESTS", "maybe", "gateway.guests: expected a boolean"),
            ("TESSERA_TELEMETRY__OTLP", "localhost:4317", "telemetry.otlp: expected a URL"),
            ("TESSERA_DATABASE__URL", "postgres:/db", "database.url: expected a postgres://"),
        ] {
            check_refused("", &[(name, value)], &format!("{name}: {cause}"));
        }
        let expected = "--port: gateway.port: expected a whole number from 0 to 65533";
        assert_eq!(load("", &[], Some("65534")), Err(expected.into()));
    }

    #[test]
    fn a_variable_that_was_meant_as_a_setting_is_named() {
        for (name, meant) in [
            ("TESSERA_DATABASE_URL", "TESSERA_DATABASE__URL"),
            ("tessera_database__url", "TESSERA_DATABASE__URL"),
            ("TESERA_DATABASE__URL", "TESSERA_DATABASE__URL"),
            ("TESSERA_DATABSE_URL", "TESSERA_DATABASE__URL"),
            ("TESSERA_REDIS.URL", "TESSERA_REDIS__URL"),
            ("TESSERA_ZONE_NODE_LINGER_MS", "TESSERA_ZONE_NODE__LINGER_MS"),
            ("TESSERA_MAP_COLLISION", "TESSERA_MAP__COLLISION"),
        ] {
            let error = load("", &[(name, "sesame")], None).unwrap_err();
            assert!(error.contains(name) && error.contains(meant), "{error}");
            assert!(!error.contains("sesame"), "{error}");
        }
    }

    #[test]
    fn the_variables_of_others_are_left_alone() {
        let variables = [
            ("TESSERA_GATEWAY_PORT", "tcp://10.0.0.1:7777"),
            ("TESSERA_GATEWAY_SERVICE_PORT", "7777"),
            ("TESSERA_GATEWAY_HOST", "game.example"),
            ("TESSERA_ADMIN_TOKEN", "sesame"),
            ("DATABASE_URL", "postgres://db/shop"),
            ("TESSERA_DATABASE_URL", "a.db"),
        ];
        load("database.url = 'a.db'", &variables, None).unwrap();
    }

    #[test]
    fn values_that_do_not_go_together_are_refused() {
        check_refused("gateway.silence_timeout_ms = 5000", &[], "gateway.silence_timeout_ms must");
        check_refused("world.monsters = 1", &[], "world.monsters (--monsters) needs");
        assert!(load("gateway.silence_timeout_ms = 0", &[], None).is_ok());
    }

    #[test]
    fn a_log_in_service_is_described_whole_and_its_secret_never_shown() {
        let named = "[jwt]\nissuer = 'studio'\naudience = 'game'\n";
        check_refused("jwt.secret = 'sesame'", &[], "jwt.algorithm, jwt.issuer and jwt.audience");
        check_refused(&format!("{named}algorithm = 'HS256'"), &[], "exactly one of jwt.key_file");
        check_refused(&format!("{named}algorithm = 'none'"), &[], "a.toml:4: jwt.algorithm: exp");
        let secret = [("TESSERA_JWT__SECRET", "sesame")];
        check_refused(&format!("{named}algorithm = 'RS256'"), &secret, "jwt.secret is for HS256");
        let number = load("jwt.secret = 1234", &[], None);
        assert_eq!(number, Err("a.toml:1: jwt.secret: expected text".into()));
        let settings = load(&format!("{named}algorithm = 'HS256'"), &secret, None).unwrap();
        assert!(!format!("{settings:?}").contains("sesame"));
    }

    #[test]
    fn settings_survive_the_trip_to_a_child() {
        let file = "world = { map = '007', bodies = 'solid' }\ndatabase.url = 'sqlite://a b.db'
            telemetry = { otlp = 'http://localhost:1', log = 'debug', sample_ratio = 1 }
            jwt = { algorithm = 'HS256', secret = '007', issuer = 'a', audience = 'b' }";
        let settings = load(file, &[], Some("0")).unwrap();
        let variables = settings.to_variables().unwrap().into_iter();
        let child = Layers::default().variables(variables.map(|(n, v)| (n.into(), v.into())));
        assert_eq!(settings.database.location(), Ok(DatabaseLocation::Sqlite("a b.db".into())));
        assert_eq!(child.load().unwrap(), settings);
    }
}
