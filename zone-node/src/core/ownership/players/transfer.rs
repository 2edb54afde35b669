//! Packs a player for a hand-off or a reload, and unpacks it after either, or at log-in. Each function
//! names every field, so the compiler objects if a new one is forgotten.

use prost::Message;
use tessera_proto::{
    cluster::{self, Claimed, job},
    stored::{CharacterState, Transfer},
};
use tessera_rules::boundary::{CharacterId, PackedMind, PackedPlayer, Stimulus, Uncommitted};
use tessera_world::{Motion, Point};

use super::{
    Players,
    player::{HandOff, Player, Stage},
};
use crate::core::{
    gateways::Caller,
    io::NodeId,
    journal::{CatchUp, Heard},
    ownership::{
        Context,
        monsters::{self, Company},
        traces,
    },
    simulation::{MovementValidator, PackedEntity, PackedRole, PackedWalk, Passage, Slot},
    vision::View,
};

/// A character that has never played faces this way.
const FIRST_FACING_DEGREES: u16 = 90;
/// Half of what the database takes for a hand-off. The youngest pets beyond it vanish.
const PET_BYTES_MAX: usize = 512 << 10;

/// The node's part of a `Transfer`.
#[derive(Clone)]
pub(super) struct PackedSession {
    /// Its gateway is 0 if the player has no client.
    caller: Caller,
    last_command: u64,
    linger_remaining_ms: u64,
    events_heard: Heard,
    events_counted_ms: Option<u64>,
    publications_heard: Heard,
}

/// A player's entity on its way to the next edition's simulation. The `Player` itself stays.
pub struct ReloadedPlayer {
    entity: PackedEntity,
    state: CharacterState,
    epoch: u64,
}

impl Player {
    /// Freezes the player, and sends the job that gives it to `target`.
    pub fn hand_off(&mut self, cx: &mut Context, target: NodeId) {
        traces::begin_hand_off(cx, self.character, self.slot, target);
        dismiss_surplus_pets(cx, self.slot);
        cx.freeze(self.slot);
        let session = self.pack_session(cx);
        let transfer = Some(pack(cx.simulation.extract(self.slot), session.clone(), cx.now_ms()));
        let (lease, state) = (Some(self.lease(cx)), Some(self.state(cx)));
        self.start_job(
            cx,
            None,
            job::Kind::HandOff(cluster::HandOff { lease, target, state, transfer }),
        );
        let hand_off = HandOff { target, session, commands: Vec::new(), is_returning: false };
        self.stage = Stage::HandingOff(hand_off.into());
    }

    /// Carries on with the session that the last owner froze.
    pub fn take_over(&mut self, cx: &mut Context, session: PackedSession) {
        (self.session, self.last_command) = (session.caller.session, session.last_command);
        if cx.gateways.linked().contains(&session.caller.gateway) {
            self.connect(cx, session.caller);
        }
        self.thaw(cx, session);
    }

    /// Ends a freeze: on the node that the player went to or, if the hand-off was refused, here.
    pub fn thaw(&mut self, cx: &mut Context, session: PackedSession) {
        // `take_over` has taken the first two, or the player never left.
        let PackedSession {
            caller: _,
            last_command: _,
            linger_remaining_ms,
            events_heard,
            events_counted_ms,
            publications_heard,
        } = session;
        cx.channels.arrive(self.character, publications_heard, cx.now_ms());
        cx.simulation.thaw(self.slot);
        self.handle_events(cx);
        self.catch_up = Some(CatchUp::new(events_heard, cx.now_ms()));
        match &mut self.client {
            Some(client) => {
                client.counted_since_ms =
                    events_counted_ms.map_or(0, |ms| cx.now_ms().saturating_sub(ms))
            }
            None => self.linger(cx, linger_remaining_ms),
        }
        self.check_visit(cx);
    }

