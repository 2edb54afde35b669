//! Records, and the other things that a hook reads.

mod pages;
mod postgres;
mod sorting;

use super::*;

const TABLE: &str = "lots";

impl Realm {
    pub(super) fn fetch(&mut self, query: query::Kind) -> Option<found::Kind> {
        let outcome = self.apply(Kind::Fetch(Fetch { queries: vec![Query { kind: Some(query) }] }));
        let Outcome::Fetched(mut fetched) = outcome else { panic!("{outcome:?}") };
        fetched.found.remove(0).kind
    }

    pub(super) fn record(&mut self, key: &str) -> Option<Record> {
        self.fetch(query::Kind::Record(named(key)?)).map(|found| match found {
            found::Kind::Record(record) => record,
            other => panic!("{other:?}"),
        })
    }

    pub(super) fn value(&mut self, key: &str) -> Option<ScriptValue> {
        self.record(key)?.value
    }

    fn page(&mut self, query: &PageQuery) -> Page {
        match self.fetch(query::Kind::Page(query.clone())) {
            Some(found::Kind::Page(page)) => page,
            other => panic!("{other:?}"),
        }
    }

    /// The keys of this page and all that follow it.
    fn keys(&mut self, mut query: PageQuery) -> Vec<String> {
        let mut keys = Vec::new();
        loop {
            let Page { records, next, is_sorting } = self.page(&query);
            assert!(!is_sorting && records.len() <= query.limit as usize);
            assert!(!records.is_empty() || query.after.is_empty(), "a last page had a `next`");
            keys.extend(records.into_iter().map(|record| record.key));
            if next.is_empty() {
                return keys;
            }
            query.after = next;
        }
    }

    fn write(&mut self, writes: Vec<Write>) -> Code {
        self.transact(Terms { writes, ..Terms::default() })
    }

    /// Stores the keys "1" to `count`, each with a price that is its remainder by 7.
    fn stock(&mut self, count: u32) {
        let writes = (1..=count).map(|key| put(&key.to_string(), price(f64::from(key % 7))));
        for writes in Vec::from_iter(writes).chunks(384) {
            assert_eq!(self.write(writes.to_vec()), Code::Ok);
        }
    }

    /// One step. Says whether that was the last.
    fn prepare(&mut self, sorts: &[&[&str]]) -> bool {
        matches!(self.apply(prepare(0, sorts)), Outcome::WorldPrepared(it) if it.is_finished)
    }
}

fn prepare(edition: u64, sorts: &[&[&str]]) -> Kind {
    let sorts = sorts.iter().map(|fields| sort(fields)).collect();
    let tables = vec![Table { name: TABLE.into(), sorts }];
    Kind::PrepareWorld(PrepareWorld { node: 1, edition, tables, ..PrepareWorld::default() })
}

fn sort(fields: &[&str]) -> Sort {
    Sort { fields: fields.iter().map(|&field| field.into()).collect() }
}

/// With no fields, it goes by key.
fn by(fields: &[&str]) -> PageQuery {
    let sort = (!fields.is_empty()).then(|| sort(fields));
    PageQuery { table: TABLE.into(), sort, limit: 100, ..PageQuery::default() }
}

fn named(key: &str) -> Option<RecordKey> {
    Some(RecordKey { table: TABLE.into(), key: key.into() })
}

pub fn price(price: f64) -> ScriptValue {
    BTreeMap::from([("price".to_owned(), ScriptValue::from(price))]).into()
}

pub fn put(key: &str, value: ScriptValue) -> Write {
    Write { record: named(key), change: Some(write::Change::Put(value)), owner: 0 }
}

/// To its price.
pub fn add(key: &str, amount: f64) -> Write {
    let add = Add { field: "price".into(), amount, initial: None };
    Write { record: named(key), change: Some(write::Change::Add(add)), owner: 0 }
}

fn remove(key: &str) -> Write {
    Write { record: named(key), change: None, owner: 0 }
}

pub fn at_version(key: &str, version: u64) -> Condition {
    Condition { record: named(key), version }
}

#[test]
fn of_two_who_read_one_record_one_gets_the_goods() {
    let mut realm = Realm::new(2);
    realm.write(vec![put("lot", price(5.0))]);
    let conditions = vec![at_version("lot", realm.record("lot").unwrap().version)];
    let goods = take_and_give(&[], &[("sword", 1)]);
    let buy = Do::Terms(Terms { conditions, writes: vec![remove("lot")], ..goods });
    let jobs = [1, 2].map(|buyer| realm.job(buyer, buy.clone()));
    realm.database.apply(&jobs.clone().map(|job| Kind::Transact(job).into()));
    assert_eq!(jobs.map(|job| realm.send(&job).0), [Code::Ok, Code::Changed]);
    assert_eq!((realm.record("lot"), realm.totals()), (None, (1, 0)));
}

#[test]
fn a_version_does_not_come_back_and_absence_is_a_condition_too() {
    let mut realm = Realm::new(0);
    let provided =
        |version| Terms { conditions: vec![at_version("a", version)], ..Terms::default() };
    assert_eq!(realm.transact(provided(0)), Code::Ok);
    realm.write(vec![put("a", price(1.0))]);
    let first = realm.record("a").unwrap().version;
    assert_eq!([0, first].map(|it| realm.transact(provided(it))), [Code::Changed, Code::Ok]);
    realm.write(vec![remove("a")]);
    realm.write(vec![put("a", price(1.0))]);
    assert_eq!(realm.transact(provided(first)), Code::Changed);
}

