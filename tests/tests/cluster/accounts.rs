use tessera_gateway::core::Rate;
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        Character, CreateCharacter, DeleteCharacter, Hello, ListCharacters, LogIn, LogOut, Refusal,
        client_envelope::Body as Request, command::Action, server_message::Body,
    },
    cluster::{Claim, job, outcome},
};
use tessera_tests::{Cluster, Host, Message, Who};

use crate::{population, two_gateways, two_nodes};

const PASSWORD: &str = "열려라 참깨 1234";

fn password(name: &str, password: &str, register: bool) -> Request {
    let (method, credential) = ("password".into(), password.into());
    Request::LogIn(LogIn { method, credential, name: name.into(), register })
}

/// Asks on a new connection to gateway 1, and gives the account.
fn attempt(cluster: &mut Cluster, address: &str, request: Request) -> Result<u64, Refusal> {
    let who = cluster.connect_from(1, address.parse().unwrap());
    cluster.request(who, Request::Hello(Hello { protocol_version: PROTOCOL_VERSION }));
    let Body::LoggedIn(logged_in) = cluster.ask(who, request)? else { panic!() };
    Ok(logged_in.account)
}

fn list(cluster: &mut Cluster, who: Who) -> Vec<Character> {
    let answer = cluster.ask(who, Request::ListCharacters(ListCharacters {}));
    let Ok(Body::CharacterList(list)) = answer else { panic!("{answer:?}") };
    list.characters
}

fn names(cluster: &mut Cluster, who: Who) -> Vec<String> {
    list(cluster, who).into_iter().map(|character| character.name).collect()
}

fn delete(cluster: &mut Cluster, who: Who, character: u64) -> Result<(), Refusal> {
    cluster.ask(who, Request::DeleteCharacter(DeleteCharacter { character })).map(drop)
}

#[test]
fn a_registered_password_logs_in_on_any_gateway() {
    let mut cluster = two_gateways().start();
    let mut from_home = |request| attempt(&mut cluster, "192.0.2.1", request);
    assert_eq!(from_home(password("하늘Ada", "short", true)), Err(Refusal::BadPassword));
    assert_eq!(from_home(password("하늘Ada", &"a".repeat(129), true)), Err(Refusal::BadPassword));
    assert_eq!(from_home(password("<Ada>", PASSWORD, true)), Err(Refusal::BadName));
    assert_eq!(from_home(password("하늘Ada", PASSWORD, true)), Ok(1));
    assert_eq!(from_home(password("하늘ADA", "another one", true)), Err(Refusal::NameTaken));
    assert_eq!(from_home(password("하늘ADA", PASSWORD, false)), Ok(1));

    let who = cluster.greet(2);
    cluster.ask(who, password("하늘Ada", PASSWORD, false)).unwrap();
    cluster.enter_as(who, 0).unwrap();
    assert_eq!(cluster[who].mirror.player().unwrap().name(), Some("하늘Ada"));

    let guest = cluster.log_in_as_guest(1, "하늘Ada");
    assert_eq!(names(&mut cluster, guest), [""; 0]);
    assert_eq!(cluster.enter_as(guest, 0), Err(Refusal::NameTaken));
}

/// Each pair looks alike as it is written, or in another case.
const LOOK_ALIKES: [(&str, &str); 14] = [
    ("Ada", "\u{410}da"),
    ("Bob", "\u{412}ob"),
    ("Hat", "\u{397}at"),
    ("TOM", "\u{422}\u{41e}\u{41c}"),
    ("cope", "\u{441}\u{43e}\u{440}\u{435}"),
    ("Ian", "lan"),
    ("Bill", "BiII"),
    ("WILL", "Wi11"),
    ("McDonald", "MCDonaId"),
    ("Admin", "ADMlN"),
    ("Marnie", "MAMIE"),
    ("bot10", "botlO"),
    ("Noon", "n00n"),
    ("\u{30ab}ナ", "\u{529b}ナ"),
];

