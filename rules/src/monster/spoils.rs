//! What a monster's death gives: experience by damage dealt, and loot that is first the killer's.

use tessera_proto::cluster::{Goods, Reward};
use tessera_world::Monster;

use crate::{
    boundary::{Action, Effect, EntityId, Turn},
    creature::Source,
};

pub fn give(turn: &mut Turn, data: &Monster, damage_dealt: Vec<(EntityId, i64)>, killer: Source) {
    let total: i64 = damage_dealt.iter().map(|(_, damage)| damage).sum();
    for (target, damage) in damage_dealt {
        let experience = (u128::from(data.experience) * damage as u128 / total as u128) as u64;
        if experience > 0 {
            turn.act(Action::Send { target, effect: Effect::Reward(Reward { experience }) });
        }
    }

    let mut goods = Vec::new();
    for loot in &data.loot {
        if turn.rng.f64() < loot.chance {
            let item = &turn.world[loot.item];
            goods.push(Goods {
                item: item.key.clone(),
                count: turn.rng.i64(loot.count.clone()),
                stack_max: item.stack_max,
            });
        }
    }
    if !goods.is_empty() {
        turn.act(Action::DropLoot { goods, spot: turn.spot_here(killer.character) });
    }
}
