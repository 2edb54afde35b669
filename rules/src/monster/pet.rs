//! A pet: a monster, an NPC or a prop that has an owner. It stays near its owner, and on its side.

use tessera_proto::{
    client::{PropertyKey, property::Value},
    stored::Owner,
};
use tessera_world::{Nature, World};

use super::{Monster, data, is_at_rest};
use crate::boundary::{Action, Body, EntityId, Properties, Turn};

/// It walks after an owner who is farther than this.
const HEEL_CELLS: u32 = 2;
/// It heads for where a walking owner will be this much later, and so needs few routes.
const LEAD_MS: u64 = 800;
/// It defends its owner against those who are this near.
const GUARD_CELLS: u16 = 12;

/// What a pet shares with its owner. Others read it from the pet, since the owner may be out of
/// their view.
pub fn bond_with(owner: &Body) -> Owner {
    Owner {
        entity: owner.id,
        character: owner.character().unwrap_or(0),
        party: owner.party().unwrap_or(0),
        is_hidden: owner.is_hidden(),
    }
}

pub fn show(owner: &Owner, properties: &mut Properties) {
    let id = |id: u64| (id != 0).then_some(Value::Integer(id as i64));
    properties.set(PropertyKey::Owner, Some(Value::Entity(owner.entity)));
    properties.set(PropertyKey::OwnerCharacter, id(owner.character));
    properties.set(PropertyKey::Party, id(owner.party));
}

/// A monster's pets go when it dies. A player's wait for it to respawn.
fn keeps_pets(owner: &Body) -> bool {
    owner.is_alive() || owner.character().is_some()
}

impl Monster {
    pub fn owner(&self) -> Option<EntityId> {
        self.owner.as_ref().map(|owner| owner.entity)
    }

    pub fn is_in_step_with(&self, world: &World, owner: &Body) -> bool {
        self.owner.as_deref() == Some(&bond_with(owner))
            && self.creature.faction == owner.faction(world)
            && keeps_pets(owner)
    }

    pub(super) fn is_a_players(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.character != 0)
    }

    pub(super) fn bind_to(&mut self, world: &World, owner: &Body) {
        **self.owner.get_or_insert_default() = bond_with(owner);
        self.creature.faction = owner.faction(world);
    }

    /// Takes over what has changed about its owner, and jumps to an owner who is too far. A prop is
    /// left behind, and vanishes. Gives the owner, unless the pet can do no more in this turn.
    pub(super) fn heed<'a>(
        &mut self,
        turn: &mut Turn<'a>,
        owner: EntityId,
        is_cut_off: bool,
    ) -> Option<&'a Body> {
        let data = data(turn.world, self.archetype);
        let Some(owner) = turn.view.body(owner).filter(|owner| keeps_pets(owner)) else {
            self.remove(turn);
            return None;
        };
        self.bind_to(turn.world, owner);
        self.home = owner.cell_at(turn.now_ms);
        let leash_cells = match (is_cut_off, data.nature) {
            (true, Nature::Monster | Nature::Npc) => HEEL_CELLS,
            _ => data.leash_cells.min(turn.world[owner.space].view_range_cells).into(),
        };
        if owner.space == turn.me.space && turn.cell().reach(self.home) <= leash_cells {
            return Some(owner);
        }
        if data.nature == Nature::Prop || !self.creature.is_alive() {
            self.remove(turn);
        } else {
            self.end_fight(turn);
            self.creature.break_cast();
            turn.act(Action::Teleport { space: owner.space, cell: self.home });
        }
        None
    }

    /// A pet must not give its owner away, or fight for one who cannot be fought.
    pub(super) fn must_keep_peace(&self, turn: &Turn) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.is_hidden || turn.is_safe(self.home))
    }

    /// Whom its owner fights, or else one who fights its owner or another of its pets.
    pub(super) fn foe_of_owner(&self, turn: &Turn, owner: &Body) -> Option<EntityId> {
        let is_foe = |it: &&Body| it.is_alive() && turn.me.perceives(it) && turn.may_hunt(it);
        let is_ours =
            |id| id == owner.id || turn.view.body(id).and_then(Body::owner) == Some(owner.id);
        let attacker = || {
            let near =
                turn.view.near(turn.me.space, turn.cell(), GUARD_CELLS.min(turn.view_cells()));
            near.into_iter().filter(|it| it.target().is_some_and(is_ours)).find(is_foe)
        };
        let target = owner.target().and_then(|id| turn.other(id)).filter(is_foe);
        target.or_else(attacker).map(|foe| foe.id)
    }

    pub(super) fn follow(&mut self, turn: &mut Turn, owner: &Body) {
        let goal = owner.cell_at(turn.now_ms + LEAD_MS);
        let slack_cells = if is_at_rest(turn) { HEEL_CELLS } else { 2 * HEEL_CELLS };
        let is_behind = turn.me.motion.end().cell().reach(goal) > slack_cells;
        if is_behind && !turn.awaits_route && self.creature.speed() > 0 {
            self.followed = Some(owner.id);
            turn.act(Action::Approach {
                goal,
                beside: true,
                path_cells_max: 3 * turn.view_cells(),
            });
        }
    }
}
