//! The life of one bot: it enters, plays until the window closes, and logs out. Its
//! scenario may have it leave and come back in between.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fastrand::Rng;
use tessera_proto::client::{DisconnectReason, LogOut, command::Action};
use tokio::sync::SemaphorePermit;

use super::{
    entering::{enter, record_error},
    meter::Meter,
    scenario::{Behaviour, Departure, SharedWorld, Turn},
    swarm::Swarm,
};
use crate::{Client, Error, Event, Session, connection::now};

/// How often a bot with nothing else to do looks whether the run is over.
const WINDOW_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Keeps the rush of log-outs out of the latency of the last commands.
const QUIET_BEFORE_LOG_OUT: Duration = Duration::from_millis(250);
/// Longer than a result may take, since the last save waits for the database too.
const LOG_OUT_TIMEOUT: Duration = Duration::from_secs(90);

pub async fn run(swarm: Arc<Swarm>, address: String, name: String, mut rng: Rng) {
    let Ok(permit) = swarm.entrance.acquire().await else { return };
    let mut entry = enter(&swarm, &address, &name, None).await;
    if entry.is_none() {
        return swarm.call_off();
    }
    drop(permit);
    swarm.record_entry();

    let mut behaviour = swarm.scenario.behaviour(now(), &mut rng);
    while let Some(client) = entry {
        let meter = Meter::new(&swarm, &name, client.session());
        let mut bot =
            Bot { swarm: &swarm, name: &name, client, meter, world: swarm.world(), download: None };
        let departure = bot.visit(&mut *behaviour, &mut rng).await;
        // The meter has counted the loss that a failed resume began with.
        let is_counted = bot.client.session().time_away(now()).is_some();
        let last_token = bot.hang_up();
        let token = match departure {
            Ok(Some(Departure::Drop)) => last_token,
            Ok(Some(Departure::LogOut)) => None,
            Ok(None) => return,
            Err(error) if is_counted => return swarm.record_loss(&name, error),
            Err(error) => return record_error(&swarm, &name, error),
        };
        entry = enter(&swarm, &address, &name, token.as_deref()).await;
        swarm.tally().counts.returns += u64::from(entry.is_some() && swarm.is_measuring(now()));
    }
}

/// A bot in one session.
struct Bot<'a> {
    swarm: &'a Swarm,
    name: &'a str,
    client: Client,
    meter: Meter<'a>,
    world: Arc<SharedWorld>,
    /// The permit that it holds while it downloads a reloaded world for all bots.
    download: Option<SemaphorePermit<'a>>,
}

impl Bot<'_> {
    /// Gives the way in which the bot leaves, if it is to come back.
    async fn visit(
        &mut self,
        behaviour: &mut dyn Behaviour,
        rng: &mut Rng,
    ) -> Result<Option<Departure>, Error> {
        let departure = self.play(behaviour, rng).await?;
        match departure {
            Some(Departure::Drop) => return Ok(departure),
            Some(Departure::LogOut) => {}
            None => self.watch_until(now() + QUIET_BEFORE_LOG_OUT).await?,
        }
        let is_unsettled = |session: &Session| {
            session.open_commands().next().is_some() || session.time_away(now()).is_some()
        };
        while is_unsettled(self.client.session()) {
            let event = self.client.next_event().await?;
            self.meter.handle_event(&event, self.client.session());
        }
        self.log_out().await.map(|()| departure)
    }

    /// Closes the socket, and gives the token to resume with.
    fn hang_up(self) -> Option<Vec<u8>> {
        self.meter.finish(now(), self.client.session());
        self.client.resume_token().map(<[u8]>::to_vec)
    }

    /// Until the behaviour departs, or else the window closes.
    async fn play(
        &mut self,
        behaviour: &mut dyn Behaviour,
        rng: &mut Rng,
    ) -> Result<Option<Departure>, Error> {
        let swarm = self.swarm;
        loop {
            self.follow_reload();
            let (now, session) = (now(), self.client.session());
            self.meter.advance(now, session);
            let soon = now + WINDOW_CHECK_INTERVAL;
            let check_at = swarm.window.get().map_or(soon, |window| window.end.min(soon));
            if now >= check_at || swarm.is_stopped() {
                return Ok(None);
            }
            let plan = behaviour.plan(Turn { now, session, world: &self.world, rng });
            if let Some(action) = plan.action {
                let command = self.client.send(action.clone())?;
                self.meter.handle_command(now, command, &action);
            }
            if plan.departure.is_some() {
                return Ok(plan.departure);
            }
            let wake_at = plan.next_turn_at.map_or(check_at, |turn_at| turn_at.min(check_at));
            while let Some(event) = self.next_event_before(wake_at).await?
                && !behaviour.needs_new_plan(&event, self.client.view())
            {}
        }
    }

    /// Takes newer content from the swarm, or fetches it for the swarm if no other bot does.
    fn follow_reload(&mut self) {
        let session = self.client.session_mut();
        if self.download.is_some() {
            match session.newest_content() {
                Ok(None) => return,
                Ok(Some(content)) => self.swarm.share_content(content),
                Err(_) => {}
            }
            session.follow_content(false);
            self.download = None;
        }
        let is_outdated = matches!(session.newest_content(), Ok(None));
        if !is_outdated && session.content_hash() == self.world.content.hash() {
            return;
        }
        // The permit is taken before the check, so that what its last holder fetched is not missed.
        let permit = is_outdated.then(|| self.swarm.download.try_acquire().ok()).flatten();
        self.world = self.swarm.world();
        self.meter.use_content(&self.world.content, session.view());
        session.offer_content(&self.world.content);
        self.download = permit.filter(|_| matches!(session.newest_content(), Ok(None)));
        session.follow_content(self.download.is_some());
    }

    /// Unlike [`Client::log_out`], it has every event checked to the last.
    async fn log_out(&mut self) -> Result<(), Error> {
        self.client.send(Action::LogOut(LogOut {}))?;
        match self.watch_until(now() + LOG_OUT_TIMEOUT).await {
            Err(Error::Disconnected { reason: DisconnectReason::LoggedOut, .. }) => Ok(()),
            // It was leaving anyway, so it has nothing to get back to.
            Err(error) if error.is_passing() => {
                self.swarm.record_disconnect(error);
                Ok(())
            }
            Err(error) => Err(error),
            Ok(()) => {
                let violation = format!("still connected {LOG_OUT_TIMEOUT:?} after logging out");
                self.swarm.record_violation(self.name, violation);
                Ok(())
            }
        }
    }

    async fn watch_until(&mut self, deadline: Instant) -> Result<(), Error> {
        while self.next_event_before(deadline).await?.is_some() {}
        Ok(())
    }

    async fn next_event_before(&mut self, deadline: Instant) -> Result<Option<Event>, Error> {
        let event = self.client.next_event_before(deadline).await?;
        Ok(event.inspect(|event| self.meter.handle_event(event, self.client.session())))
    }
}
