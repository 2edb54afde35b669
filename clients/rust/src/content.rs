//! A world's maps and public game data.

use std::{collections::BTreeMap, sync::Arc};

use prost::Message;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use tessera_proto::client::{
    Archetype, ArchetypeKind, Buff, Door, Faction, Item, Manifest, Map, Skill, Space, Stat,
};
use tessera_world::Grid;

use crate::{Error, Ground, Mirror};

/// Read-only and cheap to clone, so any number of clients can share one.
#[derive(Clone, Debug)]
pub struct Content {
    data: Arc<GameData>,
    /// By hash, since spaces may share a map.
    grounds: Arc<BTreeMap<Vec<u8>, Arc<Ground>>>,
}

#[derive(Debug)]
struct GameData {
    hash: Vec<u8>,
    manifest: Manifest,
    archetypes: Index,
    skills: Index,
    items: Index,
    buffs: Index,
    stats: Index,
    factions: Index,
    /// Each space's, in the manifest's order, for mirrors to share.
    doors: Vec<Arc<[Door]>>,
}

/// Where each key is in one of the manifest's lists.
type Index = FxHashMap<String, usize>;

fn index<T>(list: &[T], key: fn(&T) -> &String) -> Index {
    list.iter().map(key).cloned().zip(0..).collect()
}

impl Content {
    /// Reads the asset that `Welcome` names. It has no maps until they are added.
    pub fn from_manifest(asset: &[u8]) -> Result<Self, Error> {
        let manifest = Manifest::decode(asset).map_err(|_| Error::BadAsset("is no manifest"))?;
        let data = GameData {
            hash: Sha256::digest(asset).to_vec(),
            archetypes: index(&manifest.archetypes, |it| &it.key),
            skills: index(&manifest.skills, |it| &it.key),
            items: index(&manifest.items, |it| &it.key),
            buffs: index(&manifest.buffs, |it| &it.key),
            stats: index(&manifest.stats, |it| &it.key),
            factions: index(&manifest.factions, |it| &it.key),
            doors: manifest.spaces.iter().map(|space| space.doors[..].into()).collect(),
            manifest,
        };
        Ok(Self { data: data.into(), grounds: Arc::default() })
    }

    /// The hash of a map that is still to be added.
    pub fn missing_map(&self) -> Option<&[u8]> {
        let mut hashes = self.data.manifest.spaces.iter().map(|space| space.map_hash.as_slice());
        hashes.find(|&hash| !self.grounds.contains_key(hash))
    }

    pub fn add_map(&mut self, asset: &[u8]) -> Result<(), Error> {
        let ground = Map::decode(asset).ok().and_then(Ground::new);
        let ground = ground.ok_or(Error::BadAsset("is no map"))?;
        Arc::make_mut(&mut self.grounds).insert(Sha256::digest(asset).to_vec(), Arc::new(ground));
        Ok(())
    }

    pub fn hash(&self) -> &[u8] {
        &self.data.hash
    }

    pub fn manifest(&self) -> &Manifest {
        &self.data.manifest
    }

    /// Each space's key and map.
    pub fn maps(&self) -> impl Iterator<Item = (&str, &Arc<Grid>)> {
        let spaces = self.data.manifest.spaces.iter();
        spaces.filter_map(|space| Some((space.key.as_str(), self.map(&space.key)?)))
    }

    pub fn map(&self, space_key: &str) -> Option<&Arc<Grid>> {
        self.ground(space_key).map(Ground::grid)
    }

    /// The map, with its heights and its place in a scene.
    pub fn ground(&self, space_key: &str) -> Option<&Ground> {
        self.grounds.get(&self.space(space_key)?.map_hash).map(Arc::as_ref)
    }

    pub fn space(&self, key: &str) -> Option<&Space> {
        self.data.manifest.spaces.iter().find(|space| space.key == key)
    }

    pub fn archetype(&self, key: &str) -> Option<&Archetype> {
        self.data.archetypes.get(key).map(|&at| &self.data.manifest.archetypes[at])
    }

    pub fn skill(&self, key: &str) -> Option<&Skill> {
        self.data.skills.get(key).map(|&at| &self.data.manifest.skills[at])
    }

    pub fn item(&self, key: &str) -> Option<&Item> {
        self.data.items.get(key).map(|&at| &self.data.manifest.items[at])
    }

    pub fn buff(&self, key: &str) -> Option<&Buff> {
        self.data.buffs.get(key).map(|&at| &self.data.manifest.buffs[at])
    }

    pub fn stat(&self, key: &str) -> Option<&Stat> {
        self.data.stats.get(key).map(|&at| &self.data.manifest.stats[at])
    }

    pub fn faction(&self, key: &str) -> Option<&Faction> {
        self.data.factions.get(key).map(|&at| &self.data.manifest.factions[at])
    }

    /// Unspecified for an archetype that the manifest lacks.
    pub fn kind_of(&self, archetype_key: &str) -> ArchetypeKind {
        self.archetype(archetype_key).map_or(ArchetypeKind::Unspecified, Archetype::kind)
    }

    /// Adds those of its maps that `other` has.
    pub(crate) fn share_maps_of(&mut self, other: &Self) {
        let hashes = self.data.manifest.spaces.iter().map(|space| &space.map_hash);
        let shared = hashes.filter_map(|it| Some((it.clone(), other.grounds.get(it)?.clone())));
        Arc::make_mut(&mut self.grounds).extend(shared);
    }

    /// Gives a mirror the maps and doors of all spaces, in place of those that it has.
    pub(crate) fn furnish(&self, view: &mut Mirror) {
        view.forget_maps();
        self.maps().for_each(|(space, grid)| view.set_map(space, grid.clone()));
        for (space, doors) in self.data.manifest.spaces.iter().zip(&self.data.doors) {
            if !doors.is_empty() {
                view.set_doors(&space.key, doors.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_a_map_whose_cells_do_not_fit_its_size() {
        let whole = Map { width: 4, height: 2, walkable: vec![0xff], ..Map::default() };
        for map in [Map { height: 100, ..whole.clone() }, Map { height_steps: vec![1; 7], ..whole }]
        {
            let outcome = Content::from_manifest(&[]).unwrap().add_map(&map.encode_to_vec());
            assert!(matches!(outcome, Err(Error::BadAsset("is no map"))));
        }
    }
}
