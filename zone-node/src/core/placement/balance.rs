//! The placement function. Zones lie along a curve, each node holds one run of them, and so a
//! plan is an order of nodes and the cuts between their runs.

use std::ops::Range;

use crate::core::io::NodeId;

/// A node that comes or goes moves the cuts of at most this many runs.
const NEIGHBOURHOOD: usize = 5;

/// `loads` and `holders` are by zone, along the curve.
pub struct Survey<'a> {
    pub loads: &'a [u64],
    pub holders: &'a [Option<NodeId>],
    /// The nodes that may hold zones.
    pub members: &'a [NodeId],
}

impl Survey<'_> {
    /// A plan, if a member has no zones or a zone has no member.
    pub fn mend(&self) -> Option<Vec<NodeId>> {
        let mut runs = self.runs();
        let mut changed = Vec::new();
        for &node in self.members {
            if runs.iter().any(|(holder, _)| *holder == Some(node)) {
                continue;
            }
            // In the place of one who has gone, or else beside the busiest.
            if let Some(run) = runs.iter_mut().find(|(holder, _)| holder.is_none()) {
                run.0 = Some(node);
                changed.push(run.1.start);
            } else if runs.len() < self.loads.len() {
                let busiest =
                    (0..runs.len()).max_by_key(|&index| self.load_of(runs[index].1.clone()))?;
                let Range { start, end } = runs[busiest].1;
                runs.insert(busiest + 1, (Some(node), end..end));
                changed.extend([start, end]);
            }
        }
        changed.extend(
            runs.iter().filter(|(holder, _)| holder.is_none()).map(|(_, zones)| zones.start),
        );
        let (first, last) = (*changed.iter().min()?, *changed.iter().max()?);

        let kept =
            Vec::from_iter(runs.into_iter().filter_map(|(holder, zones)| Some((holder?, zones))));
        let count_before = |zone| kept.partition_point(|(_, zones)| zones.start < zone);
        let start = count_before(first)
            .saturating_sub(NEIGHBOURHOOD / 2)
            .min(kept.len().saturating_sub(NEIGHBOURHOOD));
        let end =
            (count_before(last + 1) + NEIGHBOURHOOD / 2).max(start + NEIGHBOURHOOD).min(kept.len());
        self.recut(&kept, start..end).or_else(|| self.recut(&kept, 0..kept.len()))
    }

    /// The evenest plan that keeps the nodes in their order.
    pub fn even_out(&self) -> Option<Vec<NodeId>> {
        let runs = Vec::from_iter(
            self.runs().into_iter().filter_map(|(holder, zones)| Some((holder?, zones))),
        );
        self.recut(&runs, 0..runs.len())
    }

    /// The load of the busiest of `holders`.
    pub fn peak<T: PartialEq>(&self, holders: &[T]) -> u64 {
        let mut start = 0;
        let loads = holders.chunk_by(T::eq).map(|run| {
            start += run.len();
            self.load_of(start - run.len()..start)
        });
        loads.max().unwrap_or(0)
    }

    /// A run has no holder if its node is no member, or has an earlier run.
    fn runs(&self) -> Vec<(Option<NodeId>, Range<usize>)> {
        let (mut runs, mut start) = (Vec::<(Option<NodeId>, _)>::new(), 0);
        for run in self.holders.chunk_by(Option::eq) {
            let holder = run[0].filter(|node| {
                self.members.contains(node) && runs.iter().all(|(other, _)| *other != run[0])
            });
            runs.push((holder, start..start + run.len()));
            start += run.len();
        }
        runs
    }

    /// Shares all between the runs before and after `window` among the nodes within it.
    fn recut(&self, runs: &[(NodeId, Range<usize>)], window: Range<usize>) -> Option<Vec<NodeId>> {
        let start = window.start.checked_sub(1).map_or(0, |before| runs[before].1.end);
        let end = runs.get(window.end).map_or(self.loads.len(), |(_, after)| after.start);
        let lengths = even_lengths(&self.loads[start..end], window.len())?;
        let shared = runs[window]
            .iter()
            .zip(lengths)
            .flat_map(|((node, _), length)| std::iter::repeat_n(*node, length));
        let kept = |zones: Range<usize>| self.holders[zones].iter().flatten().copied();
        Some(kept(0..start).chain(shared).chain(kept(end..self.loads.len())).collect())
    }

    fn load_of(&self, zones: Range<usize>) -> u64 {
        self.loads[zones].iter().sum()
    }
}

