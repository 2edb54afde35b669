use std::collections::BTreeSet;

use tessera_proto::client::{
    CreatureState, Property, PropertyKey, Update, property::Value, server_message::Body,
};
use tessera_world::{Grid, Motion, Point};

use super::{stage::Stage, *};
use crate::script::{YOU, enter, update};

impl Stage {
    fn destination(&mut self, time_ms: u64) -> Option<Cell> {
        let Action::MoveTo(move_to) = self.plan(time_ms).action? else { panic!("not a walk") };
        Some(Point::from(move_to.destination?).cell())
    }

    /// Publishes the bot's next motion, which lasts about that long. Returns whether the bot then
    /// needs a new plan.
    fn walk(&mut self, time_ms: u64, to: Cell, seconds: u32) -> bool {
        let last = &self.script.session.view().player().unwrap().motion;
        let speed = last.position_at(time_ms).distance(to.centre()) / seconds;
        let next = update(YOU, &last.then_walk(time_ms, vec![to.centre()], speed));
        let events = self.script.hear(time_ms, [next]);
        self.behaviour.needs_new_plan(&events[0], self.script.session.view())
    }
}

fn open(side_cells: u32) -> Grid {
    Grid::from_fn(side_cells, side_cells, |_| true)
}

#[test]
fn scenarios_are_found_by_name() {
    assert_eq!(
        ["idle", "roam", "travel", "hunt", "trade", "churn"].map(str::parse),
        Scenario::ALL.map(Ok)
    );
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
    assert!(stage.walk(2100, Cell::new(5, 0), 1));
    assert_eq!(stage.plan(4000), Plan::wait_until(stage.script.at(5100)));
    assert!(stage.walk(5000, destination, 1));
    assert_eq!(stage.plan(5000), Plan::wait_until(stage.script.at(6000)));
    assert!(stage.destination(6000).is_some_and(|next| next != destination));
}

#[test]
fn travel_gives_up_after_twenty_seconds() {
    let mut stage = Stage::new(Scenario::Travel, &open(500), Cell::new(0, 0));
    assert!(stage.destination(2000).is_some());
    stage.walk(2000, Cell::new(150, 0), 30);
    assert_eq!([21_999, 22_000].map(|time_ms| stage.destination(time_ms).is_some()), [false, true]);
}

#[test]
fn travel_picks_again_when_its_walk_has_ended_short() {
    let mut stage = Stage::new(Scenario::Travel, &open(500), Cell::new(0, 0));
    assert!(stage.destination(2000).is_some());
    stage.walk(2000, Cell::new(5, 0), 1);
    assert_eq!([4999, 5000].map(|time_ms| stage.destination(time_ms).is_some()), [false, true]);
}

#[test]
fn travel_on_an_island_of_one_cell_does_not_flood() {
    let island = Cell::new(200, 200);
    let mut stage =
        Stage::new(Scenario::Travel, &Grid::from_fn(400, 400, |cell| cell == island), island);
    let walks: Vec<_> = (2000..3000).filter_map(|time_ms| stage.destination(time_ms)).collect();
    assert_eq!(walks, [island; 5]);
}

#[test]
fn a_dead_walker_respawns() {
    for scenario in [Scenario::Roam, Scenario::Travel, Scenario::Churn] {
        let mut stage = Stage::new(scenario, &open(9), Cell::new(1, 1));
        let value = Some(Value::Integer(CreatureState::Dead as i64));
        let properties = vec![Property { key: PropertyKey::State as u32, value }];
        stage.script.hear(0, [Body::Update(Update { entity: YOU, motion: None, properties })]);
        assert_eq!(stage.plan(2000).action, Some(Action::Respawn(Respawn {})));
    }
}

#[test]
fn churn_leaves_both_ways_every_five_to_fifteen_seconds() {
    let mut stage = Stage::new(Scenario::Churn, &open(9), Cell::new(1, 1));
    let seconds =
        (1..3000).filter_map(|second| Some((second, stage.plan(second * 1000).departure?)));
    let departures: Vec<_> = seconds.collect();
    // A visit starts on the turn after a departure, and its end is rounded up to a turn.
    let visits = departures.array_windows().map(|[(last, _), (next, _)]| next - last - 1);
    assert_eq!(visits.collect::<BTreeSet<_>>(), (6..=15).collect());
    let drops = departures.iter().filter(|(_, way)| *way == Departure::Drop).count();
    assert!((40..60).contains(&(100 * drops / departures.len())), "{drops}");
}

#[test]
fn no_scenario_is_thrown_by_a_view_that_its_map_does_not_fit() {
    let (in_wall, off_map) = (Cell::new(1, 0), Cell::new(90, 90));
    for (scenario, start) in Scenario::ALL.into_iter().flat_map(|it| [(it, in_wall), (it, off_map)])
    {
        let mut stage = Stage::new(scenario, &Grid::from_ascii(".#."), start);
        let wolf = enter(2, "wolf", &Motion::resting(0, start.offset(0, 1).centre(), 0));
        stage.script.hear(0, [wolf, Body::Inventory(Default::default())]);
        let plans = Vec::from_iter((0..50).map(|turn| stage.plan(turn * 400)));
        let goes_on = |plan: &Plan| plan.next_turn_at.is_some() || plan.departure.is_some();
        assert!(scenario == Scenario::Idle || plans.iter().all(goes_on), "{scenario:?}");
    }
}
