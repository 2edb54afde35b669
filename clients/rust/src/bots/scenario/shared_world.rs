//! What all bots know of one edition of the world.

use std::{collections::BTreeMap, sync::Arc};

use tessera_world::{Grid, path::Terrain};

use super::Scenario;
use crate::Content;

pub struct SharedWorld {
    pub content: Content,
    /// By space. Only for a scenario that asks what can be reached, since they take time to build.
    pub(super) terrains: BTreeMap<String, Arc<Terrain>>,
}

impl SharedWorld {
    /// It shares the terrains of an `earlier` world whose maps are the same.
    pub fn new(content: Content, scenario: Scenario, earlier: Option<&Self>) -> Self {
        let asks = matches!(scenario, Scenario::Travel | Scenario::Hunt | Scenario::Trade);
        let terrain = |space: &str, grid: &Grid| {
            let held = earlier.and_then(|it| it.terrains.get(space)).filter(|it| it.grid() == grid);
            held.cloned().unwrap_or_else(|| Terrain::new(grid.clone()).into())
        };
        let needed = content.maps().filter(|_| asks);
        let terrains = needed.map(|(space, grid)| (space.into(), terrain(space, grid))).collect();
        Self { content, terrains }
    }
}
