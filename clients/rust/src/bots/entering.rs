//! How a bot gets into the world, past gateways that are busy or away.

use std::time::Duration;

use tessera_proto::client::Refusal;
use tokio::time;

use super::swarm::Swarm;
use crate::{Client, Error, gateways::Gateways};

const ENTRY_TIMEOUT: Duration = Duration::from_secs(60);
const BUSY_RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// Tries again for as long as the gateway is busy.
pub async fn log_in(client: &mut Client, name: &str) -> Result<(), Error> {
    while is_busy(client.log_in_as_guest(name).await)? {
        time::sleep(BUSY_RETRY_INTERVAL).await;
    }
    Ok(())
}

/// Starts at `address`, and goes round the gateways that are away. `None` if the bot is lost.
pub async fn enter(
    swarm: &Swarm,
    address: &str,
    name: &str,
    token: Option<&[u8]>,
) -> Option<Client> {
    let mut others = Gateways::new(swarm.gateways.clone(), address)?;
    let attempts = async {
        let mut entry = enter_at(swarm, address, name, token).await;
        while let Some(error) = entry.as_ref().err().filter(|error| error.is_passing()) {
            record_if_disconnect(swarm, error);
            let (address, pause) = others.next_attempt();
            time::sleep(pause).await;
            entry = enter_at(swarm, &address, name, token).await;
        }
        entry
    };
    // Boxed, so that its state is not carried for the whole run.
    match Box::pin(time::timeout(ENTRY_TIMEOUT, attempts)).await {
        Ok(Ok(client)) => return Some(client),
        Ok(Err(error)) => record_error(swarm, name, error),
        Err(_) => swarm.record_loss(name, format_args!("not in after {ENTRY_TIMEOUT:?}")),
    }
    None
}

/// Resumes if it has a token, and else logs in.
async fn enter_at(
    swarm: &Swarm,
    address: &str,
    name: &str,
    token: Option<&[u8]>,
) -> Result<Client, Error> {
    let mut client = Client::open(address, swarm.tls.as_ref()).await?;
    client.session_mut().offer_content(&swarm.world().content);
    if token.is_none() {
        log_in(&mut client, name).await?;
    }
    while is_busy(match token {
        Some(token) => client.resume(token).await,
        None => client.enter_world().await,
    })? {
        time::sleep(BUSY_RETRY_INTERVAL).await;
    }
    client.resume_over(&swarm.gateways);
    Ok(client)
}

fn is_busy<T>(reply: Result<T, Error>) -> Result<bool, Error> {
    match reply {
        Err(Error::Refused { reason: Refusal::Busy, .. }) => Ok(true),
        other => other.map(|_| false),
    }
}

fn record_if_disconnect(swarm: &Swarm, error: &Error) {
    if !matches!(error, Error::Connect { .. } | Error::Refused { .. }) {
        swarm.record_disconnect(error);
    }
}

pub fn record_error(swarm: &Swarm, name: &str, error: Error) {
    record_if_disconnect(swarm, &error);
    swarm.record_loss(name, error);
}
