//! The view cap: where more are in range than a client is shown, which of them it sees. Each
//! layer is capped by itself.

use rustc_hash::FxHashMap;
use tessera_world::{Area, Point, SUBCELLS_PER_CELL};

use super::{Showing, View, Vision, subdivision::Subdivision};
use crate::core::simulation::{Entity, Layer, Members, Scene, SectorId, Slot};

/// While either moves, one that is in view counts as this many times nearer. At rest nobody has
/// the advantage, so a view settles on exactly the nearest.
const HYSTERESIS: u64 = 2;
/// At one look, at most this part of a view gives way to others, the nearest first. So the cost of
/// enters does not grow with the crowd's density.
const TURNOVER_DIVISOR: usize = 8;

#[derive(Default)]
pub struct Crowds {
    /// Made when first needed in a tick.
    subdivisions: FxHashMap<(SectorId, Layer), Subdivision>,
    /// Heaps do not move, so theirs are kept until one comes or goes.
    heap_subdivisions: FxHashMap<(SectorId, Layer), Subdivision>,
    seen: Vec<Candidate>,
    unseen: Vec<Candidate>,
}

#[derive(Clone, Copy)]
struct Candidate {
    /// The square of its distance, as it counts.
    rank: u64,
    slot: Slot,
}

impl Crowds {
    pub fn begin_tick(&mut self, scene: &Scene) {
        self.subdivisions.clear();
        if self.heap_subdivisions.is_empty() {
            return;
        }
        for &slot in scene.changed().iter().filter(|&&slot| scene[slot].layer.is_of_heaps()) {
            self.heap_subdivisions.remove(&(scene[slot].sector, scene[slot].layer));
            // A new owner may show a ghost elsewhere, and its last sector is not known.
            if scene.changes_of(slot).motion {
                self.heap_subdivisions.clear();
            }
        }
    }
}

