//! A player who does not give up: it resumes when it is dropped, and sends each valuable again,
//! under the same operation, until it hears what came of it.

use std::{collections::BTreeMap, hash::Hasher, mem};

use fastrand::Rng;
use tessera_proto::client::{
    EnterWorld, Entered, Inventory, ResultCode, Resume, client_envelope::Body as Request,
    command::Action, server_message::Body,
};

use super::{Plan, Simulation, creatures, hiding, random_actions::field, world::GOODS};
use crate::{Cluster, Who, guest};

/// How long it waits to be let into the world before it tries another connection.
const PATIENCE_MS: u64 = 4000;

pub struct Actor {
    pub character: u64,
    pub who: Who,
    /// What it was last told that it owns, on any connection.
    pub inventory: Inventory,
    /// The valuables of which it has not heard the result, by operation.
    pub undecided: BTreeMap<u64, Action>,
    pub has_left: bool,
    pub name: String,
    /// The script puts those whose numbers are even in one, and the rest in another.
    pub guild: usize,
    token: Option<Vec<u8>>,
    connected_ms: u64,
    /// This connection's unanswered commands, by number. Operation 0 is no valuable.
    open: BTreeMap<u64, u64>,
    /// The undecided operations that it has sent only once, each with its place among all it sent.
    places: BTreeMap<u64, u64>,
    sent: u64,
    last_applied: u64,
}

impl Actor {
    pub fn enter(cluster: &mut Cluster, index: usize, plan: &Plan, rng: &mut Rng) -> Self {
        let name = format!("Actor{index}");
        let cell = field(cluster).grid().area().random_cell(rng);
        let who = cluster.enter_with(&name, cell.x, cell.y, &GOODS);
        cluster[who].last_command = plan.last_command;
        Self {
            character: cluster.character_of(who),
            who,
            inventory: Inventory::default(),
            undecided: BTreeMap::new(),
            has_left: false,
            name,
            guild: index % 2,
            token: None,
            connected_ms: cluster.now_ms,
            open: BTreeMap::new(),
            places: BTreeMap::new(),
            sent: 0,
            last_applied: 0,
        }
    }

    pub fn is_playing(&self, cluster: &Cluster) -> bool {
        cluster[self.who].is_open && cluster[self.who].mirror.is_complete()
    }

    pub fn is_answered(&self) -> bool {
        self.open.is_empty() && self.undecided.is_empty()
    }

    /// A line, if it has commands that are not answered.
    pub fn describe_waits(&self) -> String {
        let Self { character, open, undecided, .. } = self;
        let line = format!("character {character} awaits {open:?} and {undecided:?}\n");
        if self.is_answered() { String::new() } else { line }
    }

    pub fn is_in_burst(&self) -> bool {
        self.open.values().filter(|&&operation| operation != 0).count() > 1
    }

    /// Gives the command's number.
    pub fn command(&mut self, cluster: &mut Cluster, action: Action, operation: u64) -> u64 {
        self.sent += 1;
        if operation != 0 {
            match self.undecided.insert(operation, action.clone()) {
                None => self.places.insert(operation, self.sent),
                Some(_) => self.places.remove(&operation),
            };
        }
        let number = cluster.command_as(self.who, action, operation);
        self.open.insert(number, operation);
        number
    }

    /// Valuables commit in the order in which they were sent. One that is sent again loses its
    /// place.
    pub fn note_applied(&mut self, operation: u64) {
        if let Some(place) = self.places.remove(&operation) {
            let last = mem::replace(&mut self.last_applied, place);
            assert!(last < place, "{:?} was overtaken", self.undecided.get(&operation));
        }
    }

    fn connect(&mut self, cluster: &mut Cluster, gateway: u64, last_command: u64) {
        if cluster[self.who].is_open {
            cluster.close(self.who);
        }
        (self.who, self.connected_ms) = (cluster.greet(gateway), cluster.now_ms);
        cluster[self.who].last_command = last_command;
        self.open.clear();
        self.identify(cluster);
    }

    fn identify(&self, cluster: &mut Cluster) {
        let request = match self.token.clone() {
            Some(token) => Request::Resume(Resume { token }),
            None => guest(&self.name),
        };
        cluster.request(self.who, request);
    }

