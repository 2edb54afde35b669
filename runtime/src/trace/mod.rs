//! Spans as a pure core makes them: plain records, from the time that it is told and from random
//! numbers of their own, so that tracing changes nothing else. The shell exports them.

mod sampler;
mod span;

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::TraceContext;

use self::sampler::Sampler;
pub use self::{
    sampler::{Sampling, Topic},
    span::{Span, SpanKind, trace_id},
};

/// The most spans that are open at once. Further work is not traced.
const OPEN_MAX: usize = 16_384;
/// A span is cut short here, so that its children never wait long for their parent.
const OPEN_US_MAX: u64 = 60_000_000;

/// Keeps a span open for each piece of sampled work, which `W` names. It is off until started.
pub struct Tracer<W> {
    sampler: Option<Sampler>,
    now_us: u64,
    open: BTreeMap<W, Span>,
    finished: Vec<Span>,
}

impl<W> Default for Tracer<W> {
    fn default() -> Self {
        Self { sampler: None, now_us: 0, open: BTreeMap::new(), finished: Vec::new() }
    }
}

impl<W: Ord> Tracer<W> {
    /// `seed` must differ between processes: it makes the ids.
    pub fn start(&mut self, sampling: Sampling, seed: u64) {
        self.sampler = Some(Sampler::new(sampling, seed));
    }

    pub fn is_on(&self) -> bool {
        self.sampler.is_some()
    }

    /// Whether no span is open.
    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    /// Since the Unix epoch. Spans begin and end at the time last told.
    pub fn set_time(&mut self, now_us: u64) {
        self.now_us = now_us;
    }

    /// The parent for the root of a new trace, if this one is sampled.
    pub fn sample(&mut self, topic: Topic) -> Option<TraceContext> {
        let is_sampled = self.sampler.as_mut()?.takes(topic, self.now_us);
        is_sampled.then(|| self.insist()).flatten()
    }

    /// The parent for the root of a new trace, whatever the sampling says.
    pub fn insist(&mut self) -> Option<TraceContext> {
        let sampler = self.sampler.as_mut()?;
        Some(TraceContext { trace_high: sampler.id(), trace_low: sampler.id(), span: 0 })
    }

    /// Work with no parent is not traced. An earlier span of the same work ends.
    pub fn begin(
        &mut self,
        work: W,
        name: &'static str,
        parent: Option<TraceContext>,
    ) -> Option<&mut Span> {
        let parent = parent.filter(|_| self.open.len() < OPEN_MAX)?;
        let span = Span::new(name, parent, self.sampler.as_mut()?.id(), self.now_us);
        self.end(&work);
        Some(self.open.entry(work).or_insert(span))
    }

    /// What a message that the work causes is to carry.
    pub fn context(&self, work: &W) -> Option<TraceContext> {
        self.open.get(work).map(|span| span.context)
    }

    pub fn span(&mut self, work: &W) -> Option<&mut Span> {
        self.open.get_mut(work)
    }

    pub fn end(&mut self, work: &W) {
        if let Some(span) = self.open.remove(work) {
            self.finished.push(span.ended(self.now_us));
        }
    }

    /// Ends the spans whose work is over, and gives all that have ended. Asking the core's state
    /// covers every way in which work can end, so no span is left open and none lacks its parent.
    pub fn collect(&mut self, mut is_over: impl FnMut(&W, &mut Span) -> bool) -> Vec<Span> {
        let now_us = self.now_us;
        let ended = self.open.extract_if(.., |work, span| {
            let is_overdue = span.start_us + OPEN_US_MAX < now_us;
            if is_overdue {
                span.fail("still not done");
            }
            is_overdue || is_over(work, span)
        });
        self.finished.extend(ended.map(|(_, span)| span.ended(now_us)));
        mem::take(&mut self.finished)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_bounded_in_number_and_in_time() {
        let mut tracer = Tracer::default();
        assert_eq!(tracer.insist(), None);
        tracer.start(Sampling::Ratio(0.0), 1);
        let parent = tracer.insist();
        let begun = (0..OPEN_MAX + 5).filter(|&work| tracer.begin(work, "work", parent).is_some());
        assert_eq!(begun.count(), OPEN_MAX);
        assert_eq!(tracer.context(&OPEN_MAX), None);

        tracer.set_time(OPEN_US_MAX);
        assert!(matches!(tracer.collect(|&work, _| work == 3)[..], [Span { failure: None, .. }]));
        tracer.set_time(OPEN_US_MAX + 1);
        let overdue = tracer.collect(|_, _| false);
        assert_eq!(overdue.iter().filter(|span| span.failure.is_some()).count(), OPEN_MAX - 1);
    }
}
