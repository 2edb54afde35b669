//! One process's dealings with the registry: it keeps its own entry fresh, and a copy of the rest.

use std::{
    net::SocketAddr,
    process,
    sync::{Arc, OnceLock},
    time::Duration,
};

use tessera_proto::cluster::{Broadcast, Load, Member, Role};
use tokio::{
    net::TcpListener,
    sync::{SetOnce, watch},
    time::Instant,
};
use tonic::Status;

use super::{Registry, known::Known, subcommand};
use crate::{
    Backoff, Settings,
    grpc::{self, Channel, Services, Trust},
    health,
    pace::{Pace, Pauses},
    settings::Host,
    telemetry,
};

const RETRY_DELAY_MAX: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Discovery {
    pub(super) registry: Arc<dyn Registry>,
    trust: Trust,
    role: Role,
    own: watch::Sender<Option<Member>>,
    known: watch::Sender<Known>,
    advertised_host: Option<Host>,
    pace: Pace,
    database: Arc<OnceLock<u64>>,
    /// Why this process can no longer be a member.
    expulsion: Arc<SetOnce<String>>,
}

impl Discovery {
    /// Starts to look in the registry that the settings name.
    pub fn open(settings: &Settings, role: Role) -> anyhow::Result<Self> {
        let trust = Trust::load(&settings.cluster)?;
        let discovery = Self::start(super::open(settings, &trust)?, trust, role);
        Ok(discovery.advertising(settings.cluster.advertise.clone()))
    }

    /// Starts to look. The others learn of this process only from [`announce`](Self::announce).
    pub fn start(registry: Arc<dyn Registry>, trust: Trust, role: Role) -> Self {
        let (own, known, advertised_host, database, expulsion) = Default::default();
        let pace = Pace::lacking();
        let discovery =
            Self { registry, trust, role, own, known, advertised_host, pace, database, expulsion };
        tokio::spawn(discovery.clone().poll());
        discovery
    }

    /// Has the others look for this process's gRPC service at that host.
    pub fn advertising(self, advertised_host: Option<Host>) -> Self {
        Self { advertised_host, ..self }
    }

    /// Answers the other members. Its health is this process's readiness.
    pub fn serve(&self, listener: TcpListener, services: Services) {
        grpc::serve(listener, services, &self.trust, || health::readiness().is_ok());
    }

    /// For calls to the member at this address.
    pub fn channel(&self, address: &str) -> Result<Channel, Status> {
        grpc::channel(address, &self.trust)
    }

    /// Enters the registry with these addresses and this incarnation. The rest is filled in.
    pub fn announce(&self, mut member: Member) {
        if self.role != Role::Gateway
            && let Some(host) = &self.advertised_host
            && let Ok(bound) = member.address.parse::<SocketAddr>()
        {
            member.address = format!("{host}:{}", bound.port());
        }
        let id = match member.incarnation {
            0 => format!("{}-{:08x}", subcommand(self.role), fastrand::u32(..)),
            incarnation => format!("{}-{incarnation}", subcommand(self.role)),
        };
        telemetry::name_node(&id);
        tracing::debug!(id, address = member.address, "serving");
        let (role, database) = (self.role.into(), self.database().unwrap_or(0));
        let member = Member { id, role, pid: process::id(), database, ..member };
        self.own.send_replace(Some(member));
        self.hurry();
    }

    /// Says once, before it is announced, which database this process runs on.
    pub fn set_database(&self, id: u64) {
        self.database.get_or_init(|| id);
    }

    pub fn database(&self) -> Option<u64> {
        self.database.get().copied()
    }

    /// Ends this process at once, with this cause. It gets no time to save.
    pub fn expel(&self, cause: String) {
        // The first cause stands.
        let _ = self.expulsion.set(cause);
    }

    pub async fn expelled(&self) -> anyhow::Error {
        anyhow::anyhow!("{}", self.expulsion.wait().await)
    }