#[test]
fn names_that_look_alike_are_one_name_for_characters_and_for_accounts() {
    for is_swapped in [false, true] {
        let mut cluster = two_nodes().start();
        for (index, (one, other)) in LOOK_ALIKES.into_iter().enumerate() {
            let (first, second) = if is_swapped { (other, one) } else { (one, other) };
            let who = cluster.log_in_as_guest(1, first);
            let character = cluster.create_character(who, first, "").unwrap();
            let rival = cluster.log_in_as_guest(1, &format!("rival {index}"));
            assert_eq!(
                cluster.create_character(rival, second, ""),
                Err(Refusal::NameTaken),
                "{second}"
            );
            delete(&mut cluster, who, character).unwrap();
            cluster.create_character(rival, second, "").unwrap();

            let mut ask = |request| attempt(&mut cluster, &format!("192.0.2.{index}"), request);
            let (method, credential) = ("guest".into(), second.into());
            let guest = Request::LogIn(LogIn { method, credential, ..LogIn::default() });
            assert_eq!(ask(guest), Err(Refusal::NameTaken), "{second}");
            if index < 2 {
                ask(password(first, PASSWORD, true)).unwrap();
                assert_eq!(ask(password(second, PASSWORD, true)), Err(Refusal::NameTaken));
                assert_eq!(ask(password(second, PASSWORD, false)), Err(Refusal::BadCredential));
            }
        }
    }
}

#[test]
fn ordinary_names_of_every_script_are_told_apart_and_none_may_spill() {
    let mut cluster = two_nodes().start();
    let names = "Kai Kal Ali All Mia Zoe Zoë Ray Yar Nina Vina 하늘 하눌 바다 さくら サクラ 桜 王伟 王玮 \
        Иван Иванна Вера Нина Тина Νίκος Μαρία محمد محمود أحمد שרה שירה अनिल सुनील สมชาย Nguyễn Nguyên";
    for name in names.split(' ') {
        let who = cluster.log_in_as_guest(1, name);
        assert!(cluster.create_character(who, name, "").is_ok(), "{name}");
    }
    let (who, tall) = (cluster.log_in_as_guest(1, "Cy"), format!("Z{}", "\u{301}".repeat(20)));
    for name in [&tall, "\u{93f}"] {
        assert_eq!(cluster.create_character(who, name, ""), Err(Refusal::BadName));
        let registration = password(name, PASSWORD, true);
        assert_eq!(attempt(&mut cluster, "192.0.2.1", registration), Err(Refusal::BadName));
    }
    for appearance in [tall, "a\u{202e}b".into()] {
        let create = CreateCharacter { name: "Cy".into(), class: String::new(), appearance };
        assert_eq!(cluster.ask(who, Request::CreateCharacter(create)), Err(Refusal::BadAppearance));
    }
}

#[test]
fn an_unknown_name_takes_the_same_steps_and_answer_as_a_wrong_password() {
    let mut cluster = two_nodes().start();
    attempt(&mut cluster, "192.0.2.1", password("Ada", PASSWORD, true)).unwrap();
    let [wrong, unknown] = ["Ada", "Nobody"].map(|name| {
        let who = cluster.greet(1);
        cluster.network.log = Some(Vec::new());
        let answer = cluster.ask(who, password(name, "not the password", false));
        assert_eq!(answer, Err(Refusal::BadCredential));
        let log = cluster.network.log.take().unwrap().into_iter();
        let log = log.filter(|(from, ..)| *from == Host::Gateway(1)).map(|(_, to, _)| to);
        let steps = Vec::from_iter(log.filter(|to| matches!(to, Host::Database | Host::Checker)));
        (steps, cluster[who].messages.last().unwrap().1.clone())
    });
    assert_eq!(wrong.0, [Host::Database, Host::Checker]);
    assert_eq!(wrong, unknown);
}

