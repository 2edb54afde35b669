//! The deterministic simulator. A seed makes a small cluster, plays on it through random faults,
//! and checks the invariants and that play resumes. See `docs/simulator.md`.

mod actor;
mod books;
mod chat;
mod creatures;
mod economy;
mod expiry;
mod faults;
mod hiding;
mod links;
mod operator;
mod pets;
mod random_actions;
mod settling;
mod spawns;
mod store;
mod teleports;
mod world;
mod world_hooks;
mod writers;

use std::{
    fmt,
    hash::{DefaultHasher, Hasher},
    panic::{self, AssertUnwindSafe},
};

use fastrand::Rng;
use tessera_proto::cluster::{Job, Retire, job};
use tessera_runtime::trace::Sampling;
use tessera_zone_node::core::Event;

use self::{
    actor::Actor, books::Books, chat::Chat, creatures::Creatures, economy::Economy, expiry::Heaps,
    faults::Faults, hiding::Hiding, links::Links, operator::Operator, pets::Pets, spawns::Spawns,
    store::Store, teleports::Teleports, world_hooks::WorldHooks, writers::Writers,
};
use crate::{Cluster, Host, Message, Setup, TICK_MS};

const ACTORS: usize = 6;
const NODES_MAX: usize = 4;
const GATEWAYS_MAX: usize = 2;
const LINGER_MS: u64 = 2000;
/// Far more than a node needs, even if it holds all the actors and monsters.
const JOBS_IN_FLIGHT_MAX: usize = 64;
const TIMERS_MAX: usize = 256;

/// All that decides a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub seed: u64,
    pub nodes: usize,
    pub play_ms: u64,
    /// The mean time between faults. None makes none.
    pub fault_interval_ms: Option<u64>,
    /// How far each process's clock may be from the true time.
    pub skew_ms_max: i64,
    pub start_ms: u64,
    /// Each connection numbers its commands from the one after this.
    pub last_command: u64,
    pub ground_item_seconds: u32,
    pub view_cap: u16,
    pub has_doors: bool,
    /// With parties, an economy, schedules and named channels, and reloads among the faults.
    pub has_scripts: bool,
    /// With scripts only. Nobody then drops anything, since it would go with its instance.
    pub has_instances: bool,
    pub has_operator: bool,
    /// With pets, spawns, veins, hiding and a portal, and reloads among the faults.
    pub has_creatures: bool,
    pub is_traced: bool,
}

