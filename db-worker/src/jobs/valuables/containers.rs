//! Makes, reads and removes containers. Their goods change only through an [`Entry`].

use std::collections::BTreeSet;

use tessera_proto::{
    client::ResultCode,
    game::{self, Open},
};

use super::{Entry, Refusable};
use crate::{
    batch::{Attempt, Rows},
    jobs::characters,
    rules::{bag::Bag, ensure},
    tables::containers::{ContainedStack, Container},
};

/// As it was last committed. It takes no lock.
pub fn read(rows: &mut Rows, name: &str) -> Attempt<Option<game::Container>> {
    let stacks = rows.view(ContainedStack::unlocked(name));
    let (found, stacks) = (rows.view(Container::unlocked(name))?.pop(), stacks?);
    Ok(found.map(|it| it.shown(stacks.into_iter().map(ContainedStack::shown).collect())))
}

/// Destroys the goods in a character's containers, and removes the containers. Only damaged goods
/// are refused, and the caller must then undo what was done.
pub fn destroy_all_of(entry: &mut Entry, character: u64) -> Refusable {
    let stored = entry.rows.view(Container::all_owned_by(character))?;
    let mut names = BTreeSet::from_iter(stored.into_iter().map(|it| it.name));
    let is_own = |it: &Container| it.owner == Some(character);
    let changed = entry.rows.changes::<Container>().filter_map(|(_, now)| now);
    names.extend(changed.filter(|it| is_own(it)).map(|it| it.name.clone()));
    names.iter().for_each(|name| want(entry.rows, name));
    for name in names {
        // Since the names were read, it may have been removed, and made again for another.
        if entry.rows.get(name.clone())?.is_some_and(|it| is_own(&it)) {
            let before = load(entry.rows, &name)?.ok_or(ResultCode::NoTarget)?;
            let mut after = before.clone();
            entry.with_books(|books| after.confiscate_all(books))?;
            entry.store(before, after)?;
            close(entry.rows, &name)?;
        }
    }
    Ok(())
}

pub(super) fn want(rows: &mut Rows, name: &str) {
    rows.want_key::<Container>(name.into());
    rows.want(ContainedStack::inside(name));
}

/// Its goods, under its lock.
pub(super) fn load(rows: &mut Rows, name: &str) -> Attempt<Option<Bag>> {
    let stacks = rows.under(ContainedStack::inside(name), name.to_owned());
    let (found, stacks) = (rows.get::<Container>(name.into())?, stacks?);
    let stacks = stacks.into_iter().map(ContainedStack::shown).collect();
    Ok(found.map(|container| Bag::of_container(container, stacks)))
}

/// An owner never changes, or the bound items inside would change hands.
pub(super) fn open(rows: &mut Rows, &Open { ref name, owner, size }: &Open) -> Refusable {
    let owner = (owner != 0).then_some(owner);
    if let Some(owner) = owner {
        // Its lock also keeps `destroy_all_of` from missing this container.
        ensure(characters::exists(rows, owner)?, ResultCode::NoTarget)?;
    }
    let new = || Container { name: name.clone(), owner, size, gold: 0 };
    let container = rows.get(name.clone())?.unwrap_or_else(new);
    ensure(container.owner == owner, ResultCode::NotOwned)?;
    Ok(rows.put(Container { size, ..container })?)
}

pub(super) fn close(rows: &mut Rows, name: &str) -> Refusable {
    ensure(load(rows, name)?.ok_or(ResultCode::NoTarget)?.is_empty(), ResultCode::NotEmpty)?;
    Ok(rows.remove(&Container { name: name.into(), ..Container::default() })?)
}
