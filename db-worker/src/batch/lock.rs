//! The keys that batches lock. A key is locked whether or not its rows exist.

/// All containers share this many lock numbers. So a job can lock any number of them, as the
/// deletion of an account must, and still fit in PostgreSQL's table of locks.
const CONTAINER_LOCKS: u32 = 2048;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lock {
    /// The nodes, the placement, the instances and the edition.
    Roster,
    /// Maintenance, `max_players`, proclamations and the issuers.
    Access,
    /// The count of players, where there is a limit.
    Places,
    /// The count of world variables.
    VariableCount,
    /// The count of operators' calls that are pending.
    CallCount,
    /// Which sorts there are, in all tables.
    Sorts,
    Secrets,
    Pruning,
    /// The era, and the pruning of marks.
    Lineage,
    /// The fence. Each write of a node shares it, and the node's death takes it alone.
    Node(u64),
    Heartbeat(u64),
    Account(u64),
    /// Its save, goods, offers, party and receipts.
    Character(u64),
    Heap(u64),
    Action(u64),
    Receipt(u64, u64),
    /// A method and a subject, of whatever issuer.
    Identity(String, String),
    /// A character's folded name, or the skeleton of any name.
    Name(String),
    SpawnGroup(String, u32),
    /// Which instance is open in a copy of a space.
    Copy(String),
    /// A space and a door.
    Door(String, String),
    Variable(String),
    /// By its name: a container and its goods.
    Container(String),
    /// A table's sorts. Whoever locks one of its records shares it, so alone it locks them all.
    Table(String),
    /// A table and a key.
    Record(String, String),
    Schedule(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Shared,
    Alone,
    /// The batch drew the key's id, so nobody else knows of it and it has no rows.
    New,
}

impl Lock {
    /// What is read is as a rule written next, so it is taken alone at once. These seldom are.
    pub fn mode_to_read(&self) -> Mode {
        match self {
            Self::Roster | Self::Access | Self::Node(_) | Self::Copy(_) => Mode::Shared,
            Self::Table(_) | Self::Record(..) => Mode::Shared,
            _ => Mode::Alone,
        }
    }

    /// The lock that is shared along with this one, and that covers it when held alone.
    pub fn parent(&self) -> Option<Self> {
        let Self::Record(table, _) = self else { return None };
        Some(Self::Table(table.clone()))
    }

    /// What the database locks. Two keys with one number only make each other wait. Db-workers of
    /// different releases may run together, so these numbers change only with a migration.
    pub fn number(&self) -> i32 {
        let (kind, id, texts): (u8, u64, &[&String]) = match self {
            Self::Roster => (0, 0, &[]),
            Self::Access => (1, 0, &[]),
            Self::Places => (2, 0, &[]),
            Self::VariableCount => (3, 0, &[]),
            Self::Secrets => (4, 0, &[]),
            Self::Pruning => (5, 0, &[]),
            &Self::Node(id) => (6, id, &[]),
            &Self::Heartbeat(id) => (7, id, &[]),
            &Self::Account(id) => (8, id, &[]),
            &Self::Character(id) => (9, id, &[]),
            &Self::Heap(id) => (10, id, &[]),
            &Self::Receipt(subject, operation) => (11, subject.rotate_left(32) ^ operation, &[]),
            Self::Identity(method, subject) => (12, 0, &[method, subject]),
            Self::Name(name) => (13, 0, &[name]),
            Self::SpawnGroup(space, zone) => (14, (*zone).into(), &[space]),
            Self::Copy(space) => (15, 0, &[space]),
            Self::Door(space, door) => (16, 0, &[space, door]),
            Self::Variable(name) => (17, 0, &[name]),
            &Self::Action(id) => (18, id, &[]),
            Self::Lineage => (19, 0, &[]),
            Self::Container(name) => {
                (20, (crc32fast::hash(name.as_bytes()) % CONTAINER_LOCKS).into(), &[])
            }
            Self::Sorts => (24, 0, &[]),
            Self::Table(table) => (25, 0, &[table]),
            Self::Record(table, key) => (26, 0, &[table, key]),
            Self::Schedule(name) => (27, 0, &[name]),
            Self::CallCount => (28, 0, &[]),
        };
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&[kind]);
        hasher.update(&id.to_le_bytes());
        texts.iter().for_each(|text| hasher.update(text.as_bytes()));
        hasher.finalize().cast_signed()
    }
}
