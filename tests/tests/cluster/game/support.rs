//! What an operator's actions do to people who are playing.

use serde_json::{Value, json};
use tessera_gateway::shell::admin::support::{Request, act_of};
use tessera_proto::{
    client::{
        Chat, ChatChannel, DisconnectReason, EnterWorld, Equip, LogIn, LogOut, Refusal, ResultCode,
        client_envelope::Body as Asked, command::Action, server_message::Body,
    },
    cluster::{job, outcome},
};
use tessera_tests::{Cluster, Host, Setup, Who};
use tessera_world::Cell;

use super::{arena, lines};
use crate::split_at_64;

fn start() -> Cluster {
    Setup { gateways: 2, ..split_at_64(arena()) }.start()
}

fn job_for(cluster: &Cluster, mut request: Value) -> job::Kind {
    (request["by"], request["key"]) = (json!("Grace"), json!(Request::new_key()));
    job::Kind::Act(act_of(&serde_json::from_value(request).unwrap(), &cluster.setup.world).unwrap())
}

/// Applies it twice, as a caller whose answer was lost would. Gives the refusal, if any.
fn try_act(cluster: &mut Cluster, request: Value) -> String {
    let job = job_for(cluster, request);
    let first = cluster.apply(job.clone());
    assert_eq!(cluster.apply(job), first);
    let outcome::Kind::Findings(found) = first else { panic!("{first:?}") };
    found.actions[0].refusal.clone()
}

#[track_caller]
fn act(cluster: &mut Cluster, request: Value) {
    assert_eq!(try_act(cluster, request), "");
    cluster.run_ms(1000);
}

fn enter(cluster: &mut Cluster, gateway: u64, name: &str) -> Result<Who, Refusal> {
    let who = cluster.greet(gateway);
    let log_in = LogIn { method: "guest".into(), credential: name.into(), ..LogIn::default() };
    cluster.ask(who, Asked::LogIn(log_in))?;
    cluster.enter_as(who, 0).map(|()| who)
}

fn ending(cluster: &Cluster, who: Who) -> Option<(DisconnectReason, &str, bool)> {
    cluster[who].disconnect.as_ref().map(|it| (it.reason(), it.detail.as_str(), it.retry))
}

fn goods(cluster: &Cluster, who: Who) -> Vec<(u64, &str, i64)> {
    let inventory = cluster[who].messages.iter().rev().find_map(|(_, body)| match body {
        Body::Inventory(inventory) => Some(inventory),
        _ => None,
    });
    inventory.unwrap().stacks.iter().map(|it| (it.id, it.item.as_str(), it.count)).collect()
}

#[test]
fn a_kick_ends_a_session_on_any_gateway_and_its_token_but_not_the_next() {
    let cluster = &mut start();
    let [ada, bo] = [(2, "Ada"), (2, "Bo")].map(|(at, name)| enter(cluster, at, name).unwrap());
    act(cluster, json!({ "action": "kick", "player": "ADA", "message": "Take a break" }));
    assert_eq!(ending(cluster, ada), Some((DisconnectReason::Kicked, "Take a break", false)));
    assert_eq!(ending(cluster, bo), None);
    let token = cluster[ada].resume_token();
    assert_eq!(cluster.resume(1, &token).err(), Some(Refusal::SessionOver));
    let again = enter(cluster, 2, "Ada").unwrap();
    cluster.run_ms(2000);
    assert_eq!(ending(cluster, again), None);
}

#[test]
fn a_ban_closes_every_way_in_until_it_is_lifted() {
    let cluster = &mut start();
    let ada = enter(cluster, 2, "Ada").unwrap();
    let at_the_door = cluster.log_in_as_guest(1, "Ada");
    act(cluster, json!({ "action": "ban", "player": "guest:Ada", "message": "Botting" }));
    assert_eq!(ending(cluster, ada), Some((DisconnectReason::Banned, "Botting", false)));
    let token = cluster[ada].resume_token();
    assert_eq!(cluster.resume(1, &token).err(), Some(Refusal::Banned));
    assert_eq!(cluster.enter_as(at_the_door, 0), Err(Refusal::Banned));
    assert_eq!(cluster.create_character(at_the_door, "Alias", ""), Err(Refusal::Banned));
    assert_eq!(enter(cluster, 1, "Ada").err(), Some(Refusal::Banned));
    act(cluster, json!({ "action": "unban", "player": "Ada" }));
    assert!(enter(cluster, 1, "Ada").is_ok());
}

