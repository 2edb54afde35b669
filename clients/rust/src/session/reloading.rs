//! Keeps the content the same as the gateway's. What changed is fetched a chunk at a time while
//! play goes on, and takes effect all at once.

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use tessera_proto::client::{
    AssetChunk, ContentChanged, Refusal, client_envelope::Body as Request,
};

use super::Session;
use crate::{Content, Download, Error, Event, Reply};

/// After a fetch is refused for its rate. A gateway allows a few more chunks each second.
const RATE_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Reloading {
    /// What the gateway last said that it serves.
    served: ContentChanged,
    held: Option<Content>,
    /// What is being put together. If a later reload has overtaken it, its maps may still serve.
    next: Option<Content>,
    download: Option<Download>,
    /// Holds off fetching until the gateway next names its content.
    failure: Option<Error>,
    paused_until: Option<Instant>,
    is_following: bool,
    line: Line,
}

/// What is true of one connection. A refusal names no request, but fetches are answered in order.
#[derive(Default)]
struct Line {
    is_logged_in: bool,
    /// Whether the application awaits the answer to a request other than a fetch.
    is_asking: bool,
    /// The application's own fetches that await their answers.
    other_fetches: u64,
    /// If a chunk is awaited, how many of those will be answered first.
    fetches_ahead: Option<u64>,
}

impl Session {
    /// Starts to fetch the manifest and every map, once logged in, and does so again for what each
    /// reload changes. Each time ends in [`Event::ContentChanged`] or [`Event::ContentFailed`].
    pub fn fetch_content(&mut self) -> Result<(), Error> {
        self.check_open()?;
        if !self.reloading.line.is_logged_in && self.lost_at.is_none() {
            let detail = "log in before fetching content".into();
            return Err(Error::Refused { reason: Refusal::OutOfTurn, detail });
        }
        self.reloading.failure = None;
        self.follow_content(true);
        Ok(())
    }

    /// As [`Self::fetch_content`], but starts from content that any client fetched. If the gateway
    /// serves the same, it takes effect now, with no event. If not, only what differs is fetched.
    pub fn use_content(&mut self, content: &Content) {
        self.offer_content(content);
        self.follow_content(true);
    }

    /// Whole, and during a reload still that of before.
    pub fn content(&self) -> Option<&Content> {
        self.reloading.held.as_ref()
    }

    /// Names the manifest that the gateway serves. Empty before the `Welcome`.
    pub fn content_hash(&self) -> &[u8] {
        &self.reloading.served.content_hash
    }

    /// `None` while it is missing or out of date, and an error if fetching it has failed.
    pub(crate) fn newest_content(&self) -> Result<Option<&Content>, Error> {
        match &self.reloading.failure {
            Some(failure) => Err(failure.clone()),
            None => Ok(self.content().filter(|_| self.reloading.is_newest())),
        }
    }

    /// As [`Self::use_content`], for sessions that leave fetching to one of their number.
    pub(crate) fn offer_content(&mut self, content: &Content) {
        self.reloading.next = Some(content.clone());
        self.swap_content_if_whole();
    }

    pub(crate) fn follow_content(&mut self, is_following: bool) {
        self.reloading.is_following = is_following;
        self.fetch_next_chunk();
    }

    pub(super) fn handle_served(&mut self, served: ContentChanged) {
        let reloading = &mut self.reloading;
        (reloading.served, reloading.failure) = (served, None);
        if reloading.is_newest() {
            self.view.set_edition(reloading.served.edition);
        }
        self.advance_reload();
    }

    /// Gives the reply back unless it answers a fetch of this module's.
    pub(super) fn take_own_reply(&mut self, reply: Reply) -> Option<Reply> {
        let line = &mut self.reloading.line;
        let answer = match &reply {
            Reply::AssetChunk(chunk) => Ok(chunk),
            Reply::Refused(it) if line.is_about_fetch(it.reason()) => {
                Err(Error::Refused { reason: it.reason(), detail: it.detail.clone() })
            }
            Reply::LoggedIn(_) | Reply::Entered(_) => {
                (line.is_logged_in, line.is_asking) = (true, false);
                self.fetch_next_chunk();
                return Some(reply);
            }
            Reply::CharacterList(_) | Reply::Refused(_) => {
                line.is_asking = false;
                return Some(reply);
            }
            Reply::Welcome(_) => return Some(reply),
        };
        if !line.take_turn() {
            return Some(reply);
        }
        if let Err(Error::Refused { reason: Refusal::TooManyAttempts, .. }) = answer {
            self.reloading.paused_until = Some(self.received_at + RATE_PAUSE);
        } else if let Err(failure) = self.reloading.handle_answer(answer) {
            self.events.push_back(Event::ContentFailed { cause: failure.to_string() });
            self.reloading.failure = Some(failure);
        }
        self.advance_reload();
        None
    }

