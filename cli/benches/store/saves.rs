//! How long a stored state stays in the database after it has stopped being true.
//!
//! A character that has not changed is not saved, so the time between two saves says nothing by
//! itself. But timers are stored as the time that remains of them. So a state in which a timer runs
//! is out of date at once, and only such states count here.

use std::{
    collections::HashMap,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::ensure;
use prost::Message;
use tessera_proto::stored::CharacterState;

use crate::database::Database;

/// The figure is off by at most this. Looking more often would load the database.
const POLL: Duration = Duration::from_millis(100);

struct Seen {
    state: Vec<u8>,
    since: Instant,
    has_timer: bool,
}

/// Watches for `duration`. Gives the longest time for which any such state was the stored one.
pub fn longest_stale(database: &Database, duration: Duration) -> anyhow::Result<Duration> {
    let end = Instant::now() + duration;
    let (mut seen, mut longest) = (HashMap::<i64, Seen>::new(), Duration::ZERO);
    while Instant::now() < end {
        let now = Instant::now();
        for (character, state) in database.held_characters()? {
            let last = seen.get(&character);
            if let Some(last) = last.filter(|last| last.has_timer) {
                longest = longest.max(now - last.since);
            }
            if last.is_none_or(|last| last.state != state) {
                seen.insert(character, Seen { has_timer: has_timer(&state)?, state, since: now });
            }
        }
        sleep(end.min(now + POLL).saturating_duration_since(Instant::now()));
    }
    ensure!(!longest.is_zero(), "no fighting character was saved");
    Ok(longest)
}

fn has_timer(state: &[u8]) -> anyhow::Result<bool> {
    let vitals = CharacterState::decode(state)?.vitals.unwrap_or_default();
    Ok(vitals.combat_remaining_ms > 0 || !vitals.cooldowns_remaining_ms.is_empty())
}
