//! What the runs have measured, and the tables that show it.

use std::fmt::Display;

use crate::{
    common::median,
    target::{self, Bound, Target, rounded},
};

#[derive(Default)]
pub struct Results {
    case: &'static str,
    run: u16,
    rows: Vec<Row>,
    failures: Vec<String>,
}

struct Row {
    name: String,
    bound: Option<Bound>,
    runs: Vec<f64>,
}

impl Row {
    fn median(&self) -> f64 {
        median(&self.runs, |figure| *figure)
    }
}

impl Results {
    /// What is recorded from now on is of this case and run.
    pub fn begin(&mut self, case: &'static str, run: u16) {
        (self.case, self.run) = (case, run);
    }

    pub fn figure(&mut self, name: impl Display, figure: f64) {
        self.record(name, None, figure);
    }

    /// The median of the runs is held to the bound.
    pub fn target(&mut self, name: impl Display, bound: Bound, figure: f64) {
        if !figure.is_finite() {
            self.fail(format!("there is no figure for \"{name}\""));
        }
        self.record(name, Some(bound), figure);
    }

    /// For a count that must be 0 in every run, where a median would hide one bad run.
    pub fn forbid(&mut self, name: impl Display, count: f64) {
        if count > 0.0 {
            self.fail(format!("{name}: {count}"));
        }
        self.record(name, Some(Bound::AtMost(0.0)), count);
    }

    pub fn fail(&mut self, cause: impl Display) {
        let failure = format!("FAILED: run {} of `{}`: {cause}.", self.run, self.case);
        eprintln!("{failure}");
        self.failures.push(failure);
    }

    /// Returns whether no run failed, and every target was met.
    pub fn print(&self) -> bool {
        let target = |row: &Row| {
            Some(Target { measure: row.name.clone(), bound: row.bound?, figure: row.median() })
        };
        let are_met = target::print(&Vec::from_iter(self.rows.iter().filter_map(target)));
        println!("| Figure | Median | Each run |\n|---|--:|---|");
        for row in &self.rows {
            let runs = Vec::from_iter(row.runs.iter().copied().map(rounded)).join(", ");
            println!("| {} | {} | {runs} |", row.name, rounded(row.median()));
        }
        self.failures.iter().for_each(|failure| println!("\n{failure}"));
        are_met && self.failures.is_empty()
    }

    fn record(&mut self, name: impl Display, bound: Option<Bound>, figure: f64) {
        let name = format!("`{}`, {name}", self.case);
        // So that a benchmark that is cut short has still told something.
        eprintln!("  {name}: {}", rounded(figure));
        match self.rows.iter_mut().find(|row| row.name == name) {
            Some(row) => row.runs.push(figure),
            None => self.rows.push(Row { name, bound, runs: vec![figure] }),
        }
    }
}
