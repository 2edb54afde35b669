//! Stacks, which characters hold, and heaps, which lie on the ground.

use tessera_proto::{
    client::{self, Attributes, Position},
    cluster::{GroundItem, Spot, Zone},
};

use super::{Number, comparable, decode_any, encode, locked};
use crate::{
    batch::{Lock, Scope, View, record},
    error::Result,
    sql::{Column, Row, Value, values},
};

impl Column for Attributes {
    fn read(row: &Row, column: usize) -> Result<Option<Self>> {
        decode_any(&row.get(column)?)
    }

    fn value(it: Option<&Self>) -> Value {
        Value::Bytes(it.map(encode))
    }
}

record! {
    pub struct Stack in "stacks" by (holder, id) {
        holder: u64,
        id: u64,
        item: String,
        quantity: i64,
        worn: Option<String>,
        attributes: Option<Attributes>,
    }
}
locked!(Stack: (u64, u64), |&(holder, _)| Lock::Character(holder));

impl Stack {
    pub fn held_by(holder: u64) -> Scope<Self> {
        Scope::new(Lock::Character(holder), "holder = ?1", values![holder])
    }

    pub fn of(holder: u64, stack: client::Stack) -> Self {
        let client::Stack { id, item, count, worn, attributes } = stack;
        let worn = Some(worn).filter(|slot| !slot.is_empty());
        Self { holder, id, item, quantity: count, worn, attributes }
    }

    pub fn shown(self) -> client::Stack {
        let Self { id, item, quantity, worn, attributes, .. } = self;
        client::Stack { id, item, count: quantity, worn: worn.unwrap_or_default(), attributes }
    }
}

record! {
    pub struct Heap in "heaps" by (entity) {
        entity: u64,
        stack: u64,
        item: String,
        quantity: i64,
        space: String,
        zone: u32,
        x: i32,
        y: i32,
        z: i32,
        expires_ms: u64,
        reserved_for: u64,
        reserved_until_ms: u64,
        dropped_by: Option<u64>,
        attributes: Option<Attributes>,
    }
}
locked!(Heap: u64, |&entity| Lock::Heap(entity));

impl Heap {
    pub fn lying_in(zone: &Zone) -> View<Self> {
        View::new("heaps WHERE zone = ?1 AND space = ?2", values![zone.index, zone.space])
    }

    /// How many of a character's drops lie. While its lock is held, no other batch can add to them.
    pub fn count_dropped_by(character: u64) -> View<Number> {
        let source = "(SELECT COUNT(*) AS number FROM heaps WHERE dropped_by = ?1) AS dropped";
        View::new(source, values![character]).after(Lock::Character(character))
    }

    /// Their entities, once no loot can be on its way there.
    pub fn left_in_copy(space: &String) -> View<Number> {
        let source = "(SELECT entity AS number FROM heaps WHERE zone = 0 AND space = ?1) AS lying";
        View::new(source, values![*space]).after(Lock::Copy(space.clone()))
    }

    /// The entities of the first `count` to have expired.
    pub fn expired(time_ms: u64, count: u64) -> View<Number> {
        let source = "(
            SELECT entity AS number FROM heaps WHERE expires_ms <= ?1 ORDER BY expires_ms LIMIT ?2
        ) AS expired";
        View::new(source, values![comparable(time_ms), count])
    }

    pub fn in_zone(&self) -> Zone {
        Zone { space: self.space.clone(), index: self.zone }
    }

    pub fn shown(self) -> GroundItem {
        let spot = Spot {
            zone: Some(self.in_zone()),
            position: Some(Position { x: self.x, y: self.y, z: self.z }),
            expires_ms: self.expires_ms,
            reserved_for: self.reserved_for,
            reserved_until_ms: self.reserved_until_ms,
        };
        GroundItem {
            entity: self.entity,
            item: self.item,
            count: self.quantity,
            spot: Some(spot),
            attributes: self.attributes,
        }
    }
}
