//! An account lists, creates and deletes its characters, and enters the world with one.

use tessera_proto::{
    client::{CreateCharacter, Refusal},
    cluster::{
        ManageCharacters, NewCharacter, OpenSession, job::Kind as Job, manage_characters::Change,
    },
};
use tessera_runtime::text;
use tessera_world::World;

use super::{Account, Denial, LogIns, Phase, QUEUED_MAX, refuse, refuse_for_rate};
use crate::core::{
    context::Context, io::ConnectionId, names, nodes::AdmissionQueue, writing::Handled,
};

/// The appearance goes to all who see the character, each time that it comes into view.
const APPEARANCE_BYTES_MAX: usize = 256;

impl LogIns {
    pub(super) fn create_character(
        &mut self,
        id: ConnectionId,
        account: Account,
        create: CreateCharacter,
        world: &World,
        cx: &mut Context,
    ) -> Handled {
        match read_new_character(create, world, cx.config().characters_max) {
            Err(denial) => refuse(id, denial, cx),
            Ok(_) if !self.allowances.take_creation(account.id, cx.now_ms()) => {
                let detail = "too many new characters: try again in a minute";
                refuse(id, (Refusal::TooManyAttempts, detail), cx)
            }
            Ok(new) => self.manage_characters(id, account, Some(Change::Create(new)), cx),
        }
    }

    /// With no change, it only lists the characters.
    pub(super) fn manage_characters(
        &mut self,
        id: ConnectionId,
        account: Account,
        change: Option<Change>,
        cx: &mut Context,
    ) -> Handled {
        if !self.allowances.take_character_request(account.id, cx.now_ms()) {
            return refuse_for_rate(id, "too many requests about characters", cx);
        }
        let manage = ManageCharacters { account: account.id, nonce: self.rng.u64(..), change };
        cx.start_job(id, Job::ManageCharacters(manage));
        self.set_phase(id, Phase::Asking(account), cx);
        Ok(())
    }

    pub(super) fn enter_world(
        &mut self,
        id: ConnectionId,
        account: Account,
        character: u64,
        world: &World,
        cx: &mut Context,
    ) -> Handled {
        if !self.allowances.take_entry(account.id, cx.now_ms()) {
            return refuse_for_rate(id, "the account has entered too often", cx);
        }
        let open = OpenSession {
            account: account.id,
            character,
            default_name: account.name.clone(),
            default_class: default_class(world),
            nonce: self.rng.u64(..),
            asked_ms: cx.now_ms(),
            is_behind_others: false,
        };
        cx.traces.begin_entry(id, "enter_world", account.trace);
        self.entries.ask(id, open, cx);
        self.set_phase(id, Phase::Asking(account), cx);
        Ok(())
    }

    /// The database has answered that the world is full.
    pub(super) fn wait_for_vacancy(
        &mut self,
        id: ConnectionId,
        account: Account,
        admission: &AdmissionQueue,
        cx: &mut Context,
    ) -> Handled {
        if self.entries.wait(id, self.queued(admission) < QUEUED_MAX) {
            return Ok(());
        }
        self.set_phase(id, Phase::LoggedIn(account), cx);
        self.refused_as_busy += 1;
        refuse(id, (Refusal::Busy, "the world is full, and too many are waiting"), cx)
    }

    pub fn wants_vacancies(&self) -> bool {
        self.entries.waiting() > 0
    }

    /// The world has room for this many more players.
    pub fn fill_vacancies(&mut self, vacancies: u64, cx: &mut Context) {
        self.entries.retry(vacancies, cx);
    }
}

fn read_new_character(
    CreateCharacter { name, mut class, appearance }: CreateCharacter,
    world: &World,
    characters_max: u32,
) -> Result<NewCharacter, Denial> {
    let name = Some(names::parse(&name).map_err(|rule| (Refusal::BadName, rule))?);
    if class.is_empty() {
        class = default_class(world);
    }
    if world.class_id(&class).is_none() {
        return Err((Refusal::NoSuchClass, "the world has no such class"));
    }
    if appearance.len() > APPEARANCE_BYTES_MAX || text::spills(&appearance) {
        let rule =
            "an appearance has at most 256 bytes, and no control characters or piles of marks";
        return Err((Refusal::BadAppearance, rule));
    }
    Ok(NewCharacter { name, class, appearance, characters_max })
}

fn default_class(world: &World) -> String {
    world[world.start_class].key.clone()
}
