//! A deal, with all that is to happen to its player if it commits. That is stored in the same
//! transaction, so that no crash takes the price and leaves out what it bought.

use std::mem;

use tessera_proto::{
    client::ResultCode,
    cluster::{Assignment, Bargain, Deal, Sequel, deal, deed},
    stored::Vitals,
};

use super::{Player, Uncommitted};
use crate::{
    boundary::{EntityId, Turn},
    doer::Doer,
    script::Cue,
};

/// It names things by key, since the world may be reloaded while it waits.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub deal: Deal,
    /// The item whose benefit follows, once it is spent.
    uses: Option<String>,
    /// Those that are not among `writes`.
    deeds: Vec<(EntityId, deed::Kind)>,
    writes: Uncommitted,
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
        self.uses.is_some() || self.sets_variables() || self.experience > 0
    }

    pub fn sets_variables(&self) -> bool {
        !self.writes.variables.is_empty()
    }
}

impl Player {
    pub(super) fn plan_bargain(&self, turn: &Turn, bargain: Bargain) -> Plan {
        let Bargain { exchange, set, experience, done } = bargain;
        let expected = set.iter().map(|it| self.as_it_stands(it)).collect();
        let kind = deal::Kind::Exchange(exchange.unwrap_or_default());
        let writes = Uncommitted { variables: set, timers: Vec::new() };
        Plan { writes, expected, experience, sequel: done, ..Plan::new(turn, kind) }
    }

    /// Makes `plan` the use of an item, whose hooks have given `deeds`.
    pub(super) fn plan_use(
        &self,
        turn: &Turn,
        mut plan: Plan,
        item: String,
        deeds: Vec<(EntityId, deed::Kind)>,
    ) -> Plan {
        let mut writes = Uncommitted::default();
        let other = |(target, kind)| match target == turn.me.id {
            true => Some((target, writes.take(kind)?)),
            false => Some((target, kind)),
        };
        let deeds = deeds.into_iter().filter_map(other).collect();
        plan.expected.extend(writes.variables.iter().map(|set| self.as_it_stands(set)));
        // A transaction goes last.
        writes.variables.append(&mut plan.writes.variables);
        Plan { uses: Some(item), deeds, writes, ..plan }
    }

    fn as_it_stands(&self, Assignment { name, .. }: &Assignment) -> Assignment {
        Assignment { name: name.clone(), value: self.creature.memory.get(name).cloned() }
    }

    /// To be called when its turn has come, since the deals before it may have changed things.
    pub fn begin_plan(&mut self, plan: &Plan) -> Result<(), ResultCode> {
        let memory = &self.creature.memory;
        if plan.uses.is_some() {
            self.check_alive()?;
        }
        if plan.expected.iter().any(|it| memory.get(&it.name) != it.value.as_ref()) {
            return Err(ResultCode::Changed);
        }
        if !memory.has_room_for(&plan.writes.variables) {
            return Err(ResultCode::TooLong);
        }
        self.uncommitted = plan.writes.clone();
        Ok(())
    }

    /// What the plan would leave, though nothing happens yet.
    pub fn vitals_after(&self, turn: &mut Turn, plan: &Plan) -> Vitals {
        let mut after = Self { uncommitted: Uncommitted::default(), ..self.clone() };
        let mut rehearsal =
            Turn { actions: &mut Vec::new(), scripts: None, rng: turn.rng, ..*turn };
        after.reap(&mut rehearsal, plan.clone());
        after.pack_vitals(turn.world, turn.now_ms)
    }

    /// `is_fresh` is false if it succeeded at an earlier sending, when all this happened already.
    pub fn conclude(&mut self, turn: &mut Turn, mut plan: Plan, code: ResultCode, is_fresh: bool) {
        let sequel = plan.sequel.take();
        let writes = mem::take(&mut self.uncommitted);
        match code {
            ResultCode::Ok if !is_fresh => return,
            ResultCode::Ok => self.reap(turn, Plan { writes, ..plan }),
            _ => {}
        }
        if let Some(sequel) = sequel {
            self.hook(turn, &Cue::Done(&sequel, code));
        }
        self.plan_regeneration(turn.world, turn.now_ms);
    }

    fn reap(&mut self, turn: &mut Turn, plan: Plan) {
        if let Some(item) = plan.uses.and_then(|key| turn.world.item_id(&key)) {
            self.benefit_from(turn, &turn.world[item]);
        }
        let Uncommitted { variables, timers } = plan.writes;
        // They are committed, so they stand even if others have taken their room meanwhile.
        variables.into_iter().for_each(|set| self.creature.memory.set(set));
        let timers = timers.into_iter().map(|timer| (turn.me.id, deed::Kind::Timer(timer)));
        let deeds = timers.chain(plan.deeds).collect();
        self.hand_out(turn, deeds);
        self.gain_experience(turn, plan.experience);
    }
}
