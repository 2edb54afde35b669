//! No fuzzer would guess an id, so a small number stands for one of those that the client knows.

use tessera_proto::client::{
    AcceptTrade, CancelTrade, Drop, Equip, Interact, Inventory, PickUp, Unequip, UseItem, UseSkill,
    command::Action, server_message::Body, use_skill::Aim,
};

use crate::TestClient;

/// A number from 1 to this is a position in a list of known ids. Any other number is sent as it is.
const PLACES_MAX: u64 = 16;

pub fn aim(action: &mut Action, client: &TestClient, now_ms: u64) {
    let entities = nearest_first(client, now_ms);
    let inventory = client.messages.iter().rev().find_map(|(_, body)| match body {
        Body::Inventory(inventory) => Some(inventory.clone()),
        _ => None,
    });
    let Inventory { stacks, offer, offers_received, invitations, .. } =
        inventory.unwrap_or_default();
    let stacks = Vec::from_iter(stacks.iter().map(|stack| stack.id));
    let offers = Vec::from_iter(offers_received.iter().chain(&offer).map(|offer| offer.id));
    let hosts = Vec::from_iter(invitations.iter().map(|host| host.character));
    match action {
        Action::UseSkill(UseSkill { aim: Some(Aim::Entity(entity)), .. })
        | Action::PickUp(PickUp { entity })
        | Action::Interact(Interact { entity }) => choose(entity, &entities),
        Action::Drop(Drop { stack, .. })
        | Action::UseItem(UseItem { stack })
        | Action::Equip(Equip { stack })
        | Action::Unequip(Unequip { stack }) => choose(stack, &stacks),
        Action::AcceptTrade(AcceptTrade { offer }) | Action::CancelTrade(CancelTrade { offer }) => {
            choose(offer, &offers)
        }
        Action::OfferTrade(offer) => {
            choose(&mut offer.partner, &entities);
            offer.portions.iter_mut().for_each(|portion| choose(&mut portion.stack, &stacks));
        }
        Action::AnswerInvitation(answer) => choose(&mut answer.host, &hosts),
        _ => {}
    }
}

/// So the player itself is the first.
fn nearest_first(client: &TestClient, now_ms: u64) -> Vec<u64> {
    let Some(here) = client.mirror.player().map(|it| it.position_at(now_ms)) else { return vec![] };
    let mut entities = Vec::from_iter(client.mirror.entities());
    entities.sort_by_key(|it| (it.position_at(now_ms).distance(here), it.id));
    entities.into_iter().map(|it| it.id).collect()
}

fn choose(id: &mut u64, known: &[u64]) {
    if (1..=PLACES_MAX).contains(id) && !known.is_empty() {
        *id = known[(*id - 1) as usize % known.len()];
    }
}