    fn pack_session(&mut self, cx: &mut Context) -> PackedSession {
        let Self {
            character,
            session,
            client,
            catch_up,
            linger_timer,
            last_command,
            queue,
            // The checkpoint has these.
            visit: _,
            last_teleport: _,
            last_message: _,
            // These hold only on this node, and for this epoch.
            slot: _,
            stage: _,
            is_let_go: _,
            settled_ms: _,
            entry_placement: _,
            job: _,
            sequence: _,
            saved: _,
            missed_round: _,
            queue_timer: _,
        } = self;
        assert!(queue.is_empty(), "a hand-off waits for the player's commands and transactions");
        let (now_ms, client) = (cx.now_ms(), client.as_ref());
        let linger_remaining_ms = linger_timer
            .map_or(cx.config.linger_ms, |timer| timer.deadline_ms.saturating_sub(now_ms));
        cx.timers.clear(linger_timer);
        PackedSession {
            caller: Caller { gateway: client.map_or(0, |it| it.caller.gateway), session: *session },
            last_command: *last_command,
            linger_remaining_ms,
            events_heard: cx.journal.heard_by(catch_up.take()),
            events_counted_ms: client.map(|it| now_ms.saturating_sub(it.counted_since_ms)),
            publications_heard: cx.channels.depart(*character),
        }
    }
}

impl Players {
    pub fn extract_all(&self, cx: &Context) -> Vec<ReloadedPlayer> {
        let extract = |player: &Player| {
            assert!(!player.is_handing_off(), "a reload waits for hand-offs");
            let mut entity = cx.simulation.extract(player.slot);
            entity.forget_route(cx.now_ms());
            ReloadedPlayer {
                entity,
                state: player.state(cx),
                epoch: cx.ghosts.epoch_of(player.slot),
            }
        };
        self.players.values().map(extract).collect()
    }

    /// The players stay frozen until `resume_all`.
    pub fn insert_all(&mut self, cx: &mut Context, packed: Vec<ReloadedPlayer>) {
        assert_eq!(packed.len(), self.players.len(), "no player comes or goes during a reload");
        for (player, ReloadedPlayer { entity, state, epoch }) in
            self.players.values_mut().zip(packed)
        {
            player.slot = insert(cx, player.character, entity, Some(&state), epoch);
            player.client.iter_mut().for_each(|client| client.view = View::default());
        }
    }

    pub fn resume_all(&mut self, cx: &mut Context) {
        for player in self.players.values_mut().filter(|player| player.is_playing()) {
            cx.simulation.thaw(player.slot);
            player.react(cx, Stimulus::Reloaded);
        }
    }
}

/// Puts the entity in the simulation, frozen. If its motion does not fit there, it goes where `state`
/// was saved or, failing that, to the world's start.
pub(super) fn insert(
    cx: &mut Context,
    character: CharacterId,
    entity: PackedEntity,
    state: Option<&CharacterState>,
    epoch: u64,
) -> Slot {
    let saved =
        state.and_then(|it| cx.membership.placement().resting_place(cx.world(), character, it));
    let (space, position) = saved.unwrap_or_else(|| {
        let (space, cell) = cx.world().start_of(character);
        (space, cell.centre())
    });
    let slot =
        cx.simulation.insert(entity, space, position).expect("only monsters are ever dropped");
    cx.with_followers(slot).into_iter().for_each(|it| cx.ghosts.own(it, epoch));
    slot
}

fn dismiss_surplus_pets(cx: &mut Context, slot: Slot) {
    let mut bytes = 0;
    for pet in cx.simulation.followers(slot) {
        bytes += monsters::pack(cx.simulation.extract(pet), cx.now_ms()).encoded_len();
        if bytes > PET_BYTES_MAX {
            cx.simulation.destroy(pet);
            cx.simulation.complain(format!("a pet vanished, since a player's pets had over {PET_BYTES_MAX} bytes of variables, timers and bonuses"));
        }
    }
}

