//! The world's own transactions, and its schedules.

use tessera_proto::cluster::transact_for_world::Cause;

use super::{
    records::{add, at_version, price},
    *,
};

impl Realm {
    /// From an entity's hook on node 1.
    pub(super) fn world_job(&mut self, terms: Terms) -> Kind {
        self.serial += 1;
        let cause = Some(Cause::Number(self.serial));
        Kind::TransactForWorld(TransactForWorld {
            node: 1,
            transactions: vec![terms],
            cause,
            conditions: Vec::new(),
        })
    }

    pub(super) fn send_for_world(&mut self, job: Kind) -> (Vec<Code>, Changes) {
        match self.apply(job) {
            Outcome::WorldTransacted(done) => (done.codes().collect(), done.changes.unwrap()),
            other => panic!("{other:?}"),
        }
    }

    pub(super) fn transact(&mut self, terms: Terms) -> Code {
        let job = self.world_job(terms);
        self.send_for_world(job).0[0]
    }

    /// Gives the time until which the schedule is done.
    fn declare_schedule(&mut self, time_ms: u64) -> u64 {
        let schedules = vec![SCHEDULE.into()];
        let job = PrepareWorld { node: 2, schedules, time_ms, ..PrepareWorld::default() };
        let Outcome::WorldPrepared(prepared) = self.apply(Kind::PrepareWorld(job)) else {
            panic!()
        };
        prepared.done_ms[SCHEDULE]
    }
}

const SCHEDULE: &str = "payday";

pub fn due(node: u64, due_ms: u64, transactions: Vec<Terms>) -> Kind {
    let cause = Some(Cause::Due(DueTime { schedule: SCHEDULE.into(), due_ms }));
    Kind::TransactForWorld(TransactForWorld { node, transactions, cause, conditions: Vec::new() })
}

pub fn count() -> Terms {
    Terms { writes: vec![add("runs", 1.0)], ..Terms::default() }
}

/// Makes a sword in the container "chest".
fn make_sword() -> Terms {
    let to = Some(Location { kind: Some(location::Kind::Container("chest".into())) });
    let what = Some(r#move::What::Goods(Goods { stack_max: 1, ..goods("sword", 1) }));
    let opens = vec![Open { name: "chest".into(), owner: 0, size: 8 }];
    Terms { opens, moves: vec![Move { from: None, to, what }], ..Terms::default() }
}

#[test]
fn a_due_time_commits_once_whichever_node_sends_it_and_however_late() {
    let mut realm = Realm::new(0);
    assert_eq!([100, 900].map(|time_ms| realm.declare_schedule(time_ms)), [100, 100]);
    for (node, due_ms, is_new) in [
        (1, 100, false),
        (1, 200, true),
        (1, 200, false),
        (2, 200, false),
        (2, 400, true),
        (1, 300, false),
    ] {
        let (codes, _) = realm.send_for_world(due(node, due_ms, vec![count()]));
        assert_eq!(codes, Vec::from_iter(is_new.then_some(Code::Ok)));
    }
    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.apply(due(1, 500, vec![count()])), FENCED);
    assert_eq!((realm.declare_schedule(900), realm.value("runs")), (400, Some(price(2.0))));
}

#[test]
fn each_transaction_of_a_run_is_all_or_nothing_by_itself() {
    let mut realm = Realm::new(0);
    let stale = Terms { conditions: vec![at_version("runs", 0)], ..make_sword() };
    let with_bag = Terms { give: vec![goods("gold", 1)], ..count() };
    let mut run = vec![count(), stale, with_bag, make_sword()];
    run.resize(65, count());
    let (codes, _) = realm.send_for_world(due(1, 100, run));
    assert_eq!(codes[..5], [Code::Ok, Code::Changed, Code::Malformed, Code::Ok, Code::Ok]);
    assert_eq!(codes[63..], [Code::Ok, Code::TooMany]);
    assert_eq!((realm.value("runs"), realm.totals()), (Some(price(61.0)), (1, 0)));
}

#[test]
fn a_run_ends_with_the_transaction_that_has_too_many_writes() {
    let mut realm = Realm::new(0);
    let removal = Write { change: None, ..add("absent", 0.0) };
    let mut run = vec![Terms { writes: vec![removal; 256], ..Terms::default() }; 8];
    run.extend([count(), Terms::default()]);
    let (codes, _) = realm.send_for_world(due(1, 100, run));
    assert_eq!(codes[7..], [Code::Ok, Code::TooMany, Code::TooMany]);
    assert_eq!(realm.value("runs"), None);
}

#[test]
fn the_ledger_names_the_schedule_or_the_node_that_moved_goods() {
    let mut realm = Realm::new(0);
    realm.send_for_world(due(1, 100, vec![make_sword()]));
    let job = realm.world_job(make_sword());
    assert_eq!([(); 2].map(|()| realm.send_for_world(job.clone()).0), [[Code::Ok]; 2]);
    let chest = realm.fetch(query::Kind::Container("chest".into()));
    let Some(found::Kind::Container(chest)) = chest else { panic!() };
    let causes = chest.stacks.iter().map(|stack| {
        let look_up = LookUp { kind: Some(look_up::Kind::LedgerOfStack(stack.id)), before: 0 };
        let Outcome::Findings(mut found) = realm.apply(Kind::LookUp(look_up)) else { panic!() };
        found.entries.remove(0).cause
    });
    assert_eq!(Vec::from_iter(causes), ["schedule payday", "node 1 transaction 1"]);
    assert_eq!(realm.totals(), (2, 0));
}
