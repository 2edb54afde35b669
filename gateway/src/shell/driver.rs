//! The one task that owns the core and the clients' sockets.

use std::{
    collections::BTreeMap,
    io,
    pin::pin,
    time::{Duration, Instant},
};

use tessera_proto::cluster::{Broadcast, GatewayBatch, Outcome, Roster, ZoneBatch};
use tessera_runtime::{
    Clock, Shutdown, TickMeter, Ticker,
    link::{Dialler, LinkEvent, LinkSink, Outbox},
    metrics,
    registry::{Bus, Discovery},
    store::{JobQueue, Store},
    telemetry,
};
use tokio::{
    task::yield_now,
    time::{sleep, sleep_until},
};

use super::{
    checks::Checker,
    entrance::Arrivals,
    report::Reporter,
    sockets::{Accepted, ClientSockets},
    zones::ZoneMap,
};
use crate::{
    core::{ConnectionId, Event, GatewayCore, NodeId, Output},
    credentials::{Check, CheckResult},
};

/// The tick sends commands on, so it runs this long before the zone nodes' own.
const TICK_LEAD_MS: u64 = 10;
/// All clients are read together, in a *pass*. Waking for each command would cost more than the
/// command, and most commands wait for the tick anyway. A ping's round trip grows by at most this.
const READ_INTERVAL_MS: u64 = 10;
/// When it is full, links and the listener wait.
const INPUTS_MAX: usize = 256;
/// How long clients have to hang up once they are told of a shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(500);

enum Input {
    Client(Accepted),
    Link(NodeId, LinkEvent<ZoneBatch, GatewayBatch>),
    Outcomes(Vec<(u64, Outcome)>),
    Checked(ConnectionId, CheckResult),
    Broadcasts(Vec<Broadcast>),
}

pub struct Driver {
    core: GatewayCore,
    sockets: ClientSockets,
    sink: flume::Sender<Input>,
    inputs: flume::Receiver<Input>,
    dialler: Dialler<ZoneBatch, GatewayBatch, Input>,
    links: BTreeMap<NodeId, Outbox<GatewayBatch>>,
    jobs: JobQueue,
    checker: Checker,
    bus: Bus,
    reporter: Reporter,
    clock: Clock,
    ticker: Ticker,
    meter: TickMeter,
}

impl Driver {
    pub async fn new(
        mut core: GatewayCore,
        tick_ms: u64,
        checker: Checker,
        store: &Store,
        discovery: Discovery,
    ) -> io::Result<Self> {
        telemetry::start_tracer(core.tracer());
        let (sink, inputs) = flume::bounded(INPUTS_MAX);
        metrics::watch_channel("inputs", &sink);
        let dialler = Dialler::new(
            fastrand::u64(1..),
            &discovery,
            |mut zone_node, request| Box::pin(async move { zone_node.play(request).await }),
            LinkSink::new(sink.clone(), Input::Link),
        );
        Ok(Self {
            core,
            sockets: ClientSockets::new()?,
            jobs: JobQueue::start(store, sink.clone(), Input::Outcomes),
            checker,
            bus: Bus::join(&discovery, sink.clone(), Input::Broadcasts).await,
            sink,
            inputs,
            dialler,
            links: BTreeMap::new(),
            reporter: Reporter::new(&discovery),
            clock: store.clock(),
            ticker: Ticker::new(tick_ms, TICK_LEAD_MS.min(tick_ms / 2), store.clock().now_ms()),
            meter: TickMeter::default(),
        })
    }

