//! Connections that misbehave, each in one way, and come back whenever they are dropped. The
//! benchmark `abuse` uses them too.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use prost::Message;
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        ClientEnvelope, Command, DisconnectReason, EnterWorld, FetchAsset, Hello, LogIn, MoveTo,
        ResultCode, ServerEnvelope, client_envelope::Body as Request, command::Action,
        server_message::Body,
    },
    frame,
};
use tessera_world::Cell;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    runtime::{Builder, Runtime},
    time::sleep,
};

const PAUSE_BEFORE_RETURN: Duration = Duration::from_millis(250);
/// Those that keep a pace send a batch this often.
const BATCH_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AbusiveClient {
    /// Random bytes, in frames of a sound length.
    Garbage,
    HugeLength,
    ByteASecond,
    /// Plays, and sends walks to anywhere as fast as its socket takes them.
    Flood,
    /// The same at 800 a second, which is too few to be dropped for.
    SteadyFlood,
    /// Plays, asks for the manifest 800 times a second, and reads nothing.
    NeverReads,
}

impl AbusiveClient {
    pub const ALL: [Self; 6] = [
        Self::Garbage,
        Self::HugeLength,
        Self::ByteASecond,
        Self::Flood,
        Self::SteadyFlood,
        Self::NeverReads,
    ];
}

/// What the gateway did about an abusive client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Refused(ResultCode),
    Disconnected(DisconnectReason),
    /// With no word that the abusive client read.
    Closed,
}

pub type Answers = BTreeMap<(AbusiveClient, Answer), u64>;

/// They go when it is dropped.
pub struct AbusiveClients {
    answers: Arc<Mutex<Answers>>,
    _runtime: Runtime,
}

impl AbusiveClients {
    /// On a map of at least `side_cells` both ways.
    pub fn start(game: &str, abusive_clients: &[AbusiveClient], side_cells: i32) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let answers = Arc::<Mutex<Answers>>::default();
        for (index, &client) in abusive_clients.iter().enumerate() {
            let (game, answers) = (game.to_owned(), answers.clone());
            runtime.spawn(Connector { client, index, game, side_cells, answers }.run());
        }
        Self { answers, _runtime: runtime }
    }

    pub fn answers(&self) -> Answers {
        self.answers.lock().unwrap().clone()
    }
}

struct Connector {
    client: AbusiveClient,
    index: usize,
    game: String,
    side_cells: i32,
    answers: Arc<Mutex<Answers>>,
}

impl Connector {
    async fn run(self) {
        loop {
            self.note(self.visit().await.map_or(Answer::Closed, Answer::Disconnected));
            sleep(PAUSE_BEFORE_RETURN).await;
        }
    }

    fn note(&self, answer: Answer) {
        *self.answers.lock().unwrap().entry((self.client, answer)).or_default() += 1;
    }

    async fn visit(&self) -> io::Result<DisconnectReason> {
        let (reader, mut writer) = TcpStream::connect(&self.game).await?.into_split();
        let mut reader = BufReader::new(reader);
        let welcomed =
            |body| if let Body::Welcome(it) = body { Some(it.content_hash) } else { None };
        let manifest = hear(&mut reader, welcomed).await?;
        writer
            .write_all(&framed([Request::Hello(Hello { protocol_version: PROTOCOL_VERSION })]))
            .await?;
        if matches!(
            self.client,
            AbusiveClient::Flood | AbusiveClient::SteadyFlood | AbusiveClient::NeverReads
        ) {
            let (method, credential) = ("guest".into(), format!("Pest {}", self.index));
            let log_in = Request::LogIn(LogIn { method, credential, ..LogIn::default() });
            writer.write_all(&framed([log_in])).await?;
            hear(&mut reader, |body| matches!(body, Body::LoggedIn(_)).then_some(())).await?;
            writer.write_all(&framed([Request::EnterWorld(EnterWorld::default())])).await?;
            hear(&mut reader, |body| matches!(body, Body::ViewComplete(_)).then_some(())).await?;
        }
        let last_word = |body| match body {
            Body::Disconnect(disconnect) => Some(disconnect.reason()),
            Body::Result(result) if result.code() != ResultCode::Ok => {
                self.note(Answer::Refused(result.code()));
                None
            }
            _ => None,
        };
        tokio::select! {
            biased;
            reason = hear(&mut reader, last_word), if self.client != AbusiveClient::NeverReads => reason,
            Err(error) = self.misbehave(&mut writer, manifest) => Err(error),
        }
    }

    async fn misbehave(
        &self,
        writer: &mut OwnedWriteHalf,
        manifest: Vec<u8>,
    ) -> io::Result<Infallible> {
        let (mut rng, mut number) = (fastrand::Rng::new(), 0);
        let mut walk = |rng: &mut fastrand::Rng| {
            let goal = Cell::new(rng.i32(0..self.side_cells), rng.i32(0..self.side_cells));
            let action = Some(Action::MoveTo(MoveTo { destination: Some(goal.centre().into()) }));
            number += 1;
            Request::Command(Command { number, action, operation: 0 })
        };
        let fetch = Request::FetchAsset(FetchAsset { hash: manifest, offset: 0 });
        loop {
            let (bytes, pause) = match self.client {
                AbusiveClient::Garbage => {
                    let garbage = (0..4096).map(|_| rng.u8(..));
                    (4096u32.to_le_bytes().into_iter().chain(garbage).collect(), Duration::ZERO)
                }
                AbusiveClient::HugeLength => (vec![0xff; 4096], Duration::ZERO),
                AbusiveClient::ByteASecond => {
                    for byte in [200, 0, 0, 0].into_iter().chain([0; 200]) {
                        writer.write_all(&[byte]).await?;
                        sleep(Duration::from_secs(1)).await;
                    }
                    continue;
                }
                AbusiveClient::Flood => (framed((0..256).map(|_| walk(&mut rng))), Duration::ZERO),
                AbusiveClient::SteadyFlood => {
                    (framed((0..40).map(|_| walk(&mut rng))), BATCH_INTERVAL)
                }
                AbusiveClient::NeverReads => (framed(vec![fetch.clone(); 40]), BATCH_INTERVAL),
            };
            writer.write_all(&bytes).await?;
            sleep(pause).await;
        }
    }
}

fn framed(requests: impl IntoIterator<Item = Request>) -> Vec<u8> {
    let mut bytes = Vec::new();
    requests.into_iter().for_each(|it| frame::put(&ClientEnvelope { body: Some(it) }, &mut bytes));
    bytes
}

/// Reads until `wanted` makes something of a message. The rest of that frame is lost.
async fn hear<T>(
    reader: &mut BufReader<OwnedReadHalf>,
    mut wanted: impl FnMut(Body) -> Option<T>,
) -> io::Result<T> {
    loop {
        let mut envelope = vec![0; reader.read_u32_le().await? as usize];
        reader.read_exact(&mut envelope).await?;
        let messages = ServerEnvelope::decode(&envelope[..])?.messages;
        if let Some(found) = messages.into_iter().filter_map(|it| it.body).find_map(&mut wanted) {
            return Ok(found);
        }
    }
}
