//! The skills that a player has: those of its class, less the forgotten, and then the learned.

use std::collections::BTreeSet;

use tessera_proto::{
    client::{PropertyKey, ScriptTable, property::Value},
    game::script_command::Kind,
    stored::Vitals,
};
use tessera_world::{Class, SkillId, World};

use crate::boundary::{Properties, Turn};

/// Every checkpoint writes them.
const LEARNED_MAX: usize = 256;

#[derive(Clone, Default)]
pub struct Skills {
    /// These two hold keys, so that a skill which a reload drops is not lost if another restores it.
    learned: Vec<String>,
    forgotten: Vec<String>,
    known: Vec<SkillId>,
}

impl Skills {
    pub fn known(&self) -> &[SkillId] {
        &self.known
    }

    /// A skill of its class is noted too, so that the player keeps it if the class loses it.
    pub fn learn(&mut self, turn: &Turn, class: &Class, key: String) {
        if !self.learned.contains(&key) {
            if self.learned.len() == LEARNED_MAX {
                return turn.complain(&format!("over {LEARNED_MAX} learned skills"));
            }
            self.forgotten.retain(|it| *it != key);
            self.learned.push(key);
            self.update(turn.world, class);
        }
    }

    /// Whether every skill among these commands could be learned.
    pub fn has_room_for<'a>(&'a self, mut commands: impl Iterator<Item = &'a Kind>) -> bool {
        let mut learned = BTreeSet::from_iter(&self.learned);
        commands.all(|command| {
            match command {
                Kind::Learn(key) => _ = learned.insert(key),
                Kind::Forget(key) => _ = learned.remove(key),
                _ => {}
            }
            learned.len() <= LEARNED_MAX
        })
    }

    pub fn forget(&mut self, world: &World, class: &Class, key: String) {
        self.learned.retain(|it| *it != key);
        let is_of_class = world.skill_id(&key).is_some_and(|id| class.skills.contains(&id));
        if is_of_class && !self.forgotten.contains(&key) {
            self.forgotten.push(key);
        }
        self.update(world, class);
    }

    pub fn show_to_owner(&self, world: &World, class: &Class, properties: &mut Properties) {
        if self.known == class.skills {
            return properties.set(PropertyKey::Skills, None);
        }
        let places = || self.known.iter().zip(1..).map(|(&id, at)| (&world[id].key, f64::from(at)));
        let is_shown =
            properties.table(PropertyKey::Skills).is_some_and(|ScriptTable { fields }| {
                let has = |(key, place)| {
                    fields.get::<String>(key).and_then(|it| it.as_number()) == Some(place)
                };
                fields.len() == self.known.len() && places().all(has)
            });
        if !is_shown {
            let fields = places().map(|(key, place)| (key.clone(), place.into())).collect();
            properties.set(PropertyKey::Skills, Some(Value::Table(ScriptTable { fields })));
        }
    }

    pub fn pack(&self, vitals: Vitals) -> Vitals {
        let Self { learned, forgotten, known: _ } = self;
        Vitals { learned: learned.clone(), forgotten: forgotten.clone(), ..vitals }
    }

    pub fn unpack(world: &World, class: &Class, vitals: Option<&Vitals>) -> Self {
        let (learned, forgotten) =
            vitals.map(|it| (it.learned.clone(), it.forgotten.clone())).unwrap_or_default();
        let mut skills = Self { learned, forgotten, known: Vec::new() };
        skills.update(world, class);
        skills
    }

    fn update(&mut self, world: &World, class: &Class) {
        let kept =
            class.skills.iter().copied().filter(|&id| !self.forgotten.contains(&world[id].key));
        let learned = self.learned.iter().filter_map(|key| world.skill_id(key));
        self.known = kept.chain(learned.filter(|id| !class.skills.contains(id))).collect();
    }
}
