//! How a character leaves this node: by hand-off to another, or out of the world.

use std::mem;

use tessera_proto::{
    client::DisconnectReason,
    cluster::{Arrival, HandOff, HandedOff, NotHere, Release, job, mail, notice::Kind as Notice},
    stored::Transfer,
};
use tessera_rules::boundary::{CharacterId, EntityId, PackedMind, Stimulus};
use tessera_world::Point;

use super::{
    Alarm, NodeId, ZoneCore,
    journal::CatchUp,
    player::{Player, Stage, ended},
    scene::Slot,
    traces::Work,
    zones::ZoneId,
};

/// A player this near to one of our zones stays ours, so that pacing a border costs nothing.
const MARGIN_CELLS: i32 = 4;
/// The rest play on and wait their turn. So a change of placement goes at the database's pace, and
/// nobody stands frozen in a queue for it.
const FROZEN_PLAYERS_AT_FIRST: usize = 4;
/// While players have to wait, it doubles this often, so that thousands still leave within a drain.
const DOUBLING_MS: u64 = 3000;
const DOUBLINGS_MAX: u64 = 4;
/// How long effects for a player are passed on after it has gone, even out of sight.
const FORWARDING_MS: u64 = 30_000;

impl ZoneCore {
    pub(super) fn start_departures(&mut self) {
        let (mut leaving, mut crossing) = (Vec::new(), Vec::new());
        let is_letting_go = self.is_letting_go();
        for (&character, player) in &self.players {
            if player.job.is_some() {
                // Scripts could keep its queue from ever running out, unless it is frozen first.
                let is_playing = || matches!(player.stage, Stage::Playing);
                if is_letting_go && is_playing() && player.queue.front().is_some() {
                    leaving.push(character);
                }
            } else if matches!(player.stage, Stage::Leaving { .. }) {
                leaving.push(character);
            } else if self.instances.is_entering(character) {
                continue;
            } else if let Some(target) = self.better_node(player) {
                crossing.push((character, target));
            } else if is_letting_go {
                leaving.push(character);
            }
        }
        leaving.into_iter().for_each(|character| self.release(character));
        let is_frozen = |player: &&Player| matches!(player.stage, Stage::HandingOff { .. });
        let since_ms = self.crossings_wait_since_ms.take().unwrap_or(self.now_ms);
        if !crossing.is_empty() {
            let doublings = ((self.now_ms - since_ms) / DOUBLING_MS).min(DOUBLINGS_MAX);
            let frozen = self.players.values().filter(is_frozen).count();
            let room = (FROZEN_PLAYERS_AT_FIRST << doublings).saturating_sub(frozen);
            self.crossings_wait_since_ms = (crossing.len() > room).then_some(since_ms);
            crossing.truncate(room);
        }
        crossing.into_iter().for_each(|(character, target)| self.hand_off(character, target));
    }