    pub(super) fn fetch_next_chunk(&mut self) {
        if self.lost_at.is_none()
            && let Some(request) = self.reloading.poll_request()
        {
            self.put(request);
        }
    }

    pub(super) fn end_fetch_pause_if_due(&mut self, now: Instant) {
        if self.reloading.paused_until.take_if(|until| *until <= now).is_some() {
            self.fetch_next_chunk();
        }
    }

    fn advance_reload(&mut self) {
        if self.swap_content_if_whole() {
            self.events.push_back(Event::ContentChanged);
        }
        self.fetch_next_chunk();
    }

    fn swap_content_if_whole(&mut self) -> bool {
        let reloading = &mut self.reloading;
        let is_wanted = !reloading.is_newest();
        let Some(content) = reloading.next.take_if(|next| {
            is_wanted
                && next.hash() == reloading.served.content_hash
                && next.missing_map().is_none()
        }) else {
            return false;
        };
        content.furnish(&mut self.view);
        self.view.set_edition(reloading.served.edition);
        (reloading.held, reloading.failure) = (Some(content), None);
        true
    }
}

impl Reloading {
    pub fn note_request(&mut self, request: &Request) {
        match request {
            Request::FetchAsset(_) => self.line.other_fetches += u64::from(self.line.is_logged_in),
            Request::Hello(_) | Request::Ping(_) | Request::Pong(_) | Request::Command(_) => {}
            _ => self.line.is_asking = true,
        }
    }

    pub fn paused_until(&self) -> Option<Instant> {
        self.paused_until
    }

    /// The connection is lost. A download goes on from where it was.
    pub fn interrupt(&mut self) {
        self.line = Line::default();
    }

    fn is_newest(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.hash() == self.served.content_hash)
    }

    fn missing_asset(&self) -> Option<&[u8]> {
        match &self.next {
            _ if self.is_newest() => None,
            Some(next) if next.hash() == self.served.content_hash => next.missing_map(),
            _ => Some(&self.served.content_hash),
        }
    }

    fn poll_request(&mut self) -> Option<Request> {
        let is_free = self.line.is_logged_in && self.line.fetches_ahead.is_none();
        if !is_free || !self.is_following || self.failure.is_some() || self.paused_until.is_some() {
            return None;
        }
        let download = self.take_download().or_else(|| self.missing_asset().map(Download::new))?;
        self.line.fetches_ahead = Some(self.line.other_fetches);
        Some(Request::FetchAsset(self.download.insert(download).request()))
    }

    /// `None` also if a later reload has made it needless.
    fn take_download(&mut self) -> Option<Download> {
        self.download.take().filter(|download| Some(download.hash()) == self.missing_asset())
    }

    fn handle_answer(&mut self, answer: Result<&AssetChunk, Error>) -> Result<(), Error> {
        let Some(mut download) = self.take_download() else { return Ok(()) };
        let Some(asset) = download.handle_chunk(answer?)? else {
            self.download = Some(download);
            return Ok(());
        };
        if let Some(next) = self.next.as_mut().filter(|it| it.hash() == self.served.content_hash) {
            return next.add_map(&asset);
        }
        let mut next = Content::from_manifest(&asset)?;
        self.held.iter().chain(&self.next).for_each(|other| next.share_maps_of(other));
        self.next = Some(next);
        Ok(())
    }
}

impl Line {
    /// Any request can be over a rate, so that refusal goes to the application if it is asking.
    fn is_about_fetch(&self, reason: Refusal) -> bool {
        reason == Refusal::NoSuchAsset || (reason == Refusal::TooManyAttempts && !self.is_asking)
    }

    /// Counts an answer to a fetch, and gives whether it is the awaited one.
    fn take_turn(&mut self) -> bool {
        let is_awaited = self.fetches_ahead == Some(0);
        self.fetches_ahead = self.fetches_ahead.and_then(|ahead| ahead.checked_sub(1));
        self.other_fetches = self.other_fetches.saturating_sub(u64::from(!is_awaited));
        is_awaited
    }
}
