//! Each support query, so that all of them run on both databases.

use tessera_proto::client::Refusal;
use tessera_world::Cell;

use super::*;

fn ada() -> PlayerKey {
    PlayerKey { kind: Some(player_key::Kind::FoldedName("ada".into())) }
}

fn order(key: &str, kind: act::Kind) -> Act {
    Act { key: key.into(), player: Some(ada()), kind: Some(kind), ..Act::default() }
}

fn findings(database: &mut Database, kind: Kind) -> Findings {
    match apply(database, kind) {
        Outcome::Findings(findings) => findings,
        other => panic!("{other:?}"),
    }
}

/// Gives the refusal, if any.
fn act(database: &mut Database, key: &str, kind: act::Kind) -> String {
    findings(database, Kind::Act(order(key, kind))).actions.remove(0).refusal
}

fn look_up(database: &mut Database, kind: look_up::Kind, before: u64) -> Findings {
    findings(database, Kind::LookUp(LookUp { kind: Some(kind), before }))
}

fn grant(item: &str, count: i64) -> act::Kind {
    let goods = Some(Goods { item: item.into(), count, stack_max: 1, attributes: None });
    act::Kind::Grant(Grant { goods, slots: 256 })
}

fn confiscate(item: &str, count: i64) -> act::Kind {
    act::Kind::Take(Confiscate { item: item.into(), count, stack: 0 })
}

fn entry(database: &mut Database, name: &str) -> Outcome {
    let find = FindAccount { method: "guest".into(), subject: name.into(), ..Default::default() };
    let Outcome::Account(found) = apply(database, Kind::FindAccount(find)) else { panic!() };
    let default_name = Some(Name { shown: name.into(), folded: name.into() });
    let (account, asked_ms) = (found.account, database.time_ms().unwrap());
    let open =
        OpenSession { account, default_name, nonce: asked_ms, asked_ms, ..Default::default() };
    apply(database, Kind::OpenSession(open))
}

