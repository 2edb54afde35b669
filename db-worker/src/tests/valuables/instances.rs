use tessera_proto::stored::{Herd, NodeReport, Respawn, Respawns};

use super::*;
use crate::tests::{DONE, nodes::roster};

const COPY: &str = "crypt#1";

impl Realm {
    /// Both nodes are ready, and idle.
    fn ready(characters: u64) -> Self {
        let mut realm = Self::new(characters);
        realm.report(1, 0);
        realm.report(2, 0);
        realm
    }

    fn report(&mut self, node: u64, load: u64) -> Beat {
        let loads = [(0, load / 2), (u32::MAX, load / 2)].into();
        let report =
            Some(NodeReport { is_ready: true, gateways: 1, loads, ..NodeReport::default() });
        self.beat(Heartbeat { node, report, wants_doors: true, ..Heartbeat::default() })
    }

    fn opening(&self, character: u64, copies: u32) -> OpenInstance {
        let (node, time_ms) = (self.leases[&character].node, self.time_ms);
        let (space, party_size) = ("crypt".into(), PARTY_SIZE);
        OpenInstance { node, character, space, copies, time_ms, party_size, known_roster: 0 }
    }

    fn admit(&mut self, job: OpenInstance) -> Option<Instance> {
        let Outcome::Admitted(admitted) = self.apply(Kind::OpenInstance(job)) else { panic!() };
        let mut listed = admitted.roster.unwrap().instances.into_iter();
        (admitted.instance != 0).then(|| listed.find(|it| it.id == admitted.instance).unwrap())
    }

    fn enter(&mut self, character: u64) -> Instance {
        self.admit(self.opening(character, 8)).unwrap()
    }

    /// Says whether it is closed now.
    fn close(&mut self, node: u64, instance: u64, empty_since_ms: u64) -> bool {
        let job = Kind::CloseInstance(CloseInstance { node, instance, empty_since_ms });
        let Outcome::Roster(roster) = self.apply(job) else { panic!() };
        roster.instances.iter().all(|open| open.id != instance)
    }

    /// Each instance's node, oldest first.
    fn homes(&mut self) -> Vec<u64> {
        roster(&mut self.database).instances.iter().map(|instance| instance.node).collect()
    }

    /// Each instance's, oldest first.
    fn visitors(&mut self) -> Vec<Vec<u64>> {
        roster(&mut self.database).instances.into_iter().map(|it| it.visitors).collect()
    }

    fn claim_spawn_group(&mut self, node: u64) -> Outcome {
        self.apply(Kind::ClaimSpawnGroup(ClaimSpawnGroup { node, zone: copy_zone() }))
    }

    fn save_boss(&mut self, node: u64, epoch: u64) {
        let respawns = vec![SpawnGroupRespawns { zone: copy_zone(), epoch, respawns: boss() }];
        self.beat(Heartbeat { node, respawns, ..Heartbeat::default() });
    }

    /// Gives the door's version.
    fn open_gate(&mut self, instance: u64) -> u64 {
        let (space, door) = (COPY.into(), "gate".into());
        let job = MoveDoor { node: 1, space, door, open: true, instance, ..MoveDoor::default() };
        let Outcome::Door(change) = self.apply(Kind::MoveDoor(job)) else { panic!() };
        assert_eq!(change.instance, instance);
        change.version
    }

    fn drop_sword(&mut self, instance: u64) {
        self.serial += 1;
        let (goods, spot) = (vec![goods("sword", 1)], copy_spot());
        let job = DropLoot { node: 1, monster: self.serial, goods, spot, instance };
        assert!(matches!(self.apply(Kind::DropLoot(job)), Outcome::Changes(_)));
    }
}

fn copy_zone() -> Option<Zone> {
    Some(Zone { space: COPY.into(), index: 0 })
}

fn copy_spot() -> Option<Spot> {
    Some(Spot { zone: copy_zone(), expires_ms: u64::MAX, ..spot(0) })
}

fn boss() -> Option<Respawns> {
    Some(Respawns { respawns: vec![Respawn { spawner: "boss".into(), count: 1, due_ms: 99 }] })
}

fn pass_spawn_group(node: u64, epoch: u64, target: u64) -> Kind {
    let (zone, respawns, spawn_group) = (copy_zone(), boss(), Some(Herd::default()));
    Kind::PassSpawnGroup(PassSpawnGroup { node, zone, epoch, target, respawns, spawn_group })
}

#[test]
fn an_instance_is_a_partys_or_a_lone_characters() {
    let mut realm = Realm::ready(3);
    let alone = realm.enter(1);
    assert_eq!((alone.id, alone.space.as_str()), (roster(&mut realm.database).version, COPY));
    realm.recruit(1, 2);
    realm.recruit(1, 3);
    assert_eq!([2, 1, 3].map(|character| realm.enter(character).id), [alone.id; 3]);
    let elsewhere = OpenInstance { space: "tower".into(), ..realm.opening(2, 1) };
    assert_eq!(realm.admit(elsewhere).unwrap().space, "tower#1");

    realm.commits(1, leave(0));
    assert_eq!([1, 2].map(|character| realm.enter(character).space), ["crypt#2", COPY]);
    assert_eq!(realm.visitors(), [vec![2, 3], vec![2], vec![1]]);
    realm.commits(2, leave(0));
    realm.recruit(2, 3);
    assert_eq!(realm.enter(3).id, alone.id);
}

