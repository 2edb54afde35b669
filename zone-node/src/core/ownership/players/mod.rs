//! The characters that this node owns. [`Player`] is one of them, and [`Players`] does what involves
//! several, or one that is not here yet.

mod admission;
mod changes;
mod commands;
mod departure;
mod messages;
mod player;
mod saving;
mod session;
mod tasks;
mod transfer;
mod visits;
mod work_queue;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tessera_proto::{
    client::Command,
    cluster::{
        Fenced, GatewayRequest, Transacted, gateway_request::Kind as Request,
        outcome::Kind as Outcome,
    },
    frame::put_message,
};
use tessera_rules::boundary::{CharacterId, DoorId, Effect, EntityId, Stimulus};
use tessera_runtime::{metrics::QueueStats, trace::Span};

use self::{
    admission::Loading,
    changes::HeldChanges,
    departure::HandOffs,
    messages::Inboxes,
    player::{Player, Stage},
    work_queue::{BACKLOG_MAX, Origin},
};
use super::{Context, Work, context::Alarm, traces};
use crate::core::{
    cache,
    gateways::Caller,
    io::GatewayId,
    simulation::{Simulation, Slot},
    vision::{self, Sender, Vision},
    zone::ZoneId,
};

/// A third of the players are saved in each round, so each is saved every 1.5 s. That leaves half a
/// second to commit within the 2 s that a crash may lose.
const ROUND_MS: u64 = 500;
const ROUNDS_PER_CYCLE: u64 = 3;

#[derive(Default)]
pub struct Players {
    /// Side by side in memory, since every tick goes through them all.
    players: IndexMap<CharacterId, Player, FxBuildHasher>,
    loading: BTreeMap<CharacterId, Loading>,
    held: HeldChanges,
    inboxes: Inboxes,
    hand_offs: HandOffs,
}

impl Players {
    pub fn new(cx: &mut Context) -> Self {
        let mut players = Self::default();
        players.save_round(cx, 0);
        players
    }

    pub fn len(&self) -> usize {
        self.players.len()
    }

    /// Whether there is no player, and none is being loaded.
    pub fn is_empty(&self) -> bool {
        self.players.is_empty() && self.loading.is_empty()
    }

    pub fn contains(&self, character: CharacterId) -> bool {
        self.players.contains_key(&character)
    }

    pub fn is_leaving(&self, character: CharacterId) -> bool {
        self.players.get(&character).is_some_and(|it| !it.is_playing() && !it.is_handing_off())
    }

    /// The zone of each player.
    pub fn zones(&self, simulation: &Simulation) -> impl Iterator<Item = ZoneId> {
        self.players.values().map(|player| simulation.zone_of(player.slot))
    }

    pub fn capped_views(&self) -> usize {
        let clients = self.players.values().filter_map(|player| player.client.as_ref());
        clients.filter(|client| client.view.is_capped()).count()
    }

    pub fn transaction_queue(&self, cx: &Context) -> QueueStats {
        let lengths = self.players.values().map(|player| player.queue.backlog());
        QueueStats::fullest("deals", lengths, BACKLOG_MAX, cx.counts.dropped_transactions)
    }

    pub fn receive_request(
        &mut self,
        cx: &mut Context,
        gateway: GatewayId,
        request: GatewayRequest,
    ) {
        let GatewayRequest { character, session, epoch, trace, kind } = request;
        let caller = Caller { gateway, session };
        match kind {
            Some(Request::Command(command)) => {
                if trace.is_some() {
                    let slot = self.players.get(&character).map(|player| player.slot);
                    traces::begin_command(cx, character, slot, command.number, trace);
                }
                self.receive_command(cx, character, caller, epoch, command);
            }
            Some(Request::Attach(attach)) => {
                traces::begin_admission(cx, character, trace);
                self.attach(cx, character, caller, attach.epoch);
            }
            Some(Request::Detach(_)) => self.detach(cx, character, caller),
            None => {}
        }
    }

    /// Handles the events that the simulation has left.
    pub fn handle_events(&mut self, cx: &mut Context) {
        while let Some((character, event)) = cx.next_player_event(|_| true) {
            self.get(character).handle_event(cx, event);
        }
    }

