//! What tracing costs at the default sampling: `field` with a collector and without, in turns.

use crate::{
    Options,
    cases::FIELD_1000,
    collector::Collector,
    common::median,
    guards,
    tessera::{self, Run},
};

const COST_PERCENT_MAX: f64 = 3.0;

struct Pair {
    plain: Run,
    traced: Run,
    spans: usize,
}

/// Returns whether every guard held in every run, and the target was met.
pub fn compare(options: &Options) -> anyhow::Result<bool> {
    let mut pairs = Vec::new();
    for round in 1..=options.rounds {
        eprintln!("round {round} of {}", options.rounds);
        let collector = Collector::start();
        // Each goes first in turn, so that a drift of the machine favours neither.
        let mut flags = [String::new(), format!("--otlp {}", collector.url)];
        flags.rotate_left(usize::from(round % 2));
        let mut runs = flags
            .map(|flags| tessera::measure(&FIELD_1000, &options.city, options.seconds, &flags));
        runs.rotate_left(usize::from(round % 2));
        let [plain, traced] = runs;
        pairs.push(Pair { plain: plain?, traced: traced?, spans: collector.spans().len() });
    }
    Ok(print(options, &pairs))
}

fn print(options: &Options, pairs: &[Pair]) -> bool {
    let (players, seconds) = (FIELD_1000.players, options.seconds);
    let percent = |run: &Run| 100.0 * run.cores();
    let cost = |pair: &Pair| 100.0 * (percent(&pair.traced) / percent(&pair.plain) - 1.0);
    println!("`field`, {players} players, {seconds} s a run. CPU is in % of a core.\n");
    println!("| CPU, plain | CPU, traced | Cost | Spans |\n|--:|--:|--:|--:|");
    let mut failures = Vec::new();
    for pair @ Pair { plain, traced, spans } in pairs {
        println!(
            "| {:.2} | {:.2} | {:+.1}% | {spans} |",
            percent(plain),
            percent(traced),
            cost(pair)
        );
        failures.extend([plain, traced].into_iter().flat_map(|it| guards::broken(&FIELD_1000, it)));
        failures.extend((*spans == 0).then(|| "no span reached the collector".into()));
    }
    let cost = median(pairs, cost);
    println!("\nThe median cost is {cost:+.1}%. The target is under {COST_PERCENT_MAX}%.");
    failures.extend((cost >= COST_PERCENT_MAX).then(|| "the target is missed".into()));
    for failure in &failures {
        println!("FAILED: {failure}.");
    }
    failures.is_empty()
}
