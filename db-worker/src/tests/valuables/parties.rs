use super::*;

impl Realm {
    /// The id and members of a character's party, as each of those members is shown it.
    #[track_caller]
    fn party(&mut self, character: u64) -> Option<(u64, Vec<u64>)> {
        let party = self.stored(character).inventory.unwrap().party?;
        for member in &party.members {
            assert_eq!(member.name, format!("c{}", member.character));
            assert_eq!(self.stored(member.character).inventory.unwrap().party.unwrap(), party);
        }
        Some((party.id, party.members.iter().map(|member| member.character).collect()))
    }

    fn hosts(&mut self, guest: u64) -> Vec<u64> {
        let invitations = self.stored(guest).inventory.unwrap().invitations;
        invitations.iter().map(|host| host.character).collect()
    }
}

fn told(changes: Changes) -> Vec<u64> {
    changes.inventories.iter().map(|owned| owned.character).collect()
}

#[test]
fn a_party_forms_by_invitation_and_all_whom_it_concerns_are_told() {
    let mut realm = Realm::new(3);
    assert_eq!(told(realm.commits(2, invite(3))), [2, 3]);
    assert_eq!((realm.hosts(3), realm.party(2)), (vec![2], None));
    assert_eq!(told(realm.commits(3, answer(2, true))), [3, 2]);
    assert_eq!(told(realm.recruit(2, 1)), [1, 2, 3]);
    assert_eq!((realm.hosts(3), realm.party(1)), (vec![], Some((1, vec![2, 3, 1]))));
    assert_eq!(realm.news(2).pop().unwrap().inventories, [realm.stored(2)]);
}

#[test]
fn an_invitation_is_answered_once() {
    let mut realm = Realm::new(2);
    realm.refuses(2, answer(1, true), Code::NoTarget);
    let job = realm.job(1, invite(2));
    realm.send(&job);
    realm.commits(2, answer(1, false));
    assert_eq!(realm.send(&job).0, Code::Ok);
    realm.refuses(2, answer(1, true), Code::NoTarget);
    assert_eq!((realm.hosts(2), realm.party(1)), (vec![], None));
}

#[test]
fn each_refusal_has_its_code() {
    let mut realm = Realm::new(7);
    realm.release(7);
    realm.commits(1, invite(4));
    realm.commits(4, invite(2));
    realm.recruit(1, 2);
    realm.recruit(1, 3);
    for (character, transaction, code) in [
        (4, invite(4), Code::NoTarget),
        (4, invite(7), Code::NoTarget),
        (4, invite(99), Code::NoTarget),
        (4, invite(1), Code::InParty),
        (2, answer(4, true), Code::InParty),
        (2, invite(5), Code::NotLeader),
        (1, invite(5), Code::PartyFull),
        (4, answer(1, true), Code::PartyFull),
        (2, leave(3), Code::NotLeader),
        (1, leave(4), Code::NoTarget),
        (4, leave(0), Code::NoTarget),
        (4, leave(1), Code::NoTarget),
    ] {
        realm.refuses(character, transaction, code);
    }
}

#[test]
fn the_next_oldest_leads_and_a_party_of_one_is_gone_for_good() {
    let mut realm = Realm::new(4);
    realm.commits(1, invite(4));
    realm.recruit(1, 3);
    realm.recruit(1, 2);
    assert_eq!(told(realm.commits(1, leave(0))), [1, 2, 3, 4]);
    assert_eq!((realm.party(1), realm.party(2)), (None, Some((1, vec![3, 2]))));
    realm.refuses(4, answer(1, true), Code::NoTarget);
    assert_eq!(told(realm.commits(3, leave(2))), [3, 2]);
    assert_eq!((realm.party(2), realm.party(3)), (None, None));
    realm.time_ms += 30_000;
    realm.recruit(3, 2);
    assert_eq!(realm.party(2), Some((2, vec![3, 2])));
}

#[test]
fn joining_withdraws_the_guests_own_invitations() {
    let mut realm = Realm::new(3);
    realm.commits(2, invite(1));
    realm.commits(2, invite(3));
    assert_eq!(told(realm.recruit(1, 2)), [2, 1, 3]);
    assert_eq!([realm.hosts(1), realm.hosts(3)], [[0; 0]; 2]);
}

#[test]
fn invitations_are_bounded_and_only_an_old_one_gives_way_to_another_hosts() {
    let mut realm = Realm::new(66);
    for host in (2..=33).chain([2]) {
        realm.commits(host, invite(1));
    }
    realm.refuses(34, invite(1), Code::TooMany);
    realm.time_ms += 60_000;
    realm.commits(34, invite(1));
    assert_eq!(realm.hosts(1), Vec::from_iter((3..=34).rev()));
    realm.refuses(1, answer(2, true), Code::NoTarget);

    for guest in 2..=65 {
        realm.commits(1, invite(guest));
    }
    assert_eq!(told(realm.commits(1, invite(66))), [1, 2, 66]);
    assert_eq!([realm.hosts(2), realm.hosts(3)], [vec![], vec![1]]);
}

#[test]
fn a_party_outlasts_sessions_and_nodes() {
    let mut realm = Realm::new(3);
    realm.recruit(2, 1);
    realm.release(1);
    realm.recruit(2, 3);
    let mut told = realm.news(1).into_iter().flat_map(|changes| changes.inventories);
    assert!(told.all(|owned| owned.inventory.unwrap().party.is_none()), "it has left node 1");
    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.take(1, 2).party.unwrap().members.len(), 3);
    realm.commits(2, leave(3));
    assert_eq!(realm.party(1), Some((1, vec![2, 1])));
}

#[test]
fn a_deleted_character_leaves_its_party_and_its_invitations() {
    let mut realm = Realm::new(4);
    realm.commits(3, invite(1));
    realm.recruit(1, 2);
    realm.commits(1, invite(4));
    realm.news(2);
    realm.release(1);
    let change = Some(manage_characters::Change::Delete(1));
    realm.apply(Kind::ManageCharacters(ManageCharacters { account: 1, nonce: 99, change }));
    assert_eq!(told(realm.news(2).remove(0)), [2, 4]);
    assert_eq!((realm.party(2), realm.hosts(4), realm.hosts(1)), (None, vec![], vec![]));
    assert_eq!(realm.totals(), (0, 0));
}

#[test]
fn a_late_copy_of_an_early_invitation_does_nothing_and_a_wait_that_is_over_leaves_no_row() {
    let mut realm = Realm::new(3);
    realm.commits(1, invite(2));
    realm.commits(2, answer(1, false));
    let early = realm.job(1, invite(2));
    assert_eq!(realm.send(&early).0, Code::TooEarly);
    realm.time_ms += 30_000;
    assert_eq!(realm.send(&Transact { time_ms: realm.time_ms, ..early }).0, Code::Interrupted);
    realm.commits(1, invite(3));
    assert_eq!((realm.hosts(2), realm.number("SELECT COUNT(*) FROM approaches")), (vec![], 1));
}
