//! The parts of a transaction that change items, and move goods between a bag and containers.

use mlua::Lua;
use tessera_proto::{
    client::Stack,
    game::{
        Container, Location, Move, Open, Portion, Terms, Update, found, location, r#move::What,
        query,
    },
};
use tessera_world::GOLD;

use super::ENTRIES_MAX;
use crate::script::{
    arguments::{Character, Fields, List, Name, within},
    call::Call,
    fail, items,
};

/// As for a bag. A container is read whole.
const SIZE_MAX: f64 = 256.0;
/// With each `all` spelled out. That is enough to empty the largest container.
const MOVES_MAX: usize = 512;

/// The bag of the transaction, as far as the hook can see it.
#[derive(Clone, Copy)]
pub enum Bag<'a> {
    Seen(&'a [Stack]),
    /// Another player's.
    Unseen,
    /// The transaction is the world's.
    Absent,
}

/// Takes `update`, `open`, `move`, `destroy`, `create` and `close`.
pub fn take(
    lua: &Lua,
    call: &Call,
    bag: Bag,
    fields: &mut Fields,
    terms: &mut Terms,
) -> mlua::Result<()> {
    let mut goods = Reader { lua, call, bag, terms };
    fields.take_each::<ENTRIES_MAX>(lua, "update", |entry| goods.update(entry))?;
    fields.take_each::<ENTRIES_MAX>(lua, "open", |entry| goods.open(entry))?;
    fields.take_each::<ENTRIES_MAX>(lua, "move", |entry| {
        let to = goods.place(entry, "to")?;
        goods.select(entry, Some(to))
    })?;
    fields.take_each::<ENTRIES_MAX>(lua, "destroy", |entry| goods.select(entry, None))?;
    fields.take_each::<ENTRIES_MAX>(lua, "create", |entry| {
        let to = goods.place(entry, "to")?;
        goods.push(None, Some(to), items::new_goods(lua, call.world, entry)?.map(What::Goods))
    })?;
    let List::<Name, ENTRIES_MAX>(closes) = fields.take(lua, "close")?;
    terms.closes.extend(closes.into_iter().map(|Name(name)| name));
    Ok(())
}

struct Reader<'a> {
    lua: &'a Lua,
    call: &'a Call<'a>,
    bag: Bag<'a>,
    terms: &'a mut Terms,
}

impl<'a> Reader<'a> {
    fn update(&mut self, entry: &mut Fields) -> mlua::Result<()> {
        let stack = find(
            self.stacks_in(&location::Kind::Bag(true))?,
            &entry.take::<String>(self.lua, "stack")?,
        );
        let Stack { id, item, attributes, .. } = stack.cloned().unwrap_or_default();
        items::check_single(self.call.world, &item)?;
        if id != 0 && self.terms.updates.iter().any(|it| it.stack == id) {
            return fail(format!("the stack {id} is named twice"));
        }
        let attributes =
            items::change(self.lua, self.call.world, &item, attributes.unwrap_or_default(), entry)?;
        self.terms.updates.push(Update { stack: id, attributes: Some(attributes) });
        Ok(())
    }

    fn open(&mut self, entry: &mut Fields) -> mlua::Result<()> {
        let Name(name) = entry.take(self.lua, "name")?;
        let size = within(
            &format!("the size of `{name}`"),
            entry.take(self.lua, "size")?,
            0.0..=SIZE_MAX,
        )?;
        let owner = entry.take::<Option<Character>>(self.lua, "owner")?.map_or(0, |it| it.0);
        self.terms.opens.push(Open { name, owner, size: size as u32 });
        Ok(())
    }

