use std::cmp::Ordering;

use fastrand::Rng;
use tessera_proto::client::script_value::Kind as Value;

use super::*;

const SORTS: [&[&str]; 4] = [&[], &["a"], &["b", "a"], &["a", "b", "c"]];

fn any_text(rng: &mut Rng) -> String {
    let letters = ['\0', '\u{1}', 'B', 'a', 'é', '\u{10ffff}'];
    (0..rng.usize(..4)).map(|_| letters[rng.usize(..letters.len())]).collect()
}

fn any_scalar(rng: &mut Rng) -> ScriptValue {
    let numbers = [f64::MIN, -2.5, -1.0, -0.0, 0.0, 5e-324, 1.0, 10.0, f64::MAX];
    match rng.u8(..8) {
        0 => rng.bool().into(),
        1..4 => numbers[rng.usize(..numbers.len())].into(),
        4 => format!("{}{}", "a".repeat(126), any_text(rng)).as_str().into(),
        _ => any_text(rng).as_str().into(),
    }
}

/// A value as the documented order sees it.
#[derive(Clone, PartialEq, PartialOrd)]
enum Sorted {
    Flag(bool),
    Number(f64),
    Text(Vec<u8>),
}

fn sorted(value: &ScriptValue) -> Option<Sorted> {
    match value.kind.as_ref()? {
        &Value::Flag(flag) => Some(Sorted::Flag(flag)),
        &Value::Number(number) => Some(Sorted::Number(number)),
        Value::Text(text) => Some(Sorted::Text(text.bytes().take(128).collect())),
        _ => None,
    }
}

type Model = BTreeMap<String, BTreeMap<String, ScriptValue>>;

/// Looks at every record.
fn expected(model: &Model, query: &PageQuery) -> Vec<String> {
    let fields = query.sort.clone().unwrap_or_default().fields;
    let mut found = Vec::from_iter(model.iter().filter_map(|(key, value)| {
        let mut rank =
            fields.iter().map(|it| sorted(value.get(it)?)).collect::<Option<Vec<_>>>()?;
        rank.push(Sorted::Text(key.clone().into()));
        let next = &rank[query.equal.len()];
        let has_prefix =
            matches!(next, Sorted::Text(it) if it.starts_with(query.prefix.as_bytes()));
        let is_in = query.equal.iter().zip(&rank).all(|(a, b)| sorted(a).as_ref() == Some(b))
            && (query.prefix.is_empty() || has_prefix)
            && query.min.iter().all(|min| sorted(min).unwrap() <= *next)
            && query.max.iter().all(|max| sorted(max).unwrap() >= *next);
        is_in.then_some((rank, key.clone()))
    }));
    found.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    if query.is_descending {
        found.reverse();
    }
    found.into_iter().map(|(_, key)| key).collect()
}

fn any_query(rng: &mut Rng, model: &Model) -> PageQuery {
    let fields = SORTS[rng.usize(..SORTS.len())];
    let like = rng.choice(model.values()).unwrap();
    let known = fields.iter().take(rng.usize(..=fields.len()));
    let equal = Vec::from_iter(known.map_while(|&field| like.get(field).cloned()));
    let is_at_key = equal.len() == fields.len();
    let [min, max] = [(); 2].map(|()| {
        let bound = if is_at_key { any_text(rng).as_str().into() } else { any_scalar(rng) };
        (rng.u8(..3) == 0).then_some(bound)
    });
    let prefix = if rng.u8(..3) == 0 { any_text(rng) } else { String::new() };
    let (is_descending, limit) = (rng.bool(), rng.u32(1..30));
    PageQuery { equal, prefix, min, max, is_descending, limit, ..by(fields) }
}

#[test]
fn pages_agree_with_a_search_of_every_record() {
    let (mut realm, mut model) = (Realm::new(0), Model::new());
    let (rng, mut keys_found) = (&mut Rng::with_seed(1), 0);
    for round in 0..8 {
        let writes = (0..80).map(|_| {
            let key = any_text(rng);
            if rng.u8(..5) == 0 {
                model.remove(&key);
                return remove(&key);
            }
            let mut value = BTreeMap::from(["a", "b", "c"].map(|it| (it.into(), any_scalar(rng))));
            value.retain(|_, _| rng.u8(..10) > 0);
            model.insert(key.clone(), value.clone());
            put(&key, value.into())
        });
        assert_eq!(realm.write(writes.collect()), Code::Ok);
        assert!(realm.prepare(&SORTS[1..]));
        for _ in 0..60 {
            let query = any_query(rng, &model);
            let expected = expected(&model, &query);
            assert_eq!(realm.keys(query.clone()), expected, "round {round}: {query:?}");
            keys_found += expected.len();

            let after = Vec::from_iter((0..rng.usize(..4)).map(|_| rng.u8(..)));
            let made_up = realm.page(&PageQuery { after, ..query });
            assert!(made_up.records.iter().all(|it| expected.contains(&it.key)));
        }
    }
    assert!(keys_found > 5000, "the queries found only {keys_found} records");
    realm.totals();
}

#[test]
fn a_page_of_large_records_ends_early() {
    let mut realm = Realm::new(0);
    let large = ScriptValue::from("x".repeat(8000).as_str());
    realm.write((0..50).map(|key| put(&key.to_string(), large.clone())).collect());
    assert_eq!(realm.page(&by(&[])).records.len(), 33);
    assert_eq!(realm.keys(by(&[])).len(), 50);
}

#[test]
fn a_query_that_nothing_can_match_gives_an_empty_page() {
    let mut realm = Realm::new(0);
    realm.prepare(&[&["price"]]);
    realm.stock(3);
    let huge = "\0".repeat(1 << 20);
    for query in [
        PageQuery { table: huge.clone(), ..by(&["price"]) },
        PageQuery { prefix: huge, ..by(&[]) },
        PageQuery { after: vec![0xff; 1 << 20], ..by(&["price"]) },
        PageQuery { equal: vec![1.0.into()], ..by(&[]) },
        PageQuery { equal: vec![price(1.0)], ..by(&["price"]) },
        PageQuery { min: Some(1.0.into()), ..by(&[]) },
        PageQuery { min: Some(2.0.into()), max: Some(1.0.into()), ..by(&["price"]) },
    ] {
        assert_eq!(realm.page(&query), Page::default());
    }
}
