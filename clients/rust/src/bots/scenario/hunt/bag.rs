//! Looking after the inventory: drinking, wearing the best, and keeping a slot free.

use std::time::{Duration, Instant};

use fastrand::Rng;
use tessera_proto::client::{
    self as wire, Attributes, Equip, Item, ResultCode, Stack, UseItem, command::Action,
};
use tessera_world::GOLD;

use super::{Job, Sight, Step};
use crate::Entity;

/// Without a pause, a command that is always refused would take every turn.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(4);

pub struct Bag {
    paused_until: Instant,
}

impl Bag {
    pub fn new(now: Instant) -> Self {
        Self { paused_until: now }
    }
}

impl Job for Bag {
    fn step(&mut self, sight: &Sight<'_>, _: &mut Rng) -> Option<Step> {
        if sight.now < self.paused_until {
            return None;
        }
        drink(sight).or_else(|| wear(sight)).or_else(|| make_room(sight)).map(Step::Send)
    }

    fn handle_refusal(&mut self, _: ResultCode, sight: &Sight<'_>) {
        self.paused_until = sight.now + PAUSE_AFTER_REFUSAL;
    }
}

pub fn is_hurt(me: &Entity) -> bool {
    is_under_half(me.health(), me.health_max())
}

/// Whether the stack can be dropped or traded.
pub fn is_unbound(stack: &Stack) -> bool {
    !is_bound(stack.attributes.as_ref())
}

/// The last slot is not for junk, or a bot would pick up again what it dropped to free it. No slot
/// is for bound junk, which would stay for good.
pub fn has_room_for(sight: &Sight<'_>, item_key: &str, on_ground: &Entity) -> bool {
    let (count, attributes) = (on_ground.count().unwrap_or(1), on_ground.attributes());
    let has_room = |item: &Item| {
        let is_junk = is_junk(sight, item, attributes);
        if is_junk && is_bound(attributes) {
            return false;
        }
        let mut stacks = sight.carried().filter(|(stack, _)| stack.item == item_key);
        free_slots(sight) > usize::from(is_junk)
            || stacks.any(|(stack, _)| stack.count.saturating_add(count) <= item.stack_max.into())
    };
    item_key == GOLD || sight.content.item(item_key).is_some_and(has_room)
}

fn drink(sight: &Sight<'_>) -> Option<Action> {
    let lacks_health = is_hurt(sight.me);
    let lacks_mana = is_under_half(sight.me.mana(), sight.me.mana_max());
    let helps = |item: &Item| (lacks_health && item.health > 0) || (lacks_mana && item.mana > 0);
    let (potion, _) = sight.carried().find(|(_, item)| helps(item))?;
    Some(Action::UseItem(UseItem { stack: potion.id }))
}

fn wear(sight: &Sight<'_>) -> Option<Action> {
    let (better, _) = sight
        .carried()
        .find(|(stack, item)| beats_what_is_worn(sight, item, stack.attributes.as_ref()))?;
    Some(Action::Equip(Equip { stack: better.id }))
}

fn make_room(sight: &Sight<'_>) -> Option<Action> {
    if free_slots(sight) > 0 {
        return None;
    }
    let mut unbound = sight.carried().filter(|(stack, _)| is_unbound(stack));
    let (junk, _) =
        unbound.find(|(stack, item)| is_junk(sight, item, stack.attributes.as_ref()))?;
    Some(Action::Drop(wire::Drop { stack: junk.id, count: junk.count }))
}

fn is_under_half(now: Option<i64>, most: Option<i64>) -> bool {
    now.zip(most).is_some_and(|(now, most)| now < most / 2)
}

fn free_slots(sight: &Sight<'_>) -> usize {
    (sight.content.manifest().inventory_slots as usize).saturating_sub(sight.carried().count())
}

fn is_bound(attributes: Option<&Attributes>) -> bool {
    attributes.is_some_and(|attributes| attributes.bound)
}

fn is_junk(sight: &Sight<'_>, item: &Item, attributes: Option<&Attributes>) -> bool {
    item.health == 0 && item.mana == 0 && !beats_what_is_worn(sight, item, attributes)
}

fn beats_what_is_worn(sight: &Sight<'_>, item: &Item, attributes: Option<&Attributes>) -> bool {
    if item.slot.is_empty() {
        return false;
    }
    let worn = sight.inventory.stacks.iter().find(|stack| stack.worn == item.slot);
    let merit_of = |it: &Stack| Some(merit(sight.content.item(&it.item)?, it.attributes.as_ref()));
    merit(item, attributes) > worn.and_then(merit_of).unwrap_or(0)
}

fn merit(item: &Item, attributes: Option<&Attributes>) -> i64 {
    let wire::Stats { health, mana, attack, defence, speed, declared } =
        item.bonus.clone().unwrap_or_default();
    let of_kind = [health, mana, attack, defence, speed].into_iter().chain(declared.into_values());
    let own = attributes.into_iter().flat_map(|attributes| attributes.bonus.values().copied());
    own.chain(of_kind.map(i64::from)).fold(0, i64::saturating_add)
}
