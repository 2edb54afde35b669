//! The node's side of one character. The simulation has its entity.

use tessera_proto::{
    client::Command,
    cluster::notice::Kind as Notice,
    stored::{CharacterState, Visit},
};
use tessera_rules::boundary::{CharacterId, Stimulus};

use super::{
    session::Client,
    transfer::PackedSession,
    work_queue::{Task, WorkQueue},
};
use crate::core::{
    io::NodeId,
    journal::CatchUp,
    ownership::{Context, context::Alarm, traces},
    simulation::{PlayerEvent, Slot},
    timers::TimerId,
};

/// Every tick goes through all players, so what is large and seldom read is boxed. `transfer.rs` names
/// every field, so a new one does not compile until a hand-off takes care of it.
pub(super) struct Player {
    pub character: CharacterId,
    pub slot: Slot,
    pub stage: Stage,
    /// The newest session seen. It outlasts its client.
    pub session: u64,
    pub client: Option<Client>,
    /// Set for a moment after a hand-off. It also holds for a client that comes back meanwhile.
    pub catch_up: Option<CatchUp>,
    /// Set while there is no client.
    pub linger_timer: Option<TimerId>,
    pub last_command: u64,
    /// It leaves because this node drains, not by its own will.
    pub is_let_go: bool,
    /// It is not handed off before this.
    pub settled_ms: u64,
    /// The placement version under which it entered the world here, or 0. A node that has since
    /// failed may have told its client what was published under an earlier one.
    pub entry_placement: u64,
    /// The one job in flight.
    pub job: Option<u64>,
    /// The number of the last checkpoint in this epoch.
    pub sequence: u64,
    /// What the database has, if that is known.
    pub saved: Option<Box<CharacterState>>,
    /// A job was in flight when its save was due, so a checkpoint goes before the next transaction.
    pub missed_round: bool,
    pub queue: Box<WorkQueue>,
    /// Set while a command in the queue waits for a limited time.
    pub queue_timer: Option<TimerId>,
    /// Its last visit to an instance. That counts only while the body is in a copy.
    pub visit: Option<Box<Visit>>,
    /// The operator's action that last teleported it.
    pub last_teleport: u64,
    /// The number of the last message that it has taken.
    pub last_message: u64,
}

pub(super) enum Stage {
    Playing,
    /// Frozen while the job that gives it to another node is in flight.
    HandingOff(Box<HandOff>),
    /// Frozen for its last save, which waits for the job in flight.
    Leaving {
        /// Set once the last save is in flight. Its client is told this when that has committed.
        last_word: Option<Notice>,
    },
}

pub(super) struct HandOff {
    pub target: NodeId,
    /// Taken up again here if the hand-off is refused.
    pub session: PackedSession,
    /// Those that came meanwhile. They run here if the hand-off is refused. Otherwise the gateway
    /// sends them again to the target.
    pub commands: Vec<Command>,
    /// The target has handed it back already, so it is to be loaded again once it has gone.
    pub is_returning: bool,
}

impl Player {
    /// `saved` is the state that the database gave with the claim.
    pub fn new(character: CharacterId, slot: Slot, saved: Option<CharacterState>) -> Self {
        Self {
            character,
            slot,
            stage: Stage::Playing,
            session: 0,
            client: None,
            catch_up: None,
            linger_timer: None,
            last_command: 0,
            is_let_go: false,
            settled_ms: 0,
            entry_placement: 0,
            job: None,
            sequence: 0,
            missed_round: false,
            queue: Box::default(),
            queue_timer: None,
            visit: saved.as_ref().and_then(|state| state.visit.clone().map(Box::new)),
            last_teleport: saved.as_ref().map_or(0, |state| state.last_summons),
            last_message: saved.as_ref().map_or(0, |state| state.last_message),
            saved: saved.map(Box::new),
        }
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Playing)
    }

    pub fn is_handing_off(&self) -> bool {
        matches!(self.stage, Stage::HandingOff(_))
    }

    /// Gives the player a turn, and handles what follows from it.
    pub fn react(&mut self, cx: &mut Context, stimulus: Stimulus) {
        cx.simulation.react(self.slot, stimulus);
        self.handle_events(cx);
    }

    /// Handles the simulation's events, up to the first that concerns another player.
    pub fn handle_events(&mut self, cx: &mut Context) {
        while let Some((_, event)) = cx.next_player_event(|character| character == self.character) {
            self.handle_event(cx, event);
        }
    }

    pub fn handle_event(&mut self, cx: &mut Context, event: PlayerEvent) {
        match event {
            PlayerEvent::Tell(message) => self.tell(message),
            PlayerEvent::Joined(channel) => cx.channels.join(channel, self.character),
            PlayerEvent::Left(channel) => cx.channels.leave(&channel, self.character),
            PlayerEvent::Ignoring => self.tell_gateway_of_ignored(cx),
            PlayerEvent::Transact(transaction) => {
                self.queue_script_task(cx, Task::Transact(Ok(transaction)))
            }
            PlayerEvent::Fetch(call) => self.queue_script_task(cx, Task::Fetch(call)),
            PlayerEvent::Respawned(slot) => {
                cx.ghosts.own(slot, cx.ghosts.epoch_of(self.slot));
                self.slot = slot;
                self.ask_for_snapshot();
            }
            PlayerEvent::SentTo(space) => {
                cx.entries.call_off_unless(self.character, &cx.simulation.world()[space].key)
            }
            PlayerEvent::WantsInstance { space, cell } => self.start_entering(cx, space, cell),
            PlayerEvent::ChangedSpace => self.ask_for_snapshot(),
            PlayerEvent::RouteRequested(id) => {
                traces::begin_route(cx, id, self.slot, Some((self.character, self.last_command)))
            }
        }
    }

    /// The body stands still, and stays in the world for a while without a client.
    pub fn linger(&mut self, cx: &mut Context, linger_ms: u64) {
        self.lose_client();
        if self.is_playing() {
            let due_ms = cx.now_ms() + linger_ms;
            cx.timers.reset(&mut self.linger_timer, due_ms, Alarm::LingerOver(self.character));
            cx.simulation.stop(self.slot, None);
        }
    }

    /// Freezes the player for its last save.
    pub fn leave_world(&mut self, cx: &mut Context) {
        assert!(self.is_playing(), "a frozen player neither lingers nor logs out");
        self.react(cx, Stimulus::Leaving);
        self.stage = Stage::Leaving { last_word: None };
        cx.timers.clear(&mut self.linger_timer);
        cx.simulation.freeze_for_good(self.slot);
    }
}
