use tessera_proto::stored::{Herd, Respawn, Respawns};

use super::*;

pub fn zone(index: u32) -> Option<Zone> {
    Some(Zone { space: "field".into(), index })
}

pub fn roster(database: &mut Database) -> Roster {
    let Outcome::Roster(roster) = apply(database, Kind::Survey(Survey::default())) else {
        panic!()
    };
    roster
}

/// Each zone's node, in order.
fn holders(database: &mut Database) -> Vec<u64> {
    roster(database).placement.iter().flat_map(|run| run.zones.iter().map(|_| run.node)).collect()
}

fn beat(node: u64, sequence: u64) -> Heartbeat {
    Heartbeat { node, sequence, ..Heartbeat::default() }
}

fn condemn(node: u64, accuser: u64, sequence: u64) -> Kind {
    Kind::Suspect(Suspect { node, accuser, stopped: Some(Pulse { sequence }) })
}

pub fn claim_spawn_group(node: u64) -> Kind {
    Kind::ClaimSpawnGroup(ClaimSpawnGroup { node, zone: zone(1) })
}

#[test]
fn a_node_dies_only_by_a_living_accuser_who_saw_its_last_heartbeat() {
    let mut database = populated();
    for sequence in [5, 4] {
        apply(&mut database, Kind::Heartbeat(beat(1, sequence)));
    }
    assert_eq!(apply(&mut database, condemn(1, 2, 4)), Outcome::Pulse(Pulse { sequence: 5 }));
    apply(&mut database, condemn(1, 2, 5));
    apply(&mut database, condemn(2, 1, 0));
    assert_eq!((roster(&mut database).living, holders(&mut database)), (vec![2], vec![2, 2]));
    assert_eq!(apply(&mut database, Kind::Heartbeat(beat(1, 6))), FENCED);
}

#[test]
fn a_placement_needs_the_present_roster_and_a_dead_nodes_zones_go_to_its_neighbours() {
    let mut database = populated();
    apply(&mut database, join(3));
    let run = |node: u64| Holding {
        node,
        zones: (0..2).flat_map(|index| zone(node as u32 * 2 + index)).collect(),
    };
    let version = roster(&mut database).version;
    for (version, expected) in [(version - 1, &[1, 2][..]), (version, &[3, 3, 1, 1, 2, 2])] {
        apply(
            &mut database,
            Kind::Place(Place { version, placement: vec![run(3), run(1), run(2)] }),
        );
        assert_eq!(holders(&mut database), expected);
    }
    apply(&mut database, Kind::Retire(Retire { node: 1 }));
    assert_eq!(holders(&mut database), [3, 3, 3, 2, 2, 2]);
    apply(&mut database, Kind::Drain(Drain { node: 2 }));
    apply(&mut database, Kind::Retire(Retire { node: 3 }));
    assert_eq!(holders(&mut database), [2, 2, 2], "a draining node gets no new zones");
}

#[test]
fn nothing_is_handed_to_a_draining_node() {
    let mut database = populated();
    apply(&mut database, Kind::Drain(Drain { node: 2 }));
    assert_eq!(apply(&mut database, hand_off(1, 1, 2)), Outcome::TargetDead(TargetDead {}));
}

#[test]
fn a_spawn_group_has_one_owner_and_keeps_its_long_waits_through_a_death() {
    let mut database = populated();
    assert_eq!(apply(&mut database, claim_spawn_group(2)), FENCED);
    assert_eq!(
        apply(&mut database, claim_spawn_group(1)),
        Outcome::SpawnGroup(ClaimedSpawnGroup::default())
    );
    let pass = PassSpawnGroup {
        node: 1,
        zone: zone(1),
        epoch: 0,
        target: 2,
        respawns: Some(Respawns::default()),
        spawn_group: Some(Herd::default()),
    };
    for _ in 0..2 {
        assert_eq!(apply(&mut database, Kind::PassSpawnGroup(pass.clone())), DONE);
    }
    assert_eq!(apply(&mut database, claim_spawn_group(1)), FENCED);

    let respawns =
        Some(Respawns { respawns: vec![Respawn { spawner: "boss".into(), count: 1, due_ms: 99 }] });
    let saved = vec![SpawnGroupRespawns { zone: zone(1), epoch: 1, respawns: respawns.clone() }];
    apply(&mut database, Kind::Heartbeat(Heartbeat { respawns: saved, ..beat(2, 1) }));
    apply(&mut database, Kind::Retire(Retire { node: 2 }));
    assert_eq!(
        apply(&mut database, claim_spawn_group(1)),
        Outcome::SpawnGroup(ClaimedSpawnGroup { epoch: 2, respawns, spawn_group: None })
    );
}
