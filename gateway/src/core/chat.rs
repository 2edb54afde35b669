//! Checks all chat, and carries whispers, world lines and the zone nodes' letters. Near and party
//! chat go to the zone node, which knows who is to hear them.
//!
//! A gateway serves its own players directly, and broadcasts to the others. Nobody keeps track of
//! where a player is: a whisper that no gateway acknowledges had no recipient.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
};

use tessera_proto::{
    client::{Chat, ChatChannel, ChatLine, ResultCode, server_message::Body as Message},
    cluster::{Broadcast, Letter, Name, Whisper, WhisperId, WorldLine, broadcast::Kind},
    frame::put_message,
};
use tessera_runtime::{metrics::QueueStats, text::is_legible};

use super::{
    ConnectionId, GatewayCore, Output,
    chat_budget::{ChatBudget, WORLD_BYTES_MAX},
    names,
    rate::{Bucket, Rate},
    session::{Session, SessionKey},
};

const RECEIPT_TIMEOUT_MS: u64 = 1000;
/// How often world lines are passed on. Each time may cost a write to every player's socket.
const WORLD_DELIVERIES: Rate = Rate { burst: 4, interval_ms: 500 };

pub struct Switchboard {
    /// Marks this gateway's broadcasts.
    origin: u64,
    /// By folded name and session, since an old session may outlast the start of the next.
    listeners: BTreeMap<(String, u64), ConnectionId>,
    budget: ChatBudget,
    /// An encoded envelope, for all players at the next delivery.
    world_lines: Vec<u8>,
    world_deliveries: Bucket,
    pub dropped_lines: u64,
}

impl Switchboard {
    pub fn new(origin: u64, lines: Rate) -> Self {
        Self {
            origin,
            listeners: BTreeMap::new(),
            budget: ChatBudget::new(lines),
            world_lines: Vec::new(),
            world_deliveries: Bucket::default(),
            dropped_lines: 0,
        }
    }

    pub fn join(&mut self, session: &Session, id: ConnectionId) {
        self.listeners.insert((session.voice.name.folded.clone(), session.key.session), id);
    }

    pub fn leave(&mut self, session: &Session) {
        self.listeners.remove(&(session.voice.name.folded.clone(), session.key.session));
    }

    pub fn queue_stats(&self, now_ms: u64) -> QueueStats {
        let depth = [self.budget.world_bytes(now_ms)];
        QueueStats::fullest("world_chat_bytes", depth, WORLD_BYTES_MAX, self.dropped_lines)
    }

    fn listener(&self, folded_name: &str) -> Option<ConnectionId> {
        let sessions = (folded_name.to_owned(), 0)..=(folded_name.to_owned(), u64::MAX);
        self.listeners.range(sessions).next_back().map(|(_, &id)| id)
    }

    fn hear_world_line(&mut self, WorldLine { account, envelope }: WorldLine, now_ms: u64) {
        if self.budget.charge_for_world(account, envelope.len(), now_ms) {
            self.world_lines.extend(envelope);
        } else {
            self.dropped_lines += 1;
        }
    }
}

/// One session's part in chat.
pub struct Voice {
    pub name: Name,
    pub muted_until_ms: u64,
    /// The command and deadline of each whisper that awaits its receipt, oldest first.
    pub whispers: VecDeque<(u64, u64)>,
}

impl Voice {
    pub fn new(name: &str, muted_until_ms: u64) -> Self {
        let name = Name { shown: name.into(), folded: names::fold(name) };
        Self { name, muted_until_ms, whispers: VecDeque::new() }
    }

    fn encode(&self, channel: ChatChannel, text: &str) -> Vec<u8> {
        let (from, mut envelope) = (self.name.shown.clone(), Vec::new());
        let line = ChatLine { channel: channel.into(), from, text: text.into(), entity: 0 };
        put_message(Message::ChatLine(line), &mut envelope);
        envelope
    }
}

impl GatewayCore {
    /// Returns whether the command is to go on to the zone node. If not, it is answered from here.
    pub(super) fn speak(&mut self, id: ConnectionId, command: u64, chat: &Chat) -> bool {
        let (now_ms, channel) = (self.now_ms, chat.channel());
        let fault = fault_in(chat, self.config.chat_line_chars_max);
        let Some(Session { key, grant, voice, .. }) = self.session(id) else { return false };
        if let Some(code) = fault.or((now_ms < voice.muted_until_ms).then_some(ResultCode::Muted)) {
            self.answer(id, command, code);
            return false;
        }
        let (SessionKey { character, session }, account) = (*key, grant.account);
        let envelope = voice.encode(channel, &chat.text);
        let code = match channel {
            ChatChannel::World => self.tell_world(WorldLine { account, envelope }),
            _ if !self.chat.budget.take(account, envelope.len(), now_ms) => ResultCode::TooEarly,
            ChatChannel::Whisper => {
                self.whisper(id, WhisperId { character, session, command }, &chat.to, envelope);
                return false;
            }
            _ => return true,
        };
        self.answer(id, command, code);
        false
    }