    /// Gives an operation that the message decides, and its result.
    fn hear(&mut self, cluster: &mut Cluster, body: Body) -> Option<(u64, Action, ResultCode)> {
        match body {
            Body::LoggedIn(_) => {
                cluster.request(self.who, Request::EnterWorld(EnterWorld::default()))
            }
            Body::Entered(entered) => self.token = entered.resume.map(|resume| resume.token),
            Body::ResumeToken(renewed) => self.token = Some(renewed.token),
            Body::Refused(_) if self.token.take().is_some() => self.identify(cluster),
            Body::Inventory(inventory) => {
                assert!(inventory.version >= self.inventory.version, "an inventory went back");
                self.inventory = inventory;
            }
            Body::Result(result) => {
                use ResultCode::{Interrupted, NotInWorld, TooEarly, TooMany};
                let operation = self.open.remove(&result.number).expect("a result has a command");
                if !matches!(result.code(), Interrupted | NotInWorld | TooEarly | TooMany) {
                    self.places.remove(&operation);
                    return Some((operation, self.undecided.remove(&operation)?, result.code()));
                }
                // A limit on these may last for long, and the books do not need their outcome.
                let is_minor = matches!(
                    self.undecided.get(&operation),
                    Some(Action::Invite(_) | Action::OfferTrade(_) | Action::Drop(_))
                );
                if is_minor && matches!(result.code(), TooEarly | TooMany) {
                    self.places.remove(&operation);
                    self.undecided.remove(&operation);
                }
            }
            _ => {}
        }
        None
    }

    /// Gives how many it sent.
    fn resend(&mut self, cluster: &mut Cluster) -> u64 {
        let mut unsent = self.undecided.clone();
        unsent.retain(|operation, _| self.open.values().all(|open| open != operation));
        let count = unsent.len() as u64;
        for (operation, action) in unsent {
            self.command(cluster, action, operation);
        }
        count
    }
}

impl Simulation {
    pub(super) fn actor_of(&mut self, character: u64) -> &mut Actor {
        let actor = self.actors.iter_mut().find(|actor| actor.character == character);
        actor.expect("every character is an actor's")
    }

    pub(super) fn keep_actors_in_play(&mut self) {
        let cluster = &mut self.cluster;
        let mut bytes = Vec::new();
        for actor in self.actors.iter_mut().filter(|actor| !actor.has_left) {
            let client = &mut cluster[actor.who];
            client.results.clear();
            for (time_ms, body) in mem::take(&mut client.messages) {
                bytes.extend(time_ms.to_le_bytes());
                let start = bytes.len();
                // A token names its account's creation, by the database's clock, which is the real
                // one.
                match &body {
                    Body::Entered(entered) => {
                        Body::Entered(Entered { resume: None, ..entered.clone() })
                            .encode(&mut bytes)
                    }
                    Body::ResumeToken(token) => bytes.extend(token.expires_ms.to_le_bytes()),
                    other => other.encode(&mut bytes),
                }
                if self.plan.has_creatures {
                    let mirror = &cluster[actor.who].mirror;
                    self.hiding.hear(mirror, &body, &bytes[start..]);
                    self.spawns.hear(actor.who, mirror, &body);
                    creatures::count(&body, &mut self.tally);
                }
                self.chat.hear(actor, &cluster[actor.who], &body);
                self.tally.kicks += u64::from(self.operator.hear(&body));
                if let Some((operation, action, code)) = actor.hear(cluster, body) {
                    self.books.acknowledge(actor.character, operation, &action, code);
                    self.tally.bound_refusals += u64::from(code == ResultCode::Bound);
                    if code == ResultCode::Ok {
                        self.creatures.acknowledge(actor.character, &action, &mut self.books);
                    }
                    if let Action::Custom(request) = &action {
                        let accounts = (&mut self.books, &mut self.tally);
                        self.economy.acknowledge(actor.character, request, code, accounts);
                    }
                }
            }
            cluster[actor.who].view_events.clear();
            let client = &cluster[actor.who];
            // Under the budget, the news that an entity is no longer hidden may have to wait.
            if !self.plan.has_small_budget() {
                hiding::check_view(&client.mirror);
            }
            let is_kept_waiting =
                client.mirror.you().is_none() && actor.connected_ms + PATIENCE_MS <= cluster.now_ms;
            let is_due = self.rng.u32(..4) == 0;
            if is_due && (!client.is_open || is_kept_waiting) {
                if let Some(&gateway) = self.rng.choice(cluster.gateways.keys()) {
                    actor.connect(cluster, gateway, self.plan.last_command);
                }
            } else if is_due && actor.is_playing(cluster) {
                self.tally.resends += actor.resend(cluster);
            }
        }
        self.heard.write(&bytes);
    }
}
