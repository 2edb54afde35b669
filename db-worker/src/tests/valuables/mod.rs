//! Items and gold, and the parties, variables and instances that bear on them, through the jobs
//! alone.

mod attributes;
mod audit;
mod claims;
mod containers;
mod full_disk;
mod ground;
mod instances;
mod messages;
mod operators;
mod parties;
mod pruning;
mod races;
mod random;
mod records;
mod take_and_give;
mod trade;
mod transactions;
mod variables;
mod world;

use std::collections::BTreeMap;

use prost::Message;
use tessera_proto::{
    client::{
        AcceptTrade, AnswerInvitation, Attributes, CancelTrade, Inventory, Invite, LeaveParty,
        Position, ResultCode as Code, ScriptValue,
    },
    cluster::{job::Kind, outcome::Kind as Outcome, transact::Decision, *},
    game::{r#move::What, transaction::Kind as Do, *},
};

use super::{FENCED, apply, empty_database, join, state, stores};
use crate::Database;

const SLOTS: u32 = 3;
const PARTY_SIZE: u32 = 3;
const STACK_MAX: u32 = 10;
const RESERVED_UNTIL_MS: u64 = 100;
const EXPIRES_MS: u64 = 500;

/// Node 1 holds zone 1 and the odd characters, and node 2 holds zone 2 and the even ones.
struct Realm {
    database: Database,
    leases: BTreeMap<u64, Lease>,
    /// The last operation, sequence or monster that was used.
    serial: u64,
    time_ms: u64,
    /// By node.
    cursors: BTreeMap<u64, Cursor>,
}

impl Realm {
    fn new(characters: u64) -> Self {
        Self::within(empty_database(), characters)
    }

    fn within(database: Database, characters: u64) -> Self {
        let (leases, cursors) = Default::default();
        let mut realm = Self { database, leases, cursors, serial: 0, time_ms: 0 };
        realm.apply(join(1));
        realm.apply(join(2));
        realm.apply(super::place());
        for id in 1..=characters {
            let name = format!("c{id}");
            realm.apply(Kind::FindAccount(FindAccount {
                method: "guest".into(),
                subject: name.clone(),
                ..Default::default()
            }));
            let default_name = Some(Name { shown: name.clone(), folded: name });
            let open = OpenSession { account: id, default_name, nonce: id, ..Default::default() };
            realm.apply(Kind::OpenSession(open));
            realm.take(id, 2 - id % 2);
        }
        realm
    }

    fn apply(&mut self, job: Kind) -> Outcome {
        apply(&mut self.database, job)
    }

    fn whereabouts(&mut self, character: u64) -> Whereabouts {
        match self.apply(Kind::Locate(Locate { character })) {
            Outcome::Whereabouts(found) => found,
            other => panic!("{other:?}"),
        }
    }

    /// Loads a character that is the node's, or nobody's.
    fn take(&mut self, character: u64, node: u64) -> Inventory {
        let Whereabouts { epoch, session, .. } = self.whereabouts(character);
        let claim = Claim { node, character, take: Some(Take { epoch, session }) };
        let outcome = self.apply(Kind::Claim(claim));
        let Outcome::Claimed(claimed) = outcome else { panic!("{outcome:?}") };
        self.leases.insert(character, Lease { node, character, epoch: claimed.epoch });
        claimed.inventory.unwrap()
    }

    fn release(&mut self, character: u64) {
        self.apply(Kind::Release(Release {
            lease: Some(self.leases[&character]),
            state: state(0),
        }));
    }

    /// For a character that is not in the world.
    fn delete(&mut self, character: u64) {
        let change = Some(manage_characters::Change::Delete(character));
        self.apply(Kind::ManageCharacters(ManageCharacters {
            account: character,
            nonce: 0,
            change,
        }));
    }

    fn inventory(&mut self, character: u64) -> Inventory {
        self.take(character, self.leases[&character].node)
    }

    /// Such as "5 gold, 2 potion, 1 sword@hand".
    fn holdings(&mut self, character: u64) -> String {
        let Inventory { gold, stacks, .. } = self.inventory(character);
        let stacks = stacks.iter().map(|stack| {
            format!(", {} {}@{}", stack.count, stack.item, stack.worn)
                .trim_end_matches('@')
                .to_owned()
        });
        format!("{gold} gold{}", String::from_iter(stacks))
    }

    /// A job whose checkpoint faces the way of its operation's number.
    fn job(&mut self, character: u64, transaction: Do) -> Transact {
        self.serial += 1;
        let (lease, state) = (Some(self.leases[&character]), state(self.serial as u32));
        Transact {
            checkpoint: Some(Checkpoint { lease, sequence: self.serial, state }),
            operation: self.serial,
            time_ms: self.time_ms,
            decision: Some(Decision::Transaction(Transaction {
                slots: SLOTS,
                party_size: PARTY_SIZE,
                kind: Some(transaction),
            })),
        }
    }

    fn send(&mut self, job: &Transact) -> (Code, bool, Changes) {
        match self.apply(Kind::Transact(job.clone())) {
            Outcome::Transacted(done) => (done.code(), done.is_fresh, done.changes.unwrap()),
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    fn commits(&mut self, character: u64, transaction: Do) -> Changes {
        let job = self.job(character, transaction);
        let (code, is_fresh, changes) = self.send(&job);
        assert_eq!((code, is_fresh), (Code::Ok, true));
        changes
    }

    /// Checks too that the refusal changes nothing.
    #[track_caller]
    fn refuses(&mut self, character: u64, transaction: Do, expected: Code) {
        let snapshot = |realm: &mut Self| {
            let inventories = (1..=realm.leases.len() as u64).map(|id| realm.stored(id));
            let inventories = Vec::from_iter(inventories);
            let entries = realm.number("SELECT COUNT(*) FROM ledger");
            (inventories, realm.containers(), entries, realm.whereabouts(character), realm.totals())
        };
        let (before, job) = (snapshot(self), self.job(character, transaction));
        let (code, is_fresh, changes) = self.send(&job);
        assert_eq!((code, is_fresh, changes.ground), (expected, false, Vec::new()));
        assert_eq!(snapshot(self), before);
    }

    /// The inventory of a character that may have no owner.
    fn stored(&mut self, character: u64) -> OwnedInventory {
        self.database.read(|rows| crate::jobs::inventory_of(rows, character)).unwrap()
    }

    fn container(&mut self, name: &str) -> Option<Container> {
        self.database.read(|rows| crate::jobs::valuables::containers::read(rows, name)).unwrap()
    }

    /// All that exist, by name.
    fn containers(&mut self) -> Vec<Container> {
        let names =
            self.database.lines("(SELECT name AS line FROM containers) AS it ORDER BY line");
        names.iter().map(|name| self.container(name).unwrap()).collect()
    }

    /// Gives the id of a new sword with these attributes.
    fn forge(&mut self, character: u64, attributes: Attributes) -> u64 {
        self.commits(character, Do::Grant(swords(1, attributes)));
        self.inventory(character).stacks.last().unwrap().id
    }

    /// Gives the id of the character's last stack, or 0.
    fn grant(&mut self, character: u64, item: &str, count: i64) -> u64 {
        self.commits(character, Do::Grant(goods(item, count)));
        self.inventory(character).stacks.last().map_or(0, |stack| stack.id)
    }

    /// Drops loot in zone 1, reserved for character 1, and gives its entity.
    fn loot(&mut self, item: &str, count: i64) -> u64 {
        self.serial += 1;
        let job = loot(self.serial, vec![goods(item, count)]);
        let Outcome::Changes(changes) = self.apply(job) else { panic!() };
        changes.ground[0].added[0].entity
    }

    /// With the next sequence, and the cursor of the node's last.
    fn beat(&mut self, job: Heartbeat) -> Beat {
        self.serial += 1;
        let (node, cursor) = (job.node, self.cursors.get(&job.node).cloned());
        let outcome =
            self.apply(Kind::Heartbeat(Heartbeat { sequence: self.serial, cursor, ..job }));
        let Outcome::Beat(beat) = outcome else { panic!("{outcome:?}") };
        self.cursors.insert(node, beat.cursor.clone().unwrap());
        beat
    }

    /// What the feed has had for the node, which follows zone `node`, since it last asked.
    fn news(&mut self, node: u64) -> Vec<Changes> {
        let followed_zones = Vec::from_iter(zone(node as u32));
        self.beat(Heartbeat { node, followed_zones, ..Heartbeat::default() }).changes
    }

    fn lying(&mut self, zone: Option<Zone>) -> Vec<GroundItem> {
        let job = Heartbeat { node: 2, new_zones: Vec::from_iter(zone), ..Heartbeat::default() };
        let Outcome::Beat(beat) = self.apply(Kind::Heartbeat(job)) else { panic!() };
        beat.wholes.unwrap().ground.remove(0).added
    }

    fn expire(&mut self, time_ms: u64) -> Changes {
        let Outcome::Changes(changes) =
            self.apply(Kind::Expire(Expire { entities: Default::default(), node: 2, time_ms }))
        else {
            panic!()
        };
        changes
    }

    /// The guest is invited, and accepts.
    #[track_caller]
    fn recruit(&mut self, host: u64, guest: u64) -> Changes {
        self.commits(host, invite(guest));
        self.commits(guest, answer(host, true))
    }

    /// The stacks and the gold that exist, by an audit that must be clean.
    #[track_caller]
    fn totals(&mut self) -> (u64, u64) {
        let audit = self.database.audit_now().unwrap();
        assert_eq!(audit.findings, [""; 0]);
        (audit.items, audit.gold)
    }

    fn number(&mut self, sql: &str) -> u64 {
        self.database.number(sql)
    }
}

fn goods(item: &str, count: i64) -> Goods {
    Goods { item: item.into(), count, stack_max: STACK_MAX, attributes: None }
}

fn swords(count: i64, attributes: Attributes) -> Goods {
    Goods { item: "sword".into(), count, stack_max: 1, attributes: Some(attributes) }
}

fn plus(level: u32) -> Attributes {
    let bonus = [("attack".into(), level.into())].into();
    Attributes { data: Some(f64::from(level).into()), bonus, ..Attributes::default() }
}

fn bound() -> Attributes {
    Attributes { bound: true, ..Attributes::default() }
}

fn update(stack: u64, revision: u64, attributes: Attributes) -> Terms {
    let updates = vec![Update { stack, attributes: Some(Attributes { revision, ..attributes }) }];
    Terms { updates, ..Terms::default() }
}

fn open(name: &str, owner: u64, size: u32) -> Terms {
    Terms { opens: vec![Open { name: name.into(), owner, size }], ..Terms::default() }
}

fn close(name: &str) -> Terms {
    Terms { closes: vec![name.into()], ..Terms::default() }
}

/// Each end is "bag", "nowhere" or the name of a container.
fn step(from: &str, to: &str, what: What) -> Move {
    let [from, to] = [from, to].map(|name| {
        let kind = match name {
            "nowhere" => None,
            "bag" => Some(location::Kind::Bag(true)),
            _ => Some(location::Kind::Container(name.into())),
        };
        Some(Location { kind })
    });
    Move { from, to, what: Some(what) }
}

fn moving(from: &str, to: &str, what: What) -> Terms {
    Terms { moves: vec![step(from, to, what)], ..Terms::default() }
}

fn some(item: &str, count: i64) -> What {
    What::Goods(goods(item, count))
}

/// A whole stack of one.
fn single(stack: u64, revision: u64) -> What {
    What::Portion(Portion { stack, count: 1, stack_max: 1, revision })
}

/// One transaction with the goods of all these.
fn all_of(parts: impl IntoIterator<Item = Terms>) -> Do {
    let mut all = Terms::default();
    for part in parts {
        all.merge(&*part.encode_to_vec()).unwrap();
    }
    Do::Terms(all)
}

fn zone(index: u32) -> Option<Zone> {
    Some(Zone { space: "field".into(), index })
}

fn spot(index: u32) -> Spot {
    let position = Some(Position { x: 300, y: 700, z: -1 });
    Spot { zone: zone(index), position, expires_ms: EXPIRES_MS, ..Spot::default() }
}

fn loot(monster: u64, goods: Vec<Goods>) -> Kind {
    let spot = Spot { reserved_for: 1, reserved_until_ms: RESERVED_UNTIL_MS, ..spot(1) };
    Kind::DropLoot(DropLoot { node: 1, monster, goods, spot: Some(spot), instance: 0 })
}

fn collect(entity: u64) -> Do {
    Do::Collect(Collect { entity, stack_max: STACK_MAX })
}

/// Into zone 1.
fn discard(stack: u64, count: i64) -> Do {
    Do::Discard(Discard { stack, count, spot: Some(spot(1)) })
}

fn consume(stack: u64) -> Do {
    Do::Consume(Consume { stack })
}

fn wear(stack: u64, slot: &str) -> Do {
    Do::Wear(Wear { stack, slot: slot.into() })
}

fn propose(partner: u64, portions: &[(u64, i64)], gold: i64) -> Do {
    let portion =
        |&(stack, count)| OfferedPortion { stack, count, stack_max: STACK_MAX, revision: 0 };
    Do::Propose(Propose { partner, portions: portions.iter().map(portion).collect(), gold })
}

fn accept(offer: u64) -> Do {
    Do::Accept(AcceptTrade { offer })
}

fn cancel(offer: u64) -> Do {
    Do::Cancel(CancelTrade { offer })
}

fn take_and_give(take: &[(&str, i64)], give: &[(&str, i64)]) -> Terms {
    let list = |all: &[(&str, i64)]| all.iter().map(|&(item, count)| goods(item, count)).collect();
    Terms { take: list(take), give: list(give), ..Terms::default() }
}

fn swap(name: &str, from: Option<f64>, to: Option<f64>) -> Swap {
    Swap { name: name.into(), from: from.map(ScriptValue::from), to: to.map(ScriptValue::from) }
}

fn invite(guest: u64) -> Do {
    Do::Invite(Invite { name: format!("c{guest}") })
}

fn answer(host: u64, accept: bool) -> Do {
    Do::Answer(AnswerInvitation { host, accept })
}

fn leave(character: u64) -> Do {
    Do::Leave(LeaveParty { character })
}
