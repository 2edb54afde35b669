//! Reads NPCs. Each is a kind of monster that never fights, with a spawner of one.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Archetypes, RANGE_CELLS_MAX,
    creatures::harmless,
    placed::Places,
    reach::{Goal, Purpose},
};
use crate::{
    Area, Kind, Monster, Nature, Patch, Space, Spawner,
    content::{
        NPCS_FILE,
        table::{BRIEFEST, Table},
        value::Value,
    },
    map::Role,
};

pub fn read(
    places: &Places,
    spaces: &[Space],
    archetypes: &mut Archetypes,
    goals: &mut Vec<Goal>,
) -> Vec<Spawner> {
    let mut keys = BTreeSet::from_iter(archetypes.0.iter().map(|it| it.key.clone()));
    let (mut spawners, mut taken, mut by_object) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    places.each(NPCS_FILE, Role::Npc, |table, place| {
        let key = table.key();
        let name = table.optional("name", Value::name);
        let name = name.or_else(|| Some(place.object?.name.clone()).filter(|it| !it.is_empty()));
        let wander_range_cells = table.whole("wander_range", 0, 0..=RANGE_CELLS_MAX);
        let speed = table.speed("speed", 2.0, 0.0);
        let still = harmless(table, Nature::Npc, speed);
        let npc = Monster {
            leash_cells: wander_range_cells.max(still.leash_cells),
            wander_range_cells,
            wander_interval_ms: table.time("wander_seconds", 7.0, BRIEFEST),
            ..still
        };
        let mut add = |table: &mut Table| match keys.insert(key.clone()) {
            true => {
                let name = name.clone().unwrap_or(key.clone());
                Ok(archetypes.add(key.clone(), name, Kind::Monster(npc.clone())))
            }
            false => Err(table.itself.error(format!(
                "{key:?} is already the key of a class, a monster, a prop or an NPC"
            ))),
        };
        // Only scripts spawn one that has no place.
        if place.object.is_none() && ["at", "space"].iter().all(|key| table.get(key).is_none()) {
            return add(table).map(drop);
        }
        let site = place.site.clone()?;
        let (space, cell) = (&spaces[site.id.index()], place.required_area(table)?.middle());
        let Some(patch) = Patch::new(site.id, space, Some(Area::around(cell, 0).into())) else {
            let message = format!("`at` is not a walkable cell of {:?}{}", site.key, site.span());
            return Err(table.refuse("at", message));
        };
        if space.doors.iter().any(|door| door.area.contains(cell)) {
            return Err(table.refuse("at", "`at` lies in a door, which may be closed"));
        }
        if !taken.insert((site.id, cell.x, cell.y)) {
            return Err(table.refuse("at", "another NPC stands on the same cell"));
        }
        // Several spaces may have one map, and then each has the NPC.
        let object = place.object.map(|_| (&site.file, key.clone()));
        let monster = match object.as_ref().and_then(|object| by_object.get(object)) {
            Some(&id) => id,
            None => add(table)?,
        };
        by_object.extend(object.map(|object| (object, monster)));
        goals.push(Goal::new(table, "NPC", patch.clone(), Purpose::Talk(cell)));
        let (key, zone) = (format!("npc/{key}"), space.zones.tile_of(cell));
        spawners.push(Spawner { key, zone, patch, monster, count: 1, respawn_ms: 0 });
        Ok(())
    });
    spawners
}
