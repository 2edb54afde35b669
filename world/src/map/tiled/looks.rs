//! Which layers of a map are drawn and how, with the effects of their groups.

use super::{
    document::{Document, Layer},
    element::Element,
    images::colour,
    labels::{Labels, fold, truth},
    types::Types,
};
use crate::{FileError, SceneryLayer, map::plane::Vector};

/// The folded names of layers that only mark cells for the game.
const NO_ART: [&str; 4] = ["collision", "collisions", "collider", "colliders"];
/// Those of layers that are drawn over the characters, beside any that starts with "above".
const ABOVE: [&str; 3] = ["over", "overhead", "foreground"];
/// Those of the object layer that stands for the characters.
const CHARACTERS: [&str; 2] = ["characters", "entities"];

pub struct Visible<'a> {
    pub element: &'a Element,
    /// An image layer has none.
    pub layer: Option<&'a Layer<'a>>,
    /// It is still empty.
    pub scenery: SceneryLayer,
}

#[derive(Clone)]
struct Look {
    labels: Labels,
    is_visible: bool,
    /// Alpha, red, green and blue, from 0 to 1.
    tint: [f64; 4],
    offset: Vector,
    parallax: Vector,
}

/// In the order of drawing. `parallax_origin` is on the scenery's plane.
pub fn visible_layers<'a>(
    document: &'a Document,
    types: &Types,
    parallax_origin: Vector,
) -> Result<Vec<Visible<'a>>, FileError> {
    let (mut visible, mut layers, mut is_past_characters) =
        (Vec::new(), document.layers.iter(), false);
    let mut groups = vec![(document.root.children.iter(), Look::plain())];
    while let Some((children, outer)) = groups.last_mut() {
        let is_layer =
            |it: &&Element| ["group", "layer", "objectgroup", "imagelayer"].contains(&&it.tag[..]);
        let Some(element) = children.find(is_layer) else {
            groups.pop();
            continue;
        };
        let look = outer.around(element, types)?;
        let layer = match &element.tag[..] {
            "group" => {
                groups.push((element.children.iter(), look));
                continue;
            }
            "imagelayer" => None,
            _ => layers.next(),
        };
        if look.is_visible && look.flag("art").unwrap_or(!look.is_named(|it| NO_ART.contains(&it)))
        {
            let is_above = look.is_named(|name| name.starts_with("above") || ABOVE.contains(&name));
            let is_above = look.flag("above").unwrap_or(is_above || is_past_characters);
            visible.push(Visible {
                element,
                layer,
                scenery: look.layer(is_above, parallax_origin),
            });
        }
        is_past_characters |=
            element.tag == "objectgroup" && look.is_named(|it| CHARACTERS.contains(&it));
    }
    Ok(visible)
}

impl Look {
    fn plain() -> Self {
        let labels = Labels::default();
        Self { labels, is_visible: true, tint: [1.0; 4], offset: [0.0; 2], parallax: [1.0; 2] }
    }

    /// The look of a layer or a group within this group.
    fn around(&self, element: &Element, types: &Types) -> Result<Self, FileError> {
        let factor = |name| element.number(name).map(|it| it.unwrap_or(1.0));
        let own_tint = colour(element, "tintcolor")?.unwrap_or(u32::MAX).to_be_bytes();
        let mut tint = [0, 1, 2, 3].map(|i| self.tint[i] * f64::from(own_tint[i]) / 255.0);
        tint[0] *= factor("opacity")?.clamp(0.0, 1.0);
        // Before Tiled 0.15 an image layer had a position in place of an offset.
        let is_old = element.tag == "imagelayer" && element.get("offsetx").is_none();
        let offset = element.numbers([
            if is_old { "x" } else { "offsetx" },
            match element.get("offsety") {
                None if is_old => "y",
                _ => "offsety",
            },
        ])?;
        let parallax = [factor("parallaxx")?, factor("parallaxy")?];
        Ok(Self {
            labels: Labels::of(element, types).with_defaults("layer", types).over(&self.labels),
            is_visible: self.is_visible && element.get("visible").and_then(truth) != Some(false),
            tint,
            offset: [0, 1].map(|i| self.offset[i] + offset[i]),
            parallax: [0, 1].map(|i| (self.parallax[i] * parallax[i]).clamp(-1e6, 1e6)),
        })
    }

    fn flag(&self, property: &str) -> Option<bool> {
        truth(&self.labels.property(property)?.value)
    }

    fn is_named(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.labels.names().chain(self.labels.classes()).any(|name| fits(&fold(name)))
    }

    fn layer(&self, is_above: bool, parallax_origin: Vector) -> SceneryLayer {
        let lag = self.parallax.map(|factor| 1.0 - factor);
        let tint = self.tint.map(|share| (share * 255.0).round() as u8);
        SceneryLayer {
            is_above,
            opacity: self.tint[0],
            tint_rgb: u32::from_be_bytes(tint) & 0xff_ffff,
            offset: [0, 1].map(|i| self.offset[i] - lag[i] * parallax_origin[i]),
            lag,
            ..SceneryLayer::default()
        }
    }
}
