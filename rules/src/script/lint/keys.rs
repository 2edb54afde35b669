//! The kinds of key that scripts pass to the server, and which of each a world has.

use std::collections::BTreeSet;

use tessera_world::{Archetype, World};

use crate::script::{arguments, declaring::Declarations, hooks::Hook};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Item,
    Skill,
    Buff,
    Tag,
    Stat,
    Faction,
    Kind,
    Spawn,
    Space,
    Area,
    Door,
    Table,
    Timer,
    Done,
    Message,
}

/// Each with its type in `tessera.luau`, and how a message says that there is none.
const KEYS: [(Key, &str, &str); 15] = [
    (Key::Item, "ItemKey", "the world has no item"),
    (Key::Skill, "SkillKey", "the world has no skill"),
    (Key::Buff, "BuffKey", "the world has no buff"),
    (Key::Tag, "BuffTag", "no buff has the tag"),
    (Key::Stat, "StatKey", "the world has no stat"),
    (Key::Faction, "FactionKey", "the world has no faction"),
    (Key::Kind, "KindKey", "the world has no class, monster, NPC or prop"),
    (Key::Spawn, "SpawnKey", "the world has no monster, NPC or prop"),
    (Key::Space, "SpaceKey", "the world has no space"),
    (Key::Area, "AreaKey", "the world has no space or area"),
    (Key::Door, "DoorKey", "the world has no door"),
    (Key::Table, "TableName", "no `game.table` declares the table"),
    (Key::Timer, "TimerName", "no `on_timer` hook is named"),
    (Key::Done, "DoneName", "no `on_done` hook is named"),
    (Key::Message, "MessageName", "no `on_message` hook is named"),
];

impl Key {
    pub fn of_type(name: &str) -> Option<Self> {
        KEYS.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn complaint(self) -> &'static str {
        KEYS.iter().find(|it| it.0 == self).expect("all are listed").2
    }

    /// A key that any script passes to this function of `game` is not reported. The script either
    /// tests whether it exists, or declares it in a part of a library that this world does not use.
    pub fn excused_by(self) -> Option<&'static str> {
        match self {
            Self::Item => Some("item"),
            Self::Skill => Some("skill"),
            Self::Buff => Some("buff"),
            Self::Kind | Self::Spawn => Some("kind"),
            Self::Table => Some("table"),
            Self::Timer => Some("on_timer"),
            Self::Done => Some("on_done"),
            Self::Message => Some("on_message"),
            _ => None,
        }
    }

    /// Whether it is valid though [`Self::all`] spells it otherwise.
    pub fn is_variant(self, world: &World, text: &str) -> bool {
        self == Self::Area && arguments::area(world, text).is_ok()
    }

    pub fn all(self, world: &World, declared: &Declarations) -> BTreeSet<String> {
        let spaces = world.declared_spaces().iter();
        let kinds = |is_wanted: fn(&Archetype) -> bool| {
            world.archetypes.iter().filter(move |it| is_wanted(it)).map(|it| it.key.clone())
        };
        let hooks = |hook| declared.hooks.keys(hook).cloned().collect();
        match self {
            Self::Item => world.items.iter().map(|it| it.key.clone()).collect(),
            Self::Skill => world.skills.iter().map(|it| it.key.clone()).collect(),
            Self::Buff => world.buffs.iter().map(|it| it.key.clone()).collect(),
            Self::Tag => {
                let tags = world.buffs.iter().flat_map(|it| it.tags.clone());
                tags.chain(["harmful".into(), "helpful".into()]).collect()
            }
            Self::Stat => world.stats.iter().map(|it| it.key.clone()).collect(),
            Self::Faction => world.factions.iter().map(|it| it.key.clone()).collect(),
            Self::Kind => kinds(|it| it.faction().is_some()).chain(["player".into()]).collect(),
            Self::Spawn => kinds(|it| it.nature().is_some()).collect(),
            Self::Space => spaces.map(|it| it.key.clone()).collect(),
            Self::Area => {
                let areas = spaces.flat_map(|space| {
                    space.areas.keys().map(move |area| format!("{}/{area}", space.key))
                });
                areas.chain(Self::Space.all(world, declared)).collect()
            }
            Self::Door => spaces.flat_map(|it| &it.doors).map(|it| it.key.clone()).collect(),
            Self::Table => declared.tables.all().into_iter().map(|it| it.name).collect(),
            Self::Timer => hooks(Hook::Timer),
            Self::Done => hooks(Hook::Done),
            Self::Message => hooks(Hook::Message),
        }
    }
}
