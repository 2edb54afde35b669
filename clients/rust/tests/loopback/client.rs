use std::time::Instant;

use prost::Message;
use sha2::{Digest, Sha256};
use tessera_client::{
    Cell, Client, Error, Event, Motion, Operation, ViewEvent, Violation,
    proto::{client_envelope::Body as Request, command::Action, server_message::Body, *},
};

use crate::gateway::{self, EPOCH_MS, Gateway, START, Tamper, WOLF, YOU, action, honest};

async fn entered(tamper: Tamper) -> (Client, Gateway) {
    let gateway = Gateway::start(tamper).await;
    let mut client = Client::connect(&gateway.address).await.unwrap();
    assert_eq!(client.log_in_as_guest("Ada").await.unwrap().account, 5);
    assert_eq!(client.enter_world().await.unwrap().name, "Ada");
    (client, gateway)
}

async fn unread_events(client: &mut Client) -> Vec<Event> {
    let (now, mut events) = (Instant::now(), Vec::new());
    while let Some(event) = client.next_event_before(now).await.unwrap() {
        events.push(event);
    }
    events
}

#[tokio::test]
async fn plays_from_connecting_to_logging_out() {
    let (mut client, _) = entered(honest).await;
    assert_eq!(client.position(), Some(START.centre()));
    assert!(client.time_ms().abs_diff(EPOCH_MS) < 600_000);

    let goal = Cell::new(20, 3).centre();
    assert_eq!(client.move_to(goal).await.unwrap().code, ResultCode::Ok);
    assert_eq!(client.view().player().unwrap().motion.end(), goal);
    let stopped = client.stop(Some(90)).await.unwrap();
    assert_eq!(stopped.position, client.position());
    assert_eq!(client.view().player().unwrap().motion.facing, 90);

    let moved = Event::View(ViewEvent::Changed { entity: YOU, motion: true, properties: false });
    let expected = [
        Event::Queued { place: 1 },
        Event::View(ViewEvent::Reset { node: 1 }),
        Event::View(ViewEvent::Entered { entity: YOU }),
        Event::View(ViewEvent::Entered { entity: WOLF }),
        Event::View(ViewEvent::Complete { node: 1 }),
        moved.clone(),
        moved,
    ];
    assert_eq!(unread_events(&mut client).await, expected);
    client.log_out().await.unwrap();
}

#[tokio::test]
async fn fetched_content_has_walls_checked() {
    let (mut client, _) = entered(|request, answers| {
        if action(request).is_some() {
            let in_wall = Motion::resting(0, Cell::new(0, 29).centre(), 0);
            answers.insert(0, gateway::enter(9, "wolf", &in_wall));
        }
    })
    .await;
    let content = client.fetch_content().await.unwrap();
    assert_eq!(**content.map("field").unwrap(), gateway::grid(1));
    assert_eq!(content.kind_of("wolf"), ArchetypeKind::Monster);

    client.stop(None).await.unwrap();
    let at = Cell::new(0, 29).centre();
    let wall = Event::Violation(Violation::ThroughWall { entity: 9, from: at, to: at });
    assert!(unread_events(&mut client).await.contains(&wall));
}

#[tokio::test]
async fn fetches_a_language() {
    let (mut client, _) = entered(honest).await;
    let texts_hash = Sha256::digest(gateway::texts().encode_to_vec()).to_vec();
    let language = tessera_client::proto::Language { texts_hash, ..Default::default() };
    assert_eq!(client.fetch_texts(&language).await.unwrap(), gateway::texts());
}

#[tokio::test]
async fn refusals_and_rejections_leave_the_connection_open() {
    let (mut client, _) = entered(honest).await;
    let refused = client.fetch_asset(b"nothing").await;
    assert!(matches!(refused, Err(Error::Refused { reason: Refusal::NoSuchAsset, .. })));
    let rejected = client.move_to(Cell::new(-1, 0).centre()).await;
    assert!(matches!(rejected, Err(Error::Rejected(ResultCode::OffMap))));
    client.log_out().await.unwrap();
}

#[tokio::test]
async fn results_can_be_awaited_in_any_order() {
    let (mut client, _) = entered(honest).await;
    let [first, second] = [(); 2].map(|()| client.send(Action::Stop(Stop::default())).unwrap());
    assert_eq!(client.outcome(second).await.unwrap().command, 2);
    assert_eq!(client.outcome(first).await.unwrap().command, 1);
    assert!(matches!(client.outcome(first).await, Err(Error::OutcomeUnknown)));
}

#[tokio::test]
async fn a_command_with_no_result_times_out() {
    let (mut client, _) =
        entered(|request, answers| answers.retain(|_| action(request).is_none())).await;
    tokio::time::pause();
    assert!(matches!(client.stop(None).await, Err(Error::OutcomeUnknown)));
    let missing = Event::Violation(Violation::MissingResult { command: 1 });
    assert_eq!(unread_events(&mut client).await.last(), Some(&missing));
}

