//! Starts all children at once, and stops them in order.

use futures_util::future::select_all;
use tessera_proto::cluster::Role;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{launcher::Launcher, plan::Plan};

/// Gateways stop first, so that players leave. Zone nodes then save the characters, for which the
/// db-workers must still run.
const STOP_ORDER: [Role; 4] = [Role::Gateway, Role::ZoneNode, Role::PathfindNode, Role::DbWorker];

pub struct Supervisor {
    /// In `STOP_ORDER`.
    groups: [Group; 4],
}

/// The children of one role.
struct Group {
    tasks: JoinSet<anyhow::Result<()>>,
    stop: CancellationToken,
}

impl Supervisor {
    pub fn start(mut plan: Plan, launcher: &Launcher) -> Self {
        let groups = STOP_ORDER.map(|role| {
            let stop = CancellationToken::new();
            let children = plan.children.extract_if(.., |child| child.role == role);
            let tasks =
                children.map(|child| launcher.clone().supervise(child, stop.clone())).collect();
            Group { tasks, stop }
        });
        Self { groups }
    }

    /// Waits until a child is given up on.
    pub async fn failure(&mut self) -> anyhow::Error {
        let endings = self.groups.iter_mut().map(|group| Box::pin(group.tasks.join_next()));
        match select_all(endings).await.0 {
            Some(Ok(Err(error))) => error,
            _ => unreachable!("each role has a task, which ends unasked only with an error"),
        }
    }

    /// Stops them all whatever goes wrong, and returns the first thing that did.
    pub async fn stop(self) -> anyhow::Result<()> {
        let mut results = Vec::new();
        for Group { tasks, stop } in self.groups {
            stop.cancel();
            results.extend(tasks.join_all().await);
        }
        results.into_iter().collect()
    }
}
