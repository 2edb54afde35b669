//! Which node holds each zone, for the game's overlay and the operator page.

use serde::Serialize;
use tessera_proto::cluster::Roster;
use tessera_runtime::placement::Placement;
use tokio::sync::watch;

use crate::core::Edition;

#[derive(Clone)]
pub struct ZoneMap {
    pub edition: watch::Receiver<Edition>,
    pub roster: watch::Receiver<Roster>,
}

#[derive(Serialize)]
pub struct Zones {
    edition: u64,
    /// The spaces that are not instanced.
    spaces: Vec<SpaceZones>,
    instances: Vec<OpenInstance>,
}

#[derive(Serialize)]
struct OpenInstance {
    /// The copy's key.
    space: String,
    node: String,
}

#[derive(Serialize)]
struct SpaceZones {
    key: String,
    zone_cells: u16,
    columns: u32,
    rows: u32,
    /// Row by row. As text, since JavaScript's numbers do not hold 64 bits.
    nodes: Vec<Option<String>>,
}

impl ZoneMap {
    pub fn zones(&self) -> Zones {
        let (Edition { number, world, .. }, roster) =
            (&*self.edition.borrow(), self.roster.borrow());
        let placement = Placement::new(&roster, world);
        let mut holders = placement.holders().map(|node| node.map(|node| node.to_string()));
        let spaces =
            world.spaces.iter().filter(|space| space.is_shared()).map(|space| SpaceZones {
                key: space.key.clone(),
                zone_cells: space.zones.area_of(0).width,
                columns: space.zones.columns(),
                rows: space.zones.rows(),
                nodes: holders.by_ref().take(space.zones.count() as usize).collect(),
            });
        let instances = (roster.instances.iter())
            .map(|it| OpenInstance { space: it.space.clone(), node: it.node.to_string() });
        Zones { edition: *number, spaces: spaces.collect(), instances: instances.collect() }
    }
}
