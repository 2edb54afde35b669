//! The zone nodes as this gateway sees them: which are alive, which zones each holds, and what is
//! to be sent on each link.

mod admission;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use tessera_proto::cluster::{
    Detach, GatewayBatch, GatewayRequest, Roster, Whereabouts, gateway_request::Kind as Request,
    job, outcome::Kind as Outcome,
};
use tessera_runtime::{
    death_watch::DeathWatch,
    placement::{Placement, update_roster},
};
use tessera_world::{SpaceId, World};

pub use self::admission::AdmissionQueue;
use crate::core::{
    context::Context,
    io::{NodeId, Output},
    sessions::SessionKey,
};

pub struct Nodes {
    world: Arc<World>,
    roster: Roster,
    /// The roster, applied to the spaces of `world`.
    placement: Placement,
    watch: DeathWatch,
    /// The death watch's jobs in flight, by number, each with the node that it asks about.
    suspects: BTreeMap<u64, NodeId>,
    /// The nodes whose link is up, each with its next batch.
    links: BTreeMap<NodeId, GatewayBatch>,
    /// The nodes whose batch holds a valuable command, and so does not wait for the tick. If it
    /// waited, its commit would miss the node's tick, and its result would come a tick later.
    urgent: BTreeSet<NodeId>,
    /// No urgent batch goes before this. Many small commits cost the database more than two a tick.
    urgent_from_ms: u64,
    admission: AdmissionQueue,
    /// The newest edition that has been published, or that this gateway has loaded.
    edition: u64,
    /// The newest edition of which a node has said that its scripts have no say in chat.
    unscreened_edition: Option<u64>,
}

impl Nodes {
    pub fn new(edition: u64, world: Arc<World>, tick_ms: u64) -> Self {
        Self {
            world,
            roster: Roster::default(),
            placement: Placement::default(),
            watch: DeathWatch::new(0, tick_ms),
            suspects: BTreeMap::new(),
            links: BTreeMap::new(),
            urgent: BTreeSet::new(),
            urgent_from_ms: 0,
            admission: AdmissionQueue::default(),
            edition,
            unscreened_edition: None,
        }
    }

    pub fn admission(&self) -> &AdmissionQueue {
        &self.admission
    }

    pub fn admission_mut(&mut self) -> &mut AdmissionQueue {
        &mut self.admission
    }

    pub fn link_up(&mut self, node: NodeId) {
        if !self.placement.is_dead(node) {
            self.links.insert(node, GatewayBatch::default());
        }
    }

    /// Tells the death watch. Call [`Self::unlink`] next.
    pub fn note_link_down(&mut self, node: NodeId) {
        self.watch.link_down(node);
    }

    /// Stops talking to a node, because its link is down or the roster says that it is dead.
    pub fn unlink(&mut self, node: NodeId) {
        self.links.remove(&node);
        self.admission.set_full(node, false);
    }

    pub fn is_linked(&self, node: NodeId) -> bool {
        self.links.contains_key(&node)
    }

    /// Notes that a batch has come. Returns false if it is to be ignored, as a dead node's is.
    pub fn accept_batch(&mut self, node: NodeId, is_full: bool, now_ms: u64) -> bool {
        self.watch.heard(now_ms, node);
        let is_linked = self.is_linked(node);
        if is_linked {
            self.admission.set_full(node, is_full);
        }
        is_linked
    }

    pub fn note_unscreened(&mut self, edition: Option<u64>) {
        self.unscreened_edition = self.unscreened_edition.max(edition);
    }

    /// Whether whispers and world lines must pass a node's scripts. They must until a node has said
    /// otherwise of the newest edition.
    pub fn screens_chat(&self) -> bool {
        self.unscreened_edition < Some(self.edition)
    }

    /// Whether every zone has a node, and the link to that node is up.
    pub fn is_ready(&self) -> bool {
        self.placement.version() > 0
            && self
                .placement
                .holders()
                .all(|holder| holder.is_some_and(|node| self.is_linked(node)))
    }

    /// Adds a request to the node's next batch. If there is no link, the request is dropped.
    pub fn request(&mut self, node: NodeId, request: GatewayRequest) {
        if let Some(batch) = self.links.get_mut(&node) {
            batch.requests.push(request);
        }
    }

