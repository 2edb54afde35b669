//! A transaction that waits for the database, with all that happens to its player if it commits.
//! The checkpoint in the same commit already shows those changes, so that no crash takes the price
//! and loses what it bought.

use std::mem;

use tessera_proto::{
    client::ResultCode,
    game::{
        Assignment, Callback, Order, ScriptTransaction, Transaction, script_command, transaction,
    },
    stored::Vitals,
};

use super::{Player, Uncommitted};
use crate::{
    boundary::{EntityId, Turn},
    script::HookEvent,
    script_host::ScriptHost,
};

/// It names things by key, since the world may be reloaded while it waits.
#[derive(Clone, Debug, Default)]
pub struct PendingTransaction {
    pub transaction: Transaction,
    /// The item whose benefit follows, once it is spent.
    uses: Option<String>,
    /// The script commands that follow the commit, other than `writes`.
    commands: Vec<(EntityId, script_command::Kind)>,
    /// How `commands` name the player. It is another entity by then if it respawns meanwhile.
    player: EntityId,
    writes: Uncommitted,
    /// The values that its variables had when it was made. It is refused if one has changed since.
    expected: Vec<Assignment>,
    experience: u64,
    callback: Option<Callback>,
}

impl PendingTransaction {
    pub(super) fn new(turn: &Turn, kind: transaction::Kind) -> Self {
        let (slots, party_size) = (turn.world.tuning.inventory_slots, turn.world.tuning.party_size);
        let transaction = Transaction { slots, party_size, kind: Some(kind) };
        Self { transaction, player: turn.me.id, ..Self::default() }
    }

    /// Whether its player's vitals depend on it.
    pub fn has_benefit(&self) -> bool {
        self.uses.is_some()
            || self.sets_variables()
            || self.experience > 0
            || !self.commands.is_empty()
    }

    pub fn sets_variables(&self) -> bool {
        !self.writes.variables.is_empty()
    }
}

impl Player {
    pub(super) fn prepare_script_transaction(
        &self,
        turn: &Turn,
        script_transaction: ScriptTransaction,
    ) -> PendingTransaction {
        let ScriptTransaction { terms, set, experience, callback, commands } = script_transaction;
        let expected = set.iter().map(|it| self.current_value(it)).collect();
        let kind = transaction::Kind::Terms(terms.unwrap_or_default());
        let writes = Uncommitted { variables: set, timers: Vec::new() };
        PendingTransaction {
            commands: commands.into_iter().filter_map(|it| Some((turn.me.id, it.kind?))).collect(),
            writes,
            expected,
            experience,
            callback,
            ..PendingTransaction::new(turn, kind)
        }
    }

    /// Makes `pending` the use of an item, whose hooks have given `commands`.
    pub(super) fn prepare_use(
        &self,
        turn: &Turn,
        mut pending: PendingTransaction,
        item: String,
        commands: Vec<(EntityId, script_command::Kind)>,
    ) -> PendingTransaction {
        let mut writes = Uncommitted::default();
        let other = |(target, kind)| match target == turn.me.id {
            true => Some((target, writes.take(kind)?)),
            false => Some((target, kind)),
        };
        let mut commands = Vec::from_iter(commands.into_iter().filter_map(other));
        commands.append(&mut pending.commands);
        pending.expected.extend(writes.variables.iter().map(|set| self.current_value(set)));
        // What `transact` sets is applied after the hook's other writes.
        writes.variables.append(&mut pending.writes.variables);
        PendingTransaction { uses: Some(item), commands, writes, ..pending }
    }

    fn current_value(&self, Assignment { name, .. }: &Assignment) -> Assignment {
        Assignment { name: name.clone(), value: self.creature.memory.get(name).cloned() }
    }

    /// See [`Mind::begin_transaction`](crate::boundary::Mind::begin_transaction).
    pub fn begin_transaction(&mut self, pending: &PendingTransaction) -> Result<(), ResultCode> {
        debug_assert!(self.uncommitted.is_empty(), "the last transaction was never decided");
        let memory = &self.creature.memory;
        if pending.uses.is_some() {
            self.check_alive()?;
        }
        if pending.expected.iter().any(|it| memory.get(&it.name) != it.value.as_ref()) {
            return Err(ResultCode::Changed);
        }
        let own = || pending.commands.iter().filter(|it| it.0 == pending.player).map(|it| &it.1);
        if memory.excess_with(&pending.writes.variables).is_some()
            || !memory.has_room_for_bonuses(own())
            || !self.skills.has_room_for(own())
        {
            return Err(ResultCode::TooLong);
        }
        self.uncommitted = pending.writes.clone();
        Ok(())
    }

    /// The vitals that the transaction would leave. Nothing happens yet.
    pub fn vitals_after(&self, turn: &mut Turn, pending: &PendingTransaction) -> Vitals {
        let mut after = Self { uncommitted: Uncommitted::default(), ..self.clone() };
        let mut rehearsal =
            Turn { actions: &mut Vec::new(), scripts: None, rng: turn.rng, ..*turn };
        after.apply_committed(&mut rehearsal, pending.clone());
        after.vitals(turn.world, turn.now_ms)
    }

    /// See [`Stimulus::Decided`](crate::boundary::Stimulus::Decided).
    pub(super) fn finish_transaction(
        &mut self,
        turn: &mut Turn,
        mut pending: PendingTransaction,
        code: ResultCode,
        is_fresh: bool,
    ) {
        let callback = pending.callback.take();
        let writes = mem::take(&mut self.uncommitted);
        // The loser removes the prop too, in case the winner's node has crashed before it could.
        if let (Some(transaction::Kind::Terms(terms)), ResultCode::Ok | ResultCode::Claimed) =
            (&pending.transaction.kind, code)
        {
            let removal = || script_command::Kind::Order(Order::Remove.into());
            terms.claims.iter().for_each(|&prop| turn.order(prop, removal()));
        }
        match code {
            ResultCode::Ok if !is_fresh => return,
            ResultCode::Ok => self.apply_committed(turn, PendingTransaction { writes, ..pending }),
            _ => {}
        }
        if let Some(callback) = callback {
            self.hook(turn, &HookEvent::Done(&callback, code));
        }
    }

    fn apply_committed(&mut self, turn: &mut Turn, pending: PendingTransaction) {
        if let Some(item) = pending.uses.and_then(|key| turn.world.item_id(&key)) {
            self.benefit_from(turn, &turn.world[item]);
        }
        let Uncommitted { variables, timers } = pending.writes;
        // The variables are committed, so they are set even if later writes have used up the size
        // limit.
        variables.into_iter().for_each(|set| self.creature.memory.set(set));
        let timers =
            timers.into_iter().map(|timer| (turn.me.id, script_command::Kind::Timer(timer)));
        let readdress =
            |(target, kind)| (if target == pending.player { turn.me.id } else { target }, kind);
        let commands = timers.chain(pending.commands.into_iter().map(readdress)).collect();
        self.dispatch(turn, commands);
        self.gain_experience(turn, pending.experience);
    }
}