impl Plan {
    pub fn of_seed(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            seed,
            nodes: rng.usize(1..=NODES_MAX),
            play_ms: rng.u64(10_000..=15_000),
            fault_interval_ms: rng.choice([400, 800, 1600]),
            skew_ms_max: [0, 20, 200, 2000][rng.usize(..4)],
            start_ms: 1_800_000_000_000,
            last_command: 0,
            has_doors: rng.bool(),
            has_scripts: rng.bool(),
            has_instances: rng.bool(),
            has_operator: rng.bool(),
            ground_item_seconds: [3, 8, 86_400, 86_400][rng.usize(..4)],
            view_cap: [2, 4, 200, 200, 200, 200][rng.usize(..6)],
            has_creatures: rng.bool(),
            is_traced: false,
        }
    }

    fn has_small_budget(&self) -> bool {
        self.seed.is_multiple_of(3)
    }

    pub fn run(&self) -> Result<Tally, Failure> {
        let mut simulation = Simulation::start(self.clone());
        let run = panic::catch_unwind(AssertUnwindSafe(|| {
            simulation.play();
            simulation.settle();
            simulation.leave();
        }));
        let Err(payload) = run else { return Ok(simulation.tally()) };
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        simulation.note(format_args!("FAILED: {cause}"));
        Err(Failure { plan: self.clone(), fault_log: simulation.fault_log })
    }
}

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub faults: u64,
    pub hand_offs: u64,
    pub transactions: u64,
    pub trades: u64,
    pub loot_drops: u64,
    /// Jobs that came from a dead node, or for an epoch that was over.
    pub stale_jobs: u64,
    /// Valuables that a client sent again.
    pub resends: u64,
    pub reloads: u64,
    /// Hand-offs of a player who awaited the results of several valuables.
    pub hand_offs_in_bursts: u64,
    /// True views from which the cap left out a creature, and those from which it left out a heap.
    pub views_short_of_creatures: u64,
    pub views_short_of_heaps: u64,
    pub expired_heaps: u64,
    /// Lines that another player heard while faults struck.
    pub near_lines: u64,
    pub party_lines: u64,
    pub named_lines: u64,
    pub whispers: u64,
    pub world_lines: u64,
    pub announcements: u64,
    /// Lines that a mute refused once the faults had stopped.
    pub muted_lines: u64,
    pub grants: u64,
    pub takes: u64,
    /// Those that were seen to move a body.
    pub teleports: u64,
    /// Those that a client was told of.
    pub kicks: u64,
    /// Copies of an operator's order that came after it was done.
    pub repeated_orders: u64,
    pub refinements: u64,
    pub withdrawals: u64,
    pub sales: u64,
    pub letters: u64,
    /// Commands that were refused because the item is bound.
    pub bound_refusals: u64,
    /// Requests that were refused because what they had read changed.
    pub lost_races: u64,
    /// An operator's, of a script's hook.
    pub calls: u64,
    /// Faults that struck the node of a schedule or a call, just before or after its commit.
    pub world_hook_faults: u64,
    /// Hand-offs of a player with a pet, and its changes of space.
    pub pet_hand_offs: u64,
    pub pet_journeys: u64,
    /// The pets and the lasting spawns that had to be there at the end.
    pub kept_pets: u64,
    pub kept_spawns: u64,
    /// Lasting spawns that changed nodes, and those that did so in the last drain.
    pub passed_spawns: u64,
    pub drained_spawns: u64,
    pub mined_veins: u64,
    pub claims_lost_to_other_nodes: u64,
    /// By scripts.
    pub spawned_heaps: u64,
    pub removed_heaps: u64,
    /// New motions of a hidden entity, in range of a client that was not allowed to hear of it.
    pub hidden_moves: u64,
    pub lessons: u64,
    /// These are counted as clients see them.
    pub stuns: u64,
    pub heals: u64,
    /// By a cone or a line.
    pub sweeping_hits: u64,
    pub hits_by_guards: u64,
    pub unknown_commands: u64,
    /// A hash of all that the clients received, and when.
    pub digest: u64,
}

pub struct Failure {
    plan: Plan,
    fault_log: Vec<String>,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { plan: plan @ Plan { seed, .. }, fault_log } = self;
        writeln!(formatter, "{plan:?}\n{}", fault_log.join("\n"))?;
        let own = Plan::of_seed(*seed);
        if (Plan { play_ms: plan.play_ms, ..own.clone() }) == *plan {
            let command = "cargo run --release -p tessera-tests --example simulate";
            write!(formatter, "To repeat it: {command} -- --seeds {seed}")?;
            if own != *plan {
                write!(formatter, " --seconds {}", plan.play_ms / 1000)?;
            }
        }
        Ok(())
    }
}

/// A check that fails panics, as do the cores' own assertions.
pub struct Simulation {
    pub cluster: Cluster,
    plan: Plan,
    rng: Rng,
    actors: Vec<Actor>,
    faults: Faults,
    links: Links,
    store: Store,
    books: Books,
    economy: Economy,
    world_hooks: WorldHooks,
    heaps: Heaps,
    writers: Writers,
    chat: Chat,
    operator: Operator,
    teleports: Teleports,
    creatures: Creatures,
    spawns: Spawns,
    pets: Pets,
    hiding: Hiding,
    tally: Tally,
    heard: DefaultHasher,
    /// The faults so far, each with its time.
    fault_log: Vec<String>,
}

