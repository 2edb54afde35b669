//! The commands that move items and gold, or change a party. The rules say what may be tried; the
//! database does it, and checks again all that another could have changed.

use std::collections::BTreeSet;

use tessera_proto::{
    client::{self, ResultCode, Stack, command::Action as Command},
    game::{Collect, Discard, Wear, transaction::Kind},
    stored::{OfferedPortion, Propose},
};
use tessera_world::{Ability, COUNT_MAX, Cell, ItemId};

use super::{PendingTransaction, Player};
use crate::boundary::{Body, Turn};

impl Player {
    /// None if the command is no valuable. The use of an item is in `requests.rs`.
    pub(super) fn prepare_transaction(
        &self,
        turn: &Turn,
        command: &Command,
        overtaken_at: Option<Cell>,
    ) -> Option<Result<PendingTransaction, ResultCode>> {
        let kind = match command {
            Command::PickUp(pick_up) => {
                collect(turn, pick_up.entity, overtaken_at.unwrap_or(turn.cell()))
            }
            Command::Drop(drop) => self.discard(turn, drop),
            Command::Equip(equip) => self.item_of(turn, equip.stack).and_then(|item| {
                let slot = turn.world[item].slot.clone().ok_or(ResultCode::NotUsable)?;
                Ok(Kind::Wear(Wear { stack: equip.stack, slot }))
            }),
            Command::Unequip(unequip) => {
                Ok(Kind::Wear(Wear { stack: unequip.stack, slot: String::new() }))
            }
            Command::OfferTrade(offer) => self.propose(turn, offer),
            Command::AcceptTrade(accept) => {
                self.check_offer(turn, accept.offer).map(|()| Kind::Accept(*accept))
            }
            Command::CancelTrade(cancel) => Ok(Kind::Cancel(*cancel)),
            Command::Invite(invite) => Ok(Kind::Invite(invite.clone())),
            Command::AnswerInvitation(answer) => Ok(Kind::Answer(*answer)),
            Command::LeaveParty(leave) => Ok(Kind::Leave(*leave)),
            _ => return None,
        };
        let allowed = match kind {
            // A dead player may still cancel a trade, and join or leave a party.
            Ok(Kind::Cancel(_) | Kind::Invite(_) | Kind::Answer(_) | Kind::Leave(_)) => Ok(()),
            Ok(Kind::Collect(_)) => self.check_able(turn, Ability::Use),
            _ => self.check_alive(),
        };
        Some(allowed.and(kind).map(|kind| PendingTransaction::new(turn, kind)))
    }

    fn discard(&self, turn: &Turn, drop: &client::Drop) -> Result<Kind, ResultCode> {
        check_count(drop.count, 1)?;
        Ok(Kind::Discard(Discard {
            stack: drop.stack,
            count: drop.count,
            spot: Some(turn.spot_here(None)),
        }))
    }

    fn propose(&self, turn: &Turn, offer: &client::OfferTrade) -> Result<Kind, ResultCode> {
        check_count(offer.gold, 0)?;
        let mut named = BTreeSet::new();
        let portions = offer.portions.iter().map(|&client::Portion { stack, count }| {
            check_count(count, 1)?;
            let stack_max = turn.world[self.item_of(turn, stack)?].stack_max;
            if named.insert(stack) {
                Ok(OfferedPortion { stack, count, stack_max, revision: 0 })
            } else {
                Err(ResultCode::Malformed)
            }
        });
        let portions = portions.collect::<Result<_, _>>()?;
        let partner =
            within(turn, turn.cell(), offer.partner, turn.world.tuning.trade_range_cells)?;
        Ok(Kind::Propose(Propose {
            partner: partner.character().ok_or(ResultCode::NoTarget)?,
            portions,
            gold: offer.gold,
        }))
    }

    /// Checks that the player has received the offer, and that its maker is near.
    fn check_offer(&self, turn: &Turn, id: u64) -> Result<(), ResultCode> {
        let offer = self
            .inventory
            .offers_received
            .iter()
            .find(|offer| offer.id == id)
            .ok_or(ResultCode::NoTarget)?;
        let near = turn.view.near(turn.me.space, turn.cell(), turn.world.tuning.trade_range_cells);
        if near.iter().any(|body| body.character() == Some(offer.from) && turn.me.perceives(body)) {
            Ok(())
        } else {
            Err(ResultCode::OutOfRange)
        }
    }

    /// An item whose key has left the data is kept, and can only be dropped.
    pub(super) fn item_of(&self, turn: &Turn, stack: u64) -> Result<ItemId, ResultCode> {
        let Stack { item, .. } = self
            .inventory
            .stacks
            .iter()
            .find(|held| held.id == stack)
            .ok_or(ResultCode::NotOwned)?;
        turn.world.item_id(item).ok_or(ResultCode::NotUsable)
    }
}

fn collect(turn: &Turn, entity: u64, from: Cell) -> Result<Kind, ResultCode> {
    let body = within(turn, from, entity, turn.world.tuning.pick_up_range_cells)?;
    let item = body.item(turn.world).ok_or(ResultCode::NoTarget)?;
    if !turn.has_sight(from, body.cell_at(turn.now_ms)) {
        return Err(ResultCode::NoLineOfSight);
    }
    Ok(Kind::Collect(Collect { entity, stack_max: turn.world[item].stack_max }))
}

pub(super) fn within<'a>(
    turn: &Turn<'a>,
    from: Cell,
    entity: u64,
    range_cells: u16,
) -> Result<&'a Body, ResultCode> {
    let body = turn.other(entity).ok_or(ResultCode::NoTarget)?;
    if body.cell_at(turn.now_ms).reach(from) <= range_cells.into() {
        Ok(body)
    } else {
        Err(ResultCode::OutOfRange)
    }
}

fn check_count(count: i64, least: i64) -> Result<(), ResultCode> {
    if (least..=COUNT_MAX).contains(&count) { Ok(()) } else { Err(ResultCode::BadCount) }
}