    /// Takes the keys that say which goods go to `to`. With none, they are destroyed.
    fn select(&mut self, entry: &mut Fields, to: Option<location::Kind>) -> mlua::Result<()> {
        let (lua, world, from) = (self.lua, self.call.world, self.place(entry, "from")?);
        if Some(&from) == to.as_ref() {
            return fail("`from` and `to` are the same place");
        }
        let (stack, item) = (entry.take::<Option<String>>(lua, "stack")?, entry.take(lua, "item")?);
        let (gold, count) = (entry.take(lua, "gold")?, entry.take::<Option<f64>>(lua, "count")?);
        let gold_of =
            |count| Ok::<_, mlua::Error>(items::goods(world, GOLD.into(), count)?.map(What::Goods));
        let selected = match (stack, item, gold, entry.take(lua, "all")?, &from) {
            (Some(id), None, None, false, _) => {
                let stack = find(self.stacks_in(&from)?, &id).unwrap_or(&UNKNOWN);
                let count =
                    count.map_or(Ok(stack.count), |it| items::whole_count(&stack.item, it))?;
                Vec::from_iter((count > 0).then(|| self.portion(stack, count)))
            }
            (None, Some(item), None, false, _) => {
                Vec::from_iter(items::goods(world, item, count.unwrap_or(1.0))?.map(What::Goods))
            }
            (None, None, Some(gold), false, _) if count.is_none() => Vec::from_iter(gold_of(gold)?),
            (None, None, None, true, location::Kind::Container(name)) if count.is_none() => {
                match self.container(name)? {
                    Some(Container { stacks, gold, .. }) => {
                        let portions = stacks.iter().map(|stack| self.portion(stack, stack.count));
                        portions.chain(gold_of(*gold as f64)?).collect()
                    }
                    None => vec![self.portion(&UNKNOWN, 1)],
                }
            }
            _ => {
                return fail(
                    "an entry needs one of: `stack` or `item` (each may have a `count`), `gold`, or \
                     `all` with `from`",
                );
            }
        };
        self.push(Some(from), to, selected)
    }

    fn push(
        &mut self,
        from: Option<location::Kind>,
        to: Option<location::Kind>,
        goods: impl IntoIterator<Item = What>,
    ) -> mlua::Result<()> {
        let [from, to] = [from, to].map(|kind| Some(Location { kind }));
        let moves = &mut self.terms.moves;
        moves.extend(goods.into_iter().map(|what| Move {
            from: from.clone(),
            to: to.clone(),
            what: Some(what),
        }));
        if moves.len() > MOVES_MAX {
            return fail(format!("it moves {} stacks, and the limit is {MOVES_MAX}", moves.len()));
        }
        Ok(())
    }

    /// Part of a stack as the hook sees it, or as this transaction will have updated it.
    fn portion(&self, stack: &Stack, count: i64) -> What {
        let (world, is_updated) =
            (self.call.world, self.terms.updates.iter().any(|it| it.stack == stack.id));
        What::Portion(Portion {
            stack: stack.id,
            count,
            stack_max: world
                .item_id(&stack.item)
                .map_or(count.min(u32::MAX.into()) as u32, |id| world[id].stack_max),
            revision: stack.attributes.as_ref().map_or(0, |it| it.revision) + u64::from(is_updated),
        })
    }

    fn place(&self, entry: &mut Fields, key: &str) -> mlua::Result<location::Kind> {
        match (entry.take(self.lua, key)?, self.bag) {
            (Some(Name(name)), _) => Ok(location::Kind::Container(name)),
            (None, Bag::Absent) => {
                fail(format!("`{key}` must name a container, since the world has no bag"))
            }
            (None, _) => Ok(location::Kind::Bag(true)),
        }
    }

    fn stacks_in(&self, place: &location::Kind) -> mlua::Result<&'a [Stack]> {
        match (place, self.bag) {
            (location::Kind::Container(name), _) => {
                Ok(self.container(name)?.map_or(&[], |it| &it.stacks))
            }
            (_, Bag::Seen(stacks)) => Ok(stacks),
            _ => fail("a `stack` in a bag can be named only in a hook of that bag's player"),
        }
    }

    fn container(&self, name: &str) -> mlua::Result<Option<&'a Container>> {
        match self.call.reader.read_one(query::Kind::Container(name.into()))? {
            Some(found::Kind::Container(container)) => Ok(Some(container)),
            _ => Ok(None),
        }
    }
}

/// Stands for a stack that is not there. Its id often comes from a client, so that is no error of the
/// script's: no stack has the id 0, and the database refuses the transaction.
static UNKNOWN: Stack =
    Stack { id: 0, item: String::new(), count: 1, worn: String::new(), attributes: None };

fn find<'a>(stacks: &'a [Stack], id: &str) -> Option<&'a Stack> {
    let id = id.parse::<u64>().ok()?;
    stacks.iter().find(|stack| stack.id == id)
}
