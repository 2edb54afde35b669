//! Containers, and the stacks that they hold.

use tessera_proto::client::{self, Attributes};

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

    /// Whoever makes a container for a character holds that character's lock.
    pub fn owned_by(character: u64) -> View<ContainerName> {
        View::new("containers WHERE owner = ?1 ORDER BY name", values![character])
    }

    /// The same, once no other batch can add to them.
    pub fn all_owned_by(character: u64) -> View<ContainerName> {
        View::new("containers WHERE owner = ?1", values![character])
            .after(Lock::Character(character))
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
