//! How the rows of a sheet make up its table.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    cell::Wanted,
    grid::{Address, Fault},
    header::is_notes_heading,
};
use crate::{
    content::node::{At, Node, Shape},
    map::text::quote,
};

pub type Members = Vec<(Rc<str>, Node)>;

pub struct Row {
    pub key: String,
    /// Of its key.
    pub at: Address,
    pub members: Members,
}

impl Row {
    fn into_node(self) -> Node {
        Node { at: At::Sheet(Address { column: 0, ..self.at }), shape: Shape::Table(self.members) }
    }
}

/// A row for each key.
pub fn entries(mut rows: Vec<Row>, faults: &mut Vec<Fault>) -> Members {
    rows.sort_by(|one, other| one.key.cmp(&other.key));
    for twins in rows.chunk_by(|one, next| one.key == next.key).filter(|it| it.len() > 1) {
        let message =
            format!("{} is already the key of row {}", quote(&twins[0].key), twins[0].at.row);
        faults.extend(twins[1..].iter().map(|row| row.at.fault(&message)));
    }
    rows.into_iter().map(|row| (row.key[..].into(), row.into_node())).collect()
}

/// The rows of each key make a list.
pub fn lists(rows: Vec<Row>) -> Members {
    let mut lists = BTreeMap::<Rc<str>, Vec<Node>>::new();
    rows.into_iter()
        .for_each(|row| lists.entry(row.key[..].into()).or_default().push(row.into_node()));
    let list = |rows: Vec<Node>| Node { at: rows[0].at.clone(), shape: Shape::List(rows) };
    lists.into_iter().map(|(key, rows)| (key, list(rows))).collect()
}

/// The key is a level, and each column makes a list from level 2 on.
pub fn levels(rows: Vec<Row>) -> Result<Members, Fault> {
    let numbered =
        rows.into_iter().map(|row| match row.key.trim_end_matches(".0").parse::<u32>() {
            Ok(level @ 1..) => Ok((level, row)),
            _ => Err(row.at.fault(format!("`key` must be a level, not {}", quote(&row.key)))),
        });
    let mut rows = numbered.collect::<Result<Vec<_>, _>>()?;
    rows.sort_by_key(|&(level, _)| level);
    let is_zero = |(_, node): &(_, Node)| matches!(&node.shape, Shape::Cell(cell) if cell.number(Wanted::Whole) == Ok(Some(0.0)));
    let first = rows.first().map_or(2, |&(level, _)| level.min(2));
    let mut lists = BTreeMap::<Rc<str>, Vec<Node>>::new();
    for ((level, mut row), next) in rows.into_iter().zip(first..) {
        row.members.retain(|(heading, _)| !is_notes_heading(heading));
        let fault = match level {
            _ if level < next => format!("level {level} has two rows"),
            _ if level > next => format!("level {next} has no row"),
            1 if row.members.iter().all(is_zero) => continue,
            1 => "level 1 takes no `experience`; give each level the total that reaches it".into(),
            _ if row.members.is_empty() => "`experience` is missing".into(),
            _ => {
                row.members
                    .into_iter()
                    .for_each(|(key, it)| lists.entry(key).or_default().push(it));
                continue;
            }
        };
        return Err(row.at.fault(fault));
    }
    let list = |cells: Vec<Node>| Node { at: cells[0].at.clone(), shape: Shape::List(cells) };
    Ok(lists.into_iter().map(|(key, cells)| (key, list(cells))).collect())
}
