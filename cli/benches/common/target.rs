//! A figure, and the bound that it is held to.

pub struct Target {
    pub measure: String,
    pub bound: Bound,
    pub figure: f64,
}

#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

/// As a Markdown table. Returns whether all are met.
pub fn print(targets: &[Target]) -> bool {
    println!("| Measure | Target | Measured | Met |\n|---|--:|--:|---|");
    let mut are_met = true;
    for &Target { ref measure, bound, figure } in targets {
        let (target, is_met) = match bound {
            Bound::AtLeast(least) => (format!("≥ {least}"), figure >= least),
            Bound::AtMost(most) => (format!("≤ {most}"), figure <= most),
        };
        let verdict = if is_met { "yes" } else { "**no**" };
        println!("| {measure} | {target} | {} | {verdict} |", rounded(figure));
        are_met &= is_met;
    }
    println!();
    are_met
}

pub fn rounded(figure: f64) -> String {
    let decimals = if figure < 100.0 { 2 } else { 0 };
    format!("{figure:.decimals$}")
}
