//! How a character comes to this node, by log-in or by hand-off. Either way the database decides, so a
//! late or repeated message cannot make a second body.

use std::mem;

use tessera_proto::cluster::{Arrival, Claim, Claimed, NotHere, Take, job, notice::Kind as Notice};
use tessera_rules::boundary::{CharacterId, EntityId, Stimulus};

use super::{
    Players,
    player::{Player, Stage},
    session::replaced,
    transfer,
};
use crate::core::{
    gateways::Caller,
    io::GatewayId,
    ownership::{Context, traces},
};

/// A player that has been handed here stays at least this long.
const SETTLE_MS: u64 = 5000;

/// A character whose claim is in flight.
#[derive(Default)]
pub(super) struct Loading {
    /// The newest session that asks for it, and the epoch that its gateway saw.
    waiting: Option<(Caller, u64)>,
    /// The entities that its former owners say are coming. Their effects are held.
    arriving: Vec<EntityId>,
    /// News of a hand-off came after the claim was sent, so a refusal is not final.
    has_later_arrival: bool,
}

impl Players {
    pub(super) fn attach(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        caller: Caller,
        epoch: u64,
    ) {
        let waiting = Some((caller, epoch));
        let refusal = if let Some(player) = self.players.get_mut(&character) {
            match player.stage {
                _ if caller.session < player.session => replaced(),
                Stage::Playing => return player.connect(cx, caller),
                Stage::HandingOff(_) | Stage::Leaving { .. } => Notice::NotHere(NotHere {}),
            }
        } else if let Some(loading) = self.loading.get_mut(&character) {
            match loading.waiting {
                Some((earlier, _)) if caller.session < earlier.session => replaced(),
                Some((earlier, _)) if earlier.session < caller.session => {
                    loading.waiting = waiting;
                    return cx.gateways.notice(character, earlier, replaced());
                }
                _ => return loading.waiting = waiting,
            }
        } else if !cx.membership.is_draining() {
            return self.start_loading(cx, character, Loading { waiting, ..Loading::default() });
        } else {
            Notice::NotHere(NotHere {})
        };
        cx.gateways.notice(character, caller, refusal);
    }

    pub(super) fn detach(&mut self, cx: &mut Context, character: CharacterId, caller: Caller) {
        if let Some(loading) = self.loading.get_mut(&character) {
            loading.waiting.take_if(|(waiting, _)| *waiting == caller);
        } else if let Some(player) =
            self.players.get_mut(&character).filter(|it| it.is_called_by(caller))
        {
            player.linger(cx, cx.config.linger_ms);
        }
    }

    pub fn lose_gateway(&mut self, cx: &mut Context, gateway: GatewayId) {
        for player in self.players.values_mut() {
            if player.caller().is_some_and(|caller| caller.gateway == gateway) {
                player.linger(cx, cx.config.linger_ms);
            }
        }
        for loading in self.loading.values_mut() {
            loading.waiting.take_if(|(caller, _)| caller.gateway == gateway);
        }
    }

    /// Another node says that it has handed the character here.
    pub fn receive_arrival(
        &mut self,
        cx: &mut Context,
        Arrival { character, entity, trace, mut pets }: Arrival,
    ) {
        traces::begin_admission(cx, character, trace);
        pets.push(entity);
        self.expect_arrival(cx, character, pets);
    }

    pub(super) fn expect_arrival(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        entities: Vec<EntityId>,
    ) {
        if let Some(player) = self.players.get_mut(&character) {
            if let Stage::HandingOff(hand_off) = &mut player.stage {
                hand_off.is_returning = true;
            }
            return;
        }
        entities.iter().for_each(|&entity| cx.effects.hold(entity));
        if let Some(loading) = self.loading.get_mut(&character) {
            loading.arriving.extend(entities);
            loading.has_later_arrival = true;
        } else {
            self.start_loading(cx, character, Loading { arriving: entities, ..Loading::default() });
        }
    }

    /// `claimed` is `None` if the character is not this node's.
    pub fn finish_loading(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        claimed: Option<Claimed>,
    ) {
        let loading = self.loading.remove(&character).expect("its job was in flight");
        if loading.has_later_arrival && claimed.is_none() {
            return self.start_loading(cx, character, loading);
        }
        loading.arriving.into_iter().for_each(|entity| cx.effects.release(entity));
        let Some(claimed) = claimed else {
            if let Some((caller, _)) = loading.waiting {
                cx.gateways.notice(character, caller, Notice::NotHere(NotHere {}));
            }
            return;
        };
        let is_log_in = claimed.transfer.is_none();
        let player = self.admit(cx, character, claimed);
        if let Some((caller, epoch)) =
            loading.waiting.filter(|&(caller, _)| !player.is_called_by(caller))
        {
            self.attach(cx, character, caller, epoch);
        }
        if is_log_in {
            let player = self.get(character);
            player.check_visit(cx);
            player.react(cx, Stimulus::Entered);
        }
    }

    fn start_loading(&mut self, cx: &mut Context, character: CharacterId, loading: Loading) {
        let take = loading.waiting.map(|(caller, epoch)| Take { epoch, session: caller.session });
        let claim = job::Kind::Claim(Claim { node: cx.node(), character, take });
        traces::ask_for_character(cx, character, None, None, claim);
        self.loading.insert(character, Loading { has_later_arrival: false, ..loading });
    }

    fn admit(&mut self, cx: &mut Context, character: CharacterId, mut claimed: Claimed) -> &Player {
        claimed.teleport.take().into_iter().for_each(|teleport| self.held.hold_teleport(teleport));
        let messages = mem::take(&mut claimed.messages);
        let (epoch, state) = (claimed.epoch, claimed.state.clone());
        let (entity, session) = transfer::unpack(character, claimed, cx.now_ms());
        let slot = transfer::insert(cx, character, entity, state.as_ref(), epoch);
        cx.simulation.channels(slot).into_iter().for_each(|it| cx.channels.join(it, character));
        let mut player = Player::new(character, slot, state);
        if let Some(session) = session {
            player.settled_ms = cx.now_ms() + SETTLE_MS;
            cx.with_followers(slot).into_iter().for_each(|it| cx.announce_arrival(it));
            player.take_over(cx, session);
        } else {
            player.entry_placement = cx.membership.roster().placement_version;
            cx.simulation.thaw(slot);
            player.linger(cx, cx.config.linger_ms);
        }
        assert!(self.players.insert(character, player).is_none(), "a character has one body");
        messages.into_iter().for_each(|message| self.receive_message(message));
        self.get(character)
    }
}
