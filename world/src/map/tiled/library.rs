//! The tilesets and templates that a map refers to, each read once.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{
    LINKED_FILES_MAX,
    element::Element,
    images::image_path,
    object::{Object, Shape},
    tileset::{Tileset, Tilesets},
    types::Types,
};
use crate::{
    FileError,
    map::{Files, files::resolve},
};

/// Starts the path of a tileset that is built into Tiled, such as the one for automapping.
const BUILT_IN: [&str; 2] = [":/", "qrc:/"];

pub struct Library<'a> {
    files: &'a Files,
    types: &'a Types,
    tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Object>,
    /// The templates of collision shapes. They are read without tilesets, so no link can loop.
    shape_templates: BTreeMap<String, Object>,
}

/// The paths of the files that one refers to. None if it cannot be read. Those of its images are
/// added to `images`.
pub fn links(files: &Files, path: &str, images: &mut BTreeSet<String>) -> Vec<String> {
    let root = Element::read(files, path);
    let (mut pending, mut links) = (Vec::from_iter(&root), Vec::new());
    while let Some(element) = pending.pop() {
        links.extend(link(element, path));
        images.extend(image_path(element, path));
        pending.extend(&element.children);
    }
    links
}

fn link(element: &Element, from: &str) -> Option<String> {
    let link = match &element.tag[..] {
        "tileset" => element.get("source"),
        "object" => element.get("template"),
        _ => None,
    };
    link.filter(|link| !BUILT_IN.iter().any(|start| link.starts_with(start)))
        .map(|it| resolve(from, it))
}

/// Each method takes an element, and the path of the file that it is in.
impl<'a> Library<'a> {
    pub fn new(files: &'a Files, types: &'a Types) -> Self {
        let (tilesets, templates, shape_templates) = Default::default();
        Self { files, types, tilesets, templates, shape_templates }
    }

    pub fn tilesets(&mut self, owner: &Element, path: &str) -> Result<Tilesets, FileError> {
        let mut tilesets = Vec::new();
        for element in owner.children("tileset") {
            tilesets.push((
                element.whole("firstgid")?.unwrap_or(1).max(1),
                self.tileset(element, path)?,
            ));
        }
        tilesets.sort_by_key(|(first_gid, _)| *first_gid);
        Ok(Tilesets(tilesets))
    }

    pub fn object(
        &mut self,
        element: &Element,
        path: &str,
        tilesets: &Tilesets,
    ) -> Result<Object, FileError> {
        let types = self.types;
        let placed = |template: &Object| {
            Ok(object(element, template, tilesets, types)?.with_defaults(types))
        };
        let Some(path) = link(element, path) else { return placed(&Object::default()) };
        if !self.templates.contains_key(&path) {
            let root = self.open(element, &path, "template")?;
            let its_tilesets = self.tilesets(&root, &path)?;
            let template = object(only_object(&root)?, &Object::default(), &its_tilesets, types)?;
            self.templates.insert(path.clone(), template);
        }
        placed(&self.templates[&path])
    }

    fn tileset(&mut self, element: &Element, path: &str) -> Result<Rc<Tileset>, FileError> {
        let Some(path) = link(element, path) else {
            return Tileset::read(element, path, self.types, |shape| self.shape(shape, path))
                .map(Rc::new);
        };
        if !self.tilesets.contains_key(&path) {
            let root = self.open(element, &path, "tileset")?;
            let tileset =
                Tileset::read(&root, &path, self.types, |shape| self.shape(shape, &path))?;
            self.tilesets.insert(path.clone(), Rc::new(tileset));
        }
        Ok(self.tilesets[&path].clone())
    }

    fn shape(&mut self, element: &Element, path: &str) -> Result<Object, FileError> {
        let types = self.types;
        let placed =
            |template: &Object| Ok(Object::read(element, template, types)?.with_defaults(types));
        let Some(path) = link(element, path) else { return placed(&Object::default()) };
        if !self.shape_templates.contains_key(&path) {
            let root = self.open(element, &path, "template")?;
            let template = Object::read(only_object(&root)?, &Object::default(), self.types)?;
            self.shape_templates.insert(path.clone(), template);
        }
        placed(&self.shape_templates[&path])
    }

    fn open(&self, referrer: &Element, path: &str, kind: &str) -> Result<Element, FileError> {
        if self.tilesets.len() + self.templates.len() + self.shape_templates.len()
            >= LINKED_FILES_MAX
        {
            return Err(referrer.error(format!("over {LINKED_FILES_MAX} tilesets and templates")));
        }
        if self.files.get(path).is_none() {
            return Err(referrer.error(format!("the {kind} {} is missing", self.files.shown(path))));
        }
        let root = Element::read(self.files, path)?;
        if root.tag == kind {
            Ok(root)
        } else {
            Err(root.error(format!("this is not a Tiled {kind}")))
        }
    }
}

fn object(
    element: &Element,
    template: &Object,
    tilesets: &Tilesets,
    types: &Types,
) -> Result<Object, FileError> {
    let mut object = Object::read(element, template, types)?;
    if let Some(tile) = element.whole::<i64>("gid")?.and_then(|gid| tilesets.place(gid as u32)) {
        object.shape = Shape::Tile(tile);
    }
    Ok(object)
}

fn only_object(template: &Element) -> Result<&Element, FileError> {
    template.child("object").ok_or_else(|| template.error("the template has no object"))
}