/// The fields that are left out here travel in the checkpoint, or are in the database already.
fn pack(entity: PackedEntity, session: PackedSession, now_ms: u64) -> Transfer {
    let PackedEntity {
        id: Some(entity),
        role: PackedRole::Player { validator, pets, character: _ },
        mind: PackedMind::Player(mind),
        motion,
        walk: PackedWalk { route, destination, heading, is_stale: _ },
        // The activity has the time of the freeze too.
        passage: Passage { came_from: _, frozen_ms: _ },
        space: _,
    } = entity
    else {
        unreachable!("it is a player's entity")
    };
    let PackedPlayer {
        activity,
        vitals: _,
        character: _,
        name: _,
        class: _,
        appearance: _,
        inventory: _,
        // A hand-off waits for the player's transactions, so this is empty.
        uncommitted: _,
    } = *mind;
    let PackedSession {
        caller,
        last_command,
        linger_remaining_ms,
        events_heard,
        events_counted_ms,
        publications_heard,
    } = session;
    Transfer {
        pets: pets.into_iter().map(|pet| monsters::pack(pet, now_ms)).collect(),
        entity,
        motion: Some((&motion).into()),
        route: route.into_iter().map(Into::into).collect(),
        destination: destination.map(|goal| goal.centre().into()),
        heading: heading.map(Into::into),
        honesty: Some(validator.pack(now_ms)),
        activity,
        session: caller.session,
        gateway: caller.gateway,
        last_command,
        linger_remaining_ms,
        events_heard,
        events_counted_ms,
        publications_heard,
    }
}

/// Gives a session only if the character was handed off.
pub(super) fn unpack(
    character: CharacterId,
    claimed: Claimed,
    now_ms: u64,
) -> (PackedEntity, Option<PackedSession>) {
    let Claimed {
        name,
        class,
        appearance,
        inventory,
        state,
        transfer,
        epoch: _,
        teleport: _,
        messages: _,
    } = claimed;
    let is_hand_off = transfer.is_some();
    let facing = state.as_ref().map_or(FIRST_FACING_DEGREES, |state| (state.facing % 360) as u16);
    // `insert` and `Player::new` read the rest.
    let CharacterState {
        space,
        vitals,
        came_from,
        facing: _,
        position: _,
        visit: _,
        last_summons: _,
        last_message: _,
    } = state.unwrap_or_default();
    let Transfer {
        entity,
        motion,
        route,
        destination,
        heading,
        honesty,
        activity,
        session,
        gateway,
        last_command,
        linger_remaining_ms,
        events_heard,
        events_counted_ms,
        publications_heard,
        pets,
    } = transfer.unwrap_or_default();

    let motion = motion.and_then(|motion| Motion::try_from(&motion).ok());
    let validator = MovementValidator::unpack(now_ms, honesty.unwrap_or_default());
    let passage = Passage {
        came_from: came_from.map(|position| Point::from(position).cell()),
        frozen_ms: activity.as_ref().map(|activity| activity.frozen_ms),
    };
    let (inventory, uncommitted) = (inventory.unwrap_or_default(), Uncommitted::default());
    let mind = PackedPlayer {
        character,
        name,
        class,
        appearance,
        inventory,
        vitals,
        activity,
        uncommitted,
    };
    let pets =
        pets.into_iter().filter_map(|it| monsters::unpack(it, &space, Company::Owner(character)));
    let pets = pets.collect();
    let entity = PackedEntity {
        id: motion.is_some().then_some(entity),
        role: PackedRole::Player { character, validator, pets },
        mind: PackedMind::Player(mind.into()),
        space,
        motion: motion.unwrap_or_else(|| Motion::resting(now_ms, Point::new(0, 0), facing)),
        walk: PackedWalk {
            route: route.into_iter().map(Into::into).collect(),
            destination: destination.map(|goal| Point::from(goal).cell()),
            heading: heading.map(|degrees| degrees as u16),
            is_stale: false,
        },
        passage,
    };
    let caller = Caller { gateway, session };
    let session = PackedSession {
        caller,
        last_command,
        linger_remaining_ms,
        events_heard,
        events_counted_ms,
        publications_heard,
    };
    (entity, is_hand_off.then_some(session))
}
