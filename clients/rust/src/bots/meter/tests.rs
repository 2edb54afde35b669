use tessera_proto::client::{
    self as wire, CommandResult, Death, Inventory, Leave, LogOut, Offer, PickUp, ResultCode,
    command::Action, server_message::Body,
};

use super::*;
use crate::{
    Grid, Motion, Point,
    bots::{Options, Percentiles, Scenario, scenario::SharedWorld},
    script::{Script, YOU, content, enter, framed, snapshot, update},
};

enum Step {
    Hear(Vec<Body>),
    Command,
    PickUp,
}

fn resting() -> Motion {
    Motion::resting(0, Point::default(), 0)
}

fn result(number: u64, code: ResultCode) -> Step {
    Step::Hear(vec![Body::Result(CommandResult { number, code: code.into(), position: None })])
}

/// What one bot measures from 1 s to 5 s.
fn measure<const N: usize>(steps: [(u64, Step); N]) -> Report {
    let (scenario, duration) = (Scenario::Idle, Duration::ZERO);
    let options =
        Options { gateways: Vec::new(), tls: None, count: 1, duration, scenario, seed: 1 };
    let swarm =
        Swarm::new(&options, SharedWorld::new(content(&Grid::from_ascii(".")), scenario, None));
    let mut script = Script::new();
    swarm.window.set(Window { start: script.at(1000), end: script.at(5000) }).unwrap();
    let mut meter = Meter::new(&swarm, "ada", &script.session);
    for (time_ms, step) in steps {
        match step {
            Step::Hear(bodies) => script.deliver(time_ms, bodies),
            Step::Command => {
                script.session.command(script.at(time_ms), Action::LogOut(LogOut {})).unwrap();
            }
            Step::PickUp => {
                let (now, action) = (script.at(time_ms), Action::PickUp(PickUp { entity: 2 }));
                let command = script.session.command(now, action.clone()).unwrap();
                meter.handle_command(now, command, &action);
            }
        }
        while let Some(event) = script.session.poll_event().unwrap() {
            meter.handle_event(&event, &script.session);
        }
    }
    meter.finish(script.at(9000), &script.session);
    swarm.report()
}

#[test]
fn averages_other_players_and_monsters_and_bytes_over_the_window() {
    let others = [(2, "hero"), (3, "wolf"), (4, "arrow")];
    let others = others.map(|(entity, archetype)| enter(entity, archetype, &resting()));
    let leave = vec![Body::Leave(Leave { entity: 3, reason: 0 })];
    let report = measure([
        (10, Step::Hear(snapshot(1, &resting(), &others))),
        (2000, Step::Hear(leave.clone())),
    ]);
    assert_eq!(report.mean_in_view, 1.25);
    assert_eq!(report.bytes_per_client_s, framed(leave).len() as f64 / 4.0);
}

#[test]
fn view_delay_is_of_other_players_updates_alone() {
    let others = [enter(2, "hero", &resting()), enter(3, "wolf", &resting())];
    let (first, second) = (resting().then_stop(1970, 0), resting().then_stop(1000, 0));
    let report = measure([
        (0, Step::Hear(snapshot(1, &resting(), &others))),
        (2000, Step::Hear(vec![update(2, &first), update(3, &second), update(YOU, &second)])),
        (3000, Step::Hear(snapshot(1, &second, &[enter(2, "hero", &first.then_stop(2000, 0))]))),
    ]);
    assert_eq!(report.view_delay_ms, Percentiles { p50: 30.0, p99: 30.0, max: 30.0 });
    assert_eq!(report.violations, 0);
}

#[test]
fn latency_is_of_commands_sent_in_the_window() {
    let report = measure([
        (900, Step::Command),
        (1500, result(1, ResultCode::Ok)),
        (2000, Step::Command),
        (2020, result(2, ResultCode::OffMap)),
        (4990, Step::Command),
        (5060, result(3, ResultCode::Ok)),
    ]);
    assert_eq!(report.latency_ms, Percentiles { p50: 20.0, p99: 70.0, max: 70.0 });
    assert_eq!((report.longest_stall_ms, report.commands_failed), (70.0, 1));
    assert_eq!(report.failures, [("OffMap".into(), 1)].into());
}

#[test]
fn a_wait_across_a_change_of_node_is_told_apart() {
    let served_by = |node| Step::Hear(snapshot(node, &resting(), &[]));
    let report = measure([
        (0, served_by(1)),
        (2000, Step::Command),
        (2200, served_by(2)),
        (2300, result(1, ResultCode::Ok)),
        (3000, Step::Command),
        (3040, result(2, ResultCode::Ok)),
    ]);
    assert_eq!((report.longest_hand_off_stall_ms, report.longest_action_stall_ms), (300.0, 40.0));

    let Step::Hear(answer) = result(1, ResultCode::Ok) else { unreachable!() };
    let answer_first = Step::Hear([answer, snapshot(2, &resting(), &[])].concat());
    let report = measure([(0, served_by(1)), (2000, Step::Command), (2200, answer_first)]);
    assert_eq!((report.longest_hand_off_stall_ms, report.longest_action_stall_ms), (200.0, 0.0));
}

#[test]
fn counts_node_changes_in_the_window_and_violations_throughout() {
    let served_by = |node| Step::Hear(snapshot(node, &resting(), &[]));
    let unknown = || Step::Hear(vec![update(9, &resting())]);
    let report = measure([
        (0, served_by(1)),
        (500, served_by(2)),
        (600, unknown()),
        (2000, served_by(2)),
        (3000, served_by(1)),
        (6000, unknown()),
    ]);
    assert_eq!((report.node_changes, report.violations), (1, 2));
}

#[test]
fn counts_its_own_kills_and_the_pick_ups_that_succeed() {
    let death = |killer| {
        let kind = Some(Kind::Death(Death { killer }));
        Step::Hear(vec![Body::Event(wire::Event { entity: 2, kind })])
    };
    let report = measure([
        (0, Step::Hear(snapshot(1, &resting(), &[enter(2, "wolf", &resting())]))),
        (2000, death(YOU)),
        (2100, death(7)),
        (3000, Step::PickUp),
        (3010, result(1, ResultCode::Reserved)),
        (4000, Step::PickUp),
        (4000, Step::Command),
        (4010, result(3, ResultCode::Ok)),
        (4020, result(2, ResultCode::Ok)),
    ]);
    assert_eq!((report.kills, report.items_picked, report.violations), (1, 1, 0));
}

#[test]
fn a_trade_is_counted_once_by_the_lower_character() {
    let told = |offer: Option<(u64, u64)>, last_traded_offer| {
        let offer = offer.map(|(id, to)| Offer { id, from: 5, to, ..Offer::default() });
        let inventory = Inventory { offer, last_traded_offer, ..Inventory::default() };
        Step::Hear(vec![Body::Inventory(inventory)])
    };
    let report = measure([
        (2000, told(Some((11, 6)), 3)),
        (2100, told(None, 11)),
        // Cancelled.
        (2200, told(Some((12, 6)), 11)),
        (2300, told(None, 11)),
        // The partner's to count.
        (2400, told(Some((13, 4)), 11)),
        (2500, told(None, 13)),
    ]);
    assert_eq!(report.trades, 1);
}
