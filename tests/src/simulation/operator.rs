//! An operator, whose orders go through the same unreliable store as all jobs. Each is done at most
//! once however many copies of it arrive, and exactly once if it is reported done.

use std::collections::BTreeSet;

use tessera_gateway::shell::admin::support::{Action, Request, act_of};
use tessera_proto::{
    client::{DisconnectReason, Inventory, server_message::Body},
    cluster::{Act, ActionRecord, Job, act::Kind, job, outcome::Kind as Outcome},
};

use super::{ACTORS, Simulation, teleports::SPOTS, world::GOODS};
use crate::{Host, Who};

/// The sender of its jobs. Their outcomes do not cross the network.
pub const OPERATOR: Host = Host::Client(usize::MAX);
const TICKS_PER_ORDER: u32 = 16;

#[derive(Default)]
pub struct Operator {
    /// An order's key is its index.
    orders: Vec<Order>,
    muted: BTreeSet<u64>,
    /// The connections that were playing when their account was kicked.
    kicked: Vec<Who>,
}

struct Order {
    request: Request,
    actor: usize,
    /// The id of its record, once a copy has been reported done.
    done_as: Option<u64>,
    is_refused: bool,
    has_kicked: bool,
}

impl Operator {
    pub fn has_muted(&self, character: u64) -> bool {
        self.muted.contains(&character)
    }

    /// A kick's message is its key. Gives whether `body` is one.
    pub fn hear(&mut self, body: &Body) -> bool {
        let Body::Disconnect(ending) = body else { return false };
        let is_kick = ending.reason() == DisconnectReason::Kicked;
        if is_kick {
            let order = self.order(&ending.detail);
            assert!(!order.has_kicked, "kicked twice by {:?}", order.request);
            order.has_kicked = true;
        }
        is_kick
    }

    fn order(&mut self, key: &str) -> &mut Order {
        let order = key.parse().ok().and_then(|index: usize| self.orders.get_mut(index));
        order.unwrap_or_else(|| panic!("no order has the key {key:?}"))
    }
}

impl Simulation {
    pub(super) fn operate_at_random(&mut self) {
        if !self.plan.has_operator || self.rng.u32(..TICKS_PER_ORDER) != 0 {
            return;
        }
        // As a web shop would, it tries a refused order again under its key.
        let orders = &self.operator.orders;
        let refused = Vec::from_iter((0..orders.len()).filter(|&it| orders[it].is_refused));
        self.rng.choice(refused).into_iter().for_each(|key| self.send_order(key));

        let (actor, key) = (self.rng.usize(..ACTORS), self.operator.orders.len());
        let player = self.actors[actor].name.clone();
        let (item, count) =
            (GOODS[self.rng.usize(..GOODS.len())].0.into(), Some(self.rng.i64(1..5)));
        let action = match self.rng.u32(..16) {
            ..3 => Action::Grant { player, item, count },
            3..6 => Action::Take { player, item, count, stack: None },
            6..10 => {
                let at = self.rng.choice(SPOTS).map(|spot| [spot.x.into(), spot.y.into()]);
                Action::Teleport { player, to: Some("field".into()), at }
            }
            10..12 => Action::Kick { player, message: Some(key.to_string()) },
            12..14 if self.operator.has_muted(self.actors[actor].character) => {
                Action::Unmute { player }
            }
            12..14 => Action::Mute { player, seconds: None },
            _ => Action::Announce { text: self.chat.new_announcement().to_string() },
        };
        self.give_order(actor, action);
    }

    /// Gives the line's number.
    pub(super) fn announce(&mut self) -> usize {
        let number = self.chat.new_announcement();
        self.give_order(0, Action::Announce { text: number.to_string() });
        number
    }

    fn give_order(&mut self, actor: usize, action: Action) {
        let key = self.operator.orders.len();
        self.note(format_args!("order {key} is {action:?}"));
        let request = Request {
            by: "Grace".into(),
            reason: String::new(),
            key: Some(key.to_string()),
            action,
        };
        let order = Order { request, actor, done_as: None, is_refused: false, has_kicked: false };
        self.operator.orders.push(order);
        self.send_order(key);
    }

    /// Even while the store is sound, half of the orders have a late copy.
    fn send_order(&mut self, key: usize) {
        let act = act_of(&self.operator.orders[key].request, &self.cluster.setup.world);
        let jobs = vec![(0, Job::from(job::Kind::Act(act.expect("the order is well formed"))))];
        if self.rng.bool() {
            self.send_late_copy(OPERATOR, jobs.clone());
        }
        self.receive_jobs(OPERATOR, jobs);
    }

    /// A grant or a take is checked by the inventory, not by its record. Other orders are checked
    /// by their effect on the player.
    pub(super) fn apply_order(&mut self, act: &Act) -> Outcome {
        let actor = &self.actors[self.operator.order(&act.key).actor];
        let (character, playing) =
            (actor.character, actor.is_playing(&self.cluster).then_some(actor.who));
        let before = self.stored_inventory(character);
        let outcome = self.cluster.apply(job::Kind::Act(act.clone()));
        let after = self.stored_inventory(character);
        let ActionRecord { id, refusal, .. } = match &outcome {
            Outcome::Findings(found) if found.fault.is_none() => &found.actions[0],
            other => panic!("{act:?} gave {other:?}"),
        };

        let order = self.operator.order(&act.key);
        if order.done_as.is_some() || !refusal.is_empty() {
            assert_eq!(before, after, "a repeated or refused order moved goods: {act:?}");
            let is_again = refusal.is_empty() && order.done_as != Some(*id);
            assert!(!is_again, "an order was done twice: {act:?}");
            order.is_refused = order.done_as.is_none();
            self.tally.repeated_orders += u64::from(!order.is_refused);
            return outcome;
        }
        (order.done_as, order.is_refused) = (Some(*id), false);
        let mut moved = |item: &str, count: i64| {
            assert_eq!(holding(&after, item) - holding(&before, item), count, "{act:?}");
            self.books.add(item, count);
        };
        match act.kind.as_ref().expect("every order has a kind") {
            Kind::Grant(grant) => {
                grant.goods.iter().for_each(|goods| moved(&goods.item, goods.count));
                self.tally.grants += 1;
            }
            Kind::Take(take) => {
                moved(&take.item, -take.count);
                self.tally.takes += 1;
            }
            Kind::Teleport(to) => self.teleports.expect(character, *id, to),
            Kind::Kick(_) => self.operator.kicked.extend(playing),
            Kind::Mute(0) => _ = self.operator.muted.remove(&character),
            Kind::Mute(_) => _ = self.operator.muted.insert(character),
            _ => {}
        }
        outcome
    }

    pub(super) fn kicks_have_landed(&self) -> bool {
        self.operator.kicked.iter().all(|&who| !self.cluster[who].is_open)
    }
}

fn holding(inventory: &Inventory, item: &str) -> i64 {
    let stacks = inventory.stacks.iter().filter(|stack| stack.item == item);
    if item == "gold" { inventory.gold } else { stacks.map(|stack| stack.count).sum() }
}
