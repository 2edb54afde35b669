//! Starts all children at once, and stops them in order.

use futures_util::future::select_all;
use tessera_proto::cluster::Role;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{nursery::Nursery, plan::Plan};

/// Players leave, then their bodies are saved, and only then does what saves them go.
const STOP_ORDER: [Role; 4] = [Role::Gateway, Role::ZoneNode, Role::PathfindNode, Role::DbWorker];

pub struct Supervisor {
    /// In `STOP_ORDER`.
    groups: [Group; 4],
}

/// The children of one role.
struct Group {
    keepers: JoinSet<anyhow::Result<()>>,
    stop: CancellationToken,
}

impl Supervisor {
    pub fn start(mut plan: Plan, nursery: &Nursery) -> Self {
        let groups = STOP_ORDER.map(|role| {
            let stop = CancellationToken::new();
            let children = plan.children.extract_if(.., |child| child.role == role);
            let keepers = children.map(|child| nursery.clone().keep(child, stop.clone())).collect();
            Group { keepers, stop }
        });
        Self { groups }
    }

    /// Waits until a child is given up on.
    pub async fn failure(&mut self) -> anyhow::Error {
        let endings = self.groups.iter_mut().map(|group| Box::pin(group.keepers.join_next()));
        match select_all(endings).await.0 {
            Some(Ok(Err(error))) => error,
            _ => unreachable!("each role has a keeper, which ends unasked only with an error"),
        }
    }

    /// Stops them all whatever goes wrong, and returns the first thing that did.
    pub async fn stop(self) -> anyhow::Result<()> {
        let mut results = Vec::new();
        for Group { keepers, stop } in self.groups {
            stop.cancel();
            results.extend(keepers.join_all().await);
        }
        results.into_iter().collect()
    }
}