#[test]
fn guesses_at_an_account_are_limited_from_all_addresses_and_successes_are_free() {
    let mut setup = two_nodes();
    setup.gateway.attempts_per_account = Rate::per_minute(2);
    let mut cluster = setup.start();
    attempt(&mut cluster, "192.0.2.1", password("Ada", PASSWORD, true)).unwrap();
    for _ in 0..3 {
        assert_eq!(attempt(&mut cluster, "192.0.2.1", password("Ada", PASSWORD, false)), Ok(1));
    }
    // These are still being checked when the next comes.
    cluster.network.hold(Host::Gateway(1), Host::Checker);
    for name in ["Ada", "ADA"] {
        let who = cluster.greet(1);
        cluster.request(who, password(name, "a guess", false));
    }
    cluster.run_ms(100);
    let right = || password("Ada", PASSWORD, false);
    assert_eq!(attempt(&mut cluster, "192.0.2.9", right()), Err(Refusal::TooManyAttempts));
    cluster.network.release_all();
    cluster.run_ms(30_000);
    assert_eq!(attempt(&mut cluster, "192.0.2.9", right()), Ok(1));
}

#[test]
fn guesses_and_registrations_from_an_address_are_limited_unless_it_is_exempt() {
    for exempt_loopback in [false, true] {
        let mut setup = two_nodes();
        setup.gateway.attempts_per_address = Rate::per_minute(1);
        setup.gateway.exempt_loopback = exempt_loopback;
        let mut cluster = setup.start();
        attempt(&mut cluster, "192.0.2.1", password("Ada", PASSWORD, true)).unwrap();
        for (index, (address, is_limited)) in [
            ("::ffff:192.0.2.1", true),
            ("2001:db8::1", false),
            ("2001:db8::2", true),
            ("2001:db8:0:1::1", false),
            ("127.0.0.1", false),
            ("127.0.0.1", !exempt_loopback),
        ]
        .into_iter()
        .enumerate()
        {
            let answer = attempt(&mut cluster, address, password(&format!("P{index}"), "", false));
            let refusal =
                if is_limited { Refusal::TooManyAttempts } else { Refusal::BadCredential };
            assert_eq!(answer, Err(refusal), "{address}");
        }
    }
}

#[test]
fn a_method_that_is_off_is_refused() {
    let mut setup = two_nodes();
    (setup.gateway.guests, setup.gateway.registration) = (false, false);
    let mut cluster = setup.start();
    let by = |method: &str| {
        Request::LogIn(LogIn {
            method: method.into(),
            credential: "Ada".into(),
            ..LogIn::default()
        })
    };
    for request in [by("guest"), by("jwt"), password("Ada", PASSWORD, true)] {
        assert_eq!(attempt(&mut cluster, "192.0.2.1", request), Err(Refusal::MethodNotOffered));
    }
}

#[test]
fn characters_are_created_within_the_rules_and_chosen() {
    let mut setup = two_nodes();
    setup.gateway.characters_max = 2;
    let mut cluster = setup.start();
    let [ada, bo] = ["Ada", "Bo"].map(|name| cluster.log_in_as_guest(1, name));
    let looking = |appearance: &str| {
        let (name, class) = ("한글".into(), "walker".into());
        Request::CreateCharacter(CreateCharacter { name, class, appearance: appearance.into() })
    };
    assert_eq!(cluster.create_character(ada, "", ""), Err(Refusal::BadName));
    assert_eq!(cluster.create_character(ada, "Cy", "rat"), Err(Refusal::NoSuchClass));
    assert_eq!(cluster.ask(ada, looking(&"a".repeat(257))), Err(Refusal::BadAppearance));
    assert_eq!(cluster.ask(ada, looking("a\0")), Err(Refusal::BadAppearance));
    let first = cluster.create_character(ada, "Cy", "").unwrap();
    cluster.ask(ada, looking("hair=red")).unwrap();
    assert_eq!(cluster.create_character(ada, "Di", ""), Err(Refusal::TooManyCharacters));
    let in_jamo = "\u{1112}\u{1161}\u{11ab}글";
    assert_eq!(cluster.create_character(bo, in_jamo, ""), Err(Refusal::NameTaken));

    let listed = list(&mut cluster, ada);
    let shown = listed.iter().map(|it| [&it.name, &it.class, &it.appearance]);
    assert_eq!(Vec::from_iter(shown), [["Cy", "walker", ""], ["한글", "walker", "hair=red"]]);
    assert_eq!(cluster.enter_as(bo, first), Err(Refusal::NoSuchCharacter));
    cluster.enter_as(ada, listed[1].id).unwrap();
    assert_eq!(cluster[ada].mirror.player().unwrap().name(), Some("한글"));
    let (node, _) = cluster.owners_of(cluster.entity_of(ada))[0];
    let claim = job::Kind::Claim(Claim { node, character: listed[1].id, take: None });
    let outcome::Kind::Claimed(claimed) = cluster.apply(claim) else { panic!() };
    assert_eq!([claimed.class, claimed.appearance], ["walker", "hair=red"]);
}

