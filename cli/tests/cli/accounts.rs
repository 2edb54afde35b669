//! Logging in, resuming and chatting, against real gateways.

use std::{fmt::Debug, fs};

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use rustix::process::Signal;
use serde_json::json;
use tessera_client::{
    Client, Error, Event,
    proto::{ChatChannel, Refusal, ResultCode},
};
use tokio::time::timeout;

use crate::harness::{Cluster, PATIENCE, Sandbox};

const DEV: &str = "dev --map open.map --monsters 0 --zone-nodes 1 --config a.toml";
const PASSWORD: &str = "열려라 참깨 sesame";
const SECRET: &str = "a secret that only this test uses";
const JWT: &str =
    "jwt.algorithm = 'HS256'\njwt.key_file = 'key'\njwt.issuer = 'i'\njwt.audience = 'a'";

fn sandbox(settings: &str) -> Sandbox {
    let settings = format!("telemetry.log = 'debug'\n{settings}");
    Sandbox::new().with_open_map(32, 32).with("a.toml", &settings)
}

#[track_caller]
pub fn play<T>(work: impl Future<Output = Result<T, Error>>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { timeout(PATIENCE, work).await }).expect("the player hangs").unwrap()
}

#[track_caller]
pub fn refusal(answer: Result<impl Debug, Error>) -> (Refusal, String) {
    match answer {
        Err(Error::Refused { reason, detail }) => (reason, detail),
        other => panic!("{other:?}"),
    }
}

async fn guest(game: &str, name: &str) -> Result<Client, Error> {
    let mut client = Client::connect(game).await?;
    client.log_in_as_guest(name).await?;
    client.enter_world().await?;
    Ok(client)
}

async fn next_line(client: &mut Client) -> Result<(ChatChannel, String), Error> {
    loop {
        if let Event::Chat(line) = client.next_event().await? {
            return Ok((line.channel(), format!("{}: {}", line.from, line.text)));
        }
    }
}

#[test]
fn a_password_its_characters_and_a_resume_token_outlast_a_restart() {
    let sandbox = sandbox("");
    let mut cluster = Cluster::start(&sandbox, DEV);
    let (kept, token) = play(async {
        let mut client = Client::connect(cluster.game()).await?;
        let unknown = refusal(client.log_in_with_password("Ada", PASSWORD).await);
        assert_eq!(unknown.0, Refusal::BadCredential);
        client.register("Ada", PASSWORD).await?;
        let gone = client.create_character("Gone", "", "").await?;
        let kept = client.create_character("하늘", "", "hair=red").await?;
        client.delete_character(gone.id).await?;
        assert_eq!(client.characters().await?, std::slice::from_ref(&kept));
        assert_eq!(client.enter_world().await?, kept);
        Ok((kept, client.resume_token().unwrap().to_vec()))
    });
    assert!(cluster.end(Signal::TERM).success());
    assert!(!cluster.log().contains("sesame") && !cluster.log().contains("$argon2"));
    let stored = fs::read(sandbox.path("tessera-data/tessera.sqlite")).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("$argon2id$") && !stored.contains("sesame"));

    let cluster = Cluster::start(&sandbox, DEV);
    play(async {
        assert_eq!(Client::connect(cluster.game()).await?.resume(&token).await?, kept);
        let mut client = Client::connect(cluster.game()).await?;
        let wrong = refusal(client.log_in_with_password("Ada", "not the password").await);
        assert_eq!(wrong.0, Refusal::BadCredential);
        assert_eq!(client.log_in_with_password("ADA", PASSWORD).await?.characters, [kept]);
        Ok(())
    });
}

#[test]
fn a_token_of_the_studio_logs_in_and_its_chosen_claim_names_the_first_character() {
    let sandbox = sandbox(&format!("gateway.guests = false\n{JWT}\njwt.name_claim = 'name'"))
        .with("key", SECRET);
    let cluster = Cluster::start(&sandbox, DEV);
    let token = |subject: &str, name: &str, exp: u64| {
        let claims = json!({"sub": subject, "name": name, "iss": "i", "aud": "a", "exp": exp});
        let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
        jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
    };
    let soon = get_current_timestamp() + 3600;
    play(async {
        let mut client = Client::connect(cluster.game()).await?;
        assert_eq!(refusal(client.log_in_as_guest("Ada").await).0, Refusal::MethodNotOffered);
        let expired = refusal(client.log_in_with_jwt(&token("1", "Ada", 1)).await);
        assert_eq!(expired, (Refusal::BadCredential, "the token has expired".into()));
        let account = client.log_in_with_jwt(&token("1", "하늘", soon)).await?.account;
        assert_eq!(client.enter_world().await?.name, "하늘");

        let mut renamed = Client::connect(cluster.game()).await?;
        assert_eq!(renamed.log_in_with_jwt(&token("1", "Ada", soon)).await?.account, account);

        let mut nameless = Client::connect(cluster.game()).await?;
        nameless.log_in_with_jwt(&token("2", "bo@example.com", soon)).await?;
        let (reason, detail) = refusal(nameless.enter_world().await);
        assert!(reason == Refusal::NoSuchCharacter && detail.contains("name_claim"), "{detail}");
        nameless.create_character("Bo", "", "").await?;
        assert_eq!(nameless.enter_world().await?.name, "Bo");
        Ok(())
    });
    assert!(!cluster.log().contains(SECRET) && !cluster.log().contains("eyJ"));
}

#[test]
fn a_bad_key_is_refused_at_the_start_in_one_line() {
    let sandbox = sandbox(JWT).with("key", "sesame");
    let output = sandbox.command(DEV).args(["--port", "0"]).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), error.lines().count()), (Some(1), 1), "{error}");
    assert!(error.ends_with("jwt.key_file: key: a secret has at least 32 bytes\n"), "{error}");
}

#[test]
fn chat_and_a_resume_cross_from_one_gateway_to_another() {
    let sandbox = sandbox("supervisor.gateways = 2");
    let cluster = Cluster::start(&sandbox, DEV);
    let [one, two] = cluster.addresses("game")[..] else { panic!() };
    play(async {
        let (mut ada, mut sky) = (guest(one, "Ada").await?, guest(two, "하늘").await?);
        loop {
            let sent = ada.whisper("하늘", "안녕하세요").await;
            assert_eq!(
                next_line(&mut sky).await?,
                (ChatChannel::Whisper, "Ada: 안녕하세요".into())
            );
            // On a machine that stalls, a receipt may come after the sender has given up.
            if sent.is_ok() {
                break;
            }
        }
        let lost = ada.whisper("Nobody", "hello").await;
        assert!(matches!(lost, Err(Error::Rejected(ResultCode::NoTarget))), "{lost:?}");
        sky.say_to_world("모두 안녕").await?;
        for client in [&mut ada, &mut sky] {
            assert_eq!(next_line(client).await?, (ChatChannel::World, "하늘: 모두 안녕".into()));
        }

        let mut resumed = Client::connect(two).await?;
        resumed.resume(ada.resume_token().unwrap()).await?;
        assert_eq!(resumed.view().you(), ada.view().you());
        Ok(())
    });
}