    /// Tells the node that the session's client has gone.
    pub fn detach(&mut self, node: NodeId, SessionKey { character, session }: SessionKey) {
        let kind = Some(Request::Detach(Detach {}));
        self.request(node, GatewayRequest { character, session, kind, trace: None, epoch: 0 });
    }

    pub fn mark_urgent(&mut self, node: NodeId) {
        self.urgent.insert(node);
    }

    /// For a command that a script answers. Its hook may wait for several reads, one after the other.
    pub fn mark_immediate(&mut self, node: NodeId) {
        self.mark_urgent(node);
        self.urgent_from_ms = 0;
    }

    pub fn send_urgent_if_due(&mut self, cx: &mut Context) {
        if self.urgent_from_ms <= cx.now_ms() {
            self.send_urgent(cx);
        }
    }

    pub fn send_all(&mut self, cx: &mut Context) {
        self.send_urgent(cx);
        for (&node, batch) in &mut self.links {
            send(node, batch, cx);
        }
    }

    fn send_urgent(&mut self, cx: &mut Context) {
        while let Some(node) = self.urgent.pop_first() {
            self.urgent_from_ms = cx.now_ms() + cx.config().tick_ms / 2;
            if let Some(batch) = self.links.get_mut(&node) {
                send(node, batch, cx);
            }
        }
    }

    /// Returns the linked nodes that the roster says are dead. An old roster is ignored.
    pub fn adopt_roster(&mut self, roster: Roster, now_ms: u64) -> Vec<NodeId> {
        if roster.version <= self.placement.version() {
            return Vec::new();
        }
        update_roster(&mut self.roster, roster);
        self.edition = self.edition.max(self.roster.edition);
        self.update_placement();
        self.watch.watch(now_ms, &self.roster.living);
        self.links.keys().copied().filter(|&node| self.placement.is_dead(node)).collect()
    }

    pub fn adopt_world(&mut self, edition: u64, world: Arc<World>) {
        self.edition = self.edition.max(edition);
        self.admission.change_world(&self.world, &world);
        self.world = world;
        self.update_placement();
    }

    fn update_placement(&mut self) {
        self.placement = Placement::new(&self.roster, &self.world);
        self.admission.follow(&self.placement);
    }

    /// Asks the database about the heartbeat of each node whose link is quiet.
    pub fn ask_about_suspects(&mut self, cx: &mut Context) {
        for suspect in self.watch.questions(cx.now_ms()) {
            let job = cx.jobs.start(job::Kind::Suspect(suspect));
            self.suspects.insert(job, suspect.node);
        }
    }

    /// Takes the outcome of such a job. If the node is dead, returns the roster that says so.
    pub fn take_outcome(&mut self, job: u64, outcome: Outcome, now_ms: u64) -> Option<Roster> {
        let node = self.suspects.remove(&job)?;
        self.watch.take_outcome(now_ms, node, outcome)
    }

    /// The zone where the character will appear, if it has no body in the world.
    pub fn zone_for(&self, character: u64, whereabouts: &Whereabouts) -> (SpaceId, u32) {
        let (world, state) = (&self.world, whereabouts.state.as_ref());
        let (space, cell) =
            match state.and_then(|it| self.placement.resting_place(world, character, it)) {
                Some((space, point)) => (space, point.cell()),
                None => world.start_of(character),
            };
        (space, world[space].zones.tile_of(cell))
    }

    /// The linked node to attach a character to: its owner, or else the node that holds its zone.
    /// An `owner` of 0 means that it has none.
    pub fn node_for(&self, owner: NodeId, (space, zone): (SpaceId, u32)) -> Option<NodeId> {
        if owner != 0 {
            return self.is_linked(owner).then_some(owner);
        }
        let holder = self.placement.holder(space, zone);
        // If the holder cannot take it, any node will do. That node hands the player off later.
        let mut candidates = holder.into_iter().chain(self.placement.holders().flatten());
        candidates.find(|&node| self.is_linked(node) && !self.placement.is_draining(node))
    }
}

fn send(node: NodeId, batch: &mut GatewayBatch, cx: &mut Context) {
    if !batch.requests.is_empty() {
        cx.output(Output::ToNode(node, mem::take(batch)));
    }
}
