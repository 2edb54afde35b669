use prost::Message;

use super::*;

impl Realm {
    fn swap_job(&mut self, swap: Swap) -> Kind {
        self.world_job(Terms { swaps: vec![swap], ..Terms::default() })
    }

    fn send_swap(&mut self, job: Kind) -> (Code, WorldVariable) {
        let (codes, changes) = self.send_for_world(job);
        assert_eq!((changes.inventories.len(), changes.variables.len()), (0, 1));
        (codes[0], unversioned(changes.variables).remove(0))
    }

    fn swap(&mut self, swap: Swap) -> Code {
        let job = self.swap_job(swap);
        self.send_swap(job).0
    }

    /// Stores the number 1 under each of these names, as so many swaps would.
    fn fill(&mut self, last: u64) {
        let bytes = if stores::is_postgres() { "BYTEA" } else { "BLOB" };
        let sql = format!(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
             INSERT INTO records SELECT 'variables', CAST(CAST(n AS TEXT) AS {bytes}), n, NULL, ?1 FROM numbers"
        );
        self.database.set(&sql, ScriptValue::from(1.0).encode_to_vec());
    }
}

fn variable(name: &str, value: Option<f64>) -> WorldVariable {
    WorldVariable { name: name.into(), value: value.map(ScriptValue::from), version: 0 }
}

fn unversioned(variables: Vec<WorldVariable>) -> Vec<WorldVariable> {
    variables.into_iter().map(|it| WorldVariable { version: 0, ..it }).collect()
}

#[test]
fn a_swap_is_decided_once_and_gives_the_variable_as_it_now_stands() {
    let mut realm = Realm::new(0);
    let [early, set, remove] = [(Some(1.0), Some(5.0)), (None, Some(1.0)), (Some(1.0), None)]
        .map(|(from, to)| realm.swap_job(swap("n", from, to)));
    assert_eq!(realm.send_swap(early.clone()), (Code::Changed, variable("n", None)));
    assert_eq!(realm.send_swap(set.clone()), (Code::Ok, variable("n", Some(1.0))));
    assert_eq!(realm.send_swap(early), (Code::Changed, variable("n", Some(1.0))));
    assert_eq!(realm.swap(swap("n", None, Some(2.0))), Code::Changed);
    assert_eq!(realm.swap(swap("n", Some(1.0), Some(1.0))), Code::Ok);
    assert_eq!(realm.send_swap(remove), (Code::Ok, variable("n", None)));

    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.send_swap(set), (Code::Ok, variable("n", None)));
    let posthumous = realm.swap_job(swap("n", None, Some(1.0)));
    assert_eq!(realm.apply(posthumous), FENCED);
}

#[test]
fn values_are_compared_by_what_they_hold() {
    let table = |score: f64| {
        let scores = ScriptValue::from(vec![score.into(), true.into()]);
        Some(BTreeMap::from([("by".into(), "Ada".into()), ("scores".into(), scores)]).into())
    };
    let mut realm = Realm::new(0);
    for (from, to, code) in [
        (None, table(0.0), Code::Ok),
        (table(1.0), None, Code::Changed),
        (table(-0.0), Some(false.into()), Code::Ok),
        (None, None, Code::Changed),
        (Some(0.0.into()), None, Code::Changed),
        (Some(false.into()), table(f64::NAN), Code::Malformed),
        (Some(false.into()), Some(ScriptValue::default()), Code::Ok),
        (None, None, Code::Ok),
    ] {
        assert_eq!(realm.swap(Swap { name: "best".into(), from, to }), code);
    }
}

#[test]
fn a_take_and_give_swaps_all_or_none_and_tells_how_they_stand() {
    let mut realm = Realm::new(1);
    realm.swap(swap("stock", None, Some(3.0)));
    let buy = |stock| {
        let swaps = vec![swap("sold", None, Some(1.0)), swap("stock", Some(stock), None)];
        Do::Terms(Terms { swaps, ..take_and_give(&[], &[("sword", 1)]) })
    };
    let stale = realm.job(1, buy(4.0));
    let (code, _, changes) = realm.send(&stale);
    assert_eq!((code, realm.totals()), (Code::Changed, (0, 0)));
    assert_eq!(
        unversioned(changes.variables),
        [variable("sold", None), variable("stock", Some(3.0))]
    );

    let after = [variable("sold", Some(1.0)), variable("stock", None)];
    realm.news(2);
    assert_eq!(unversioned(realm.commits(1, buy(3.0)).variables), after);
    assert_eq!(unversioned(realm.send(&stale).2.variables), after);
    assert_eq!(unversioned(realm.news(2).remove(0).variables), after);
}

#[test]
fn names_and_values_are_bounded_in_length() {
    let mut realm = Realm::new(0);
    // Text of this length takes three bytes more when it is encoded.
    for (name, text, code) in [
        (257, 0, Code::TooLong),
        (0, 0, Code::Malformed),
        (256, 1022, Code::TooLong),
        (256, 1021, Code::Ok),
    ] {
        let to = Some("x".repeat(text).as_str().into());
        assert_eq!(realm.swap(Swap { name: "\0".repeat(name), from: None, to }), code);
    }
}

#[test]
fn a_full_world_takes_no_new_name_even_from_one_batch_and_comes_whole_to_a_new_node() {
    let mut realm = Realm::new(1);
    realm.fill(4095);
    let jobs = ["last", "more"].map(|name| realm.swap_job(swap(name, None, Some(1.0))));
    realm.database.apply(&jobs.clone().map(Job::from));
    assert_eq!(jobs.map(|job| realm.send_swap(job).0), [Code::Ok, Code::TooMany]);
    let first = realm.beat(Heartbeat { node: 2, ..Heartbeat::default() });
    assert_eq!(first.wholes.unwrap().variables.len(), 4096);
    assert_eq!(realm.swap(swap("7", Some(1.0), Some(2.0))), Code::Ok);
    assert_eq!(realm.swap(swap("7", Some(2.0), None)), Code::Ok);
    assert_eq!(realm.swap(swap("more", None, Some(1.0))), Code::Ok);
    assert_eq!(realm.swap(swap("7", None, Some(1.0))), Code::TooMany);
}

#[test]
fn each_word_of_a_variable_has_a_higher_version_than_the_last_even_after_its_removal() {
    let mut realm = Realm::new(0);
    realm.news(2);
    let values = [None, Some(1.0), None, Some(2.0)];
    values.windows(2).for_each(|pair| _ = realm.swap(swap("n", pair[0], pair[1])));
    let told = Vec::from_iter(realm.news(2).into_iter().flat_map(|changes| changes.variables));
    assert!(told.windows(2).all(|pair| pair[0].version < pair[1].version));
    assert_eq!(unversioned(told), Vec::from_iter(values[1..].iter().map(|&it| variable("n", it))));
}

#[test]
fn any_write_to_their_table_keeps_their_limits_and_reaches_the_nodes() {
    let mut realm = Realm::new(0);
    realm.news(2);
    let long = ScriptValue::from("x".repeat(1022).as_str());
    let codes = [Some(1.0.into()), Some(long), None].map(|value| {
        let record = Some(RecordKey { table: "variables".into(), key: "n".into() });
        let writes = vec![Write { record, change: value.map(write::Change::Put), owner: 0 }];
        realm.transact(Terms { writes, ..Terms::default() })
    });
    assert_eq!(codes, [Code::Ok, Code::TooLong, Code::Ok]);
    let told = realm.news(2).into_iter().flat_map(|changes| changes.variables);
    assert_eq!(unversioned(told.collect()), [variable("n", Some(1.0)), variable("n", None)]);
}
