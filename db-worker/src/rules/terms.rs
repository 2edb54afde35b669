//! The goods of a script's transaction, in a character's bag and in containers.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::ResultCode,
    game::{Location, Move, Portion, Terms, location::Kind, r#move::What},
};

use super::{
    Ruling,
    bag::{Bag, SLOTS_MAX},
    books::Books,
    ensure,
};

/// The most entries in each list of a `Terms`, since the whole batch waits while they are
/// processed. More is TOO_MANY.
pub const ENTRIES_MAX: usize = 32;
/// The same for its moves, which may empty two full containers.
const MOVES_MAX: usize = 2 * SLOTS_MAX as usize;
/// Each container that it names is loaded whole. No script can name this many. More is TOO_MANY.
const CONTAINERS_MAX: usize = 256;
/// Of a container's name and of a reason, which every entry in the ledger repeats. More is TOO_LONG.
const TEXT_BYTES_MAX: usize = 128;

/// The holders whose goods a transaction may change.
#[derive(Clone, Default)]
pub struct Holders {
    /// The world's own transaction has none.
    pub bag: Option<Bag>,
    /// By name, those that exist.
    pub containers: BTreeMap<String, Bag>,
}

/// The containers that the terms name, unless the terms are past a limit.
pub fn check_limits(terms: &Terms) -> Ruling<BTreeSet<&String>> {
    let Terms { take, give, swaps, updates, opens, moves, closes, reason, .. } = terms;
    let lengths = [take.len(), give.len(), swaps.len(), updates.len(), opens.len(), closes.len()];
    let is_short = lengths.iter().all(|&it| it <= ENTRIES_MAX) && moves.len() <= MOVES_MAX;
    ensure(is_short && opens.iter().all(|it| it.size <= SLOTS_MAX), ResultCode::TooMany)?;
    let names = opens.iter().map(|it| &it.name).chain(containers_of(moves)).chain(closes);
    let names = BTreeSet::from_iter(names);
    ensure(names.len() <= CONTAINERS_MAX, ResultCode::TooMany)?;
    let are_short = names.iter().chain([&reason]).all(|it| it.len() <= TEXT_BYTES_MAX);
    ensure(are_short, ResultCode::TooLong)?;
    ensure(names.iter().all(|it| !it.is_empty()), ResultCode::Malformed).map(|()| names)
}

fn containers_of(moves: &[Move]) -> impl Iterator<Item = &String> {
    moves.iter().flat_map(|it| [&it.from, &it.to]).filter_map(|place| match kind_of(place)? {
        Kind::Bag(_) => None,
        Kind::Container(name) => Some(name),
    })
}

/// `None` is nowhere.
pub fn kind_of(place: &Option<Location>) -> Option<&Kind> {
    place.as_ref()?.kind.as_ref()
}

impl Holders {
    /// What comes before containers are opened: `consume`, `take` and `updates`.
    pub fn take_and_update(&mut self, books: &mut Books, terms: &Terms) -> Ruling {
        if terms.consume != 0 {
            self.bag()?.consume(books, terms.consume)?;
        }
        for goods in &terms.take {
            let taken = self.bag()?.take_any(books, &goods.item, goods.count)?;
            books.burn(taken);
        }
        terms.updates.iter().try_for_each(|update| {
            let wanted = update.attributes.as_ref().ok_or(ResultCode::Malformed)?;
            self.bag()?.update(books, update.stack, wanted)
        })
    }

    /// What comes after: `moves` and `give`.
    pub fn move_and_give(&mut self, books: &mut Books, terms: &Terms) -> Ruling {
        terms.moves.iter().try_for_each(|it| self.carry_out(books, it))?;
        terms.give.iter().try_for_each(|goods| self.bag()?.grant(books, goods))
    }

    pub fn into_bags(self) -> impl Iterator<Item = Bag> {
        self.bag.into_iter().chain(self.containers.into_values())
    }

    fn carry_out(&mut self, books: &mut Books, Move { from, to, what }: &Move) -> Ruling {
        let has_destination = self.at(to)?.is_some();
        let (taken_goods, stack_max) = match (self.at(from)?, what) {
            (None, Some(What::Goods(it))) if has_destination => {
                (vec![books.mint(it)?], it.stack_max)
            }
            (Some(from), Some(What::Goods(it))) => {
                (from.take_any(books, &it.item, it.count)?, it.stack_max)
            }
            (Some(from), &Some(What::Portion(Portion { stack, count, stack_max, revision }))) => {
                (vec![from.take_unchanged(books, stack, count, revision)?], stack_max)
            }
            _ => return Err(ResultCode::Malformed),
        };
        match self.at(to)? {
            Some(to) => taken_goods.into_iter().try_for_each(|it| to.put(books, it, stack_max))?,
            None => books.burn(taken_goods),
        }
        Ok(())
    }

    /// `None` is nowhere.
    fn at(&mut self, place: &Option<Location>) -> Ruling<Option<&mut Bag>> {
        let holder = kind_of(place).map(|kind| match kind {
            Kind::Bag(_) => self.bag(),
            Kind::Container(name) => self.containers.get_mut(name).ok_or(ResultCode::NoTarget),
        });
        holder.transpose()
    }

    fn bag(&mut self) -> Ruling<&mut Bag> {
        self.bag.as_mut().ok_or(ResultCode::Malformed)
    }
}
