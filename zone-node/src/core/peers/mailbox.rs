//! Messages between two nodes that arrive once and in order, however often the link breaks.

use std::collections::VecDeque;

use tessera_proto::cluster::{Mail, mail};

/// This holds minutes of the busiest border's mail. Past it the oldest message is dropped, since a
/// peer that is so far behind is about to be declared dead.
pub const UNACKNOWLEDGED_MAX: usize = 1 << 16;

#[derive(Default)]
pub struct Mailbox {
    unacknowledged: VecDeque<Mail>,
    last_posted: u64,
    last_received: u64,
}

impl Mailbox {
    /// Numbers a message and keeps it until it is acknowledged.
    pub fn post(&mut self, kind: mail::Kind) -> &Mail {
        if self.is_full() {
            self.unacknowledged.pop_front();
        }
        self.last_posted += 1;
        self.unacknowledged.push_back_mut(Mail { number: self.last_posted, kind: Some(kind) })
    }

    pub fn is_full(&self) -> bool {
        self.unacknowledged.len() == UNACKNOWLEDGED_MAX
    }

    pub fn is_half_full(&self) -> bool {
        self.unacknowledged.len() >= UNACKNOWLEDGED_MAX / 2
    }

    /// What a new link must start with.
    pub fn unacknowledged(&self) -> impl Iterator<Item = &Mail> {
        self.unacknowledged.iter()
    }

    pub fn acknowledge(&mut self, number: u64) {
        while self.unacknowledged.pop_front_if(|mail| mail.number <= number).is_some() {}
    }

    /// Gives the message unless it is a repeat.
    pub fn receive(&mut self, mail: Mail) -> Option<mail::Kind> {
        let is_new = mail.number > self.last_received;
        self.last_received = self.last_received.max(mail.number);
        mail.kind.filter(|_| is_new)
    }

    pub fn last_received(&self) -> u64 {
        self.last_received
    }
}
