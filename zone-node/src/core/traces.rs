//! The zone node's spans: where each begins, what it says, and when its work is over.

use std::mem;

use tessera_proto::{
    client::ResultCode,
    cluster::{GatewayRequest, Job, TraceContext, gateway_request::Kind as Request, job},
};
use tessera_rules::boundary::CharacterId;
use tessera_runtime::trace::{Span, SpanKind, Topic, Tracer};

use super::{
    Asker, NodeId, ZoneCore,
    player::{Player, Stage},
    scene::Slot,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Admission(CharacterId),
    /// By its number.
    Command(CharacterId, u64),
    HandOff(CharacterId),
    Route(u64),
    Job(u64),
}

impl ZoneCore {
    pub fn tracer(&mut self) -> &mut Tracer<Work> {
        &mut self.tracer
    }

    /// To be called after each event and tick, if the tracer is on.
    pub fn poll_spans(&mut self) -> Vec<Span> {
        let mut tracer = mem::take(&mut self.tracer);
        let spans = tracer.collect(|&work, span| {
            let is_over = self.is_over(work);
            // Only now is it known where the character stands.
            if is_over && let Work::Admission(character) = work {
                self.describe(span, character);
            }
            is_over
        });
        self.tracer = tracer;
        spans
    }

    /// What a client asked for lasts until the tick that sends its answer.
    fn is_over(&self, work: Work) -> bool {
        let is_waiting = |character, waits: &dyn Fn(&Player) -> bool| {
            self.players.get(&character).is_some_and(waits)
        };
        !match work {
            Work::Admission(character) => {
                self.loading.contains_key(&character)
                    || is_waiting(character, &|player| {
                        player.client.as_ref().is_some_and(|client| client.needs_snapshot)
                    })
            }
            Work::Command(character, number) => is_waiting(character, &|player| {
                player.client.as_ref().is_some_and(|client| {
                    player.last_command < number
                        || player.queue.open_commands().any(|open| open == number)
                        || !client.unsent.is_empty()
                })
            }),
            Work::HandOff(character) => {
                is_waiting(character, &|player| matches!(player.stage, Stage::HandingOff { .. }))
            }
            Work::Route(id) => self.routing.is_awaited(id),
            Work::Job(job) => self.jobs.contains_key(&job),
        }
    }

    pub(super) fn trace_request(&mut self, request: &GatewayRequest) {
        let (character, Some(caller)) = (request.character, request.trace) else { return };
        match &request.kind {
            Some(Request::Attach(_)) => self.trace_admission(character, Some(caller)),
            Some(Request::Command(command)) => {
                let work = Work::Command(character, command.number);
                self.begin_span(work, "apply_command", Some(caller), |core, span| {
                    core.describe(span.of_kind(SpanKind::Server), character);
                });
            }
            Some(Request::Detach(_)) | None => {}
        }
    }

    pub(super) fn trace_answer(&mut self, character: CharacterId, number: u64, code: ResultCode) {
        if let Some(span) = self.tracer.span(&Work::Command(character, number)) {
            span.text("tessera.result", code.as_str_name());
        }
    }

    pub(super) fn trace_admission(&mut self, character: CharacterId, cause: Option<TraceContext>) {
        if let Some(span) = self.tracer.begin(Work::Admission(character), "admit", cause) {
            span.of_kind(SpanKind::Server);
        }
    }

    pub(super) fn trace_hand_off(&mut self, character: CharacterId, target: NodeId) {
        let parent = self.tracer.sample(Topic::HandOff);
        self.begin_span(Work::HandOff(character), "hand_off", parent, |core, span| {
            core.describe(span.text("tessera.target", format!("zone-node-{target}")), character);
        });
    }

    /// A player's route is part of the command or the arrival that needs it.
    pub(super) fn trace_route(&mut self, id: u64, slot: Slot) {
        if !self.tracer.is_on() {
            return;
        }
        let character = self.actors.character_of(slot);
        let cause = character.and_then(|character| {
            let command = Work::Command(character, self.players.get(&character)?.last_command);
            self.tracer.context(&command).or(self.tracer.context(&Work::Admission(character)))
        });
        let parent = cause.or_else(|| self.tracer.sample(Topic::Path));
        self.begin_span(Work::Route(id), "find_route", parent, |core, span| {
            span.of_kind(SpanKind::Client);
            match character {
                Some(character) => core.describe(span, character),
                None => core.locate(span, slot),
            }
        });
    }

    /// Gives the job the context of a span of its own. A character's job that nothing traced has
    /// caused is a save.
    pub(super) fn trace_job(&mut self, number: u64, asker: Asker, job: &mut Job) {
        let (Asker::Player(character) | Asker::Loading(character)) = asker else { return };
        if !self.tracer.is_on() {
            return;
        }
        let (name, parent) = match job.kind {
            Some(job::Kind::Claim(_)) => {
                ("claim", self.tracer.context(&Work::Admission(character)))
            }
            Some(job::Kind::HandOff(_)) => {
                ("transfer", self.tracer.context(&Work::HandOff(character)))
            }
            Some(job::Kind::Transact(_)) if let Some(command) = self.deal_cause(character) => {
                ("save", Some(command))
            }
            _ => ("save", self.tracer.sample(Topic::Save)),
        };
        self.begin_span(Work::Job(number), name, parent, |core, span| {
            core.describe(span.of_kind(SpanKind::Client), character);
            job.trace = Some(span.context);
        });
    }

    fn deal_cause(&self, character: CharacterId) -> Option<TraceContext> {
        let number = self.players.get(&character)?.queue.front()?.answers?;
        self.tracer.context(&Work::Command(character, number))
    }

    fn begin_span(
        &mut self,
        work: Work,
        name: &'static str,
        parent: Option<TraceContext>,
        fill: impl FnOnce(&Self, &mut Span),
    ) {
        if parent.is_some() {
            let mut tracer = mem::take(&mut self.tracer);
            if let Some(span) = tracer.begin(work, name, parent) {
                fill(self, span);
            }
            self.tracer = tracer;
        }
    }

    fn describe(&self, span: &mut Span, character: CharacterId) {
        span.number("tessera.character", character);
        if let Some(player) = self.players.get(&character) {
            self.locate(span, player.slot);
        }
    }

    fn locate(&self, span: &mut Span, slot: Slot) {
        let zone = self.scene[slot].zone(&self.world);
        span.text("tessera.zone", format!("{}/{}", self.world[zone.space].key, zone.index));
    }
}
