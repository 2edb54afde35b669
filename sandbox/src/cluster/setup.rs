//! What a cluster starts with.

use std::{collections::BTreeMap, sync::Arc};

use tessera_db_worker::Database;
use tessera_gateway::core as gateway;
use tessera_proto::cluster::{Holding, Zone};
use tessera_runtime::trace::Sampling;
use tessera_world::{World, path::Search};
use tessera_zone_node::core as zone;

use super::{Cluster, TICK_MS};
use crate::Network;

pub struct Setup {
    pub world: Arc<World>,
    /// The zones of each node. Nodes are numbered from 1, in this order.
    pub holdings: Vec<Vec<Zone>>,
    /// Gateways are numbered from 1.
    pub gateways: u64,
    pub seed: u64,
    pub start_ms: u64,
    pub zone: zone::Config,
    pub gateway: gateway::Config,
    /// None traces nothing.
    pub sampling: Option<Sampling>,
}

impl Setup {
    /// Zones stay where they are put, unless `zone.plans_placement` is set.
    pub fn new(world: impl Into<Arc<World>>, nodes: u32) -> Self {
        let world = world.into();
        let mut holdings = vec![Vec::new(); nodes as usize];
        let placement = zone::first_placement(&world, &Vec::from_iter(1..=nodes.into()));
        holdings.iter_mut().zip(placement).for_each(|(zones, holding)| *zones = holding.zones);
        Self {
            holdings,
            world,
            gateways: 1,
            seed: 1,
            sampling: None,
            start_ms: 1_800_000_000_000,
            zone: zone::Config {
                tick_ms: TICK_MS,
                linger_ms: 30_000,
                claim_tolerance_cells: 3,
                claim_strikes: 5,
                client_bytes_per_s: 32_000,
                plans_placement: false,
            },
            gateway: gateway::Config {
                tick_ms: TICK_MS,
                guests: true,
                ..gateway::Config::default()
            },
        }
    }

    /// Gives each zone to the node that `node_of` names, from the zone's space, column and row.
    pub fn place(mut self, mut node_of: impl FnMut(&str, u32, u32) -> u64) -> Self {
        self.holdings.iter_mut().for_each(Vec::clear);
        for space in &self.world.spaces {
            for index in 0..space.placed_zones() {
                let node = node_of(
                    &space.key,
                    index % space.zones.columns(),
                    index / space.zones.columns(),
                );
                self.holdings[node as usize - 1].push(Zone { space: space.key.clone(), index });
            }
        }
        self
    }

    pub fn start(self) -> Cluster {
        let mut cluster = Cluster {
            now_ms: self.start_ms,
            network: Network::new(self.seed),
            database: Database::in_memory().expect("an in-memory database opens"),
            zones: BTreeMap::new(),
            gateways: BTreeMap::new(),
            clocks: BTreeMap::new(),
            work_per_tick: BTreeMap::new(),
            write_shares: None,
            spans: Vec::new(),
            exited: Vec::new(),
            clients: Vec::new(),
            script_log: Vec::new(),
            last_late_schedule_ms: 0,
            editions: [(0, self.world.clone())].into(),
            search: Search::new(self.world.movement),
            next_tick_ms: (self.start_ms / TICK_MS + 2) * TICK_MS,
            gateways_have_ticked: false,
            joins: 0,
            setup: self,
        };
        (1..=cluster.setup.gateways).for_each(|id| cluster.start_gateway(id));
        let holdings = cluster.setup.holdings.clone();
        let placement =
            holdings.into_iter().map(|zones| Holding { node: cluster.add_node(), zones }).collect();
        cluster.place(placement);
        cluster.run_ms(4 * TICK_MS);
        cluster
    }
}
