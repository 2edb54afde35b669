//! A character that this node owns, and its tie to a client.

use tessera_proto::{
    client::{Command, Disconnect, DisconnectReason, server_message::Body as Message},
    cluster::{Attached, notice::Kind as Notice},
    frame::put_message,
    stored::{CharacterState, Transfer, Visit},
};

use tessera_rules::boundary::{CharacterId, Properties};

use super::{
    Alarm, GatewayId, NodeId, ZoneCore, honesty::Honesty, inventories::InventoryNews,
    journal::CatchUp, scene::Slot, timers::TimerId, vision::View, work_queue::WorkQueue,
};

/// One session of a character, and the gateway that it comes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub gateway: GatewayId,
    pub session: u64,
}

/// Every tick goes through them all, so what is large and seldom read is boxed.
pub struct Player {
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
    pub honesty: Box<Honesty>,
    /// It leaves because this node drains, not by its own will.
    pub is_let_go: bool,
    /// It is not handed off before this.
    pub settled_ms: u64,
    /// The one job in flight.
    pub job: Option<u64>,
    /// Of the last checkpoint in this epoch.
    pub sequence: u64,
    /// What is stored, if that is known.
    pub saved: Option<Box<CharacterState>>,
    /// Its round found a job in flight, so a checkpoint goes before the next deal.
    pub missed_round: bool,
    pub queue: Box<WorkQueue>,
    /// Set while a command in the queue waits for a limited time.
    pub queue_timer: Option<TimerId>,
    /// The properties that only its own client sees.
    pub private: Properties,
    /// The last that it began. It counts only while the body is in a copy.
    pub visit: Option<Box<Visit>>,
    /// The last action by which an operator moved it.
    pub last_summons: u64,
}

pub enum Stage {
    Playing,
    /// Frozen while the commit that names `target` is in flight. The job is sent until it is
    /// decided, so its outcome is never unknown.
    HandingOff {
        target: NodeId,
        transfer: Box<Transfer>,
        /// Applied if the hand-off is refused. Otherwise the gateway replays them to the target.
        commands: Vec<Command>,
        /// It has been handed back already, and is to be loaded again once it has gone.
        returning: bool,
    },
    /// Frozen for its last save, which waits for the job in flight.
    Leaving {
        /// For its client, once the save that is in flight has landed.
        last_word: Option<Notice>,
    },
}

pub struct Client {
    pub caller: Caller,
    pub view: View,
    pub needs_snapshot: bool,
    /// Which events it was told before then, no node knows.
    pub counted_since_ms: u64,
    pub inventory_news: InventoryNews,
    /// Encoded messages for this client alone, which go with the next tick's.
    pub unsent: Vec<u8>,
}

impl Player {
    pub fn new(slot: Slot) -> Self {
        Self {
            slot,
            stage: Stage::Playing,
            session: 0,
            client: None,
            catch_up: None,
            linger_timer: None,
            last_command: 0,
            honesty: Box::default(),
            is_let_go: false,
            settled_ms: 0,
            job: None,
            sequence: 0,
            saved: None,
            missed_round: false,
            queue: Box::default(),
            queue_timer: None,
            private: Properties::default(),
            visit: None,
            last_summons: 0,
        }
    }

    pub fn is_called_by(&self, caller: Caller) -> bool {
        self.client.as_ref().is_some_and(|client| client.caller == caller)
    }

    pub fn renew_view(&mut self) {
        if let Some(client) = &mut self.client {
            client.needs_snapshot = true;
        }
    }

    fn lose_client(&mut self) {
        self.client = None;
        self.queue.forget_commands();
    }

    pub fn tell(&mut self, message: Message) {
        if let Some(client) = &mut self.client {
            put_message(message, &mut client.unsent);
        }
    }
}

pub fn ended(reason: DisconnectReason, detail: &str) -> Notice {
    Notice::Ended(Disconnect { reason: reason.into(), detail: detail.into(), retry: false })
}

pub fn replaced() -> Notice {
    ended(DisconnectReason::Replaced, "the character entered on another connection")
}

impl ZoneCore {
    pub(super) fn player(&mut self, character: CharacterId) -> &mut Player {
        self.players.get_mut(&character).expect("the caller knows that the player is here")
    }

    /// Ties the player to `caller`, whose session is at least as new as any before.
    pub(super) fn connect(&mut self, character: CharacterId, caller: Caller) {
        let is_new_session = self.player(character).session != caller.session;
        self.disconnect(character, is_new_session.then(replaced));
        let player = self.players.get_mut(&character).expect("still here");
        if is_new_session {
            (player.session, player.last_command) = (caller.session, 0);
            player.queue.forget_commands();
        }
        player.client = Some(Client {
            caller,
            view: View::default(),
            needs_snapshot: true,
            counted_since_ms: self.now_ms,
            inventory_news: InventoryNews::default(),
            unsent: Vec::new(),
        });
        self.timers.clear(&mut player.linger_timer);
        let attached =
            Attached { epoch: self.scene[player.slot].epoch, last_command: player.last_command };
        self.outbox.notice(character, caller, Notice::Attached(attached));
    }

    /// Sends the client what it is owed, then `last_word`, and forgets it.
    pub(super) fn disconnect(&mut self, character: CharacterId, last_word: Option<Notice>) {
        let player =
            self.players.get_mut(&character).expect("the caller knows that the player is here");
        let Some(mut client) = player.client.take() else { return };
        self.outbox
            .output(character, client.caller, player, |_, out| out.append(&mut client.unsent));
        player.lose_client();
        if let Some(notice) = last_word {
            self.outbox.notice(character, client.caller, notice);
        }
    }

    /// The body stands where it is, and stays for a while.
    pub(super) fn linger(&mut self, character: CharacterId, linger_ms: u64) {
        let player =
            self.players.get_mut(&character).expect("the caller knows that the player is here");
        player.lose_client();
        if matches!(player.stage, Stage::Playing) {
            self.timers.reset(
                &mut player.linger_timer,
                self.now_ms + linger_ms,
                Alarm::LingerOver(character),
            );
            let slot = player.slot;
            self.stop(slot, None);
        }
    }

    pub(super) fn detach(&mut self, character: CharacterId, caller: Caller) {
        if let Some(loading) = self.loading.get_mut(&character) {
            loading.waiting.take_if(|(waiting, _)| *waiting == caller);
        } else if self.players.get(&character).is_some_and(|player| player.is_called_by(caller)) {
            self.linger(character, self.config.linger_ms);
        }
    }

    pub(super) fn lose_gateway(&mut self, gateway: GatewayId) {
        self.gateways.remove(&gateway);
        let clients = self
            .players
            .iter()
            .filter_map(|(&id, player)| Some((id, player.client.as_ref()?.caller)));
        let waiting =
            self.loading.iter().filter_map(|(&id, loading)| Some((id, loading.waiting?.0)));
        let lost: Vec<_> =
            clients.chain(waiting).filter(|(_, caller)| caller.gateway == gateway).collect();
        for (character, caller) in lost {
            self.detach(character, caller);
        }
    }
}
