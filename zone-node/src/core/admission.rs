//! How a character comes to this node, by log-in or by hand-off. Either way the database has the
//! last word, so a late or repeated message cannot make a second body.

use tessera_proto::{
    client::{PropertyKey, property::Value},
    cluster::{
        Claim, Claimed, NotHere, Take, job, notice::Kind as Notice, outcome::Kind as Outcome,
    },
    stored::{CharacterState, Transfer},
};
use tessera_rules::{Properties, boundary::Body};
use tessera_world::{Motion, Point, SpaceId};

use super::{
    Life, ZoneCore,
    actors::Role,
    honesty::Honesty,
    player::{Caller, CharacterId, Player, Stage, replaced},
    scene::Owner,
};

/// A player that has arrived stays at least this long.
const SETTLE_MS: u64 = 5000;

/// A character whose claim is in flight.
#[derive(Default)]
pub struct Loading {
    /// The newest session that asks for it, and the epoch that its gateway saw.
    pub waiting: Option<(Caller, u64)>,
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
        } else if self.life == Life::Running {
            return self.start_loading(character, Some((caller, epoch)));
        } else {
            Notice::NotHere(NotHere {})
        };
        self.outbox.notice(character, caller, refusal);
    }

    pub(super) fn expect_arrival(&mut self, character: CharacterId) {
        if let Some(player) = self.players.get_mut(&character) {
            if let Stage::HandingOff { returning, .. } = &mut player.stage {
                *returning = true;
            }
        } else if let Some(loading) = self.loading.get_mut(&character) {
            loading.arrival_since = true;
        } else {
            self.start_loading(character, None);
        }
    }

    fn start_loading(&mut self, character: CharacterId, waiting: Option<(Caller, u64)>) {
        let take = waiting.map(|(caller, epoch)| Take { epoch, session: caller.session });
        let job = self.outbox.job(job::Kind::Claim(Claim { node: self.node, character, take }));
        self.jobs.insert(job, character);
        self.loading.insert(character, Loading { waiting, arrival_since: false });
    }

    pub(super) fn finish_loading(&mut self, character: CharacterId, outcome: Outcome) {
        let Loading { waiting, arrival_since } =
            self.loading.remove(&character).unwrap_or_default();
        match (outcome, waiting) {
            (Outcome::Claimed(claimed), _) => {
                self.activate(character, claimed);
                if let Some((caller, epoch)) =
                    waiting.filter(|(caller, _)| !self.players[&character].is_called_by(*caller))
                {
                    self.attach(character, caller, epoch);
                }
            }
            _ if arrival_since => self.start_loading(character, waiting),
            (_, Some((caller, _))) => {
                self.outbox.notice(character, caller, Notice::NotHere(NotHere {}))
            }
            (_, None) => {}
        }
    }

    fn activate(
        &mut self,
        character: CharacterId,
        Claimed { epoch, name, state, transfer, .. }: Claimed,
    ) {
        let (space, resting) = self.resting_place(character, state.as_ref());
        let carried = transfer.as_ref().and_then(|transfer| {
            Some((transfer.entity, Motion::try_from(transfer.motion.as_ref()?).ok()?))
        });
        let (id, motion) = carried.unwrap_or_else(|| (self.next_entity_id(), resting));
        let mut properties = Properties::default();
        properties.set(PropertyKey::Name, Some(Value::Text(name)));
        let mut honesty = Honesty::unpack(
            self.now_ms,
            transfer.as_ref().and_then(|it| it.honesty).unwrap_or_default(),
        );
        honesty.allow_motion(&motion);

        let body = Body { id, archetype: self.world.start_class, space, motion, properties };
        let slot = self.put_body(body, epoch, Owner::Here);
        self.actors.insert(slot, Role::Player(character));
        self.players.insert(
            character,
            Player {
                slot,
                stage: Stage::Playing,
                session: 0,
                client: None,
                linger_timer: None,
                last_command: 0,
                honesty,
                settled_ms: if transfer.is_some() { self.now_ms + SETTLE_MS } else { 0 },
                job: None,
                saved: (state, 0),
            },
        );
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

    /// Where the character was saved, as far as today's world still has that place.
    fn resting_place(
        &self,
        character: CharacterId,
        state: Option<&CharacterState>,
    ) -> (SpaceId, Motion) {
        let saved = state.and_then(|state| {
            Some((self.world.space_id(&state.space)?, Point::from(state.position?), state.facing))
        });
        let (space, position, facing) = saved.unwrap_or_else(|| {
            let (space, cell) = self.world.start_of(character);
            (space, cell.centre(), 90)
        });
        let cell = self.world[space].nearest_walkable(position.cell());
        let position = if cell == position.cell() { position } else { cell.centre() };
        (space, Motion::resting(self.now_ms, position, (facing % 360) as u16))
    }
}
