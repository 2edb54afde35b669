//! The terrain of every space of one edition, and the tables that speed up its searches.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock},
};

use tessera_proto::cluster::{ClosedDoors, PathAnswer, PathQuery};
use tessera_runtime::telemetry;
use tessera_world::{
    Movement,
    path::{OverBudget, Search, Terrain},
};

pub struct Spaces {
    movement: Movement,
    /// By the space's key. A copy uses its original's entry.
    shared: BTreeMap<String, Arc<SharedTerrain>>,
    /// Searchers that are not in use, at most one per thread. They are kept here so that they are
    /// freed with the edition.
    idle: Mutex<Vec<Searcher>>,
}

/// What all spaces with the same map and doors share, also across editions.
struct SharedTerrain {
    terrain: Terrain,
    table_bytes: OnceLock<usize>,
}

impl Spaces {
    pub fn new<'a>(
        movement: Movement,
        spaces: impl IntoIterator<Item = (&'a str, &'a Terrain)>,
        former: Option<&Self>,
    ) -> Self {
        let mut shared = BTreeMap::<String, Arc<SharedTerrain>>::new();
        for (key, terrain) in spaces {
            let mut known = shared.values().chain(former.iter().flat_map(|it| it.shared.values()));
            let twin = known.find(|entry| {
                entry.terrain.doors() == terrain.doors() && entry.terrain.grid() == terrain.grid()
            });
            let own = || {
                Arc::new(SharedTerrain { terrain: terrain.clone(), table_bytes: OnceLock::new() })
            };
            shared.insert(key.into(), twin.map_or_else(own, Arc::clone));
        }
        Self { movement, shared, idle: Mutex::default() }
    }

    /// Builds the smallest maps' tables first. Searches go on meanwhile, and use each space's
    /// tables once they are ready. Returns the bytes that all the tables take.
    pub fn build_tables(&self, bytes_max: usize) -> usize {
        let mut distinct = Vec::<(&String, &Arc<SharedTerrain>)>::new();
        for (space, entry) in &self.shared {
            if !distinct.iter().any(|(_, other)| Arc::ptr_eq(entry, other)) {
                distinct.push((space, entry));
            }
        }
        let mut taken = distinct.iter().filter_map(|(_, it)| it.table_bytes.get()).sum();
        distinct.retain(|(_, it)| it.table_bytes.get().is_none());
        distinct.sort_by_key(|(_, it)| it.terrain.grid().width() * it.terrain.grid().height());
        for (space, entry) in distinct.into_iter().filter(|_| self.movement != Movement::FourWay) {
            match entry.terrain.build_tables(bytes_max.saturating_sub(taken)) {
                Some(bytes) => taken += entry.table_bytes.get_or_init(|| bytes),
                None => tracing::info!(space, "searching without tables, which would not fit"),
            }
        }
        taken
    }

    pub fn with_searcher<T>(&self, work: impl FnOnce(&mut Searcher) -> T) -> T {
        let idle = self.idle().pop();
        let mut searcher = idle.unwrap_or_else(|| {
            let terrains = self.shared.iter().map(|(key, it)| (key.clone(), it.terrain.clone()));
            Searcher { terrains: terrains.collect(), search: Search::new(self.movement) }
        });
        let result = work(&mut searcher);
        self.idle().push(searcher);
        result
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Searcher>> {
        self.idle.lock().expect("a panic ends the process")
    }
}

/// What one thread searches with.
pub struct Searcher {
    /// Each has doors of its own, which are set for each query.
    terrains: BTreeMap<String, Terrain>,
    search: Search,
}

impl Searcher {
    /// For the doors as the asker has them, within the budget if there is one.
    pub fn answer(
        &mut self,
        query: &PathQuery,
        closed: &[ClosedDoors],
        budget: Option<u32>,
    ) -> Result<PathAnswer, OverBudget> {
        let original = query.space.split_once('#').map_or(&*query.space, |(key, _)| key);
        let terrain = self.terrains.get_mut(original);
        let (Some(terrain), Some(start), Some(goal)) = (terrain, query.start, query.goal) else {
            return Ok(PathAnswer { id: query.id, corners: Vec::new() });
        };
        let span = telemetry::begin_serving("search", query.trace);
        let closed = closed.iter().filter(|closed| closed.space == query.space);
        let closed = closed.flat_map(|it| &it.doors).map(|&door| door as usize);
        if !terrain.closed_doors().eq(closed.clone()) {
            terrain.set_closed_doors(closed);
        }
        let route = match budget {
            Some(budget) => self.search.route_within(terrain, start.into(), goal.into(), budget),
            None => Ok(self.search.route(terrain, start.into(), goal.into())),
        };
        span.into_iter().for_each(telemetry::end_serving);
        let corners = route?.into_iter().flat_map(|route| route.corners);
        Ok(PathAnswer { id: query.id, corners: corners.map(Into::into).collect() })
    }
}

#[cfg(test)]
mod tests {
    use tessera_world::Grid;

    use super::*;

    #[test]
    fn a_map_that_a_reload_leaves_alone_keeps_its_tables() {
        let [hall, cave, wider_cave] = [40, 50, 60]
            .map(|side| Terrain::new(Grid::from_fn(side, side, |at| at.x % 7 + at.y % 5 > 0)));
        let first = Spaces::new(Movement::EightWay, [("a", &hall), ("b", &cave)], None);
        let both = first.build_tables(usize::MAX);
        let same_hall = Terrain::new(hall.grid().clone());
        let spaces = [("a", &same_hall), ("b", &wider_cave), ("c", &same_hall)];
        let kept = Spaces::new(Movement::EightWay, spaces, Some(&first)).build_tables(0);
        assert_eq!(Some(&kept), first.shared["a"].table_bytes.get());
        assert!(0 < kept && kept < both);
    }
}
