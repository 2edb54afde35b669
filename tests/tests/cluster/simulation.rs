//! Fixed seeds of the simulator. The example `simulate` runs more.

use tessera_tests::simulation::{Plan, Tally};

#[track_caller]
fn run(plan: Plan) -> Tally {
    plan.run().unwrap_or_else(|failure| panic!("{failure}"))
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let [first, again, other] = [1, 1, 2].map(|seed| run(Plan::of_seed(seed)));
    assert_eq!(first, again);
    assert_ne!(first.digest, other.digest);
}
