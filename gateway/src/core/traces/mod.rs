//! The gateway's spans: where each begins, and what it records.
//!
//! Of what a client sends, only a character's name and the kind of a command reach a span.

mod orders;

use tessera_proto::{
    client::{Command, Refusal, ResultCode},
    cluster::{TraceContext, gateway_request::Kind as Request},
};
use tessera_runtime::trace::{Span, SpanKind, Topic, Tracer};

use self::orders::TraceOrders;
pub use self::orders::{TRACE_SECONDS_MAX, trace_order};
use crate::core::{
    io::ConnectionId,
    sessions::{Session, Sessions},
};

/// What a span measures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    LogIn(ConnectionId),
    /// The check of a password or a token.
    Check(ConnectionId),
    /// The wait for a zone node to send the client its view: at first, after a hand-off or after a
    /// fault.
    Entry(ConnectionId),
    /// A command, by its number.
    Command(ConnectionId, u64),
    Job(u64),
}

#[derive(Default)]
pub struct Traces {
    tracer: Tracer<Work>,
    orders: TraceOrders,
}

impl Traces {
    pub fn tracer(&mut self) -> &mut Tracer<Work> {
        &mut self.tracer
    }

    pub fn orders(&mut self) -> &mut TraceOrders {
        &mut self.orders
    }

    pub fn end(&mut self, work: Work) {
        self.tracer.end(&work);
    }

    pub fn begin_log_in(&mut self, id: ConnectionId, method: &'static str) {
        let parent = self.tracer.sample(Topic::LogIn);
        if let Some(span) = self.tracer.begin(Work::LogIn(id), "log_in", parent) {
            span.of_kind(SpanKind::Server).text("tessera.method", method);
        }
    }

    pub fn begin_check(&mut self, id: ConnectionId) {
        let log_in = self.tracer.context(&Work::LogIn(id));
        self.tracer.begin(Work::Check(id), "check_credential", log_in);
    }

    /// Returns the log-in's context, so that the entry into the world can join its trace.
    pub fn note_account(&mut self, id: ConnectionId, account: u64) -> Option<TraceContext> {
        Some(self.tracer.span(&Work::LogIn(id))?.number("tessera.account", account).context)
    }

    /// The parent for an entry that follows no log-in or hand-off, and so starts a trace.
    pub fn sample_entry(&mut self) -> Option<TraceContext> {
        self.tracer.sample(Topic::Entry)
    }

    pub fn begin_entry(
        &mut self,
        id: ConnectionId,
        name: &'static str,
        parent: Option<TraceContext>,
    ) {
        if let Some(span) = self.tracer.begin(Work::Entry(id), name, parent) {
            span.of_kind(SpanKind::Server);
        }
    }

    /// Names the connection's character in the span of its entry.
    pub fn note_character(&mut self, id: ConnectionId, sessions: &Sessions) {
        if let Some(span) = self.tracer.span(&Work::Entry(id))
            && let Some(session) = sessions.get(id)
        {
            describe(span, session);
        }
    }

    /// Records why the connection's log-in or entry was refused.
    pub fn note_refusal(&mut self, id: ConnectionId, reason: Refusal) {
        self.note_result(self.step_of(id), reason.as_str_name());
    }

    pub fn begin_command(
        &mut self,
        id: ConnectionId,
        command: &Command,
        sessions: &Sessions,
        now_ms: u64,
    ) {
        if self.tracer.is_on()
            && let Some(session) = sessions.get(id)
        {
            let parent = match self.orders.covers(&session.name().folded, now_ms) {
                true => self.tracer.insist(),
                false => self.tracer.sample(Topic::Command),
            };
            let work = Work::Command(id, command.number);
            if let Some(span) = self.tracer.begin(work, "command", parent) {
                let action = command.action.as_ref().map_or("unknown", |action| action.name());
                span.of_kind(SpanKind::Server).text("tessera.action", action);
                describe(span, session);
            }
        }
    }

    /// Records an answer that the gateway itself gave.
    pub fn note_command_result(&mut self, id: ConnectionId, number: u64, code: ResultCode) {
        self.note_result(Work::Command(id, number), code.as_str_name());
    }

    /// Returns the context that the job is to carry.
    pub fn begin_job(
        &mut self,
        id: ConnectionId,
        number: u64,
        name: &'static str,
    ) -> Option<TraceContext> {
        let parent = self.tracer.context(&self.step_of(id));
        let span = self.tracer.begin(Work::Job(number), name, parent)?;
        Some(span.of_kind(SpanKind::Client).context)
    }

    /// The context that a request to a zone node is to carry.
    pub fn context_of(&self, id: ConnectionId, request: &Request) -> Option<TraceContext> {
        match request {
            Request::Command(command) => self.tracer.context(&Work::Command(id, command.number)),
            Request::Attach(_) => self.tracer.context(&Work::Entry(id)),
            Request::Detach(_) => None,
        }
    }

    fn note_result(&mut self, work: Work, result: &'static str) {
        if let Some(span) = self.tracer.span(&work) {
            span.text("tessera.result", result);
        }
    }

    /// The connection's entry if that is being traced, or else its log-in.
    fn step_of(&self, id: ConnectionId) -> Work {
        self.tracer.context(&Work::Entry(id)).map_or(Work::LogIn(id), |_| Work::Entry(id))
    }
}

fn describe(span: &mut Span, session: &Session) {
    span.number("tessera.character", session.key().character);
    span.text("tessera.character.name", session.name().shown.clone());
}