#[test]
fn a_character_is_deleted_only_by_its_account_and_out_of_the_world() {
    let mut cluster = two_nodes().start();
    let playing = cluster.enter("Ada");
    let (character, token) = (cluster.character_of(playing), cluster[playing].resume_token());
    let [ada, bo] = ["Ada", "Bo"].map(|name| cluster.log_in_as_guest(1, name));
    assert_eq!(delete(&mut cluster, ada, character), Err(Refusal::InWorld));
    cluster.close(playing);
    cluster.run_ms(1000);
    assert_eq!(delete(&mut cluster, ada, character), Err(Refusal::InWorld));
    cluster.run_ms(31_000);
    assert_eq!(delete(&mut cluster, bo, character), Err(Refusal::NoSuchCharacter));
    assert_eq!(delete(&mut cluster, ada, character), Ok(()));

    assert_eq!(names(&mut cluster, ada), [""; 0]);
    assert_eq!(cluster.enter_as(ada, character), Err(Refusal::NoSuchCharacter));
    assert_eq!(cluster.resume(1, &token), Err(Refusal::SessionOver));
    assert!(cluster.create_character(bo, "ADA", "").unwrap() > character);
    let audit = cluster.database.audit_now().unwrap();
    assert_eq!((audit.characters, audit.discrepancies), (2, 0));
}

#[test]
fn a_character_that_is_deleted_on_its_way_in_never_arrives() {
    let mut cluster = two_gateways().start();
    let manager = cluster.log_in_as_guest(2, "Ada");
    let character = cluster.create_character(manager, "Ada", "").unwrap();
    [1, 2].map(Host::Zone).into_iter().for_each(|it| cluster.network.hold(it, Host::Database));
    let entering = cluster.start_entering(1, "Ada");
    cluster.run_ms(500);
    assert_eq!(delete(&mut cluster, manager, character), Ok(()));
    cluster.network.release_all();
    cluster.ending(entering);
    assert_eq!(population(&cluster), (0, 0));
}

#[test]
fn late_repeats_of_all_an_accounts_jobs_change_nothing() {
    let mut cluster = two_nodes().start();
    cluster.network.log = Some(Vec::new());
    let ada = cluster.greet(1);
    cluster.ask(ada, password("Ada", PASSWORD, true)).unwrap();
    let [kept, gone] =
        ["Kept", "Gone"].map(|name| cluster.create_character(ada, name, "").unwrap());
    assert_eq!(cluster.create_character(ada, "GONE", ""), Err(Refusal::NameTaken));
    delete(&mut cluster, ada, gone).unwrap();
    cluster.enter_as(ada, kept).unwrap();
    let resumed = cluster.resume(1, &cluster[ada].resume_token()).unwrap();
    let manager = cluster.greet(1);
    cluster.ask(manager, password("Ada", PASSWORD, false)).unwrap();
    assert_eq!(delete(&mut cluster, manager, kept), Err(Refusal::InWorld));
    cluster.command(resumed, Action::LogOut(LogOut {}));
    cluster.ending(resumed);
    let later = cluster.create_character(manager, "Later", "").unwrap();
    cluster.enter_as(manager, later).unwrap();

    for (from, _, message) in cluster.network.log.take().unwrap() {
        if let (Host::Gateway(_), Message::Jobs(jobs)) = (from, message) {
            jobs.into_iter().for_each(|(_, job)| _ = cluster.apply(job.kind.unwrap()));
        }
    }
    cluster.run_ms(2000);
    assert!(cluster[manager].is_open);
    let again = cluster.greet(1);
    cluster.ask(again, password("Ada", PASSWORD, false)).unwrap();
    assert_eq!(names(&mut cluster, again), ["Kept", "Later"]);
    cluster.resume(1, &cluster[manager].resume_token()).unwrap();
}
