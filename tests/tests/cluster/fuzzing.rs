//! The fuzz target `commands`, on its seeds and on random changes to them.

use std::{collections::BTreeSet, env, fs};

use fastrand::Rng;
use prost::Message;
use tessera_proto::client::{client_envelope::Body as Request, command::Action, use_skill::Aim, *};
use tessera_tests::fuzzing::{Kind, Step, play};
use tessera_world::Cell;

const SEEDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fuzz/seeds/commands");
const ADA: bool = false;
const BO: bool = true;
/// The place of the nearest entity but the player itself.
const NEIGHBOUR: u64 = 2;
/// Places enough for every entity in view.
const EVERYONE: [u64; 7] = [1, 2, 3, 4, 5, 6, 7];

#[derive(Default)]
struct Input(Vec<u8>);

impl Input {
    fn step(mut self, is_second_player: bool, kind: Kind, payload: Vec<u8>) -> Self {
        Step { kind, is_second_player, is_hurried: false, payload }.put(&mut self.0);
        self
    }

    fn act(self, player: bool, actions: impl IntoIterator<Item = Action>) -> Self {
        let acted = actions.into_iter().fold(self, |input, action| {
            let command =
                Command { action: Some(action), operation: input.0.len() as u64 + 1, number: 0 };
            input.step(player, Kind::Command, command.encode_to_vec())
        });
        acted.step(player, Kind::Wait, vec![4])
    }

    fn ask(self, player: bool, requests: impl IntoIterator<Item = Request>) -> Self {
        requests.into_iter().fold(self, |input, request| {
            let envelope = ClientEnvelope { body: Some(request) };
            input.step(player, Kind::Envelope, envelope.encode_to_vec())
        })
    }
}

fn place(x: i32, y: i32) -> Position {
    Cell::new(x, y).centre().into()
}

fn skill(key: &str, aim: Aim) -> Action {
    Action::UseSkill(UseSkill { skill: key.into(), aim: Some(aim) })
}

