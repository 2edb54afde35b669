//! TMJ, TSJ and TJ files, of every version, given the shape of their XML twins.
//!
//! Values stay raw text until they are needed. So each knows its line, and tiles take no more
//! memory than they do in the file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{ELEMENTS_MAX, Element, Source};
use crate::{FileError, map::text::quote};

const GEOMETRY: [&str; 7] = ["x", "y", "width", "height", "rotation", "offsetx", "offsety"];

type Members<'a> = BTreeMap<String, &'a RawValue>;

pub fn parse(source: &Source) -> Result<Element, FileError> {
    source.check_count(b'{')?;
    let root = serde_json::from_str(source.text).map_err(|error| {
        FileError::at(&source.file, error.line().max(1), format!("not valid JSON: {error}"))
    })?;
    let mut reader = Reader { source, elements_left: ELEMENTS_MAX };
    let mut root = reader.element("", root, 0)?;
    let guess = match root.child("object") {
        Some(_) => "template",
        None if root.get("orientation").is_some() => "map",
        None if root.get("tilewidth").is_some() => "tileset",
        None => "",
    };
    root.tag = root.get("type").unwrap_or(guess).trim().to_lowercase();
    Ok(root)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    elements_left: usize,
}

impl<'a> Reader<'a> {
    fn element(
        &mut self,
        tag: &str,
        raw: &'a RawValue,
        depth: usize,
    ) -> Result<Element, FileError> {
        let mut element = self.start(tag, raw, depth)?;
        let depth = depth + 1;
        for (key, value) in self.parse::<Members>(raw, "an object")? {
            let children = &mut element.children;
            match (&key[..], value.get().as_bytes()[0]) {
                ("layers" | "tilesets" | "tiles" | "objects" | "chunks", b'[') => {
                    for item in self.parse::<Vec<_>>(value, "a list")? {
                        let mut child = self.element(&key[..key.len() - 1], item, depth)?;
                        let kind = child.get("type").unwrap_or("tilelayer").trim().to_lowercase();
                        match &kind[..] {
                            _ if key != "layers" => {}
                            "tilelayer" => {}
                            "objectgroup" | "imagelayer" | "group" => child.tag = kind,
                            _ => {
                                let message = format!("unknown type of layer {}", quote(&kind));
                                return Err(child.error_in("type", message));
                            }
                        }
                        children.push(child);
                    }
                }
                ("objectgroup" | "tileoffset" | "grid" | "object" | "tileset" | "text", b'{') => {
                    children.push(self.element(&key, value, depth)?);
                }
                // Before Tiled 1.2, tiles and their properties were in two tables, by id.
                ("tiles" | "tileproperties", b'{') => {
                    for (id, item) in self.parse::<Members>(value, "an object")? {
                        let mut tile = self.start("tile", item, depth)?;
                        match &key[..] {
                            "tiles" => tile = self.element("tile", item, depth)?,
                            _ => tile.children.push(self.properties(item, depth)?),
                        }
                        tile.attributes.push(("id".into(), id, tile.line));
                        children.push(tile);
                    }
                }
                // Only drawing needs it, so a fault in it does not refuse the map.
                ("animation", b'[') => children.extend(self.animation(value, depth)),
                ("properties", b'[' | b'{') => children.push(self.properties(value, depth)?),
                ("ellipse" | "capsule" | "point", b't') => {
                    children.push(self.start(&key, value, depth)?)
                }
                ("polygon" | "polyline", b'[') => children.push(self.outline(&key, value, depth)?),
                ("data", first @ (b'[' | b'"')) => {
                    let list = || value.get()[1..value.get().len() - 1].into();
                    element.text = if first == b'[' { list() } else { self.scalar(value)? };
                    element.text_line = self.line(value);
                }
                (_, b'[' | b'{') => {}
                // A script writes null for a number that went wrong, which must not pass for 0.
                (key, b'n') if !GEOMETRY.contains(&key) => {}
                _ => element.attributes.push((key, self.scalar(value)?, self.line(value))),
            }
        }
        Ok(element)
    }

    /// From a list of names and values, or from a table of them.
    fn properties(&mut self, raw: &'a RawValue, depth: usize) -> Result<Element, FileError> {
        #[derive(Deserialize)]
        struct Property<'a> {
            name: String,
            propertytype: Option<String>,
            #[serde(borrow)]
            value: Option<&'a RawValue>,
        }
        let all: Vec<_> = if raw.get().starts_with('[') {
            let list = self.parse::<Vec<Property>>(raw, "a list of properties")?;
            list.into_iter().filter_map(|it| Some((it.name, it.propertytype, it.value?))).collect()
        } else {
            let table = self.parse::<Members>(raw, "an object")?;
            table.into_iter().map(|(name, value)| (name, None, value)).collect()
        };
        let mut properties = self.start("properties", raw, depth)?;
        for (name, kind, value) in all {
            let mut property = self.start("property", value, depth)?;
            property.attributes.push(("name".into(), name, property.line));
            property.attributes.extend(kind.map(|it| ("propertytype".into(), it, property.line)));
            match value.get().as_bytes()[0] {
                b'{' => property.children.push(self.properties(value, depth + 1)?),
                b'[' => {}
                _ => property.attributes.push(("value".into(), self.scalar(value)?, property.line)),
            }
            properties.children.push(property);
        }
        Ok(properties)
    }

    fn animation(&mut self, raw: &'a RawValue, depth: usize) -> Result<Element, FileError> {
        let frames = self.parse::<Vec<_>>(raw, "a list")?.into_iter();
        let children =
            frames.map(|it| self.element("frame", it, depth)).collect::<Result<_, _>>()?;
        Ok(Element { children, ..self.start("animation", raw, depth)? })
    }

    fn outline(
        &mut self,
        tag: &str,
        raw: &'a RawValue,
        depth: usize,
    ) -> Result<Element, FileError> {
        #[derive(Deserialize)]
        struct Corner<'a> {
            #[serde(borrow)]
            x: &'a RawValue,
            y: &'a RawValue,
        }
        let corners = self.parse::<Vec<Corner>>(raw, "a list of points")?;
        let points = corners.iter().map(|Corner { x, y }| format!("{x},{y} ")).collect();
        Ok(Element {
            attributes: vec![("points".into(), points, self.line(raw))],
            ..self.start(tag, raw, depth)?
        })
    }

    fn start(&mut self, tag: &str, raw: &RawValue, depth: usize) -> Result<Element, FileError> {
        let element = self.source.element(tag, self.offset(raw), depth)?;
        let left = self.elements_left.checked_sub(1);
        self.elements_left =
            left.ok_or_else(|| element.error(format!("over {ELEMENTS_MAX} elements")))?;
        Ok(element)
    }

    fn scalar(&self, raw: &'a RawValue) -> Result<String, FileError> {
        if raw.get().starts_with('"') {
            self.parse(raw, "Unicode text")
        } else {
            Ok(raw.get().into())
        }
    }

    fn parse<T: Deserialize<'a>>(&self, raw: &'a RawValue, expected: &str) -> Result<T, FileError> {
        serde_json::from_str(raw.get()).map_err(|error| {
            let line = self.line(raw) + error.line().saturating_sub(1);
            FileError::at(&self.source.file, line, format!("expected {expected}"))
        })
    }

    fn line(&self, raw: &RawValue) -> usize {
        self.source.line(self.offset(raw))
    }

    fn offset(&self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.source.text.as_ptr().addr()
    }
}