    /// Gives an entity a turn, and handles what follows from it.
    pub fn react(&mut self, cx: &mut Context, slot: Slot, stimulus: Stimulus) {
        cx.simulation.react(slot, stimulus);
        self.handle_events(cx);
    }

    /// Delivers the waiting effects, and those that they give rise to. Monsters get theirs here too,
    /// since any turn may concern a player.
    pub fn deliver_effects(&mut self, cx: &mut Context) {
        self.handle_events(cx);
        while let Some((slot, effect)) = cx.next_local_effect() {
            if let Effect::Hit(hit) = &effect {
                self.note_foe(&cx.simulation, slot, hit.source);
            }
            match (effect, cx.simulation.character_of(slot)) {
                (Effect::Reward(kill), Some(character)) => self.get(character).reward(cx, kill),
                (effect, _) => self.react(cx, slot, Stimulus::Effect(effect)),
            }
        }
    }

    /// Fires the timers that are due, the simulation's and the players', in one order.
    pub fn fire_timers(&mut self, cx: &mut Context) {
        let mut due = cx.simulation.due_timers();
        due.extend(cx.timers.due(cx.now_ms()));
        due.sort();
        for timer in due {
            match cx.timers.cancel(timer) {
                None => cx.simulation.fire(timer),
                Some(Alarm::LingerOver(character)) => self.get(character).leave_world(cx),
                Some(Alarm::Queue(character)) => self.work_off_queue(cx, character),
                Some(Alarm::Inventory(character)) => self
                    .players
                    .get_mut(&character)
                    .into_iter()
                    .for_each(|it| it.tell_inventory_if_due(cx)),
                Some(Alarm::Checkpoints { round }) => self.save_round(cx, round),
            }
            self.deliver_effects(cx);
        }
    }

