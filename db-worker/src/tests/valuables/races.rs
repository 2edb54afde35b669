//! Several db-workers on one database, applying jobs at the same instant.

use std::{
    sync::{
        Barrier,
        atomic::{AtomicU32, Ordering},
    },
    thread,
};

use tessera_proto::client::Refusal;
use tessera_runtime::settings::DatabaseLocation;

use super::{stores::Scratch, *};

const ROUNDS: u64 = 20;

struct Workers {
    databases: [Database; 2],
    /// How many batches had to be sent again.
    repeats: AtomicU32,
}

impl Workers {
    /// They come with a realm on a third connection.
    fn start(location: &DatabaseLocation, characters: u64) -> (Self, Realm) {
        let open = || Database::open(location).unwrap();
        let realm = Realm::within(open(), characters);
        (Self { databases: [open(), open()], repeats: AtomicU32::new(0) }, realm)
    }

    /// Each applies its batch until all of it is decided, as callers do.
    fn race(&mut self, batches: [Vec<Kind>; 2]) -> [Vec<Outcome>; 2] {
        let (start, repeats) = (&Barrier::new(2), &self.repeats);
        let run = |database: &mut Database, batch: Vec<Kind>| {
            let jobs = Vec::from_iter(batch.into_iter().map(Job::from));
            start.wait();
            loop {
                let outcomes = database.apply(&jobs).into_iter().map(|it| it.kind.unwrap());
                let outcomes = Vec::from_iter(outcomes);
                let Some(failed) = outcomes.iter().find(|it| matches!(it, Outcome::Failed(_)))
                else {
                    return outcomes;
                };
                assert!(repeats.fetch_add(1, Ordering::Relaxed) < 20, "{failed:?}");
            }
        };
        let ([one, other], [first, second]) = (&mut self.databases, batches);
        thread::scope(|scope| {
            let first = scope.spawn(|| run(one, first));
            let second = run(other, second);
            [first.join().unwrap(), second]
        })
    }

    fn race_transactions(&mut self, realm: &mut Realm, transactions: [(u64, Do); 2]) -> [Code; 2] {
        let batches = transactions
            .map(|(who, transaction)| vec![Kind::Transact(realm.job(who, transaction))]);
        let mut codes = self.race(batches).map(|outcomes| match &outcomes[0] {
            Outcome::Transacted(done) => done.code(),
            other => panic!("{other:?}"),
        });
        codes.sort();
        codes
    }
}

fn checkpoint(realm: &mut Realm, character: u64) -> Kind {
    Kind::Checkpoint(realm.job(character, consume(0)).checkpoint.unwrap())
}

#[test]
fn one_of_two_pick_ups_wins() {
    let scratch = Scratch::new();
    let (mut workers, mut realm) = Workers::start(&scratch.location, 2);
    realm.time_ms = RESERVED_UNTIL_MS;
    for _ in 0..ROUNDS {
        let entity = realm.loot("gold", 1);
        let codes =
            workers.race_transactions(&mut realm, [(1, collect(entity)), (2, collect(entity))]);
        assert_eq!(codes, [Code::Ok, Code::NoTarget]);
    }
    assert_eq!(realm.totals(), (0, ROUNDS));
}

#[test]
fn two_acceptances_at_once_swap_once() {
    let scratch = Scratch::new();
    let (mut workers, mut realm) = Workers::start(&scratch.location, 2);
    realm.grant(1, "gold", 100);
    for round in 1..=ROUNDS as i64 {
        realm.commits(1, propose(2, &[], 1));
        realm.commits(2, propose(1, &[], 0));
        let [one, two] = [1, 2].map(|maker| realm.inventory(maker).offer.unwrap().id);
        let codes = workers.race_transactions(&mut realm, [(1, accept(two)), (2, accept(one))]);
        assert_eq!(codes, [Code::Ok; 2]);
        assert_eq!([1, 2].map(|id| realm.inventory(id).gold), [100 - round, round]);
    }
    assert_eq!(realm.totals(), (0, 100));
}