    /// While a process is not ready, it polls quickly for what it lacks.
    pub fn set_ready(&self, ready: bool) {
        self.pace.set_ready(ready);
        if ready {
            health::become_ready();
        }
    }

    /// Changes what the next renewal says. It is cheap enough for every tick.
    pub fn update_load(&self, update: impl FnOnce(&mut Load)) {
        self.own.send_if_modified(|own| {
            if let Some(own) = own {
                let load = own.load.get_or_insert_default();
                let awaited = (load.zones, load.edition);
                update(load);
                // A supervisor's `ready`, a drain and a reload wait for these figures.
                if (load.zones, load.edition) != awaited {
                    self.hurry();
                }
            }
            false
        });
    }

    /// Polls now, since something suggests that the cluster has changed.
    pub fn hurry(&self) {
        self.pace.hurry();
    }

    /// As last heard, with those that have only just gone from the registry. Those on another
    /// database are left out.
    pub fn members_in(&self, role: Role) -> Vec<Member> {
        let is_fellow = |it: &&Member| self.database().is_none_or(|own| own == it.database);
        let known = self.known.borrow();
        known.members().filter(|it| it.role() == role).filter(is_fellow).cloned().collect()
    }

    pub fn knows_of(&self, role: Role) -> bool {
        self.known.borrow().members().any(|member| member.role() == role)
    }

    /// Waits until a member has the role.
    pub async fn wait_for(&self, role: Role) {
        self.find(|member| member.role() == role).await;
    }

    /// Waits until a member is as wanted.
    pub async fn find(&self, wanted: impl Fn(&Member) -> bool) -> Member {
        self.wait_until(|members| members.into_iter().find(|member| wanted(member)).cloned()).await
    }

    /// Waits until `find` makes something of the members.
    pub async fn wait_until<T>(&self, find: impl Fn(Vec<&Member>) -> Option<T>) -> T {
        let mut known = self.known.subscribe();
        loop {
            if let Some(found) = find(known.borrow_and_update().members().collect()) {
                return found;
            }
            known.changed().await.expect("this holds the sender");
        }
    }

    /// Renews this process's entry, and lists all members as they are now.
    pub async fn refresh(&self) -> anyhow::Result<Vec<Member>> {
        let ready = self.pace.is_ready() && !health::is_lacking();
        let own = self.own.borrow().clone().map(|own| Member { ready, ..own });
        let listing = self.registry.exchange(own).await;
        self.known.send_modify(|known| match &listing {
            Ok(members) => known.handle_listing(members, Instant::now()),
            Err(_) => known.handle_outage(),
        });
        listing
    }

    /// Unlike a bus, it waits, and tells of a failure.
    pub async fn publish(&self, broadcast: Broadcast) -> anyhow::Result<()> {
        self.registry.publish(vec![broadcast]).await
    }

    pub(crate) fn pauses(&self) -> Pauses {
        self.pace.pauses()
    }

    pub async fn withdraw(&self) {
        if let Some(own) = self.own.send_replace(None)
            && let Err(error) = self.registry.withdraw(own.id).await
        {
            tracing::debug!(%error, "leaving the entry to expire");
        }
    }

    async fn poll(self) {
        let mut pauses = self.pauses();
        let mut backoff = Backoff::up_to(RETRY_DELAY_MAX);
        // An outage is told once, and again if its cause changes.
        let mut last_warning = None;
        loop {
            match self.refresh().await {
                Ok(_) => {
                    if last_warning.take().is_some() {
                        tracing::info!("the registry answers again");
                    }
                    backoff.reset();
                    pauses.next().await;
                }
                Err(error) => {
                    let warning = error.to_string();
                    if last_warning.as_ref() != Some(&warning) {
                        tracing::warn!("{warning}");
                    }
                    last_warning = Some(warning);
                    backoff.wait().await;
                }
            }
        }
    }
}