    fn better_node(&self, player: &Player) -> Option<NodeId> {
        let entity = &self.scene[player.slot];
        let (space, cell) = (entity.body.space, entity.position.cell());
        let holder = |dx, dy| self.holder(ZoneId::at(&self.world, space, cell.offset(dx, dy)));
        let target = holder(0, 0).filter(|&target| target != self.node)?;
        let mut corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)].into_iter();
        let is_past_margin =
            corners.all(|(dx, dy)| holder(dx * MARGIN_CELLS, dy * MARGIN_CELLS) != Some(self.node));
        let is_due =
            self.life.is_draining() || (is_past_margin && player.settled_ms <= self.now_ms);
        let gateway = player.client.as_ref().map(|client| client.caller.gateway);
        (is_due && self.may_hand_to(target, gateway)).then_some(target)
    }

    fn hand_off(&mut self, character: CharacterId, target: NodeId) {
        self.trace_hand_off(character, target);
        let transfer = self.freeze(character);
        let (lease, state) = (Some(self.lease(character)), Some(self.state_of(character)));
        self.start_job(
            character,
            job::Kind::HandOff(HandOff { lease, target, state, transfer: Some(transfer.clone()) }),
        );
        self.player(character).stage = Stage::HandingOff {
            target,
            transfer: transfer.into(),
            commands: Vec::new(),
            returning: false,
        };
    }

    /// Stops all that would change the player, and packs it. Its motion runs on.
    fn freeze(&mut self, character: CharacterId) -> Transfer {
        let slot = self.player(character).slot;
        let walk = self.freeze_actor(slot);
        let player = self.players.get_mut(&character).expect("still here");
        let linger_ends_ms = player
            .linger_timer
            .map_or(self.now_ms + self.config.linger_ms, |timer| timer.deadline_ms);
        self.timers.clear(&mut player.linger_timer);
        Transfer {
            entity: self.scene[slot].body.id,
            motion: Some((&self.scene[slot].body.motion).into()),
            route: walk.rest.into_iter().map(Into::into).collect(),
            destination: walk.request.map(|request| request.goal.centre().into()),
            heading: walk.heading.map(Into::into),
            session: player.session,
            gateway: player.client.as_ref().map_or(0, |client| client.caller.gateway),
            last_command: player.last_command,
            linger_remaining_ms: linger_ends_ms.saturating_sub(self.now_ms),
            honesty: Some(player.honesty.pack(self.now_ms)),
            activity: match self.actors[slot].mind.pack(&self.world, self.now_ms) {
                PackedMind::Player(it) => it.activity,
                PackedMind::Monster { .. } => None,
            },
            events_heard: self.journal.heard_by(player.catch_up.take()),
            events_counted_ms: player
                .client
                .as_ref()
                .map(|it| self.now_ms.saturating_sub(it.counted_since_ms)),
        }
    }

    /// Undoes a freeze, here or on the node that the player went to.
    pub(super) fn thaw(&mut self, character: CharacterId, mut transfer: Transfer) {
        let slot = self.player(character).slot;
        // First, since any new motion would hide where the last has been.
        if self.back_out_of_doors(slot) {
            transfer.route.clear();
        }
        self.read_mind(slot);
        let now_ms = self.now_ms;
        self.player(character).catch_up = Some(CatchUp::new(transfer.events_heard, now_ms));
        let Some(client) = &mut self.player(character).client else {
            self.linger(character, transfer.linger_remaining_ms);
            return self.heed_changes(character);
        };
        client.counted_since_ms =
            transfer.events_counted_ms.map_or(0, |ms| now_ms.saturating_sub(ms));
        match (transfer.destination, transfer.heading) {
            (Some(goal), _) => self.request_route(slot, Point::from(goal).cell(), None),
            (_, Some(degrees)) => self.resume_heading(slot, degrees as u16),
            (None, None) => {
                self.resume_route(slot, transfer.route.into_iter().map(Into::into).collect())
            }
        }
        self.heed_changes(character);
    }

    /// Those that passed the player by while it was frozen.
    fn heed_changes(&mut self, character: CharacterId) {
        self.heed_visit(character);
        self.heed_doors(self.players[&character].slot);
        self.note_placed(character);
    }

    /// The commit has landed. Returns false if the player was not being handed off.
    pub(super) fn confirm_hand_off(&mut self, character: CharacterId) -> bool {
        let Player { slot, stage: Stage::HandingOff { target, returning, .. }, .. } =
            *self.player(character)
        else {
            return false;
        };
        let trace = self.tracer.context(&Work::HandOff(character));
        self.forget_player(
            character,
            Notice::HandedOff(HandedOff { epoch: self.scene[slot].epoch, trace }),
        );
        let entity = self.give_away(slot, target);
        self.post(target, mail::Kind::Arrival(Arrival { character, entity, trace }));
        self.count_hand_off(character, target);
        if returning {
            self.expect_arrival(character, entity);
        }
        true
    }

    /// Turns a frozen entity into a ghost of its next owner's, and passes its effects on.
    pub(super) fn give_away(&mut self, slot: Slot, target: NodeId) -> EntityId {
        let (entity, epoch) = (self.scene[slot].body.id, self.scene[slot].epoch);
        self.announce_departure(slot);
        self.dismiss_actor(slot);
        self.await_owner(slot, target, epoch + 1);
        let timer = self.timers.set(self.now_ms + FORWARDING_MS, Alarm::ForwardingOver(entity));
        if let Some((_, earlier)) = self.forwarding.insert(entity, (target, timer)) {
            self.timers.cancel(earlier);
        }
        self.release_effects(entity);
        entity
    }

    pub(super) fn cancel_hand_off(&mut self, character: CharacterId) {
        let player = self.player(character);
        let slot = player.slot;
        if let Stage::HandingOff { transfer, commands, .. } =
            mem::replace(&mut player.stage, Stage::Playing)
        {
            self.release_effects(self.scene[slot].body.id);
            if let Some(activity) = &transfer.activity {
                self.stimulate(slot, Stimulus::Thawed { frozen_ms: activity.frozen_ms });
            }
            self.thaw(character, *transfer);
            self.deliver_effects();
            commands.into_iter().for_each(|command| self.take_command(character, command));
        }
    }

    /// Freezes the player for its last save.
    pub(super) fn leave_world(&mut self, character: CharacterId) {
        if let Player { slot, stage: Stage::Playing, .. } = *self.player(character) {
            self.stimulate(slot, Stimulus::Leaving);
        }
        let player =
            self.players.get_mut(&character).expect("the caller knows that the player is here");
        player.stage = Stage::Leaving { last_word: None };
        self.timers.clear(&mut player.linger_timer);
        let slot = player.slot;
        self.stop(slot, None);
    }

    fn release(&mut self, character: CharacterId) {
        // One that is still playing is let go by a draining node. Its gateway will find it another.
        if matches!(self.player(character).stage, Stage::Playing) {
            self.player(character).is_let_go = true;
            self.leave_world(character);
        }
        // Its transactions go first, with any that a script has made of its leaving.
        let Player { job: None, is_let_go, .. } = *self.player(character) else { return };
        let last_word = Some(match is_let_go {
            true => Notice::NotHere(NotHere {}),
            false => ended(DisconnectReason::LoggedOut, "the character is saved"),
        });
        let (lease, state) = (Some(self.lease(character)), Some(self.state_of(character)));
        self.start_job(character, job::Kind::Release(Release { lease, state }));
        self.player(character).stage = Stage::Leaving { last_word };
    }

    pub(super) fn destroy_player(&mut self, character: CharacterId, last_word: Notice) {
        let slot = self.player(character).slot;
        self.forget_player(character, last_word);
        self.dismiss_actor(slot);
        self.destroy_body(slot);
    }

    fn forget_player(&mut self, character: CharacterId, last_word: Notice) {
        self.disconnect(character, Some(last_word));
        let mut player =
            self.players.swap_remove(&character).expect("the caller knows that the player is here");
        self.timers.clear(&mut player.linger_timer);
        self.timers.clear(&mut player.queue_timer);
        if let Some(job) = player.job {
            self.jobs.remove(&job);
        }
    }
}