fn seeds() -> [(&'static str, Input); 7] {
    let offer = || {
        let portions = vec![Portion { stack: 1, count: 1 }];
        Action::OfferTrade(OfferTrade { partner: NEIGHBOUR, portions, gold: 5 })
    };
    let accept = || Action::AcceptTrade(AcceptTrade { offer: 1 });
    let chat = |channel| Action::Chat(Chat { channel, text: "hi".into(), to: "Bo".into() });
    let travel = || Action::Custom(Custom::new("travel", []));
    let walk = Command { action: Some(Action::Walk(Walk { direction: 45 })), ..Command::default() };
    let goods = Input::default()
        .act(ADA, [1, 2].map(|stack| Action::Equip(Equip { stack })))
        .act(ADA, [1, 2].map(|stack| Action::Unequip(Unequip { stack })))
        .act(ADA, [1, 2].map(|stack| Action::UseItem(UseItem { stack })))
        .act(ADA, [Action::Drop(Drop { stack: 1, count: 1 })])
        .act(BO, EVERYONE.map(|entity| Action::PickUp(PickUp { entity })))
        .act(ADA, EVERYONE.map(|entity| Action::Interact(Interact { entity })))
        .act(BO, [Action::Custom(Custom::new("sell", [("count", 2.0.into())]))]);
    let trade = Input::default()
        .act(ADA, [offer()])
        .act(BO, [offer(), accept()])
        .act(ADA, [accept()])
        .act(BO, [offer()])
        .act(ADA, [Action::CancelTrade(CancelTrade { offer: 1 })]);
    let party = Input::default()
        .act(ADA, [Action::Invite(Invite { name: "Bo".into() })])
        .act(BO, [Action::AnswerInvitation(AnswerInvitation { host: 1, accept: true })])
        .act(ADA, [1, 2, 3, 4].map(chat))
        .act(ADA, [travel()])
        .act(BO, [travel(), Action::LeaveParty(LeaveParty::default())])
        .act(ADA, [travel(), Action::LogOut(LogOut {})]);
    let moves = Input::default()
        .act(ADA, [Action::UseDoor(UseDoor { door: "gate".into(), open: true })])
        .act(ADA, [Action::MoveTo(MoveTo { destination: Some(place(78, 3)) })])
        .step(BO, Kind::Burst, walk.encode_to_vec())
        .step(BO, Kind::Wait, vec![30])
        .act(ADA, [Action::Stop(Stop { believed: None, facing: Some(90) })])
        .act(BO, [Action::Stop(Stop { believed: Some(place(1, 1)), facing: None })]);
    let fight = Input::default()
        .act(BO, ["shoot", "blast", "mend"].map(|key| skill(key, Aim::Position(place(34, 8)))))
        .act(ADA, EVERYONE.map(|entity| skill("shove", Aim::Entity(entity))))
        .act(ADA, EVERYONE.map(|entity| skill("smite", Aim::Entity(entity))))
        .act(BO, [Action::Respawn(Respawn {})])
        .act(ADA, [skill("dash", Aim::Position(place(35, 12)))]);
    let say = |text: &str| Action::Chat(Chat { channel: 1, text: text.into(), to: String::new() });
    let creatures = Input::default()
        .act(ADA, ["/vein", "/learn pierce", "no"].map(say))
        .act(BO, [2, 3, 4].map(|entity| Action::Interact(Interact { entity })))
        .act(BO, ["/pet", "/hide"].map(say))
        .act(ADA, ["stun", "pierce"].map(|key| skill(key, Aim::Position(place(34, 8)))))
        .act(BO, [1, 2].map(|entity| skill("bless", Aim::Entity(entity))))
        .act(BO, [travel()]);
    let guest = LogIn { method: "guest".into(), credential: "Cy".into(), ..LogIn::default() };
    let lobby = Input::default()
        .step(BO, Kind::Reconnect, vec![7])
        .step(ADA, Kind::Reconnect, vec![4])
        .step(ADA, Kind::Bytes, vec![4, 0, 0])
        .step(ADA, Kind::Bytes, vec![0, 0x22, 2, 8, 1])
        .ask(
            ADA,
            [
                Request::Resume(Resume { token: vec![7; 56] }),
                Request::LogIn(guest),
                Request::CreateCharacter(CreateCharacter {
                    name: "Di".into(),
                    class: "walker".into(),
                    appearance: "red".into(),
                }),
                Request::ListCharacters(ListCharacters {}),
                Request::DeleteCharacter(DeleteCharacter { character: 4 }),
                Request::FetchAsset(FetchAsset { hash: vec![0; 32], offset: 1 }),
                Request::EnterWorld(EnterWorld { character: 0 }),
                Request::Ping(Ping { sent_ms: 1 }),
                Request::Command(Command { number: 9, ..walk }),
            ],
        );
    [
        ("goods", goods),
        ("trade", trade),
        ("party", party),
        ("moves", moves),
        ("fight", fight),
        ("creatures", creatures),
        ("lobby", lobby),
    ]
}

#[test]
fn the_seeds_have_every_action_applied() {
    let mut applied = BTreeSet::new();
    for (name, Input(input)) in seeds() {
        let path = format!("{SEEDS}/{name}");
        if env::var_os("WRITE_SEEDS").is_some() {
            fs::write(&path, &input).unwrap();
        }
        assert!(fs::read(&path).is_ok_and(|it| it == input), "run with WRITE_SEEDS=1 for {path}");
        applied.extend(play(&input));
    }
    // An action is a field of `Command` that holds a message, as an empty one shows.
    let actions = (1..=u8::MAX).filter_map(|field| {
        let mut bytes = Vec::new();
        prost::encoding::bytes::encode(field.into(), &Vec::new(), &mut bytes);
        Some(Command::decode(&bytes[..]).ok()?.action?.name())
    });
    assert_eq!(applied, actions.collect());
}

#[test]
fn shuffled_and_damaged_steps_break_nothing() {
    let steps = seeds().map(|(_, input)| Vec::from_iter(Step::all_of(&input.0)));
    for seed in 0..env::var("FUZZ_RUNS").map_or(24, |runs| runs.parse().unwrap()) {
        println!("seed {seed}");
        let (mut rng, mut input) = (Rng::with_seed(seed), Vec::new());
        for _ in 0..16 {
            let steps = &steps[rng.usize(..steps.len())];
            for mut step in steps[rng.usize(..steps.len())..].iter().take(6).cloned() {
                step.is_second_player ^= rng.u8(..4) == 0;
                step.is_hurried = rng.bool();
                if rng.u8(..3) == 0 {
                    let index = rng.usize(..step.payload.len());
                    step.payload[index] = rng.u8(..);
                }
                step.put(&mut input);
            }
            let (kind, payload) = (Kind::Reconnect, vec![rng.choice([0, 1, 6, 7]).unwrap()]);
            if rng.bool() {
                Step { kind, is_second_player: rng.bool(), is_hurried: false, payload }
                    .put(&mut input);
            }
        }
        play(&input);
    }
}
