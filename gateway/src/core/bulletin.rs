//! Follows the database's bulletin: an account that has entered with another character, and what
//! operators have ordered. No zone node can tell of these, and a broadcast may be lost.

use std::mem;

use tessera_proto::{
    client::{ChatChannel, ChatLine, DisconnectReason, server_message::Body as Message},
    cluster::{ChangeFeedPage, Cursor, Proclamation, ReadChangeFeed, Standing, job::Kind as Job},
};

use super::{ConnectionId, GatewayCore};

/// For up to this long, and a round trip, an account may play two characters, or play on when kicked.
const INTERVAL_MS: u64 = 500;

#[derive(Default)]
pub struct Reader {
    /// Where the next reading starts.
    after: Option<Cursor>,
    /// Where the last reading ended. Each starts one further back, since a database that crashes
    /// may give its last few commits' ids out again.
    last: Option<Cursor>,
    is_reading: bool,
    due_ms: u64,
}

impl Reader {
    /// A session's opening may be heard of after an entry that concerns it, so this can go back.
    pub fn read_after(&mut self, cursor: Cursor) {
        match &mut self.after {
            Some(after) => after.rewind_to(&cursor),
            None => self.after = Some(cursor),
        }
    }
}

impl GatewayCore {
    pub(super) fn read_bulletin(&mut self) {
        if self.bulletin.is_reading || self.now_ms < self.bulletin.due_ms {
            return;
        }
        // With nobody in the world, no entry is of interest.
        let cursor = self.bulletin.after.take().filter(|_| !self.sessions.is_empty());
        let wants_vacancies = self.entries.waiting() > 0;
        if cursor.is_some() || wants_vacancies {
            self.number_job(Job::ReadChangeFeed(ReadChangeFeed { cursor, wants_vacancies }));
            self.bulletin.is_reading = true;
            self.bulletin.due_ms = self.now_ms + INTERVAL_MS;
        }
    }

    pub(super) fn heed_bulletin(&mut self, bulletin: ChangeFeedPage) {
        let ChangeFeedPage { standings, cursor, proclamations, vacancies } = bulletin;
        self.bulletin.is_reading = false;
        let before = mem::replace(&mut self.bulletin.last, cursor.clone());
        before.into_iter().chain(cursor).for_each(|cursor| self.bulletin.read_after(cursor));
        self.fill_vacancies(vacancies);
        if standings.is_empty() && proclamations.is_empty() {
            return;
        }
        for id in self.players() {
            proclamations.iter().for_each(|proclamation| self.proclaim(id, proclamation));
            if let Some(standing) = self.session(id).and_then(|it| standings.get(&it.grant.account))
            {
                self.heed_standing(id, standing);
            }
        }
    }

    fn heed_standing(&mut self, id: ConnectionId, standing: &Standing) {
        let Some(session) = self.session(id) else { return };
        session.voice.muted_until_ms = standing.muted_until_ms;
        match &standing.ending {
            _ if standing.session < session.key.session => {}
            Some(ending) => self.end_with(id, ending.clone()),
            None if standing.session > session.key.session => self.end_replaced(id),
            None => {}
        }
    }

    fn proclaim(&mut self, id: ConnectionId, proclamation: &Proclamation) {
        let Proclamation { number, text, is_closing, spared } = proclamation;
        let Some(session) = self.session(id).filter(|it| it.last_proclamation < *number) else {
            return;
        };
        session.last_proclamation = *number;
        if !is_closing {
            let (channel, text) = (ChatChannel::Notice.into(), text.clone());
            self.send(id, Message::ChatLine(ChatLine { channel, text, ..ChatLine::default() }));
        } else if !spared.contains(&session.grant.account) {
            self.end(id, DisconnectReason::Maintenance, text);
        }
    }
}
