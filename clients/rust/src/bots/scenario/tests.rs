use std::collections::BTreeSet;

use tessera_world::{Motion, Point};

use super::*;
use crate::script::{Script, YOU, content, snapshot, update};

/// One bot's behaviour, with the test as its server.
struct Stage {
    script: Script,
    atlas: Atlas,
    rng: Rng,
    behaviour: Box<dyn Behaviour>,
}

impl Stage {
    fn new(scenario: Scenario, grid: &Grid, start: Cell) -> Self {
        let (mut script, mut rng) = (Script::new(), Rng::with_seed(7));
        script.hear(0, snapshot(1, &Motion::resting(0, start.centre(), 0), &[]));
        let behaviour = scenario.behaviour(script.at(0), &mut rng);
        Self { script, atlas: Atlas::new(content(grid), scenario), rng, behaviour }
    }

    fn plan(&mut self, time_ms: u64) -> Plan {
        let (now, session) = (self.script.at(time_ms), &self.script.session);
        self.behaviour.plan(Turn { now, session, atlas: &self.atlas, rng: &mut self.rng })
    }

    fn destination(&mut self, time_ms: u64) -> Option<Cell> {
        let Action::MoveTo(move_to) = self.plan(time_ms).action? else { panic!("not a walk") };
        Some(Point::from(move_to.destination?).cell())
    }

    /// Publishes the bot's next motion, which lasts a second. Returns whether that rouses it.
    fn walk(&mut self, time_ms: u64, to: Cell) -> bool {
        let last = &self.script.session.view().player().unwrap().motion;
        let speed = last.position_at(time_ms).distance(to.centre());
        let next = update(YOU, &last.then_walk(time_ms, vec![to.centre()], speed));
        let events = self.script.hear(time_ms, [next]);
        self.behaviour.is_roused_by(&events[0], self.script.session.view())
    }
}

fn open(side_cells: u32) -> Grid {
    Grid::from_fn(side_cells, side_cells, |_| true)
}

#[test]
fn scenarios_are_found_by_name() {
    assert_eq!(["idle", "roam", "travel"].map(str::parse), Scenario::ALL.map(Ok));
    assert_eq!("Roam".parse::<Scenario>(), Err(UnknownScenario("Roam".into())));
}

#[test]
fn idle_does_nothing() {
    assert_eq!(Stage::new(Scenario::Idle, &open(9), Cell::new(1, 1)).plan(9000), Plan::default());
}

#[test]
fn roam_walks_every_two_seconds_however_late_it_wakes() {
    let mut stage = Stage::new(Scenario::Roam, &open(99), Cell::new(50, 50));
    let walks = (1..=200).filter_map(|turn| stage.destination(turn * 300));
    assert_eq!(walks.count(), 30);
}

#[test]
fn roam_stays_within_twenty_cells_and_on_the_map() {
    let mut stage = Stage::new(Scenario::Roam, &open(99), Cell::new(3, 50));
    let cells: Vec<_> = (1..=1000).map(|turn| stage.destination(turn * 2000).unwrap()).collect();
    let seen = |axis: fn(&Cell) -> i32| cells.iter().map(axis).collect::<BTreeSet<_>>();
    assert_eq!(seen(|cell| cell.x), (0..=23).collect());
    assert_eq!(seen(|cell| cell.y), (30..=70).collect());
}

#[test]
fn travel_picks_only_reachable_cells() {
    let mut stage = Stage::new(Scenario::Travel, &Grid::from_ascii("...#....."), Cell::new(0, 0));
    let columns = (1..=100).map(|turn| stage.destination(turn * 20_000).unwrap().x);
    assert_eq!(columns.collect::<BTreeSet<_>>(), [0, 1, 2].into());
}

#[test]
fn travel_picks_again_on_arrival_and_not_at_the_end_of_a_stretch() {
    let mut stage = Stage::new(Scenario::Travel, &open(500), Cell::new(0, 0));
    let destination = stage.destination(2000).unwrap();
    assert!(stage.walk(2100, Cell::new(5, 0)));
    assert_eq!(stage.plan(4000), Plan::wait_until(stage.script.at(22_000)));
    assert!(stage.walk(5000, destination));
    assert_eq!(stage.plan(5000), Plan::wait_until(stage.script.at(6000)));
    assert!(stage.destination(6000).is_some_and(|next| next != destination));
}

#[test]
fn travel_gives_up_after_twenty_seconds() {
    let mut stage = Stage::new(Scenario::Travel, &open(500), Cell::new(0, 0));
    let walks = [2000, 21_999, 22_000].map(|time_ms| stage.destination(time_ms).is_some());
    assert_eq!(walks, [true, false, true]);
}

#[test]
fn travel_on_an_island_of_one_cell_does_not_flood() {
    let island = Cell::new(200, 200);
    let mut stage =
        Stage::new(Scenario::Travel, &Grid::from_fn(400, 400, |cell| cell == island), island);
    let walks: Vec<_> = (2000..3000).filter_map(|time_ms| stage.destination(time_ms)).collect();
    assert_eq!(walks, [island; 5]);
}
