//! A player's tie to a client, and all that the client is sent.

use prost::Message as _;
use tessera_proto::{
    client::{Disconnect, DisconnectReason, Inventory, server_message::Body as Message},
    cluster::{Attached, notice::Kind as Notice},
    frame::put_message,
    game::Ignoring,
};
use tessera_rules::boundary::Stimulus;

use super::player::Player;
use crate::core::{
    cache,
    gateways::{Caller, Gateways},
    ownership::{Context, context::Alarm},
    vision::{Hearing, Showing, View, Viewer},
};

/// An `Inventory` message is always whole, and other players can change it by their offers and
/// invitations. So their changes take at most one part in this many of a client's byte budget.
const INVENTORY_BUDGET_DIVISOR: u64 = 8;

pub(super) struct Client {
    pub caller: Caller,
    pub view: View,
    /// No node knows which one-shot events the client was told before this time.
    pub counted_since_ms: u64,
    /// Encoded messages for this client alone. They go with the next tick's news.
    pub unsent: Vec<u8>,
    /// The inventory has changed since the client was last sent it.
    is_inventory_untold: bool,
    /// Until then, changes that others make to the inventory are not sent.
    inventory_quiet_until_ms: u64,
}

pub(super) fn ended(reason: DisconnectReason, detail: &str) -> Notice {
    Notice::Ended(Disconnect { reason: reason.into(), detail: detail.into(), retry: false })
}

pub(super) fn replaced() -> Notice {
    ended(DisconnectReason::Replaced, "the character entered on another connection")
}

impl Player {
    pub fn caller(&self) -> Option<Caller> {
        self.client.as_ref().map(|client| client.caller)
    }

    pub fn is_called_by(&self, caller: Caller) -> bool {
        self.caller() == Some(caller)
    }

    /// Ties the player to `caller`.
    pub fn connect(&mut self, cx: &mut Context, caller: Caller) {
        assert!(caller.session >= self.session, "an older session never takes a player back");
        let is_new_session = self.session != caller.session;
        self.disconnect(cx, is_new_session.then(replaced));
        if is_new_session {
            (self.session, self.last_command) = (caller.session, 0);
            self.queue.forget_commands();
        }
        self.client = Some(Client {
            caller,
            view: View::default(),
            counted_since_ms: cx.now_ms(),
            unsent: Vec::new(),
            is_inventory_untold: false,
            inventory_quiet_until_ms: 0,
        });
        cx.timers.clear(&mut self.linger_timer);
        let attached =
            Attached { epoch: cx.ghosts.epoch_of(self.slot), last_command: self.last_command };
        cx.gateways.notice(self.character, caller, Notice::Attached(attached));
        if !cx.simulation.ignored(self.slot).is_empty() {
            self.tell_gateway_of_ignored(cx);
        }
    }

    /// The gateway does the ignoring, since whispers and world chat are not delivered from here.
    pub fn tell_gateway_of_ignored(&self, cx: &mut Context) {
        if let Some(caller) = self.caller() {
            let names = cx.simulation.ignored(self.slot).into();
            cx.gateways.notice(self.character, caller, Notice::Ignoring(Ignoring { names }));
        }
    }

    /// Sends the client its unsent messages and then `last_word`, and forgets it.
    pub fn disconnect(&mut self, cx: &mut Context, last_word: Option<Notice>) {
        let Some(Client { caller, mut unsent, .. }) = self.client.take() else { return };
        let commands = || (self.last_command, self.queue.open_commands().collect());
        cx.gateways.output(self.character, caller, |out| out.append(&mut unsent), commands);
        self.lose_client();
        if let Some(notice) = last_word {
            cx.gateways.notice(self.character, caller, notice);
        }
    }

    pub fn lose_client(&mut self) {
        self.client = None;
        self.queue.forget_commands();
    }

    pub fn tell(&mut self, message: Message) {
        if let Some(client) = &mut self.client {
            put_message(message, &mut client.unsent);
        }
    }

    pub fn ask_for_snapshot(&mut self) {
        if let Some(client) = &mut self.client {
            client.view.ask_for_snapshot();
        }
    }

    /// Reads what `show` will read first. See `cache`.
    pub fn warm(&self, showing: &Showing) {
        if let Some(client) = &self.client {
            cache::warm((client.unsent.len(), self.is_playing()));
            showing.warm(self.slot, &client.view);
        }
    }

    /// Sends the client its own messages, and then its news of this tick.
    pub fn show(&mut self, showing: &mut Showing, gateways: &mut Gateways, now_ms: u64) {
        let is_handing_off = self.is_handing_off();
        let Some(Client { caller, view, counted_since_ms, unsent, .. }) = &mut self.client else {
            return;
        };
        self.catch_up.take_if(|catch_up| catch_up.until_ms <= now_ms);
        let hearing = match &mut self.catch_up {
            Some(catch_up) => Hearing::CatchingUp { catch_up, since_ms: *counted_since_ms },
            None if is_handing_off => Hearing::Nothing,
            None => Hearing::Live,
        };
        let instance = self.visit.as_ref().map_or(0, |visit| visit.instance);
        let write = |out: &mut Vec<u8>| {
            let start = out.len();
            // Copying nothing from an unallocated vector is slow on some processors.
            if !unsent.is_empty() {
                out.append(unsent);
            }
            showing.show(Viewer { slot: self.slot, view, instance, hearing }, start, out);
        };
        let commands = || (self.last_command, self.queue.open_commands().collect());
        gateways.output(self.character, *caller, write, commands);
    }

    /// Takes in an inventory that has been committed, unless the player has a newer one.
    pub fn set_inventory(&mut self, cx: &mut Context, inventory: Inventory) {
        if inventory.version <= cx.simulation.inventory(self.slot).version {
            return;
        }
        self.react(cx, Stimulus::Inventory(inventory));
        let Some(client) = &mut self.client else { return };
        let was_untold = std::mem::replace(&mut client.is_inventory_untold, true);
        if client.inventory_quiet_until_ms <= cx.now_ms() {
            self.tell_inventory(cx);
        } else if !was_untold {
            cx.timers.set(client.inventory_quiet_until_ms, Alarm::Inventory(self.character));
        }
    }

    pub fn tell_inventory_if_due(&mut self, cx: &Context) {
        if self.client.as_ref().is_some_and(|client| client.inventory_quiet_until_ms <= cx.now_ms())
        {
            self.tell_inventory(cx);
        }
    }

    /// Sends the inventory at once, if it has changed.
    pub fn tell_inventory(&mut self, cx: &Context) {
        let Some(client) = self.client.as_mut().filter(|it| it.is_inventory_untold) else { return };
        let inventory = cx.simulation.inventory(self.slot).clone();
        let bytes = inventory.encoded_len() as u64;
        let quiet_ms = bytes * INVENTORY_BUDGET_DIVISOR * 1000 / cx.config.client_bytes_per_s;
        (client.is_inventory_untold, client.inventory_quiet_until_ms) =
            (false, cx.now_ms() + quiet_ms);
        self.tell(Message::Inventory(inventory));
    }
}
