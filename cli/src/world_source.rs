//! The world that the settings name.

use std::{error::Error, fmt};

use prost::{Message, bytes::Bytes};
use tessera_proto::stored;
use tessera_runtime::Settings;
use tessera_world::{FileError, World, content::Content};

use crate::{check, tool};

pub fn read(
    Settings { world: settings, map: options, .. }: &Settings,
) -> Result<Content, FileError> {
    let content = match (&settings.dir, &settings.map) {
        (Some(folder), _) => Content::read_dir(folder)?,
        (None, Some(map)) => {
            let monsters = settings.monsters.map(|monsters| monsters.0);
            tessera_worlds::demo().on_one_map(map, options, monsters)?
        }
        (None, None) => tessera_worlds::demo(),
    };
    match settings.bodies {
        Some(bodies) => content.with_bodies(bodies),
        None => Ok(content),
    }
}

/// As [`read`], and known to pass its check.
pub fn read_checked(settings: &Settings) -> anyhow::Result<Content> {
    let content = read(settings)?;
    load(&content)?;
    Ok(content)
}

/// Checks a world and its scripts, and prints its warnings.
pub fn load(content: &Content) -> Result<World, WorldErrors> {
    let checked = check::linted(content).inspect_err(|_| tool::warn(content.strays()));
    let (world, findings) = checked.map_err(WorldErrors)?;
    tool::warn(&world.warnings);
    tool::warn(&findings);
    Ok(world)
}

/// Checks a world for a db-worker. It prints no warnings, since the sender has already seen them.
pub fn judge(content: &Content) -> Result<(), String> {
    check::content(content).map(drop).map_err(|errors| WorldErrors(errors).to_string())
}

/// As it is published.
pub fn encode(content: Content) -> Bytes {
    stored::Content { files: content.into_files() }.encode_to_vec().into()
}

/// All that is wrong with a world. It is shown an error to a line.
#[derive(Clone, Debug)]
pub struct WorldErrors(pub Vec<FileError>);

impl WorldErrors {
    /// From what a db-worker has made of one.
    pub fn parse(shown: &str) -> Self {
        let error = |text: &str| {
            let (place, message) = text.split_once(": ").unwrap_or(("the world", text));
            match place.rsplit_once(':').map(|(file, line)| (file, line.parse())) {
                Some((file, Ok(line))) => FileError::at(file, line, message),
                _ => FileError::new(place, message),
            }
        };
        Self(shown.lines().map(error).collect())
    }
}

impl From<FileError> for WorldErrors {
    fn from(error: FileError) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for WorldErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|error| error.to_string().replace('\n', " "));
        f.write_str(&Vec::from_iter(lines).join("\n"))
    }
}

impl Error for WorldErrors {}

#[test]
fn errors_survive_being_shown() {
    let errors =
        vec![FileError::at("a:b.luau", 3, "no: 4: never"), FileError::new("c.map", "gone")];
    assert_eq!(WorldErrors::parse(&WorldErrors(errors.clone()).to_string()).0, errors);
}
