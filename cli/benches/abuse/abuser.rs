//! One abusive client. It is new for each kind, so it starts with all its allowances unspent.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Context;
use tessera_client::{
    Client, Error, Event,
    proto::{LogOut, UseDoor, command::Action},
};
use tokio::time;

use crate::{
    kinds::{Kind, Turn},
    yard,
};

/// The gateway's default limit on commands, with a few of the burst left to spare.
const INTERVAL: Duration = Duration::from_millis(10);
const BURST: usize = 250;
/// The burst is spent only while fewer are open, since past the bound on open commands it would be wasted.
const OPEN_IN_BURST_MAX: usize = 100;
const PREPARATION_INTERVAL: Duration = Duration::from_millis(300);
const PREPARATIONS_MAX: usize = 100;

const SUCCESS: &str = "Ok";
/// The label of all that is sent only so that the kind's own command can succeed.
const PREPARATION: &str = "other commands";

/// How often each answer was given.
pub type Results = BTreeMap<String, u64>;

pub struct Abuser {
    game: String,
    kind: Kind,
    index: usize,
    name: String,
    partner: String,
    client: Client,
    results: Results,
}

impl Abuser {
    /// `serial` tells its name from those of earlier abusers.
    pub async fn enter(
        game: String,
        kind: Kind,
        serial: usize,
        index: usize,
    ) -> anyhow::Result<Self> {
        let [name, partner] = [index, index ^ 1].map(|index| format!("Abuser{serial}x{index}"));
        let client = match kind {
            Kind::ListCharacters | Kind::CreateCharacter | Kind::FetchAsset => {
                let mut client = yard::log_in(&game, &name).await?;
                client.fetch_content().await?;
                client
            }
            Kind::MoveFar => yard::enter(&game, &name, None).await?,
            _ => yard::enter(&game, &name, Some(yard::abuser_cell(index))).await?,
        };
        let mut abuser = Self { game, kind, index, name, partner, client, results: Results::new() };
        if kind == Kind::ChatParty {
            abuser.form_party().await?;
        }
        Ok(abuser)
    }

    /// Waits for the start, abuses until the end, and leaves.
    pub async fn run(mut self, start: Instant, end: Instant) -> anyhow::Result<Results> {
        while self.client.next_event_before(start).await?.is_some() {}
        match self.kind {
            Kind::Nothing => yard::idle(&mut self.client, end - start).await?,
            _ if self.client.view().you().is_some()
                && self.turn(0).command(self.kind).is_some() =>
            {
                self.send_commands(start, end).await?;
            }
            _ => self.send_requests(end).await?,
        }
        if self.client.view().you().is_some() {
            self.leave().await?;
        }
        Ok(self.results)
    }

    fn turn(&self, step: usize) -> Turn<'_> {
        Turn { client: &self.client, index: self.index, partner: &self.partner, step }
    }

    fn count(&mut self, answer: String) {
        *self.results.entry(answer).or_default() += 1;
    }

    async fn form_party(&mut self) -> anyhow::Result<()> {
        for _ in 0..PREPARATIONS_MAX {
            yard::idle(&mut self.client, PREPARATION_INTERVAL).await?;
            if self.client.view().inventory().is_some_and(|it| it.party.is_some()) {
                return Ok(());
            } else if let Some(action) = self.turn(0).preparation(self.kind) {
                self.client.send(action)?;
            }
        }
        anyhow::bail!("{} found no party", self.name)
    }

    /// Returns once every command has its result.
    async fn send_commands(&mut self, start: Instant, end: Instant) -> anyhow::Result<()> {
        let mut due_at = start + INTERVAL.mul_f64(fastrand::f64());
        let (mut burst, mut step, mut preparing) = (BURST, 0, None);
        loop {
            let (now, open) = (Instant::now(), self.client.session().open_commands().count());
            if now >= end && open == 0 {
                return Ok(());
            }
            let is_due = now >= due_at;
            if is_due {
                due_at += INTERVAL;
            }
            let is_allowed = match self.kind.takes_turns() {
                true => is_due && open == 0,
                false => is_due || (burst > 0 && open < OPEN_IN_BURST_MAX),
            };
            if now < end && is_allowed {
                let turn = self.turn(step);
                let action = turn.preparation(self.kind).or_else(|| turn.command(self.kind));
                let action = action.expect("the kind is one of commands");
                let is_preparation = !self.kind.is_about(&action);
                let command = self.client.send(action)?;
                preparing = is_preparation.then_some(command);
                (burst, step) = (burst - usize::from(!is_due), step + 1);
                continue;
            }
            while let Some(event) = self.client.next_event_before(due_at).await? {
                let Event::Outcome(outcome) = event else { continue };
                step = step.saturating_sub(outcome.applied().is_err().into());
                match preparing.take_if(|command| *command == outcome.command) {
                    Some(_) => self.count(PREPARATION.into()),
                    None => self.count(format!("{:?}", outcome.code)),
                }
            }
        }
    }

    /// Each waits for the answer to the one before, as the protocol's states require.
    async fn send_requests(&mut self, end: Instant) -> anyhow::Result<()> {
        let mut turns = time::interval(INTERVAL);
        while turns.tick().await.into_std().max(Instant::now()) < end {
            match self.request().await {
                Ok(()) => self.count(SUCCESS.into()),
                Err(Error::Refused { reason, .. }) => self.count(format!("{reason:?}")),
                Err(Error::Rejected(code)) => self.count(format!("{code:?}")),
                Err(error) => return Err(error).context(self.kind.name()),
            }
        }
        Ok(())
    }

    async fn request(&mut self) -> Result<(), Error> {
        match self.kind {
            Kind::LogOut => {
                if self.client.view().you().is_some() {
                    self.client.log_out().await?;
                }
                self.client = Client::connect(&self.game).await?;
                self.client.log_in_as_guest(&self.name).await?;
                self.client.enter_world().await.map(drop)
            }
            Kind::Resume => {
                let token = self.client.resume_token().expect("it has entered").to_vec();
                let mut client = Client::connect(&self.game).await?;
                client.resume(&token).await?;
                self.client = client;
                Ok(())
            }
            Kind::ListCharacters => self.client.characters().await.map(drop),
            Kind::CreateCharacter => {
                let character = self.client.create_character(&self.name, "", "").await?;
                self.client.delete_character(character.id).await
            }
            Kind::FetchAsset => {
                let space = self.client.content().and_then(|content| content.space("overworld"));
                let hash = space.expect("it has fetched the demo").map_hash.to_vec();
                self.client.fetch_asset(&hash).await.map(drop)
            }
            kind => unreachable!("{kind:?} is a stream of commands"),
        }
    }

    /// It leaves the yard as it found it, but for litter.
    async fn leave(&mut self) -> anyhow::Result<()> {
        if self.kind == Kind::UseDoor {
            let door = yard::door_of(self.index);
            yard::idle(&mut self.client, PREPARATION_INTERVAL).await?;
            if self.client.view().is_door_open(&door) == Some(false) {
                yard::insist(&mut self.client, Action::UseDoor(UseDoor { door, open: true }))
                    .await?;
            }
        }
        if self.client.view().player().is_some_and(|player| !player.is_dead()) {
            yard::insist(&mut self.client, yard::go_to(yard::exit_cell(self.index))).await?;
        }
        yard::insist(&mut self.client, Action::LogOut(LogOut {})).await
    }
}
