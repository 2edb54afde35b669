//! How often a character may do what costs other players or the database. The allowances are part
//! of its vitals, so no hand-off or new connection refills them.

use std::collections::BTreeMap;

use tessera_proto::{
    client::{ResultCode, command::Action as Command},
    stored::Vitals,
};
use tessera_world::{Bucket, Rate};

/// Vitals store the allowances in this order, so add a new one at the end.
#[derive(Clone, Copy)]
pub enum Allowance {
    /// Whatever reaches the database, refusals too.
    Database,
    /// Each is shown to all who see the caster, and a skill may have no cooldown.
    Skills,
    /// Each is shown to every player in the space.
    Doors,
    /// Each changes the partner's inventory.
    Offers,
    /// Each changes the guest's inventory, and no party changes without one.
    Invitations,
}

const HITS_PER_SKILL: u64 = 4;
const KINDS: usize = Allowance::Invitations as usize + 1;

impl Allowance {
    /// What the command spends if the rules accept it, beside [`Self::Database`].
    pub fn of(command: &Command) -> Option<Self> {
        match command {
            Command::UseSkill(_) => Some(Self::Skills),
            Command::UseDoor(_) => Some(Self::Doors),
            Command::OfferTrade(_) => Some(Self::Offers),
            Command::Invite(_) => Some(Self::Invitations),
            _ => None,
        }
    }

    fn rate(self) -> Rate {
        let (burst, interval_ms) = match self {
            // Enough to loot a field, sort a bag and sell its contents without a pause.
            Self::Database => (256, 100),
            Self::Skills => (64, 50),
            Self::Doors => (32, 1000),
            // Enough to add a whole bag to an offer, stack by stack.
            Self::Offers => (64, 500),
            // Enough to invite a raid.
            Self::Invitations => (48, 2000),
        };
        Rate { burst, interval_ms }
    }
}

#[derive(Clone, Default)]
pub struct Allowances {
    built_in: [Bucket; KINDS],
    /// For the scripts' requests, by name.
    requests: BTreeMap<String, Bucket>,
}

impl Allowances {
    pub fn pack(&self, now_ms: u64, vitals: Vitals) -> Vitals {
        let Self { built_in, requests } = self;
        let requests = requests.iter().map(|(name, it)| (name, it.remaining_ms(now_ms)));
        let requests = requests.filter(|&(_, ms)| ms > 0).map(|(name, ms)| (name.clone(), ms));
        let built_in = built_in.map(|bucket| bucket.remaining_ms(now_ms));
        let spent = built_in.iter().rposition(|&ms| ms > 0).map_or(0, |last| last + 1);
        Vitals {
            requests_remaining_ms: requests.collect(),
            allowances_remaining_ms: built_in[..spent].into(),
            ..vitals
        }
    }

    pub fn unpack(now_ms: u64, vitals: &Vitals) -> Self {
        let bucket = |&ms: &u64| Bucket::full_after(ms, now_ms);
        let requests = vitals.requests_remaining_ms.iter();
        Self {
            built_in: std::array::from_fn(|index| {
                vitals.allowances_remaining_ms.get(index).map(bucket).unwrap_or_default()
            }),
            requests: requests.map(|(name, ms)| (name.clone(), bucket(ms))).collect(),
        }
    }

    pub fn has(&self, allowance: Allowance, now_ms: u64) -> bool {
        self.built_in[allowance as usize].has_token(allowance.rate(), now_ms)
    }

    pub fn charge(&mut self, allowance: Allowance, now_ms: u64) {
        self.built_in[allowance as usize].spend(1, allowance.rate(), now_ms);
    }

    /// Each hit is shown to all who are near, so a skill with many costs more. It costs at most a
    /// second's worth, so that one with a cooldown of a second is never refused.
    pub fn charge_for_hits(&mut self, hits: usize, now_ms: u64) {
        let rate = Allowance::Skills.rate();
        let count = (hits as u64 / HITS_PER_SKILL).min(1000 / rate.interval_ms - 1);
        self.built_in[Allowance::Skills as usize].spend(count, rate, now_ms);
    }

    /// Spends one of a request's allowance. Its burst is the number that is allowed in a second.
    pub fn take_request(
        &mut self,
        now_ms: u64,
        name: &str,
        per_second: f64,
    ) -> Result<(), ResultCode> {
        let interval_ms = (1000.0 / per_second) as u64;
        let rate = Rate { burst: (1000 / interval_ms.max(1)).max(1), interval_ms };
        let had_token = self.requests.entry(name.into()).or_default().take(rate, now_ms);
        had_token.then_some(()).ok_or(ResultCode::TooEarly)
    }
}
