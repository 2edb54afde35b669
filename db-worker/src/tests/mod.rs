mod backup;
mod content;
mod feed;
mod identities;
mod limits;
mod lineage;
mod nodes;
mod postgres;
mod small_disk;
mod sqlite;
mod stores;
mod support;
mod upgrade;
mod valuables;

use tessera_proto::{
    cluster::{job::Kind, outcome::Kind as Outcome, *},
    game::*,
    stored::{CharacterState, Content, Transfer},
};

pub use self::stores::Scratch;
use self::stores::empty_database;
use crate::{Database, sql::Access, tables::Number};

const DONE: Outcome = Outcome::Done(Done {});
const FENCED: Outcome = Outcome::Fenced(Fenced {});

fn apply(database: &mut Database, kind: Kind) -> Outcome {
    database.apply(&[Job::from(kind)]).remove(0).kind.unwrap()
}

fn join(nonce: u64) -> Kind {
    Kind::Join(Join { nonce })
}

/// Zone 1 to node 1, and zone 2 to node 2, once the two have joined.
fn place() -> Kind {
    let holding =
        |node| Holding { node, zones: vec![Zone { space: "field".into(), index: node as u32 }] };
    Kind::Place(Place { version: 3, placement: vec![holding(1), holding(2)] })
}

fn open_session(nonce: u64) -> Kind {
    let default_name = Some(Name { shown: "Ada".into(), folded: "ada".into() });
    Kind::OpenSession(OpenSession { account: 1, default_name, nonce, ..OpenSession::default() })
}

fn take(node: u64, epoch: u64, session: u64) -> Kind {
    Kind::Claim(Claim { node, character: 1, take: Some(Take { epoch, session }) })
}

fn state(facing: u32) -> Option<CharacterState> {
    Some(CharacterState { facing, ..CharacterState::default() })
}

fn lease(node: u64, epoch: u64) -> Option<Lease> {
    Some(Lease { node, character: 1, epoch })
}

fn checkpoint(node: u64, epoch: u64, sequence: u64, facing: u32) -> Kind {
    Kind::Checkpoint(Checkpoint { lease: lease(node, epoch), sequence, state: state(facing) })
}

fn hand_off(node: u64, epoch: u64, target: u64) -> Kind {
    Kind::HandOff(HandOff {
        lease: lease(node, epoch),
        target,
        state: state(1),
        transfer: Some(Transfer::default()),
    })
}

fn locate(database: &mut Database) -> Whereabouts {
    let Outcome::Whereabouts(found) = apply(database, Kind::Locate(Locate { character: 1 })) else {
        panic!()
    };
    found
}

/// Nodes 1 and 2 live. Node 1 holds character 1 at epoch 1, for session 1.
fn populate(mut database: Database) -> Database {
    let account = Kind::FindAccount(FindAccount {
        method: "guest".into(),
        subject: "ada".into(),
        name: "Ada".into(),
        ..Default::default()
    });
    for job in [join(1), join(2), place(), account, open_session(1), take(1, 0, 1)] {
        apply(&mut database, job);
    }
    database
}

fn populated() -> Database {
    populate(empty_database())
}

#[test]
fn a_checkpoint_needs_the_epoch_a_living_node_and_a_newer_sequence() {
    let mut database = populated();
    assert_eq!(apply(&mut database, checkpoint(1, 1, 2, 20)), DONE);
    assert_eq!(apply(&mut database, checkpoint(1, 1, 1, 10)), DONE);
    assert_eq!(apply(&mut database, checkpoint(1, 0, 3, 30)), FENCED);
    assert_eq!(apply(&mut database, checkpoint(2, 1, 3, 30)), FENCED);
    apply(&mut database, Kind::Retire(Retire { node: 1 }));
    assert_eq!(apply(&mut database, checkpoint(1, 1, 3, 30)), FENCED);
    assert_eq!(locate(&mut database).state, state(20));
}

#[test]
fn a_repeated_job_changes_nothing_more() {
    let mut database = populated();
    assert_eq!(apply(&mut database, hand_off(1, 1, 2)), DONE);
    assert_eq!(apply(&mut database, hand_off(2, 2, 1)), DONE);
    apply(&mut database, open_session(2));
    let before = locate(&mut database);
    assert_eq!((before.owner, before.epoch, before.session), (1, 3, 2));
    assert_eq!(apply(&mut database, hand_off(1, 1, 2)), DONE);
    assert_eq!(apply(&mut database, join(2)), Outcome::Joined(Joined { node: 2 }));
    assert!(matches!(apply(&mut database, open_session(1)), Outcome::Refused(_)));
    let Outcome::Whereabouts(again) = apply(&mut database, open_session(2)) else { panic!() };
    assert_eq!(Whereabouts { cursor: None, account_created_ms: 0, ..again }, before);
    assert_eq!(locate(&mut database), before);
}

#[test]
fn a_character_is_taken_only_from_the_dead_and_by_the_newest_session() {
    let mut database = populated();
    assert_eq!(apply(&mut database, take(2, 1, 1)), FENCED);
    apply(&mut database, Kind::Retire(Retire { node: 1 }));
    apply(&mut database, open_session(2));
    for stale in [take(2, 1, 1), take(2, 0, 2), take(1, 1, 2)] {
        assert_eq!(apply(&mut database, stale), FENCED);
    }
    assert!(
        matches!(apply(&mut database, take(2, 1, 2)), Outcome::Claimed(claimed) if claimed.epoch == 2)
    );
    assert_eq!(apply(&mut database, hand_off(2, 2, 1)), Outcome::TargetDead(TargetDead {}));
}

