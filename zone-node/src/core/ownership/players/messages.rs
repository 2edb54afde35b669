//! What reaches players from anywhere in the cluster: stored messages, and channels' publications.

use std::collections::BTreeMap;

use tessera_proto::{
    client::server_message::Body as Message,
    frame::put_message,
    game::{Assignment, ScriptCommand, publication::Kind as Content, script_command},
    stored::{PendingMessage, ScriptMessage, VariableEdit, pending_message::Kind},
};
use tessera_rules::boundary::{CharacterId, Effect, Stimulus};

use super::{Players, player::Player};
use crate::core::{channels::Due, ownership::Context};

/// The messages that characters have yet to take, by number. They may come in any order, and more
/// than once. The database bounds how many there are, and gives them all to the next owner again.
pub(super) type Inboxes = BTreeMap<CharacterId, BTreeMap<u64, Kind>>;

/// For one player in one tick, so that a long absence holds up no tick.
const MESSAGES_PER_TICK_MAX: usize = 32;

impl Players {
    pub fn receive_message(&mut self, PendingMessage { character, number, kind }: PendingMessage) {
        if self.players.contains_key(&character) || self.loading.contains_key(&character) {
            self.inboxes.entry(character).or_default().extend(kind.map(|kind| (number, kind)));
        }
    }

    /// Once a tick, after the departures. So a hook that posts to its own player holds none of them up.
    /// `is_outdated` says that a newer edition has been published.
    pub fn deliver_messages(&mut self, cx: &mut Context, is_outdated: bool) {
        self.inboxes.retain(|character, inbox| match self.players.get_mut(character) {
            Some(player) => {
                player.take_messages(cx, inbox, is_outdated);
                !inbox.is_empty()
            }
            None => self.loading.contains_key(character),
        });
    }

    /// Once a tick. A player that is being handed off gets its share when that is over.
    pub fn deliver_publications(&mut self, cx: &mut Context) {
        for Due { publication, placement_version, hearers } in cx.channels.take_due(cx.now_ms()) {
            let message = match publication.kind {
                Some(Content::Line(line)) => Message::ChatLine(line),
                Some(Content::Event(event)) => Message::Custom(event),
                Some(Content::Message(signal)) => {
                    hearers.into_iter().for_each(|it| self.get(it).take_signal(cx, &signal));
                    continue;
                }
                None => continue,
            };
            let mut encoded = Vec::new();
            put_message(message, &mut encoded);
            for character in hearers {
                let player = self.get(character);
                if !player.is_handing_off()
                    && player.entry_placement <= placement_version
                    && let Some(client) = &mut player.client
                {
                    client.unsent.extend_from_slice(&encoded);
                }
            }
        }
        self.deliver_effects(cx);
    }
}

impl Player {
    /// A message waits for an empty queue. So its hook's transaction is the player's next job, and
    /// commits with the checkpoint that shows the message taken.
    fn take_messages(
        &mut self,
        cx: &mut Context,
        inbox: &mut BTreeMap<u64, Kind>,
        is_outdated: bool,
    ) {
        *inbox = inbox.split_off(&(self.last_message + 1));
        for _ in 0..MESSAGES_PER_TICK_MAX {
            let Some(next) = inbox.first_entry().filter(|it| *it.key() == self.last_message + 1)
            else {
                return;
            };
            if !self.is_playing()
                || !self.queue.is_empty()
                || self.is_early(cx, next.get(), is_outdated)
            {
                return;
            }
            let kind = next.remove();
            self.last_message += 1;
            let stimulus = match kind {
                Kind::Script(message) => Stimulus::Message(message),
                Kind::Edit(VariableEdit { name, value }) => {
                    let kind = Some(script_command::Kind::Set(Assignment { name, value }));
                    Stimulus::Effect(Effect::ScriptCommand(ScriptCommand {
                        kind,
                        ..ScriptCommand::default()
                    }))
                }
            };
            self.react(cx, stimulus);
        }
    }

    /// Whether the message would be lost now: its hook is disabled for a moment, or may be in an
    /// edition that this node has yet to load.
    fn is_early(&self, cx: &Context, message: &Kind, is_outdated: bool) -> bool {
        let Kind::Script(ScriptMessage { name, .. }) = message else { return false };
        match cx.simulation.scripts().filter(|scripts| scripts.takes_message(name)) {
            Some(scripts) => scripts.is_message_resting(cx.now_ms(), cx.body(self.slot).id, name),
            None => is_outdated,
        }
    }

    fn take_signal(&mut self, cx: &mut Context, signal: &ScriptMessage) {
        if self.is_playing() {
            self.react(cx, Stimulus::Signal(signal.clone()));
        }
    }
}
