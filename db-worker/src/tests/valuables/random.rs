//! Transactions of every kind, with late repeats, against totals that are kept apart from the
//! database.

use fastrand::Rng;
use tessera_proto::client::Stack;

use super::{pruning::NEVER_MS, *};
use crate::rules::attributes::is_bound;

const CHARACTERS: u64 = 3;
const CONTAINERS: u8 = 5;
const ITEMS: [&str; 3] = ["gold", "potion", "sword"];

/// Mostly one that can succeed.
fn random_transaction(rng: &mut Rng, character: u64, own: &Inventory, lying: &[GroundItem]) -> Do {
    let stack = rng.choice(&own.stacks).cloned().unwrap_or_default();
    let count = if rng.bool() { stack.count } else { rng.i64(-1..6) };
    let received = rng.choice(&own.offers_received).cloned().unwrap_or_default();
    let is_answered = own.offer.as_ref().is_some_and(|offer| offer.to == received.from);
    match rng.u8(..24) {
        0..2 => Do::Grant(goods(ITEMS[rng.usize(..3)], rng.i64(0..15))),
        2..5 => collect(rng.choice(lying).map_or(0, |item| item.entity)),
        5..7 => discard(stack.id, count),
        7 => discard(0, rng.i64(0..9)),
        8 => consume(stack.id),
        9 => wear(stack.id, ["", "hand"][rng.usize(..2)]),
        10 => cancel(received.id),
        11 => {
            let [take, give] = [0, 1].map(|_| [(ITEMS[rng.usize(..3)], rng.i64(0..15))]);
            Do::Terms(take_and_give(&take, &give))
        }
        12 => invite(rng.u64(1..=CHARACTERS)),
        13 => {
            answer(rng.choice(&own.invitations).map_or(0, |host| host.character), rng.u8(..4) > 0)
        }
        14 => leave(rng.u64(..=CHARACTERS)),
        _ if is_answered => accept(received.id),
        _ => {
            let partner = if received.id == 0 { character % CHARACTERS + 1 } else { received.from };
            propose(partner, &[(stack.id, count)][..rng.usize(..2)], rng.i64(0..=own.gold / 2))
        }
    }
}

/// Opens, moves, closes and updates, of which some can succeed.
fn random_terms(rng: &mut Rng, character: u64, own: &Inventory, containers: &[Container]) -> Terms {
    let name = format!("box {}", rng.u8(..CONTAINERS));
    let in_bag = rng.choice(&own.stacks).cloned().unwrap_or_default();
    let container = rng
        .choice(containers)
        .cloned()
        .unwrap_or(Container { name: name.clone(), ..Container::default() });
    let inside = rng.choice(&container.stacks).cloned().unwrap_or_default();
    let ((from, stack), to) = match rng.u8(..7) {
        0..3 => (("bag", &in_bag), &*container.name),
        3..5 => ((&*container.name, &inside), "bag"),
        5 => ((&*container.name, &inside), &*name),
        _ => ((&*container.name, &inside), "nowhere"),
    };
    let revision = |stack: &Stack| stack.attributes.as_ref().map_or(0, |it| it.revision);
    let attributes = Attributes { bound: rng.u8(..3) == 0, ..plus(rng.u32(..9)) };
    match rng.u8(..16) {
        0..2 => open(&name, [0, character][rng.usize(..2)], rng.u32(1..4)),
        2 => close(&name),
        3 => moving("nowhere", to, What::Goods(swords(1, attributes))),
        4..7 => update(in_bag.id, revision(&in_bag), attributes),
        7..10 => moving(from, to, some(ITEMS[rng.usize(..3)], rng.i64(1..8))),
        _ => {
            let (count, revision) = (rng.i64(1..=stack.count.max(1)), revision(stack));
            let portion = Portion { stack: stack.id, count, stack_max: STACK_MAX, revision };
            moving(from, to, What::Portion(portion))
        }
    }
}

