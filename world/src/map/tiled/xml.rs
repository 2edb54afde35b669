//! TMX, TSX and TX files.

use roxmltree::{Document, Error, Node, ParsingOptions};

use super::element::{Element, Source};
use crate::FileError;

pub fn parse(source: &Source) -> Result<Element, FileError> {
    source.check_count(b'<')?;
    let text = source.text.trim_start();
    let skipped = source.text.len() - text.len();
    // Old files name a DTD, but none declares entities, by which a small file can become huge.
    let allow_dtd = !text.contains("<!ENTITY");
    let document =
        Document::parse_with_options(text, ParsingOptions { allow_dtd, ..Default::default() });
    let document = document.map_err(|error| {
        let line = match error {
            Error::UnexpectedEndOfStream | Error::UnclosedRootNode => {
                source.line(source.text.trim_end().len())
            }
            _ => source.line(skipped) + error.pos().row as usize - 1,
        };
        let why = error.to_string().replace(char::is_control, " ");
        FileError::at(&source.file, line, format!("not valid XML: {why}"))
    })?;
    convert(source, document.root_element(), skipped, 0)
}

fn convert(
    source: &Source,
    node: Node,
    skipped: usize,
    depth: usize,
) -> Result<Element, FileError> {
    let mut element =
        source.element(node.tag_name().name(), skipped + node.range().start, depth)?;
    element.attributes =
        node.attributes().map(|it| (it.name().into(), it.value().into(), element.line)).collect();
    let holds_tiles = matches!(&element.tag[..], "data" | "chunk");
    for child in node.children() {
        if holds_tiles && child.has_tag_name("tile") {
            element.text.extend([child.attribute("gid").unwrap_or("0"), ","]);
        } else if (holds_tiles || element.tag == "property") && child.is_text() {
            element.text.extend(child.text());
        } else if child.is_element() {
            element.children.push(convert(source, child, skipped, depth + 1)?);
        }
    }
    Ok(element)
}
