//! A world's art, details and translations as clients get them. An entry's `data` stays behind.

use tessera_proto::client as wire;
use tessera_world::{Details, Language, Picture, Scenery, SceneryLayer, Sprite};

use super::assets::Assets;

/// `None` if there is nothing to tell.
pub fn details(details: Option<&Details>, assets: &mut Assets) -> Option<wire::Details> {
    let Details { description, data: _, client, icon, sprite: its_sprite } = details?;
    let details = wire::Details {
        description: description.clone().unwrap_or_default(),
        icon: icon.as_ref().map(|it| picture(it, assets)),
        sprite: its_sprite.as_ref().map(|it| sprite(it, assets)),
        client_json: client.clone().unwrap_or_default(),
    };
    Some(details).filter(|it| *it != wire::Details::default())
}

fn picture(picture: &Picture, assets: &mut Assets) -> wire::Picture {
    let &Picture { ref file, corner: [x, y], size: [width, height], transparent_rgb } = picture;
    let (hash, file_bytes) = (assets.add_file(file), file.bytes.len() as u32);
    wire::Picture { hash, file_bytes, x, y, width, height, transparent_rgb }
}

fn sprite(sprite: &Sprite, assets: &mut Assets) -> wire::SpriteSheet {
    let animations = sprite.animations.iter().map(|it| wire::SpriteAnimation {
        name: it.name.into(),
        rows: it.rows.clone(),
        columns: it.columns.clone(),
        frame_ms: it.frame_ms,
    });
    wire::SpriteSheet {
        first_frame: Some(picture(&sprite.first_frame, assets)),
        directions: sprite.directions.iter().map(|&it| it.into()).collect(),
        animations: animations.collect(),
        width_cells: sprite.width_cells.unwrap_or(0.0),
        offset_x: sprite.offset[0],
        offset_y: sprite.offset[1],
    }
}

pub fn scenery(scenery: &Scenery, assets: &mut Assets) -> wire::Scenery {
    let tiles = scenery.tiles.iter().map(|tile| {
        let [a, b, c, d, x, y] = tile.placement;
        let frames = tile.frames.iter().map(|(its_picture, duration_ms)| wire::SceneryFrame {
            picture: Some(picture(its_picture, assets)),
            placement: Some(wire::Placement { a, b, c, d, x, y }),
            duration_ms: *duration_ms,
        });
        wire::SceneryTile { frames: frames.collect() }
    });
    wire::Scenery {
        cell_width: scenery.cell_size[0],
        cell_height: scenery.cell_size[1],
        isometric: scenery.is_isometric,
        background_argb: scenery.background_argb,
        tiles: tiles.collect(),
        layers: scenery.layers.iter().map(layer).collect(),
        draws_upward: scenery.draws_upward,
        draws_leftward: scenery.draws_leftward,
    }
}

fn layer(layer: &SceneryLayer) -> wire::SceneryLayer {
    wire::SceneryLayer {
        above: layer.is_above,
        opacity: layer.opacity,
        tint_rgb: layer.tint_rgb,
        offset_x: layer.offset[0],
        offset_y: layer.offset[1],
        runs: layer.runs.as_flattened().into(),
        objects: layer.objects.clone(),
        repeats_x: layer.repeats[0],
        repeats_y: layer.repeats[1],
        lag_x: layer.lag[0],
        lag_y: layer.lag[1],
    }
}

pub fn language(language: &Language, assets: &mut Assets) -> wire::Language {
    let entries = language.entries.iter().map(|it| wire::EntryText {
        table: it.table.into(),
        key: it.key.clone(),
        name: it.name.clone().unwrap_or_default(),
        description: it.description.clone().unwrap_or_default(),
    });
    let phrases = language.phrases.iter().cloned();
    let phrases = phrases.map(|(original, translation)| wire::Phrase { original, translation });
    let texts = wire::Texts { entries: entries.collect(), phrases: phrases.collect() };
    let (code, name) = (language.code.clone(), language.name.clone());
    wire::Language { code, name, texts_hash: assets.add(&texts) }
}
