//! One layer of a sector, in buckets that are sized by how many they are and how close they stand.

use tessera_world::Point;

use crate::core::simulation::Member;

const MEMBERS_PER_BUCKET: usize = 8;

pub struct Subdivision {
    /// The corner of the least square that holds them all.
    origin: Point,
    bucket_subcells: i32,
    /// In buckets.
    side: i32,
    /// Where each bucket starts in `members`, row by row, and then where the last ends.
    starts: Vec<u32>,
    members: Vec<Member>,
}

impl Subdivision {
    pub fn new(unsorted: &[Member]) -> Self {
        let mut members = unsorted.to_vec();
        let bounds = |along: fn(&Member) -> i32| {
            let all = members.iter().map(along);
            (all.clone().min().unwrap_or(0), all.max().unwrap_or(0))
        };
        let ((left, right), (top, bottom)) =
            (bounds(|it| it.position.x), bounds(|it| it.position.y));
        let side = (members.len() / MEMBERS_PER_BUCKET).isqrt().max(1) as i32;
        let bucket_subcells = (right - left).max(bottom - top) / side + 1;
        let bucket_of = |Member { position, .. }: &Member| {
            ((position.y - top) / bucket_subcells * side + (position.x - left) / bucket_subcells)
                as usize
        };

        // A counting sort: each bucket's end, which its members then count down to its start.
        let mut starts = vec![0; (side * side) as usize + 1];
        members.iter().for_each(|member| starts[bucket_of(member)] += 1);
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        for &member in unsorted {
            let start = &mut starts[bucket_of(&member)];
            *start -= 1;
            members[*start as usize] = member;
        }
        Self { origin: Point::new(left, top), bucket_subcells, side, starts, members }
    }

    /// All within `reach` of `centre` on both axes and a few more, a row of buckets at a time.
    pub fn near(&self, centre: Point, reach: u32) -> impl Iterator<Item = &[Member]> {
        let span = |offset: i32| {
            let bucket = |at: i32| at.div_euclid(self.bucket_subcells);
            let (first, last) = (bucket(offset - reach as i32), bucket(offset + reach as i32));
            first.clamp(0, self.side)..(last + 1).clamp(0, self.side)
        };
        let columns = span(centre.x - self.origin.x);
        span(centre.y - self.origin.y).map(move |row| {
            let start = |column: i32| self.starts[(row * self.side + column) as usize] as usize;
            &self.members[start(columns.start)..start(columns.end)]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scatter(count: u32, side_subcells: i32, rng: &mut fastrand::Rng) -> Vec<Member> {
        let mut anywhere = || Point::new(rng.i32(0..side_subcells), rng.i32(0..side_subcells));
        (0..count).map(|slot| Member { position: anywhere(), slot }).collect()
    }

    #[test]
    fn it_finds_all_that_a_scan_finds() {
        for seed in 0..300 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let sector = scatter(rng.u32(..400), 1 << rng.u32(..14), rng);
            let centre = Point::new(rng.i32(-3000..12_000), rng.i32(-3000..12_000));
            let reach = rng.u32(..9000);
            let is_near = |member: &Member| member.position.reach(centre) <= reach;
            let subdivision = Subdivision::new(&sector);
            let found = subdivision.near(centre, reach).flatten().copied().filter(is_near);
            let mut found = Vec::from_iter(found.map(|member| member.slot));
            found.sort_unstable();
            let scanned = sector.iter().copied().filter(is_near).map(|member| member.slot);
            assert_eq!(found, Vec::from_iter(scanned), "seed {seed}");
        }
    }

    #[test]
    fn a_denser_crowd_does_not_make_it_offer_more() {
        // Each reach takes in about 200.
        for (count, reach) in [(2000, 1450), (32_000, 362)] {
            let sector = scatter(count, 9216, &mut fastrand::Rng::with_seed(1));
            let subdivision = Subdivision::new(&sector);
            let offered = subdivision.near(Point::new(4000, 4000), reach).flatten().count();
            assert!((150..400).contains(&offered), "{offered} of {count}");
        }
    }
}