#[tokio::test]
async fn answers_a_ping_while_it_waits() {
    let (mut client, gateway) = entered(|request, answers| match request {
        Request::Command(_) => *answers = vec![Body::Ping(Ping { sent_ms: 77 })],
        Request::Pong(_) => answers.push(gateway::disconnect(DisconnectReason::Shutdown)),
        _ => {}
    })
    .await;
    let ended = client.stop(None).await;
    let reason = DisconnectReason::Shutdown;
    assert!(
        matches!(ended, Err(Error::Disconnected { reason: it, retry: true, .. }) if it == reason)
    );
    let pong = Request::Pong(Pong { ping_sent_ms: 77, ..Pong::default() });
    assert_eq!(gateway.requests().last(), Some(&pong));
}

#[tokio::test]
async fn unread_events_are_bounded_and_the_loss_is_told() {
    let (mut client, _) = entered(|request, answers| {
        if action(request).is_some() {
            answers.splice(..1, vec![Body::Custom(Custom::default()); 5000]);
        }
    })
    .await;
    unread_events(&mut client).await;
    client.stop(None).await.unwrap();
    let events = unread_events(&mut client).await;
    assert_eq!((&events[0], events.len() - 1), (&Event::Lagged { missed: 905 }, 4095));
}

#[tokio::test]
async fn a_close_with_no_reason_is_an_error() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let hang_up = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        tokio::io::AsyncWriteExt::shutdown(&mut socket).await.unwrap();
        socket
    };
    let (connected, _socket) = tokio::join!(Client::connect(&address), hang_up);
    assert!(matches!(connected, Err(Error::Closed)));
}

#[tokio::test]
async fn a_valuable_is_sent_again_under_its_operation_or_else_a_random_one() {
    let (mut client, gateway) = entered(honest).await;
    let operation = Operation::random();
    for _ in 0..2 {
        client.drop_gold(operation, 5).await.unwrap_err();
        let command = client.send(Action::PickUp(PickUp { entity: WOLF })).unwrap();
        client.outcome(command).await.unwrap_err();
    }
    client.walk(90).await.unwrap_err();
    let sent = gateway.requests().into_iter().filter_map(|request| match request {
        Request::Command(command) => Some(command.operation),
        _ => None,
    });
    let [drop, pick_up, drop_again, pick_up_again, walk] = sent.collect::<Vec<_>>()[..] else {
        panic!("five commands were sent")
    };
    assert_eq!([drop, drop_again, walk], [operation.0.get(), operation.0.get(), 0]);
    assert!(pick_up != 0 && pick_up != pick_up_again);
}

#[tokio::test]
async fn respawning_waits_for_the_new_view() {
    let (mut client, _) = entered(|request, answers| {
        if let Request::Command(Command { number, .. }) = *request {
            let code = ResultCode::Ok.into();
            *answers = vec![
                Body::Result(CommandResult { number, code, position: None }),
                Body::ViewReset(ViewReset {
                    you: 9,
                    space: "field".into(),
                    node: 1,
                    ..ViewReset::default()
                }),
                gateway::enter(9, "hero", &Motion::resting(0, Cell::new(7, 7).centre(), 0)),
                Body::ViewComplete(ViewComplete {}),
            ];
        }
    })
    .await;
    client.respawn().await.unwrap();
    assert_eq!((client.view().you(), client.view().entities().len()), (Some(9), 1));
    assert_eq!(client.position(), Some(Cell::new(7, 7).centre()));
}

#[tokio::test]
async fn a_reload_is_fetched_while_commands_go_on() {
    let (mut client, gateway) = entered(honest).await;
    client.fetch_content().await.unwrap();
    gateway.reload();
    while client.view().edition() == Some(1) || !client.view().is_passable(Cell::new(0, 29)) {
        client.stop(None).await.unwrap();
    }
    assert_eq!(**client.content().unwrap().map("field").unwrap(), gateway::grid(2));
    let mut events = unread_events(&mut client).await;
    events.retain(|event| !matches!(event, Event::View(_) | Event::Queued { .. }));
    assert_eq!(events, [Event::ContentChanged]);
}

#[tokio::test]
async fn content_that_cannot_be_had_is_an_error() {
    let gateway = Gateway::start(|request, answers| {
        if matches!(request, Request::FetchAsset(_)) {
            *answers = vec![gateway::refused(Refusal::NoSuchAsset)];
        }
    })
    .await;
    let mut client = Client::connect(&gateway.address).await.unwrap();
    let early = client.fetch_content().await;
    assert!(matches!(early, Err(Error::Refused { reason: Refusal::OutOfTurn, .. })));
    client.log_in_as_guest("Ada").await.unwrap();
    let refused = client.fetch_content().await;
    assert!(matches!(refused, Err(Error::Refused { reason: Refusal::NoSuchAsset, .. })));
}

#[tokio::test]
async fn a_script_is_asked_under_an_operation_and_its_event_is_heard() {
    let (mut client, gateway) = entered(|request, answers| {
        if let Some(Action::Custom(request)) = action(request) {
            answers.insert(0, Body::Custom(request.clone()));
        }
    })
    .await;
    let fields = [("npc", ScriptValue::entity(WOLF)), ("option", 2.0.into())];
    client.interact(WOLF).await.unwrap_err();
    client.request("answer", fields.clone()).await.unwrap_err();
    let echo = Event::Custom(Custom::new("answer", fields));
    assert_eq!(unread_events(&mut client).await.last(), Some(&echo));
    let has_operation = |it: &Request| matches!(it, Request::Command(it) if it.operation != 0);
    assert_eq!(gateway.requests().into_iter().filter(has_operation).count(), 2);
}
