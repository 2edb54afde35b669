//! The doors of one space: as the manifest has them, unless the server has said otherwise.

use std::{collections::BTreeMap, sync::Arc};

use tessera_proto::client::{Area, Door};
use tessera_world::Cell;

use super::ViewEvent;

#[derive(Clone, Default)]
pub struct Doors {
    pub listed: Arc<[Door]>,
    told: BTreeMap<String, Told>,
}

#[derive(Clone)]
struct Told {
    open: bool,
    /// From before the open snapshot, which has yet to name it.
    unconfirmed: bool,
}

impl Doors {
    pub fn new(listed: Arc<[Door]>) -> Self {
        Self { listed, told: BTreeMap::new() }
    }

    pub fn is_open(&self, key: &str) -> Option<bool> {
        self.told.get(key).map(|told| told.open).or_else(|| starts_open(&self.listed, key))
    }

    pub fn all(&self) -> impl Iterator<Item = (&Door, bool)> {
        self.listed
            .iter()
            .map(|door| (door, self.told.get(&door.key).map_or(door.open, |it| it.open)))
    }

    pub fn block(&self, cell: Cell) -> bool {
        let holds = |door: &Door| match &door.parts[..] {
            [] => door.area.is_some_and(|area| covers(area, cell)),
            parts => parts.iter().any(|&part| covers(part, cell)),
        };
        self.all().any(|(door, open)| !open && holds(door))
    }

    pub fn set(&mut self, door: String, open: bool, report: &mut impl FnMut(ViewEvent)) {
        if self.is_open(&door) != Some(open) {
            report(ViewEvent::Door { door: door.clone(), open });
        }
        self.told.insert(door, Told { open, unconfirmed: false });
    }

    pub fn open_snapshot(&mut self) {
        self.told.values_mut().for_each(|told| told.unconfirmed = true);
    }

    pub fn close_snapshot(&mut self, report: &mut impl FnMut(ViewEvent)) {
        for (door, told) in self.told.extract_if(.., |_, told| told.unconfirmed) {
            if let Some(open) = starts_open(&self.listed, &door).filter(|&open| open != told.open) {
                report(ViewEvent::Door { door, open });
            }
        }
    }
}

fn starts_open(listed: &[Door], key: &str) -> Option<bool> {
    listed.iter().find(|door| door.key == key).map(|door| door.open)
}

pub fn covers(area: Area, cell: Cell) -> bool {
    let spans = |first: i32, length: u32, at: i32| first <= at && at.abs_diff(first) < length;
    spans(area.x, area.width, cell.x) && spans(area.y, area.height, cell.y)
}
