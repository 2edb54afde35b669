//! Text that release 0.1.0 took and stored, though it is not valid.

use tessera_world::{World, content::Content};

fn utf16_and_a_byte(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).chain(*b"\n").collect()
}

#[test]
fn a_stored_world_loads_as_it_did() {
    let latin_1 =
        b"<map orientation='orthogonal' width='2' height='1' tilewidth='1' tileheight='1'>
        <objectgroup name='Caf\xe9'/></map>";
    let files = [
        (
            "world.toml",
            utf16_and_a_byte("name = 'Café'\n[spaces.a]\n[spaces.b]\n[start]\nspace = 'a'"),
        ),
        ("classes.toml", "[hero]".into()),
        ("scripts/main.luau", utf16_and_a_byte("-- é")),
        ("maps/a.tmx", latin_1.into()),
        ("maps/b.map", utf16_and_a_byte("type octile\nheight 1\nwidth 1\nmap\n.")),
    ];
    let content = Content::from_files(files.map(|(name, bytes)| (name.into(), bytes)).into());
    let world = World::load(&content).unwrap();
    assert_eq!((&world.name[..], &world.scripts[0].text[..]), ("Café", "-- é"));
}