#[test]
fn a_ban_reaches_one_whose_entry_is_on_its_way_to_the_gateway() {
    let cluster = &mut start();
    enter(cluster, 1, "Bo").unwrap();
    let ada = cluster.log_in_as_guest(1, "Ada");
    cluster.network.hold(Host::Database, Host::Gateway(1));
    cluster.request(ada, Asked::EnterWorld(EnterWorld { character: 0 }));
    cluster.run_ms(200);
    act(cluster, json!({ "action": "ban", "player": "Ada" }));
    cluster.network.release_all();
    assert_eq!(cluster.ending(ada), DisconnectReason::Banned);
}

#[test]
fn a_mute_holds_on_every_channel_and_on_the_next_connection() {
    let cluster = &mut start();
    let say = |cluster: &mut Cluster, who, channel: ChatChannel| {
        let chat = Chat { channel: channel.into(), text: "hi".into(), to: "Ada".into() };
        cluster.perform(who, Action::Chat(chat))
    };
    let ada = enter(cluster, 1, "Ada").unwrap();
    act(cluster, json!({ "action": "mute", "player": "Ada" }));
    for channel in [ChatChannel::Near, ChatChannel::Party, ChatChannel::Whisper, ChatChannel::World]
    {
        assert_eq!(say(cluster, ada, channel), ResultCode::Muted);
    }
    let again = enter(cluster, 2, "Ada").unwrap();
    assert_eq!(say(cluster, again, ChatChannel::World), ResultCode::Muted);
    act(cluster, json!({ "action": "unmute", "player": "Ada" }));
    assert_eq!(say(cluster, again, ChatChannel::World), ResultCode::Ok);
}

#[test]
fn an_announcement_is_heard_once_by_all_who_were_there() {
    let cluster = &mut start();
    let [ada, bo] = [(1, "Ada"), (2, "Bo")].map(|(at, name)| enter(cluster, at, name).unwrap());
    try_act(cluster, json!({ "action": "announce", "text": "점검 <b>" }));
    let late = enter(cluster, 1, "Cy").unwrap();
    act(cluster, json!({ "action": "announce", "text": "Second" }));
    assert_eq!(
        [lines(cluster, ada, ChatChannel::Notice), lines(cluster, bo, ChatChannel::Notice)],
        [["점검 <b>", "Second"]; 2]
    );
    assert_eq!(lines(cluster, late, ChatChannel::Notice), ["Second"]);
}

#[test]
fn maintenance_shuts_the_door_and_then_clears_the_world_of_all_but_the_allowed() {
    let cluster = &mut start();
    let [ada, staff] =
        [(1, "Ada"), (2, "Staff")].map(|(at, name)| enter(cluster, at, name).unwrap());
    let mut order =
        json!({ "action": "start_maintenance", "message": "Back soon", "allow": ["Staff"] });
    act(cluster, order.clone());
    assert_eq!(enter(cluster, 1, "Bo").err(), Some(Refusal::Maintenance));
    let token = cluster[ada].resume_token();
    let ada = cluster.resume(2, &token).unwrap();

    order["kick"] = json!(true);
    act(cluster, order);
    assert_eq!(ending(cluster, ada), Some((DisconnectReason::Maintenance, "Back soon", false)));
    assert_eq!(cluster.resume(1, &token).err(), Some(Refusal::Maintenance));
    assert_eq!(ending(cluster, staff), None);
    assert!(enter(cluster, 1, "Staff").is_ok());

    act(cluster, json!({ "action": "end_maintenance" }));
    let bo = enter(cluster, 2, "Bo").unwrap();
    cluster.run_ms(2000);
    assert_eq!(ending(cluster, bo), None);
}

#[test]
fn past_max_players_they_wait_in_order_and_a_body_keeps_its_place() {
    let cluster = &mut start();
    act(cluster, json!({ "action": "max_players", "count": 1 }));
    enter(cluster, 1, "Ada").unwrap();
    let [quitter, bo, cy] = ["Quitter", "Bo", "Cy"].map(|name| {
        let who = cluster.log_in_as_guest(2, name);
        cluster.request(who, Asked::EnterWorld(EnterWorld { character: 0 }));
        cluster.run_ms(100);
        who
    });
    let place = |cluster: &Cluster, who: Who| {
        cluster[who].messages.iter().rev().find_map(|(_, body)| match body {
            Body::Queued(queued) => Some(queued.place),
            Body::Entered(_) => Some(0),
            _ => None,
        })
    };
    let places = |cluster: &mut Cluster| {
        cluster.run_ms(3000);
        [bo, cy].map(|who| place(cluster, who).unwrap())
    };
    assert_eq!(places(cluster), [2, 3]);
    cluster.close(quitter);
    let ada = enter(cluster, 2, "Ada").unwrap();
    assert_eq!(places(cluster), [1, 2]);
    cluster.perform(ada, Action::LogOut(LogOut {}));
    assert_eq!(places(cluster), [0, 1]);
    act(cluster, json!({ "action": "max_players", "count": 0 }));
    assert_eq!(places(cluster), [0, 0]);
}

