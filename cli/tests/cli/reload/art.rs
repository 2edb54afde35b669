//! What clients can fetch of a world's details and art, and how a save changes it.

use std::fs;

use prost::Message;
use sha2::{Digest, Sha256};
use tessera_client::proto::{Manifest, Scenery, Texts};

use super::{check_no_error, sandbox, save, start};
use crate::player::Player;

/// Every `data` has it, and so has whatever else is not for clients.
const SECRET: &str = "hush-hush";
const MAP: &str = "<map width='16' height='1' tilewidth='8' tileheight='8'>
    <tileset firstgid='1' tilewidth='8' tileheight='8'><image source='../maps/tiles.bmp'/></tileset>
    <layer name='hush-hush'><data encoding='csv'>1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1</data></layer>
    <objectgroup><object name='gate' type='door' x='80'><properties>
    <property name='data.word' value='hush-hush'/><property name='client.colour' value='red'/>
    </properties></object></objectgroup></map>";
const FILES: [(&str, &str); 16] = [
    (
        "world.toml",
        "SECRET
        start.area = { x = 2, y = 0 }
        spaces.field = { map = 'assets/field.tmx', collision = 'none', SECRET }",
    ),
    ("assets/field.tmx", MAP),
    ("assets/credits.txt", "Thanks"),
    ("classes.toml", "hero = { sprite = 'gem.bmp', skills = ['zap'], SECRET }"),
    (
        "items.toml",
        "gem = { description = 'Shiny.', icon = 'gem.bmp', client = { glow = 2 }, SECRET }",
    ),
    ("skills.toml", "zap = { shape = 'arrow', sprite = 'gem.bmp', SECRET }"),
    ("buffs.toml", "glow = { SECRET }"),
    ("stats.toml", "luck = { SECRET }"),
    ("factions.toml", "town = { SECRET }"),
    ("monsters.toml", "rat = { SECRET }"),
    ("npcs.toml", "guide = { SECRET }"),
    ("props.toml", "vein = { SECRET }"),
    ("portals.toml", "up = { area = { x = 7, y = 0 }, to = { x = 5, y = 0 }, SECRET }"),
    ("loot.toml", "a = [{ item = 'gem', description = 'hush-hush', SECRET }]"),
    (
        "spawners.toml",
        "hush-hush = { monster = 'rat', count = 0, description = 'hush-hush' }
        camp = { prop = 'vein', client = 'pin', SECRET }",
    ),
    ("texts/ko.toml", "items.gem.name = '보석'\nspawners.hush-hush.description = 'x'"),
];
const SCRIPT: &str = r#"local game = require("@tessera")
local loaded = game.item("gem").data.word
game.on_request("ask", { per_second = 100 }, function(player)
    local is_read = loaded == game.data("doors", "field/gate").word and #loaded == 9
    player:send("answer", { word = tostring(is_read) })
end)"#;

/// A grey square of 8 pixels. Bytes are added after it, so that it takes several chunks.
fn image(shade: u8) -> Vec<u8> {
    let header = [600_000, 0, 54, 40, 8, 8, 0x18_0001, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    let mut bytes = [b"BM", header.as_flattened()].concat();
    bytes.resize(600_000, shade);
    bytes
}

impl Player {
    fn fetch(&mut self, hash: &[u8]) -> Vec<u8> {
        self.act(async |client| client.fetch_asset(hash).await)
    }

    fn manifest(&mut self) -> Manifest {
        self.act(async |client| client.fetch_content().await).manifest().clone()
    }
}

#[test]
fn art_is_served_and_reloaded_and_data_is_in_nothing_that_a_client_can_fetch() {
    let sandbox = sandbox();
    for folder in ["world/assets", "world/texts"] {
        fs::create_dir(sandbox.path(folder)).unwrap();
    }
    for (path, text) in FILES {
        save(&sandbox, path, &text.replace("SECRET", &format!("data = {{ word = '{SECRET}' }}")));
    }
    save(&sandbox, "scripts/main.luau", SCRIPT);
    fs::write(sandbox.path("world/assets/gem.bmp"), image(1)).unwrap();
    fs::write(sandbox.path("world/maps/tiles.bmp"), image(2)).unwrap();
    let cluster = start(&sandbox, "--watch --zone-nodes 1");
    let mut ada = Player::join(cluster.game(), "Ada");
    assert_eq!(ada.ask(), "true");

    let manifest = ada.manifest();
    let gem = manifest.items[0].details.clone().unwrap();
    assert_eq!([&gem.description, &gem.client_json], ["Shiny.", "{\"glow\":2}"]);
    assert_eq!(ada.fetch(&gem.icon.unwrap().hash), image(1));
    let drawn = manifest.archetypes.iter().filter(|it| it.details.is_some());
    assert_eq!(Vec::from_iter(drawn.map(|it| &it.key)), ["skill:zap", "item:gem", "hero"]);
    let [camp] = &manifest.others[..] else { panic!("{:?}", manifest.others) };
    assert_eq!([&camp.table, &camp.key, &camp.space], ["spawners", "camp", "field"]);
    let field = &manifest.spaces[0];
    assert_eq!(field.doors[0].details.as_ref().unwrap().client_json, "{\"colour\":\"red\"}");
    assert_eq!(
        Vec::from_iter(manifest.files.iter().map(|it| &it.path)),
        ["credits.txt", "gem.bmp"]
    );
    let texts = ada.fetch(&manifest.languages[0].texts_hash);
    assert_eq!(Texts::decode(&texts[..]).unwrap().entries[0].name, "보석");

    let tiles = |ada: &mut Player, manifest: &Manifest| {
        let scenery = Scenery::decode(&ada.fetch(&manifest.spaces[0].scenery_hash)[..]).unwrap();
        assert_eq!(scenery.layers[0].runs, [0, 0, 16, 0]);
        ada.fetch(&scenery.tiles[0].frames[0].picture.as_ref().unwrap().hash)
    };
    assert_eq!(tiles(&mut ada, &manifest), image(2));
    let hashes = manifest.files.iter().map(|it| &it.hash);
    let hashes = hashes.chain([&field.map_hash, &field.scenery_hash]);
    for bytes in hashes.map(|hash| ada.fetch(hash)).chain([manifest.encode_to_vec(), texts]) {
        assert!(!bytes.windows(SECRET.len()).any(|it| it == SECRET.as_bytes()));
    }
    for path in ["items.toml", "assets/field.tmx", "scripts/main.luau"] {
        let hash = Sha256::digest(fs::read(sandbox.path("world").join(path)).unwrap());
        let refusal = ada.act(async |client| Ok(client.fetch_asset(&hash).await.unwrap_err()));
        assert!(refusal.to_string().contains("no asset has that hash"), "{path}: {refusal}");
    }

    fs::write(sandbox.path("world/maps/tiles.bmp"), image(3)).unwrap();
    assert_eq!(cluster.next_line(), "running edition 2");
    let manifest = ada.until(|client, _| {
        Some(client.content()?.manifest().clone()).filter(|new| new.spaces != manifest.spaces)
    });
    assert_eq!(tiles(&mut ada, &manifest), image(3));
    check_no_error(&cluster);
}
