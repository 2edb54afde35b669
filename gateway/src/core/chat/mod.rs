//! Checks all chat, and carries whispers and world lines. Near, party and named chat go to the
//! zone node, which knows who is to hear them. If the world's scripts screen chat, whispers and
//! world lines go there too, between [`ChatRelay::admit`] and [`ChatRelay::deliver`].
//!
//! A gateway serves its own players directly, and broadcasts to the other gateways. Nobody keeps
//! track of which gateway has a player. If no gateway sends a receipt for a whisper, the whisper
//! had no recipient.

mod budget;

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
};

use rustc_hash::FxHashMap;
use tessera_proto::{
    client::{Chat, ChatChannel, ChatLine, ResultCode, server_message::Body as Message},
    cluster::{Name, Whisper, WhisperId, WorldLine, broadcast::Kind},
    frame::put_message,
};
use tessera_runtime::{metrics::QueueStats, text::is_legible};
use tessera_world::{Bucket, Rate};

use self::budget::{ChatBudget, WORLD_BYTES_MAX};
use crate::core::{
    context::Context,
    io::ConnectionId,
    names,
    sessions::{Session, SessionKey},
    writing::Handled,
};

/// As long as a script may make a named channel's label. A longer one is TOO_LONG.
const LABEL_BYTES_MAX: usize = 128;
const RECEIPT_TIMEOUT_MS: u64 = 1000;
/// How often world lines are delivered. Each delivery may cost a write to every player's socket.
const WORLD_DELIVERIES: Rate = Rate { burst: 4, interval_ms: 500 };

pub struct ChatRelay {
    /// By folded name and session, since an old session may outlast the start of the next.
    listeners: BTreeMap<(String, u64), ConnectionId>,
    muted_until_ms: FxHashMap<ConnectionId, u64>,
    /// By sender, oldest first. A sender that has none has no entry.
    whispers: FxHashMap<ConnectionId, VecDeque<PendingWhisper>>,
    budget: ChatBudget,
    /// An encoded envelope, which all players get at the next delivery.
    world_lines: Vec<u8>,
    world_deliveries: Bucket,
    dropped_lines: u64,
}

/// A whisper that has been broadcast, and has no receipt yet.
struct PendingWhisper {
    command: u64,
    deadline_ms: u64,
}

/// What the caller is to do with a whisper or a world line.
pub enum Spoken {
    Answer(ResultCode),
    /// Send the line to this player of this gateway, and answer OK.
    Whisper {
        listener: ConnectionId,
        envelope: Vec<u8>,
    },
    /// Set the connection's alarm. The answer follows a receipt, or the time-out.
    AwaitsReceipt,
}

impl ChatRelay {
    pub fn new(lines: Rate) -> Self {
        Self {
            listeners: BTreeMap::new(),
            muted_until_ms: FxHashMap::default(),
            whispers: FxHashMap::default(),
            budget: ChatBudget::new(lines),
            world_lines: Vec::new(),
            world_deliveries: Bucket::default(),
            dropped_lines: 0,
        }
    }

    pub fn join(&mut self, id: ConnectionId, session: &Session, muted_until_ms: u64) {
        self.listeners.insert(listener_key(session), id);
        self.set_mute(id, muted_until_ms);
    }

    pub fn leave(&mut self, id: ConnectionId, session: &Session) {
        self.listeners.remove(&listener_key(session));
        self.muted_until_ms.remove(&id);
        self.whispers.remove(&id);
    }

    pub fn set_mute(&mut self, id: ConnectionId, until_ms: u64) {
        self.muted_until_ms.insert(id, until_ms);
    }

    /// The connection of the newest session of that character, if it is on this gateway.
    fn listener(&self, folded_name: &str) -> Option<ConnectionId> {
        let sessions = (folded_name.to_owned(), 0)..=(folded_name.to_owned(), u64::MAX);
        self.listeners.range(sessions).next_back().map(|(_, &id)| id)
    }

