//! What the benchmark has found, and the targets that it is held to.

use std::fmt::Write;

use crate::{
    lists::Scale,
    pages::{PAGES, Percentiles, TICK, Timing},
    target::{self, Bound::AtMost, Target, rounded},
};

const PAGE_TICKS_MAX: u32 = 2;
/// Of a page's time in the large list, to that in the small one.
const RATIO_MAX: f64 = 2.0;

#[derive(Default)]
pub struct Findings {
    /// Paragraphs of Markdown.
    notes: Vec<String>,
    targets: Vec<Target>,
}

impl Findings {
    pub fn note(&mut self, paragraph: String) {
        self.notes.push(paragraph);
    }

    /// For a count that must be 0.
    pub fn forbid(&mut self, measure: impl Into<String>, count: usize) {
        self.at_most(measure.into(), 0.0, count as f64);
    }

    /// Each pair has the small size first.
    pub fn compare_pages(&mut self, scales: [Scale; 2], timings: [&[Timing]; 2]) {
        let panels = timings.map(|of_size| Vec::from_iter(of_size.iter().map(|it| it.panel)));
        let fetches = timings.map(|of_size| Vec::from_iter(of_size.iter().map(|it| it.fetch)));
        self.note(table("From request to panel, ms", scales, &panels));
        self.note(table("The `Fetch` job alone, ms", scales, &fetches));

        let limit_ms = (TICK * PAGE_TICKS_MAX).as_millis() as f64;
        for (index, page) in PAGES.iter().enumerate() {
            let name = page.name();
            self.at_most(format!("{name}: p99, ms"), limit_ms, panels[1][index].p99_ms);
            for (what, [small, large]) in [("p50", &panels), ("p50 of `Fetch`", &fetches)] {
                let ratio = large[index].p50_ms / small[index].p50_ms;
                self.at_most(format!("{name}: {what}, times the small size's"), RATIO_MAX, ratio);
            }
        }
    }

    /// Returns whether every target is met.
    pub fn print(&self) -> bool {
        self.notes.iter().for_each(|note| println!("{note}\n"));
        target::print(&self.targets)
    }

    fn at_most(&mut self, measure: String, most: f64, figure: f64) {
        self.targets.push(Target { measure, bound: AtMost(most), figure });
    }
}

fn table(title: &str, scales: [Scale; 2], [smalls, larges]: &[Vec<Percentiles>; 2]) -> String {
    let mut table = format!(
        "| {title} | Small size | p50 | p99 | Large size | p50 | p99 | Ratio of p50 | Ratio of p99 |\n|---|{}",
        "--:|".repeat(8)
    );
    for (page, (small, large)) in PAGES.iter().zip(smalls.iter().zip(larges)) {
        let [of_small, of_large] = [(scales[0], small), (scales[1], large)].map(|(scale, it)| {
            format!("{} | {} | {}", scale.of(page.list), rounded(it.p50_ms), rounded(it.p99_ms))
        });
        let [p50, p99] = [large.p50_ms / small.p50_ms, large.p99_ms / small.p99_ms].map(rounded);
        let _ = write!(table, "\n| {} | {of_small} | {of_large} | {p50} | {p99} |", page.name());
    }
    table
}
