//! What a monster's death gives: experience by damage dealt, and loot that is first the killer's.

use std::{collections::BTreeMap, mem};

use tessera_proto::game::{Goods, Reward};
use tessera_world::Monster;

use crate::{
    boundary::{Action, Body, Effect, EntityId, Turn},
    creature::{Cause, Source, Wound},
    script::{HookEvent, Reads},
    script_host::ScriptHost,
};

/// Few enough that the most experience, times any fight's damage, still fits in 128 bits.
const NUDGE_BITS: u32 = 24;

/// A pet's damage counts as its owner's. What other monsters dealt earns nobody anything, and a
/// monster that only they or a script have hurt gives nothing at all.
pub fn give(
    host: &mut impl ScriptHost,
    turn: &mut Turn,
    data: &Monster,
    mut damage_dealt: Vec<(EntityId, i64)>,
    last: Wound,
) {
    let sum = |dealt: &[(EntityId, i64)]| dealt.iter().map(|it| it.1 as u128).sum::<u128>();
    let (view, total) = (turn.view, sum(&damage_dealt));
    damage_dealt.retain(|&(dealer, _)| view.body(dealer).is_none_or(|it| it.acts_for().is_some()));
    for (dealer, _) in &mut damage_dealt {
        *dealer = view.body(*dealer).and_then(Body::owner).unwrap_or(*dealer);
    }
    let is_by_a_trap = view
        .body(last.source.entity)
        .is_some_and(|it| it.id != turn.me.id && it.acts_for().is_none());
    if damage_dealt.is_empty() && (total > 0 || is_by_a_trap || matches!(last.cause, Cause::Script))
    {
        return;
    }
    let experience = u128::from(data.experience) * sum(&damage_dealt) / total.max(1);
    give_experience(turn, experience as u64, &damage_dealt);

    let character_of = |entity| view.body(entity)?.acts_for();
    let best =
        || damage_dealt.iter().max_by_key(|(_, damage)| damage).and_then(|it| character_of(it.0));
    let character = last.source.character.or(character_of(last.source.entity)).or_else(best);
    drop_loot(host, turn, data, Source { character, ..last.source });
}

fn give_experience(turn: &mut Turn, experience: u64, damage_dealt: &[(EntityId, i64)]) {
    for (target, experience) in share(turn, experience, damage_dealt) {
        if experience > 0 || turn.scripts.is_some() {
            let monster = turn.world[turn.me.archetype].key.clone();
            turn.act(Action::Send {
                target,
                effect: Effect::Reward(Reward { experience, monster }),
            });
        }
    }
}

/// Rolls the loot of its data, which `on_loot` hooks may then replace.
fn drop_loot(host: &mut impl ScriptHost, turn: &mut Turn, data: &Monster, killer: Source) {
    let mut goods = Vec::new();
    for loot in &data.loot {
        if turn.rng.f64() < loot.chance {
            let item = &turn.world[loot.item];
            goods.push(Goods {
                item: item.key.clone(),
                count: turn.rng.i64(loot.count.clone()),
                stack_max: item.stack_max,
                attributes: None,
            });
        }
    }
    for handler in turn.handlers(&HookEvent::Loot { goods: &[], killer: killer.entity }) {
        let event = HookEvent::Loot { goods: &goods, killer: killer.entity };
        if let Ok(reply) = host.call(turn, handler, &event, &Reads::default()) {
            goods = reply.loot.unwrap_or(goods);
            host.dispatch(turn, reply.commands);
        }
    }
    if !goods.is_empty() {
        turn.act(Action::DropLoot { goods, spot: turn.spot_here(killer.character) });
    }
}

/// The shares add up to `experience`. It goes by damage to those who are in view. What the living
/// members of a party have earned is split evenly among such members, whether or not they fought.
fn share(turn: &Turn, experience: u64, damage_dealt: &[(EntityId, i64)]) -> Vec<(EntityId, u64)> {
    let mut teams = BTreeMap::<Vec<EntityId>, u128>::new();
    for &(entity, damage) in damage_dealt {
        *teams.entry(sharers(turn, entity)).or_default() += damage as u128;
    }
    teams.remove(&Vec::new());
    // If nobody who fought is in view, the experience goes to the fighters that are still known
    // here.
    if teams.is_empty() {
        let known = damage_dealt.iter().filter(|(entity, _)| turn.view.body(*entity).is_some());
        teams.extend(known.map(|&(entity, damage)| (vec![entity], damage as u128)));
    }

    // The exact shares are laid end to end, and each end is rounded up if its fraction reaches a
    // threshold. So each share is within 1 of exact, and is exact on average over the thresholds.
    let (total, nudge) = (teams.values().sum::<u128>(), nudge(turn.me.id));
    let (mut shares, mut damage_before, mut given) = (Vec::new(), 0, 0);
    for (members, damage) in teams {
        let count = members.len() as u128;
        for (member, place) in members.into_iter().zip(1..) {
            let exact = u128::from(experience) * (damage_before * count + damage * place);
            let end = (((exact << NUDGE_BITS) / (total * count) + nudge) >> NUDGE_BITS) as u64;
            shares.push((member, end - mem::replace(&mut given, end)));
        }
        damage_before += damage;
    }
    debug_assert!(shares.is_empty() || given == experience, "experience was lost or made");
    shares
}

/// Those who get what `dealer` has earned, by id.
fn sharers(turn: &Turn, dealer: EntityId) -> Vec<EntityId> {
    let Some(dealer) = turn.other(dealer) else { return Vec::new() };
    if dealer.party().is_none() || !dealer.is_alive() {
        return vec![dealer.id];
    }
    let mut bodies = turn.view.near(turn.me.space, turn.cell(), turn.view_cells());
    bodies.retain(|body| {
        body.is_alive() && body.character().is_some() && body.party() == dealer.party()
    });
    bodies.iter().map(|body| body.id).collect()
}

/// A fraction below 1. Ids count up, and their multiples of the golden ratio spread more evenly
/// than random numbers would, so the remainders go round in a few kills.
fn nudge(monster: EntityId) -> u128 {
    (monster.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - NUDGE_BITS)).into()
}