    /// Serves until the shutdown, and returns once it has told the clients to resume elsewhere.
    pub async fn run(
        mut self,
        arrivals: Arrivals,
        ZoneMap { mut edition, mut roster }: ZoneMap,
        shutdown: &Shutdown,
    ) -> anyhow::Result<()> {
        let accepting = tokio::spawn(arrivals.send_to(self.sink.clone(), Input::Client));
        let inputs = self.inputs.clone();
        let mut stop = pin!(shutdown.requested());
        let mut pass = pin!(sleep(Duration::ZERO));
        loop {
            tokio::select! {
                biased;
                () = &mut pass => {
                    self.timed(Self::pass)?;
                    pass.as_mut().reset(self.next_pass().into());
                }
                Ok(()) = roster.changed() => self.follow(roster.borrow_and_update().clone()),
                Ok(()) = edition.changed() => {
                    let edition = edition.borrow_and_update().clone();
                    self.timed(|driver| driver.handle(Event::Content(edition)));
                }
                Ok(input) = inputs.recv_async() => self.timed(|driver| driver.take(input)),
                _ = &mut stop => break,
                // Yield first, so that the links' tasks run between two shares.
                () = yield_now(), if self.core.has_writes() => self.timed(Self::write_share),
            }
        }
        accepting.abort();
        self.handle(Event::Stop);
        let deadline = Instant::now() + SHUTDOWN_GRACE;
        while !self.sockets.is_empty() && Instant::now() < deadline {
            sleep_until(self.next_pass().into()).await;
            self.pass()?;
        }
        telemetry::stop_tracer(self.core.tracer());
        Ok(())
    }

    fn timed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        self.meter.add(start.elapsed());
        result
    }

    /// Passes are counted back from the tick, so that the last falls on it.
    fn next_pass(&self) -> Instant {
        let due_ms = self.ticker.due_ms();
        let passes_before = match self.sockets.is_empty() {
            true => 0,
            false => due_ms.saturating_sub(self.clock.now_ms() + 1) / READ_INTERVAL_MS,
        };
        self.clock.instant_of(due_ms - passes_before * READ_INTERVAL_MS)
    }

    /// Reads the clients, and ticks if that is due.
    fn pass(&mut self) -> io::Result<()> {
        let now_ms = self.clock.now_ms();
        telemetry::tell_time(self.core.tracer());
        self.sockets.read(|event, sockets| self.core.handle(now_ms, event, sockets))?;
        let now_ms = self.clock.now_ms();
        if self.ticker.take_due(now_ms) {
            self.core.tick(now_ms, &mut self.sockets);
            self.meter.end_tick(now_ms);
            self.reporter.end_tick(&self.core, &self.bus, &self.meter, now_ms);
        }
        self.send_outputs();
        // Each pass writes one share, so that a rush of inputs cannot starve the writes.
        self.write_share();
        Ok(())
    }

    fn write_share(&mut self) {
        self.core.write_share(self.clock.now_ms(), &mut self.sockets);
    }

    fn follow(&mut self, roster: Roster) {
        self.dialler.keep_linked(&roster.living);
        self.handle(Event::Roster(roster));
    }

    fn take(&mut self, input: Input) {
        let event = match input {
            Input::Client(accepted) => match self.sockets.add(accepted) {
                Ok(arrival) => arrival,
                Err(error) => return tracing::warn!(%error, "cannot take a client in"),
            },
            Input::Link(node, LinkEvent::Up(outbox)) => {
                self.links.insert(node, outbox);
                Event::NodeUp(node)
            }
            Input::Link(node, LinkEvent::Batch(batch)) => Event::FromNode(node, batch),
            Input::Link(node, LinkEvent::Down) => {
                self.links.remove(&node);
                Event::NodeDown(node)
            }
            Input::Outcomes(outcomes) => Event::Outcomes(outcomes),
            Input::Checked(connection, result) => Event::Checked(connection, result),
            Input::Broadcasts(broadcasts) => Event::Broadcasts(broadcasts),
        };
        self.handle(event);
    }

    fn handle(&mut self, event: Event<'_>) {
        telemetry::tell_time(self.core.tracer());
        self.core.handle(self.clock.now_ms(), event, &mut self.sockets);
        self.send_outputs();
    }

    fn send_outputs(&mut self) {
        telemetry::tell_time(self.core.tracer());
        telemetry::export(self.core.poll_spans());
        while let Some(output) = self.core.poll_output() {
            match output {
                Output::ToNode(node, batch) => {
                    if let Some(link) = self.links.get(&node) {
                        link.send(batch);
                    }
                }
                Output::Jobs(jobs) => self.jobs.submit(jobs),
                Output::Check(connection, check) => self.start_check(connection, check),
                Output::Publish(broadcast) => self.bus.publish(broadcast),
            }
        }
    }

    fn start_check(&self, connection: ConnectionId, check: Check) {
        let (checker, sink) = (self.checker.clone(), self.sink.clone());
        tokio::spawn(async move {
            let result = checker.run(check).await?;
            sink.send_async(Input::Checked(connection, result)).await.ok()
        });
    }
}
