use tessera_world::{Cell, Patch, World, content::Content};

#[test]
fn a_start_or_a_spawner_with_no_area_keeps_out_of_a_locked_room() {
    for (door, last_x) in [("", 9), (", by_hand = false, open = true", 9), (", by_hand = false", 5)]
    {
        let files = [
            ("world.toml", "[spaces.hall]"),
            ("classes.toml", "[hero]"),
            ("monsters.toml", "[rat]"),
            (
                "spawners.toml",
                "rats.monster = 'rat'\nguard = { monster = 'rat', area = { x = 9, y = 0 } }",
            ),
            ("doors.toml", &format!("vault = {{ area = {{ x = 6, y = 0 }}{door} }}")),
            ("maps/hall.map", "type octile\nheight 1\nwidth 10\nmap\n......@..."),
        ];
        let content = Content::from_files(files.map(|(name, it)| (name.into(), it.into())).into());
        let world = World::check(&content).unwrap();
        let columns = |patch: &Patch| {
            Vec::from_iter((0..10).filter(|&x| patch.contains(&world.spaces[0], Cell::new(x, 0))))
        };
        let spawner = |key| &world.spawners.iter().find(|it| it.key == key).unwrap().patch;
        assert_eq!(columns(&world.start), Vec::from_iter(0..=last_x), "{door}");
        assert_eq!(columns(spawner("rats")), columns(&world.start));
        assert_eq!((columns(spawner("guard")), &world.warnings[..]), (vec![9], &[][..]));
    }
}
