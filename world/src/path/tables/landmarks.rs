//! Each corner's distance from a few far-flung ones (Goldberg and Harrelson). Two cells are at least
//! as far apart as their distances from a landmark differ.

use std::{cmp::Reverse, collections::BinaryHeap, num::NonZero};

use super::{
    LENGTH_MAX, Length,
    corners::{Corner, Corners},
    subgoals::Subgoals,
};
use crate::{Cell, Grid, path::union_find};

/// Distances that the processor compares at once. They are cut off at [`LENGTH_MAX`].
type Group = [i32; GROUP_LANDMARKS];

const GROUP_LANDMARKS: usize = 4;
const GROUPS_MAX: usize = 4;
/// What placing the landmarks needs for each corner, besides the result.
const WORKING_BYTES: usize = 4 * size_of::<u32>();

pub(super) struct Landmarks {
    groups_each: usize,
    groups: Vec<Group>,
}

/// The goal's distance from each landmark.
pub(super) struct GoalDistances([Group; GROUPS_MAX]);

impl GoalDistances {
    pub const UNKNOWN: Self = Self([[LENGTH_MAX as i32; GROUP_LANDMARKS]; GROUPS_MAX]);
}

impl Landmarks {
    /// As many as fit in a third of `bytes_max`, and their cells. Each region has its own, each as
    /// far as can be from those before it.
    pub fn new(grid: &Grid, corners: &Corners, bytes_max: usize) -> Option<(Self, Vec<Cell>)> {
        let count = corners.count();
        let groups_each = (bytes_max / 3 / size_of::<Group>() / count.max(1)).min(GROUPS_MAX);
        let bytes_each = NonZero::new(groups_each)?.get() * size_of::<Group>() + WORKING_BYTES;
        let graph = Subgoals::new(grid, corners, bytes_max.checked_sub(count * bytes_each)?)?;

        let mut groups = vec![Group::default(); count * groups_each];
        let (regions, mut to_nearest) = (first_of_each_region(&graph), vec![Length::MAX; count]);
        for landmark in 0..groups_each * GROUP_LANDMARKS {
            let lengths = lengths_from(&graph, farthest_of_each_region(&regions, &to_nearest));
            for (corner, length) in lengths.into_iter().enumerate() {
                groups[corner * groups_each..].as_flattened_mut()[landmark] = length as i32;
                to_nearest[corner] = to_nearest[corner].min(length);
            }
        }
        let sites = corners.cells().zip(to_nearest).filter(|&(_, length)| length == 0);
        Some((Self { groups_each, groups }, sites.map(|(cell, _)| cell).collect()))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.groups)
    }

    /// Notes that the goal is `length` from `corner`.
    #[inline]
    pub fn measure_via(&self, distances: &mut GoalDistances, corner: Corner, length: Length) {
        for (known, via) in distances.0.iter_mut().zip(self.of(corner)) {
            *known = std::array::from_fn(|i| known[i].min(via[i] + length as i32));
        }
    }

    /// No path from `corner` to the goal is shorter than this.
    #[inline]
    pub fn bound(&self, corner: Corner, distances: &GoalDistances) -> Length {
        let mut bounds = Group::default();
        for (ours, goals) in self.of(corner).iter().zip(&distances.0) {
            bounds = std::array::from_fn(|i| bounds[i].max((ours[i] - goals[i]).abs()));
        }
        bounds.into_iter().fold(0, i32::max) as Length
    }

    #[inline]
    fn of(&self, corner: Corner) -> &[Group] {
        &self.groups[corner as usize * self.groups_each..][..self.groups_each]
    }
}

/// For each corner, the first that it is connected to.
fn first_of_each_region(graph: &Subgoals) -> Vec<Corner> {
    let mut firsts = Vec::from_iter(0..graph.corner_count() as Corner);
    for from in 0..graph.corner_count() as Corner {
        for edge in graph.edges(from).iter().filter(|edge| edge.end < from) {
            union_find::unite(&mut firsts, from, edge.end);
        }
    }
    union_find::flatten(&mut firsts);
    firsts
}

fn farthest_of_each_region(regions: &[Corner], lengths: &[Length]) -> impl Iterator<Item = Corner> {
    let mut farthest = regions.to_vec();
    for (corner, &first) in (0..).zip(regions) {
        let best = &mut farthest[first as usize];
        if lengths[corner as usize] > lengths[*best as usize] {
            *best = corner;
        }
    }
    let firsts = (0..).zip(regions).filter(|&(corner, &first)| corner == first);
    firsts.map(move |(_, &first)| farthest[first as usize])
}

/// Dijkstra's algorithm.
fn lengths_from(graph: &Subgoals, sources: impl Iterator<Item = Corner>) -> Vec<Length> {
    let (mut lengths, mut queue) = (vec![LENGTH_MAX; graph.corner_count()], BinaryHeap::new());
    for source in sources {
        lengths[source as usize] = 0;
        queue.push(Reverse(u64::from(source)));
        while let Some(Reverse(entry)) = queue.pop() {
            let (length, from) = ((entry >> 32) as Length, entry as Corner);
            if length > lengths[from as usize] {
                continue;
            }
            for edge in graph.edges(from) {
                let (length, known) = (length + edge.length, &mut lengths[edge.end as usize]);
                if length < *known {
                    *known = length;
                    queue.push(Reverse(u64::from(length) << 32 | u64::from(edge.end)));
                }
            }
        }
    }
    lengths
}
