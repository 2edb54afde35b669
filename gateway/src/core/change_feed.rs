//! Reads the gateways' topic of the database's change feed. It says which accounts have entered
//! with another character, and what operators have ordered. No zone node knows these things, and a
//! broadcast could be lost.

use std::mem;

use tessera_proto::{
    client::{ChatChannel, ChatLine, DisconnectReason, server_message::Body as Message},
    cluster::{ChangeFeedPage, Cursor, Proclamation, ReadChangeFeed, job::Kind as Job},
};

use crate::core::{
    chat::ChatRelay,
    context::Context,
    io::ConnectionId,
    sessions,
    writing::{Handled, disconnect},
};

/// For this long, plus a round trip, an account may play two characters, or play on after a kick.
const INTERVAL_MS: u64 = 500;

#[derive(Default)]
pub struct ChangeFeed {
    /// Where the next read starts.
    after: Option<Cursor>,
    /// Where the last read ended. Each page is read twice, since a database that crashes may use
    /// the ids of its last few commits again.
    last: Option<Cursor>,
    is_reading: bool,
    due_ms: u64,
}

impl ChangeFeed {
    /// Makes the next read start no later than `cursor`. A new session needs this, since the
    /// gateway may have read a change that concerns the session before it heard that the session
    /// was open.
    pub fn rewind_to(&mut self, cursor: Cursor) {
        match &mut self.after {
            Some(after) => after.rewind_to(&cursor),
            None => self.after = Some(cursor),
        }
    }

    /// Starts a read if one is due. `wants_vacancies` also asks how many more players may enter.
    pub fn read_if_due(&mut self, wants_vacancies: bool, cx: &mut Context) {
        if self.is_reading || cx.now_ms() < self.due_ms {
            return;
        }
        // With nobody in the world, no change is of interest.
        let cursor = self.after.take().filter(|_| cx.sessions.count() > 0);
        if cursor.is_some() || wants_vacancies {
            cx.jobs.start(Job::ReadChangeFeed(ReadChangeFeed { cursor, wants_vacancies }));
            self.is_reading = true;
            self.due_ms = cx.now_ms() + INTERVAL_MS;
        }
    }

    /// `cursor` is where the page ended.
    pub fn finish_read(&mut self, cursor: Option<Cursor>) {
        self.is_reading = false;
        let before = mem::replace(&mut self.last, cursor.clone());
        before.into_iter().chain(cursor).for_each(|cursor| self.rewind_to(cursor));
    }
}

/// Applies a page's announcements, mutes and kicks to one player.
pub fn apply(
    page: &ChangeFeedPage,
    id: ConnectionId,
    chat: &mut ChatRelay,
    cx: &mut Context,
) -> Handled {
    let Some(session) = cx.sessions.get_mut(id) else { return Ok(()) };
    for Proclamation { number, text, is_closing, spared } in &page.proclamations {
        if !session.take_announcement(*number) {
            continue;
        }
        if !is_closing {
            let (channel, text) = (ChatChannel::Notice.into(), text.clone());
            cx.writer
                .send(id, Message::ChatLine(ChatLine { channel, text, ..ChatLine::default() }))?;
        } else if !spared.contains(&session.account()) {
            return Err(disconnect(DisconnectReason::Maintenance, text));
        }
    }
    let Some(standing) = page.standings.get(&session.account()) else { return Ok(()) };
    chat.set_mute(id, standing.muted_until_ms);
    match &standing.ending {
        _ if standing.session < session.key().session => Ok(()),
        Some(ending) => Err(ending.clone()),
        None if standing.session > session.key().session => Err(sessions::replaced()),
        None => Ok(()),
    }
}
