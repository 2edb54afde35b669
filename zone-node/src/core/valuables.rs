//! A player's deals, one at a time. Memory and the client change only after the commit.

use tessera_proto::{
    client::{ResultCode, server_message::Body as Message},
    cluster::{OwnedInventory, Transact, Transacted, job, transact},
};
use tessera_rules::{Plan, boundary::CharacterId};

use super::{ZoneCore, player::Stage};

/// Far more than a person clicks while one commits. Past it a deal is refused.
pub const PENDING_MAX: usize = 32;
/// A script that tries again for ever would keep its player from every hand-off.
const CHAINED_MAX: u32 = 16;

pub struct PendingDeal {
    /// The command to answer, unless its client has gone.
    pub number: Option<u64>,
    operation: u64,
    /// A refusal waits its turn too, since the operation may have a receipt.
    plan: Result<Plan, ResultCode>,
}

impl ZoneCore {
    pub(super) fn queue_deal(
        &mut self,
        character: CharacterId,
        number: u64,
        operation: u64,
        plan: Result<Plan, ResultCode>,
    ) -> Result<(), ResultCode> {
        // A player leaves only between deals, so an endless run of them would hold up a drain.
        if self.is_letting_go() {
            return Err(ResultCode::TooEarly);
        }
        let deals = &mut self.player(character).deals;
        if operation == 0 {
            return Err(ResultCode::Malformed);
        }
        if deals.len() >= PENDING_MAX {
            self.tally.refused_deals += 1;
            return Err(ResultCode::TooMany);
        }
        deals.push_back(PendingDeal { number: Some(number), operation, plan });
        self.start_next_deal(character);
        Ok(())
    }

    /// For a script's transaction. A refusal at once could be met with another, without end, so one
    /// that finds no room is only logged.
    pub(super) fn queue_own_deal(&mut self, character: CharacterId, plan: Plan) {
        let is_overdue = self.is_letting_go() && !self.player(character).is_let_go;
        let operation = self.rng.u64(1..);
        let player = self.player(character);
        if player.deals.len() >= PENDING_MAX {
            self.tally.refused_deals += 1;
            self.complain(format!("a transaction was dropped, since {PENDING_MAX} were waiting"));
        } else if is_overdue || matches!(player.stage, Stage::Leaving { .. }) {
            self.tally.refused_deals += 1;
            self.complain("a transaction was dropped, since its player was leaving".into());
        } else if player.is_concluding && player.chained_deals == CHAINED_MAX {
            self.tally.refused_deals += 1;
            self.complain(format!(
                "a transaction was dropped, since `on_done` had made {CHAINED_MAX} in a row"
            ));
        } else {
            player.chained_deals += u32::from(player.is_concluding);
            player.deals.push_back(PendingDeal { number: None, operation, plan: Ok(plan) });
            self.start_next_deal(character);
        }
    }

    pub(super) fn start_next_deal(&mut self, character: CharacterId) {
        let player = &self.players[&character];
        let Some(pending) =
            player.deals.front().filter(|_| player.job.is_none() && !player.is_concluding)
        else {
            return;
        };
        let (slot, operation, plan) = (player.slot, pending.operation, pending.plan.clone());
        let mind = self.actors[slot].as_player_mut();
        let plan = plan.and_then(|plan| mind.begin_plan(&plan).map(|()| plan));

        // What is stored has the deal's benefit, so that no crash spends anything for nothing.
        let mut state = self.state_of(character);
        if let Some(plan) = plan.as_ref().ok().filter(|plan| plan.has_benefit()) {
            state.vitals =
                Some(self.player_turn(character, |player, turn| player.vitals_after(turn, plan)));
        }
        let plan = match plan {
            Ok(plan) => transact::Plan::Deal(plan.deal),
            Err(code) => transact::Plan::Refusal(code.into()),
        };
        let checkpoint = Some(self.checkpoint(character, state));
        // The deal may be refused, and then that state is not stored after all.
        self.player(character).saved = None;
        self.start_job(
            character,
            job::Kind::Transact(Transact {
                checkpoint,
                operation,
                time_ms: self.now_ms,
                plan: Some(plan),
            }),
        );
    }

    pub(super) fn finish_deal(&mut self, character: CharacterId, done: Transacted) {
        let code = done.code();
        self.spread_changes(done.changes.unwrap_or_default());
        let pending = self.player(character).deals.pop_front().expect("its job was in flight");
        if let Ok(plan) = pending.plan {
            self.player(character).is_concluding = true;
            self.player_turn(character, |it, turn| it.conclude(turn, plan, code, done.is_fresh));
        }
        let player = self.player(character);
        player.is_concluding = false;
        if player.deals.is_empty() {
            player.chained_deals = 0;
        }
        if let Some(number) = pending.number {
            self.answer(character, number, code, None);
        }
    }

    /// Gives it back if the player is not here, or is on its way to another node.
    pub(super) fn apply_inventory(&mut self, owned: OwnedInventory) -> Option<OwnedInventory> {
        let player = self.players.get_mut(&owned.character);
        let Some(player) = player.filter(|it| !matches!(it.stage, Stage::HandingOff { .. })) else {
            return Some(owned);
        };
        let inventory = owned.inventory?;
        if inventory.version > self.actors[player.slot].as_player().inventory().version {
            player.tell(Message::Inventory(inventory.clone()));
            self.player_turn(owned.character, |player, turn| player.set_inventory(turn, inventory));
        }
        None
    }
}