#[test]
fn an_instance_has_no_more_visitors_than_a_party_has_members() {
    let mut realm = Realm::ready(4);
    realm.recruit(1, 2);
    realm.recruit(1, 3);
    let pair =
        |realm: &Realm, character| OpenInstance { party_size: 2, ..realm.opening(character, 8) };
    let admitted = [2, 1, 3].map(|character| realm.admit(pair(&realm, character)).is_some());
    assert_eq!(admitted, [true, true, false]);
    realm.commits(2, leave(0));
    realm.recruit(1, 4);
    assert_eq!(realm.admit(pair(&realm, 4)).unwrap().visitors, [1, 4]);
}

#[test]
fn coming_back_and_being_refused_leave_the_roster_as_it_is_and_do_not_fetch_it() {
    let mut realm = Realm::ready(2);
    let instance = realm.enter(1).id;
    for (character, instance) in [(1, instance), (2, 0)] {
        let known_roster = roster(&mut realm.database).version;
        let job = OpenInstance { known_roster, ..realm.opening(character, 1) };
        let admitted = Admitted { instance, ..Admitted::default() };
        assert_eq!(realm.apply(Kind::OpenInstance(job)), Outcome::Admitted(admitted));
    }
}

#[test]
fn a_burst_of_any_size_takes_the_empty_copies_that_are_nobodys_and_no_others() {
    let mut realm = Realm::ready(120);
    let old = Vec::from_iter((1..=40).map(|character| realm.admit(realm.opening(character, 40))));
    let old = Vec::from_iter(old.into_iter().flatten());
    realm.drop_sword(old[0].id);
    // The last still has its owner, the one before is not empty, and one has been entered since.
    let empty = old.iter().filter(|it| it.id != old[38].id).map(|it| (it.id, realm.time_ms + 1));
    let report =
        NodeReport { is_ready: true, empty_since_ms: empty.collect(), ..Default::default() };
    realm.beat(Heartbeat { node: 1, report: Some(report), ..Heartbeat::default() });
    realm.time_ms += 2;
    realm.admit(realm.opening(38, 40));
    (1..=39).for_each(|character| _ = realm.recruit(character, character + 40));

    let burst = (81..=120).map(|it| Job::from(Kind::OpenInstance(realm.opening(it, 40))));
    let burst = Vec::from_iter(burst);
    realm.database.apply(&burst);
    assert_eq!(realm.visitors(), Vec::from_iter((38..=40).chain(81..118).map(|it| vec![it])));
    assert_eq!(realm.totals(), (0, 0));
}

#[test]
fn none_opens_without_a_free_copy_a_ready_node_and_the_character() {
    let mut realm = Realm::new(2);
    assert_eq!(realm.admit(realm.opening(1, 1)), None);
    realm.report(2, 5000);
    assert_eq!(realm.admit(OpenInstance { node: 2, ..realm.opening(1, 1) }), None);
    assert_eq!(realm.admit(realm.opening(1, 1)).unwrap().node, 2);
    assert_eq!(realm.admit(realm.opening(2, 1)), None);
    realm.apply(Kind::Drain(Drain { node: 2 }));
    assert_eq!(realm.admit(realm.opening(2, 2)), None);
    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.apply(Kind::OpenInstance(realm.opening(1, 1))), FENCED);
}

#[test]
fn nobody_is_sent_to_a_copy_that_a_reload_has_taken_away() {
    let mut realm = Realm::ready(2);
    let [first, _] = [1, 2].map(|character| realm.enter(character));
    assert!(realm.close(first.node, first.id, 0));
    assert_eq!(realm.admit(realm.opening(2, 1)).unwrap().space, COPY);
}

#[test]
fn a_burst_of_openings_goes_to_the_least_loaded_and_spreads() {
    let mut realm = Realm::ready(6);
    realm.report(1, 1500);
    let burst = (1..=6).map(|character| Job::from(Kind::OpenInstance(realm.opening(character, 8))));
    let burst = Vec::from_iter(burst);
    realm.database.apply(&burst);
    assert_eq!(realm.homes(), [2, 2, 1, 2, 1, 2]);
}

#[test]
fn a_burst_of_any_size_opens_in_one_batch_and_leaves_the_placement_as_it_is() {
    let mut realm = Realm::ready(50);
    let before = roster(&mut realm.database);
    let burst =
        (1..=50).map(|character| Job::from(Kind::OpenInstance(realm.opening(character, 64))));
    let burst = Vec::from_iter(burst);
    realm.database.apply(&burst);
    let known_roster = before.version;
    let told =
        realm.beat(Heartbeat { node: 1, known_roster, ..Heartbeat::default() }).roster.unwrap();
    assert_eq!(
        (told.instances.len(), told.placement_version, told.placement),
        (50, known_roster, vec![])
    );

    let placement = before.placement[..1].to_vec();
    realm.apply(Kind::Place(Place { version: before.version, placement: placement.clone() }));
    assert_eq!(roster(&mut realm.database).placement, placement);
}

