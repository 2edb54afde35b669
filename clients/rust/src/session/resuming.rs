//! Carries a session over to a new connection.

use std::time::{Duration, Instant};

use tessera_proto::{
    PROTOCOL_VERSION,
    client::{Hello, Resume, client_envelope::Body as Request},
};

use super::{Inbox, Session};
use crate::{Error, Event, Reply};

impl Session {
    /// Once [`Self::poll_event`] has given an error, starts afresh for a new connection to any
    /// gateway, with the request to resume in [`Self::outgoing`]. It gives the error back if that
    /// cannot help, or if the player is not in the world or is logging out.
    pub fn start_resuming(&mut self, now: Instant) -> Result<(), Error> {
        let Some(cause) = self.ended.clone() else { return Ok(()) };
        let token = match &self.resume_token {
            Some(it) if cause.is_passing() && !self.commands.is_logging_out() => it.token.clone(),
            _ => return Err(cause),
        };
        if self.lost_at.is_none() {
            self.lost_at = Some(now);
            self.events.push_back(Event::ConnectionLost { cause: cause.to_string() });
        }
        self.commands.interrupt(now, |outcome| self.events.push_back(Event::Outcome(outcome)));
        self.view.interrupt();
        self.clock.interrupt(now);
        self.reloading.interrupt();
        (self.inbox, self.outgoing, self.ended) = (Inbox::default(), Vec::new(), None);
        self.put(Request::Hello(Hello { protocol_version: PROTOCOL_VERSION }));
        self.put(Request::Resume(Resume { token }));
        Ok(())
    }

    /// How long the session has been without a working connection, if it is.
    pub fn time_away(&self, now: Instant) -> Option<Duration> {
        self.lost_at.map(|lost_at| now.saturating_duration_since(lost_at))
    }

    /// Replies on the way back answer this session's own requests, not the application's.
    pub(super) fn handle_reply_to_resume(&mut self, reply: Reply) {
        if let Reply::Refused(refused) = reply {
            self.handle_end(Error::Refused { reason: refused.reason(), detail: refused.detail });
        }
    }

    pub(super) fn finish_resuming_if_whole(&mut self, now: Instant) {
        if let Some(after) = self.time_away(now).filter(|_| self.view.is_complete()) {
            self.lost_at = None;
            self.events.push_back(Event::Resumed { after });
            for command in self.commands.release(now) {
                self.put(Request::Command(command));
            }
            self.fetch_next_chunk();
        }
    }
}

#[cfg(test)]
mod tests {
    use tessera_proto::client::{
        Entered, Respawn, ResumeToken, command::Action, server_message::Body,
    };

    use super::*;
    use crate::{
        Cell, Motion,
        script::{Script, snapshot},
    };

    #[test]
    fn the_time_away_counts_from_the_first_loss_and_sets_no_timer() {
        let mut script = Script::new();
        let resume = Some(ResumeToken::default());
        script.hear(0, [Body::Entered(Entered { character: None, resume })]);
        for time_ms in [100, 200] {
            script.session.handle_end(Error::Closed);
            script.session.start_resuming(script.at(time_ms)).unwrap();
        }
        script.session.command(script.at(200), Action::Respawn(Respawn {})).unwrap();
        assert_eq!(script.session.timeout(), None);
        let motion = Motion::resting(0, Cell::new(1, 1).centre(), 0);
        let events = script.hear(400, snapshot(1, &motion, &[]));
        assert_eq!(events.last(), Some(&Event::Resumed { after: Duration::from_millis(300) }));
    }
}
