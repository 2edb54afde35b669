//! A character's inventory as its client sees it.

use std::cmp::Reverse;

use tessera_proto::{
    client::{self, Companion, Inventory, Party},
    cluster::OwnedInventory,
};

use super::{parties::party_of, trade::offers_of};
use crate::{
    batch::{Attempt, Rows},
    error::Result,
    jobs::nodes,
    rules::trade,
    tables::{
        characters::Save,
        decode,
        goods::Stack,
        social::{Invitation, Member, Offer},
    },
};

pub fn want_inventory(rows: &mut Rows, character: u64) {
    rows.want_key::<Save>(character);
    rows.want(Stack::held_by(character));
    rows.want(Offer::by_or_to(character));
    rows.want(Member::beside(character));
    rows.want(Invitation::to(character));
}

/// A character that does not exist has an empty inventory.
pub fn inventory_of(rows: &mut Rows, character: u64) -> Attempt<OwnedInventory> {
    let (save, stacks) = (rows.get::<Save>(character), stacks_of(rows, character));
    let (offers, party) = (offers_of(rows, character), party_of(rows, character));
    let mut invitations = rows.under(Invitation::to(character), character)?;
    let (save, stacks, offers, party) = (save?.unwrap_or_default(), stacks?, offers?, party?);

    // An acceptance of an offer that has gone reads as none.
    let shown = |offer: &Offer| -> Result<_> {
        let accepted = offer.accepted.filter(|&id| offers.iter().any(|it| it.id == id));
        Ok(client::Offer { accepted: accepted.unwrap_or(0), ..decode(&offer.shown)? })
    };
    invitations.sort_by_key(|it| Reverse(it.number));
    let members =
        party.iter().map(|it| Companion { character: it.character, name: it.name.clone() });
    let hosts =
        invitations.into_iter().map(|it| Companion { character: it.host, name: it.host_name });
    let offer = offers.iter().find(|it| it.maker == character).map(shown).transpose()?;
    let received = offers.iter().filter(|it| it.partner == character).map(shown);
    let partner = offer.as_ref().map(|it| it.to);
    let inventory = Inventory {
        version: save.inventory_version,
        gold: save.gold,
        stacks: stacks.into_iter().map(Stack::shown).collect(),
        offer,
        offers_received: trade::shown(received.collect::<Result<_>>()?, partner),
        last_traded_offer: save.last_traded_offer.unwrap_or(0),
        party: party.first().map(|leader| Party { id: leader.party, members: members.collect() }),
        invitations: hosts.collect(),
    };
    let owner = nodes::living_owner(rows, save.owner)?.unwrap_or(0);
    Ok(OwnedInventory { character, owner, inventory: Some(inventory) })
}

pub fn stacks_of(rows: &mut Rows, character: u64) -> Attempt<Vec<Stack>> {
    rows.under(Stack::held_by(character), character)
}
