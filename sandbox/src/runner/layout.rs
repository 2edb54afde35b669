//! The two ways in which a tested world is spread over nodes.

use std::{fmt, sync::Arc};

use tessera_proto::cluster::{Holding, Zone};
use tessera_world::{Area, Tiling, World};

use crate::{Cluster, Setup};

/// How long a node holds the ground before the other takes it. A player is handed off at most once
/// in 5 s, which is an odd number of turns. So two players on different nodes mostly stay on
/// different nodes.
pub const TURN_MS: u64 = 1000;

const GROUND_ZONE: u32 = 0;
const SPAWN_GROUP_ZONE: u32 = 1;
const SPAWN_GROUP_NODE: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    OneNode,
    /// Wherever a test goes, it is at a border. Node 3 has all monsters and NPCs, and nodes 1 and 2
    /// take turns at holding the ground, so that players are handed back and forth.
    Borders,
}

impl Layout {
    pub const ALL: [Self; 2] = [Self::OneNode, Self::Borders];

    /// Cuts its zones anew.
    pub fn arrange(self, mut world: World) -> World {
        if self == Self::OneNode {
            return world;
        }
        // One zone covers the map, and the spawn group's lies beside it, where no player can go.
        for space in world.spaces.iter_mut().filter(|space| space.is_shared()) {
            let map = space.grid().area();
            let side = map.width.max(map.height);
            space.zones = Tiling::new(Area { width: side + 1, ..map }, side);
        }
        for spawner in &mut world.spawners {
            if world.spaces[spawner.patch.space.index()].is_shared() {
                // Its pieces are now of one spawn group, which tells them apart by key.
                spawner.key = format!("{}/{}", spawner.key, spawner.zone);
                spawner.zone = SPAWN_GROUP_ZONE;
            }
        }
        world
    }

    /// On a world that it has [arranged](Self::arrange).
    pub fn start(self, world: Arc<World>, start_ms: Option<u64>) -> Cluster {
        let mut setup = match self {
            Self::OneNode => Setup::new(world, 1),
            Self::Borders => {
                let holdings = placement(&world, 0).into_iter().map(|it| it.zones).collect();
                Setup { holdings, gateways: 2, ..Setup::new(world, 3) }
            }
        };
        setup.start_ms = start_ms.unwrap_or(setup.start_ms);
        // Else a test that puts the clock forward would lose its players. Nodes outlast that anyway,
        // since a death watch starts again after a gap.
        setup.gateway.silence_timeout_ms = 0;
        setup.start()
    }

    /// To be called every [`TURN_MS`].
    pub fn take_turn(self, cluster: &mut Cluster, turn: u64) {
        if self == Self::Borders {
            cluster.place(placement(&cluster.setup.world, turn));
        }
    }
}

fn placement(world: &World, turn: u64) -> Vec<Holding> {
    let holding = |node| {
        let index = if node == SPAWN_GROUP_NODE { SPAWN_GROUP_ZONE } else { GROUND_ZONE };
        let holds = node == SPAWN_GROUP_NODE || node == 1 + turn % 2;
        let spaces = world.spaces.iter().filter(|space| holds && space.is_shared());
        Holding { node, zones: spaces.map(|it| Zone { space: it.key.clone(), index }).collect() }
    };
    (1..=SPAWN_GROUP_NODE).map(holding).collect()
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OneNode => "on one node",
            Self::Borders => "with borders",
        })
    }
}
