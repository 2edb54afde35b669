//! Transactions of every kind, with late repeats, against totals that are kept apart from the
//! database.

use fastrand::Rng;

use super::{pruning::NEVER_MS, *};

const CHARACTERS: u64 = 3;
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

struct Run {
    realm: Realm,
    rng: Rng,
    /// How many of each item there should be.
    totals: BTreeMap<String, i64>,
    sent: Vec<(Transact, Code)>,
    /// As of the last check.
    inventories: BTreeMap<u64, Inventory>,
    lying: Vec<GroundItem>,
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
        let transaction = random_transaction(&mut self.rng, character, own, &self.lying);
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
            (Do::Terms(Terms { take, give, .. }), Code::Ok) => {
                add(&mut self.totals, &take[0].item, -take[0].count);
                add(&mut self.totals, &give[0].item, give[0].count);
            }
            _ => {}
        }
        // That one has no receipt to answer a late copy.
        if code != Code::TooEarly {
            self.sent.push((job, code));
        }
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
        assert!(missing.values().all(|&count| count == 0), "seed {seed}: {missing:?}");
    }
}

fn add(totals: &mut BTreeMap<String, i64>, item: &str, count: i64) {
    *totals.entry(item.into()).or_default() += count;
}

#[test]
fn totals_are_conserved_and_every_change_raises_a_version() {
    for seed in 0..if stores::is_postgres() { 1 } else { 6 } {
        let mut run = Run::new(seed);
        for _ in 0..600 {
            run.step();
            run.check(seed);
        }
        assert_eq!(run.realm.totals().1, run.totals["gold"] as u64, "seed {seed}");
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
        let [beginnings, balances] = [beginnings, "saves WHERE gold > 0"]
            .map(|rows| run.realm.number(&format!("SELECT COUNT(*) FROM {rows}")));
        assert_eq!(beginnings, stacks + balances, "seed {seed}");
    }
}
