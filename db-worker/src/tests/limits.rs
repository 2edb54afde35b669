//! Scenario I4: a state that has grown too large fails its own job, aloud, and no other.

use tessera_proto::{
    client::Position,
    stored::{Herd, HerdMember, Respawns, Vitals},
};

use super::*;

fn state_with_text(bytes: usize) -> Option<CharacterState> {
    let variables = [("diary".into(), "x".repeat(bytes).as_str().into())].into();
    let vitals = Some(Vitals { variables, ..Vitals::default() });
    Some(CharacterState { vitals, ..CharacterState::default() })
}

#[track_caller]
fn check_fails_alone(job: Kind, subject: &str, bytes_max: usize) {
    let mut database = populated();
    apply(&mut database, nodes::claim_spawn_group(1));
    let batch = [checkpoint(1, 1, 1, 10), job, checkpoint(1, 1, 2, 20), open_session(2), join(3)];
    let outcomes = database.apply(&batch.map(Job::from));
    let outcomes = Vec::from_iter(outcomes.into_iter().flat_map(|outcome| outcome.kind));
    let [DONE, Outcome::Failed(why), DONE, Outcome::Whereabouts(_), Outcome::Joined(_)] =
        &outcomes[..]
    else {
        panic!("{outcomes:?}")
    };
    let limit = format!("at most {bytes_max} can be stored");
    assert!(why.starts_with(subject) && why.ends_with(&limit), "{why}");
    let found = locate(&mut database);
    assert_eq!((found.state, found.owner, found.epoch, found.session), (state(20), 1, 1, 2));
    assert_eq!(
        apply(&mut database, nodes::claim_spawn_group(1)),
        Outcome::SpawnGroup(ClaimedSpawnGroup::default())
    );
    assert_eq!(database.audit_now().unwrap().gold, 0);
}

#[test]
fn a_state_past_its_limit_fails_alone_in_every_job_that_stores_one() {
    let (lease, state) = (lease(1, 1), state_with_text(256 << 10));
    let checkpoint = Checkpoint { lease, sequence: 9, state: state.clone() };
    let gold = transaction::Kind::Grant(Goods {
        item: "gold".into(),
        count: 1,
        stack_max: 0,
        attributes: None,
    });
    let decision = Some(transact::Decision::Transaction(Transaction {
        kind: Some(gold),
        ..Transaction::default()
    }));
    let transfer = Some(Transfer::default());
    for job in [
        Kind::Checkpoint(checkpoint.clone()),
        Kind::Transact(Transact {
            checkpoint: Some(checkpoint),
            decision,
            operation: 1,
            time_ms: 0,
        }),
        Kind::HandOff(HandOff { lease, target: 2, state: state.clone(), transfer }),
        Kind::Release(Release { lease, state }),
    ] {
        check_fails_alone(job, "the state of character 1 is 262", 256 << 10);
    }
}

#[test]
fn so_does_a_transfer_or_a_spawn_group() {
    let route = vec![Position { x: 1 << 20, y: 1 << 20, z: 0 }; 100_000];
    let transfer = Some(Transfer { route, ..Transfer::default() });
    let job = HandOff { lease: lease(1, 1), target: 2, state: state(1), transfer };
    check_fails_alone(Kind::HandOff(job), "the transfer of character 1", 1 << 20);

    let members = vec![HerdMember { spawner: "x".repeat(64 << 20), ..HerdMember::default() }];
    let (respawns, spawn_group) = (Some(Respawns::default()), Some(Herd { members }));
    let job = PassSpawnGroup {
        node: 1,
        zone: nodes::zone(1),
        epoch: 0,
        target: 2,
        respawns,
        spawn_group,
    };
    check_fails_alone(Kind::PassSpawnGroup(job), r#"the spawn group of "field" zone 1"#, 64 << 20);
}

#[test]
fn a_state_just_within_its_limit_is_handed_off_whole() {
    let mut database = populated();
    let (state, transfer) = (state_with_text((256 << 10) - 23), Some(Transfer::default()));
    assert_eq!(prost::Message::encoded_len(state.as_ref().unwrap()), 256 << 10);
    let job = HandOff { lease: lease(1, 1), target: 2, state: state.clone(), transfer };
    assert_eq!(apply(&mut database, Kind::HandOff(job)), DONE);
    let claimed = apply(&mut database, take(2, 2, 1));
    assert!(matches!(claimed, Outcome::Claimed(claimed) if claimed.state == state));
}
