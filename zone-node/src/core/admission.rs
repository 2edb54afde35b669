//! How a character comes to this node, by log-in or by hand-off. Either way the database has the
//! last word, so a late or repeated message cannot make a second body.

use tessera_proto::{
    cluster::{
        Claim, Claimed, NotHere, Take, job, notice::Kind as Notice, outcome::Kind as Outcome,
    },
    stored::{CharacterState, Transfer},
};
use tessera_rules::boundary::{
    Body, CharacterId, EntityId, Mind, PackedMind, PackedPlayer, Stimulus,
};
use tessera_world::{Cell, Motion, Point, SpaceId};

use super::{
    Asker, ZoneCore,
    actors::{Actor, Role},
    doorways::Passage,
    honesty::Honesty,
    player::{Caller, Player, Stage, replaced},
    scene::Owner,
};

/// A player that has arrived stays at least this long.
const SETTLE_MS: u64 = 5000;

/// A character whose claim is in flight.
#[derive(Default)]
pub struct Loading {
    /// The newest session that asks for it, and the epoch that its gateway saw.
    pub waiting: Option<(Caller, u64)>,
    /// The entities that its former owners say are coming. Their effects are held.
    arriving: Vec<EntityId>,
    /// Word of a hand-off came after the claim was sent, so a refusal is not final.
    arrival_since: bool,
}

impl ZoneCore {
    pub(super) fn attach(&mut self, character: CharacterId, caller: Caller, epoch: u64) {
        let refusal = if let Some(player) = self.players.get(&character) {
            match player.stage {
                _ if caller.session < player.session => replaced(),
                Stage::Playing => return self.connect(character, caller),
                Stage::HandingOff { .. } | Stage::Leaving { .. } => Notice::NotHere(NotHere {}),
            }
        } else if let Some(loading) = self.loading.get_mut(&character) {
            match loading.waiting {
                Some((waiting, _)) if caller.session < waiting.session => replaced(),
                Some((waiting, _)) if waiting.session < caller.session => {
                    loading.waiting = Some((caller, epoch));
                    return self.outbox.notice(character, waiting, replaced());
                }
                _ => return loading.waiting = Some((caller, epoch)),
            }
        } else if !self.life.is_draining() {
            return self.start_loading(
                character,
                Loading { waiting: Some((caller, epoch)), ..Loading::default() },
            );
        } else {
            Notice::NotHere(NotHere {})
        };
        self.outbox.notice(character, caller, refusal);
    }

    pub(super) fn expect_arrival(&mut self, character: CharacterId, entity: EntityId) {
        if let Some(player) = self.players.get_mut(&character) {
            if let Stage::HandingOff { returning, .. } = &mut player.stage {
                *returning = true;
            }
        } else if let Some(loading) = self.loading.get_mut(&character) {
            loading.arriving.push(entity);
            loading.arrival_since = true;
            self.hold_effects(entity);
        } else {
            self.hold_effects(entity);
            self.start_loading(character, Loading { arriving: vec![entity], ..Loading::default() });
        }
    }

    fn start_loading(&mut self, character: CharacterId, loading: Loading) {
        let take = loading.waiting.map(|(caller, epoch)| Take { epoch, session: caller.session });
        self.ask(
            Asker::Loading(character),
            job::Kind::Claim(Claim { node: self.node, character, take }),
        );
        self.loading.insert(character, Loading { arrival_since: false, ..loading });
    }

    pub(super) fn finish_loading(&mut self, character: CharacterId, outcome: Outcome) {
        let loading = self.loading.remove(&character).expect("its job was in flight");
        if loading.arrival_since && !matches!(outcome, Outcome::Claimed(_)) {
            return self.start_loading(character, loading);
        }
        loading.arriving.into_iter().for_each(|entity| self.release_effects(entity));
        match (outcome, loading.waiting) {
            (Outcome::Claimed(claimed), waiting) => {
                let is_log_in = claimed.transfer.is_none();
                self.activate(character, claimed);
                if let Some((caller, epoch)) =
                    waiting.filter(|(caller, _)| !self.players[&character].is_called_by(*caller))
                {
                    self.attach(character, caller, epoch);
                }
                if is_log_in {
                    self.heed_visit(character);
                    self.stimulate(self.players[&character].slot, Stimulus::Entered);
                    self.note_placed(character);
                }
            }
            (_, Some((caller, _))) => {
                self.outbox.notice(character, caller, Notice::NotHere(NotHere {}))
            }
            (_, None) => {}
        }
    }

