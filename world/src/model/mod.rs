//! A world once loaded: checked, with its references resolved. It never changes.
//!
//! Times are in milliseconds and speeds in subcells per second.

mod archetype;
mod art;
mod details;
mod faction;
mod item;
mod options;
mod skill;
mod space;
mod stats;

pub use self::{
    archetype::*, art::*, details::*, faction::*, item::*, options::*, skill::*, space::*, stats::*,
};
use crate::{Cell, FileError, Patch};

/// Spaces, skills, buffs and items are each in the order of their keys. Copies follow all spaces.
pub struct World {
    pub name: String,
    pub bodies: Bodies,
    pub movement: Movement,
    pub spaces: Vec<Space>,
    pub archetypes: Vec<Archetype>,
    /// The ids of `archetypes`, in the order of their keys.
    pub(crate) archetypes_by_key: Vec<ArchetypeId>,
    pub spawners: Vec<Spawner>,
    /// The built-in ones, and then the others in the order of their keys. So are the factions.
    pub stats: Vec<Stat>,
    pub factions: Vec<Faction>,
    pub skills: Vec<Skill>,
    pub buffs: Vec<Buff>,
    pub items: Vec<Item>,
    /// Total experience with which level 2, 3... is reached. Strictly rising.
    pub level_experience: Vec<u64>,
    pub start: Patch,
    pub start_class: ArchetypeId,
    pub tuning: Tuning,
    /// In the order of their paths.
    pub scripts: Vec<Script>,
    pub entries: Entries,
    pub art: Art,
    /// What is doubtful in its files and, after [`World::check`], what nobody can reach.
    pub warnings: Vec<FileError>,
}

/// A Luau file. This crate does not parse it.
pub struct Script {
    /// Within the world, such as `scripts/town.luau`.
    pub path: String,
    /// As errors show it.
    pub shown_path: String,
    pub text: String,
}

macro_rules! ids {
    ($($id:ident: $list:ident of $thing:ty,)*) => {$(
        #[doc = concat!("An index into [`World::", stringify!($list), "`].")]
        /// An index that is valid in one edition only. Whatever is stored uses keys.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for World {
            type Output = $thing;

            fn index(&self, id: $id) -> &$thing {
                &self.$list[id.index()]
            }
        }
    )*};
}

ids! {
    SpaceId: spaces of Space,
    ArchetypeId: archetypes of Archetype,
    SkillId: skills of Skill,
    BuffId: buffs of Buff,
    ItemId: items of Item,
    StatId: stats of Stat,
    FactionId: factions of Faction,
}

impl World {
    pub fn space(&self, key: &str) -> Option<&Space> {
        self.space_id(key).map(|id| &self[id])
    }

    pub fn space_id(&self, key: &str) -> Option<SpaceId> {
        let declared = |key| find(self.declared_spaces(), key, |space| &space.key).map(SpaceId);
        let Some((key, number)) = key.split_once('#') else { return declared(key) };
        let Sharing::Instanced { first_copy, copies, .. } = self[declared(key)?].sharing else {
            return None;
        };
        let number = number.parse().ok().filter(|number| (1..=copies).contains(number))?;
        Some(SpaceId(first_copy.0 + number - 1))
    }

    /// Without the copies.
    pub fn declared_spaces(&self) -> &[Space] {
        let count = self.spaces.partition_point(|it| !matches!(it.sharing, Sharing::Copy { .. }));
        &self.spaces[..count]
    }

    /// The space as clients and scripts know it: itself, unless it is a copy.
    pub fn original(&self, space: SpaceId) -> SpaceId {
        if let Sharing::Copy { original } = self[space].sharing { original } else { space }
    }

    pub fn space_ids(&self) -> impl Iterator<Item = SpaceId> + use<> {
        (0..self.spaces.len() as u32).map(SpaceId)
    }

    pub fn skill_id(&self, key: &str) -> Option<SkillId> {
        find(&self.skills, key, |skill| &skill.key).map(SkillId)
    }

    pub fn buff_id(&self, key: &str) -> Option<BuffId> {
        find(&self.buffs, key, |buff| &buff.key).map(BuffId)
    }

    pub fn item_id(&self, key: &str) -> Option<ItemId> {
        find(&self.items, key, |item| &item.key).map(ItemId)
    }

    pub fn stat_id(&self, key: &str) -> Option<StatId> {
        stat_id(&self.stats, key)
    }

    /// Without the built-in ones.
    pub fn declared_stats(&self) -> impl Iterator<Item = (StatId, &Stat)> + Clone {
        (0..).map(StatId).zip(&self.stats).skip(BUILT_IN_STATS.len())
    }

    pub fn faction_id(&self, key: &str) -> Option<FactionId> {
        faction_id(&self.factions, key)
    }

    pub fn class_id(&self, key: &str) -> Option<ArchetypeId> {
        self.archetype_id(key).filter(|&id| matches!(self[id].kind, Kind::Class(_)))
    }

    pub fn archetype_id(&self, key: &str) -> Option<ArchetypeId> {
        let place = self.archetypes_by_key.binary_search_by_key(&key, |&id| &self[id].key);
        place.ok().map(|place| self.archetypes_by_key[place])
    }

    pub fn level_at(&self, experience: u64) -> u32 {
        1 + self.level_experience.partition_point(|&needed| needed <= experience) as u32
    }

    /// Where a character first appears. Its gateway and its zone node both work this out.
    pub fn start_of(&self, character: u64) -> (SpaceId, Cell) {
        let mut rng = fastrand::Rng::with_seed(character);
        let cell = self.start.random_cell(&self[self.start.space], &mut rng, |_| true);
        (self.start.space, cell.expect("a patch is never empty"))
    }
}

/// Where `key` stands in a list that is in the order of its keys.
pub(crate) fn find<T>(sorted: &[T], key: &str, key_of: fn(&T) -> &str) -> Option<u32> {
    sorted.binary_search_by_key(&key, key_of).ok().map(|index| index as u32)
}

pub(crate) fn by_key(archetypes: &[Archetype]) -> Vec<ArchetypeId> {
    let mut ids = Vec::from_iter((0..archetypes.len() as u32).map(ArchetypeId));
    ids.sort_by_key(|id| &archetypes[id.index()].key);
    ids
}

pub(crate) fn stat_id(stats: &[Stat], key: &str) -> Option<StatId> {
    find_after(BUILT_IN_STATS.len(), stats, key, |stat| &stat.key).map(StatId)
}

pub(crate) fn faction_id(factions: &[Faction], key: &str) -> Option<FactionId> {
    find_after(BUILT_IN_FACTIONS.len(), factions, key, |faction| &faction.key).map(FactionId)
}

/// As [`find`], where a few built-in entries come first.
fn find_after<T>(built_in: usize, list: &[T], key: &str, key_of: fn(&T) -> &str) -> Option<u32> {
    let (first, sorted) = list.split_at(built_in);
    let place = first.iter().position(|it| key_of(it) == key).map(|index| index as u32);
    place.or_else(|| Some(built_in as u32 + find(sorted, key, key_of)?))
}
