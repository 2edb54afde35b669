//! What the core tells of its queues. It only counts; the shell publishes.

use tessera_runtime::metrics::QueueStats;

use super::{
    GatewayCore, Refusals, connection::Phase, queue::QUEUED_MAX, session::UNANSWERED_COMMANDS_MAX,
    writing::BACKLOG_BYTES_MAX,
};

#[derive(Default)]
pub struct Tally {
    pub commands: u64,
    pub refused_commands: u64,
    pub refused_log_ins: u64,
    pub dropped_slow: u64,
    pub refusals: Refusals,
}

impl GatewayCore {
    /// It looks at every connection.
    pub fn queues(&self) -> [QueueStats; 5] {
        let Tally { refused_commands, refused_log_ins, dropped_slow, .. } = self.tally;
        let backlogs = self.connections.values().map(|connection| connection.buffer.len());
        let commands = self.connections.values().map(|connection| match &connection.phase {
            Phase::Playing(session) => session.unanswered(),
            _ => 0,
        });
        [
            QueueStats::fullest("log_ins", [self.queued()], QUEUED_MAX, refused_log_ins),
            QueueStats::fullest("commands", commands, UNANSWERED_COMMANDS_MAX, refused_commands),
            QueueStats::fullest("client_bytes", backlogs, BACKLOG_BYTES_MAX, dropped_slow),
            QueueStats::fullest(
                "writes",
                [self.writes.awaiting_turn()],
                self.connections.len().max(1),
                0,
            ),
            self.chat.queue_stats(self.now_ms),
        ]
    }
}
