//! Trading with other bots. An offer is all the invitation there is: whoever gets one makes an
//! offer in return, and then both accept.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use fastrand::Rng;
use tessera_proto::client::{
    AcceptTrade, ArchetypeKind, CancelTrade, Offer, OfferTrade, Portion, ResultCode,
    command::Action,
};

use super::{Job, Sight, Step, bag, pursuit::Pursuit};
use crate::Entity;

const BETWEEN_TRADES_MS: RangeInclusive<u64> = 3000..=8000;
/// The bot that starts a trade cancels one in this many, once the other has made its offer.
const CANCELS_ONE_IN: u8 = 5;
/// A partner may be busy with another, or be no bot.
const OPEN_TURNS_MAX: u32 = 10;

pub struct Trade {
    next_at: Instant,
    /// A player that has made the bot an offer.
    offerer: Pursuit,
    /// A player that the bot asks first.
    stranger: Pursuit,
    negotiation: Negotiation,
}

/// The state of the trade that the bot last offered.
#[derive(Default)]
struct Negotiation {
    is_answer: bool,
    will_cancel: bool,
    has_failed: bool,
    open_turns: u32,
}

impl Trade {
    pub fn new(now: Instant, rng: &mut Rng) -> Self {
        let (offerer, stranger) = Default::default();
        Self { next_at: now + pause(rng), offerer, stranger, negotiation: Negotiation::default() }
    }

    fn open(&mut self, sight: &Sight<'_>, rng: &mut Rng) -> Option<Step> {
        let is_player = |it: &Entity| sight.is_living(ArchetypeKind::Player, it);
        let offers = &sight.inventory.offers_received;
        let has_offered = |it: &Entity| offers.iter().any(|by| Some(by.from) == it.character());
        let offerer = self.offerer.follow(sight, |it| has_offered(it) && is_player(it));
        let partner = offerer.or_else(|| {
            let is_free = sight.now >= self.next_at && !is_under_attack(sight);
            is_free.then(|| self.stranger.follow(sight, is_player))?
        })?;
        let is_answer = offerer.is_some();
        let will_cancel = !is_answer && rng.u8(..CANCELS_ONE_IN) == 0;
        self.negotiation = Negotiation { is_answer, will_cancel, ..Negotiation::default() };
        Some(approach(sight, partner).unwrap_or_else(|| Step::Send(offer(sight, partner, rng))))
    }

    fn conclude(&mut self, sight: &Sight<'_>, own: &Offer) -> Step {
        let cancel = Step::Send(Action::CancelTrade(CancelTrade { offer: own.id }));
        self.pursuit().succeed();
        self.negotiation.open_turns += 1;
        if self.negotiation.open_turns > OPEN_TURNS_MAX {
            self.give_up(sight);
        }
        let partner = sight.view.entities().find(|it| it.character() == Some(own.to));
        let Some(partner) = partner.filter(|_| !self.negotiation.has_failed) else { return cancel };
        let theirs = sight.inventory.offers_received.iter().find(|offer| offer.from == own.to);
        let step = match theirs {
            Some(_) if self.negotiation.will_cancel => return cancel,
            Some(theirs) if own.accepted != theirs.id => {
                Step::Send(Action::AcceptTrade(AcceptTrade { offer: theirs.id }))
            }
            _ => Step::Wait,
        };
        approach(sight, partner).unwrap_or(step)
    }

    fn give_up(&mut self, sight: &Sight<'_>) {
        self.negotiation.has_failed = true;
        self.pursuit().give_up(sight);
    }

    /// The one that found the present partner.
    fn pursuit(&mut self) -> &mut Pursuit {
        if self.negotiation.is_answer { &mut self.offerer } else { &mut self.stranger }
    }
}

impl Job for Trade {
    fn step(&mut self, sight: &Sight<'_>, rng: &mut Rng) -> Option<Step> {
        let Some(own) = &sight.inventory.offer else { return self.open(sight, rng) };
        self.next_at = sight.now + pause(rng);
        Some(self.conclude(sight, own))
    }

    fn handle_refusal(&mut self, code: ResultCode, sight: &Sight<'_>) {
        if code != ResultCode::OutOfRange {
            self.give_up(sight);
        }
    }
}

fn pause(rng: &mut Rng) -> Duration {
    Duration::from_millis(rng.u64(BETWEEN_TRADES_MS))
}

fn is_under_attack(sight: &Sight<'_>) -> bool {
    sight.view.entities().any(|it| it.target() == Some(sight.me.id) && !it.is_dead())
}

/// `None` if the partner is near enough to trade with.
fn approach(sight: &Sight<'_>, partner: &Entity) -> Option<Step> {
    let is_far = sight.cells_to(partner) > sight.content.manifest().trade_range_cells;
    is_far.then(|| Step::Approach(sight.cell_of(partner)))
}

/// Some of one stack that is not bound, and some gold, as far as the bot has any.
fn offer(sight: &Sight<'_>, partner: &Entity, rng: &mut Rng) -> Action {
    let stacks = sight.carried().map(|(stack, _)| stack).filter(|stack| bag::is_unbound(stack));
    let stack = rng.choice(Vec::from_iter(stacks));
    let mut some_of = |held: i64| if held > 0 { rng.i64(1..=held) } else { 0 };
    let portion = stack.map(|stack| Portion { stack: stack.id, count: some_of(stack.count) });
    let (portions, gold) = (portion.into_iter().collect(), some_of(sight.inventory.gold));
    Action::OfferTrade(OfferTrade { partner: partner.id, portions, gold })
}