#[test]
fn instances_go_to_those_who_stay_and_close_with_the_last_node() {
    let mut realm = Realm::ready(4);
    let [first, ..] = [1, 2, 3, 4].map(|character| realm.enter(character));
    realm.drop_sword(first.id);
    for node in [3, 4, 5] {
        realm.apply(join(node));
    }
    realm.report(3, 0);
    realm.report(4, 500);
    let silent = Suspect { node: 5, accuser: 0, stopped: Some(Pulse::default()) };
    for (job, homes) in [
        (Kind::Drain(Drain { node: 1 }), &[3, 2, 4, 2][..]),
        (Kind::Retire(Retire { node: 2 }), &[3, 3, 4, 4]),
        (Kind::Retire(Retire { node: 3 }), &[4; 4]),
        (Kind::Drain(Drain { node: 4 }), &[5; 4]),
        (Kind::Drain(Drain { node: 5 }), &[5; 4]),
        (Kind::Suspect(silent), &[]),
    ] {
        let version = roster(&mut realm.database).version;
        realm.apply(job);
        assert_eq!(realm.homes(), homes);
        assert_eq!(roster(&mut realm.database).version, version + 1);
        assert_eq!(realm.totals().0, u64::from(!homes.is_empty()));
    }
}

#[test]
fn a_node_that_joins_relieves_one_that_drained_with_no_heir() {
    let mut realm = Realm::ready(1);
    realm.enter(1);
    for node in [2, 1] {
        realm.apply(Kind::Drain(Drain { node }));
    }
    assert_eq!(realm.homes(), [1]);
    realm.apply(join(3));
    assert_eq!(realm.homes(), [3]);
}

#[test]
fn the_spawn_group_and_the_ground_follow_their_instance() {
    let mut realm = Realm::ready(1);
    let instance = realm.enter(1).id;
    realm.drop_sword(instance);
    assert_eq!(realm.claim_spawn_group(2), FENCED);
    assert_eq!(realm.claim_spawn_group(1), Outcome::SpawnGroup(ClaimedSpawnGroup::default()));
    realm.save_boss(1, 0);

    realm.apply(Kind::Retire(Retire { node: 1 }));
    assert_eq!(realm.lying(copy_zone()).len(), 1);
    let claimed = ClaimedSpawnGroup { epoch: 1, respawns: boss(), spawn_group: None };
    assert_eq!(realm.claim_spawn_group(2), Outcome::SpawnGroup(claimed));
}

#[test]
fn only_its_node_closes_an_instance_and_not_after_a_later_admission() {
    let mut realm = Realm::ready(1);
    let instance = realm.enter(1).id;
    for time_ms in [20, 5] {
        realm.time_ms = time_ms;
        realm.enter(1);
    }
    assert!(!realm.close(1, instance, 19) && !realm.close(2, instance, 20));
    assert!(realm.close(1, instance, 20));
    assert_eq!(roster(&mut realm.database).version, instance + 1);
}

#[test]
fn a_reopened_copy_starts_afresh_and_no_late_job_touches_it() {
    let mut realm = Realm::ready(1);
    let old = realm.enter(1).id;
    realm.claim_spawn_group(1);
    realm.save_boss(1, 0);
    realm.drop_sword(old);
    assert_eq!((realm.open_gate(old), realm.totals()), (1, (1, 0)));
    assert_eq!(realm.report(2, 0).wholes.unwrap().doors[0].instance, old);
    assert!(realm.close(1, old, 0));
    assert_eq!(realm.claim_spawn_group(1), FENCED);

    let come_late = |realm: &mut Realm| {
        realm.save_boss(1, 0);
        realm.drop_sword(old);
        assert_eq!([realm.open_gate(old), realm.open_gate(0)], [0, 0]);
        assert_eq!(realm.apply(pass_spawn_group(1, 0, 2)), Outcome::TargetDead(TargetDead {}));
        assert!(realm.close(1, old, u64::from(u32::MAX)));
        assert_eq!((realm.report(1, 0).wholes.unwrap().doors, realm.totals()), (vec![], (0, 0)));
    };
    come_late(&mut realm);
    assert_eq!(realm.report(1, 0).spawn_groups, []);
    realm.grant(1, "gold", 1);
    realm.commits(1, Do::Discard(Discard { stack: 0, count: 1, spot: copy_spot() }));

    let new = realm.enter(1);
    assert_eq!((new.space.as_str(), new.node, new.id), (COPY, 1, old + 2));
    let fresh = Outcome::SpawnGroup(ClaimedSpawnGroup { epoch: 2, ..ClaimedSpawnGroup::default() });
    assert_eq!(realm.claim_spawn_group(1), fresh);
    come_late(&mut realm);
    assert_eq!((realm.claim_spawn_group(1), realm.open_gate(new.id)), (fresh, 1));
    for _ in 0..2 {
        assert_eq!(realm.apply(pass_spawn_group(1, 2, 2)), DONE);
    }
    assert_eq!(realm.homes(), [1]);
}
