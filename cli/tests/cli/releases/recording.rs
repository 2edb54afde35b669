//! Plays this version for a moment, and keeps what a user would have of it.

use std::{fs, path::Path};

use rustix::process::Signal;
use serde_json::{Map, Value};
use tessera_client::{Cell, Client, Error, Event, Operation};
use tessera_proto::client::{
    client_envelope::Body as Request, command::Action, server_message::Body, *,
};

use super::{
    conversation, in_repository, run, start,
    store::{Site, Store},
    surface,
};
use crate::{accounts::play, harness::Sandbox};

const PASSWORD: &str = "a recorded password";
/// The operation of a drop that is in the database, and that the conversation sends again.
const DROP: u64 = 7;
const QUESTIONS: [&str; 7] = [
    "player show 하늘",
    "player show Bo",
    "player show Troll",
    "player ledger 하늘",
    "item 1",
    "actions",
    "player find b",
];

pub fn record(release: &Path) {
    let write = |name: &str, text: String| fs::write(release.join(name), text).unwrap();
    copy_folder(&in_repository("worlds/demo"), &release.join("worlds/demo"));
    run(&Sandbox::new(), "new", &release.join("worlds/starter"));
    write("surface.txt", surface::describe().join("\n") + "\n");
    record_database(release, Store::Sqlite);

    let site = Store::Sqlite.load(release);
    let cluster = start(&site, release);
    write("conversation.txt", conversation::record(cluster.game(), requests()));

    let settings = release.join("settings.toml");
    let unusual = in_repository("cli/tests/cli/releases/settings.toml");
    write("settings.toml", run(&site.sandbox, "config serve --config", &unusual));
    let in_force: Value =
        serde_json::from_str(&run(&site.sandbox, "config --json --config", &settings)).unwrap();
    write("settings.json", format!("{in_force:#}\n"));
}

/// Keeps a database, and what the support tools say of it. The release must have its worlds.
pub fn record_database(release: &Path, store: Store) {
    let played = store.empty();
    fill(&played, release);
    played.save(release);

    let site = store.load(release);
    let cluster = start(&site, release);
    let answers = QUESTIONS.map(|it| (it.into(), cluster.operate(it)));
    let answers = Value::from(Map::from_iter(answers));
    fs::write(release.join(store.answers_file()), format!("{answers:#}\n")).unwrap();
}

fn fill(site: &Site, release: &Path) {
    let mut cluster = start(site, release);
    let order = |words: &str| drop(cluster.operate(&format!("{words} --by Operator")));
    play(async {
        let [mut sky, mut bo, mut troll] = [
            Client::connect(cluster.game()).await?,
            Client::connect(cluster.game()).await?,
            Client::connect(cluster.game()).await?,
        ];
        sky.register("Ada", PASSWORD).await?;
        let host = sky.create_character("하늘", "", "hair=red").await?.id;
        for goods in ["kings_blade", "health_potion 5", "stoneskin_potion", "gold 100"] {
            order(&format!("player grant 하늘 {goods}"));
        }
        order("player teleport 하늘 --at 253,251");
        sky.enter_world().await?;
        for (client, name) in [(&mut bo, "Bo"), (&mut troll, "Troll")] {
            client.log_in_as_guest(name).await?;
            client.enter_world().await?;
        }
        sky.equip(Operation::random(), 1).await?;
        sky.drop_gold(Operation(DROP.try_into().unwrap()), 10).await?;
        take_a_quest(&mut sky).await?;
        sky.invite(Operation::random(), "Bo").await?;
        bo.answer_invitation(Operation::random(), host, true).await?;
        Ok(())
    });
    order("player mute Bo");
    order("player ban Troll --message Botting --reason report");
    assert!(cluster.end(Signal::TERM).success());
}

async fn take_a_quest(client: &mut Client) -> Result<(), Error> {
    let warden = client.view().entities().find(|it| it.archetype == "warden").unwrap().id;
    client.interact(warden).await?;
    for wanted in ["Rats in the streets", "I will do it."] {
        let page = loop {
            match client.next_event().await? {
                Event::Custom(page) if page.name == "dialogue" => break page,
                _ => {}
            }
        };
        let mut options = page.fields["options"].items().iter();
        let option = options.position(|it| it.as_text().unwrap().starts_with(wanted)).unwrap() + 1;
        let fields = [("npc", ScriptValue::entity(warden)), ("option", (option as f64).into())];
        client.request("answer", fields).await?;
    }
    Ok(())
}

fn requests() -> Vec<conversation::Turn> {
    let at_once: fn(&Body) -> bool = |_| true;
    let log_in = |password: &str| {
        let (method, name) = ("password".into(), "ADA".into());
        Request::LogIn(LogIn { method, name, credential: password.into(), register: false })
    };
    let create = CreateCharacter { name: "Second".into(), ..CreateCharacter::default() };
    let mut requests = vec![
        (Request::Hello(Hello { protocol_version: tessera_proto::PROTOCOL_VERSION }), at_once),
        (Request::Ping(Ping { sent_ms: 5 }), at_once),
        (log_in("a wrong password"), at_once),
        (log_in(PASSWORD), at_once),
        (Request::CreateCharacter(create), at_once),
        (Request::DeleteCharacter(DeleteCharacter { character: 4 }), at_once),
        (Request::FetchAsset(FetchAsset::default()), at_once),
        (Request::EnterWorld(EnterWorld { character: 1 }), |it| matches!(it, Body::Inventory(_))),
    ];
    let is_result: fn(&Body) -> bool = |it| matches!(it, Body::Result(_));
    let actions = [
        (DROP, Action::Drop(Drop { stack: 0, count: 10 })),
        (11, Action::Drop(Drop { stack: 2, count: 2 })),
        (12, Action::Unequip(Unequip { stack: 1 })),
        (13, Action::Equip(Equip { stack: 2 })),
        (14, Action::UseItem(UseItem { stack: 3 })),
        (15, Action::LeaveParty(LeaveParty::default())),
        (0, Action::MoveTo(MoveTo { destination: Some(Cell::new(255, 255).centre().into()) })),
        (0, Action::Walk(Walk { direction: 90 })),
        (0, Action::Stop(Stop::default())),
        (0, Action::UseSkill(UseSkill { skill: "no such skill".into(), aim: None })),
        (0, Action::Respawn(Respawn {})),
        (0, Action::Custom(Custom::new("no such request", []))),
        (
            0,
            Action::Chat(Chat {
                channel: ChatChannel::Whisper.into(),
                text: "안녕".into(),
                to: "하늘".into(),
            }),
        ),
        (0, Action::LogOut(LogOut {})),
    ];
    requests.extend((1..).zip(actions).map(|(number, (operation, action))| {
        (Request::Command(Command { number, operation, action: Some(action) }), is_result)
    }));
    requests.last_mut().unwrap().1 = |it| matches!(it, Body::Disconnect(_));
    requests
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match (entry.path(), to.join(entry.file_name())) {
            (from, to) if from.is_dir() => copy_folder(&from, &to),
            (from, to) => _ = fs::copy(from, to).unwrap(),
        }
    }
}
