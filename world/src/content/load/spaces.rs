//! Reads the spaces in `world.toml`, with their maps.

use super::{RANGE_CELLS_MAX, doors::Doors, instances::Instancing, site::Site};
use crate::{
    FileError, Footprint, Sharing, Space, SpaceId, Tiling,
    content::{
        Content,
        source::{BACKSLASH_HINT, object_error},
        table::Table,
        usual_map_paths,
        value::Value,
    },
    mainland::Mainland,
    map::{Map, Options, Painter, Role, text::quote},
    path::Terrain,
};

/// Copies count too.
pub const SPACES_MAX: usize = 1024;
/// A snapshot of this many stays within what a gateway holds for a client.
const VIEW_CAP_MAX: u16 = 2000;
/// The most safe areas, and the most portals, in one space. The rules scan these lists.
pub const AREAS_PER_SPACE_MAX: usize = 256;

/// A space that still lacks its doors, without which it cannot be prepared for searching.
pub struct Draft {
    pub map: Map,
    pub instancing: Option<Instancing>,
    zone_cells: u16,
    view_range_cells: u16,
    view_cap: u16,
    pvp: bool,
    friendly_fire: bool,
    safe_areas: Vec<Footprint>,
}

/// The spaces whose maps can be read, even if they have other errors.
pub fn read(content: &Content, world: &mut Table) -> Result<(Vec<Site>, Vec<Draft>), FileError> {
    let zone_cells = world.whole("zone_cells", 128, 16..=4096);
    let entries = world.required("spaces", |spaces| match spaces.entries()? {
        entries if (1..=SPACES_MAX).contains(&entries.len()) => Ok(entries),
        _ => Err(spaces.error(format!("a world must have 1 to {SPACES_MAX} spaces"))),
    });
    let gallery = world.itself.faults.details.gallery.as_ref();
    let image = gallery.map(|gallery| |path: &str| gallery.image(path));
    let mut painter = image.as_ref().map(|image| Painter::new(image));
    let mut spaces = Vec::new();
    for entry in entries? {
        let (id, mut found) = (SpaceId(spaces.len() as u32), None);
        let result = entry.table(|table| {
            let space = space(content, table, id, zone_cells, painter.as_mut());
            entry.faults.details.collect("space", entry.key, table);
            space.map(|space| found = Some(space))
        });
        match found {
            Some(space) => spaces.push(space),
            None => _ = entry.faults.keep("space", entry.key, result),
        }
    }
    Ok(spaces.into_iter().unzip())
}

fn space(
    content: &Content,
    table: &mut Table,
    id: SpaceId,
    zone_cells: u16,
    painter: Option<&mut Painter>,
) -> Result<(Site, Draft), FileError> {
    let map = map(content, table, painter);
    let map = table.note(map);
    let has_objects = table.optional("objects", Value::flag).unwrap_or(true);
    let (areas, listed) = (table.get("areas"), table.list("safe_areas", AREAS_PER_SPACE_MAX));
    // An invalid view range counts as the largest, so that it causes no errors in skills and
    // monsters.
    let usual_range = if table.get("view_range").is_some() { RANGE_CELLS_MAX } else { 24 };
    let view_range_cells = table.whole("view_range", usual_range, 1..=RANGE_CELLS_MAX);
    let view_cap = table.whole("view_cap", 200, 1..=VIEW_CAP_MAX);
    let pvp = table.optional("pvp", Value::flag).unwrap_or(false);
    let friendly_fire = table.optional("friendly_fire", Value::flag).unwrap_or(false);
    if friendly_fire && !pvp {
        table.refuse("friendly_fire", "`friendly_fire` needs `pvp = true`");
    }
    let instancing = Instancing::read(table);

    let (file, mut map) = map?;
    if !has_objects {
        map.markers.clear();
    }
    let mut site = Site::new(id, table.key(), file, &mut map);
    _ = table.note(areas.map_or(Ok(()), |areas| site.add_areas(areas)));
    let mut safe_areas = Vec::new();
    for value in listed {
        let ground = |area| site.ground(&area, &map.grid).map_err(|why| value.error(why));
        safe_areas.extend(table.note(site.area(value).and_then(ground)).ok());
    }
    for marker in site.markers(Role::SafeArea) {
        let area = match safe_areas.len() {
            AREAS_PER_SPACE_MAX => {
                Err(format!("a space has at most {AREAS_PER_SPACE_MAX} safe areas"))
            }
            _ => site.ground(&marker.area, &map.grid),
        };
        let area = area.map_err(|why| object_error(&site.file, marker, why));
        safe_areas.extend(table.note(area).ok());
    }
    let zone_cells = match instancing {
        Some(_) => site.whole.width.max(site.whole.height),
        None => zone_cells,
    };
    Ok((
        site,
        Draft {
            map,
            instancing,
            zone_cells,
            view_range_cells,
            view_cap,
            pvp,
            friendly_fire,
            safe_areas,
        },
    ))
}

