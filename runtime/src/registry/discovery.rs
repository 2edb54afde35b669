//! One process's dealings with the registry: it keeps its own entry fresh, and a copy of the rest.

use std::{process, sync::Arc};

use tessera_proto::cluster::{Load, Member, Role};
use tokio::sync::watch;

use super::{Registry, subcommand};
use crate::pace::{Pace, Pauses};

#[derive(Clone)]
pub struct Discovery {
    pub(super) registry: Arc<dyn Registry>,
    role: Role,
    own: watch::Sender<Option<Member>>,
    members: watch::Sender<Vec<Member>>,
    pace: Pace,
}

impl Discovery {
    /// Starts to look. The others learn of this process only from [`announce`](Self::announce).
    pub fn start(registry: Arc<dyn Registry>, role: Role) -> Self {
        let (own, members) = Default::default();
        let discovery = Self { registry, role, own, members, pace: Pace::lacking() };
        tokio::spawn(discovery.clone().poll());
        discovery
    }

    /// Enters the registry with these addresses and this incarnation. The rest is filled in.
    pub fn announce(&self, member: Member) {
        let id = match member.incarnation {
            0 => format!("{}-{:08x}", subcommand(self.role), fastrand::u32(..)),
            incarnation => format!("{}-{incarnation}", subcommand(self.role)),
        };
        tracing::debug!(id, address = member.address, "serving");
        let member = Member { id, role: self.role.into(), pid: process::id(), ..member };
        self.own.send_replace(Some(member));
        self.hurry();
    }

    /// While a process is not ready, it polls quickly for what it lacks.
    pub fn set_ready(&self, ready: bool) {
        self.pace.set_ready(ready);
    }

    /// Changes what the next renewal says. It is cheap enough for every tick.
    pub fn update_load(&self, update: impl FnOnce(&mut Load)) {
        self.own.send_if_modified(|own| {
            if let Some(own) = own {
                update(own.load.get_or_insert_default());
            }
            false
        });
    }

    /// Polls now, since something suggests that the cluster has changed.
    pub fn hurry(&self) {
        self.pace.hurry();
    }

    /// As last heard.
    pub fn members_in(&self, role: Role) -> Vec<Member> {
        self.members.borrow().iter().filter(|member| member.role() == role).cloned().collect()
    }

    pub fn knows_of(&self, role: Role) -> bool {
        self.members.borrow().iter().any(|member| member.role() == role)
    }

    /// Waits until a member has the role.
    pub async fn wait_for(&self, role: Role) {
        self.find(|member| member.role() == role).await;
    }

    /// Waits until a member is as wanted.
    pub async fn find(&self, wanted: impl Fn(&Member) -> bool) -> Member {
        let mut members = self.members.subscribe();
        loop {
            if let Some(member) = members.borrow_and_update().iter().find(|member| wanted(member)) {
                return member.clone();
            }
            members.changed().await.expect("this holds the sender");
        }
    }

    /// Renews this process's entry, and lists all members as they are now.
    pub async fn refresh(&self) -> anyhow::Result<Vec<Member>> {
        let ready = self.pace.is_ready();
        let own = self.own.borrow().clone().map(|own| Member { ready, ..own });
        let members = self.registry.exchange(own).await?;
        self.members.send_replace(members.clone());
        Ok(members)
    }

    pub(crate) fn pauses(&self) -> Pauses {
        self.pace.pauses()
    }

    pub(crate) async fn withdraw(&self) {
        if let Some(own) = self.own.send_replace(None)
            && let Err(error) = self.registry.withdraw(own.id).await
        {
            tracing::debug!(%error, "leaving the entry to expire");
        }
    }

    async fn poll(self) {
        let mut pauses = self.pauses();
        let mut was_reachable = true;
        loop {
            let result = self.refresh().await;
            if was_reachable && let Err(error) = &result {
                tracing::warn!("{error}");
            }
            was_reachable = result.is_ok();
            pauses.next().await;
        }
    }
}
