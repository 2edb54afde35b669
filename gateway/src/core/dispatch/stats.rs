//! What the core reports about itself: counts, the depths of its queues, and spans. The shell
//! publishes them.

use tessera_runtime::{
    metrics::QueueStats,
    trace::{Span, Tracer},
};

use super::GatewayCore;
use crate::core::{io::Stats, limits::UNANSWERED_COMMANDS_MAX, traces::Work};

#[derive(Default)]
pub struct CommandCounts {
    pub received: u64,
    /// Those that were refused because too many others had no answer yet.
    pub too_many: u64,
}

impl GatewayCore {
    pub fn stats(&self) -> Stats {
        Stats {
            connections: self.cx.writer.open_sockets(),
            players: self.cx.sessions.count(),
            ready: self.nodes.is_ready(),
            edition: self.content.edition().number,
            jobs_in_flight: self.cx.jobs.awaited_by_clients(),
            commands: self.commands.received,
            dropped_slow: self.cx.writer.dropped_slow(),
            dropped_chat: self.chat.dropped_lines(),
            refusals: self.cx.refusals,
        }
    }

    /// This looks at every connection, so do not call it on every tick.
    pub fn queues(&self) -> [QueueStats; 5] {
        let commands = self.routes.unanswered().map(|(id, count)| count + self.chat.unanswered(id));
        [
            self.log_ins.queue_stats(self.nodes.admission()),
            QueueStats::fullest(
                "commands",
                commands,
                UNANSWERED_COMMANDS_MAX,
                self.commands.too_many,
            ),
            self.cx.writer.backlog_stats(),
            self.cx.writer.turn_stats(),
            self.chat.queue_stats(self.cx.now_ms()),
        ]
    }

    pub fn tracer(&mut self) -> &mut Tracer<Work> {
        self.cx.traces.tracer()
    }

    /// Returns the spans whose work is over. Call it after events and ticks, if the tracer is on.
    pub fn poll_spans(&mut self) -> Vec<Span> {
        let Self { log_ins, routes, chat, connections, cx, .. } = self;
        cx.traces.tracer().collect(|&work, span| {
            let (id, is_under_way) = match work {
                Work::LogIn(id) | Work::Check(id) => (id, log_ins.is_logging_in(id)),
                Work::Entry(id) => (id, log_ins.may_be_entering(id) || routes.get(id).is_some()),
                Work::Command(id, number) => {
                    let is_routed = routes.get(id).is_some_and(|route| route.awaits(number));
                    (id, is_routed || chat.awaits(id, number))
                }
                Work::Job(number) => return !cx.jobs.is_awaited_by_client(number),
            };
            if !connections.contains(id) {
                span.text("tessera.connection", "closed");
            }
            !is_under_way
        })
    }
}
