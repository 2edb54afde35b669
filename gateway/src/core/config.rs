//! What an operator decides for the gateway's core.

use tessera_runtime::Settings;
use tessera_world::Rate;

use crate::core::limits::UNANSWERED_COMMANDS_MAX;

/// A client that resumes may send all its unanswered commands again at once. This is twice that.
const COMMANDS_BURST: u64 = 2 * UNANSWERED_COMMANDS_MAX as u64;

#[derive(Clone, Debug)]
pub struct Config {
    pub tick_ms: u64,
    /// With 0, no pings are sent.
    pub ping_interval_ms: u64,
    /// With 0, there is no time-out.
    pub silence_timeout_ms: u64,
    pub commands: Rate,
    pub anonymous_max: usize,
    /// With 0, there is no time-out.
    pub log_in_timeout_ms: u64,
    pub guests: bool,
    pub passwords: bool,
    pub registration: bool,
    pub jwt: bool,
    pub attempts_per_account: Rate,
    pub attempts_per_address: Rate,
    pub exempt_loopback: bool,
    pub characters_max: u32,
    pub resume_token_ms: u64,
    pub chat_line_chars_max: usize,
    pub chat_lines: Rate,
}

impl From<&Settings> for Config {
    fn from(Settings { accounts, chat, cluster, gateway, jwt, .. }: &Settings) -> Self {
        Self {
            tick_ms: cluster.tick_ms.0.into(),
            ping_interval_ms: gateway.ping_interval_ms.0.into(),
            silence_timeout_ms: gateway.silence_timeout_ms.0.into(),
            commands: Rate {
                burst: COMMANDS_BURST,
                interval_ms: 1000u32.checked_div(gateway.commands_per_s.0).unwrap_or(0).into(),
            },
            anonymous_max: gateway.anonymous_max.0 as usize,
            log_in_timeout_ms: gateway.log_in_timeout_ms.0.into(),
            guests: gateway.guests,
            passwords: accounts.passwords,
            registration: accounts.takes_registrations(jwt),
            jwt: jwt.algorithm.is_some(),
            attempts_per_account: Rate::per_minute(accounts.attempts_per_account.0.into()),
            attempts_per_address: Rate::per_minute(accounts.attempts_per_address.0.into()),
            exempt_loopback: gateway.exempt_loopback,
            characters_max: accounts.characters_max.0,
            resume_token_ms: accounts.resume_token_ms.0.into(),
            chat_line_chars_max: chat.line_chars_max.0 as usize,
            chat_lines: Rate {
                burst: chat.burst_lines.0.into(),
                interval_ms: chat.line_interval_ms.0.into(),
            },
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}
