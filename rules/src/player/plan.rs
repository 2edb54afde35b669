//! A deal, with all that is to happen to its player if it commits. That is stored in the same
//! transaction, so that no crash takes the price and leaves out what it bought.

use std::mem;

use tessera_proto::{
    client::ResultCode,
    cluster::{Assignment, Bargain, Deal, Sequel, deal, deed},
    stored::Vitals,
};

use super::Player;
use crate::{
    boundary::{EntityId, Turn},
    doer::{Doer, Written},
    script::Cue,
};

/// It names things by key, since the world may be reloaded while it waits.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub deal: Deal,
    /// Among its player's claims.
    number: u64,
    /// The item whose benefit follows, once it is spent.
    uses: Option<String>,
    deeds: Vec<(EntityId, deed::Kind)>,
    set: Vec<Assignment>,
    /// What the variables that it sets were when it was made.
    expected: Vec<Assignment>,
    experience: u64,
    sequel: Option<Sequel>,
}

impl Plan {
    pub(super) fn new(turn: &Turn, kind: deal::Kind) -> Self {
        let (slots, party_size) = (turn.world.tuning.inventory_slots, turn.world.tuning.party_size);
        Self { deal: Deal { slots, party_size, kind: Some(kind) }, ..Self::default() }
    }

    /// Whether its player's vitals depend on it.
    pub fn has_benefit(&self) -> bool {
        self.uses.is_some() || !self.set.is_empty() || self.experience > 0
    }
}

impl Player {
    pub(super) fn plan_bargain(&mut self, turn: &Turn, bargain: Bargain) -> Plan {
        let Bargain { exchange, set, experience, done } = bargain;
        let expected = set.iter().map(|it| self.as_it_stands(it)).collect();
        let kind = deal::Kind::Exchange(exchange.unwrap_or_default());
        let number = self.claims.add(set.iter().map(|it| Written::Variable(&it.name)));
        Plan { number, set, expected, experience, sequel: done, ..Plan::new(turn, kind) }
    }

    /// Makes `plan` the use of an item, whose hooks have given `deeds`.
    pub(super) fn plan_use(
        &mut self,
        turn: &Turn,
        mut plan: Plan,
        item: String,
        deeds: Vec<(EntityId, deed::Kind)>,
    ) -> Plan {
        plan.expected.extend(deeds.iter().filter_map(|(target, kind)| match kind {
            deed::Kind::Set(set) if *target == turn.me.id => Some(self.as_it_stands(set)),
            _ => None,
        }));
        let number = self.claims.add(deeds.iter().filter_map(|deed| own_write(turn, deed)));
        Plan { number, uses: Some(item), deeds, ..plan }
    }

    fn as_it_stands(&self, Assignment { name, .. }: &Assignment) -> Assignment {
        Assignment { name: name.clone(), value: self.creature.memory.get(name).cloned() }
    }

    /// To be called when its turn has come, since the deals before it may have changed things.
    pub fn check_plan(&self, plan: &Plan) -> Result<(), ResultCode> {
        let memory = &self.creature.memory;
        if plan.uses.is_some() {
            self.check_alive()?;
        }
        if plan.expected.iter().any(|it| memory.get(&it.name) != it.value.as_ref()) {
            return Err(ResultCode::Changed);
        }
        if memory.has_room_for(&plan.set) { Ok(()) } else { Err(ResultCode::TooLong) }
    }

    /// What the plan would leave, though nothing happens yet.
    pub fn vitals_after(&self, turn: &mut Turn, plan: &Plan) -> Vitals {
        let mut after = self.clone();
        let mut rehearsal =
            Turn { actions: &mut Vec::new(), scripts: None, rng: turn.rng, ..*turn };
        after.reap(&mut rehearsal, plan.clone());
        after.pack_vitals(turn.world, turn.now_ms)
    }

    /// `is_fresh` is false if it succeeded at an earlier sending, when all this happened already.
    pub fn conclude(&mut self, turn: &mut Turn, mut plan: Plan, code: ResultCode, is_fresh: bool) {
        let sequel = plan.sequel.take();
        let number = plan.number;
        if code == ResultCode::Ok && is_fresh {
            self.reap(turn, plan);
        }
        self.claims.end(number);
        if code == ResultCode::Ok && !is_fresh {
            return;
        }
        if let Some(sequel) = sequel {
            self.hook(turn, &Cue::Done(&sequel, code));
        }
        self.plan_regeneration(turn.world, turn.now_ms);
    }

    fn reap(&mut self, turn: &mut Turn, mut plan: Plan) {
        if let Some(item) = plan.uses.and_then(|key| turn.world.item_id(&key)) {
            self.benefit_from(turn, &turn.world[item]);
        }
        // As within one `hand_out`.
        plan.deeds.sort_by_key(|(_, kind)| matches!(kind, deed::Kind::Transact(_)));
        for deed in plan.deeds {
            match own_write(turn, &deed).map(|it| self.claims.is_overtaken(plan.number, it)) {
                None => self.hand_out(turn, vec![deed]),
                Some(true) => {}
                Some(false) => {
                    // It is older than the plans that still wait, and so overtakes none.
                    let claims = mem::take(&mut self.claims);
                    self.hand_out(turn, vec![deed]);
                    self.claims = claims;
                }
            }
        }
        plan.set.retain(|it| !self.claims.is_overtaken(plan.number, Written::Variable(&it.name)));
        // They are committed, so they stand even if others have taken their room meanwhile.
        plan.set.into_iter().for_each(|set| self.creature.memory.set(set));
        self.gain_experience(turn, plan.experience);
    }
}

fn own_write<'a>(turn: &Turn, (target, kind): &'a (EntityId, deed::Kind)) -> Option<Written<'a>> {
    match kind {
        _ if *target != turn.me.id => None,
        deed::Kind::Set(set) => Some(Written::Variable(&set.name)),
        deed::Kind::Timer(timer) => Some(Written::Timer(&timer.name)),
        _ => None,
    }
}
