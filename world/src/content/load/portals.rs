//! Reads the portals.

use super::{
    placed::{Place, Places},
    reach::{Goal, Purpose},
    site::{Site, site_of},
    spaces::AREAS_PER_SPACE_MAX,
};
use crate::{
    FileError, Patch, Portal, Space,
    content::{PORTALS_FILE, table::Table},
    map::Role,
};

pub fn add_portals(places: &Places, spaces: &mut [Space], goals: &mut Vec<Goal>) {
    places.each(PORTALS_FILE, Role::Portal, |table, place| {
        let portal = portal(table, &place, places.sites, spaces)?;
        let id = place.site?.id;
        let purpose = Purpose::Travel(portal.to_space, portal.to);
        let patch = Patch::new(id, &spaces[id.index()], Some(portal.area.clone()));
        goals.extend(patch.map(|patch| Goal::new(table, "portal", patch, purpose)));
        let portals = &mut spaces[id.index()].portals;
        if portals.len() == AREAS_PER_SPACE_MAX {
            let message = format!("a space has at most {AREAS_PER_SPACE_MAX} portals");
            return Err(table.itself.error(message));
        }
        portals.push(portal);
        Ok(())
    });
    // A destination can be checked only after all portals are read.
    places.each(PORTALS_FILE, Role::Portal, |table, place| {
        let Portal { to_space, to, .. } = portal(table, &place, places.sites, spaces)?;
        let space = &spaces[to_space.index()];
        let fault = if !space.grid().is_walkable(to) {
            let span = places.sites[to_space.index()].span();
            format!("`to` is not a walkable cell of {:?}{span}", space.key)
        } else if space.portals.iter().any(|portal| portal.area.contains(to)) {
            "`to` lies in a portal, which would send the player on".into()
        } else if space.doors.iter().any(|door| door.area.contains(to)) {
            "`to` lies in a door, which may be closed".into()
        } else {
            return Ok(());
        };
        Err(table.error("to", fault))
    });
}

fn portal(
    table: &mut Table,
    place: &Place,
    sites: &[Site],
    spaces: &[Space],
) -> Result<Portal, FileError> {
    let to_site = site_of(table, "to_space", sites, &place.site);
    let to = place.required(table, "to", |value| to_site.clone()?.cell(value));
    let site = place.site.clone()?;
    let area = site.ground(&place.required_area(table)?, spaces[site.id.index()].grid());
    let area = area.map_err(|why| table.refuse("area", why))?;
    Ok(Portal { key: place.entry_key(table), area, to_space: to_site?.id, to: to? })
}
