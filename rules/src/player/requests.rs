//! The commands that scripts answer.

use tessera_proto::{
    client::{Custom, ResultCode},
    cluster::{Bargain, Consume, deal, deed},
};

use super::{Plan, Player, allowances::Allowance, deals::within};
use crate::{
    boundary::{EntityId, Turn},
    doer::Doer,
    script::{Cue, Handler},
};

const INTERACTIONS_PER_S: f64 = 5.0;

impl Player {
    /// Gives the transaction that the command is to wait for, if it made one.
    pub(super) fn request(
        &mut self,
        turn: &mut Turn,
        custom: &Custom,
    ) -> Result<Option<Plan>, ResultCode> {
        let request = turn.scripts.and_then(|scripts| scripts.request(&custom.name));
        let request = request.ok_or(ResultCode::UnknownCommand)?;
        request.check(turn, custom)?;
        self.allowances.take_request(turn.now_ms, &custom.name, request.per_second)?;
        self.answer(turn, &Cue::Request(request, custom))
    }

    /// Likewise.
    pub(super) fn interact(
        &mut self,
        turn: &mut Turn,
        entity: EntityId,
    ) -> Result<Option<Plan>, ResultCode> {
        self.check_alive()?;
        let other = within(turn, turn.cell(), entity, turn.world.tuning.interact_range_cells)?;
        if !other.is_alive() {
            return Err(ResultCode::NoTarget);
        }
        if turn.handlers(&Cue::Interact(other)).is_empty() {
            return Err(ResultCode::NotUsable);
        }
        // No request has an empty name.
        self.allowances.take_request(turn.now_ms, "", INTERACTIONS_PER_S)?;
        self.answer(turn, &Cue::Interact(other))
    }

    /// All that the hooks do waits for the item to be spent, unless one of them refuses.
    pub(super) fn use_item(&mut self, turn: &mut Turn, stack: u64) -> Result<Plan, ResultCode> {
        let item = &turn.world[self.item_of(turn, stack)?];
        if !item.is_usable {
            return Err(ResultCode::NotUsable);
        }
        let (cue, mut deeds) = (Cue::Use(&item.key), Vec::new());
        for handler in turn.handlers(&cue) {
            deeds.extend(self.consult(turn, handler, &cue)?);
        }
        let plan = match take_own_bargain(turn, &mut deeds) {
            Some(mut bargain) => {
                bargain.exchange.get_or_insert_default().consume = stack;
                self.plan_bargain(turn, bargain)
            }
            None => Plan::new(turn, deal::Kind::Consume(Consume { stack })),
        };
        Ok(self.plan_use(turn, plan, item.key.clone(), deeds))
    }

    /// The hooks run until one refuses, fails, or makes a transaction.
    fn answer(&mut self, turn: &mut Turn, cue: &Cue) -> Result<Option<Plan>, ResultCode> {
        for handler in turn.handlers(cue) {
            let mut deeds = self.consult(turn, handler, cue)?;
            let bargain = take_own_bargain(turn, &mut deeds);
            self.hand_out(turn, deeds);
            if let Some(bargain) = bargain {
                return Ok(Some(self.plan_bargain(turn, bargain)));
            }
        }
        Ok(None)
    }

    /// Gives the hook's deeds. Those of one that refuses are done at once, such as saying why.
    fn consult(
        &mut self,
        turn: &mut Turn,
        handler: &Handler,
        cue: &Cue,
    ) -> Result<Vec<(EntityId, deed::Kind)>, ResultCode> {
        let reply = self.call(turn, handler, cue).ok_or(ResultCode::ScriptFailed)?;
        // A transaction of the player's own is charged as the command's, unless the hook refuses.
        let is_refused = reply.flag == Some(false);
        for (target, kind) in &reply.deeds {
            let is_job = match kind {
                deed::Kind::Transact(_) => *target != turn.me.id || is_refused,
                other => matches!(other, deed::Kind::Swap(_) | deed::Kind::SetDoor(_)),
            };
            if is_job {
                self.allowances.charge(Allowance::Database, turn.now_ms);
            }
        }
        if is_refused {
            self.hand_out(turn, reply.deeds);
            return Err(ResultCode::Refused);
        }
        Ok(reply.deeds)
    }
}

fn take_own_bargain(turn: &Turn, deeds: &mut Vec<(EntityId, deed::Kind)>) -> Option<Bargain> {
    let is_it = |(target, kind): &mut (EntityId, deed::Kind)| {
        *target == turn.me.id && matches!(kind, deed::Kind::Transact(_))
    };
    match deeds.extract_if(.., is_it).next() {
        Some((_, deed::Kind::Transact(bargain))) => Some(bargain),
        _ => None,
    }
}
