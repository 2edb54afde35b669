//! The run with borders has them where it says.

use tessera_sandbox::runner::{Layout, TURN_MS};
use tessera_world::{World, content::Content};

#[test]
fn players_are_apart_from_all_monsters_and_mostly_from_each_other() {
    let layout = Layout::Borders;
    let world = World::load(&Content::from_files(tessera_worlds::starter())).unwrap();
    let monsters: u32 = world.spawners.iter().map(|spawner| spawner.count).sum();
    let mut cluster = layout.start(layout.arrange(world).into(), None);
    let (mut players, mut turns_apart) = (Vec::new(), 0);
    for turn in 1..=30 {
        players.extend(["Ada", "Bob"].get(players.len()).map(|name| cluster.enter(name)));
        cluster.run_ms(TURN_MS);
        let nodes = Vec::from_iter(players.iter().map(|&who| cluster[who].mirror.node().unwrap()));
        assert!(!nodes.contains(&3));
        assert_eq!(cluster.zones[&3].owned().count(), monsters as usize);
        turns_apart += u32::from(nodes.first() != nodes.last());
        layout.take_turn(&mut cluster, turn);
    }
    assert!(turns_apart > 15, "{turns_apart}");
    assert!(players.iter().all(|&who| cluster[who].nodes().len() >= 5));
}
