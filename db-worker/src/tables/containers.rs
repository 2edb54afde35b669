//! Containers, and the stacks that they hold.

use tessera_proto::{
    client::{self, Attributes},
    game,
};

use super::locked;
use crate::{
    batch::{Lock, Scope, View, record},
    sql::{row, values},
};

record! {
    pub struct Container in "containers" by (name) {
        name: String,
        owner: Option<u64>,
        size: u32,
        gold: i64,
    }
}
locked!(Container: String, |name| Lock::Container(name.clone()));

row! {
    pub struct ContainerName { name: String }
}

impl Container {
    pub fn unlocked(name: &str) -> View<Self> {
        View::new("containers WHERE name = ?1", values![name.to_owned()])
    }

    /// The first `count` whose names come after that one.
    pub fn owned_by(character: u64, after: &str, count: u64) -> View<Self> {
        let source = "containers WHERE owner = ?1 AND name > ?2 ORDER BY name LIMIT ?3";
        View::new(source, values![character, after.to_owned(), count])
    }

    /// No other batch can add to them, since that takes the character's lock.
    pub fn all_owned_by(character: u64) -> View<ContainerName> {
        View::new("containers WHERE owner = ?1", values![character])
            .after(Lock::Character(character))
    }

    pub fn shown(self, stacks: Vec<client::Stack>) -> game::Container {
        let Self { name, owner, size, gold } = self;
        game::Container { name, owner: owner.unwrap_or(0), size, gold, stacks }
    }
}

record! {
    pub struct ContainedStack in "contained_stacks" by (container, id) {
        container: String,
        id: u64,
        item: String,
        quantity: i64,
        attributes: Option<Attributes>,
    }
}
locked!(ContainedStack: (String, u64), |(name, _)| Lock::Container(name.clone()));

impl ContainedStack {
    pub fn inside(name: &str) -> Scope<Self> {
        Scope::new(Lock::Container(name.into()), "container = ?1", values![name.to_owned()])
    }

    pub fn unlocked(name: &str) -> View<Self> {
        View::new("contained_stacks WHERE container = ?1 ORDER BY id", values![name.to_owned()])
    }

    pub fn of(container: &str, stack: client::Stack) -> Self {
        let client::Stack { id, item, count, attributes, .. } = stack;
        Self { container: container.into(), id, item, quantity: count, attributes }
    }

    pub fn shown(self) -> client::Stack {
        let Self { id, item, quantity, attributes, .. } = self;
        client::Stack { id, item, count: quantity, worn: String::new(), attributes }
    }
}