    /// Sends each client its part of this tick.
    pub fn show(&mut self, cx: &mut Context, vision: &mut Vision, sender: Sender) {
        for (slot, foe) in vision::new_foes(cx.scene()) {
            self.note_foe(&cx.simulation, slot, foe);
        }
        let now_ms = cx.now_ms();
        let mut showing = vision.begin_tick(&cx.simulation, &cx.journal, &cx.config, sender);
        let mut rest = self.players.as_mut_slice();
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at_mut(cache::BATCH.min(rest.len()));
            batch.values().for_each(|player| player.warm(&showing));
            batch
                .values_mut()
                .for_each(|player| player.show(&mut showing, &mut cx.gateways, now_ms));
        }
        cx.counts.deferred_updates += showing.deferred_updates();
    }

    /// Tells the clients in the door's space that it has opened or closed.
    pub fn tell_of_door(&mut self, cx: &Context, door: DoorId) {
        if !cx.scene().sectors.is_watched(door.space) {
            return;
        }
        let mut news = Vec::new();
        put_message(vision::door_state(&cx.simulation, door), &mut news);
        for player in self.players.values_mut() {
            if let Some(client) = &mut player.client
                && !client.view.needs_snapshot()
                && cx.body(player.slot).space == door.space
            {
                client.unsent.extend_from_slice(&news);
            }
        }
    }

    /// For any job but a transaction. `Err` means that the node is dead: only that ends an epoch
    /// against the will of the node that holds it.
    pub fn finish_job(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        outcome: Outcome,
    ) -> Result<(), Fenced> {
        let player = self.get(character);
        player.job = None;
        match (&player.stage, outcome) {
            // Even if it is fenced, since that is the answer to a repeat of a release.
            (Stage::Leaving { last_word: Some(last_word) }, _) => {
                let last_word = last_word.clone();
                let slot = self.remove(cx, character, last_word);
                cx.simulation.destroy(slot);
            }
            (_, Outcome::Fenced(fenced)) => return Err(fenced),
            (_, Outcome::Fetched(fetched)) => {
                player.finish_fetch(cx, fetched.found);
                self.work_off_queue(cx, character);
            }
            (Stage::HandingOff(_), Outcome::TargetDead(_)) => self.cancel_hand_off(cx, character),
            (Stage::HandingOff(_), _) => _ = self.confirm_hand_off(cx, character),
            (_, _) => self.work_off_queue(cx, character),
        }
        Ok(())
    }

    /// The node must have spread the transaction's changes. Until this call the job counts as in
    /// flight, so that it is not started again.
    pub fn finish_transaction(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        decided: Transacted,
    ) {
        self.get(character).finish_transaction(cx, decided);
        self.work_off_queue(cx, character);
    }

    /// Whether the traced work still goes on. What a client asked for lasts until the tick that sends
    /// the answer.
    pub fn is_busy_with(&self, cx: &Context, work: Work) -> bool {
        let client_of = |character| {
            let player = self.players.get(&character)?;
            Some((player, player.client.as_ref()?))
        };
        match work {
            Work::Admission(character) => {
                self.loading.contains_key(&character)
                    || client_of(character).is_some_and(|(_, client)| client.view.needs_snapshot())
            }
            Work::Command(character, number) => {
                client_of(character).is_some_and(|(player, client)| {
                    player.last_command < number
                        || player.queue.open_commands().any(|open| open == number)
                        || !client.unsent.is_empty()
                })
            }
            Work::HandOff(character) => {
                self.players.get(&character).is_some_and(Player::is_handing_off)
            }
            Work::Route(id) => cx.simulation.awaits_route(id),
            Work::Job(job) => cx.jobs.is_in_flight(job),
        }
    }

    pub fn describe(&self, cx: &Context, character: CharacterId, span: &mut Span) {
        let slot = self.players.get(&character).map(|player| player.slot);
        traces::describe(span, &cx.simulation, Some(character), slot);
    }

    fn get(&mut self, character: CharacterId) -> &mut Player {
        self.players.get_mut(&character).expect("the caller knows that the player is here")
    }

    fn receive_command(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        caller: Caller,
        epoch: u64,
        command: Command,
    ) {
        // If the player has moved on, its gateway sends the command again to where it went.
        let Some(player) = self.players.get_mut(&character) else { return };
        if !player.is_called_by(caller) || cx.ghosts.epoch_of(player.slot) != epoch {
            return;
        }
        match &mut player.stage {
            // The gateway bounds how many can be unanswered.
            Stage::HandingOff(hand_off) => hand_off.commands.push(command),
            Stage::Playing | Stage::Leaving { .. } => self.take_command(cx, character, command),
        }
    }

    /// A command that has been taken before is ignored.
    fn take_command(&mut self, cx: &mut Context, character: CharacterId, command: Command) {
        let player = self.get(character);
        if command.number > player.last_command && player.client.is_some() {
            player.last_command = command.number;
            player.queue.push_command(command, cx.now_ms());
            self.work_off_queue(cx, character);
        }
    }

    /// Runs the commands and hooks that need wait no longer, and starts the next task.
    fn work_off_queue(&mut self, cx: &mut Context, character: CharacterId) {
        // No player is added or removed meanwhile, so the index holds.
        let index = self.players.get_index_of(&character).expect("the player is here");
        loop {
            let player = &mut self.players[index];
            if let Some(next) = player.next_command(cx) {
                player.queue.cause = Some(Origin { command: next.command.number, depth: 0 });
                player.run_command(cx, next);
                self.deliver_effects(cx);
                self.players[index].queue.cause = None;
            } else if player.job.is_none() && player.queue.has_hook_due() {
                player.finish_fetch(cx, Vec::new());
            } else {
                break;
            }
        }
        self.players[index].start_next_task(cx);
        self.players[index].set_queue_timer(cx);
    }

    fn save_round(&mut self, cx: &mut Context, round: u64) {
        let next_ms = (cx.now_ms() / ROUND_MS + 1) * ROUND_MS;
        cx.timers.set(next_ms, Alarm::Checkpoints { round: (round + 1) % ROUNDS_PER_CYCLE });
        let due =
            self.players.iter_mut().filter(|(character, _)| *character % ROUNDS_PER_CYCLE == round);
        due.for_each(|(_, player)| player.save_if_changed(cx));
    }

    /// Does nothing unless `slot` is a player with a client.
    fn note_foe(&mut self, simulation: &Simulation, slot: Slot, foe: EntityId) {
        let player = simulation.character_of(slot).and_then(|it| self.players.get_mut(&it));
        if let Some(client) = player.and_then(|player| player.client.as_mut()) {
            client.view.note_foe(simulation.now_ms(), foe);
        }
    }
}
