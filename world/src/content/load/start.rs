//! Reads where new characters begin, and as what.

use super::{
    creatures::Creatures,
    site::{self, Site},
};
use crate::{
    ArchetypeId, FileError, Patch, Space,
    content::{source::object_error, table::Table},
    map::Role,
};

/// The start space: the one that `start` names, or the only space, or the only one whose map marks
/// a start.
pub fn start_site<'a>(world: &mut Table, sites: &'a [Site]) -> Result<&'a Site, FileError> {
    let entries = world.get("start").map_or(Ok(Vec::new()), |start| start.entries())?;
    if let Some(&space) = entries.iter().find(|entry| entry.key == "space") {
        return site::named(space, sites);
    }
    if let Some(error) = world.itself.faults.why_any_lost("space") {
        return Err(error);
    }
    let could_be = |site: &&Site| sites.len() == 1 || site.markers(Role::Start).next().is_some();
    match Vec::from_iter(sites.iter().filter(could_be))[..] {
        [only] => Ok(only),
        _ => Err(world.error("start", "`start` must name one `space` of several")),
    }
}

pub fn start(
    table: &mut Table,
    classes: &Creatures,
    site: &Result<&Site, FileError>,
    spaces: &[Space],
) -> Result<(ArchetypeId, Patch), FileError> {
    let class = match (table.get("class"), table.itself.faults.why_any_lost("class")) {
        (Some(key), _) => key.reference("class", |key| classes.get(key).copied()),
        (None, Some(error)) => Err(error),
        (None, None) => match Vec::from_iter(classes.values())[..] {
            [&only] => Ok(only),
            _ => Err(table.error("class", "`start` must name one `class` of several")),
        },
    };
    let class = table.note(class);
    // Marks the key as known. It was already read to find `site`.
    table.get("space");
    let area = table.optional("area", |value| site.clone()?.area(value));
    let site = site.clone()?;
    let space = &spaces[site.id.index()];
    let patch = match site.markers(Role::Start).next() {
        Some(marker) if area.is_none() => site
            .patch(space, Some(&marker.area))
            .map_err(|why| object_error(&site.file, marker, why)),
        _ => site.patch(space, area.as_ref()).map_err(|why| table.error("area", why)),
    };
    let patch = table.note(patch);
    Ok((class?, patch?))
}
