//! What the real client draws, 60 times a second, over a slow link.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use fastrand::Rng;
use tessera_client::{Content, Download, Event, Pose, Reply, Session};
use tessera_proto::{
    client::{EnterWorld, MoveTo, Stop, Walk, client_envelope::Body as Request, command::Action},
    stored::CharacterState,
};
use tessera_tests::{Cluster, Host, Message, TestWorld, Who, guest};
use tessera_world::{Cell, Point, SUBCELLS_PER_CELL};

use crate::split_at_64;

/// Each way, between a client and its gateway.
const DELAY_MS: u64 = 150;
/// On every wire, those inside the cluster too.
const JITTER_MS: u64 = 30;
const FRAMES_PER_SECOND: u64 = 60;
const CELLS_PER_SECOND: f64 = 5.0;
/// Long enough to get to the other side of the border, and to be handed off.
const CROSSING_SECONDS: u64 = 10;

/// Real sessions on the simulated cluster.
struct Stage {
    cluster: Cluster,
    players: Vec<(Who, Session)>,
    origin: Instant,
}

impl Stage {
    fn new(seed: u64) -> Self {
        let mut setup = split_at_64(TestWorld::open(128, 64, 48));
        setup.seed = seed;
        let mut cluster = setup.start();
        (cluster.network.jitter_ms, cluster.network.log) = (JITTER_MS, Some(Vec::new()));
        Self { cluster, players: Vec::new(), origin: Instant::now() }
    }

    fn now(&self) -> Instant {
        self.origin + Duration::from_millis(self.cluster.now_ms - self.cluster.setup.start_ms)
    }

    fn enter_at(&mut self, name: &str, cell: Cell) {
        let (space, position) = ("field".into(), Some(cell.centre().into()));
        self.cluster
            .store_character(name, CharacterState { space, position, ..Default::default() });
        let who = self.cluster.connect(1);
        self.cluster[who].answers_pings = false;
        self.cluster.network.delay(who.host(), Host::Gateway(1), DELAY_MS);
        self.cluster.network.delay(Host::Gateway(1), who.host(), DELAY_MS);
        self.players.push((who, Session::new(self.now())));

        self.ask(guest(name));
        let hash = self.newest().content_hash().to_vec();
        let mut content = Content::from_manifest(&self.fetch(&hash)).unwrap();
        content.add_map(&self.fetch(content.missing_map().unwrap())).unwrap();
        self.newest().use_content(&content);
        self.ask(Request::EnterWorld(EnterWorld::default()));
        self.run_ms(1000);
    }

    fn newest(&mut self) -> &mut Session {
        &mut self.players.last_mut().unwrap().1
    }

    fn fetch(&mut self, hash: &[u8]) -> Vec<u8> {
        let mut download = Download::new(hash);
        let Reply::AssetChunk(chunk) = self.ask(Request::FetchAsset(download.request())) else {
            panic!()
        };
        download.handle_chunk(&chunk).unwrap().expect("one chunk holds it")
    }

    fn ask(&mut self, request: Request) -> Reply {
        self.newest().request(request).unwrap();
        let reply = (0..10_000)
            .find_map(|_| self.run_one_ms().pop().filter(|it| !matches!(it, Reply::Welcome(_))));
        reply.expect("an answer")
    }

    fn run_ms(&mut self, duration_ms: u64) {
        (0..duration_ms).for_each(|_| drop(self.run_one_ms()));
    }

    fn run_one_ms(&mut self) -> Vec<Reply> {
        for (who, session) in &mut self.players {
            if !session.outgoing().is_empty() {
                self.cluster.send_bytes(*who, session.outgoing());
                session.handle_written(session.outgoing().len());
            }
        }
        self.cluster.run_ms(1);
        let (now, mut replies) = (self.now(), Vec::new());
        for (_, to, message) in self.cluster.network.log.replace(Vec::new()).unwrap() {
            let player = self.players.iter_mut().find(|(who, _)| who.host() == to);
            let (Some((_, session)), Message::Bytes(bytes)) = (player, message) else { continue };
            session.handle_bytes(now, &bytes);
            while let Some(event) = session.poll_event().unwrap() {
                match event {
                    Event::Reply(reply) => replies.push(reply),
                    Event::Violation(violation) => panic!("{violation}"),
                    _ => {}
                }
            }
        }
        replies
    }

    fn command(&mut self, player: usize, action: Action) {
        let now = self.now();
        self.players[player].1.command(now, action).unwrap();
    }

    /// By who draws it and which entity it is: its pose, and its unsmoothed position.
    fn draw(&mut self) -> BTreeMap<(usize, u64), (Pose, Point)> {
        let (now, mut drawn) = (self.now(), BTreeMap::new());
        for (player, (_, session)) in self.players.iter_mut().enumerate() {
            let time_ms = session.time_ms(now);
            let poses = session.poses(now);
            drawn
                .extend(poses.map(|(it, pose)| ((player, it.id), (pose, it.position_at(time_ms)))));
        }
        assert_eq!(drawn.len(), self.players.len().pow(2), "all see all");
        drawn
    }
}

