//! Who may harm whom, and who may help whom.

use tessera_world::{Attitude, Cell, FactionId, Nature, Space, World};

use crate::boundary::{Body, EntityId, Turn};

/// All about a creature that decides how it stands toward others.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    id: EntityId,
    /// Its owner, or itself.
    leader: EntityId,
    /// None for an NPC, which takes no part.
    faction: Option<FactionId>,
    is_player: bool,
    /// It is a player, or a player's pet.
    is_of_players: bool,
    is_bystander: bool,
    party: Option<u64>,
    is_safe: bool,
    is_pvp: bool,
    has_friendly_fire: bool,
    /// Whom it means to hit.
    pub target: Option<EntityId>,
}

impl Turn<'_> {
    /// Whether the entity whose turn it is may harm `other` now.
    pub(crate) fn may_harm(&self, other: &Body) -> bool {
        Standing::of(self.me, self).may_harm(Standing::of(other, self), self.world)
    }

    /// The same, once it has left any safe area that it is in.
    pub(crate) fn may_hunt(&self, other: &Body) -> bool {
        Standing::of(self.me, self).may_hunt(Standing::of(other, self), self.world)
    }

    pub(crate) fn may_help(&self, other: &Body) -> bool {
        Standing::of(self.me, self).may_help(Standing::of(other, self), self.world)
    }

    /// Whether that cell of the own space is in a safe area.
    pub(crate) fn is_safe(&self, cell: Cell) -> bool {
        is_safe(&self.world[self.me.space], cell)
    }

    /// Whether this entity is in a safe area, or `other` is known to be.
    pub(crate) fn is_either_safe(&self, other: EntityId) -> bool {
        let is_in_one = |body: &Body| is_safe(&self.world[body.space], body.cell_at(self.now_ms));
        is_in_one(self.me) || self.view.body(other).is_some_and(is_in_one)
    }
}

impl Standing {
    pub fn of(body: &Body, turn: &Turn) -> Self {
        let (world, space) = (turn.world, &turn.world[body.space]);
        let nature = world[body.archetype].nature();
        Self {
            id: body.id,
            leader: body.owner().unwrap_or(body.id),
            faction: body.faction(world),
            is_player: nature.is_none(),
            is_of_players: body.acts_for().is_some(),
            is_bystander: matches!(nature, Some(Nature::Npc | Nature::Prop)),
            party: body.party(),
            is_safe: is_safe(space, body.cell_at(turn.now_ms)),
            is_pvp: space.pvp,
            has_friendly_fire: space.friendly_fire,
            target: body.target(),
        }
    }

    /// A creature in a safe area cannot harm or be harmed, so that nobody shoots from safety.
    pub fn may_harm(self, other: Self, world: &World) -> bool {
        !self.is_safe && self.may_hunt(other, world)
    }

    pub fn may_hunt(self, other: Self, world: &World) -> bool {
        let is_friend = self.relation(other, world) == Attitude::Friendly;
        let is_fair_game = match self.is_of_players && other.is_of_players {
            true => self.is_pvp && (!is_friend || self.has_friendly_fire && self.is_with(other)),
            false => !is_friend,
        };
        let is_open = !other.is_bystander && !other.is_safe && self.leader != other.leader;
        is_fair_game && is_open && self.faction.is_some()
    }

    /// Whether an attack that is not aimed at `other` harms it all the same. Only a player's harms
    /// neutrals, so that a guard's sweep spares those who merely stand by.
    pub fn may_splash(self, other: Self, world: &World) -> bool {
        let is_involved = self.target == Some(other.id) || other.target == Some(self.id);
        self.may_harm(other, world)
            && (self.is_player || is_involved || self.relation(other, world) == Attitude::Hostile)
    }

    /// Help does not leave a safe area, just as harm does not.
    pub fn may_help(self, other: Self, world: &World) -> bool {
        let is_friend = !other.is_bystander && self.relation(other, world) == Attitude::Friendly;
        self.id == other.id || (is_friend && (other.is_safe || !self.is_safe))
    }

    fn is_with(self, other: Self) -> bool {
        self.leader == other.leader || (self.party.is_some() && self.party == other.party)
    }

    /// It is the same both ways.
    fn relation(self, other: Self, world: &World) -> Attitude {
        let (Some(own), Some(theirs)) = (self.faction, other.faction) else {
            return Attitude::Neutral;
        };
        let are_players = self.is_of_players && other.is_of_players;
        let attitudes = [
            world[own].attitude(theirs, other.is_of_players && !are_players),
            world[theirs].attitude(own, self.is_of_players && !are_players),
        ];
        match () {
            () if self.is_with(other) => Attitude::Friendly,
            () if attitudes.contains(&Attitude::Hostile) => Attitude::Hostile,
            () if are_players && !self.is_pvp => Attitude::Friendly,
            // With PvP, only a party or a declared faction makes players friends.
            () if are_players && [own, theirs] == [FactionId::PLAYERS; 2] => Attitude::Neutral,
            () if attitudes.contains(&Attitude::Friendly) => Attitude::Friendly,
            () => Attitude::Neutral,
        }
    }
}

fn is_safe(space: &Space, cell: Cell) -> bool {
    space.safe_areas.iter().any(|area| area.contains(cell))
}