#[test]
fn every_add_of_a_batch_counts_and_moves_the_record_in_its_sort() {
    let mut realm = Realm::new(0);
    realm.prepare(&[&["price"]]);
    realm.write(vec![put("cold", price(150.0)), put("hot", Vec::new().into())]);
    let terms = Terms { writes: vec![add("hot", 1.0)], ..Terms::default() };
    let jobs = Vec::from_iter((0..300).map(|_| Job::from(realm.world_job(terms.clone()))));
    realm.database.apply(&jobs);
    realm.database.apply(&jobs);
    assert_eq!(realm.value("hot"), Some(price(300.0)));
    assert_eq!(realm.keys(by(&["price"])), ["cold", "hot"]);

    let add = Add { field: "price".into(), amount: 2.0, initial: Some(price(10.0)) };
    let write = Write { change: Some(write::Change::Add(add)), ..remove("new") };
    realm.write(vec![write.clone(), write]);
    assert_eq!((realm.value("new"), realm.totals()), (Some(price(14.0)), (0, 0)));
}

#[test]
fn a_write_that_is_refused_undoes_those_before_it() {
    let mut realm = Realm::new(1);
    realm.prepare(&[&["price"]]);
    let text = |bytes| ScriptValue::from("x".repeat(bytes).as_str());
    let worded = BTreeMap::from([("price".to_owned(), text(1))]).into();
    realm.write(vec![put("text", text(1)), put("worded", worded), put("most", price(f64::MAX))]);
    let deep = (0..17).fold(text(1), |inner, _| vec![inner].into());
    for (write, code) in [
        (add("text", 1.0), Code::Malformed),
        (add("worded", 1.0), Code::Malformed),
        (add("most", f64::MAX), Code::BadCount),
        (put("a", price(f64::NAN)), Code::Malformed),
        (put("a", deep), Code::Malformed),
        (put("a", ScriptValue::default()), Code::Malformed),
        (put("a", text(8190)), Code::TooLong),
        (put(&"k".repeat(257), text(1)), Code::TooLong),
        (Write { owner: 9, ..put("a", text(1)) }, Code::NoTarget),
    ] {
        let writes = vec![put("first", price(1.0)), write];
        realm.refuses(1, Do::Terms(Terms { writes, ..take_and_give(&[], &[("gold", 1)]) }), code);
        assert_eq!(realm.record("first"), None);
    }
    assert_eq!(realm.write(vec![remove("a"); 385]), Code::TooMany);
    assert_eq!(realm.write(vec![put(&"\0".repeat(256), text(8189))]), Code::Ok);
}

#[test]
fn thousands_of_records_keep_their_owner_and_are_removed_with_it() {
    let mut realm = Realm::new(2);
    realm.prepare(&[&["price"]]);
    let owned = |key: u32| Write { owner: 1, ..put(&key.to_string(), price(1.0)) };
    for first in (0..3000).step_by(300) {
        realm.write((first..first + 300).map(owned).collect());
    }
    realm.write(vec![add("0", 1.0), Write { owner: 2, ..owned(1) }, put("nobody's", price(0.0))]);
    assert_eq!(realm.database.number("SELECT COUNT(*) FROM records WHERE owner = 1"), 2999);

    realm.release(1);
    realm.delete(1);
    assert_eq!(realm.keys(by(&["price"])), ["nobody's", "1"]);
    realm.totals();
}

#[test]
fn a_character_is_found_by_id_and_by_any_spelling_until_it_is_deleted() {
    let mut realm = Realm::new(3);
    let find = |realm: &mut Realm, query| match realm.fetch(query)? {
        found::Kind::Character(it) => Some((it.id, it.name, it.is_online)),
        other => panic!("{other:?}"),
    };
    let by_name = |name: &str| query::Kind::CharacterName(name.into());
    assert_eq!(find(&mut realm, by_name(" Ｃ1 ")), Some((1, "c1".into(), true)));
    for junk in ["", "c1\0", "c", &"c".repeat(1 << 20)] {
        assert_eq!(find(&mut realm, by_name(junk)), None);
    }
    realm.release(3);
    realm.apply(Kind::Retire(Retire { node: 2 }));
    for id in [2, 3] {
        assert_eq!(
            find(&mut realm, query::Kind::Character(id)),
            Some((id, format!("c{id}"), false))
        );
    }
    realm.delete(3);
    for query in [query::Kind::Character(3), query::Kind::Character(u64::MAX), by_name("c3")] {
        assert_eq!(find(&mut realm, query), None);
    }
}

#[test]
fn the_audit_finds_sorts_that_disagree_with_their_records() {
    let mut realm = Realm::new(0);
    realm.prepare(&[&["price"]]);
    realm.write(["a", "b", "c", "d"].map(|key| put(key, price(1.0))).into());
    for (sql, key) in [
        ("DELETE FROM records WHERE key = ?1", "a"),
        ("DELETE FROM sort_entries WHERE key = ?1", "b"),
        ("UPDATE sort_entries SET rank = key WHERE key = ?1", "c"),
    ] {
        realm.database.set(sql, key.into());
    }
    assert_eq!(
        realm.database.audit_now().unwrap().findings,
        [
            r#"record "a" of table "lots" does not exist, but is in a sort"#,
            r#"record "b" of table "lots" is not where it should be in its table's sorts"#,
            r#"record "c" of table "lots" is not where it should be in its table's sorts"#,
        ]
    );
}