impl Simulation {
    pub fn start(plan: Plan) -> Self {
        let mut rng = Rng::with_seed(!plan.seed);
        let mut setup = Setup {
            seed: plan.seed,
            start_ms: plan.start_ms,
            sampling: plan.is_traced.then_some(Sampling::Ratio(1.0)),
            gateways: rng.u64(1..=GATEWAYS_MAX as u64),
            ..Setup::new(world::of(&plan, 0), plan.nodes as u32)
        };
        (setup.zone.plans_placement, setup.zone.linger_ms) = (true, LINGER_MS);
        if plan.has_small_budget() {
            setup.zone.client_bytes_per_s = 1000;
        }
        // Every actor comes from the one address.
        setup.gateway.exempt_loopback = true;
        let mut cluster = setup.start();
        let actors = (0..ACTORS).map(|index| Actor::enter(&mut cluster, index, &plan, &mut rng));
        let mut simulation = Self {
            actors: actors.collect(),
            faults: Faults::new(&cluster),
            links: Links::all_up(&cluster),
            store: Store::default(),
            books: Books::new(),
            economy: Economy::default(),
            // The database has known the schedules since before the actors entered.
            world_hooks: WorldHooks::new(cluster.now_ms),
            heaps: Heaps::default(),
            writers: Writers::default(),
            chat: Chat::default(),
            operator: Operator::default(),
            teleports: Teleports::default(),
            creatures: Creatures::default(),
            spawns: Spawns::default(),
            pets: Pets::default(),
            hiding: Hiding::default(),
            tally: Tally::default(),
            heard: DefaultHasher::new(),
            fault_log: Vec::new(),
            cluster,
            plan,
            rng,
        };
        // The first reading steps the clock. After a step backwards the process would seem frozen,
        // and be declared dead.
        simulation.cluster.skip_ticks(simulation.plan.skew_ms_max as u64 / TICK_MS);
        simulation.cluster.processes().into_iter().for_each(|host| simulation.skew_clock(host));
        simulation
    }

    /// The actors play, and faults strike.
    pub fn play(&mut self) {
        for _ in 0..self.plan.play_ms / TICK_MS {
            self.strike_at_random();
            self.operate_at_random();
            self.call_at_random();
            self.act_at_random();
            if self.plan.has_creatures {
                self.act_with_creatures();
            }
            self.turn();
        }
    }

    pub fn tally(&self) -> Tally {
        Tally { digest: self.heard.finish(), ..self.tally.clone() }
    }

    /// One tick of everything.
    fn turn(&mut self) {
        self.recover_what_is_due();
        self.keep_links();
        self.serve_store();
        self.keep_actors_in_play();
        let end_ms = self.cluster.now_ms + TICK_MS;
        while self.cluster.next_step_ms() <= end_ms {
            match self.cluster.advance() {
                Some((from, _, Message::Jobs(jobs))) => self.receive_jobs(from, jobs),
                Some((from, to, _)) if self.links.is_broken(from, to) => {}
                Some((from, to, message)) => {
                    if let (Host::Zone(node), Message::Zone(Event::Roster(it))) = (to, &message) {
                        self.spawns.note_roster(node, it.newest_node);
                    }
                    self.cluster.deliver(from, to, message);
                    self.watch_teleports(to);
                }
                None => {
                    self.cluster.processes().into_iter().for_each(|it| self.watch_teleports(it))
                }
            }
        }
        self.cluster.now_ms = end_ms;
        while let Some(node) = self.cluster.exited.pop() {
            self.note(format_args!("Zone({node}) exits"));
            self.judge_exit(node);
            let retire = Job::from(job::Kind::Retire(Retire { node }));
            self.cluster.send(Host::Zone(node), Host::Database, Message::Jobs(vec![(0, retire)]));
            self.break_links_of(Host::Zone(node), 0);
        }
        self.check_writers();
        if self.plan.has_creatures {
            self.watch_spawns();
            self.watch_pets();
            self.watch_hiding();
        }
        // An expired lot may find its seller's bank full, and then waits for a later run.
        let mut log = self.cluster.script_log.iter().map(|line| &line.text);
        let unexpected = log.find(|it| !it.ends_with("`expire` was refused as ContainerFull"));
        assert_eq!(unexpected, None);
        for (&node, core) in &self.cluster.zones {
            let stats = core.stats();
            if stats.is_draining {
                self.spawns.note_draining(node, self.cluster.now_ms);
            }
            let is_bounded =
                stats.jobs_in_flight <= JOBS_IN_FLIGHT_MAX && stats.timers <= TIMERS_MAX;
            assert!(is_bounded && stats.players <= ACTORS, "a queue grows: {stats:?}");
        }
    }

    fn note(&mut self, what: fmt::Arguments) {
        self.fault_log.push(format!("{:>7} ms  {what}", self.cluster.now_ms - self.plan.start_ms));
    }
}