    fn tell_world(&mut self, line: WorldLine) -> ResultCode {
        if !self.chat.budget.take_for_world(line.account, line.envelope.len(), self.now_ms) {
            return ResultCode::TooEarly;
        }
        self.chat.world_lines.extend_from_slice(&line.envelope);
        self.publish(Kind::WorldLine(line));
        ResultCode::Ok
    }

    fn whisper(&mut self, id: ConnectionId, whisper: WhisperId, to: &str, envelope: Vec<u8>) {
        let Ok(Name { folded: to, .. }) = names::parse(to) else {
            return self.answer(id, whisper.command, ResultCode::NoTarget);
        };
        let deadline_ms = self.now_ms + RECEIPT_TIMEOUT_MS;
        if let Some(listener) = self.chat.listener(&to) {
            self.send_encoded(listener, &envelope);
            self.answer(id, whisper.command, ResultCode::Ok);
        } else if let Some(session) = self.session(id) {
            session.voice.whispers.push_back((whisper.command, deadline_ms));
            self.set_alarm(id);
            self.publish(Kind::Whisper(Whisper { id: Some(whisper), to, envelope }));
        }
    }

    pub(super) fn post(&mut self, letter: Letter) {
        self.deliver(&letter);
        self.publish(Kind::Letter(letter));
    }

    fn deliver(&mut self, Letter { names, envelope }: &Letter) {
        for name in names {
            if let Some(listener) = self.chat.listener(&names::fold(name)) {
                self.send_encoded(listener, envelope);
            }
        }
    }

    pub(super) fn hear_broadcast(&mut self, Broadcast { origin, kind }: Broadcast) {
        match kind.filter(|_| origin != self.chat.origin) {
            Some(Kind::WorldLine(line)) => self.chat.hear_world_line(line, self.now_ms),
            Some(Kind::Whisper(Whisper { id, to, envelope })) => {
                if let Some(listener) = self.chat.listener(&to) {
                    self.send_encoded(listener, &envelope);
                    self.publish(Kind::Receipt(id.unwrap_or_default()));
                }
            }
            Some(Kind::Receipt(WhisperId { character, session, command })) => {
                if let Some(&id) = self.sessions.get(&SessionKey { character, session })
                    && let Some(Session { voice, .. }) = self.session(id)
                    && let Some(index) = voice.whispers.iter().position(|&(it, _)| it == command)
                {
                    voice.whispers.remove(index);
                    self.answer(id, command, ResultCode::Ok);
                }
            }
            Some(Kind::Letter(letter)) => self.deliver(&letter),
            Some(Kind::TraceOrder(order)) => self.trace_orders.hear(order),
            None => {}
        }
    }

    pub(super) fn give_up_whispers(&mut self, id: ConnectionId) {
        let now_ms = self.now_ms;
        while let Some(Session { voice, .. }) = self.session(id)
            && let Some((command, _)) = voice.whispers.pop_front_if(|(_, due_ms)| *due_ms <= now_ms)
        {
            self.answer(id, command, ResultCode::NoTarget);
        }
    }

    pub(super) fn send_world_lines(&mut self) {
        let Switchboard { world_lines, world_deliveries, .. } = &mut self.chat;
        if !world_lines.is_empty() && world_deliveries.take(WORLD_DELIVERIES, self.now_ms) {
            let envelope = mem::take(world_lines);
            self.players().into_iter().for_each(|id| self.send_encoded(id, &envelope));
        }
    }

    pub(super) fn publish(&mut self, kind: Kind) {
        let broadcast = Broadcast { origin: self.chat.origin, kind: Some(kind) };
        self.outputs.push_back(Output::Publish(broadcast));
    }
}

fn fault_in(chat: &Chat, chars_max: usize) -> Option<ResultCode> {
    let is_addressed = match chat.channel() {
        ChatChannel::Unspecified | ChatChannel::Notice => false,
        ChatChannel::Whisper => !chat.to.is_empty(),
        ChatChannel::Near | ChatChannel::Party | ChatChannel::World => true,
    };
    if chat.text.chars().count() > chars_max {
        Some(ResultCode::TooLong)
    } else if !is_addressed || !is_legible(&chat.text) {
        Some(ResultCode::Malformed)
    } else {
        None
    }
}
