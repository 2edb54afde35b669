//! A gateway to a small world in which each player is alone but for one wolf.

use std::{
    io,
    sync::{Arc, Mutex},
    time::Instant,
};

use prost::Message;
use sha2::{Digest, Sha256};
use tessera_client::{
    Cell, Grid, Motion, Point,
    proto::{client_envelope::Body as Request, command::Action, server_message::Body, *},
};
use tessera_proto::{PROTOCOL_VERSION, frame};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
};

pub const YOU: u64 = 1;
pub const WOLF: u64 = 2;
pub const START: Cell = Cell::new(3, 3);
/// Cluster time when a connection opens.
pub const EPOCH_MS: u64 = 1_000_000_000;
const CHUNK_BYTES: usize = 40;

/// Changes the honest answers to a request. An envelope that ends in a `Disconnect` is the last.
pub type Tamper = fn(&Request, &mut Vec<Body>);

pub fn honest(_: &Request, _: &mut Vec<Body>) {}

/// The last row is a wall, until the first reload.
pub fn grid(edition: u64) -> Grid {
    Grid::from_fn(30, 30, |cell| cell.y < 29 || edition > 1)
}

pub fn action(request: &Request) -> Option<&Action> {
    let Request::Command(command) = request else { return None };
    command.action.as_ref()
}

pub fn enter(entity: u64, archetype: &str, motion: &Motion) -> Body {
    let (archetype, motion) = (archetype.into(), Some(motion.into()));
    Body::Enter(Enter { entity, archetype, motion, properties: Vec::new() })
}

pub fn disconnect(reason: DisconnectReason) -> Body {
    Body::Disconnect(Disconnect { reason: reason.into(), detail: String::new(), retry: true })
}

pub fn refused(reason: Refusal) -> Body {
    Body::Refused(Refused { reason: reason.into(), detail: "no".into() })
}

pub struct Gateway {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
    edition: watch::Sender<u64>,
}

impl Gateway {
    /// Serves until the test's runtime ends.
    pub async fn start(tamper: Tamper) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let (log, edition) = (requests.clone(), watch::Sender::new(1));
        let editions = edition.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(serve(socket, tamper, log.clone(), editions.subscribe()));
            }
        });
        Self { address, requests, edition }
    }

    /// Opens the last row, and puts a wolf there.
    pub fn reload(&self) {
        self.edition.send_modify(|edition| *edition += 1);
    }

    /// All that any client has sent.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

async fn serve(
    mut socket: TcpStream,
    tamper: Tamper,
    log: Arc<Mutex<Vec<Request>>>,
    mut edition: watch::Receiver<u64>,
) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut world = World::new(*edition.borrow_and_update());
    let mut answers = vec![world.welcome()];
    loop {
        let is_last = matches!(answers.last(), Some(Body::Disconnect(_)));
        let messages = answers.into_iter().map(|body| ServerMessage { body: Some(body) }).collect();
        let mut bytes = Vec::new();
        frame::put(&ServerEnvelope { messages }, &mut bytes);
        socket.write_all(&bytes).await?;
        if is_last {
            // Closing with input unread would reset the connection.
            return tokio::io::copy(&mut socket, &mut tokio::io::sink()).await.map(drop);
        }
        let mut first_byte = [0];
        tokio::select! {
            Ok(()) = edition.changed() => {
                answers = world.reload(*edition.borrow_and_update());
                continue;
            }
            _ = socket.peek(&mut first_byte) => {}
        }
        let mut envelope = vec![0; socket.read_u32_le().await? as usize];
        socket.read_exact(&mut envelope).await?;
        let request = ClientEnvelope::decode(&envelope[..]).unwrap().body.unwrap();
        answers = world.answer(&request);
        tamper(&request, &mut answers);
        log.lock().unwrap().push(request);
    }
}

struct World {
    opened_at: Instant,
    /// The manifest and the map.
    assets: [Vec<u8>; 3],
    edition: u64,
    motion: Motion,
    has_entered: bool,
}

impl World {
    fn new(edition: u64) -> Self {
        let map =
            Map { width: 30, height: 30, walkable: grid(edition).to_bits(), ..Map::default() }
                .encode_to_vec();
        let map_hash = Sha256::digest(&map).to_vec();
        let spaces =
            vec![Space { key: "field".into(), map_hash, view_range_cells: 32, ..Space::default() }];
        let archetypes = [("hero", ArchetypeKind::Player), ("wolf", ArchetypeKind::Monster)].map(
            |(key, kind)| Archetype {
                key: key.into(),
                kind: kind.into(),
                name: key.into(),
                ..Archetype::default()
            },
        );
        let manifest = Manifest {
            world: "fake".into(),
            spaces,
            archetypes: archetypes.into(),
            ..Manifest::default()
        };
        let motion = Motion::resting(EPOCH_MS, START.centre(), 0);
        let assets = [manifest.encode_to_vec(), map, texts().encode_to_vec()];
        Self { opened_at: Instant::now(), assets, edition, motion, has_entered: false }
    }

