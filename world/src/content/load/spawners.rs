//! Reads the spawners, and shares each among the zones that it covers.

use std::collections::BTreeSet;

use super::{
    Archetypes,
    creatures::Creatures,
    placed::Places,
    reach::{Goal, Purpose},
};
use crate::{Kind, Space, Spawner, content::SPAWNERS_FILE, map::Role};

pub const MONSTERS_PER_SPAWNER_MAX: u32 = 1_000_000;

pub fn spawners(
    places: &Places,
    spaces: &[Space],
    [monsters, props]: [&Creatures; 2],
    archetypes: &Archetypes,
    goals: &mut Vec<Goal>,
) -> Vec<Spawner> {
    let (mut spawners, mut keys) = (Vec::new(), BTreeSet::new());
    places.each(SPAWNERS_FILE, Role::Spawner, |table, place| {
        let monster = match (table.get("monster"), table.get("prop")) {
            (Some(_), Some(_)) => Err(table.refuse("prop", "give `monster` or `prop`, not both")),
            (None, Some(key)) => table.note(key.reference("prop", |key| props.get(key).copied())),
            (_, None) => place.required(table, "monster", |key| {
                key.reference("monster", |key| monsters.get(key).copied())
            }),
        };
        let count = table.whole("count", 1, 0..=MONSTERS_PER_SPAWNER_MAX);
        let respawn_ms = table.time("respawn_seconds", 10.0, 0.0);
        let site = place.site?;
        let space = &spaces[site.id.index()];
        let patch =
            site.patch(space, place.area.as_ref()).map_err(|why| table.refuse("area", why))?;
        let monster = monster?;
        if let Kind::Monster(kind) = &archetypes.0[monster.index()].kind
            && kind.sight_cells > space.view_range_cells
        {
            return Err(table.refuse(
                "monster",
                format!(
                    "this monster's `sight` of {} is past the `view_range` of {} in {:?}",
                    kind.sight_cells, space.view_range_cells, space.key
                ),
            ));
        }
        // Several spaces may have one map.
        let key = place.object.map_or(table.key(), |_| format!("{}:{}", site.key, table.key()));
        if !keys.insert(key.clone()) {
            return Err(table.itself.error("another spawner has the same name and id"));
        }
        goals.push(Goal::new(table, "spawner", patch.clone(), Purpose::Fight));
        spawners.extend(patch.share_by_zone(space, count).map(|(zone, patch, count)| Spawner {
            key: key.clone(),
            zone,
            patch,
            monster,
            count,
            respawn_ms,
        }));
        Ok(())
    });
    spawners
}