impl Showing<'_> {
    /// Appends a layer of the new view to `next`, which must hold the layers before it. The cost
    /// follows the cap, not the number in range.
    pub(super) fn choose_nearest(&mut self, me: Slot, view: &mut View, layer: Layer) {
        let (scene, viewer) = (self.scene, &self.scene[me]);
        let cap = usize::from(self.world[viewer.body.space].view_cap);
        let mut next = std::mem::take(&mut self.vision.next);
        let (start, mut places) = (next.len(), cap);
        if layer == Layer::Creatures {
            view.foes.forget_past(self.now_ms, &viewer.body, scene);
            let foes = view.foes.ids().filter_map(|foe| scene.slot_of(foe));
            next.push(me);
            next.extend(foes.filter(|&slot| {
                slot != me && scene[slot].layer == layer && self.is_in_sight(viewer, slot)
            }));
            places = (cap + 1).saturating_sub(next.len());
        }

        self.rank_seen(viewer, view.slots_of(layer, scene), &next[start..]);
        view.horizons_subcells[layer as usize] =
            self.rank_unseen(viewer, view, layer, &next[start..], places);

        let Crowds { seen, unseen, .. } = &mut self.vision.crowds;
        let newcomers = places.saturating_sub(seen.len()) + cap.div_ceil(TURNOVER_DIVISOR);
        let turnover = if scene.changes_of(me).jumped { places } else { newcomers };
        keep_best(unseen, turnover, scene);
        seen.append(unseen);
        keep_best(seen, places, scene);
        next.extend(seen.iter().map(|candidate| candidate.slot));
        self.vision.next = next;
    }

    fn rank_seen(&mut self, viewer: &Entity, in_view: &[Slot], placed: &[Slot]) {
        let mut seen = std::mem::take(&mut self.vision.crowds.seen);
        self.vision.marks.mark_only(placed);
        let stays =
            |slot: &&Slot| !self.vision.marks.has(**slot) && self.is_in_sight(viewer, **slot);
        seen.clear();
        seen.extend(in_view.iter().filter(stays).map(|&slot| {
            let other = &self.scene[slot];
            let rank = squared_distance(viewer.position, other.position);
            let is_favoured = viewer.is_moving() || other.is_moving();
            Candidate { rank: if is_favoured { rank / HYSTERESIS.pow(2) } else { rank }, slot }
        }));
        self.vision.crowds.seen = seen;
    }

    /// Searches ever farther, until all places can be filled from within. Gives where the next
    /// search should start, or none if all who are in range fit.
    fn rank_unseen(
        &mut self,
        viewer: &Entity,
        view: &View,
        layer: Layer,
        placed: &[Slot],
        places: usize,
    ) -> Option<u32> {
        const CELL: u32 = SUBCELLS_PER_CELL as u32;
        let (scene, centre, range) = (self.scene, viewer.position, self.range_subcells(viewer));
        let cap = usize::from(self.world[viewer.body.space].view_cap);
        let Vision { marks, crowds, .. } = &mut *self.vision;
        let Crowds { subdivisions, heap_subdivisions, seen, unseen } = crowds;
        let subdivisions = if layer.is_of_heaps() { heap_subdivisions } else { subdivisions };
        marks.mark_only(view.slots_of(layer, scene));
        let mut reach = view.horizons_subcells[layer as usize].unwrap_or(range).clamp(CELL, range);
        loop {
            // Short of the range, only the circle within the square is known to hold the nearest.
            let rank_max = if reach < range { u64::from(reach).pow(2) } else { u64::MAX };
            unseen.clear();
            let area = Area::around(centre.cell(), reach.div_ceil(CELL) as u16);
            for id in scene.sectors.overlapping(viewer.body.space, area) {
                let Some(members) = scene.sectors[id].layer(layer) else { continue };
                let subdivision = subdivisions
                    .entry((id, layer))
                    .or_insert_with(|| subdivide(members, layer, cap, scene));
                for member in subdivision.near(centre, reach).flatten() {
                    let (slot, rank) = (member.slot, squared_distance(centre, member.position));
                    if rank <= rank_max
                        && !marks.has(slot)
                        && member.position.reach(centre) <= range
                        && scene.shows(viewer, slot)
                    {
                        unseen.push(Candidate { rank, slot });
                    }
                }
            }
            unseen.retain(|candidate| !placed.contains(&candidate.slot));
            let within = unseen.len() + seen.iter().filter(|it| it.rank <= rank_max).count();
            if within > places {
                // Twice as many stand within half again the distance, so a search can come in.
                return Some(if within > 2 * places { reach * 2 / 3 } else { reach });
            } else if reach == range {
                return None;
            }
            reach = (reach * 5 / 4).min(range);
        }
    }
}

/// Any number of heaps can lie on one point, and all but the first `cap` of them lose every tie.
/// Those are left out, but for one that shows that there are too many.
fn subdivide(members: &Members, layer: Layer, cap: usize, scene: &Scene) -> Subdivision {
    let mut members = Vec::from_iter(members.iter());
    if layer.is_of_heaps() && members.len() > cap {
        members.sort_by_cached_key(|it| (it.position.x, it.position.y, tie_rank(&scene[it.slot])));
        let piles = members.chunk_by(|one, other| one.position == other.position);
        members = piles.flat_map(|pile| pile.iter().take(cap + 1).copied()).collect();
    }
    Subdivision::new(&members)
}

/// Ties go by id, which is the same on every node. The newest heap wins, as if it lay on top.
fn tie_rank(entity: &Entity) -> u64 {
    if entity.layer.is_of_heaps() { !entity.body.id } else { entity.body.id }
}

fn keep_best(candidates: &mut Vec<Candidate>, count: usize, scene: &Scene) {
    let tie_rank = |candidate: &Candidate| tie_rank(&scene[candidate.slot]);
    if candidates.len() > count {
        candidates.select_nth_unstable_by(count, |one, other| {
            one.rank.cmp(&other.rank).then_with(|| tie_rank(one).cmp(&tie_rank(other)))
        });
        candidates.truncate(count);
    }
}

fn squared_distance(from: Point, to: Point) -> u64 {
    u64::from(from.x.abs_diff(to.x)).pow(2) + u64::from(from.y.abs_diff(to.y)).pow(2)
}
