//! How a character leaves this node: by hand-off to another, or out of the world.

use std::{collections::VecDeque, mem};

use tessera_proto::cluster::{Arrival, HandedOff, RecentHandOff, mail, notice::Kind as Notice};
use tessera_rules::boundary::CharacterId;

use super::{
    Players,
    player::{Player, Stage},
};
use crate::core::{
    io::NodeId,
    ownership::{Context, Work},
    simulation::Slot,
    zone::ZoneId,
};

/// A player this near to one of this node's zones stays here, so that pacing a border costs nothing.
const MARGIN_CELLS: i32 = 4;
/// How many players may be frozen at once. The others play on and wait their turn. So a change of
/// placement goes at the database's pace, and nobody stands frozen in a queue for it.
const FROZEN_PLAYERS_AT_FIRST: usize = 4;
/// While players have to wait, that number doubles this often, so thousands still leave within a drain.
const DOUBLING_MS: u64 = 3000;
const DOUBLINGS_MAX: u64 = 4;
/// This keeps a node's entry in the registry small, since every process reads it each second.
const RECENT_HAND_OFFS_MAX: usize = 8;

/// The hand-offs of players from this node.
#[derive(Default)]
pub struct HandOffs {
    /// Since when more players have been due a hand-off than may be frozen at once.
    waiting_since_ms: Option<u64>,
    committed: u64,
    recent: VecDeque<RecentHandOff>,
}

impl HandOffs {
    pub fn committed(&self) -> u64 {
        self.committed
    }

    pub fn recent(&self) -> Vec<RecentHandOff> {
        self.recent.iter().copied().collect()
    }

    /// How many of `due` players may be frozen now, if `frozen` already are.
    fn room(&mut self, now_ms: u64, due: usize, frozen: usize) -> usize {
        let since_ms = self.waiting_since_ms.unwrap_or(now_ms);
        let doublings = ((now_ms - since_ms) / DOUBLING_MS).min(DOUBLINGS_MAX);
        let room = (FROZEN_PLAYERS_AT_FIRST << doublings).saturating_sub(frozen);
        self.waiting_since_ms = (due > room).then_some(since_ms);
        room
    }

    fn count(&mut self, hand_off: RecentHandOff) {
        self.committed += 1;
        if self.recent.len() == RECENT_HAND_OFFS_MAX {
            self.recent.pop_front();
        }
        self.recent.push_back(hand_off);
    }
}

impl Players {
    pub fn hand_offs(&self) -> &HandOffs {
        &self.hand_offs
    }

    pub fn is_any_handing_off(&self) -> bool {
        self.players.values().any(Player::is_handing_off)
    }

    /// Starts the last saves and the hand-offs that are due.
    pub fn start_departures(&mut self, cx: &mut Context) {
        let (mut crossing, mut frozen) = (Vec::new(), 0);
        let is_letting_go = cx.membership.is_letting_go(cx.now_ms());
        for (index, player) in self.players.values_mut().enumerate() {
            if player.job.is_some() {
                frozen += usize::from(player.is_handing_off());
                // Scripts could keep its queue from ever running out, unless it is frozen first.
                if is_letting_go && player.is_playing() && player.queue.front().is_some() {
                    player.release(cx);
                }
            } else if !player.is_playing() {
                player.release(cx);
            } else if cx.entries.contains(player.character) {
                continue;
            } else if let Some(target) = better_node(cx, player) {
                crossing.push((index, target));
            } else if is_letting_go {
                player.release(cx);
            }
        }
        crossing.truncate(self.hand_offs.room(cx.now_ms(), crossing.len(), frozen));
        crossing.into_iter().for_each(|(index, target)| self.players[index].hand_off(cx, target));
    }

    /// The hand-off has committed. Returns false if the player was not being handed off.
    pub fn confirm_hand_off(&mut self, cx: &mut Context, character: CharacterId) -> bool {
        let Player { slot, stage: Stage::HandingOff(hand_off), .. } = self.get(character) else {
            return false;
        };
        let (target, is_returning) = (hand_off.target, hand_off.is_returning);
        let (epoch, trace) =
            (cx.ghosts.epoch_of(*slot), cx.tracer.context(&Work::HandOff(character)));
        let slot = self.remove(cx, character, Notice::HandedOff(HandedOff { epoch, trace }));
        let pets = cx.simulation.followers(slot).into_iter();
        let pets = Vec::from_iter(pets.map(|pet| cx.give_away(pet, target)));
        let entity = cx.give_away(slot, target);
        cx.post(
            target,
            mail::Kind::Arrival(Arrival { pets: pets.clone(), character, entity, trace }),
        );
        self.hand_offs.count(RecentHandOff {
            time_ms: cx.now_ms(),
            character,
            from: cx.node(),
            to: target,
        });
        if is_returning {
            self.expect_arrival(cx, character, [pets, vec![entity]].concat());
        }
        true
    }

    pub(super) fn cancel_hand_off(&mut self, cx: &mut Context, character: CharacterId) {
        let player = self.get(character);
        let Stage::HandingOff(hand_off) = mem::replace(&mut player.stage, Stage::Playing) else {
            unreachable!("the caller has seen that it is being handed off")
        };
        cx.with_followers(player.slot)
            .into_iter()
            .for_each(|it| cx.effects.release(cx.body(it).id));
        player.thaw(cx, hand_off.session);
        self.deliver_effects(cx);
        hand_off.commands.into_iter().for_each(|command| self.take_command(cx, character, command));
    }

    /// Forgets the player. Returns the slot of its entity, for the caller to destroy or give away.
    pub(super) fn remove(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        last_word: Notice,
    ) -> Slot {
        self.handle_events(cx);
        let mut player = self.players.swap_remove(&character).expect("the player is here");
        assert!(player.queue.front().is_none(), "a player's transactions commit before it goes");
        player.disconnect(cx, Some(last_word));
        cx.simulation.channels(player.slot).iter().for_each(|it| cx.channels.leave(it, character));
        cx.timers.clear(&mut player.linger_timer);
        cx.timers.clear(&mut player.queue_timer);
        player.job.into_iter().for_each(|job| _ = cx.jobs.finish(job));
        player.slot
    }
}

/// The node that the player is to be handed to now, if any.
fn better_node(cx: &Context, player: &Player) -> Option<NodeId> {
    let entity = &cx.scene()[player.slot];
    let (space, cell) = (entity.body.space, entity.position.cell());
    let zone = |dx, dy| ZoneId::at(cx.world(), space, cell.offset(dx, dy));
    let target = cx.membership.holder(zone(0, 0)).filter(|&target| target != cx.node())?;
    let mut corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)].into_iter();
    let is_past_margin =
        corners.all(|(dx, dy)| !cx.membership.holds(zone(dx * MARGIN_CELLS, dy * MARGIN_CELLS)));
    let is_due =
        cx.membership.is_draining() || (is_past_margin && player.settled_ms <= cx.now_ms());
    (is_due && cx.may_hand_to(target, player.caller().map(|caller| caller.gateway)))
        .then_some(target)
}