fn move_to(x: i32, y: i32) -> Action {
    Action::MoveTo(MoveTo { destination: Some(Cell::new(x, y).centre().into()) })
}

/// Mostly heads for one side of the border, but also stops, turns aside and turns right round.
fn random_action(rng: &mut Rng, goes_east: bool) -> Action {
    match rng.u8(..10) {
        0 => Action::Stop(Stop::default()),
        1 => Action::Walk(Walk { direction: rng.u32(..360) }),
        2 => Action::Walk(Walk { direction: if goes_east { 180 } else { 0 } }),
        _ => move_to(if goes_east { 74 } else { 54 }, rng.i32(28..36)),
    }
}

fn cells_between((x, y): (f64, f64), (other_x, other_y): (f64, f64)) -> f64 {
    (x - other_x).hypot(y - other_y) / f64::from(SUBCELLS_PER_CELL)
}

/// The most cells by which a step between two frames was longer than walking explains.
#[derive(Debug, Default)]
struct Excess {
    drawn: f64,
    unsmoothed: f64,
}

/// Two players cross the border over and over, in opposite directions.
fn play(seed: u64, database_delay_ms: u64, excess: &mut Excess) {
    let (mut stage, mut rng) = (Stage::new(seed), Rng::with_seed(seed));
    stage.enter_at("Ada", Cell::new(58, 30));
    stage.enter_at("Bo", Cell::new(70, 34));
    for node in [1, 2] {
        stage.cluster.network.delay(Host::Zone(node), Host::Database, database_delay_ms);
    }
    let mut last = stage.draw();
    for frame in 0..6 * CROSSING_SECONDS * FRAMES_PER_SECOND {
        let crossing = (frame / (CROSSING_SECONDS * FRAMES_PER_SECOND)) as usize;
        for player in [0, 1] {
            if rng.u8(..30) == 0 {
                stage.command(player, random_action(&mut rng, crossing % 2 == player));
            }
        }
        let frame_ms = (frame + 1) * 1000 / FRAMES_PER_SECOND - frame * 1000 / FRAMES_PER_SECOND;
        stage.run_ms(frame_ms);
        let (drawn, walked) = (stage.draw(), CELLS_PER_SECOND * frame_ms as f64 / 1000.0);
        for ((pose, at), (last_pose, last_at)) in drawn.values().zip(last.values()) {
            let step = cells_between((pose.x, pose.y), (last_pose.x, last_pose.y));
            let bare_step = f64::from(at.distance(*last_at)) / f64::from(SUBCELLS_PER_CELL);
            excess.drawn = excess.drawn.max(step - walked);
            excess.unsmoothed = excess.unsmoothed.max(bare_step - walked);
        }
        last = drawn;
    }

    for player in [0, 1] {
        assert!(stage.cluster[stage.players[player].0].nodes().len() > 2, "it was handed off");
        stage.command(player, Action::Stop(Stop::default()));
    }
    stage.run_ms(4000);
    for ((_, entity), (pose, _)) in stage.draw() {
        let Point { x, y } = stage.cluster.bodies()[&entity].motion.end();
        assert_eq!((pose.x, pose.y), (x.into(), y.into()), "it is drawn where it came to rest");
    }
}

#[test]
fn no_walker_jumps_a_quarter_of_a_cell_beyond_its_speed() {
    let mut excess = Excess::default();
    for seed in 1..=4 {
        // A slow database draws each hand-off out.
        for database_delay_ms in [0, 300] {
            play(seed, database_delay_ms, &mut excess);
        }
    }
    println!("{excess:?}");
    assert!(excess.drawn <= 0.25, "{excess:?}");
    assert!(excess.unsmoothed > 1.0, "the link is slow enough to matter");
}

#[test]
fn the_player_sets_off_at_the_click_and_never_falters() {
    let mut stage = Stage::new(1);
    stage.cluster.network.jitter_ms = 0;
    stage.enter_at("Ada", Cell::new(60, 30));
    let x_drawn = |stage: &mut Stage| stage.draw().pop_first().unwrap().1.0.x;
    let mut last_x = x_drawn(&mut stage);
    stage.command(0, move_to(80, 30));
    for frame in 0..200 {
        stage.run_ms(16);
        let x = x_drawn(&mut stage);
        let pace = cells_between((x, 0.0), (last_x, 0.0)) / 0.016 / CELLS_PER_SECOND;
        assert!(x > last_x && (0.7..1.3).contains(&pace), "{pace} of its speed in frame {frame}");
        last_x = x;
    }
    assert_eq!(stage.cluster[stage.players[0].0].nodes(), [1, 2]);
}
