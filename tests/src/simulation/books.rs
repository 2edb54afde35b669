//! Nothing valuable is lost or doubled: the simulator keeps books of its own.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{Inventory, PropertyKey, ResultCode, command::Action},
    cluster::{
        DropLoot, Lease, Transact, Transacted, job, outcome::Kind as Outcome, transact::Decision,
    },
    game::{Transaction, transaction},
};

use super::{ACTORS, Simulation, actor::Actor, world::GOODS};

pub struct Books {
    /// By item: what was minted or granted, less what was taken, has expired, or clients were told
    /// they had spent.
    totals: BTreeMap<String, i64>,
    looted_monsters: BTreeSet<u64>,
    /// The operations that have changed an inventory.
    applied: BTreeSet<u64>,
    /// Those whose client was told that they were refused.
    refused: BTreeSet<u64>,
    /// By character: how many a script was said to have made.
    brews: BTreeMap<u64, f64>,
}

impl Books {
    pub fn new() -> Self {
        Self {
            totals: GOODS.map(|(item, count)| (item.into(), count * ACTORS as i64)).into(),
            looted_monsters: BTreeSet::new(),
            applied: BTreeSet::new(),
            refused: BTreeSet::new(),
            brews: BTreeMap::new(),
        }
    }

    /// Returns whether it is this monster's first.
    pub fn mint_loot(&mut self, loot: &DropLoot) -> bool {
        let is_first = self.looted_monsters.insert(loot.monster);
        for goods in loot.goods.iter().filter(|_| is_first) {
            self.add(&goods.item, goods.count);
        }
        is_first
    }

    pub fn acknowledge(
        &mut self,
        character: u64,
        operation: u64,
        action: &Action,
        code: ResultCode,
    ) {
        let is_applied = self.applied.contains(&operation);
        // These may succeed and change nothing: wearing what is worn, and offering or agreeing
        // again. An invitation changes only the other player's inventory.
        let may_be_idle = matches!(
            action,
            Action::Equip(_)
                | Action::Unequip(_)
                | Action::OfferTrade(_)
                | Action::AcceptTrade(_)
                | Action::Invite(_)
        );
        let is_true = if code == ResultCode::Ok { is_applied || may_be_idle } else { !is_applied };
        assert!(is_true, "{action:?} was answered {code:?}, yet applied: {is_applied}");
        if code != ResultCode::Ok {
            self.refused.insert(operation);
        } else if matches!(action, Action::UseItem(_)) {
            self.add("potion", -1);
        } else if matches!(action, Action::Custom(request) if request.name == "brew") {
            self.add("potion", -1);
            self.add("gold", 5);
            *self.brews.entry(character).or_default() += 1.0;
        }
    }

    pub fn add(&mut self, item: &str, count: i64) {
        *self.totals.entry(item.into()).or_default() += count;
    }
}

impl Simulation {
    pub(super) fn stored_inventory(&mut self, character: u64) -> Inventory {
        self.cluster.database.inventory(character).expect("the database can be read")
    }

    pub(super) fn apply_transaction(&mut self, transaction: &Transact, lease: &Lease) -> Outcome {
        let character = lease.character;
        let before = self.stored_inventory(character);
        let outcome = self.cluster.apply(job::Kind::Transact(transaction.clone()));
        let after = self.stored_inventory(character);
        if after != before {
            assert!(
                self.books.applied.insert(transaction.operation),
                "applied twice: {transaction:?}"
            );
            assert!(
                !self.books.refused.contains(&transaction.operation),
                "refused, then applied: {transaction:?}"
            );
            self.actor_of(character).note_applied(transaction.operation);
            self.tally.transactions += 1;
            self.tally.trades += u64::from(after.last_traded_offer != before.last_traded_offer);
        }
        if let Some(Decision::Transaction(Transaction { kind, .. })) = &transaction.decision
            && let (Some(transaction::Kind::Terms(terms)), Outcome::Transacted(done)) =
                (kind, &outcome)
        {
            for &vein in &terms.claims {
                self.creatures.note_claim(vein, lease.node, done.code(), &mut self.tally);
            }
        }
        if let Outcome::Transacted(Transacted { changes: Some(changes), .. }) = &outcome {
            self.heaps.follow(changes);
            for owned in &changes.inventories {
                owned.inventory.iter().for_each(|it| self.chat.note_party(owned.character, it));
            }
        }
        outcome
    }

    /// For a cluster at rest. What lies on the ground is counted as the nodes show it.
    pub(super) fn check_books(&mut self) {
        let audit = self.cluster.database.audit_now().expect("the database can be read");
        assert_eq!(audit.findings, [""; 0], "the audit");

        let mut found = BTreeMap::from_iter(self.books.totals.keys().map(|item| (item.clone(), 0)));
        let mut count = |item: &str, count: i64| *found.entry(item.into()).or_default() += count;
        for index in 0..ACTORS {
            let stored = self.stored_inventory(self.actors[index].character);
            assert_eq!(self.actors[index].inventory, stored, "what was told, and what is stored");
            let Actor { who, character, .. } = self.actors[index];
            let brews =
                self.cluster[who].mirror.player().and_then(|it| it.scripted("brews")?.as_number());
            assert_eq!(
                brews,
                self.books.brews.get(&character).copied(),
                "a variable, and its transactions"
            );
            count("gold", stored.gold);
            stored.stacks.iter().for_each(|stack| count(&stack.item, stack.count));
        }
        for container in self.containers() {
            count("gold", container.gold);
            container.stacks.iter().for_each(|stack| count(&stack.item, stack.count));
        }
        for (body, _) in self.cluster.zones.values().flat_map(|core| core.owned()) {
            if let Some(item) = self.cluster.setup.world[body.archetype].key.strip_prefix("item:") {
                count(item, body.properties.integer(PropertyKey::Count));
            }
        }
        assert_eq!(found, self.books.totals, "what exists, and what was minted and not spent");
    }
}
