//! What the upper modules need to act for a client: the time, the settings, the sessions, and the
//! ways to reach the client, the database and the driver.

use std::collections::VecDeque;

use tessera_proto::{
    client::{CommandResult, Refusal, Refused, ResultCode, server_message::Body as Message},
    cluster::{Broadcast, Job, SigningKey, broadcast, job},
};

use crate::core::{
    config::Config,
    io::{ConnectionId, Output, Refusals},
    jobs::Jobs,
    sessions::Sessions,
    traces::Traces,
    writing::{Handled, Writer},
};

pub struct Context {
    now_ms: u64,
    config: Config,
    /// Marks this gateway's broadcasts, so that it can ignore them when they come back.
    origin: u64,
    outputs: VecDeque<Output>,
    pub sessions: Sessions,
    pub writer: Writer,
    pub jobs: Jobs,
    pub traces: Traces,
    pub refusals: Refusals,
}

impl Context {
    pub fn new(config: Config, key: &SigningKey, origin: u64) -> Self {
        Self {
            now_ms: 0,
            origin,
            outputs: VecDeque::new(),
            sessions: Sessions::new(key, config.resume_token_ms),
            writer: Writer::default(),
            jobs: Jobs::default(),
            traces: Traces::default(),
            refusals: Refusals::default(),
            config,
        }
    }

    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }

    /// The core's time never goes back, even if the driver's clock does.
    pub fn advance_to(&mut self, now_ms: u64) {
        self.now_ms = self.now_ms.max(now_ms);
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Answers a command in place of the zone node.
    pub fn answer(&mut self, id: ConnectionId, number: u64, code: ResultCode) -> Handled {
        self.traces.note_command_result(id, number, code);
        let result = CommandResult { number, code: code.into(), position: None };
        self.writer.send(id, Message::Result(result))
    }

    /// Refuses a request that is not a command.
    pub fn refuse(&mut self, id: ConnectionId, reason: Refusal, detail: &str) -> Handled {
        let refused = Refused { reason: reason.into(), detail: detail.into() };
        self.writer.send(id, Message::Refused(refused))
    }

    /// Starts a job for a client, as a part of the trace of its log-in or entry.
    pub fn start_job(&mut self, id: ConnectionId, kind: job::Kind) {
        let mut job = Job::from(kind);
        job.trace = self.traces.begin_job(id, self.jobs.next_number(), job.name());
        self.jobs.start_for_client(id, job);
    }

    /// Sends a broadcast to the other gateways.
    pub fn publish(&mut self, kind: broadcast::Kind) {
        self.output(Output::Publish(Broadcast { origin: self.origin, kind: Some(kind) }));
    }

    pub fn has_published(&self, broadcast: &Broadcast) -> bool {
        broadcast.origin == self.origin
    }

    pub fn output(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }
}
