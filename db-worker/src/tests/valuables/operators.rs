//! Operators' calls, and support's looks at what scripts store and its changes to that.

use tessera_proto::{client::Custom, stored::VariableEdit};

use super::*;

fn key_of(key: &str) -> Option<RecordKey> {
    Some(RecordKey { table: "notes".into(), key: key.into() })
}

fn order(key: &str, character: Option<u64>, kind: act::Kind) -> Act {
    let player = character.map(|id| PlayerKey { kind: Some(player_key::Kind::Character(id)) });
    Act { key: key.into(), attempt: 1, player, kind: Some(kind), ..Act::default() }
}

fn call(key: &str) -> Act {
    order(key, None, act::Kind::Call(Custom::new("gems", [("count", 5.0.into())])))
}

fn edit(key: &str, value: Option<&str>, version: Option<u64>) -> act::Kind {
    act::Kind::EditRecord(RecordEdit { record: key_of(key), value: value.map(Into::into), version })
}

fn set(value: Option<&str>) -> act::Kind {
    act::Kind::EditVariable(VariableEdit { name: "title".into(), value: value.map(Into::into) })
}

/// Opens the container, and makes 5 gold in it.
fn fund(name: &str, owner: u64) -> Terms {
    let gold = Goods { item: "gold".into(), count: 5, stack_max: 1, attributes: None };
    let to = Some(Location { kind: Some(location::Kind::Container(name.into())) });
    let moves = vec![Move { from: None, to, what: Some(r#move::What::Goods(gold)) }];
    let opens = vec![Open { name: name.into(), owner, size: 1 }];
    Terms { opens, moves, reason: "shop".into(), ..Terms::default() }
}

fn values(action: &ActionRecord) -> [Option<&str>; 2] {
    [&action.old_value, &action.new_value].map(|it| it.as_ref()?.as_text())
}

fn keys(records: Option<Records>) -> Vec<String> {
    records.unwrap().records.into_iter().map(|it| it.record.unwrap().key).collect()
}

impl Realm {
    fn findings(&mut self, job: Kind) -> Findings {
        match self.apply(job) {
            Outcome::Findings(findings) => findings,
            other => panic!("{other:?}"),
        }
    }

    fn recorded(&mut self, act: Act) -> ActionRecord {
        self.findings(Kind::Act(act)).actions.remove(0)
    }

    /// Under a new key.
    fn operate(&mut self, character: Option<u64>, kind: act::Kind) -> Findings {
        self.serial += 1;
        self.findings(Kind::Act(order(&self.serial.to_string(), character, kind)))
    }

    fn inspect(&mut self, character: Option<u64>, kind: read::Kind) -> Findings {
        self.operate(character, act::Kind::Read(Read { kind: Some(kind) }))
    }

    fn look_up(&mut self, kind: look_up::Kind) -> Findings {
        self.findings(Kind::LookUp(LookUp { kind: Some(kind), before: 0 }))
    }

    fn pending_calls(&mut self) -> Vec<PendingCall> {
        let beat = Heartbeat { node: 2, wants_calls: true, ..Heartbeat::default() };
        let Outcome::Beat(beat) = self.apply(Kind::Heartbeat(beat)) else { panic!() };
        beat.calls
    }

    fn answer_call(&mut self, node: u64, action: u64, result: &str, terms: Terms) -> Outcome {
        let answer = CallAnswer { action, refusal: String::new(), result: Some(result.into()) };
        let (transactions, cause) = (vec![terms], Some(transact_for_world::Cause::Answer(answer)));
        self.apply(Kind::TransactForWorld(TransactForWorld {
            node,
            transactions,
            cause,
            conditions: Vec::new(),
        }))
    }

    fn gold_in_containers(&mut self) -> u64 {
        let audit = self.database.audit_now().unwrap();
        assert_eq!(audit.findings, [""; 0]);
        audit.container_gold
    }
}

#[test]
fn a_call_is_pending_until_a_living_node_answers_and_only_the_first_answer_counts() {
    let mut realm = Realm::new(0);
    let stored = realm.recorded(call("a"));
    assert!(stored.is_pending);
    assert_eq!(realm.recorded(Act { attempt: 2, ..call("a") }), stored);
    let (name, fields) = ("gems".into(), [("count".into(), 5.0.into())].into());
    assert_eq!(realm.pending_calls(), [PendingCall { action: stored.id, name, fields }]);

    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.answer_call(1, stored.id, "dead", fund("till", 0)), FENCED);
    for result in ["first", "second"] {
        realm.answer_call(2, stored.id, result, fund("till", 0));
    }
    let done = ActionRecord { is_pending: false, result: Some("first".into()), ..stored };
    assert_eq!(realm.look_up(look_up::Kind::Action(done.id)).actions[0], done);
    assert_eq!(realm.recorded(Act { attempt: 3, ..call("a") }), done);
    assert_eq!((realm.pending_calls().len(), realm.gold_in_containers()), (0, 5));

    let entry = realm.look_up(look_up::Kind::LedgerOfContainer("till".into())).entries.remove(0);
    let shown = [entry.cause, entry.script_reason, entry.to.unwrap().container];
    assert_eq!(shown, [&format!("action {}", done.id), "shop", "till"]);
}

#[test]
fn a_refused_call_is_tried_again_by_a_new_attempt_and_not_by_a_late_copy() {
    let mut realm = Realm::new(0);
    let first = realm.recorded(call("a")).id;
    realm.answer_call(1, first, "sold", fund("bank", 99));
    realm.answer_call(2, first, "sold", fund("till", 0));
    let refused = realm.recorded(call("a"));
    assert_eq!((refused.id, refused.is_pending, &refused.result), (first, false, &None));
    assert_eq!(refused.refusal, "the hook's transaction was refused: no_target");

    let second = realm.recorded(Act { attempt: 2, ..call("a") });
    assert!(second.is_pending && second.id != first);
    assert_eq!(realm.recorded(call("a")), refused);
    assert_eq!(realm.gold_in_containers(), 0);
}

#[test]
fn only_so_many_calls_are_pending() {
    let mut realm = Realm::new(0);
    let jobs = Vec::from_iter((0..1030).map(|it| Job::from(Kind::Act(call(&it.to_string())))));
    jobs.chunks(200).for_each(|batch| drop(realm.database.apply(batch)));
    let sql = "SELECT COUNT(*) FROM actions WHERE pending_call IS NOT NULL";
    assert_eq!(realm.database.number(sql), 1024);
    assert!(realm.recorded(call("more")).refusal.contains("1024 calls are pending"));

    let brought = realm.pending_calls();
    assert_eq!(brought.len(), 256);
    realm.answer_call(1, brought[0].action, "", Terms::default());
    assert!(realm.recorded(Act { attempt: 2, ..call("more") }).is_pending);
}

#[test]
fn an_edit_of_a_variable_shows_at_once_and_records_both_values() {
    let mut realm = Realm::new(1);
    for (old, new) in [(None, Some("a")), (Some("a"), Some("b")), (Some("b"), None)] {
        assert_eq!(values(&realm.operate(Some(1), set(new)).actions[0]), [old, new]);
        let variables = realm.inspect(Some(1), read::Kind::Variables(VariablesQuery {})).variables;
        assert_eq!(variables.get("title").and_then(ScriptValue::as_text), new);
    }
}

#[test]
fn a_record_is_edited_only_at_its_version_and_keeps_its_owner() {
    let mut realm = Realm::new(2);
    realm.operate(Some(1), edit("k", Some("a"), Some(0)));
    let mut read = realm.inspect(None, read::Kind::Record(key_of("k").unwrap()));
    assert_eq!(read.actions.remove(0).account, 1);
    let version = read.records.unwrap().records.remove(0).record.unwrap().version;
    for (owner, kind, why) in [
        (None, edit("k", Some("b"), Some(0)), &format!("the record has version {version}")[..]),
        (None, edit("other", Some("b"), Some(version)), "the record does not exist"),
        (Some(2), edit("k", Some("b"), None), "the record belongs to character:1"),
    ] {
        let refused = realm.operate(owner, kind).actions.remove(0);
        assert_eq!((&refused.refusal[..], values(&refused)), (why, [None; 2]));
    }
    let removed = realm.operate(None, edit("k", None, Some(version))).actions.remove(0);
    assert_eq!((removed.character, values(&removed)), (1, [Some("a"), None]));
    let again = realm.operate(None, edit("k", None, None));
    assert!(matches!(again.fault, Some(findings::Fault::Unknown(_))));
}

#[test]
fn a_page_has_the_keys_of_its_prefix_after_the_last() {
    let mut realm = Realm::new(1);
    for key in ["a", "b", "b/1", "b/하", "b0", "c"] {
        realm.operate(Some(1), edit(key, Some(""), None));
    }
    for (prefix, after, expected) in [
        ("b/", None, &["b/1", "b/하"][..]),
        ("b", Some("a"), &["b", "b/1", "b/하", "b0"]),
        ("", Some("b/하"), &["b0", "c"]),
        ("b", Some("c"), &[]),
    ] {
        let (table, prefix, after) = ("notes".into(), prefix.into(), after.map(Into::into));
        let found = realm.inspect(None, read::Kind::Table(TableQuery { table, prefix, after }));
        assert_eq!(keys(found.records), expected);
    }
    let owned = realm.inspect(Some(1), read::Kind::RecordsAfter(key_of("b/하").unwrap()));
    assert_eq!(keys(owned.records), ["b0", "c"]);
}

#[test]
fn an_account_is_exported_and_erased_with_what_it_owns_and_nothing_else() {
    let mut realm = Realm::new(2);
    for (name, owner) in [("bank/1", 1), ("bank/2", 2), ("escrow", 0)] {
        let action = realm.recorded(call(name)).id;
        realm.answer_call(1, action, "", fund(name, owner));
    }
    for character in [1, 2] {
        realm.operate(Some(character), edit(&character.to_string(), Some("secret"), None));
        realm.operate(Some(character), set(Some("secret")));
    }
    realm.release(1);
    let export = realm.operate(Some(1), act::Kind::Export(Export {})).dossier.unwrap();
    let CharacterRecord { containers, records, .. } = export.characters[0].clone();
    let containers = containers.unwrap().containers;
    assert_eq!(
        Vec::from_iter(containers.iter().map(|it| (&it.name[..], it.gold))),
        [("bank/1", 5)]
    );
    assert_eq!(keys(records), ["1"]);

    assert_eq!(realm.operate(Some(1), act::Kind::Erase(Erase {})).actions[0].refusal, "");
    assert_eq!(realm.gold_in_containers(), 10);
    let left = [
        "SELECT COUNT(*) FROM containers",
        "SELECT COUNT(*) FROM records",
        "SELECT COUNT(*) FROM messages",
        "SELECT COUNT(*) FROM actions WHERE new_value IS NOT NULL",
    ];
    assert_eq!(left.map(|sql| realm.database.number(sql)), [2, 1, 1, 2]);
}