/// The map, and its file as errors show it.
fn map(
    content: &Content,
    table: &mut Table,
    painter: Option<&mut Painter>,
) -> Result<(String, Map), FileError> {
    let files = &content.files;
    let named = table.get("map").map(Value::text).transpose();
    let (mut options, mut options_set) = (Options::default(), Ok(()));
    for key in Options::keys() {
        if let Some(value) = table.get(key) {
            let set = options.set(key, &value.as_option()).map_err(|why| value.error(why));
            options_set = options_set.and(table.note(set));
        }
    }
    let has_art = table.optional("art", Value::flag).unwrap_or(true);
    let named = named?;
    let path = match named {
        Some(path) if files.get(path).is_some() => Ok(path.to_owned()),
        Some(path) => Err(quote(path)),
        None => {
            usual_map_paths(table.itself.key).find(|path| files.get(path).is_some()).ok_or_else(
                || format!("\"maps/{}.map\", or of that name in another format,", table.key()),
            )
        }
    };
    let path = path.map_err(|path| {
        let has_escape = named.is_some_and(|path| path.contains(char::is_control));
        let hint = if has_escape { BACKSLASH_HINT } else { "" };
        table.error("map", format!("there is no map {path} in the world's folder{hint}"))
    })?;
    options_set?;
    let map = Map::parse_with(files, &path, &options, painter.filter(|_| has_art))?;
    if map.grid.walkable_count() == 0 {
        return Err(FileError::new(files.shown(&path), "no cell is walkable"));
    }
    Ok((files.shown(&path), map))
}

impl Draft {
    pub fn finish(self, site: &Site, doors: Doors) -> Space {
        let Self { map, zone_cells, view_range_cells, view_cap, pvp, safe_areas, .. } = self;
        let (grid, doors) = doors.fit(map.grid);
        let terrain =
            Terrain::with_doors(grid, Vec::from_iter(doors.iter().map(|door| door.area.clone())));
        let mut locked = terrain.clone();
        locked
            .set_closed_doors((0..doors.len()).filter(|&at| !doors[at].open && !doors[at].by_hand));
        let mut middle = site.whole.middle();
        let is_void = map.drawn.as_ref().is_some_and(|drawn| !drawn.contains(middle));
        let mainland = Mainland::of(&locked, map.drawn);
        if is_void {
            middle =
                mainland.cells(&locked).min_by_key(|cell| cell.reach(middle)).unwrap_or(middle);
        }
        let main_region = mainland.cells(&locked).next().and_then(|cell| terrain.region(cell));
        Space {
            entered_regions: main_region.or(terrain.largest_region()).into_iter().collect(),
            mainland,
            middle,
            key: site.key.clone(),
            sharing: Sharing::Shared,
            coordinates: map.coordinates,
            areas: site.areas.clone().into(),
            zones: Tiling::new(terrain.grid().area(), zone_cells),
            terrain,
            locked,
            frame: map.frame,
            heights: map.heights,
            view_range_cells,
            view_cap,
            pvp,
            friendly_fire: self.friendly_fire,
            safe_areas,
            portals: Vec::new(),
            doors,
        }
    }
}
