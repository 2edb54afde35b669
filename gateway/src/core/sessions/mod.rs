//! Which character each connection plays, and the tokens with which it can resume.

mod tokens;

use rustc_hash::FxHashMap;
use tessera_proto::{
    client::{Disconnect, DisconnectReason, Entered, ResumeToken},
    cluster::{CloseSession, Name, SigningKey, Whereabouts, job::Kind as Job},
};

pub use self::tokens::Grant;
use self::tokens::Signer;
use crate::core::{io::ConnectionId, names, writing::disconnect};

/// How the database and the zone nodes name a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SessionKey {
    pub character: u64,
    /// It rises with each entry and resume of the account.
    pub session: u64,
}

pub struct Sessions {
    by_connection: FxHashMap<ConnectionId, Session>,
    connections: FxHashMap<SessionKey, ConnectionId>,
    signer: Signer,
    token_life_ms: u64,
}

/// One connection's stay in the world.
pub struct Session {
    key: SessionKey,
    name: Name,
    grant: Grant,
    /// When the client is due its next resume token.
    renew_ms: u64,
    /// Announcements up to this number have been applied, or were made before the session began.
    last_announcement: u64,
}

/// The last message of a session whose account has opened a newer one.
pub fn replaced() -> Disconnect {
    disconnect(DisconnectReason::Replaced, "the account entered on another connection")
}

impl Sessions {
    pub fn new(key: &SigningKey, token_life_ms: u64) -> Self {
        Self {
            by_connection: FxHashMap::default(),
            connections: FxHashMap::default(),
            signer: Signer::new(&key.key),
            token_life_ms,
        }
    }

    /// Records a session that the database has opened. Also returns the message for the client.
    pub fn open(
        &mut self,
        id: ConnectionId,
        grant: Grant,
        found: &Whereabouts,
        now_ms: u64,
    ) -> (&Session, Entered) {
        let character = found.character.clone().unwrap_or_default();
        let mut session = Session {
            key: SessionKey { character: character.id, session: found.session },
            name: Name { shown: character.name.clone(), folded: names::fold(&character.name) },
            grant,
            renew_ms: now_ms,
            last_announcement: found.last_proclamation,
        };
        let token = session.issue_token(&self.signer, self.token_life_ms, now_ms);
        self.connections.insert(session.key, id);
        let former = self.by_connection.insert(id, session);
        assert!(former.is_none(), "a connection enters the world only once");
        (&self.by_connection[&id], Entered { character: Some(character), resume: Some(token) })
    }

    pub fn remove(&mut self, id: ConnectionId) -> Option<Session> {
        let session = self.by_connection.remove(&id)?;
        self.connections.remove(&session.key);
        Some(session)
    }

    pub fn get(&self, id: ConnectionId) -> Option<&Session> {
        self.by_connection.get(&id)
    }

    pub fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Session> {
        self.by_connection.get_mut(&id)
    }

    pub fn connection_of(&self, key: SessionKey) -> Option<ConnectionId> {
        self.connections.get(&key).copied()
    }

    /// The connections that are in the world, in order. It is a copy, since serving one may end it.
    pub fn players(&self) -> Vec<ConnectionId> {
        let mut players = Vec::from_iter(self.connections.values().copied());
        players.sort_unstable();
        players
    }

    pub fn count(&self) -> usize {
        self.connections.len()
    }

    /// Returns `None` if the token has expired, or no gateway signed it.
    pub fn verify_token(&self, token: &[u8], now_ms: u64) -> Option<Grant> {
        self.signer.verify(token, now_ms)
    }

    /// Returns a new token if the session is due one.
    pub fn renew_token(&mut self, id: ConnectionId, now_ms: u64) -> Option<ResumeToken> {
        let session = self.by_connection.get_mut(&id).filter(|it| it.renew_ms <= now_ms)?;
        Some(session.issue_token(&self.signer, self.token_life_ms, now_ms))
    }
}

impl Session {
    pub fn key(&self) -> SessionKey {
        self.key
    }

    /// The character's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn account(&self) -> u64 {
        self.grant.account
    }

    pub fn renew_ms(&self) -> u64 {
        self.renew_ms
    }

    /// Returns whether the announcement is new to this session, and notes that it no longer is.
    pub fn take_announcement(&mut self, number: u64) -> bool {
        let is_new = self.last_announcement < number;
        self.last_announcement = self.last_announcement.max(number);
        is_new
    }

    /// The job after which the database refuses this session's resume tokens.
    pub fn closing_job(&self) -> Job {
        Job::CloseSession(CloseSession { account: self.grant.account, session: self.key.session })
    }

    fn issue_token(&mut self, signer: &Signer, life_ms: u64, now_ms: u64) -> ResumeToken {
        self.renew_ms = now_ms + life_ms / 2;
        signer.sign(self.grant, now_ms + life_ms)
    }
}