    /// Checks any chat command, and charges its sender. The error is its answer. It folds the name
    /// of a whisper's recipient, so that a script sees only one spelling.
    pub fn admit(
        &mut self,
        id: ConnectionId,
        chat: &mut Chat,
        cx: &Context,
    ) -> Result<(), ResultCode> {
        let now_ms = cx.now_ms();
        if let Some(code) = fault_in(chat, cx.config().chat_line_chars_max) {
            return Err(code);
        }
        if now_ms < self.muted_until_ms[&id] {
            return Err(ResultCode::Muted);
        }
        let speaker = cx.sessions.get(id).expect("only a player's commands come here");
        let is_affordable = match chat.channel() {
            ChatChannel::World => self.budget.take_for_world(speaker.account(), now_ms),
            _ => self.budget.take(speaker.account(), encode(speaker.name(), chat).len(), now_ms),
        };
        match chat.channel() {
            _ if !is_affordable => Err(ResultCode::TooEarly),
            ChatChannel::Whisper => {
                chat.to = names::parse(&chat.to).map_err(|_| ResultCode::NoTarget)?.folded;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Takes a whisper or a world line that has been admitted, whose number is `command`.
    pub fn deliver(
        &mut self,
        id: ConnectionId,
        command: u64,
        chat: &Chat,
        cx: &mut Context,
    ) -> Spoken {
        // A mute may have come while a node had the line.
        if cx.now_ms() < self.muted_until_ms[&id] {
            return Spoken::Answer(ResultCode::Muted);
        }
        let speaker = cx.sessions.get(id).expect("only a player's commands come here");
        let (SessionKey { character, session }, account) = (speaker.key(), speaker.account());
        let envelope = encode(speaker.name(), chat);
        if chat.channel() == ChatChannel::World {
            return Spoken::Answer(self.tell_world(WorldLine { account, envelope }, cx));
        }
        self.whisper(id, WhisperId { character, session, command }, &chat.to, envelope, cx)
    }

    fn whisper(
        &mut self,
        id: ConnectionId,
        whisper: WhisperId,
        to: &str,
        envelope: Vec<u8>,
        cx: &mut Context,
    ) -> Spoken {
        if let Some(listener) = self.listener(to) {
            return Spoken::Whisper { listener, envelope };
        }
        let (command, deadline_ms) = (whisper.command, cx.now_ms() + RECEIPT_TIMEOUT_MS);
        self.whispers.entry(id).or_default().push_back(PendingWhisper { command, deadline_ms });
        cx.publish(Kind::Whisper(Whisper { id: Some(whisper), to: to.into(), envelope }));
        Spoken::AwaitsReceipt
    }

    /// Takes another gateway's whisper. If its recipient is here, sends the receipt, and returns
    /// the connection that is to get the line.
    pub fn accept_whisper(&self, whisper: &Whisper, cx: &mut Context) -> Option<ConnectionId> {
        let listener = self.listener(&whisper.to)?;
        cx.publish(Kind::Receipt(whisper.id.unwrap_or_default()));
        Some(listener)
    }

    /// Another gateway has delivered the connection's whisper. A late receipt is ignored.
    pub fn take_receipt(&mut self, id: ConnectionId, command: u64, cx: &mut Context) -> Handled {
        match self.take_whisper(id, |whisper| whisper.command == command) {
            Some(_) => cx.answer(id, command, ResultCode::Ok),
            None => Ok(()),
        }
    }

    /// Answers the connection's whispers whose receipt has not come in time.
    pub fn expire_whispers(&mut self, id: ConnectionId, cx: &mut Context) -> Handled {
        while let Some(whisper) = self.take_whisper(id, |it| it.deadline_ms <= cx.now_ms()) {
            cx.answer(id, whisper.command, ResultCode::NoTarget)?;
        }
        Ok(())
    }

    fn take_whisper(
        &mut self,
        id: ConnectionId,
        is_wanted: impl Fn(&PendingWhisper) -> bool,
    ) -> Option<PendingWhisper> {
        let whispers = self.whispers.get_mut(&id)?;
        let whisper = whispers.remove(whispers.iter().position(is_wanted)?);
        if whispers.is_empty() {
            self.whispers.remove(&id);
        }
        whisper
    }

    /// When [`Self::expire_whispers`] next has work to do.
    pub fn deadline_ms(&self, id: ConnectionId) -> u64 {
        let oldest = self.whispers.get(&id).and_then(VecDeque::front);
        oldest.map_or(u64::MAX, |whisper| whisper.deadline_ms)
    }

    /// How many of the connection's whispers wait for a receipt.
    pub fn unanswered(&self, id: ConnectionId) -> usize {
        self.whispers.get(&id).map_or(0, VecDeque::len)
    }

    /// Whether the command is a whisper that waits for a receipt.
    pub fn awaits(&self, id: ConnectionId, command: u64) -> bool {
        self.whispers.get(&id).is_some_and(|all| all.iter().any(|it| it.command == command))
    }

    fn tell_world(&mut self, line: WorldLine, cx: &mut Context) -> ResultCode {
        if !self.budget.pay_for_world(line.account, line.envelope.len(), cx.now_ms()) {
            return ResultCode::TooEarly;
        }
        self.world_lines.extend_from_slice(&line.envelope);
        cx.publish(Kind::WorldLine(line));
        ResultCode::Ok
    }

    /// Takes another gateway's world line.
    pub fn accept_world_line(&mut self, WorldLine { account, envelope }: WorldLine, now_ms: u64) {
        if self.budget.charge_for_world(account, envelope.len(), now_ms) {
            self.world_lines.extend(envelope);
        } else {
            self.dropped_lines += 1;
        }
    }

    /// Returns an envelope for all players, if there are world lines and a delivery is due.
    pub fn take_world_lines(&mut self, now_ms: u64) -> Option<Vec<u8>> {
        (!self.world_lines.is_empty() && self.world_deliveries.take(WORLD_DELIVERIES, now_ms))
            .then(|| mem::take(&mut self.world_lines))
    }

    pub fn dropped_lines(&self) -> u64 {
        self.dropped_lines
    }

    pub fn queue_stats(&self, now_ms: u64) -> QueueStats {
        let depth = [self.budget.world_bytes(now_ms)];
        QueueStats::fullest("world_chat_bytes", depth, WORLD_BYTES_MAX, self.dropped_lines)
    }
}

fn listener_key(session: &Session) -> (String, u64) {
    (session.name().folded.clone(), session.key().session)
}

fn encode(speaker: &Name, chat: &Chat) -> Vec<u8> {
    let (from, text) = (speaker.shown.clone(), chat.text.clone());
    let label = label_of(chat).into();
    let line = ChatLine { channel: chat.channel().into(), from, text, entity: 0, label };
    let mut envelope = Vec::new();
    put_message(Message::ChatLine(line), &mut envelope);
    envelope
}

fn label_of(chat: &Chat) -> &str {
    if chat.channel() == ChatChannel::Named { &chat.to } else { "" }
}

fn fault_in(chat: &Chat, chars_max: usize) -> Option<ResultCode> {
    let is_addressed = match chat.channel() {
        ChatChannel::Unspecified | ChatChannel::Notice => false,
        ChatChannel::Whisper | ChatChannel::Named => !chat.to.is_empty(),
        ChatChannel::Near | ChatChannel::Party | ChatChannel::World => true,
    };
    if chat.text.chars().count() > chars_max || label_of(chat).len() > LABEL_BYTES_MAX {
        Some(ResultCode::TooLong)
    } else if !is_addressed || !is_legible(&chat.text) {
        Some(ResultCode::Malformed)
    } else {
        None
    }
}
