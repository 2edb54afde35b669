use prost::Message;
use tessera_proto::stored::{Herd, Respawns};

use super::{
    nodes::{claim_spawn_group, roster, zone},
    *,
};

fn content(text: &str) -> Content {
    Content { files: [("world.toml".into(), text.into())].into() }
}

#[test]
fn only_different_content_is_a_new_edition_and_none_ends_a_node() {
    let mut database = populated();
    let before = roster(&mut database);
    assert_eq!((before.edition, database.content().unwrap()), (0, None));
    for (text, edition) in [("one", 1), ("one", 1), ("two", 2), ("one", 3)] {
        assert_eq!(database.publish(&content(text)).unwrap(), edition);
        let version = before.version + edition;
        assert_eq!(
            roster(&mut database),
            Roster { version, placement_version: version, edition, ..before.clone() }
        );
        assert_eq!(
            database.content().unwrap(),
            Some((edition, content(text).encode_to_vec().into()))
        );
    }
    assert_eq!(apply(&mut database, checkpoint(1, 1, 1, 10)), DONE);
    assert_eq!(database.number("SELECT COUNT(*) FROM content"), 1);
}

#[test]
fn a_spawn_group_is_handed_off_across_a_reload_but_does_not_come_back_from_an_older_one() {
    let mut database = populated();
    database.publish(&content("with the zone")).unwrap();
    apply(&mut database, claim_spawn_group(1));
    let (respawns, spawn_group) = (Some(Respawns::default()), Some(Herd::default()));
    let pass =
        PassSpawnGroup { node: 1, zone: zone(1), epoch: 0, target: 2, respawns, spawn_group };
    apply(&mut database, Kind::PassSpawnGroup(pass.clone()));
    for (text, zones, spawn_group) in
        [("without", 2..3, pass.spawn_group), ("with it again", 1..3, None)]
    {
        database.publish(&content(text)).unwrap();
        let placement = vec![Holding { node: 1, zones: zones.flat_map(zone).collect() }];
        let version = roster(&mut database).version;
        apply(&mut database, Kind::Place(Place { version, placement }));
        let claimed = ClaimedSpawnGroup { epoch: 1, respawns: pass.respawns.clone(), spawn_group };
        assert_eq!(apply(&mut database, claim_spawn_group(2)), Outcome::SpawnGroup(claimed));
        assert_eq!(apply(&mut database, claim_spawn_group(1)), FENCED);
    }
}
