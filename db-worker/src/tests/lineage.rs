use super::*;
use crate::{
    lineage::{self, Mismatch, Testimony},
    task::{self, Task},
};

/// A node joins, for a caller who has seen that. `None` if the database contradicts it.
fn commit(database: &mut Database, seen: Option<&Lineage>) -> Option<Lineage> {
    let seen = Vec::from_iter(seen.map(|it| it.clone().into()));
    let (mut testimony, mut task) =
        (Testimony { seen, ..Testimony::default() }, Task::new(join(fastrand::u64(1..)).into()));
    task::attempt(&mut database.connection, &mut [&mut task], Some(&mut testimony));
    assert_eq!(matches!(task.outcome, Some(Outcome::Failed(_))), testimony.is_contradicted);
    testimony.found
}

fn confront(database: &mut Database, seen: &Lineage) -> Option<Mismatch> {
    database.exclusively(|rows| lineage::confront(rows, seen)).unwrap()
}

#[test]
fn nothing_is_built_on_a_lost_commit_even_once_others_have_committed() {
    let database = &mut empty_database();
    let kept = commit(database, None).unwrap();
    let lost = commit(database, Some(&kept)).unwrap();
    database.change(&format!("DELETE FROM marks WHERE id = {}", lost.marks[0]));
    let rival = commit(database, Some(&kept)).unwrap();

    assert_eq!(commit(database, Some(&lost)), None);
    assert_eq!(database.number("SELECT COUNT(*) FROM nodes"), 3);
    assert_eq!(confront(database, &rival), None);
    assert_eq!(confront(database, &lost), Some(Mismatch::LostCommits));
    assert_eq!(database.number("SELECT COUNT(*) FROM nodes WHERE ended_ms IS NULL"), 0);
    for seen in [&lost, &rival] {
        assert_eq!(commit(database, Some(seen)), None);
        assert_eq!(confront(database, seen), Some(Mismatch::EraOver));
    }
    assert!(commit(database, None).unwrap().era > lost.era);
}

#[test]
fn a_mark_that_was_pruned_is_not_taken_for_a_lost_one() {
    let database = &mut empty_database();
    let [old, new] = [(); 2].map(|()| commit(database, None).unwrap());
    for first_mark in [i64::MAX as u64, new.marks[0]] {
        let newest = database.exclusively(|rows| lineage::prune_marks(rows, first_mark));
        assert_eq!(newest.unwrap(), new.marks[0]);
    }
    assert_eq!(database.number("SELECT COUNT(*) FROM marks"), 1);
    let newer = commit(database, Some(&old)).unwrap();
    database.change(&format!("DELETE FROM marks WHERE id = {}", newer.marks[0]));
    assert_eq!(commit(database, Some(&newer)), None);
}

#[test]
fn another_database_is_told_apart_and_begins_no_era() {
    let (seen, other) = (commit(&mut empty_database(), None).unwrap(), &mut empty_database());
    assert_eq!(commit(other, Some(&seen)), None);
    assert_eq!(confront(other, &seen), Some(Mismatch::OtherDatabase));
    assert_eq!(commit(other, None).unwrap().era, 0);
}
