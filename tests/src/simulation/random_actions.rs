//! What an actor does next.

use fastrand::Rng;
use tessera_client::Entity;
use tessera_proto::client::{
    AcceptTrade, AnswerInvitation, CancelTrade, Custom, Drop, Equip, Inventory, Invite, LeaveParty,
    LogOut, MoveTo, OfferTrade, PickUp, Portion, Respawn, Unequip, UseDoor, UseItem, UseSkill,
    command::Action, use_skill::Aim,
};
use tessera_world::{SUBCELLS_PER_CELL, Space};

use super::{
    ACTORS, Plan, Simulation,
    actor::Actor,
    world::{DOORS, SKILLS},
};
use crate::Cluster;

const TICKS_PER_ACTION: u32 = 6;
/// With this many valuables undecided, an actor starts no more.
pub const UNDECIDED_MAX: usize = 3;
/// The mean ticks between bursts: at any time, and while a hand-off is near or under way.
const TICKS_PER_BURST: u32 = 200;
const TICKS_PER_BURST_ABROAD: u32 = 20;
const BURST_MAX: usize = 6;
/// In a rush, all try to buy the same lot at once.
const TICKS_PER_RUSH: u32 = 100;
const TICKS_PER_LINE: u32 = 30;
const NEAR_CELLS: i32 = 8;

impl Simulation {
    pub(super) fn act_at_random(&mut self) {
        let is_rush = self.plan.has_scripts && self.rng.u32(..TICKS_PER_RUSH) == 0;
        for index in 0..ACTORS {
            let actor = &self.actors[index];
            if !actor.is_playing(&self.cluster) {
                continue;
            }
            let may_transact = actor.undecided.len() < UNDECIDED_MAX;
            let ticks =
                if self.is_abroad(actor) { TICKS_PER_BURST_ABROAD } else { TICKS_PER_BURST };
            if may_transact && self.rng.u32(..ticks) == 0 {
                (0..self.rng.usize(3..=BURST_MAX)).for_each(|_| _ = self.send_valuable(index));
            }
            if is_rush && may_transact {
                let (buy, operation) =
                    (self.economy.request("buy", vec![]), operation(&mut self.rng));
                self.actors[index].command(&mut self.cluster, buy, operation);
            }
            if self.rng.u32(..TICKS_PER_LINE) == 0 {
                let channels = self.channels();
                let channel = channels[self.rng.usize(..channels.len())];
                self.say(index, channel);
            }
            if self.rng.u32(..TICKS_PER_ACTION) == 0
                && !(may_transact && self.rng.u32(..3) == 0 && self.send_valuable(index))
            {
                let (cluster, actor, rng) =
                    (&mut self.cluster, &mut self.actors[index], &mut self.rng);
                let travels = self.plan.has_scripts && rng.u32(..8) == 0;
                let action = if travels { request("travel") } else { pastime(cluster, actor, rng) };
                actor.command(cluster, action, 0);
            }
        }
    }

    /// Gives whether the actor found one to send.
    fn send_valuable(&mut self, index: usize) -> bool {
        let Plan { has_scripts, has_instances, .. } = self.plan;
        let action = match has_scripts.then(|| self.rng.u32(..12)) {
            Some(..4) => brew_or_ally(&self.actors[index], &mut self.rng),
            Some(4..7) => self.economic_request(index),
            _ => valuable(&self.cluster, &self.actors[index], &mut self.rng),
        };
        let (cluster, actor, rng) = (&mut self.cluster, &mut self.actors[index], &mut self.rng);
        let is_kept =
            |it: &Action| !(has_scripts && has_instances && matches!(it, Action::Drop(_)));
        let action = action.filter(is_kept);
        action.map(|action| actor.command(cluster, action, operation(rng))).is_some()
    }

    /// Whether it stands in a zone of the field that is not its node's.
    fn is_abroad(&self, actor: &Actor) -> bool {
        let (field, mirror) = (field(&self.cluster), &self.cluster[actor.who].mirror);
        let index = field.zones.tile_of(self.cluster.position_of(actor.who).cell());
        let others = self.store.roster.placement.iter().filter(|it| Some(it.node) != mirror.node());
        mirror.space() == Some(&field.key)
            && others.flat_map(|it| &it.zones).any(|it| it.index == index && it.space == field.key)
    }
}

pub fn operation(rng: &mut Rng) -> u64 {
    rng.u64(1..u64::MAX / 2)
}

pub fn request(name: &str) -> Action {
    Action::Custom(Custom::new(name, []))
}