struct Run {
    realm: Realm,
    rng: Rng,
    /// How many of each item there should be.
    totals: BTreeMap<String, i64>,
    sent: Vec<(Transact, Code)>,
    /// As of the last check.
    inventories: BTreeMap<u64, Inventory>,
    lying: Vec<GroundItem>,
    containers: Vec<Container>,
    /// By stack: the character with whom it was first seen bound.
    bound_to: BTreeMap<u64, u64>,
    trades_seen: u32,
}

impl Run {
    fn new(seed: u64) -> Self {
        Self {
            realm: Realm::new(CHARACTERS),
            rng: Rng::with_seed(seed),
            totals: BTreeMap::new(),
            sent: Vec::new(),
            inventories: (1..=CHARACTERS).map(|id| (id, Inventory::default())).collect(),
            lying: Vec::new(),
            containers: Vec::new(),
            bound_to: BTreeMap::new(),
            trades_seen: 0,
        }
    }

    fn step(&mut self) {
        let character = self.rng.u64(1..=CHARACTERS);
        match self.rng.u8(..60) {
            0 => {
                self.realm.release(character);
                self.realm.take(character, self.rng.u64(1..=2));
            }
            1 => {
                self.realm.loot("potion", 12);
                add(&mut self.totals, "potion", 12);
            }
            2 => {
                self.realm.expire(EXPIRES_MS);
                self.lying.iter().for_each(|gone| add(&mut self.totals, &gone.item, -gone.count));
            }
            _ => self.transact_at_random(character),
        }
        if let Some((late, code)) = self.rng.choice(&self.sent) {
            assert_eq!(self.realm.send(late).0, *code);
        }
    }

    fn transact_at_random(&mut self, character: u64) {
        let own = &self.inventories[&character];
        let transaction = match self.rng.u8(..3) {
            0 => Do::Terms(random_terms(&mut self.rng, character, own, &self.containers)),
            _ => random_transaction(&mut self.rng, character, own, &self.lying),
        };
        let mut job = self.realm.job(character, transaction.clone());
        // Waits run out, though loot never does.
        if !matches!(transaction, Do::Collect(_)) {
            job.time_ms = self.realm.serial * 1000;
        }
        let (code, ..) = self.realm.send(&job);
        match (transaction, code) {
            (Do::Grant(goods), Code::Ok) => add(&mut self.totals, &goods.item, goods.count),
            (Do::Consume(Consume { stack }), Code::Ok) => {
                let used = own.stacks.iter().find(|held| held.id == stack).unwrap();
                add(&mut self.totals, &used.item, -1);
            }
            (Do::Terms(Terms { take, give, moves, .. }), Code::Ok) => {
                take.iter().for_each(|it| add(&mut self.totals, &it.item, -it.count));
                give.iter().for_each(|it| add(&mut self.totals, &it.item, it.count));
                moves.iter().for_each(|it| self.count_move(it));
            }
            _ => {}
        }
        // That one has no receipt to answer a late copy.
        if code != Code::TooEarly {
            self.sent.push((job, code));
        }
    }

    /// Only what comes from nowhere or goes there changes a total.
    fn count_move(&mut self, Move { from, to, what }: &Move) {
        let [from, to] = [from, to].map(|it| i64::from(it.as_ref().unwrap().kind.is_some()));
        let mut contained = self.containers.iter().flat_map(|it| &it.stacks);
        let (item, count) = match what.as_ref().unwrap() {
            _ if from == to => return,
            What::Goods(goods) => (&goods.item, goods.count),
            What::Portion(it) => {
                (&contained.find(|held| held.id == it.stack).unwrap().item, it.count)
            }
        };
        add(&mut self.totals, item, (to - from) * count);
    }