    fn activate(&mut self, character: CharacterId, claimed: Claimed) {
        let Claimed {
            epoch,
            name,
            state,
            mut transfer,
            class,
            appearance,
            inventory,
            teleport: summons,
        } = claimed;
        summons.into_iter().for_each(|summons| self.feed.hold_summons(summons));
        let packed = PackedPlayer {
            character,
            name,
            class,
            appearance,
            inventory: inventory.unwrap_or_default(),
            vitals: state.as_ref().and_then(|state| state.vitals.clone()),
            activity: transfer.as_ref().and_then(|transfer| transfer.activity.clone()),
            ..PackedPlayer::default()
        };
        let mind = Mind::unpack(&self.world, self.now_ms, PackedMind::Player(packed.into()))
            .expect("a player always unpacks");
        let (class, properties) =
            (mind.archetype(), mind.first_properties(&self.world, self.scripts.as_deref()));

        let (space, position) = self.resting_place(character, state.as_ref());
        let passage = Passage {
            came_from: state.as_ref().and_then(|state| self.stored_side(space, state)),
            frozen_ms: transfer
                .as_ref()
                .and_then(|it| it.activity.as_ref())
                .map(|activity| activity.frozen_ms),
        };
        let carried = transfer.as_mut().and_then(|transfer| {
            let motion = Motion::try_from(transfer.motion.as_ref()?).ok()?;
            let is_same_space = state.as_ref()?.space == self.world[space].key;
            let route = transfer.route.iter().map(|&corner| corner.into());
            if is_same_space && self.is_open_way(space, &motion, route) {
                return Some((transfer.entity, motion));
            }
            // The world was reloaded, or its instance closed, while it was on its way.
            transfer.route.clear();
            Some((transfer.entity, motion.then_jump(self.now_ms, position)))
        });
        let facing = state.as_ref().map_or(90, |state| (state.facing % 360) as u16);
        let (id, motion) = carried.unwrap_or_else(|| {
            (self.next_entity_id(), Motion::resting(self.now_ms, position, facing))
        });
        let packed_honesty = transfer.as_ref().and_then(|transfer| transfer.honesty);
        let mut honesty =
            Box::new(Honesty::unpack(self.now_ms, packed_honesty.unwrap_or_default()));
        honesty.allow_motion(&motion);

        let slot = self.put_body(
            Body { id, archetype: class, space, motion, properties },
            epoch,
            Owner::Here,
        );
        self.actors.insert(slot, Actor { passage, ..Actor::new(Role::Player(character), mind) });
        let settled_ms = if transfer.is_some() { self.now_ms + SETTLE_MS } else { 0 };
        let saved = state.map(Box::new);
        let visit = saved.as_ref().and_then(|state| state.visit.clone().map(Box::new));
        let last_summons = saved.as_ref().map_or(0, |state| state.last_summons);
        let player =
            Player { honesty, settled_ms, saved, visit, last_summons, ..Player::new(slot) };
        self.players.insert(character, player);
        self.read_mind(slot);
        match transfer {
            Some(transfer) => {
                self.announce_arrival(slot);
                self.take_over(character, transfer);
            }
            None => self.linger(character, self.config.linger_ms),
        }
    }

    /// Carries on with the session and the walk that the last owner froze.
    fn take_over(&mut self, character: CharacterId, transfer: Transfer) {
        let player = self.player(character);
        (player.session, player.last_command) = (transfer.session, transfer.last_command);
        if self.gateways.contains(&transfer.gateway) {
            self.connect(
                character,
                Caller { gateway: transfer.gateway, session: transfer.session },
            );
        }
        self.thaw(character, transfer);
    }

    /// Where the character was saved, or the nearest free cell that today's world has.
    pub(super) fn resting_place(
        &self,
        character: CharacterId,
        state: Option<&CharacterState>,
    ) -> (SpaceId, Point) {
        let saved =
            state.and_then(|state| self.placement.resting_place(&self.world, character, state));
        let (space, position) = saved.unwrap_or_else(|| {
            let (space, cell) = self.world.start_of(character);
            (space, cell.centre())
        });
        let from = state.and_then(|state| self.stored_side(space, state));
        let cell = self.nearest_free(space, self.nearest_open(space, position.cell(), from), None);
        (space, if cell == position.cell() { position } else { cell.centre() })
    }

    /// A cell on the character's side of any door in `space` that it may find itself in.
    pub(super) fn stored_side(&self, space: SpaceId, state: &CharacterState) -> Option<Cell> {
        let place = state.came_from.or(state.position)?;
        (state.space == self.world[space].key).then(|| Point::from(place).cell())
    }
}
