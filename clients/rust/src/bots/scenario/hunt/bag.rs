//! Looking after the inventory: drinking, wearing the best, and keeping a slot free.

use std::time::{Duration, Instant};

use fastrand::Rng;
use tessera_proto::client::{self as wire, Equip, Item, ResultCode, UseItem, command::Action};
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

/// The last slot is not for junk, or a bot would pick up again what it dropped to free it.
pub fn has_room_for(sight: &Sight<'_>, item_key: &str, count: i64) -> bool {
    let has_room = |item: &Item| {
        let mut stacks = sight.carried().filter(|(stack, _)| stack.item == item_key);
        free_slots(sight) > usize::from(is_junk(sight, item))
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
    let (better, _) = sight.carried().find(|(_, item)| beats_what_is_worn(sight, item))?;
    Some(Action::Equip(Equip { stack: better.id }))
}

fn make_room(sight: &Sight<'_>) -> Option<Action> {
    if free_slots(sight) > 0 {
        return None;
    }
    let (junk, _) = sight.carried().find(|(_, item)| is_junk(sight, item))?;
    Some(Action::Drop(wire::Drop { stack: junk.id, count: junk.count }))
}

fn is_under_half(now: Option<i64>, most: Option<i64>) -> bool {
    now.zip(most).is_some_and(|(now, most)| now < most / 2)
}

fn free_slots(sight: &Sight<'_>) -> usize {
    (sight.content.manifest().inventory_slots as usize).saturating_sub(sight.carried().count())
}

fn is_junk(sight: &Sight<'_>, item: &Item) -> bool {
    item.health == 0 && item.mana == 0 && !beats_what_is_worn(sight, item)
}

fn beats_what_is_worn(sight: &Sight<'_>, item: &Item) -> bool {
    if item.slot.is_empty() {
        return false;
    }
    let worn = sight.inventory.stacks.iter().find(|stack| stack.worn == item.slot);
    merit(item) > worn.and_then(|stack| sight.content.item(&stack.item)).map_or(0, merit)
}

fn merit(item: &Item) -> i64 {
    let wire::Stats { health, mana, attack, defence, speed } = item.bonus.unwrap_or_default();
    [health, mana, attack, defence, speed].into_iter().map(i64::from).sum()
}