#[test]
fn a_teleport_crosses_nodes_once_and_survives_the_death_of_either() {
    for doomed in [None, Some(1), Some(2)] {
        for delay_ms in [0, 300, 550, 700, 3000] {
            let cluster = &mut start();
            let ada = cluster.enter_at("Ada", 10, 20);
            try_act(cluster, json!({ "action": "teleport", "player": "Ada", "at": [100, 30] }));
            cluster.run_ms(delay_ms);
            doomed.into_iter().for_each(|node| cluster.kill_node(node));
            cluster.run_ms(8000);
            assert_eq!(cluster.position_of(ada).cell(), Cell::new(100, 30));
            cluster.walk(ada, 95, 30);
            cluster.run_ms(3000);
            assert_eq!(cluster.position_of(ada).cell(), Cell::new(95, 30));
        }
    }
}

#[test]
fn one_who_is_away_appears_where_it_was_teleported() {
    let cluster = &mut start();
    let ada = cluster.enter_at("Ada", 10, 20);
    cluster.perform(ada, Action::LogOut(LogOut {}));
    cluster.ending(ada);
    act(cluster, json!({ "action": "teleport", "player": "Ada", "to": "field", "at": [100, 30] }));
    let ada = enter(cluster, 1, "Ada").unwrap();
    assert_eq!(cluster.position_of(ada).cell(), Cell::new(100, 30));
    assert_eq!(cluster[ada].nodes(), [2]);
}

#[test]
fn goods_are_granted_and_taken_whole_or_not_at_all_and_what_is_worn_goes_last() {
    let cluster = &mut start();
    let ada = cluster.enter_at("Ada", 10, 20);
    let order = |action: &str, item: &str, count: i64| json!({ "action": action, "player": "Ada", "item": item, "count": count });
    act(cluster, order("grant", "sword", 2));
    assert_eq!(goods(cluster, ada), [(1, "sword", 1), (2, "sword", 1)]);
    assert_eq!(cluster.perform(ada, Action::Equip(Equip { stack: 1 })), ResultCode::Ok);
    let no_room = try_act(cluster, order("grant", "potion", 11));
    assert_eq!(no_room, "the character has no room for that many");
    let too_few = try_act(cluster, order("take", "sword", 3));
    assert_eq!(too_few, "the character does not have that many");
    act(cluster, order("take", "sword", 1));
    assert_eq!(goods(cluster, ada), [(1, "sword", 1)]);
    assert_eq!(cluster.database.inventory(1).unwrap().stacks[0].worn, "hand");
    act(cluster, order("take", "sword", 1));
    assert_eq!(goods(cluster, ada), []);
    assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0]);
}

#[test]
fn an_account_is_deleted_only_once_its_bodies_have_gone_and_then_starts_afresh() {
    let cluster = &mut start();
    let ada = cluster.enter_with("Ada", 10, 20, &[("gold", 50), ("potion", 7)]);
    let at_the_door = cluster.log_in_as_guest(2, "Ada");
    let delete = json!({ "action": "delete", "player": "Ada" });
    assert!(try_act(cluster, delete.clone()).contains("in the world"));
    assert_eq!(cluster.database.audit_now().unwrap().gold, 50);
    cluster.perform(ada, Action::LogOut(LogOut {}));
    cluster.ending(ada);
    act(cluster, delete);
    assert_eq!(cluster.enter_as(at_the_door, 0), Err(Refusal::BadCredential));
    let audit = cluster.database.audit_now().unwrap();
    assert_eq!((audit.gold, audit.items, audit.findings), (0, 0, vec![]));
    let reborn = enter(cluster, 1, "Ada").unwrap();
    assert_eq!((cluster.character_of(reborn), goods(cluster, reborn)), (2, vec![]));
}
