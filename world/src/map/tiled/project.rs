//! Finds and reads the Tiled project of a map. A map does not name its project.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{element::Element, types::Types};
use crate::{
    FileError,
    map::{Files, files::resolve, text::same},
};

/// How many folders above a map's own are looked in.
const ASCENT_MAX: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    #[serde(default)]
    folders: Vec<String>,
    #[serde(default)]
    property_types: Vec<Definition>,
    /// Before Tiled 1.9, the classes of objects and tiles had a file of their own.
    #[serde(default)]
    object_types_file: String,
}

/// A class or an enum.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definition {
    pub name: String,
    #[serde(alias = "properties")]
    pub members: Vec<Member>,
    /// With none, it is for everything.
    pub use_as: Option<Vec<String>>,
    pub values: Vec<String>,
    pub storage_type: String,
    pub values_as_flags: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    #[serde(alias = "propertytype")]
    pub property_type: String,
    pub value: Value,
}

pub fn is_project(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| same(extension, "tiled-project"))
}

/// Fetches the nearest projects above the map, and the object types of the one that counts.
pub fn fetch_project(files: &mut Files, map: &str) -> Result<(), FileError> {
    for folder in folders_above(map) {
        let mut found = files.names_in(&folder);
        found.retain(|name| is_project(name));
        for name in &found {
            files.fetch(&format!("{folder}{name}"))?;
        }
        if !found.is_empty() {
            break;
        }
    }
    let project = projects_of(files, map).first().copied();
    let types = project.and_then(|path| parse::<Project>(files, path).ok()?.types_path(path));
    types.map_or(Ok(()), |path| files.fetch(&path).map(drop))
}

/// The paths of the files of object types that the projects name.
pub fn types_paths(files: &Files) -> impl Iterator<Item = String> {
    let projects = files.by_path().keys().filter(|path| is_project(path));
    projects.filter_map(|path| parse::<Project>(files, path).ok()?.types_path(path))
}

/// Those of the map's project. None if it has no project.
pub fn read_types(
    files: &Files,
    map: &str,
    warnings: &mut Vec<FileError>,
) -> Result<Types, FileError> {
    let [path, rivals @ ..] = &projects_of(files, map)[..] else { return Ok(Types::default()) };
    warnings.extend(rivals.iter().map(|rival| {
        let message = format!("this project is not read for {map}, since {path} is");
        FileError::new(files.shown(rival), message)
    }));
    let mut project: Project = parse(files, path)?;
    match project.types_path(path) {
        Some(types) if files.get(&types).is_none() => {
            let message = format!("its object types, {}, are missing", files.shown(&types));
            warnings.push(FileError::new(files.shown(path), message));
        }
        Some(types) => project.property_types.extend(object_types(files, &types)?),
        None => {}
    }
    Types::new(&project.property_types).map_err(|why| FileError::new(files.shown(path), why))
}

impl Project {
    fn types_path(&self, own_path: &str) -> Option<String> {
        (!self.object_types_file.is_empty()).then(|| resolve(own_path, &self.object_types_file))
    }
}

/// Those that fit the map best: first by whether their `folders` hold it, and then by how near
/// above it they lie. It goes by the fetched files alone, so that every node finds the same.
fn projects_of<'a>(files: &'a Files, map: &str) -> Vec<&'a str> {
    let above = folders_above(map);
    let ascent = |path: &str| above.iter().position(|it| same(it, folder_of(path)));
    let rank = |path: &str| {
        let folders = parse::<Project>(files, path).map_or(Vec::new(), |it| it.folders);
        let holds = |folder| ascent(&resolve(path, &format!("{folder}/file"))).is_some();
        match (ascent(path), folders.iter().any(holds)) {
            (Some(ascent), holds) => (!holds && !folders.is_empty(), ascent),
            (None, holds) => (!holds, usize::MAX),
        }
    };
    let projects = files.by_path().keys().filter(|path| is_project(path));
    let ranked = Vec::from_iter(projects.map(|path| (rank(path), &path[..])));
    let best = ranked.iter().map(|&(rank, _)| rank).min();
    ranked.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, path)| path).collect()
}

/// The file's own first.
fn folders_above(path: &str) -> Vec<String> {
    let folder = |ascent| folder_of(&resolve(path, &("../".repeat(ascent) + "file"))).into();
    (0..=ASCENT_MAX).map(folder).collect()
}

/// Empty, or with `/` at its end.
fn folder_of(path: &str) -> &str {
    path.trim_end_matches(|c| c != '/')
}

fn object_types(files: &Files, path: &str) -> Result<Vec<Definition>, FileError> {
    let mut classes: Vec<Definition> = if files.tiled_text(path)?.trim_start().starts_with('<') {
        let text = |element: &Element, name| element.get(name).unwrap_or_default().to_owned();
        let member = |property| Member {
            name: text(property, "name"),
            property_type: text(property, "propertytype"),
            value: text(property, "default").into(),
        };
        let root = Element::read(files, path)?;
        let classes = root.children("objecttype").map(|class| Definition {
            name: text(class, "name"),
            members: class.children("property").map(member).collect(),
            ..Definition::default()
        });
        classes.collect()
    } else {
        parse(files, path)?
    };
    classes.iter_mut().for_each(|it| it.use_as = Some(vec!["object".into(), "tile".into()]));
    Ok(classes)
}

fn parse<T: DeserializeOwned>(files: &Files, path: &str) -> Result<T, FileError> {
    serde_json::from_str(&files.tiled_text(path)?).map_err(|error| {
        let why = error.to_string().replace(char::is_control, " ");
        let message = format!("not a valid Tiled project: {why}");
        FileError::at(files.shown(path), error.line().max(1), message)
    })
}
