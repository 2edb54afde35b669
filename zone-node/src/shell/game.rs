//! The game thread. It waits for nothing but its queue and the next tick.

use std::{
    collections::BTreeMap,
    io,
    ops::ControlFlow::{self, Break, Continue},
    thread,
    time::Instant,
};

use flume::RecvTimeoutError;
use tessera_proto::cluster::{GatewayBatch, PeerBatch, Role, ZoneBatch};
use tessera_runtime::{
    Clock, Node, TickMeter, Ticker,
    link::{LinkEvent, Outbox},
    registry::Discovery,
    store::{JobQueue, Store},
};
use tokio::sync::oneshot;

use super::paths::PathQueue;
use crate::core::{Event, GatewayId, NodeId, Output, ZoneCore};

pub enum Input {
    Gateway(GatewayId, LinkEvent<GatewayBatch, ZoneBatch>),
    Peer(NodeId, LinkEvent<PeerBatch, PeerBatch>),
    Event(Event),
}

pub enum Ending {
    Drained,
    Unreachable,
    Dead,
}

pub struct Game {
    core: ZoneCore,
    gateways: BTreeMap<GatewayId, Outbox<ZoneBatch>>,
    peers: BTreeMap<NodeId, Outbox<PeerBatch>>,
    jobs: JobQueue,
    paths: PathQueue,
    discovery: Discovery,
    clock: Clock,
    ticker: Ticker,
    meter: TickMeter,
}

impl Game {
    pub fn new(core: ZoneCore, node: &Node, store: &Store, sink: &flume::Sender<Input>) -> Self {
        let clock = store.clock();
        Self {
            core,
            gateways: BTreeMap::new(),
            peers: BTreeMap::new(),
            jobs: JobQueue::start(store, sink.clone(), |done| Input::Event(Event::Outcomes(done))),
            paths: PathQueue::start(&node.discovery, sink.clone()),
            discovery: node.discovery.clone(),
            ticker: Ticker::new(node.settings.cluster.tick_ms.0.into(), 0, clock.now_ms()),
            clock,
            meter: TickMeter::default(),
        }
    }

    pub fn spawn(self, inputs: flume::Receiver<Input>) -> io::Result<oneshot::Receiver<Ending>> {
        let (sender, ending) = oneshot::channel();
        let play = move || self.run(&inputs).map_break(|ending| sender.send(ending));
        thread::Builder::new().name("game".into()).spawn(play)?;
        Ok(ending)
    }

    /// Returns `Continue` only if the rest of the process has gone first.
    fn run(mut self, inputs: &flume::Receiver<Input>) -> ControlFlow<Ending> {
        loop {
            match inputs.recv_deadline(self.clock.instant_of(self.ticker.due_ms())) {
                Ok(input) => {
                    let event = self.event_of(input);
                    self.step(|core, now_ms| core.handle(now_ms, event))?;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Continue(()),
            }
            if self.ticker.take_due(self.clock.now_ms()) {
                self.step(ZoneCore::tick)?;
                self.end_tick();
            }
        }
    }

    fn step(&mut self, work: impl FnOnce(&mut ZoneCore, u64)) -> ControlFlow<Ending> {
        let start = Instant::now();
        work(&mut self.core, self.clock.now_ms());
        self.send_outputs()?;
        self.meter.add(start.elapsed());
        Continue(())
    }

    fn event_of(&mut self, input: Input) -> Event {
        match input {
            Input::Gateway(gateway, LinkEvent::Up(outbox)) => {
                self.gateways.insert(gateway, outbox);
                Event::GatewayUp(gateway)
            }
            Input::Gateway(gateway, LinkEvent::Batch(batch)) => Event::FromGateway(gateway, batch),
            Input::Gateway(gateway, LinkEvent::Down) => {
                self.gateways.remove(&gateway);
                Event::GatewayDown(gateway)
            }
            Input::Peer(peer, LinkEvent::Up(outbox)) => {
                self.peers.insert(peer, outbox);
                // It may be newer than our roster.
                self.discovery.hurry();
                Event::PeerUp(peer)
            }
            Input::Peer(peer, LinkEvent::Batch(batch)) => Event::FromPeer(peer, batch),
            Input::Peer(peer, LinkEvent::Down) => {
                self.peers.remove(&peer);
                Event::PeerDown(peer)
            }
            Input::Event(event) => event,
        }
    }

    fn send_outputs(&mut self) -> ControlFlow<Ending> {
        while let Some(output) = self.core.poll_output() {
            match output {
                Output::ToGateway(gateway, batch) => {
                    if let Some(link) = self.gateways.get(&gateway) {
                        link.send(batch);
                    }
                }
                Output::ToPeer(peer, batch) => {
                    if let Some(link) = self.peers.get(&peer) {
                        link.send(batch);
                    }
                }
                Output::Jobs(jobs) => self.jobs.submit(jobs),
                Output::Paths(queries) => self.paths.submit(queries),
                Output::Stopped => return Break(Ending::Drained),
                Output::Unreachable => return Break(Ending::Unreachable),
                Output::Dead => return Break(Ending::Dead),
            }
        }
        Continue(())
    }

    fn end_tick(&mut self) {
        let now_ms = self.clock.now_ms();
        // Skipping the ticks that this one overran leaves time for the inputs that piled up.
        self.ticker.take_due(now_ms);
        self.meter.end_tick(now_ms);
        let (stats, tick_ms_p99) = (self.core.stats(), self.meter.p99_ms());
        self.discovery.update_load(|load| {
            load.zones = stats.zones as u64;
            load.players = stats.players as u64;
            load.monsters = stats.monsters as u64;
            load.ghosts = stats.ghosts as u64;
            load.hand_offs = stats.hand_offs;
            load.tick_ms_p99 = tick_ms_p99;
        });
        let ready = stats.is_serving && self.discovery.knows_of(Role::PathfindNode);
        self.discovery.set_ready(ready);
    }
}
