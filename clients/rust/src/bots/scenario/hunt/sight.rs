//! What a hunter knows on one turn.

use std::time::Instant;

use tessera_proto::client::{ArchetypeKind, Inventory, Item, Space, Stack};
use tessera_world::{Cell, path::Terrain};

use crate::{Content, Entity, Mirror, Standing, bots::scenario::Turn, mirror::covers};

pub struct Sight<'a> {
    pub now: Instant,
    /// The same, in cluster time.
    pub time_ms: u64,
    pub content: &'a Content,
    pub terrain: &'a Terrain,
    pub view: &'a Mirror,
    pub me: &'a Entity,
    pub here: Cell,
    pub inventory: &'a Inventory,
    space: &'a Space,
}

impl<'a> Sight<'a> {
    /// `None` while a snapshot is open, and before the first inventory.
    pub fn new(turn: &Turn<'a>) -> Option<Self> {
        let view = Some(turn.session.view()).filter(|view| view.is_complete())?;
        let (space, here) = turn.place()?;
        Some(Self {
            now: turn.now,
            time_ms: turn.session.time_ms(turn.now),
            content: &turn.world.content,
            terrain: turn.world.terrains.get(space)?,
            view,
            me: view.player()?,
            here,
            inventory: view.inventory()?,
            space: turn.world.content.space(space)?,
        })
    }

    pub fn cell_of(&self, entity: &Entity) -> Cell {
        entity.position_at(self.time_ms).cell()
    }

    /// As ranges count.
    pub fn cells_to(&self, entity: &Entity) -> u32 {
        self.here.reach(self.cell_of(entity))
    }

    pub fn has_line_to(&self, cell: Cell) -> bool {
        self.terrain.grid().line_is_clear(self.here.centre(), cell.centre())
    }

    /// Whether it is a living creature of that kind, and not the bot.
    pub fn is_living(&self, kind: ArchetypeKind, entity: &Entity) -> bool {
        self.content.kind_of(&entity.archetype) == kind
            && entity.id != self.me.id
            && !entity.is_dead()
    }

    pub fn standing(&self, entity: &Entity) -> Standing {
        self.content.standing(&self.space.key, self.me, entity)
    }

    pub fn is_safe(&self, cell: Cell) -> bool {
        self.space.safe_areas.iter().any(|&area| covers(area, cell))
    }

    /// The stacks that are not worn.
    pub fn carried(&self) -> impl Iterator<Item = (&'a Stack, &'a Item)> {
        let stacks = self.inventory.stacks.iter().filter(|stack| stack.worn.is_empty());
        stacks.filter_map(|stack| Some((stack, self.content.item(&stack.item)?)))
    }
}