/// Cuts `loads` into `parts` runs, none empty: the heaviest as light as can be, and the rest as
/// even as that allows.
fn even_lengths(loads: &[u64], parts: usize) -> Option<Vec<usize>> {
    if parts == 0 || parts > loads.len() {
        return None;
    }
    let mut before = vec![0];
    loads.iter().for_each(|load| before.push(before[before.len() - 1] + load));
    let total = before[loads.len()];
    // For 0, 1, 2... runs of at most `cap`: the first zone from which they reach the end.
    let tails = |cap: u64| {
        let earlier = |&end: &usize| Some(before.partition_point(|&sum| sum + cap < before[end]));
        Vec::from_iter(std::iter::successors(Some(loads.len()), earlier).take(parts + 1))
    };
    let (mut cap, mut enough) = (0, total);
    while cap < enough {
        let middle = cap.midpoint(enough);
        if tails(middle)[parts] == 0 { enough = middle } else { cap = middle + 1 }
    }

    let (tails, mut start) = (tails(cap), 0);
    let lengths = (0..parts).rev().map(|later| {
        let even_share = before[start] + (total - before[start]) / (later as u64 + 1);
        let ends = (tails[later].max(start + 1)..=loads.len() - later)
            .take_while(|&end| before[end] - before[start] <= cap);
        let end = ends.min_by_key(|&end| before[end].abs_diff(even_share))?;
        Some(end - std::mem::replace(&mut start, end))
    });
    lengths.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A digit is a zone's holder, and `.` none.
    #[track_caller]
    fn check_mend(holders: &str, members: &[NodeId], expected: Option<&str>) {
        let holders =
            Vec::from_iter(holders.chars().map(|holder| holder.to_digit(10).map(NodeId::from)));
        let plan = Survey { loads: &vec![1; holders.len()], holders: &holders, members }.mend();
        assert_eq!(
            plan.map(|plan| String::from_iter(plan.iter().map(NodeId::to_string))).as_deref(),
            expected
        );
    }

    #[test]
    fn nodes_come_and_go() {
        check_mend("......", &[], None);
        check_mend("......", &[1], Some("111111"));
        check_mend("......", &[1, 2, 3], Some("113322"));
        check_mend("111111", &[1, 2], Some("111222"));
        check_mend("111222", &[1, 2], None);
        check_mend("112233", &[1, 3], Some("111333"));
        check_mend("112233", &[1, 3, 4], Some("114433"));
        check_mend("12", &[1, 2, 3], None);
    }

    #[test]
    fn a_change_moves_only_zones_near_it() {
        check_mend(
            "11111222223333344444555556666677777888889",
            &[1, 2, 3, 4, 5, 6, 7, 8],
            Some("11111222223333344444555556666677777888888"),
        );
    }

    #[test]
    fn any_plan_gives_each_member_one_run_and_evening_out_finds_the_best() {
        for seed in 0..2000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let loads =
                Vec::from_iter((0..rng.usize(1..12)).map(|_| rng.u64(..20).pow(2) * rng.u64(..2)));
            let mut holders = vec![None; loads.len()];
            for _ in 0..4 {
                let members = Vec::from_iter((1..=8).filter(|_| rng.bool()));
                let survey = Survey { loads: &loads, holders: &holders, members: &members };
                holders = survey
                    .mend()
                    .map_or(holders.clone(), |plan| plan.into_iter().map(Some).collect());
                if members.is_empty() {
                    continue;
                }
                let runs = Vec::from_iter(holders.chunk_by(Option::eq).map(|run| run[0].unwrap()));
                assert_eq!(
                    (holders.len(), runs.len()),
                    (loads.len(), members.len().min(loads.len())),
                    "seed {seed}"
                );
                assert!(runs.iter().all(|node| members.contains(node)), "seed {seed}");

                let survey = Survey { loads: &loads, holders: &holders, members: &members };
                let cuttings = (0..1u32 << (loads.len() - 1))
                    .filter(|cuts| cuts.count_ones() as usize == runs.len() - 1);
                let peak = |cuts: u32| {
                    survey.peak(&Vec::from_iter(
                        (0..loads.len()).map(|zone| (cuts & ((1 << zone) - 1)).count_ones()),
                    ))
                };
                assert_eq!(
                    Some(survey.peak(&survey.even_out().unwrap())),
                    cuttings.map(peak).min(),
                    "seed {seed}"
                );
            }
        }
    }
}