fn brew_or_ally(actor: &Actor, rng: &mut Rng) -> Option<Action> {
    Some(match (rng.u32(..8), actor.inventory.invitations.first()) {
        (..4, _) => request("brew"),
        (4, _) => Action::LeaveParty(LeaveParty::default()),
        (_, None) => Action::Invite(Invite { name: format!("Actor{}", rng.usize(..ACTORS)) }),
        (_, Some(host)) => Action::AnswerInvitation(AnswerInvitation {
            host: host.character,
            accept: rng.u32(..4) > 0,
        }),
    })
}

fn pastime(cluster: &Cluster, actor: &Actor, rng: &mut Rng) -> Action {
    let foe = nearby(cluster, actor, rng, |entity| !entity.archetype.contains(':'));
    match (rng.u32(..100), foe) {
        (..2, _) => Action::LogOut(LogOut {}),
        (2..12, _) => Action::Respawn(Respawn {}),
        (12..65, Some(foe)) => {
            let skill = SKILLS[rng.usize(..SKILLS.len())].into();
            Action::UseSkill(UseSkill { skill, aim: Some(Aim::Entity(foe)) })
        }
        (65..80, _) if !field(cluster).doors.is_empty() => {
            let door = DOORS[rng.usize(..DOORS.len())].into();
            Action::UseDoor(UseDoor { door, open: rng.u32(..3) > 0 })
        }
        _ => {
            let cell = field(cluster).grid().area().random_cell(rng);
            Action::MoveTo(MoveTo { destination: Some(cell.centre().into()) })
        }
    }
}

fn valuable(cluster: &Cluster, actor: &Actor, rng: &mut Rng) -> Option<Action> {
    let stack = rng.choice(&actor.inventory.stacks).map_or(0, |stack| stack.id);
    Some(match rng.u32(..20) {
        _ if !actor.inventory.offers_received.is_empty() && rng.u32(..3) == 0 => {
            trade(cluster, actor, rng, stack)?
        }
        ..4 => {
            let entity = nearby(cluster, actor, rng, |it| it.archetype.starts_with("item:"))?;
            Action::PickUp(PickUp { entity })
        }
        4..6 => Action::Drop(Drop { stack, count: 1 }),
        6 => Action::Drop(Drop { stack: 0, count: rng.i64(1..10) }),
        7..10 => Action::UseItem(UseItem { stack }),
        10 if rng.bool() => Action::Equip(Equip { stack }),
        10 => Action::Unequip(Unequip { stack }),
        11 => Action::CancelTrade(CancelTrade { offer: actor.inventory.offer.as_ref()?.id }),
        _ => trade(cluster, actor, rng, stack)?,
    })
}

/// The next step towards a swap.
fn trade(cluster: &Cluster, actor: &Actor, rng: &mut Rng, stack: u64) -> Option<Action> {
    let Inventory { offer: own, offers_received, .. } = &actor.inventory;
    let answer =
        offers_received.iter().find(|it| own.as_ref().is_some_and(|own| own.to == it.from));
    if let Some(answer) = answer {
        return Some(Action::AcceptTrade(AcceptTrade { offer: answer.id }));
    }
    let suitor = rng.choice(offers_received).map(|offer| offer.from);
    // A new offer would undo the last, to which the answer may be on its way.
    if own.is_some() && suitor.is_none() && rng.u32(..4) > 0 {
        return None;
    }
    let is_partner = |it: &Entity| {
        it.character().is_some_and(|character| suitor.is_none_or(|suitor| suitor == character))
    };
    let partner = nearby(cluster, actor, rng, is_partner)?;
    let portions = Vec::from_iter((stack != 0).then_some(Portion { stack, count: 1 }));
    Some(Action::OfferTrade(OfferTrade { partner, portions, gold: rng.i64(0..10) }))
}

pub fn nearby(
    cluster: &Cluster,
    actor: &Actor,
    rng: &mut Rng,
    is_wanted: impl Fn(&Entity) -> bool,
) -> Option<u64> {
    let (you, here) = (cluster.entity_of(actor.who), cluster.position_of(actor.who));
    let is_near = |it: &Entity| {
        it.position_at(cluster.now_ms).reach(here) as i32 <= NEAR_CELLS * SUBCELLS_PER_CELL
    };
    let others = cluster[actor.who]
        .mirror
        .entities()
        .filter(|it| it.id != you && is_near(it) && is_wanted(it));
    rng.choice(Vec::from_iter(others)).map(|it| it.id)
}

pub fn field(cluster: &Cluster) -> &Space {
    &cluster.setup.world[cluster.setup.world.start.space]
}
