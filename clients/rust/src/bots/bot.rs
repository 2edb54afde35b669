//! The life of one bot: it enters, plays until the window closes, and logs out.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fastrand::Rng;
use tessera_proto::client::{DisconnectReason, LogOut, Refusal, command::Action};
use tokio::time;

use super::{meter::Meter, scenario::Turn, swarm::Swarm};
use crate::{Client, Error, Event, connection::now};

const ENTRY_TIMEOUT: Duration = Duration::from_secs(60);
const BUSY_RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// How often a bot with nothing else to do looks whether the window has been set.
const WINDOW_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Keeps the rush of log-outs out of the latency of the last commands.
const QUIET_BEFORE_LOG_OUT: Duration = Duration::from_millis(250);
const LOG_OUT_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn run(swarm: Arc<Swarm>, address: String, name: String, rng: Rng) {
    let Ok(permit) = swarm.entrance.acquire().await else { return };
    // Boxed, so that its state is not carried for the whole run.
    let entry = Box::pin(time::timeout(ENTRY_TIMEOUT, enter(&swarm, &address, &name))).await;
    let Ok(Ok(client)) = entry else {
        match entry {
            Ok(Err(error)) => record_error(&swarm, &name, error),
            _ => swarm.record_loss(&name, format_args!("not in after {ENTRY_TIMEOUT:?}")),
        }
        return swarm.call_off();
    };
    drop(permit);
    swarm.record_entry();

    let meter = Meter::new(&swarm, &name, client.session());
    let mut bot = Bot { swarm: &swarm, name: &name, client, meter };
    if let Err(error) = bot.live(rng).await {
        record_error(&swarm, &name, error);
    }
    bot.meter.finish(now(), bot.client.session());
}

/// Tries again for as long as the gateway is busy.
pub async fn log_in(client: &mut Client, name: &str) -> Result<(), Error> {
    while is_busy(client.log_in_as_guest(name).await)? {
        time::sleep(BUSY_RETRY_INTERVAL).await;
    }
    Ok(())
}

async fn enter(swarm: &Swarm, address: &str, name: &str) -> Result<Client, Error> {
    let mut client = Client::connect(address).await?;
    client.use_content(&swarm.atlas.content)?;
    log_in(&mut client, name).await?;
    while is_busy(client.enter_world().await)? {
        time::sleep(BUSY_RETRY_INTERVAL).await;
    }
    Ok(client)
}

fn is_busy<T>(reply: Result<T, Error>) -> Result<bool, Error> {
    match reply {
        Err(Error::Refused { reason: Refusal::Busy, .. }) => Ok(true),
        other => other.map(|_| false),
    }
}

fn record_error(swarm: &Swarm, name: &str, error: Error) {
    let never_played =
        matches!(error, Error::Connect { .. } | Error::Refused { .. } | Error::OtherContent);
    swarm.tally().counts.disconnects += u64::from(!never_played);
    swarm.record_loss(name, error);
}

struct Bot<'a> {
    swarm: &'a Swarm,
    name: &'a str,
    client: Client,
    meter: Meter<'a>,
}

impl Bot<'_> {
    async fn live(&mut self, rng: Rng) -> Result<(), Error> {
        self.play(rng).await?;
        self.watch_until(now() + QUIET_BEFORE_LOG_OUT).await?;
        while self.client.session().open_commands().next().is_some() {
            let event = self.client.next_event().await?;
            self.meter.handle_event(&event, self.client.session());
        }
        self.log_out().await
    }

    async fn play(&mut self, mut rng: Rng) -> Result<(), Error> {
        let swarm = self.swarm;
        let mut behaviour = swarm.scenario.behaviour(now(), &mut rng);
        loop {
            let (now, session) = (now(), self.client.session());
            self.meter.advance(now, session);
            let check_at = swarm.window.get().map_or(now + WINDOW_CHECK_INTERVAL, |it| it.end);
            if now >= check_at {
                return Ok(());
            }
            let plan = behaviour.plan(Turn { now, session, atlas: &swarm.atlas, rng: &mut rng });
            if let Some(action) = plan.action {
                self.client.send(action)?;
                swarm.tally().counts.commands += u64::from(swarm.is_measuring(now));
            }
            let wake_at = plan.next_turn_at.map_or(check_at, |turn_at| turn_at.min(check_at));
            while let Some(event) = self.next_event_before(wake_at).await?
                && !behaviour.is_roused_by(&event, self.client.view())
            {}
        }
    }

    /// Unlike [`Client::log_out`], it has every event checked to the last.
    async fn log_out(&mut self) -> Result<(), Error> {
        self.client.send(Action::LogOut(LogOut {}))?;
        match self.watch_until(now() + LOG_OUT_TIMEOUT).await {
            Err(Error::Disconnected { reason: DisconnectReason::LoggedOut, .. }) => Ok(()),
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