    /// What was once bound stays bound, and with the same character.
    fn check_binding(&mut self, seed: u64) {
        let in_bags = self.inventories.iter().map(|(&owner, it)| (owner, &it.stacks));
        for (owner, stacks) in
            in_bags.chain(self.containers.iter().map(|it| (it.owner, &it.stacks)))
        {
            for stack in stacks {
                assert!(stack.attributes.is_none() || stack.count == 1, "seed {seed}: {stack:?}");
                if is_bound(&stack.attributes) {
                    let first = *self.bound_to.entry(stack.id).or_insert(owner);
                    assert!(owner == first && owner != 0, "seed {seed}: {stack:?}");
                } else {
                    assert!(!self.bound_to.contains_key(&stack.id), "seed {seed}: {stack:?}");
                }
            }
        }
        assert!(!self.lying.iter().any(|it| is_bound(&it.attributes)), "seed {seed}");
    }

    fn check(&mut self, seed: u64) {
        self.lying = self.realm.lying(zone(1));
        let mut missing = self.totals.clone();
        self.lying.iter().for_each(|lying| add(&mut missing, &lying.item, -lying.count));
        for (&character, before) in &mut self.inventories {
            let now = self.realm.inventory(character);
            assert!(now == *before || now.version > before.version, "seed {seed}: {now:?}");
            let carried = now.stacks.iter().filter(|stack| stack.worn.is_empty()).count();
            assert!(now.gold >= 0 && carried <= SLOTS as usize, "seed {seed}: {now:?}");
            add(&mut missing, "gold", -now.gold);
            for stack in &now.stacks {
                assert!((1..=STACK_MAX.into()).contains(&stack.count), "seed {seed}: {now:?}");
                add(&mut missing, &stack.item, -stack.count);
            }
            self.trades_seen += u32::from(now.last_traded_offer != before.last_traded_offer);
            *before = now;
        }
        self.containers = self.realm.containers();
        for container in &self.containers {
            add(&mut missing, "gold", -container.gold);
            container.stacks.iter().for_each(|it| add(&mut missing, &it.item, -it.count));
        }
        self.check_binding(seed);
        assert!(missing.values().all(|&count| count == 0), "seed {seed}: {missing:?}");
    }
}

fn add(totals: &mut BTreeMap<String, i64>, item: &str, count: i64) {
    *totals.entry(item.into()).or_default() += count;
}

#[test]
fn totals_are_conserved_and_every_change_raises_a_version() {
    for seed in 0..if stores::is_postgres() { 1 } else { 4 } {
        let mut run = Run::new(seed);
        for _ in 0..1000 {
            run.step();
            run.check(seed);
        }
        assert_eq!(run.realm.totals().1, run.totals["gold"] as u64, "seed {seed}");
        assert!(run.bound_to.len() >= 2, "seed {seed}: {:?}", run.bound_to);
        assert!(run.trades_seen >= 10, "seed {seed}: {}", run.trades_seen);
    }
}

#[test]
fn the_audit_is_the_same_after_any_folding_and_at_last_only_what_exists_has_entries() {
    for seed in 0..if stores::is_postgres() { 1 } else { 3 } {
        let mut run = Run::new(seed);
        for _ in 0..20 {
            for _ in 0..run.rng.u32(1..60) {
                run.step();
                run.check(seed);
            }
            let before = run.realm.totals();
            run.realm.prune(0, NEVER_MS);
            assert_eq!(run.realm.totals(), before, "seed {seed}");
        }
        run.realm.prune(NEVER_MS, NEVER_MS);
        let (stacks, _) = run.realm.totals();
        let beginnings = "ledger WHERE from_stack IS NULL OR from_stack <> COALESCE(to_stack, 0)";
        let [beginnings, balances, banked] =
            [beginnings, "saves WHERE gold > 0", "containers WHERE gold > 0"]
                .map(|rows| run.realm.number(&format!("SELECT COUNT(*) FROM {rows}")));
        assert_eq!(beginnings, stacks + balances + banked, "seed {seed}");
    }
}
