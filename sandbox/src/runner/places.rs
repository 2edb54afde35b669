//! Places as a test names them.

use tessera_proto::client::ScriptValue;
use tessera_world::{Area, Cell, Footprint, SpaceId, World};

use super::fields::{Fields, table};

pub struct Spot {
    pub space: SpaceId,
    area: Footprint,
    /// The walkable one nearest to the middle of the area.
    pub cell: Cell,
}

/// Reads `place`. Its space defaults to `space`, or else to that of the start. With `is_aim`, a
/// wall will do for its cell.
pub fn locate(world: &World, fields: Fields) -> Result<Spot, String> {
    let find = |key: Option<&str>| match key.or(fields.optional("space", Fields::text)?) {
        Some(key) => world.space_id(key).ok_or_else(|| format!("there is no space {key:?}")),
        None => Ok(world.start.space),
    };
    let place = fields.0.get("place").ok_or("a place is needed")?;
    let (space, area) = match place.as_text() {
        Some(path) => {
            let (key, name) = path.split_once('/').map_or((None, path), |it| (Some(it.0), it.1));
            let space = find(key)?;
            let unknown = || format!("there is no area {name:?} in {:?}", world[space].key);
            (space, world[space].areas.get(&name.to_lowercase()).ok_or_else(unknown)?.clone())
        }
        None => {
            let place = Fields(place);
            let space = find(place.optional("space", Fields::text)?)?;
            let cell = world[space].coordinates.cell([place.number("x")?, place.number("y")?]);
            (space, Area::around(cell, 0).into())
        }
    };
    let (grid, middle) = (world[space].grid(), area.middle());
    let on_map = area.intersection(grid.area());
    let cells = on_map.iter().flat_map(Footprint::cells);
    let is_aim = fields.0.get("is_aim").is_some();
    let cell = cells.filter(|&it| is_aim || grid.is_walkable(it)).min_by_key(|it| it.reach(middle));
    let blocked = || format!("the place has no walkable cell of {:?}", world[space].key);
    Ok(Spot { space, area, cell: cell.ok_or_else(blocked)? })
}

impl Spot {
    pub fn describe(&self, world: &World) -> ScriptValue {
        let space = &world[self.space];
        table([
            ("space", space.key.as_str().into()),
            ("cell", describe(Area::around(self.cell, 0))),
            ("parts", Vec::from_iter(self.area.parts().iter().copied().map(describe)).into()),
            ("is_portal", space.portals.iter().any(|it| it.area.contains(self.cell)).into()),
        ])
    }
}

/// In columns and rows, whatever the map's own coordinates.
pub fn describe(area: Area) -> ScriptValue {
    let (first, last) = (area.first(), area.last());
    let edges = [("left", first.x), ("top", first.y), ("right", last.x), ("bottom", last.y)];
    table(edges.map(|(name, edge)| (name, f64::from(edge).into())))
}
