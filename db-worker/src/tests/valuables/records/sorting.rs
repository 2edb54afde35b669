use fastrand::Rng;

use super::*;

const PRICE: &[&str] = &["price"];

#[test]
fn a_sort_says_that_it_is_unfinished_unless_its_table_is_empty() {
    let mut realm = Realm::new(0);
    assert_eq!(realm.page(&by(PRICE)), Page::default());
    realm.stock(2500);
    let sorting = Page { is_sorting: true, ..Page::default() };
    for is_last in [false, false, true] {
        assert_eq!(realm.page(&by(PRICE)), sorting);
        assert_eq!(realm.prepare(&[PRICE]), is_last);
    }
    assert_eq!(realm.keys(by(PRICE)).len(), 2500);

    for is_last in [false, false, true] {
        assert_eq!(realm.prepare(&[]), is_last);
        assert_eq!(realm.page(&by(PRICE)), sorting);
    }
    let left = "SELECT (SELECT COUNT(*) FROM sorts) + (SELECT COUNT(*) FROM sort_entries)";
    assert_eq!(realm.number(left), 0);
}

#[test]
fn several_sorts_of_several_tables_are_built_together() {
    let mut realm = Realm::new(0);
    realm.stock(1500);
    let sorts = vec![sort(PRICE), sort(&["price", "price"])];
    let tables = [TABLE, "letters"].map(|name| Table { name: name.into(), sorts: sorts.clone() });
    let job = Kind::PrepareWorld(PrepareWorld {
        node: 1,
        tables: tables.into(),
        ..PrepareWorld::default()
    });
    let outcomes = [(); 4].map(|()| realm.apply(job.clone()));
    assert!(matches!(&outcomes[3], Outcome::WorldPrepared(it) if it.is_finished), "{outcomes:?}");
    assert_eq!([PRICE, &["price", "price"]].map(|it| realm.keys(by(it)).len()), [1500; 2]);
}

#[test]
fn a_job_of_an_old_edition_or_a_dead_node_changes_no_sort() {
    let mut realm = Realm::new(0);
    realm.stock(3);
    let edition = realm.database.publish(&Default::default()).unwrap();
    realm.apply(prepare(edition, &[PRICE]));
    realm.apply(prepare(edition - 1, &[]));
    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.apply(prepare(edition, &[])), FENCED);
    assert_eq!(realm.keys(by(PRICE)), ["1", "2", "3"]);
}

fn any_writes(rng: &mut Rng) -> Terms {
    let any_write = |_| {
        let key = rng.u32(..4000).to_string();
        match rng.u8(..3) {
            0 => remove(&key),
            1 => add(&key, 1.0),
            _ => put(&key, price(rng.f64())),
        }
    };
    Terms { writes: (0..30).map(any_write).collect(), ..Terms::default() }
}

/// The audit compares every record with its entries.
#[test]
fn sorts_stay_right_while_they_come_and_go_in_the_batches_of_writers() {
    let (mut realm, rng) = (Realm::new(0), &mut Rng::with_seed(1));
    realm.stock(3000);
    for is_wanted in [true, true, false, true, true, true, false, false, true] {
        let mut jobs = vec![prepare(0, if is_wanted { &[PRICE] } else { &[] }); rng.usize(1..3)];
        jobs.extend((0..5).map(|_| realm.world_job(any_writes(rng))));
        realm.database.apply(&Vec::from_iter(jobs.into_iter().map(Job::from)));
        realm.totals();
    }
}

#[test]
fn a_sort_that_is_built_while_other_db_workers_write_has_every_record() {
    let scratch = stores::Scratch::new();
    let mut realm = Realm::within(scratch.open(), 0);
    realm.stock(3000);
    std::thread::scope(|scope| {
        for seed in 1..=2 {
            let mut writer = Realm { serial: seed << 32, ..Realm::within(scratch.open(), 0) };
            let mut rng = Rng::with_seed(seed);
            scope.spawn(move || {
                for _ in 0..40 {
                    let job = writer.world_job(any_writes(&mut rng));
                    while matches!(writer.apply(job.clone()), Outcome::Failed(_)) {}
                }
            });
        }
        for sorts in [&[PRICE][..], &[], &[PRICE]] {
            while !realm.prepare(sorts) {}
        }
    });
    realm.totals();
    assert_eq!(realm.keys(by(PRICE)).len(), realm.keys(by(&[])).len());
}