#[test]
fn a_job_that_fails_does_not_fail_its_batch() {
    let mut database = populated();
    let broken = Kind::Checkpoint(Checkpoint { lease: lease(1, 1), sequence: 2, state: None });
    let batch = [checkpoint(1, 1, 1, 10), broken, open_session(2)].map(Job::from);
    let outcomes =
        Vec::from_iter(database.apply(&batch).into_iter().map(|outcome| outcome.kind.unwrap()));
    assert!(matches!(
        outcomes[..],
        [Outcome::Done(_), Outcome::Failed(_), Outcome::Whereabouts(_)]
    ));
    let found = locate(&mut database);
    assert_eq!((found.state, found.session), (state(10), 2));
}

#[test]
fn a_database_opens_again_unless_a_later_release_has_migrated_it() {
    let scratch = Scratch::new();
    let (location, name) = (&scratch.location, crate::sql::name_of(&scratch.location));
    assert!(Database::audit(location).unwrap_err().to_string().starts_with(&name));
    drop(populate(scratch.open()));
    let mut database = scratch.open();
    assert_eq!(
        (locate(&mut database).epoch, Database::audit(location).unwrap().characters),
        (1, 1)
    );

    database.change("INSERT INTO migrations VALUES (99, 0)");
    let refusal = apply(&mut database, checkpoint(1, 1, 1, 10));
    assert!(matches!(&refusal, Outcome::Failed(why) if why.contains("version 99")), "{refusal:?}");
    let error = Database::open(location).err().unwrap().to_string();
    assert!(error.starts_with(&name) && error.contains("version 99"), "{error}");
}

#[test]
fn a_value_that_does_not_fit_its_column_fails_its_job_and_no_other() {
    let mut database = populated();
    database.change("UPDATE placement SET zone = -1 WHERE node = 2");
    let batch = [Kind::Survey(Survey::default()), Kind::Locate(Locate { character: 1 })];
    let outcomes = database.apply(&batch.map(Job::from));
    let misfit = Outcome::Failed("the column zone holds -1, which it never should".into());
    assert_eq!(outcomes[0].kind, Some(misfit));
    assert!(matches!(outcomes[1].kind, Some(Outcome::Whereabouts(_))));

    let source = "(SELECT last_traded_offer AS number FROM saves) AS offers";
    let read = database.connection.slowly(Access::Read, |tx| tx.all::<Number>(source));
    assert_eq!(
        read.unwrap_err().to_string(),
        "the column number holds NULL, which it never should"
    );
}

#[test]
fn the_audit_finds_a_damaged_character() {
    let mut database = populated();
    assert_eq!(database.audit_now().unwrap().discrepancies, 0);
    database.set("UPDATE saves SET state = ?1", vec![0xff]);
    assert_eq!(
        database.audit_now().unwrap().findings,
        ["character 1 has a state that cannot be read"]
    );
}

#[test]
fn each_checkpoint_of_a_run_has_its_own_outcome() {
    let mut database = populated();
    let broken = Kind::Checkpoint(Checkpoint { lease: None, sequence: 9, state: state(90) });
    let run = [checkpoint(1, 1, 2, 20), checkpoint(1, 0, 5, 50), checkpoint(1, 1, 1, 10), broken];
    let outcomes = database.apply(&run.map(Job::from));
    let failed = Outcome::Failed("the job lacks its lease".into());
    assert_eq!(
        Vec::from_iter(outcomes.into_iter().flat_map(|outcome| outcome.kind)),
        [DONE, FENCED, DONE, failed]
    );
    assert_eq!(locate(&mut database).state, state(20));
}

#[test]
fn a_batch_too_long_for_one_transaction_is_applied_whole_and_in_order() {
    let find = |subject: u64| FindAccount {
        method: "guest".into(),
        subject: subject.to_string(),
        ..Default::default()
    };
    let batch = Vec::from_iter((1..=1100).map(|id| Job::from(Kind::FindAccount(find(id)))));
    for (id, outcome) in (1..).zip(empty_database().apply(&batch)) {
        assert!(matches!(outcome.kind, Some(Outcome::Account(found)) if found.account == id));
    }
}

#[test]
fn odd_text_is_kept_and_told_apart() {
    let mut database = empty_database();
    let texts = ["a", "a\0", "a\0b", "a\u{1}0", "\u{10ffff}\u{fffe}\u{202e}", "'?1\\"];
    for (account, text) in (1..).zip(texts) {
        let find = Kind::FindAccount(FindAccount {
            method: "guest".into(),
            subject: text.into(),
            ..Default::default()
        });
        apply(&mut database, find.clone());
        let default_name = Some(Name { shown: account.to_string(), folded: text.into() });
        let open = OpenSession {
            account,
            default_name,
            default_class: text.into(),
            ..OpenSession::default()
        };
        apply(&mut database, Kind::OpenSession(open));
        let Outcome::Account(found) = apply(&mut database, find) else { panic!() };
        assert_eq!((found.account, found.characters[0].class.as_str()), (account, text));
    }
}

#[tokio::test]
async fn db_workers_that_start_at_once_agree_on_the_schema_and_the_content() {
    let scratch = Scratch::new();
    let starts = (0..4).map(async |worker| {
        let mut database = crate::shell::open(scratch.location.clone()).await.unwrap();
        let content = Content { files: [("world.toml".into(), vec![worker])].into() };
        let publish = move || {
            database.start_with(&content, crate::Publishing::IntoEmpty, false)?;
            database.content()
        };
        tokio::task::spawn_blocking(publish).await.unwrap().unwrap().unwrap()
    });
    let contents = futures_util::future::join_all(starts).await;
    assert!(contents.iter().all(|content| *content == contents[0]), "{contents:?}");
}