#[test]
fn gold_is_not_both_traded_and_dropped() {
    let scratch = Scratch::new();
    let (mut workers, mut realm) = Workers::start(&scratch.location, 2);
    for round in 1..=ROUNDS {
        realm.grant(1, "gold", 1);
        realm.commits(1, propose(2, &[], 1));
        realm.commits(2, propose(1, &[], 0));
        let [one, two] = [1, 2].map(|maker| realm.inventory(maker).offer.unwrap().id);
        realm.commits(1, accept(two));
        let codes = workers.race_transactions(&mut realm, [(1, discard(0, 1)), (2, accept(one))]);
        assert_eq!((codes, realm.totals().1), ([Code::Ok, Code::NotOwned], round));
    }
}

#[test]
fn one_of_two_transactions_gets_the_prize_that_a_variable_guards() {
    let scratch = Scratch::new();
    let (mut workers, mut realm) = Workers::start(&scratch.location, 2);
    for round in 0..ROUNDS {
        let swaps = vec![swap(&format!("prize {round}"), None, Some(1.0))];
        let claim = Do::Terms(Terms { swaps, ..take_and_give(&[], &[("gold", 1)]) });
        let codes = workers.race_transactions(&mut realm, [(1, claim.clone()), (2, claim)]);
        assert_eq!(codes, [Code::Ok, Code::Changed]);
    }
    assert_eq!(realm.totals(), (0, ROUNDS));
}

#[test]
fn one_of_two_guests_gets_the_last_place() {
    let scratch = Scratch::new();
    let (mut workers, mut realm) = Workers::start(&scratch.location, 4);
    realm.recruit(1, 2);
    for _ in 0..ROUNDS {
        realm.commits(1, invite(3));
        realm.commits(1, invite(4));
        let codes =
            workers.race_transactions(&mut realm, [3, 4].map(|guest| (guest, answer(1, true))));
        assert_eq!(codes, [Code::Ok, Code::PartyFull]);
        let last = realm.inventory(1).party.unwrap().members[2].character;
        realm.time_ms += 10_000;
        realm.commits(last, leave(0));
    }
}

#[test]
fn no_write_commits_after_its_nodes_death() {
    let scratch = Scratch::new();
    let (mut workers, mut realm) = Workers::start(&scratch.location, 1);
    for round in 1..=ROUNDS {
        let node = realm.leases[&1].node;
        let death = vec![Kind::Retire(Retire { node }), Kind::Locate(Locate { character: 1 })];
        let [_, seen] = workers.race([vec![checkpoint(&mut realm, 1)], death]);
        assert_eq!(seen[1], Outcome::Whereabouts(realm.whereabouts(1)));
        let Outcome::Joined(next) = realm.apply(join(100 + round)) else { panic!() };
        realm.take(1, next.node);
    }
}

#[test]
fn an_id_never_repeats() {
    let scratch = Scratch::new();
    let (mut workers, _) = Workers::start(&scratch.location, 0);
    let mut accounts = Vec::new();
    for round in 0..ROUNDS {
        let find = |method: &str| FindAccount {
            method: method.into(),
            subject: round.to_string(),
            ..Default::default()
        };
        let outcomes = workers.race(["a", "b"].map(|method| vec![Kind::FindAccount(find(method))]));
        accounts.extend(outcomes.concat().iter().map(|outcome| match outcome {
            Outcome::Account(found) => found.account,
            other => panic!("{other:?}"),
        }));
    }
    accounts.sort();
    assert_eq!(accounts, Vec::from_iter(1..=2 * ROUNDS));
}

#[test]
fn one_of_two_names_that_look_alike_wins() {
    let scratch = Scratch::new();
    let (mut workers, _) = Workers::start(&scratch.location, 2);
    for round in 0..ROUNDS {
        let names = [(1, format!("Bob {round}")), (2, format!("\u{412}ob {round}"))];
        let outcomes = workers.race(names.map(|(account, shown)| {
            let (subject, name) = (shown.to_lowercase(), shown.clone());
            let register = Register { subject: subject.clone(), hash: name.clone(), name };
            let name = Some(Name { shown, folded: subject });
            let new = NewCharacter { name, characters_max: 99, ..Default::default() };
            let change = Some(manage_characters::Change::Create(new));
            let create = ManageCharacters { account, nonce: 100 + round, change };
            vec![Kind::Register(register), Kind::ManageCharacters(create)]
        }));
        let [one, other] = outcomes.map(|all| {
            let is_taken = |it: &Outcome| matches!(it, Outcome::Refused(it) if it.reason() == Refusal::NameTaken);
            [is_taken(&all[0]), is_taken(&all[1])]
        });
        assert_eq!(one, other.map(|is_taken| !is_taken));
    }
}
