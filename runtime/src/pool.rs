//! Calls that any member of a role can answer.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use tessera_proto::cluster::Role;
use tonic::{Status, transport::Channel};

use crate::{
    grpc,
    registry::{Discovery, subcommand},
};

/// How long a member that failed a call is passed over, if there is another.
const SUSPICION: Duration = Duration::from_secs(5);

/// Takes the members in turn, and goes round those that fail.
#[derive(Clone)]
pub struct Pool {
    role: Role,
    discovery: Discovery,
    /// The least recently used comes first.
    servers: Arc<Mutex<Vec<Server>>>,
}

struct Server {
    id: String,
    channel: Channel,
    failed_at: Option<Instant>,
}

impl Pool {
    pub fn new(discovery: &Discovery, role: Role) -> Self {
        Self { role, discovery: discovery.clone(), servers: Arc::default() }
    }

    /// Makes one attempt, on one member.
    pub async fn call<T, F>(&self, call: impl FnOnce(Channel) -> F) -> Result<T, Status>
    where
        F: Future<Output = Result<T, Status>>,
    {
        let Some((id, channel)) = self.pick() else {
            self.discovery.hurry();
            return Err(Status::unavailable(format!("no {} is running", subcommand(self.role))));
        };
        let result = call(channel).await;
        if let Some(server) = self.servers().iter_mut().find(|server| server.id == id) {
            server.failed_at = result.is_err().then(Instant::now);
        }
        result.inspect_err(|_| self.discovery.hurry())
    }

    fn pick(&self) -> Option<(String, Channel)> {
        let mut servers = self.servers();
        let members = self.discovery.members_in(self.role);
        // The registry is only a hint: one that it has lost is kept until it fails.
        servers.retain(|server| {
            server.failed_at.is_none() || members.iter().any(|member| member.id == server.id)
        });
        for member in members {
            if !servers.iter().any(|server| server.id == member.id)
                && let Ok(channel) = grpc::channel(&member.address)
            {
                servers.insert(0, Server { id: member.id, channel, failed_at: None });
            }
        }
        let recent_failure =
            |server: &Server| server.failed_at.filter(|at| at.elapsed() < SUSPICION);
        let best = (0..servers.len()).min_by_key(|&index| recent_failure(&servers[index]))?;
        servers[best..].rotate_left(1);
        servers.last().map(|server| (server.id.clone(), server.channel.clone()))
    }

    fn servers(&self) -> MutexGuard<'_, Vec<Server>> {
        self.servers.lock().expect("a panic ends the process")
    }
}