    fn reload(&mut self, edition: u64) -> Vec<Body> {
        (self.assets, self.edition) = (Self::new(edition).assets, edition);
        let content_hash = Sha256::digest(&self.assets[0]).to_vec();
        let mut news = if self.has_entered { self.snapshot() } else { Vec::new() };
        news.push(Body::ContentChanged(ContentChanged { content_hash, edition }));
        news
    }

    fn snapshot(&self) -> Vec<Body> {
        let (space, edition) = ("field".into(), self.edition);
        let lair = if edition > 1 { Cell::new(0, 29) } else { START };
        vec![
            Body::ViewReset(ViewReset { you: YOU, space, node: 1, edition, instance: 0 }),
            enter(YOU, "hero", &self.motion),
            enter(WOLF + edition - 1, "wolf", &Motion::resting(EPOCH_MS, lair.centre(), 0)),
            Body::ViewComplete(ViewComplete {}),
        ]
    }

    fn now_ms(&self) -> u64 {
        EPOCH_MS + self.opened_at.elapsed().as_millis() as u64
    }

    fn welcome(&self) -> Body {
        Body::Welcome(Welcome {
            protocol_version: PROTOCOL_VERSION,
            content_hash: Sha256::digest(&self.assets[0]).to_vec(),
            time_ms: self.now_ms(),
            tick_ms: 50,
            edition: self.edition,
        })
    }

    fn answer(&mut self, request: &Request) -> Vec<Body> {
        let now_ms = self.now_ms();
        match request {
            Request::Hello(_) | Request::Pong(_) => Vec::new(),
            &Request::Ping(Ping { sent_ms: ping_sent_ms }) => {
                vec![Body::Pong(Pong { ping_sent_ms, received_ms: now_ms, sent_ms: now_ms })]
            }
            Request::LogIn(_) => vec![
                Body::Queued(Queued { place: 1 }),
                Body::LoggedIn(LoggedIn { account: 5, characters: Vec::new() }),
            ],
            Request::EnterWorld(_) => {
                self.has_entered = true;
                let character =
                    Some(Character { id: 6, name: "Ada".into(), ..Character::default() });
                [vec![Body::Entered(Entered { character, resume: None })], self.snapshot()].concat()
            }
            Request::FetchAsset(fetch) => vec![self.chunk(fetch)],
            Request::Command(command) => self.obey(command),
            _ => vec![refused(Refusal::OutOfTurn)],
        }
    }

    fn chunk(&self, fetch: &FetchAsset) -> Body {
        let asset = self.assets.iter().find(|asset| Sha256::digest(asset)[..] == fetch.hash);
        let Some(asset) = asset else { return refused(Refusal::NoSuchAsset) };
        let data = asset.iter().skip(fetch.offset as usize).take(CHUNK_BYTES).copied().collect();
        let (hash, total_bytes) = (fetch.hash.clone(), asset.len() as u64);
        Body::AssetChunk(AssetChunk { hash, offset: fetch.offset, total_bytes, data })
    }

    fn obey(&mut self, command: &Command) -> Vec<Body> {
        let result = |code: ResultCode, position| {
            Body::Result(CommandResult { number: command.number, code: code.into(), position })
        };
        let (motion, position) = match command.action.as_ref().unwrap() {
            Action::MoveTo(move_to) => {
                let goal = Point::from(move_to.destination.unwrap());
                if !grid(self.edition).is_walkable(goal.cell()) {
                    return vec![result(ResultCode::OffMap, None)];
                }
                (self.motion.then_walk(self.now_ms(), vec![goal], 1280), None)
            }
            Action::Stop(stop) => {
                let motion = self.motion.then_stop(self.now_ms(), stop.facing() as u16);
                (motion.clone(), Some(motion.start.into()))
            }
            Action::LogOut(_) => {
                return vec![result(ResultCode::Ok, None), disconnect(DisconnectReason::LoggedOut)];
            }
            _ => return vec![result(ResultCode::UnknownCommand, None)],
        };
        self.motion = motion;
        let update =
            Update { entity: YOU, motion: Some((&self.motion).into()), properties: vec![] };
        vec![Body::Update(update), result(ResultCode::Ok, position)]
    }
}

pub fn texts() -> Texts {
    let phrase = Phrase { original: "Hello".into(), translation: "Olá".into() };
    Texts { entries: Vec::new(), phrases: vec![phrase] }
}