fn change_feed(database: &mut Database, cursor: Cursor) -> ChangeFeedPage {
    match apply(
        database,
        Kind::ReadChangeFeed(ReadChangeFeed { cursor: Some(cursor), wants_vacancies: true }),
    ) {
        Outcome::ChangeFeedPage(change_feed) => change_feed,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_late_copy_of_a_refused_action_is_refused_and_a_key_serves_one_action() {
    let database = &mut populated();
    assert_ne!(act(database, "a", confiscate("gold", 5)), "");
    assert_eq!(act(database, "b", grant("gold", 5)), "");
    assert_ne!(act(database, "a", confiscate("gold", 5)), "");
    assert_eq!(act(database, "b", grant("gold", 5)), "");
    assert_eq!(database.inventory(1).unwrap().gold, 5);
    let other = Act { digest: vec![1], ..order("b", grant("gold", 6)) };
    assert!(matches!(
        findings(database, Kind::Act(other)).fault,
        Some(findings::Fault::Conflict(_))
    ));
    for key in [ada(), PlayerKey::default()] {
        let actions = look_up(database, look_up::Kind::Actions(key), 0).actions;
        assert_eq!(Vec::from_iter(actions.iter().map(|it| it.id)), [2, 1]);
    }
}

#[test]
fn another_attempt_tries_a_refused_action_again_and_copies_of_the_refused_ones_stay_refused() {
    let database = &mut populated();
    let is_done = |database: &mut Database, attempt| {
        let job = Act { attempt, ..order("a", confiscate("gold", 5)) };
        findings(database, Kind::Act(job)).actions[0].refusal.is_empty()
    };
    assert_eq!([1, 2].map(|attempt| is_done(database, attempt)), [false; 2]);
    act(database, "b", grant("gold", 20));
    assert_eq!(
        [1, 2, 3, 3, 4, 2].map(|it| is_done(database, it)),
        [false, false, true, true, true, false]
    );
    assert_eq!(database.inventory(1).unwrap().gold, 15);
    assert_eq!(database.number("SELECT COUNT(*) FROM actions WHERE request_key = 'a'"), 3);
}

#[test]
fn pages_of_the_ledger_join_with_no_gap_and_a_stack_has_its_own() {
    let database = &mut populated();
    for round in ["a", "b"] {
        act(database, &format!("{round}1"), grant("arrow", 150));
        act(database, &format!("{round}2"), confiscate("arrow", 150));
    }
    let first = look_up(database, look_up::Kind::LedgerOfCharacter(ada()), 0);
    let second = look_up(database, look_up::Kind::LedgerOfCharacter(ada()), 101);
    assert_eq!((first.has_more, second.has_more), (true, false));
    assert!(first.entries.iter().chain(&second.entries).map(|it| it.id).eq((1..=600).rev()));
    let stack = look_up(database, look_up::Kind::LedgerOfStack(7), 0).entries;
    assert_eq!(Vec::from_iter(stack.iter().map(|it| &*it.cause)), ["action 2", "action 1"]);
    assert_eq!(database.audit_now().unwrap().findings, [""; 0]);
}

#[test]
fn a_place_is_held_from_the_entry_and_through_the_death_of_a_node() {
    let database = &mut populated();
    act(database, "a", act::Kind::MaxPlayers(2));
    assert_eq!(change_feed(database, Cursor::default()).vacancies, 1);
    assert!(matches!(entry(database, "bo"), Outcome::Whereabouts(_)));
    apply(database, Kind::Retire(Retire { node: 1 }));
    assert_eq!(entry(database, "cy"), Outcome::NoRoom(NoRoom {}));
    assert!(matches!(entry(database, "ada"), Outcome::Whereabouts(_)));
    assert_eq!(
        look_up(database, look_up::Kind::Access(AccessQuery {}), 0).access.unwrap().players,
        2
    );
}

#[test]
fn one_batch_lets_in_no_more_than_there_is_room_for() {
    let database = &mut populated();
    act(database, "a", act::Kind::MaxPlayers(4));
    let asked_ms = database.time_ms().unwrap();
    let entries = Vec::from_iter((0..40).map(|guest| {
        let find = FindAccount {
            method: "guest".into(),
            subject: guest.to_string(),
            ..Default::default()
        };
        let Outcome::Account(found) = apply(database, Kind::FindAccount(find)) else { panic!() };
        let default_name = Some(Name { shown: guest.to_string(), folded: guest.to_string() });
        let open =
            OpenSession { account: found.account, default_name, asked_ms, ..Default::default() };
        Job::from(Kind::OpenSession(open))
    }));
    let outcomes = database.apply(&entries).into_iter().flat_map(|outcome| outcome.kind);
    let turned_away = Vec::from_iter(outcomes.filter(|it| !matches!(it, Outcome::Whereabouts(_))));
    assert_eq!(turned_away, vec![Outcome::NoRoom(NoRoom {}); 37]);
}

#[test]
fn maintenance_and_sanctions_reach_the_change_feed_and_a_ban_runs_out() {
    let database = &mut populated();
    let terms =
        Maintenance { is_on: true, message: "soon".into(), kicks: true, allowed: vec![ada()] };
    act(database, "a", act::Kind::Maintenance(terms));
    assert!(
        matches!(entry(database, "bo"), Outcome::Refused(it) if it.reason() == Refusal::Maintenance)
    );
    act(database, "end", act::Kind::Maintenance(Maintenance::default()));
    act(database, "b", act::Kind::Mute(u64::MAX));
    act(database, "c", act::Kind::Ban(Ban { duration_ms: 3_600_000, message: "spam".into() }));
    let ChangeFeedPage { standings, cursor, proclamations, .. } =
        change_feed(database, Cursor::default());
    assert_eq!(proclamations[0].spared, [1]);
    assert_eq!(standings[&1].muted_until_ms, i64::MAX as u64);
    assert!(standings[&1].ending.as_ref().unwrap().detail.starts_with("spam (until 2"));
    assert!(change_feed(database, cursor.unwrap()).standings.is_empty());

    let an_hour_later =
        "UPDATE accounts SET banned_until_ms = banned_until_ms - 3600000 WHERE id = 1";
    database.change(an_hour_later);
    assert!(matches!(entry(database, "ada"), Outcome::Whereabouts(_)));
}

#[test]
fn a_teleport_is_pending_until_a_checkpoint_shows_it_done() {
    let database = &mut populated();
    let to = Destination { space: "field".into(), cell: Some(Cell::new(3, 4).into()) };
    act(database, "a", act::Kind::Teleport(to.clone()));
    let posted = |database: &mut Database, node| {
        let beat = apply(database, Kind::Heartbeat(Heartbeat { node, ..Heartbeat::default() }));
        let Outcome::Beat(beat) = beat else { panic!() };
        Vec::from_iter(beat.changes.into_iter().flat_map(|changes| changes.teleports))
    };
    let claimed = |database: &mut Database| match apply(database, take(2, 2, 1)) {
        Outcome::Claimed(claimed) => claimed.teleport,
        other => panic!("{other:?}"),
    };
    let teleport = PendingTeleport { character: 1, action: 1, to: Some(to) };
    assert_eq!([posted(database, 1), posted(database, 2)], [vec![teleport.clone()], vec![]]);
    apply(database, hand_off(1, 1, 2));
    assert_eq!(claimed(database), Some(teleport));
    let state = Some(CharacterState { last_summons: 1, ..CharacterState::default() });
    apply(database, Kind::Checkpoint(Checkpoint { lease: lease(2, 2), sequence: 1, state }));
    assert_eq!(claimed(database), None);

    let to = Destination { space: "cave".into(), cell: Some(Cell::new(0, 0).into()) };
    act(database, "b", act::Kind::Teleport(to));
    apply(database, Kind::Release(Release { lease: lease(2, 2), state: super::state(1) }));
    assert_eq!(locate(database).state.unwrap().space, "cave");
}

#[test]
fn a_deleted_character_still_leads_to_its_account_and_a_barred_deletion_stays_undone() {
    let database = &mut populated();
    apply(database, Kind::Release(Release { lease: lease(1, 1), state: state(1) }));
    let change = Some(manage_characters::Change::Delete(1));
    let delete = |nonce| {
        Kind::ManageCharacters(ManageCharacters { account: 1, nonce, change: change.clone() })
    };
    for (key, duration_ms) in [("ban", u64::MAX), ("unban", 0)] {
        act(database, key, act::Kind::Ban(Ban { duration_ms, message: String::new() }));
        assert!(matches!(apply(database, delete(8)), Outcome::Refused(_)));
    }
    assert!(matches!(apply(database, delete(9)), Outcome::Characters(_)));
    let search = Search { folded: "ad".into(), typed: "ad".into() };
    let found = look_up(database, look_up::Kind::Search(search), 0).matches.remove(0);
    assert!(found.account == 1 && found.deleted_ms > 0);
}

#[test]
fn a_deleted_account_is_found_by_no_name_and_keeps_nothing_of_its_player() {
    let database = &mut populated();
    let search = |database: &mut Database, text: &str| {
        let search = Search { folded: text.into(), typed: text.into() };
        look_up(database, look_up::Kind::Search(search), 0).matches.len()
    };
    assert_eq!(["a", "ada", "b", "%"].map(|text| search(database, text)), [1, 1, 0, 0]);
    act(database, "a", grant("sword", 1));
    apply(database, Kind::Release(Release { lease: lease(1, 1), state: state(1) }));
    let export = findings(database, Kind::Act(order("b", act::Kind::Export(Export {}))));
    assert_eq!(export.dossier.unwrap().characters[0].state, state(1));
    for _ in 0..2 {
        assert_eq!(act(database, "c", act::Kind::Erase(Erase {})), "");
    }
    assert_eq!(search(database, "ada"), 0);
    let sql = "SELECT COUNT(*) FROM characters JOIN saves ON character = id WHERE name <> '' OR state IS NOT NULL";
    assert_eq!([sql, "SELECT COUNT(*) FROM skeletons"].map(|sql| database.number(sql)), [0; 2]);
    let audit = database.audit_now().unwrap();
    assert_eq!((audit.items, audit.discrepancies), (0, 0));

    let checked_meanwhile =
        FindAccount { method: "password".into(), subject: "ada".into(), ..Default::default() };
    assert!(matches!(apply(database, Kind::FindAccount(checked_meanwhile)), Outcome::Refused(_)));
}
