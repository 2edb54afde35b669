//! Where the zone node's spans begin, and what they say. `ZoneCore::poll_spans` ends them.

use tessera_proto::{
    client::ResultCode,
    cluster::{TraceContext, job},
};
use tessera_rules::boundary::CharacterId;
use tessera_runtime::trace::{Span, SpanKind, Topic};

use super::Context;
use crate::core::{
    io::NodeId,
    simulation::{Simulation, Slot},
    store::Asker,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Admission(CharacterId),
    /// By the command's number.
    Command(CharacterId, u64),
    HandOff(CharacterId),
    Route(u64),
    Job(u64),
}

pub fn begin_admission(cx: &mut Context, character: CharacterId, cause: Option<TraceContext>) {
    if let Some(span) = cx.tracer.begin(Work::Admission(character), "admit", cause) {
        span.of_kind(SpanKind::Server);
    }
}

pub fn begin_command(
    cx: &mut Context,
    character: CharacterId,
    slot: Option<Slot>,
    number: u64,
    cause: Option<TraceContext>,
) {
    if let Some(span) = cx.tracer.begin(Work::Command(character, number), "apply_command", cause) {
        describe(span.of_kind(SpanKind::Server), &cx.simulation, Some(character), slot);
    }
}

pub fn note_result(cx: &mut Context, character: CharacterId, number: u64, code: ResultCode) {
    if let Some(span) = cx.tracer.span(&Work::Command(character, number)) {
        span.text("tessera.result", code.as_str_name());
    }
}

pub fn begin_hand_off(cx: &mut Context, character: CharacterId, slot: Slot, target: NodeId) {
    let parent = cx.tracer.sample(Topic::HandOff);
    if let Some(span) = cx.tracer.begin(Work::HandOff(character), "hand_off", parent) {
        span.text("tessera.target", format!("zone-node-{target}"));
        describe(span, &cx.simulation, Some(character), Some(slot));
    }
}

/// `player` is the character and the number of its last command. A player's route is part of the
/// command or the arrival that needs it.
pub fn begin_route(cx: &mut Context, id: u64, slot: Slot, player: Option<(CharacterId, u64)>) {
    let cause = player.and_then(|(character, command)| {
        let command = cx.tracer.context(&Work::Command(character, command));
        command.or(cx.tracer.context(&Work::Admission(character)))
    });
    let parent = cause.or_else(|| cx.tracer.sample(Topic::Path));
    if let Some(span) = cx.tracer.begin(Work::Route(id), "find_route", parent) {
        let character = player.map(|(character, _)| character);
        describe(span.of_kind(SpanKind::Client), &cx.simulation, character, Some(slot));
    }
}

/// Sends a character's job, in a span of its own. `command` is the command that waits for the job.
/// Returns the job's number.
pub fn ask_for_character(
    cx: &mut Context,
    character: CharacterId,
    slot: Option<Slot>,
    command: Option<u64>,
    kind: job::Kind,
) -> u64 {
    let is_claim = matches!(kind, job::Kind::Claim(_));
    let asker = if is_claim { Asker::Loading(character) } else { Asker::Player(character) };
    let of_command = command.and_then(|it| cx.tracer.context(&Work::Command(character, it)));
    let (name, parent) = match kind {
        job::Kind::Claim(_) => ("claim", cx.tracer.context(&Work::Admission(character))),
        job::Kind::HandOff(_) => ("transfer", cx.tracer.context(&Work::HandOff(character))),
        job::Kind::Fetch(_) => ("read", of_command),
        _ => ("save", of_command.or_else(|| cx.tracer.sample(Topic::Save))),
    };
    cx.jobs.ask_traced(asker, kind, |number| {
        let span = cx.tracer.begin(Work::Job(number), name, parent)?;
        describe(span.of_kind(SpanKind::Client), &cx.simulation, Some(character), slot);
        Some(span.context)
    })
}

pub fn describe(
    span: &mut Span,
    simulation: &Simulation,
    character: Option<CharacterId>,
    slot: Option<Slot>,
) {
    if let Some(character) = character {
        span.number("tessera.character", character);
    }
    if let Some(zone) = slot.map(|slot| simulation.zone_of(slot)) {
        span.text("tessera.zone", format!("{}/{}", simulation.world()[zone.space].key, zone.index));
    }
}
