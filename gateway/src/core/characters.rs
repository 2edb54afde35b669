//! An account lists, creates and deletes its characters, and enters the world with one.

use tessera_proto::{
    client::{CreateCharacter, Entered, Refusal, server_message::Body as Message},
    cluster::{
        ManageCharacters, NewCharacter, OpenSession, Whereabouts, job::Kind as Job,
        manage_characters::Change,
    },
};
use tessera_runtime::text;

use super::{
    ConnectionId, GatewayCore,
    chat::Voice,
    connection::{Account, Phase},
    names,
    requests::Denial,
    resume::Grant,
    session::{Session, SessionKey},
};

/// It goes to all who see the character, each time it comes into view.
const APPEARANCE_BYTES_MAX: usize = 256;

impl GatewayCore {
    pub(super) fn create_character(
        &mut self,
        id: ConnectionId,
        account: Account,
        create: CreateCharacter,
    ) {
        match self.read_new_character(account.id, create) {
            Ok(new) => self.manage_characters(id, account, Some(Change::Create(new))),
            Err((reason, detail)) => self.refuse(id, reason, detail),
        }
    }

    fn read_new_character(
        &mut self,
        account: u64,
        CreateCharacter { name, mut class, appearance }: CreateCharacter,
    ) -> Result<NewCharacter, Denial> {
        let name = Some(names::parse(&name).map_err(|rule| (Refusal::BadName, rule))?);
        if class.is_empty() {
            class = self.default_class();
        }
        if self.edition.world.class_id(&class).is_none() {
            return Err((Refusal::NoSuchClass, "the world has no such class"));
        }
        if appearance.len() > APPEARANCE_BYTES_MAX || text::spills(&appearance) {
            let rule =
                "an appearance has at most 256 bytes, and no control characters or piles of marks";
            return Err((Refusal::BadAppearance, rule));
        }
        if !self.accounts.creations.take(&account, self.now_ms) {
            return Err((
                Refusal::TooManyAttempts,
                "too many new characters: try again in a minute",
            ));
        }
        Ok(NewCharacter { name, class, appearance, characters_max: self.config.characters_max })
    }

    /// With no change, it only lists them.
    pub(super) fn manage_characters(
        &mut self,
        id: ConnectionId,
        account: Account,
        change: Option<Change>,
    ) {
        if !self.accounts.character_requests.take(&account.id, self.now_ms) {
            return self.refuse_for_rate(id, "too many requests about characters");
        }
        let manage = ManageCharacters { account: account.id, nonce: self.rng.u64(..), change };
        self.start_job(id, Job::ManageCharacters(manage));
        self.set_phase(id, Phase::Asking(account));
    }

    pub(super) fn enter_world(&mut self, id: ConnectionId, account: Account, character: u64) {
        if !self.take_entry(id, account.id) {
            return;
        }
        let open = OpenSession {
            account: account.id,
            character,
            default_name: account.name.clone(),
            default_class: self.default_class(),
            nonce: self.rng.u64(..),
            asked_ms: self.now_ms,
            is_behind_others: false,
        };
        self.trace_entry(id, "enter_world", account.trace);
        self.ask_to_enter(id, open);
        self.set_phase(id, Phase::Asking(account));
    }

    pub(super) fn start_playing(&mut self, id: ConnectionId, grant: Grant, found: &Whereabouts) {
        let character = found.character.clone().unwrap_or_default();
        let key = SessionKey { character: character.id, session: found.session };
        let (token, renew_ms) = self.issue_token(grant);
        let voice = Voice::new(&character.name, found.muted_until_ms);
        let session = Session::new(key, grant, renew_ms, voice, found.last_proclamation);
        self.sessions.insert(key, id);
        self.chat.join(&session, id);
        self.bulletin.read_after(found.cursor.clone().unwrap_or_default());
        self.set_phase(id, Phase::Playing(Box::new(session)));
        self.trace_character(id);
        self.send(
            id,
            Message::Entered(Entered { character: Some(character), resume: Some(token) }),
        );
        self.located(id, found);
    }

    fn default_class(&self) -> String {
        let world = &self.edition.world;
        world[world.start_class].key.clone()
    }
}
